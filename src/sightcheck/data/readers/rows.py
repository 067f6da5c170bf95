"""The rows of a CSV, JSON, JSON Lines or Parquet file. A file that holds no claims has none."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sightcheck.core.errors import InputError
from sightcheck.core.reading.delimited import Rows, read_delimited
from sightcheck.core.reading.json_text import json_entries
from sightcheck.core.reading.text import Problem, read_text
from sightcheck.core.sample_files import refuse_newer_format
from sightcheck.data.readers.columns import CLAIM_KEY, is_claims_header, match_columns, require_columns
from sightcheck.data.readers.label_studio.tasks import holds_claims, read_tasks
from sightcheck.data.suite.parquet import refuse_training_on_suite


def read_rows(path: Path) -> Rows:
    if tasks := read_tasks(path):
        yield from tasks if holds_claims(tasks) else ()
    elif reader := _READERS.get(path.suffix.lower()):
        yield from reader(path)


def _csv_rows(path: Path) -> Rows:
    if table := read_delimited(path, is_claims_header):
        require_columns(table.header, table.place)
        yield from table.rows


def _json_rows(path: Path) -> Rows:
    if not CLAIM_KEY.search(text := read_text(path)):
        return
    entries = json_entries(path, text, is_claims_header)
    keys = dict.fromkeys(key for _, entry in entries if isinstance(entry, dict) for key in entry)
    if not is_claims_header(keys):
        return
    require_columns({key.casefold(): None for key in keys}, str(path))
    for place, entry in entries:
        if isinstance(entry, dict):
            yield place, entry
        else:
            yield entry if isinstance(entry, Problem) else Problem(place, "not a JSON object.")


def _parquet_rows(path: Path) -> Rows:
    try:
        with pq.ParquetFile(path) as file:
            header = file.schema_arrow.names
            if not is_claims_header(header):
                return
            refuse_newer_format(file.schema_arrow, path)
            refuse_training_on_suite(file.schema_arrow, path)
            require_columns(header, str(path))
            # Small batches, since rows may carry their pictures.
            batches = file.iter_batches(64, columns=list(match_columns(tuple(header)).values()))
            for index, row in enumerate(row for batch in batches for row in batch.to_pylist()):
                yield f"{path}, row {index}", row
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path}: not a Parquet file ({error}).") from None


_READERS = {
    **dict.fromkeys((".csv", ".tsv"), _csv_rows),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), _json_rows),
    ".parquet": _parquet_rows,
}
