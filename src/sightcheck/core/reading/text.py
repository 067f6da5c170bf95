"""A file as text, and the two ways in which a part of one fails."""

from dataclasses import dataclass
from pathlib import Path

from sightcheck.core.errors import InputError

MAX_FILE_BYTES = 2**30  # COCO's own training file has 450 MB
MAX_SMALL_FILE_BYTES = 2**24  # one photo's labels, or a list of classes
ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".7z")  # none is read


class Unusable(InputError):
    """Why one photo or row is set aside. Whoever catches it adds the place."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Why a photo or a row was set aside."""

    place: str  # the file, and the line or entry in it
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path}: larger than the limit of {limit / 2**20:g} MiB. Split the file.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{path}, byte {error.start}: not UTF-8 text. Save the file as UTF-8.") from None
    except MemoryError:
        raise InputError(f"{path}: too large for the memory that is free. Split the file.") from None
