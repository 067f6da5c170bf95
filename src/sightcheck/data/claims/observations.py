"""What a scene surely shows. Two scenes that differ on a topic make each other's claim false."""

from dataclasses import dataclass
from typing import Literal

from sightcheck.core.regions import Box
from sightcheck.data.scenes.scene import Mention

Kind = Literal["object", "count", "position", "attribute", "remove", "recolour", "add"]
Form = Literal["identity", "presence", "count", "place", "relation", "colour"]
KINDS: tuple[Kind, ...] = ("object", "count", "position", "attribute", "remove", "recolour", "add")
PRESENT, ABSENT = "present", "absent"
MOST_COUNTED = 6


@dataclass(frozen=True, slots=True)
class Topic:
    """A claim with its one telling word left open, such as "the circle is (a colour)"."""

    kind: Kind
    form: Form
    subject: Mention
    landmark: Mention | None = None
    scope: str = ""  # the grid of a place or the axis of a relation, inside which answers exclude each other


@dataclass(frozen=True, slots=True)
class Observation:
    topic: Topic
    answer: str
    subject: tuple[Box, ...]  # also the error, when the claim gives another answer
    landmark: tuple[Box, ...] = ()
    arguable: frozenset[str] = frozenset()  # other answers that are not surely wrong

    @property
    def number(self) -> int | None:
        return int(self.answer) if self.topic.form == "count" else None
