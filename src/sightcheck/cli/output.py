"""A command's result, on standard output."""

import json
from typing import Annotated

import typer

from sightcheck.core.safe_text import encodable, inert

JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def show(text: str, fields: object, as_json: bool) -> None:
    print(json.dumps(fields) if as_json else encodable(inert(text)))
