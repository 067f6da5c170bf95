"""LoRA, kept beside the model and not inside it, because the whole process shares that model."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from sightcheck.models.decoder import Project
from sightcheck.models.families.family import Family

SCALE = 2.0  # PEFT's alpha over the rank


def _adapted(module: nn.Linear, inputs: Tensor, narrow: Tensor, up: Tensor) -> Tensor:
    return module(inputs).addmm_(narrow, up.T, alpha=SCALE)


class _Projection(torch.autograd.Function):
    """Its backward pass is written out, so that its forward pass can be skipped."""

    @staticmethod
    def forward(
        context: Any, inputs: Tensor, down: Tensor, up: Tensor, module: nn.Linear, known: Tensor | None
    ) -> Tensor:
        narrow = linear(inputs, down)
        context.save_for_backward(inputs, narrow, down, up, module.weight)
        return _adapted(module, inputs, narrow, up) if known is None else known

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs, narrow, down, up, weight = context.saved_tensors
        to_narrow = SCALE * (gradient @ up)
        to_inputs = (gradient @ weight).addmm_(to_narrow, down) if context.needs_input_grad[0] else None
        return to_inputs, to_narrow.T @ inputs, SCALE * (gradient.T @ narrow), None, None


class Adapter:
    """Covers every projection of the language model, in float32, under the names that PEFT gives them."""

    def __init__(self, family: Family, rank: int) -> None:
        self.weights: dict[str, Tensor] = {}
        self._factors: dict[nn.Linear, tuple[Tensor, Tensor]] = {}
        inside = set(family.language_model.modules())
        for name, module in family.backbone.model.named_modules():
            if isinstance(module, nn.Linear) and module in inside:
                bound = module.in_features**-0.5
                down = torch.empty(rank, module.in_features).uniform_(-bound, bound)
                up = torch.zeros(module.out_features, rank)
                down, up = (factor.to(module.weight.device).requires_grad_() for factor in (down, up))
                self._factors[module] = down, up
                self.weights |= {f"{name}.lora_A.weight": down, f"{name}.lora_B.weight": up}
        self._dtype = family.backbone.model.dtype
        self._merged: dict[nn.Linear, Tensor] = {}
        self._merged_from = torch.zeros(0)

    def project(self, module: nn.Linear, inputs: Tensor, known: Tensor | None = None) -> Tensor:
        """`known` is the result, where the caller has it and needs only its gradient."""
        down, up = (factor.to(inputs.dtype) for factor in self._factors[module])
        return _Projection.apply(inputs, down, up, module, known)

    @torch.no_grad()
    def snapshot(self) -> Tensor:
        """All the weights in one row, to tell later whether they have changed."""
        return torch.cat([weight.flatten() for weight in self.weights.values()])

    @torch.no_grad()
    def for_decoding(self) -> Project:
        """The same function, faster and with no gradient. It holds until the weights next change."""
        if self._dtype != torch.float32:
            # Rounding a merged weight to bfloat16 loses small updates: sampler and trainer would disagree.
            downs, ups = (
                {module: pair[side].to(self._dtype) for module, pair in self._factors.items()}
                for side in (0, 1)
            )
            return lambda module, inputs: _adapted(module, inputs, linear(inputs, downs[module]), ups[module])
        current = self.snapshot()
        if not self._merged or not torch.equal(current, self._merged_from):
            self._merged_from = current
            for module, (down, up) in self._factors.items():
                self._merged[module] = torch.addmm(
                    module.weight, up, down, alpha=SCALE, out=self._merged.get(module)
                )
        return lambda module, inputs: linear(inputs, self._merged[module], module.bias)
