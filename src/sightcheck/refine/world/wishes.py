"""What a prompt, a claim or an instruction can ask for, and when a thing fits it."""

from collections.abc import Iterable
from dataclasses import dataclass

from sightcheck.core.regions import Box
from sightcheck.data.annotations import Thing
from sightcheck.data.scenes.places import PLACES, relations


@dataclass(frozen=True, slots=True)
class Wish:
    """Such as "two red circles above the star". None leaves a quality open."""

    name: str | None = None
    colour: str | None = None
    count: int = 1
    place: str | None = None
    relation: str | None = None
    landmark: "Wish | None" = None

    def covers(self, thing: Thing) -> bool:
        return self.name in (None, thing.name) and self.colour in (None, thing.colour)

    def among(self, things: Iterable[Thing]) -> list[Thing]:
        """The things of this shape and colour, wherever they are."""
        return [thing for thing in things if self.covers(thing)]

    def met_by(self, things: Iterable[Thing]) -> list[Thing]:
        """The things of this shape and colour that are also where they should be."""
        things = list(things)
        landmarks = self.landmark.met_by(things) if self.landmark else []
        return [
            thing
            for thing in self.among(things)
            if (self.place is None or PLACES[self.place].contains(thing.box.centre))
            and (self.relation is None or any(lies(thing.box, self.relation, at.box) for at in landmarks))
        ]


def lies(subject: Box, relation: str, landmark: Box) -> bool:
    return relation in relations(subject, landmark).values()
