"""Folders of generated data: they are stamped as such, and never replace anything."""

from pathlib import Path

from sightcheck.core.errors import InputError

STAMP = "generated.json"


def is_stamped(folder: Path, format_key: str) -> bool:
    return (folder / STAMP).is_file() and format_key.encode() in (folder / STAMP).read_bytes()


def lies_in_stamped(path: Path, format_key: str) -> bool:
    real = path.resolve()
    return any(is_stamped(folder, format_key) for folder in (real, *real.parents))


def require_count(count: int, things: str, most: int) -> None:
    if not 1 <= count <= most:
        raise InputError(f"{count} {things}: give a number from 1 to {most:,}.")


def require_empty(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder}: something is there already. Name a new or empty folder.")
