"""What a user may ask of a navigation."""

from sightcheck.core.errors import InputError
from sightcheck.core.requests import require_text
from sightcheck.navigation.senses import Task

GOAL_CHARACTERS, INSTRUCTION_CHARACTERS, MOST_STEPS = 100, 4000, 5000
DEFAULT_STEPS = 500


def task_of(goal: str | None, instruction: str | None, max_steps: int | None) -> Task:
    steps = DEFAULT_STEPS if max_steps is None else max_steps
    if not 1 <= steps <= MOST_STEPS:
        raise InputError(f"{steps} steps: give a number from 1 to {MOST_STEPS:,}.")
    if goal is not None and instruction is None:
        require_text(goal, "goal", GOAL_CHARACTERS, "Name an object, such as sofa.")
        return Task("object", " ".join(goal.split()), steps)
    if instruction is not None and goal is None:
        require_text(instruction, "instruction", INSTRUCTION_CHARACTERS, "Say where to walk, and where to stop.")
        return Task("instruction", instruction.strip(), steps)
    raise InputError("Give a goal or an instruction, but not both.")
