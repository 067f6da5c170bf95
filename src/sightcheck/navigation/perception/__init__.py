"""Finding named objects in a colour frame."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from sightcheck.navigation.senses import Detection

DETECTOR = "google/owlvit-base-patch32"
OUTLINER = "facebook/sam-vit-base"


class Detector(Protocol):
    """One may be shared between threads."""

    identity: dict[str, str]  # what decides its detections

    def detect(self, colour: np.ndarray, phrases: Sequence[str]) -> list[Detection]:
        """Boxes, the surest first. Each label is one of the phrases, and a score of 0.5 is doubtful."""

    def outline(self, colour: np.ndarray, detection: Detection) -> Detection:
        """The same with a mask, which costs more than detecting did."""


def open_detector(name: str = DETECTOR, outliner: str | None = OUTLINER) -> Detector:
    """`name` is OWL-ViT or Grounding DINO and `outliner` is SAM, each a hub id or a folder."""
    from sightcheck.models.finders.finder import open_finder  # imports torch
    from sightcheck.models.sam import Sam
    from sightcheck.navigation.perception.detecting import ModelDetector

    return ModelDetector(open_finder(name), Sam(outliner) if outliner else None)
