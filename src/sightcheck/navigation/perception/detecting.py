"""From a model's many scored boxes to a few detections."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from sightcheck.core.regions import Box, iou
from sightcheck.models.finders.finder import Finder
from sightcheck.models.sam import Sam
from sightcheck.navigation.senses import Detection

# Asked for a bed alone, a detector calls a sofa a bed. These give it something better to say.
RIVALS = (
    "bed", "sofa", "chair", "table", "desk", "cabinet", "wardrobe", "bookshelf", "television", "lamp",
    "plant", "refrigerator", "oven", "sink", "toilet", "bathtub", "door", "window", "curtain", "rug",
    "picture frame", "mirror", "pillow", "box", "stairs", "person",
)  # fmt: skip
RIVAL_SHARE = 0.5  # of the best rival's score. Less than all of it, since a rival may be a synonym.
SAME_BOX, SAME_IOU, PART_INSIDE = 0.7, 0.3, 0.6
MOST_DETECTIONS = 20


class ModelDetector:
    def __init__(self, finder: Finder, sam: Sam | None) -> None:
        self._finder, self._sam = finder, sam
        self.identity = finder.identity | ({"masks": sam.identity} if sam else {})

    def detect(self, colour: np.ndarray, phrases: Sequence[str]) -> list[Detection]:
        if not phrases:
            return []
        asked = list(dict.fromkeys(phrases))
        boxes, scores = self._finder.score(Image.fromarray(colour), list(dict.fromkeys([*asked, *RIVALS])))
        return choose(boxes, scores, asked, self._finder.threshold)

    def outline(self, colour: np.ndarray, detection: Detection) -> Detection:
        if self._sam is None:
            return detection
        mask = self._sam.mask(Image.fromarray(colour), detection.box)
        return replace(detection, mask=mask) if mask.any() else detection


def choose(boxes: np.ndarray, scores: np.ndarray, asked: Sequence[str], threshold: float) -> list[Detection]:
    """`scores` has a row a box, and a column for each phrase asked and then for each rival."""
    corners = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2]).clip(0, 1)
    least = np.maximum(threshold, RIVAL_SHARE * scores.max(axis=1, keepdims=True))
    passed = np.argwhere(scores[:, : len(asked)] >= least)
    kept: list[Detection] = []
    for row, column in sorted(passed.tolist(), key=lambda at: -scores[at[0], at[1]]):
        label, score, box = asked[column], float(scores[row, column]), Box(*corners[row].tolist())
        if box.area and not any(_covers(one, label, box) for one in kept):
            # Models differ in their scales, so the odds are taken against those of the threshold.
            above, below = score * (1 - threshold), threshold * (1 - score)
            kept.append(Detection(label, above / (above + below), box))
            if len(kept) == MOST_DETECTIONS:
                break
    return kept


def _covers(surer: Detection, label: str, box: Box) -> bool:
    """An object gets one label. A detector also boxes its parts, whose IoU with the whole is small."""
    if surer.label != label:
        return iou(surer.box, box) > SAME_BOX
    return iou(surer.box, box) > SAME_IOU or surer.box.overlap(box) > PART_INSIDE * min(
        surer.box.area, box.area
    )
