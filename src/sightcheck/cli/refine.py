"""`sightcheck refine`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sightcheck.cli import refine_options as options
from sightcheck.cli import verifier_options as guarding
from sightcheck.cli.output import JsonOption, show
from sightcheck.core.errors import SightcheckError

if TYPE_CHECKING:
    from sightcheck.refine.trace import Round, Trace


def refine(
    prompt: Annotated[str, typer.Argument(metavar="PROMPT", help="What the picture should show.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the result, the trace and its page.")],
    image: Annotated[Path | None, typer.Option(metavar="FILE", help="Start from this picture.")] = None,
    model: options.ModelOption = None,
    base_url: options.BaseUrlOption = None,
    editor: options.EditorOption = None,
    editor_url: options.EditorUrlOption = None,
    size: options.SizeOption = None,
    steps: options.StepsOption = None,
    guidance: options.GuidanceOption = None,
    mistake_rate: options.MistakeRateOption = None,
    verifier: guarding.VerifierOption = None,
    verifier_url: guarding.VerifierUrlOption = None,
    verifier_frame: guarding.VerifierFrameOption = None,
    planner: options.PlannerOption = None,
    planner_url: options.PlannerUrlOption = None,
    strategy: options.StrategyOption = None,
    rounds: options.RoundsOption = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the image model's draws.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Find where a picture departs from a prompt, and repair only that."""
    from sightcheck.core.pictures import check_picture
    from sightcheck.core.progress import say
    from sightcheck.core.traces import TRACE
    from sightcheck.refine import loop
    from sightcheck.refine.artists.opening import open_artists
    from sightcheck.refine.casting import artists_for, painter_for
    from sightcheck.refine.folder import require_free
    from sightcheck.refine.page.rounds import write_rounds_page
    from sightcheck.refine.planning.opening import open_planner
    from sightcheck.verifier.guard import open_guard

    # Loading the models takes seconds, so what can be refused without them is refused first.
    strategy, rounds = loop.or_defaults(strategy, rounds)
    loop.check_request(prompt, strategy, rounds, seed)
    if image:
        check_picture(image)
    require_free(out, image)
    painter = painter_for(model, mistake_rate)
    named = open_artists(model, base_url, editor, editor_url, size, steps, guidance)
    draws, edits = artists_for(prompt, image, strategy, *named, painter)
    plans, guard = open_planner(planner, planner_url), open_guard(verifier, verifier_url, verifier_frame)

    try:
        trace = loop.refine(
            prompt,
            image,
            out,
            generator=draws,
            editor=edits,
            planner=plans,
            verifier=guard,
            strategy=strategy,
            rounds=rounds,
            seed=seed,
            on_round=lambda round: say(_progress(round)),
        ).trace
    except KeyboardInterrupt:
        if (out / TRACE).exists():
            say(f"The same command resumes this run. The rounds so far: {write_rounds_page(out)}")
        raise
    files = {"picture": out / str(trace.result), "trace": out / TRACE, "page": write_rounds_page(out)}
    for notice in trace.notices:
        say(notice)
    text = "\n".join([*_outcome(trace), *(f"{name.capitalize()}: {path}" for name, path in files.items())])
    show(text, trace.summary() | {name: str(path) for name, path in files.items()}, as_json)
    if trace.error:
        raise SightcheckError(
            f"The {trace.status}: {trace.error} The best picture so far is saved; run again to go on."
        )


def _progress(round: "Round") -> str:
    step = f"the {round.kind} picture."
    if round.edit:
        step = f"{round.edit.instruction} In {list(round.box) if round.box else 'the whole picture'}."
    held = f"{len(round.held)} of {len(round.findings)} claims hold." if round.findings else ""
    fate = f"{round.result.capitalize()}. {round.reason}" if round.number else ""
    return " ".join(filter(None, [f"Round {round.number}:", step, held, fate]))


def _outcome(trace: "Trace") -> list[str]:
    findings = trace.rounds[trace.best].findings
    spent = f"{trace.edits} of {trace.budget} rounds"
    if trace.unconfirmed:
        lines = [f"Passed after {spent}, with counts unconfirmed. The verifier accepts other numbers for:"]
        lines += [f"  {claim}" for claim in trace.unconfirmed]
    elif trace.passed:
        lines = [f"Passed after {spent}: the verifier, which can be wrong, finds every claim true."]
    else:
        lines = [f"Not passed after {spent}: {trace.status}. Round {trace.best} is the best, and it fails:"]
        lines += [f"  {finding.claim}" for finding in findings if not finding.ok]
    if changed := [str(list(r.box)) if r.box else "the whole picture" for r in trace.kept_edits()]:
        lines.append(f"Edited: {', '.join(changed)}")
    return lines
