"""`scores.jsonl`: what each sample of a finished run scored. Figures and comparisons come from it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, FiniteFloat, ValidationError

from sightcheck.core.errors import InputError
from sightcheck.core.files import write_json_lines
from sightcheck.core.reading.faults import first_fault
from sightcheck.core.reading.text import read_text

SCORES = "scores.jsonl"


@dataclass(frozen=True, slots=True)
class SampleScore:
    benchmark: str
    id: str
    group: str  # samples of one group are resampled together
    slice: str  # the task or kind
    scores: Mapping[str, float]


class _Line(BaseModel):
    version: Literal[1] = 1
    benchmark: str
    id: str
    group: str
    slice: str
    scores: dict[str, FiniteFloat]


def write_scores(folder: Path, scores: Iterable[SampleScore]) -> None:
    write_json_lines(folder / SCORES, (_Line(**asdict(score)).model_dump() for score in scores))


def read_scores(run: Path) -> list[SampleScore]:
    """From a run's folder, or from the file itself."""
    path = run / SCORES if run.is_dir() else run
    if not path.is_file():
        raise InputError(f"{path}: no such file. A run writes it once every sample has an answer.")
    scores: dict[str, SampleScore] = {}
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            score = SampleScore(**_Line.model_validate_json(line).model_dump(exclude={"version"}))
        except ValidationError as error:
            cause = first_fault(error)
            raise InputError(f"{path}, line {number}: not a sample's scores ({cause}).") from None
        if score.id in scores:
            raise InputError(f"{path}, line {number}: the id {score.id!r} is there twice.")
        scores[score.id] = score
    if not scores:
        raise InputError(f"{path}: the file holds no scores.")
    return list(scores.values())
