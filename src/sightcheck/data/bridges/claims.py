"""What a citation check asks of one photo: whether it shows an element, a defect, or both."""

from dataclasses import dataclass
from random import Random

from sightcheck.data.bridges.structure import Damage, Kind
from sightcheck.data.bridges.views import View

SHOWS = "The photo shows {}."
WHOLE_BRIDGE = ("spans", "the whole bridge", "a bridge from afar")


@dataclass(frozen=True, slots=True)
class Topic:
    """One with no part at all is the whole bridge."""

    kind: Kind | None = None
    number: int | None = None
    damage: Damage | None = None

    @property
    def error(self) -> str:
        """The kind of sample."""
        place = "mark" if self.number else "element" if self.kind else ""
        return "-".join(filter(None, (place, self.damage and "defect"))) or "overview"

    def faults(self, view: View) -> set[str]:
        """The parts that the photo can be seen to get wrong. Without a mark, the number is never one."""
        if not (self.kind or self.damage):
            return {"scene"} if view.element or view.surroundings else set()
        element, defect = view.element, view.defect
        wrong = {
            "kind": self.kind and not (element and element.kind == self.kind),
            "number": self.number and element and view.marked and element.number != self.number,
            "damage": self.damage and not (defect and defect.damage == self.damage),
        }
        # An overview does show piers and beams, if only from afar.
        if self.kind and not (self.number or self.damage or element or view.surroundings):
            return set()
        return {part for part, fault in wrong.items() if fault}

    def worded(self, rng: Random) -> str:
        """Mostly as the check words it, and now and then as a finding."""
        if self.kind is None:
            if self.damage is None:
                return SHOWS.format(rng.choice(WHOLE_BRIDGE))
            return rng.choice([SHOWS, SHOWS, "It has {}."]).format(self.damage)
        some = [f"{self.kind}s", f"the {self.kind}s", f"a {self.kind}"]
        place = f"{self.kind.title()} {self.number}" if self.number else rng.choice(some)
        if self.damage is None:
            return SHOWS.format(place)
        if self.number and rng.random() < 0.25:
            return f"{place} has {self.damage}."
        return SHOWS.format(f"{self.damage} {rng.choice(['on', 'on', 'at'])} {place}")


def topics_of(view: View) -> list[Topic]:
    """What is true of the photo. Those with a number come several times, being the hardest to learn."""
    if view.element is None:
        return [] if view.surroundings else [Topic()]
    kind, number = view.element.kind, view.element.number
    topics = [Topic(kind), *[Topic(kind, number)] * 4 * view.marked]
    if view.defect:
        damage = view.defect.damage
        named = [Topic(kind, number, damage)] * (4 if view.marked else 1)
        topics += [Topic(damage=damage), Topic(kind, damage=damage), *named]
    return topics
