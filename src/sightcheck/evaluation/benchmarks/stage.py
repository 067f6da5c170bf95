"""A benchmark as a stage of the pipeline, on the workspace's verifier."""

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sightcheck.core import paths
from sightcheck.core.files import atomic_folder, digest_of, write_json
from sightcheck.core.progress import say
from sightcheck.core.samples import GENERATED
from sightcheck.core.sections.benchmarks import BenchmarkParams
from sightcheck.evaluation.benchmarks.known import find_benchmark
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.result import FIGURES, Result, result_table

PACKAGE = Path(__file__).parents[2]
HASH_LENGTH = 16


def run_benchmark(name: str, params: BenchmarkParams, options: Options, watched: Sequence[Path]) -> None:
    """It runs among the checkpoints, under a hash of its inputs, and is copied out when it is whole."""
    options = replace(options, data=params.data)
    folder = paths.CHECKPOINTS / name / _hash_of_inputs(options, watched)
    for outdated in set(folder.parent.glob("[0-9a-f]" * HASH_LENGTH)) - {folder}:
        shutil.rmtree(outdated)
    options = replace(options, limit=params.generated_cases if params.data == GENERATED else params.limit)
    result = find_benchmark(name, options).evaluate(options, folder, paths.FEATURE_CACHE)
    _publish(name, result, folder)


def skip_benchmark(name: str, reason: str) -> None:
    """A stage must leave its outputs, and an earlier verifier's figures must not stay in them."""
    _publish(name, Result(name, generated=False, scores=[], figures={}, notes=[reason]), None)


def _publish(name: str, result: Result, run: Path | None) -> None:
    with atomic_folder(paths.benchmark_log(name)) as draft:
        if run:
            shutil.copytree(run, draft, dirs_exist_ok=True)
        write_json(draft / FIGURES, result.as_json())
    write_json(paths.benchmark_metrics(name), result.as_json())
    say(result_table(result.as_json(), brief=True))


def _hash_of_inputs(options: Options, watched: Sequence[Path]) -> str:
    """A judge, a limit or workers change no answer. Data may be large, so sizes and times stand for it."""
    files = sorted(file for path in watched for file in (path, *path.rglob("*")) if file.is_file())
    inputs = (
        replace(options, judge=None, judge_url=None, workers=None),
        [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files],
        digest_of([*sorted(paths.VERIFIER.iterdir()), *sorted(PACKAGE.rglob("*.py"))]),
    )
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:HASH_LENGTH]
