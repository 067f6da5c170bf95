"""Words, numbers and truth values, as people and spreadsheets write them."""

import math
import re
import unicodedata
from typing import Any

from sightcheck.core.reading.text import Unusable

_INVISIBLE = str.maketrans("\xa0", " ", "\0\u200b\ufeff")  # what pasting from a web page leaves behind


def brief(value: object) -> str:
    """A user's value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def folded(name: str) -> str:
    """Windows and macOS ignore case, and macOS stores é as e and an accent."""
    return unicodedata.normalize("NFC", name).casefold()


def words(value: object, what: str) -> str:
    text = str(value).translate(_INVISIBLE).strip() if isinstance(value, str | int | float) else ""
    if not text:
        raise Unusable(f"{what} is {'empty' if value is None or isinstance(value, str) else 'not text'}.")
    if re.search("[\ud800-\udfff]", text):  # JSON can spell these, but no file can store them
        raise Unusable(f"{what} holds half of a character: {brief(text)}.")
    return text


def number(value: Any, what: str) -> float:
    if isinstance(value, str) and "," in value:
        if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", value):
            raise Unusable(
                f"{what} is {value!r}. Is the comma a decimal point? Write a point, or leave it out."
            )
        value = value.replace(",", ".") if value.count(",") == 1 and "." not in value else value
    try:
        parsed = float(value)
    except (TypeError, ValueError, OverflowError):
        parsed = math.nan
    if isinstance(value, bool) or not math.isfinite(parsed):
        raise Unusable(f"{what} is {brief(value)}, which is not a number such as 12 or 0.5.")
    return parsed


_TRUE = frozenset({"true", "t", "yes", "y", "1", "1.0"})
_FALSE = frozenset({"false", "f", "no", "n", "0", "0.0"})


def truth(value: object, what: str) -> bool:
    word = str(value).strip().casefold()
    if word not in _TRUE | _FALSE:
        raise Unusable(f"{what} is {brief(value)}. Write true or false, yes or no, or 1 or 0.")
    return word in _TRUE
