"""The first layers of SmolVLM's vision tower, run straight from its files.

They are all that the head policy sees through. transformers takes five times as long to import them and to
load the rest of the model, and gives the same numbers.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

import torch
from pydantic import BaseModel, ValidationError
from torch import Tensor
from torch.nn.functional import conv2d, gelu, layer_norm, linear, scaled_dot_product_attention

from sightcheck.core.errors import InputError
from sightcheck.models.backbone import ModelFiles


class _VisionConfig(BaseModel):
    """With transformers' defaults, since config.json may leave those out."""

    hidden_size: int = 1152
    num_hidden_layers: int = 12
    num_attention_heads: int = 16
    patch_size: int = 32
    layer_norm_eps: float = 1e-6
    hidden_act: Literal["gelu_pytorch_tanh"] = "gelu_pytorch_tanh"


class _Config(BaseModel):
    model_type: Literal["idefics3", "smolvlm"]
    vision_config: _VisionConfig


class Tower:
    def __init__(self, files: ModelFiles, depth: int) -> None:
        try:
            self.config = _Config.model_validate_json(
                (files.folder / "config.json").read_bytes()
            ).vision_config
        except (OSError, ValidationError):
            raise InputError(
                f"{files.pinned.name}: the head policy needs SmolVLM, and config.json does not describe one. "
                "For another model, set policy.kind=tokens."
            ) from None
        self._files, self._depth = files, depth

    @torch.no_grad()
    def states(self, pixels: Tensor) -> Iterator[Tensor]:
        """Of square pictures: the embedded patches, then what each layer makes of them."""
        patches = conv2d(pixels, *self._pair("embeddings.patch_embedding"), stride=self.config.patch_size)
        yield (hidden := patches.flatten(2).mT + self._places(patches.shape[-1]))
        for number in range(self._depth):
            yield (hidden := self._layer(f"encoder.layers.{number}", hidden))

    def _places(self, side: int) -> Tensor:
        """Each patch takes the embedding of the trained grid's cell in which its corner lies."""
        table = self._weights["embeddings.position_embedding.weight"]
        trained = round(len(table) ** 0.5)
        # In float32, as in transformers, so that a corner on a cell's edge falls to the same side.
        corners = torch.arange(side) * torch.tensor(side).reciprocal()
        cells = torch.bucketize(corners, torch.arange(1 / trained, 1, 1 / trained), right=True)
        return table[(trained * cells[:, None] + cells).flatten()]

    def _layer(self, name: str, hidden: Tensor) -> Tensor:
        def normalised(part: str, states: Tensor) -> Tensor:
            scale, shift = self._pair(f"{name}.{part}")
            return layer_norm(states, scale.shape, scale, shift, self.config.layer_norm_eps)

        def through(part: str, states: Tensor) -> Tensor:
            return linear(states, *self._pair(f"{name}.{part}"))

        normed, heads = normalised("layer_norm1", hidden), self.config.num_attention_heads
        queries, keys, values = (
            through(f"self_attn.{part}_proj", normed).unflatten(2, (heads, -1)).transpose(1, 2)
            for part in "qkv"
        )
        mixed = scaled_dot_product_attention(queries, keys, values).transpose(1, 2).flatten(2)
        hidden = hidden + through("self_attn.out_proj", mixed)
        widened = gelu(through("mlp.fc1", normalised("layer_norm2", hidden)), approximate="tanh")
        return hidden + through("mlp.fc2", widened)

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    @cached_property
    def _weights(self) -> dict[str, Tensor]:
        """Read for the first picture whose features are not cached."""
        parts = ["embeddings.", *(f"encoder.layers.{number}." for number in range(self._depth))]
        return {
            part + name: tensor.to(self._files.device, self._files.dtype, copy=True)
            for part in parts
            for name, tensor in self._files.tensors(f"model.vision_model.{part}").items()
        }
