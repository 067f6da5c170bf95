import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from sightcheck.core.errors import SampleError, SightcheckError
from sightcheck.inspection.graph import KINDS, Cancelled, describing, nearest, read_graph, write_graph
from sightcheck.inspection.graph.linking import MOST_NEIGHBOURS
from sightcheck.models import embedding

VIEWS = [
    {"subject": "concrete pier", "scene": "A pier in a river", "marks": "P2", "supports": "steel girder"},
    {"subject": "concrete pier", "scene": "A pier in a river", "marks": "P3", "damage": "None visible."},
    {"subject": "pier face", "scene": "Concrete", "marks": "p-2", "damage": "wide crack", "close_up": True},
    {"subject": "steel girder", "scene": "A painted beam", "damage": "heavy rust"},
    {"subject": "bolt", "scene": "A bolted plate", "damage": "rust", "part_of": "girder", "close_up": True},
    {"subject": "road", "scene": "Asphalt", "damage": "pothole"},
]


def view(number):
    return VIEWS[number % len(VIEWS)]


def edges_of(graph):
    return {(name[0], edge.kind, edge.to[0]) for name, node in graph.nodes.items() for edge in node.edges}


def test_descriptions_give_all_five_kinds_of_edge_and_rank_photos(site, scripted, tmp_path):
    site.put(a=0, b=1, c=2, d=3, e=4, f=5)
    graph = site.graph(scripted(view))
    edges = edges_of(graph)
    assert {("c", "detail of", "a"), ("a", "supports", "d"), ("e", "part of", "d")} <= edges
    assert ("c", "detail of", "b") not in edges
    assert graph.nodes["b.png"].description == "A pier in a river. Marked P3."
    assert nearest("Is the pavement broken?", graph)[0][0] == "f.png"
    write_graph(tmp_path / "graph.json", graph)
    assert read_graph(tmp_path / "graph.json") == graph


def test_a_thousand_photos_cost_a_call_each_and_none_is_stranded_or_a_hub(site, scripted):
    site.put(**{f"n{number}": number for number in range(1000)})
    graph = site.graph(model := scripted(view))
    assert sorted(model.seen) == list(range(1000))
    assert len(graph.reachable("n0.png")) == 1000
    assert max(len(graph.neighbours(name)) for name in graph.nodes) <= MOST_NEIGHBOURS
    assert {kind for _, kind, _ in edges_of(graph)} == set(KINDS)


def test_only_new_content_is_described_when_photos_are_added_changed_renamed_or_removed(site, scripted):
    site.put(a=0, b=1, c=2)
    site.graph(model := scripted(view))
    (site.folder / "a.png").rename(site.folder / "z.png"), (site.folder / "b.png").unlink()
    site.put(c=3, d=4, twin=4)
    graph = site.graph(model)
    assert model.seen == [0, 1, 2, 3, 4]
    focus = {name: node.focus for name, node in graph.nodes.items()}
    assert focus == {"c.png": "steel girder", "d.png": "bolt", "twin.png": "bolt", "z.png": "concrete pier"}
    assert graph.reachable("z.png") == set(focus)
    site.graph(other := scripted(view, "another"))
    assert len(other.seen) == 3


def test_names_decide_nothing_and_nothing_is_written_among_the_photos(site, scripted):
    names = "abcdefghijkl"
    site.put(**dict(zip(names, range(12), strict=True)))
    before = edges_of(site.graph(model := scripted(view)))
    site.put(**dict(zip(names[::-1], range(12), strict=True)))
    renamed = dict(zip(names, names[::-1], strict=True))
    assert edges_of(site.graph(model)) == {
        (renamed[one], kind, renamed[other]) for one, kind, other in before
    }
    assert len(model.prompts) == 1 and len(list(site.folder.iterdir())) == 12


def test_the_fallback_sees_only_photos_whose_reply_cannot_be_used(site, scripted):
    site.put(a=0, b=1, c=2, d=3)
    replies = [f"```json\n{json.dumps(view(0))}\n```", "A pier.", '{"subject": "pier", "sce', {"subject": ""}]
    weak, strong = scripted(replies.__getitem__), scripted(view, "strong")
    alone = site.graph(weak)
    assert "b.png, c.png, d.png" in alone.notices[0] and len(alone.reachable("d.png")) == 4
    helped = site.graph(weak, strong)
    assert (weak.seen, strong.seen) == ([0, 1, 2, 3], [1, 2, 3])
    assert helped.nodes["d.png"].focus == "steel girder" and not helped.notices
    with pytest.raises(SightcheckError, match="mute gave no usable description of any photo"):
        site.graph(scripted(lambda _: "", "mute"))
    assert not site.graph(scripted(view, "mute")).notices  # its server was mended


def test_a_failed_or_cancelled_build_goes_on_where_it_stopped(site, scripted):
    def fail_at_two(number):
        if number == 2:
            raise SampleError("no connection")
        return view(number)

    site.put(a=0, b=1, c=2, d=3, e=4)
    with pytest.raises(SampleError, match=r"While describing .*c\.png: no connection"):
        site.graph(scripted(fail_at_two))
    model, progress = scripted(view), []
    with pytest.raises(Cancelled):
        site.graph(model, cancelled=lambda: bool(progress), on_photo=lambda *done: progress.append(done))
    assert (model.seen, progress) == ([2], [(1, 3)])
    next(site.cache.rglob("*.json")).write_text("")
    assert all(node.text for node in site.graph(model).nodes.values()) and len(model.seen) == 4


def test_a_second_run_waits_for_the_first_and_describes_nothing(site, scripted, monkeypatch):
    started, waiting = Event(), Event()
    monkeypatch.setattr(describing, "say", lambda line: "Waiting" in line and waiting.set())
    first, second = scripted(lambda n: (started.set(), waiting.wait(120), view(n))[-1]), scripted(view)
    site.put(a=0, b=1)
    with ThreadPoolExecutor() as pool:
        running = pool.submit(site.graph, first)
        assert started.wait(120)
        assert site.graph(second) == running.result()
    assert (first.seen, second.seen) == ([0, 1], [])


def test_a_given_graph_is_kept_and_grows_by_the_photos_that_it_lacks(site, scripted):
    site.put(a=0)
    given = {
        "image_name": "a.png",
        "central_focus": "Steel girder",
        "image_description": "Grey.",
        "edges": [],
    }
    (file := site.folder / "scene_graph.json").write_text(text := json.dumps({"nodes": [given]}))
    model = scripted(view)
    assert site.graph(model).nodes["a.png"].description == "Grey." and not model.seen
    site.put(b=4)
    graph = site.graph(model)
    assert model.seen == [4] and graph.nodes["a.png"].description == "Grey."
    assert edges_of(graph) == {("b", "part of", "a")}
    assert file.read_text() == text


def test_a_later_start_encodes_only_the_descriptions_that_are_new(site, scripted, monkeypatch):
    def start():
        embedding._known.clear()
        encoded.clear()
        return site.graph(model)

    encoded, encode = [], embedding._encode
    monkeypatch.setattr(embedding, "_encode", lambda texts: encoded.extend(texts) or encode(texts))
    model = scripted(lambda number: {"subject": f"pier {number}", "scene": f"A wall {number} metres high"})
    site.put(a=1, b=2, c=3)
    first = start()
    assert start() == first and not encoded
    assert nearest("pier 2", first)[0][0] == "b.png" and not encoded
    site.put(d=4)
    grown = start()
    assert encoded and all("4" in text for text in encoded)
    for file in site.cache.rglob("*.safetensors"):
        file.write_bytes(b"cut off")
    assert start() == grown
