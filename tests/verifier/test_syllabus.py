import pytest

from sightcheck.core.samples import Question
from sightcheck.verifier.plans import Plan, plan_for
from sightcheck.verifier.syllabus import Syllabus

TAUGHT = Syllabus.of(
    [
        *["The circle is in the top left."] * 200,
        *["There is a red circle.", "The cross is above the circle.", "There are two boxes."] * 5,
        *["There isn't a cross at the top.", "There is a box."] * 5,
        "The star is in the top left.",
    ]
)


@pytest.mark.parametrize(
    ("claim", "gap"),
    [
        ("There is a dog.", '"dog" (their commonest names: circle, '),
        ("There are 3 white blood cells in the top left", '"white blood cells"'),
        ("The circle is above a CAR", '"car"'),
        ("A snapshot of a dog", '"dog"'),
        ("The star is in the top left.", '"star"'),
        ("Dog on the right", "(no known name, a place)"),
        ("???", "(no known name)"),
        ("There is no circle.", "(a known name, an absence)"),
        ("There are two circles on the left", "(a known name, a place, a number)"),
        ("There is a circle and a cross.", "several parts"),
        ("The circle is not on the left.", "a denial"),
        ("There are seven circles.", 'counted with "seven"'),
        ("There is a single circle.", 'counted with "single"'),
        ("There is a pair of boxes.", 'counted with "pair"'),
        ("None of the boxes is at the top.", 'counted with "none"'),
        ("Every circle is in the top left.", 'counted with "every"'),
        ("The number of boxes is 2", 'counted with "2"'),
        ("There are at least two boxes.", 'counted with "least"'),
        ("There are two or more boxes.", "several parts"),
        ("There are fewer than two boxes.", 'counted with "fewer"'),
    ],
)
def test_what_was_not_taught_is_named(claim, gap):
    assert gap in TAUGHT.gap(claim)


@pytest.mark.parametrize(
    "claim",
    [
        "I can spot a big, bright red circle.",
        "The photograph depicts two crosses.",
        "In the foreground there is a box.",
        "A total of two circles hover here.",
        "There is not a circle in the lower right.",
    ],
)
def test_new_phrasing_is_no_gap(claim):
    assert TAUGHT.gap(claim) is None


@pytest.mark.parametrize(
    ("claim", "opposite"),
    [
        ("The circle is NOT on the left.", "The circle is on the left."),
        ("The circle isn\u2019t red", "The circle is red"),
        ("The dog is not red", None),
        ("The circle is red", None),
    ],
)
def test_a_denial_has_an_opposite_only_where_that_was_taught(claim, opposite):
    assert TAUGHT.opposite(claim) == opposite


def test_a_denial_that_was_taught_is_asked_as_it_is():
    claims = ["The crack is not sealed.", "The crack is wide."]
    question = Question((), claims[0])

    assert plan_for(question, True, Syllabus.of(claims)) == Plan(question)
