"""A capable model describes a photo in one reply, under a schema."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from sightcheck.inspection.graph.description import Description, phrase
from sightcheck.models.conversation import ChatModel, Message
from sightcheck.models.json_replies import written_object
from sightcheck.models.schemas import object_of, text_of

MAX_TOKENS = 2048  # with room for a model that thinks first
_FIELDS = {  # each with its most characters
    "subject": (80, "the main element in view, in a few words, such as 'steel girder end'"),
    "scene": (400, "one or two sentences on what is visible: elements, materials, surroundings, viewpoint"),
    "marks": (60, "any label or number painted on the subject, copied exactly, but no date or camera stamp"),
    "damage": (200, "each visible defect, with its place and extent"),
    "part_of": (60, "the larger element that the subject belongs to"),
    "supports": (60, "the element that rests on the subject"),
}
PROMPT = "\n".join(
    [
        "This photo is from the inspection of a structure. Say only what it shows, in one JSON object:",
        *(f'"{name}": {meaning}' for name, (_, meaning) in _FIELDS.items()),
        '"close_up": true if it shows a small area from near, and false if it shows a whole element or more',
        'Write "" where there is nothing to say.',
    ]
)
SCHEMA = object_of(
    **{name: text_of(most) for name, (most, _) in _FIELDS.items()}, close_up={"type": "boolean"}
)
WORDING = (PROMPT, SCHEMA)
_REPLY = TypeAdapter(dict[str, str | bool | int | None])


def describe(model: ChatModel, photos: Sequence[Path]) -> list[Description | None]:
    replies = model.complete([[Message("user", [photo, PROMPT])] for photo in photos], MAX_TOKENS, SCHEMA)
    return [_parse(reply.text) for reply in replies]


def _parse(reply: str) -> Description | None:
    """Not every endpoint enforces a schema, so a fence round the object or a missing extra is forgiven."""
    try:
        fields = _REPLY.validate_json(written_object(reply))
    except ValidationError:
        return None
    texts = {name: phrase(str(fields.get(name) or ""), most) for name, (most, _) in _FIELDS.items()}
    if not texts["subject"] or not texts["scene"]:
        return None
    return Description(**texts, close_up=fields.get("close_up") is True)
