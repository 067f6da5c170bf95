"""From `--planner` and `--planner-url` to a planner."""

from sightcheck.models.opening import THOUGHT_TOKENS, open_planning_model
from sightcheck.refine.planning.chat import ChatPlanner
from sightcheck.refine.planning.rules import RulePlanner
from sightcheck.refine.roles import Planner


def open_planner(name: str | None = None, url: str | None = None) -> Planner:
    """With no name, the rules."""
    model = open_planning_model(name, url)
    return ChatPlanner(model, THOUGHT_TOKENS if url else 0) if model else RulePlanner()
