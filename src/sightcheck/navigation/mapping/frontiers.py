"""Where the seen floor meets the unseen, and the flights that lead off it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sightcheck.navigation.mapping.building import STOREY, Building
from sightcheck.navigation.mapping.floor import OFF_LEVEL, Floor
from sightcheck.navigation.mapping.grid import CELL, grown, place_of, widened
from sightcheck.navigation.senses import Point, heading_to

SHORTEST_EDGE = 3  # cells
LONGEST_EDGE = 30
SMALLEST_POCKET = 40  # cells of unseen: less is a shadow behind furniture
SMALLEST_DROP = 30
FEWEST_STEP_CELLS = 20
FLIGHT_LENGTH = 3.5  # metres from its middle within which a flight is the one already walked
USUAL_SLOPE = 0.6
AROUND = np.ones((3, 3), bool)


@dataclass(frozen=True, slots=True)
class Frontier:
    point: Point
    cost: float  # metres of walking
    size: float  # metres of edge
    floor: int
    stairs: bool  # it lies on a flight, or in a drop that may be one
    facing: float  # the heading toward what is unseen


def frontiers_on(building: Building, number: int, costs: np.ndarray) -> list[Frontier]:
    floor, exits = building.floors[number], building.exits(number)
    walked = np.zeros(costs.shape, bool)
    for _, at in exits:
        reach, middle = int(FLIGHT_LENGTH / CELL), floor.cell(at)
        walked[tuple(slice(max(side - reach, 0), side + reach) for side in middle)] = True
    reached = np.isfinite(costs) & ~(walked & grown(floor.flights | floor.leads_off))
    drops = list(_pieces(floor.drop & np.isfinite(costs), SMALLEST_DROP))
    in_a_drop = np.zeros(costs.shape, bool)
    for cells in drops:
        in_a_drop[tuple(cells.T)] = True
    # The edges of a drop have no known height, and the drop itself is offered below.
    reached &= ~(widened(in_a_drop, 3) | widened(in_a_drop, 8) & np.isnan(floor.ground))
    areas, _ = ndimage.label(reached, AROUND)
    this_side = np.isin(areas, areas[floor.trodden & reached]) if drops else reached
    found = list(_edges(floor, number, costs, this_side))
    for frontier in _tops(floor, number, costs, reached & ~walked):
        if not any(other.stairs and math.dist(other.point, frontier.point) < 2.0 for other in found):
            found.append(frontier)
    ways_down = [at for way, at in exits if number - 1 in (way.left, way.entered)]
    for frontier in (_far_end(building, number, costs, cells) for cells in drops):
        if all(math.dist(frontier.point[::2], at[::2]) > FLIGHT_LENGTH for at in ways_down):
            found.append(frontier)
    return found


def _pieces(mask: np.ndarray, smallest: int) -> Iterator[np.ndarray]:
    labels, _ = ndimage.label(mask, AROUND)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        cells = np.argwhere(labels[box] == label) + np.array([box[0].start, box[1].start])
        if len(cells) >= smallest:
            yield cells


def _edges(floor: Floor, number: int, costs: np.ndarray, reached: np.ndarray) -> Iterator[Frontier]:
    pockets, _ = ndimage.label(~floor.seen & floor.passable)
    unseen = (pockets > 0) & (np.bincount(pockets.ravel()) >= SMALLEST_POCKET)[pockets]
    for edge in _pieces(reached & grown(unseen, corners=False), SHORTEST_EDGE):
        for cells in _split(edge):
            row, column = cells[np.linalg.norm(cells - cells.mean(axis=0), axis=1).argmin()]
            point = floor.point((row, column))
            top, left = max(row - 4, 0), max(column - 4, 0)
            beyond = np.argwhere(unseen[top : row + 5, left : column + 5]).mean(axis=0) + np.array(
                [top, left]
            )
            x, z = floor.places(beyond)
            stairs = abs(point[1] - floor.level) > OFF_LEVEL / 2
            facing = heading_to(point, (x, point[1], z))
            yield Frontier(point, float(costs[row, column]), len(cells) * CELL, number, stairs, facing)


def _split(cells: np.ndarray) -> list[np.ndarray]:
    """A long edge leads to several places, so it is halved until each piece leads to one."""
    if len(cells) <= LONGEST_EDGE:
        return [cells]
    in_order = cells[np.argsort(cells[:, np.ptp(cells, axis=0).argmax()], kind="stable")]
    return [piece for half in np.array_split(in_order, 2) for piece in _split(half)]


def _tops(floor: Floor, number: int, costs: np.ndarray, reached: np.ndarray) -> Iterator[Frontier]:
    """The highest step of each flight not yet climbed. From close by, the steps above can look like a bed."""
    raised = reached & (floor.ground > floor.level + floor.robot.climb / 2)
    for cells in _pieces(grown(raised), FEWEST_STEP_CELLS):
        cells = cells[raised[tuple(cells.T)]]
        heights = floor.ground[tuple(cells.T)]
        highest = cells[heights >= heights.max() - floor.robot.climb / 2]
        top = tuple(highest[np.linalg.norm(highest - highest.mean(axis=0), axis=1).argmin()])
        if not floor.trodden[tuple(highest.T)].any():
            foot, point = floor.point(tuple(cells[costs[tuple(cells.T)].argmin()])), floor.point(top)
            yield Frontier(point, float(costs[top]), 1.0, number, True, heading_to(foot, point))


def _far_end(building: Building, number: int, costs: np.ndarray, drop: np.ndarray) -> Frontier:
    """A level camera cannot see down a flight, so the far end of each drop is offered as one."""
    floor, inside = building.floors[number], costs[tuple(drop.T)]
    far = drop[inside >= np.quantile(inside, 0.8)]
    x, z = floor.places(far[np.linalg.norm(far - far.mean(axis=0), axis=1).argmin()])
    brink = floor.point(tuple(drop[inside.argmin()]))
    run = math.dist((x, z), place_of(brink))
    height = floor.level - USUAL_SLOPE * run
    if building.on_stairs and number == building.number:
        feet = building.track[-1]
        height = min(height, feet[1] - USUAL_SLOPE * math.dist((x, z), place_of(feet)))
    point = float(x), max(height, floor.level - STOREY), float(z)
    width = len(drop) * CELL**2 / max(run, 1.0)
    return Frontier(point, float(inside.min()) + run, width, number, True, heading_to(brink, point))
