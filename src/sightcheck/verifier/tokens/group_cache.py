"""Keys and values for decoding groups of answers, where a group holds its prompt once."""

import torch
from torch import Tensor
from torch.nn.functional import pad, scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

from sightcheck.models.decoder import Decoder
from sightcheck.models.token_tree import TokenTree
from sightcheck.verifier.tokens.cuda_graph import Replay

FIRST_WINDOW = 512


class GroupCache:
    """One preallocated row of slots a group: its prompt, then each step's new tokens side by side.

    A branch is the answers of a group that are the same so far. It sees the slots of its own past.
    """

    def __init__(self, decoder: Decoder, tree: TokenTree, size: int, steps: int) -> None:
        paths = [torch.from_numpy(path) for path in tree.paths]
        nodes = pad_sequence(paths, batch_first=True, padding_value=-1).to(decoder.device)
        self._decoder, self._size = decoder, size
        self._prompt_nodes = nodes.clamp(min=0)
        self._capacity = nodes.shape[1] + size * steps
        self._keys: dict[int, Tensor] = {}
        self._values: dict[int, Tensor] = {}
        self._visible = nodes >= 0  # branches x slots in use

    def remember(self, layer: int, keys: Tensor, values: Tensor) -> None:
        """Take a layer's states of the prompts' tree."""
        groups, length = self._prompt_nodes.shape
        for store, states in ((self._keys, keys), (self._values, values)):
            store[layer] = self._allocate(states, groups, states.shape[1], self._capacity, states.shape[2])
            store[layer][:, :, :length] = states[self._prompt_nodes].transpose(1, 2)

    def step(self, groups: Tensor, parents: Tensor, tokens: Tensor, positions: Tensor) -> Tensor:
        """The last hidden state of each branch's new token.

        Each branch has a group, in ascending order, and a parent among the last step's.
        """
        slots, bias = self._advance(groups, parents)

        def attend(layer: int, *states: Tensor) -> Tensor:
            return self._gather(self._attend(slots, bias, layer, *map(self._spread, states)))

        return self._decoder.step(tokens, positions, attend)

    def _allocate(self, like: Tensor, *shape: int) -> Tensor:
        return like.new_empty(shape)

    def _advance(self, groups: Tensor, parents: Tensor, width: int | None = None) -> tuple[Tensor, Tensor]:
        """Give each branch a lane. Return the lanes' new slots, and the bias of their queries."""
        self._groups = groups
        self._lanes = torch.arange(len(groups), device=groups.device) - torch.searchsorted(groups, groups)
        self._width = width or int(self._lanes.max()) + 1
        self._full = len(groups) == len(self._prompt_nodes) * self._width
        lanes = torch.arange(self._width, device=groups.device)
        slots = self._visible.shape[1] + lanes
        self._visible = torch.cat([self._visible[parents], self._lanes[:, None] == lanes], dim=1)
        # An idle lane sees everything: a row that sees nothing would give NaN.
        mask = ~self._spread(~self._visible)
        sharing = self._decoder.queries_per_key
        return slots, mask.to(self._keys[0].dtype).log().repeat_interleave(sharing, dim=1)[:, None]

    def _attend(self, slots: Tensor, bias: Tensor, layer: int, *states: Tensor) -> Tensor:
        """`states` are the queries, keys and values, each groups x lanes x heads x head size."""
        queries, *new = states
        keys, values = (
            store[layer].index_copy_(2, slots, added.transpose(1, 2))[:, :, : bias.shape[-1]]
            for store, added in zip((self._keys, self._values), new, strict=True)
        )
        # All queries of a group that share a key head go in together, so the cache is read once.
        sharing = queries.shape[2] // keys.shape[1]
        stacked = queries.unflatten(2, (-1, sharing)).transpose(1, 2).flatten(2, 3)
        mixed = scaled_dot_product_attention(stacked, keys, values, bias)
        return mixed.unflatten(2, (-1, sharing)).transpose(1, 2).flatten(2, 3)

    def _spread(self, rows: Tensor) -> Tensor:
        """From one row a branch to groups x lanes, with zeros in the idle lanes."""
        if self._full:
            return rows.unflatten(0, (-1, self._width))
        spread = rows.new_zeros(len(self._prompt_nodes), self._width, *rows.shape[1:])
        spread[self._groups, self._lanes] = rows
        return spread

    def _gather(self, spread: Tensor) -> Tensor:
        return spread.flatten(0, 1) if self._full else spread[self._groups, self._lanes]


class GraphedGroupCache(GroupCache):
    """For a GPU, where idle rows cost less than launches. Shapes stay fixed, so that steps can be replayed.

    Every lane runs, and attends to a window of slots that doubles when it is full.
    """

    def __init__(self, decoder: Decoder, tree: TokenTree, size: int, steps: int) -> None:
        super().__init__(decoder, tree, size, steps)
        self._capacity += -self._capacity % 16  # or attention would copy the bias to align it
        self._window = FIRST_WINDOW
        self._replay = Replay()

    def step(self, groups: Tensor, parents: Tensor, tokens: Tensor, positions: Tensor) -> Tensor:
        slots, bias = self._advance(groups, parents, self._size)
        while self._window < bias.shape[-1]:
            self._window *= 2
        bias = pad(bias, (0, min(self._window, self._capacity) - bias.shape[-1]), value=-torch.inf)
        return self._gather(
            self._replay(self._every_lane, self._spread(tokens), self._spread(positions), slots, bias)
        )

    def _allocate(self, like: Tensor, *shape: int) -> Tensor:
        return like.new_zeros(shape)  # no bias hides a NaN in a slot that is still unused

    def _every_lane(self, tokens: Tensor, positions: Tensor, slots: Tensor, bias: Tensor) -> Tensor:
        def attend(layer: int, *states: Tensor) -> Tensor:
            spread = (rows.unflatten(0, tokens.shape) for rows in states)
            return self._attend(slots, bias, layer, *spread).flatten(0, 1)

        return self._decoder.step(tokens.flatten(), positions.flatten(), attend).unflatten(0, tokens.shape)
