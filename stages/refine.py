"""Score the pictures that the verifier helps to repair, on generated prompts or on a benchmark's."""

from sightcheck.cli.pipeline.links import link_benchmark
from sightcheck.core.params import Params
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.refine import reason_to_skip
from sightcheck.evaluation.benchmarks.stage import run_benchmark, skip_benchmark

own = Params.load().benchmarks.refine
options = Options(
    strategy=own.strategy,
    rounds=own.rounds,
    mistake_rate=None if own.generator.model else own.mistake_rate,
    model=own.generator.model,
    base_url=own.generator.base_url,
    editor=own.editor.model,
    editor_url=own.editor.base_url,
    planner=own.planner.model,
    planner_url=own.planner.base_url,
    judge=own.judge.model,
    judge_url=own.judge.base_url,
)
watched = link_benchmark("refine", own.data)
if reason := reason_to_skip(options):
    skip_benchmark("refine", reason)
else:
    run_benchmark("refine", own, options, watched)
