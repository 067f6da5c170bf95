import numpy as np
from PIL import Image, ImageDraw

from sightcheck.core.regions import Box, in_pixels, iou
from sightcheck.data.scenes.colours import PAINTS
from sightcheck.data.scenes.places import PLACES, lies_in
from sightcheck.refine.planning.rules import RulePlanner
from sightcheck.verifier.verdict import Verdict

TOP_LEFT, TOP_RIGHT, LOW = Box(0.05, 0.05, 0.25, 0.25), Box(0.75, 0.05, 0.95, 0.25), Box(0.4, 0.7, 0.6, 0.9)
CENTRE = Box(0.4, 0.4, 0.6, 0.6)
NO_RED_CUP, NOT_THERE = "There is a red cup in the picture.", "There is a red cup at the top left."


def plain(*things):
    picture = Image.new("RGB", (200, 200), "white")
    for colour, box in things:
        ImageDraw.Draw(picture).rectangle(in_pixels(box, picture.size), fill=PAINTS[colour])
    return picture


def busy():
    """Noise, but for its bottom right quarter."""
    pixels = np.random.default_rng(0).integers(0, 256, (32, 32, 3), dtype=np.uint8)
    pixels[16:, 16:] = 128
    return Image.fromarray(pixels).resize((256, 256), Image.Resampling.NEAREST)


def plan(picture, prompt, false, failed=()):
    """For the first of the false claims, each of which comes with its boxes."""
    verdicts = dict.fromkeys(RulePlanner().split(prompt), Verdict(True, 1))
    assert false.keys() <= verdicts.keys()
    verdicts |= {claim: Verdict(False, 1, tuple(boxes)) for claim, boxes in false.items()}
    return RulePlanner().plan(picture, next(iter(false)), verdicts, failed)


def test_a_missing_thing_is_added_at_its_place_whatever_else_is_marked():
    edit = plan(plain(("blue", LOW)), "a red cup at the top left", {NOT_THERE: [LOW], NO_RED_CUP: []})
    assert (edit.action, edit.instruction) == ("add", "Add a red cup at the top left.")
    assert lies_in(edit.region, "top left") and edit.outcome == "a red cup"


def test_a_false_count_with_nothing_marked_supplies_one_unless_the_picture_is_a_photo():
    false = {"There are exactly two red cups.": []}
    assert plan(plain(("blue", LOW)), "two red cups", false).outcome == "a red cup"
    assert plan(busy(), "two red cups", false).instruction.endswith("true: There are exactly two red cups.")


def test_in_a_photo_a_thing_is_added_where_there_is_least_detail():
    region = plan(busy(), "a red cup", {NO_RED_CUP: []}).region
    assert min(region.x0, region.y0) >= 0.5


def test_a_missing_thing_is_added_beside_its_landmark():
    edit = plan(plain(("blue", CENTRE)), "a blue jug to the left of a red cup", {NO_RED_CUP: []})
    assert edit.instruction == "Add a red cup to the right of the blue jug." and edit.region.x0 > CENTRE.x1


def test_a_thing_of_the_wrong_colour_is_redrawn_in_its_box():
    edit = plan(busy(), "a red cup", {NO_RED_CUP: [LOW]})
    assert (edit.action, edit.region, edit.outcome) == ("modify", LOW, "a red cup")


def test_a_box_on_another_wanted_thing_does_not_cost_that_thing():
    edit = plan(plain(("blue", CENTRE)), "a red cup and a blue cup", {NO_RED_CUP: [CENTRE]})
    assert edit.action == "add" and not edit.region.overlap(CENTRE)


def test_an_unmarked_thing_in_its_place_is_replaced_only_when_nothing_else_may_stay():
    picture, false = plain(("green", TOP_LEFT)), {NO_RED_CUP: [], "There is a red cup on the left.": []}
    assert plan(picture, "a red cup on the left", false).action == "add"
    edit = plan(picture, "a red cup on the left, and nothing else", false)
    assert edit.action == "modify" and iou(edit.region, TOP_LEFT) > 0.8


def test_a_misplaced_thing_is_moved_unless_that_would_repaint_another():
    prompt, false = "a red cup at the top left", {NOT_THERE: [TOP_RIGHT]}
    move = plan(plain(("red", TOP_RIGHT)), prompt, false)
    assert move.instruction == "Move the red cup to the top left."
    assert move.region.contains(TOP_RIGHT.centre) and move.region.contains(PLACES["top left"].centre)
    delete = plan(plain(("red", TOP_RIGHT), ("blue", Box(0.45, 0.05, 0.65, 0.25))), prompt, false)
    assert (delete.action, delete.instruction) == ("delete", "Remove the red cup at the top right.")


def test_of_too_many_the_one_out_of_place_goes_and_too_few_get_another():
    picture, boxes = plain(("red", TOP_LEFT), ("red", LOW)), [TOP_LEFT, LOW]
    edit = plan(picture, "only a red cup at the top left", {"There is exactly one red cup.": boxes})
    assert edit.action == "delete" and iou(edit.region, LOW) > 0.8
    edit = plan(picture, "three red cups", {"There are exactly three red cups.": boxes})
    assert edit.action == "add" and not any(map(edit.region.overlap, boxes))


def test_a_forbidden_thing_is_deleted_without_naming_it_to_an_inpainter():
    edit = plan(busy(), "no bananas", {"There is no banana in the picture.": [LOW]})
    assert (edit.action, edit.region) == ("delete", LOW) and edit.outcome and "banana" not in edit.outcome


def test_a_claim_that_was_not_understood_is_passed_on_whole():
    claim = "A cup and a dog wearing a hat."
    assert plan(busy(), claim, {claim: []}).region is None
    edit = plan(busy(), claim, {claim: [LOW]})
    assert edit.region == LOW and edit.instruction.endswith(claim)


def test_each_edit_is_tried_twice_then_another_then_a_wider_one_then_none():
    failed = []
    while edit := plan(busy(), "a red cup", {NO_RED_CUP: [LOW]}, failed):
        failed.append(edit)
    assert [edit.action for edit in failed] == ["modify", "modify", "add", "add", "modify", "modify"]
    assert failed[0] == failed[1] and failed[-1].region.area > 2 * LOW.area
