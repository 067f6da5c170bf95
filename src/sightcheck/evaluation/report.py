"""The report: one page with every figure of a run, and a link to each of its other pages."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sightcheck.core import paths
from sightcheck.core.files import read_json
from sightcheck.core.pages.charts import Chart, Points, line_chart
from sightcheck.core.pages.render import write_page
from sightcheck.core.pages.samples import PAGE
from sightcheck.core.regions import Point
from sightcheck.core.samples import Sample
from sightcheck.core.statistics import Figure
from sightcheck.evaluation.benchmarks.result import figure_rows
from sightcheck.evaluation.gallery import make_gallery
from sightcheck.evaluation.headline import GAINS, MEASURES, MODELS, describe_samples
from sightcheck.evaluation.predictions import DETAILS, log_of, read_predictions
from sightcheck.training.history import History, Row

TEMPLATE = Path(__file__).parent / "templates" / "report.html"
STREAMS = {"reward_judge": "judge stream", "reward_ground": "ground stream"}
TOPICS = {
    "viverbench": "Verdicts",
    "refcoco": "Grounding",
    "refine": "Refinement",
    "inspection": "Inspection",
    "navigation": "Navigation",
}


class Section(NamedTuple):
    name: str
    topic: str
    result: Mapping[str, Any]
    rows: list[tuple[int, str, Figure | None]]
    folder: Path


def write_report(
    page: Path,
    metrics: Mapping[str, Any],
    predictions: Path,
    logs: Mapping[str, Path],
    test: Sequence[Sample],
    benchmarks: Mapping[str, Any] | None = None,
) -> None:
    """`predictions` is the evaluation's folder, and `logs` holds the folders of `warmup` and `train`."""
    warmup, train = History.read(logs["warmup"]), History.read(logs["train"])
    blind, trained = (read_predictions(log_of(predictions, model)) for model in ("blind", "trained"))
    write_page(
        page,
        TEMPLATE,
        metrics=metrics,
        details=read_json(predictions / DETAILS),
        samples=describe_samples(metrics),
        models=MODELS,
        gains=GAINS,
        measures=MEASURES,
        points=isinstance(blind[0].regions[0], Point),
        rl_was_kept=train.best["step"] > 0,
        charts=_charts(warmup, train),
        benchmarks=[
            Section(name, TOPICS[name], result, list(figure_rows(result)), paths.benchmark_log(name))
            for name, result in (benchmarks or {}).items()
        ],
        samples_page=PAGE,
        data_docs=paths.DATA_DOCS.relative_to(paths.REPORT.parent) / "index.html",
        gallery=make_gallery(trained, test),
    )


def _charts(warmup: History, train: History) -> list[Chart | None]:
    return [
        line_chart("RL: reward of rollouts", _lines(train.curves, STREAMS)),
        line_chart("RL: reward on validation", _lines(train.validation, STREAMS)),
        line_chart("RL: validation", _lines(train.validation, MEASURES), train.best["step"]),
        line_chart("RL: groups with unequal rewards", _lines(train.curves, {"signal": "share of groups"})),
        line_chart("Warm-up: training loss", _lines(warmup.curves, {"loss": "loss"})),
        line_chart("Warm-up: validation", _lines(warmup.validation, MEASURES), warmup.best["step"]),
    ]


def _lines(rows: Sequence[Row], titles: Mapping[str, str]) -> dict[str, Points]:
    return {
        title: [(row["step"], row[name]) for row in rows if name in row] for name, title in titles.items()
    }
