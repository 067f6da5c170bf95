"""Our own samples as a benchmark: the verdict's accuracy, and the IoU of the error's regions."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sightcheck.core.errors import InputError
from sightcheck.core.files import digest_of
from sightcheck.core.pages.samples import Exhibit, write_samples_page
from sightcheck.core.reading.values import brief, truth
from sightcheck.core.regions import Box, Region, region_as_json, region_from_json
from sightcheck.core.runner_log import Row
from sightcheck.core.sample_files import read_samples
from sightcheck.core.samples import GENERATED, GENERATED_SOURCES, Sample
from sightcheck.core.sections.data import BuildParams
from sightcheck.evaluation.benchmarks.answerers import count_effort, open_chat, open_trained, run_chat
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.prediction_files import by_id, corners, is_logged, read_prediction_rows
from sightcheck.evaluation.benchmarks.result import Result, figures_by_slice
from sightcheck.evaluation.predictions import Prediction
from sightcheck.evaluation.scores import TITLE, figures, sample_scores
from sightcheck.models.conversation import Message
from sightcheck.training.order import balanced_subset
from sightcheck.verifier.chat.asking import ask_about, boxes_in
from sightcheck.verifier.chat.frames import CHOICES, OUTSIDE, frame_of
from sightcheck.verifier.chat.replies import verdict_in, with_think_tags

GENERATED_BUILD = BuildParams(scenes=60, test_share=0.45, pictures_per_photo=1, claims_per_picture=2)
UNSEEN = 2**32  # past every seed that params.yaml allows


def evaluate(options: Options, out: Path, cache: Path | None = None) -> Result:
    trained = open_trained(options, cache)
    with TemporaryDirectory() as folder:
        known, source = _read(options, Path(folder))
        samples, setup = (
            balanced_subset(known, options.limit or len(known)),
            {"benchmark": TITLE, "data": source},
        )
        if trained:

            def answer(batch: Sequence[Sample]) -> list[Row]:
                return [
                    _row(said.ok, said.regions) | {"fallback": said.notice is not None}
                    if said.readable
                    else _row(None, ()) | {"fallback": False}
                    for said in trained.judge([sample.question for sample in batch])
                ]

            rows = trained.run(samples, answer, out, setup)
        else:
            rows = _ask_chat(options, samples, out, setup)
        log = [_prediction(sample, str(out), rows[sample.id]) for sample in samples]
        result = _result(samples, log, located="regions" in rows[samples[0].id])
        count_effort(result, list(rows.values()))
        result.count("outside_frame", sum(row.get("outside_frame", 0) for row in rows.values()), OUTSIDE)
        write_samples_page(out, TITLE, map(_exhibit, samples, log, rows.values()), len(samples))
    result.write(out)
    return result


def score(options: Options, predictions: Path, out: Path | None) -> Result:
    rows = read_prediction_rows(predictions)
    with TemporaryDirectory() as folder:
        known, _ = _read(options, Path(folder))
    found = by_id(rows, {sample.id for sample in known}, options.require_data())
    samples = [sample for sample in known if sample.id in found] if is_logged(rows[0][1]) else known
    log = [_prediction(sample, *found.get(sample.id, ("", {"ok": None}))) for sample in samples]
    result = _result(samples, log, located=any(row.keys() & {"regions", "boxes"} for _, row in rows))
    result.note_coverage(len(found), len(known))
    if out:
        result.write(out)
    return result


def _read(options: Options, folder: Path) -> tuple[list[Sample], str]:
    path = Path(options.require_data()).expanduser()
    if options.data == GENERATED:
        from sightcheck.data.build import build_samples

        build_samples(GENERATED_BUILD, path := folder / "samples", UNSEEN + options.seed)
    if path.is_dir():
        path /= f"{options.split or 'test'}.parquet"
    elif options.split:
        raise InputError(f"--split chooses a file in a folder of samples, and {path} is not a folder.")
    if not (samples := [sample for sample in read_samples(path) if sample.stream == "judge"]):
        raise InputError(f"{path}: no samples.")
    return samples, digest_of([path])


def _ask_chat(options: Options, samples: Sequence[Sample], out: Path, setup: Row) -> dict[str, Row]:
    model, frame = open_chat(options), frame_of(options.model, options.base_url, options.frame)

    def ask(sample: Sample) -> Message:
        return ask_about(sample.images, sample.claim, frame)

    def read(sample: Sample, text: str) -> Row:
        ok = verdict_in(with_think_tags(text))
        if frame is None:
            return {"ok": ok}
        boxes, foreign = boxes_in(text, sample.images, frame)
        return _row(ok, boxes) | {"outside_frame": foreign}

    setup = setup | {"frame": frame and asdict(frame)}
    return run_chat(model, samples, ask, read, out, setup, options.max_tokens)


def _row(ok: bool | None, regions: Sequence[Region]) -> Row:
    return {"ok": ok, "regions": [region_as_json(region) for region in regions]}


def _prediction(sample: Sample, place: str, row: Row) -> Prediction:
    if "ok" not in row:
        raise InputError(f"{place}: `ok` should be true, false, or null for no verdict.")
    ok = None if row["ok"] is None else truth(row["ok"], f"{place}: `ok`")
    try:
        regions = [region_from_json(each) for each in row.get("regions") or ()]
        regions += [Box(*corners(each, place)) for each in row.get("boxes") or ()]
        if not all(0 <= value <= 1 for region in regions for value in region.coordinates):
            raise InputError(f"{place}: a region passes the picture's edge. Give fractions from 0 to 1.")
    except (KeyError, TypeError):
        raise InputError(
            f"{place}: {brief(row.get('regions') or row['boxes'])} is not a list of regions."
        ) from None
    return Prediction.of(sample, ok, regions)


def _result(samples: Sequence[Sample], log: Sequence[Prediction], located: bool) -> Result:
    log = log if located else [replace(each, iou=None) for each in log]
    scores = sample_scores(log)
    drawn = sum(sample.source in GENERATED_SOURCES for sample in samples)
    result = Result(
        TITLE, drawn == len(log), scores, {**figures(log), "kinds": figures_by_slice(scores, "accuracy")}
    )
    if 0 < drawn < len(log):
        result.notes.append(f"{drawn:,} of the samples are generated scenes, not photos.")
    if not located:
        result.notes.append(f"No regions were given, so there is no IoU. For a chat model's, {CHOICES}")
    result.count(
        "unreadable", sum(each.ok is None for each in log), "answers hold no verdict, and count as wrong."
    )
    return result


def _exhibit(sample: Sample, said: Prediction, row: Row) -> Exhibit:
    return Exhibit(
        id=sample.id,
        slice=sample.kind,
        right=said.correct,
        pictures=sample.images,
        question=sample.claim,
        output=row.get("text", "" if said.ok is None else f"{said.ok}."),
        truth=f"{sample.label}. {sample.explanation}",
        predicted=said.regions,
        truths=sample.boxes,
    )
