"""Work on an inspection's photos that is kept between runs, and costs no model to do again."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from sightcheck.core.paths import user_cache

VERSION = 1
KEPT_SECONDS = 30 * 24 * 3600


def cache_folder(cache: Path | None, kind: str, key: str) -> Path:
    """Under `cache`, by default the user's. Those of its kind that have long been unused are deleted."""
    folder = (cache or user_cache()) / kind / key
    with suppress(OSError):
        os.utime(folder)
    with suppress(OSError):
        for other in folder.parent.glob("[!.]*/"):
            if time.time() - other.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(other)
    return folder


def source_folder(cache: Path | None, source: Path) -> Path:
    """For one folder of photos or report, by its place."""
    place = hashlib.sha256(bytes(source.resolve())).hexdigest()[:32]
    return cache_folder(cache, "sources", f"{VERSION}-{place}")
