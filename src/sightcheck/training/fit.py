"""The loop that the warm-up and RL share: step, validate, save, resume, and choose the best."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import torch

from sightcheck.core.errors import SightcheckError
from sightcheck.core.progress import say, track
from sightcheck.core.sections.training import FitParams
from sightcheck.training.checkpoints import Checkpoint, Checkpoints
from sightcheck.training.forecast import forecast, timed
from sightcheck.training.history import History, Row, make_row
from sightcheck.training.job import Job
from sightcheck.training.optimiser import Optimiser
from sightcheck.training.order import seed_for
from sightcheck.training.sigterm import noting_sigterm
from sightcheck.verifier.policies import load_weights
from sightcheck.verifier.policy import Policy

SHORT_STEP_SECONDS = 5


@dataclass(frozen=True)
class StepResult:
    values: Mapping[str, float]
    rollouts: Sequence[dict[str, Any]] = ()  # examples, kept at validation steps


@dataclass(frozen=True)
class Stage:
    name: str  # of its section in params.yaml
    params: FitParams
    seed: int
    inputs: str  # a hash of all that decides the result
    step: Callable[[int, Optimiser], StepResult]
    validate: Callable[[], Mapping[str, float]]
    guard: Callable[[History], None] = lambda history: None  # raises when the run has gone wrong
    sharded: bool = False  # whether several workers split the optimiser's state
    keep: Literal["best", "last"] = "best"  # of the validated steps


def fit(policy: Policy, stage: Stage, job: Job) -> History:
    """Train, write the logs, and leave the leader's policy with the weights that the stage keeps."""
    steps, count = stage.params.steps, min(stage.params.checkpoints, stage.params.steps)
    validation_steps = {math.ceil(steps * index / count) for index in range(1, count + 1)}
    checkpoints = Checkpoints(job.checkpoints, stage.inputs)
    if job.team.leads:  # first, or runs that never reach their end would pile up
        checkpoints.drop_old_runs()
    optimiser, history, done = _resume(policy, stage, checkpoints, job)

    def validate(step: int) -> None:
        scores = stage.validate()
        history.validation.append(make_row(step, scores))
        job.on_step(step, {f"val_{name}": value for name, value in scores.items()})
        say(f"{stage.name}, step {step} of {steps}: {_describe(history.validation[-1])}")

    def save(step: int) -> None:
        if job.team.leads:
            checkpoints.save(step, Checkpoint(policy.weights(), optimiser.state(), history))
        else:
            for _ in optimiser.state():  # the leader needs this worker's shards
                pass
        job.team.wait()  # or another worker could end the stage in mid-write

    def take(step: int) -> StepResult:
        stage.guard(history)
        # Dropout and the like draw on the global generator; seeded by the step, it has no state to save.
        torch.manual_seed(seed_for(stage.seed, stage.name, step))
        return stage.step(step, optimiser)

    validating_seconds = None
    if not history.validation:
        validating_seconds = count * timed(lambda: validate(0))
        save(0)
    with noting_sigterm() as terminated, torch.random.fork_rng():
        if done < steps:
            with optimiser.rehearsing():
                trial = timed(lambda: take(done + 1))
                # A process's first step pays one-off costs, which can dwarf a short step.
                if job.team.gather(trial)[0] < SHORT_STEP_SECONDS and done + 2 <= steps:
                    trial = timed(lambda: take(done + 2))
            say(f"{stage.name}: {forecast(steps - done, trial, validating_seconds, optimiser.bytes_to_come)}")
        for step in track(range(done + 1, steps + 1), stage.name):
            result = take(step)
            history.curves.append(make_row(step, result.values))
            job.on_step(step, result.values)
            if step in validation_steps:
                history.rollouts += result.rollouts
                validate(step)
                save(step)
            if any(job.team.gather(terminated.is_set() or job.terminated())):
                save(step)
                raise SightcheckError(f"Stopped by SIGTERM. The next run resumes from step {step}.")

    if not job.team.leads:
        return history
    kept = history.best if stage.keep == "best" else history.validation[-1]
    load_weights(policy, checkpoints.load(int(kept["step"])).weights)
    say(f"{stage.name}: keeping step {kept['step']:.0f}, with {_describe(kept)}")
    history.write(job.log)
    return history


def _resume(
    policy: Policy, stage: Stage, checkpoints: Checkpoints, job: Job
) -> tuple[Optimiser, History, int]:
    """The optimiser and the logs as at the last step that was saved, and that step."""
    last = Checkpoint(policy.weights(), [], History())
    if saved := job.team.gather(checkpoints.steps())[0]:
        say(f"Resuming from step {saved[-1]}")
        last = checkpoints.load(saved[-1])
        load_weights(policy, last.weights)
    optimiser = Optimiser(policy.weights(), stage.params, stage.name, job.team, stage.sharded)
    optimiser.restore(last.optimiser)
    return optimiser, last.history, max(saved, default=0)


def _describe(row: Row) -> str:
    names = {"accuracy": "accuracy", "iou": "IoU", "explanation": "explanation", "reward": "reward"}
    return "validation " + ", ".join(
        f"{title} {row[name]:.3f}" for name, title in names.items() if name in row
    )
