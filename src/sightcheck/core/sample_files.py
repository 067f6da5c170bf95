"""Samples on disk: Parquet files beside the pictures that they name."""

import os
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file
from sightcheck.core.regions import Box
from sightcheck.core.samples import Sample

FORMAT_KEY, FORMAT_VERSION = b"sightcheck.samples", 1
REQUIRED_COLUMNS = ("id", "images", "claim", "label", "boxes", "group")
ROWS_AT_ONCE = 8192  # as dictionaries, rows take several times the memory of samples
_BOXES = pa.list_(pa.list_(pa.float64()))
SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "images": pa.list_(pa.string()),
        "claim": pa.string(),
        "label": pa.bool_(),
        "boxes": _BOXES,
        "box_pictures": pa.list_(pa.int32()),
        "group": pa.string(),
        "kind": pa.string(),
        "source": pa.string(),
        "subject": _BOXES,
        "landmark": _BOXES,
        "stream": pa.string(),
        "explanation": pa.string(),
    },
    metadata={FORMAT_KEY: str(FORMAT_VERSION)},
)


def write_samples(path: Path, samples: Sequence[Sample]) -> None:
    relative = cache(lambda image: Path(os.path.relpath(image, path.parent)).as_posix())
    rows = (
        {
            **{name: getattr(sample, name) for name in ("id", "claim", "label", "group", "kind", "source")},
            **{
                name: [box.coordinates for box in getattr(sample, name)]
                for name in ("boxes", "subject", "landmark")
            },
            "images": [relative(image) for image in sample.images],
            "box_pictures": [box.picture for box in sample.boxes],
            "stream": sample.stream,
            "explanation": sample.explanation,
        }
        for sample in samples
    )
    with atomic_file(path) as draft, pq.ParquetWriter(draft, SCHEMA) as writer:
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            writer.write_table(pa.Table.from_pylist(batch, SCHEMA))


def read_table(path: Path) -> pa.Table:
    """The file as it is, for code that checks it."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. `sightcheck data build` writes it.")
    try:
        table = pq.read_table(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error}).") from None
    except pa.ArrowException:
        raise InputError(
            f"{path}: not a Parquet file, or damaged. `sightcheck data build` makes samples from labels."
        ) from None
    refuse_newer_format(table.schema, path)
    return table


def is_parquet_of(path: Path, format_key: bytes = FORMAT_KEY) -> bool:
    """Whether it is a Parquet file with that stamp, by default that of samples."""
    try:
        return path.is_file() and format_key in (pq.read_schema(path).metadata or {})
    except (OSError, pa.ArrowException):
        return False


def refuse_newer_format(schema: pa.Schema, path: Path) -> None:
    if int((schema.metadata or {}).get(FORMAT_KEY, FORMAT_VERSION)) > FORMAT_VERSION:
        raise InputError(f"{path}: written by a newer sightcheck. Upgrade to read it.")


def read_samples(path: Path) -> list[Sample]:
    table = read_table(path)
    if missing := [name for name in REQUIRED_COLUMNS if name not in table.column_names]:
        raise InputError(f"{path}: no column {', '.join(missing)}. `sightcheck data validate` checks a file.")
    locate = cache(lambda name: Path(os.path.normpath(path.parent / name)))
    return [
        Sample(
            id=row["id"],
            images=tuple(map(locate, row["images"])),
            claim=row["claim"],
            label=row["label"],
            boxes=_boxes(row["boxes"], row.get("box_pictures")),
            group=row["group"],
            kind=row.get("kind") or "given",
            source=row.get("source") or "",
            subject=_boxes(row.get("subject")),
            landmark=_boxes(row.get("landmark")),
            stream=row.get("stream") or "judge",
            explanation=row.get("explanation") or "",
        )
        for batch in table.to_batches(ROWS_AT_ONCE)
        for row in batch.to_pylist()
    ]


def _boxes(corners: Any, pictures: Sequence[int] | None = None) -> tuple[Box, ...]:
    return tuple(
        Box(x0, y0, x1, y1, pictures[index] if pictures else 0)
        for index, (x0, y0, x1, y1) in enumerate(corners or ())
    )
