"""How ViVerBench's authors score a model's output."""

import json
import re

from sightcheck.verifier.chat.replies import after_thought

TASKS = tuple(
    f"{family}: {task}"
    for family, tasks in {
        "Concept Existence": ("Object", "Attribute", "Abstract Patterns"),
        "Object Relationship": ("Spatial Relationship", "Non-Spatial Relationship"),
        "World Dynamics": ("Static Physics", "Dynamic Physics"),
        "Image Annotation": ("Bounding Box", "Pointing", "Counting"),
        "State Value Evaluation": ("Maze", "FrozenLake", "Robotics", "GUI"),
        "STEM": ("Charts", "LaTeX"),
    }.items()
    for task in tasks
)
FORMAT_REQUEST = "Provide your evaluation"  # where a question turns to the form of its answer
_EXPLANATION = re.compile(r'"explanation"\s*:\s*("(?:[^"\\]|\\.)*")', re.DOTALL)


def explanation_in(output: str) -> str:
    found = _EXPLANATION.search(after_thought(output))
    try:
        return json.loads(found[1], strict=False).strip() if found else ""
    except ValueError:  # LaTeX, with its backslashes left single
        return found[1][1:-1] if found else ""
