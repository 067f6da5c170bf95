"""The head policy, which joins the frozen model's states, the network and its actions."""

import random
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from sightcheck.core.pictures import Picture
from sightcheck.core.samples import Question, Sample
from sightcheck.core.sections.policy import PolicyParams
from sightcheck.models.backbone import ModelFiles
from sightcheck.models.states import PatchStates, TokenStates
from sightcheck.verifier.batches import answer_in_batches
from sightcheck.verifier.head import actions, geometry
from sightcheck.verifier.head.network import HeadNetwork, Inputs, Reading
from sightcheck.verifier.head.supervision import supervised_loss
from sightcheck.verifier.policy import Answer, Group, Rollout

STANDARDISING_SAMPLES = 128
STRAY_WORDS = 8000
REPLACING_SHARE = 0.25


class HeadPolicy:
    micro_batch = 256

    def __init__(self, files: ModelFiles, params: PolicyParams, cache: Path | None) -> None:
        self._params, self._head = params, params.head
        self._patches = PatchStates(files, self._head.vision_layers, params.picture_size, cache)
        self._tokens = TokenStates(files, self._head.text_layers)
        self.network = HeadNetwork(
            self._patches.width, self._tokens.width, self._head.width, self._patches.side, params.max_regions
        )

    def weights(self) -> dict[str, Tensor]:
        return dict(self.network.state_dict(keep_vars=True))

    def prepare(self, questions: Sequence[Question]) -> None:
        self._patches.cache.fill(
            list({id(p): p for question in questions for p in question.pictures}.values())
        )

    def start(self, samples: Sequence[Sample]) -> None:
        spread = samples[:: max(1, len(samples) // STANDARDISING_SAMPLES)]
        patches = self._patches.cache.get([sample.images[0] for sample in spread])
        self.network.picture.project.fit(torch.cat([some[::3] for some in patches]).float())
        self.network.claim.project.fit(
            torch.cat(self._tokens.get([sample.claim for sample in spread])).float()
        )

    def micro_batches(self, items: Sequence[Sample | Group]) -> list[slice]:
        return [slice(start, start + self.micro_batch) for start in range(0, len(items), self.micro_batch)]

    def supervised_loss(self, samples: Sequence[Sample]) -> Tensor:
        # Seeded by the batch, so that a resumed run draws the same noise.
        seed = zlib.crc32(" ".join(sample.id for sample in samples).encode())
        chance = random.Random(seed)
        questions = [
            Question(sample.images, self._with_stray_words(sample.claim, chance)) for sample in samples
        ]
        kept = (
            torch.rand(self._patches.width, generator=torch.Generator().manual_seed(seed))
            >= self._head.dropout
        )
        inputs = replace(self._inputs(questions), kept=kept / (1 - self._head.dropout))
        return supervised_loss(self.network(inputs), samples)

    @torch.no_grad()
    def sample(self, questions: Sequence[Question], size: int, generator: torch.Generator) -> list[Group]:
        reading = self.network(self._inputs(questions))
        owners, given_false = _owners(questions, [size] * len(questions))
        sheets, used = actions.choose(reading, owners, given_false, self._head.box_noise, generator)
        log_probs = actions.log_probs(reading, owners, given_false, self._head.box_noise, sheets)
        lengths = used.sum(dim=1).tolist()
        answers = self._answers(reading, owners, sheets)
        rollouts = tuple(map(Rollout, answers, sheets[used].split(lengths), log_probs[used].split(lengths)))
        return [
            Group(question, rollouts[at * size : (at + 1) * size]) for at, question in enumerate(questions)
        ]

    def log_probs(self, groups: Sequence[Group]) -> Tensor:
        questions = [group.question for group in groups]
        owners, given_false = _owners(questions, [len(group.rollouts) for group in groups])
        taken = [rollout.actions for group in groups for rollout in group.rollouts]
        rows = torch.cat(taken)
        sheet = torch.repeat_interleave(torch.tensor([len(some) for some in taken]))
        slot = rows[:, actions.SLOT].long()
        sheets = torch.zeros(len(taken), max(int(slot.max()) + 1, actions.FIRST_REGION), actions.ROW_WIDTH)
        sheets[sheet, slot] = rows
        reading = self.network(self._inputs(questions))
        return actions.log_probs(reading, owners, given_false, self._head.box_noise, sheets)[sheet, slot]

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        self.prepare(questions)
        return answer_in_batches(self._answer, questions, self._patches.cache, self.micro_batch, "Answering")

    def summarise(self, pictures: Sequence[Picture]) -> Tensor:
        self._patches.cache.fill(pictures)
        return torch.stack(
            [self._patches.cache.get([picture])[0].float().mean(dim=0) for picture in pictures]
        )

    @torch.no_grad()
    def _answer(self, questions: Sequence[Question]) -> list[Answer]:
        reading = self.network(self._inputs(questions))
        owners, given_false = _owners(questions, [1] * len(questions))
        sheets, _ = actions.choose(reading, owners, given_false, self._head.box_noise, generator=None)
        return self._answers(reading, owners, sheets)

    def _inputs(self, questions: Sequence[Question]) -> Inputs:
        keys = [[self._patches.cache.key(picture) for picture in question.pictures] for question in questions]
        distinct = {
            key: picture
            for question, some in zip(questions, keys, strict=True)
            for key, picture in zip(some, question.pictures, strict=True)
        }
        rows, most = {key: row for row, key in enumerate(distinct)}, max(map(len, keys))
        tokens = self._tokens.get([question.claim for question in questions])
        return Inputs(
            patches=torch.stack(self._patches.cache.get(list(distinct.values()))).float(),
            pictures=torch.tensor([[rows[key] for key in some] + [-1] * (most - len(some)) for some in keys]),
            tokens=torch.cat(tokens).float(),
            lengths=torch.tensor([len(some) for some in tokens]),
        )

    def _answers(self, reading: Reading, owners: Tensor, sheets: Tensor) -> list[Answer]:
        patches_a_picture = self._patches.side**2
        all_corners = actions.corners(sheets[:, actions.FIRST_REGION :], reading.centres).tolist()
        all_choices = sheets[..., actions.CHOICE].long().tolist()
        answers = []
        for (ok, count, *patches), corners, log_odds in zip(
            all_choices, all_corners, reading.log_odds[owners].tolist(), strict=True
        ):
            boxes = [
                geometry.in_picture(corners[at], patches[at] // patches_a_picture) for at in range(count)
            ]
            regions = tuple(box.centre if self._params.region == "point" else box for box in boxes)
            answers.append(Answer(bool(ok), regions, log_odds=log_odds))
        return answers

    def _with_stray_words(self, claim: str, chance: random.Random) -> str:
        """Scatter unrelated words through a claim, some in place of its own.

        The head learns to pass over a new word that is only phrasing, and to doubt when one matters.
        """
        words = []
        for word in claim.split():
            stray = chance.random() < self._head.stray_words
            if stray:
                words.append(self._strays[int(chance.random() ** 2 * len(self._strays))])
            if not stray or chance.random() > REPLACING_SHARE:
                words.append(word)
        return " ".join(words)

    @cached_property
    def _strays(self) -> list[str]:
        return self._tokens.common_words(STRAY_WORDS)


def _owners(questions: Sequence[Question], sizes: Sequence[int]) -> tuple[Tensor, Tensor]:
    """For each answer, its question, and whether that gives the verdict."""
    owners = torch.repeat_interleave(torch.tensor(sizes))
    return owners, torch.tensor([question.given_false for question in questions])[owners]
