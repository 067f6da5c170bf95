"""`sightcheck data validate`."""

from pathlib import Path
from typing import Annotated

import typer

from sightcheck.cli.output import JsonOption, show
from sightcheck.core.errors import InputError


def validate(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A folder of samples, or one of its files.")],
    docs: Annotated[Path | None, typer.Option(metavar="DIR", help="Write browsable Data Docs here.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Check samples against the expectations."""
    if not path.exists():  # before the seconds that Great Expectations takes to import
        raise InputError(f"{path}: no such file or folder. `sightcheck data build` writes samples.")
    from sightcheck.data import validation

    result = validation.validate(path, docs)
    show(
        "\n".join(map(str, result.failures)) or f"{path}: every expectation is met.",
        result.as_json(),
        as_json,
    )
    if not result.passed:
        raise InputError(f"{path}: the samples do not meet every expectation.")
