"""`sightcheck eval`."""

from pathlib import Path
from typing import Annotated

import typer

from sightcheck.cli import benchmark_options as own
from sightcheck.cli import inspect_options as inspect
from sightcheck.cli import navigate_options as navigate
from sightcheck.cli import refine_options as refine
from sightcheck.cli import verifier_options as guarding
from sightcheck.cli.output import JsonOption, show
from sightcheck.evaluation.benchmarks.options import Options


def evaluate(
    benchmark: own.BenchmarkArgument,
    data: Annotated[str, typer.Option(metavar="PATH", help="A file, a folder, a hub id or `generated`.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder. The same one resumes it.")],
    model: own.ModelOption = None,
    base_url: own.BaseUrlOption = None,
    judge: own.JudgeOption = None,
    judge_url: own.JudgeUrlOption = None,
    limit: own.LimitOption = None,
    seed: own.SeedOption = 0,
    max_tokens: own.MaxTokensOption = Options.max_tokens,
    concurrency: own.ConcurrencyOption = None,
    timeout: own.TimeoutOption = Options.timeout,
    # The verifier's benchmarks
    split: own.SplitOption = None,
    images: own.ImagesOption = None,
    frame: own.FrameOption = None,
    instruction: own.InstructionOption = None,
    # The verifier that guards an agent
    verifier: guarding.VerifierOption = None,
    verifier_url: guarding.VerifierUrlOption = None,
    verifier_frame: guarding.VerifierFrameOption = None,
    # refine
    strategy: refine.StrategyOption = None,
    rounds: refine.RoundsOption = None,
    objects: own.ObjectsOption = None,
    mistake_rate: refine.MistakeRateOption = None,
    editor: refine.EditorOption = None,
    editor_url: refine.EditorUrlOption = None,
    size: refine.SizeOption = None,
    steps: refine.StepsOption = None,
    guidance: refine.GuidanceOption = None,
    planner: refine.PlannerOption = None,
    planner_url: refine.PlannerUrlOption = None,
    # inspection
    method: own.MethodOption = None,
    scale: inspect.ScaleOption = None,
    cite: own.CiteOption = None,
    picture_size: inspect.PictureSizeOption = None,
    check_citations: inspect.CheckCitationsOption = None,
    small: inspect.SmallOption = None,
    fallback: inspect.FallbackOption = None,
    fallback_url: inspect.FallbackUrlOption = None,
    # navigation
    scenes: own.ScenesOption = None,
    kind: own.KindOption = None,
    detector: navigate.DetectorOption = None,
    layers: navigate.LayersOption = None,
    max_steps: navigate.MaxStepsOption = None,
    navdp_url: navigate.NavdpUrlOption = None,
    replays: own.ReplaysOption = None,
    workers: own.WorkersOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a model or an agent on a benchmark, and score it."""
    options = Options.among(locals())
    from sightcheck.evaluation.benchmarks.folders import claim_for_run
    from sightcheck.evaluation.benchmarks.known import find_benchmark
    from sightcheck.evaluation.benchmarks.result import result_table

    claim_for_run(out)
    fields = find_benchmark(benchmark, options).evaluate(options, out).as_json()
    fields["page"] = str((out / "samples.html").resolve())
    show(f"{result_table(fields)}\nSamples: {fields['page']}", fields, as_json)
