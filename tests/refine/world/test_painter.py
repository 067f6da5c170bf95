import io
from collections import Counter
from random import Random

import numpy as np
import pytest
from PIL import Image
from scipy.stats import binomtest

from sightcheck.core.errors import InputError
from sightcheck.core.regions import Box, in_pixels
from sightcheck.data.scenes.places import NINTHS, grown
from sightcheck.refine.planning.rules import RulePlanner
from sightcheck.refine.world import Painter, check, draw_prompts
from sightcheck.refine.world.composing import compose
from sightcheck.refine.world.english import read_prompt
from sightcheck.refine.world.sight import see
from sightcheck.verifier.verdict import Verdict

FAULTLESS = Painter(0)
PROMPT = "a red circle at the top left, a blue star in the centre and a green cross at the bottom right"
CIRCLE, STAR, CROSS = PROMPT.replace(" and", ",").split(", ")


def shows(picture, *phrases):
    return check(picture, read_prompt(", ".join(phrases))).ok


def plausible(times, tries, chance):
    return binomtest(times, tries, chance).pvalue > 0.001


def test_a_faultless_painter_follows_the_text_of_every_prompt():
    for prompt in draw_prompts(60, seed=1):
        assert Counter(read_prompt(prompt.text)) == Counter(prompt.truth)
        assert check(FAULTLESS.generate(prompt.text, 0), prompt.truth).faults == ()


def test_prompts_take_two_to_six_objects_and_more_of_them_change_none():
    prompts = draw_prompts(10, seed=1)
    assert [prompt.objects for prompt in prompts] == [2, 3, 4, 5, 6] * 2
    assert draw_prompts(4, seed=1) == prompts[:4]
    assert not {prompt.text for prompt in prompts} & {prompt.text for prompt in draw_prompts(10, seed=2)}
    with pytest.raises(InputError, match="2 to 6 objects, not 7"):
        draw_prompts(1, 0, objects=7)


def test_a_picture_is_right_as_often_as_the_stated_rate_implies():
    prompts = draw_prompts(200, seed=1, objects=3)
    right = sum(check(Painter().generate(prompt.text, 0), prompt.truth).ok for prompt in prompts)
    assert plausible(right, len(prompts), 0.75**3)


@pytest.mark.parametrize(
    "prompt", ["two red stars", "a red star above a red circle", f"{CIRCLE}, a red star"]
)
def test_mistakes_never_cancel(prompt):
    assert not any(shows(Painter(1).generate(prompt, seed), prompt) for seed in range(40))


def test_all_five_mistakes_are_made_about_equally():
    (wish,), made = read_prompt(CIRCLE), Counter()
    for seed in range(500):
        things = compose([wish], 1, Random(seed))
        made[len(things), *((one.name == "circle", one.colour == "red") for one in things[:1])] += 1
    assert len(made) == 5
    assert all(plausible(times, 500, 0.2) for times in made.values())


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(
    ("instruction", "region", "expected"),
    [
        ("Add a red star at the top right.", NINTHS["top right"], f"{PROMPT}, a red star at the top right"),
        ("Remove the blue star.", Box(0.2, 0.2, 0.8, 0.8), f"{CIRCLE}, {CROSS}"),
        ("Make the circle blue.", Box(0, 0, 0.5, 0.5), PROMPT.replace("red", "blue")),
        (
            "Replace the object at the top left with a red square.",
            Box(0, 0, 0.5, 0.5),
            PROMPT.replace("circle", "square"),
        ),
        ("Move the red circle to the top right.", Box(0, 0, 1, 0.5), PROMPT.replace("left", "right")),
        (
            "Move the red circle below the blue star.",
            Box(0, 0, 0.5, 1),
            f"{STAR}, {CROSS}, a red circle below the blue star",
        ),
    ],
)
def test_instructions_are_followed(instruction, region, expected, whole):
    edited = FAULTLESS.edit(FAULTLESS.generate(PROMPT, 0), instruction, None if whole else region, 0)
    assert shows(edited, expected)


def test_a_whole_edit_risks_every_object_and_a_region_only_its_own():
    picture, instruction = FAULTLESS.generate(f"{CIRCLE}, {CROSS}", 0), "Add a red star at the top right."
    for region, at_risk in ((None, 3), (Box(0.6, 0, 1, 0.4), 1)):
        edits = (Painter().edit(picture, instruction, region, seed) for seed in range(80))
        right = sum(shows(edited, CIRCLE, CROSS, "a red star at the top right") for edited in edits)
        assert plausible(right, 80, 0.75**at_risk)


def test_a_sloppy_region_leaves_half_a_shape_and_the_rest_drifts_slightly():
    picture = FAULTLESS.generate("a red square in the centre", 0)
    box = see(picture).things[0].box
    region = Box(0, 0, box.x0 + 0.7 * (box.x1 - box.x0), 1)
    edited = FAULTLESS.edit(picture, "Remove the red square.", region, 0)
    assert (len(see(edited).things), len(see(edited).scraps)) == (0, 1)
    outside = (np.asarray(edited, int) - np.asarray(picture))[:, in_pixels(region, picture.size)[2] :]
    assert 0 < np.abs(outside).max() <= 2


def test_the_editor_needs_only_the_pixels():
    painter = Painter()
    picture = painter.generate(PROMPT, 0)
    copy = Image.frombytes("RGB", picture.size, picture.tobytes())
    assert painter.edit(picture, "Add a red star.", None, 1) == Painter().edit(
        copy, "Add a red star.", None, 1
    )


@pytest.mark.parametrize("size", [(128, 128), (400, 300), (700, 1100)])
def test_a_scaled_jpeg_of_a_scene_can_be_edited(size):
    file = io.BytesIO()
    FAULTLESS.generate(PROMPT, 0).resize(size).save(file, "JPEG", quality=85)
    picture = Image.open(file)
    assert shows(picture, PROMPT)
    region = grown(next(thing.box for thing in see(picture).things if thing.name == "star"), 0.02)
    edited = FAULTLESS.edit(picture, "Replace the star with a yellow triangle.", region, 0)
    assert edited.size == size
    assert shows(edited, CIRCLE, CROSS, "a yellow triangle")


@pytest.mark.parametrize(
    ("prompt", "cause"),
    [
        ("a red circle and a dog", 'from "dog" on'),
        ("a pink circle", 'from "pink circle" on'),
        ("a red circle that is not at the top", 'from "that is not'),
        ("red circles", 'from "red circles" on'),
        ("no stars", "1 to 9 objects, not 0"),
        ("six stars and six circles", "1 to 9 objects, not 12"),
        ("six stars in the centre", "no room"),
    ],
)
def test_a_prompt_outside_its_world_is_refused(prompt, cause):
    with pytest.raises(InputError, match=cause):
        FAULTLESS.require_drawable(prompt)


def test_the_rules_last_resort_changes_nothing_and_does_not_fail():
    picture = FAULTLESS.generate(PROMPT, 0)
    edit = RulePlanner().plan(picture, "It is pretty.", {"It is pretty.": Verdict(False, 1)}, [])
    edited = FAULTLESS.edit(picture, edit.instruction, edit.region, 0)
    assert edited.tobytes() == picture.tobytes()


def test_a_photo_or_an_instruction_outside_its_world_is_refused(shared_data):
    photo = Image.open(shared_data / "defects/sdnet/sample_10_c1_cracked.jpg").convert("RGB")  # nearly flat
    with pytest.raises(InputError, match="not one of coloured shapes"):
        FAULTLESS.require_drawable(PROMPT, photo)
    with pytest.raises(InputError, match="cannot be followed"):
        FAULTLESS.edit(FAULTLESS.generate(PROMPT, 0), "Add a dog.", None, 0)
