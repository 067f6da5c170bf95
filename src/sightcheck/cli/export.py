"""`sightcheck export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sightcheck.cli.output import JsonOption, show
from sightcheck.core import paths


def export(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier export.")],
    model: Annotated[
        Path, typer.Option(metavar="NAME", help="A `tokens` verifier: a folder or models:/...")
    ] = paths.VERIFIER,
    dtype: Annotated[
        Literal["float32", "bfloat16"],
        typer.Option(help="bfloat16 halves the size, and rounds the training."),
    ] = "float32",
    as_json: JsonOption = False,
) -> None:
    """Write a merged model for transformers and vLLM."""
    from sightcheck.core.model_names import resolve
    from sightcheck.verifier.export.folder import export_verifier

    export_verifier(resolve(model)[0], out, dtype)
    card = out / "README.md"
    show(f"Exported to {out}. {card} gives the prompt.", {"model": str(out), "card": str(card)}, as_json)
