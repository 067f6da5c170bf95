"""What a user may ask of a navigation."""

from sightcheck.core.errors import InputError
from sightcheck.navigation.agent import require_task
from sightcheck.navigation.senses import MOST_STEPS, Task

DEFAULT_STEPS = 500


def require_steps(steps: int) -> None:
    if not 1 <= steps <= MOST_STEPS:
        raise InputError(f"An episode takes at least 1 step and at most {MOST_STEPS:,}, not {steps:,}.")


def task_of(goal: str | None, instruction: str | None, max_steps: int | None) -> Task:
    require_steps(steps := DEFAULT_STEPS if max_steps is None else max_steps)
    if goal is not None and instruction is None:
        task = Task("object", goal, steps)
    elif instruction is not None and goal is None:
        task = Task("instruction", instruction, steps)
    else:
        raise InputError("Give either a goal or an instruction.")
    require_task(task)
    return task
