"""What a head was taught: which things, and which kinds of claim.

Asked anything else, a head answers the nearest question that it knows, with full confidence.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise, takewhile

from pydantic import BaseModel

NUMBER = r"two|three|four|five|six|seven|eight|nine|ten|\d+"
DETERMINER = re.compile(rf"an?|the|no|any|some|several|many|{NUMBER}")
PLACE = re.compile(
    r"left(?:most)?|right(?:most)?|top|bottom|upper|lower|higher|middle|cent(?:re|er|ral)|corner"
    r"|above|below|over|under(?:neath)?|beneath"
)
DENIAL = re.compile(r"(?<!there )\b(is|are)(?: not|n['\u2019]t)\b", re.IGNORECASE)
# A head reads an unseen one of these as some number that it knows, and a bound as an exact count.
QUANTITY = re.compile(
    rf"{NUMBER}|zero|eleven|twelve|\w+teen|(?:twen|thir|for|fif)ty|dozens?|hundreds?"
    r"|none|neither|single|sole|lone|pairs?|couple|trio|few|several|many|multiple|all|every|each"
)
AMOUNT = rf"\b(?:one|{NUMBER})\b"
BOUND = re.compile(rf"\b(?:at (least|most)|(\w+) than) {AMOUNT}|{AMOUNT} or (more|fewer|less)")
TRAITS = {
    "a place": PLACE,
    "a number": re.compile(NUMBER),
    "a colour": re.compile(r"red|orange|yellow|green|blue|purple|pink|brown|black|white|gr[ae]y"),
    "an absence": re.compile(r"no|not|none|cannot|t|without|never|absent|missing"),  # t: as in "isn't"
    "several parts": re.compile(r"and|or|but|both"),
}
# "In the foreground" and "the photograph" set the scene, and name nothing to look for.
PLACING = frozenset({"in", "at", "on", "to", "toward", "within", "from"})
PICTURE_NOUNS = frozenset({"photo", "photograph", "picture", "image", "scene", "drawing", "shot", "frame"})
NOT_NAMES = PICTURE_NOUNS | {"main", "very"}
RARE_SHARE = 0.01  # of the commonest name's uses; a head takes a rarer name for that one
NAMES_SHOWN = 8


class Syllabus(BaseModel, frozen=True):
    words: tuple[str, ...]
    names: tuple[str, ...]  # words seen just after a determiner, commonest first: things and their qualities
    kinds: tuple[str, ...]

    @classmethod
    def of(cls, claims: Iterable[str]) -> "Syllabus":
        claims = list(claims)
        uses = Counter(
            _stem(word)
            for claim in claims
            for before, word in pairwise(_words(claim))
            if DETERMINER.fullmatch(before) and not PLACE.fullmatch(word) and _stem(word) not in NOT_NAMES
        )
        enough = RARE_SHARE * max(uses.values(), default=0)
        names = dict.fromkeys(name for name, count in uses.most_common() if count >= enough)
        rare = uses.keys() - names.keys()
        stems = {claim: set(map(_stem, _words(claim))) for claim in claims}
        words = set().union(*stems.values()) - rare
        kinds = {_kind(claim, names) for claim, own in stems.items() if not own & rare}
        return cls(words=tuple(sorted(words)), names=tuple(names), kinds=tuple(sorted(kinds)))

    def gap(self, claim: str) -> str | None:
        """What the head would have needed to learn to judge this claim."""
        if name := self._unknown_name(claim):
            known = ", ".join(self.names[:NAMES_SHOWN])
            return f'Training claims seldom or never spoke of "{name}" (their commonest names: {known})'
        if (kind := _kind(claim, self.names)) not in self.kinds:
            return f"No training claim was of this kind ({kind})"
        if quantity := self._unknown_quantity(claim):
            return f'No training claim counted with "{quantity}"'
        return None

    def opposite(self, claim: str) -> str | None:
        """For "X is not Y", "X is Y" if that was taught."""
        plain, denials = DENIAL.subn(r"\1", claim)
        return plain if denials == 1 and not self.gap(plain) else None

    def _unknown_quantity(self, claim: str) -> str | None:
        words = _words(claim)
        bounds = [word for found in BOUND.findall(" ".join(words)) for word in found if word]
        quantities = [*filter(QUANTITY.fullmatch, words), *bounds]
        return next((word for word in quantities if _stem(word) not in self.words), None)

    def _unknown_name(self, claim: str) -> str | None:
        """New words after a determiner ("a dog"), unless they only qualify a name ("a big circle")."""
        words = _words(claim)
        for at, word in enumerate(words):
            if not DETERMINER.fullmatch(word) or (at and _stem(words[at - 1]) in PLACING):
                continue
            rest = words[at + 1 :]
            new = list(
                takewhile(lambda word: _stem(word) not in self.words and not PLACE.fullmatch(word), rest)
            )
            after = _stem(rest[len(new)]) if len(rest) > len(new) else ""
            harmless = after in self.names or "of" in (*new, after) or PICTURE_NOUNS & set(map(_stem, new))
            if new and not harmless:
                return " ".join(new[:3])
        return None


def _kind(claim: str, names: Collection[str]) -> str:
    words = _words(claim)
    traits = ["a known name" if any(_stem(word) in names for word in words) else "no known name"]
    traits += [trait for trait, pattern in TRAITS.items() if any(map(pattern.fullmatch, words))]
    return ", ".join(traits + ["a denial"] * bool(DENIAL.search(claim)))


def _words(claim: str) -> list[str]:
    return re.findall(r"\w+", claim.lower())


def _stem(word: str) -> str:
    """The same for a singular and its regular plural."""
    return re.sub(r"(?<=\w{3})(?<!s)s$|(?<=ss|sh|ch)es$|(?<=x)es$", "", word)
