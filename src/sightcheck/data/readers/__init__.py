"""Read what users have. The format is recognised from the files."""

from collections.abc import Iterator
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.reading.text import ARCHIVES, Problem
from sightcheck.core.samples import GENERATED_SOURCES
from sightcheck.data.annotations import Source
from sightcheck.data.readers.box_table import read_box_tables
from sightcheck.data.readers.cells import is_embedded
from sightcheck.data.readers.coco import read_coco
from sightcheck.data.readers.cvat import read_cvat
from sightcheck.data.readers.folder import Folder
from sightcheck.data.readers.label_studio.objects import read_label_studio
from sightcheck.data.readers.listing import opening_of
from sightcheck.data.readers.table import read_claims
from sightcheck.data.readers.voc import read_voc
from sightcheck.data.readers.yolo import read_yolo

__all__ = ["is_embedded", "read_source"]

_OBJECT_READERS = (read_coco, read_voc, read_yolo, read_cvat, read_label_studio, read_box_tables)
_FORMATS = (
    "Give COCO JSON, Pascal VOC XML, YOLO text files, an export of CVAT, Label Studio or Roboflow, or a CSV, "
    "JSON, JSON Lines or Parquet table with the columns image, claim and label."
)
_HINTS = {  # by suffix or by name; the first that fits is given
    **dict.fromkeys(ARCHIVES, "Unpack the archive {}, and give its folder."),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "Save the sheet as CSV in UTF-8: {} is not read."),
    **dict.fromkeys(
        (".csv", ".tsv"),
        "{} needs a header that names image, claim and label, or filename, class, xmin, ymin, xmax and ymax, "
        "and rows under it. Label Studio's CSV needs its regions, annotation_id and lead_time.",
    ),
    **dict.fromkeys(
        ("obj.names", "labelmap.txt", "classes.txt", "data.yaml"),
        "{} names classes, but no label file holds an object. A YOLO or Pascal VOC export can leave out all "
        "but rectangles: from CVAT, choose CVAT for images 1.1, and from Label Studio, JSON.",
    ),
    ".json": "{} is neither COCO, nor Label Studio's, nor rows with the keys image, claim and label. "
    "Export CreateML, LabelMe or Datumaro labels as COCO.",
}
_EXPORT_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson", ".csv", ".tsv"})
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
    # As a failed export leaves. No reader knows it for its own, so a whole split could go missing unseen.
    empty = [Problem(str(file), "the file is empty.") for file in files if _is_empty_export(file)]
    if not parts and not empty:
        raise InputError(f"{path}: no labels found. {_advice(files, path.is_dir())}")
    name = path.resolve().name if path.is_dir() else path.stem
    source = Source(
        name=f"own-{name}" if name in GENERATED_SOURCES else name,  # or its photos would count as drawn
        format=" and ".join(dict.fromkeys(part.format for part in parts if part.format)),
        classes=labels.classes if labels else (),
        photos=labels.photos if labels else [],
        claims=[claim for part in parts for claim in part.claims],
        problems=[problem for part in parts for problem in part.problems] + empty,
    )
    if not source.photos and not source.claims:
        listed = "".join(f"\n  {problem}" for problem in source.problems[:5])
        cause = "" if folder.pictures else _NO_PICTURES.format(folder.root)
        raise InputError(
            f"{path}: nothing is usable. {cause}{len(source.problems):,} set aside, such as:{listed}"
        )
    return source


def _is_empty_export(file: Path) -> bool:
    return file.suffix.lower() in _EXPORT_SUFFIXES and not opening_of(file, 1)


def _advice(files: list[Path], in_folder: bool) -> str:
    names = {key: file.name for file in files for key in (file.suffix.lower(), file.name)}
    hints = [hint.format(names[key]) for key, hint in _HINTS.items() if key in names][:1]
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
