import json

import pytest

from sightcheck.models.json_replies import written_object

QUOTING = {"sign": "</think> {a}"}


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        ('Here:\n```json\n{"a": 1}\n```\nI chose {a}.', {"a": 1}),
        ('<think>{"a": 0}?</think>{"a": 1}', {"a": 1}),
        ('<thinking>{"a": 0}?</thinking>{"a": 1}', {"a": 1}),
        ('So {"a": 0}?</think>{"a": 1}', {"a": 1}),  # the chat template opened the thought
        (json.dumps(QUOTING), QUOTING),
        (f"<think>Read it.</think>{json.dumps(QUOTING)}", QUOTING),
        ('{"a": "two\nlines \\ud83d"}', {"a": "two\nlines ?"}),
    ],
)
def test_the_object_is_found_whatever_surrounds_it_or_it_quotes(reply, meant):
    assert json.loads(written_object(reply)) == meant


@pytest.mark.parametrize("reply", ["", "7", '<think>Perhaps {"a": 0}, or', '{"a": {"b": 1}', '{"a": ' * 5000])
def test_a_draft_or_a_part_of_an_object_is_no_answer(reply):
    assert written_object(reply) == ""
