"""Who answers a benchmark: a sightcheck verifier, asked as it was trained, or any chat model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.model_names import resolve
from sightcheck.core.runner import C, run_cases
from sightcheck.core.runner_log import Row
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.result import Result
from sightcheck.models.conversation import ChatModel, Message, token_counts
from sightcheck.models.opening import open_chat_model

if TYPE_CHECKING:
    from sightcheck.evaluation.benchmarks.trained import Trained

OWN_FILES = ("verifier.json", "sightcheck-export.json")


def open_trained(options: Options, cache: Path | None) -> "Trained | None":
    """None unless the model is a verifier, saved or registered, or its export."""
    if options.base_url:
        return None
    folder = resolve(options.model or paths.VERIFIER)[0].expanduser()
    is_ours = folder == paths.VERIFIER or any((folder / name).is_file() for name in OWN_FILES)
    if not is_ours:
        return None
    for option in ("frame", "instruction"):
        if getattr(options, option) is not None:
            raise InputError(f"--{option} is for chat models. A verifier is asked as it was trained.")
    from sightcheck.evaluation.benchmarks.trained import Trained  # an endpoint needs no torch

    return Trained(folder, cache, options.concurrency)


def open_chat(options: Options) -> ChatModel:
    assert options.model
    return open_chat_model(options.model, options.base_url, "model", options.concurrency, options.timeout)


def run_chat(
    model: ChatModel,
    cases: Sequence[C],
    ask: Callable[[C], Message],
    read: Callable[[C, str], Mapping[str, Any]],
    out: Path,
    setup: Mapping[str, Any],
    max_tokens: int,
) -> dict[str, Row]:
    def answer(batch: Sequence[C]) -> list[Row]:
        replies = model.complete([[ask(case)] for case in batch], max_tokens)
        return [
            {**read(case, reply.text), **asdict(reply)} for case, reply in zip(batch, replies, strict=True)
        ]

    setup = {**setup, "model": model.identity, "max_tokens": max_tokens}
    return run_cases(cases, answer, out, setup, batch_size=model.batch_size, concurrency=model.concurrency)


def count_effort(result: Result, rows: Sequence[Row]) -> None:
    """A chat model's tokens, or how often a verifier left the answer to its base model."""
    if "cut_off" in rows[0]:
        result.counts |= token_counts(rows)
        result.count("cut_off", result.counts["cut_off"], "answers were cut off at --max-tokens.")
    if "fallback" in rows[0]:
        note = "verdicts fell back to the base model: the picture or claim is unlike the training data."
        result.count("fallbacks", sum(row["fallback"] for row in rows), note)
