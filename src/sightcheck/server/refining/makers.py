"""The models that refine for the service, besides its verifier."""

from dataclasses import dataclass

from sightcheck.core.errors import InputError
from sightcheck.refine.artists.opening import open_artists
from sightcheck.refine.planning.opening import open_planner
from sightcheck.refine.roles import Editor, Generator, Planner


@dataclass
class Makers:
    """None is the painter, or the rules."""

    generator: Generator | None = None
    editor: Editor | None = None
    planner: Planner | None = None
    use_torch: bool = False  # one of them runs in this process


def open_makers(
    generator: str | None,
    generator_url: str | None,
    editor: str | None,
    editor_url: str | None,
    size: str | None,
    steps: int | None,
    guidance: float | None,
    planner: str | None,
    planner_url: str | None,
) -> Makers:
    """Before the model thread starts, since loading weights changes PyTorch's default type for a while."""
    if not generator and (generator_url or (not editor and (size, steps, guidance) != (None,) * 3)):
        raise InputError("--generator-url, --size, --steps and --guidance need --generator.")
    if planner and not planner_url:  # loaded here, it could share its weights and tokenizer with the verifier
        raise InputError("--planner needs --planner-url: the service asks a planner only at an endpoint.")
    places = ((generator, generator_url), (editor, editor_url or generator_url))
    return Makers(
        *open_artists(generator, generator_url, editor, editor_url, size, steps, guidance),
        open_planner(planner, planner_url),
        use_torch=any(name and not url for name, url in places),
    )
