"""Tables of pictures, claims, labels and boxes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import read_header
from sightcheck.core.progress import say, track
from sightcheck.core.reading.text import Problem, Unusable
from sightcheck.core.reading.values import brief, number, truth, words
from sightcheck.core.samples import MAX_CLAIM_CHARACTERS
from sightcheck.data.annotations import GivenClaim, Source
from sightcheck.data.readers import cells, easyr1, units
from sightcheck.data.readers.folder import CONTESTED, Folder
from sightcheck.data.readers.frames import Size
from sightcheck.data.readers.rows import read_rows
from sightcheck.data.readers.shapes import Corners

# Past both, the file is probably in another convention, and the boxes that happen to fit are misread too.
MAX_MISFITS, MAX_MISFIT_SHARE = 4, 0.25
_UNITS_ADVICE = "A `units` column can say pixels, fractions, percent or thousandths."


@dataclass(frozen=True, slots=True)
class _Row:
    """A claim whose boxes wait for their units, which can take the whole file to tell."""

    claim: GivenClaim
    boxes: list[tuple[Corners, Size, int]]  # each with its picture's size and index
    units: str | None
    from_paper: bool


def read_claims(path: Path, folder: Folder) -> Source | None:
    size_of = cache(lambda picture: read_header(picture)[0])
    rows, problems = [], []
    for entry in track(read_rows(path), f"Reading {path.name}"):
        if isinstance(entry, Problem):
            problems.append(entry)
            continue
        place, cells_of_row = entry
        try:
            rows.append(_row(cells.under_our_names(cells_of_row), place, path, folder, size_of))
        except InputError as error:
            problems.append(Problem(place, str(error)))
    if not rows and not problems:
        return None
    contested = {picture for picture, uploads in folder.uploads.items() if len(uploads) > 1}
    for row in rows:
        if shared := contested.intersection(row.claim.pictures):
            problems.append(Problem(row.claim.place, CONTESTED.format(min(shared))))
    claims, misfits = _with_boxes([row for row in rows if contested.isdisjoint(row.claim.pictures)], path)
    claims, contradictions = _merged(claims)
    format_name = "EasyR1" if any(row.from_paper for row in rows) else "table"
    return Source("", format_name, claims=claims, problems=problems + misfits + contradictions)


def _row(
    row: dict[str, Any], place: str, path: Path, folder: Folder, size_of: Callable[[Path], Size]
) -> _Row:
    reason = row.get("explanation")
    from_paper = easyr1.as_table_row(row)
    row = from_paper or row
    text = _sentence(row.get("claim"), "the claim")
    label = truth(row.get("label"), "the label")
    explanation = "" if label or cells.is_blank(reason) else _sentence(reason, "the explanation")
    pictures = cells.read_pictures(row.get("images"), folder, path)
    sizes = [size_of(picture) for picture in pictures]
    corners = cells.read_boxes(row)
    indices = _box_pictures(row.get("box_pictures"), len(corners), len(pictures))
    group, kind = (
        None if cells.is_blank(row.get(name)) else words(row[name], name) for name in ("group", "kind")
    )
    return _Row(
        GivenClaim(pictures, text, label, (), place, group, kind, explanation),
        [(box, sizes[index], index) for box, index in zip(corners, indices, strict=True)],
        None if cells.is_blank(row.get("units")) else units.stated_units(row["units"]),
        from_paper is not None,
    )


def _sentence(cell: Any, name: str) -> str:
    text = words(cell, name)
    if len(text) > MAX_CLAIM_CHARACTERS:
        raise Unusable(f"{name} has {len(text):,} characters, over the limit of {MAX_CLAIM_CHARACTERS:,}.")
    return text


def _box_pictures(cell: Any, boxes: int, pictures: int) -> list[int]:
    if not boxes or cells.is_blank(cell := cells.structured(cell)) or cell == []:
        return [0] * boxes
    indices = [number(index, "box_pictures") for index in (cell if isinstance(cell, list) else [cell])]
    if len(indices) != boxes or not set(indices) <= set(range(pictures)):
        raise Unusable(
            f"box_pictures is {brief(cell)}. Give each box its picture's number, 0 to {pictures - 1}."
        )
    return list(map(int, indices))


def _with_boxes(rows: list[_Row], path: Path) -> tuple[list[GivenClaim], list[Problem]]:
    if ignored := [row for row in rows if row.claim.label and row.boxes]:
        say(f"{ignored[0].claim.place}: boxes mark errors, so {len(ignored):,} true rows lose theirs.")
    boxed = [row for row in rows if row.boxes and not row.claim.label]
    if not boxed and any(not row.claim.label for row in rows):
        say(
            f"{path}: no false row has a box, so none teaches pointing. "
            "Boxes go in a column called boxes, or in xmin, ymin, xmax and ymax. Other columns are ignored."
        )
    unstated = {
        (corners, size)
        for row in boxed
        for corners, size, _ in row.boxes
        if row.from_paper and not row.units and not units.looks_like_fractions(corners)
    }
    default = units.pixels_or_thousandths(unstated) if unstated else "pixels"
    if unstated:
        say(f"{path}: the boxes' units are not stated, and are taken as {default}. {_UNITS_ADVICE}")

    claims, misfits = [], []
    for row in rows:
        try:
            boxes = tuple(
                units.to_box(
                    corners,
                    row.units or ("fractions" if units.looks_like_fractions(corners) else default),
                    size,
                    index,
                )
                for corners, size, index in ([] if row.claim.label else row.boxes)
            )
            claims.append(replace(row.claim, boxes=boxes))
        except Unusable as error:
            misfits.append(Problem(row.claim.place, str(error)))
    if len(misfits) > max(MAX_MISFITS, MAX_MISFIT_SHARE * len(boxed)):
        raise InputError(
            f"{misfits[0]} The boxes of {len(misfits):,} rows in {len(boxed):,} do not fit, so the rest may "
            "be misread too. If they are x, y, width, height, call their column `xywh`. "
            f"{_UNITS_ADVICE}"
        )
    return claims, misfits


def _merged(claims: list[GivenClaim]) -> tuple[list[GivenClaim], list[Problem]]:
    """Rows that repeat a claim about the same pictures are one sample: a row a box, or the paper's copies."""
    alike = defaultdict(list)
    for claim in claims:
        alike[claim.pictures, claim.claim].append(claim)
    merged = []
    problems: list[Problem] = []
    for repeats in alike.values():
        by_label = {claim.label: claim for claim in repeats}
        if len(by_label) == 1:
            boxes = dict.fromkeys(box for claim in repeats for box in claim.boxes)
            reasons = dict.fromkeys(claim.explanation for claim in repeats if claim.explanation)
            merged.append(replace(repeats[0], boxes=tuple(boxes), explanation=" ".join(reasons)))
        else:
            problems += (
                Problem(
                    claim.place, f"{by_label[not claim.label].place} gives the same claim the other label."
                )
                for claim in repeats
            )
    return merged, problems
