"""From `--planner` and `--planner-url` to a planner."""

from sightcheck.core.errors import InputError
from sightcheck.models.opening import open_chat_model
from sightcheck.refine.planning.chat import ChatPlanner
from sightcheck.refine.planning.rules import RulePlanner
from sightcheck.refine.roles import Planner

THOUGHT_TOKENS = 2048  # only at an endpoint: a small local model would fill them, for minutes


def open_planner(name: str | None = None, url: str | None = None) -> Planner:
    """With no name, the rules."""
    if name is None and url is not None:
        raise InputError("--planner-url needs --planner, the model's name at that address.")
    if name is None:
        return RulePlanner()
    return ChatPlanner(open_chat_model(name, url, "planner"), THOUGHT_TOKENS if url else 0)
