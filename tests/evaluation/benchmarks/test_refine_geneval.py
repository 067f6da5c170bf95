import pytest
from PIL import Image

from sightcheck.core.files import write_json, write_json_lines
from sightcheck.core.regions import Box
from sightcheck.evaluation.benchmarks import refine
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.refine_geneval import COLOURS, Found, colour_in, read_rules


def found(name, confidence=0.95, at=(0, 0), colour="red"):
    return Found(name, confidence, (*at, at[0] + 100, at[1] + 100), colour)


def wanted(name, count=1, **more):
    return {"class": name, "count": count, **more}


def holds(objects, *include, tag="other", exclude=None):
    return not read_rules({"include": list(include), "exclude": exclude}, tag, "here").faults(objects)


def test_a_count_is_exact_and_takes_only_sure_objects():
    pictures = [[found("bus")] * sure + [found("bus", 0.8)] for sure in (1, 2, 3)]
    counts = [holds(each, wanted("bus", 2), tag="counting", exclude=[wanted("bus", 3)]) for each in pictures]
    assert counts == [False, True, False]
    assert holds([found("remote", 0.31)], wanted("tv remote"))
    assert not holds([found("remote", 0.29)], wanted("tv remote"))


def test_only_the_surest_object_has_its_colour_asked():
    cakes = [found("cake", 0.5, colour="red"), found("cake", 0.9, colour="blue")]
    assert holds(cakes, wanted("cake", color="blue")) and not holds(cakes, wanted("cake", color="red"))


@pytest.mark.parametrize(
    ("at", "relations"),
    [
        ((-41, 0), ["left of"]),  # a margin of 20 leaves over half of the offset
        ((-39, 0), []),
        ((0, -200), ["above"]),
        ((200, 200), ["right of", "below"]),
        ((100, 300), ["below"]),
        ((0, 0), []),
    ],
)
def test_a_position_needs_a_clear_offset_in_its_direction(at, relations):
    objects = [found("dog"), found("cat", at=at)]
    assert relations == [
        relation
        for relation in ("left of", "right of", "above", "below")
        if holds(objects, wanted("dog"), wanted("cat", position=[relation, 0]))
    ]


def test_a_judge_is_asked_the_same_rules():
    include = [wanted("apple", color="orange"), wanted("bus", 2, position=["above", 0])]
    assert read_rules({"include": include, "exclude": [wanted("bus", 3)]}, "any", "here").questions() == (
        "Does the picture show an orange apple?",
        "Does the picture show at least 2 buses?",
        "Is the bus above the apple?",
        "Does the picture show fewer than 3 buses?",
    )


@pytest.mark.parametrize("colour", [*COLOURS, "grey"])
def test_a_box_has_the_colour_of_its_middle(colour):
    picture = Image.new("RGB", (100, 100), "teal")
    picture.paste("saddlebrown" if colour == "brown" else colour, (30, 30, 70, 70))
    assert colour_in(picture, Box(0.2, 0.2, 0.8, 0.8)) == colour


def test_the_detector_scores_a_photo_in_genevals_own_folders(shared_data, tmp_path):
    rules = [
        ("colors", [wanted("stop sign", color="red")]),
        ("colors", [wanted("stop sign", color="blue")]),
        ("single_object", [wanted("giraffe")]),
    ]
    lines = [
        {"tag": tag, "include": include, "prompt": f"prompt {at}"} for at, (tag, include) in enumerate(rules)
    ]
    write_json_lines(tmp_path / "metadata.jsonl", lines)
    # A strip of it, since the detector's time goes by the area that the longest side leaves.
    photo = Image.open(shared_data / "coco/images/000000525891.jpg")
    photo = photo.crop((0, 145, photo.width, 305))
    for at, line in enumerate(lines):
        write_json(tmp_path / f"pictures/{at:05}/metadata.jsonl", line)
        (tmp_path / f"pictures/{at:05}/samples").mkdir()
        photo.save(tmp_path / f"pictures/{at:05}/samples/0000.png", compress_level=1)
    result = refine.score(Options(data=str(tmp_path / "metadata.jsonl")), tmp_path / "pictures", None)
    assert [each.scores["success"] for each in result.scores] == [1, 0, 0]
    assert result.figures["overall"]["value"] == 0.25
    assert "not the official GenEval score" in result.notes[0]
