"""The names that people give to a claims table's columns."""

import re
from collections.abc import Iterable
from functools import lru_cache

from sightcheck.core.errors import InputError

# The first name is ours. Where a table has several, the earliest in this list counts.
_NAMES = {
    "images": "images image pictures picture photos photo imagepaths imagepath img "
    "imagename imagefile filename filepath file path",
    "claim": "claim claims statement problem prompt caption text",
    "label": "label labels answer verdict ok istrue correct iscorrect",
    "boxes": "boxes box bboxes bbox boundingboxes boundingbox",
    "explanation": "explanation explanations rationale reason",
    "class": "class classname category labelname",
    "xywh": "xywh bboxxywh",
    "box_pictures": "boxpictures",
    "x0": "x0 xmin left",
    "y0": "y0 ymin top",
    "x1": "x1 xmax right",
    "y1": "y1 ymax bottom",
    **{name: name for name in ("x2", "y2", "x", "y", "units", "group", "kind", "task")},
    "width": "w width",
    "height": "h height",
}
REQUIRED = ("images", "claim", "label")
CLAIM_KEY = re.compile(rf'"(?:{_NAMES["claim"].replace(" ", "|")}) *"\s*:', re.IGNORECASE)


@lru_cache(maxsize=256)
def match_columns(header: tuple[str, ...]) -> dict[str, str]:
    """Our name for each column that we know, mapped to the table's own. Case and punctuation do not count."""
    plain = {re.sub(r"\((?i:px|pixels)\)|[\W_]", "", name).casefold(): name for name in reversed(header)}
    found = {ours: [plain[name] for name in names.split() if name in plain] for ours, names in _NAMES.items()}
    return {ours: theirs[0] for ours, theirs in found.items() if theirs}


def is_claims_header(header: Iterable[str]) -> bool:
    """True also for a near miss, so that a misspelt column is reported and its file not passed over."""
    columns = match_columns(tuple(header))
    return "claim" in columns and ("images" in columns or "label" in columns)


def require_columns(header: Iterable[str], place: str, required: Iterable[str] = REQUIRED) -> None:
    names = tuple(header)
    columns = match_columns(names)
    for ours in required:
        if ours not in columns:
            choices = ", ".join(_NAMES[ours].split()[:4])
            raise InputError(
                f"{place}: no {ours} column among {', '.join(names[:20])}. Call it one of {choices}."
            )
    for theirs in columns.values():
        if [name.casefold() for name in names].count(theirs.casefold()) > 1:
            raise InputError(f"{place}: two columns are called {theirs}. Rename one.")
