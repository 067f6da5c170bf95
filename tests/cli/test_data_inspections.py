import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sightcheck.inspection.photos import open_photos
from sightcheck.inspection.world import is_generated, write_inspections


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_it_writes_bridgeeqas_layout_and_the_same_seed_gives_the_same_bytes(sightcheck, tmp_path):
    told = sightcheck("data", "inspections", "--out", "out", "--structures", 1, "--seed", 1, "--json").json
    (bridge,) = Path("out").glob("BridgeInspRpt-*")
    names = {file.name for file in (bridge / "images").iterdir()}
    report = open_photos(bridge / f"{bridge.name}.pdf", cache=tmp_path / "cache")
    assert len(names) == len(report) == told["photos"] == 48
    with closing(sqlite3.connect("out/test.db")) as database:
        rows = database.execute(
            "SELECT bridge, question, reference_images, condition_rating FROM test"
        ).fetchall()
    pairs = json.loads((bridge / "qa_pairs.json").read_text())
    assert len(rows) == told["questions"] == 18
    for (name, question, references, rating), pair in zip(rows, pairs, strict=True):
        assert (name, question, json.loads(references)) == (
            bridge.name,
            pair["question"],
            pair["reference_images"],
        )
        assert pair["condition_rating"] == (None if rating is None else {"score": rating})
        assert set(pair["reference_images"]) <= names
    assert 0 in [rating for *_, rating in rows]
    assert (is_generated(Path("out")), is_generated(bridge)) == (True, False)

    write_inspections(Path("again"), 1, seed=1)
    assert contents(Path("again")) == contents(Path("out"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out", "mine"], "new or empty folder"),
        (["--out", "mine/photo.jpg"], "new or empty folder"),
        (["--out", "new", "--structures", 0], "from 1 to 1,000"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_lost(sightcheck, arguments, cause):
    Path("mine").mkdir()
    Path("mine/photo.jpg").write_text("my photo")
    ended = sightcheck("data", "inspections", *arguments)
    assert (ended.status, contents(Path())) == (2, {Path("mine/photo.jpg"): b"my photo"})
    assert cause in ended.err
