"""What the policy is asked, and the part of its answer that is written for it."""

from dataclasses import dataclass

from sightcheck.core.samples import Question
from sightcheck.core.sections.policy import PolicyParams
from sightcheck.models.chat import Chat, Prompt
from sightcheck.verifier.policy import Answer
from sightcheck.verifier.tokens.frames import Frame
from sightcheck.verifier.tokens.parsing import parse_answer

SHAPES = {"box": "x0,y0,x1,y1", "point": "x,y", "line": "x0,y0,x1,y1"}
OPENING = '{"answer":'
TRUE, FALSE = " true", " false"
BEFORE_REGIONS, BEFORE_EXPLANATION = ', "bbox":', ', "explanation":'
EXPLAIN = (
    'Reply {"answer": true} or {"answer": false, "explanation": "..."}, saying briefly what is really so.'
)
THINK = "First think inside <think></think>."


@dataclass(frozen=True, slots=True, eq=False)
class Task:
    """A question, ready for the model."""

    prompt: Prompt
    frame: Frame
    # The given start of the JSON, which is never an action. Without thinking, it ends the prompt;
    # with thinking, it goes in where the model closes its thought.
    opening: tuple[int, ...]
    given_false: bool


class Prompts:
    def __init__(self, chat: Chat, params: PolicyParams) -> None:
        self._chat = chat
        self._params = params
        self.thinking = params.tokens.thinking
        self.opening = chat.tokens("\n" + OPENING) if self.thinking else chat.reply_tokens(OPENING)
        self.true, self.false = chat.tokens(TRUE), chat.tokens(FALSE)
        self.before_rationale = chat.tokens(BEFORE_EXPLANATION if params.textual else BEFORE_REGIONS)

    def task(self, question: Question) -> Task:
        # The ground stream goes on from the very tokens that a sampled "false" would have given.
        opening = self.opening + (self.false + self.before_rationale) * question.given_false
        room = len(opening) + self._params.tokens.max_new_tokens
        prompt = self._chat.prompt(question.pictures, *self.wording(question), room)
        side = self._params.tokens.frame
        corners = tuple((side, side) if side else self._chat.family.frame(grid) for grid in prompt.grids)
        frame = Frame(corners, self._params.region)
        return Task(
            prompt if self.thinking else prompt.then(opening), frame, tuple(opening), question.given_false
        )

    def parse(self, task: Task, tokens: tuple[int, ...]) -> Answer:
        """`tokens` are all that follow the task's prompt."""
        text = self._chat.text(tokens if self.thinking else task.opening + tokens).strip()
        return parse_answer(text, task.frame, self._params.max_regions, self.thinking, task.given_false)

    def wording(self, question: Question, tell_verdict: bool = False) -> tuple[str, str]:
        """The user's text and the instruction. `tell_verdict` is for samplers that give no opening."""
        text = f"Is this statement true? {question.claim}"
        if question.given_false and (self.thinking or tell_verdict):
            text += f"\nIt is false. Work out {'why' if self._params.textual else 'where'}."
        return text, self._instruction(len(question.pictures))

    def _instruction(self, pictures: int) -> str:
        """It comes before the pictures, where every question in a batch shares it."""
        if self._params.textual:
            return f"{THINK} {EXPLAIN}" if self.thinking else EXPLAIN
        kind, side = self._params.region, self._params.tokens.frame
        shape = SHAPES[kind] + ",picture" * (pictures > 1)
        units = f"from 0 to {side}" if side else self._chat.family.units
        parts = [
            THINK if self.thinking else "",
            f'Reply {{"answer": true}} or {{"answer": false, "bbox": [[{shape}]]}},',
            f"with a {kind} on each error, {units}.",
            "A line crosses the error from corner to corner." if kind == "line" else "",
            "Pictures count from 1." if pictures > 1 else "",
        ]
        return " ".join(filter(None, parts))
