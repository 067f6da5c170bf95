import os
from pathlib import Path

import pytest

from sightcheck.core.errors import InputError
from sightcheck.core.reading.text import MAX_FILE_BYTES
from sightcheck.data.readers import read_source


@pytest.mark.parametrize(
    ("name", "format_name", "photos", "things"),
    [("coco", "COCO", 123, 1117), ("voc-bccd", "Pascal VOC", 364, 4888), ("yolo", "YOLO", 53, 354)],
)
def test_public_sets_are_read_whole(shared_data, name, format_name, photos, things):
    source = read_source(shared_data / name)
    assert (source.name, source.format, source.problems) == (name, format_name, [])
    assert (len(source.photos), sum(len(photo.things) for photo in source.photos)) == (photos, things)


def test_a_folder_gives_its_labels_and_its_claims_and_ignores_the_rest(put, tmp_path, monkeypatch):
    put("a.jpg"), put("a.txt", "0 .5 .5 .2 .2"), put("classes.txt", "cat")
    put("claims.csv", "image,claim,label\na.jpg,A cat.,yes"), put("credits.csv", "file,licence\na.jpg,MIT")
    put("._a.txt", "junk"), put("__MACOSX/a.txt", "junk"), put("notes.json", {"text": "hello"})
    put("built/summary.json", {}), put("built/train.parquet", "an earlier build")
    (tmp_path / "loop").symlink_to(tmp_path)
    monkeypatch.chdir(tmp_path)
    source = read_source(Path())
    assert (source.format, len(source.photos), len(source.claims), source.problems) == (
        "YOLO and table",
        1,
        1,
        [],
    )


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent", "no such file or folder"), ("claims.xlsx", "Save the sheet as CSV"), ("", "no labels found")],
)
def test_what_cannot_be_a_source_says_why(put, tmp_path, name, cause):
    put("claims.xlsx", "PK"), put("a.jpg")
    with pytest.raises(InputError, match=cause):
        read_source(tmp_path / name)


def test_other_encodings_and_huge_files_are_refused(tmp_path):
    file = tmp_path / "claims.csv"
    file.write_text("image,claim,label\na.jpg,A café.,yes", encoding="cp1252")
    with pytest.raises(InputError, match="Save the file as UTF-8"):
        read_source(file)
    os.truncate(file, MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 1024 MiB"):
        read_source(file)
