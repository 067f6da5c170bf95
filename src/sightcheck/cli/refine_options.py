"""The options that `refine` and `eval refine` share. None stands for the default."""

from typing import Annotated

import typer

ModelOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A diffusers pipeline, or a name at --base-url. Default: the painter."),
]
BaseUrlOption = Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible images API.")]
EditorOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The model that edits, if it is not the one that draws.")
]
EditorUrlOption = Annotated[str | None, typer.Option(metavar="URL", help="The editor's own images API.")]
SizeOption = Annotated[str | None, typer.Option(metavar="WxH", help="Of a real model's pictures.")]
StepsOption = Annotated[int | None, typer.Option(metavar="N", help="Denoising steps of a real model.")]
GuidanceOption = Annotated[float | None, typer.Option(metavar="SCALE", help="A real model's guidance.")]
MistakeRateOption = Annotated[
    float | None, typer.Option(metavar="RATE", help="How often the painter errs on an object. Default: 0.25.")
]
PlannerOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="A chat model that splits and plans. Default: rules.")
]
PlannerUrlOption = Annotated[str | None, typer.Option(metavar="URL", help="The endpoint of the planner.")]
StrategyOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="none, best-of-n, whole or region. Default: region.")
]
RoundsOption = Annotated[
    int | None, typer.Option(metavar="N", help="Image model calls after the first picture. Default: 10.")
]
