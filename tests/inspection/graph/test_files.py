import json

import pytest

from sightcheck.core.errors import InputError
from sightcheck.inspection.graph import read_graph, write_graph


def node(name, *targets, **more):
    edges = [{"connected_to": to, "description_of_connection": "Supports the deck"} for to in targets]
    return {"image_name": name, "central_focus": "Pier", "image_description": "Wet.", "edges": edges, **more}


@pytest.fixture
def saved(tmp_path):
    def save(document):
        (path := tmp_path / "scene_graph.json").write_text(json.dumps(document))
        return path

    return save


def test_the_authors_format_is_written_back_as_it_was_read(saved, tmp_path):
    nodes = [node("a.png", "b.png", object_id="pier_2"), node("b.png")]
    graph = read_graph(saved({"nodes": nodes}))
    assert graph.nodes["a.png"].edges[0].kind == "supports" and graph.neighbours("b.png") == ("a.png",)
    write_graph(tmp_path / "copy.json", graph)
    assert json.loads((tmp_path / "copy.json").read_text()) == {"version": 1, "nodes": nodes}
    assert read_graph(tmp_path / "copy.json") == graph


def test_dangling_edges_load_and_every_photo_can_be_reached_from_every_other(saved):
    nodes = [node("a.png", "the deck", "a.png"), node("b.png", "d.png"), node("c.png", "x.png", "gone.png")]
    nodes += [node("d.png") | {"edges": None}, node("gone.png", "a.png")]
    names = ["a.png", "b.png", "c.png", "d.png", "new.png"]
    graph = read_graph(saved({"nodes": nodes}), names)
    assert list(graph.nodes) == names and all(graph.reachable(name) == set(names) for name in names)
    assert "1 nodes that name no photo" in graph.notices[0] and "3 edges" in graph.notices[1]


def test_a_name_written_loosely_finds_its_photo_unless_two_fit(saved):
    nodes = [node("images/A.PNG", "b", "1.png"), node("a.png", "east\\1.png"), node("b.jpg")]
    graph = read_graph(saved({"nodes": nodes}), ["a.png", "b.png", "east/1.png", "west/1.png"])
    assert [edge.to for edge in graph.nodes["a.png"].edges] == ["b.png", "east/1.png"]
    assert graph.nodes["b.png"].text == "Pier. Wet."


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([node("a")], "at least one node"),
        ({"version": 2, "nodes": [node("a")]}, "Upgrade"),
        ({"nodes": [node("a"), {"name": "b"}]}, "node 2: it has no image_name"),
        ({"nodes": [node("a") | {"edges": ["b"]}]}, "node 1: edges must be"),
        ({"nodes": [node("a", central_focus=["pier"])]}, "node 1: central_focus is"),
    ],
)
def test_a_file_that_is_no_scene_graph_is_refused_with_its_place(saved, document, message):
    with pytest.raises(InputError, match=message):
        read_graph(saved(document))
