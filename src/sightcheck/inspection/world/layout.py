"""Generated inspections on disk, laid out as BridgeEQA is."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from random import Random
from typing import Any

from sightcheck.core.files import atomic_folder, write_json
from sightcheck.core.generated import STAMP, is_stamped, require_count, require_empty
from sightcheck.core.progress import track
from sightcheck.data.bridges.structure import build_structure
from sightcheck.data.bridges.views import plan_views, take_photo
from sightcheck.inspection.world.questions import ask_about

FORMAT_KEY, FORMAT = "sightcheck_inspections", 1
MOST_STRUCTURES = 1000
QUALITY = 88
PRINTED = time.gmtime(0)  # a PDF's dates are fixed, so that its bytes are
COLUMNS = (
    "id INTEGER PRIMARY KEY, bridge TEXT, question TEXT, answer TEXT, reference_images TEXT, "
    "condition_rating INTEGER, question_type TEXT"
)


def write_inspections(folder: Path, structures: int, seed: int) -> None:
    """A structure depends on the seed and its number alone, and none is ever a training source's."""
    require_count(structures, "structures", MOST_STRUCTURES)
    require_empty(folder)
    with atomic_folder(folder) as draft:
        rows = []
        for number in track(range(1, structures + 1), "Drawing inspections"):
            bridge = f"BridgeInspRpt-GENERATED{seed}-{number:05}"
            pairs = _write_bridge(draft / bridge, Random(f"inspection {seed} {number}"))
            rows += [_row(bridge, pair) for pair in pairs]
        _write_table(draft, "test", rows)
        _write_table(draft, "train", [])  # training draws structures of its own
        write_json(draft / STAMP, {FORMAT_KEY: FORMAT, "seed": seed, "structures": structures})


def is_generated(folder: Path) -> bool:
    return is_stamped(folder, FORMAT_KEY)


def _write_bridge(folder: Path, rng: Random) -> list[dict[str, Any]]:
    structure = build_structure(rng)
    views = {
        f"photo_{number:02}.jpg": view for number, view in enumerate(plan_views(structure, rng), start=1)
    }
    (folder / "images").mkdir(parents=True)
    first, *rest = pictures = [take_photo(structure, view)[0] for view in views.values()]
    for name, picture in zip(views, pictures, strict=True):
        picture.save(folder / "images" / name, quality=QUALITY)
    first.save(
        folder / f"{folder.name}.pdf",
        save_all=True,
        append_images=rest,
        quality=QUALITY,
        title="A generated inspection",
        creationDate=PRINTED,
        modDate=PRINTED,
    )
    for picture in pictures:  # a PDF's pages now refer to each other, which would keep their pixels in memory
        picture.close()
    pairs = [
        {
            "question": query.question,
            "answer": query.answer,
            "reference_images": query.references,
            "condition_rating": None if query.rating is None else {"score": query.rating},
            "question_type": kind,
        }
        for kind, query in ask_about(structure, views, rng)
    ]
    write_json(folder / "qa_pairs.json", pairs)
    return pairs


def _row(bridge: str, pair: dict[str, Any]) -> tuple[Any, ...]:
    references, rating = json.dumps(pair["reference_images"]), pair["condition_rating"]
    return (
        bridge,
        pair["question"],
        pair["answer"],
        references,
        rating and rating["score"],
        pair["question_type"],
    )


def _write_table(folder: Path, split: str, rows: list[tuple[Any, ...]]) -> None:
    with closing(sqlite3.connect(folder / f"{split}.db")) as database, database:
        database.execute(f"CREATE TABLE {split} ({COLUMNS})")
        database.executemany(f"INSERT INTO {split} VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)
