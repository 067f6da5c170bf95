"""Where jobs are kept: the operator's folder, or a temporary one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, gettempdir

from sightcheck.core.errors import InputError
from sightcheck.core.files import hold_folder

FOLDER_VARIABLE = "SIGHTCHECK_JOBS"
PREFIX = "sightcheck-service-"


@contextmanager
def jobs_folder() -> Iterator[Path]:
    named = os.environ.get(FOLDER_VARIABLE)
    with ExitStack() as stack:
        try:
            folder = Path(named) if named else stack.enter_context(_temporary())
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            place = named or "the temporary folder"
            raise InputError(f"{FOLDER_VARIABLE}: {place} cannot be written ({error.strerror}).") from None
        yield folder


@contextmanager
def _temporary() -> Iterator[Path]:
    """A killed service leaves its folder behind, with people's photos in it. The next one removes it."""
    for left in Path(gettempdir()).glob(f"{PREFIX}*"):
        with suppress(InputError, OSError):
            if any(left.iterdir()):  # an empty one may be so new that its service has yet to lock it
                with hold_folder(left):
                    shutil.rmtree(left)
    with TemporaryDirectory(prefix=PREFIX, ignore_cleanup_errors=True) as folder, hold_folder(Path(folder)):
        yield Path(folder)
