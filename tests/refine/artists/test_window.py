import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from sightcheck.core.regions import Box, in_pixels
from sightcheck.refine.artists.window import Window

SIZES = [(64, 64), (96, 64), (64, 96)]
spans = st.lists(st.floats(0, 1), min_size=2, max_size=2).map(sorted)


def bounds(marked):
    return np.array(Image.fromarray(marked).getbbox())


@settings(max_examples=60)
@given(st.integers(1, 400), st.integers(1, 400), spans, spans, st.booleans())
def test_the_mask_comes_back_over_the_region(width, height, across, down, close):
    region, picture = Box(across[0], down[0], across[1], down[1]), Image.new("RGB", (width, height))
    window = Window(picture, region, SIZES, close)
    assert window.view().size == window.mask().size == window.size in SIZES
    back = window.put_back(window.mask().convert("RGB"))
    x0, y0, x1, y1 = in_pixels(region, picture.size)
    assert back.size == picture.size and not picture.getbbox()
    assert back.getbbox() and (np.asarray(back)[y0:y1, x0:x1] > 100).all()


@pytest.mark.parametrize("size", [(1001, 333), (203, 517), (256, 256)])
@pytest.mark.parametrize("everything", [True, False])
def test_a_square_stays_square_and_returns_to_its_place(size, everything):
    picture, square = Image.new("RGB", size), (110, 90, 190, 170)
    picture.paste("white", square)
    region = None if everything else Box(*np.divide(square, size * 2))
    window = Window(picture, region, [(512, 512)])
    x0, y0, x1, y1 = bounds(np.asarray(window.view())[..., 0] > 127)
    assert abs((x1 - x0) - (y1 - y0)) <= 1
    assert tuple(bounds(np.asarray(window.put_back(window.view()))[..., 0] > 127)) == square


def test_a_small_region_of_a_large_photo_is_edited_at_full_sharpness():
    photo = Image.new("RGB", (4001, 3003))
    ImageDraw.Draw(photo).line((3900, 2900, 4000, 3002), "white")
    window = Window(photo, Box(0.97, 0.96, 1, 1), [(512, 512)])
    assert window.view() == photo.crop((4001 - 512, 3003 - 512, 4001, 3003))
