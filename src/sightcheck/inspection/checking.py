"""The verifier's check of each cited photo."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

from sightcheck.core.regions import as_box
from sightcheck.inspection.trace import Check
from sightcheck.verifier.guard import Guard

CLAIM = "The photo shows {}."


class Checker:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._alone = Lock()  # questions run in threads, and a local verifier serves one at a time

    def check(self, name: str, photo: Path, findings: Sequence[str]) -> Check:
        """A photo is evidence if it shows any of the findings, so this is the verdict on the likeliest."""
        claims = [CLAIM.format(finding.rstrip(".")) for finding in findings]
        with self._alone:
            verdicts = self._guard.check_all(photo, claims)
        checks = [
            Check(
                photo=name,
                claim=claim,
                ok=verdict.ok,
                confidence=round(verdict.confidence, 4),
                boxes=[as_box(region).coordinates for region in verdict.regions],
                notice=verdict.notice,
            )
            for claim, verdict in zip(claims, verdicts, strict=True)
        ]
        return max(checks, key=lambda check: (check.ok, check.confidence if check.ok else -check.confidence))
