"""An endpoint's reply against its schema, since some servers ignore `response_format`, or parts of it."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from sightcheck.models.conversation import Schema
from sightcheck.models.json_replies import written_object

# Hosted services differ in which of these they take. Types and enums hold without them.
BOUNDS = ("minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum")


def fault_of(text: str, schema: Schema) -> str:
    """Empty if the reply's object fits."""
    from jsonschema import Draft202012Validator  # slow to import
    from jsonschema.exceptions import best_match

    try:
        value = json.loads(written_object(text))
        error = best_match(Draft202012Validator(schema).iter_errors(value))
    except (ValueError, RecursionError):
        return "It is not JSON."
    return f"{error.json_path}: {error.message}"[:300] if error else ""


def without(bounds: Collection[str], schema: Any) -> Any:
    if isinstance(schema, Mapping):
        return {
            key: without(bounds, value)
            for key, value in schema.items()
            if key not in bounds or isinstance(value, Mapping)  # a property may have such a name
        }
    return [without(bounds, item) for item in schema] if isinstance(schema, list) else schema
