"""What is legal at one turn, as a schema for the decoder and as formats for the prompt."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sightcheck.inspection.scales import Rating
from sightcheck.inspection.trace import Action
from sightcheck.models.conversation import Schema

MOST_CITATIONS = 5
NOTE_CHARACTERS, FINDING_CHARACTERS = 500, 100
ANSWER_CHARACTERS, TERSE_ANSWER_CHARACTERS = 1200, 100


@dataclass(frozen=True, slots=True)
class Legal:
    """The photos that each action may name. An action with none is not legal."""

    ratings: Sequence[Rating]
    terse: bool  # a small model writes no notes and no findings, and only a short answer
    move: Sequence[str] = ()
    compare: Sequence[str] = ()
    reason: Sequence[str] = ()
    cite: Sequence[str] | None = None  # None bars RESPOND; with no photos it may answer, and cite none
    most_compared: int = 0
    whole: bool = False  # COMPARE and RESPOND name all of their photos, in this order

    @property
    def photos(self) -> dict[Action, Sequence[str]]:
        looks: dict[Action, Sequence[str]] = {
            "MOVE": self.move,
            "COMPARE": self.compare if min(len(self.compare), self.most_compared) > 1 else (),
            "REASON": self.reason,
        }
        legal = {action: names for action, names in looks.items() if names}
        return legal if self.cite is None else legal | {"RESPOND": self.cite}

    @property
    def answer_characters(self) -> int:
        return TERSE_ANSWER_CHARACTERS if self.terse else ANSWER_CHARACTERS

    def schema(self) -> Schema:
        steps = [_object(action=_one_of([action]), **self._fields(action)) for action in self.photos]
        step = steps[0] if len(steps) == 1 else {"anyOf": steps}
        # Several servers refuse anyOf at the root.
        return _object(step=step) if self.terse else _object(notes=_text(NOTE_CHARACTERS), step=step)

    def _fields(self, action: Action) -> dict[str, Any]:
        names = self.photos[action]
        if action == "COMPARE":
            return {"photos": self._list(names, _one_of(names), 2, self.most_compared)}
        if action != "RESPOND":
            return {"photo": _one_of(names)}
        photo = _one_of(names) if names else _text(0)
        citation = photo if self.terse else _object(photo=photo, shows=_text(FINDING_CHARACTERS))
        most = min(len(names), MOST_CITATIONS)
        return {
            "answer": _text(self.answer_characters),
            # Free to cite nothing, a small model would never cite.
            "citations": self._list(names, citation, min(most, 1) if self.terse else 0, most),
            "rating": {"anyOf": [_one_of(self.ratings), {"type": "null"}]},
        }

    def _list(self, names: Sequence[str], item: Schema, least: int, most: int) -> Schema:
        # No decoder can keep a list free of repeats, and a small model names its first choice again.
        if self.whole:
            return {"type": "array", "enum": [list(names)]}
        return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def formats(actions: Sequence[Action], terse: bool) -> str:
    """No model sees the schema, so the prompt says the same."""
    citation = "NAME" if terse else {"photo": "NAME", "shows": "a short noun phrase for the evidence in it"}
    fields: dict[Action, dict[str, Any]] = {
        "MOVE": {"photo": "NAME"},
        "COMPARE": {"photos": ["NAME", "NAME"]},
        "REASON": {"photo": "NAME"},
        "RESPOND": {"answer": "TEXT", "citations": [citation], "rating": "RATING"},
    }
    notes = {} if terse else {"notes": "what you see, briefly"}
    lines = (json.dumps(notes | {"step": {"action": action, **fields[action]}}) for action in actions)
    return "Reply with one JSON object:\n" + "\n".join(lines).replace('"RATING"', "RATING")


def _object(**properties: Schema) -> Schema:
    required = list(properties)
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def _one_of(values: Sequence[str | int]) -> Schema:
    return {"type": "integer" if isinstance(values[0], int) else "string", "enum": list(values)}


def _text(characters: int) -> Schema:
    return {"type": "string", "maxLength": characters}
