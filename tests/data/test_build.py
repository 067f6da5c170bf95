import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps

from sightcheck.core.errors import InputError
from sightcheck.core.regions import in_pixels
from sightcheck.core.sample_files import read_samples
from sightcheck.core.samples import SPLITS
from sightcheck.core.sections.data import BuildParams
from sightcheck.data.build import build_samples
from sightcheck.data.validation import validate


def blotches(number, size=(96, 64)):
    """A picture unlike any other, with no pure red in it."""
    cells = np.random.default_rng(number).integers(0, 160, (6, 6, 3), dtype=np.uint8)
    return Image.fromarray(cells).resize(size, Image.Resampling.BILINEAR)


def add_photo(folder, name, image, left):
    """A photo with a red ball, labelled in YOLO's way."""
    (folder / "labels").mkdir(parents=True, exist_ok=True)
    (folder / "images").mkdir(exist_ok=True)
    (folder / "data.yaml").write_text("names: [ball, Traffic_cone]\n")
    x, (width, height) = 0.18 if left else 0.82, image.size
    image.paste(
        "red", [round(n) for n in ((x - 0.12) * width, 0.35 * height, (x + 0.12) * width, 0.65 * height)]
    )
    image.save(folder / "images" / f"{name}.png")
    (folder / "labels" / f"{name}.txt").write_text(f"0 {x} 0.5 0.24 0.3\n")


@pytest.fixture
def photos(tmp_path):
    for number in range(40):
        add_photo(tmp_path / "photos", number, blotches(number), left=number % 2)
    return tmp_path / "photos"


def write_table(folder, rows):
    folder.mkdir(exist_ok=True)
    for name in {row[0] for row in rows}:
        blotches(int(name.removesuffix(".png"))).save(folder / name)
    with (folder / "claims.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("image", "claim", "label", "group")[: len(rows[0])], *rows])
    return folder / "claims.csv"


def twin_rows(count=40):
    return [
        (f"{n}.png", f"  claim {n}, {label}!".strip(), label) for n in range(count) for label in (True, False)
    ]


def build(source, out, seed=0, **settings):
    summary = build_samples(BuildParams(sources=(str(source),), **settings), out, seed)
    return summary, {split: read_samples(out / f"{split}.parquet") for split in SPLITS}


def splits_by_group(splits):
    return {sample.group: split for split, samples in splits.items() for sample in samples}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_same_seed_gives_the_same_bytes(photos, tmp_path):
    params = BuildParams(sources=("generated", str(photos)), scenes=10)
    for name, seed in (("first", 1), ("second", 1), ("other", 2)):
        build_samples(params, tmp_path / name, seed)
    assert contents(tmp_path / "first") == contents(tmp_path / "second") != contents(tmp_path / "other")


def test_new_photos_and_a_new_seed_move_no_photo(photos, tmp_path):
    before = splits_by_group(build(photos, tmp_path / "out")[1])
    for number in range(100, 120):
        add_photo(photos, f"0{number}", blotches(number), left=number % 2)
    after = splits_by_group(build(photos, tmp_path / "out", seed=5)[1])
    assert len(before) == 40
    assert before.items() < after.items()


def test_the_folder_travels_with_small_pictures_and_no_spare_ones(photos, tmp_path):
    add_photo(photos, "large", blotches(99, (2000, 1000)), left=True)
    build(photos, tmp_path / "out", pictures_per_photo=1)
    shutil.rmtree(photos)
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    samples = [sample for split in SPLITS for sample in read_samples(moved / f"{split}.parquet")]
    assert {sample.images[0] for sample in samples} == set((moved / "images").iterdir())
    sizes = set()
    for sample in samples:
        with Image.open(sample.images[0]) as image:
            sizes.add(image.size)
            assert image.getpixel(tuple(in_pixels(sample.subject[0].centre, image.size)))[0] > 220
    assert sizes == {(96, 64), (768, 384)}


def test_a_broken_photo_is_set_aside_and_listed(photos, tmp_path):
    broken = photos / "images" / "7.png"
    broken.write_bytes(broken.read_bytes()[:200])
    summary, splits = build(photos, tmp_path / "out")
    [problem] = json.loads((tmp_path / "out" / "summary.json").read_text())["set_aside"]
    assert problem["place"] == str(broken)
    assert "cannot be read" in problem["cause"]
    assert "7.png" in str(summary)
    assert len(splits_by_group(splits)) == 39


def test_near_duplicates_stay_only_in_the_most_guarded_split(photos, tmp_path):
    plain = build(photos, tmp_path / "out")[0].splits
    for number in range(24):
        copy = blotches(500, (120 + 3 * number, 80 + 2 * number))
        add_photo(photos, f"copy{number}", ImageOps.mirror(copy) if number % 2 else copy, left=number % 2)
    summary, _ = build(photos, tmp_path / "out")
    gained = {split: summary.splits[split].groups - plain[split].groups for split in SPLITS}
    assert gained == {"train": 0, "val": 0, "test": 24 - len(summary.set_aside)}
    assert all("near-duplicate" in problem.cause for problem in summary.set_aside)
    assert "build.duplicate_similarity" in str(summary)


def test_a_photo_given_twice_is_used_once(photos, tmp_path):
    add_photo(photos, "again", blotches(3), left=True)
    [problem] = build(photos, tmp_path / "out")[0].set_aside
    assert "the same picture as" in problem.cause


def test_classes_take_their_spoken_names(photos, tmp_path):
    _, splits = build(photos, tmp_path / "out", class_names={"ball": "cricket ball"})
    assert all("cricket ball" in sample.claim.lower() for sample in splits["train"])


def test_counts_are_made_only_for_complete_classes(photos, tmp_path):
    summary, _ = build(photos, tmp_path / "out")
    assert "count" not in summary.splits["train"].kinds
    assert "build.complete_classes" in str(summary)
    assert "count" in build(photos, tmp_path / "out", complete_classes=("*",))[0].splits["train"].kinds


@pytest.mark.parametrize("settings", [{"complete_classes": ("bal",)}, {"class_names": {"Ball": "orb"}}])
def test_an_unknown_class_is_refused_with_a_suggestion(photos, tmp_path, settings):
    with pytest.raises(InputError, match="Did you mean 'ball'"):
        build(photos, tmp_path / "out", **settings)


def test_an_empty_split_is_refused_and_the_earlier_build_stays(photos, tmp_path):
    build(photos, tmp_path / "out")
    earlier = contents(tmp_path / "out")
    add_photo(tmp_path / "few", "only", blotches(0), left=True)
    with pytest.raises(InputError, match=r"no samples for .* Add photos"):
        build(tmp_path / "few", tmp_path / "out")
    assert contents(tmp_path / "out") == earlier
    assert not list(tmp_path.glob(".*"))


@pytest.mark.parametrize("name", ["notes.txt", "summary.json", "train.parquet"])
def test_a_folder_that_no_build_wrote_is_not_replaced(photos, tmp_path, name):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        build(photos, tmp_path / "out")
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_a_build_inside_its_source_can_be_repeated(photos):
    summary, _ = build(photos, photos / "out")
    assert summary.photo_folders == {photos / "images"}
    assert build(photos, photos / "out")[0] == summary


def test_a_build_does_not_replace_its_own_source(photos, tmp_path):
    build(photos, tmp_path / "out")
    with pytest.raises(InputError, match="would replace the source"):
        build(tmp_path / "out" / "train.parquet", tmp_path / "out")


def test_given_rows_keep_their_words_and_are_balanced(tmp_path):
    rows = twin_rows() + [(f"{n}.png", "One more.", True) for n in range(9)]
    summary, splits = build(write_table(tmp_path / "table", rows), tmp_path / "out")
    assert summary.dropped_for_balance == 9
    for samples in splits.values():
        assert sum(sample.label for sample in samples) * 2 == len(samples)
        assert {(sample.claim, sample.label) for sample in samples} <= {row[1:] for row in rows}


def test_given_rows_that_share_a_group_or_a_picture_share_a_split(tmp_path):
    rows = [(*row, f"site {index // 4}") for index, row in enumerate(twin_rows(80))]
    rows += [("0.png", f"Seen from both, {label}.", label, "site 39") for label in (True, False)]
    _, splits = build(write_table(tmp_path / "table", rows), tmp_path / "out")
    groups = splits_by_group(splits)
    assert set(groups) == {f"site {n}" for n in range(39)}
    assert all(groups[sample.group] == split for split in SPLITS for sample in splits[split])


def test_rows_that_another_table_repeats_or_contradicts_are_listed(tmp_path):
    rows = twin_rows()
    tables = write_table(tmp_path / "a", rows), write_table(tmp_path / "b", [rows[0], (*rows[2][:2], False)])
    summary = build_samples(BuildParams(sources=tuple(map(str, tables))), tmp_path / "out", seed=0)
    causes = sorted(problem.cause for problem in summary.set_aside)
    assert [cause.split()[0] for cause in causes] == ["repeats", "the", "the"]
    assert all("other label" in cause for cause in causes[1:])


@pytest.mark.parametrize(("name", "kinds"), [("voc-bccd", 4), ("coco", 6), ("yolo", 4)])
def test_real_sets_give_samples_that_pass_validation(shared_data, tmp_path, name, kinds):
    summary, _ = build(shared_data / name, tmp_path / "out")
    assert len(summary.splits["train"].kinds) == kinds
    assert validate(tmp_path / "out", None).passed


def test_roboflows_copies_of_a_photo_share_a_group_and_a_split(tmp_path):
    names = [f"{number // 2}_jpg.rf.{number:032x}" for number in range(60)]
    for number, name in enumerate(names):
        add_photo(tmp_path / "set", name, blotches(number), left=number % 2)
    rows = (f"{name}.png,Claim {name} {label},{label}" for name in names for label in (True, False))
    (tmp_path / "set" / "claims.csv").write_text("\n".join(["image,claim,label", *rows]))

    _, splits = build(tmp_path / "set", tmp_path / "out", pictures_per_photo=1)

    placed = {(sample.group, split) for split, samples in splits.items() for sample in samples}
    assert sorted(group for group, _ in placed) == sorted(f"roboflow:{number}" for number in range(30))
    assert {sample.kind for sample in splits["train"]} > {"given"}
