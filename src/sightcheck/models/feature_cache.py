"""Encode a picture once: features of a frozen vision tower, kept in memory and on disk."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from cachetools import LRUCache
from safetensors import SafetensorError
from safetensors.torch import load, save_file
from torch import Tensor

from sightcheck.core.files import atomic_file
from sightcheck.core.pictures import Picture, picture_key
from sightcheck.core.progress import track

MEMORY_BYTES = 1 << 30


class FeatureCache:
    """`recipe` must name all that the features depend on besides the picture, the weights included.

    With `disk_bytes`, `folder` is a convenience: the longest unused files of any recipe make room in it,
    and where it cannot be written, features stay in memory.
    """

    def __init__(
        self,
        encode: Callable[[Sequence[Picture]], Sequence[Tensor]],
        recipe: str,
        folder: Path | None,
        batch_size: int = 4,
        memory_bytes: int = MEMORY_BYTES,
        disk_bytes: int | None = None,
    ) -> None:
        self._disk_bytes, self._disk_room = disk_bytes, 0
        self._encode = encode
        self._batch_size = batch_size
        self._folder = folder and folder / hashlib.sha256(recipe.encode()).hexdigest()[:16]
        self._memory: LRUCache[str, Tensor] = LRUCache(memory_bytes, getsizeof=lambda kept: kept.nbytes)
        self._keys: LRUCache[tuple[Path, int, int], str] = LRUCache(1 << 18)

    def key(self, picture: Picture) -> str:
        """The picture's content key; a file is read again only when it has changed."""
        if not isinstance(picture, Path) or not picture.is_file():
            return picture_key(picture)
        status = picture.stat()
        stamp = (picture, status.st_size, status.st_mtime_ns)
        if stamp not in self._keys:
            self._keys[stamp] = picture_key(picture)
        return self._keys[stamp]

    def fill(self, pictures: Sequence[Picture]) -> None:
        """Encode what is missing, with progress. An interrupted fill goes on where it stopped."""
        distinct = {self.key(picture): picture for picture in pictures}
        missing = [picture for key, picture in distinct.items() if not self._has(key)]
        for start in track(range(0, len(missing), self._batch_size), f"Encoding {len(missing)} pictures"):
            self.get(missing[start : start + self._batch_size])

    def get(self, pictures: Sequence[Picture]) -> list[Tensor]:
        """Each picture's features, on the CPU."""
        keys = [self.key(picture) for picture in pictures]
        distinct = dict(zip(keys, pictures, strict=True))
        found = {key: kept for key in distinct if (kept := self._recall(key)) is not None}
        missing = [key for key in distinct if key not in found]
        for start in range(0, len(missing), self._batch_size):
            batch = missing[start : start + self._batch_size]
            for key, features in zip(batch, self._encode([distinct[key] for key in batch]), strict=True):
                found[key] = self._keep(key, features.detach().to("cpu", copy=True).contiguous())
        return [found[key] for key in keys]

    def _file(self, key: str) -> Path | None:
        return self._folder and self._folder / f"{key}.safetensors"

    def _has(self, key: str) -> bool:
        file = self._file(key)
        return key in self._memory or (file is not None and file.exists())

    def _recall(self, key: str) -> Tensor | None:
        if key in self._memory or not (file := self._file(key)):
            return self._memory.get(key)
        try:
            features = load(file.read_bytes())["features"]
        except (OSError, SafetensorError):
            return None
        with suppress(OSError):
            os.utime(file)  # marks it as used
        return self._remember(key, features)

    def _remember(self, key: str, features: Tensor) -> Tensor:
        if features.nbytes <= self._memory.maxsize:
            self._memory[key] = features
        return features

    def _keep(self, key: str, features: Tensor) -> Tensor:
        if file := self._file(key):
            with suppress(*((OSError, SafetensorError) if self._disk_bytes else ())):
                with atomic_file(file) as draft:
                    save_file({"features": features}, draft)
                self._disk_room -= file.stat().st_size
                if self._disk_bytes and self._disk_room < 0:
                    self._disk_room = _trim(file.parents[1], self._disk_bytes)
        return self._remember(key, features)


def _trim(folder: Path, most_bytes: int) -> int:
    """Free a tenth of the room, so that the folder is seldom listed, and say how many bytes that is."""
    files = {file: file.stat() for file in folder.glob("*/*.safetensors")}
    spare, total = most_bytes // 10, 0
    for file in sorted(files, key=lambda file: files[file].st_mtime_ns, reverse=True):
        if (total := total + files[file].st_size) > most_bytes - spare:
            file.unlink(missing_ok=True)
    return spare
