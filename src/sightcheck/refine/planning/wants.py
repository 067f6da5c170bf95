"""What a prompt asks for, and its wording as a claim in the forms that verifiers are trained on."""

from dataclasses import dataclass, replace
from typing import Literal

from sightcheck.data.claims.nouns import plural, singular, with_article
from sightcheck.data.claims.wording import PLACE_WORDS, RELATION_WORDS

ANYTHING = "object"
NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905

Kind = Literal["present", "absent", "count", "colour", "relation", "closed", "other"]


@dataclass(frozen=True, slots=True)
class Thing:
    name: str = ANYTHING  # singular, with any qualities but its colour: "wooden spoon"
    colour: str | None = None
    place: str | None = None  # one of PLACES

    @property
    def anywhere(self) -> "Thing":
        return replace(self, place=None)

    @property
    def where(self) -> str:
        return f" {PLACE_WORDS[self.place][0]}" if self.place else ""

    @property
    def one(self) -> str:
        return with_article(self.noun())

    def noun(self, number: int = 1) -> str:
        return " ".join(filter(None, (self.colour, (singular if number == 1 else plural)(self.name))))

    def counted(self, number: int) -> str:
        return f"{NUMBERS[number] if number < len(NUMBERS) else number} {self.noun(number)}"

    def covers(self, other: "Thing") -> bool:
        """Every `other` is one of these, as every "red wooden spoon" is a "spoon"."""
        named = self.name == ANYTHING or f" {other.name}".endswith(f" {self.name}")
        return named and self.colour in (None, other.colour) and self.place in (None, other.place)


@dataclass(frozen=True, slots=True)
class Want:
    """`closed` says that the picture holds nothing unasked for. `other` is `text` that was not understood."""

    kind: Kind
    thing: Thing = Thing()
    number: int = 1
    relation: str = ""  # one of RELATION_WORDS
    landmark: Thing = Thing()
    known: bool = False  # "the dog", which is no further dog
    text: str = ""

    @property
    def beside(self) -> str:
        return f"{RELATION_WORDS[self.relation][0]} the {self.landmark.noun()}{self.landmark.where}"

    @property
    def claim(self) -> str:
        thing = self.thing
        match self.kind:
            case "present":
                return f"There is {thing.one}{thing.where or ' in the picture'}."
            case "absent":
                return f"There is no {thing.noun()}{thing.where or ' in the picture'}."
            case "count":
                verb = "is" if self.number == 1 else "are"
                return f"There {verb} exactly {thing.counted(self.number)}{thing.where}."
            case "colour":
                return f"The {singular(thing.name)}{thing.where} is {thing.colour}."
            case "relation":
                return f"The {thing.noun()}{thing.where} is {self.beside}."
        return self.text
