"""Where a robot can stand: Recast's steps (spans, links, erosion, islands), measured with rays."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from sightcheck.core.errors import InputError
from sightcheck.navigation.senses import Robot
from sightcheck.navigation.simulator.rays import Caster, normals_of
from sightcheck.navigation.simulator.surfaces import HAIR, find_surfaces

CELL = 0.05
# In turn around the compass, as (x, z): the odd ones are diagonal, and opposites are four apart.
AROUND = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])
STRIDES = np.hypot(*AROUND.T) * CELL
LEVEL = np.cos(np.radians(45))  # Habitat's steepest slope
MOST_SQUARE_METRES = 20_000
FURTHEST = 2000  # metres from the origin. Rays are in single precision, and must resolve a hair.
LEAST_ISLAND_CELLS = 400
OPEN_SKY_WEIGHT = 0.25  # a roof is wider than the rooms under it, and must not pass for the main area


@dataclass(frozen=True)
class Ground:
    """Walkable cells, in order of column and then height."""

    points: np.ndarray
    links: np.ndarray  # cells x 8: the neighbour in each direction, or -1
    main: np.ndarray  # whether a cell belongs to the main connected area
    corner: np.ndarray  # x and z of the grid's low corner


def graph_of(links: np.ndarray, lengths: np.ndarray) -> csr_array:
    linked = links >= 0
    starts = np.concatenate([[0], np.cumsum(linked.sum(1))]).astype(np.int32)
    weights = np.broadcast_to(lengths, links.shape)[linked]
    return csr_array((weights, links[linked], starts), shape=(len(links), len(links)))


def _only(links: np.ndarray, kept: np.ndarray) -> np.ndarray:
    numbers = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1).astype(np.int32)
    return numbers[links[kept]]


def _neighbours(columns: np.ndarray, y: np.ndarray, shape: np.ndarray, climb: float) -> np.ndarray:
    """The surface within one stair's height in each neighbouring column."""
    counts = np.bincount(columns, minlength=shape.prod())
    firsts, links = np.cumsum(counts) - counts, np.full((8, len(y)), -1, np.int32)
    for way, (x, z) in enumerate(AROUND[:4]):
        beside = columns + x * shape[1] + z
        for layer in range(counts.max()):
            own = np.flatnonzero(counts[beside] > layer)
            other = firsts[beside[own]] + layer
            near = np.abs(y[other] - y[own]) <= climb + HAIR
            links[way, own[near]], links[way + 4, other[near]] = other[near], own[near]
    return links.T.copy()


def _beside_walls(upright: np.ndarray, corner: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """The columns within a cell of an upright triangle's bounds. Only they need rays sideways."""
    cells = ((upright[..., ::2] - corner) / CELL).astype(int)
    low, high, marks = cells.min(1) - 1, cells.max(1) + 2, np.zeros(shape + 1, np.int32)
    for x, z, sign in ((low, low, 1), (high, low, -1), (low, high, -1), (high, high, 1)):
        np.add.at(marks, (x[:, 0], z[:, 1]), sign)
    return (marks.cumsum(0).cumsum(1)[:-1, :-1] > 0).ravel()


def _cut_at_walls(
    caster: Caster, points: np.ndarray, links: np.ndarray, doubtful: np.ndarray, robot: Robot
) -> np.ndarray:
    """Unlink the cells that something upright parts, and return how far each cell is from such a thing."""
    gaps, feet = np.full(len(points), np.inf), points[doubtful].astype(np.float32)
    heights = np.linspace(robot.climb + 2 * HAIR, robot.height - HAIR, 3)
    for way, (x, z) in enumerate(AROUND):
        # Diagonal rays are there to find the legs of furniture, so the lowest is enough.
        for height in heights[:1] if way % 2 else heights:
            hits = caster.cast(
                feet + np.array([0, height, 0], np.float32), np.array([x, 0, z]) * CELL, limit=1
            )
            own = doubtful[hits.face >= 0]
            gaps[own] = np.minimum(gaps[own], hits.distance[hits.face >= 0] * STRIDES[way])
            other = links[own, way]
            links[own, way] = links[other[other >= 0], (way + 4) % 8] = -1
    return gaps


def _clearance(links: np.ndarray, gaps: np.ndarray, radius: float) -> np.ndarray:
    """The walk from each cell to the nearest wall or drop; infinite past the radius."""
    rim = np.flatnonzero((links < 0).any(1))
    gaps = np.where(np.isfinite(gaps), gaps, CELL / 2)
    graph = graph_of(links, STRIDES)
    walks, _, nearest = dijkstra(graph, indices=rim, min_only=True, limit=radius, return_predecessors=True)
    return walks + gaps[np.maximum(nearest, 0)]


def survey(triangles: np.ndarray, robot: Robot, name: str) -> Ground:
    low, high = triangles.min((0, 1)).astype(float), triangles.max((0, 1)).astype(float)
    corner = low[::2] - 2.137 * CELL  # an odd margin keeps rays off the seams at round coordinates
    if np.prod(high[::2] - corner) > MOST_SQUARE_METRES:
        raise InputError(
            f"{name}: the scene spans {high[0] - low[0]:.0f} by {high[2] - low[2]:.0f} m, and the limit is "
            f"{MOST_SQUARE_METRES:,} square metres. Are its units metres?"
        )
    if (furthest := np.abs([low, high]).max()) > FURTHEST:
        raise InputError(
            f"{name}: the scene reaches {furthest:,.0f} m from its origin, and the limit is {FURTHEST:,} m. "
            "Export it in metres, centred on the origin."
        )
    shape = ((high[::2] - corner) / CELL).astype(int) + 3
    nowhere = InputError(f"{name}: the robot can stand nowhere in the scene. Check its up axis and units.")
    level = np.abs(normals_of(triangles)[:, 1]) >= LEVEL
    caster = Caster(triangles)
    places = np.insert((np.indices(shape).reshape(2, -1).T + 0.5) * CELL + corner, 1, high[1] + 1, axis=1)
    columns, y, faces, headroom = find_surfaces(caster, places, int(shape[1]), robot)
    if not len(y):
        raise nowhere
    points, links = places[columns], _neighbours(columns, y, shape, robot.climb)
    points[:, 1] = y.round(4)
    doubtful = _beside_walls(triangles[~level], corner, shape)[columns] & (y + robot.climb < high[1])
    gaps = _cut_at_walls(caster, points, links, np.flatnonzero(doubtful), robot)
    # A scan rounds the edge of a stair, so a steep cell counts if a level one is next to it.
    kept = level[faces] | np.append(level[faces], False)[links].any(1)
    links, cells = _only(links, kept), np.flatnonzero(kept)
    kept = _clearance(links, gaps[cells], robot.radius) >= robot.radius
    links, cells = _only(links, kept), cells[kept]
    if not len(cells):
        raise nowhere
    _, islands = connected_components(graph_of(links, STRIDES), directed=False)
    weights = np.where(np.isfinite(headroom[cells]), 1, OPEN_SKY_WEIGHT)
    main = islands == np.bincount(islands, weights).argmax()
    kept = main | (np.bincount(islands)[islands] >= LEAST_ISLAND_CELLS)
    return Ground(points[cells[kept]], _only(links, kept), main[kept], corner)
