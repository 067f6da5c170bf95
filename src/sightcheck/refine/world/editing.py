"""What an instruction does to the things that the painter sees in a region."""

from collections.abc import Sequence
from dataclasses import replace

from sightcheck.core.regions import Box, iou
from sightcheck.data.annotations import Thing
from sightcheck.data.scenes.places import ninth_at_centre
from sightcheck.refine.world.composing import thing_for
from sightcheck.refine.world.english import Order
from sightcheck.refine.world.mistakes import botch
from sightcheck.refine.world.spots import Room
from sightcheck.refine.world.wishes import Wish

LEAST_INSIDE = 0.5  # of a thing that an instruction can mean
NARROW_GAP = 0.012


def redraw(
    things: Sequence[Thing], orders: Sequence[Order], region: Box, room: Room, mistake_rate: float
) -> list[Thing]:
    """The picture's things afterwards. Each one that the region touches risks a mistake, new or not."""
    wishes: dict[Thing, tuple[Wish, Box | None]] = {thing: (_as_it_is(thing), None) for thing in things}
    for order in orders:
        meant = _meant(order, list(wishes), region)
        for thing in meant:
            del wishes[thing]
        room.taken = [thing.box for thing in wishes]
        wishes |= _drawn(order, meant, list(wishes), room)
    room.taken = [thing.box for thing in wishes]
    after: list[Thing] = []
    for thing, (wish, landmark) in wishes.items():
        wrong = region.overlap(thing.box) and room.rng.random() < mistake_rate
        drawn = botch(thing, wish, landmark, room) if wrong else [thing]
        room.taken += [one.box for one in drawn]
        after += drawn
    return after


def _as_it_is(thing: Thing) -> Wish:
    return Wish(thing.name, thing.colour, place=ninth_at_centre(thing.box))


def _meant(order: Order, things: Sequence[Thing], region: Box) -> list[Thing]:
    """The things in the region that the words fit. Of too many, those that best fill the region."""
    if order.old is None:
        return []
    inside = [thing for thing in things if region.overlap(thing.box) >= LEAST_INSIDE * thing.box.area]
    fitting = [thing for thing in order.old.met_by(things) if thing in inside]
    return sorted(fitting, key=lambda thing: -iou(thing.box, region))[: order.old.count]


def _drawn(
    order: Order, meant: Sequence[Thing], others: Sequence[Thing], room: Room
) -> dict[Thing, tuple[Wish, Box | None]]:
    """The new things, each with what was asked of it and its landmark's box."""
    wish = order.new
    if wish is None:
        return {}
    if order.verb == "make":
        made = [replace(t, name=wish.name or t.name, colour=wish.colour or t.colour) for t in meant]
        return {thing: (_as_it_is(thing), None) for thing in made}
    if order.verb == "move":
        if not meant:
            return {}
        wish = replace(wish, name=meant[0].name, colour=meant[0].colour)
    if order.verb == "replace" and order.old and not (wish.place or wish.relation):
        where = order.old.place or (_as_it_is(meant[0]).place if meant else None)
        wish = replace(wish, place=where)
    landmarks = wish.landmark.met_by(others) if wish.landmark else []
    landmark = landmarks[0].box if landmarks else None
    drawn = {}
    for _ in range(wish.count):
        room.taken.append(box := _best_spot(wish, landmark, room))
        drawn[thing_for(wish, box, room.rng)] = (wish, landmark)
    return drawn


def _best_spot(wish: Wish, landmark: Box | None, room: Room) -> Box:
    """In a crowded region it comes close to its neighbours, and at last paints over them."""
    bare = replace(room, taken=[])
    box = (
        room.right_spot(wish, landmark)
        or room.right_spot(wish, landmark, NARROW_GAP)
        or bare.right_spot(wish, landmark)
        or room.spot(gap=NARROW_GAP)
        or bare.spot()
    )
    assert box
    return box
