"""What the loop asks of the models around it. Pictures are upright RGB, and regions are fractions of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from PIL import Image

from sightcheck.core.regions import Box
from sightcheck.verifier.verdict import Verdict

Action = Literal["add", "delete", "modify"]
REWORK = "Change the picture so that this is true:"  # and then a claim, when no plainer edit is known


@dataclass(frozen=True, slots=True)
class Edit:
    claim: str  # the one that it should make true
    action: Action
    instruction: str  # such as "Add a red circle."
    region: Box | None  # None is the whole picture
    outcome: str = ""  # what the region should then show, for inpainters, which follow no instruction
    note: str = ""  # why a chat planner's own reply was not used


class Generator(Protocol):
    identity: dict[str, str]  # what decides its pictures; it holds no secret

    def generate(self, prompt: str, seed: int) -> Image.Image:
        """A new picture, or a SampleError."""


class Editor(Protocol):
    identity: dict[str, str]

    def edit(
        self, picture: Image.Image, instruction: str, region: Box | None, seed: int, outcome: str = ""
    ) -> Image.Image:
        """The whole picture at the same size, or a SampleError. The loop keeps only the region of it."""


class Planner(Protocol):
    identity: dict[str, str]

    def split(self, prompt: str) -> list[str]:
        """Claims that are all true of a picture that follows the prompt."""

    def plan(
        self, picture: Image.Image, claim: str, verdicts: dict[str, Verdict], failed: Sequence[Edit]
    ) -> Edit | None:
        """A repair of one false claim, given every claim's verdict and the edits that did not help.

        None when nothing is left to try.
        """
