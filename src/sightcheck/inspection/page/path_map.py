"""The agent's path, drawn over the part of the graph that lies around it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sightcheck.inspection.graph import SceneGraph
from sightcheck.inspection.page.layout import lay_out
from sightcheck.inspection.trace import Turn

WIDTH, MOST_NODES = 640, 60
BEND = 0.14  # of a line's length
Point = tuple[float, float]


@dataclass(frozen=True)
class Step:
    line: str  # SVG paths
    head: str
    along_edge: bool


@dataclass(frozen=True)
class PathMap:
    width: int
    height: float
    side: float  # of a photo
    places: dict[str, Point]
    edges: list[str]
    steps: list[Step]


def map_path(graph: SceneGraph, turns: Sequence[Turn]) -> PathMap | None:
    """None when the turns name no photo of the graph."""
    if not (named := list(dict.fromkeys(one for turn in turns for one in turn.photos if one in graph.nodes))):
        return None
    names = _around(graph, named)
    index = {name: number for number, name in enumerate(names)}
    pairs = [(index[a], index[b]) for a in names for b in graph.neighbours(a) if index[a] < index.get(b, -1)]
    centres, side, height = lay_out(len(names), pairs, [index[name] for name in named], WIDTH)
    places = {name: (round(x, 1), round(y, 1)) for name, (x, y) in zip(names, centres.tolist(), strict=True)}
    moves = dict.fromkeys((a, b) for a, b in _moves(graph, turns) if a != b and a in places and b in places)
    return PathMap(
        WIDTH,
        round(height),
        round(side, 1),
        places,
        [_curve(places[names[a]], places[names[b]]) for a, b in pairs],
        [Step(*_arrow(places[a], places[b], side / 2 + 3), b in graph.neighbours(a)) for a, b in moves],
    )


def _moves(graph: SceneGraph, turns: Sequence[Turn]) -> Iterator[tuple[str, str]]:
    """From each photo looked at to the next. A MOVE may set out from any photo of the turn before."""
    last: list[str] = []
    before: list[str] = []
    for turn in turns:
        if turn.action == "MOVE" and (to := turn.photos[0]) in graph.nodes:
            last = [name for name in before if name in graph.neighbours(to)][:1] or last
        if turn.action != "RESPOND":
            yield from pairwise(last + turn.photos)
            last = turn.photos[-1:] or last
        before = turn.photos or before


def _around(graph: SceneGraph, named: Sequence[str]) -> list[str]:
    """A small graph whole. Of a large one, the nodes nearest to those named."""
    if len(graph.nodes) <= MOST_NODES:
        return list(graph.nodes)
    found = list(named)
    for name in found:  # it grows meanwhile, breadth first
        if len(found) >= MOST_NODES:
            break
        found += [other for other in graph.neighbours(name) if other not in found][: MOST_NODES - len(found)]
    return found


def _bend(start: Point, end: Point) -> Point:
    """Always to the left, so that a step and its return are two lines."""
    (x0, y0), (x1, y1) = start, end
    return (x0 + x1) / 2 + BEND * (y1 - y0), (y0 + y1) / 2 - BEND * (x1 - x0)


def _curve(start: Point, end: Point, bend: Point | None = None) -> str:
    return "M{:.0f} {:.0f}Q{:.0f} {:.0f} {:.0f} {:.0f}".format(*start, *(bend or _bend(start, end)), *end)


def _arrow(start: Point, end: Point, reach: float) -> tuple[str, str]:
    """From the rim of one square photo to that of the other."""
    bend = _bend(start, end)

    def rim(centre: Point, beyond: float = 0) -> Point:
        angle = math.atan2(bend[1] - centre[1], bend[0] - centre[0])
        x, y = math.cos(angle), math.sin(angle)
        length = reach / max(abs(x), abs(y)) + beyond
        return centre[0] + x * length, centre[1] + y * length

    tip, (x, y) = rim(end), rim(end, 12)
    across_x, across_y = (tip[1] - y) / 2, (x - tip[0]) / 2
    corners = (*tip, x + across_x, y + across_y, x - across_x, y - across_y)
    return _curve(rim(start), (x, y), bend), "M{:.1f} {:.1f}L{:.1f} {:.1f}L{:.1f} {:.1f}Z".format(*corners)
