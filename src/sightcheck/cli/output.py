"""A command's result, on standard output."""

import json
import re
from typing import Annotated

import typer

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


def show(text: str, fields: object, as_json: bool) -> None:
    print(json.dumps(fields) if as_json else text)


def inert(text: str) -> str:
    """A model's words or a file's name must not steer the terminal."""
    return CONTROLS.sub("", text)
