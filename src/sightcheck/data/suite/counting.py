"""How many objects have a shape or a colour. Twins differ by one, and hold as many objects in all."""

from sightcheck.data.claims.nouns import plural
from sightcheck.data.claims.observations import MOST_COUNTED, Topic
from sightcheck.data.claims.wording import word
from sightcheck.data.scenes.colours import PAINTS
from sightcheck.data.scenes.generated import SHAPES, scatter
from sightcheck.data.scenes.scene import Mention
from sightcheck.data.suite.case import Case, Side, Studio
from sightcheck.data.suite.things import altered

SMALLEST, LARGEST = 0.11, 0.17


def draw_count(studio: Studio) -> Case:
    rng = studio.rng
    things = scatter(rng, rng.randint(MOST_COUNTED + 1, MOST_COUNTED + 3), SMALLEST, LARGEST)
    by_shape = rng.random() < 0.5
    values = list(SHAPES if by_shape else PAINTS)
    counted = values.pop(rng.randrange(len(values)))
    others = rng.choices(values, k=len(things))
    fewer = rng.randint(1, min(MOST_COUNTED, len(things)) - 1)
    right, wrong = rng.sample([fewer, fewer + 1], 2)

    def scene(count: int) -> Side:
        shown = [
            altered(thing, name=value) if by_shape else altered(thing, colour=value)
            for thing, value in zip(things, [counted] * count + others[count:], strict=True)
        ]
        return Side((studio.paint(shown),), tuple(thing.box for thing in shown[:count]))

    topic = Topic("count", "count", Mention(counted) if by_shape else Mention(colour=counted))
    claim, false = word(topic, str(right), str(wrong), studio.split, rng), scene(wrong)
    noun = plural(counted) if by_shape else f"{counted} objects"
    return Case(claim, scene(right), false, f"The number of {noun} is {wrong}, not {right}.", false.subject)
