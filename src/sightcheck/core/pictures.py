"""The one place where a picture is opened."""

import base64
import hashlib
import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from pillow_heif import register_heif_opener

from sightcheck.core.errors import InputError

# It turns the pixels itself and resets the EXIF orientation, so a HEIC photo is turned once.
register_heif_opener()

MAX_PIXELS = 120_000_000
MAX_PICTURE_BYTES = 2**30  # that many pixels, uncompressed, at 16 bits in four channels
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".heic", ".heif", ".bmp", ".webp", ".tif", ".tiff", ".gif"}
)
# Pillow reads many more, some by running another program. A stranger's bytes reach only these decoders.
UPLOAD_FORMATS = ("JPEG", "PNG", "HEIF", "BMP", "WEBP", "TIFF", "GIF")
_FILE_FORMATS = (*UPLOAD_FORMATS, "AVIF", "JPEG2000", "PPM")  # a downloaded set is a stranger's too


@dataclass(frozen=True, eq=False)
class Upload:
    """A picture's file, held in memory. It is decoded only when its pixels are needed."""

    name: str  # for messages
    content: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.name

    @cached_property
    def key(self) -> str:
        return _digest(self.content)


PictureFile = Path | Upload
Picture = PictureFile | Image.Image


class TooManyPixels(InputError):
    pass


def open_picture(picture: Picture, at_least: int | None = None) -> Image.Image:
    """Upright 8-bit RGB: EXIF applied, transparency laid on white, 16 bits scaled.

    With `at_least`, a JPEG or HEIC file may be decoded smaller, down to that many pixels a side.
    """
    if isinstance(picture, Image.Image):
        return _upright_rgb(picture)
    with opened_file(picture) as image:
        if at_least:
            image.draft(None, (at_least, at_least))
        return _upright_rgb(image)


def scaled_down(picture: Picture, longest_side: int | None) -> Image.Image:
    """As `open_picture` gives it, and no longer than that on either side."""
    image = open_picture(picture, longest_side)
    if longest_side and max(image.size) > longest_side:
        image = image.copy()
        image.thumbnail((longest_side, longest_side), Image.Resampling.LANCZOS)
    return image


def read_header(picture: PictureFile, thorough: bool = False) -> tuple[tuple[int, int], int]:
    """The upright size and the EXIF orientation (1-8), without decoding the pixels.

    A PNG may keep its EXIF after the pixels. `thorough` decodes one to find that, as `open_picture` does.
    """
    with opened_file(picture) as image:
        # The base method, since PNG's own decodes the whole file.
        exif = image.getexif() if thorough else Image.Image.getexif(image)
        orientation = exif.get(ExifTags.Base.Orientation, 1)
        turned = orientation in (5, 6, 7, 8) and image.format != "TIFF"  # Pillow turns a TIFF's size itself
        size = (image.height, image.width) if turned else image.size
        return size, int(orientation) if orientation in range(1, 9) else 1


def check_picture(picture: PictureFile) -> None:
    """Raise what `open_picture` would on a broken or cut-off file, in a fraction of its time."""
    with opened_file(picture) as image:
        if image.format == "PNG":
            image.verify()  # every chunk carries a checksum
        else:
            image.draft("L", (1, 1))  # a JPEG is then decoded at an eighth of its size
            image.load()


@contextmanager
def opened_file(picture: PictureFile) -> Iterator[Image.Image]:
    """The picture as its file stores it, not yet decoded."""
    too_large = f"{picture}: the picture has over {MAX_PIXELS:,} pixels. Scale it down."
    formats = UPLOAD_FORMATS if isinstance(picture, Upload) else _FILE_FORMATS
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            # Given a path, Pillow maps an uncompressed TIFF into memory, and garbles one that is turned.
            io.BytesIO(picture.content) if isinstance(picture, Upload) else _opened(picture) as file,
            Image.open(file, formats=formats) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise TooManyPixels(too_large)
            yield image
    except FileNotFoundError:
        raise InputError(f"{picture}: no such file.") from None
    except UnidentifiedImageError:
        hint = f" Send one of {', '.join(formats)}." if isinstance(picture, Upload) else ""
        raise InputError(f"{picture}: not a picture, or one in a format that cannot be read.{hint}") from None
    except Image.DecompressionBombError:
        raise TooManyPixels(too_large) from None
    except MemoryError:
        raise InputError(f"{picture}: too large for the memory that is free. Scale it down.") from None
    # Damaged EXIF raises a TypeError or a struct.error, and a damaged HEIC an EOFError or a RuntimeError.
    except (OSError, SyntaxError, ValueError, TypeError, struct.error, EOFError, RuntimeError) as error:
        raise InputError(f"{picture}: the picture cannot be read ({str(error).strip()}).") from None


def _opened(path: Path) -> io.BufferedReader:
    # Some decoders take the whole file into memory before they look at its size.
    if path.stat().st_size > MAX_PICTURE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_PICTURE_BYTES >> 20} MiB. Scale it down.")
    return path.open("rb")


def _upright_rgb(image: Image.Image) -> Image.Image:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        # Pillow's own conversion clips at 255, which turns a 16-bit photo white.
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    elif image.mode == "F" and np.nanmax(levels := np.asarray(image)) <= 1:
        # Floats run from 0 to 1, which Pillow's conversion turns black.
        image = Image.fromarray((np.nan_to_num(levels).clip(0, 1) * 255).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def picture_key(picture: Picture) -> str:
    """A digest of the content, under which work on a picture can be kept."""
    if isinstance(picture, Image.Image):
        upright = open_picture(picture)
        return _digest(f"{upright.size}".encode() + upright.tobytes())
    if isinstance(picture, Upload):
        return picture.key
    try:
        with _opened(picture) as file:
            return _digest(file.read())
    except OSError as error:
        raise InputError(f"{picture}: {error.strerror}.") from None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def data_url(image: Image.Image, format: str, **options: int) -> str:
    """An address that holds the picture itself."""
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return f"data:image/{format.lower()};base64,{base64.b64encode(buffer.getvalue()).decode()}"
