"""Encode a picture once: features of a frozen vision tower, kept in memory and on disk."""

from collections.abc import Callable, Sequence
from pathlib import Path

from cachetools import LRUCache
from safetensors.torch import load, save
from torch import Tensor

from sightcheck.core.pictures import Picture, picture_key
from sightcheck.core.progress import track
from sightcheck.models.disk_cache import DiskCache

MEMORY_BYTES = 1 << 30
SUFFIX = ".safetensors"


class FeatureCache:
    """`recipe` must name all that the features depend on besides the picture, the weights included."""

    def __init__(
        self,
        encode: Callable[[Sequence[Picture]], Sequence[Tensor]],
        recipe: str,
        folder: Path | None,
        batch_size: int = 4,
        memory_bytes: int = MEMORY_BYTES,
        disk_bytes: int | None = None,
    ) -> None:
        self._encode = encode
        self._batch_size = batch_size
        self._disk = DiskCache(folder, recipe, disk_bytes)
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

    def _has(self, key: str) -> bool:
        return key in self._memory or self._disk.has(key + SUFFIX)

    def _recall(self, key: str) -> Tensor | None:
        if key in self._memory:
            return self._memory[key]
        features = self._disk.read(key + SUFFIX, lambda content: load(content)["features"])
        return None if features is None else self._remember(key, features)

    def _remember(self, key: str, features: Tensor) -> Tensor:
        if features.nbytes <= self._memory.maxsize:
            self._memory[key] = features
        return features

    def _keep(self, key: str, features: Tensor) -> Tensor:
        self._disk.write(key + SUFFIX, save({"features": features}))
        return self._remember(key, features)
