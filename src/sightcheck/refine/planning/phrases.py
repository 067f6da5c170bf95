"""One item of a list, such as "two red cups on the left" or "a cat below the table"."""

import re
from dataclasses import replace

from sightcheck.data.claims.nouns import IRREGULAR, PAIRS
from sightcheck.refine.planning.vocabulary import COLOUR, EVERYWHERE, GRAMMAR_WORD, PLACE, RELATIONS, either
from sightcheck.refine.planning.wants import ANYTHING, NUMBERS, Thing, Want

MOST_WORDS = 4
_SINGULARS = {many: one for one, many in IRREGULAR.items()}
_ENDINGS = (
    (r"^(lens|canvas|gas|atlas|clothes|pants|shorts|sunglasses|series|species|tennis|iris|oasis)$", r"\1"),
    (r"\b(cook|mov|brown|zomb|smooth|hood|t|p)ies$", r"\1ie"),
    (r"ies$", "y"),
    (r"\b(wol|cal|loa|scar|hal|el)ves$", r"\1f"),
    (r"(ss|\bbus|\bcactus|\boctopus|\wox|ch|sh|ato|\bmango)es$", r"\1"),
    (r"(?<=menu)s$|(?<![su])s$", ""),
)
_NOUN = re.compile(
    r"(?:(?P<exact>exactly|only|just) )?"
    rf"(?:(?P<number>a single|{either(NUMBERS[1:])}|[1-9]\d{{0,2}}) |(?P<article>an?|the|any) )?"
    rf"(?P<pair>pairs? of )?(?:(?P<colour>{COLOUR}) (?P<coloured_pair>pairs? of )?)?"
    r"(?P<name>[^\W\d_][\w' -]*)"
)
_IS = r"(?: (?:that |which )?(?:is|sits|lies|stands))?(?: (?:placed|located|sitting|standing|lying))?"
_RELATED = re.compile(rf"(?P<thing>.+?){_IS} (?P<relation>{either(RELATIONS)}) (?P<landmark>.+)")
_COLOURED = re.compile(rf"(?P<thing>the .+) is (?P<colour>{COLOUR})")


def wanted(phrase: str) -> list[Want] | None:
    """None unless every word of it is understood."""
    phrase = EVERYWHERE.sub("", phrase)
    if (found := _COLOURED.fullmatch(phrase)) and (it := _noun(found["thing"])) and not it.thing.colour:
        return [replace(it, kind="colour", thing=replace(it.thing, colour=found["colour"]))]
    if it := _noun(phrase):
        return [it]
    if found := _RELATED.fullmatch(phrase):
        it, landmark = _noun(found["thing"]), _noun(found["landmark"])
        if it and landmark and it.number == landmark.number == 1:
            relation = RELATIONS[found["relation"]]
            return [it, landmark, Want("relation", it.thing, relation=relation, landmark=landmark.thing)]
    return None


def unwanted(phrase: str) -> list[Want] | None:
    """What follows "no" or "without"."""
    it = _noun(EVERYWHERE.sub("", phrase), denied=True)
    return [Want("absent", it.thing)] if it and it.kind == "present" and not it.known else None


def _noun(phrase: str, denied: bool = False) -> Want | None:
    phrase, place = _place(phrase)
    found = _NOUN.fullmatch(phrase)
    if not found or not (denied or found["number"] or found["article"]):
        return None
    words, said = found["name"].split(), found["number"]
    if len(words) > MOST_WORDS or any(map(GRAMMAR_WORD.fullmatch, words)):
        return None
    # In "a red and a blue cup", the first noun is left out.
    if re.fullmatch(COLOUR, found["name"]) and found["name"] != "orange":
        return None
    number = 1 if said in (None, "a single") else int(said) if said.isdigit() else NUMBERS.index(said)
    last = words[-1]
    # "Glasses" alone are a pair, and "wine glasses" are several.
    is_pair = found["name"] in PAIRS
    one = last if is_pair else _singular(last)
    is_plural = one != last or last in _SINGULARS or is_pair
    # Where the numbers disagree, the last word is a verb: "a clock ticks", "two dogs run".
    disagrees = not is_plural if number > 1 else one != last and not denied
    has_verb = any(_singular(word) != word and "'" not in word for word in words[1:-1])
    if disagrees or has_verb or ((found["pair"] or found["coloured_pair"]) and not is_pair):
        return None
    name = " ".join([*words[:-1], one])
    thing = Thing(ANYTHING if name in ("thing", "shape") else name, found["colour"], place)
    return Want(
        "count" if said or found["exact"] else "present", thing, number, known=found["article"] == "the"
    )


def _singular(word: str) -> str:
    if word in _SINGULARS:
        return _SINGULARS[word]
    for ending, stem in _ENDINGS:
        if re.search(ending, word):
            return re.sub(ending, stem, word)
    return word


def _place(phrase: str) -> tuple[str, str | None]:
    """The phrase without the place that ends it, and that place's name."""
    found = PLACE.search(phrase)
    if not found:
        return phrase, None
    level = {"upper": "top", "lower": "bottom", "centre": "middle", "center": "middle"}.get(
        found["level"], found["level"]
    )
    side = {"middle": "centre", "center": "centre"}.get(found["side"], found["side"])
    central = level == "middle" and side in (None, "centre")
    place = "centre" if central else " ".join(filter(None, (level, side)))
    return re.sub(f"{_IS}$", "", phrase[: found.start()]), place
