"""From `--planner` and `--planner-url` to a planner."""

from sightcheck.core.errors import InputError
from sightcheck.models.opening import open_chat_model
from sightcheck.refine.planning.chat import ChatPlanner
from sightcheck.refine.planning.rules import RulePlanner
from sightcheck.refine.roles import Planner


def open_planner(name: str | None = None, url: str | None = None) -> Planner:
    """With no name, the rules."""
    if name is None and url is not None:
        raise InputError("--planner-url needs --planner, the model's name at that address.")
    return RulePlanner() if name is None else ChatPlanner(open_chat_model(name, url, "planner"))
