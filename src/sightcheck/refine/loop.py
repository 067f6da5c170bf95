"""Generate, verify, plan, edit the region, verify again."""

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import cast, get_args

from PIL import Image

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import hold_folder
from sightcheck.core.model_names import shareable_identity
from sightcheck.core.pictures import Upload
from sightcheck.core.progress import say
from sightcheck.core.requests import require_text
from sightcheck.core.samples import MAX_CLAIM_CHARACTERS
from sightcheck.refine.casting import artists_for, roles_called
from sightcheck.refine.folder import Folder, require_free
from sightcheck.refine.pixels import Form, read_upright
from sightcheck.refine.planning.opening import open_planner
from sightcheck.refine.roles import Editor, Generator, Planner
from sightcheck.refine.run import Run, Stop, describe
from sightcheck.refine.strategies import improve
from sightcheck.refine.trace import Round, Setup, Status, Strategy, Trace
from sightcheck.refine.world.painter import Painter
from sightcheck.verifier.given import GivenPicture
from sightcheck.verifier.guard import Guard, open_guard

STRATEGIES: tuple[str, ...] = get_args(Strategy)
DEFAULT_STRATEGY, DEFAULT_ROUNDS = "region", 10
MAX_PROMPT_CHARACTERS = MAX_CLAIM_CHARACTERS  # a prompt that cannot be split is its own claim
MAX_ROUNDS = 100
MAX_SEED = 2**63 - 1


@dataclass(frozen=True, slots=True)
class Refinement:
    picture: Image.Image  # the best one, in the given picture's mode and orientation
    first: Image.Image
    passed: bool  # by the verifier, which can be wrong
    status: Status
    error: str | None
    edits: int  # calls of the image model after the first picture
    rounds: list[Round]
    notices: list[str]
    trace: Trace

    @property
    def unconfirmed(self) -> list[str]:
        """Counts of a picture that passed, for which the verifier accepts another number too."""
        return self.trace.unconfirmed or []


def refine(
    prompt: str,
    image: GivenPicture | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    generator: Generator | None = None,
    editor: Editor | None = None,
    planner: Planner | None = None,
    verifier: Guard | None = None,
    strategy: str = DEFAULT_STRATEGY,
    rounds: int = DEFAULT_ROUNDS,
    seed: int = 0,
    on_round: Callable[[Round], None] | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Refinement:
    """Make a picture follow the prompt, in at most `rounds` calls of the image model after the first picture.

    With `out`, every step is saved in that folder, and the same call resumes from it. Once the first picture
    has its verdicts, a model that fails raises nothing: the result has the best picture, and an `error`.
    """
    check_request(prompt, strategy, rounds, seed)
    if not isinstance(image, str | os.PathLike | Image.Image | Upload | None):
        raise InputError(f"A picture is a path or a PIL image, not {type(image).__name__}.")
    source = Path(image) if isinstance(image, str | os.PathLike) else image
    given, form = (None, Form()) if source is None else read_upright(source)
    if out is not None:
        require_free(Path(out), source)
    generator, editor = artists_for(prompt, given, strategy, generator, editor, Painter())
    planner, verifier = planner or open_planner(), verifier or open_guard()
    models = {"generator": generator, "editor": editor, "planner": planner, "verifier": verifier}
    roles = [*roles_called(strategy, given is not None), "planner", "verifier"]
    setup = Setup(
        prompt=prompt,
        image=form.digest(given) if given and out is not None else None,
        strategy=cast(Strategy, strategy),
        seed=seed,
        models={role: shareable_identity(models[role]) for role in roles},
    )
    folder = None if out is None else Folder(Path(out), form)
    with hold_folder(folder.path) if folder else nullcontext():
        trace = _trace(folder, setup, 0 if strategy == "none" else rounds)
        run = Run(trace, folder, generator, editor, planner, verifier, on_round, cancelled)
        for notice in form.notices:
            run.notify(notice)
        _conduct(run, given)
        picture, first = (form.stored(run.picture(round)) for round in (run.best, trace.rounds[0]))
    return Refinement(
        picture,
        first,
        trace.passed,
        trace.status,
        trace.error,
        trace.edits,
        trace.rounds,
        trace.notices,
        trace,
    )


def or_defaults(strategy: str | None, rounds: int | None) -> tuple[str, int]:
    return DEFAULT_STRATEGY if strategy is None else strategy, DEFAULT_ROUNDS if rounds is None else rounds


def check_request(prompt: str, strategy: str, rounds: int, seed: int) -> None:
    """What can be refused before any model is loaded."""
    require_text(prompt, "prompt", MAX_PROMPT_CHARACTERS, "Describe the picture.")
    if strategy not in STRATEGIES:
        raise InputError(f"There is no strategy {strategy!r}. Choose one of {', '.join(STRATEGIES)}.")
    for name, value, most in (("rounds", rounds, MAX_ROUNDS), ("seed", seed, MAX_SEED)):
        if not isinstance(value, int) or not 0 <= value <= most:
            raise InputError(f"{name} is {value!r}. Give a whole number from 0 to {most:,}.")


def _trace(folder: Folder | None, setup: Setup, budget: int) -> Trace:
    trace = folder and folder.earlier_trace(setup)
    if not folder or not trace:
        return Trace(setup=setup, budget=budget)
    # The calls that ended a run gave nothing, so they are made again.
    while trace.status in ("generator failed", "editor failed") and trace.edits and not trace.rounds[-1].size:
        trace.rounds.pop()
    if trace.rounds:
        say(f"Resuming {folder.path} after round {trace.edits}.")
    trace.budget, trace.status, trace.error = budget, "running", None
    return trace


def _conduct(run: Run, given: Image.Image | None) -> None:
    """However the run ends, its trace says so."""
    trace = run.trace
    try:
        run.start(given)
        trace.status = improve(run)
    except Stop as stop:
        trace.status, cause = stop.status, stop.__cause__
        trace.error = describe(cause) if cause else None
        if cause and not (trace.rounds and trace.rounds[0].findings):
            raise cause from cause.__cause__
        if not trace.rounds:
            raise SightcheckError("Cancelled before the first picture.") from None
    except KeyboardInterrupt:
        trace.status = "cancelled"
        raise
    finally:
        run.save()
