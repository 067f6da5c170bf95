"""How well a judge's scores agree with people's."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from sightcheck.core.errors import InputError
from sightcheck.core.reading.delimited import read_delimited
from sightcheck.core.reading.text import Problem
from sightcheck.core.reading.values import brief, number
from sightcheck.core.scores_log import SampleScore
from sightcheck.core.statistics import rank_correlation_figure

RELEVANCE = "citation_relevance"
LEAST_SAMPLES = 3
_ID = re.compile(r"(?i)\W*((question|sample|qa)[ _-]?)?id\W*")
_SCORE = re.compile("(?i)score|relevance|correctness")
_NOT_SCORED = ("", "-", "n/a", "na", "#n/a", "nan")
_SUMMARIES = ("total", "sum", "mean", "average")  # a last row that a spreadsheet adds


def judge_agreement(scores: Sequence[SampleScore], people: Path, measure: str = RELEVANCE) -> dict[str, Any]:
    """Spearman's correlation of a run's measure with the mean of the scores that people gave each sample."""
    judged = {each.id: each for each in scores if measure in each.scores}
    if not judged:
        has = ", ".join(dict.fromkeys(name for each in scores for name in each.scores))
        raise InputError(f"The run has no {measure}, only {has}. Score it with --judge, or name a --measure.")
    given = read_people(people, {each.id for each in scores})
    both = [each for each in judged.values() if each.id in given]
    if len(both) < LEAST_SAMPLES:
        raise InputError(f"{people}: {len(both)} of its samples have a {measure}, and {LEAST_SAMPLES} must.")
    sides = {
        f"The run's {measure}": [each.scores[measure] for each in both],
        f"{people}: the score": [round(fmean(given[each.id]), 9) for each in both],  # so that ties are ties
    }
    for whose, values in sides.items():
        if len(set(values)) == 1:
            raise InputError(f"{whose} is {values[0]:g} for every sample, so there is nothing to rank.")
    first, second = sides.values()
    count = sum(len(given[each.id]) for each in both)
    notes = [f"{measure} is set against the mean of {count:,} scores that people gave {len(both):,} samples."]
    if len(both) < len(given):
        notes.append(f"{len(given) - len(both):,} more that they scored have no {measure}.")
    spearman = rank_correlation_figure(first, second, [each.group for each in both])
    return {"benchmark": scores[0].benchmark, "measure": measure, "spearman": spearman, "notes": notes}


def read_people(path: Path, known: Collection[str]) -> dict[str, list[float]]:
    """By id. Several people's scores may be in several columns, or in several rows."""
    table = read_delimited(path, lambda header: any(map(_ID.fullmatch, header)) and len(header) > 1)
    if not table:
        raise InputError(f"{path}: no line names the columns, such as `id,score`. Save the table as CSV.")
    ids = [name for name in table.header if _ID.fullmatch(name)]
    columns = [name for name in table.header if _SCORE.search(name)]
    if len(ids) > 1 or not columns or len(set(columns)) < len(columns):
        raise InputError(
            f"{table.place}: the columns are {', '.join(table.header[:20])}. Call one `id`, and the people's "
            "`score`, or `score 1`, `score 2` and so on."
        )
    given = defaultdict(list)
    for entry in table.rows:
        if isinstance(entry, Problem):
            raise InputError(str(entry))
        place, row = entry
        cells = {name: cell for name in columns if (cell := row.get(name, "")).casefold() not in _NOT_SCORED}
        id = row.get(ids[0], "")
        id = id if id in known else re.sub(r"[.,]0{1,2}$", "", id)  # a spreadsheet's format
        if id not in known and id.casefold().rstrip(":") in _SUMMARIES:
            continue
        if cells and id not in known:
            raise InputError(f"{place}: the run has no sample {brief(id)}. Give each row an id of the run.")
        for name, cell in cells.items():
            value = number(cell.removesuffix("%"), f"{place}: {name}")
            given[id].append(value / 100 if cell.endswith("%") else value)
    return dict(given)
