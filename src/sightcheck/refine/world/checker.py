"""Whether a picture follows its prompt, from pixels and the prompt's truth. It is for scorers only."""

from collections.abc import Sequence
from dataclasses import dataclass

from PIL import Image

from sightcheck.core.pictures import open_picture
from sightcheck.data.annotations import Thing
from sightcheck.data.claims.wording import PLACE_WORDS
from sightcheck.data.scenes.places import ninth_at_centre
from sightcheck.refine.world.prompts import in_words
from sightcheck.refine.world.sight import see
from sightcheck.refine.world.wishes import Wish


@dataclass(frozen=True, slots=True)
class Checked:
    faults: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.faults


def check(picture: Image.Image, truth: Sequence[Wish]) -> Checked:
    """A picture is right when it shows exactly the wished things, each whole and in its place.

    As in generated prompts, no two wishes may ask for the same thing.
    """
    sight = see(open_picture(picture))
    faults = []
    for wish in truth:
        found, placed = len(wish.among(sight.things)), len(wish.met_by(sight.things))
        if found != wish.count:
            faults.append(f"{'missing' if found < wish.count else 'too many'}: {in_words(wish)}")
        elif placed != found:
            faults.append(f"misplaced: {in_words(wish)}")
    strays = [thing for thing in sight.things if not any(wish.covers(thing) for wish in truth)]
    faults += [f"unasked: {in_words(Wish(one.name, one.colour))} {_where(one)}" for one in strays]
    faults += [f"scrap: {_where(scrap)}" for scrap in sight.scraps]
    return Checked(tuple(faults))


def _where(thing: Thing) -> str:
    return PLACE_WORDS[ninth_at_centre(thing.box)][0]
