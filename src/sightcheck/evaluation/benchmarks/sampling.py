"""Which cases a limit keeps."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from sightcheck.core.runner import C


def spread(cases: Sequence[C], limit: int | None, slice_of: Callable[[C], Hashable]) -> list[C]:
    """The slices take turns, so a higher limit only adds cases."""
    taken, turns = Counter[Hashable](), {}
    for case in cases:
        taken[slice_of(case)] += 1
        turns[case.id] = taken[slice_of(case)]
    chosen = set(sorted(turns, key=turns.__getitem__)[:limit])
    return [case for case in cases if case.id in chosen]
