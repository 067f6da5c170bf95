"""From a prompt, or a claim, to what it asks for. What is not understood is kept in its own words."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sightcheck.core.samples import MAX_CLAIM_CHARACTERS
from sightcheck.data.scenes.generated import SHAPES
from sightcheck.refine.planning.phrases import unwanted, wanted
from sightcheck.refine.planning.vocabulary import (
    CLOSED,
    COLOUR,
    DENIER,
    GRAMMAR_WORD,
    NEGATIVE,
    OPENER,
    RELATIONS,
    STYLE,
    either,
)
from sightcheck.refine.planning.wants import NUMBERS, Want

_QUOTED = r'"[^"]{0,200}"|\u201c[^\u201d]{0,200}\u201d'
_SENTENCE_END = re.compile(
    rf"{_QUOTED}|(?P<cut>(?<!\bdr|\bst|\bmr|\bmt|\bms|\bvs|\bjr)(?<!\bmrs|e\.g|i\.e)(?<!\b\w)\.+(?: |$)"
    r"|(?<=\d)\.(?: |$)|[!?;\u3002]+ ?|\n|, while |, and (?=there |you ))",
    re.IGNORECASE,
)
_ITEM_END = re.compile(
    rf"{_QUOTED}|\b{COLOUR} and {COLOUR}\b"
    r"|(?P<cut>,? (?:and|or|nor|but|plus|as well as|&) |, ?| (?=with(?:out| no| nothing) ))",
    re.IGNORECASE,
)
_BULLET = re.compile(r"^\s*(?:[-*\u2022]|\d\d?[.)])\s")
_ITEM_START = re.compile(
    rf"(?:an?|the|no|nothing|with|without|there|you|exactly|only|just|neither|\d+|{either(NUMBERS)})\b"
)
_BARE_SHAPE = re.compile(rf"(^|, ?| (?:and|plus|&|{either(RELATIONS)}) )(?=(?:{COLOUR} )?{either(SHAPES)}\b)")


def read(text: str) -> list[Want]:
    if re.fullmatch(r'"[^"]+"|\u201c[^\u201d]+\u201d', text.strip()):  # pasted with its quotation marks
        text = text.strip()[1:-1]
    sentences = _cut(_unwrapped(text.replace("\u2019", "'")), _SENTENCE_END)
    return [want for _, sentence in sentences for want in _read(sentence)]


def _unwrapped(text: str) -> str:
    """A line break ends a sentence in a list of lines, but not where a long line was wrapped."""
    parts, last = [], ""
    for line in text.splitlines():
        words = _BULLET.sub("", line).split()
        starts = words and (words[0][0].isupper() or _ITEM_START.match(words[0]))
        goes_on = last.endswith(",") or GRAMMAR_WORD.fullmatch(last) or not starts
        parts += [" " if words and last and goes_on and not _BULLET.match(line) else "\n", " ".join(words)]
        last = words[-1] if words else ""
    return "".join(parts)


def _cut(text: str, end: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """Each part, after the words that joined it on. The pattern's other matches are never cut."""
    start, joint = 0, ""
    for found in end.finditer(text):
        if found["cut"]:
            if part := text[start : found.start()].strip():
                yield joint, part
            start, joint = found.end(), found["cut"]
    if part := text[start:].strip():
        yield joint, part


def _read(sentence: str) -> list[Want]:
    items = [(joint, item) for joint, item in _cut(sentence, _ITEM_END) if not STYLE.fullmatch(item.lower())]
    if not any(letter.isalnum() for _, item in items for letter in item):
        return []
    sentence = items[0][1] + "".join(joint + item for joint, item in items[1:])
    listed = _after_opener(sentence.lower())
    wants, whole = _read_list(listed)
    if whole:
        return wants
    if shapes := _read_terse_shapes(listed):
        return shapes
    stop = "." * (len(sentence) < MAX_CLAIM_CHARACTERS)
    kept = Want("other", text=sentence[0].upper() + sentence[1:].rstrip(".") + stop)
    # Under "no pets such as a cat, a dog or a fish", an item means its opposite.
    doubtful = NEGATIVE.search(sentence.lower()) or re.search(r"\bor\b", sentence, re.IGNORECASE)
    return [kept] if doubtful else [*wants, kept]


def _read_terse_shapes(sentence: str) -> list[Want] | None:
    """Such as "red circle + blue square". Only shapes can lack an article: "red hair" is no one hair."""
    denial = NEGATIVE.search(sentence)
    end = denial.start() if denial else len(sentence)
    asked = re.sub(r" ?\+ ?| with (?=\w)", " and ", sentence[:end])
    wants, whole = _read_list(_BARE_SHAPE.sub(r"\1a ", asked) + sentence[end:])
    return wants if whole and all(w.kind == "closed" or w.thing.name in SHAPES for w in wants) else None


def _read_list(sentence: str) -> tuple[list[Want], bool]:
    """The items that are understood, and whether all are."""
    wants: list[Want] = []
    whole, denial = True, ""
    items = list(_cut(sentence, _ITEM_END))
    for at, (joint, item) in enumerate(items):
        item, choice = re.sub("^there (?:is|are) (?!not )", "", item), "or " in joint
        if CLOSED.fullmatch(item):
            found: list[Want] | None = [Want("closed")]
        elif (denier := DENIER.match(item)) and item[denier.end() :].startswith(" "):
            found, denial = unwanted(item[denier.end() + 1 :]), denier[0]
        elif denial and (choice or not wanted(item)):
            # "No cats, dogs or birds" goes on denying, but "no cats, blue sky" may not.
            found = unwanted(item) if choice or re.search(r"\bn?or\b", sentence) else None
        else:
            # In "without a hat and a scarf", the scarf may be on either side.
            unsure = choice or (denial and not denial.endswith("no") and joint == " and ")
            found, denial = None if unsure else wanted(item), ""
            # "A small" is no thing in "a small, round table".
            if at + 1 < len(items) and not _ITEM_START.match(items[at + 1][1]):
                found = None
        wants += found or []
        whole &= found is not None
    if re.match("only (?!one )", sentence) and whole:
        wants = [replace(w, kind="present") if w.kind == "count" and w.number == 1 else w for w in wants]
        wants.append(Want("closed"))
    return wants, whole


def _after_opener(text: str) -> str:
    opener = OPENER.match(text)
    assert opener  # every part of it is optional
    return text[opener.end() :] if not text.startswith(("there is not ", "there are not ")) else text
