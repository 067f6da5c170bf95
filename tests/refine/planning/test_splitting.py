import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sightcheck.refine.planning.evidence import want_of
from sightcheck.refine.planning.splitting import split
from sightcheck.refine.planning.wants import Thing, Want
from sightcheck.refine.run import MAX_CLAIMS
from sightcheck.refine.world.english import read_prompt


def there_is(*things):
    return [f"There is {thing} in the picture." for thing in things]


@pytest.mark.parametrize(
    ("prompt", "claims"),
    [
        ("a photo of a man without a hat, 4k, highly detailed", there_is("a man", "no hat")),
        ("A beautiful, realistic photo of an orange", there_is("an orange")),
        ("no cats, dogs or birds", there_is("no cat", "no dog", "no bird")),
        ("There isn\u2019t a cat. You won't find any wine glasses.", there_is("no cat", "no wine glass")),
        ("Draw three buses.", [*there_is("a bus"), "There are exactly three buses."]),
        ("1. a cat\r\n2. a dog\n- a hen\nan owl", there_is("a cat", "a dog", "a hen", "an owl")),
        ("a red\ncup and\na dog", there_is("a red cup", "a dog")),
        ("a cup in the upper-right corner", [*there_is("a cup"), "There is a cup at the top right."]),
        ("A dog. The dog is brown.", [*there_is("a dog"), "The dog is brown."]),
        ("a cat sitting under a table", [*there_is("a cat", "a table"), "The cat is below the table."]),
        ("two cats, a black cat", [*there_is("a cat", "a black cat"), "There are at least two cats."]),
        ("Draw me a cup on a plain background please", there_is("a cup")),
        ("a red and a blue cup", [*there_is("a blue cup"), "A red and a blue cup."]),
        ("no circle, square or star", there_is("no circle", "no square", "no star")),
        ("a cup and a dog wearing a hat", [*there_is("a cup"), "A cup and a dog wearing a hat."]),
    ],
)
def test_plain_english_becomes_claims_in_the_trained_forms(prompt, claims):
    assert split(prompt) == claims


@pytest.mark.parametrize(
    "prompt",
    [
        "A cat or a dog.",
        "A small, round table.",
        "A black and white dog.",
        "A clock ticks.",
        "A big, red circle.",
        "A woman, red hair.",
        "No pets such as a cat, a dog, a fish.",
        "A man without a hat and a scarf.",
        'A sign that says "Stop. Go, now".',
        "Dr. Who next to a red box.",
        "masterpiece",
    ],
)
def test_what_the_rules_cannot_take_apart_stays_as_it_is(prompt):
    assert split(prompt) == [prompt]


@pytest.mark.parametrize(
    ("terse", "full"),
    [
        ("red circle, blue square", "a red circle and a blue square"),
        ("Circle + two stars", "a circle and two stars"),
        ("a red circle with a blue square", "a red circle and a blue square"),
        ("red circle above blue square, no stars", "a red circle above a blue square, no stars"),
        ("green star and nothing else", "a green star and nothing else"),
        ("Make me a red cross please", "a red cross"),
    ],
)
def test_the_rules_and_the_painter_read_terse_shapes_as_the_full_wording(terse, full):
    assert split(terse) == split(full)
    assert read_prompt(terse) == read_prompt(full)


def test_nothing_else_makes_counts_exact_and_adds_totals():
    claims = split("A red cup on the left, a red cup on the right and two blue cups. Nothing else.")
    assert [claim for claim in claims if "exactly" in claim] == [
        "There are exactly two blue cups.",
        "There are exactly two red cups.",
        "There are exactly four cups.",
        "There are exactly two red objects.",
        "There are exactly two blue objects.",
    ]


def test_nothing_else_is_left_to_the_verifier_when_a_thing_was_not_understood():
    prompt = "A cup. A dog wearing a hat. Nothing else."
    assert split(prompt) == [*there_is("a cup"), "A dog wearing a hat.", prompt]


def test_geneval_gives_exactly_its_objects_colours_counts_and_positions(shared_data):
    lines = (shared_data / "geneval/evaluation_metadata.jsonl").read_text().splitlines()
    assert len(lines) == 553
    for row in map(json.loads, lines):
        things = [Thing(one["class"], one.get("color")) for one in row["include"]]
        expected = {Want("present", thing) for thing in things}
        for thing, one in zip(things, row["include"], strict=True):
            if one["count"] > 1:
                expected.add(Want("count", thing, one["count"]))
            if "position" in one:
                relation, other = one["position"]
                expected.add(Want("relation", thing, relation=relation, landmark=things[other]))
        assert set(map(want_of, split(row["prompt"]))) == expected, row["prompt"]


def test_corebench_loses_no_word_and_never_asks_for_what_it_forbids(shared_data):
    framing = {"while", "certainly", "however", "this", "visible", "are", "sight"}

    def stems(text):
        return {word[:3] for word in re.findall(r"[a-z']{3,}", text.lower()) if word not in framing}

    for row in json.loads((shared_data / "corebench/C-MI.json").read_text()).values():
        claims = split(row["Prompt"])
        assert 1 < len(claims) <= MAX_CLAIMS
        assert not stems(row["Prompt"]) - stems(" ".join(claims))
        forbidden = [one["question"] for one in row["Checklist"] if "instance_neg" in one["tags"]]
        for want in map(want_of, claims):
            named = re.compile(rf"\b(no|any) {re.escape(want.thing.noun())}s? in the image")
            assert want.kind != "present" or not any(map(named.search, forbidden))


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*"a no the two red cat and or above is only 0".split(), *',.\n"\u732b'])))  # noqa: SIM905
def test_any_prompt_gives_claims_that_can_be_read_back(words):
    prompt = " ".join(["cup", *words])
    claims = split(prompt)
    assert claims and all(want_of(claim).claim == claim for claim in claims)


@pytest.mark.parametrize("marks", ['""', "\u201c\u201d"])
def test_quotation_marks_around_a_whole_prompt_change_nothing(marks):
    prompt = "A red circle and two blue squares."
    assert split(marks[0] + prompt + marks[1]) == split(prompt)
