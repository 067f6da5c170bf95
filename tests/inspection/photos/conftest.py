import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def photo():
    """Noise, as no logo is, with a red corner at the top left that shows which way up it is."""

    def make(seed, size=(160, 120)):
        pixels = np.random.default_rng(seed).integers(0, 120, (size[1], size[0], 3), dtype=np.uint8)
        pixels[:32, :32] = (255, 0, 0)
        return Image.fromarray(pixels)

    return make
