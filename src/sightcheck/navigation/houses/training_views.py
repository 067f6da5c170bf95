"""The simulator's views as a claims table, on which the pipeline trains a verifier for the stop gate."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import cos, radians, sin, tau
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from PIL import Image

from sightcheck.core.files import atomic_folder, write_json, write_json_lines
from sightcheck.core.generated import STAMP, require_count, require_empty
from sightcheck.navigation.harness.claims import claim_about
from sightcheck.navigation.houses.catalogue import CATALOGUE
from sightcheck.navigation.houses.folder import MOST_HOUSES, series
from sightcheck.navigation.houses.house import House
from sightcheck.navigation.houses.parts import STOREY, Furniture
from sightcheck.navigation.houses.site import ROBOT
from sightcheck.navigation.houses.solids import Area
from sightcheck.navigation.senses import Pose, heading_to
from sightcheck.navigation.simulator.camera import Camera
from sightcheck.navigation.simulator.labels import box_of

FORMAT_KEY, FORMAT = "sightcheck_house_views", 1
VIEWS = 6  # a house; a new house costs little, and teaches more than another view of an old one
PICTURE, OUTLINES = (320, 240), (96, 72)
NEAREST, FARTHEST, OFF_CENTRE = 0.3, 2.5, radians(22)
PLAINLY = 0.02  # of the frame. No claim is made of a class that shows less than this, unless it is absent.
TRIES = 60
NEAR_MISSES = 0.5  # the share of false claims that are made of a lookalike or a neighbour
CONFUSED = (
    {"bed", "sofa", "chair", "table"},
    {"toilet", "sink", "bathtub"},
    {"fridge", "stove", "sink"},
    {"fridge", "wardrobe", "bookshelf", "television"},
    {"plant", "lamp", "chair"},
)


@dataclass(frozen=True, slots=True, eq=False)
class _View:
    picture: str
    house: str
    faced: str
    shown: dict[str, list[list[float]]]  # the boxes of each class that is plainly there
    glimpsed: frozenset[str]  # every class with a pixel in the frame


def write_training_views(folder: Path, houses: int, seed: int) -> tuple[int, int]:
    """Gives the numbers of views and of claims. These houses are in no folder of episodes, of any seed."""
    require_count(houses, "houses", MOST_HOUSES)
    require_empty(folder)
    with atomic_folder(folder) as draft:
        (draft / "images").mkdir()
        views = [view for named in series("training", houses, seed) for view in _photograph(*named, draft)]
        rows = [row for label in CATALOGUE for row in _claims(label, views, Random(f"{seed} {label}"))]
        write_json_lines(draft / "claims.jsonl", rows)
        write_json(draft / STAMP, {FORMAT_KEY: FORMAT, "seed": seed, "houses": houses})
    return len(views), len(rows)


def _photograph(name: str, house: House, folder: Path) -> Iterator[_View]:
    rng, scene = Random(f"{name} views"), house.scene(name)
    camera, labels = Camera(scene, ROBOT), sorted({piece.label for piece in house.furniture})
    for label in rng.sample(labels, min(VIEWS, len(labels))):
        for pose in _poses_facing(rng.choice([p for p in house.furniture if p.label == label]), house, rng):
            _, things = camera.look(pose, OUTLINES)
            masks = [(scene.things[index].label, things == index) for index in np.unique(things[things >= 0])]
            shown: dict[str, list[list[float]]] = {}
            for seen, mask in masks:
                if mask.mean() >= PLAINLY:
                    shown.setdefault(seen, []).append([round(edge, 4) for edge in box_of(mask).coordinates])
            if label in shown:
                picture = f"images/{name}-{label}.png"
                Image.fromarray(camera.colour(pose, PICTURE)).save(folder / picture)
                yield _View(picture, name, label, shown, frozenset(seen for seen, _ in masks))
                break


def _poses_facing(piece: Furniture, house: House, rng: Random) -> Iterator[Pose]:
    """Where a robot might ask to stop."""
    free = house.room_of(piece).area.grown(-NEAREST, -NEAREST)
    taken = [one.area for one in house.furniture if one.floor == piece.floor] + [s.area for s in house.stairs]
    for _ in range(TRIES):
        angle, away = rng.uniform(0, tau), rng.uniform(NEAREST, FARTHEST + 0.5)
        x, z = piece.x + away * sin(angle), piece.z + away * cos(angle)
        spot, position = Area(x, z, x, z), (x, piece.floor * STOREY, z)
        if free.holds(x, z) and all(spot.gap(area) >= NEAREST for area in taken):
            yield Pose(position, heading_to(position, piece.position) + rng.uniform(-OFF_CENTRE, OFF_CENTRE))


def _claims(label: str, views: Sequence[_View], rng: Random) -> Iterator[dict[str, Any]]:
    """Each claim is as often true as false, so its words give nothing away."""
    present = [view for view in views if label in view.shown]
    absent = [view for view in views if label not in view.glimpsed]
    rng.shuffle(absent)
    near = [view for view in absent if any({label, view.faced} <= group for group in CONFUSED)]
    others = dict.fromkeys(near[: round(NEAR_MISSES * len(present))] + absent)
    for twins in zip(present, others, strict=False):
        for view in twins:
            there, row = label in view.shown, {"image": view.picture, "group": view.house}
            yield row | {"claim": claim_about(label), "label": there, "kind": "presence", "boxes": []}
            # Only a false claim carries boxes, so it is the denial that teaches where each thing is.
            denial = {"claim": f"There is no {label} in view.", "label": not there, "kind": "absence"}
            yield row | denial | {"boxes": view.shown.get(label, [])}
