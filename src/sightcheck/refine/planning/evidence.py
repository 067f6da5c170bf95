"""What all the verdicts together say of each thing that the claims name."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from PIL import Image

from sightcheck.core.regions import Box
from sightcheck.data.scenes.places import OPPOSITE
from sightcheck.refine.planning.reading import read
from sightcheck.refine.planning.space import Patch, Space
from sightcheck.refine.planning.wants import Thing, Want
from sightcheck.verifier.verdict import Verdict


@lru_cache(maxsize=1024)
def want_of(claim: str) -> Want:
    """A claim that asks for several things, or for one that was not understood, is `other`."""
    wants = read(claim)
    single = len(wants) == 1 or (len(wants) == 3 and wants[-1].kind == "relation")  # after its two things
    understood = single and wants[-1].kind not in ("closed", "other")
    return replace(wants[-1], known=False) if understood else Want("other", text=claim)


def things_of(wants: Iterable[Want]) -> list[Thing]:
    return list(dict.fromkeys(want.thing.anywhere for want in wants if want.kind == "present"))


def is_total(want: Want, things: Sequence[Thing]) -> bool:
    """It counts things that are named more closely elsewhere, as "three cups" does red and blue ones."""
    return want.kind == "count" and want.thing.anywhere not in things and any(map(want.thing.covers, things))


class Evidence:
    def __init__(self, picture: Image.Image, verdicts: Mapping[str, Verdict]) -> None:
        self.space = Space(picture)
        self._said = {want_of(claim): verdict for claim, verdict in verdicts.items()}
        self.things = things_of(self._said)

    def marked(self, want: Want) -> list[Patch]:
        regions = self._said[want].regions if want in self._said else ()
        return list(dict.fromkeys(self.space.patch_at(box) for box in regions if isinstance(box, Box)))

    def is_missing(self, thing: Thing) -> bool:
        verdict = self._said.get(Want("present", thing.anywhere))
        return verdict is not None and not verdict.ok

    def places(self, thing: Thing, filled: bool) -> list[str]:
        """Of the places that it should be in, those that it is in, or the others."""
        return [
            want.thing.place
            for want, verdict in self._said.items()
            if want.kind == "present" and want.thing.place and want.thing.anywhere == thing.anywhere
            if filled == (verdict.ok and not self.is_missing(thing))
        ]

    def relations(self, thing: Thing) -> Iterator[Want]:
        """Each turned so that the thing is its subject."""
        for want in self._said:
            if want.kind == "relation" and want.thing.anywhere == thing.anywhere:
                yield want
            elif want.kind == "relation" and want.landmark.anywhere == thing.anywhere:
                yield Want("relation", want.landmark, relation=OPPOSITE[want.relation], landmark=want.thing)

    def shown(self, thing: Thing) -> int:
        """How many of it there seem to be."""
        count = self._count(thing)
        if self.is_missing(thing):
            return 0
        if count is None or self._said[count].ok:
            return count.number if count else 1
        marks = max(1, sum(patch.may_be(thing) for patch in self.marked(count)))
        # A false count with just as many marks has missed one, since a mark is more easily lost than made up.
        return marks + (marks == count.number)

    def whereabouts(self, thing: Thing) -> list[Patch]:
        """The patches that may be this thing, the likeliest first. No verdict marks a thing that is right."""
        if self.is_missing(thing):
            return []
        alike = [patch for patch in self.space.patches if thing.colour and patch.colour == thing.colour]
        placed = [patch for patch in alike if any(map(patch.stands_at, self.places(thing, filled=True)))]
        loose = [patch for patch in alike if not self.is_settled(patch)]
        return list(dict.fromkeys(placed + self._marks_on(thing) + loose))

    def is_settled(self, patch: Patch) -> bool:
        """It stands where a true claim puts a thing of its colour."""
        things = filter(patch.may_be, self.things)
        return any(patch.stands_at(place) for thing in things for place in self.places(thing, filled=True))

    def is_awaited(self, patch: Patch) -> bool:
        """It stands where a missing thing should."""
        missing = filter(self.is_missing, self.things)
        return any(patch.stands_at(place) for one in missing for place in self.places(one, filled=False))

    def strays(self) -> list[Patch]:
        """Where every thing has a count and a colour, the patches that may be left when each has its own."""
        if not (self.things and all(thing.colour and self._count(thing) for thing in self.things)):
            return []
        strays = []
        for colour in dict.fromkeys(patch.colour for patch in self.space.patches):
            patches = [patch for patch in self.space.patches if patch.colour == colour]
            things = [thing for thing in self.things if thing.colour == colour]
            if len(patches) > sum(map(self.shown, things)):
                known = [patch for thing in things for patch in self._marks_on(thing)]
                loose = [patch for patch in patches if not self.is_settled(patch)]
                strays += [patch for patch in loose if patch not in known] or loose or patches
        return strays

    def _count(self, thing: Thing) -> Want | None:
        return next((want for want in self._said if want.kind == "count" and want.thing == thing), None)

    def _marks_on(self, thing: Thing) -> list[Patch]:
        """Asked of a thing that is not there, a verifier marks some other one."""
        own = (want for want in self._said if want.thing.anywhere == thing.anywhere and want.kind != "absent")
        marks = [patch for want in own for patch in self.marked(want) if patch.may_be(thing)]
        return [] if self.is_missing(thing) else marks
