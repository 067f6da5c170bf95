"""One photo of 200 x 100 with a cat from (20, 10) to (120, 60), laid out as each tool exports it."""

import csv
import io
import json
import re
import unicodedata

import pytest
from PIL import ExifTags, Image

from sightcheck.core.errors import InputError
from sightcheck.data.readers import read_source
from sightcheck.data.readers.renaming import augmented_from

CAT = (0.1, 0.1, 0.6, 0.6)
PICTURE, OTHER_SHAPE = (200, 100), (50, 50)
COPY = "a_jpg.rf.0f33b5bb6cc862274b2318b605836f05"
YOLO = "0 0.35 0.35 0.5 0.5\n"
REGION = {"x": 10, "y": 10, "width": 50, "height": 50, "rotation": 0, "rectanglelabels": ["cat"]}
SIZE = {"original_width": 200, "original_height": 100}


def coco(name, categories=({"id": 1, "name": "cat"},), info=None, **annotation):
    return {
        "info": info,
        "categories": categories,
        "images": [{"id": 0, "file_name": name, "width": 200, "height": 100}],
        "annotations": [{"image_id": 0, "category_id": 1, "bbox": [20, 10, 100, 50], **annotation}],
    }


def voc(corners, head="", attributes=""):
    sides = zip(("xmin", "ymin", "xmax", "ymax"), corners, strict=True)
    box = "".join(f"<{side}>{value}</{side}>" for side, value in sides)
    return (
        f"<annotation>{head}<object><name>cat</name><bndbox>{box}</bndbox>{attributes}</object></annotation>"
    )


def cvat(shapes, image='name="a.jpg"'):
    head = '<?xml version="1.0" encoding="utf-8"?>\n<annotations><version>1.1</version><meta/>'
    return f'{head}<image id="0" {image} width="200" height="100">{shapes}</image></annotations>'


def task(image, *values, **annotation):
    result = [{"from_name": f"c{n}", **SIZE, "value": value} for n, value in enumerate(values)]
    return {
        "data": {"image": image},
        "annotations": [{"result": result, "was_cancelled": False, **annotation}],
    }


def flat(image, id=1, **cells):
    row = {"image": image, "id": id, "annotator": 1, "annotation_id": 7, "lead_time": 2.5}
    return row | {"label": [REGION | SIZE]} | cells


def as_csv(*rows):
    writer = csv.DictWriter(text := io.StringIO(), sorted(rows[0]), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({k: json.dumps(v) if isinstance(v, list) else v for k, v in row.items()} for row in rows)
    return text.getvalue()


BOX = '<box label="cat" xtl="20.00" ytl="10.00" xbr="120.00" ybr="60.00"/>'
TURN = "<attributes><attribute><name>rotation</name><value>90.0</value></attribute></attributes>"
ROTATION = '<attribute name="rotation">90.0</attribute>'
STUDIO, STUDIO_VOC = {"contributor": "Label Studio"}, "<owner><name>Label Studio</name></owner>"
MASK = {"segmentation": {"size": [100, 200], "counts": [2010, 50, 9850, 50, 8040]}, "iscrowd": 1}
HEADING = [
    {"id": 0, "name": "pets", "supercategory": "none"},
    {"id": 1, "name": "cat", "supercategory": "pets"},
]
EXPORTS = {
    "cvat": {
        "annotations.xml": cvat(BOX + '<tag label="day"/><points label="eye" points="3,4"/>'),
        "images/a.jpg": PICTURE,
    },
    "cvat project": {
        "annotations.xml": cvat(BOX, 'name="a.jpg" subset="north"'),
        "images/north/a.jpg": PICTURE,
        "images/south/a.jpg": OTHER_SHAPE,
    },
    "cvat frame": {"annotations.xml": cvat(BOX, 'name="frame_000000"'), "images/frame_000000.PNG": PICTURE},
    "cvat coco": {
        "annotations/instances_north.json": coco(
            "a.jpg", bbox=[45, -15, 50, 100], attributes={"rotation": 90.0}
        ),
        "images/north/a.jpg": PICTURE,
        "images/south/a.jpg": OTHER_SHAPE,
    },
    "cvat voc": {
        "Annotations/a.xml": voc((45.0, -15.0, 95.0, 85.0), attributes=TURN),
        "JPEGImages/a.jpg": PICTURE,
        "ImageSets/Main/default.txt": "a\n",
        "labelmap.txt": "# label:color_rgb:parts:actions\ncat:250,50,83::\n",
    },
    "cvat yolo": {
        "obj.data": "classes = 1\ntrain = data/train.txt\nnames = data/obj.names\n",
        "obj.names": "cat\n",
        "train.txt": "data/obj_train_data/a.jpg\n",
        "obj_train_data/a.txt": YOLO,
        "obj_train_data/a.jpg": PICTURE,
    },
    "cvat ultralytics": {
        "data.yaml": "names:\n  0: cat\npath: .\ntrain: train.txt\n",
        "train.txt": "data/images/train/a.jpg\n",
        "labels/train/a.txt": YOLO,
        "images/train/a.jpg": PICTURE,
    },
    "roboflow coco": {
        "valid/_annotations.coco.json": coco(f"{COPY}.jpg", HEADING),
        f"valid/{COPY}.jpg": PICTURE,
    },
    "roboflow yolo": {
        "data.yaml": "train: ../train/images\nval: ../valid/images\nnc: 1\nnames: ['cat']\n",
        "README.roboflow.txt": "pets - v2 2024-01-05 3:10pm\n",
        f"train/labels/{COPY}.txt": YOLO,
        f"train/images/{COPY}.jpg": PICTURE,
    },
    "roboflow voc": {f"test/{COPY}.xml": voc((21, 11, 120, 60)), f"test/{COPY}.jpg": PICTURE},
    "roboflow csv": {
        "train/_annotations.csv": "filename,width,height,class,xmin,ymin,xmax,ymax\n\n"
        f"{COPY}.jpg,200,100,cat,20,10,120,60",
        f"train/{COPY}.jpg": PICTURE,
    },
    "csv of fractions": {
        "boxes.csv": "File;Class;xmin;ymin;xmax;ymax\r\nA.JPG;cat;0,1;0,1;0,6;0,6",
        "a.jpg": PICTURE,
    },
    "studio json": {
        "p.json": [task("/data/upload/3/1a2b3c4d-my_cat_1.jpg", REGION)],
        "my cat (1).jpg": PICTURE,
    },
    "studio json with exported pictures": {
        "p.json": [task("/data/upload/3/1a2b3c4d-a.jpg", REGION)],
        "images/99aa88bb__1a2b3c4d-a.jpg": PICTURE,
        "images/77cc66dd__5e6f7a8b-a.jpg": OTHER_SHAPE,
    },
    "studio json-min": {
        "p.json": [flat("/data/local-files/?d=set%5Cnorth%5Ccaf%C3%A9.jpg")],
        unicodedata.normalize("NFD", "north/café.jpg"): PICTURE,
        "south/café.jpg": OTHER_SHAPE,
    },
    "studio csv": {"p.csv": as_csv(flat("s3://bucket/a%20b.jpg?X-Amz-Signature=1")), "a b.jpg": PICTURE},
    "studio coco": {"result.json": coco("../../media/upload/3/1a2b3c4d-a.jpg"), "images/a.jpg": PICTURE},
    "studio yolo": {
        "classes.txt": "cat\n",
        "notes.json": {"categories": [{"id": 0, "name": "cat"}]},
        "labels/99aa88bb__%E7%8C%AB.txt": YOLO,
        "images/猫.jpg": PICTURE,
    },
    "studio voc": {
        "Annotations/1a2b3c4d-a.xml": voc((20, 10, 120, 60), STUDIO_VOC),
        "images/a.jpg": PICTURE,
    },
    "studio yolo with its own class numbers, and a choice": {
        "classes.txt": "cat\nsunny\n",
        "notes.json": {"categories": [{"id": 1, "name": "cat"}, {"id": 0, "name": "sunny"}], "info": STUDIO},
        "labels/a.txt": "1 0.35 0.35 0.5 0.5\n",
        "images/a.jpg": PICTURE,
    },
    "studio yolo with keypoints": {
        "classes.txt": "cat\n",
        "notes.json": {"categories": [{"id": 0, "name": "cat", "keypoints": ["eye", "ear"]}], "info": STUDIO},
        "labels/a.txt": "0 0.35 0.35 0.5 0.5 0.0 0.0 0 0.0 0.0 0",
        "images/a.jpg": PICTURE,
    },
    "pose beside a plain list of classes": {
        "classes.txt": "cat\n",
        "data.yaml": "names: [cat]\nkpt_shape: [1, 2]\n",
        "labels/a.txt": "0 0.35 0.35 0.5 0.5 0.2 0.2",
        "images/a.jpg": PICTURE,
    },
    "studio coco with keypoints and a choice": {
        "result.json": coco("a.jpg", info=STUDIO)
        | {
            "categories": [{"id": n, "name": name} for n, name in enumerate(("sunny", "cat", "default"))],
            "annotations": [
                *coco("a.jpg")["annotations"],
                {
                    "image_id": 0,
                    "category_id": 2,
                    "bbox": [30, 20, 9, 9],
                    "keypoints": [30, 20, 2, 39, 29, 2],
                },
            ],
        },
        "a.jpg": PICTURE,
    },
    "studio csv without its annotators, and with a pasted name": {
        "p.csv": as_csv({key: cell for key, cell in flat("my\xa0cat.jpg").items() if key != "annotator"}),
        "my cat.jpg": PICTURE,
    },
}


@pytest.fixture
def read(put, tmp_path):
    def write_and_read(files, source=""):
        for name, content in files.items():
            put(name, content)
        return read_source(tmp_path / source)

    return write_and_read


def boxes(source):
    return [pytest.approx(thing.box.coordinates) for photo in source.photos for thing in photo.things]


@pytest.mark.parametrize("export", EXPORTS)
def test_every_export_gives_the_same_cat(read, export):
    source = read(EXPORTS[export])
    assert (source.problems, source.classes, source.claims, len(source.photos)) == ([], ("cat",), [], 1)
    assert boxes(source) == [CAT]


def test_darknets_settings_file_stands_for_its_folder(read):
    assert boxes(read(EXPORTS["cvat yolo"], "obj.data")) == [CAT]


@pytest.mark.parametrize(
    ("shapes", "box"),
    [
        ('<box label="cat" xtl="45" ytl="-15" xbr="95" ybr="85" rotation="90.00"/>', CAT),
        ('<box label="cat" xtl="0" ytl="0" xbr="100" ybr="20" rotation="270"/>', (0.2, 0, 0.3, 0.6)),
        ('<ellipse label="cat" cx="70" cy="35" rx="25" ry="50" rotation="90"/>', CAT),
        ('<mask label="cat" rle="0, 5000" left="20" top="10" width="100" height="50"/>', CAT),
        # As Datumaro writes them: a mask's box is the whole picture, and a turn is an attribute.
        ('<mask label="cat" rle="2050, 70, 9700, 5, 8175" left="0" top="0" width="200" height="100"/>', CAT),
        (f'<box label="cat" keyframe="0" xtl="45" ytl="-15" xbr="95" ybr="85">{ROTATION}</box>', CAT),
        (BOX.replace("/>", f">{ROTATION}</box>"), CAT),  # in CVAT's own file, that is the user's attribute
        (
            '<polygon label="cat" group_id="1" points="20,10;30,10;30,20"/>'
            '<polygon label="cat" group_id="1" points="100,50;120,50;120,60"/>',
            CAT,
        ),
    ],
)
def test_cvats_shapes_become_the_box_around_them(read, shapes, box):
    assert boxes(read({"annotations.xml": cvat(shapes), "a.jpg": PICTURE})) == [box]


@pytest.mark.parametrize(
    "values",
    [
        [REGION | {"x": 60, "width": 25, "height": 100, "rotation": 90}],
        [{"x": 35, "y": 35, "radiusX": 12.5, "radiusY": 50, "rotation": 90, "ellipselabels": ["cat"]}],
        [{"points": [[10, 10], [60, 10], [60, 60]], "polygonlabels": ["cat"]}],
        [REGION | {"rectanglelabels": None}, REGION | {"rectanglelabels": None, "labels": ["cat"]}],
        [REGION, {"x": 20, "y": 20, "width": 0.3, "keypointlabels": ["eye"]}, {"choices": ["indoors"]}],
    ],
)
def test_label_studios_shapes_become_the_box_around_them(read, values):
    assert boxes(read({"p.json": [task("a.jpg", *values)], "a.jpg": PICTURE})) == [CAT]


def test_only_one_submitted_annotation_of_a_task_counts(read):
    elsewhere = REGION | {"x": 40}
    twice = task("a.jpg", elsewhere, created_at="2024-01-01")
    twice["annotations"] += task("a.jpg", REGION, created_at="2024-02-01")["annotations"]
    predicted = {"data": {"image": "c.jpg"}, "annotations": [], "predictions": twice["annotations"]}
    tasks = [twice, task("b.jpg", REGION, was_cancelled=True), predicted, task("d.jpg")]
    rows = (
        flat("a.jpg"),
        flat("a.jpg", label=[elsewhere | SIZE]),
        flat("b.jpg", 2, label="", annotation_id=""),
    )
    pictures = {f"{name}.jpg": PICTURE for name in "abcd"}

    source = read({"p.json": tasks, "p.csv": as_csv(*rows)} | pictures, "p.json")
    assert ([photo.path.name for photo in source.photos], boxes(source)) == (["a.jpg", "d.jpg"], [CAT])
    assert ["no submitted annotation" in problem.cause for problem in source.problems] == [True, True]
    source = read({}, "p.csv")
    assert (len(source.photos), boxes(source), len(source.problems)) == (1, [CAT], 1)


def test_label_studios_coco_is_upright_and_by_one_person(read, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (100, 200)).save(tmp_path / "a.jpg", exif=exif)
    document = coco("a.jpg", info={"contributor": "Label Studio"})
    document["images"] = [{"id": id, "file_name": "a.jpg", "width": 100, "height": 200} for id in (0, 1)]
    document["annotations"] += [
        {"image_id": 0, "category_id": 1, "segmentation": [[50, 100, 100, 100, 100, 200]]},
        {"image_id": 1, "category_id": 1, "bbox": [22, 11, 100, 50]},
    ]
    assert boxes(read({"result.json": document})) == [CAT, (0.5, 0.5, 1, 1)]


def test_claims_judged_in_label_studio_are_claims(read):
    judged = task("/data/upload/1/1a2b3c4d-a.jpg", {"choices": ["False"]}, REGION)
    judged["data"]["claim"] = "The cat is red."
    for result, control in zip(judged["annotations"][0]["result"], ("label", "boxes"), strict=True):
        result["from_name"] = control
    row = flat("a.jpg", claim="The cat is red.", label="False", boxes=[REGION | SIZE])
    for name, content in (("p.json", [judged]), ("p.csv", as_csv(row))):
        source = read({name: content, "a.jpg": PICTURE}, name)
        [claim] = source.claims
        assert (source.photos, claim.claim, claim.label) == ([], "The cat is red.", False)
        assert [box.coordinates for box in claim.boxes] == [pytest.approx(CAT)]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"export.zip": "PK"}, "Unpack the archive export.zip"),
        ({"result.json": "", "a.jpg": PICTURE}, "result.json: the file is empty"),
        ({"a.json": {"shapes": []}, "a.jpg": PICTURE}, "Export CreateML, LabelMe or Datumaro labels as COCO"),
        ({"obj.names": "cat", "a.txt": "", "a.jpg": PICTURE}, "can leave out all but rectangles"),
        ({"a.xml": f"<annotation>{STUDIO_VOC}</annotation>", "a.jpg": PICTURE}, "none is a rectangle"),
        ({"annotations.xml": cvat(BOX)}, "holds no pictures. Export with them"),
        ({"annotations.xml": "<annotations><track/></annotations>"}, "CVAT for images 1.1"),
        ({"annotations.xml": cvat(BOX)[:-20]}, "annotations.xml: not valid XML"),
        (
            {"p.json": [task("a.jpg", {"rle": [0], "brushlabels": ["cat"]})], "a.jpg": PICTURE},
            "brush strokes",
        ),
        ({"p.csv": as_csv(flat("a.jpg", label='[{"x": 10, "y')), "a.jpg": PICTURE}, "not valid JSON"),
        ({"p.json": [task("20240105-a.jpg", REGION)], "a.jpg": PICTURE}, "20240105-a.jpg is not in"),
        (
            {
                "p.json": [task(f"{prefix}-a.jpg", REGION) for prefix in ("1a2b3c4d", "5e6f7a8b")],
                "a.jpg": PICTURE,
            },
            "several uploads had the name",
        ),
        (
            {
                "t.csv": "image,claim,label\n1a2b3c4d-a.jpg,A cat.,1\n5e6f7a8b-a.jpg,A dog.,1",
                "a.jpg": PICTURE,
            },
            "several uploads had the name",
        ),
    ],
)
def test_an_export_that_cannot_be_used_says_why(read, files, cause):
    with pytest.raises(InputError, match=cause):
        read(files)


@pytest.mark.parametrize(
    ("export", "notice"),
    [
        ("cvat voc", "CVAT's Pascal VOC"),
        ("cvat yolo", "CVAT's YOLO"),
        ("cvat ultralytics", "CVAT's YOLO"),
        ("studio voc", "Label Studio's Pascal VOC"),
        ("studio yolo with keypoints", "Label Studio's YOLO"),
        ("studio coco with keypoints and a choice", "Label Studio's COCO"),
        *((whole, "") for whole in ("cvat", "cvat coco", "studio json", "roboflow yolo", "roboflow voc")),
    ],
)
def test_only_an_export_that_loses_shapes_gets_a_notice(read, capsys, export, notice):
    read(EXPORTS[export])
    assert re.findall("looks like (.*?) export", capsys.readouterr().err) == ([notice] if notice else [])


@pytest.mark.parametrize(
    ("document", "beside_polygons", "doubtful"),
    [
        (coco("a.jpg", attributes={"occluded": False}, **MASK), False, False),
        (coco("a.jpg", [{"id": 1, "name": "cat", "supercategory": "common-objects"}], **MASK), False, False),
        (coco("a.jpg", attributes={"occluded": False}, **MASK), True, True),
        (coco("a.jpg", **MASK), False, True),
    ],
)
def test_a_mask_that_its_tool_calls_a_crowd_is_one_object(read, document, beside_polygons, doubtful):
    other = {"image_id": 0, "category_id": 1, "segmentation": [[150, 10, 190, 10, 190, 50]], "iscrowd": 0}
    document = document | {"annotations": document["annotations"] + [other] * beside_polygons}
    assert read({"c.json": document, "a.jpg": PICTURE}).photos[0].things[0].doubtful is doubtful


def test_roboflows_voc_polygon_is_an_outline(read):
    points = "<polygon><x1>21</x1><y1>11</y1><x2>121</x2><y2>11</y2><x3>121</x3><y3>61</y3></polygon>"
    [photo] = read({"a.xml": voc((21, 11, 120, 60), attributes=points), "a.jpg": PICTURE}).photos
    assert [list(part) for part in photo.things[0].outline] == [[(0.1, 0.1), (0.6, 0.1), (0.6, 0.6)]]


def test_an_empty_file_among_the_splits_is_listed(read):
    source = read(EXPORTS["roboflow coco"] | {"train/_annotations.coco.json": ""})
    assert (boxes(source), [problem.cause for problem in source.problems]) == ([CAT], ["the file is empty."])


def test_regions_that_were_typed_over_are_not_an_empty_photo(read):
    rows = flat("a.jpg"), flat("b.jpg", 2, label="see Anna's"), flat("c.jpg", 3, label="")
    source = read({"p.csv": as_csv(*rows)} | {f"{name}.jpg": PICTURE for name in "abc"})
    assert ([photo.path.name for photo in source.photos], len(source.problems)) == (["a.jpg", "c.jpg"], 1)


def test_a_class_typed_in_another_case_takes_its_usual_spelling(read):
    names = "wbc", "WBC", "WBC", "K", "k"
    rows = "".join(f"a.jpg,{name},{n},10,120,60\n" for n, name in enumerate(names))
    source = read({"b.csv": f"filename,class,xmin,ymin,xmax,ymax\n{rows}", "a.jpg": PICTURE})
    assert source.classes == ("K", "WBC", "k")
    assert [thing.name for thing in source.photos[0].things] == ["WBC", "WBC", "WBC", "K", "k"]


def test_an_accent_spelt_two_ways_is_one_class(read):
    shapes = "".join(BOX.replace("cat", unicodedata.normalize(form, "café")) for form in ("NFC", "NFD"))
    source = read({"annotations.xml": cvat(shapes), "a.jpg": PICTURE})
    assert (source.classes, boxes(source)) == (("café",), [CAT])


def test_roboflows_copies_name_their_original(tmp_path):
    names = "IMG_1_jpg.rf.0f33", "IMG_1_JPG_jpg.rf.77ab", "IMG_2_jpg.rf.0f33", "IMG_1"
    originals = [augmented_from(tmp_path / f"{name}.jpg") for name in names]
    assert originals == ["roboflow:img_1", "roboflow:img_1", "roboflow:img_2", None]
