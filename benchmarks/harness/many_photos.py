"""A COCO set of any size, made from a small one."""

import json
from collections import defaultdict
from pathlib import Path
from random import Random

from PIL import Image, ImageChops

from sightcheck.core.pictures import open_picture
from sightcheck.core.progress import track

LIGHT_CELLS, DARKEST = 8, 60


def write_photos(sample: Path, count: int, out: Path) -> None:
    """Each sample photo in turn, with its real labels, under a light that no other copy has.

    The light is uneven enough that the build takes no copy for a near-duplicate of another.
    """
    document = json.loads((sample / "annotations" / "instances.json").read_bytes())
    labels = defaultdict(list)
    for label in document["annotations"]:
        labels[label["image_id"]].append(label)
    (out / "images").mkdir(parents=True)
    originals, images = document["images"][:count], []
    annotations: list[dict[str, object]] = []
    for first, original in enumerate(track(originals, f"Making {count:,} photos")):
        photo = open_picture(sample / "images" / original["file_name"])
        for number in range(first, count, len(originals)):
            name = f"{number:06}.jpg"
            ImageChops.multiply(photo, _light(number, photo.size)).save(out / "images" / name, quality=90)
            images.append(original | {"id": number, "file_name": name})
            for label in labels[original["id"]]:
                annotations.append(label | {"id": len(annotations), "image_id": number})
    (out / "instances.json").write_text(json.dumps(document | {"images": images, "annotations": annotations}))


def _light(seed: int, size: tuple[int, int]) -> Image.Image:
    shades = bytes(Random(seed).choices((DARKEST, 255), k=LIGHT_CELLS**2))
    cells = Image.frombytes("L", (LIGHT_CELLS, LIGHT_CELLS), shades)
    return cells.resize(size, Image.Resampling.NEAREST).convert("RGB")
