"""`sightcheck rollback`."""

from typing import Annotated

import typer

from sightcheck.cli.output import JsonOption, show


def rollback(
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Kept in the history.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Go back to the champion before this one."""
    from sightcheck.release import rollback as release

    champion = release.rollback(reason=reason)
    text = (
        f"Version {champion.number} is the champion again. "
        "Pods are pinned to a version, so on Kubernetes run `sightcheck deploy`."
    )
    show(text, {"version": champion.number, "model": champion.uri}, as_json)
