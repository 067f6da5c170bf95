"""The editing strategies: which claim is repaired next, where, and whether the edit stays."""

from sightcheck.refine.areas import Pixels, pixels_of, with_margin
from sightcheck.refine.roles import Edit
from sightcheck.refine.run import Run, Stop
from sightcheck.refine.trace import Result, Round, Trace

MAX_EDITS_A_REPAIR = 4
UNPLACED = (
    "An error had no box and no place, so the editor was given the whole picture: any pixel could change."
)


def edit_next(run: Run) -> None:
    """Plan one edit, and make it. A repair in several edits goes on from its last picture."""
    trace = run.trace
    trial = _on_trial(trace)
    if trial and _may_go_on(run, trial) and _edit(run, trial[-1], _claim_of(trial[0])):
        return
    undo_trial(trace)
    # The claim with the fewest tries goes first, so that a hopeless one cannot spend the others' rounds.
    for claim in sorted(_wrong(run), key=lambda claim: len(_tries(trace, claim))):
        if _edit(run, run.best, claim):
            return
        trace.given_up.append(claim)
    raise Stop("nothing left to try")


def judge_edit(run: Run, round: Round) -> tuple[Result, str]:
    assert round.edit and round.parent is not None
    claim, parent = round.edit.claim, run.trace.rounds[round.parent]
    fixed, broken = round.held - run.best.held, run.best.held - round.held
    if fixed and not broken:
        for earlier in _on_trial(run.trace):
            earlier.result, earlier.reason = "kept", f"Round {round.number} finished this repair."
        return "kept", f"It fixed: {_listed(run, fixed)}"
    if claim not in round.held:
        if round.edit.action == "delete":
            return "on trial", "It may have made room for the next edit."
        # One of two missing things is added, say, or one of two wrong ones is painted over.
        if parent.held <= round.held and len(round.finding(claim).boxes) != len(parent.finding(claim).boxes):
            return "on trial", "The verifier now marks other regions."
    return "undone", f"It broke: {_listed(run, broken)}" if broken else "It fixed nothing."


def undo_trial(trace: Trace) -> None:
    for round in _on_trial(trace):
        round.result, round.reason = "undone", "It fixed nothing, and no later edit finished the repair."


def _edit(run: Run, parent: Round, claim: str) -> bool:
    tries = _tries(run.trace, claim)
    edit = run.plan(parent, claim, [r.edit for r in tries if r.edit and r.result in ("undone", "failed")])
    if edit is None:
        return False
    in_regions = run.trace.setup.strategy == "region"
    if in_regions and edit.region is None:
        run.notify(UNPLACED)
    run.edit(parent, edit, _box(run, parent, edit) if in_regions else None)
    return True


def _box(run: Run, parent: Round, edit: Edit) -> Pixels | None:
    assert parent.size
    if edit.region is None:
        return None
    # A true verdict has no box, so what held is known only where it was repaired, or once it breaks.
    last = _tries(run.trace, edit.claim)[-1:]
    if any(round.findings and parent.held - round.held for round in last):
        return pixels_of(edit.region, parent.size)
    repaired = [round.edit.region for round in run.trace.kept_edits() if round.edit and round.edit.region]
    return pixels_of(with_margin(edit.region, repaired), parent.size)


def _may_go_on(run: Run, trial: list[Round]) -> bool:
    untried = [claim for claim in _wrong(run) if not _tries(run.trace, claim)]
    return len(run.trace.rounds) - trial[0].number < MAX_EDITS_A_REPAIR and run.rounds_left > len(untried)


def _wrong(run: Run) -> list[str]:
    """An answer that could not be read says nothing against the picture, so it earns no edit."""
    false = [finding for finding in run.best.findings if not finding.ok and finding.readable]
    surest_first = sorted(false, key=lambda finding: -round(finding.confidence, 1))
    return [finding.claim for finding in surest_first if finding.claim not in run.trace.given_up]


def _tries(trace: Trace, claim: str) -> list[Round]:
    return [round for round in trace.rounds if round.edit and round.edit.claim == claim]


def _on_trial(trace: Trace) -> list[Round]:
    return [round for round in trace.rounds if round.result == "on trial"]


def _claim_of(round: Round) -> str:
    assert round.edit
    return round.edit.claim


def _listed(run: Run, claims: set[str]) -> str:
    return " ".join(claim for claim in run.trace.claims if claim in claims)
