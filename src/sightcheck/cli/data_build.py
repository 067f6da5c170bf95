"""`sightcheck data build`."""

from pathlib import Path
from typing import Annotated

import typer

from sightcheck.cli.output import JsonOption, show


def build(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE",
            help="A folder, a file, `generated`, `generated-suite` or `generated-inspections`.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or one that this command wrote.")],
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="For this build only: seed, build.*"),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Ray workers. The same as --set build.workers=N.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Turn annotated photos into train, val and test samples."""
    from ruamel.yaml.comments import CommentedMap

    from sightcheck.core import paths
    from sightcheck.core.overrides import override
    from sightcheck.core.params import read_yaml
    from sightcheck.data.build import build_samples

    # Another project's params.yaml has no business here.
    tree = read_yaml(paths.PARAMS) if paths.CODE_LINK.exists() else CommentedMap()
    assignments = [*(assignments or []), *([] if workers is None else [f"build.workers={workers}"])]
    params = override(paths.PARAMS, tree, assignments)
    summary = build_samples(params.build.model_copy(update={"sources": tuple(sources)}), out, params.seed)
    show(str(summary), summary.as_json(), as_json)
