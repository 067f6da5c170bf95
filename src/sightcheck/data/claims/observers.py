"""The rules that say which claims a scene's labels can support."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from random import Random

from sightcheck.core.regions import Box
from sightcheck.data.annotations import Thing
from sightcheck.data.claims.observations import ABSENT, MOST_COUNTED, PRESENT, Observation, Topic
from sightcheck.data.scenes.colours import PAINTS
from sightcheck.data.scenes.places import GRIDS, PLACES, clear_of, lies_in, place_of, relations
from sightcheck.data.scenes.scene import Mention, Scene

MOST_RELATED = 8  # pairs grow with the square of the things
ABSENCES_TRIED = 6
ANYTHING = Mention()


def observe(scene: Scene, rng: Random) -> list[Observation]:
    sole = [(thing, mention) for thing in scene.sound_things for mention in scene.sole_mentions(thing)]
    return [
        *_identities_and_colours(scene),
        *_numbers(scene, rng),
        *_places(scene, sole, rng),
        *_relations(rng.sample(sole, min(len(sole), MOST_RELATED))),
    ]


def _boxes(things: Sequence[Thing]) -> tuple[Box, ...]:
    return tuple(thing.box for thing in things)


def _identities_and_colours(scene: Scene) -> Iterator[Observation]:
    for thing in scene.sound_things:
        mentions = scene.sole_mentions(thing)
        if by_place := scene.mention_by_place(thing):
            mentions += [by_place, Mention(thing.name, place=by_place.place, main=by_place.main)]
        if scene.is_main(thing):
            mentions.append(Mention(main=True))
        for mention in mentions:
            if mention.name is None:
                entangled = frozenset(
                    other.name
                    for other in scene.things
                    if other.box.overlap(thing.box) > 0.3 * min(other.box.area, thing.box.area)
                )
                topic = Topic("object", "identity", mention)
                yield Observation(topic, thing.name, (thing.box,), arguable=entangled)
            if mention.colour is None and thing.colour:
                topic = Topic("attribute", "colour", mention)
                yield Observation(
                    topic, thing.colour, (thing.box,), arguable=scene.colours_like(thing.colour)
                )


def _numbers(scene: Scene, rng: Random) -> Iterator[Observation]:
    """Counts, presence and absence."""
    shown = dict.fromkeys(mention for thing in scene.sound_things for mention in scene.mentions(thing))
    for mention in (*shown, ANYTHING):
        things = scene.all_of(mention) or []
        # With no picture of one too many, the highest number would be learnt as "that many or more".
        if 0 < len(things) <= MOST_COUNTED + 1:
            yield Observation(Topic("count", "count", mention), str(len(things)), _boxes(things))
        if 0 < len(things) <= MOST_COUNTED and mention != ANYTHING:
            yield Observation(Topic("object", "presence", mention), PRESENT, _boxes(things))
    complete = scene.labelling.complete
    for name in rng.sample(complete, min(len(complete), ABSENCES_TRIED)):
        colours = [None, rng.choice(list(PAINTS))] if scene.labelling.exhaustive else [None]
        for mention in (Mention(name, colour) for colour in colours):
            if scene.all_of(mention) == []:
                # With one circle in the picture, a blue one, that is where "a red circle" goes wrong.
                others = scene.matching(Mention(name))
                boxes = _boxes(others) if len(others) == 1 else ()
                yield Observation(Topic("object", "presence", mention), ABSENT, boxes)
                yield Observation(Topic("count", "count", mention), "0", ())


def _places(scene: Scene, sole: Sequence[tuple[Thing, Mention]], rng: Random) -> Iterator[Observation]:
    for thing, mention in sole:
        for grid, places in GRIDS.items():
            if place := place_of(thing.box, grid):
                near = frozenset(other for other in places if not clear_of(thing.box, other))
                topic = Topic("position", "place", mention, scope=grid)
                yield Observation(topic, place, (thing.box,), arguable=near)
        if mention.name and scene.all_of(mention):
            # Worded as the claims on edited pictures are, so that such words do not call for an editing mark.
            answers = {place: ABSENT for place in rng.sample(list(PLACES), 3) if clear_of(thing.box, place)}
            answers |= {place: PRESENT for place in PLACES if lies_in(thing.box, place)}
            for place, answer in answers.items():
                topic = Topic("position", "presence", Mention(mention.name, mention.colour, place))
                yield Observation(topic, answer, (thing.box,))


def _relations(sole: Sequence[tuple[Thing, Mention]]) -> Iterator[Observation]:
    for (thing, mention), (other, landmark) in permutations(sole, 2):
        for axis, relation in relations(thing.box, other.box).items():
            topic = Topic("position", "relation", mention, landmark, scope=axis)
            yield Observation(topic, relation, (thing.box,), (other.box,))
