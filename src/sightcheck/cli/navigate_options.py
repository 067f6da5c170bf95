"""The options that `navigate` and `eval navigation` share. None stands for the default.

The planner's options are in `refine_options`, and the verifier's in `verifier_options`.
"""

from typing import Annotated

import typer

DetectorOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="OWL-ViT or Grounding DINO, by hub id or folder; or `labels`, a generated house's own, "
        "with noise. Default: labels in a generated house, and else OWL-ViT.",
    ),
]
LayersOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES", help="Of the harness, with commas: memory, graph, stop_gate; or none. Default: all."
    ),
]
MaxStepsOption = Annotated[
    int | None, typer.Option(metavar="N", help="Actions before an episode is cut off. Default: 500.")
]
NavdpUrlOption = Annotated[str | None, typer.Option(metavar="URL", help="A NavDP server, for stairs.")]
