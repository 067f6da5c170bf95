"""`sightcheck eval`."""

from pathlib import Path
from typing import Annotated

import typer

from sightcheck.cli.benchmark_options import (
    BenchmarkArgument,
    JudgeOption,
    JudgeUrlOption,
    SeedOption,
    SplitOption,
)
from sightcheck.cli.output import JsonOption, show
from sightcheck.core.errors import InputError
from sightcheck.evaluation.benchmarks.options import Options


def evaluate(
    benchmark: BenchmarkArgument,
    data: Annotated[str, typer.Option(metavar="PATH", help="A file, a folder, a hub id or `generated`.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder. The same one resumes it.")],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A folder, models:/..., a hub id or an endpoint's name. Default: models/verifier.",
        ),
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="An OpenAI-compatible endpoint.")
    ] = None,
    judge: JudgeOption = None,
    judge_url: JudgeUrlOption = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Ask only this many cases.")] = None,
    seed: SeedOption = 0,
    split: SplitOption = None,
    images: Annotated[Path | None, typer.Option(metavar="DIR", help="refcoco: a pickle's photos.")] = None,
    frame: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of the model's boxes: 0-1000, 0-1, pixels or qwen2.5.")
    ] = None,
    instruction: Annotated[
        str | None, typer.Option(metavar="TEXT", help="viverbench: added to each question.")
    ] = None,
    max_tokens: Annotated[
        int, typer.Option(min=1, metavar="N", help="A chat model's longest answer.")
    ] = Options.max_tokens,
    concurrency: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Requests at once, or a local model's batch size.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For one request.")] = Options.timeout,
    as_json: JsonOption = False,
) -> None:
    """Run a model on a benchmark, and score it."""
    from sightcheck.core.runner_log import SAMPLES, SETUP
    from sightcheck.core.scores_log import SCORES
    from sightcheck.evaluation.benchmarks.known import find_benchmark
    from sightcheck.evaluation.benchmarks.result import FIGURES, result_table

    written = (out / name for name in ("predictions.json", SCORES, FIGURES, SETUP, "samples.html"))
    if not (out / SAMPLES).exists() and (taken := next(filter(Path.exists, written), None)):
        raise InputError(f"--out {out}: not a run, and this would overwrite {taken}. Name a new folder.")
    options = Options(
        data=data,
        limit=limit,
        seed=seed,
        split=split,
        images=images,
        model=model,
        base_url=base_url,
        frame=frame,
        instruction=instruction,
        max_tokens=max_tokens,
        judge=judge,
        judge_url=judge_url,
        concurrency=concurrency,
        timeout=timeout,
    )
    fields = find_benchmark(benchmark, options).evaluate(options, out).as_json()
    fields["page"] = str((out / "samples.html").resolve())
    show(f"{result_table(fields)}\nSamples: {fields['page']}", fields, as_json)
