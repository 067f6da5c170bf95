"""The photos in a PDF report, upright as its pages show them."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from math import hypot
from pathlib import Path
from threading import Lock
from typing import Any

import pypdfium2 as pdfium
from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_file, digest_of, read_json, write_json
from sightcheck.core.pictures import MAX_PIXELS, picture_key
from sightcheck.core.progress import track
from sightcheck.inspection.cache import cache_folder
from sightcheck.inspection.photos.collection import MAX_PHOTOS, Photos, printable

VERSION, INDEX = 1, "index.json"
MAX_BYTES, MAX_PAGES = 2**30, 5000
FEWEST_PIXELS, FEWEST_POINTS = 100, 54  # of a photo's shorter side; 72 points are an inch of the page
LONGEST_SHAPE = 6  # wide enough for a panorama
PLAIN_SHARE = 0.6  # a logo, a drawing or a scanned text is mostly one colour
_PDFIUM = Lock()  # it must not run in two threads at once, even on two files


@dataclass
class _Harvest:
    first_pages: dict[str, int] = field(default_factory=dict)  # by the photo's key
    pages: defaultdict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    pictures: int = 0
    faults: list[str] = field(default_factory=list)


def report_photos(report: Path, cache: Path | None) -> Photos:
    try:
        if report.stat().st_size > MAX_BYTES:
            raise InputError(f"{report}: larger than the limit of {MAX_BYTES // 2**20} MiB. Split the file.")
        folder = cache_folder(cache, "report-photos", f"{VERSION}-{digest_of([report])}")
    except OSError as error:
        raise InputError(f"{report}: {error.strerror}.") from None
    if not (kept := _whole_index(folder)):
        with _PDFIUM:
            write_json(folder / INDEX, kept := _extract(report, folder))
    files = {name: folder / file for name, file in kept["files"].items()}
    return Photos(files, report, tuple(printable(f"{report}{notice}") for notice in kept["notices"]))


def _whole_index(folder: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError):
        index: dict[str, Any] = read_json(folder / INDEX)
        if all((folder / file).is_file() for file in index["files"].values()):
            return index
    return None


def _extract(report: Path, folder: Path) -> dict[str, Any]:
    harvest = _Harvest()
    with closing(_open(report)) as document:
        page_count = len(document)
        if page_count > MAX_PAGES:
            raise InputError(f"{report}: has {page_count:,} pages, and the limit is {MAX_PAGES:,}.")
        for number in track(range(1, page_count + 1), "Reading the report"):
            for photo in _photos_on(document, number, harvest):
                harvest.pages[key := picture_key(photo)].add(number)
                if key not in harvest.first_pages:
                    harvest.first_pages[key] = number
                    with atomic_file(folder / f"{key}.jpg") as draft:
                        photo.save(draft, "JPEG", quality=95)
            if len(harvest.first_pages) > MAX_PHOTOS:
                raise InputError(f"{report}: holds over {MAX_PHOTOS:,} photos. Split the file.")
    files, on_page = {}, defaultdict[int, int](int)
    for key, number in harvest.first_pages.items():
        if len(harvest.pages[key]) <= max(2, page_count / 2):  # or else it is a letterhead
            on_page[number] += 1
            files[f"page-{number}-{on_page[number]}.jpg"] = f"{key}.jpg"
    passed = harvest.pictures - len(files)
    others = f": left out {passed} of its {harvest.pictures} pictures as logos, drawings, scans or repeats."
    notices = harvest.faults + [others] * bool(passed)
    if not files:
        told = "".join(f"\n{report}{notice}" for notice in notices)
        raise InputError(f"{report}: no photos were found in it. Name a folder of the original photos.{told}")
    return {"files": files, "notices": notices}


def _open(report: Path) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(report)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{report}: it is encrypted. Save a copy without a password.") from None
        raise InputError(f"{report}: not a PDF file, or a damaged one.") from None


def _photos_on(document: pdfium.PdfDocument, number: int, harvest: _Harvest) -> Iterator[Image.Image]:
    try:
        page = document[number - 1]
        placed = [(_placement(one), one) for one in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])]
    except pdfium.PdfiumError:
        harvest.faults.append(f", page {number}: it cannot be read, and is left out.")
        return
    with closing(page):
        for matrix, picture in sorted(placed, key=lambda pair: _reading_order(pair[0])):
            try:
                photo = _photo(picture, matrix)
            except (pdfium.PdfiumError, InputError) as error:
                cause = error if isinstance(error, InputError) else "cannot be read"
                harvest.faults.append(f", page {number}: a picture {cause}, and is left out.")
                continue
            harvest.pictures += 1
            if photo:
                yield photo


def _placement(picture: pdfium.PdfObject) -> pdfium.PdfMatrix:
    """From the picture's unit square to the page as a viewer shows it."""
    matrix, holder = picture.get_matrix(), picture.container
    while holder is not None:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    return matrix.rotate(picture.page.get_rotation())


def _reading_order(matrix: pdfium.PdfMatrix) -> tuple[int, float]:
    left, _, _, top = matrix.on_rect(0, 0, 1, 1)
    return -round(top / FEWEST_POINTS), left


def _photo(picture: pdfium.PdfImage, matrix: pdfium.PdfMatrix) -> Image.Image | None:
    short, long = sorted(picture.get_px_size())
    printed = min(hypot(matrix.a, matrix.b), hypot(matrix.c, matrix.d))
    if short < FEWEST_PIXELS or printed < FEWEST_POINTS or long > LONGEST_SHAPE * short:
        return None
    if short * long > MAX_PIXELS:
        raise InputError(f"has over {MAX_PIXELS:,} pixels")
    image = picture.get_bitmap().to_pil().convert("RGB")
    sample = image.resize((64, 64), Image.Resampling.NEAREST)
    if max(count for count, _ in sample.getcolors(64 * 64)) > PLAIN_SHARE * 64 * 64:
        return None
    return _upright(image, matrix)


def _upright(image: Image.Image, matrix: pdfium.PdfMatrix) -> Image.Image:
    rightward, upward = matrix.a, matrix.d
    if abs(matrix.b) > abs(matrix.a):
        image, rightward, upward = image.transpose(Image.Transpose.TRANSPOSE), -matrix.c, -matrix.b
    if rightward < 0:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM) if upward < 0 else image
