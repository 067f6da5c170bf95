"""Which split a photo belongs to, and photos that would leak from one split into another."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from sightcheck.core.pictures import picture_key
from sightcheck.core.samples import SPLITS, Split
from sightcheck.core.sections.data import BuildParams

THUMBNAIL = 16
ROWS_AT_ONCE = 128


def split_of(key: str, params: BuildParams) -> Split:
    """Depends on neither the seed nor the other photos, so a test photo stays a test photo."""
    position = int.from_bytes(hashlib.sha256(key.encode()).digest()[:6]) / 2**48
    if position < params.test_share:
        return "test"
    # Val grows from the other end, so changing one share leaves the other split as it was.
    return "val" if position >= 1 - params.val_share else "train"


@dataclass(frozen=True, slots=True, eq=False)
class Fingerprint:
    place: str  # what to call the picture in a message
    split: Split
    pixels: str  # a digest
    thumbnail: bytes

    @property
    def pattern(self) -> np.ndarray:
        """The thumbnail at unit length, which survives scaling, compression and exposure."""
        pattern = np.frombuffer(self.thumbnail, np.uint8).reshape(THUMBNAIL, THUMBNAIL, 3).astype(np.float32)
        pattern -= pattern.mean(axis=(0, 1))
        return pattern / max(float(np.linalg.norm(pattern)), 1e-6)


def fingerprint(image: Image.Image, place: str, split: Split) -> Fingerprint:
    thumbnail = image.resize((THUMBNAIL, THUMBNAIL), Image.Resampling.BOX)
    return Fingerprint(place, split, picture_key(image), thumbnail.tobytes())


def find_leaks(prints: Sequence[Fingerprint], similarity: float) -> dict[Fingerprint, str]:
    """The pictures to set aside, each with its cause. Train yields to val and test, and val to test."""
    leaks = {}
    for rank, split in enumerate(SPLITS):
        lower = [one for one in prints if one.split == split]
        higher = [one for one in prints if one.split in SPLITS[rank + 1 :]]
        if not higher:
            continue
        same_pixels = {one.pixels: one for one in higher}
        # Mirror images count: exported sets hold them, and the build itself makes them.
        views = (view.ravel() for one in higher for view in (one.pattern, one.pattern[:, ::-1]))
        patterns = np.fromiter(views, (np.float32, 3 * THUMBNAIL**2), 2 * len(higher))
        for start in range(0, len(lower), ROWS_AT_ONCE):
            rows = lower[start : start + ROWS_AT_ONCE]
            likeness = np.stack([one.pattern.ravel() for one in rows]) @ patterns.T
            for one, scores in zip(rows, likeness, strict=True):
                twin = (
                    higher[scores.argmax() // 2] if scores.max() > similarity else same_pixels.get(one.pixels)
                )
                if twin:
                    leaks[one] = f"a near-duplicate of {twin.place}, which is in the {twin.split} split"
    return leaks
