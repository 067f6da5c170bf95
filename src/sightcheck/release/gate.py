"""The rule that says whether a challenger is better. It sees two models' scores on the same samples."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from sightcheck.core.sections.release import ReleaseParams
from sightcheck.core.statistics import format_interval, format_number, paired_figure
from sightcheck.evaluation.predictions import Prediction
from sightcheck.evaluation.scores import MEASURES, figures

BASE, BLIND = "the base model", "the blind guess"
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


def compare(
    challenger: Sequence[Prediction],
    held: Sequence[Prediction],
    rival: str,
    params: ReleaseParams,
    regions: bool = True,
) -> Comparison:
    """`held` is the rival's log. Without `regions`, as for explanations in text, only accuracy counts."""
    measures = {name: one for name, one in figures(challenger, held).items() if regions or name == "accuracy"}
    rows = [
        (before, MEASURES[name](new) or 0.0, new.group, name)
        for name in measures
        for new, old in zip(challenger, held, strict=True)
        if (before := MEASURES[name](old)) is not None
    ]
    gain = paired_figure(*zip(*rows, strict=True))
    falls = _falls(challenger, held, list(measures), params.slice_margin, by_slice=rival not in (BASE, BLIND))
    passed, reason = False, f"The gain over {rival} is {_told(gain)}"
    if not _above(gain, params.min_gain):
        reason += f", which does not show one above {params.min_gain:g}."
    elif falls and falls[0].sure:
        reason += f", but {falls[0].measure} on {falls[0].slice} changes by {_told(falls[0].change)}."
    elif rival == BLIND and not _above(measures["accuracy"], 0):
        # A model that calls every claim false can still draw good boxes.
        reason += f", but that in accuracy is only {_told(measures['accuracy'])}."
    else:
        passed, reason = True, reason + "."
    return Comparison(
        rival=rival,
        passed=passed,
        reason=reason,
        gain=dict(gain),
        measures={name: dict(figure) for name, figure in measures.items()},
        falls=falls[:MOST_FALLS],
    )


def _falls(
    challenger: Sequence[Prediction],
    held: Sequence[Prediction],
    measures: Sequence[str],
    margin: float,
    by_slice: bool,
) -> list[Fall]:
    """The sure ones first, and of those the worst."""
    slices: dict[str, list[int]] = defaultdict(list)
    for at, one in enumerate(challenger):
        for name in ["all claims", *[f"kind {one.kind}", f"source {one.source}"] * by_slice]:
            slices[name].append(at)
    falls = [
        Fall(slice=name, measure=measure, change=dict(change), sure=(change["high"] or 0) < 0)
        for name, part in slices.items()
        for measure, change in figures([challenger[at] for at in part], [held[at] for at in part]).items()
        if measure in measures and change["value"] < -margin
    ]
    return sorted(falls, key=lambda fall: (not fall.sure, fall.change["value"]))


def _above(figure: Any, least: float) -> bool:
    return figure["low"] is not None and figure["low"] > least


def _told(figure: Any) -> str:
    return f"{format_number(figure['value'], signed=True)} ({format_interval(figure, signed=True)})"
