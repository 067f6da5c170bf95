import re
from collections import Counter
from random import Random

import pytest

from sightcheck.data.bridges.structure import build_structure
from sightcheck.data.bridges.views import plan_views
from sightcheck.inspection.world.questions import COUNTS, ask_about


@pytest.fixture(scope="module")
def inspections():
    made = []
    for seed in range(60):
        structure = build_structure(rng := Random(seed))
        views = {str(number): view for number, view in enumerate(plan_views(structure, rng))}
        made.append((structure, views, ask_about(structure, views, rng)))
    return made


def of_type(inspections, wanted):
    return [
        (structure, views, one)
        for structure, views, asked in inspections
        for kind, one in asked
        if kind == wanted
    ]


def test_every_structure_gets_every_type_and_every_question_several_photos(inspections):
    for _, _, asked in inspections:
        assert Counter(kind for kind, _ in asked) == COUNTS
        assert {kind for kind, _ in asked[: len(COUNTS)]} == set(COUNTS)
        assert min(len(query.references) for _, query in asked) >= 2


def test_ratings_cover_the_whole_scale(inspections):
    assert {query.rating for *_, asked in inspections for _, query in asked} == {None, *range(10)}


def test_a_defects_photos_are_found_by_neither_its_place_nor_its_damage_alone(inspections):
    needs_both = []
    for _, views, query in of_type(inspections, "severity"):
        at_place = {
            name for name, view in views.items() if view.element and view.element.name in query.question
        }
        damaged = {
            name for name, view in views.items() if view.defect and view.defect.damage in query.question
        }
        assert set(query.references) == at_place & damaged
        assert {views[name].defect.rating for name in query.references} == {query.rating}
        needs_both.append(bool(at_place - damaged and damaged - at_place))
    assert sum(needs_both) > 0.8 * len(needs_both)


def test_presence_is_answered_by_the_photos_and_no_as_often_as_yes(inspections):
    answers = Counter()
    for _, views, query in of_type(inspections, "presence"):
        defects = [views[name].defect for name in query.references]
        shown = any(defect and defect.damage in query.question for defect in defects)
        assert query.answer.startswith("Yes" if shown else "No")
        answers[shown] += 1
    assert answers[True] == answers[False]


@pytest.mark.parametrize("kind", ["comparison", "group"])
def test_the_element_called_worst_is_worse_than_every_other_named(inspections, kind):
    for structure, _, query in of_type(inspections, kind):
        ratings = {element.name: element.rating for element in structure.elements}
        worst, *others = dict.fromkeys(re.findall(r"[A-Z]\w+ \d", query.answer))
        assert ratings[worst] == query.rating
        assert all(ratings[other] > query.rating for other in others)
