"""What the rest of the library needs to know of a model family."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image
from torch import Tensor

from sightcheck.core.pictures import Picture
from sightcheck.models.backbone import Backbone

Grid = tuple[int, int]  # a picture's rows and columns of tokens


@dataclass(frozen=True)
class Markup:
    """A family's chat template, in pieces, so that users' text can be tokenised apart from it."""

    start: str
    system: str  # with `{}` for the instruction
    user: str
    picture_open: str
    picture_slot: str
    picture_close: str
    placeholder: str  # what the family's processor expands to those three
    end_of_turn: str
    assistant: str
    reply_space: str  # what the model puts before its first word
    other_media: tuple[str, ...] = ()

    def written(self, pictures: int, text: str, instruction: str) -> str:
        """A whole prompt, for a processor to tokenise."""
        user = self.user + self.placeholder * pictures + text + self.end_of_turn
        return self.start + self.system.format(instruction) + user + self.assistant


class Family(ABC):
    markup: Markup
    units: str  # its frame, in words for a prompt
    image_processor: str  # the name of its class in transformers

    def __init__(self, backbone: Backbone) -> None:
        self.backbone = backbone

    @property
    @abstractmethod
    def language_model(self) -> Any:
        """A stack of Llama-like layers."""

    @property
    @abstractmethod
    def pixels_per_token(self) -> int:
        """The side of the square that one token covers."""

    def grid(self, picture: Picture, size: int) -> Grid:
        """That of `encode`, without running the tower."""
        width, height = self.resized(picture, size).size
        return height // self.pixels_per_token, width // self.pixels_per_token

    @abstractmethod
    def resized(self, picture: Picture, size: int) -> Image.Image:
        """The picture as the vision tower gets it."""

    @abstractmethod
    def processor_settings(self, size: int) -> dict[str, Any]:
        """With these, the family's processor in transformers treats a picture as `encode` does."""

    @abstractmethod
    def follow(self, image_processor: Any) -> int:
        """Take up the settings that a model ships for its processor, and give their picture size."""

    @abstractmethod
    def encode(self, picture: Picture, size: int) -> Tensor:
        """Rows x columns x depth x width. Depth 0 is the tokens; depth n is added after the nth layer."""

    @abstractmethod
    def picture_positions(self, grid: Grid) -> np.ndarray:
        """The rotary positions of a picture's tokens, from 0: 3 axes x tokens."""

    @abstractmethod
    def rotary(self, hidden: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        """Cosines and sines, 1 x tokens x head size, for positions of 3 axes x tokens."""

    @abstractmethod
    def frame(self, grid: Grid) -> tuple[int, int]:
        """The x and y that the model writes for the bottom right corner of a picture."""
