"""Supervised training, which teaches a small model to answer and to point."""

from collections.abc import Sequence
from functools import partial

from sightcheck.core.params import Params
from sightcheck.core.samples import Sample
from sightcheck.core.sections.training import RewardParams, WarmupParams
from sightcheck.models.backbone import locate
from sightcheck.training.checkpoints import hash_of_inputs
from sightcheck.training.explanations import require_explanations, shared_words
from sightcheck.training.fit import Stage, StepResult, fit
from sightcheck.training.guards import stop_on_collapse
from sightcheck.training.held_out import require_samples, validate
from sightcheck.training.job import Job
from sightcheck.training.optimiser import Optimiser
from sightcheck.training.order import DataOrder, balanced_subset, seed_for
from sightcheck.training.workers.launch import launch
from sightcheck.training.workers.shared_policy import shared
from sightcheck.training.workers.team import ALONE, Team
from sightcheck.verifier.policies import make_policy
from sightcheck.verifier.policy import Policy
from sightcheck.verifier.saving import save_verifier


class WarmupStep:
    def __init__(
        self, policy: Policy, samples: Sequence[Sample], params: WarmupParams, seed: int, team: Team = ALONE
    ) -> None:
        self._team = team
        self._policy = policy
        self._order = DataOrder(
            samples, params.batch_size, params.claims_per_picture, seed_for(seed, "warmup")
        )

    def __call__(self, step: int, optimiser: Optimiser) -> StepResult:
        batch = self._order.batch(step)
        own = self._team.share(batch)
        losses = (
            self._policy.supervised_loss(own[part]) * (len(own[part]) / len(batch))
            for part in self._policy.micro_batches(own)
        )
        return StepResult(optimiser.update(step, losses))


def warm_up(params: Params, train: Sequence[Sample], val: Sequence[Sample], job: Job) -> None:
    require_samples(train, val)
    if params.policy.textual and params.warmup.steps:
        require_explanations(train)
    launch(partial(_warm_up, params, train, val), job, params.warmup.workers, params.model)


def _warm_up(params: Params, train: Sequence[Sample], val: Sequence[Sample], job: Job) -> None:
    settings = params.warmup
    val = balanced_subset(val, settings.validation_samples)
    policy = make_policy(params.model, params.policy, job.cache, params.seed)
    together = shared(policy, job.team)
    together.prepare([sample.question for sample in (*train, *val)])
    policy.start(train)
    backbone = locate(params.model).fingerprint
    stage = Stage(
        name="warmup",
        params=settings,
        seed=params.seed,
        inputs=hash_of_inputs([params.seed, backbone, params.policy, settings, len(train)], [*train, *val]),
        step=WarmupStep(policy, train, settings, params.seed, job.team),
        # The default reward and no judge, since a change to the `train` section must not rerun this stage.
        validate=lambda: validate(
            together, val, RewardParams(), shared_words if params.policy.textual else None
        ),
        guard=lambda history: stop_on_collapse(history, settings, "warmup", len(val)),
        sharded=params.policy.trains_all_weights,
    )
    fit(policy, stage, job)
    if job.team.leads:
        save_verifier(job.out, policy, params.model, params.policy, train, val, job.cache)
