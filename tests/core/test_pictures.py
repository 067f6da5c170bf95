import io
import os

import pytest
from PIL import ExifTags, Image

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import MAX_PICTURE_BYTES, open_picture, picture_key, read_header

RED, GREY = (255, 0, 0), (128, 128, 128)


def test_a_thorough_header_finds_exif_that_follows_a_pngs_pixels(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (30, 20)).save(saved := io.BytesIO(), "PNG", exif=exif)
    data = saved.getvalue()
    tags, pixels, end = (data.index(name) - 4 for name in (b"eXIf", b"IDAT", b"IEND"))
    path = tmp_path / "late.png"
    path.write_bytes(data[:tags] + data[pixels:end] + data[tags:pixels] + data[end:])

    assert read_header(path, thorough=True)[0] == open_picture(path).size == (20, 30)


def _two_tone(mode, left, right):
    image = Image.new(mode, (32, 16), right)
    image.paste(Image.new(mode, (16, 16), left))
    return image


def _palette_with_a_clear_entry():
    image = _two_tone("P", 0, 1)
    image.putpalette([*RED, 0, 0, 0])
    image.info["transparency"] = 1
    return image


@pytest.mark.parametrize(
    ("name", "image", "left"),
    [
        ("clear.PNG", _two_tone("RGBA", (*RED, 255), (0, 0, 0, 0)), RED),
        ("clear.webp", _two_tone("RGBA", (*RED, 255), (0, 0, 0, 0)), RED),
        ("clear grey.png", _two_tone("LA", (128, 255), (0, 0)), GREY),
        ("palette.png", _palette_with_a_clear_entry(), RED),
        ("palette.gif", _palette_with_a_clear_entry(), RED),
        ("cmyk.JPG", _two_tone("CMYK", (0, 255, 255, 0), (0, 0, 0, 0)), RED),
        ("cmyk.tif", _two_tone("CMYK", (0, 255, 255, 0), (0, 0, 0, 0)), RED),
        ("grey.jfif", _two_tone("L", 128, 255), GREY),
        ("bits.png", _two_tone("1", 0, 1), (0, 0, 0)),
        ("deep.png", _two_tone("I;16", 2**15, 2**16 - 1), GREY),
        ("deep.tif", _two_tone("I;16B", 2**15, 2**16 - 1), GREY),
        ("floats.tif", _two_tone("F", 0.5, 1.0), GREY),
        ("web.avif", _two_tone("RGB", RED, (255, 255, 255)), RED),
    ],
)
def test_any_kind_of_picture_opens_upright_in_its_own_colours(tmp_path, name, image, left):
    exif = Image.Exif()
    if not name.endswith(".gif"):  # which has no EXIF
        exif[ExifTags.Base.Orientation] = 6
        image = image.transpose(Image.Transpose.ROTATE_90)
    image.save(path := tmp_path / name, exif=exif)

    opened = open_picture(path)
    assert (opened.mode, opened.size, read_header(path)[0]) == ("RGB", (32, 16), (32, 16))
    assert opened.getpixel((4, 8)) + opened.getpixel((28, 8)) == pytest.approx((*left, 255, 255, 255), abs=8)


def test_a_file_that_only_another_program_could_draw_is_no_picture(tmp_path):
    Image.new("RGB", (8, 8)).save(path := tmp_path / "photo.jpg", "EPS")
    with pytest.raises(InputError, match="not a picture"):
        read_header(path)


@pytest.mark.parametrize("read", [open_picture, picture_key])
def test_a_file_past_the_limit_is_refused_unread(tmp_path, read):
    Image.new("RGB", (8, 8)).save(path := tmp_path / "photo.webp")
    os.truncate(path, MAX_PICTURE_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 1024 MiB"):
        read(path)
