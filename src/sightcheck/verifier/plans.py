"""Who is asked a question, and in which words."""

from dataclasses import dataclass, replace

from sightcheck.core.samples import Question
from sightcheck.verifier.syllabus import Syllabus

UNFAMILIAR_PICTURE = "The picture is unlike those that this verifier was trained on"


@dataclass(frozen=True, slots=True)
class Plan:
    question: Question
    denied: bool = False  # the user's claim is the denial of this question's
    fallback: str | None = None  # why the base model answers in the policy's place
    caution: str | None = None  # why the policy's own answer is in doubt, where no base model is at hand


def plan_for(question: Question, familiar: bool, syllabus: Syllabus | None, has_base: bool = True) -> Plan:
    if not familiar and not has_base:
        return Plan(question, caution=UNFAMILIAR_PICTURE)
    if not familiar:
        return Plan(question, fallback=UNFAMILIAR_PICTURE)
    if not syllabus or not (gap := syllabus.gap(question.claim)):
        return Plan(question)
    if opposite := syllabus.opposite(question.claim):
        return Plan(replace(question, claim=opposite), denied=True)
    return Plan(question, fallback=gap)
