"""The files in a folder and its subfolders."""

import os
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.core.progress import say

MAX_FILES = 2_000_000


def list_files(root: Path) -> list[Path]:
    """In order, without hidden files and earlier builds. It stops soon after MAX_FILES."""

    def report(error: OSError) -> None:
        say(f"{error.filename}: {error.strerror}, so this folder is left out.")

    found: list[Path] = []
    seen: set[str] = set()
    for parent, folders, names in os.walk(root, onerror=report, followlinks=True):
        # Skip an earlier build inside the source, and a link back to a folder already listed.
        is_output = bool(seen) and {"summary.json", "train.parquet"} <= set(names)
        if (real := os.path.realpath(parent)) in seen or is_output:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        found += (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        if len(found) > MAX_FILES:
            break
    return found


def opening_of(path: Path, size: int) -> bytes:
    """Enough to tell a file's format without reading it all."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
