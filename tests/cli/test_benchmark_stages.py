import json
import re

from sightcheck.cli.pipeline.ledger import Ledger
from sightcheck.core import paths
from sightcheck.core.params import Params
from sightcheck.core.scores_log import read_scores
from sightcheck.core.sections.benchmarks import BENCHMARKS


def test_listed_benchmarks_are_stages_of_the_same_run_and_report(
    finished, installed, store, bridge_eqa, chat_server
):
    installed("sightcheck", "data", "suite", "--out", "../suite.parquet", "--rows-per-task", 2, cwd=finished)
    settings = ["run=[refcoco, viverbench, refine, inspection, navigation]", "refcoco.generated_cases=2"]
    settings += ["refine.generated_cases=1", "refine.strategy=none"]
    settings += ["viverbench.data=../suite.parquet", "viverbench.limit=1"]
    settings += ["inspection.data=../BridgeEQA_2025", "inspection.limit=1", "inspection.method=multi-frame"]
    server = chat_server(lambda _: '{"action": "RESPOND", "answer": "Failed.", "citations": ["a1.png"]}')
    settings += ["inspection.inspector.model=large", f"inspection.inspector.base_url={server.url}"]
    settings += ["navigation.generated_cases=1", "navigation.replays=1"]
    options = [f"--set=benchmarks.{setting}" for setting in settings]
    ended = installed("sightcheck", "run", "--json", *options, cwd=finished)
    assert sorted(ended.json["ran"]) == [*(f"benchmark@{name}" for name in sorted(BENCHMARKS)), "report"]
    suite = ended.json["benchmarks"]["viverbench"]
    assert suite == json.loads((finished / "metrics/viverbench.json").read_text())
    assert len(read_scores(finished / "logs/refcoco")) == 2

    _, run = store(finished)[1]
    assert run.info.status == "FINISHED"
    assert (run.data.tags["stage.viverbench"], run.data.tags["stage.refcoco"]) == ("ran", "ran")
    assert run.data.metrics["sightcheck_generated_suite/overall"] == suite["overall"]["value"]
    assert {"sightcheck_generated_expressions/accuracy", "test/trained/iou"} <= set(run.data.metrics)
    report = (finished / paths.REPORT).read_text()
    assert "Verdicts: sightcheck generated suite" in report and "ViVerBench" not in report
    assert "Refinement: sightcheck generated prompts" in report
    assert run.data.metrics["sightcheck_generated_prompts/edits"] == 0
    assert run.data.metrics["bridgeeqa/citation_recall"] == 0.5
    [link] = re.findall(r'<a href="([^"]*inspection/traces[^"]*)"', report)
    assert "Failed." in (finished / paths.REPORT.parent / link).read_text()
    walked = ended.json["benchmarks"]["navigation"]
    assert run.data.metrics["sightcheck_generated_houses/kinds/object/spl"] == walked["spl"]["value"]
    links = re.findall(r'<a href="([^#"][^"]*)"', report)
    assert {"data-docs/index.html", *(f"../logs/{name}/samples.html" for name in BENCHMARKS)} < {*links}
    assert any(link.startswith("../logs/navigation/traces") for link in links)
    assert all((finished / paths.REPORT.parent / link).is_file() for link in links)

    assert installed("dvc", "status", "--json", cwd=finished).json == {}
    with (finished.parent / "suite.parquet").open("ab") as file:
        file.write(b"changed")
    (added := installed.package / "refine/added.py").write_text("changed = True\n")
    try:
        stale = set(installed("dvc", "status", "--json", cwd=finished).json)
    finally:
        added.unlink()
    assert stale == {"benchmark@viverbench", "benchmark@refine", "report"}


def test_the_scoring_stages_join_one_run_in_any_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ledger = Ledger(ran=["train"], run_id="first")
    for stage in ("refcoco", "evaluate", "viverbench"):
        ledger = ledger.model_copy(update={"finished": True}).begin(stage, {})
    assert ledger.run_id == "first"
    assert ledger.model_copy(update={"finished": True}).begin("refcoco", {}).run_id is None


def test_a_workspace_for_ones_own_photos_lists_no_benchmark(sightcheck, tmp_path, monkeypatch):
    (tmp_path / "photos").mkdir()
    sightcheck("init", "w", "--data", "photos")
    monkeypatch.chdir("w")
    assert Params.load().benchmarks.run == ()
    assert "--set 'benchmarks.run=[refcoco]'" in sightcheck("run", "refcoco").err
    ended = sightcheck("run", "--set", "benchmarks.run=[refcoco]", "--set", "benchmarks.refcoco.data=none")
    assert (ended.status, ended.stages) == (2, [])
    assert "none: no such file" in ended.err
