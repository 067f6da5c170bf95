"""From one photo or drawn scene to stored pictures, and from those to samples."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

from sightcheck.core.progress import track
from sightcheck.core.samples import Sample, Split
from sightcheck.data.claims.observers import observe
from sightcheck.data.claims.pairing import pair_sightings
from sightcheck.data.claims.twins import Sighting, Twins
from sightcheck.data.edits.pairs import EditedPair
from sightcheck.data.picture_store import Encoding, store_picture
from sightcheck.data.scenes.canvas import Canvas

# An edit costs two pictures, so its claims are worth saying in more than one way.
WORDINGS_OF_AN_EDIT = 2


@dataclass(slots=True)
class Material:
    """All that is kept of a photo once its pictures are on disk."""

    group: str
    split: Split
    sightings: list[Sighting] = field(default_factory=list)
    edits: list[Twins] = field(default_factory=list)

    def add(self, canvas: Canvas, folder: Path, encoding: Encoding, rng: Random) -> Path:
        picture = store_picture(folder, canvas.image, encoding)
        for seen in observe(canvas.scene, rng):
            lean = replace(seen, topic=_shared(seen.topic), arguable=_shared(seen.arguable))
            self.sightings.append(Sighting(picture, self.group, lean))
        return picture

    def add_pair(self, pair: EditedPair, folder: Path, encoding: Encoding, rng: Random) -> None:
        pictures = [self.add(canvas, folder, encoding, rng) for canvas in pair.canvases]
        self.edits += [
            Twins(
                Sighting(pictures[contrast.true_of], self.group, contrast.truth),
                Sighting(pictures[1 - contrast.true_of], self.group, contrast.error),
            )
            for contrast in pair.contrasts
        ]


@lru_cache(maxsize=1 << 16)
def _shared(value: Any) -> Any:
    """The first of equal values. Photos repeat their topics, and a copy for each would triple a material."""
    return value


def make_samples(
    materials: Sequence[Material], source: str, split: Split, claims_per_picture: int, rng: Random
) -> list[Sample]:
    """The samples of one source's photos in one split."""
    sightings = [sighting for material in materials for sighting in material.sightings]
    edits = [twins for material in materials for twins in material.edits] * WORDINGS_OF_AN_EDIT
    room = Counter(dict.fromkeys((sighting.picture for sighting in sightings), claims_per_picture))
    room.subtract(sighting.picture for twins in edits for sighting in (twins.true, twins.false))
    samples: dict[str, Sample] = {}
    for twins in track(chain(edits, pair_sightings(sightings, room, rng)), f"Wording {split} claims"):
        worded = {sample.id: sample for sample in twins.worded(source, split, rng)}
        if len(worded) == 2 and not any(name in samples for name in worded):
            samples |= worded
    return list(samples.values())
