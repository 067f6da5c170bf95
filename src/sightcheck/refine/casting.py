"""Which image models a run calls, and when the painter can stand in for them."""

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import Picture, open_picture
from sightcheck.refine.roles import Editor, Generator
from sightcheck.refine.world.painter import Painter

NAME_A_MODEL = (
    "{cause}\nFor anything else, name a real model: --model NAME for a diffusers pipeline, or --model NAME "
    "--base-url URL for an images API. In Python, pass generator= and editor=."
)


def roles_called(strategy: str, given: bool) -> list[str]:
    calls = {"generator": not given or strategy == "best-of-n", "editor": strategy in ("whole", "region")}
    return [role for role, called in calls.items() if called]


def painter_for(model: str | None, mistake_rate: float | None) -> Painter:
    if model and mistake_rate is not None:
        raise InputError("--mistake-rate is the painter's, and --model replaces the painter.")
    return Painter() if mistake_rate is None else Painter(mistake_rate)


def artists_for(
    prompt: str,
    picture: Picture | None,
    strategy: str,
    generator: Generator | None,
    editor: Editor | None,
    painter: Painter,
    refusal: str = NAME_A_MODEL,
) -> tuple[Generator, Editor]:
    """The painter takes the roles left open, or refuses a prompt or a picture that is beyond it.

    `refusal` words that, from its `cause` and the `role` that wants a real model.
    """
    named = {"generator": generator, "editor": editor}
    if left := [role for role in roles_called(strategy, picture is not None) if named[role] is None]:
        to_edit = open_picture(picture) if picture is not None and "editor" in left else None
        try:
            painter.require_drawable(prompt, to_edit)
        except InputError as error:
            raise InputError(refusal.format(cause=error, role=left[0])) from None
    return generator or painter, editor or painter
