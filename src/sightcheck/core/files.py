"""Writes that either finish or leave what was there."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from sightcheck.core.errors import InputError, SightcheckError

_TEMPORARY = re.compile(r"\.(?P<name>.+)\.[0-9a-f]{8}\.(?P<kind>draft|former)", re.DOTALL)
ABANDONED_SECONDS = 24 * 3600


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` when the block ends well."""
    draft = _beside(path, "draft")
    _sweep_once(path.parent.absolute())
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which replaces `path` and all in it when the block ends well."""
    path = Path(os.path.realpath(path))
    with draft_folder(path) as draft, _opened(draft) as handle:
        former = _beside(path, "former")
        yield draft
        # A folder's lock may not reach other machines, whose sweep would then have taken part of the draft.
        if not draft.exists() or not os.path.samestat(os.fstat(handle), draft.stat()):
            raise SightcheckError(f"{path}: another run was writing here too. Run this one again.")
        try:
            if path.exists():
                path.rename(former)
            draft.rename(path)
        finally:
            if former.exists() and not path.exists():
                former.rename(path)
            remove_folder(former)


@contextmanager
def draft_folder(path: Path) -> Iterator[Path]:
    """A scratch folder beside `path`. If this process is killed, the next draft of `path` removes it."""
    draft = _beside(path, "draft")
    _sweep(path.parent, path.name)
    draft.mkdir()
    try:
        with _opened(draft) as handle:
            try_lock(handle)
            yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove_folder(path: Path) -> None:
    """In one move, so that a kill leaves no part of it under its name."""
    with suppress(FileNotFoundError):
        shutil.rmtree(path.rename(_beside(path, "draft")), ignore_errors=True)


@contextmanager
def hold_folder(path: Path) -> Iterator[None]:
    """Make the folder, and keep other runs out of it."""
    path.mkdir(parents=True, exist_ok=True)
    with _opened(path) as handle:
        if not try_lock(handle):
            raise InputError(f"{path}: another run is writing here. Wait, or use another folder.")
        yield


def try_lock(file: int | IO[Any]) -> bool:
    """False if another has the lock. It ends with the file's closing or the process, so is never stale."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _beside(path: Path, suffix: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid4().hex[:8]}.{suffix}")


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    handle = os.open(path, os.O_RDONLY)
    try:
        yield handle
    finally:
        os.close(handle)


def _sweep(folder: Path, name: str = "") -> None:
    """Clear what killed processes left: of `name` at once, and of any other name once it is old."""
    with suppress(OSError):
        for found in filter(None, map(_TEMPORARY.fullmatch, os.listdir(folder))):  # noqa: PTH208 (quicker)
            left, own = folder / found[0], folder / found["name"]
            with suppress(OSError), _opened(left) as handle:
                old = time.time() - left.stat().st_ctime > ABANDONED_SECONDS
                if not (old or found["name"] == name) or not try_lock(handle):
                    continue
                if found["kind"] == "former" and not own.exists():  # killed between the two renames
                    left.rename(own)
                elif left.is_dir():
                    remove_folder(left)
                else:
                    left.unlink()


_sweep_once = lru_cache(maxsize=1024)(_sweep)  # a folder may get a million files, one at a time


def write_text(path: Path, text: str) -> None:
    with atomic_file(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def write_json_lines(path: Path, rows: Iterable[object]) -> None:
    write_text(path, "".join(json.dumps(row, allow_nan=False) + "\n" for row in rows))


def read_json_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def digest_of(files: Iterable[Path]) -> str:
    """Of their content, in this order."""
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()[:32]
