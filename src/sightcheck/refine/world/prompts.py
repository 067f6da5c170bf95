"""Prompts for the painter, each with what it demands."""

from dataclasses import dataclass, replace
from itertools import product
from random import Random

from sightcheck.core.errors import InputError
from sightcheck.data.claims.nouns import plural, with_article
from sightcheck.data.claims.wording import NUMBERS, PLACE_WORDS, RELATION_WORDS
from sightcheck.data.scenes.colours import PAINTS
from sightcheck.data.scenes.generated import SHAPES
from sightcheck.data.scenes.places import NINTHS
from sightcheck.refine.world.wishes import Wish

OBJECTS = range(2, 7)
COUNTED_SHARE, RELATED_SHARE, ABSENCE_SHARE = 0.1, 0.1, 0.2
OPENINGS = ("", "", "a picture of ", "an image showing ", "a drawing with ", "draw ")


@dataclass(frozen=True, slots=True)
class Prompt:
    id: str
    text: str
    truth: tuple[Wish, ...]  # for the checker alone

    @property
    def objects(self) -> int:
        return sum(wish.count for wish in self.truth)


def draw_prompts(count: int, seed: int, objects: int | None = None) -> list[Prompt]:
    """With no `objects`, prompts take 2 to 6 in turn. Asking for more prompts never changes one."""
    if objects is not None and objects not in OBJECTS:
        raise InputError(f"A generated prompt has {OBJECTS[0]} to {OBJECTS[-1]} objects, not {objects}.")
    return [_prompt(seed, at, objects or OBJECTS[at % len(OBJECTS)]) for at in range(count)]


def _prompt(seed: int, number: int, objects: int) -> Prompt:
    name = f"seed{seed}-objects{objects}-{number:04}"
    rng = Random(f"prompt {name}")  # no training scene's seed starts with a word
    kinds = [Wish(*kind) for kind in rng.sample(list(product(SHAPES, PAINTS)), objects)]
    places = rng.sample(list(NINTHS), objects)
    wishes: list[Wish] = []
    phrases = []
    while left := objects - sum(wish.count for wish in wishes):
        wish, form = kinds.pop(), rng.random() if left > 1 else 1
        if form < COUNTED_SHARE:
            wish = replace(wish, count=rng.randint(2, min(left, 3)))
        elif form < COUNTED_SHARE + RELATED_SHARE:
            wishes.append(kinds.pop())
            wish = replace(wish, relation=rng.choice(list(RELATION_WORDS)), landmark=wishes[-1])
        else:
            wish = replace(wish, place=places.pop())
        wishes.append(wish)
        phrases.append(in_words(wish, rng))
    text = rng.choice(OPENINGS) + " and ".join(filter(None, (", ".join(phrases[:-1]), phrases[-1])))
    unused = [shape for shape in SHAPES if all(wish.name != shape for wish in wishes)]
    if unused and rng.random() < ABSENCE_SHARE:
        wishes.append(Wish(rng.choice(unused), count=0))
        text += rng.choice((", with ", ". There are ")) + in_words(wishes[-1], rng)
        text += ". Nothing else."
    else:
        text += rng.choice((", and nothing else.", ". Nothing else."))
    return Prompt(name, text[0].upper() + text[1:], tuple(wishes))


def in_words(wish: Wish, rng: Random | None = None) -> str:
    """With no `rng`, in the plainest words."""
    pick = rng.choice if rng else lambda forms: forms[0]
    noun = " ".join(filter(None, (wish.colour, wish.name or "object")))
    words = with_article(noun) if wish.count == 1 else f"{NUMBERS.get(str(wish.count), 'no')} {plural(noun)}"
    if wish.place:
        words += f" {pick(PLACE_WORDS[wish.place])}"
    if wish.relation and wish.landmark:
        words += f" {pick(RELATION_WORDS[wish.relation][:2])} {in_words(wish.landmark, rng)}"
    return words
