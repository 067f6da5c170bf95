"""The edits that might make a false claim true, the likeliest first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from sightcheck.core.regions import Box
from sightcheck.data.scenes.places import PLACES, lies_in, relations
from sightcheck.refine.planning.evidence import Evidence, is_total
from sightcheck.refine.planning.space import Patch
from sightcheck.refine.planning.wants import Thing, Want
from sightcheck.refine.roles import REWORK, Edit

BACKGROUND = "the empty background"
HALVES = {"left of": "left", "right of": "right", "above": "top", "below": "bottom"}
MOST_SUSPECTS = 2


class Repairs:
    def __init__(self, claim: str, evidence: Evidence) -> None:
        self._claim, self._evidence, self._edit = claim, evidence, partial(Edit, claim)

    def of(self, want: Want) -> Iterator[Edit]:
        evidence, thing = self._evidence, want.thing
        marked = evidence.marked(want)
        if want.kind == "other":
            yield self._rework(_hull([patch.box for patch in marked]) if marked else None)
        elif want.kind == "absent":
            yield from (self._delete(thing, patch) for patch in marked)
            if not marked:
                instruction = f"Remove every {thing.noun()}{thing.where}."
                yield self._edit("delete", instruction, _area(thing), BACKGROUND)
        elif is_total(want, evidence.things):
            yield from self._retotal(want, marked)
        elif want.kind == "colour":
            instruction = f"Make the {replace(thing, colour=None).noun()}{thing.where} {thing.colour}."
            regions: list[Box | None] = [patch.box for patch in marked]
            for region in regions or [_area(thing)]:
                yield self._edit("modify", instruction, region, thing.one)
        elif evidence.is_missing(thing):
            yield from self._supply(thing)
        elif want.kind == "relation" and evidence.is_missing(want.landmark):
            yield from self._supply(want.landmark)
        elif want.kind == "count":
            yield from self._recount(want, marked)
        elif want.kind == "relation":
            moves = [*self._move(thing), *self._move(want.landmark)]
            yield from moves if marked or evidence.space.patches else [self._rework(None)]
        else:
            yield from self._move(thing)
            yield from self._supply(thing)

    def _supply(self, thing: Thing) -> Iterator[Edit]:
        """Redraw what stands in for it, or else add it."""
        evidence = self._evidence
        thing = replace(thing, place=thing.place or next(iter(evidence.places(thing, filled=False)), None))
        marked = evidence.marked(Want("present", thing.anywhere))
        strays = sorted(evidence.strays(), key=lambda one: (one not in marked, one.colour != thing.colour))
        # The mark for a missing red cup is on the only cup, which may be the blue one that is wanted too.
        others = [one for one in evidence.things if one != thing.anywhere and not evidence.is_missing(one)]
        miscoloured = thing.colour and all(other.name != thing.name for other in others)
        stand_ins = list(dict.fromkeys(strays + marked if miscoloured else strays))
        for patch in stand_ins:
            if patch.stands_at(thing.place) if thing.place else not evidence.is_awaited(patch):
                yield self._replace(patch, thing)
        spot = self._spot(thing)
        if spot:
            yield self._add(thing, spot)
        for patch in evidence.space.patches:
            if thing.place and patch.stands_at(thing.place):
                yield self._replace(patch, thing)
        if thing.place or not spot:
            yield self._add(thing, _area(thing) or evidence.space.free_spot(lambda box: True, ()))

    def _recount(self, want: Want, marked: Sequence[Patch]) -> Iterator[Edit]:
        evidence, thing = self._evidence, want.thing
        found = list(dict.fromkeys([*(p for p in marked if p.may_be(thing)), *evidence.whereabouts(thing)]))
        if not found and not evidence.space.patches:
            yield self._rework(_area(thing))
        elif not found or evidence.shown(thing) < want.number:
            yield from self._supply(thing)
        else:
            suits = self._suits(thing)
            extras = sorted(found, key=lambda patch: (evidence.is_settled(patch), suits(patch.box)))
            yield from (self._delete(thing, patch) for patch in extras[:MOST_SUSPECTS])
            if want.number > 1:
                yield from self._supply(thing)

    def _retotal(self, want: Want, marked: Sequence[Patch]) -> Iterator[Edit]:
        """Things that are missing or doubled have claims of their own, so a total finds the unasked for."""
        evidence = self._evidence
        strays = sorted(evidence.strays(), key=lambda patch: patch not in marked)
        if not strays and len(marked) > want.number:
            strays = [patch for patch in marked if not evidence.is_settled(patch)]
        for patch in strays:
            if patch.may_be(want.thing):
                yield self._delete(Thing(colour=patch.colour), patch)

    def _move(self, thing: Thing) -> Iterator[Edit]:
        """Where a move would repaint other things on its way, delete it, so that it is added next."""
        evidence, whither = self._evidence, self._whither(thing)
        loose = [patch for patch in evidence.whereabouts(thing) if not evidence.is_settled(patch)]
        for patch in loose[:MOST_SUSPECTS]:
            if spot := self._spot(thing, patch):
                way = _hull([patch.box, spot])
                goal = f" to {whither.split(maxsplit=1)[1]}" if thing.place else whither
                move = self._edit("modify", f"Move the {thing.noun()}{goal}.", way, thing.one + whither)
                others = [other.box for other in evidence.space.patches if other != patch]
                clear = evidence.space.patches and not any(map(way.overlap, others))
                delete = self._delete(thing, patch)
                yield from (move, delete) if clear else (delete, move)

    def _spot(self, thing: Thing, moving: Patch | None = None) -> Box | None:
        evidence, suits = self._evidence, self._suits(thing)
        known = [patch for other in evidence.things for patch in evidence.whereabouts(other)]
        taken = [patch.box for patch in {*evidence.space.patches, *known} - {moving}]
        # A thing with no place of its own keeps out of those that others still need.
        needed = [PLACES[place] for one in evidence.things for place in evidence.places(one, filled=False)]
        free = None if thing.place else evidence.space.free_spot(suits, taken + needed)
        return free or evidence.space.free_spot(suits, taken)

    def _suits(self, thing: Thing) -> Callable[[Box], bool]:
        """Beside a landmark that was not found, the half of the picture on that side is the best guess."""
        evidence = self._evidence
        sides = [(want.relation, evidence.whereabouts(want.landmark)) for want in evidence.relations(thing)]
        return lambda box: (
            (thing.place is None or lies_in(box, thing.place))
            and all(
                side in relations(box, found[0].box).values() if found else lies_in(box, HALVES[side])
                for side, found in sides
            )
        )

    def _whither(self, thing: Thing) -> str:
        evidence = self._evidence
        sides = (want.beside for want in evidence.relations(thing) if not evidence.is_missing(want.landmark))
        return thing.where or next((f" {side}" for side in sides), "")

    def _add(self, thing: Thing, region: Box | None) -> Edit:
        return self._edit("add", f"Add {thing.one}{self._whither(thing)}.", region, thing.one)

    def _delete(self, thing: Thing, patch: Patch) -> Edit:
        there = replace(thing, place=patch.place)
        return self._edit("delete", f"Remove the {there.noun()}{there.where}.", patch.box, BACKGROUND)

    def _replace(self, patch: Patch, thing: Thing) -> Edit:
        old = Thing(colour=patch.colour, place=patch.place)
        instruction = f"Replace the {old.noun()}{old.where} with {thing.one}{self._whither(thing)}."
        return self._edit("modify", instruction, patch.box, thing.one)

    def _rework(self, region: Box | None) -> Edit:
        return self._edit("modify", f"{REWORK} {self._claim}", region, self._claim)


def _area(thing: Thing) -> Box | None:
    return PLACES[thing.place] if thing.place else None


def _hull(boxes: Sequence[Box]) -> Box:
    x0, y0, x1, y1 = zip(*(box.coordinates for box in boxes), strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))
