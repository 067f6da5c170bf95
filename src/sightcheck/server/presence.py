"""How a workspace's flows find a service that runs in it, on whichever port."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

from sightcheck.core import paths
from sightcheck.core.errors import SightcheckError
from sightcheck.core.files import write_text


@contextmanager
def announced(url: str) -> Iterator[None]:
    """Each service has its own file. The lock ends with the process, so a killed one's file says nothing."""
    own = paths.SERVICE_URL.with_suffix(f".{urlsplit(url).port}")
    with ExitStack() as stack:
        with suppress(SightcheckError, OSError):  # a read-only workspace runs no flow
            write_text(own, url)
            fcntl.flock(stack.enter_context(own.open("r+")), fcntl.LOCK_EX)
            stack.callback(own.unlink, missing_ok=True)
        yield


def announced_url() -> str | None:
    for path in sorted(paths.SERVICE_URL.parent.glob(f"{paths.SERVICE_URL.name}*")):
        with suppress(FileNotFoundError), path.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return file.read()
    return None
