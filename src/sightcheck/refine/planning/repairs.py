"""The edits that might make a false claim true, the likeliest first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from sightcheck.core.regions import Box
from sightcheck.data.scenes.places import PLACES, lies_in, place_of, relations
from sightcheck.refine.planning.evidence import Evidence, stands_at
from sightcheck.refine.planning.space import Patch
from sightcheck.refine.planning.wants import Thing, Want
from sightcheck.refine.roles import Edit

BACKGROUND = "the empty background"
EDGES = {"left of": "left", "right of": "right", "above": "top", "below": "bottom"}


class Repairs:
    def __init__(self, claim: str, evidence: Evidence) -> None:
        self._evidence, self._edit = evidence, partial(Edit, claim)

    def of(self, want: Want) -> Iterator[Edit]:
        evidence, thing = self._evidence, want.thing
        marked = evidence.marked(want)
        if want.kind == "other":
            instruction = f"Change the picture so that this is true: {want.text}"
            region = _hull([patch.box for patch in marked]) if marked else None
            yield self._edit("modify", instruction, region, want.text)
        elif want.kind == "absent":
            yield from (self._delete(thing, patch) for patch in marked)
            yield self._edit("delete", f"Remove every {thing.noun()}{thing.where}.", _area(thing), BACKGROUND)
        elif want.kind == "count" and self._is_total(thing):
            # Things that are missing or doubled have claims of their own, so a total only finds strays.
            strays = [patch for patch in evidence.strays() if patch in marked or not marked]
            yield from (self._delete(Thing(colour=patch.colour), patch) for patch in strays)
        elif want.kind == "colour":
            instruction = f"Make the {replace(thing, colour=None).noun()}{thing.where} {thing.colour}."
            for region in [patch.box for patch in marked] or [_area(thing)]:
                yield self._edit("modify", instruction, region, thing.one)
        elif evidence.is_missing(thing):
            yield from self._supply(thing)
        elif want.kind == "relation" and evidence.is_missing(want.landmark):
            yield from self._supply(want.landmark)
        elif want.kind == "count":
            yield from self._recount(want, marked)
        else:
            yield from self._misplaced(thing)
            yield from self._misplaced(want.landmark) if want.kind == "relation" else self._supply(thing)

    def _is_total(self, thing: Thing) -> bool:
        things = self._evidence.things
        return thing.anywhere not in things and any(map(thing.covers, things))

    def _supply(self, thing: Thing) -> Iterator[Edit]:
        """Redraw what stands in for it, or else add it."""
        evidence = self._evidence
        thing = replace(thing, place=thing.place or next(iter(evidence.places(thing, held=False)), None))
        marked = evidence.marked(Want("present", thing.anywhere)) if evidence.is_missing(thing) else []
        # The mark of a missing "red cup" is on the only cup, which may be the blue one that was asked for too.
        namesake = any(
            other.name == thing.name and other != thing.anywhere and not evidence.is_missing(other)
            for other in evidence.things
        )
        strays = sorted(
            evidence.strays(), key=lambda p: (self._is_awaited(p), p not in marked, p.colour != thing.colour)
        )
        lookalikes = [p for p in marked if thing.colour and not namesake and not evidence.is_settled(p)]
        stand_ins = list(dict.fromkeys(strays + lookalikes))
        if thing.place:
            stand_ins = [patch for patch in stand_ins if stands_at(patch, thing.place)]
        likely = [patch for patch in stand_ins if thing.place or not self._is_awaited(patch)]
        yield from (self._replace(patch, thing) for patch in likely)
        if spot := self._spot(thing):
            yield self._add(thing, spot)
        if thing.place:
            there = [patch for patch in evidence.space.patches if stands_at(patch, thing.place)]
            yield from (self._replace(patch, thing) for patch in there)
        yield self._add(thing, _area(thing))

    def _is_awaited(self, patch: Patch) -> bool:
        """It stands where a missing thing should."""
        missing = filter(self._evidence.is_missing, self._evidence.things)
        return any(
            stands_at(patch, place) for one in missing for place in self._evidence.places(one, held=False)
        )

    def _recount(self, want: Want, marked: Sequence[Patch]) -> Iterator[Edit]:
        evidence, thing = self._evidence, want.thing
        if not marked and not evidence.space.patches:
            instruction = f"Change the picture so that this is true: {want.claim}"
            yield self._edit("modify", instruction, _area(thing), thing.counted(want.number))
        elif evidence.shown(thing) < want.number:
            yield from self._supply(thing)
        else:
            found = list(dict.fromkeys([*marked, *evidence.whereabouts(thing)]))
            extras = sorted(
                found, key=lambda p: (evidence.is_settled(p), self._suits(thing, p.box, loosely=True))
            )
            yield from (self._delete(thing, patch) for patch in extras[:2])
            if want.number > 1:
                yield from self._supply(thing)

    def _misplaced(self, thing: Thing) -> Iterator[Edit]:
        """Move it, or where that would repaint other things, delete it, so that it is added next."""
        evidence = self._evidence
        for patch in [p for p in evidence.whereabouts(thing) if not evidence.is_settled(p)][:2]:
            if spot := self._spot(thing, patch):
                way = _hull([patch.box, spot])
                instruction = (
                    f"Move the {thing.noun()}{self._whither(thing).replace(' at the ', ' to the ', 1)}."
                )
                move = self._edit("modify", instruction, way, f"{thing.one}{self._whither(thing)}")
                others = [other for other in evidence.space.patches if other != patch]
                clear = evidence.space.patches and not any(way.overlap(other.box) for other in others)
                yield from [move] * bool(clear) + [self._delete(thing, patch), move]

    def _spot(self, thing: Thing, moving: Patch | None = None) -> Box | None:
        evidence = self._evidence
        known = [patch for other in evidence.things for patch in evidence.whereabouts(other)]
        taken = [patch.box for patch in {*evidence.space.patches, *known} - {moving}]
        # A thing with no place of its own keeps out of those that others still need.
        needed = [PLACES[p] for other in evidence.things for p in evidence.places(other, held=False)]
        suits = partial(self._suits, thing, landmarks=self._landmarks(thing))
        free = None if thing.place else evidence.space.free_spot(suits, taken + needed)
        return free or evidence.space.free_spot(suits, taken)

    def _landmarks(self, thing: Thing) -> list[tuple[str, Box | None]]:
        evidence = self._evidence
        return [
            (want.relation, next((patch.box for patch in evidence.whereabouts(want.landmark)), None))
            for want in evidence.relations(thing)
        ]

    def _suits(self, thing: Thing, box: Box, landmarks=None, loosely: bool = False) -> bool:
        """Beside a landmark that was not found, the half of the picture on that side is the best guess."""
        landmarks = self._landmarks(thing) if landmarks is None else landmarks
        return (thing.place is None or lies_in(box, thing.place)) and all(
            relation in relations(box, landmark).values() if landmark else lies_in(box, EDGES[relation])
            for relation, landmark in landmarks
        )

    def _whither(self, thing: Thing) -> str:
        there = (
            want for want in self._evidence.relations(thing) if not self._evidence.is_missing(want.landmark)
        )
        return thing.where or next((f" {want.beside}" for want in there), "")

    def _add(self, thing: Thing, region: Box | None) -> Edit:
        return self._edit("add", f"Add {thing.one}{self._whither(thing)}.", region, thing.one)

    def _delete(self, thing: Thing, patch: Patch) -> Edit:
        there = replace(thing, place=place_of(patch.box))
        return self._edit("delete", f"Remove the {there.noun()}{there.where}.", patch.box, BACKGROUND)

    def _replace(self, patch: Patch, thing: Thing) -> Edit:
        old = Thing(colour=patch.colour, place=place_of(patch.box))
        instruction = f"Replace the {old.noun()}{old.where} with {thing.one}{self._whither(thing)}."
        return self._edit("modify", instruction, patch.box, thing.one)


def _area(thing: Thing) -> Box | None:
    return PLACES[thing.place] if thing.place else None


def _hull(boxes: Sequence[Box]) -> Box:
    x0, y0, x1, y1 = zip(*(box.coordinates for box in boxes), strict=True)
    return Box(min(x0), min(y0), max(x1), max(y1))
