"""Outside the edited regions, the result is the input."""

import struct
import tempfile
import zlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from sightcheck import InputError, refine_picture
from sightcheck.core.pictures import open_picture, opened_file
from sightcheck.core.regions import Box, in_pixels
from sightcheck.refine.pixels import PNG_MODES, TIFF_MODES
from sightcheck.refine.roles import Edit
from sightcheck.verifier.verdict import Verdict

ORIENTATION, PROFILE = ExifTags.Base.Orientation, b"a colour profile"


def scramble(view):
    """Each pixel becomes black or white, whichever is further from it."""
    return view.convert("L").point(lambda grey: 255 * (grey < 128)).convert("RGB")


class Cast:
    """One false claim a region, which an edit makes true."""

    def __init__(self, regions, paint=scramble):
        self.regions, self.paint, self.calls = regions, paint, []

    def split(self, prompt):
        return [str(number) for number in range(len(self.regions))]

    def check_all(self, image, claims):
        return [Verdict(int(claim) < len(self.calls), 0.9) for claim in claims]

    def plan(self, picture, claim, verdicts, failed):
        return Edit(claim, "modify", "Change it.", self.regions[int(claim)])

    def edit(self, picture, instruction, region, seed, outcome=""):
        self.calls.append(SimpleNamespace(view=picture.copy(), region=region))
        picture.paste(self.paint(picture))  # in place, as a careless editor would
        return picture

    def refine(self, image, out=None, **options):
        return refine_picture("A prompt.", image, out, editor=self, planner=self, verifier=self, **options)


def noise(mode, size, seed, orientation=1):
    chance = np.random.default_rng(seed)
    if mode in ("F", "I"):
        values = chance.uniform(0, 255 if mode == "F" else 65535, size[::-1])
        image = Image.fromarray(values.astype(np.float32 if mode == "F" else np.int32))
    else:
        image = Image.frombytes(mode, size, chance.bytes(size[0] * size[1] * 4))
    if mode == "P":
        image.putpalette(b"\0\0\0\xff\xff\xff" + chance.bytes(254 * 3))
        image.info["transparency"] = b"\xff\xff" + chance.bytes(253) + b"\0"
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] = "N"
    image.info |= {"exif": exif.tobytes(), "icc_profile": PROFILE}
    return image


def upright(image):
    return np.asarray(ImageOps.exif_transpose(image))


fraction, side = st.floats(-0.1, 1.1), st.one_of(st.just(1), st.integers(1, 40))
boxes = st.builds(
    lambda x, y, width, height: Box(x, y, x + width, y + height),
    *(fraction, fraction, st.floats(0, 0.6), st.floats(0, 0.6)),
)


@pytest.mark.parametrize("mode", PNG_MODES + TIFF_MODES)
@settings(max_examples=10, phases=[Phase.generate])
@given(st.tuples(side, side), st.integers(1, 8), st.lists(boxes, min_size=1, max_size=2), st.integers(0, 99))
def test_outside_the_edited_regions_every_bit_is_the_inputs(mode, size, orientation, regions, seed):
    source, cast = noise(mode, size, seed, orientation), Cast(regions)
    before, view = upright(source), np.asarray(open_picture(source))
    with tempfile.TemporaryDirectory() as folder:
        result = cast.refine(source, folder)
        with opened_file(Path(folder, result.trace.result)) as file:
            assert file.getexif().get(ORIENTATION, 1) == orientation
            assert ExifTags.IFD.GPSInfo not in file.getexif()
            file.load()

    assert result.passed and np.array_equal(np.asarray(cast.calls[0].view), view)
    assert not cast.calls[0].view.info
    times_edited = np.zeros(view.shape[:2], int)
    for call, round in zip(cast.calls, result.rounds[1:], strict=True):
        x0, y0, x1, y1 = in_pixels(call.region, call.view.size)
        assert (x0, y0, x1, y1) == round.box
        times_edited[y0:y1, x0:x1] += 1
    outside, once = times_edited == 0, times_edited == 1
    assert result.picture.size == size and result.picture.getexif().get(ORIENTATION, 1) == orientation
    for image in (result.picture, file):
        assert (image.mode, image.getpalette()) == (mode, source.getpalette())
        assert image.info["icc_profile"] == PROFILE
        assert image.info.get("transparency") == source.info.get("transparency")
        assert upright(image)[outside].tobytes() == before[outside].tobytes()
        wanted = np.asarray(scramble(cast.calls[0].view))[once].astype(int)
        # A palette or another colour space gives a colour that is only near the editor's.
        assert np.abs(np.asarray(open_picture(image))[once] - wanted).max(initial=0) <= 8
    assert np.array_equal(upright(source), before) and np.array_equal(upright(result.first), before)


@pytest.mark.parametrize(
    ("name", "mode"), [("a.jpg", "RGB"), ("a.jpg", "CMYK"), ("a.png", "LA"), ("a.tif", "L")]
)
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_turned_file_is_edited_where_a_viewer_shows_the_region(tmp_path, name, mode, orientation):
    source = noise(mode, (12, 8), 0, orientation)
    source.save(tmp_path / name, exif=source.info["exif"])
    result = Cast([Box(0, 0, 0.25, 0.25)]).refine(tmp_path / name, tmp_path / "out")
    before, after = (open_picture(tmp_path / file) for file in (name, f"out/{result.trace.result}"))
    assert before.size == ((8, 12) if orientation > 4 else (12, 8))
    expected = np.zeros(before.size[::-1], bool)
    expected[: before.height // 4, : before.width // 4] = True
    assert np.array_equal((np.asarray(before) != np.asarray(after)).any(axis=2), expected)


@pytest.mark.parametrize("mode", ["P", "CMYK", "I;16"])
def test_a_resumed_run_keeps_the_pictures_form(tmp_path, mode):
    source, regions = noise(mode, (12, 8), 0, orientation=6), [Box(0, 0, 0.3, 0.3), Box(0.6, 0.6, 1, 1)]
    whole, cast = Cast(regions).refine(source), Cast(regions)
    assert not cast.refine(source, tmp_path, rounds=1).passed
    resumed = cast.refine(source, tmp_path).picture
    assert len(cast.calls) == 2 and (resumed.size, resumed.tobytes()) == (
        source.size,
        whole.picture.tobytes(),
    )
    assert (resumed.getpalette(), resumed.info["icc_profile"]) == (source.getpalette(), PROFILE)


def test_a_transparent_background_stays_so_around_what_is_painted():
    def paint(view):
        drifted = Image.new("RGB", view.size, (252, 253, 251))
        drifted.putpixel((1, 1), (200, 0, 0))
        return drifted

    expected = Image.new("RGBA", (4, 4), (9, 9, 9, 0))
    result = Cast([Box(0, 0, 1, 1)], paint).refine(expected)
    expected.putpixel((1, 1), (200, 0, 0, 255))
    assert result.picture.tobytes() == expected.tobytes()


def test_what_a_picture_cannot_keep_or_take_is_said(tmp_path):
    frames = [Image.new("RGB", (4, 4), colour) for colour in ("red", "blue")]
    frames[0].save(tmp_path / "a.gif", save_all=True, append_images=frames[1:])
    palette, several = Cast([Box(0, 0, 1, 1)]).refine(tmp_path / "a.gif").notices
    assert "held to its palette" in palette and "several frames" in several
    assert Cast([Box(0, 0, 1, 1)]).refine(frames[0]).notices == []
    header = struct.pack(">IIBB3x", 1, 1, 16, 2)  # one RGB pixel of 16 bits a channel
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(bytes(7)), b"IEND"
    parts = [(len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks]
    (tmp_path / "deep.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(parts))
    assert "upper 8" in Cast([Box(0, 0, 1, 1)]).refine(tmp_path / "deep.png").notices[0]
    with pytest.raises(InputError, match="mode HSV"):
        Cast([]).refine(frames[0].convert("HSV"))


@pytest.mark.parametrize("white", [1, 255])
def test_an_edit_of_a_picture_of_floats_keeps_its_range(white):
    given = Image.fromarray(np.full((20, 20), white / 4, np.float32))
    result = np.asarray(Cast([Box(0.5, 0.5, 1, 1)]).refine(given).picture)
    assert (result[0, 0], result[-1, -1]) == pytest.approx((white / 4, white))
