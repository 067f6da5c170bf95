"""What the loop asks of a method, and what every method is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sightcheck.inspection.actions import MOST_CITATIONS, Legal
from sightcheck.inspection.context import LARGE, SMALL, Budget, Parts
from sightcheck.inspection.photos import Photos
from sightcheck.inspection.steps import Step
from sightcheck.inspection.trace import Setup, Turn


@dataclass(frozen=True, slots=True)
class Case:
    setup: Setup
    photos: Photos

    @property
    def budget(self) -> Budget:
        return SMALL if self.setup.small else LARGE

    @property
    def brief(self) -> str:
        """The same for every method and question."""
        return (
            "You are an inspector. Answer a question about one structure from its inspection photos. "
            f"Cite by name the photos that prove the answer, at most {MOST_CITATIONS}, and no others. "
            "Rate the condition of what is asked about, or give null where no rating applies. "
            f"The scale is {self.setup.scale.legend()}\n"
        )

    @property
    def asking(self) -> str:
        return f"\n\nQuestion: {self.setup.question}"


class Agent(Protocol):
    def situation(self, turns: Sequence[Turn]) -> tuple[Parts, Legal]:
        """The next turn's prompt, and what is legal in it."""

    def take(self, step: Step, turn: Turn, earlier: Sequence[Turn]) -> None:
        """Carry out a step, and write into the turns what came of it."""

    def findings(self, photo: str) -> list[str]:
        """What a cited photo should show, where the model did not say."""

    def look_again(self, disputed: Sequence[str]) -> bool:
        """Prepare to go back. False if there is nothing more to look at."""
