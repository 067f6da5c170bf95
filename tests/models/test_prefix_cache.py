import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from sightcheck.models.prefix_cache import BLOCK, PrefixCache
from sightcheck.models.token_tree import shared_length

RUNS = st.lists(st.tuples(st.integers(0, 1), st.sampled_from([1, 30, BLOCK])), min_size=1, max_size=5)
PROMPTS = st.lists(RUNS.map(lambda runs: np.repeat(*np.array(runs).T)), min_size=1, max_size=8)


def states_of(tokens):
    """As a model's, each depends on all the tokens before it."""
    return torch.from_numpy(np.cumsum(tokens * np.arange(1, len(tokens) + 1)))[:, None]


@settings(max_examples=60)
@given(PROMPTS, st.sampled_from([0, 8 * 100, 1 << 20]))
def test_it_gives_the_true_states_of_the_longest_known_beginning_within_its_size(prompts, most_bytes):
    cache = PrefixCache(most_bytes)
    for index, tokens in enumerate(prompts):
        found = torch.full((len(tokens), 1), -1)
        count = cache.recall(tokens, found)
        assert count == cache.known(tokens) and found[:count].equal(states_of(tokens)[:count])
        if most_bytes == 1 << 20:
            assert count == max((shared_length(tokens, past) for past in prompts[:index]), default=0)
        cache.keep(tokens, states_of(tokens))
        assert cache.bytes <= most_bytes


def test_a_beginning_in_use_outlasts_the_endings_that_follow_it():
    cache = PrefixCache(8 * 3 * BLOCK)
    prompts = [np.repeat([0, ending], [2 * BLOCK, BLOCK]) for ending in (1, 2, 3)]
    for tokens in prompts:
        cache.keep(tokens, states_of(tokens))
    assert [cache.known(tokens) // BLOCK for tokens in prompts] == [2, 2, 3]
