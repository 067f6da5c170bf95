"""Whether a count that holds was really checked. A verifier that accepts two numbers cannot count."""

from collections.abc import Iterable
from dataclasses import replace

from sightcheck.refine.planning.evidence import want_of


def rival_counts(claims: Iterable[str]) -> dict[str, str]:
    """For each count of several things, a neighbouring one, which cannot be true too.

    It is never "one", which even a verifier that cannot count tells from several.
    """
    wants = {claim: want_of(claim) for claim in claims}
    return {
        claim: replace(want, number=want.number - 1 if want.number > 2 else 3).claim
        for claim, want in wants.items()
        if want.kind == "count" and want.number > 1
    }
