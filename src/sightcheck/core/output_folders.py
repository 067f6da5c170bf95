"""When an agent may write in a folder, and go on from what is there. `files.hold_folder` is the lock."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from sightcheck.core.errors import InputError

Settings = Mapping[str, object]


def claim_folder(folder: Path, record: str, others: Iterable[str]) -> bool:
    """Whether it holds a run, known by its `record`. If not, none of a run's `others` may be there."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file. Name a folder for the results.")
    if os.path.lexists(folder / record):
        return True
    for name in others:
        if os.path.lexists(folder / name):
            raise would_overwrite(folder / name)
    return False


def would_overwrite(path: Path) -> InputError:
    return InputError(f"{path}: this would be overwritten. Move it, or use another folder.")


def changed_settings(before: Settings, now: Settings) -> list[str]:
    return [name for name in {**before, **now} if before.get(name) != now.get(name)]


def require_same(folder: Path, kind: str, before: Settings, now: Settings) -> None:
    if changed := changed_settings(before, now):
        raise InputError(
            f"{folder} holds {kind} with other settings: {', '.join(changed)}. "
            "Use another folder, or delete this one to start again."
        )
