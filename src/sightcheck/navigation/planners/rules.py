"""The default planner: subgoals from the instruction, then frontiers until the target is seen."""

from itertools import takewhile

from sightcheck.navigation.household import room_fit, rooms_of, same_thing
from sightcheck.navigation.planners.instructions import subgoals_of
from sightcheck.navigation.planners.protocol import LOST, Context, Proposal, Situation, Subgoal, Target
from sightcheck.navigation.senses import Task

THERE = 0.1  # metres left to walk
PASSED = 1.5  # the same, for a landmark on the way
LOOKALIKE = 6.0  # metres further that a surer object is worth
FAILED = "unreachable", "collision", "no_progress", "not_found"

# A frontier costs its distance and these, all in metres.
NARROW = 4.0
SHADOW = 12.0
WRONG_ROOM = 3.0
RIGHT_ROOM = -2.0
OTHER_FLOOR = {"object": 6.0, "instruction": 30.0}  # an instruction names the stairs that it takes
RIGHT_STAIRS, WRONG_STAIRS = -24.0, 12.0
OFF_COURSE = 6.0  # for a right angle


class RulePlanner:
    """It keeps nothing between proposals, and reads only the context that any planner gets."""

    sees = False

    def decompose(self, task: Task) -> list[Subgoal]:
        return subgoals_of(task)

    def propose(self, context: Context) -> Proposal:
        now = context.situation
        subgoal, last = now.active, now.feedback[-1] if now.feedback else None
        assert subgoal
        fitting = [
            t for t in now.objects if same_thing(t.label, subgoal.landmark or "") and not _failed(now, t)
        ]
        # An instruction's landmark is in the room that the instruction has led to.
        in_room = now.kind == "instruction" and now.walked < LOST and not now.new_room
        if guess := next((t for t in now.objects if t.last_guess), None):
            return _settle_for(now, subgoal, guess)
        likely = [t for t in fitting if not (t.rival or t.misfit or t.faint)]
        target = _best(now, [t for t in likely if t.here or not in_room])
        more_here = now.unseen_degrees or any(f.here and f.kind == "frontier" for f in now.frontiers)
        if in_room and more_here and target and _is_behind(now, target):
            target = None
        may_end = not (last and last.check in ("subgoal", "stop_progress"))
        if may_end and _is_done(now, subgoal, target):
            if not now.subgoals_left:
                return Proposal(tool="request_stop", reason=f"Done: {subgoal.text}.")
            return Proposal(tool="observe", completes=subgoal.id, reason=f"Done: {subgoal.text}.")
        if target:
            return _pursue(now, target)
        if now.unseen_degrees and not (last and last.tool == "observe_panorama"):
            return Proposal(tool="observe_panorama", reason="Part of this spot's surroundings is unseen.")
        return _search(now, subgoal, fitting, in_room and subgoal.landmark is not None, may_end)


def _search(
    now: Situation, subgoal: Subgoal, fitting: list[Target], in_room: bool, may_end: bool
) -> Proposal:
    frontiers = [frontier for frontier in now.frontiers if not _failed(now, frontier)]
    open_ones = [f for f in frontiers if f.kind != "shadow" and (f.here or not in_room)]
    lost = not (open_ones if in_room else frontiers) or (now.walked > LOST and not subgoal.floors)
    if now.subgoals_left and lost and may_end:
        return Proposal(tool="observe", abandons=subgoal.id, reason=f"No way to {subgoal.text} is seen.")
    exhausted = subgoal.landmark and not open_ones and not now.subgoals_left
    if exhausted and (last_resort := _last_resort(now, subgoal, fitting, in_room)):
        return last_resort
    if frontiers:
        best = min((in_room and open_ones) or frontiers, key=lambda each: _cost(now, subgoal, each))
        return Proposal(tool="navigate_to", target=best.id, reason=f"Explore, to {subgoal.text}.")
    if target := _best(now, fitting):
        return _pursue(now, target)
    return Proposal(tool="request_stop", abandons=subgoal.id, reason="Nothing is left to explore.")


def _failed(now: Situation, target: Target) -> bool:
    recent = (feedback for feedback in now.feedback if feedback.target == target.id)
    dead_end = any(f.outcome in FAILED or (f.outcome == "refused" and f.advice is None) for f in recent)
    return dead_end or target.barred or target.distance is None


def _best(now: Situation, targets: list[Target]) -> Target | None:
    pursued = now.feedback[-1].target if now.feedback else None

    def cost(target: Target) -> float:
        detour = target.off_course / 30 + 20 * abs(target.floors) if now.kind == "instruction" else 0.0
        detour += LOOKALIKE * target.outshone
        return (target.distance or 0.0) + detour + 3 * (1 - target.confidence) - 2 * (target.id == pursued)

    return min(targets, key=cost, default=None)


def _is_behind(now: Situation, target: Target) -> bool:
    """A route leads on, so its landmark is not one that has been left behind, unless there is no other."""
    return target.off_course > 135 and (target.distance or 0.0) > 0.5 and now.walked < LOST / 3


def _is_done(now: Situation, subgoal: Subgoal, target: Target | None) -> bool:
    if subgoal.landmark:
        return bool(now.subgoals_left and target and (target.distance or 0.0) <= PASSED)
    if subgoal.floors:
        return now.climbed * subgoal.floors > 0
    if not subgoal.doorway:
        return now.walked >= 2.0
    if not now.new_room:
        return False
    after = [later for later in now.subgoals if later.id > subgoal.id]
    within = [s.landmark or "" for s in takewhile(lambda later: later.landmark, after)]
    found = [name for name in within if any(t.here and same_thing(t.label, name) for t in now.objects)]
    fit = room_fit(subgoal.room, now.room)
    if fit > 0:
        return True
    looked = not now.unseen_degrees or now.feedback[-1].tool == "observe_panorama"
    if fit < 0:
        return len(found) > 1
    return looked and (bool(found) or not within) if subgoal.room else bool(found) or not within


def _pursue(now: Situation, target: Target) -> Proposal:
    last = next((feedback for feedback in now.feedback[-1:] if feedback.target == target.id), None)
    tool, reason = "navigate_to", f"That may be the {target.label}."
    if last and last.advice:
        tool, reason = last.advice, last.detail
    elif last and last.outcome in ("arrived", "done") and (target.distance or 0.0) <= THERE:
        tool, reason = "request_stop", f"The robot stands beside the {target.label}."
    return Proposal.model_validate(
        {"tool": tool, "target": target.id, "evidence": target.view, "reason": reason}
    )


def _last_resort(now: Situation, subgoal: Subgoal, fitting: list[Target], in_room: bool) -> Proposal | None:
    """With no more to see, the target is likely something that was seen under a wrong label."""
    before = [earlier for earlier in now.subgoals if earlier.id < subgoal.id]
    room = next((earlier.room for earlier in reversed(before) if not earlier.landmark), None)
    by_landmark = bool(before and before[-1].landmark and before[-1].status == "completed")
    sure = in_room and (by_landmark or room_fit(room, now.room) > 0)
    # A shadow in a room of no known kind may hide a flight of stairs.
    hopeful = (f for f in now.frontiers if f.kind != "shadow" or not any(map(rooms_of, f.near)))
    if not sure and any(not _failed(now, frontier) for frontier in hopeful):
        return None
    passed = [earlier.landmark or "" for earlier in before[-1:]]
    suspects = [t for t in now.objects if (t.here or not sure) and not _failed(now, t)]
    suspects = [t for t in suspects if not any(same_thing(t.label, name) for name in passed)]
    odd = (
        [t for t in suspects if t in fitting and not t.misfit]
        or [t for t in suspects if t.stand_in]
        or [t for t in suspects if t in fitting]
        or [t for t in suspects if room_fit(room, [t.label]) < 0]
    )
    if faint := [t for t in odd if t.faint]:
        return _settle_for(now, subgoal, max(faint, key=lambda target: target.confidence))
    doubtful = [t for t in (odd or suspects) if t.doubtful]
    if doubtful and not any(t in fitting and t.sides > 1 for t in odd):
        return Proposal(tool="observe", target=doubtful[0].id, reason=f"Is it a {subgoal.landmark}?")
    guess = _best(now, odd or (suspects if sure else []))
    return _settle_for(now, subgoal, guess) if guess else None


def _settle_for(now: Situation, subgoal: Subgoal, guess: Target) -> Proposal:
    if (guess.distance or 0.0) > THERE:
        return _pursue(now, guess)
    reason = f"No {subgoal.landmark} can be confirmed, and this is the likeliest spot."
    return Proposal(tool="request_stop", abandons=subgoal.id, reason=reason)


def _cost(now: Situation, subgoal: Subgoal, frontier: Target) -> float:
    cost = (frontier.distance or 0.0) + NARROW * max(0.0, 1 - frontier.size / 0.8)
    if subgoal.floors:  # a parapet hides a flight as furniture would
        cost += WRONG_ROOM * 2 * (not frontier.here and frontier.kind != "stairs")
        toward = frontier.floors * subgoal.floors
        right_way = toward > 0 or (frontier.kind == "stairs" and toward == 0)
        cost += RIGHT_STAIRS if right_way else WRONG_STAIRS if toward < 0 else 0.0
    else:
        other_floor = frontier.kind == "stairs" or frontier.floors != 0
        cost += SHADOW * (frontier.kind == "shadow") + OTHER_FLOOR[now.kind] * other_floor
    if now.kind == "instruction":
        heed = max(0.0, 1 - now.walked / LOST) / (2 if subgoal.bearing is None else 1)
        cost += OFF_COURSE * frontier.off_course / 90 * heed
    wanted = [subgoal.room] if subgoal.room else rooms_of(subgoal.landmark or "")
    fit = max((room_fit(room, frontier.near) for room in wanted), default=0)
    return cost + (RIGHT_ROOM if fit > 0 else WRONG_ROOM if fit < 0 else 0.0)
