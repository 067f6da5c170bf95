"""What a user asks an agent for."""

from sightcheck.core.errors import InputError
from sightcheck.core.safe_text import encodable


def require_text(text: object, noun: str, most_characters: int, advice: str) -> None:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"The {noun} is {text!r}. {advice}")
    if len(text) > most_characters:
        raise InputError(f"The {noun} has {len(text):,} characters; the limit is {most_characters:,}.")
    if encodable(text) != text:
        raise InputError(f"The {noun} is not valid UTF-8.")
