import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sightcheck.inspection.actions import MOST_CITATIONS, Legal
from sightcheck.inspection.steps import read_step

NAMES = list("abcdefg")
LEGAL = Legal((9, 0), "full", move=["a"], compare=NAMES, reason=NAMES, cite=NAMES[:-1], most_compared=2)


def response(**fields):
    return json.dumps(
        {"step": {"action": "RESPOND", "answer": "Yes.", "citations": ["a"], "rating": 9} | fields}
    )


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("Let me look.", "no JSON object"),
        ('{"a": ' * 5000, "no JSON object"),
        ('{"step": ["MOVE"]}', "none of the formats"),
        ('{"action": "FLY", "photo": "a"}', "none of the formats"),
        ('{"action": "MOVE", "photo": "b"}', "MOVE cannot name b"),
        ('{"action": "REASON"}', "names no photo"),
        ('{"action": "COMPARE", "photos": ["a", "b", "c"]}', "at most 2"),
        (response(rating=5), "5 is not legal"),
        (response(answer=None), "no answer"),
    ],
)
def test_an_illegal_reply_is_refused_with_its_cause(reply, fault):
    step = read_step(reply, LEGAL)
    assert step.action is None and fault in step.fault


def test_a_reply_is_read_inside_a_fence_after_thoughts_and_without_its_wrapper():
    reply = '<think>{a or b?}</think>Here:\n```json\n{"action": "MOVE", "photo": "a"}\n```'
    step = read_step(reply, LEGAL)
    assert (step.action, step.photos, step.fault) == ("MOVE", ["a"], None)


@pytest.mark.parametrize(("written", "rating"), [(0, 0), ("0", 0), (9.0, 9), (None, None), ("N", None)])
def test_zero_is_a_rating_and_n_is_none(written, rating):
    step = read_step(response(rating=written), LEGAL)
    assert (step.action, step.rating) == ("RESPOND", rating)


def test_comparing_a_photo_with_itself_is_a_look_at_one():
    step = read_step('{"action": "COMPARE", "photos": ["a", "a"]}', LEGAL)
    assert (step.action, step.photos) == ("REASON", ["a"])


@given(st.lists(st.sampled_from(NAMES) | st.text()))
def test_no_citation_survives_that_was_not_shown(cited):
    step = read_step(response(citations=cited), LEGAL)
    assert step.photos == [name for name in dict.fromkeys(cited) if name in LEGAL.cite][:MOST_CITATIONS]
    assert len(step.invented) == len(set(cited) - set(LEGAL.cite))
