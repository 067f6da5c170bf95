"""A small model cannot follow a form, so it is asked about a photo in short, plain questions."""

from collections.abc import Sequence
from pathlib import Path

from sightcheck.inspection.graph.description import Description, phrase
from sightcheck.models.conversation import ChatModel, Message

WORDING = "Describe this photo in one sentence."


def suits(model: ChatModel) -> bool:
    return "smolvlm" in model.identity["name"].casefold()


def describe(model: ChatModel, photos: Sequence[Path]) -> list[Description | None]:
    replies = model.complete([[Message("user", [photo, WORDING])] for photo in photos], 24)
    return [Description(text, text) if (text := phrase(one.text, 200)) else None for one in replies]
