"""What a verifier was trained or chosen on. It is saved with the weights, so it outlives the samples."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from sightcheck.core.errors import InputError
from sightcheck.core.files import write_text
from sightcheck.core.samples import Sample

EXPOSURE = "exposure.json"


class Exposure(BaseModel, frozen=True):
    format_version: Literal[1] = 1
    training: str  # a digest of the training samples
    seen: tuple[str, ...]  # digests of groups and pictures, since users' own names may be private

    @classmethod
    def of(cls, train: Sequence[Sample], val: Sequence[Sample], earlier: Iterable[str] = ()) -> "Exposure":
        """`earlier` is what the model that training began from had seen."""
        rows = sorted(f"{one.id} {one.label} {[box.coordinates for box in one.boxes]}" for one in train)
        seen = {mark for sample in (*train, *val) for mark in _marks(sample)}
        return cls(training=_digest("\n".join(rows)), seen=tuple(sorted(seen.union(earlier))))

    @classmethod
    def read(cls, folder: Path) -> "Exposure | None":
        """None if the verifier does not say."""
        try:
            return cls.model_validate_json((folder / EXPOSURE).read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            raise InputError(f"{folder / EXPOSURE}: damaged, or written by a newer sightcheck.") from None

    def write(self, folder: Path) -> None:
        write_text(folder / EXPOSURE, self.model_dump_json() + "\n")

    def is_within(self, other: "Exposure") -> bool:
        """The same training samples, and nothing seen beyond the other's."""
        return self.training == other.training and set(self.seen) <= set(other.seen)


def unseen(samples: Sequence[Sample], exposures: Iterable[Exposure]) -> list[Sample]:
    """A group goes whole if any picture of it was seen, since its other pictures are edits of that one."""
    seen = {mark for exposure in exposures for mark in exposure.seen}
    spent = {sample.group for sample in samples if not seen.isdisjoint(_marks(sample))}
    return [sample for sample in samples if sample.group not in spent]


def _marks(sample: Sample) -> list[str]:
    # Pictures are named by content, which finds a photo again after users regroup it.
    return [_digest(f"group {sample.group}"), *(_digest(f"picture {one.name}") for one in sample.images)]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
