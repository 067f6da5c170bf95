"""Benchmarks that come as Parquet with their pictures inside, here or on the hub."""

import hashlib
import io
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file
from sightcheck.core.pictures import check_picture
from sightcheck.core.progress import track
from sightcheck.evaluation.benchmarks.options import is_hub_id

ROWS_AT_ONCE = 16  # a row may hold eight pictures
BUFFER_BYTES = 2**20


def locate(data: str, split: str = "") -> Path:
    """The file or folder itself, or a copy of the Parquet files of a data set on the hub."""
    if (path := Path(data).expanduser()).exists():
        return path
    if not is_hub_id(data):
        raise InputError(f"{data}: no such file or folder.")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(data, repo_type="dataset", allow_patterns=f"*{split}*.parquet"))
    except Exception as error:  # the hub's client raises many unrelated types
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{data}: not a file or folder, and the hub did not give it ({cause}). "
            "Name a local copy, or `generated`."
        ) from None


def parquet_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() == ".parquet"
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not files:
        raise InputError(f"{path}: no .parquet file in this folder.")
    return files


def read_rows(
    files: Sequence[Path], required: Collection[str], optional: Collection[str] = ()
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's place, for messages, and those of its columns. Few rows are in memory at a time."""
    for file in files:
        with _opened(file) as table:
            names = table.schema_arrow.names
            if missing := [name for name in required if name not in names]:
                raise InputError(f"{file}: no column {', '.join(missing)}. It has {', '.join(names)}.")
            columns = [*required, *(name for name in optional if name in names)]
            batches = table.iter_batches(ROWS_AT_ONCE, columns=columns)
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), start=1):
                yield f"{file}, row {number}", row


def unpack_pictures(
    files: Sequence[Path], column: str, rows: Collection[int], folder: Path
) -> dict[int, tuple[Path, ...]]:
    """Write out the pictures of those rows, counted from 0 through all the files, as they are encoded."""
    found = {}
    stream = track(read_rows(files, [column]), "Reading pictures", max(rows) + 1)
    for index, (place, row) in zip(range(max(rows) + 1), stream, strict=False):
        if index in rows:
            cells = row[column] if isinstance(row[column], list) else [row[column]]
            # The hub's Image type wraps the bytes.
            encoded: list[Any] = [cell.get("bytes") if isinstance(cell, dict) else cell for cell in cells]
            if not encoded or not all(isinstance(content, bytes) for content in encoded):
                raise InputError(f"{place}: {column} should hold the bytes of a picture, or a list of them.")
            try:
                found[index] = tuple(keep_picture(content, folder) for content in encoded)
            except InputError as error:
                raise InputError(f"{place}: {str(error).partition('.draft: ')[2]}") from None
    return found


def keep_picture(picture: bytes | Image.Image, folder: Path) -> Path:
    """A file named by its content."""
    if isinstance(picture, Image.Image):
        picture.save(buffer := io.BytesIO(), "PNG")
        picture = buffer.getvalue()
    path = folder / hashlib.sha256(picture).hexdigest()[:32]
    if not path.exists():
        with atomic_file(path) as draft:
            draft.write_bytes(picture)
            check_picture(draft)
    return path


@contextmanager
def _opened(file: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(file, buffer_size=BUFFER_BYTES, pre_buffer=False) as table:
            yield table
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{file}: not a Parquet file, or damaged ({error}).") from None
