"""Files that only save time. One that is lost, damaged or cannot be written is simply made again."""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from safetensors import SafetensorError

from sightcheck.core.files import atomic_file
from sightcheck.core.progress import say

T = TypeVar("T")
SHARE_OF_ROOM = 0.75  # of what the cache holds and what is free; the rest is for checkpoints and models
# A recipe's folder and an entry's name. Users name the root, so nothing else in it may be deleted.
_ENTRIES = f"{'[0-9a-f]' * 16}/{'[0-9a-f]' * 32}.*"


class DiskCache:
    """`recipe` must name all that an entry depends on besides its name, which starts with 32 hex digits.

    All recipes share `root`, in which the longest unused entries make room. With no root, nothing is kept.
    """

    def __init__(self, root: Path | None, recipe: str, most_bytes: int | None = None) -> None:
        self._folder = root and root / hashlib.sha256(recipe.encode()).hexdigest()[:16]
        self._most_bytes, self._room, self._warned = most_bytes, 0, False

    def has(self, name: str) -> bool:
        return self._folder is not None and os.path.exists(self._folder / name)  # noqa: PTH110 (never raises)

    def read(self, name: str, parse: Callable[[bytes], T]) -> T | None:
        if not self._folder:
            return None
        try:
            entry = parse((self._folder / name).read_bytes())
        except (OSError, ValueError, KeyError, SafetensorError):
            return None
        with suppress(OSError):
            os.utime(self._folder / name)  # marks it as used
        return entry

    def write(self, name: str, content: bytes) -> None:
        if not self._folder:
            return
        try:
            with atomic_file(self._folder / name) as draft:
                draft.write_bytes(content)
        except OSError as error:
            self._warn(error.strerror)
        self._room -= len(content)
        if self._room < 0:
            with suppress(OSError):  # another process is trimming it too
                self._room = self._trim(self._folder.parent)

    def _trim(self, root: Path) -> int:
        """Free a tenth of the room, so that the folder is seldom listed, and say how many bytes that is."""
        entries = {file: file.stat() for file in root.glob(_ENTRIES)}
        held = sum(entry.st_size for entry in entries.values())
        allowed = int(SHARE_OF_ROOM * (held + shutil.disk_usage(root).free))
        most = min(allowed, self._most_bytes or allowed)
        for file in sorted(entries, key=lambda file: entries[file].st_mtime_ns):
            if held <= most - most // 10:
                break
            file.unlink(missing_ok=True)
            held -= entries[file].st_size
            if most == allowed and file.parent == self._folder:
                self._warn("The disk is nearly full")
        return most // 10

    def _warn(self, cause: str | None) -> None:
        if not self._warned:
            say(f"{self._folder}: {cause}, so some work cannot be cached and will be done again.")
        self._warned = True
