"""The navigation detector and SAM at several sizes, on COCO's furniture. See docs/navigation/models.md."""

import argparse
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from harness.workload import positive
from PIL import Image, ImageDraw

from sightcheck.cli.exits import plain_failures
from sightcheck.core.files import read_json
from sightcheck.core.pictures import open_picture
from sightcheck.core.progress import track
from sightcheck.core.regions import Box, iou
from sightcheck.core.sections.policy import ModelParams
from sightcheck.core.statistics import mean_figure
from sightcheck.models.backbone import model_folder
from sightcheck.models.finders.owl import Owl
from sightcheck.models.sam import Sam
from sightcheck.navigation.perception import DETECTOR, OUTLINER
from sightcheck.navigation.perception.detecting import RIVALS, choose
from sightcheck.navigation.senses import Detection

PHRASES = {
    "bed": "bed", "chair": "chair", "couch": "sofa", "dining table": "table", "oven": "oven",
    "potted plant": "plant", "refrigerator": "refrigerator", "sink": "sink", "toilet": "toilet",
    "tv": "television",
}  # fmt: skip
LEAST_AREA = 0.01  # of the photo; a robot can walk up to anything smaller
SAME_OBJECT = 0.3  # IoU

Photo = tuple[Image.Image, list[dict[str, Any]]]  # COCO's annotations, each with a `phrase` and a `box`


def read_photos(folder: Path) -> dict[str, Photo]:
    coco = read_json(folder / "annotations/instances.json")
    phrases = {kind["id"]: PHRASES[kind["name"]] for kind in coco["categories"] if kind["name"] in PHRASES}
    photos = {}
    for image in coco["images"]:
        marks, size = [], (image["width"], image["height"])
        for mark in coco["annotations"]:
            if mark["image_id"] == image["id"] and mark["category_id"] in phrases and not mark["iscrowd"]:
                x, y, width, height = (value / size[at % 2] for at, value in enumerate(mark["bbox"]))
                box = Box(x, y, x + width, y + height)
                marks.append(mark | {"phrase": phrases[mark["category_id"]], "box": box})
        if any(mark["box"].area >= LEAST_AREA for mark in marks):
            photos[image["file_name"]] = open_picture(folder / "images" / image["file_name"]), marks
    return photos


def detector_rows(
    photos: dict[str, Photo], patches: int, thresholds: Sequence[float]
) -> list[dict[str, Any]]:
    owl, asked = Owl(model_folder(ModelParams(name=DETECTOR)), patches), list(PHRASES.values())
    phrases = list(dict.fromkeys([*asked, *RIVALS]))
    owl.score(next(iter(photos.values()))[0], phrases)  # embeds the phrases
    started = time.process_time()
    raw = {name: owl.score(photos[name][0], phrases) for name in track(list(photos), f"{patches} patches")}
    seconds, rows = (time.process_time() - started) / len(photos), []
    for threshold in thresholds:
        found, right = [], []
        for name, (_, marks) in photos.items():
            detections = choose(*raw[name], asked, threshold)
            fits: Any = np.array([[_fits(one, mark) for mark in marks] for one in detections]).reshape(
                -1, len(marks)
            )
            large = [mark["box"].area >= LEAST_AREA for mark in marks]
            found += [(float(hit), name) for hit in fits.any(axis=0)[large]]
            right += [(float(hit), name) for hit in fits.any(axis=1)]
        figures = {"recall": _mean(found), "precision": _mean(right)}
        rows.append({"patches": patches, "threshold": threshold, "core_seconds": seconds, **figures})
    return rows


def mask_row(photos: dict[str, Photo], side: int) -> dict[str, Any]:
    """Masks from true boxes, against COCO's polygons."""
    sam, started = Sam(OUTLINER, side), time.process_time()
    masks, boxes = [], []
    for name in track(list(photos), f"SAM at {side}"):
        picture, marks = photos[name]
        for mark in (mark for mark in marks if mark["box"].area >= LEAST_AREA):
            drawn = Image.new("1", picture.size)
            for polygon in mark["segmentation"]:
                ImageDraw.Draw(drawn).polygon(polygon, fill=1)
            truth = np.asarray(drawn)
            mask = np.asarray(Image.fromarray(sam.mask(picture, mark["box"])).resize(picture.size))
            masks.append((float((mask & truth).sum() / (mask | truth).sum()), name))
            boxes.append((float(truth.mean()) / mark["box"].area, name))
    seconds = (time.process_time() - started) / len(photos)
    return {"side": side, "core_seconds": seconds, "iou": _mean(masks), "iou_of_the_box": _mean(boxes)}


def _fits(detection: Detection, mark: dict[str, Any]) -> bool:
    return detection.label == mark["phrase"] and iou(detection.box, mark["box"]) >= SAME_OBJECT


def _mean(pairs: Sequence[tuple[float, str]]) -> Any:
    return mean_figure([value for value, _ in pairs], [name for _, name in pairs]) if pairs else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path, help="a folder with annotations/instances.json and images/")
    parser.add_argument("--patches", type=positive, nargs="*", default=[108, 192, 576])
    parser.add_argument("--thresholds", type=float, nargs="+", default=[0.06, 0.1, 0.15])
    parser.add_argument("--sides", type=positive, nargs="*", default=[224, 448, 1024])
    parser.add_argument("--outlined", type=positive, default=4, help="how many of the photos SAM sees")
    options = parser.parse_args()
    photos = read_photos(options.coco)
    few = dict(list(photos.items())[: options.outlined])
    detector = [
        row for patches in options.patches for row in detector_rows(photos, patches, options.thresholds)
    ]
    masks = [mask_row(few, side) for side in options.sides]
    print(json.dumps({"photos": len(photos), "detector": detector, "masks": masks}, indent=2))


if __name__ == "__main__":
    with plain_failures():
        main()
