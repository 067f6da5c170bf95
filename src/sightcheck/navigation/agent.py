"""The loop: the planner proposes, the harness rules, a tool runs, and what came of it is remembered."""

from pathlib import Path
from typing import Self

from sightcheck.core.errors import InputError
from sightcheck.core.requests import require_text
from sightcheck.navigation.executors.opening import open_executor
from sightcheck.navigation.harness.briefing import situation_of
from sightcheck.navigation.harness.checks import check, ends_subgoal, refuse
from sightcheck.navigation.harness.layers import Layers
from sightcheck.navigation.harness.learning import learn
from sightcheck.navigation.harness.state import Acting, State
from sightcheck.navigation.harness.stop_gate import gate
from sightcheck.navigation.harness.tools import Tools
from sightcheck.navigation.perception import Detector
from sightcheck.navigation.planners.protocol import (
    Context,
    Feedback,
    Planner,
    Ruling,
    Subgoal,
    UnreadableProposal,
)
from sightcheck.navigation.planners.rules import RulePlanner
from sightcheck.navigation.recording import Recorder
from sightcheck.navigation.senses import Action, Command, Observation, Robot, Task
from sightcheck.navigation.trace import Status, Trace, Turn
from sightcheck.verifier.guard import Guard

MOST_CHARACTERS = 4000
MOST_IDLE_TURNS = 12  # in a row that neither move the robot nor end a subgoal
MOST_DETAIL = 200  # characters of a planner's error that are told back to it


def require_task(task: Task) -> None:
    noun = "goal" if task.kind == "object" else "instruction"
    require_text(task.text, noun, MOST_CHARACTERS, "Say where the robot should go.")
    if task.max_steps < 1:
        raise InputError(f"An episode takes at least 1 step, not {task.max_steps}.")


class Agent:
    """One episode. Give `act` each observation and carry out its command, until that is STOP."""

    def __init__(
        self,
        task: Task,
        robot: Robot,
        *,
        planner: Planner | None = None,
        detector: Detector | None = None,
        verifier: Guard | None = None,
        layers: Layers | None = None,
        out: Path | None = None,
        navdp_url: str | None = None,
        models: dict[str, str] | None = None,
    ) -> None:
        require_task(task)
        self.trace = Trace(task=task, robot=robot, layers=layers or Layers(), models=models or {})
        self._planner, self._detector, self._verifier = planner or RulePlanner(), detector, verifier
        self._navdp_url = navdp_url
        self._recorder = Recorder(self.trace, out)
        self._state: State | None = None
        self._loop: Acting[Status] | None = None

    def act(self, observation: Observation) -> Command:
        if self.trace.status != "running":
            return Command(Action.STOP)
        self._recorder.felt(observation)
        status: Status = "out of steps"
        try:
            if self._loop is None:
                self._loop = self._episode(observation)
                command = next(self._loop)
            else:
                command = self._loop.send(observation)
            assert self._state
            if command.action is None or self._state.step < self.trace.task.max_steps - 1:
                self._recorder.acted(observation.pose, command.action)
                return command
        except StopIteration as end:
            status = end.value
        except BaseException:
            self._finish("broken off")
            raise
        self._recorder.acted(observation.pose, Action.STOP)
        self._finish(status)
        return Command(Action.STOP)

    def close(self) -> None:
        """Finish the trace of an episode that ends before the agent stops."""
        if self.trace.status == "running":
            self._finish("broken off")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _finish(self, status: Status) -> None:
        self.trace.status = status
        self._recorder.finish(self._state)

    def _episode(self, first: Observation) -> Acting[Status]:
        task, robot, layers = self.trace.task, self.trace.robot, self.trace.layers
        subgoals = self._planner.decompose(task) or [Subgoal(text=task.text)]
        state = self._state = State(task, robot, subgoals, first, layers, self._detector)
        tools = Tools(state, open_executor(state.map, self._navdp_url))
        self._recorder.begin(state)
        yield from state.act(None)
        idle = 0
        while idle < MOST_IDLE_TURNS:
            before = state.step, state.progress.active.id
            turn = yield from self._ruled(state)
            turn.feedback = yield from self._carried_out(state, tools, turn)
            learn(state, turn)
            self._recorder.end_turn(turn)
            if turn.ruling.accepted and turn.feedback.tool == "request_stop":
                return "gave up" if state.progress.active.status == "blocked" else "stopped"
            idle = idle + 1 if before == (state.step, state.progress.active.id) else 0
        return "gave up"

    def _ruled(self, state: State) -> Acting[Turn]:
        if self._planner.sees or self._recorder.folder:
            yield from state.colour(needed=self._planner.sees)
        picture = state.observation.colour if self._planner.sees else None
        try:
            proposal = self._planner.propose(Context(situation_of(state), picture))
        except UnreadableProposal as error:
            return self._recorder.begin_turn(state, None, refuse("arguments", str(error)[:MOST_DETAIL]))
        refusal = check(state, proposal)
        gives_up = proposal.abandons is not None and not state.progress.left
        if refusal is None and ends_subgoal(proposal) and state.progress.left:
            state.end_subgoal(completed=proposal.completes is not None)
        if refusal is None and proposal.tool == "request_stop" and state.layers.stop_gate and not gives_up:
            refusal = yield from gate(state, proposal, self._verifier, self.trace.notices)
        return self._recorder.begin_turn(state, proposal, refusal or Ruling(accepted=True))

    def _carried_out(self, state: State, tools: Tools, turn: Turn) -> Acting[Feedback]:
        proposal, ruling = turn.proposal, turn.ruling
        tool, target = (proposal.tool, proposal.target if turn.goal else None) if proposal else (None, None)
        if proposal is None or not ruling.accepted:
            why = ruling.model_dump(include={"check", "advice"})
            return Feedback(tool=tool, target=target, outcome="refused", detail=ruling.reason, **why)
        if tool == "request_stop":
            state.progress.active.status = "blocked" if proposal.abandons == turn.subgoal else "completed"
            return Feedback(tool=tool, target=target, outcome="done")
        state.forget(keep=target)
        outcome, detail = yield from tools.run(proposal)
        return Feedback(tool=tool, target=target, outcome=outcome, detail=detail)
