"""Make a version the champion, if the gate lets it."""

from pathlib import Path

from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.model_names import Version, download
from sightcheck.core.params import Params
from sightcheck.core.progress import say
from sightcheck.core.tracking import store_name
from sightcheck.release.decision import BY_FORCE, Decision, record, recorded
from sightcheck.release.history import History, append, read_history
from sightcheck.release.origin import register_trained
from sightcheck.release.registry import versions


def promote(
    params: Params,
    number: int | None = None,
    force: bool = False,
    samples: Path = paths.SAMPLES,
    cache: Path | None = paths.FEATURE_CACHE,
) -> Decision:
    """The challenger is that version, or else the workspace's verifier. A refusal is no error."""
    name = params.release.name
    number = register_trained(params).number if number is None else number
    while True:
        history, known = read_history(name), {version.number: version for version in versions(name)}
        if number not in known:
            raise InputError(
                f"{name} has no version {number} in MLflow at {store_name()}. See `sightcheck releases`."
            )
        challenger, against = known[number], history.champion
        if number == against:
            return _as_it_won(challenger, history)
        if force:
            from sightcheck.release.trial import tried_out  # it imports torch

            tried_out(challenger.uri, download(challenger))
            reason = "Forced, without the gate."
            decision = Decision(version=number, against=against, promoted=True, forced=True, reason=reason)
            record(challenger, decision)
        elif history.withdrawn(number):
            reason = f"Version {number} was the champion, and was rolled back or replaced by hand. {BY_FORCE}"
            return Decision(version=number, against=against, promoted=False, reason=reason)
        # Scores stand whatever the samples and settings have become, or one could ask until luck said yes.
        elif (earlier := recorded(challenger, against)) and earlier.comparisons:
            say("This was decided before, so nothing is scored again.")
            decision = earlier
        else:
            from sightcheck.release.trial import judge

            decision = judge(challenger, known[against] if against else None, params, samples, cache)
            record(challenger, decision)
        if not decision.promoted:
            return decision
        if append(history, "forced" if force else "promoted", number, decision.reason):
            return decision.model_copy(update={"moved": True})
        say("The champion changed meanwhile, so the challenger now meets the new one.")


def _as_it_won(champion: Version, history: History) -> Decision:
    move = next(
        m for m in reversed(history.moves) if m.version == champion.number and m.action != "rolled back"
    )
    if move.action != "moved by hand" and (won := recorded(champion, move.previous, move.action == "forced")):
        return won
    return Decision(
        version=move.version, against=move.previous, promoted=True, forced=True, reason=move.reason
    )
