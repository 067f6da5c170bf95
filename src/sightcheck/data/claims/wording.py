"""Put a claim into words, in one of the many ways that people would."""

import re
from dataclasses import replace
from random import Random
from typing import Any

from sightcheck.core.samples import Split
from sightcheck.data.claims.nouns import plural, singular, with_article
from sightcheck.data.claims.observations import ABSENT, Topic
from sightcheck.data.claims.templates import TEMPLATES
from sightcheck.data.scenes.scene import Mention

EXACT = re.compile("exactly|in total|the number of|we count")
NUMBERS = {"1": "one", "2": "two", "3": "three", "4": "four", "5": "five", "6": "six"}
PLACE_WORDS = {
    **{
        f"{level} {side}": [
            f"at the {level} {side}",
            f"in the {level} {side} corner",
            f"in the {height} {side}",
            f"in the {height}-{side} corner",
            f"in the {level}-{side}",
        ]
        for level, height in (("top", "upper"), ("bottom", "lower"))
        for side in ("left", "right")
    },
    **{
        f"{level} centre": [f"at the {level} {middle}" for middle in ("centre", "center", "middle")]
        + [f"in the {height} middle"]
        for level, height in (("top", "upper"), ("bottom", "lower"))
    },
    **{
        f"middle {side}": [f"at the middle {side}", f"at the centre {side}", f"in the center-{side}"]
        for side in ("left", "right")
    },
    "centre": ["in the centre", "at the center", "in the middle", "in the very middle"],
    **{
        side: [f"on the {side}", f"on the {side} side", f"in the {side} half", f"on the {side}-hand side"]
        for side in ("left", "right")
    },
    **{
        level: [
            f"in the {level} half",
            f"in the {height} half",
            f"towards the {level}",
            f"at the {level}",
            f"in the {height} part",
        ]
        for level, height in (("top", "upper"), ("bottom", "lower"))
    },
}
RELATION_WORDS = {
    "left of": ["to the left of", "left of", "on the left of", "further left than"],
    "right of": ["to the right of", "right of", "on the right of", "further right than"],
    "above": ["above", "higher than", "higher up than"],
    "below": ["below", "lower than", "lower down than"],
}


def word(topic: Topic, answer: str, denied: str, split: Split, rng: Random) -> str:
    """The claim that `answer` holds, in words that surely rule out `denied`."""
    if topic.form == "count" and answer == "0":
        topic, answer = replace(topic, form="presence"), ABSENT
    templates = TEMPLATES[answer if topic.form == "presence" else topic.form][split]
    if topic.form == "count" and int(answer) < int(denied):
        # "You can see two dogs" is not surely false of three.
        templates = [template for template in templates if EXACT.search(template)]
    sentence = rng.choice(templates).format_map(_slots(topic, answer, rng))
    if rng.random() < 0.8:
        sentence = sentence[0].upper() + sentence[1:]
    return f"{sentence}." if rng.random() < 0.75 else sentence


def explain(topic: Topic, answer: str, claimed: str) -> str:
    """What is really so, in the plainest words. It draws on no generator, so it moves no other choice."""
    return word(topic, answer, claimed, "train", _PLAINEST)


class _AlwaysFirst(Random):
    def choice(self, seq: Any) -> Any:
        return seq[0]

    def random(self) -> float:
        return 0.0


_PLAINEST = _AlwaysFirst()


def _slots(topic: Topic, answer: str, rng: Random) -> dict[str, str]:
    picture = rng.choice(("picture", "image", "photo", "scene"))
    thing, things = _nouns(topic.subject, rng)
    slots = {"picture": picture, "a_picture": with_article(picture), "it": _definite(topic.subject, rng)}
    match topic.form:
        case "identity":
            slots["a_name"] = with_article(singular(answer))
        case "colour":
            slots |= {"colour": answer, "a_colour": with_article(answer)}
        case "place":
            slots["where"] = rng.choice(PLACE_WORDS[answer])
        case "relation":
            assert topic.landmark
            slots |= {
                "relation": rng.choice(RELATION_WORDS[answer]),
                "landmark": _definite(topic.landmark, rng),
            }
        case "count":
            number = NUMBERS.get(answer, answer) if rng.random() < 0.65 else answer
            verb, noun = ("is", thing) if answer == "1" else ("are", things)
            slots |= {"number": number, "are": verb, "counted": f"{number} {noun}", "things": things}
        case "presence":
            place = topic.subject.place
            where = rng.choice(PLACE_WORDS[place]) if place else f"in the {picture}"
            slots |= {"thing": thing, "things": things, "one": with_article(thing)}
            slots |= {"where": where, "at": f" {where}" if place else ""}
    return slots


def _nouns(mention: Mention, rng: Random) -> tuple[str, str]:
    name = mention.name or rng.choice(("object", "thing") if mention.main else ("object", "thing", "shape"))
    colour = f"{mention.colour} " if mention.colour else ""
    return colour + singular(name), colour + plural(name)


def _definite(mention: Mention, rng: Random) -> str:
    where = f" {rng.choice(PLACE_WORDS[mention.place])}" if mention.place else ""
    return f"the {'main ' if mention.main else ''}{_nouns(mention, rng)[0]}{where}"
