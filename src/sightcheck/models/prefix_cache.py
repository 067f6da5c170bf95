"""Keys and values of prompts that were read before, so that a new prompt pays only for what is new."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from torch import Tensor

from sightcheck.models.token_tree import shared_length

BLOCK = 64  # tokens


@dataclass(eq=False)
class _Block:
    tokens: np.ndarray  # fewer than BLOCK only where nothing follows
    states: Tensor
    following: list["_Block"] = field(default_factory=list)


class PrefixCache:
    """A tree of blocks, in which a shared beginning is held once. States are ... x tokens x head size."""

    def __init__(self, most_bytes: int) -> None:
        self.bytes, self._most_bytes = 0, most_bytes
        self._first: list[_Block] = []
        # Each block with the list that holds it, the longest unused first. None outlives its parent.
        self._by_use: OrderedDict[_Block, list[_Block]] = OrderedDict()

    def known(self, tokens: np.ndarray) -> int:
        """How many of the first tokens have states here."""
        return sum(shared for _, shared in self._path(tokens))

    def recall(self, tokens: np.ndarray, states: Tensor) -> int:
        """Copy what is known into `states`, and say how many tokens that is."""
        count = 0
        for block, shared in self._path(tokens):
            states[..., count : count + shared, :] = block.states[..., :shared, :]
            count += shared
        return count

    def keep(self, tokens: np.ndarray, states: Tensor) -> None:
        path, siblings = [], self._first
        for start in range(0, len(tokens), BLOCK):
            piece = tokens[start : start + BLOCK]
            block, shared = _closest(siblings, piece)
            if block is None or shared < len(piece):
                if block and shared == len(block.tokens):
                    self._drop(block)  # the new one starts with all of it
                block = _Block(piece.copy(), states[..., start : start + len(piece), :].clone())
                siblings.append(block)
                self._by_use[block] = siblings
                self.bytes += block.states.nbytes
            path.append(block)
            siblings = block.following
        for block in reversed(path):
            self._by_use.move_to_end(block)
        while self.bytes > self._most_bytes:
            self._drop(next(iter(self._by_use)))

    def clear(self) -> None:
        for block in list(self._by_use):
            self._drop(block)

    def _drop(self, block: _Block) -> None:
        self._by_use.pop(block).remove(block)
        self.bytes -= block.states.nbytes

    def _path(self, tokens: np.ndarray) -> Iterator[tuple[_Block, int]]:
        siblings = self._first
        for start in range(0, len(tokens), BLOCK):
            block, shared = _closest(siblings, tokens[start : start + BLOCK])
            if block:
                yield block, shared
            if not block or shared < BLOCK:
                return
            siblings = block.following


def _closest(blocks: list[_Block], tokens: np.ndarray) -> tuple[_Block | None, int]:
    matches = ((block, shared_length(block.tokens, tokens)) for block in blocks)
    return max(matches, key=lambda match: match[1], default=(None, 0))
