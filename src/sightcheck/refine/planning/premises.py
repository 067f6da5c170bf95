"""Which verdicts mean nothing yet, because a claim that they rest on is false."""

from collections.abc import Collection, Sequence

from sightcheck.refine.planning.evidence import is_total, things_of, want_of
from sightcheck.refine.planning.wants import Want


def moot(claims: Sequence[str], held: Collection[str]) -> set[str]:
    """A missing thing has no count, place or relation, and a total can be right by two errors that cancel.

    Such a claim is neither repaired nor protected, or it would stand in the way of the right edit.
    """
    wants = {claim: want_of(claim) for claim in claims}
    things = things_of(wants.values())
    false = {want for claim, want in wants.items() if claim not in held}
    miscounted = any(want.kind in ("present", "count") and want.thing in things for want in false)

    def is_moot(want: Want) -> bool:
        if is_total(want, things):
            return miscounted
        named = [want.thing, want.landmark] if want.kind == "relation" else [want.thing]
        premises = {Want("present", thing.anywhere) for thing in named} - {want}
        return want.kind in ("present", "count", "relation") and bool(premises & false)

    return {claim for claim, want in wants.items() if is_moot(want)}
