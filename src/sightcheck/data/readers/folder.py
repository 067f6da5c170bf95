"""The files of a source, and which picture a label means."""

import os
import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePosixPath

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import SUFFIXES
from sightcheck.core.progress import say
from sightcheck.core.reading.text import Unusable

MAX_FILES = 2_000_000
_LABEL_FOLDERS = frozenset({"annotations", "annotation", "labels", "xml", "xmls"})
_ROLE_FOLDERS = _LABEL_FOLDERS | {"images", "jpegimages", "img", "imgs"}
_SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:id|idation|ing)?(?![a-z])")
_ELSEWHERE = re.compile(r"/|\.\./|[a-z]+:", re.IGNORECASE)

Key = tuple[str, ...]


class Folder:
    """Lists its files once, and only when asked."""

    def __init__(self, root: Path) -> None:
        self.root = root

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
        def report(error: OSError) -> None:
            say(f"{error.filename}: {error.strerror}, so this folder is left out.")

        found: list[Path] = []
        seen: set[str] = set()
        for parent, folders, names in os.walk(self.root, onerror=report, followlinks=True):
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

    @cached_property
    def pictures(self) -> list[Path]:
        return [path for path in self.files if path.suffix.lower() in SUFFIXES]

    def named(self, name: str, by: Path) -> Path:
        """The picture that the file `by` calls `name`, which may have been written on another machine."""
        name = name.strip().replace("\\", "/")
        if not name or "\0" in name:
            raise Unusable("no picture is named.")
        for base in (by.parent, by.parent / "images", self.root):
            if os.path.isfile(path := os.path.normpath(base / name)):  # noqa: PTH113 (takes any name)
                return Path(path)
        parts = PurePosixPath(name.casefold()).parts
        for start in range(len(parts)):
            matches = self._by_ending.get(parts[start:], [])
            if start and not _ELSEWHERE.match(name):
                # "photos/b/1.jpg" may mean "b/1.jpg", but never "a/1.jpg".
                matches = [path for path in matches if self._parts(path) == parts[start:]]
            if matches := self._belonging(matches, by):
                return _only(matches, name)
        raise Unusable(f"the picture {name} is not in {self.root}.")

    def twin(self, labels: Path) -> Path | None:
        """The picture with the same stem as a label file, in the matching folder if there is one."""
        key = self._twin_key(labels)
        matches = self._by_twin_key.get(key) or self._belonging(self._by_stem.get(key[-1], []), labels)
        return _only(matches, labels.stem) if matches else None

    def _belonging(self, matches: list[Path], by: Path) -> list[Path]:
        """Splits and batches reuse names, so the labels of one must not fall back on another's picture."""
        if (home := self._twin_key(by)[:-1]) and home in self._homes:
            return [path for path in matches if self._twin_key(path)[: len(home)] == home]
        if (split := self._split(self._parts(by))) not in self._splits:
            return matches
        return [path for path in matches if self._split(self._parts(path)[:-1]) == split]

    def _parts(self, path: Path) -> Key:
        return tuple(part.casefold() for part in path.parts[len(self.root.parts) :])

    def _twin_key(self, path: Path) -> Key:
        return *(part for part in self._parts(path)[:-1] if part not in _ROLE_FOLDERS), path.stem.casefold()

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
        index = defaultdict(list)
        for path in self.pictures:
            index[self._twin_key(path)].append(path)
        return index

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self.pictures:
            index[path.stem.casefold()].append(path)
        return index


def _only(matches: list[Path], name: str) -> Path:
    if len(matches) > 1:
        raise Unusable(f"{name} could be {matches[0]} or {matches[1]}. Name the picture by its path.")
    return matches[0]
