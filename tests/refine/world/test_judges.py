"""The scenes here are drawn by the training data's code or with Pillow, never by the painter."""

from random import Random

import pytest
from PIL import Image, ImageDraw

from sightcheck.core.errors import InputError
from sightcheck.core.regions import matched_score
from sightcheck.data.claims.observers import observe
from sightcheck.data.claims.wording import explain
from sightcheck.data.scenes.generated import draw_scene
from sightcheck.refine.world import PerfectVerifier, check
from sightcheck.refine.world.sight import see
from sightcheck.refine.world.wishes import Wish

SQUARE = Wish("square", "blue")
TRUTH = (SQUARE, Wish("circle", "red", place="top left", relation="above", landmark=SQUARE))
RED_CIRCLE, BLUE_SQUARE = ("ellipse", (20, 20, 70, 70), "red"), ("rectangle", (180, 100, 230, 150), "blue")


def drawing(*marks):
    picture = Image.new("RGB", (256, 256), "white")
    for tool, box, colour in marks:
        getattr(ImageDraw.Draw(picture), tool)(box, fill=colour)
    return picture


def test_training_scenes_are_read_exactly():
    for seed in range(60):
        canvas = draw_scene(Random(seed))
        sight = see(canvas.image)
        assert sight.is_scene and not sight.scraps
        assert len(sight.things) == len(canvas.scene.things)
        for thing in canvas.scene.things:
            alike = Wish(thing.name, thing.colour).among(sight.things)
            assert any(matched_score([one.box], [thing.box]) > 0.85 for one in alike)


@pytest.mark.parametrize(
    ("marks", "faults"),
    [
        ([RED_CIRCLE], []),
        ([], ["missing"]),
        ([("ellipse", (20, 20, 70, 70), "green")], ["missing", "unasked"]),
        ([("rectangle", (20, 20, 70, 70), "red")], ["missing", "unasked"]),
        ([("ellipse", (100, 20, 150, 70), "red")], ["misplaced"]),
        ([RED_CIRCLE, ("ellipse", (20, 180, 70, 230), "red")], ["too many"]),
        ([RED_CIRCLE, ("ellipse", (20, 180, 70, 230), "green")], ["unasked"]),
        ([RED_CIRCLE, ("rectangle", (20, 180, 21, 200), "green")], ["scrap"]),
        ([RED_CIRCLE, ("rectangle", (55, 20, 70, 70), "white")], ["missing", "scrap"]),
        ([RED_CIRCLE, ("rectangle", (45, 20, 70, 45), "white")], ["missing", "scrap"]),
        ([RED_CIRCLE, ("rectangle", (180, 100, 190, 110), "white")], ["missing", "misplaced", "scrap"]),
        ([RED_CIRCLE, ("ellipse", (35, 35, 55, 55), "green")], ["missing", "scrap"]),
    ],
)
def test_the_checker_names_each_fault(marks, faults):
    checked = check(drawing(BLUE_SQUARE, *marks), TRUTH)
    assert [fault.partition(":")[0] for fault in checked.faults] == faults
    assert checked.ok == (not faults)


def test_the_perfect_verifier_confirms_what_training_scenes_surely_show():
    for seed in range(8):
        canvas = draw_scene(Random(seed))
        seen = observe(canvas.scene, Random(seed))
        claims = [explain(one.topic, one.answer, one.answer) for one in seen]
        verdicts = PerfectVerifier().check_all(canvas.image, claims)
        assert (
            claims
            and [claim for claim, verdict in zip(claims, verdicts, strict=True) if not verdict.ok] == []
        )


@pytest.mark.parametrize(
    ("claim", "boxes"),
    [
        ("There is a green star in the picture.", []),
        ("There is a green star at the top left.", []),
        ("There is exactly one green circle.", []),
        ("There is a green circle in the picture.", [[20, 20, 71, 71]]),
        ("There is a red circle at the top right.", [[20, 20, 71, 71]]),
        ("There are exactly two red circles.", [[20, 20, 71, 71]]),
        ("There is no square in the picture.", [[180, 100, 231, 151]]),
        ("The blue square is to the left of the red circle.", [[180, 100, 231, 151]]),
        ("The object at the top left is a star.", [[20, 20, 71, 71]]),
        ("The object at the top right is red.", []),
    ],
)
def test_a_false_claim_gets_the_boxes_that_training_gives(claim, boxes):
    (verdict,) = PerfectVerifier().check_all(drawing(RED_CIRCLE, BLUE_SQUARE), [claim])
    assert (verdict.ok, verdict.boxes) == (False, boxes)


def test_the_perfect_verifier_refuses_a_claim_that_it_cannot_read():
    with pytest.raises(InputError, match="cannot read"):
        PerfectVerifier().check_all(drawing(), ["There is a dog."])
