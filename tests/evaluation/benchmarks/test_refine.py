import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import read_json, read_json_lines, write_json, write_json_lines
from sightcheck.core.scores_log import read_scores
from sightcheck.evaluation.benchmarks import refine, refine_running
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.comparison import compare_runs
from sightcheck.refine.world import Painter, PerfectVerifier
from sightcheck.verifier.verdict import Verdict

GENERATED = Options(data="generated", limit=3, objects=2, mistake_rate=0.4, verifier="perfect")
CHECKLISTS = {
    "C-MI-001": {"Prompt": "A dog.", "Checklist": [{"question": f"Is part {n} there?"} for n in range(4)]},
    "C-MI-002": {"Prompt": "A cat.", "Checklist": [{"question": "Is part 1 there?"}]},
    "R-LR-001": {"Prompt": "A cow.", "Checklist": [{"question": "Is part 0 there?"}]},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("refine") / "run"
    return out, refine.evaluate(GENERATED, out)


@pytest.fixture
def corebench(tmp_path):
    write_json(tmp_path / "prompts.json", CHECKLISTS)
    return str(tmp_path / "prompts.json")


@pytest.fixture
def credulous(monkeypatch):
    """A verifier that passes everything, and keeps the claims that it is asked."""
    asked = []

    def check_all(_, images, claims):
        asked.extend(claims)
        return [Verdict(True, 1.0) for _ in claims]

    monkeypatch.setattr(PerfectVerifier, "check_all", check_all)
    monkeypatch.setattr(refine_running, "open_guard", lambda *_: PerfectVerifier())
    return asked


def values(result, *names):
    return [result.figures[name]["value"] for name in names]


def test_strategies_start_from_the_same_pictures_and_can_be_compared(run, tmp_path):
    out, result = run
    refine.evaluate(replace(GENERATED, strategy="none"), tmp_path)
    measures = compare_runs(read_scores(tmp_path), read_scores(out))["measures"]
    assert measures["success"]["difference"] == result.figures["gain"]
    assert result.figures["gain"]["value"] > 0
    for row in read_json_lines(out / "samples.jsonl"):
        assert (out / row["before"]).read_bytes() == (tmp_path / row["before"]).read_bytes()
        assert (out / row["page"]).is_file() and row["page"] in (out / "samples.html").read_text()


def test_the_checker_and_not_the_verifier_decides(credulous, tmp_path):
    result = refine.evaluate(replace(GENERATED, limit=1, mistake_rate=1), tmp_path)
    assert values(result, "success", "false_pass", "edits") == [0, 1, 0]


def test_a_folder_resumes_only_under_the_same_settings(run, credulous, tmp_path):
    out = shutil.copytree(run[0], tmp_path / "moved")
    assert refine.evaluate(GENERATED, out).figures == run[1].figures and not credulous
    with pytest.raises(InputError, match="rounds was 10 and is now 2"):
        refine.evaluate(replace(GENERATED, rounds=2), out)


def test_score_looks_at_the_pictures_and_not_at_stored_scores(run, tmp_path):
    out, result = run
    assert refine.score(GENERATED, out, None).figures == result.figures
    rows = [
        {"id": row["id"], "picture": str(out / row["before"]), "success": 1, "passed": "yes"}
        for row in read_json_lines(out / "samples.jsonl")
    ]
    write_json_lines(tmp_path / "own.jsonl", rows)
    scored = refine.score(GENERATED, tmp_path / "own.jsonl", None)
    (before,) = values(result, "success_before")
    assert values(scored, "success", "false_pass") == pytest.approx([before, 1 - before])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"picture": "gone.png"}, "line 1: .*gone.png: no such file"),
        ({"picture": None}, "line 1: no `picture`"),
        ({"edits": 2}, "`before`, the first picture, and `edits` together"),
        ({"prompt": "A hen."}, "the prompt is 'A hen.', but the data's is 'A dog.'"),
        ({"id": "C-MI-009"}, "has no case 'C-MI-009'"),
    ],
)
def test_a_bad_prediction_is_named(row, message, corebench, tmp_path):
    write_json_lines(tmp_path / "own.jsonl", [{"id": "C-MI-001", "picture": "a.png"} | row])
    with pytest.raises(InputError, match=message):
        refine.score(Options(data=corebench), tmp_path / "own.jsonl", None)


def test_failures_give_no_score_and_a_retry_pays_only_for_them(
    corebench, credulous, images_server, chat_server, tmp_path
):
    broken = {"A cat.", "part 3"}

    def paint(request):
        return (400, {"error": {"message": "Refused"}}, {}) if request["prompt"] in broken else "red"

    def judge(request):
        text = json.dumps(request)
        return "Perhaps" if any(part in text for part in broken) else "No." if "part 0" in text else "Yes"

    artist, checker, out = images_server(paint), chat_server(judge), tmp_path / "run"
    options = Options(corebench, model="m", base_url=artist.url, size="64x64", verifier="guide")
    options = replace(options, judge="j", judge_url=checker.url)
    for cause, mended in (("1 of 3 samples failed.*Refused", "A cat."), ("1 of 6 .*Perhaps", "part 3")):
        with pytest.raises(SightcheckError, match=cause):
            refine.evaluate(options, out)
        assert not (out / "scores.jsonl").exists()
        broken.remove(mended)
    result = refine.evaluate(options, out)
    assert (len(artist.requests), len(checker.requests)) == (3 + 1, 6 + 1)
    assert "part" not in str(credulous) + str([request["prompt"] for request in artist.requests])
    # C-MI has the mean of 3/4 and 1, and R-LR has 0.
    assert values(result, "success", "checklist") == [0.3333, 0.4375]
    assert read_json(out / "figures.json")["generated"] is False
    with pytest.raises(InputError, match="--judge Guide is the verifier"):
        refine.score(Options(corebench, judge="Guide", judge_url=checker.url), out, None)


def test_an_edit_that_fails_is_an_error_even_if_the_next_one_works(monkeypatch, tmp_path):
    failures, edit = [SightcheckError("No capacity.")], Painter.edit

    def flaky(*arguments):
        if failures:
            raise failures.pop()
        return edit(*arguments)

    monkeypatch.setattr(Painter, "edit", flaky)
    with pytest.raises(SightcheckError, match="failed in round 1: No capacity"):
        refine.evaluate(replace(GENERATED, limit=1, mistake_rate=1, rounds=2), tmp_path)


def test_the_authors_folder_of_pictures_is_scored_and_a_missing_one_is_wrong(
    corebench, chat_server, tmp_path
):
    (folder := tmp_path / "pictures/C-MI").mkdir(parents=True)
    for name in ("C-MI-001-0", "C-MI-001-1", "C-MI-002-0"):
        Image.new("RGB", (8, 8)).save(folder / f"{name}.png")
    judge = chat_server(lambda request: "yes")
    result = refine.score(Options(corebench, judge="j", judge_url=judge.url), folder.parent, tmp_path / "out")
    assert [(each.group, each.scores["success"]) for each in result.scores] == [
        *[("C-MI-001", 1)] * 2,
        ("C-MI-002", 1),
        ("R-LR-001", 0),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "the painter draws only coloured shapes"),
        ({"model": "m"}, "checklists need --judge"),
        ({"model": "m", "verifier": "perfect"}, "perfect reads only the painter's"),
        ({"model": "m", "verifier": "org/big", "judge": "big"}, "--judge big is the verifier"),
        (
            {"model": "m", "judge": "HuggingFaceTB/SmolVLM-256M-Instruct"},
            "is the verifier, or the base model",
        ),
        ({"model": "m", "data": "generated"}, "pixel checker reads only the painter's"),
        ({"data": "generated", "strategy": "all"}, "no strategy 'all'"),
    ],
)
def test_what_cannot_be_scored_is_refused_before_any_work(options, message, corebench, tmp_path):
    with pytest.raises(InputError, match=message):
        refine.evaluate(Options(**{"data": corebench} | options), tmp_path / "run")
    assert not (tmp_path / "run").exists()
