from dataclasses import replace

import pytest
import torch

from sightcheck.core.errors import InputError
from sightcheck.core.regions import Box, Point, matched_score
from sightcheck.core.samples import Question
from sightcheck.core.sections.policy import PolicyParams
from sightcheck.verifier.policies import make_policy


def new_head(squares, **settings):
    params = PolicyParams(**{"picture_size": 64, "max_regions": 3, "head": {"width": 16}} | settings)
    policy = make_policy(squares.params.model, params, squares.cache, seed=0)
    policy.start(squares.train)
    return policy


def mixed_questions(squares):
    first, second = squares.train[0].images[0], squares.train[2].images[0]
    return [
        Question((first,), "The square is red."),
        Question((first, second), "Both pictures show a square, and neither is blue."),
        Question((second,), "Blue.", given_false=True),
    ]


def test_sampler_and_trainer_agree_on_log_probabilities(squares):
    policy = new_head(squares)
    groups = policy.sample(mixed_questions(squares), 16, torch.Generator().manual_seed(0))
    rollouts = [rollout for group in groups for rollout in group.rollouts]

    assert {len(rollout.answer.regions) for rollout in rollouts} == {0, 1, 2, 3}
    sampled = torch.cat([rollout.log_probs for rollout in rollouts])
    torch.testing.assert_close(policy.log_probs(groups), sampled)


def test_a_given_verdict_is_no_action_and_always_gets_a_region(squares):
    [group] = new_head(squares).sample(mixed_questions(squares)[2:], 32, torch.Generator().manual_seed(0))

    for rollout in group.rollouts:
        assert rollout.answer.ok is False
        assert len(rollout.answer.regions) >= 1
        assert len(rollout.actions) == 1 + len(rollout.answer.regions)  # their number, then each one


def test_an_answer_does_not_depend_on_the_others_in_its_batch(squares):
    policy, questions = new_head(squares), mixed_questions(squares)

    alone = [policy.answer([question])[0].log_odds for question in questions]
    assert [answer.log_odds for answer in policy.answer(questions)] == pytest.approx(alone, abs=1e-4)


def test_it_learns_to_box_errors_in_two_pictures(squares):
    first, second = squares.train[1], squares.train[5]
    boxes = (first.boxes[0], replace(second.boxes[0], picture=1))
    sample = replace(first, images=first.images + second.images, boxes=boxes, subject=())
    policy = new_head(squares)
    optimiser = torch.optim.Adam(policy.network.parameters(), lr=2e-3)
    for _ in range(80):
        optimiser.zero_grad()
        policy.supervised_loss([sample]).backward()
        optimiser.step()

    [answer] = policy.answer([sample.question])
    assert answer.ok is False
    assert matched_score(answer.regions, boxes) > 0.6


def test_true_counts_alone_teach_which_number_is_which(squares):
    boxes = [Box(x / 4, y / 2, x / 4 + 0.2, y / 2 + 0.4) for x in range(3) for y in range(2)]
    true = replace(squares.train[0], label=True, boxes=(), kind="count")
    samples = [
        replace(true, claim=f"There are {word} squares.", subject=tuple(boxes[:number]))
        for number, word in ((4, "four"), (5, "five"), (6, "six"))
    ]
    policy = new_head(squares, head={"width": 16, "stray_words": 0})
    optimiser = torch.optim.Adam(policy.network.parameters(), lr=3e-3)
    for _ in range(60):
        optimiser.zero_grad()
        policy.supervised_loss(samples).backward()
        optimiser.step()

    reading = policy.network(policy._inputs([sample.question for sample in samples]))
    assert (reading.tallies.argmax(dim=1) + 1).tolist() == [4, 5, 6]


@pytest.mark.parametrize(("region", "kind"), [("box", Box), ("point", Point)])
def test_regions_are_of_the_chosen_kind_and_inside_the_picture(squares, region, kind):
    groups = new_head(squares, region=region).sample(mixed_questions(squares), 8, torch.Generator())
    regions = [region for group in groups for rollout in group.rollouts for region in rollout.answer.regions]

    assert {type(region) for region in regions} == {kind}
    assert all(0 <= value <= 1 for region in regions for value in region.coordinates)


def test_a_layer_that_the_model_lacks_is_named(squares):
    with pytest.raises(InputError, match=r"vision_layers is \[40\].* 0 to 12"):
        new_head(squares, head={"vision_layers": [40]})
