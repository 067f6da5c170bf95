"""Where `sightcheck inspect` writes: never among the photos, and never over another run's report."""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from sightcheck.core.errors import InputError
from sightcheck.inspection.photos import Photos
from sightcheck.inspection.trace import Setup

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
    digest = hashlib.sha256(ascii([setup.settings(), asked]).encode()).hexdigest()[:8]
    return f"{'-'.join(words)[:TITLE_CHARACTERS].rstrip('-')}-{digest}"
