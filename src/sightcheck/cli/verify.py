"""`sightcheck verify`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from sightcheck.core import paths
from sightcheck.core.errors import InputError


def verify(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE", help="Pictures, judged together.")],
    claims: Annotated[list[str], typer.Option("--claim", metavar="TEXT", help="Repeat it for several.")],
    model: Annotated[
        Path, typer.Option(metavar="NAME", help="A folder, or models:/verifier@champion.")
    ] = paths.VERIFIER,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="A vLLM that serves this verifier's export.")
    ] = None,
    draw: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the pictures, errors marked.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The output is JSON with or without it.")] = False,
) -> None:
    """Judge a claim about a picture, and mark where it is wrong."""
    from sightcheck.core.drawing import draw_regions
    from sightcheck.core.files import atomic_file
    from sightcheck.core.pictures import read_header
    from sightcheck.core.progress import say
    from sightcheck.verifier.given import questions_about

    # Loading the model takes seconds, so what can be refused without it is refused first.
    questions_about(images, claims)
    for image in images:
        read_header(image)
    drawing_format = _drawing_format(draw, images) if draw else None

    from sightcheck.verifier.verdict import several_as_json
    from sightcheck.verifier.verifier import Verifier

    verdicts = Verifier.load(model, base_url=base_url).check_all(images, claims)
    for notice in dict.fromkeys(verdict.notice for verdict in verdicts if verdict.notice):
        say(notice)
    if draw:
        regions = [region for verdict in verdicts for region in verdict.regions]
        with atomic_file(draw) as draft:
            draw_regions(images, regions).save(draft, drawing_format)
    if len(claims) == 1:
        print(json.dumps(verdicts[0].as_json()))
    else:
        print(json.dumps(several_as_json(claims, verdicts)))


def _drawing_format(draw: Path, images: list[Path]) -> str:
    from PIL import Image

    from sightcheck.core.pictures import SUFFIXES

    if draw.suffix.lower() not in SUFFIXES:
        raise InputError(f"--draw {draw}: the name must end in one of {', '.join(sorted(SUFFIXES))}.")
    if draw.exists() and any(map(draw.samefile, images)):
        raise InputError(f"--draw {draw}: that would overwrite the picture. Choose another name.")
    return Image.registered_extensions()[draw.suffix.lower()]
