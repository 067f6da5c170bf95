"""Reinforcement learning: sample groups of answers, and move towards the better ones in each."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sightcheck.core.params import Params
from sightcheck.core.progress import say
from sightcheck.core.samples import Sample
from sightcheck.models.backbone import locate
from sightcheck.training.checkpoints import hash_of_inputs
from sightcheck.training.explanations import require_explanations, reward_judge
from sightcheck.training.fit import Stage, StepResult, fit
from sightcheck.training.guards import stop_on_collapse, stop_without_signal
from sightcheck.training.held_out import means, require_samples, validate
from sightcheck.training.history import History
from sightcheck.training.job import Job
from sightcheck.training.loss import PolicyLoss
from sightcheck.training.optimiser import Optimiser
from sightcheck.training.order import balanced_subset
from sightcheck.training.rollouts import Sampler, examples, summarise
from sightcheck.training.vllm.checks import require_server
from sightcheck.training.vllm.policy import with_sampler
from sightcheck.training.workers.launch import launch
from sightcheck.training.workers.shared_policy import shared
from sightcheck.training.workers.team import ALONE, Team
from sightcheck.verifier.policy import Policy
from sightcheck.verifier.saving import load_policy, save_verifier


class ReinforceStep:
    def __init__(self, policy: Policy, streams: Sequence[Sample], params: Params, team: Team = ALONE) -> None:
        self.judge = reward_judge(params, team)
        self._sampler = Sampler(with_sampler(policy, params, team), streams, params, self.judge)
        self._loss = PolicyLoss(policy, params.train.loss, team)
        self._updates = params.train.updates

    def __call__(self, step: int, optimiser: Optimiser) -> StepResult:
        drawn, useful = self._sampler.draw(step)
        count = min(self._updates, len(useful))
        mini_batches = [
            useful[len(useful) * i // count : len(useful) * (i + 1) // count] for i in range(count)
        ]
        updates = [optimiser.update(step, self._loss.parts(groups)) for groups in mini_batches]
        learning = (
            means({name: [update[name] for update in updates] for name in updates[0]}) if updates else {}
        )
        return StepResult(summarise(drawn) | learning, examples(step, drawn))


def reinforce(
    params: Params, streams: Sequence[Sample], val: Sequence[Sample], start: Path, job: Job
) -> None:
    """Train the verifier saved at `start`."""
    train = [sample for sample in streams if sample.stream == "judge"]
    require_samples(train, val)
    require_server(params)
    if params.policy.textual and params.train.reward.mode != "verdict":
        require_explanations(train)
    if params.train.reward.mode == "decoupled" and len(train) == len(streams):
        needed = "explanations" if params.policy.textual else "boxes"
        say(
            f"The ground stream is empty, so RL trains verdicts only. It needs {needed} and duplicate.copies."
        )
    launch(partial(_reinforce, params, streams, train, val, start), job, params.train.workers, params.model)


def _reinforce(
    params: Params,
    streams: Sequence[Sample],
    train: Sequence[Sample],
    val: Sequence[Sample],
    start: Path,
    job: Job,
) -> None:
    settings = params.train
    val = balanced_subset(val, settings.validation_samples)
    policy = load_policy(start, job.cache)
    step = ReinforceStep(policy, streams, params, job.team)
    together = shared(policy, job.team)
    together.prepare([sample.question for sample in (*train, *val)])
    backbone = locate(params.model).fingerprint

    def guard(history: History) -> None:
        stop_on_collapse(history, settings, "train", len(val))
        stop_without_signal(history, params)

    stage = Stage(
        name="train",
        params=settings,
        seed=params.seed,
        inputs=hash_of_inputs(
            [params.seed, backbone, params.policy, settings, len(streams)],
            [*streams, *val],
            sorted(path for path in start.rglob("*") if path.is_file()),
        ),
        step=step,
        validate=lambda: validate(together, val, settings.reward, step.judge),
        guard=guard,
        sharded=params.policy.trains_all_weights,
    )
    history = fit(policy, stage, job)
    if not job.team.leads:
        return
    if history.curves and not any(row["signal"] for row in history.curves):
        say(
            "Every group's rewards were equal, so RL had nothing to learn from. "
            "Raise warmup.steps if the answers are all wrong, or train.group_size."
        )
    save_verifier(job.out, policy, params.model, params.policy, train, val, job.cache, start)
