"""The loop that every strategy runs. They differ in how the next picture is made, and when it is better."""

from sightcheck.refine.repair import edit_next, judge_edit, undo_trial
from sightcheck.refine.run import Run
from sightcheck.refine.trace import Result, Round, Status

# Between pictures of which as many claims hold, a smaller gain in the summed chances is taken for noise.
CLEAR_GAIN = 0.25


def improve(run: Run) -> Status:
    trace, redraws = run.trace, run.trace.setup.strategy == "best-of-n"
    make, judge = (Run.generate, _judge_drawing) if redraws else (edit_next, judge_edit)
    while True:
        if (last := trace.rounds[-1]).result == "unchecked":
            run.check(last)
            run.settle(last, *judge(run, last))
        if trace.passed:
            run.cross_check_counts()
            return "passed"
        if run.rounds_left <= 0:
            undo_trial(trace)
            run.require_an_answer("generator failed" if redraws else "editor failed")
            return "out of rounds"
        make(run)


def _judge_drawing(run: Run, round: Round) -> tuple[Result, str]:
    best = run.best
    gain = sum(
        new.chance_true - old.chance_true for new, old in zip(round.findings, best.findings, strict=True)
    )
    if len(round.held) > len(best.held):
        return "kept", f"More claims hold than in round {best.number}."
    if len(round.held) == len(best.held) and gain >= CLEAR_GAIN:
        return "kept", f"As many claims hold as in round {best.number}, and the verifier rates it higher."
    return "undone", f"It is no better than round {best.number}."
