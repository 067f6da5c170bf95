import json

import pytest

from sightcheck.core.errors import InputError
from sightcheck.core.regions import Box
from sightcheck.data.readers import read_source


def coco(names, *objects, size=(200, 100)):
    return {
        "images": [
            {"id": i, "file_name": name, "width": size[0], "height": size[1]} for i, name in enumerate(names)
        ],
        "annotations": [
            {"image_id": 0, "category_id": 1, "bbox": [20, 10, 80, 40]} | each for each in objects
        ],
        "categories": [{"id": 1, "name": "cat"}, {"id": 5, "name": "dog"}],
    }


def test_boxes_outlines_crowds_and_colours_are_read(put, tmp_path):
    put("images/a.jpg"), put("images/empty.jpg")
    triangle = {"bbox": [], "segmentation": [[0, 0, 100, 0, 100, 50]], "attributes": {"Color": "Red"}}
    crowd = {"category_id": "5", "iscrowd": 1, "segmentation": {"counts": "x", "size": [100, 200]}}
    file = put(
        "annotations/instances.json", coco(["a.jpg", "empty.jpg"], {"color": "#ff0000"}, triangle, crowd)
    )
    put("annotations/captions.json", {"images": [], "annotations": [{"image_id": 0, "caption": "A cat."}]})
    for given in (tmp_path, file, file.parent):
        source = read_source(given)
        (plain, outlined, crowded), nothing = (photo.things for photo in source.photos)
        assert (source.classes, source.problems, nothing) == (("cat", "dog"), [], ())
        assert (plain.box, plain.colour, plain.doubtful) == (Box(0.1, 0.1, 0.5, 0.5), None, False)
        assert (outlined.box, outlined.colour) == (Box(0, 0, 0.5, 0.5), "red")
        assert list(map(list, outlined.outline)) == [[(0, 0), (0.5, 0), (0.5, 0.5)]]
        assert (crowded.name, crowded.doubtful) == ("dog", True)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"category_id": 9}, 'class 9 is not in "categories"'),
        ({"bbox": [150, 10, 60, 10]}, "lies outside its picture, which ends at (200, 100)"),
        ({"bbox": [10, 10, -5, 10]}, "has no area"),
        ({"bbox": [10, 10, "wide", 10]}, "'wide', which is not a number"),
        ({"bbox": [10, 10]}, "not [x, y, width, height]"),
    ],
)
def test_a_bad_object_sets_only_its_photo_aside(put, fault, cause):
    put("a.jpg"), put("b.jpg")
    file = put("set.json", coco(["a.jpg", "b.jpg"], {"image_id": 1}, {}, fault | {"id": 77}))
    source = read_source(file)
    (problem,) = source.problems
    assert [photo.path.name for photo in source.photos] == ["b.jpg"]
    assert problem.place == f"{file}, annotations[2] (id 77) of a.jpg" and cause in problem.cause


def test_missing_and_broken_pictures_and_unknown_ids_are_listed(put):
    put("a.jpg"), put("broken.jpg", "not a picture")
    source = read_source(put("set.json", coco(["a.jpg", "broken.jpg", "gone.jpg"], {}, {"image_id": 8})))
    broken, gone, unknown = map(str, source.problems)
    assert "broken.jpg: not a picture" in broken and "gone.jpg is not in" in gone and "image_id 8" in unknown
    assert len(source.photos) == 1


def test_a_box_a_pixel_over_the_edge_is_trimmed(put):
    put("a.jpg")
    source = read_source(put("set.json", coco(["a.jpg"], {"bbox": [-1, 0, 202, 101]})))
    assert source.photos[0].things[0].box == Box(0, 0, 1, 1)


def test_a_photo_in_two_files_gets_each_object_once(put, tmp_path):
    put("a.jpg")
    put("cats.json", coco(["a.jpg"], {}))
    put("pets.json", coco(["a.jpg"], {}, {"category_id": 5}))
    (photo,) = read_source(tmp_path).photos
    assert [thing.name for thing in photo.things] == ["cat", "dog"]


@pytest.mark.parametrize(
    "layout",
    [
        ("{}/_annotations.coco.json", "{}/{}"),  # Roboflow
        ("annotations/instances_{}2017.json", "{}2017/{}"),  # COCO's own
        ("annotations/instances_{}.json", "images/{}/{}"),  # CVAT
    ],
)
def test_splits_that_reuse_names_never_borrow_each_others_pictures(put, tmp_path, layout):
    labels, pictures = layout
    held = [put(pictures.format(*each)) for each in (("train", "1.jpg"), ("val", "1.jpg"), ("val", "2.jpg"))]
    for split in ("train", "val"):
        put(labels.format(split), coco(["1.jpg", "2.jpg"], {}))
    source = read_source(tmp_path)
    assert [photo.path for photo in source.photos] == held
    assert ["train" in problem.place.removeprefix(str(tmp_path)) for problem in source.problems] == [True]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(coco(["a.jpg"], {}))[:60], "line 1, column"),
        ('{"annotations": ' + "[" * 100_000, "nested too deeply"),
        ('{"annotations": [{"bbox": []}], "images": []}', 'needs "categories"'),
        (json.dumps(coco(["gone.jpg"], {})), "nothing is usable"),
    ],
    ids=["cut off", "nested", "no classes", "no pictures"],
)
def test_an_unusable_file_is_refused(put, text, cause):
    with pytest.raises(InputError, match=rf"set\.json.*{cause}"):
        read_source(put("set.json", text))
