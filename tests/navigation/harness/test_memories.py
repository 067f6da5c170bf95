import numpy as np

from sightcheck.core.regions import Box
from sightcheck.navigation.harness.entities import Entity, Sighting, same_object
from sightcheck.navigation.harness.graph import Graph
from sightcheck.navigation.harness.memory import RETRY_STEPS, ReflectionMemory
from sightcheck.navigation.planners.protocol import Failure
from sightcheck.navigation.senses import Detection


def sighting(label, x=0.0, floor=0):
    points = np.array([[x + dx, 0.5, dz] for dx in (-0.2, 0, 0.2) for dz in (-0.2, 0, 0.2)])
    return Sighting(Detection(label, 0.8, Box(0, 0, 1, 1)), points, floor)


def seen_as(*views):
    entity = Entity("e0", 0)
    for step, (label, x, z) in enumerate(views):
        entity.add(sighting(label), (x, 0, z), f"v{step}", step)
    return entity


def walk(graph, count, floor=0):
    for step in range(count):
        graph.visit((float(step), 0.0, 0.0), floor, step, lambda a, b: True)


def test_many_views_from_one_side_confirm_nothing():
    assert not seen_as(*[("bed", 0, z) for z in range(1, 9)]).confirmed("bed")
    assert seen_as(("bed", 0, 2), ("bed", 2, 1)).confirmed("bed")


def test_a_label_from_more_sides_wins():
    entity = seen_as(("bed", 0, 2), ("bed", 0, 3), ("bed", 0, 4), ("sofa", 2, 0), ("sofa", 0, -2))
    assert (entity.label, entity.rival("bed"), entity.may_be("bed")) == ("sofa", "sofa", False)


def test_sightings_join_by_surface_and_never_across_floors():
    entity = seen_as(("bed", 0, 2))
    assert same_object(sighting("sofa"), [entity]) is entity
    assert same_object(sighting("bed", floor=1), [entity]) is None
    assert same_object(sighting("bed", x=0.9), [entity]) is None


def test_places_above_each_other_stay_apart():
    graph = Graph()
    walk(graph, 3)
    walk(graph, 3)
    assert len(graph.places) == 3
    walk(graph, 3, floor=1)
    assert len(graph.places) == 6
    assert all(place in other.navigable_to for place in graph.places.values() for other in place.navigable_to)


def test_retrieval_finds_an_old_place_among_many_unless_it_failed():
    graph = Graph()
    walk(graph, 1)
    graph.observe(seen_as(("bed", 0, 2)), 0)
    walk(graph, 300)
    found = [place.id for place in graph.retrieve(lambda _: 1.0, lambda _: 0, 300)]
    assert found == ["p0", "p299", "p298", "p297", "p1"]
    assert graph.places["p0"] not in graph.retrieve(lambda _: 1.0, lambda place: 2 * (place.id == "p0"), 300)


def test_a_failed_frontier_is_barred_under_any_id_and_may_be_tried_once_more():
    memory = ReflectionMemory()
    failure = Failure(kind="collision", target="f1", place=None, step=0, evidence="v1")
    memory.record(failure, (0, 0, 0))
    assert memory.bar("f7", (0.3, 0, 0), 1) == failure
    assert memory.bar("f7", (0.3, 2.8, 0), 1) is None
    assert memory.bar("f1", (0, 0, 0), RETRY_STEPS) is None
    memory.record(failure, (0, 0, 0))
    assert memory.bar("f1", (0, 0, 0), 10 * RETRY_STEPS)
