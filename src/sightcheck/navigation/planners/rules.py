"""The default planner: subgoals from the instruction, then frontiers until the target is seen."""

from sightcheck.navigation.household import rooms_of, same_thing
from sightcheck.navigation.planners.instructions import subgoals_of
from sightcheck.navigation.planners.protocol import Context, Proposal, Situation, Subgoal, Target
from sightcheck.navigation.senses import Task

THERE = 0.2  # metres left to walk
PASSED = 1.0  # the same, for a landmark on the way
LOST = 10.0  # metres walked without finding what a subgoal names
FAILED = "unreachable", "collision", "no_progress", "not_found"

# A frontier costs its distance and these, all in metres.
NARROW = 5.0
WRONG_ROOM = 2.5
RIGHT_ROOM = -1.5
OTHER_FLOOR = 8.0
OFF_COURSE = 6.0  # for a right angle


class RulePlanner:
    """It keeps nothing between proposals, and reads only the context that any planner gets."""

    sees = False

    def decompose(self, task: Task) -> list[Subgoal]:
        return subgoals_of(task)

    def propose(self, context: Context) -> Proposal:
        situation = context.situation
        subgoal = situation.active
        assert subgoal
        target = _candidate(situation, subgoal)
        if ending := _ending(situation, subgoal, target):
            return ending
        if target:
            return _pursue(situation, target)
        last = situation.feedback[-1] if situation.feedback else None
        if situation.unseen_degrees and not (last and last.tool == "observe_panorama"):
            return Proposal(tool="observe_panorama", reason="Part of this spot's surroundings is unseen.")
        frontiers = [frontier for frontier in situation.frontiers if not _failed(situation, frontier)]
        if frontiers:
            best = min(frontiers, key=lambda frontier: _cost(situation, subgoal, frontier))
            return Proposal(tool="navigate_to", target=best.id, reason=f"Explore, to {subgoal.text}.")
        if situation.subgoals_left:
            return Proposal(tool="observe", abandons=subgoal.id, reason="Nothing is left to explore.")
        return Proposal(tool="request_stop", reason="Nothing is left to explore.")


def _failed(situation: Situation, target: Target) -> bool:
    recent = (feedback for feedback in situation.feedback if feedback.target == target.id)
    dead_end = any(f.outcome in FAILED or (f.outcome == "refused" and f.advice is None) for f in recent)
    return dead_end or target.barred or target.distance is None


def _candidate(situation: Situation, subgoal: Subgoal) -> Target | None:
    fitting = [
        target
        for target in situation.objects
        if subgoal.landmark and same_thing(target.label, subgoal.landmark) and not _failed(situation, target)
    ]
    if situation.kind == "instruction":
        fitting = [target for target in fitting if target.floors == 0]
    pursued = situation.feedback[-1].target if situation.feedback else None

    def cost(target: Target) -> float:
        detour = target.off_course / 45 if situation.kind == "instruction" else 0.0
        return (target.distance or 0.0) + detour + 3 * (1 - target.confidence) - 2 * (target.id == pursued)

    return min(fitting, key=cost, default=None)


def _ending(situation: Situation, subgoal: Subgoal, target: Target | None) -> Proposal | None:
    if any(feedback.check in ("subgoal", "stop_progress") for feedback in situation.feedback[-1:]):
        return None
    if subgoal.landmark:
        done = bool(situation.subgoals_left and target and (target.distance or 0.0) <= PASSED)
    elif subgoal.floors:
        done = situation.climbed * subgoal.floors > 0
    else:
        done = situation.doorways > 0 if subgoal.doorway else situation.walked >= 2.0
    if done and situation.subgoals_left:
        return Proposal(tool="observe", completes=subgoal.id, reason=f"Done: {subgoal.text}.")
    if done:
        return Proposal(tool="request_stop", reason=f"Done: {subgoal.text}.")
    if situation.subgoals_left and not target and not subgoal.floors and situation.walked > LOST:
        return Proposal(tool="observe", abandons=subgoal.id, reason=f"No sign of where to {subgoal.text}.")
    return None


def _pursue(situation: Situation, target: Target) -> Proposal:
    last = next((feedback for feedback in situation.feedback[-1:] if feedback.target == target.id), None)
    about = {"target": target.id, "evidence": target.view}
    if last and last.advice:
        return Proposal(tool=last.advice, reason=last.detail, **about)
    if last and last.outcome in ("arrived", "done") and (target.distance or 0.0) <= THERE:
        return Proposal(tool="request_stop", reason=f"The robot stands beside the {target.label}.", **about)
    return Proposal(tool="navigate_to", reason=f"That may be the {target.label}.", **about)


def _cost(situation: Situation, subgoal: Subgoal, frontier: Target) -> float:
    cost = (frontier.distance or 0.0) + NARROW * max(0.0, 1 - frontier.size / 0.8)
    changes_floor = frontier.kind == "stairs" or frontier.floors != 0
    if subgoal.floors:
        right_way = frontier.floors * subgoal.floors > 0 or (
            frontier.kind == "stairs" and not frontier.floors
        )
        cost += -OTHER_FLOOR * right_way + OTHER_FLOOR * (frontier.floors * subgoal.floors < 0)
    elif changes_floor:
        cost += OTHER_FLOOR * (1 if situation.kind == "object" else 3)
    if situation.kind == "instruction":
        return cost + OFF_COURSE * frontier.off_course / 90 * max(0.0, 1 - situation.walked / LOST)
    wanted = rooms_of(subgoal.landmark or "")
    around = [rooms for label in frontier.near if (rooms := rooms_of(label))]
    if wanted and around:
        cost += RIGHT_ROOM if all(rooms & wanted for rooms in around) else WRONG_ROOM
    return cost
