"""How a workspace's flows find the service that runs in it, on whichever port."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from sightcheck.core import paths
from sightcheck.core.errors import SightcheckError
from sightcheck.core.files import write_text


@contextmanager
def announced(url: str) -> Iterator[None]:
    """The lock ends with the process, so a killed service leaves no address behind."""
    with ExitStack() as stack:
        with suppress(SightcheckError, OSError):  # a read-only workspace runs no flow
            write_text(paths.SERVICE_URL, url)
            fcntl.flock(stack.enter_context(paths.SERVICE_URL.open("r+")), fcntl.LOCK_EX)
        yield


def announced_url() -> str | None:
    with suppress(FileNotFoundError), paths.SERVICE_URL.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return file.read()
    return None
