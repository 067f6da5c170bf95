"""The language model's forward pass, over flat tokens with no padding, and without changing the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import rms_norm
from torch.utils.checkpoint import checkpoint

from sightcheck.models.chat import Shown
from sightcheck.models.families.family import Family
from sightcheck.models.token_tree import TokenTree, TreeAttention

Project = Callable[[nn.Linear, Tensor], Tensor]
Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]  # of a layer's number, queries, keys and values
Remember = Callable[[int, Tensor, Tensor], None]  # a layer's number, keys and values


@dataclass(frozen=True)
class Decoder:
    family: Family
    project: Project = nn.Linear.forward  # an adapter comes in here, so the shared model stays as it is
    checkpointing: bool = False

    @property
    def device(self) -> torch.device:
        return self.family.backbone.model.device

    @property
    def on_gpu(self) -> bool:
        return self.device.type == "cuda"

    @property
    def queries_per_key(self) -> int:
        """Query heads that share one head of keys and values."""
        return self.family.language_model.layers[0].self_attn.num_key_value_groups

    @property
    def output_weights(self) -> Tensor:
        """Vocabulary x width."""
        return self.family.backbone.model.lm_head.weight

    def read(self, tree: TokenTree, remember: Remember | None = None) -> Tensor:
        """The last hidden state of every node."""
        tokens = torch.from_numpy(tree.tokens).to(self.device)
        hidden = self.family.language_model.embed_tokens(tokens.clamp(min=0))
        slots = (tokens < 0).nonzero()[:, 0]
        pictures, *deeper = self._see(tree.pictures).unbind(1)
        hidden[slots] = pictures
        attention = TreeAttention(tree, self.device, hidden.dtype)

        def attend(number: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            if remember:
                remember(number, keys, values)
            return attention(queries, keys, values)

        positions = torch.from_numpy(tree.positions).to(self.device)
        return self._run(hidden, positions, attend, {n: (slots, added) for n, added in enumerate(deeper)})

    def extend(self, tokens: Tensor, positions: Tensor, features: Sequence[Tensor], attend: Attend) -> Tensor:
        """As `step`, for tokens that may be picture slots. `features` fill those: slots x depth x width."""
        hidden = self.family.language_model.embed_tokens(tokens.clamp(min=0))
        if not features:
            return self._run(hidden, positions, attend, {})
        slots = (tokens < 0).nonzero()[:, 0]
        hidden[slots], *deeper = torch.cat(list(features)).to(self.device).unbind(1)
        return self._run(hidden, positions, attend, {n: (slots, added) for n, added in enumerate(deeper)})

    def step(self, tokens: Tensor, positions: Tensor, attend: Attend) -> Tensor:
        """The last hidden state of new text tokens, whose past `attend` holds."""
        return self._run(self.family.language_model.embed_tokens(tokens), positions.expand(3, -1), attend, {})

    def _see(self, pictures: Sequence[Shown]) -> Tensor:
        """Slots x depth x width. A picture that the tree holds in several places is encoded once."""
        distinct = {picture.key: picture.features for picture in pictures}
        features = {key: self._call(encode).flatten(0, 1) for key, encode in distinct.items()}
        return torch.cat([features[picture.key] for picture in pictures]).to(self.device)

    def _call(self, run: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
        return checkpoint(run, *inputs, use_reentrant=False) if self.checkpointing else run(*inputs)

    def _run(
        self, hidden: Tensor, positions: Tensor, attend: Attend, additions: dict[int, tuple[Tensor, Tensor]]
    ) -> Tensor:
        cosines, sines = (part[0, :, None] for part in self.family.rotary(hidden, positions))
        half = sines.shape[-1] // 2
        signed_sines = torch.cat([-sines[..., :half], sines[..., half:]], dim=-1)

        def rotate(heads: Tensor) -> Tensor:
            return torch.addcmul(heads * cosines, heads.roll(half, -1), signed_sines)

        for number, layer in enumerate(self.family.language_model.layers):
            hidden = self._call(partial(self._layer, layer, rotate, partial(attend, number)), hidden)
            if number in additions:
                hidden = hidden.index_add(0, *additions[number])
        return _normalise(self.family.language_model.norm, hidden)

    def _layer(
        self,
        layer: Any,
        rotate: Callable[[Tensor], Tensor],
        attend: Callable[[Tensor, Tensor, Tensor], Tensor],
        hidden: Tensor,
    ) -> Tensor:
        attention, mlp = layer.self_attn, layer.mlp
        normed = _normalise(layer.input_layernorm, hidden)
        queries, keys, values = (
            self.project(linear, normed).unflatten(1, (-1, attention.head_dim))
            for linear in (attention.q_proj, attention.k_proj, attention.v_proj)
        )
        if hasattr(attention, "q_norm"):
            queries, keys = _normalise(attention.q_norm, queries), _normalise(attention.k_norm, keys)
        mixed = attend(rotate(queries), rotate(keys), values)
        hidden = hidden + self.project(attention.o_proj, mixed.flatten(1))
        normed = _normalise(layer.post_attention_layernorm, hidden)
        gated = mlp.act_fn(self.project(mlp.gate_proj, normed)) * self.project(mlp.up_proj, normed)
        return hidden + self.project(mlp.down_proj, gated)


def _normalise(norm: Any, states: Tensor) -> Tensor:
    """On a GPU, PyTorch's own is one kernel, where transformers' is eight."""
    if states.is_cuda:
        return rms_norm(states, norm.weight.shape, norm.weight, norm.variance_epsilon)
    return norm(states)
