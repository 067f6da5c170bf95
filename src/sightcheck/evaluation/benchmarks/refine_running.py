"""The refinement loop on each prompt, through the runner. It is given the prompt's text and nothing else."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from sightcheck.core import paths
from sightcheck.core.errors import InputError, SampleError, SightcheckError
from sightcheck.core.model_names import resolve
from sightcheck.core.runner import run_cases
from sightcheck.core.runner_log import Row
from sightcheck.core.samples import GENERATED
from sightcheck.core.sections.policy import ModelParams
from sightcheck.core.traces import TRACES
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.refine_cases import Case
from sightcheck.refine import loop
from sightcheck.refine.artists.opening import open_artists
from sightcheck.refine.casting import painter_for
from sightcheck.refine.page.rounds import write_rounds_page
from sightcheck.refine.planning.opening import open_planner
from sightcheck.refine.trace import Trace
from sightcheck.refine.world import PerfectVerifier
from sightcheck.verifier.guard import open_guard

PERFECT = "perfect"


def check_request(cases: Sequence[Case], options: Options) -> None:
    """All that can be refused before a model loads."""
    generated, painted = options.data == GENERATED, not (options.model or options.editor)
    if not generated and not options.model:
        raise InputError(
            f"{options.data}: the painter draws only coloured shapes, and not these prompts. Add "
            "--model NAME for a diffusers pipeline, or --model NAME --base-url URL for an images API."
        )
    if generated and not painted and not options.judge:
        raise InputError("The pixel checker reads only the painter's pictures. Add --judge, a vision model.")
    if options.verifier == PERFECT and (not painted or options.verifier_url or options.verifier_frame):
        raise InputError("--verifier perfect reads only the painter's pictures, and has no address or frame.")
    painter_for(options.model, options.mistake_rate)
    strategy, rounds = loop.or_defaults(options.strategy, options.rounds)
    loop.check_request("Any prompt.", strategy, rounds, options.seed)
    for case in cases:
        try:
            loop.check_request(case.text, strategy, rounds, options.seed)
        except InputError as error:
            raise InputError(f"{options.data}, prompt {case.id}: {error}") from None


def verifier_names(options: Options) -> list[str]:
    """The verifier, and for a trained one its base model, which answers for it on unfamiliar pictures."""
    if options.verifier is None and not paths.VERIFIER.exists():
        return [ModelParams().name]
    name = options.verifier or str(paths.VERIFIER)
    if not ((folder := resolve(name)[0].expanduser()) / "verifier.json").is_file():
        return [name]
    from sightcheck.verifier.saving import read_description  # imports torch

    return [name, read_description(folder).model.name]


def run_loops(cases: Sequence[Case], options: Options, out: Path, setup: Row) -> dict[str, Row]:
    painter = painter_for(options.model, options.mistake_rate)
    drawing = options.size, options.steps, options.guidance
    named = open_artists(options.model, options.base_url, options.editor, options.editor_url, *drawing)
    generator, editor = named[0] or painter, named[1] or painter
    planner = open_planner(options.planner, options.planner_url)
    verifier = (
        PerfectVerifier()
        if options.verifier == PERFECT
        else open_guard(options.verifier, options.verifier_url, options.verifier_frame)
    )
    strategy, rounds = loop.or_defaults(options.strategy, options.rounds)

    def answer(batch: Sequence[Case]) -> list[Row]:
        (case,) = batch
        # Afresh, since a failed call would still be counted against the budget.
        with suppress(FileNotFoundError):
            shutil.rmtree(folder := out / TRACES / case.id)
        try:
            trace = loop.refine(
                case.text,
                out=folder,
                generator=generator,
                editor=editor,
                planner=planner,
                verifier=verifier,
                strategy=strategy,
                rounds=rounds,
                seed=_seed(case, options.seed),
            ).trace
        except SightcheckError as error:
            raise SampleError(str(error), getattr(error, "stops_run", False)) from None
        return [_row(trace, write_rounds_page(folder).relative_to(out))]

    setup = setup | {
        "objects": options.objects,
        "seed": options.seed,
        "strategy": strategy,
        "rounds": rounds,
        "generator": generator.identity,
        "editor": editor.identity,
        "planner": planner.identity,
        "verifier": verifier.identity,
        "verifier_names": verifier_names(options),
    }
    return run_cases(cases, answer, out, setup, title="Refining")


def describe_loop(options: Options) -> str:
    strategy, rounds = loop.or_defaults(options.strategy, options.rounds)
    budget = "" if strategy == "none" else f", for at most {rounds} rounds"
    return f"The strategy is {strategy}{budget}{', with a perfect verifier' * (options.verifier == PERFECT)}."


def _seed(case: Case, seed: int) -> int:
    """The same under every strategy, so that their runs start from the same pictures."""
    return int.from_bytes(sha256(f"{seed} {case.id}".encode()).digest()[:4]) >> 1


def _row(trace: Trace, page: Path) -> Row:
    if trace.error:
        raise SampleError(f"The {trace.status}: {trace.error}")
    if failed := next((round for round in trace.rounds if round.result == "failed"), None):
        raise SampleError(f"The image model failed in round {failed.number}: {failed.reason}")
    return {
        "prompt": trace.setup.prompt,
        "before": str(page.parent / str(trace.rounds[0].picture)),
        "picture": str(page.parent / str(trace.result)),
        "edits": trace.edits,
        "passed": trace.passed,
        "status": trace.status,
        "notices": trace.notices,
        "page": str(page),
    }
