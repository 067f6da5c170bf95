"""`sightcheck score`."""

from pathlib import Path
from typing import Annotated

import typer

from sightcheck.cli.benchmark_options import (
    BenchmarkArgument,
    JudgeOption,
    JudgeUrlOption,
    KindOption,
    ObjectsOption,
    ScenesOption,
    SeedOption,
    SplitOption,
)
from sightcheck.cli.inspect_options import ScaleOption
from sightcheck.cli.output import JsonOption, show


def score(
    benchmark: BenchmarkArgument,
    predictions: Annotated[Path, typer.Option(metavar="FILE", help="Or the folder of a finished run.")],
    data: Annotated[
        str | None, typer.Option(metavar="PATH", help="As for eval. Optional for viverbench.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep each sample's scores there, for `compare`.")
    ] = None,
    judge: JudgeOption = None,
    judge_url: JudgeUrlOption = None,
    seed: SeedOption = 0,
    split: SplitOption = None,
    objects: ObjectsOption = None,
    scale: ScaleOption = None,
    scenes: ScenesOption = None,
    kind: KindOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score predictions that were made before, or elsewhere."""
    from sightcheck.evaluation.benchmarks.folders import claim_for_scores
    from sightcheck.evaluation.benchmarks.known import find_benchmark
    from sightcheck.evaluation.benchmarks.options import Options
    from sightcheck.evaluation.benchmarks.result import result_table

    if out:
        claim_for_scores(out)
    options = Options(
        data=data,
        seed=seed,
        split=split,
        objects=objects,
        judge=judge,
        judge_url=judge_url,
        scale=scale,
        scenes=scenes,
        kind=kind,
    )
    fields = find_benchmark(benchmark, options).score(options, predictions, out).as_json()
    show(result_table(fields), fields, as_json)
