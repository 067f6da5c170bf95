"""The English that the painter and the perfect verifier understand. No planner's reading is used."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from sightcheck.core.errors import InputError
from sightcheck.data.claims.nouns import plural
from sightcheck.data.claims.wording import NUMBERS, PLACE_WORDS, RELATION_WORDS
from sightcheck.data.scenes.colours import PAINTS
from sightcheck.data.scenes.generated import SHAPES
from sightcheck.refine.roles import REWORK
from sightcheck.refine.world.wishes import Wish

MOST_OBJECTS = 9
NAMES = {word: name for name in SHAPES for word in (name, plural(name))} | dict.fromkeys(
    ("object", "objects", "shape", "shapes", "thing", "things")
)
COUNTS = (
    {word: int(digit) for digit, name in NUMBERS.items() for word in (digit, name)}
    | dict.fromkeys(("a", "an", "the", "a single"), 1)
    | dict.fromkeys(("no", "without", "without any"), 0)
    | dict.fromkeys(("every", "all", "all the"), MOST_OBJECTS)
)
WHERE = {
    words.partition(" the ")[2].replace("-", " "): place
    for place, forms in PLACE_WORDS.items()
    for words in forms
}
RELATIONS = {words: relation for relation, forms in RELATION_WORDS.items() for words in forms}
FILLER = frozenset(
    re.findall(
        r"\w+",
        """a an the and also plus with of in on there is are it this draw paint show shows showing has
        contains picture image drawing scene plain background please nothing else me create generate make""",
    )
)
KNOWN = (
    f"The built-in painter knows only shapes ({', '.join(SHAPES)}), colours ({', '.join(PAINTS)}), counts, "
    'places and relations, as in "a red circle at the top left and two blue stars".'
)


def _any_of(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_NOUN = re.compile(
    rf"(?:exactly |only |just )?(?:({_any_of(COUNTS)}) )?(?:extra )?"
    rf"(?:({_any_of(PAINTS)}) )?({_any_of(NAMES)})\b"
)
_PLACE = re.compile(rf" (?:is |are )?(?:at|in|on|to|towards) the ({_any_of(WHERE)})\b(?! of )")
_RELATION = re.compile(rf" (?:is |are )?({_any_of(RELATIONS)}) ")
_PICTURE = re.compile(r" (?:in|of|from|to) the (?:picture|image|scene)\b")


@dataclass(frozen=True, slots=True)
class Order:
    """An instruction: what to take away, and what to draw."""

    verb: str
    old: Wish | None
    new: Wish | None


def read_prompt(prompt: str) -> list[Wish]:
    """A wish for each kind of thing. A landmark comes before the things that it places."""
    text, at = _plain(prompt), 0
    wishes: list[Wish] = []
    while at < len(text):
        if phrase := _phrase(text, at):
            _note(phrase[0], wishes, again=text.startswith("the ", at))
            at = phrase[1] + 1
            continue
        word = text[at:].partition(" ")[0]
        if word not in FILLER | {",", "."}:
            raise InputError(f'The prompt cannot be painted from "{text[at : at + 40]}" on. {KNOWN}')
        at += len(word) + 1
    if not 1 <= (total := sum(wish.count for wish in wishes)) <= MOST_OBJECTS:
        raise InputError(f"The prompt must ask for 1 to {MOST_OBJECTS} objects, not {total}. {KNOWN}")
    return wishes


def _note(wish: Wish, wishes: list[Wish], again: bool) -> None:
    """A thing that is named `again` is the same thing, and gains the place or the relation."""

    def named(one: Wish) -> Wish | None:
        fits = (
            w for w in wishes if w.count and one.name in (None, w.name) and one.colour in (None, w.colour)
        )
        return next(fits, None)

    if wish.landmark and not named(wish.landmark):
        _note(wish.landmark, wishes, again=False)
    if again and (earlier := named(wish)):
        related = wish if wish.relation else earlier
        wishes.remove(earlier)
        place = wish.place or earlier.place
        wish = replace(earlier, place=place, relation=related.relation, landmark=related.landmark)
    wishes.append(wish)


def read_instruction(instruction: str) -> list[Order]:
    if instruction.startswith(REWORK):
        return []  # the rules' last resort must end as an edit that did not help, and not as a failure
    orders = [_order(part.strip()) for part in _plain(instruction).split(".") if part.strip()]
    if not orders or None in orders:
        raise InputError(
            f'The instruction "{instruction[:200]}" cannot be followed. Start it with Add, Remove, Replace, '
            f"Move or Make. {KNOWN}"
        )
    return [order for order in orders if order]


def _order(sentence: str) -> Order | None:
    verb, _, text = sentence.partition(" ")
    if not (phrase := _phrase(text, 0)):
        return None
    wish, rest = phrase[0], text[phrase[1] :].strip()
    match verb:
        case "add" | "draw" if not rest:
            return Order("add", None, wish)
        case "remove" | "delete" | "erase" if not rest:
            return Order("remove", wish, None)
        case "move" if not rest and (wish.place or wish.relation):
            return Order("move", Wish(wish.name, wish.colour), wish)
        case "replace" if new := _whole(rest.removeprefix("with ")):
            return Order("replace", wish, new)
        case "make" if new := _quality(rest):
            return Order("make", wish, new)
    return None


def read_claim(claim: str) -> tuple[str, Wish, Wish]:
    """Its form (some, exactly or the), its subject, and what it says of that."""
    text = _plain(claim).removesuffix(" .")
    if there := re.fullmatch(r"there (?:is|are) (.*)", text):
        if wish := _whole(there[1]):
            return "some" if re.match(r"an? ", there[1]) else "exactly", wish, wish
    elif parts := re.fullmatch(r"(the .*?) is (.*)", text):
        subject, said = _whole(parts[1]), _quality(parts[2]) or _whole(f"the object {parts[2]}")
        if subject and said:
            return "the", subject, said
    raise InputError(
        f'The perfect verifier cannot read "{claim[:200]}". It knows "There is a ...", "There is no ...", '
        '"There are exactly two ..." and "The ... is ...", about the built-in painter\'s shapes.'
    )


def _plain(text: str) -> str:
    marked = re.sub(r"[.!;]", ".", text.lower())
    return _PICTURE.sub("", " ".join(re.findall(r"\w+|[.,]", marked)))


def _quality(text: str) -> Wish | None:
    return Wish(colour=text) if text in PAINTS else _whole(text)


def _whole(text: str) -> Wish | None:
    phrase = _phrase(text, 0)
    return phrase[0] if phrase and phrase[1] == len(text) else None


def _phrase(text: str, at: int, related: bool = True) -> tuple[Wish, int] | None:
    """The noun phrase that starts here, and its end."""
    noun = _NOUN.match(text, at)
    if not noun or not (noun[1] or noun[3] in SHAPES):  # "red circle" is one; "red circles" is how many?
        return None
    wish, at = Wish(NAMES[noun[3]], noun[2], COUNTS[noun[1] or "a"]), noun.end()
    if place := _PLACE.match(text, at):
        wish, at = replace(wish, place=WHERE[place[1]]), place.end()
    relation = _RELATION.match(text, at) if related else None
    if relation and (landmark := _phrase(text, relation.end(), related=False)):
        wish, at = replace(wish, relation=RELATIONS[relation[1]], landmark=landmark[0]), landmark[1]
    return wish, at
