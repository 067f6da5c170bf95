"""Common defects, and how each looks. A small model does not know rust, but it knows an orange stain."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Defect:
    name: str
    words: str  # a pattern for the start of any word that names it
    probe: str

    def named_in(self, text: str) -> bool:
        return bool(re.search(rf"\b({self.words})", text, re.IGNORECASE))


DEFECTS = (
    Defect("cracks", "crack|fissur|fractur", "Are there cracks?"),
    Defect("rust", "rust|corro", "Is there an orange-brown stain?"),
    Defect("spalling", "spall|delaminat", "Is there a hole?"),
    Defect("potholes", "pothole", "Is there a hole?"),
    Defect("efflorescence", "effloresc", "Is there a white stain?"),
    Defect("leakage", "leak|seep", "Is there a wet stain?"),
    Defect("exposed reinforcement", "rebar|exposed (bar|reinf|steel)", "Is there a metal rod?"),
)
ANY_DAMAGE = Defect(
    "damage",
    "|".join(["damag|defect|deteriorat", *(defect.words for defect in DEFECTS)]),
    "Is there a crack, a hole or a stain?",
)
_CONDITION = re.compile(r"\b(condition|state|rat(e|ed|ing)|wors[et]|repairs?)\b", re.IGNORECASE)


def asks_of_condition(question: str) -> bool:
    return ANY_DAMAGE.named_in(question) or bool(_CONDITION.search(question))
