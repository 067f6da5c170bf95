"""Score answers about inspections and the photos that they cite, on generated ones or on BridgeEQA."""

from pathlib import Path

from sightcheck.cli.pipeline.links import link_benchmark
from sightcheck.core.params import Params
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.stage import run_benchmark

own = Params.load().benchmarks.inspection
options = Options(
    split=own.split,
    method=own.method,
    scale=own.scale,
    picture_size=own.picture_size,
    check_citations=own.check_citations,
    model=own.inspector.model,
    base_url=own.inspector.base_url,
    judge=own.judge.model,
    judge_url=own.judge.base_url,
)
run_benchmark("inspection", own, options, [*link_benchmark("inspection", own.data), Path(own.scale)])
