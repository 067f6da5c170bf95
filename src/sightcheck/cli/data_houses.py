"""`sightcheck data houses` and `sightcheck data house-views`."""

from pathlib import Path
from typing import Annotated

import typer

from sightcheck.cli.output import JsonOption, show

OutOption = Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")]
SeedOption = Annotated[int, typer.Option(metavar="N", help="Another seed builds other houses.")]


def houses(
    out: OutOption,
    houses: Annotated[int, typer.Option(metavar="N", help="One in four has two floors.")] = 6,
    episodes: Annotated[int, typer.Option(metavar="N", help="Of each kind, in each house.")] = 5,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Write generated houses, with episodes in Habitat's files."""
    from sightcheck.navigation.houses.folder import write_houses

    write_houses(out, houses, episodes, seed)
    each = houses * episodes
    show(
        f"Wrote {out}: {houses:,} generated houses and {each:,} episodes of each kind, from seed {seed}.",
        {"out": str(out), "houses": houses, "object": each, "instruction": each, "seed": seed},
        as_json,
    )


def house_views(
    out: OutOption,
    houses: Annotated[int, typer.Option(metavar="N", help="Each gives up to 6 views.")] = 120,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Write views of generated houses, with claims to train a verifier on."""
    from sightcheck.navigation.houses.training_views import write_training_views

    views, claims = write_training_views(out, houses, seed)
    show(
        f"Wrote {out}: {claims:,} claims about {views:,} views of generated houses, from seed {seed}.",
        {"out": str(out), "houses": houses, "views": views, "claims": claims, "seed": seed},
        as_json,
    )
