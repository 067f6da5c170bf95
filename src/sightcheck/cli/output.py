"""A command's result, on standard output."""

import json
from typing import Annotated

import typer

from sightcheck.core.terminal import inert

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def show(text: str, fields: object, as_json: bool) -> None:
    # A name in another encoding holds lone surrogates, which cannot be printed.
    print(json.dumps(fields) if as_json else inert(text).encode(errors="replace").decode())
