"""The picture under repair. It stays in its own mode, so that what no edit covers keeps every bit."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageOps

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import Picture, open_picture, opened_file
from sightcheck.refine.areas import Pixels

PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")
TIFF_MODES = ("CMYK", "I", "I;16B", "F", "LAB", "YCbCr")
# What a viewer needs to show the pixels. The rest, such as where a photo was taken, is left behind.
KEPT_INFO = ("icc_profile", "transparency", "dpi")
# Editors move every pixel a little. That much must not make a transparent background opaque.
FAINT_CHANGE = 8
# By EXIF orientation, the turn from upright back to how the pixels are stored.
TO_STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@dataclass(frozen=True, slots=True)
class Form:
    """How the user's picture was stored, and so how results are."""

    orientation: int = 1
    suffix: str = ".png"
    notices: tuple[str, ...] = ()

    def stored(self, upright: Image.Image) -> Image.Image:
        if self.orientation == 1:
            return upright
        image, exif = upright.transpose(TO_STORED[self.orientation]), Image.Exif()
        exif[ExifTags.Base.Orientation] = self.orientation
        image.info["exif"] = exif.tobytes()
        return image

    def digest(self, upright: Image.Image) -> str:
        """Two pictures that models see alike may still differ in what a result must keep."""
        about = self.orientation, upright.mode, upright.size, upright.getpalette(None), upright.info
        return hashlib.sha256(repr(about).encode() + upright.tobytes()).hexdigest()[:32]

    def write(self, upright: Image.Image, path: Path) -> None:
        image = self.stored(upright)
        kept = {str(key): value for key, value in image.info.items()}
        if self.suffix == ".png":
            image.save(path, "PNG", compress_level=1, **kept)  # several times faster on a photo
        else:
            # Compressed, these two would be read back in another mode.
            compression = "raw" if image.mode in ("I;16B", "YCbCr") else "tiff_adobe_deflate"
            image.save(path, "TIFF", compression=compression, **kept)


def read_upright(picture: Picture) -> tuple[Image.Image, Form]:
    """A copy of the picture in its own mode, turned upright."""
    if isinstance(picture, Image.Image):
        return _upright(picture, "The picture")
    with opened_file(picture) as image:
        return _upright(image, str(picture))


def _upright(image: Image.Image, name: str) -> tuple[Image.Image, Form]:
    if image.mode not in PNG_MODES + TIFF_MODES or 0 in image.size:
        raise InputError(
            f"{name}: {image.width}x{image.height} pixels in mode {image.mode} cannot be edited. "
            f"It takes at least one pixel, in one of {', '.join(PNG_MODES + TIFF_MODES)}."
        )
    notices = _limits_of(image)
    image.load()  # Pillow turns a TIFF upright here, and drops its orientation
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    upright = ImageOps.exif_transpose(image)
    upright.info = {key: image.info[key] for key in KEPT_INFO if image.info.get(key) is not None}
    suffix = ".png" if image.mode in PNG_MODES else ".tif"
    return upright, Form(orientation if orientation in TO_STORED else 1, suffix, notices)


def _limits_of(image: Image.Image) -> tuple[str, ...]:
    notices = []
    if Image.getmodebase(image.mode) != "RGB":
        notices.append(
            f"The picture is in mode {image.mode}, so edits are held to its "
            f"{'palette' if image.mode == 'P' else 'greys'}. Convert it to RGB to allow any colour."
        )
    elif any(re.search(";16[BLN]", str(tile.args)) for tile in getattr(image, "tile", ())):
        notices.append("The picture has 16 bits a channel, and the result keeps only the upper 8.")
    if getattr(image, "is_animated", False):
        notices.append("The file holds several frames, and the result holds only one.")
    return tuple(notices)


def view_of(upright: Image.Image) -> Image.Image:
    """What models are shown: a copy in RGB."""
    view = open_picture(upright)
    view.info = {}
    return view


def patched(upright: Image.Image, edited: Image.Image, box: Pixels) -> Image.Image | None:
    """A copy with the box taken from the edited view, or None when that changes nothing."""
    before, wanted = upright.crop(box), edited.crop(box)
    red, green, blue = ImageChops.difference(view_of(before), wanted).split()
    change = np.asarray(ImageChops.lighter(ImageChops.lighter(red, green), blue))
    # A pixel that the editor left alone keeps what the view cannot show: its alpha, inks or low bits.
    changed = change > 0
    if before.has_transparency_data and not before.mode.startswith("I"):
        changed &= (change > FAINT_CHANGE) | (np.asarray(before.convert("RGBA").getchannel("A")) == 255)
    after = Image.composite(_in_mode_of(upright, wanted), before, Image.fromarray(changed))
    if after.tobytes() == before.tobytes():
        return None
    result = upright.copy()
    result.paste(after, box)
    return result


def _in_mode_of(upright: Image.Image, patch: Image.Image) -> Image.Image:
    if upright.mode == "P":
        return patch.quantize(palette=_palette_as_shown(upright), dither=Image.Dither.NONE)
    if upright.mode.startswith("I"):
        greys = np.asarray(patch.convert("L")).astype(np.uint16) * 257
        return Image.fromarray(greys.astype(np.asarray(upright.crop((0, 0, 1, 1))).dtype))
    if upright.mode == "F" and np.nanmax(np.asarray(upright)) <= 1:  # as `open_picture` reads it
        return patch.convert("F").point(lambda level: level / 255)
    return patch.convert(upright.mode, dither=Image.Dither.NONE)


def _palette_as_shown(upright: Image.Image) -> Image.Image:
    """A transparent entry looks white to the editor, whatever colour it hides."""
    entries = max(len(upright.getpalette() or ()) // 3, 1)
    strip = upright.crop((0, 0, entries, 1))
    strip.frombytes(bytes(range(entries)))
    shown = Image.new("P", (1, 1))
    shown.putpalette(view_of(strip).tobytes())
    return shown
