"""Read what users have. The format is recognised from the files."""

from collections.abc import Iterator
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.reading.text import ARCHIVES, Problem
from sightcheck.data.annotations import Source
from sightcheck.data.readers.box_table import read_box_tables
from sightcheck.data.readers.cells import is_embedded
from sightcheck.data.readers.coco import read_coco
from sightcheck.data.readers.cvat import read_cvat
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.label_studio.objects import read_label_studio
from sightcheck.data.readers.table import read_claims
from sightcheck.data.readers.voc import read_voc
from sightcheck.data.readers.yolo import read_yolo

__all__ = ["is_embedded", "read_source"]

_OBJECT_READERS = (read_coco, read_voc, read_yolo, read_cvat, read_label_studio, read_box_tables)
_FORMATS = (
    "Give COCO JSON, Pascal VOC XML, YOLO text files, an export of CVAT, Label Studio or Roboflow, or a CSV, "
    "JSON, JSON Lines or Parquet table with the columns image, claim and label."
)
_HINTS = {
    **dict.fromkeys(ARCHIVES, "Unpack the archive {}, and give its folder."),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "Save the sheet as CSV in UTF-8: {} is not read."),
    **dict.fromkeys(
        (".csv", ".tsv"),
        "{} needs a header that names image, claim and label, or filename, class, xmin, ymin, xmax and ymax.",
    ),
}
_NO_PICTURES = "{} holds no pictures. Export with them, or copy them there. "


def read_source(path: Path) -> Source:
    """Bad photos and rows are set aside in `problems`. A source with nothing usable is an InputError."""
    if not path.is_dir() and not path.is_file():
        raise InputError(f"{path}: no such file or folder.")
    folder = Folder.around(path)
    files = [file for file in folder.files if file.is_relative_to(path)] if path.is_dir() else [path]
    # Sets are often exported in several formats side by side, so only the first is read.
    labels = next(filter(None, (read(files, folder) for read in _OBJECT_READERS)), None)
    parts = [labels] if labels else []
    if path.is_dir() or not labels:
        parts += _tables(files, folder, beside_labels=labels is not None)
    if not parts:
        raise InputError(f"{path}: no labels found. {_advice(files, path.is_dir())}")
    source = Source(
        name=path.resolve().name if path.is_dir() else path.stem,
        format=" and ".join(dict.fromkeys(part.format for part in parts if part.format)),
        classes=parts[0].classes,
        photos=parts[0].photos,
        claims=[claim for part in parts for claim in part.claims],
        problems=[problem for part in parts for problem in part.problems],
    )
    if not source.photos and not source.claims:
        listed = "".join(f"\n  {problem}" for problem in source.problems[:5])
        cause = "" if folder.pictures else _NO_PICTURES.format(folder.root)
        raise InputError(
            f"{path}: nothing is usable. {cause}{len(source.problems):,} set aside, such as:{listed}"
        )
    return source


def _advice(files: list[Path], in_folder: bool) -> str:
    names = {file.suffix.lower(): file.name for file in files}
    hints = [hint.format(names[suffix]) for suffix, hint in _HINTS.items() if suffix in names][:1]
    return " ".join([*hints, _FORMATS] if in_folder or not hints else hints)


def _tables(files: list[Path], folder: Folder, beside_labels: bool) -> Iterator[Source]:
    for file in files:
        try:
            if table := read_claims(file, folder):
                yield table
        except InputError as error:
            if not beside_labels:
                raise
            # It may be no claims table at all, so it is listed without stopping the build.
            yield Source(
                "", "", problems=[Problem(str(file), str(error).removeprefix(str(file)).lstrip(":, "))]
            )
