"""Write answers to many questions at once. Answers that are the same so far run as one."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from sightcheck.models.chat import Chat
from sightcheck.models.decoder import Decoder
from sightcheck.models.token_tree import TokenTree
from sightcheck.verifier.tokens.group_cache import GraphedGroupCache, GroupCache
from sightcheck.verifier.tokens.parsing import END_OF_THOUGHT
from sightcheck.verifier.tokens.prompts import Prompts, Task
from sightcheck.verifier.tokens.scoring import Distribution


@dataclass(frozen=True, slots=True)
class Reply:
    tokens: tuple[int, ...] = ()  # all that follows the prompt
    offsets: tuple[int, ...] = ()  # of the tokens that were sampled, not given
    log_probs: tuple[float, ...] = ()  # of those
    log_odds: float | None = None  # of true against false, straight after the opening
    rows: tuple[int, ...] = ()  # where the prompt and all but the last token ran, for a `Tape`


@dataclass(slots=True)
class _Branch:
    """A `Reply` in the making. It grows in place, since a copy a token would keep a GPU waiting."""

    group: int
    members: list[int]  # the group's answers that share this reply
    thinking: bool
    rows: list[int]
    tokens: list[int] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    log_probs: list[float] = field(default_factory=list)
    log_odds: float | None = None
    given: tuple[int, ...] = ()  # tokens still to put in before sampling goes on

    def copy(self) -> "_Branch":
        return replace(
            self,
            rows=[*self.rows],
            tokens=[*self.tokens],
            offsets=[*self.offsets],
            log_probs=[*self.log_probs],
        )

    def reply(self) -> Reply:
        return Reply(
            tuple(self.tokens), tuple(self.offsets), tuple(self.log_probs), self.log_odds, tuple(self.rows)
        )


@dataclass(frozen=True)
class Sampler:
    decoder: Decoder
    distribution: Distribution
    chat: Chat
    prompts: Prompts
    max_new_tokens: int

    @torch.no_grad()
    def write(self, tasks: Sequence[Task], size: int, generator: torch.Generator | None) -> list[list[Reply]]:
        """`size` replies a task. With no generator, each token is the likeliest."""
        tree = TokenTree([task.prompt for task in tasks])
        steps = self.max_new_tokens + max(len(task.opening) for task in tasks)
        cache = (GraphedGroupCache if self.decoder.on_gpu else GroupCache)(self.decoder, tree, size, steps)
        hidden = self.decoder.read(tree, cache.remember)[[int(path[-1]) for path in tree.paths]]
        positions = self._tensor([task.prompt.next_position for task in tasks])
        replies = [[Reply()] * size for _ in tasks]
        branches = [
            _Branch(group, list(range(size)), self.prompts.thinking, path.tolist())
            for group, path in enumerate(tree.paths)
        ]
        rows = itertools.count(len(tree.tokens))
        for step in range(steps):
            grown = self._grow(branches, self.distribution.log_probs(hidden), tasks, generator)
            branches, parents = [], []
            for parent, branch in grown:
                if branch.tokens[-1] == self.chat.end_token or len(branch.offsets) == self.max_new_tokens:
                    for member in branch.members:
                        replies[branch.group][member] = branch.reply()
                else:
                    branch.rows.append(next(rows))
                    branches.append(branch)
                    parents.append(parent)
            if not branches:
                break
            groups = self._tensor([branch.group for branch in branches])
            tokens = self._tensor([branch.tokens[-1] for branch in branches])
            hidden = cache.step(groups, self._tensor(parents), tokens, positions[groups] + step)
        return replies

    def _grow(
        self,
        branches: list[_Branch],
        log_probs: Tensor,
        tasks: Sequence[Task],
        generator: torch.Generator | None,
    ) -> list[tuple[int, _Branch]]:
        """Each branch one token longer, split where its members drew different tokens, with its parent."""
        drawn = _draw(log_probs, max(len(branch.members) for branch in branches), generator)
        all_tokens, all_log_probs = drawn.tolist(), log_probs.gather(1, drawn).tolist()
        all_log_odds = (log_probs[:, self.prompts.true[0]] - log_probs[:, self.prompts.false[0]]).tolist()
        grown = []
        for row, branch in enumerate(branches):
            if branch.given:
                branch.tokens.append(branch.given[0])
                branch.given = branch.given[1:]
                grown.append((row, branch))
                continue
            if branch.log_odds is None and not branch.thinking:
                branch.log_odds = all_log_odds[row]
            draws = zip(all_tokens[row], all_log_probs[row], strict=True)
            members = defaultdict(list)
            for member, draw in zip(branch.members, draws, strict=False):
                members[draw].append(member)
            children = [branch, *(branch.copy() for _ in range(len(members) - 1))]
            for child, ((token, log_prob), sharing) in zip(children, members.items(), strict=True):
                child.members = sharing
                child.offsets.append(len(child.tokens))
                child.tokens.append(token)
                child.log_probs.append(log_prob)
                if child.thinking and END_OF_THOUGHT in self.chat.text(child.tokens[-len(END_OF_THOUGHT) :]):
                    child.thinking, child.given = False, tasks[child.group].opening
                grown.append((row, child))
        return grown

    def _tensor(self, numbers: list[int]) -> Tensor:
        return torch.tensor(numbers, device=self.decoder.device)


def _draw(log_probs: Tensor, count: int, generator: torch.Generator | None) -> Tensor:
    """Rows x count tokens, by inverting the cumulative distribution: one random number a token."""
    if generator is None:
        return log_probs.argmax(dim=1, keepdim=True).expand(-1, count)
    cumulative = log_probs.exp().cumsum(dim=1, dtype=torch.float64)
    # Above 0 and at most 1, so that a token of probability 0 is never drawn.
    chances = 1 - torch.rand(len(log_probs), count, generator=generator, dtype=torch.float64)
    return torch.searchsorted(cumulative, chances.to(log_probs.device) * cumulative[:, -1:])
