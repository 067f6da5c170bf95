import csv
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image

from sightcheck.core.errors import InputError
from sightcheck.core.regions import Box
from sightcheck.core.sample_files import read_samples
from sightcheck.core.samples import SPLITS
from sightcheck.core.sections.data import BuildParams
from sightcheck.data import corrections as storing
from sightcheck.data.build import build_samples
from sightcheck.data.corrections import StorageError, read_corrections, store_correction
from sightcheck.data.validation import validate

BOX = Box(0.1, 0.2, 0.5, 0.6)


def blotches(number):
    cells = np.random.default_rng(number).integers(0, 256, (6, 6, 3), dtype=np.uint8)
    return Image.fromarray(cells).resize((96, 64), Image.Resampling.BILINEAR)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "corrections").mkdir()
    return tmp_path / "corrections"


@pytest.fixture
def build(tmp_path, folder):
    """Builds a table with a true and a false claim on each of the first photos, and the corrections."""

    def run(photos=30, more=(), corrections=folder):
        (table := tmp_path / "table").mkdir(exist_ok=True)
        rows = [("image", "claim", "label")]
        for number in range(photos):
            blotches(number).save(table / f"{number}.png")
            rows += [(f"{number}.png", f"Claim {2 * number + side}.", (number + side) % 2) for side in (0, 1)]
        with (table / "claims.csv").open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        params = BuildParams(sources=(str(table), *map(str, more)), val_share=0.25, test_share=0.25)
        summary = build_samples(params, tmp_path / "out", 0, corrections)
        return summary, {split: read_samples(tmp_path / "out" / f"{split}.parquet") for split in SPLITS}

    return run


def corrected(samples):
    return [sample for sample in samples if sample.source == "corrections"]


def number_of(sample):
    return int(sample.claim.removeprefix("Claim ").rstrip(".")) // 2


def test_a_stored_photo_is_upright_and_keeps_no_tags_and_git_does_not_take_it(folder, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAreaInformation] = b"my street"
    blotches(0).save(photo := tmp_path / "photo.jpg", exif=exif, comment="my name")
    assert b"my street" in photo.read_bytes()
    store_correction(folder, [photo], "A claim.", False, [BOX], "3")
    [stored] = (folder / "pictures").iterdir()
    assert Image.open(stored).size == (64, 96)
    assert not any(word in stored.read_bytes() for word in (b"my street", b"my name", b"Exif"))
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["git", "status", "--short"], cwd=tmp_path) == b"?? photo.jpg\n"


def test_writers_at_once_lose_nothing_and_the_latest_word_wins(folder):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: store_correction(folder, [blotches(0)], f"Claim {n % 12}.", True), range(24)))
    store_correction(folder, [blotches(0)], " Claim 5. ", False, [BOX], "7")
    found, problems = read_corrections([folder])
    newest, *others = found.values()
    assert (newest.claim, newest.label, newest.boxes, newest.model_version) == (
        "Claim 5.",
        False,
        (BOX,),
        "7",
    )
    assert (len(others), problems) == (11, [])


def test_a_full_folder_takes_nothing_new_but_lets_a_correction_be_changed(folder, monkeypatch):
    monkeypatch.setattr(storing, "MOST_BYTES", 12_000)
    store_correction(folder, [blotches(0)], "A claim.", True)
    with pytest.raises(StorageError, match="its limit"):
        store_correction(folder, [blotches(1)], "A claim.", True)
    store_correction(folder, [blotches(0)], "A claim.", False)
    assert [one.label for one in read_corrections([folder])[0].values()] == [False]
    assert len(list((folder / "pictures").iterdir())) == 1


def test_a_folder_of_other_things_is_left_alone(folder):
    (folder / "claims.csv").touch()
    with pytest.raises(StorageError, match="holds other files"):
        store_correction(folder, [blotches(0)], "A claim.", True)
    assert [path.name for path in folder.iterdir()] == ["claims.csv"]


def test_no_corrections_change_nothing(build, folder):
    assert build(corrections=None) == build() == build(more=[folder])


def test_a_handful_with_one_label_all_go_to_training_and_pass_the_gate(build, folder, tmp_path):
    _, before = build()
    for number in range(9):
        store_correction(folder, [blotches(100 + number)], "There is a dog.", False, [BOX] * (number % 2))
    summary, after = build()
    assert sorted(sample.boxes != () for sample in corrected(after["train"])) == [False] * 5 + [True] * 4
    assert (after["val"], after["test"], summary.set_aside) == (before["val"], before["test"], [])
    assert validate(tmp_path / "out").passed
    assert build(more=[folder], corrections=None)[1] == build(more=[folder])[1] == after


def test_a_flood_with_one_label_keeps_the_newest_and_the_balance(build, folder):
    for number in range(30):
        store_correction(folder, [blotches(100)], f"Flood {number}.", True)
    summary, splits = build()
    kept = {sample.claim for sample in corrected(splits["train"])}
    assert "Flood 29." in kept and "Flood 0." not in kept
    assert len(kept) + len(summary.set_aside) == 30
    assert 0.5 < np.mean([sample.label for sample in splits["train"]]) < 0.6


def test_a_correction_overrules_a_training_row(build, folder, tmp_path):
    row = build()[1]["train"][0]
    store_correction(folder, [tmp_path / f"table/{number_of(row)}.png"], row.claim, not row.label)
    [now] = [sample for sample in build()[1]["train"] if sample.id == row.id]
    assert (now.label, now.group) == (not row.label, row.group)


@pytest.mark.parametrize("split", ["val", "test"])
def test_a_held_out_photo_is_set_aside_even_when_it_arrives_later(split, build, folder):
    late = max(map(number_of, build(photos=50)[1][split]))
    copy = blotches(late).transpose(Image.Transpose.FLIP_LEFT_RIGHT).resize((192, 128))
    store_correction(folder, [copy], "A claim.", True)
    assert len(corrected(build(photos=late)[1]["train"])) == 1
    summary, splits = build(photos=50)
    assert not any(map(corrected, splits.values()))
    assert [f"in the {split} split" in problem.cause for problem in summary.set_aside] == [True]


def test_a_generated_test_picture_is_set_aside(folder, tmp_path):
    params = BuildParams(scenes=9)
    build_samples(params, tmp_path / "out", 0)
    store_correction(folder, read_samples(tmp_path / "out/test.parquet")[0].images, "A claim.", True)
    [problem] = build_samples(params, tmp_path / "out", 0, folder).set_aside
    assert "in the test split" in problem.cause


def test_damaged_corrections_are_reported_and_a_newer_format_is_refused(build, folder):
    stored = [store_correction(folder, [blotches(100 + number)], "A claim.", True) for number in range(3)]
    (folder / "pictures" / stored[0].pictures[0]).unlink()
    (folder / "claims" / f"{stored[1].id}.json").write_text("{")
    summary, splits = build()
    assert (len(summary.set_aside), [one.id for one in corrected(splits["train"])]) == (2, [stored[2].id])
    (folder / "claims/new.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="newer sightcheck"):
        build()
