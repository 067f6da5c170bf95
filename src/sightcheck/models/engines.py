"""Two ways to run a local chat model: our own for the families that we know, and transformers' for all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Any

import torch
from torch import Tensor

from sightcheck.core.paths import user_cache
from sightcheck.core.pictures import Picture, scaled_down
from sightcheck.models.batcher import Batcher, Job
from sightcheck.models.chat import Chat
from sightcheck.models.decoder import Decoder
from sightcheck.models.families.family import Family
from sightcheck.models.replies import Reply

FEATURE_BYTES = 2 << 30  # on disk, for all models together
CheckRoom = Callable[[int, int], None]  # given a prompt's tokens and its reply's, it may refuse them
Counts = list[tuple[int, int]]  # each prompt's tokens, and those of them that are pictures


@dataclass(frozen=True, slots=True, eq=False)
class Templated:
    text: str  # with the model's markup, and its placeholder for each picture
    pictures: list[Picture]

    def __len__(self) -> int:
        return len(self.text)


class FamilyEngine:
    """It encodes a picture once, reads a shared beginning once, and merges the calls of all threads."""

    def __init__(
        self, family: Family, picture_size: int, disk_cache: bool, batch_size: int, check_room: CheckRoom
    ) -> None:
        folder = user_cache() / "features" if disk_cache else None
        self._chat = Chat(family, picture_size, folder, disk_bytes=FEATURE_BYTES)
        self._batcher, self._check_room = Batcher(Decoder(family), batch_size), check_room
        self._reading = Lock()

    def write(self, prompts: Sequence[Templated], replies: Sequence[Reply], max_tokens: int) -> Counts:
        jobs = [self._job(*pair, max_tokens) for pair in zip(prompts, replies, strict=True)]
        self._batcher.run([job for job, reply in zip(jobs, replies, strict=True) if not reply.done])
        return self._counts(jobs)

    def first_logits(self, prompts: Sequence[Templated]) -> tuple[Tensor, Counts]:
        jobs = [self._job(prompt, None, 1) for prompt in prompts]
        self._batcher.run(jobs)
        return torch.stack([job.logits for job in jobs]), self._counts(jobs)

    def _counts(self, jobs: list[Job]) -> Counts:
        return [(len(job.prompt.tokens), int((job.prompt.tokens < 0).sum())) for job in jobs]

    def _job(self, templated: Templated, reply: Reply | None, max_tokens: int) -> Job:
        with self._reading:
            prompt = self._chat.from_template(templated.text, templated.pictures)
        self._check_room(len(prompt.tokens), max_tokens)
        return Job(prompt, reply, max_tokens)


class TransformersEngine:
    """Padded batches through `generate`, one at a time. `processor` is a text-only model's tokenizer."""

    def __init__(
        self, model: Any, processor: Any, ends: list[int], picture_size: int | None, check_room: CheckRoom
    ) -> None:
        self._model, self._processor, self._ends = model, processor, ends
        self._picture_size, self._check_room = picture_size, check_room
        self._tokenizer = getattr(processor, "tokenizer", processor)
        self._tokenizer.padding_side = "left"
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        # SmolVLM2 would cut each picture into as many as 17 tiles, and 8 pictures would not fit its context.
        if hasattr(getattr(processor, "image_processor", None), "do_image_splitting"):
            processor.image_processor.do_image_splitting = False
        self._running = Lock()

    def write(self, prompts: Sequence[Templated], replies: Sequence[Reply], max_tokens: int) -> Counts:
        def steer(tokens: Tensor, scores: Tensor) -> Tensor:
            """Leave each row one token: the next of its reply, which may have been forced earlier."""
            step, only = tokens.shape[1] - inputs["input_ids"].shape[1], torch.full_like(scores, -torch.inf)
            for row, reply in enumerate(replies):
                if step == len(reply.tokens) and not reply.done:
                    allowed = reply.allowed()
                    best = int((scores[row] if allowed is None else scores[row, allowed]).argmax())
                    reply.add(best if allowed is None else int(allowed[best]))
                only[row, self._ends[0] if reply.done else reply.tokens[step]] = 0
            return only

        with self._running:
            inputs = self._inputs(prompts, max_tokens)
            self._greedy(inputs, max_tokens, logits_processor=[steer])
        return self._counts(inputs)

    def first_logits(self, prompts: Sequence[Templated]) -> tuple[Tensor, Counts]:
        with self._running:
            inputs = self._inputs(prompts, 1)
            outputs = self._greedy(inputs, 1, output_logits=True, return_dict_in_generate=True)
        return outputs.logits[0], self._counts(inputs)

    def _counts(self, inputs: Any) -> Counts:
        slots = inputs["input_ids"] == (getattr(self._model.config, "image_token_id", None) or -1)
        return list(zip(inputs["attention_mask"].sum(1).tolist(), slots.sum(1).tolist(), strict=True))

    def _inputs(self, prompts: Sequence[Templated], max_tokens: int) -> Any:
        texts, start = [prompt.text for prompt in prompts], self._tokenizer.bos_token
        sees = self._processor is not self._tokenizer
        # As `apply_chat_template` decides it.
        options: dict[str, Any] = {"add_special_tokens": sees and not (start and texts[0].startswith(start))}
        if any(prompt.pictures for prompt in prompts):
            options["images"] = [
                [scaled_down(p, self._picture_size) for p in one.pictures] for one in prompts
            ]
        inputs = self._processor(text=texts, padding=True, return_tensors="pt", **options)
        self._check_room(inputs["input_ids"].shape[1], max_tokens)
        return (inputs.to(self._model.dtype) if sees else inputs).to(self._model.device)

    @torch.no_grad()
    def _greedy(self, inputs: Any, max_tokens: int, **options: Any) -> Any:
        return self._model.generate(
            **inputs,
            max_new_tokens=max_tokens,
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,  # some models ship one, and it would count the padding
            eos_token_id=self._ends,
            pad_token_id=self._tokenizer.pad_token_id,
            **options,
        )
