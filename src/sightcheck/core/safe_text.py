"""Text that is safe to print, store or tokenise, whoever wrote it."""

import re

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    """A model's words or a file's name must not steer the terminal."""
    return CONTROLS.sub("", text)


def encodable(text: str) -> str:
    """JSON can spell half an emoji, and a name in another encoding reads as such halves.

    No file, terminal or tokenizer takes them, so each becomes a question mark.
    """
    return text.encode(errors="replace").decode()
