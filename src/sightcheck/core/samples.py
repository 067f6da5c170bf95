"""What a verifier is asked, and what it should answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sightcheck.core.pictures import Picture
from sightcheck.core.regions import Box, Region, matched_score

Stream = Literal["judge", "ground"]
Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = ("train", "val", "test")
GENERATED = "generated"  # the source that draws scenes, and needs no files
GENERATED_SUITE = "generated-suite"  # the one that draws the suite's tasks
GENERATED_INSPECTIONS = "generated-inspections"  # the one that draws bridges
GENERATED_SOURCES = (GENERATED, GENERATED_SUITE, GENERATED_INSPECTIONS)
MAX_CLAIM_CHARACTERS = 4000
MAX_PICTURES = 16


@dataclass(frozen=True, slots=True)
class Question:
    """All that a policy may see of a sample."""

    pictures: tuple[Picture, ...]
    claim: str
    given_false: bool = False  # the ground stream: the verdict is given, and only its rationale is asked for


@dataclass(frozen=True, slots=True)
class Sample:
    id: str
    images: tuple[Path, ...]  # openable paths here; relative to the samples' folder on disk
    claim: str
    label: bool
    boxes: tuple[Box, ...]  # where the error is; empty when the claim is true
    group: str  # the source photo
    kind: str = "given"  # the kind of error, which a true sample shares with its false twin
    source: str = ""
    subject: tuple[Box, ...] = ()  # the things that the claim speaks of, whether it is true or not
    landmark: tuple[Box, ...] = ()  # in a relation, the thing that the subject is placed against
    stream: Stream = "judge"
    explanation: str = ""  # of a false claim: what is really so; empty when unknown

    @property
    def question(self) -> Question:
        return Question(self.images, self.claim, given_false=self.stream == "ground")

    def has_rationale(self, textual: bool) -> bool:
        """Whether there is a true explanation, or else a true box, to score an answer's against."""
        return bool(self.explanation if textual else self.boxes)

    def error_iou(self, ok: bool | None, regions: Sequence[Region]) -> float | None:
        """How well an answer found the error: 0 if it missed it, None if there is no box to find."""
        if not self.boxes:
            return None
        return matched_score(regions, self.boxes) if ok is False else 0.0
