"""A scale's ratings, and what each means."""

import re

from pydantic import BaseModel

from sightcheck.core.errors import InputError

Rating = int | str  # a whole number, or a grade such as B
_NOT_APPLICABLE = frozenset({"n", "na", "n/a"})


class Level(BaseModel, frozen=True):
    rating: Rating
    meaning: str
    description: str = ""
    band: str = ""


class Scale(BaseModel, frozen=True):
    """A rating of None is "not applicable". 0 is a rating like any other."""

    name: str
    levels: tuple[Level, ...]  # from best to worst where `best` is known
    best: Rating | None = None

    @property
    def ratings(self) -> tuple[Rating, ...]:
        return tuple(level.rating for level in self.levels)

    def meaning(self, rating: Rating | None) -> str:
        return "not applicable" if rating is None else self._level(rating).meaning

    def parse(self, value: object) -> Rating | None:
        """7, 7.0 and "7" are one rating, and so are "b" and "B". Anything off the scale is an InputError."""
        return None if (rating := as_rating(value)) is None else self._level(rating).rating

    def legend(self) -> str:
        """The scale in one line, for a prompt."""
        entries = "; ".join(
            f"{level.rating} {level.meaning}" + (f" ({level.description})" if level.description else "")
            for level in self.levels
        )
        return f"{self.name}{'' if self.best is None else ', from best to worst'}: {entries}."

    def _level(self, rating: Rating) -> Level:
        for level in self.levels:
            if str(level.rating).casefold() == str(rating).casefold():
                return level
        choices = ", ".join(map(str, self.ratings))
        raise InputError(f"{str(rating)[:40]} is not a rating of the scale {self.name}, which has {choices}.")


def as_rating(value: object) -> Rating | None:
    text = "" if value is None else str(value).strip()
    if not text or text.casefold() in _NOT_APPLICABLE:
        return None
    whole = re.fullmatch(r"([+-]?\d{1,9})(?:[.,]0{1,2})?", text)  # as a spreadsheet may write it
    return int(whole[1]) if whole else text
