import os

import torch
from PIL import Image

from sightcheck.models.feature_cache import FeatureCache

PICTURES = [Image.new("L", (4, 4), shade) for shade in range(12)]


def opened(folder, encoded, **limits):
    def encode(pictures):
        encoded.extend(pictures)
        return [torch.full((250,), float(picture.getpixel((0, 0)))) for picture in pictures]

    return FeatureCache(encode, "recipe", folder, **limits)


def test_a_bounded_folder_loses_what_was_unused_longest(tmp_path):
    encoded = []
    for picture in PICTURES:
        for file in tmp_path.glob("*/*"):
            os.utime(file, (0, file.stat().st_mtime - 10))
        opened(tmp_path, encoded, disk_bytes=5000).get([PICTURES[0], picture])
    assert encoded == PICTURES
    assert 2000 < sum(file.stat().st_size for file in tmp_path.glob("*/*")) <= 5000


def test_features_are_given_where_they_cannot_be_kept(tmp_path):
    (tmp_path / "taken").touch()
    cache = opened(tmp_path / "taken", [], disk_bytes=5000, memory_bytes=10)
    assert cache.get(PICTURES[3:4])[0][0] == 3
