"""What a turn leaves in memory."""

from sightcheck.navigation.harness.entities import Entity
from sightcheck.navigation.harness.state import State
from sightcheck.navigation.harness.stop_gate import MOST_VETOES
from sightcheck.navigation.planners.protocol import Failure, FailureKind, Feedback
from sightcheck.navigation.trace import Turn


def learn(state: State, turn: Turn) -> None:
    assert turn.feedback
    state.working.feedback.append(turn.feedback)
    kind = _failure(state, turn.feedback)
    if kind and state.layers.memory:
        place = state.graph.here.id if state.graph and state.graph.here else None
        failure = Failure(
            kind=kind, target=turn.feedback.target, place=place, step=state.step, evidence=state.view
        )
        state.reflection.record(failure, turn.goal or state.pose.position)


def _failure(state: State, feedback: Feedback) -> FailureKind | None:
    target, outcome = state.find(feedback.target), feedback.outcome
    if outcome == "refused" and feedback.tool == "request_stop":
        vetoed = isinstance(target, Entity) and target.vetoes >= MOST_VETOES
        return "inconsistent_grounding" if vetoed else "refused_stop"
    if feedback.check == "reachability":
        return "unreachable"
    if outcome == "not_found":
        return "inconsistent_grounding" if feedback.target else None
    if outcome == "unreachable" or outcome == "collision" or outcome == "no_progress":
        return "failed_backtrack" if feedback.tool == "backtrack" else outcome
    return None
