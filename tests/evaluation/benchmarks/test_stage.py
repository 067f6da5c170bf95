import shutil

from sightcheck.core import paths
from sightcheck.core.files import read_json
from sightcheck.core.sections.benchmarks import RefcocoParams
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.refine import reason_to_skip
from sightcheck.evaluation.benchmarks.result import result_table
from sightcheck.evaluation.benchmarks.stage import run_benchmark, skip_benchmark


def test_a_stage_resumes_until_its_verifier_changes(evaluated, tmp_path, monkeypatch, capsys):
    def resumed(cases):
        run_benchmark("refcoco", RefcocoParams(generated_cases=cases), Options(), [])
        assert read_json(paths.benchmark_metrics("refcoco"))["samples"] == cases
        return "Resuming" in capsys.readouterr().err

    monkeypatch.chdir(tmp_path)
    shutil.copytree(evaluated.models["trained"], paths.VERIFIER)
    assert [resumed(1), resumed(2)] == [False, True]
    with (paths.VERIFIER / "verifier.json").open("a") as description:
        description.write("\n")
    assert not resumed(2)
    assert len(list((paths.CHECKPOINTS / "refcoco").iterdir())) == 1

    assert "not trained on generated scenes" in reason_to_skip(Options())
    skip_benchmark("refcoco", "Not run.")
    assert result_table(read_json(paths.benchmark_metrics("refcoco"))) == "refcoco:\nNot run."
    assert not (paths.benchmark_log("refcoco") / "scores.jsonl").exists()
