"""Score the navigation agent, in generated houses or on Habitat's episode files."""

from pathlib import Path

from sightcheck.cli.pipeline.links import link_benchmark
from sightcheck.core import paths
from sightcheck.core.params import Params
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.stage import run_benchmark

own = Params.load().benchmarks.navigation
options = Options(
    scenes=Path(own.scenes).expanduser() if own.scenes else None,
    layers=",".join(own.layers) or "none",
    detector=own.detector,
    verifier=str(paths.VERIFIER) if own.check_stops else None,
    planner=own.planner.model,
    planner_url=own.planner.base_url,
    replays=own.replays,
    workers=own.workers,
)
run_benchmark("navigation", own, options, link_benchmark("navigation", own.data))
