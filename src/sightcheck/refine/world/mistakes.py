"""The five ways in which the painter gets an object wrong."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sightcheck.core.regions import Box
from sightcheck.data.annotations import Thing
from sightcheck.data.scenes.colours import PAINTS
from sightcheck.data.scenes.generated import SHAPES
from sightcheck.refine.world.spots import Room
from sightcheck.refine.world.wishes import Wish

MISTAKES = ("colour", "shape", "place", "left out", "doubled")


def botch(
    thing: Thing,
    wish: Wish,
    landmark: Box | None,
    room: Room,
    mistakes: Sequence[str] = MISTAKES,
    wanted: Callable[[Thing], bool] = lambda thing: False,
) -> list[Thing]:
    """What is drawn instead of the thing: any one of the mistakes that the wish and the room allow.

    A thing never turns into another that is `wanted`, since two such mistakes could cancel.
    """
    for mistake in room.rng.sample(mistakes, len(mistakes)):
        options: list[Thing] = []
        if mistake == "left out":
            break
        if mistake == "colour":
            options = [replace(thing, colour=colour) for colour in PAINTS]
        if mistake == "shape":
            options = [replace(thing, name=name) for name in SHAPES]
        if options := [one for one in options if not wish.covers(one) and not wanted(one)]:
            return [room.rng.choice(options)]
        if mistake == "place" and (wish.place or landmark) and (box := room.wrong_spot(wish, landmark)):
            return [replace(thing, box=box)]
        if mistake == "doubled" and (box := room.spot()):
            return [thing, replace(thing, box=box)]
    return []
