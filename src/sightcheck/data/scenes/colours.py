"""The colours that are painted, and measured in photos."""

from random import Random

import numpy as np
from PIL import Image

PAINTS = {
    "red": (215, 35, 35),
    "orange": (245, 135, 20),
    "yellow": (240, 220, 30),
    "green": (35, 165, 60),
    "blue": (35, 90, 220),
    "purple": (140, 50, 190),
}
# Degrees of hue. The gaps between them are hues on whose name people disagree.
HUES = {
    "red": (-12, 10),
    "orange": (20, 36),
    "yellow": (47, 64),
    "green": (85, 155),
    "blue": (200, 245),
    "purple": (268, 295),
}
# Darker orange is brown, and darker yellow is olive.
LEAST_BRIGHTNESS = {"orange": 190, "yellow": 170}
# Under a photo's light and shadow, either of such a pair can pass for the other.
NEIGHBOURS = ({"red", "orange"}, {"orange", "yellow"}, {"blue", "purple"})


def neighbours_of(colour: str) -> frozenset[str]:
    return frozenset(other for pair in NEIGHBOURS if colour in pair for other in pair - {colour})


def shade_of(colour: str, rng: Random) -> tuple[int, ...]:
    return tuple(channel + rng.randint(-10, 10) for channel in PAINTS[colour])


def measure_colour(image: Image.Image, mask: Image.Image) -> str | None:
    """The one vivid colour that covers most of the masked pixels, if there is one."""
    bounds = mask.getbbox()
    if bounds is None:
        return None
    inside = np.asarray(mask.crop(bounds)) > 0
    hue, saturation, brightness = map(np.asarray, image.crop(bounds).convert("HSV").split())
    vivid = inside & (saturation >= 120)
    hue, brightness, pixels = hue[vivid], brightness[vivid], np.count_nonzero(inside)
    for colour, (start, end) in HUES.items():
        in_hue = (np.arange(256) * 360 / 255 - start) % 360 <= end - start
        if np.count_nonzero(in_hue[hue] & (brightness >= LEAST_BRIGHTNESS.get(colour, 80))) / pixels >= 0.6:
            return colour
    return None
