"""An answer in the authors' format, whether it is the truth or a prediction."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sightcheck.core.errors import InputError
from sightcheck.core.reading.json_text import parse_json
from sightcheck.core.reading.values import brief, words
from sightcheck.core.runner_log import Row
from sightcheck.core.safe_text import encodable
from sightcheck.evaluation.benchmarks.inspection_bridge import Bridge
from sightcheck.evaluation.benchmarks.prediction_files import plain_keys
from sightcheck.inspection.scales.scale import Rating, as_rating

TEXT, CITATIONS, RATING = "answer", "reference_images", "condition_rating"
OWN_NAMES = {"citations": CITATIONS, "rating": RATING}  # as `sightcheck inspect --json` prints them


@dataclass(frozen=True, slots=True)
class Answer:
    text: str = ""
    rating: Rating | None = None  # 0 is a rating
    citations: tuple[str, ...] = ()

    def as_row(self) -> Row:
        return {TEXT: self.text, CITATIONS: list(self.citations), RATING: self.rating}


def read_answer(row: Mapping[str, Any], bridge: Bridge, place: str) -> Answer:
    fields = {OWN_NAMES.get(key, key): value for key, value in plain_keys(row).items()}
    if fields.keys().isdisjoint((TEXT, CITATIONS, RATING)):
        raise InputError(f"{place}: no {TEXT}, {CITATIONS} or {RATING} among {', '.join(list(row)[:20])}.")
    if isinstance(text := _given(fields.get(TEXT)), dict | list):
        raise InputError(f"{place}: {TEXT} is {brief(text)}, which is not text.")
    return Answer(
        "" if text is None else encodable(str(text).strip()),
        _rating(fields.get(RATING), f"{place}: {RATING}"),
        bridge.resolve(_mentions(fields.get(CITATIONS), f"{place}: {CITATIONS}")),
    )


def _given(value: Any) -> Any:
    """pandas writes NaN for null."""
    return None if isinstance(value, float) and math.isnan(value) else value


def _rating(value: Any, what: str) -> Rating | None:
    if isinstance(value, dict):
        if value and "score" not in plain_keys(value):
            raise InputError(f'{what} is {brief(value)}. Write 7, {{"score": 7}} or null.')
        value = plain_keys(value).get("score")
    return as_rating(_given(value))


def _mentions(value: Any, what: str) -> list[str]:
    if isinstance(value, str):  # the database holds the list as text
        text = value.strip()
        value = parse_json(text, what) if text.startswith("[") or text == "null" else [text]
    if _given(value) is None:
        return []
    if not isinstance(value, list):
        raise InputError(f"{what} is {brief(value)}. Give a list of photos' names, or null.")
    return [words(name, f"{what}: a name") for name in value if name not in (None, "")]
