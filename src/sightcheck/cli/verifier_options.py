"""The options that name the verifier that guards an agent. None stands for the default."""

from typing import Annotated

import typer

VerifierOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The verifier that guards the agent. Default: models/verifier."),
]
VerifierUrlOption = Annotated[str | None, typer.Option(metavar="URL", help="The endpoint of the verifier.")]
VerifierFrameOption = Annotated[
    str | None,
    typer.Option(metavar="FRAME", help="What a chat model writes boxes in: 0-1000, 0-1, pixels or qwen2.5."),
]
