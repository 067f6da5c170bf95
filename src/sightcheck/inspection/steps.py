"""From a reply to a legal step. A server may ignore the schema, so nothing here relies on it."""

import json
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ValidationError

from sightcheck.inspection.actions import FINDING_CHARACTERS, MOST_CITATIONS, NOTE_CHARACTERS, Legal
from sightcheck.inspection.scales import Rating
from sightcheck.inspection.scales.scale import as_rating
from sightcheck.inspection.trace import Action
from sightcheck.models.json_replies import written_object

QUOTED_CHARACTERS = 80


@dataclass(frozen=True, slots=True)
class Step:
    action: Action | None  # None when the reply cannot be used
    photos: list[str] = field(default_factory=list)  # all legal, and none twice
    notes: str = ""  # on the photos that were in view
    answer: str = ""
    rating: Rating | None = None
    findings: dict[str, str] = field(default_factory=dict)  # what the model says that a cited photo shows
    fault: str | None = None
    invented: list[str] = field(default_factory=list)


class _Citation(BaseModel):
    photo: str
    shows: str = ""


class _Written(BaseModel):
    action: Action
    photo: str | None = None
    photos: list[str] | None = None
    answer: str | None = None
    citations: list[str | _Citation] | None = None
    rating: Rating | None = None


def read_step(text: str, legal: Legal) -> Step:
    try:
        reply = json.loads(written_object(text))
        written = _Written.model_validate(reply.get("step", reply))
    except ValidationError:
        return Step(None, fault="The reply has none of the formats.")
    except (ValueError, RecursionError):
        return Step(None, fault="The reply holds no JSON object.")
    notes = _one_line(reply.get("notes") or "", NOTE_CHARACTERS)
    return (_response if written.action == "RESPOND" else _look)(written, notes, legal)


def _look(written: _Written, notes: str, legal: Legal) -> Step:
    action = written.action
    given = (written.photos or []) if action == "COMPARE" else filter(None, [written.photo])
    names = list(dict.fromkeys(given))
    if action not in legal.photos:
        fault = f"{action} is not legal now."
    elif barred := [name for name in names if name not in legal.photos[action]]:
        fault = f"{action} cannot name {_quoted(barred[0])} now."
    elif not names:
        fault = f"{action} names no photo."
    elif action == "COMPARE" and len(names) > legal.most_compared:
        fault = f"COMPARE takes at most {legal.most_compared} photos now."
    else:
        # A schema cannot forbid comparing a photo with itself, which is a look at one.
        return Step("REASON" if action == "COMPARE" and len(names) == 1 else action, names, notes)
    return Step(None, notes=notes, fault=fault)


def _response(written: _Written, notes: str, legal: Legal) -> Step:
    citations = [_Citation(photo=one) if isinstance(one, str) else one for one in written.citations or []]
    cited = {one.photo: _one_line(one.shows, FINDING_CHARACTERS) for one in citations}
    invented = [_quoted(name) for name in cited if name not in (legal.cite or ())]
    given = as_rating(written.rating)
    rating = {str(one).casefold(): one for one in legal.ratings}.get(str(given).casefold())
    if legal.cite is None:
        fault = "RESPOND is not legal now: look at a photo first."
    elif written.answer is None and legal.style != "guided":
        fault = "RESPOND has no answer."
    elif rating is None and given is not None:
        fault = f"The rating {_quoted(written.rating)} is not legal."
    else:
        names = [name for name in cited if name in legal.cite][:MOST_CITATIONS]
        answer = _one_line(written.answer or "", legal.answer_characters)
        findings = {name: cited[name] for name in names if cited[name]}
        dropped = f"RESPOND cannot cite {invented[0]}." if invented else None
        return Step("RESPOND", names, notes, answer, rating, findings, dropped, invented)
    return Step(None, notes=notes, fault=fault, invented=invented)


def _one_line(text: Any, characters: int) -> str:
    return " ".join(str(text).split())[:characters]


def _quoted(value: object) -> str:
    return _one_line(value, QUOTED_CHARACTERS)
