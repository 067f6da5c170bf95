"""People's corrections of the verifier's answers, in a folder that several servers may write at once."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Self

from pydantic import AwareDatetime, BaseModel, Field, ValidationError, model_validator

from sightcheck.core import paths
from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import atomic_file, write_json, write_text
from sightcheck.core.pictures import Picture, picture_key
from sightcheck.core.reading.faults import first_fault
from sightcheck.core.reading.text import Problem
from sightcheck.core.regions import Box
from sightcheck.core.safe_text import encodable
from sightcheck.core.samples import MAX_CLAIM_CHARACTERS, MAX_PICTURES
from sightcheck.data.picture_store import encode_picture, name_of, open_scaled
from sightcheck.data.sample_ids import sample_id

FORMAT_VERSION = 1
MARKER, CLAIMS, PICTURES = "sightcheck-corrections.json", "claims", "pictures"
FOLDER_VARIABLE = "SIGHTCHECK_CORRECTIONS"
MOST_BYTES = 1_000_000_000
BLOCK = 4096  # the least that a file takes on a disk


class StorageError(SightcheckError):
    """The folder cannot take a correction. The message goes to clients, so it names no path."""


class Correction(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    pictures: tuple[Annotated[str, Field(pattern=r"^[0-9a-f]{32}\.jpg$")], ...] = Field(
        min_length=1, max_length=MAX_PICTURES
    )
    photo: str = Field(min_length=1)  # the key of the first picture's file as it was sent
    claim: str = Field(pattern=r"\S", max_length=MAX_CLAIM_CHARACTERS)
    label: bool
    boxes: tuple[Box, ...]
    model_version: str | None  # whose answer was corrected
    time: AwareDatetime

    @model_validator(mode="after")
    def _boxes_are_sound(self) -> Self:
        if self.label and self.boxes:
            raise ValueError("a box marks an error, so a true claim has none")
        for number, box in enumerate(self.boxes, start=1):
            inside = 0 <= box.x0 < box.x1 <= 1 and 0 <= box.y0 < box.y1 <= 1
            if not (inside and box.picture in range(len(self.pictures))):
                raise ValueError(f"box {number} must lie inside its picture, with x0 < x1 and y0 < y1")
        return self

    @property
    def id(self) -> str:
        return sample_id([Path(name) for name in self.pictures], self.claim)


def store_correction(
    folder: Path,
    pictures: Sequence[Picture],
    claim: str,
    label: bool,
    boxes: Sequence[Box] = (),
    model_version: str | None = None,
) -> Correction:
    """It replaces an earlier one of the same pictures and claim. Pictures keep their pixels only."""
    encoded = [encode_picture(open_scaled(picture), "jpg") for picture in pictures]
    try:
        correction = Correction(
            pictures=tuple(name_of(content, "jpg") for content in encoded),
            photo=picture_key(pictures[0]),
            claim=encodable(claim.strip()),
            label=label,
            boxes=tuple(boxes),
            model_version=model_version,
            time=datetime.now(UTC),
        )
    except ValidationError as error:
        raise InputError(f"The correction is not sound: {first_fault(error)}.") from None
    record = folder / CLAIMS / f"{correction.id}.json"
    files = {folder / PICTURES / name: data for name, data in zip(correction.pictures, encoded, strict=True)}
    try:
        _mark(folder)
        new = {path: content for path, content in files.items() if not path.exists()}
        if not record.exists() and _size(folder) + sum(map(len, new.values())) + BLOCK > MOST_BYTES:
            raise StorageError(
                f"The corrections folder has reached its limit of {MOST_BYTES / 1e9:g} GB. "
                "Move it elsewhere, and list it there in build.sources."
            )
        # Pictures first, so that a build never reads a record without them.
        for path, content in new.items():
            with atomic_file(path) as draft:
                draft.write_bytes(content)
        write_json(record, correction.model_dump(mode="json"))
    except OSError as error:
        raise StorageError(f"The corrections folder cannot be written ({error.strerror}).") from None
    return correction


def holds_corrections(folder: Path) -> bool:
    """Whether a source is such a folder, or the usual one before its first correction."""
    unused = folder.name == paths.CORRECTIONS.name and folder.is_dir() and not _visible(folder)
    return unused or (folder / MARKER).is_file()


def read_corrections(folders: Sequence[Path]) -> tuple[dict[Path, Correction], list[Problem]]:
    """The latest of each picture and claim by its file, newest first, and the files that are not sound."""
    found, problems = [], []
    for file in (file for folder in folders for file in sorted((folder / CLAIMS).glob("[!.]*.json"))):
        try:
            content = file.read_bytes()
            if _Stamp.model_validate_json(content).format_version > FORMAT_VERSION:
                raise InputError(f"{file}: written by a newer sightcheck. Upgrade to read it.")
            found.append((file, Correction.model_validate_json(content)))
        except ValidationError as error:
            problems.append(Problem(str(file), first_fault(error)))
        except OSError as error:
            problems.append(Problem(str(file), f"cannot be read ({error.strerror})"))
    latest: dict[str, tuple[Path, Correction]] = {}
    for file, correction in sorted(found, key=lambda pair: pair[1].time, reverse=True):
        latest.setdefault(correction.id, (file, correction))
    return dict(latest.values()), problems


class _Stamp(BaseModel):
    format_version: int


def _visible(folder: Path) -> set[str]:
    return {entry.name for entry in folder.glob("[!.]*")} - {"lost+found"}


def _mark(folder: Path) -> None:
    names = _visible(folder)
    if MARKER in names:
        return
    if names - {CLAIMS, PICTURES}:
        raise StorageError(f"The corrections folder holds other files. Set {FOLDER_VARIABLE} to a new one.")
    write_text(folder / ".gitignore", "*\n")  # in any repository, `git add` must not take people's photos
    write_json(folder / MARKER, {"format_version": FORMAT_VERSION})


def _size(folder: Path) -> int:
    """Counted afresh, since other servers write here too. Their drafts come and go, and do not count."""
    records = sum(1 for _ in (folder / CLAIMS).glob("*.json"))
    pictures = (folder / PICTURES).glob("*.jpg")
    return records * BLOCK + sum(max(picture.stat().st_size, BLOCK) for picture in pictures)
