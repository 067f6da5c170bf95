import json
import struct
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.navigation.episodes import Episode
from sightcheck.navigation.scene_files import open_scene
from sightcheck.navigation.senses import Pose, Robot, Task
from sightcheck.navigation.simulator.camera import Camera
from sightcheck.navigation.simulator.scene import Scene, load_scene

HM3D = "hm3d/val/001-a/a.basis.glb"


def export(path, parts, edit=None):
    scene = trimesh.Scene()
    for name, mesh in parts.items():
        scene.add_geometry(mesh, node_name=name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(trimesh.exchange.gltf.export_glb(scene, tree_postprocessor=edit))
    return path


def naming(scene):
    return Episode("1", scene, Pose((0, 0, 0), 0), Task("object", "bed"), Robot(), (), 1, None)


@pytest.fixture
def bed(block):
    return {"bed_1": block((0, 0, 0), (1, 2, 3))}


def test_labels_come_from_node_names_unless_a_list_gives_them(tmp_path, block):
    names = ("CoffeeTableB_01", "potted_plant_3", "TV.001", "wall_2", "chunk000_group000_sub001")
    path = export(tmp_path / "flat.glb", {name: block((0, 0, 0), (1, 1, 1)) for name in names})
    assert [thing.label for thing in load_scene(path).things] == ["coffee table", "tv", "potted plant"]
    (tmp_path / "objects.json").write_text(json.dumps([{"name": "TV", "label": "screen"}]))
    assert [thing.label for thing in load_scene(path).things] == ["screen"]
    (tmp_path / "flat.objects.json").write_text("{}")
    with pytest.raises(InputError, match=r"flat\.objects\.json: expected a JSON list"):
        load_scene(path)


def test_a_node_of_several_materials_is_one_object(tmp_path, bed, block):
    def join(tree):
        tree["meshes"][0]["primitives"] += tree["meshes"].pop()["primitives"]
        next(node for node in tree["nodes"] if node.get("mesh") == 1).pop("mesh")

    path = export(tmp_path / "a.glb", bed | {"other": block((0, 0, 0), (5, 1, 1))}, join)
    assert [(thing.name, thing.high) for thing in load_scene(path).things] == [("bed_1", (5, 2, 3))]


def test_a_texture_is_drawn_upright_and_unmirrored(tmp_path):
    picture = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]], np.uint8)
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    visual = trimesh.visual.TextureVisuals(corners, image=Image.fromarray(picture))
    wall = trimesh.Trimesh(np.c_[corners * 4 - 2, [-1] * 4], [[0, 1, 2], [0, 2, 3]], visual=visual)
    camera = Camera(load_scene(export(tmp_path / "a.glb", {"poster": wall})), Robot(camera_height=0))
    assert ((camera.colour(Pose((0, 0, 0), 0), (2, 2)) > 0) == (picture > 0)).all()


def test_vertex_colours_tint_a_material(tmp_path, bed):
    def add_material(tree):
        tree["materials"] = [{"pbrMetallicRoughness": {"baseColorFactor": [1, 1, 0, 1]}}]
        tree["meshes"][0]["primitives"][0]["material"] = 0

    bed["bed_1"].visual.vertex_colors = (0, 255, 255, 255)
    camera = Camera(load_scene(export(tmp_path / "a.glb", bed, add_material)), Robot())
    assert (camera.colour(Pose((0.5, 0, 4), 0), (1, 1))[0, 0] > 0).tolist() == [False, True, False]


@pytest.mark.parametrize("level", ["", "hm3d", "hm3d/val"])
def test_an_hm3d_id_finds_the_plain_file_and_stands_it_up(tmp_path, bed, level):
    export(tmp_path / "hm3d/val/001-a/a.glb", bed)
    (thing,) = open_scene(naming(f"data/scene_datasets/{HM3D}"), tmp_path / level).things
    assert (thing.low, thing.high) == ((0, 0, -2), (1, 3, 0))


def test_the_scene_configuration_decides_which_axis_is_up(tmp_path, bed):
    path = export(tmp_path / "scans/a/a.glb", bed)
    assert load_scene(path).things[0].high[1] == 2
    stages = {"stages": {"default_attributes": {"up": [0, 0, 1], "front": [0, 1, 0]}}}
    (tmp_path / "scans/all.scene_dataset_config.json").write_text(json.dumps(stages))
    assert open_scene(naming("scans/a/a.glb"), None, tmp_path / "val/val.json.gz").things[0].high[1] == 3


def test_unusable_scenes_are_refused_with_the_cause(tmp_path, bed):
    with pytest.raises(InputError, match="--scenes"):
        open_scene(naming(HM3D), tmp_path)
    whole = export(tmp_path / HM3D, bed).read_bytes()
    with pytest.raises(InputError, match=r"Use the plain \.glb"):
        open_scene(naming(HM3D), tmp_path)
    header = b'{"extensionsUsed": ["KHR_draco_mesh_compression"]}'
    draco = struct.pack("<4s4I", b"glTF", 2, 0, len(header), 0) + header
    for content, complaint in ((whole[:-99], "not a whole GLB"), (b"", "not a whole GLB"), (draco, "draco")):
        (tmp_path / "b.glb").write_bytes(content)
        with pytest.raises(InputError, match=complaint):
            load_scene(tmp_path / "b.glb")


def test_a_scene_id_may_have_backslashes_and_may_not_lead_above_the_scenes(tmp_path, bed):
    export(tmp_path / "hm3d/val/001-a/a.glb", bed)
    assert open_scene(naming(HM3D.replace("/", "\\")), tmp_path).things[0].high == (1, 3, 0)
    (tmp_path / "other").mkdir()
    for scene in (f"../{HM3D}", "a" * 5000):
        with pytest.raises(InputError, match="is not under"):
            open_scene(naming(scene), tmp_path / "other")


def test_a_small_file_that_would_be_a_huge_scene_is_refused_unread(tmp_path, bed):
    def copies(tree):
        tree["accessors"][0]["count"] = 3_000_000
        tree["nodes"] += [{"mesh": 0}] * 10

    with pytest.raises(InputError, match="11,000,000 triangles"):
        load_scene(export(tmp_path / "a.glb", bed, copies))


@pytest.mark.parametrize("away", [(4e5, 0, 5e6), (0, 1e9, 0)])
def test_a_scene_in_a_maps_coordinates_is_refused(block, away):
    with pytest.raises(InputError, match="centred on the origin"):
        Scene({"floor": block((0, 0, 0), (4, 1, 4)).apply_translation(away)}).floorplan(Robot())


def test_a_damaged_texture_is_named(tmp_path):
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8))
    visual = trimesh.visual.TextureVisuals(np.eye(3)[:, :2], image=picture)
    path = export(tmp_path / "a.glb", {"poster": trimesh.Trimesh(np.eye(3), [[0, 1, 2]], visual=visual)})
    before, mark, after = path.read_bytes().partition(b"IDAT")
    path.write_bytes(before + mark + bytes(99) + after[99:])
    with pytest.raises(InputError, match="a texture is damaged"):
        _ = load_scene(path).paint


def test_a_platform_without_embree_is_told_so(bed, monkeypatch):
    monkeypatch.setitem(sys.modules, "embreex.rtcore_scene", None)
    with pytest.raises(SightcheckError, match="pip install embreex"):
        Scene(bed).floorplan(Robot())


def test_the_sample_house_is_labelled_and_its_rooms_are_joined(shared_data):
    house = load_scene(shared_data / "house/small_house.glb")
    assert [len(house.find(label)) for label in ("bed", "chair", "refrigerator")] == [1, 8, 1]
    assert 12 < house.floorplan(Robot()).distance((-4, 0, 0), (8, 0, 1)) < 14
