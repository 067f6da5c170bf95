import pytest

from sightcheck.navigation.household import same_thing
from sightcheck.navigation.planners.instructions import subgoals_of
from sightcheck.navigation.senses import Task


def outline(text):
    return [
        (s.landmark or s.room or ("door" if s.doorway else s.floors), s.bearing)
        for s in subgoals_of(Task("instruction", text))
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Turn around and exit the bedroom. Stop next to the white fridge.",
            [("door", 180), ("white fridge", None)],
        ),
        ("Leave the study and walk into the living room", [("living room", None)]),
        ("Go through the doorway on your right,\nthen go downstairs.", [("door", -90), (-1, None)]),
        ("Turn left at the piano and wait by the rug on the floor.", [("piano", None), ("rug", 90)]),
        ("Pass the sofa on your left. Veer slightly right and stop.", [("sofa", None), (0, -45)]),
        ("Walk to the mirror. Wait at the top of the stairs.", [("mirror", None)]),
        ("Please go to the kitchen.", [("kitchen", None)]),
        ("Go to the kitchen table.", [("kitchen table", None)]),
        ("सोफ़े के पास रुकें", [(0, None)]),
    ],
)
def test_an_instruction_becomes_subgoals_in_order(text, expected):
    assert outline(text) == expected


@pytest.mark.parametrize("text", ["potted_plant", "Find the potted plant.", "Find a potted plant, please!"])
def test_an_object_search_is_one_subgoal(text):
    assert [subgoal.landmark for subgoal in subgoals_of(Task("object", text))] == ["potted plant"]


def test_names_match_by_their_noun():
    assert (
        same_thing("red couch", "sofa")
        and same_thing("tv_monitor", "Television")
        and same_thing("beds", "bed")
    )
    assert not same_thing("table lamp", "table") and not same_thing("", "bed")
