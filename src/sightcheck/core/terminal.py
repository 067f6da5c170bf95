"""Text on its way to a terminal."""

import re

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    """A model's words or a file's name must not steer the terminal."""
    return CONTROLS.sub("", text)
