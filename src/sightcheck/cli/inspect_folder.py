"""Where `sightcheck inspect` writes: never among the photos, and never over another run's report."""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.inspection.folder import PHOTOS, require_free
from sightcheck.inspection.page import REPORT
from sightcheck.inspection.photos import Photos
from sightcheck.inspection.trace import TRACES, Setup, Trace, read_traces

REPORTS = Path("inspection-reports")
TITLE_CHARACTERS = 50


def reports_folder(photos: Photos) -> Path:
    """In the present folder, or at home where that is among the photos or is read-only."""
    for folder in (REPORTS, Path.home() / REPORTS):
        writable = os.access(folder if folder.exists() else folder.parent, os.W_OK)
        if writable and not folder.resolve().is_relative_to(photos.source.resolve()):
            return folder
    raise InputError("There is no place for the report here or at home. Name a folder with --out.")


def run_name(setup: Setup, title: str, asked: Sequence[str]) -> str:
    """The same for the same command, so that it resumes, and another once anything differs."""
    words = re.findall(r"[^\W_]+", f"{setup.source} {title}".casefold())
    digest = hashlib.sha256(ascii([_settings(setup), asked]).encode()).hexdigest()[:8]
    return f"{'-'.join(words)[:TITLE_CHARACTERS].rstrip('-')}-{digest}"


def require_own(out: Path, photos: Photos) -> None:
    require_free(out, photos)
    if (out / TRACES).is_dir():
        read_traces(out)
    elif taken := next((out / name for name in (REPORT, PHOTOS) if os.path.lexists(out / name)), None):
        raise InputError(f"{taken}: this is not from an inspection. Move it, or use another folder.")


def earlier_traces(out: Path, setup: Setup) -> list[Trace]:
    """One that cost nothing, as after a mistyped address, gives way to other settings."""
    traces, now = read_traces(out), _settings(setup)
    for before in (_settings(trace.setup) for trace in traces if trace.turns):
        if changed := [name for name in before | now if before.get(name) != now.get(name)]:
            raise InputError(
                f"{out} holds a report from other settings: {', '.join(changed)}. "
                "Use another folder, or leave out --out."
            )
    return traces


def _settings(setup: Setup) -> dict[str, object]:
    own = setup.model_dump(exclude={"question", "models", "source", "photos"})
    return own | setup.models | {"photos or graph": setup.photos}
