"""Claims that users wrote themselves. Their words are kept as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from scipy.cluster.hierarchy import DisjointSet

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import picture_key
from sightcheck.core.reading.text import Problem
from sightcheck.core.samples import Sample, Split
from sightcheck.core.sections.data import BuildParams
from sightcheck.core.workers import Workers
from sightcheck.data.annotations import GivenClaim, Source
from sightcheck.data.picture_store import open_scaled, store_picture
from sightcheck.data.readers.renaming import augmented_from
from sightcheck.data.sample_ids import sample_id
from sightcheck.data.splits import Fingerprint, fingerprint, split_of

_NAMING = ("user", "original", "content", "stored")


@dataclass(frozen=True, slots=True)
class PreparedRow:
    sample: Sample
    split: Split
    place: str
    fingerprints: tuple[Fingerprint, ...]


@dataclass(frozen=True, slots=True)
class _Stored:
    path: Path
    key: str
    fingerprint: Fingerprint


def prepare_rows(
    sources: Sequence[Source],
    origins: Mapping[Path, str],
    params: BuildParams,
    images: Path,
    workers: Workers,
) -> tuple[list[PreparedRow], list[Problem]]:
    """All sources at once, as two tables may speak of the same picture. `origins` has the generated ones."""
    claims = [(source.name, row) for source in sources for row in source.claims]
    stored, broken = _store_pictures([row for _, row in claims], images, workers)
    usable, problems = [], []
    for name, row in claims:
        if cause := next((broken[path] for path in row.pictures if path in broken), None):
            problems.append(Problem(row.place, cause))
        else:
            usable.append((name, row))
    groups = _groups([row for _, row in usable], stored)
    splits = {
        path: split_of(groups[stored[path].path.name], params) for _, row in usable for path in row.pictures
    }
    prints = {path: replace(stored[path].fingerprint, split=split) for path, split in splits.items()}
    rows = []
    for name, row in usable:
        pictures = tuple(stored[path].path for path in row.pictures)
        sample = Sample(
            id=sample_id(pictures, row.claim),
            images=pictures,
            claim=row.claim,
            label=row.label,
            boxes=row.boxes,
            group=groups[pictures[0].name],
            kind=row.kind or "given",
            source=next((origins[path] for path in row.pictures if path in origins), name),
            explanation=row.explanation,
        )
        rows.append(
            PreparedRow(
                sample, splits[row.pictures[0]], row.place, tuple(map(prints.__getitem__, row.pictures))
            )
        )
    rows, repeats = _without_repeats(rows)
    return rows, problems + repeats


def balance(samples: Sequence[Sample], rng: Random) -> list[Sample]:
    """Drop rows of the commoner label. A false row with a box teaches the most, so it goes last."""
    true, false = ([sample for sample in samples if sample.label is label] for label in (True, False))
    size = min(len(true), len(false))
    kept = {
        sample.id
        for side in (true, false)
        for sample in sorted(side, key=lambda sample: (not sample.boxes, rng.random()))[:size]
    }
    return [sample for sample in samples if sample.id in kept]


def _store_pictures(
    rows: Sequence[GivenClaim], images: Path, workers: Workers
) -> tuple[dict[Path, _Stored], dict[Path, str]]:
    places = {path: f"a picture of {row.place}" for row in reversed(rows) for path in row.pictures}

    def attempt(placed: tuple[Path, str]) -> _Stored | str:
        path, place = placed
        try:
            image = open_scaled(path)
            stored = store_picture(images, image, "jpg")
            # The split is a stand-in until every row's pictures are known.
            return _Stored(stored, picture_key(path), fingerprint(image, place, "train"))
        except InputError as error:
            return str(error)

    results = dict(zip(places, workers.map(attempt, list(places.items()), "Copying pictures"), strict=True))
    stored = {path: result for path, result in results.items() if isinstance(result, _Stored)}
    return stored, {path: result for path, result in results.items() if isinstance(result, str)}


def _groups(rows: Sequence[GivenClaim], stored: dict[Path, _Stored]) -> dict[str, str]:
    """Each stored picture's group. Rows that share a picture, its original or the user's group are in one."""
    linked = DisjointSet()
    for row in rows:
        members = [("content", stored[path].key) for path in row.pictures]
        members += [("stored", stored[path].path.name) for path in row.pictures]
        members += [("user", row.group)] if row.group else []
        members += [("original", name) for name in map(augmented_from, row.pictures) if name]
        for member in members:
            linked.add(member)
            linked.merge(members[0], member)
    groups: dict[str, str] = {}
    for members in linked.subsets():
        # The user's own name comes first: it stays the same when the group gains pictures.
        _, group = min((_NAMING.index(sort), name) for sort, name in members)
        groups |= {name: group for sort, name in members if sort == "stored"}
    return groups


def _without_repeats(rows: Sequence[PreparedRow]) -> tuple[list[PreparedRow], list[Problem]]:
    same: dict[str, list[PreparedRow]] = {}
    for row in rows:
        same.setdefault(row.sample.id, []).append(row)
    kept, problems = [], []
    for copies in same.values():
        sides = {row.sample.label: row for row in copies}
        if len(sides) == 2:
            cause = "the same pictures and claim have the other label in"
            problems += [Problem(row.place, f"{cause} {sides[not row.sample.label].place}") for row in copies]
        else:
            best = max(copies, key=lambda row: len(row.sample.boxes))
            explanation = max((row.sample.explanation for row in (best, *copies)), key=bool)
            kept.append(replace(best, sample=replace(best.sample, explanation=explanation)))
            problems += [Problem(row.place, f"repeats {best.place}") for row in copies if row is not best]
    return kept, problems
