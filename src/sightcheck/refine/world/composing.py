"""From a prompt's wishes to the things of a first picture, mistakes included."""

from collections.abc import Sequence
from random import Random

from sightcheck.core.errors import InputError
from sightcheck.core.regions import Box
from sightcheck.data.annotations import Thing
from sightcheck.data.scenes.colours import PAINTS
from sightcheck.data.scenes.generated import SHAPES
from sightcheck.refine.world.mistakes import MISTAKES, botch
from sightcheck.refine.world.spots import Room
from sightcheck.refine.world.wishes import Wish

LAYOUTS_TRIED = 200


def compose(wishes: Sequence[Wish], mistake_rate: float, rng: Random) -> list[Thing]:
    """Each object is wrong with this chance, and any wrong object makes the prompt false."""
    planned = _lay_out(wishes, rng)
    room = Room(rng, taken=[thing.box for _, thing, _ in planned])
    things: list[Thing] = []
    doubles: dict[Wish, bool] = {}
    for wish, thing, landmark in planned:
        if rng.random() >= mistake_rate:
            things.append(thing)
            continue
        # Among "two circles", one that is doubled would make up for one that is lost.
        mistakes = [m for m in MISTAKES if doubles.get(wish) in (None, m == "doubled")]
        drawn = botch(thing, wish, landmark, room, mistakes, lambda one: _wanted(one, wishes))
        doubles[wish] = len(drawn) == 2
        room.taken += [one.box for one in drawn]
        things += drawn
    return things


def thing_for(wish: Wish, box: Box, rng: Random, others: Sequence[Wish] = ()) -> Thing:
    """What the wish leaves open is chosen so that, if possible, none of the `others` covers it."""
    kinds = wish.among(Thing(name, box, colour=colour) for name in SHAPES for colour in PAINTS)
    return rng.choice([kind for kind in kinds if not any(w.covers(kind) for w in others)] or kinds)


def _wanted(thing: Thing, wishes: Sequence[Wish]) -> bool:
    return any(wish.count and wish.covers(thing) for wish in wishes)


def _lay_out(wishes: Sequence[Wish], rng: Random) -> list[tuple[Wish, Thing, Box | None]]:
    """A right picture: each thing with its wish and its landmark's box."""
    # Named places are filled first, and landmarks before what they place.
    objects = sorted(
        (wish for wish in wishes for _ in range(wish.count)), key=lambda w: (bool(w.relation), not w.place)
    )
    for _ in range(LAYOUTS_TRIED):
        room = Room(rng)
        planned: list[tuple[Wish, Thing, Box | None]] = []
        for wish in objects:
            landmarks = wish.landmark.met_by(thing for _, thing, _ in planned) if wish.landmark else []
            landmark = landmarks[0].box if landmarks else None
            if (wish.landmark and not landmark) or not (box := room.right_spot(wish, landmark)):
                break
            room.taken.append(box)
            others = [other for other in wishes if other is not wish]
            planned.append((wish, thing_for(wish, box, rng, others), landmark))
        else:
            return planned
    raise InputError("The built-in painter finds no room for the prompt's objects in the places named.")
