"""The verifier that users load and ask."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.model_names import resolve
from sightcheck.core.samples import Question
from sightcheck.models.backbone import load_backbone
from sightcheck.verifier.base import BaseJudge
from sightcheck.verifier.calibration import confidence
from sightcheck.verifier.given import GivenPicture, held_still, questions_about, with_sizes
from sightcheck.verifier.plans import Plan, plan_for
from sightcheck.verifier.policy import Answer
from sightcheck.verifier.remote import Remote, load_remote
from sightcheck.verifier.saving import Saved, load_saved
from sightcheck.verifier.verdict import FALLBACK, UNREADABLE, Verdict

CAUTION = "{cause}, so its verdict may be wrong, and its confidence is not calibrated."


class Verifier:
    def __init__(self, saved: Saved | Remote, cache: Path | None = None) -> None:
        self._saved, self._cache = saved, cache

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        cache: Path | None = None,
        base_url: str | None = None,
        served_name: str | None = None,
    ) -> "Verifier":
        """`path` is a folder, or a name such as models:/verifier@champion.

        `cache` is a folder that keeps pictures' features from one process to the next.
        With `base_url`, the vLLM there runs the language model, and must serve its export as `served_name`.
        """
        folder, version = resolve(path)
        if base_url is None:
            return cls(load_saved(folder, cache), cache)
        name = served_name or (version.served_name if version else None)
        return cls(load_remote(folder, base_url, name, cache), cache)

    def check(self, images: GivenPicture | Sequence[GivenPicture], claim: str) -> Verdict:
        """Is the claim true of the picture, or of the pictures taken together?"""
        return self.check_all(images, [claim])[0]

    def check_all(
        self, images: GivenPicture | Sequence[GivenPicture], claims: Sequence[str]
    ) -> list[Verdict]:
        """A verdict for each claim. The pictures are encoded once."""
        questions = questions_about(images, claims)
        return with_sizes(self.judge(questions), questions)

    def judge(self, questions: Sequence[Question]) -> list[Verdict]:
        """For scorers: any mix of pictures and claims, with regions in fractions only."""
        plans, policy = self._plans(held_still(questions)), self._saved.policy
        asked = [plan.question for plan in plans]
        blends = self._saved.description.calibration.base_scale > 0
        own = _ask(policy.answer, asked, [not plan.fallback for plan in plans])
        base = _ask(lambda some: self._base.answer(some), asked, [blends or bool(p.fallback) for p in plans])
        verdicts = [self._verdict(plan, own.get(at), base.get(at)) for at, plan in enumerate(plans)]
        # A denial or the base model can turn the policy's true into a false, which then lacks its regions.
        turned = [
            at in own and not verdict.ok and bool(own[at].ok or plans[at].denied)
            for at, verdict in enumerate(verdicts)
        ]
        for at, answer in _ask(policy.answer, [replace(q, given_false=True) for q in asked], turned).items():
            verdicts[at] = replace(verdicts[at], regions=answer.regions)
        return verdicts

    def try_out(self) -> None:
        """Raise unless the trained weights give an answer. `check` could leave this picture to the base."""
        if self._saved.description.policy.kind == "head":
            self._base.answer([])  # loads it, which a service's first fallback would otherwise wait for
        picture = Image.radial_gradient("L")
        self._saved.familiarity.recognises(self._saved.policy.summarise([picture]))
        for answer in self._saved.policy.answer([Question((picture,), "The middle is dark.")]):
            places = [number for region in answer.regions for number in region.coordinates]
            odds = self._saved.description.calibration.log_odds(answer.log_odds)
            if not all(map(math.isfinite, [odds, *places])):
                raise InputError("The verifier's answers are not finite numbers, so its weights are damaged.")

    def ping(self) -> None:
        """In front of vLLM, raise unless it is up and serves this verifier. Any thread may call it."""
        if isinstance(self._saved, Remote):
            self._saved.policy.ping()

    def _plans(self, questions: Sequence[Question]) -> list[Plan]:
        pictures = list(dict.fromkeys(picture for question in questions for picture in question.pictures))
        if not pictures:
            return []
        summaries = self._saved.policy.summarise(pictures)
        known = dict(zip(pictures, self._saved.familiarity.recognises(summaries), strict=True))
        syllabus, has_base = self._saved.description.syllabus, isinstance(self._saved, Saved)
        return [plan_for(q, all(known[p] for p in q.pictures), syllabus, has_base) for q in questions]

    def _verdict(self, plan: Plan, own: Answer | None, base: Answer | None) -> Verdict:
        if own is None:
            assert base is not None
            notice = FALLBACK.format(cause=plan.fallback)
            return Verdict(bool(base.ok), confidence(base.log_odds), notice=notice)
        if own.ok is None:
            return Verdict(False, 0.5, notice=UNREADABLE, readable=False)
        log_odds = self._saved.description.calibration.log_odds(own.log_odds, base.log_odds if base else 0.0)
        ok = log_odds > 0 if base else own.ok
        if plan.denied:
            return Verdict(not ok, confidence(log_odds))
        regions, caution = () if ok else own.regions, plan.caution and CAUTION.format(cause=plan.caution)
        return Verdict(ok, confidence(log_odds), regions, notice=caution, explanation=own.explanation)

    @cached_property
    def _base(self) -> BaseJudge:
        return BaseJudge(load_backbone(self._saved.description.model), self._cache)


def _ask(
    answer: Callable[[Sequence[Question]], list[Answer]],
    questions: Sequence[Question],
    wanted: Sequence[bool],
) -> dict[int, Answer]:
    chosen = [at for at, want in enumerate(wanted) if want]
    return dict(zip(chosen, answer([questions[at] for at in chosen]), strict=True)) if chosen else {}
