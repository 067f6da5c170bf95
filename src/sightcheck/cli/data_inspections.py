"""`sightcheck data inspections`."""

from pathlib import Path
from typing import Annotated

import typer

from sightcheck.cli.output import JsonOption, show


def inspections(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    structures: Annotated[int, typer.Option(metavar="N", help="Each has 48 photos and 18 questions.")] = 6,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed draws other bridges.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Write generated bridge inspections, in BridgeEQA's layout."""
    from sightcheck.data.bridges.views import VIEWS
    from sightcheck.inspection.world import QUESTIONS, write_inspections

    write_inspections(out, structures, seed)
    photos, questions = structures * VIEWS, structures * QUESTIONS
    show(
        f"Wrote {out}: {photos:,} drawn photos and {questions:,} questions, from seed {seed}.",
        {"out": str(out), "structures": structures, "photos": photos, "questions": questions, "seed": seed},
        as_json,
    )
