"""From models' names, and perhaps addresses, to a generator and an editor."""

from typing import TYPE_CHECKING

from sightcheck.core.errors import InputError
from sightcheck.models.opening import require_name
from sightcheck.refine.artists.drawing import Drawing, read_size
from sightcheck.refine.artists.images_api import ImagesApi
from sightcheck.refine.roles import Editor, Generator

if TYPE_CHECKING:
    from sightcheck.refine.artists.diffusion import Diffusion

MODEL_KEY, EDITOR_KEY = "SIGHTCHECK_MODEL_API_KEY", "SIGHTCHECK_EDITOR_API_KEY"


def open_artists(
    model: str | None = None,
    base_url: str | None = None,
    editor: str | None = None,
    editor_url: str | None = None,
    size: str | None = None,
    steps: int | None = None,
    guidance: float | None = None,
) -> tuple[Generator | None, Editor | None]:
    """None stands for the painter. The model also edits, unless an editor is named.

    A name is a diffusers pipeline, or with an address a model of the images API.
    """
    drawing = Drawing(None if size is None else read_size(size), steps, guidance)
    if any("://" in name for name in (model, editor) if name):  # not quoted, since it may hold a password
        raise InputError("The model's or the editor's name is an address. Give names and addresses apart.")
    require_name("editor", editor, editor_url)
    if base_url and not model:
        raise InputError("An images API's address needs the name of a model there.")
    if not (model or editor) and drawing != Drawing():
        raise InputError("--size, --steps and --guidance need a named model. The painter takes none.")
    generator = _open(model, base_url, MODEL_KEY, drawing) if model else None
    if not editor or (editor, editor_url) == (model, base_url):
        return generator, generator
    return generator, _open(editor, editor_url, MODEL_KEY if editor_url == base_url else EDITOR_KEY, drawing)


def _open(name: str, url: str | None, key_variable: str, drawing: Drawing) -> "ImagesApi | Diffusion":
    if url:
        return ImagesApi(name, url, key_variable, drawing)
    from sightcheck.refine.artists.diffusion import Diffusion  # imports torch

    return Diffusion(name, drawing)
