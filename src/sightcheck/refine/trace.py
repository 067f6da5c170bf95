"""The record of a refinement. The loop keeps no other state, so a saved trace resumes it."""

# ruff: noqa: RUF012  (pydantic copies defaults, but ruff does not see that SavedTrace is its model)

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from sightcheck.core.regions import as_box
from sightcheck.core.traces import TRACE, SavedTrace
from sightcheck.refine.areas import Pixels, fractions_of, pixels_of
from sightcheck.refine.roles import Edit
from sightcheck.verifier.verdict import Verdict

Strategy = Literal["none", "best-of-n", "whole", "region"]
Status = Literal[
    "running",
    "passed",
    "out of rounds",
    "nothing left to try",
    "cancelled",
    "generator failed",
    "editor failed",
    "planner failed",
    "verifier failed",
]
# "on trial" is the first part of a repair that takes several edits. It ends as "kept" or "undone".
Result = Literal["unchecked", "kept", "on trial", "undone", "failed"]


class Finding(BaseModel):
    """The verifier's verdict on one claim, with any points and lines turned into boxes."""

    claim: str
    ok: bool
    confidence: float
    boxes: list[Pixels] = []
    explanation: str = ""
    notice: str | None = None
    readable: bool = True

    @classmethod
    def of(cls, claim: str, verdict: Verdict, size: tuple[int, int]) -> "Finding":
        boxes = [pixels_of(as_box(region), size) for region in verdict.regions]
        same = {name: getattr(verdict, name) for name in cls.model_fields.keys() - {"claim", "boxes"}}
        return cls.model_validate({"claim": claim, "boxes": boxes, **same})

    def verdict(self, size: tuple[int, int]) -> Verdict:
        regions = tuple(fractions_of(box, size) for box in self.boxes)
        return Verdict(regions=regions, sizes=(size,), **self.model_dump(exclude={"claim", "boxes"}))

    @property
    def chance_true(self) -> float:
        return self.confidence if self.ok else 1 - self.confidence


class Round(BaseModel):
    """The first picture, or one call of the image model after it."""

    number: int
    kind: Literal["given", "generated", "edited"]
    seed: int | None = None
    parent: int | None = None  # the round whose picture was edited
    edit: Edit | None = None  # as planned, with its region in fractions
    box: Pixels | None = None  # what the edit replaced; None is the whole picture
    picture: str | None = Field(None, pattern=r"^rounds/\d+\.(png|tif)$")  # its file, relative to the trace
    size: tuple[int, int] | None = None  # upright; None when the image model failed
    findings: list[Finding] = []
    result: Result = "unchecked"
    reason: str = ""

    @property
    def held(self) -> set[str]:
        return {finding.claim for finding in self.findings if finding.ok}

    def finding(self, claim: str) -> Finding:
        return next(finding for finding in self.findings if finding.claim == claim)


class Setup(BaseModel):
    """What decides the rounds. A folder resumes only under the same."""

    prompt: str
    image: str | None  # a digest of the given picture
    strategy: Strategy
    seed: int
    models: dict[str, dict[str, str]]  # by role

    def settings(self) -> dict[str, object]:
        return {**self.model_dump(exclude={"models"}), **self.models}


class Trace(SavedTrace):
    kind = "a refinement"

    setup: Setup
    budget: int  # calls of the image model after the first picture
    claims: list[str] = []
    status: Status = "running"
    error: str | None = None  # why a model failed, when the status says that one did
    best: int = 0  # the round whose picture is the result
    result: str | None = None  # that picture's file
    notices: list[str] = []
    given_up: list[str] = []  # claims for which the planner has no repair of the best picture
    rounds: list[Round] = []
    # Counts that passed although the verifier accepts another number too. None until it has been asked.
    unconfirmed: list[str] | None = Field(None, exclude_if=lambda claims: claims is None)

    @model_validator(mode="after")
    def _best_is_a_round(self) -> Self:
        if self.best not in range(max(len(self.rounds), 1)):
            raise ValueError("best names no round")
        return self

    @property
    def passed(self) -> bool:
        return bool(self.rounds) and self.rounds[self.best].held == set(self.claims)

    @property
    def edits(self) -> int:
        return max(len(self.rounds) - 1, 0)

    def kept_edits(self) -> list[Round]:
        """The edits that the best picture holds."""
        return [round for round in self.rounds if round.edit and round.result == "kept"]

    def summary(self) -> dict[str, Any]:
        """What `sightcheck refine --json` prints."""
        findings = self.rounds[self.best].findings if self.rounds else []
        return {
            "passed": self.passed,
            "unconfirmed": self.unconfirmed or [],
            "status": self.status,
            "error": self.error,
            "edits": self.edits,
            "best_round": self.best,
            "regions": [round.box or (0, 0, *(round.size or ())) for round in self.kept_edits()],
            "claims": [
                finding.model_dump(include={"claim", "ok", "confidence", "boxes"}) for finding in findings
            ],
            "notices": self.notices,
        }


def read_trace(folder: Path) -> Trace:
    return Trace.read(folder / TRACE)
