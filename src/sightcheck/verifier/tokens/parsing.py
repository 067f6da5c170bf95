"""Read a verdict and regions, or an explanation, out of what a model wrote."""

import json
import re

from sightcheck.core.safe_text import encodable
from sightcheck.verifier.policy import Answer
from sightcheck.verifier.tokens.frames import Frame

END_OF_THOUGHT = "</think>"
_THOUGHT = re.compile(r"\s*<think>(.*)", re.DOTALL)
_JSON = json.JSONDecoder()


def parse_answer(text: str, frame: Frame, max_regions: int, thinking: bool, given_false: bool) -> Answer:
    """Well formed is one JSON object and nothing else, after one non-empty thinking block if asked for.

    A verdict counts whenever its JSON can be read. Regions count only when every one is sound.
    Where the verdict was given, a region is all that was asked for, so one must be there.
    In place of regions, a false verdict always needs an explanation.
    """
    thought, closed, reply = text.rpartition(END_OF_THOUGHT)
    start = reply.find("{")
    try:
        value, end = _JSON.raw_decode(reply, max(start, 0))
    except (ValueError, RecursionError):
        value, end = None, 0
    ok = value.get("answer") if isinstance(value, dict) else None
    # JSON inside a thought that never ends is not an answer.
    if not isinstance(ok, bool) or "<think>" in reply[:start]:
        return Answer(None, well_formed=False, text=text)

    rationale = "explanation" if frame.kind == "text" else "bbox"
    alone = not (reply[:start] + reply[end:]).strip() and value.keys() <= {"answer", rationale}
    tidy = alone and (_is_one_thought(thought) if thinking else not closed)
    if frame.kind == "text":
        written = value.get(rationale, "")
        explanation = encodable(written).strip() if isinstance(written, str) else ""
        sound = not written if ok else bool(explanation)
        return Answer(ok, well_formed=sound and tidy, text=text, explanation="" if ok else explanation)

    regions = [frame.region(numbers) for numbers in _as_rows(value.get(rationale, []))]
    sound = all(regions) and given_false <= len(regions) <= (0 if ok else max_regions)
    kept = tuple(filter(None, regions)) if sound else ()
    return Answer(ok, kept, well_formed=sound and tidy, text=text)


def _as_rows(bbox: object) -> list[list[object]]:
    """A lone region may come without the outer list, as in the paper."""
    if not isinstance(bbox, list):
        return [[bbox]]
    return bbox if all(isinstance(row, list) for row in bbox) else [bbox]


def _is_one_thought(thought: str) -> bool:
    match = _THOUGHT.fullmatch(thought)
    return bool(match and match[1].strip() and "think>" not in match[1])
