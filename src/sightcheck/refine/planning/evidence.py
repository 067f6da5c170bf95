"""What all the verdicts together say of each thing that the claims name."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from PIL import Image

from sightcheck.core.regions import Box
from sightcheck.data.scenes.places import PLACES
from sightcheck.refine.planning.reading import read
from sightcheck.refine.planning.space import Patch, Space
from sightcheck.refine.planning.wants import Thing, Want
from sightcheck.verifier.verdict import Verdict

OPPOSITE = {"left of": "right of", "right of": "left of", "above": "below", "below": "above"}


def want_of(claim: str) -> Want:
    """A relation is read after its two things, and what is not understood after what is."""
    last = read(claim)[-1:]
    return last[0] if last and last[0].kind != "closed" else Want("other", text=claim)


def stands_at(patch: Patch, place: str) -> bool:
    return PLACES[place].contains(patch.box.centre)


class Evidence:
    def __init__(self, picture: Image.Image, verdicts: Mapping[str, Verdict]) -> None:
        self.space = Space(picture)
        self._said = {want_of(claim): verdict for claim, verdict in verdicts.items()}
        self.things = list(dict.fromkeys(w.thing.anywhere for w in self._said if w.kind == "present"))

    def holds(self, want: Want) -> bool | None:
        """None when it is no claim."""
        return self._said[want].ok if want in self._said else None

    def marked(self, want: Want) -> list[Patch]:
        regions = self._said[want].regions if want in self._said else ()
        return list(dict.fromkeys(self.space.patch_at(box) for box in regions if isinstance(box, Box)))

    def is_missing(self, thing: Thing) -> bool:
        return self.holds(Want("present", thing.anywhere)) is False

    def places(self, thing: Thing, held: bool) -> list[str]:
        return [
            want.thing.place
            for want, verdict in self._said.items()
            if want.kind == "present"
            and want.thing.place
            and want.thing.anywhere == thing.anywhere
            and verdict.ok == held
        ]

    def count(self, thing: Thing) -> Want | None:
        return next((want for want in self._said if want.kind == "count" and want.thing == thing), None)

    def relations(self, thing: Thing) -> Iterator[Want]:
        """Each turned so that the thing is its subject."""
        for want in self._said:
            if want.kind == "relation" and want.thing.anywhere == thing.anywhere:
                yield want
            elif want.kind == "relation" and want.landmark.anywhere == thing.anywhere:
                yield replace(
                    want, thing=want.landmark, landmark=want.thing, relation=OPPOSITE[want.relation]
                )

    def shown(self, thing: Thing) -> int:
        """How many of it there seem to be."""
        count = self.count(thing)
        if self.is_missing(thing):
            return 0
        if count is None or self.holds(count):
            return count.number if count else 1
        marks = len(self.marked(count))
        # A false count with just as many marks has missed one, or else too few would have shown.
        return max(marks, 1) if max(marks, 1) != count.number else count.number + 1

    def whereabouts(self, thing: Thing) -> list[Patch]:
        """The patches that may be this thing, the likeliest first. No verdict marks a thing that is right."""
        if self.is_missing(thing):
            return []
        own = [want for want in self._said if want.thing.anywhere == thing.anywhere and want.kind != "absent"]
        marked = [patch for want in own for patch in self.marked(want)]
        alike = [p for p in self.space.patches if thing.colour and p.colour == thing.colour]
        held = [p for p in alike if any(stands_at(p, place) for place in self.places(thing, held=True))]
        fitting = [p for p in marked if p.colour is None or thing.colour in (None, p.colour)]
        return list(dict.fromkeys(held + fitting + [p for p in alike if not self.is_settled(p)]))

    def is_settled(self, patch: Patch) -> bool:
        """It stands where a true claim puts a thing of its colour."""
        return any(
            stands_at(patch, place)
            for thing in self.things
            if thing.colour in (None, patch.colour)
            for place in self.places(thing, held=True)
        )

    def strays(self) -> list[Patch]:
        """Where every thing is counted, the patches that may be left over when each has taken its own."""
        if not all(thing.colour and self.count(thing) for thing in self.things):
            return []
        strays = []
        for colour in dict.fromkeys(patch.colour for patch in self.space.patches):
            patches = [patch for patch in self.space.patches if patch.colour == colour]
            things = [thing for thing in self.things if thing.colour == colour]
            if len(patches) > sum(map(self.shown, things)):
                known = [p for thing in things if not self.is_missing(thing) for p in self._named(thing)]
                strays += sorted(patches, key=lambda p: self.is_settled(p) + (p in known))[
                    : self._spare(patches, known)
                ]
        return strays

    def _spare(self, patches: list[Patch], known: list[Patch]) -> int:
        return max(1, sum(not self.is_settled(p) and p not in known for p in patches))

    def _named(self, thing: Thing) -> list[Patch]:
        return [p for want in self._said if want.thing.anywhere == thing for p in self.marked(want)]
