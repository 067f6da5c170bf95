"""The suite as a Parquet file that tools made for ViVerBench read."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file
from sightcheck.core.sample_files import is_parquet_of
from sightcheck.core.samples import GENERATED_SUITE
from sightcheck.data.suite.rows import SUITE_NAME, SuiteRow

FORMAT_KEY, FORMAT_VERSION = b"sightcheck.suite", 1
ROWS_AT_ONCE = 1000
SCHEMA = pa.schema(
    {
        "img": pa.list_(pa.binary()),
        "question": pa.string(),
        "answer": pa.bool_(),
        "explanation": pa.string(),
        "task": pa.string(),
        "prompt_id": pa.string(),
        "claim": pa.string(),
        "group": pa.string(),
        "boxes": pa.list_(pa.list_(pa.float64())),
        "box_pictures": pa.list_(pa.int32()),
        "suite": pa.string(),
    },
    metadata={FORMAT_KEY: str(FORMAT_VERSION)},
)


def write_suite(path: Path, rows: Iterable[SuiteRow]) -> None:
    if path.exists() and not is_parquet_of(path, FORMAT_KEY):
        raise InputError(f"{path}: already there, and not a file that this command wrote. Name a new file.")
    records = map(_record, rows)
    with atomic_file(path) as draft, pq.ParquetWriter(draft, SCHEMA) as writer:
        while batch := list(islice(records, ROWS_AT_ONCE)):
            writer.write_table(pa.Table.from_pylist(batch, SCHEMA))


def refuse_training_on_suite(schema: pa.Schema, path: Path) -> None:
    if FORMAT_KEY in (schema.metadata or {}):
        raise InputError(
            f"{path}: holds evaluation cases of the {SUITE_NAME}, and training on them would spoil its "
            f"scores. To train on its tasks, use the source `{GENERATED_SUITE}`."
        )


def _record(row: SuiteRow) -> dict[str, object]:
    return asdict(row) | {
        "boxes": [box.coordinates for box in row.boxes],
        "box_pictures": [box.picture for box in row.boxes],
    }
