"""Subgoals from an English instruction, by rule."""

import re

from sightcheck.navigation.planners.protocol import Subgoal
from sightcheck.navigation.senses import Task

_VERB = (
    "turn|go|walk|head|move|continue|proceed|keep|follow|take|make|pass|cross|exit|leave|enter|step|climb"
    "|ascend|descend|veer|bear|face|stop|wait|stand|halt|find|approach"
)
_BREAK = re.compile(
    rf"[.,;:!?\n]+|\b(?:then|after that|until you \w+)\b|\band\b(?= (?:then |{_VERB})\b|\s+(?:{_VERB})\b)"
)
_TURN = re.compile(
    r"\b(?:turn|go|walk|head|take|make|veer|bear|keep|face)(?: (?:a|an|another|to|the|your|sharp|hard))*"
    r"(?P<slight> slight(?:ly)?)? (?P<way>left|right|(?<=turn )around|u-turn)\b"
)
_SIDE = re.compile(r"\b(?:on|to) (?:your|the) (left|right)\b")
_STRAIGHT = re.compile(r"\b(?:straight|ahead|forward|cross|across)\b")
_STAIRS = re.compile(r"stair|\bsteps\b")
_DOWN = re.compile(r"\b(?:down|downstairs|descend|bottom)\b")
_UP = re.compile(r"\b(?:up|upstairs|climb|ascend|top)\b")
_LEAVE = re.compile(r"\b(?:exit|leave|out of|out the|through (?:\w+ ){1,3}?(?:door|doors|doorway|archway))\b")
_ENTER = re.compile(r"\b(?:enter|into|inside|in the (?:\w+ )?(?:door|doorway|archway))\b")
_ROOM = re.compile(
    r"\b(?:enter|into|inside|(?:go|walk|head|move) to) (?:the|an?) (?:\w+ )??"
    r"((?:\w+ )?room|\w+room|kitchen|office|hall\w*)\b(?! (?:table|counter|sink|chair|desk|window)\b)"
)
_LANDMARK = re.compile(
    r"\b(?:past|pass|passing|by|towards?|to|at|near|beside|behind|of|on|around|find|approach|reach|face|^)"
    r" ?(?:the|an?) (?P<name>[a-z][a-z' -]*?)"
    r"(?= (?:on|in|to|at|with|that|which|and|near|next|by|ahead|straight|from|beside|behind|of|you)\b|$)"
)
_NO_OBJECT = re.compile(
    r"(?:room|kitchen|office|hall|hallway|corridor|area|doorway|archway|stairs|staircase|steps|landing"
    r"|left|right|end|top|bottom|middle|side|front|foot|corner|edge|entrance|way)$"
)
_DEGREES = {"left": 90, "right": -90, "around": 180, "u-turn": 180}


def subgoals_of(task: Task) -> list[Subgoal]:
    text = re.sub(r",? ?\bplease\b,?", "", task.text.lower().replace("_", " ")).strip()
    if task.kind == "object":
        name = re.sub(r"^(?:(?:find|go to|look for) )?(?:(?:the|an?) )?", "", text).strip(" .!") or text
        return [Subgoal(text=f"find the {name}", landmark=name)]
    subgoals: list[Subgoal] = []
    words: list[str] = []  # a turn is no goal, so it joins the next clause that has one
    bearing: int | None = None
    just_left = False
    for clause in filter(None, (" ".join(part.split()) for part in _BREAK.split(text))):
        words.append(clause)
        turn, goal = _turn(clause), _goal(clause)
        turn_after = goal is not None and turn is not None and re.search(r"\b(?:at|after)\b", clause)
        if turn is not None and not turn_after:
            bearing = (bearing or 0) + turn
        if goal is None:
            continue
        if goal.doorway and bearing is None and (side := _SIDE.search(clause)):
            bearing = _DEGREES[side[1]]
        if just_left and goal.doorway and bearing is None and not _LEAVE.search(clause):
            subgoals[-1].room = goal.room
            subgoals[-1].text += f", {clause}"  # one door leads out of a room and into the next
        else:
            subgoals.append(goal.model_copy(update={"text": ", ".join(words), "bearing": bearing}))
        just_left = bool(_LEAVE.search(clause))
        words, bearing = [], turn if turn_after else None
    if bearing is not None or not subgoals:
        subgoals.append(Subgoal(text=", ".join(words) or text, bearing=bearing))
    return subgoals


def _turn(clause: str) -> int | None:
    if found := _TURN.search(clause):
        return _DEGREES[found["way"]] // (2 if found["slight"] else 1)
    return 0 if _STRAIGHT.search(clause) else None


def _goal(clause: str) -> Subgoal | None:
    takes_stairs = _STAIRS.search(clause) and not re.search(r"\b(?:stop|wait|stand|at)\b", clause)
    if takes_stairs and (_UP.search(clause) or _DOWN.search(clause)):
        return Subgoal(text=clause, floors=-1 if _DOWN.search(clause) else 1)
    room = _ROOM.search(clause)
    if room or _LEAVE.search(clause) or _ENTER.search(clause):
        return Subgoal(text=clause, doorway=True, room=room and room[1])
    names = (found["name"] for found in _LANDMARK.finditer(clause))
    name = next((name for name in names if not _NO_OBJECT.search(name)), None)
    return Subgoal(text=clause, landmark=name) if name else None
