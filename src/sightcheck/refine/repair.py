"""The editing strategies: which claim is repaired next, where, and whether the edit stays."""

from sightcheck.refine.areas import Pixels, pixels_of, with_margin
from sightcheck.refine.planning.evidence import want_of
from sightcheck.refine.roles import Edit
from sightcheck.refine.run import Run, Stop
from sightcheck.refine.trace import Result, Round, Trace

FURTHER_EDITS = 3
UNPLACED = (
    "An error had no box and no place, so the editor was given the whole picture: any pixel could change."
)


def edit_next(run: Run) -> None:
    """Plan one edit, and make it. A repair in several edits goes on from its last picture."""
    trace = run.trace
    if (trial := _on_trial(trace)) and _may_go_on(run, trial):
        draft = trial[-1]
        claims = _wrong(trace, draft) if _claim_of(draft) in draft.held else [_claim_of(draft)]
        if any(_edit(run, draft, claim) for claim in claims):
            return
    undo_trial(trace)
    for claim in _wrong(trace, run.best):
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
    remarked = len(round.finding(claim).boxes) != len(parent.finding(claim).boxes)
    if claim in round.held:
        # A total can hold by chance, with one thing missing and another doubled. Either repair upsets it.
        if fixed and all(map(_is_count, broken)):
            return "on trial", f"A later edit must restore: {_listed(run, broken)}"
    elif round.edit.action == "delete":
        return "on trial", "It may have made room for the next edit."
    elif remarked and all(map(_is_count, parent.held - round.held)):
        return "on trial", "The verifier now marks other regions."  # as when one of two errors is gone
    return "undone", f"It broke: {_listed(run, broken)}" if broken else "It fixed nothing."


def undo_trial(trace: Trace) -> None:
    for round in _on_trial(trace):
        round.result, round.reason = "undone", "No later edit finished the repair that it began."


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
    """Not for long without a gain, nor on the last rounds while other claims have had none."""
    gains = [round for round in trial if _claim_of(round) in round.held]
    if run.trace.edits - (gains[-1] if gains else trial[0]).number >= FURTHER_EDITS:
        return False
    waiting = [claim for claim in _wrong(run.trace, run.best) if not _tries(run.trace, claim)]
    return bool(gains) or run.rounds_left > len(waiting)


def _wrong(trace: Trace, round: Round) -> list[str]:
    """The fewest tries first, so that a hopeless claim cannot spend the others' rounds.

    Counts wait, since other repairs change them. An unreadable answer says nothing, so it earns no edit.
    """
    false = [finding.claim for finding in round.findings if not finding.ok and finding.readable]
    open_claims = [claim for claim in false if round.number != trace.best or claim not in trace.given_up]
    return sorted(open_claims, key=lambda claim: (len(_tries(trace, claim)), _is_count(claim)))


def _is_count(claim: str) -> bool:
    return want_of(claim).kind == "count"


def _tries(trace: Trace, claim: str) -> list[Round]:
    return [round for round in trace.rounds if round.edit and round.edit.claim == claim]


def _on_trial(trace: Trace) -> list[Round]:
    return [round for round in trace.rounds if round.result == "on trial"]


def _claim_of(round: Round) -> str:
    assert round.edit
    return round.edit.claim


def _listed(run: Run, claims: set[str]) -> str:
    return " ".join(claim for claim in run.trace.claims if claim in claims)
