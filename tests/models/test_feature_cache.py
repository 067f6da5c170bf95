import os
from types import SimpleNamespace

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
    cache = opened(tmp_path / "taken", [], memory_bytes=10)
    assert cache.get(PICTURES[3:4])[0][0] == 3


def test_a_damaged_file_is_made_again(tmp_path):
    opened(tmp_path, []).fill(PICTURES[1:3])
    cut, emptied = tmp_path.glob("*/*")
    cut.write_bytes(cut.read_bytes()[:-4])
    emptied.write_bytes(b"")
    encoded = []
    for _ in range(2):
        assert [features[-1] for features in opened(tmp_path, encoded).get(PICTURES[1:3])] == [1, 2]
    assert encoded == PICTURES[1:3]


def test_it_leaves_room_on_a_small_disk_and_deletes_only_its_own(tmp_path, monkeypatch, capsys):
    def held():
        return sum(file.stat().st_size for file in tmp_path.glob("*/*"))

    (theirs := tmp_path / "models" / "weights.safetensors").parent.mkdir()
    theirs.touch()
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=8000 - held()))
    opened(tmp_path, []).fill(PICTURES)
    assert 4000 < held() <= 6000
    assert theirs.exists()
    assert capsys.readouterr().err.count("nearly full") == 1
