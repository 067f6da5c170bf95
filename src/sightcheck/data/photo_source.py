"""Annotated photos, turned into stored pictures and what can be said of them."""

from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import picture_key
from sightcheck.core.reading.text import Problem
from sightcheck.core.sections.data import BuildParams
from sightcheck.core.workers import Workers
from sightcheck.data.annotations import Photo, Source, Thing
from sightcheck.data.claims.material import Material
from sightcheck.data.edits.moves import mirroring, shrinking
from sightcheck.data.edits.pairs import Editor, addition, recolouring, removal
from sightcheck.data.picture_store import open_scaled
from sightcheck.data.readers.renaming import augmented_from
from sightcheck.data.scenes.canvas import Canvas, mask_of
from sightcheck.data.scenes.classes import labelling_of, spoken_name
from sightcheck.data.scenes.colours import measure_colour
from sightcheck.data.scenes.places import touches_frame
from sightcheck.data.scenes.scene import Labelling, Scene
from sightcheck.data.splits import Fingerprint, fingerprint, split_of

EDITORS: tuple[Editor, ...] = (removal, recolouring, addition, mirroring)


@dataclass(frozen=True, slots=True)
class PreparedPhoto:
    path: Path
    material: Material
    fingerprint: Fingerprint


def prepare_photos(
    source: Source, params: BuildParams, images: Path, seed: int, workers: Workers
) -> tuple[list[PreparedPhoto], list[Problem]]:
    labelling = labelling_of(source, params)

    def attempt(photo: Photo) -> PreparedPhoto | Problem:
        try:
            return _prepare(photo, labelling, params, images, seed)
        except InputError as error:
            return Problem(str(photo.path), str(error).removeprefix(f"{photo.path}: "))

    results = workers.map(attempt, source.photos, f"Editing {source.name}")
    prepared = [result for result in results if isinstance(result, PreparedPhoto)]
    return prepared, [result for result in results if isinstance(result, Problem)]


def _prepare(
    photo: Photo, labelling: Labelling, params: BuildParams, images: Path, seed: int
) -> PreparedPhoto:
    key, image = picture_key(photo.path), open_scaled(photo.path)
    rng = Random(f"{seed} {key}")
    canvas = Canvas(image, Scene(tuple(_as_seen(thing, image, params) for thing in photo.things), labelling))
    group = augmented_from(photo.path) or key
    material = Material(group, split_of(group, params))
    left, shows_original = params.pictures_per_photo, False
    for _ in range(params.pictures_per_photo // 2):
        for editor in rng.sample(EDITORS, len(EDITORS)):
            if left >= 2 and not (editor is mirroring and shows_original) and (pair := editor(canvas, rng)):
                material.add_pair(pair, images, "jpg", rng)
                left -= 2
                shows_original |= editor is mirroring
    if left == params.pictures_per_photo >= 2 and (pair := shrinking(canvas, rng)):
        material.add_pair(pair, images, "jpg", rng)
        left -= 2
    if left and not shows_original:
        material.add(canvas, images, "jpg", rng)
    return PreparedPhoto(photo.path, material, fingerprint(image, str(photo.path), material.split))


def _as_seen(thing: Thing, image: Image.Image, params: BuildParams) -> Thing:
    box = thing.box
    thin = min(box.x1 - box.x0, box.y1 - box.y0) < params.smallest_object**0.5 / 2
    # What the frame cuts may be a mere scrap of the thing, so it must be larger.
    tiny = thin or box.area < params.smallest_object * (3 if touches_frame(box) else 1)
    doubtful, colour = thing.doubtful or tiny, thing.colour
    if colour is None and thing.outline and not doubtful:
        colour = measure_colour(image, mask_of(thing, image.size))
    return replace(thing, name=spoken_name(thing.name, params), colour=colour, doubtful=doubtful)
