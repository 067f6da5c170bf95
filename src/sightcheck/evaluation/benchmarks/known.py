"""The benchmarks by name. A new one needs a module with these two functions, and a line here."""

from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from sightcheck.core.errors import InputError
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.result import Result

# The options that only some benchmarks take.
OWN_OPTIONS = {
    "viverbench": {"judge", "instruction"},
    "refcoco": {"split", "images", "frame"},
    "verifier": {"split", "frame"},
    "refine": {
        *("judge", "verifier", "verifier_url", "verifier_frame", "strategy", "rounds", "objects"),
        *("mistake_rate", "editor", "editor_url", "size", "steps", "guidance", "planner", "planner_url"),
    },
    "inspection": {
        *("judge", "split", "verifier", "verifier_url", "verifier_frame", "method", "scale", "cite"),
        *("picture_size", "check_citations", "small", "fallback", "fallback_url"),
    },
    "navigation": {
        *("verifier", "verifier_url", "verifier_frame", "planner", "planner_url", "scenes", "kind"),
        *("detector", "layers", "max_steps", "navdp_url", "replays", "workers"),
    },
}


class Benchmark(Protocol):
    def evaluate(self, options: Options, out: Path, cache: Path | None = None) -> Result:
        """Ask the model, score it, and finish `out`. `cache` keeps a verifier's picture features."""

    def score(self, options: Options, predictions: Path, out: Path | None) -> Result: ...


def find_benchmark(name: str, options: Options) -> Benchmark:
    if name not in OWN_OPTIONS:
        raise InputError(f"{name} is not a benchmark. They are {', '.join(OWN_OPTIONS)}.")
    for option in sorted(set().union(*OWN_OPTIONS.values()) - OWN_OPTIONS[name]):
        if getattr(options, option) is not None:
            raise InputError(f"--{option.replace('_', '-')} means nothing to {name}. Leave it out.")
    return cast(Benchmark, import_module(f"{__package__}.{name}"))
