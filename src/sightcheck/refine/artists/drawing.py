"""How a picture is drawn, whichever model draws it."""

import math
import re
from dataclasses import dataclass

from sightcheck.core.errors import InputError

Size = tuple[int, int]
SHORTEST_SIDE, LONGEST_SIDE, MOST_STEPS = 16, 4096, 1000


@dataclass(frozen=True, slots=True)
class Drawing:
    """None leaves a choice to the model."""

    size: Size | None = None
    steps: int | None = None
    guidance: float | None = None

    def __post_init__(self) -> None:
        if self.steps is not None and not 1 <= self.steps <= MOST_STEPS:
            raise InputError(f"{self.steps} steps: give a number from 1 to {MOST_STEPS}.")
        if self.guidance is not None and not 0 <= self.guidance < math.inf:
            raise InputError(f"A guidance of {self.guidance}: give 0 or more.")

    @property
    def sampling(self) -> dict[str, float]:
        """Under the names that diffusers and vLLM-Omni share."""
        chosen = {"num_inference_steps": self.steps, "guidance_scale": self.guidance}
        return {name: value for name, value in chosen.items() if value is not None}

    @property
    def identity(self) -> dict[str, str]:
        sampling = {name: str(value) for name, value in self.sampling.items()}
        return sampling | ({"size": size_text(self.size)} if self.size else {})


def inpainting_prompt(instruction: str, outcome: str) -> str:
    """An inpainter draws what its prompt names, so "Remove the dog" would draw a dog."""
    removes = re.match(r"\s*(remove|delete|erase)\b", instruction, re.IGNORECASE)
    return outcome or ("empty background" if removes else instruction)


def read_size(text: str) -> Size:
    sides = re.fullmatch(r"([0-9]{1,9})x([0-9]{1,9})", text.strip().lower())
    if not sides or not all(SHORTEST_SIDE <= int(side) <= LONGEST_SIDE for side in sides.groups()):
        raise InputError(
            f"A size of {text!r}: give width and height as in 1024x768, "
            f"each from {SHORTEST_SIDE} to {LONGEST_SIDE}."
        )
    return int(sides[1]), int(sides[2])


def size_text(size: Size) -> str:
    return f"{size[0]}x{size[1]}"
