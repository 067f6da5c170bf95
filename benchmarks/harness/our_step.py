"""RL steps of the `tokens` policy: on unseen pictures, then on the same ones from the disk cache."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from harness.meter import Meter
from harness.sides import Record, serve
from sightcheck.core.params import Params
from sightcheck.core.samples import Question, Sample
from sightcheck.models.backbone import load_backbone
from sightcheck.training.optimiser import Optimiser
from sightcheck.training.reinforce import ReinforceStep
from sightcheck.verifier.policy import Answer, Group
from sightcheck.verifier.tokens.policy import TokensPolicy
from sightcheck.verifier.tokens.prompts import Task
from sightcheck.verifier.tokens.sampling import Reply


class FullWorkPolicy(TokensPolicy):
    """Rollouts cannot end early, and verdicts alternate, so that every group has unequal rewards."""

    def __init__(self, params: Params, cache: Path) -> None:
        super().__init__(load_backbone(params.model), params.policy, cache)
        self._exploring = replace(self._exploring, banned=[*self._exploring.banned, self.chat.end_token])
        self._verdicts = cycle([True, False])
        self._groups: list[Group] = []

    def sample(self, questions: Sequence[Question], size: int, generator: torch.Generator) -> list[Group]:
        groups = super().sample(questions, size, generator)
        self._groups += groups
        return groups

    def work(self) -> Record:
        """What the peer needs to do the same, and how many sampled tokens had a twin's past."""
        replies = [[rollout.actions[:, 1].tolist() for rollout in group.rollouts] for group in self._groups]
        tokens = sum(len(reply) for group in replies for reply in group)
        distinct = sum(
            len({tuple(reply[:end]) for reply in group for end in range(1, len(reply) + 1)})
            for group in replies
        )
        questions = [group.question for group in self._groups]
        return {
            "shared_rollout_tokens": round(1 - distinct / tokens, 3),
            "prompt_tokens": max(len(self.prompts.task(question).prompt.tokens) for question in questions),
            "prompts": [[list(map(str, q.pictures)), *self.prompts.wording(q)] for q in questions],
            "model": str(self.chat.family.backbone.model.name_or_path),
        }

    def _parse(self, task: Task, reply: Reply) -> Answer:
        return replace(super()._parse(task, reply), ok=next(self._verdicts))


def settings(job: Record) -> Params:
    tokens = {"max_new_tokens": job["tokens"], "lora_rank": job["rank"]}
    if limit := job.get("micro_batch_tokens"):
        tokens["micro_batch_tokens"] = limit
    return Params.model_validate(
        {
            "model": job["model"],
            "policy": {"kind": "tokens", "picture_size": job["picture_size"], "tokens": tokens},
            "train": {
                "steps": job["warm_up"] + job["steps"],
                "batch_size": job["prompts"],
                "group_size": job["rollouts"],
                "learning_rate": job["learning_rate"],
            },
        }
    )


def train(job: Record, cache: Path) -> tuple[Record, Record]:
    params = settings(job)
    samples = [
        Sample(str(number), tuple(map(Path, pictures)), claim, True, (), pictures[0])
        for number, (pictures, claim) in enumerate(job["questions"])
    ]
    torch.manual_seed(params.seed)
    policy = FullWorkPolicy(params, cache)
    step, optimiser = (
        ReinforceStep(policy, samples, params),
        Optimiser(policy.weights(), params.train, "train"),
    )
    meter = Meter(params.model.device)
    meter.mark()
    for number in range(1, params.train.steps + 1):
        figures = step(number, optimiser).values
        meter.mark()
        assert figures["signal"] == 1 and figures["length"] == job["tokens"] and figures["grad_norm"] > 0
    trained = sum(weight.numel() for weight in policy.weights().values())
    return meter.cost(job["warm_up"]), policy.work() | {"trained_weights": trained}


def measure(job: Record) -> Record:
    with TemporaryDirectory() as cache:
        unseen, work = train(job, Path(cache))
        cached, _ = train(job, Path(cache))
    return {"unseen": unseen, "cached": cached} | work


if __name__ == "__main__":
    serve(measure)
