"""What a model says of one photo."""

import re
from dataclasses import dataclass
from textwrap import shorten

from sightcheck.core.safe_text import encodable

_NOTHING = re.compile(r"(none|nothing|n/?a|no( \w+)? (damage|defects?|marks?|text))( \w+){0,2}|\W*", re.I)


@dataclass(frozen=True, slots=True)
class Description:
    """A phrase is empty where the model saw nothing of that sort."""

    subject: str
    scene: str
    marks: str = ""  # painted or printed on what the photo shows
    damage: str = ""
    close_up: bool = False
    part_of: str = ""  # the larger thing that the subject belongs to
    supports: str = ""  # what rests on the subject

    @property
    def text(self) -> str:
        parts = (self.scene, self.marks and f"Marked {self.marks}", self.damage and f"Damage: {self.damage}")
        return " ".join(f"{part.rstrip('.')}." for part in parts if part)


def phrase(text: str, most: int) -> str:
    """On one line, and empty if it says that there is nothing: "no damage" would be found by "damage"."""
    text = shorten(encodable(text), most, placeholder="").rstrip(". ")
    return "" if _NOTHING.fullmatch(text) else text
