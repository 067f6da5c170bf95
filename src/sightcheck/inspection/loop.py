"""Act, look, answer, check the citations, and look again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sightcheck.core.errors import SightcheckError
from sightcheck.inspection.checking import Checker
from sightcheck.inspection.context import MOST_TURNS
from sightcheck.inspection.methods.method import Agent, Case
from sightcheck.inspection.steps import Step, read_step
from sightcheck.inspection.trace import Status, Trace, Turn
from sightcheck.models.conversation import ChatModel, Message

MOST_REFUSALS_IN_A_ROW, MOST_RETURNS = 3, 2
DROPPED = "The model cited photos that it was never shown. Those citations were dropped."


@dataclass
class Loop:
    case: Case
    agent: Agent
    model: ChatModel
    checker: Checker | None
    trace: Trace

    def run(self, on_turn: Callable[[Turn], None], cancelled: Callable[[], bool]) -> None:
        """However it ends, the trace says so."""
        try:
            self.trace.status = self._turns(on_turn, cancelled)
        except KeyboardInterrupt:
            self.trace.status = "cancelled"
            raise

    def _turns(self, on_turn: Callable[[Turn], None], cancelled: Callable[[], bool]) -> Status:
        turns, refusals, responses = self.trace.turns, 0, 0
        while len(turns) < MOST_TURNS and refusals < MOST_REFUSALS_IN_A_ROW:
            if cancelled():
                return "cancelled"
            with self._calling("model failed"):
                step, turn = self._act()
            refusals = 0 if step.action else refusals + 1
            disputed = self._respond(step, turn) if step.action == "RESPOND" else []
            on_turn(turn)
            if step.action == "RESPOND":
                responses += 1
                # Going back takes a turn to look, and one to answer.
                may_return = responses <= MOST_RETURNS and len(turns) + 2 <= MOST_TURNS
                if not (disputed and may_return and self.agent.look_again(disputed)):
                    break
        return "answered" if responses else "no answer"

    def _act(self) -> tuple[Step, Turn]:
        turns = self.trace.turns
        parts, legal = self.agent.situation(turns)
        schema = legal.schema() if self.case.setup.constrained else None
        (reply,) = self.model.complete([[Message("user", parts)]], self.case.budget.reply, schema)
        step = read_step(reply.text, legal)
        turn = Turn(
            number=len(turns) + 1,
            action=step.action,
            photos=step.photos,
            note=step.answer,
            fault=step.fault,
            invented=step.invented,
        )
        turn.charge(reply, showings=sum(not isinstance(part, str) for part in parts))
        self.agent.take(step, turn, turns)
        turns.append(turn)
        return step, turn

    def _respond(self, step: Step, turn: Turn) -> list[str]:
        """Take the answer, and give the citations that the verifier disputes."""
        trace = self.trace
        trace.answer, trace.rating, trace.citations = turn.note, step.rating, turn.photos
        trace.meaning = None if step.rating is None else trace.scale.meaning(step.rating)
        trace.supported = None if trace.citations else False
        trace.notices = [DROPPED] if step.invented else []
        if not (self.checker and trace.citations):
            return []
        for name in trace.citations:
            findings = [step.findings[name]] if name in step.findings else self.agent.findings(name)
            with self._calling("verifier failed"):
                turn.checks.append(self.checker.check(name, self.case.photos[name], findings))
        trace.supported = all(check.ok for check in turn.checks)
        trace.notices += dict.fromkeys(check.notice for check in turn.checks if check.notice)
        return [check.photo for check in turn.checks if not check.ok]

    @contextmanager
    def _calling(self, failure: Status) -> Iterator[None]:
        try:
            yield
        except SightcheckError as error:
            self.trace.status, self.trace.error = failure, str(error)
            raise
