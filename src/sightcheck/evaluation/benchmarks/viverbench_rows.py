"""Rows in ViVerBench's format: from its files, from the generated suite, or inside predictions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from math import ceil
from pathlib import Path
from zlib import crc32

from sightcheck.core.errors import InputError
from sightcheck.core.progress import track
from sightcheck.core.reading.values import brief, truth
from sightcheck.core.runner_log import Row
from sightcheck.data.suite.rows import draw_suite
from sightcheck.data.suite.tasks import TASKS
from sightcheck.evaluation.benchmarks.prediction_files import Placed, id_text
from sightcheck.evaluation.benchmarks.tables import keep_picture, read_rows, unpack_pictures
from sightcheck.evaluation.benchmarks.viverbench_rule import FORMAT_REQUEST

NEEDED = ("question", "answer", "task")
OPTIONAL = ("explanation", "prompt_id", "claim", "group", "suite")
GENERATED_ROWS = 20 * len(TASKS)
MOST_VARIANTS = 8  # more rows than this under one prompt share a template, and not a scene


@dataclass(frozen=True)
class Case:
    id: str
    group: str
    columns: Row  # all but the pictures
    pictures: tuple[Path, ...] = ()

    @property
    def claim(self) -> str:
        """The question without its request for JSON."""
        return self.columns.get("claim") or self.columns.get("question", "").partition(FORMAT_REQUEST)[0]

    def predicted(self, output: str | None) -> Row:
        return {"explanation": None, **self.columns, "id": self.id, "group": self.group, "output": output}


def cases_of(rows: Iterable[Placed]) -> list[Case]:
    """Nothing promises that a prompt_id is unique, so a repeat gets a number.

    Repeats are numbered by their content, so that files in different orders can be paired.
    """
    cases, seen = [], Counter[str]()
    for number, (place, row) in enumerate(rows, start=1):
        columns = _checked(
            {name: row[name] for name in NEEDED + OPTIONAL if row.get(name) is not None}, place
        )
        name = str(row.get("id") or f"{columns['task']}/{columns.get('prompt_id', number)}")
        group = columns.get("group", f"{name}/{_shuffled(columns.get('question', ''))}")
        cases.append(Case(name, str(group), columns))
    for at, case in sorted(enumerate(cases), key=lambda pair: (pair[1].group, pair[1].columns["answer"])):
        seen[case.id] += 1
        if seen[case.id] > 1:
            cases[at] = replace(case, id=f"{case.id}#{seen[case.id]}")
    sizes = Counter(case.group for case in cases if "group" not in case.columns)
    return [replace(case, group=case.id) if sizes[case.group] > MOST_VARIANTS else case for case in cases]


def read_cases(files: Sequence[Path]) -> list[Case]:
    if cases := cases_of(read_rows(files, NEEDED, OPTIONAL)):
        return cases
    raise InputError(f"{files[0]}: no rows.")


def read_pictured(files: Sequence[Path], limit: int | None, folder: Path) -> list[Case]:
    """Under a limit the tasks take turns, each giving its rows in a shuffled order that never changes."""
    cases, turns = read_cases(files), Counter[str]()

    def turn(index: int) -> int:
        turns[cases[index].columns["task"]] += 1
        return turns[cases[index].columns["task"]]

    chosen = set(sorted(sorted(range(len(cases)), key=lambda at: _shuffled(cases[at].id)), key=turn)[:limit])
    if unasked := [cases[at].id for at in sorted(chosen) if not cases[at].claim.strip()]:
        raise InputError(f"{files[0]}: the row {unasked[0]} has no question.")
    found = unpack_pictures(files, "img", chosen, folder)
    return [replace(cases[index], pictures=pictures) for index, pictures in found.items()]


def draw_cases(limit: int | None, seed: int, folder: Path) -> list[Case]:
    count = limit or GENERATED_ROWS
    rows, pictures = [], []
    for row in track(islice(draw_suite(2 * ceil(count / len(TASKS) / 2), seed), count), "Drawing", count):
        rows.append((row.prompt_id, {name: getattr(row, name) for name in NEEDED + OPTIONAL}))
        pictures.append(tuple(keep_picture(picture, folder) for picture in row.img))
    return [replace(case, pictures=own) for case, own in zip(cases_of(rows), pictures, strict=True)]


def matched(predictions: Sequence[Placed], cases: Sequence[Case], data: str) -> list[Case]:
    """The data's own case for each prediction, known by its prompt_id, task and question."""

    def key(row: Row, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(id_text(row.get(name)) for name in ("prompt_id", *names))

    @cache
    def by(*names: str) -> dict[tuple[str, ...], list[Case]]:
        index = defaultdict(list)
        for case in cases:
            index[key(case.columns, names)].append(case)
        return index

    found: dict[str, Case] = {}
    for place, row in predictions:
        names = [name for name in ("task", "question") if row.get(name) is not None]
        fitting = [case for case in by(*names)[key(row, names)] if case.id not in found]
        if not fitting:
            raise InputError(
                f"{place}: {data} has no row left with prompt_id {brief(row.get('prompt_id'))}, "
                "this task and this question."
            )
        if len(fitting) > 1 and not row.keys() >= {"task", "answer"}:
            raise InputError(f"{place}: several rows of {data} fit it. Add its `task` and `answer`.")
        best = min(fitting, key=lambda case: case.columns["answer"] != answer_of(row, place))
        found[best.id] = best
    return list(found.values())


def answer_of(row: Row, place: str) -> bool | None:
    return None if row.get("answer") is None else truth(row["answer"], f"{place}: answer")


def _checked(columns: Row, place: str) -> Row:
    for name in ("task", "answer"):
        if name not in columns:
            raise InputError(f"{place}: no `{name}`. Predictions without one need --data.")
    columns = columns | {"answer": answer_of(columns, place)}
    for name, value in columns.items():
        if not isinstance(value, str | int | float if name in ("answer", "prompt_id", "group") else str):
            raise InputError(f"{place}: {name} is {brief(value)}. It should be text.")
    return columns


def _shuffled(text: str) -> int:
    return crc32(text.encode(errors="replace"))
