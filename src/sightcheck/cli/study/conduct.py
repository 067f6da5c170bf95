"""Run the trials that have no result yet, record them all, and write the tables."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from sightcheck.cli.pipeline.locks import alone
from sightcheck.cli.pipeline.relay import relaying_sigterm
from sightcheck.cli.pipeline.reproduce import reproduce
from sightcheck.cli.study.experiments import run_experiment
from sightcheck.cli.study.runs import log_summary, log_trial, parent_run
from sightcheck.cli.workspace import require_pipeline
from sightcheck.core import paths
from sightcheck.core.errors import InputError
from sightcheck.core.files import atomic_folder, write_json
from sightcheck.core.overrides import override
from sightcheck.core.params import Params, read_yaml
from sightcheck.core.progress import say
from sightcheck.core.sample_files import read_samples
from sightcheck.core.samples import GENERATED_SOURCES, Sample
from sightcheck.evaluation import study
from sightcheck.evaluation.study.page import write_study_page
from sightcheck.evaluation.study.plan import Arm, Result, arms, seeds, skipped_rationales, trial_of
from sightcheck.evaluation.study.summary import summarise

PAGE, FIGURES = paths.STUDY_REPORT / "index.html", paths.STUDY_REPORT / "study.json"
TRIAL_CODE = [Path(study.__file__).with_name(name) for name in ("trial.py", "measures.py", "snr.py")]


def study_params(assignments: Sequence[str]) -> Params:
    require_pipeline()
    params = override(paths.PARAMS, read_yaml(paths.PARAMS), assignments)
    saved = Params.load()
    if (params.seed, params.build) != (saved.seed, saved.build):
        raise InputError(
            "--set: the study uses the workspace's samples, which `seed` and `build` decide. "
            "Change them with `sightcheck run validate --set KEY=VALUE`."
        )
    params.train.vllm.require_url()
    return params


def describe_plan(params: Params) -> str:
    planned, train = arms(params), params.train
    lines = [
        f"{len(planned) * params.study.seeds} experiments with the {params.policy.kind} policy: "
        f"these arms at seeds {', '.join(map(str, seeds(params)))}."
    ]
    for arm in planned:
        work = {
            "warmup": f"{params.study.warmups[arm.warmup]:,} supervised steps",
            "supervised": f"supervised steps for as long as {arm._replace(method='decoupled')} took",
        }.get(arm.method, f"{train.steps:,} RL steps of {train.batch_size * train.group_size:,} rollouts")
        lines.append(f"  {arm}: {work}")
    lines += [f"Skipping the {name} rationale: {why}." for name, why in skipped_rationales(params).items()]
    return "\n".join(lines)


def conduct(params: Params) -> dict[str, Any]:
    from sightcheck.training.checkpoints import hash_of_inputs  # PyTorch is slow to import
    from sightcheck.training.explanations import require_explanations
    from sightcheck.training.order import balanced_subset

    reproduce(["validate"], [])
    with alone(), redirect_stdout(sys.stderr), relaying_sigterm():
        train, val, test = map(read_samples, (paths.TRAIN, paths.VAL, paths.TEST))
        if not any(sample.boxes for sample in train):
            raise InputError(f"{paths.TRAIN}: no sample has an error's box, so the rewards would not differ.")
        if any(arm.rationale == "text" for arm in arms(params)):
            require_explanations(train)  # now, and not after the other arms
        inputs = hash_of_inputs([len(train), len(val)], [*train, *val, *test], TRIAL_CODE)
        with parent_run(params, inputs):
            results: dict[Arm, list[Result]] = defaultdict(list)
            planned, done = arms(params), 0
            for seed in seeds(params):
                earlier: dict[Arm, Result] = {}
                for arm in planned:
                    trial, done = trial_of(arm, seed, params, inputs, earlier), done + 1
                    state = ", finished earlier" if trial.result_file.exists() else ""
                    say(f"Experiment {done} of {len(planned) * params.study.seeds}: {trial.name}{state}")
                    earlier[arm] = result = run_experiment(trial)
                    results[arm].append(result)
                    log_trial(trial, result)
            asked = balanced_subset(test, params.evaluate.max_samples)
            summary = summarise(results) | _setting(params, asked)
            with atomic_folder(paths.STUDY_REPORT) as draft:
                write_json(draft / FIGURES.name, summary)
                write_study_page(draft / PAGE.name, summary, results)
            log_summary(summary, paths.STUDY_REPORT)
    return summary


def _setting(params: Params, test: Sequence[Sample]) -> dict[str, Any]:
    generated = sum(sample.source in GENERATED_SOURCES for sample in test)
    return {
        "policy": params.policy.kind,
        "seeds": [*seeds(params)],
        "skipped": skipped_rationales(params),
        "samples": {"all": len(test), "generated": generated},
    }
