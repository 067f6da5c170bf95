"""A local model's reply while it is being written."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np


class Reply(Protocol):
    tokens: list[int]

    @property
    def done(self) -> bool: ...

    @property
    def cut_off(self) -> bool: ...

    @property
    def text(self) -> str: ...

    def allowed(self) -> np.ndarray | None:
        """The tokens that may come next, or None for all."""

    def add(self, token: int) -> None:
        """Offer the model's choice. `tokens` may gain another in its place, or several."""


@dataclass
class FreeReply:
    tokenizer: Any
    ends: Collection[int]
    max_tokens: int
    tokens: list[int] = field(default_factory=list)

    @property
    def done(self) -> bool:
        return not self.cut_off or len(self.tokens) >= self.max_tokens

    @property
    def cut_off(self) -> bool:
        return not self.tokens or self.tokens[-1] not in self.ends

    @property
    def text(self) -> str:
        spoken = self.tokens if self.cut_off else self.tokens[:-1]
        return str(self.tokenizer.decode(spoken, skip_special_tokens=True))

    def allowed(self) -> None:
        return None

    def add(self, token: int) -> None:
        self.tokens.append(token)
