"""What users get back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sightcheck.core.regions import Box, Line, Point, Region, in_pixels

FALLBACK = (
    "{cause}, so this is the base model's verdict: it has no boxes, and its confidence is not calibrated."
)
UNREADABLE = "The model's answer could not be parsed, so the claim is not confirmed."


@dataclass(frozen=True, slots=True)
class Verdict:
    ok: bool
    confidence: float  # that this verdict is right
    regions: tuple[Region, ...] = ()  # where the error is, in fractions of the upright picture
    sizes: tuple[tuple[int, int], ...] = ()  # of the upright pictures, when there are regions
    notice: str | None = None  # why the verdict is not the trained verifier's own, or is in doubt
    readable: bool = True  # false when the model's answer could not be parsed
    explanation: str = ""  # of the error, from a verifier that was trained to give text in place of regions

    def __str__(self) -> str:
        return str(self.as_json())

    @property
    def boxes(self) -> list[list[int]]:
        """[x0, y0, x1, y1], in pixels."""
        return self._in_pixels(Box)

    @property
    def points(self) -> list[list[int]]:
        return self._in_pixels(Point)

    @property
    def lines(self) -> list[list[int]]:
        return self._in_pixels(Line)

    @property
    def pictures(self) -> list[int]:
        """Which picture each region lies in, counted from 0."""
        return [region.picture for region in self.regions]

    def as_json(self) -> dict[str, Any]:
        extras = {
            "points": self.points,
            "lines": self.lines,
            "pictures": self.pictures if len(self.sizes) > 1 else None,
            "explanation": self.explanation,
            "notice": self.notice,
        }
        always = {"ok": self.ok, "confidence": round(self.confidence, 4), "boxes": self.boxes}
        return always | {name: value for name, value in extras.items() if value}

    def _in_pixels(self, kind: type) -> list[list[int]]:
        return [in_pixels(r, self.sizes[r.picture]) for r in self.regions if isinstance(r, kind)]


def several_as_json(claims: Sequence[str], verdicts: Sequence[Verdict]) -> dict[str, Any]:
    each = [{"claim": claim, **verdict.as_json()} for claim, verdict in zip(claims, verdicts, strict=True)]
    return {"ok": all(verdict.ok for verdict in verdicts), "verdicts": each}
