"""A judge's or a checker's answers, kept by what was asked, so that scoring resumes."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path

from sightcheck.core.runner import Answer, C, run_cases
from sightcheck.core.runner_log import Row


def kept_answers(
    asks: Sequence[C],
    answer: Answer[C],
    out: Path,
    identity: Mapping[str, str],
    batch_size: int = 1,
    concurrency: int = 1,
    role: str = "checker",
    of: str = "pictures",
) -> dict[str, Row]:
    """An ask's id is a digest of its content, so each is asked once and no answer goes stale."""
    out /= sha256(ascii(identity).encode()).hexdigest()[:8]  # so that a run can have several checkers
    distinct = list({ask.id: ask for ask in asks}.values())
    setup = {"benchmark": f"{role} of {of}", role: identity}
    return run_cases(
        distinct, answer, out, setup, batch_size=batch_size, concurrency=concurrency, title="Checking"
    )


def scoring_folder(predictions: Path, out: Path | None) -> Path:
    """Where `score` keeps them."""
    return out or Path(f"{predictions.absolute().with_suffix('')}-scored")
