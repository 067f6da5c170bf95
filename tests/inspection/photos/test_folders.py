import os

import pytest
from PIL import ExifTags, Image

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import Upload, open_picture, read_header
from sightcheck.inspection.photos import open_photos, opening


@pytest.fixture
def put(tmp_path, photo):
    def write(name, content=None):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        photo(0).save(path) if content is None else path.write_bytes(content)
        return path

    return write


def test_a_cameras_folders_give_each_photo_once_in_counting_order(tmp_path, put):
    names = ["2.JPG", "10.jpeg", "east/1.Png", "east/IMG.HEIC", "west/1.Png"]
    for name in names:
        put(name)
    for litter in ("._2.JPG", ".DS_Store", "Thumbs.db", "LICENSE", "__MACOSX/east/1.Png"):
        put(litter, b"\0\5\x16\7")
    (tmp_path / "east/loop").symlink_to(tmp_path)
    before = sorted(tmp_path.iterdir())
    photos = open_photos(tmp_path)
    assert list(photos.items()) == [(name, tmp_path / name) for name in names]
    assert not photos.notices and sorted(tmp_path.iterdir()) == before


def test_every_file_that_is_left_out_is_named(tmp_path, put, capsys):
    whole = put("good.jpg").read_bytes()
    put("cut.jpg", whole[: len(whole) // 2]), put("empty.png", b""), put("pier.CR2", b"raw")
    put("cut.heic", put("cut.heic").read_bytes()[:-2000])
    (tmp_path / "gone.jpg").symlink_to("nowhere.jpg")
    photos, said = open_photos(tmp_path), capsys.readouterr().err
    assert list(photos) == ["good.jpg"]
    for name in ("cut.jpg", "cut.heic", "empty.png", "gone.jpg", "pier.CR2"):
        assert name in said and name in " ".join(photos.notices)


def test_a_name_that_is_no_text_can_still_be_cited(tmp_path, put):
    file = put(os.fsdecode(b"br\xfccke.jpg"))
    [(name, path)] = open_photos(tmp_path).items()
    assert name.encode().endswith(b"cke.jpg") and path == file


def test_a_bridge_names_its_photos_as_its_questions_do(tmp_path, put):
    for bridge in ("A", "B"):
        put(f"{bridge}/images/1.png"), put(f"{bridge}/report.pdf", b"%PDF")
    graph, _ = put("A/scene_graph.json", b"{}"), put("B/qa_pairs.json", b"[]")
    first, second = open_photos(tmp_path / "A"), open_photos(tmp_path / "B")
    assert list(first) == list(second) == ["1.png"] and not first.notices
    assert (first.graph_file, second.graph_file) == (graph, None)
    with pytest.raises(InputError, match="holds 2 bridges"):
        open_photos(tmp_path)


@pytest.mark.parametrize(
    ("files", "path", "message"),
    [
        ([], ".", "holds no photos"),
        ([], "typo", "no such folder or file"),
        (["a.pdf"], ".", "name its file: .*a.pdf"),
        (["a.zip"], "a.zip", "Unpack"),
        (["a.jpg"], ".", "none of its 1 photos can be read.\n.*a.jpg"),
        (["a.jpg", "b.jpg", "c.jpg"], ".", "holds 3 photos, and the limit is 2"),
    ],
)
def test_a_path_without_usable_photos_says_why(tmp_path, put, monkeypatch, files, path, message):
    monkeypatch.setattr(opening, "MAX_PHOTOS", 2)
    for name in files:
        put(name, b"text")
    with pytest.raises(InputError, match=message):
        open_photos(tmp_path / path)


def test_a_turned_heic_photo_is_turned_once(tmp_path, photo):
    exif, path = Image.Exif(), tmp_path / "a.heic"
    exif[ExifTags.Base.Orientation] = 6
    photo(0).rotate(90, expand=True).save(path, exif=exif.tobytes())
    for source in (path, Upload("a.heic", path.read_bytes())):
        opened = open_picture(source)
        assert opened.size == read_header(source)[0] == (160, 120)
        assert opened.getpixel((8, 8))[0] > 200


def test_a_large_jpeg_is_decoded_small_only_on_request(tmp_path):
    exif, path = Image.Exif(), tmp_path / "a.jpg"
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (1600, 1200)).save(path, exif=exif)
    assert open_picture(path, at_least=256).size == (300, 400)
    assert open_picture(path).size == (1200, 1600)


def test_a_photo_is_checked_again_only_when_it_has_changed(tmp_path, photo, monkeypatch):
    (site := tmp_path / "site").mkdir()
    for name in ("a.jpg", "b.jpg"):
        photo(0).save(site / name)
    open_photos(site, tmp_path / "cache")
    checked, check = [], opening.check_picture
    monkeypatch.setattr(opening, "check_picture", lambda file: checked.append(file.name) or check(file))
    (site / "b.jpg").write_bytes((site / "a.jpg").read_bytes()[:900])
    for _ in range(2):
        photos = open_photos(site, tmp_path / "cache")
        assert list(photos) == ["a.jpg"] and "b.jpg" in photos.notices[0]
    assert checked == ["b.jpg"] * 2
