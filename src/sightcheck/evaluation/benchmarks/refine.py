"""Refinement: how many pictures follow their prompts, before the loop and after it."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.files import read_json
from sightcheck.core.runner_log import SAMPLES, SETUP
from sightcheck.evaluation.benchmarks.kept_answers import scoring_folder
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.prediction_files import is_logged
from sightcheck.evaluation.benchmarks.refine_cases import GENERATED_TITLE, load_cases
from sightcheck.evaluation.benchmarks.refine_checkers import open_checker
from sightcheck.evaluation.benchmarks.refine_predictions import attempts_of, read_predictions
from sightcheck.evaluation.benchmarks.refine_running import (
    check_request,
    describe_loop,
    run_loops,
    verifier_names,
)
from sightcheck.evaluation.benchmarks.refine_scores import find_faults, result_of, write_page
from sightcheck.evaluation.benchmarks.result import Result
from sightcheck.evaluation.benchmarks.sampling import spread
from sightcheck.refine.world import Painter

SIMULATION = (
    "The painter is a simulation: this shows how the loop behaves, and not how a real image model does."
)
PROBE_PROMPT = "A red circle, a green star and a blue square."
PROBE_CLAIM = "There is a green star in the picture."
PROBES, LEAST_FAMILIAR = 8, 3  # a verifier that saw few scenes knows only some of the backgrounds


def evaluate(options: Options, out: Path, cache: Path | None = None) -> Result:
    """No picture is seen twice, so nothing is kept in `cache`."""
    title, known = load_cases(options, options.limit)
    cases = spread(known, options.limit, lambda case: case.slice)
    check_request(cases, options)
    checker = open_checker(cases, options, verifier_names(options))
    # Generated prompts go by their seed, so that a higher limit resumes.
    data = (
        "" if title == GENERATED_TITLE else sha256(ascii([case.text for case in known]).encode()).hexdigest()
    )
    rows = run_loops(cases, options, out, {"benchmark": title, "data": data[:32]})
    placed = [(f"{out / SAMPLES}, sample {id}", row) for id, row in rows.items()]
    attempts = attempts_of(placed, out, cases, options.require_data())
    faults = find_faults(attempts, checker, out)
    result = result_of(title, attempts, faults)
    result.notes += [SIMULATION] * (not options.model) + [describe_loop(options), checker.note]
    result.note_coverage(len(cases), len(known))
    notices = [row["notices"][0] for row in rows.values() if row["notices"]]
    result.count("notices", len(notices), f"prompts came with a notice, such as: {''.join(notices[:1])}")
    write_page(out, title, attempts, faults)
    result.write(out)
    return result


def score(options: Options, predictions: Path, out: Path | None) -> Result:
    data, (rows, folder) = options.require_data(), read_predictions(predictions)
    title, known = load_cases(options, len({str(row.get("id")) for _, row in rows}))
    attempts = attempts_of(rows, folder, known, data)
    logged, pictured = is_logged(rows[0][1]), {attempt.case.id for attempt in attempts}
    cases = [case for case in known if case.id in pictured]
    checker = open_checker(cases, options, _verifiers_of(folder) if logged else ())
    faults = find_faults(attempts, checker, scoring_folder(predictions, out))
    result = result_of(title, attempts, faults, [] if logged else [c for c in known if c.id not in pictured])
    result.notes.append(checker.note)
    result.note_coverage(len(pictured), len(known))
    if out:
        result.write(out)
        write_page(out, title, attempts, faults)
    return result


def reason_to_skip(options: Options) -> str | None:
    """For the stage. Where a verifier leaves a picture to its base model, it is slow and gives no box."""
    if options.model:
        return None
    from sightcheck.verifier.saving import load_saved  # imports torch

    saved, painter = load_saved(paths.VERIFIER, None), Painter()
    if not ((syllabus := saved.description.syllabus) and syllabus.gap(PROBE_CLAIM)):
        pictures = [painter.generate(PROBE_PROMPT, seed) for seed in range(PROBES)]
        if sum(saved.familiarity.recognises(saved.policy.summarise(pictures))) >= LEAST_FAMILIAR:
            return None
    return "Not run: the verifier was not trained on generated scenes, so it cannot guide the painter."


def _verifiers_of(run: Path) -> Sequence[str]:
    """None are known of a log that was moved out of its run."""
    if not (run / SETUP).exists():
        return []
    try:
        return [str(name) for name in read_json(run / SETUP)["verifier_names"]]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{run / SETUP}: damaged, or not that of a run of `eval refine`.") from None
