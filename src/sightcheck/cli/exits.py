"""How every entry point ends."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.installing import advice_for
from sightcheck.core.safe_text import inert

INTERRUPTED = 130
FULL_DISK = "The disk is full. Free some space, then run the command again."
# Libraries in Rust and C, and git, pass on the system's words and not its number. The last is SQLite's.
NO_ROOM = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT)), "database or disk is full")
LEAST_FREE_BYTES = 1 << 16


@contextmanager
def plain_failures() -> Iterator[None]:
    """A message and an exit status for what users can act on. Only a bug shows a traceback."""
    try:
        yield
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    except Exception as error:
        message, status = str(error), error.exit_status if isinstance(error, SightcheckError) else 1
        if _tells_of_full_disk(error) or (not isinstance(error, InputError) and _no_room_here()):
            # The cause stays, since it may name the file, or the server whose disk it is.
            message, status = f"{FULL_DISK}\n{message}", 1
        elif advice := advice_for(error):
            message = advice
        elif not isinstance(error, SightcheckError | OSError):
            raise
        with suppress(OSError):  # the log may be on that disk
            print(f"Error: {inert(message)}", file=sys.stderr, flush=True)
        sys.exit(status)


def _tells_of_full_disk(error: BaseException | None) -> bool:
    """Whether it does, or any error that led to it."""
    while error and not any(words in str(error) for words in NO_ROOM):
        error = error.__cause__ or error.__context__
    return error is not None


def _no_room_here() -> bool:
    """Some libraries hide the cause: SQLite may say `disk I/O error`."""
    with suppress(OSError):
        disk = os.statvfs(".")
        writable = disk.f_blocks > 0 and not disk.f_flag & os.ST_RDONLY
        return writable and disk.f_bavail * disk.f_frsize < LEAST_FREE_BYTES
    return False
