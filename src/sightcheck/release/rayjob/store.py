"""The folder or bucket through which a stage and its job exchange everything."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from shutil import copyfile

import fsspec

from sightcheck.core.errors import SightcheckError
from sightcheck.core.files import atomic_file, write_text
from sightcheck.core.installing import require_extra


class StoreError(SightcheckError):
    """A failure that may pass."""


@dataclass(frozen=True)
class Place:
    """A file or folder in the store. A reader sees a file whole or not at all."""

    address: str
    system: fsspec.AbstractFileSystem

    def __truediv__(self, name: str) -> "Place":
        return replace(self, address=f"{self.address}/{name}")

    @property
    def local(self) -> Path | None:
        return Path(self.address) if self.address.startswith("/") else None

    def read(self) -> bytes | None:
        with self._naming_failures(), suppress(FileNotFoundError):
            return self.system.cat_file(self.address)
        return None

    def write(self, text: str) -> None:
        with self._naming_failures():
            if self.local:
                write_text(self.local, text)
            else:
                self.system.pipe_file(self.address, text.encode())

    def upload(self, file: Path) -> None:
        with self._naming_failures():
            if self.local:
                with atomic_file(self.local) as draft:
                    copyfile(file, draft)
            else:
                self.system.put_file(str(file), self.address)

    def download(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        with self._naming_failures(), suppress(FileNotFoundError):
            return self.system.get_file(self.address, str(file))
        raise SightcheckError(f"{self.address} is gone from the store. Run the stage again.")

    def names(self) -> list[str]:
        """Of what lies right in this folder."""
        with self._naming_failures(), suppress(FileNotFoundError):
            return sorted(path.rpartition("/")[2] for path in self.system.ls(self.address, detail=False))
        return []

    def remove(self) -> None:
        with self._naming_failures(), suppress(FileNotFoundError):
            self.system.rm(self.address, recursive=True)

    @contextmanager
    def _naming_failures(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # s3fs passes on the errors of botocore and aiohttp
            raise StoreError(f"{self.address}: {str(error).strip() or type(error).__name__}") from None


def open_store(address: str) -> Place:
    if address.startswith("s3:"):
        require_extra("s3", address)
    # Another machine writes here too, so nothing may be cached.
    system, _ = fsspec.url_to_fs(address, use_listings_cache=False, skip_instance_cache=True)
    return Place(address, system)


@dataclass(frozen=True)
class Attempt:
    """Each submission of a job has its own folder, which a predecessor that is still dying cannot spoil."""

    store: Place
    job: str
    id: str

    @property
    def checkpoints(self) -> Place:
        """All the job's attempts share these."""
        return self.store / f"jobs/{self.job}/checkpoints"

    @property
    def order(self) -> Place:
        return self.store / f"jobs/{self.job}/{self.id}/order.json"

    @property
    def journal(self) -> Place:
        return self.store / f"jobs/{self.job}/{self.id}/journal"

    @property
    def outcome(self) -> Place:
        return self.store / f"jobs/{self.job}/{self.id}/outcome.json"
