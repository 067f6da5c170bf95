"""A chat model as the planner. Where its reply cannot be used, the rules answer."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, TypeVar

from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sightcheck.core.progress import say
from sightcheck.core.regions import Box, in_pixels
from sightcheck.models.conversation import ChatModel, Message
from sightcheck.models.json_replies import written_object
from sightcheck.refine.planning.repairs import BACKGROUND
from sightcheck.refine.planning.rules import RulePlanner, is_spent
from sightcheck.refine.roles import Action, Edit
from sightcheck.verifier.chat.frames import Frame
from sightcheck.verifier.verdict import Verdict

REPLY_TOKENS, MOST_CLAIMS, MOST_FAILURES = 200, 64, 6
SCALE, SMALLEST_SIDE, LONGEST_TEXT = 1000, 0.005, 1000
SPLIT = """Split the picture prompt below into short claims that can be checked one by one.
Cover all that it asks for or forbids, add nothing, and leave out words of style.
Where they fit, use these forms: "There is a red cup in the picture.", "There is a cup at the top left.", \
"There are exactly two cups.", "There is no cup in the picture.", "The cup is to the left of the plate."
Reply in JSON alone: {"claims": ["..."]}
The prompt, as a JSON string: """
PLAN = f"""A claim should be true of this picture, and is false. Plan one local edit that makes it true \
and keeps the other claims true. Do not repeat the edits that failed.
Boxes are [x0, y0, x1, y1], from 0 to {SCALE}. Reply in JSON alone, with "action" (add, delete or modify), \
"instruction" (for an image editor), "bbox_2d" (the box to repaint) and "outcome" (what it should then show).
The facts, as JSON: """


class Claims(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})

    claims: list[str] = Field(min_length=1, max_length=MOST_CLAIMS)


class Step(BaseModel):
    model_config = Claims.model_config

    action: Action
    instruction: str
    bbox_2d: list[Annotated[int, Field(ge=0, le=SCALE)]] = Field(min_length=4, max_length=4)
    outcome: str


Reply = TypeVar("Reply", Claims, Step)


class _UnusableError(Exception):
    pass


class ChatPlanner:
    def __init__(self, model: ChatModel, thought_tokens: int = 0) -> None:
        self._room = thought_tokens + REPLY_TOKENS
        self.identity, self._model, self._rules = model.identity, model, RulePlanner()

    def split(self, prompt: str) -> list[str]:
        try:
            message = Message("user", [SPLIT + json.dumps(prompt, ensure_ascii=False)])
            reply = self._ask(Claims, message, self._room + len(prompt))
            return list(dict.fromkeys(map(_sentence, reply.claims)))
        except _UnusableError as cause:
            say(f"The rules split the prompt, since the planner's reply {cause}.")
            return self._rules.split(prompt)

    def plan(
        self, picture: Image.Image, claim: str, verdicts: dict[str, Verdict], failed: Sequence[Edit]
    ) -> Edit | None:
        if len(failed) >= MOST_FAILURES:
            return None
        facts = json.dumps(_facts(claim, verdicts, failed), ensure_ascii=False)
        try:
            step = self._ask(
                Step, Message("user", [Frame("0-1000").shown(picture), PLAN + facts]), self._room
            )
            x0, y0, x1, y1 = (number / SCALE for number in step.bbox_2d)
            # Told "Remove the dog" and no more, an inpainter would paint a dog.
            outcome = _sentence(step.outcome.strip() or (BACKGROUND if step.action == "delete" else claim))
            edit = Edit(claim, step.action, _sentence(step.instruction), Box(x0, y0, x1, y1), outcome)
            if min(x1 - x0, y1 - y0) < SMALLEST_SIDE:
                raise _UnusableError("has a box with no room in it")
            if is_spent(edit, failed):
                raise _UnusableError("repeats an edit that failed twice")
        except _UnusableError as cause:
            ruled = self._rules.plan(picture, claim, verdicts, failed)
            return ruled and replace(ruled, note=f"Planned by the rules, since the planner's reply {cause}.")
        return edit

    def _ask(self, form: type[Reply], message: Message, max_tokens: int) -> Reply:
        [completion] = self._model.complete([[message]], max_tokens, form.model_json_schema())
        try:
            return form.model_validate_json(written_object(completion.text))
        except ValidationError as error:
            fault = error.errors()[0]
            field = next((name for name in form.model_fields if (name,) == fault["loc"][:1]), None)
            if field:
                raise _UnusableError(f'has no usable "{field}"') from None
            raise _UnusableError(
                "was cut off" if completion.cut_off else "holds no JSON that parses"
            ) from None


def _facts(claim: str, verdicts: dict[str, Verdict], failed: Sequence[Edit]) -> dict[str, object]:
    def scaled(box: Box | None) -> list[int]:
        return in_pixels(box or Box(0, 0, 1, 1), (SCALE, SCALE))

    return {
        "false_claim": claim,
        "boxes_on_the_error": [scaled(box) for box in verdicts[claim].regions if isinstance(box, Box)],
        "true_claims": [other for other, verdict in verdicts.items() if verdict.ok],
        "failed_edits": [
            {"instruction": edit.instruction, "bbox_2d": scaled(edit.region)} for edit in failed
        ],
    }


def _sentence(text: str) -> str:
    """On one line, and with nothing in it that a terminal would act on."""
    plain = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
    if not any(map(str.isalnum, plain)) or len(plain) > LONGEST_TEXT:
        raise _UnusableError("holds a text that is empty or too long")
    return plain
