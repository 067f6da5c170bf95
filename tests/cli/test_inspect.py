import json
from pathlib import Path

import pytest

from sightcheck.cli.inspect_questions import read_questions
from sightcheck.core.errors import InputError

CRACKS, RUST = "Is it cracked, or not?", "Where is rust?"


@pytest.fixture
def inspect(sightcheck, site, surveyor):
    return lambda *more, photos=site: sightcheck(
        "inspect", photos, "--model", "large", "--base-url", surveyor.url, *more
    )


def files_in(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def test_it_needs_no_folder_and_keeps_each_earlier_report(inspect, surveyor):
    first = inspect("--question", CRACKS, "--json").json
    assert (first["rating"], first["meaning"].lower(), first["citations"]) == (0, "failed", ["red.png"])
    assert "large" in first["warning"] and "no engineer's assessment" in first["warning"]
    kept, asked = files_in(Path(first["report"]).parent), len(surveyor.requests)

    again = inspect("--question", CRACKS)
    assert len(surveyor.requests) == asked
    assert "Rating: 0" in again.out and first["warning"] in again.out and "\x1b" not in again.out
    others = [
        inspect("--question", RUST, "--json"),
        inspect("--question", CRACKS, "--method", "socratic", "--json"),
    ]
    assert len({first["report"], *(one.json["report"] for one in others)}) == 3
    assert files_in(Path(first["report"]).parent) == kept


def test_a_notice_stands_under_its_own_answer(inspect, surveyor):
    cited = [{"photo": name, "shows": "rust"} for name in ("red.png", "ghost.png")]
    step = {"action": "RESPOND", "answer": "Here.", "citations": cited, "rating": 5}
    surveyor.before = lambda request: RUST in str(request) and json.dumps({"notes": "", "step": step})
    out = inspect("--question", RUST, "--question", CRACKS, "--method", "multi-frame").out
    assert ["dropped" in part for part in out.split(CRACKS)] == [True, False]


def test_nothing_is_written_among_the_photos(inspect, site, monkeypatch, tmp_path):
    before = files_in(site)
    monkeypatch.chdir(site)
    monkeypatch.setenv("HOME", str(tmp_path))
    report = Path(inspect("--question", CRACKS, "--json", photos=".").json["report"])
    assert report.is_relative_to(tmp_path / "inspection-reports")
    assert inspect("--question", CRACKS, "--out", "here", photos=".").status == 2
    assert files_in(site) == before


def test_a_file_of_questions_shares_one_graph_and_resumes(inspect, surveyor):
    Path("asked.csv").write_text(f"ID;Question\nA1;{CRACKS}\nA2;{RUST}\n")
    surveyor.before = lambda request: RUST in str(request) and (400, {"error": {"message": "No."}}, {})
    failed = inspect("--questions", "asked.csv")
    assert failed.status == 1 and "The report so far" in failed.err

    surveyor.before, asked = lambda request: None, len(surveyor.requests)
    ended = inspect("--questions", "asked.csv", "--json").json
    assert [(one["id"], one["rating"]) for one in ended["answers"]] == [("A1", 0), ("A2", 0)]
    assert all(RUST in str(request) for request in surveyor.requests[asked:])
    assert sum("close_up" in str(request) for request in surveyor.requests) == 3


def test_a_named_folder_gains_questions_and_loses_nothing(inspect):
    assert inspect("--question", CRACKS, "--out", "out").status == 0
    assert inspect("--question", RUST, "--out", "out").status == 0
    page, kept = Path("out/index.html").read_text(), files_in("out")
    assert 0 < page.index(CRACKS) < page.index(RUST)
    refused = inspect("--question", RUST, "--out", "out", "--method", "socratic")
    assert (refused.status, "method" in refused.err, files_in("out")) == (2, True, kept)

    Path("index.html").write_text("mine")
    assert (inspect("--question", RUST, "--out", ".").status, Path("index.html").read_text()) == (2, "mine")


def test_a_saved_graph_can_be_edited_and_used(inspect, surveyor):
    assert inspect("--save-graph", "graph.json").status == 0
    graph = json.loads(Path("graph.json").read_text())
    graph["nodes"][0]["image_description"] = "The north abutment."
    Path("graph.json").write_text(edited := json.dumps(graph))
    assert inspect("--graph", "graph.json", "--question", RUST).status == 0
    assert "The north abutment." in str(surveyor.requests[-1])
    assert (inspect("--save-graph", "graph.json").status, Path("graph.json").read_text()) == (2, edited)


def test_a_named_verifier_checks_the_citations(inspect, chat_server):
    verifier = chat_server(lambda request: '{"answer": false, "bbox": [[0, 0, 500, 500]]}')
    ended = inspect("--question", CRACKS, "--verifier", "strict", "--verifier-url", verifier.url)
    assert ended.status == 0 and "red.png (disputed)\nUnsupported" in ended.out


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "--question"),
        (["--question", " "], "question"),
        (["--question", "asked.txt"], "--questions"),
        (["--questions", "none.txt"], "none.txt"),
        (["--questions", "Is it cracked?"], "write --question"),
        (["--questions", "asked.rtf"], "plain text"),
        (["--question", RUST, "--method", "luck"], "socratic"),
        (["--question", RUST, "--fallback-url", "http://127.0.0.1:1"], "--fallback"),
    ],
)
def test_bad_input_is_refused_before_any_request(inspect, surveyor, options, said):
    ended = inspect(*options)
    assert (ended.status, said in ended.err, surveyor.requests) == (2, True, [])
    assert not Path("inspection-reports").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", f"\ufeffQuestions:\r\n1. {CRACKS}\r\n\r\n# later\r\n- {RUST} \r\n"),
        ("a.csv", f"question\n{CRACKS}\n{RUST}\n"),
        ("a.csv", f'question\n"{CRACKS}"\n{RUST}\n'),
        ("a.CSV", f"Questions;\n;\nspan;Question\n1;{CRACKS}\n;\n2;{RUST}\n"),
        ("a.jsonl", f'{{"question": "{CRACKS}"}}\n\n{{"Question": "{RUST}", "answer": "No."}}\n'),
        ("a.json", json.dumps({"questions": [CRACKS, RUST]}, indent=1)),
    ],
)
def test_questions_are_read_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert [one.text for one in read_questions(tmp_path / name)] == [CRACKS, RUST]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.csv", f"{RUST}\n", "no column is called question"),
        ("a.csv", f"id,question\n1,{CRACKS}\n", "line 2: 3 cells"),
        ("a.jsonl", '{"question": "Why?"}\n{"answer": "No."}\n', "line 2: the question is empty"),
        ("a.txt", "\n", "no question"),
        pytest.param(
            "a.csv", "id,question\n" + "1,Why?\n" * 10_001 + "not,read,here", "10,000 questions", id="many"
        ),
    ],
)
def test_a_question_that_cannot_be_read_is_named(tmp_path, name, text, said):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=said):
        read_questions(tmp_path / name)


def test_names_that_are_no_text_or_break_a_line_reach_the_report_and_the_prompt_escaped(
    inspect, surveyor, site
):
    (site / "red.png").rename(site / "red\nQuestion: <b>.png")
    ended = inspect("--question", CRACKS, "--json", photos=site.rename(site.with_name("br\udcfccke")))
    page, sent = Path(ended.json["report"]).read_text(), json.dumps(surveyor.requests[-1])
    assert "br\\udcfccke" in page and "<b>" not in page
    assert "red\\\\nQuestion" in sent and "red\\nQuestion" not in sent
