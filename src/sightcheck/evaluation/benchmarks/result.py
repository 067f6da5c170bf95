"""A benchmark's figures: as JSON, as rows of a table, and in a run's folder."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sightcheck.core.files import write_json
from sightcheck.core.scores_log import SampleScore, write_scores
from sightcheck.core.statistics import Figure, format_interval, format_number, mean_figure

FORMAT_VERSION = 1
FIGURES, PREDICTIONS = "figures.json", "predictions.json"
GENERATED_NOTE = "These cases are generated: drawn scenes, which say little about photos or published scores."


@dataclass
class Result:
    title: str  # generated cases never go under a published benchmark's name
    generated: bool
    scores: Sequence[SampleScore]
    figures: dict[str, Any]
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    about: dict[str, str | list[str]] = field(default_factory=dict)  # such as the judge, and pages to link

    def count(self, name: str, number: int, note: str) -> None:
        """`note` goes on from "3 of 40", and is left out for none."""
        self.counts[name] = number
        if number:
            self.notes.append(f"{number:,} of {len(self.scores):,} {note}")

    def note_coverage(self, predicted: int, known: int) -> None:
        if predicted < known:
            rest = "are not scored" if len(self.scores) < known else "count as wrong"
            self.notes.append(
                f"Only {predicted:,} of the data's {known:,} cases are predicted. The rest {rest}."
            )

    def as_json(self) -> dict[str, Any]:
        about = {"version": FORMAT_VERSION, "benchmark": self.title, "generated": self.generated}
        notes = [GENERATED_NOTE] * self.generated + self.notes
        return (
            about | self.about | self.figures | {"samples": len(self.scores), **self.counts, "notes": notes}
        )

    def write(self, out: Path) -> None:
        """The scores come first, since in a folder with no run they are what marks it as ours."""
        write_scores(out, self.scores)
        write_json(out / FIGURES, self.as_json())


def figure_of(scores: Sequence[SampleScore], measure: str) -> Figure:
    return mean_figure([each.scores[measure] for each in scores], [each.group for each in scores])


def figures_by_measure(scores: Sequence[SampleScore], measures: Sequence[str]) -> dict[str, Figure]:
    """Each over the samples that have it."""
    having = {measure: [each for each in scores if measure in each.scores] for measure in measures}
    return {measure: figure_of(some, measure) for measure, some in having.items() if some}


def figures_by_slice(scores: Sequence[SampleScore], measure: str) -> dict[str, Figure]:
    slices = defaultdict(list)
    for each in scores:
        slices[each.slice].append(each)
    return {name: figure_of(slices[name], measure) for name in sorted(slices)}


def figure_rows(tree: Mapping[str, Any], depth: int = 0) -> Iterator[tuple[int, str, Figure | None]]:
    """Of a result's JSON: each row's depth, name and figure. A heading has no figure."""
    for name, branch in tree.items():
        if isinstance(branch, dict) and isinstance(branch.get("n"), int):
            yield depth, name, Figure(**branch)  # type: ignore[typeddict-item]
        elif isinstance(branch, dict):
            yield depth, name, None
            yield from figure_rows(branch, depth + 1)


def result_table(fields: Mapping[str, Any], brief: bool = False) -> str:
    """`brief` leaves out the tasks and kinds."""
    rows = [
        ("  " * depth + name, figure)
        for depth, name, figure in figure_rows(fields)
        if not brief or (figure and not depth)
    ]
    width = max((len(name) for name, _ in rows), default=0)
    lines = [
        f"{name:<{width}}   {format_number(figure['value'])} ({format_interval(figure)})   n={figure['n']}"
        if figure
        else name
        for name, figure in rows
    ]
    heading = fields["benchmark"] + (", with 95% intervals:" if rows else ":")
    return "\n".join([heading, *lines, *fields["notes"]])
