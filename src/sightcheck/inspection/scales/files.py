"""A scale from its YAML or CSV file."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sightcheck.core.errors import InputError
from sightcheck.core.params import place_in, read_yaml
from sightcheck.core.reading.delimited import read_delimited
from sightcheck.core.reading.text import Problem, Unusable
from sightcheck.core.reading.values import brief, words
from sightcheck.inspection.scales.scale import Level, Rating, Scale, as_rating

MAX_BYTES, MAX_RATINGS = 2**17, 101
# The first name is ours. Where a table has several, the earliest in this list counts.
_COLUMNS = {
    "rating": "rating code grade score level class",
    "meaning": "meaning condition label name",
    "description": "description definition criteria",
    "band": "band",
    "best": "best",
}
_GRADE = re.compile(r"[^\W\d_][\w+-]{0,11}")
_UNMARKED = frozenset({"", "no", "n", "false", "0", "-"})
Row = tuple[str, Mapping[str, Any]]  # its place, and its cells under our names


def open_scale(name: str | os.PathLike[str]) -> Scale:
    """`nbi`, or a file."""
    shipped = os.fspath(name).casefold() == "nbi"
    path = Path(__file__).with_name("nbi.yaml") if shipped else Path(name)
    if not path.is_file():
        raise InputError(f"{name}: no such file. A scale is nbi, or a YAML or CSV file.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a scale's file may have at most {MAX_BYTES // 1024} KiB.")
    if path.suffix.lower() in (".yaml", ".yml"):
        return _from_yaml(path)
    if path.suffix.lower() in (".csv", ".tsv"):
        return _from_table(path)
    raise InputError(f"{path}: a scale's file ends in .yaml or .csv. Save a spreadsheet as CSV.")


def _from_yaml(path: Path) -> Scale:
    tree = read_yaml(path)
    _refuse_other_keys(tree, ("name", "best", "ratings"), str(path))
    if not isinstance(ratings := tree.get("ratings"), Mapping):
        raise InputError(f"{path}: it needs `ratings:`, with lines such as `1: good` indented under it.")

    def rows() -> Iterator[Row]:
        for rating, entry in ratings.items():
            place = place_in(path, tree, ("ratings", rating))
            cells = entry if isinstance(entry, Mapping) else {"meaning": entry}
            _refuse_other_keys(cells, ("meaning", "description", "band"), place)
            yield place, {**cells, "rating": rating}

    name = words(tree.get("name", path.stem), f"{path}: the name")
    return _scale(path, name, list(rows()), as_rating(tree.get("best")))


def _refuse_other_keys(tree: Mapping[Any, Any], known: tuple[str, ...], place: str) -> None:
    if other := [key for key in tree if key not in known]:
        raise InputError(f"{place}: {brief(other[0])} is not one of {', '.join(known)}.")


def _from_table(path: Path) -> Scale:
    table = read_delimited(path, lambda header: {"rating", "meaning"} <= _columns(header).keys())
    if table is None:
        raise InputError(
            f"{path}: it needs a header with the columns rating and meaning, then a row a rating."
        )
    columns, rows = _columns(table.header), list[Row]()
    for theirs in columns.values():
        if [_plain(name) for name in table.header].count(_plain(theirs)) > 1:
            raise InputError(f"{table.place}: two columns are called {theirs}. Rename one.")
    for row in table.rows:
        if isinstance(row, Problem):
            raise InputError(f"{row.place}: {row.cause}")
        rows.append((row[0], {ours: row[1].get(theirs, "") for ours, theirs in columns.items()}))
    marked = [cells["rating"] for _, cells in rows if cells.get("best", "").casefold() not in _UNMARKED]
    if len(marked) > 1:
        raise InputError(f"{path}: the column best marks {marked[0]} and {marked[1]}. Mark one rating.")
    return _scale(path, words(path.stem, f"{path}: the name"), rows, as_rating(marked[0]) if marked else None)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _columns(header: list[str]) -> dict[str, str]:
    plain = {_plain(name): name for name in header}
    found = {ours: [plain[one] for one in names.split() if one in plain] for ours, names in _COLUMNS.items()}
    columns = {ours: theirs[0] for ours, theirs in found.items() if theirs}
    if "meaning" not in columns and "description" in columns:
        columns["meaning"] = columns.pop("description")
    return columns


def _scale(path: Path, name: str, rows: list[Row], best: Rating | None) -> Scale:
    levels: list[Level] = []
    for place, cells in rows:
        try:
            if level := _level(cells, levels):
                levels.append(level)
        except Unusable as error:
            raise InputError(f"{place}: {error}") from None
    if len(levels) < 2:
        raise InputError(f"{path}: a scale needs at least 2 ratings, and this has {len(levels)}.")
    if best is None:
        return Scale(name=name, levels=tuple(levels))
    if isinstance(levels[0].rating, int):  # grades have only the file's order
        levels.sort(key=lambda level: level.rating)
    if best == levels[-1].rating:
        levels.reverse()
    if best != levels[0].rating:
        ends = f"{levels[0].rating} or {levels[-1].rating}"
        raise InputError(
            f"{path}: the best rating is {brief(best)}, but must be an end of the scale: {ends}."
        )
    return Scale(name=name, levels=tuple(levels), best=best)


def _level(cells: Mapping[str, Any], earlier: list[Level]) -> Level | None:
    """None for the row of "not applicable", which every scale allows."""
    rating = as_rating(words(cells["rating"], "the rating"))
    if rating is None:
        return None
    if isinstance(rating, str) and not _GRADE.fullmatch(rating):
        raise Unusable(f"the rating {brief(rating)} is neither a whole number nor a short grade such as B.")
    if earlier and type(rating) is not type(earlier[0].rating):
        raise Unusable(f"{rating} follows {earlier[0].rating}. Use only numbers, or only grades.")
    if any(str(level.rating).casefold() == str(rating).casefold() for level in earlier):
        raise Unusable(f"the rating {rating} is there twice.")
    if len(earlier) == MAX_RATINGS:
        raise Unusable(f"a scale may have at most {MAX_RATINGS} ratings.")
    given = ["meaning", *(key for key in ("description", "band") if cells.get(key) not in (None, ""))]
    texts = {key: " ".join(words(cells.get(key), f"the {key} of {rating}").split()) for key in given}
    return Level(rating=rating, **texts)
