"""Generated pictures keep their label through any source, and photos never gain it."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image

from sightcheck.core.sample_files import read_samples
from sightcheck.core.samples import GENERATED, GENERATED_SOURCES, SPLITS
from sightcheck.core.sections.data import BuildParams
from sightcheck.data.build import build_samples
from sightcheck.data.readers.origins import generated_origins
from sightcheck.navigation.houses.training_views import write_training_views


def build(out, *sources, seed=0):
    params = BuildParams(sources=tuple(map(str, sources)), scenes=9, val_share=0.3, test_share=0.3, workers=1)
    summary = build_samples(params, out, seed)
    return summary, [sample for split in SPLITS for sample in read_samples(out / f"{split}.parquet")]


def write_photos(folder):
    """With a table that calls them generated, as people do the pictures of an image model."""
    folder.mkdir()
    rows = ["image,claim,label,source"]
    for number in range(20):
        cells = np.random.default_rng(number).integers(0, 255, (6, 6, 3), dtype=np.uint8)
        Image.fromarray(cells).resize((96, 64)).save(folder / f"{number}.png")
        rows += [f"{number}.png,Photo {number} is {label}.,{label},generated" for label in (True, False)]
    (folder / "claims.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A build of every generated source and of photos, whose folder is itself called `generated`."""
    root = tmp_path_factory.mktemp("mixed")
    return root / "built", build(root / "built", *GENERATED_SOURCES, write_photos(root / GENERATED))[1]


def test_photos_are_not_generated_by_their_folders_name_or_their_tables_word(mixed):
    assert {sample.source for sample in mixed[1] if sample.claim.startswith("Photo")} == {"own-generated"}


def test_a_build_given_as_a_source_keeps_each_generated_label(mixed, tmp_path):
    folder, first = mixed
    _, again = build(tmp_path / "again", folder)
    expected = {s.group: s.source if s.source in GENERATED_SOURCES else "built" for s in first}
    assert {sample.source for sample in again} == {*GENERATED_SOURCES, "built"}
    assert [sample.source for sample in again] == [expected[sample.group] for sample in again]


def test_ones_own_labels_of_generated_pictures_are_generated(mixed, tmp_path, put):
    drawn = sorted({sample.images[0] for sample in mixed[1] if sample.source == GENERATED})
    rows = [f"{path},ball,{0.05 + n % 2 * 0.65},0.3,{0.3 + n % 2 * 0.65},0.6" for n, path in enumerate(drawn)]
    labels = put("boxes.csv", "\n".join(["filename,class,xmin,ymin,xmax,ymax", *rows]))
    _, samples = build(tmp_path / "out", labels, mixed[0].parent / GENERATED)
    assert {sample.source for sample in samples if "ball" in sample.claim} == {GENERATED}


def test_a_scene_that_is_both_drawn_and_given_stays_in_one_split(mixed, tmp_path):
    summary, samples = build(tmp_path / "out", GENERATED, mixed[0])
    assert sum(counts.groups for counts in summary.splits.values()) == len({s.group for s in samples})
    assert Counter(problem.cause for problem in summary.set_aside)[
        "the source `generated` draws the same scene"
    ]


def test_views_of_generated_houses_are_generated(tmp_path):
    write_training_views(tmp_path / "views", 1, 0)
    pictures = list((tmp_path / "views/images").iterdir())
    assert pictures
    assert generated_origins(pictures) == dict.fromkeys(pictures, GENERATED)
