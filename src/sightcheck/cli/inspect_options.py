"""The options that `inspect` and `eval inspection` share. None stands for the default."""

from typing import Annotated

import typer

MethodOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="emvr, emvr-photos, multi-frame, multi-frame-graph or socratic. Default: emvr."
    ),
]
ScaleOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The rating scale: nbi, or a file. Default: nbi.")
]
FallbackOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Describes the photos for the graph where the model fails.")
]
FallbackUrlOption = Annotated[str | None, typer.Option(metavar="URL", help="The fallback's endpoint.")]
PictureSizeOption = Annotated[
    int | None, typer.Option(metavar="PIXELS", help="The longest side at which the model sees a photo.")
]
CheckCitationsOption = Annotated[
    bool | None,
    typer.Option(
        "--check-citations/--no-check-citations",
        help="Whether the verifier checks each cited photo. Naming a verifier turns it on.",
    ),
]
SmallOption = Annotated[
    bool | None,
    typer.Option(
        "--small/--no-small",
        help="Lead the search for a model that cannot. Default: if its name says under 4B.",
    ),
]
