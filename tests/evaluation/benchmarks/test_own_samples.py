import json

import pytest

from sightcheck.core.errors import InputError
from sightcheck.core.files import write_json_lines
from sightcheck.core.sample_files import write_samples
from sightcheck.evaluation.benchmarks import verifier
from sightcheck.evaluation.benchmarks.options import Options


def test_the_command_gives_the_evaluate_stages_figures(evaluated, squares, tmp_path):
    write_samples(tmp_path / "data/test.parquet", evaluated.test)
    options = Options(str(tmp_path / "data"), model=str(evaluated.models["trained"]))
    result = verifier.evaluate(options, tmp_path / "run", squares.cache)
    assert result.counts["fallbacks"] >= 2  # the two on noise
    scored = (
        verifier.score(options, log, None) for log in (tmp_path / "run", evaluated.out / "trained.jsonl")
    )
    for each in (result, *scored):
        for measure, figure in evaluated.metrics["trained"].items():
            assert each.figures[measure] == pytest.approx(figure, abs=1e-3)


@pytest.mark.parametrize("frame", [None, "0-1000"])
def test_a_chat_model_gets_an_iou_only_when_its_frame_is_known(squares, chat_server, tmp_path, frame):
    samples = squares.val[:2]
    write_samples(tmp_path / "two.parquet", samples)
    box = [round(1000 * value) for value in samples[1].boxes[0].coordinates]
    server = chat_server(lambda request: json.dumps({"answer": False, "bbox_2d": box}))
    options = Options(str(tmp_path / "two.parquet"), model="m", base_url=server.url, frame=frame)
    figures = verifier.evaluate(options, tmp_path / "run").figures
    assert figures["accuracy"]["value"] == 0.5
    assert figures["iou"]["value"] > 0.99 if frame else "iou" not in figures


def test_predictions_in_pixels_are_refused(squares, tmp_path):
    write_samples(tmp_path / "test.parquet", squares.val)
    write_json_lines(tmp_path / "p", [{"id": squares.val[1].id, "ok": False, "boxes": [[3, 4, 30, 40]]}])
    with pytest.raises(InputError, match=r"line 1: .* fractions"):
        verifier.score(Options(str(tmp_path)), tmp_path / "p", None)


def test_predictions_saved_from_a_spreadsheet_score_as_json_does(squares, tmp_path):
    write_samples(tmp_path / "test.parquet", squares.val[:4])
    box = list(squares.val[1].boxes[0].coordinates)
    said = zip(squares.val, (True, False, None, False), (None, [box], None, None), strict=False)
    write_json_lines(tmp_path / "p.jsonl", [{"id": s.id, "ok": ok, "boxes": at} for s, ok, at in said])
    rows = ["Model 3;;", "ID;OK;Boxes", "{};TRUE;", f"{{}};no;{[box]}", ";;", "{};;", "{};0;"]
    text = "\r\n".join(rows).format(*(sample.id for sample in squares.val))
    (tmp_path / "P.CSV").write_bytes(text.encode("utf-8-sig"))
    clean, saved = (verifier.score(Options(str(tmp_path)), tmp_path / n, None) for n in ("p.jsonl", "P.CSV"))
    assert saved.as_json() == clean.as_json()
    assert [saved.figures[name]["value"] for name in ("accuracy", "iou")] == [0.5, 0.5]
