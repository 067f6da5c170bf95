"""The planner that needs no model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from PIL import Image

from sightcheck.core.regions import Box, iou
from sightcheck.refine.planning.evidence import Evidence, want_of
from sightcheck.refine.planning.repairs import Repairs
from sightcheck.refine.planning.splitting import split
from sightcheck.refine.roles import Edit
from sightcheck.verifier.verdict import Verdict

TRIES = 2  # editors are random, so one failure says little of an edit
SAME_REGION = 0.8  # IoU
WIDENING = 0.08


class RulePlanner:
    def __init__(self) -> None:
        self.identity = {"name": "rules"}

    def split(self, prompt: str) -> list[str]:
        return split(prompt)

    def plan(
        self, picture: Image.Image, claim: str, verdicts: dict[str, Verdict], failed: Sequence[Edit]
    ) -> Edit | None:
        repairs = Repairs(claim, Evidence(picture, verdicts)).of(want_of(claim))
        return next((edit for edit in _then_wider(repairs) if not is_spent(edit, failed)), None)


def is_spent(edit: Edit, failed: Sequence[Edit]) -> bool:
    def same(old: Edit) -> bool:
        if old.region and edit.region:
            return old.action == edit.action and iou(old.region, edit.region) >= SAME_REGION
        return (old.action, old.region) == (edit.action, edit.region)

    return sum(map(same, failed)) >= TRIES


def _then_wider(repairs: Iterator[Edit]) -> Iterator[Edit]:
    """At last the likeliest again, with more room, since a box may have cut its thing."""
    if first := next(repairs, None):
        yield first
        yield from repairs
        if box := first.region:
            x0, y0 = (max(0, start - WIDENING) for start in (box.x0, box.y0))
            x1, y1 = (min(1, end + WIDENING) for end in (box.x1, box.y1))
            yield replace(first, region=Box(x0, y0, x1, y1))
