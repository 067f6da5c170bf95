"""The `tokens` policy: a vision-language model that answers in JSON."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from sightcheck.core.pictures import Picture
from sightcheck.core.progress import say
from sightcheck.core.samples import Question, Sample
from sightcheck.core.sections.policy import PolicyParams
from sightcheck.models.backbone import Backbone
from sightcheck.models.chat import Chat
from sightcheck.models.decoder import Decoder
from sightcheck.models.families.known import family_of
from sightcheck.verifier.batches import answer_in_batches
from sightcheck.verifier.policy import Answer, Group, Rollout
from sightcheck.verifier.tokens.adapter import Adapter
from sightcheck.verifier.tokens.full_weights import private_copy
from sightcheck.verifier.tokens.lessons import Teacher
from sightcheck.verifier.tokens.packing import pack
from sightcheck.verifier.tokens.prompts import Prompts, Task
from sightcheck.verifier.tokens.sampling import Reply, Sampler
from sightcheck.verifier.tokens.scoring import Continuation, Distribution, score
from sightcheck.verifier.tokens.tape import Tape

# A taped token takes about a quarter of the memory of one in a backward pass.
MICRO_BATCHES_ON_TAPE = 2


class TokensPolicy:
    """An action is a row of two numbers: a sampled token's offset after the prompt, and the token."""

    def __init__(self, backbone: Backbone, params: PolicyParams, cache: Path | None) -> None:
        self._params, settings = params, params.tokens
        family = shared = family_of(backbone)
        if settings.weights == "all":
            self._adapter = None
            family, self._weights = private_copy(shared, settings.train_vision)
            self._decoder = Decoder(family, checkpointing=settings.gradient_checkpointing)
        else:
            self._adapter = Adapter(family, settings.lora_rank)
            self._weights = self._adapter.weights
            self._decoder = Decoder(family, self._adapter.project, settings.gradient_checkpointing)
        self.model = family.backbone.model  # as trained, but for an adapter
        self.chat = Chat(shared, params.picture_size, cache, family if settings.train_vision else None)
        self.prompts = Prompts(self.chat, params)
        self._teacher = Teacher(self.chat, self.prompts, params)
        self._plain = Distribution(self._decoder.output_weights, self.chat.media_tokens)
        self._exploring = replace(self._plain, temperature=settings.temperature)
        self._tape: Tape | None = None

    def weights(self) -> dict[str, Tensor]:
        return self._weights

    def prepare(self, questions: Sequence[Question]) -> None:
        self.chat.prepare([picture for question in questions for picture in question.pictures])

    def start(self, samples: Sequence[Sample]) -> None:
        """It starts as the base model, so it needs nothing from the data."""
        explained = [sample for sample in samples if sample.explanation and self._params.textual]
        if cut := sum(map(self._teacher.overruns, explained)):
            say(
                f"{cut:,} of {len(explained):,} explanations do not fit in an answer, and a cut one "
                f"is wrong. Raise policy.tokens.max_new_tokens, now {self._params.tokens.max_new_tokens}."
            )

    def micro_batches(self, items: Sequence[Sample | Group]) -> list[slice]:
        def answer_tokens(item: Sample | Group) -> int:
            if isinstance(item, Group):
                return sum(len(rollout.actions) for rollout in item.rollouts)
            return self._params.tokens.max_new_tokens

        texts = [(self.prompts.task(item.question).prompt, answer_tokens(item)) for item in items]
        return pack(texts, self._params.tokens.micro_batch_tokens)

    def supervised_loss(self, samples: Sequence[Sample]) -> Tensor:
        lessons = [lesson for sample in samples for lesson in self._teacher.lessons(sample)]
        log_probs = score(self._decoder, self._plain, [lesson.continuation for lesson in lessons])
        weights = log_probs.new_tensor([weight for lesson in lessons for weight in lesson.weights])
        return -(weights * log_probs).sum() / len(samples)

    def sample(self, questions: Sequence[Question], size: int, generator: torch.Generator) -> list[Group]:
        together = self._params.tokens.decode_batch
        room = MICRO_BATCHES_ON_TAPE * self._params.tokens.micro_batch_tokens
        # Checkpointing says that memory is short. A tape copies the weights, so it suits only an adapter.
        # A GPU replays its steps, which leaves nothing to record them.
        taping = not (self._decoder.checkpointing or self._decoder.on_gpu)
        self._tape = Tape(self._adapter, room) if self._adapter and taping else None
        sampler = self._sampler(self._exploring, self._tape)
        groups = []
        for start in range(0, len(questions), together):
            batch = questions[start : start + together]
            tasks = [self.prompts.task(question) for question in batch]
            first_row = self._tape.length if self._tape else 0
            for question, task, replies in zip(
                batch, tasks, sampler.write(tasks, size, generator), strict=True
            ):
                groups.append(Group(question, tuple(self.rollout(task, reply) for reply in replies)))
                if self._tape:
                    for reply in replies:
                        self._tape.name(task.prompt.then(reply.tokens[:-1]), first_row, reply.rows)
        return groups

    def log_probs(self, groups: Sequence[Group]) -> Tensor:
        continuations = []
        for group in groups:
            task = self.prompts.task(group.question)
            for rollout in group.rollouts:
                offsets, tokens = rollout.actions.T.tolist()
                # The one gap that the offsets can have is where the opening went in, after a thought.
                gap = next((index for index, offset in enumerate(offsets) if offset != index), len(offsets))
                following = [*tokens[:gap], *task.opening, *tokens[gap:]]
                continuations.append(Continuation(task.prompt, following, offsets, tokens))
        tape = self._tape if torch.is_grad_enabled() else None  # else this is the KL's reference
        return score(self._decoder, self._exploring, continuations, tape)

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        self._tape = None
        sampler = self._sampler(self._plain)

        def answer_together(batch: list[Question]) -> list[Answer]:
            tasks = [self.prompts.task(question) for question in batch]
            replies = [reply for (reply,) in sampler.write(tasks, 1, generator=None)]
            return [
                replace(
                    self._parse(task, reply), log_odds=0.0 if asked.given_false else reply.log_odds or 0.0
                )
                for asked, task, reply in zip(batch, tasks, replies, strict=True)
            ]

        self.prepare(questions)
        together = self._params.tokens.decode_batch
        return answer_in_batches(answer_together, questions, self.chat.features, together, "Answering")

    def summarise(self, pictures: Sequence[Picture]) -> Tensor:
        return self.chat.summarise(pictures)

    def _sampler(self, distribution: Distribution, tape: Tape | None = None) -> Sampler:
        project = self._adapter.for_decoding() if self._adapter else self._decoder.project
        decoder = Decoder(self._decoder.family, tape.recording(project) if tape else project)
        return Sampler(decoder, distribution, self.chat, self.prompts, self._params.tokens.max_new_tokens)

    def rollout(self, task: Task, reply: Reply) -> Rollout:
        actions = torch.tensor([(offset, reply.tokens[offset]) for offset in reply.offsets])
        return Rollout(self._parse(task, reply), actions, torch.tensor(reply.log_probs))

    def _parse(self, task: Task, reply: Reply) -> Answer:
        return self.prompts.parse(task, reply.tokens)
