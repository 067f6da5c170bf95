"""The rule that says whether a challenger is better. It sees two models' scores on the same samples."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import Any, NamedTuple

from pydantic import BaseModel

from sightcheck.core.sections.release import ReleaseParams
from sightcheck.core.statistics import format_interval, format_number, paired_figure
from sightcheck.evaluation.predictions import Prediction
from sightcheck.evaluation.scores import MEASURES

BASE, BLIND = "the base model", "the blind guess"
UNSEEN_FAILURES = 3  # the rule of three: 1 test in 20 shows none of a failure that it should show 3 times
MOST_FALLS = 20  # that are kept, since users' own kinds can be countless

Figure = dict[str, Any]  # as in core.statistics, whose TypedDict pydantic cannot read on Python 3.11


class Fall(BaseModel, frozen=True):
    """A measure that is lower on a slice by more than the margin."""

    slice: str
    measure: str
    change: Figure
    sure: bool  # its whole interval is below zero


class Comparison(BaseModel, frozen=True):
    """Each figure is the challenger's minus the rival's."""

    rival: str
    passed: bool
    reason: str
    gain: Figure  # in the score, which is the mean of the measures
    measures: dict[str, Figure]
    falls: list[Fall]


class _Pair(NamedTuple):
    measure: str
    before: float
    after: float
    asked: Prediction


def compare(
    challenger: Sequence[Prediction],
    held: Sequence[Prediction],
    rival: str,
    params: ReleaseParams,
    regions: bool = True,
) -> Comparison:
    """`held` is the rival's log. Without `regions`, as for explanations in text, only accuracy counts."""
    pairs = [
        _Pair(measure, before, score(new) or 0.0, new)
        for measure, score in MEASURES.items()
        if regions or measure == "accuracy"
        for new, old in zip(challenger, held, strict=True)
        if (before := score(old)) is not None
    ]
    gain = _change(pairs) | {"n": len(challenger)}
    measures = {name: _change(list(some)) for name, some in groupby(pairs, lambda pair: pair.measure)}
    falls = _falls(pairs, params.slice_margin, by_slice=rival not in (BASE, BLIND))
    passed, reason = False, f"The gain over {rival} is {_told(gain)}"
    if not _above(gain, params.min_gain):
        reason += f", which does not show one above {params.min_gain:g}."
    elif _after_unseen_failures(gain, pairs) <= params.min_gain:
        reason += ", but a failure too rare for this test to show would undo it. More test photos can tell."
    elif falls and falls[0].sure:
        reason += f", but {falls[0].measure} on {falls[0].slice} changes by {_told(falls[0].change)}."
    elif rival == BLIND and not _above(measures["accuracy"], 0):
        # A model that calls every claim false can still draw good boxes.
        reason += f", but that in accuracy is only {_told(measures['accuracy'])}."
    else:
        passed, reason = True, reason + "."
    return Comparison(
        rival=rival, passed=passed, reason=reason, gain=gain, measures=measures, falls=falls[:MOST_FALLS]
    )


def _change(pairs: Sequence[_Pair]) -> Figure:
    """The mean of the measures' mean changes."""
    measures, before, after, asked = zip(*pairs, strict=True)
    return dict(paired_figure(before, after, [one.group for one in asked], measures))


def _after_unseen_failures(gain: Figure, pairs: Sequence[_Pair]) -> float:
    """The gain, had the challenger scored half of the rival's usual on a few more photos.

    A test can miss a rare failure altogether, such as drawing no boxes, and then no interval shows it.
    """
    photos = len({pair.asked.group for pair in pairs})
    usual = fmean(
        fmean(pair.before for pair in some) for _, some in groupby(pairs, lambda pair: pair.measure)
    )
    return (photos * gain["value"] - UNSEEN_FAILURES * usual / 2) / (photos + UNSEEN_FAILURES)


def _falls(pairs: Sequence[_Pair], margin: float, by_slice: bool) -> list[Fall]:
    """The sure ones first, and of those the worst."""
    slices: dict[tuple[str, str], list[_Pair]] = defaultdict(list)
    for pair in pairs:
        for name in ["all claims", *[f"kind {pair.asked.kind}", f"source {pair.asked.source}"] * by_slice]:
            slices[name, pair.measure].append(pair)
    falls = []
    for (name, measure), some in slices.items():
        if fmean(pair.before - pair.after for pair in some) > margin:
            change = _change(some)
            falls.append(Fall(slice=name, measure=measure, change=change, sure=(change["high"] or 0) < 0))
    return sorted(falls, key=lambda fall: (not fall.sure, fall.change["value"]))


def _above(figure: Figure, least: float) -> bool:
    return figure["low"] is not None and figure["low"] > least


def _told(figure: Any) -> str:
    return f"{format_number(figure['value'], signed=True)} ({format_interval(figure, signed=True)})"
