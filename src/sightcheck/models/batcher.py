"""Greedy replies for any number of threads. All that is under way shares each pass through the model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Condition

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear, scaled_dot_product_attention

from sightcheck.core.errors import SampleError
from sightcheck.models.chat import Prompt
from sightcheck.models.decoder import Decoder
from sightcheck.models.prefix_cache import PrefixCache
from sightcheck.models.replies import Reply
from sightcheck.models.token_tree import shared_length

PREFIX_BYTES = 2 << 30
WORTH_WAITING = 16  # tokens that another prompt is about to read
FEW_TOKENS = 2048  # when no more are allowed, only their logits are computed


@dataclass(eq=False)
class Job:
    prompt: Prompt
    reply: Reply | None  # without one, the job ends with `logits`
    max_tokens: int
    logits: Tensor = field(init=False)  # of the first token after the prompt
    finished: bool = False
    error: BaseException | None = None


@dataclass(eq=False)
class _Row:
    job: Job
    states: Tensor  # layers x keys and values x heads x tokens x head size
    read: int  # tokens that have states

    @property
    def in_prompt(self) -> bool:
        return self.read < len(self.job.prompt.tokens)

    @property
    def written(self) -> Prompt:
        return self.job.prompt.then(self.job.reply.tokens) if self.job.reply else self.job.prompt


class Batcher:
    """It has no thread of its own: one of the callers that wait runs the next pass."""

    def __init__(self, decoder: Decoder, most_rows: int) -> None:
        self._decoder, self._most_rows = decoder, most_rows
        self._prefixes = PrefixCache(PREFIX_BYTES)
        self._chunk = 256 if decoder.device.type == "cpu" else 1024  # of a row's tokens in a pass
        self._turn, self._running = Condition(), False
        self._waiting: list[Job] = []
        self._rows: list[_Row] = []

    def run(self, jobs: Sequence[Job]) -> None:
        def ended() -> bool:
            return all(job.finished for job in jobs) or any(job.error for job in jobs)

        with self._turn:
            self._waiting += jobs
        try:
            while True:
                with self._turn:
                    self._turn.wait_for(lambda: ended() or not self._running)
                    if ended():
                        break
                    self._running = True
                self._take_turn()
        finally:
            for job in jobs:
                job.finished = True  # nobody waits for them any longer
        if error := next((job.error for job in jobs if job.error), None):
            raise error

    def _take_turn(self) -> None:
        try:
            with torch.inference_mode():
                self._admit()
                if self._rows:
                    self._pass()
        except Exception as error:
            for row in self._rows:
                row.job.error, row.job.finished = error, True
            self._prefixes.clear()  # memory is the likeliest cause
        finally:
            with self._turn:
                self._rows = [row for row in self._rows if not row.job.finished]
                self._running = False
                self._turn.notify_all()

    def _admit(self) -> None:
        with self._turn:
            self._waiting = [job for job in self._waiting if not job.finished]
            waiting = [job for job in self._waiting if all(job is not row.job for row in self._rows)]
        for job in waiting:
            if len(self._rows) >= self._most_rows:
                return
            tokens = job.prompt.tokens[:-1]  # the last is run for its logits
            coming = [shared_length(row.job.prompt.tokens, tokens) for row in self._rows if row.in_prompt]
            if max(coming, default=0) >= self._prefixes.known(tokens) + WORTH_WAITING:
                continue
            self._rows.append(row := _Row(job, torch.empty(0), 0))  # first, so that it gets any error
            row.states = self._room(len(job.prompt.tokens) + job.max_tokens)
            row.read = self._prefixes.recall(tokens, row.states)

    def _room(self, tokens: int) -> Tensor:
        layers = self._decoder.family.language_model.layers
        size = layers[0].self_attn.head_dim
        heads = layers[0].self_attn.k_proj.out_features // size
        return self._decoder.output_weights.new_empty(len(layers), 2, heads, tokens, size)

    def _pass(self) -> None:
        rows, device = self._rows, self._decoder.device
        written = [row.written for row in rows]
        spans = [
            slice(row.read, min(row.read + self._chunk, len(text.tokens)))
            for row, text in zip(rows, written, strict=True)
        ]
        pieces = list(zip(written, spans, strict=True))
        tokens = np.concatenate([text.tokens[span] for text, span in pieces])
        positions = np.concatenate([text.positions[:, span] for text, span in pieces], axis=1)
        features = [part for text, span in pieces for part in text.features(span)]
        attention = _Attention([row.states for row in rows], spans)
        hidden = self._decoder.extend(
            torch.from_numpy(tokens).to(device), torch.from_numpy(positions).to(device), features, attention
        )
        due = []
        for row, (text, span), states in zip(rows, pieces, hidden.split(attention.counts), strict=True):
            was_in_prompt, row.read = row.in_prompt, span.stop
            if was_in_prompt:
                self._prefixes.keep(text.tokens[: row.read], row.states)
            if row.read == len(text.tokens):
                due.append((row, states[-1]))
        self._choose(due)

    def _choose(self, due: list[tuple[_Row, Tensor]]) -> None:
        weights, wide = self._decoder.output_weights, []
        for row, state in due:
            allowed = row.job.reply.allowed() if row.job.reply else None
            among = None if allowed is None else torch.from_numpy(allowed).to(weights.device)
            if among is not None and len(among) <= FEW_TOKENS:
                self._add(row, among[linear(state, weights[among]).argmax()])
            else:
                wide.append((row, state, among))
        if not wide:
            return
        all_logits = linear(torch.stack([state for _, state, _ in wide]), weights)
        for (row, _, among), logits in zip(wide, all_logits, strict=True):
            if row.job.reply:
                self._add(row, logits.argmax() if among is None else among[logits[among].argmax()])
            else:
                row.job.logits, row.job.finished = logits, True

    def _add(self, row: _Row, token: Tensor) -> None:
        assert row.job.reply
        try:
            row.job.reply.add(int(token))
        except SampleError as error:  # its schema's fault, so the other rows go on
            row.job.error, row.job.finished = error, True
            return
        if row.job.reply.done:
            # The next turn of a conversation starts with this reply.
            self._prefixes.keep(row.written.tokens[: row.read], row.states)
            row.job.finished = True


class _Attention:
    """Each row's new tokens attend to that row's own past, so nothing is padded."""

    def __init__(self, states: Sequence[Tensor], spans: Sequence[slice]) -> None:
        self._states, self._spans = states, spans
        self.counts = [span.stop - span.start for span in spans]
        self._masks: dict[int, Tensor] = {}

    def __call__(self, layer: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        # The query heads that share a key head go in as one, so that its keys are read once.
        grouped = queries.unflatten(1, (keys.shape[1], -1)).transpose(0, 1).split(self.counts, dim=1)
        new = torch.stack([keys, values]).transpose(1, 2).split(self.counts, dim=2)
        mixed = []
        for row, (states, span, asking) in enumerate(zip(self._states, self._spans, grouped, strict=True)):
            states[layer, :, :, span] = new[row]
            _, count, group, _ = asking.shape
            if count > 1 and row not in self._masks:
                mask = asking.new_full((count, span.stop), -torch.inf).triu(span.start + 1)
                self._masks[row] = mask.repeat_interleave(group, dim=0)
            offered, carried = states[layer, :, None, :, : span.stop]
            mix = scaled_dot_product_attention(
                asking.flatten(1, 2)[None], offered, carried, self._masks.get(row)
            )
            mixed.append(mix[0].unflatten(1, (count, group)))
        return torch.cat(mixed, dim=1).transpose(0, 1).flatten(1, 2)
