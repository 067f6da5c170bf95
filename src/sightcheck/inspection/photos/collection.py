"""The photos of one inspection, by name."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

MAX_PHOTOS = 5000


@dataclass(frozen=True, eq=False)
class Photos(Mapping[str, Path]):
    files: Mapping[str, Path]  # in the order of the folder or the report
    source: Path
    notices: tuple[str, ...] = ()  # what was left out, and why
    graph_file: Path | None = None  # a scene graph that came with them

    def __getitem__(self, name: str) -> Path:
        return self.files[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)


def printable(text: str) -> str:
    """A file's name may hold bytes that are no text, which JSON cannot carry, or a line break."""
    return re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text)
