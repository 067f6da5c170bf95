"""The files of a source, and which picture a label means."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TypeVar

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import SUFFIXES
from sightcheck.core.reading.text import Unusable
from sightcheck.core.reading.values import folded
from sightcheck.data.readers.listing import MAX_FILES, list_files
from sightcheck.data.readers.renaming import (
    as_uploaded,
    has_tool_prefix,
    path_in_address,
    without_upload_prefix,
)

CONTESTED = "several uploads had the name of {}, so their labels fit either. Export with the pictures."
_LABEL_FOLDERS = frozenset({"annotations", "annotation", "labels", "xml", "xmls"})
_ROLE_FOLDERS = _LABEL_FOLDERS | {"images", "jpegimages", "img", "imgs"}
_SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:id|idation|ing)?(?![a-z])")
_ELSEWHERE = re.compile(r"/|\.\./|[a-z]+:", re.IGNORECASE)
_MOST_PARTS = 64  # of a path's ending; each is a look-up

Key = tuple[str, ...]
K = TypeVar("K")


class Folder:
    """Lists its files once, and only when asked."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.uploads: dict[Path, set[str]] = {}  # pictures found by their name before an upload

    @classmethod
    def around(cls, path: Path) -> "Folder":
        """Where the pictures of the labels at `path` are looked for."""
        folder = path if path.is_dir() else path.parent
        for inner in (folder, folder.parent):  # labels/ and labels/train/
            if inner.name.casefold() in _LABEL_FOLDERS:
                return cls(inner.parent)
        return cls(folder)

    @property
    def files(self) -> list[Path]:
        if len(self._listing) > MAX_FILES:
            raise InputError(f"{self.root}: holds over {MAX_FILES:,} files. Name a smaller folder.")
        return self._listing

    @cached_property
    def _listing(self) -> list[Path]:
        return list_files(self.root)

    @cached_property
    def pictures(self) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in SUFFIXES]

    def named(self, name: str, by: Path, subset: Path | None = None) -> Path:
        """The picture that the file `by` calls `name`, which may have been written on another machine.

        `subset` is the folder in which the format keeps it.
        """
        name = name.strip().replace("\\", "/")
        if not name or "\0" in name:
            raise Unusable("no picture is named.")
        for base in filter(None, (subset, by.parent, by.parent / "images", self.root)):
            if os.path.isfile(path := os.path.normpath(base / name)):  # noqa: PTH113 (takes any name)
                return Path(path)
        decoded = path_in_address(name) or name.replace("\xa0", " ")  # as pasted from a web page
        matches = self._ending_like(name, by) or self._ending_like(decoded, by)
        file = PurePosixPath(decoded)
        if file.suffix.lower() in SUFFIXES:
            matches = matches or self._before_upload(file.stem, by)
        elif not matches:  # CVAT names a video's frames without a suffix
            matches = self._belonging(self._by_stem.get(folded(decoded), []), by)
        if not matches:
            shown = decoded.lstrip("/") if "?" in name else name  # an address's query may hold a signature
            raise Unusable(f"the picture {shown[:300]} is not in {self.root}.")
        return _only(matches, file.name)

    def twin(self, labels: Path) -> Path | None:
        """The picture with the same stem as a label file, in the matching folder if there is one."""
        key = self._twin_key(labels)
        matches = (
            self._by_twin_key.get(key)
            or self._belonging(self._by_stem.get(key[-1], []), labels)
            or self._before_upload(labels.stem, labels)
        )
        return _only(matches, labels.stem) if matches else None

    def _ending_like(self, name: str, by: Path) -> list[Path]:
        parts = PurePosixPath(folded(name)).parts
        for start in range(max(len(parts) - _MOST_PARTS, 0), len(parts)):
            matches = self._by_ending.get(parts[start:], [])
            if start and not _ELSEWHERE.match(name):
                # "photos/b/1.jpg" may mean "b/1.jpg", but never "a/1.jpg".
                matches = [path for path in matches if self._parts(path) == parts[start:]]
            if matches := self._belonging(matches, by):
                return matches
        return []

    def _before_upload(self, stem: str, by: Path) -> list[Path]:
        """Label Studio's exports often lack the pictures, so people add their own, under the old names."""
        if not has_tool_prefix(stem):
            return []
        upload = as_uploaded(stem)
        matches = self._by_upload.get(upload) or self._by_upload.get(without_upload_prefix(upload), [])
        if len(matches := self._belonging(matches, by)) == 1:
            self.uploads.setdefault(matches[0], set()).add(upload)
        return matches

    def _belonging(self, matches: list[Path], by: Path) -> list[Path]:
        """Splits and batches reuse names, so the labels of one must not fall back on another's picture."""
        if (home := self._twin_key(by)[:-1]) and home in self._homes:
            return [path for path in matches if self._twin_key(path)[: len(home)] == home]
        if (split := self._split(self._parts(by))) not in self._splits:
            return matches
        return [path for path in matches if self._split(self._parts(path)[:-1]) == split]

    def _parts(self, path: Path) -> Key:
        return tuple(folded(part) for part in path.parts[len(self.root.parts) :])

    def _twin_key(self, path: Path) -> Key:
        return *(part for part in self._parts(path)[:-1] if part not in _ROLE_FOLDERS), folded(path.stem)

    @staticmethod
    def _split(parts: Key) -> str | None:
        found = _SPLIT.search("/".join(parts))
        return found[1] if found else None

    @cached_property
    def _homes(self) -> set[Key]:
        return {key[:-1] for key in self._by_twin_key}

    @cached_property
    def _splits(self) -> set[str]:
        return {split for path in self.pictures if (split := self._split(self._parts(path)[:-1]))}

    @cached_property
    def _by_ending(self) -> dict[Key, list[Path]]:
        index = defaultdict(list)
        for path in self.pictures:
            parts = self._parts(path)
            for start in range(len(parts)):
                index[parts[start:]].append(path)
        return index

    @cached_property
    def _by_twin_key(self) -> dict[Key, list[Path]]:
        return self._index(self._twin_key)

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        return self._index(lambda path: folded(path.stem))

    @cached_property
    def _by_upload(self) -> dict[str, list[Path]]:
        return self._index(lambda path: as_uploaded(path.stem))

    def _index(self, key_of: Callable[[Path], K]) -> dict[K, list[Path]]:
        index = defaultdict(list)
        for path in self.pictures:
            index[key_of(path)].append(path)
        return index


def _only(matches: list[Path], name: str) -> Path:
    if len(matches) > 1:
        raise Unusable(f"{name} could be {matches[0]} or {matches[1]}. Name the picture by its path.")
    return matches[0]
