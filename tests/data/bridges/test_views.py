from dataclasses import replace
from random import Random

import numpy as np
import pytest

from sightcheck.core.regions import in_pixels
from sightcheck.data.bridges.structure import Defect, Element, build_structure
from sightcheck.data.bridges.views import VIEWS, View, plan_views, take_photo

STRUCTURE = build_structure(Random(0))


def changed_by(defect, kind):
    """The pixels that a defect changes, and the box that it is said to lie in."""
    view = View(1, Element(kind, 1, (defect, None), weathered=False), defect, marked=True)
    (damaged, parts), (sound, _) = (take_photo(STRUCTURE, one) for one in (view, replace(view, defect=None)))
    # The light differs between the two, but by far less than this.
    changed = np.abs(np.asarray(damaged, int) - np.asarray(sound, int)).max(axis=2) > 60
    return changed, np.round(in_pixels(parts.defect, damaged.size)).astype(int)


def test_each_defect_is_seen_twice_and_each_side_under_its_mark():
    for seed in range(30):
        structure = build_structure(rng := Random(seed))
        views = plan_views(structure, rng)
        assert len(views) == VIEWS
        for element in structure.elements:
            own = [view for view in views if view.element == element]
            assert [view.marked for view in own if not view.close] == [True, True]
            for defect in element.defects:
                assert sorted(view.close for view in own if view.defect == defect) == [False, True]


@pytest.mark.parametrize(
    ("kind", "damage"), [("pier", "spalling"), ("bearing", "cracks"), ("beam", "rust"), ("deck", "potholes")]
)
def test_a_worse_defect_covers_more_and_lies_in_its_box(kind, damage):
    slight, _ = changed_by(Defect(damage, 7, 0.5), kind)
    failed, (x0, y0, x1, y1) = changed_by(Defect(damage, 0, 0.5), kind)
    assert 0 < 2 * slight.sum() < failed.sum()
    assert failed[y0:y1, x0:x1].sum() > 0.8 * failed.sum()
