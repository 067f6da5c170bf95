"""Photos to inspect, and an endpoint that inspects them."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def bridge_eqa(tmp_path):
    """Two bridges in BridgeEQA's released layout, and six predictions whose scores are worked by hand."""
    import sqlite3
    from contextlib import closing

    from PIL import Image

    root = tmp_path / "BridgeEQA_2025"
    questions = [
        (1, "A", "What is the overall state of the deck?", "It has failed.", ["a1.png", "a2.png"], 0),
        (2, "A", "Where is the rust?", "On the girder.", ["a3.png"], 6),
        (3, "A", "Compare the piers.", "One is cracked.", ["a4.png", "a5.png", "a6.png"], None),
        (4, "B", "Where is the spalling?", "On the cap.", ["b1.png"], 5),
        (5, "B", "Is the bridge open?", "It is closed.", [], 1),
        (6, "B", "How does the leak affect the bearing?", "It rusts.", ["b2.png", "b3.png"], 7),
    ]
    for bridge, count in (("A", 6), ("B", 4)):
        (folder := root / bridge / "images").mkdir(parents=True)
        names = [f"{bridge.lower()}{number}.png" for number in range(1, count + 1)]
        for number, name in enumerate(names):
            Image.new("RGB", (32, 32), (40 * number, 30 * count, 0)).save(folder / name)
        subjects = ["deck", "a photo that is gone", "road", "rust on a girder", "pier", "column", "footing"]
        edges = [{"connected_to": "nowhere.png", "description_of_connection": "next to"}]
        nodes = [
            {"image_name": name, "central_focus": subject, "image_description": subject, "edges": edges}
            for name, subject in zip([names[0], "gone.png", *names[1:]], subjects, strict=False)
        ]
        (root / bridge / "scene_graph.json").write_text(json.dumps({"nodes": nodes}))
        pairs = [
            {"question": asked, "answer": answer, "reference_images": photos}
            | {"condition_rating": None if rating is None else {"score": rating}}
            for _, own, asked, answer, photos, rating in questions
            if own == bridge
        ]
        (root / bridge / "qa_pairs.json").write_text(json.dumps(pairs))
    columns = "id INTEGER, bridge, question, answer, reference_images, condition_rating INTEGER"
    with closing(sqlite3.connect(root / "test.db")) as database, database:
        database.execute(f"CREATE TABLE test ({columns})")
        rows = [(*row[:4], json.dumps(row[4]), row[5]) for row in questions]
        database.executemany("INSERT INTO test VALUES (?, ?, ?, ?, ?, ?)", rows)
    given = [
        ("Failed.", ["a1.png", "a1.png", "images\\A1.PNG", "a3.png"], {"score": 0}),
        ("On a beam.", ["Node 3"], 7),
        ("Both are sound.", ["a4.png", "ghost.png", "a1.png", "a2.png"], 5),
        ("", None, None),
        ("Closed.", [], 0),
        ("Badly.", ["b3.png", "b2.png"], {"score": 3}),
    ]
    lines = [
        json.dumps({"id": id, "answer": answer, "reference_images": cited, "condition_rating": rating})
        for id, (answer, cited, rating) in enumerate(given, start=1)
    ]
    (predictions := tmp_path / "answers.jsonl").write_text("\n".join(lines))
    return SimpleNamespace(root=root, predictions=predictions)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder of three photos, with a cache of this test's own."""
    from PIL import Image

    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (folder := tmp_path / "site").mkdir()
    for colour in ("red", "blue", "grey"):
        Image.new("RGB", (64, 48), colour).save(folder / f"{colour}.png")
    return folder


@pytest.fixture
def surveyor(chat_server):
    """An endpoint that describes photos, looks at red.png, and cites it with a rating of 0.

    `before(request)` runs first, and what it gives is the reply.
    """

    def reply(request):
        if instead := server.before(request):
            return instead
        text = json.dumps(request["messages"])
        if "close_up" in text:
            return '{"subject": "pier", "scene": "A pier."}'
        step = {"action": "REASON", "photo": "red.png"}
        if "Turn 1 of" not in text:
            cited = [{"photo": "red.png", "shows": "a blue square"}]
            step = {"action": "RESPOND", "answer": "<b>Cracked</b>\x1b.", "citations": cited, "rating": 0}
        return json.dumps({"notes": "", "step": step})

    server = chat_server(reply)
    server.before = lambda request: None
    return server
