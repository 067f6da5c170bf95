"""The shapes of JSON Schema that every server enforces. See docs/evaluation/models.md."""

from collections.abc import Sequence

from sightcheck.models.conversation import Schema

NULL: Schema = {"type": "null"}


def object_of(**properties: Schema) -> Schema:
    required = list(properties)
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def one_of(values: Sequence[str | int]) -> Schema:
    return {"type": "integer" if isinstance(values[0], int) else "string", "enum": list(values)}


def one_or_null(values: Sequence[str | int]) -> Schema:
    return {"anyOf": [one_of(values), NULL]} if values else NULL


def text_of(characters: int) -> Schema:
    return {"type": "string", "maxLength": characters}
