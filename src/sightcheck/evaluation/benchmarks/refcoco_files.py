"""RefCOCO, RefCOCO+ and RefCOCOg: a pickle beside instances.json, or Parquet."""

import hashlib
import pickle
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from sightcheck.core.errors import InputError
from sightcheck.core.progress import track
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.text import MAX_FILE_BYTES, read_text
from sightcheck.core.reading.values import brief, number, words
from sightcheck.core.regions import Box
from sightcheck.evaluation.benchmarks.tables import read_rows

DEFAULT_SPLIT = "val"
USUAL_PICKLES = ("refs(unc).p", "refs(umd).p")  # the divisions that papers report
PHOTO_FOLDERS = ("", "images", "train2014", "images/train2014", "images/mscoco/images/train2014")
_SPLIT_IN_NAME = re.compile(r"(?<![a-z])(train|val|test[AB]?)(?:idation)?(?![a-zA-Z])")


@dataclass(frozen=True)
class Expression:
    id: str
    text: str
    box: Box  # in pixels
    group: str  # the photo
    split: str
    picture: Path | int  # a file, or the row of the table that holds it
    size: tuple[int, int] | None = None  # of the picture that was labelled, where that is recorded


def find_pickle(path: Path) -> Path | None:
    if not path.is_dir():
        return path if path.suffix.lower() in {".p", ".pkl", ".pickle"} else None
    found = sorted(path.glob("refs*.p"))
    found = [file for file in found if file.name in USUAL_PICKLES] or found
    if len(found) > 1:
        raise InputError(f"{path}: holds {' and '.join(file.name for file in found)}. Name one of them.")
    return found[0] if found else None


def read_pickled(path: Path, split: str | None) -> list[Expression]:
    """Each picture is a bare file name, which `photo_folder` places."""
    refs, labels = _unpickled(path), path.with_name("instances.json")
    instances = parse_json(read_text(labels), labels)
    try:
        photos = {photo["id"]: photo for photo in instances["images"]}
        objects = {each["id"]: each for each in instances["annotations"]}
    except (KeyError, TypeError):
        raise InputError(f"{labels}: expected COCO's `images` and `annotations`, each with an id.") from None
    try:
        wanted = _chosen_splits({str(ref["split"]) for ref in refs}, split, path)
    except (KeyError, TypeError):
        raise InputError(f"{path}: expected a list of references, each with its `split`.") from None
    expressions: dict[str, Expression] = {}
    for index, ref in enumerate(refs, start=1):
        if ref["split"] in wanted:
            try:
                for each in _expressions_of(ref, photos, objects):
                    if expressions.setdefault(each.id, each) is not each:
                        raise InputError(f"sent_id {each.id} is used more than once.")
            except (KeyError, TypeError, InputError) as error:
                cause = f"it, its object or its photo has no {error}." if type(error) is KeyError else error
                raise InputError(f"{path}, reference {index}: {cause}") from None
    return list(expressions.values())


def photo_folder(refs: Path, example: Path) -> Path:
    for top in refs.absolute().parents[:2]:
        for folder in PHOTO_FOLDERS:
            if (top / folder / example).is_file():
                return top / folder
    raise InputError(f"{refs}: its photos, such as {example}, are not near it. Name their folder: --images.")


def files_of_split(files: Sequence[Path], split: str | None, place: Path) -> list[Path]:
    """The hub names a split's files after it, as in testA-00000-of-00001.parquet."""
    splits = {_split_of(file) for file in files}
    wanted = splits if splits == {""} else _chosen_splits(splits, split, place)
    return [file for file in files if _split_of(file) in wanted]


def read_tabled(files: Sequence[Path], split: str | None) -> list[Expression]:
    expressions = []
    rows = track(read_rows(files, ("image", "answer", "bbox"), ["split"]), "Reading expressions")
    for index, (place, row) in enumerate(rows):
        content = row["image"].get("bytes") if isinstance(row["image"], dict) else row["image"]
        try:
            if not isinstance(content, bytes):
                raise InputError("image should hold the bytes of a picture.")
            about = _box(row["bbox"]), hashlib.sha256(content).hexdigest()[:16]
            own = str(row.get("split") or _split_of(Path(place.rpartition(", row")[0])))
            texts = row["answer"] if isinstance(row["answer"], list) else [row["answer"]]
            for at, text in enumerate(texts, start=1):
                expressions.append(Expression(f"{index + 1}-{at}", words(text, "answer"), *about, own, index))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not expressions:
        return []
    wanted = _chosen_splits({each.split for each in expressions}, split, files[0])
    return [each for each in expressions if each.split in wanted]


def _expressions_of(ref: Any, photos: dict[Any, Any], objects: dict[Any, Any]) -> Iterator[Expression]:
    if ref["ann_id"] not in objects or ref["image_id"] not in photos:
        raise InputError(f"object {ref['ann_id']} of photo {ref['image_id']} is not in instances.json.")
    photo, box = photos[ref["image_id"]], _box(objects[ref["ann_id"]]["bbox"])
    width, height = (round(number(photo[side], f"its photo's {side}")) for side in ("width", "height"))
    if min(width, height) < 1:
        raise InputError(f"its photo's size is {width} by {height}.")
    about = box, str(ref["image_id"]), ref["split"], Path(photo["file_name"]), (width, height)
    for sentence in ref["sentences"]:
        yield Expression(str(sentence["sent_id"]), words(sentence["sent"], "a sentence"), *about)


def _box(bbox: object) -> Box:
    if not isinstance(bbox, list | tuple) or len(bbox) != 4:
        raise InputError(f"bbox is {brief(bbox)}. It should be x, y, width and height, in pixels.")
    x, y, width, height = (number(value, "bbox") for value in bbox)
    if min(width, height) <= 0 or max(x + width, y + height) <= 1:
        raise InputError(f"bbox is {brief(bbox)}, which as x, y, width and height in pixels marks nothing.")
    return Box(x, y, x + width, y + height)


def _split_of(file: Path) -> str:
    found = _SPLIT_IN_NAME.search(file.stem)
    return found[1] if found else ""


def _chosen_splits(present: Collection[str], split: str | None, place: Path) -> set[str]:
    if split is None and len(present) <= 1:
        return set(present)
    name = split or DEFAULT_SPLIT
    wanted = {name} if name in present else {"testA", "testB"} & set(present) if name == "test" else set()
    if not wanted:
        names = ", ".join(sorted(filter(None, present))) or "not named"
        raise InputError(f"{place}: no split `{name}`. Its splits are {names}; --split chooses one.")
    return wanted


class _PlainData(pickle.Unpickler):
    """A pickle runs code only through the classes and functions that it names."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and no code is run from it")


def _unpickled(path: Path) -> Any:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 2**20} MiB.")
    with path.open("rb") as file:
        try:
            return _PlainData(file, encoding="utf-8").load()  # the encoding of Python 2's strings
        except Exception as error:  # a damaged pickle can raise anything
            raise InputError(f"{path}: not a pickle of plain lists and dictionaries ({error}).") from None
