"""A page to browse a run's samples by task and by right or wrong."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sightcheck.core.files import atomic_folder
from sightcheck.core.pages.render import inline_script, write_page
from sightcheck.core.pictures import Picture, scaled_down
from sightcheck.core.progress import track
from sightcheck.core.regions import Region, region_as_json

PAGE, THUMBNAILS = "samples.html", "samples_files"
LONGEST_SIDE = 448
LONGEST_TEXT = 8_000


@dataclass(frozen=True, slots=True)
class Exhibit:
    id: str
    slice: str
    right: bool
    pictures: Sequence[Picture]
    question: str
    output: str
    truth: str
    predicted: Sequence[Region] = ()
    truths: Sequence[Region] = ()
    details: Path | None = None  # a page of its own, from the folder of this one


def write_samples_page(out: Path, title: str, exhibits: Iterable[Exhibit], total: int | None = None) -> Path:
    """Thumbnails are files beside the page, so that a browser loads only those that it shows."""
    with atomic_folder(out / THUMBNAILS) as folder:
        thumbnails = _Thumbnails(folder)
        rows = [_row(exhibit, thumbnails) for exhibit in track(exhibits, "Making the page", total)]
    write_page(
        out / PAGE,
        Path(__file__).with_suffix(".html"),
        title=title,
        rows=rows,
        has_regions=any(row["predicted"] or row["truths"] for row in rows),
        **inline_script(Path(__file__).with_suffix(".js")),
    )
    return out / PAGE


class _Thumbnails:
    """Named by content, since many samples share a picture."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._of_file: dict[Path, dict[str, Any]] = {}

    def of(self, picture: Picture) -> dict[str, Any]:
        if not isinstance(picture, Path):
            return self._make(picture)
        if picture not in self._of_file:
            self._of_file[picture] = self._make(picture)
        return self._of_file[picture]

    def _make(self, picture: Picture) -> dict[str, Any]:
        image, buffer = scaled_down(picture, LONGEST_SIDE), io.BytesIO()
        image.save(buffer, "JPEG", quality=80)
        name = hashlib.sha256(buffer.getvalue()).hexdigest()[:20] + ".jpg"
        (self._folder / name).write_bytes(buffer.getvalue())
        return {"src": f"{THUMBNAILS}/{name}", "width": image.width, "height": image.height}


def _row(exhibit: Exhibit, thumbnails: _Thumbnails) -> dict[str, Any]:
    return {
        "id": exhibit.id,
        "slice": exhibit.slice,
        "right": bool(exhibit.right),
        "pictures": [thumbnails.of(picture) for picture in exhibit.pictures],
        "question": _shortened(exhibit.question),
        "output": _shortened(exhibit.output),
        "truth": _shortened(exhibit.truth),
        "predicted": [region_as_json(region) for region in exhibit.predicted],
        "truths": [region_as_json(region) for region in exhibit.truths],
        "details": exhibit.details and f"./{quote(exhibit.details.as_posix())}",
    }


def _shortened(text: str) -> str:
    """Both ends are kept, since the answer comes after the thinking."""
    if len(text) <= LONGEST_TEXT:
        return text
    half = LONGEST_TEXT // 2
    return f"{text[:half]}\n[{len(text) - LONGEST_TEXT:,} characters are left out here]\n{text[-half:]}"
