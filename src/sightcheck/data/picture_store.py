"""The `images` folder of a build, in which a picture is named by its content."""

import hashlib
import io
import os
from pathlib import Path
from typing import Literal

from PIL import Image

from sightcheck.core.pictures import Picture, open_picture

LONGEST_SIDE = 768
# Pillow works outside the interpreter's lock, so threads help; each holds one full-size photo.
THREADS = min(os.cpu_count() or 1, 4)
Encoding = Literal["png", "jpg"]


def open_scaled(picture: Picture) -> Image.Image:
    image = open_picture(picture)
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    image.info.clear()  # a camera's tags and comments stay behind
    return image


def encode_picture(image: Image.Image, encoding: Encoding) -> bytes:
    encoded = io.BytesIO()
    image.save(encoded, "PNG" if encoding == "png" else "JPEG", quality=92)
    return encoded.getvalue()


def name_of(encoded: bytes, encoding: Encoding) -> str:
    return f"{hashlib.sha256(encoded).hexdigest()[:32]}.{encoding}"


def store_picture(folder: Path, image: Image.Image, encoding: Encoding) -> Path:
    encoded = encode_picture(image, encoding)
    path = folder / name_of(encoded, encoding)
    path.write_bytes(encoded)
    return path
