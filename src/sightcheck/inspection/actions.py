"""What is legal at one turn, as a schema for the decoder and as formats for the prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sightcheck.inspection.scales import Rating
from sightcheck.inspection.trace import Action
from sightcheck.models.conversation import Schema
from sightcheck.models.schemas import object_of, one_of, one_or_null, text_of

MOST_CITATIONS = 5
NOTE_CHARACTERS, FINDING_CHARACTERS = 500, 100
ANSWER_CHARACTERS, TERSE_ANSWER_CHARACTERS = 1200, 100

# How much the model writes. A small one writes no notes and no findings. When it is guided it writes no
# answer either, and COMPARE and RESPOND name all of their photos, in the order given.
Style = Literal["full", "terse", "guided"]


@dataclass(frozen=True, slots=True)
class Legal:
    """The photos that each action may name. An action with none is not legal."""

    ratings: Sequence[Rating]
    style: Style
    move: Sequence[str] = ()
    compare: Sequence[str] = ()
    reason: Sequence[str] = ()
    cite: Sequence[str] | None = None  # None bars RESPOND; with no photos it may answer, and cite none
    most_compared: int = 0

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
        return ANSWER_CHARACTERS if self.style == "full" else TERSE_ANSWER_CHARACTERS

    def schema(self) -> Schema:
        steps = [object_of(action=one_of([action]), **self._fields(action)) for action in self.photos]
        step = steps[0] if len(steps) == 1 else {"anyOf": steps}
        # Several servers refuse anyOf at the root.
        return (
            object_of(notes=text_of(NOTE_CHARACTERS), step=step)
            if self.style == "full"
            else object_of(step=step)
        )

    def _fields(self, action: Action) -> dict[str, Any]:
        names = self.photos[action]
        if action == "COMPARE":
            return {"photos": self._list(names, one_of(names), 2, self.most_compared)}
        if action != "RESPOND":
            return {"photo": one_of(names)}
        photo = one_of(names) if names else text_of(0)
        most = min(len(names), MOST_CITATIONS)
        if self.style == "full":
            citations = self._list(names, object_of(photo=photo, shows=text_of(FINDING_CHARACTERS)), 0, most)
        else:  # free to cite nothing, a small model would never cite
            citations = self._list(names, photo, min(most, 1), most)
        answer = {} if self.style == "guided" else {"answer": text_of(self.answer_characters)}
        return answer | {"citations": citations, "rating": one_or_null(self.ratings)}

    def _list(self, names: Sequence[str], item: Schema, least: int, most: int) -> Schema:
        # No decoder can keep a list free of repeats, and a small model names its first choice again.
        if self.style == "guided" and names:
            return {"type": "array", "items": item, "enum": [list(names)]}
        return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def formats(actions: Sequence[Action], style: Style) -> str:
    """No model sees the schema, so the prompt says the same."""
    full = style == "full"
    citation = '{"photo": NAME, "shows": A SHORT NOUN PHRASE FOR THE EVIDENCE}' if full else "NAME"
    answer = "" if style == "guided" else '"answer": ..., '
    fields: dict[Action, str] = {
        "MOVE": '"photo": NAME',
        "COMPARE": '"photos": [NAME, NAME, ...]',
        "REASON": '"photo": NAME',
        "RESPOND": f'{answer}"citations": [{citation}, ...], "rating": ...',
    }
    notes = '"notes": ..., ' if full else ""
    lines = (f'{{{notes}"step": {{"action": "{action}", {fields[action]}}}}}' for action in actions)
    return "Reply with one JSON object:\n" + "\n".join(lines)
