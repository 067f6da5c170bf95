"""How a workspace's flows find the service that runs in it, on whichever port."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sightcheck.core import paths
from sightcheck.core.files import write_text


@contextmanager
def announced(url: str) -> Iterator[None]:
    """The lock ends with the process, so a killed service leaves no address behind."""
    write_text(paths.SERVICE_URL, url)
    with paths.SERVICE_URL.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def announced_url() -> str | None:
    with suppress(FileNotFoundError), paths.SERVICE_URL.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return file.read()
    return None
