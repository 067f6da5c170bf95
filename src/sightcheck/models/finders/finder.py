"""What every open-vocabulary detector does, and how a name becomes one."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import transformers
from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import model_folder
from sightcheck.models.finders.grounding_dino import GroundingDino
from sightcheck.models.finders.owl import Owl
from sightcheck.models.vision import load_part


class Finder(Protocol):
    threshold: float  # the raw score at which a box is doubtful
    identity: dict[str, str]

    def score(self, picture: Image.Image, phrases: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Every candidate's box (centre, width and height, in fractions), and its score for each phrase."""


def open_finder(name: str) -> Finder:
    folder = model_folder(ModelParams(name=name))
    kind = load_part(transformers.AutoConfig, folder).model_type
    if kind not in ("owlvit", "grounding-dino"):
        raise InputError(f"{name}: a {kind} model. The detector must be OWL-ViT or Grounding DINO.")
    finder: Finder = Owl(folder) if kind == "owlvit" else GroundingDino(folder)
    finder.identity |= {"name": name, "weights": folder.name}
    return finder
