"""`sightcheck init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from sightcheck.cli.output import JsonOption, show
from sightcheck.core.errors import InputError


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the workspace goes.")],
    profile: Annotated[str, typer.Option(metavar="NAME", help="smoke, cpu, gpu or cluster.")] = "cpu",
    data: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Annotated photos; repeat it for several. Default: generated."),
    ] = None,
    completing: Annotated[
        bool, typer.Option("--add-missing", help="DIR is a workspace: add the files that it lacks.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a workspace, with git and DVC ready."""
    from sightcheck.cli.workspace import add_missing, make_workspace

    if completing:
        if data or profile != "cpu":
            raise InputError("--add-missing changes no setting, so it takes no --profile or --data.")
        added = add_missing(folder)
        text = "\n  ".join(["Added or extended, for you to commit:", *added])
        show(text if added else "Nothing was missing.", {"added": added}, as_json)
        return
    params = make_workspace(folder, profile, data or [])
    show(
        f"Made a {profile} workspace. Next:\n  cd {shlex.quote(str(folder))}\n  sightcheck run",
        {"workspace": str(folder.resolve()), "profile": profile, "sources": params.build.sources},
        as_json,
    )
