"""Names such as "Pier 2" and "abutment B", which tell one element from others that look the same."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from sightcheck.inspection.subjects import is_content

ALIKE = 0.8  # the share of letters in common, since a small model reads "Pier" as "Piier"
_LABEL = re.compile(r"\b([^\W\d_]{2,})(?: ?#?(\d+[A-Za-z]?)| ([A-Z]\d*))\b")


@dataclass(frozen=True, slots=True)
class Label:
    kind: str
    number: str = ""  # none stands for every element of the kind

    def __str__(self) -> str:
        return f"{self.kind} {self.number}".strip()

    def covers(self, other: "Label") -> bool:
        if self.number and self.number.casefold() != other.number.casefold():
            return False
        return SequenceMatcher(None, self.kind.casefold(), other.kind.casefold()).ratio() >= ALIKE


def labels_in(text: str) -> list[Label]:
    found = (Label(kind, number or letter) for kind, number, letter in _LABEL.findall(text))
    return list(dict.fromkeys(label for label in found if is_content(label.kind)))
