"""The options of `eval` and `score`. An agent's own are beside its command."""

from pathlib import Path
from typing import Annotated

import typer

BenchmarkArgument = Annotated[
    str,
    typer.Argument(
        metavar="BENCHMARK", help="viverbench, refcoco, verifier, refine, inspection or navigation."
    ),
]
SeedOption = Annotated[int, typer.Option(min=0, metavar="N", help="Of generated cases and pictures.")]
SplitOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Default: val for refcoco, test for the others.")
]
JudgeOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="A model that judges explanations, pictures, answers and citations."),
]
JudgeUrlOption = Annotated[str | None, typer.Option(metavar="URL", help="The judge's endpoint.")]
ObjectsOption = Annotated[
    int | None, typer.Option(metavar="N", help="refine: in each generated prompt. Default: 2 to 6 in turn.")
]
MethodOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="One of inspect's, or the baseline random or nearest. Default: emvr."),
]
CiteOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Photos that inspection's baselines cite. Default: 3.")
]
ScenesOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="navigation: the folder of scenes. Default: near the episodes."),
]
KindOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="navigation: only `object` or only `instruction` episodes.")
]
ReplaysOption = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="navigation: episodes that get a replay. Default: 4.")
]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="navigation: episodes at once, on Ray. Default: 1.")
]

ModelOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="A folder, models:/..., a hub id or an endpoint's name. Default: models/verifier. "
        "For refine, the image model. Default: the painter. For inspection, default: SmolVLM. "
        "For navigation, the planner.",
    ),
]
BaseUrlOption = Annotated[str | None, typer.Option(metavar="URL", help="An OpenAI-compatible endpoint.")]
LimitOption = Annotated[int | None, typer.Option(min=1, metavar="N", help="Ask only this many cases.")]
ImagesOption = Annotated[Path | None, typer.Option(metavar="DIR", help="refcoco: a pickle's photos.")]
FrameOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of the model's boxes: 0-1000, 0-1, pixels or qwen2.5.")
]
InstructionOption = Annotated[
    str | None, typer.Option(metavar="TEXT", help="viverbench: added to each question.")
]
MaxTokensOption = Annotated[int, typer.Option(min=1, metavar="N", help="A chat model's longest answer.")]
ConcurrencyOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Requests at once, or a local model's batch size.")
]
TimeoutOption = Annotated[float, typer.Option(metavar="SECONDS", help="For one request.")]
