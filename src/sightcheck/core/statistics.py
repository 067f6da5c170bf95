"""Means with 95% intervals. Claims on one photo are not independent, so whole groups are resampled.

The resampling is the jackknife: with under 50 groups, a percentile bootstrap is too narrow.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypedDict

import numpy as np

DECIMALS = 4


class Figure(TypedDict):
    value: float
    low: float | None  # both bounds are None when there is only one group
    high: float | None
    n: int


def mean_figure(values: Sequence[float], groups: Sequence[str]) -> Figure:
    """The mean over samples."""
    return macro_figure(values, groups, [""] * len(values))


def macro_figure(values: Sequence[float], groups: Sequence[str], slices: Sequence[str]) -> Figure:
    """The mean of the slices' means. Values that all lie from 0 to 1 get an interval that does too."""
    estimate = _jackknife(np.asarray(values, dtype=float), groups, slices)
    return _figure(estimate, _wilson if _are_rates(values) else _symmetric, len(values))


def difference_figure(
    differences: Sequence[float], groups: Sequence[str], slices: Sequence[str] | None = None
) -> Figure:
    """The mean of each sample's difference between two runs, or with `slices` the mean of their means."""
    estimate = _jackknife(np.asarray(differences, dtype=float), groups, slices or [""] * len(groups))
    return _figure(estimate, _around_difference, len(differences))


def paired_figure(
    before: Sequence[float],
    after: Sequence[float],
    groups: Sequence[str],
    slices: Sequence[str] | None = None,
) -> Figure:
    """`after` minus `before`, on the same samples. Rates cannot differ by more than 1."""
    figure = difference_figure([new - old for old, new in zip(before, after, strict=True)], groups, slices)
    return _within_one(figure) if _are_rates([*before, *after]) else figure


def rank_correlation_figure(first: Sequence[float], second: Sequence[float], groups: Sequence[str]) -> Figure:
    """Spearman's, with ties at their mean rank."""
    from scipy.stats import spearmanr

    def correlation(pairs: np.ndarray) -> float:
        varies = len(pairs) and np.ptp(pairs, axis=0).all()
        return float(spearmanr(*pairs.T).statistic) if varies else 0.0

    pairs, (_, group, sizes) = np.column_stack([first, second]), np.unique(groups, False, True, True)
    without = np.array([correlation(pairs[group != each]) for each in range(len(sizes))])
    effective = sizes.sum() ** 2 / (sizes**2).sum()
    estimate = _Estimate(correlation(pairs), (len(sizes) - 1) * without.var(), effective)
    return _within_one(_figure(estimate, _around_difference, len(pairs)))


def _within_one(figure: Figure) -> Figure:
    if figure["low"] is not None and figure["high"] is not None:
        figure["low"], figure["high"] = max(figure["low"], -1.0), min(figure["high"], 1.0)
    return figure


def _are_rates(values: Sequence[float]) -> bool:
    return min(values) >= 0 and max(values) <= 1


class _Estimate(NamedTuple):
    value: float
    variance: float
    groups: float  # Kish's effective number, which is lower when their sizes are uneven


def _jackknife(values: np.ndarray, groups: Sequence[str], slices: Sequence[str]) -> _Estimate:
    """How far the figure moves when each group in turn is left out."""
    (names, group), (titles, part) = (np.unique(each, return_inverse=True) for each in (groups, slices))
    sizes = np.bincount(part)
    means = np.bincount(part, values) / sizes
    cells, cell = np.unique(group * len(titles) + part, return_inverse=True)
    cell_group, cell_part = np.divmod(cells, len(titles))
    others = sizes[cell_part] - np.bincount(cell)
    within = np.bincount(cell, values - means[part]) / np.maximum(others, 1) / len(titles)
    # Leaving out a slice's only group leaves out the slice.
    without = (means[cell_part] - means.mean()) / max(len(titles) - 1, 1)
    moves = np.bincount(cell_group, np.where(others > 0, within, without))
    weights = np.bincount(group, 1 / sizes[part])
    shares = weights / weights.sum()
    return _Estimate(means.mean(), (len(names) - 1) * moves.var(), 1 / (shares**2).sum())


def _symmetric(estimate: _Estimate, t: float) -> tuple[float, float]:
    margin = t * estimate.variance**0.5
    return estimate.value - margin, estimate.value + margin


def _around_difference(estimate: _Estimate, t: float) -> tuple[float, float]:
    """Groups that all differ alike show no variance, though a few can do so by chance."""
    if not np.isclose(estimate.variance, 0, atol=1e-20):
        return _symmetric(estimate, t)
    least_agreeing, _ = _wilson(estimate._replace(value=1), t)
    margin = 2 * abs(estimate.value) * (1 - least_agreeing)  # were the other groups to differ the other way
    return estimate.value - margin, estimate.value + margin


def _wilson(estimate: _Estimate, t: float) -> tuple[float, float]:
    """Wilson's interval, for as many independent samples as would give this variance.

    At 0 or 1 the data show no variance, so each group counts as one sample.
    """
    spread = estimate.value * (1 - estimate.value)
    pull = t**2 * (estimate.variance / spread if spread > 0 else 1 / estimate.groups)
    centre, margin = estimate.value + pull / 2, (pull * spread + pull**2 / 4) ** 0.5
    return (centre - margin) / (1 + pull), (centre + margin) / (1 + pull)


def _figure(estimate: _Estimate, bounds: Callable[[_Estimate, float], tuple[float, float]], n: int) -> Figure:
    from scipy.special import stdtrit  # slow to import, and formatting a figure does not need it

    figure = Figure(value=_rounded(estimate.value), low=None, high=None, n=n)
    if estimate.groups > 1:
        t = stdtrit(max(estimate.groups - 1, 1), 0.975)
        figure["low"], figure["high"] = map(_rounded, bounds(estimate, t))
    return figure


def excludes_zero(figure: Figure) -> bool:
    low, high = figure["low"], figure["high"]
    return low is not None and high is not None and (low > 0 or high < 0)


def format_number(value: float, signed: bool = False) -> str:
    return f"{value:+z.3f}" if signed else f"{value:.3f}"


def format_interval(figure: Figure, signed: bool = False) -> str:
    if figure["low"] is None or figure["high"] is None:
        return "one group, no interval"
    return f"{format_number(figure['low'], signed)} to {format_number(figure['high'], signed)}"


def _rounded(value: float) -> float:
    return round(float(value), DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0
