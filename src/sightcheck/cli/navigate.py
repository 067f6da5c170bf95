"""`sightcheck navigate`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sightcheck.cli import navigate_options as options
from sightcheck.cli import verifier_options as guarding
from sightcheck.cli.output import JsonOption, show
from sightcheck.core.errors import InputError, SightcheckError

if TYPE_CHECKING:
    from sightcheck.navigation.run import Navigation
    from sightcheck.navigation.senses import Pose
    from sightcheck.navigation.trace import Turn


def navigate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the trace and its replay.")],
    goal: Annotated[str | None, typer.Option(metavar="OBJECT", help="What to find, such as sofa.")] = None,
    instruction: Annotated[str | None, typer.Option(metavar="TEXT", help="A route to follow.")] = None,
    scene: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A GLB scene. Default: a generated house.")
    ] = None,
    up: Annotated[
        Literal["y", "z"] | None, typer.Option(help="The scene file's upward axis, if unusual.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(metavar="X,Y,Z[,DEGREES]", help="Y is up; 0 degrees faces -Z. Default: by the seed."),
    ] = None,
    planner: Annotated[
        str | None,
        typer.Option("--planner", "--model", metavar="NAME", help="A multimodal chat model. Default: rules."),
    ] = None,
    planner_url: Annotated[
        str | None, typer.Option("--planner-url", "--base-url", metavar="URL", help="The planner's endpoint.")
    ] = None,
    detector: options.DetectorOption = None,
    verifier: Annotated[
        str | None, typer.Option(metavar="NAME", help="A verifier that checks each stop. Default: none.")
    ] = None,
    verifier_url: guarding.VerifierUrlOption = None,
    layers: options.LayersOption = None,
    navdp_url: options.NavdpUrlOption = None,
    max_steps: options.MaxStepsOption = None,
    seed: Annotated[
        int, typer.Option(metavar="N", help="Of the house, the start and the labels' noise.")
    ] = 0,
    as_json: JsonOption = False,
) -> None:
    """Find an object or follow an instruction in a simulated house, with a harness on the planner."""
    from sightcheck.core.progress import say
    from sightcheck.core.traces import PAGE
    from sightcheck.navigation import run
    from sightcheck.navigation.casting import layers_of
    from sightcheck.navigation.planners.chat import open_planner
    from sightcheck.navigation.request import task_of
    from sightcheck.verifier.guard import open_optional_guard

    # Loading the models takes seconds, so what can be refused without them is refused first.
    task_of(goal, instruction, max_steps)
    layers_of(layers)
    pose = None if start is None else _pose(start)
    run.require_free(out)
    plans = open_planner(planner, planner_url)
    guard = open_optional_guard(verifier, verifier_url)

    say(f"Preparing {scene or 'a generated house'}.")
    try:
        navigation = run.navigate(
            goal,
            instruction=instruction,
            scene=scene,
            up=up,
            out=out,
            planner=plans,
            detector=detector,
            verifier=guard,
            layers=layers,
            start=pose,
            seed=seed,
            max_steps=max_steps,
            navdp_url=navdp_url,
            on_turn=lambda turn: say(_progress(turn)),
        )
    except (KeyboardInterrupt, SightcheckError) as error:
        if (out / PAGE).exists() and not isinstance(error, InputError):
            say(f"The replay so far: {out / PAGE}")
        raise
    _show(navigation, out, as_json)


def _pose(text: str) -> "Pose":
    from sightcheck.navigation.senses import Pose

    try:
        x, y, z, *facing = map(float, text.split(","))
        (degrees,) = facing or [0.0]
    except ValueError:
        raise InputError(f"--start {text}: write X,Y,Z or X,Y,Z,DEGREES, such as 1.5,0,-2,90.") from None
    return Pose((x, y, z), math.radians(degrees))


def _progress(turn: "Turn") -> str:
    proposal = turn.proposal
    what = f"{proposal.tool} {turn.label or proposal.target or ''}".strip() if proposal else "no proposal"
    return f"Step {turn.step}: {what}." + ("" if turn.ruling.accepted else f" Refused. {turn.ruling.reason}")


def _show(navigation: "Navigation", out: Path, as_json: bool) -> None:
    from sightcheck.core.traces import PAGE, TRACE
    from sightcheck.navigation.page import ending

    trace, walk, score = navigation.trace, navigation.walk, navigation.score
    counts = {"steps": len(walk.actions), "collisions": walk.collisions}
    counts |= {"proposals": len(trace.turns), "refusals": len(trace.refusals)}
    files = {"trace": str(out / TRACE), "page": str(out / PAGE)}
    last = trace.turns[-1].proposal if trace.turns and trace.status == "gave up" else None
    lines = [
        ending(trace, score),
        *([f"Its reason: {last.reason}"] if last and last.reason else []),
        f"Walked {walk.length:.1f} m. "
        + " ".join(f"{name.capitalize()}: {n}." for name, n in counts.items()),
        *(f"Note: {notice}" for notice in trace.notices),
        *(f"{name.capitalize()}: {text}" for name, text in (trace.models | files).items()),
    ]
    fields = {
        "status": trace.status,
        "success": bool(score["success"]) if score else None,
        "score": score,
        "length": round(walk.length, 3),
        "start": walk.poses[0].position,
        "position": walk.poses[-1].position,
        "models": trace.models,
        "notices": trace.notices,
    }
    show("\n".join(lines), fields | counts | files, as_json)
