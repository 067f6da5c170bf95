import base64
import io
import json
import os
import pickle
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from sightcheck.core.errors import InputError
from sightcheck.core.files import read_json, write_json, write_json_lines
from sightcheck.evaluation.benchmarks import refcoco
from sightcheck.evaluation.benchmarks.options import Options
from sightcheck.evaluation.benchmarks.refcoco_cases import read_expressions
from sightcheck.verifier.chat.frames import Frame

SPLITS = ("val", "val", "val", "testA", "testB", "train")


@pytest.fixture
def copy(shared_data, tmp_path):
    """Six of COCO's objects, in both forms. An expression spells out its box, in fractions."""
    coco = read_json(shared_data / "coco/annotations/instances.json")
    photos = {photo["id"]: photo for photo in coco["images"]}
    objects = list({each["image_id"]: each for each in coco["annotations"] if each["area"] > 3000}.values())
    refs, tables = [], {}
    for number, (split, each) in enumerate(zip(SPLITS, objects, strict=False)):
        photo, (x, y, width, height) = photos[each["image_id"]], each["bbox"]
        sides = (photo["width"], photo["height"]) * 2
        text = str([value / side for value, side in zip((x, y, x + width, y + height), sides, strict=True)])
        sentences = [{"sent_id": 2 * number + at, "sent": said} for at, said in enumerate((text, "nothing"))]
        refs.append({"ann_id": each["id"], "image_id": photo["id"], "split": split, "sentences": sentences})
        image = {"bytes": (shared_data / "coco/images" / photo["file_name"]).read_bytes(), "path": None}
        tables.setdefault(split, []).append(
            {"image": image, "answer": [text, "nothing"], "bbox": each["bbox"]}
        )
    write_json(tmp_path / "refcoco/instances.json", {"images": coco["images"], "annotations": objects[:6]})
    (tmp_path / "refcoco/refs(unc).p").write_bytes(pickle.dumps(refs, protocol=2))
    (tmp_path / "refcoco/refs(google).p").write_bytes(pickle.dumps([]))
    (tmp_path / "images").symlink_to(shared_data / "coco/images")
    (tmp_path / "hub").mkdir()
    for split, rows in tables.items():
        pq.write_table(pa.Table.from_pylist(rows), tmp_path / f"hub/{split}-00000-of-00001.parquet")
    return tmp_path


def speaking(frame):
    """A model that boxes perfectly in its frame. As Qwen2.5-VL, it resizes the picture first."""

    def reply(request):
        *_, picture, text = request["messages"][-1]["content"]
        if "nothing" in text["text"]:
            return "I cannot find it."
        content = base64.b64decode(picture["image_url"]["url"].partition(",")[2])
        size = Image.open(io.BytesIO(content)).size
        resized = tuple(28 * round(side / 28) for side in size)
        corner = {"0-1000": (1000, 1000), "0-1": (1, 1), "pixels": size, "qwen2.5": resized}[frame]
        box = json.loads(text["text"].partition(": ")[2].partition("\n")[0])
        written = [round(value * side, 4) for value, side in zip(box, corner * 2, strict=True)]
        return f'<think>Not [1, 2, 3, 4].</think>```json\n[{{"bbox_2d": {written}}}]\n```'

    return reply


@pytest.mark.parametrize("form", ["refcoco", "hub"])
@pytest.mark.parametrize("frame", ["0-1000", "0-1", "pixels", "qwen2.5"])
def test_a_perfect_box_is_perfect_in_every_frame_and_file_form(copy, chat_server, form, frame):
    options = Options(str(copy / form), model="m", base_url=chat_server(speaking(frame)).url, frame=frame)
    result = refcoco.evaluate(options, copy / "run")
    assert [round(each.scores["iou"], 2) for each in result.scores] == [1, 0] * 3
    assert (len({each.group for each in result.scores}), result.counts["unreadable"]) == (3, 3)
    assert refcoco.score(Options(options.data), copy / "run", None).figures == result.figures


def test_an_endpoints_frame_is_never_guessed_and_a_wrong_one_is_pointed_out(copy, chat_server):
    server = chat_server(speaking("0-1"))
    options = Options(str(copy / "hub"), model="Qwen/Qwen3-VL-8B-Instruct", base_url=server.url)
    with pytest.raises(InputError, match="--frame"):
        refcoco.evaluate(options, copy / "run")
    assert server.requests == []
    assert refcoco.evaluate(replace(options, frame="0-1000"), copy / "run").counts["outside_frame"] == 3


@pytest.mark.parametrize(("folder", "name"), [("refcoco+", "RefCOCO+"), ("RefCOCOg", "RefCOCOg")])
def test_figures_on_a_sister_data_set_say_so(copy, folder, name):
    (copy / "none.json").write_text('[{"id": "1-1", "box": null}]')
    data = (copy / "hub").rename(copy / folder)
    assert f"data is {name}." in refcoco.score(Options(str(data)), copy / "none.json", None).notes[0]


@pytest.mark.parametrize("text", ["<|box_start|>(100,200),(300,400)<|box_end|>", "[[100, 200, 300, 400.0]]"])
def test_each_familys_way_of_writing_a_box_is_read(text):
    [box], _ = Frame("0-1000").read(text, (64, 48))
    assert box.coordinates == (0.1, 0.2, 0.3, 0.4)


@pytest.mark.parametrize("form", ["refcoco", "hub"])
def test_a_split_is_chosen_by_name(copy, form):
    def splits(name):
        return sorted({each.split for each in read_expressions(Options(str(copy / form), split=name))[0]})

    assert (splits(None), splits("testB"), splits("test")) == (["val"], ["testB"], ["testA", "testB"])
    with pytest.raises(InputError, match="Its splits are testA, testB, train, val"):
        splits("dev")


def test_an_iou_of_one_half_is_right_and_a_missing_prediction_is_wrong(tmp_path):
    instances = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 100, "height": 100}],
        "annotations": [{"id": 7, "bbox": [10, 10, 40, 20]}],
    }
    write_json(tmp_path / "instances.json", instances)
    # As Python 2 writes it: protocol 0, with byte strings.
    sentences = "".join(f"(dS'sent_id'\nI{id}\nsS'sent'\nS'caf\\xc3\\xa9'\nsa" for id in range(3))
    ref = f"(l(dS'ann_id'\nI7\nsS'image_id'\nL1L\nsS'split'\nVval\nsS'sentences'\n(l{sentences}sa."
    (tmp_path / "refs(umd).p").write_text(ref)
    assert read_expressions(Options(str(tmp_path)))[0][0].text == "café"
    write_json_lines(
        tmp_path / "p", [{"id": 0, "box": [10, 10, 30, 30]}, {"id": 1, "box": [10, 10, 29.9, 30]}]
    )
    result = refcoco.score(Options(str(tmp_path)), tmp_path / "p", None)
    assert [each.scores["accuracy"] for each in result.scores] == [1, 0, 0]


def test_a_pickle_runs_no_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "refs(unc).p").write_bytes(pickle.dumps([MakesAFolder()]))
    with pytest.raises(InputError, match="no code is run"):
        read_expressions(Options(str(tmp_path)))
    assert not (tmp_path / "made").exists()


def test_a_verifier_is_asked_through_its_ground_stream(evaluated, tmp_path):
    options = Options("generated", limit=3, model=str(evaluated.models["trained"]))
    result = refcoco.evaluate(options, tmp_path)
    assert (result.title, result.counts["unreadable"]) == ("sightcheck generated expressions", 0)
    assert refcoco.score(Options("generated"), tmp_path, None).figures == result.figures


def test_boxes_given_by_width_and_height_are_pointed_out(tmp_path):
    Image.new("RGB", (100, 100)).save(picture := io.BytesIO(), "PNG")
    table = [{"image": picture.getvalue(), "answer": ["it"], "bbox": [60, 60, 20, 20]}]
    pq.write_table(pa.Table.from_pylist(table), data := tmp_path / "refs.parquet")
    write_json(file := tmp_path / "boxes.json", [{"id": "1-1", "box": [60, 60, 20, 20]}])
    assert "not a width and a height" in refcoco.score(Options(data=str(data)), file, None).notes[0]


def test_the_folder_above_the_pickles_points_to_one(tmp_path):
    (tmp_path / "refcoco+").mkdir()
    (tmp_path / "refcoco+/refs(unc).p").touch()
    with pytest.raises(InputError, match="one folder down"):
        read_expressions(Options(data=str(tmp_path)))
