"""Objects as the agent knows them: a surface, and the labels that it bore from each viewpoint."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from sightcheck.navigation.harness.bearings import apart
from sightcheck.navigation.household import same_thing
from sightcheck.navigation.senses import Detection, Point, heading_to

MERGE_DISTANCE = 1.0  # between the middles of two sightings with one label
SAME_SURFACE = 0.15  # metres; this near, even another label is the same object
SIDE_DEGREES = 45  # views this far apart are from different sides
NEARLY_ALL = 0.95
# A label's support is the sum of its scores' odds. A box at the detector's threshold gives 1.
SURE, SUREST_SCORE = 10.0, 0.85  # so one view is never enough
CLEAR_SCORE = 0.65  # of at least one box, since a detector repeats its weak mistakes
OUTWEIGHS = 2.0
GRAIN = 0.12  # a surface keeps one point in a cube of this size


@dataclass(frozen=True, slots=True)
class Sighting:
    detection: Detection
    points: np.ndarray
    floor: int

    @property
    def middle(self) -> Point:
        x, y, z = self._sample.mean(axis=0).tolist()
        return x, y, z

    def gaps_to(self, surface: np.ndarray) -> np.ndarray:
        """From a few of its points, the smallest first."""
        return np.sort(np.sqrt(((self._sample[:, None] - surface) ** 2).sum(axis=2).min(axis=1)))

    @property
    def _sample(self) -> np.ndarray:
        return self.points[:: max(1, len(self.points) // 16)]


@dataclass(eq=False)
class Entity:
    id: str
    floor: int
    # By the agent's own detector, whose scores have a known scale. It sees few frames, and repeats
    # its mistakes from all sides, so its labels go by their scores and not by their arcs.
    scored: bool = False
    points: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    position: Point = (0.0, 0.0, 0.0)
    aliases: dict[str, dict[Point, float]] = field(default_factory=dict)  # label, viewpoint, score
    views: dict[str, int] = field(default_factory=dict)  # those that showed it, with their steps
    # Labels of boxes that lay on its surface and went to another object, as when a sofa is boxed in parts.
    overlaid: dict[str, dict[Point, float]] = field(default_factory=dict)
    circled: bool = False  # a second side was tried for
    vetoes: int = 0  # by the verifier
    examined: bool = False  # it was walked round, in case its label is wrong
    outlined: bool = True  # every sighting had a mask
    company: set[str] = field(default_factory=set)  # the labels of what shares its room

    def add(self, sighting: Sighting, viewpoint: Point, view: str, step: int) -> None:
        self.points = thinned(np.concatenate([self.points, sighting.points]))
        x, y, z = ((self.points.min(axis=0) + self.points.max(axis=0)) / 2).tolist()
        self.position = x, y, z
        _note(self.aliases, sighting.detection, viewpoint)
        self.views[view] = step
        self.outlined &= sighting.detection.mask is not None

    def overlay(self, sighting: Sighting, viewpoint: Point) -> None:
        """Notes the label of another object's box, if most of that box lies on this surface."""
        near = self.floor == sighting.floor and apart(self.position, sighting.middle) < MERGE_DISTANCE
        if near and np.median(sighting.gaps_to(self.points)) < SAME_SURFACE:
            _note(self.overlaid, sighting.detection, viewpoint)

    @property
    def last_view(self) -> str:
        return next(reversed(self.views))

    @property
    def last_step(self) -> int:
        return self.views[self.last_view]

    @property
    def height(self) -> float:
        return float(np.ptp(self.points[:, 1]))

    @property
    def label(self) -> str:
        return max(self.aliases, key=lambda alias: (self.spread(alias), max(self.aliases[alias].values())))

    def nearest(self, point: Point) -> Point:
        """Of its surface. The middle of a tall object is out of sight, like the inside of a wall."""
        x, _, z = self.points[np.abs(self.points - point)[:, ::2].sum(axis=1).argmin()].tolist()
        return x, self.position[1], z

    def viewpoints(self, name: str | None) -> dict[Point, float]:
        """Those from which it bore this name, or with None, any."""
        alike = [seen for alias, seen in self.aliases.items() if name is None or same_thing(alias, name)]
        return {viewpoint: score for seen in alike for viewpoint, score in seen.items()}

    def spread(self, name: str | None, *more: Point) -> float:
        """Degrees of the narrowest arc around it that holds every view in which it bore this name."""
        angles = sorted(heading_to(self.position, point) for point in (*self.viewpoints(name), *more))
        if len(angles) < 2:
            return 0.0
        gaps = [b - a for a, b in zip(angles, [*angles[1:], angles[0] + math.tau], strict=True)]
        return math.degrees(math.tau - max(gaps))

    @property
    def doubtful(self) -> bool:
        return not self.examined and self.sides(self.label) < 4

    def sides(self, name: str) -> int:
        return 1 + int(self.spread(name) // SIDE_DEGREES) if self.viewpoints(name) else 0

    def best_score(self, name: str) -> float:
        return max(self.viewpoints(name).values(), default=0.0)

    def support(self, name: str) -> float:
        return _support(self.viewpoints(name))

    def dissent(self, name: str) -> tuple[float, str | None]:
        """The other label with most support, after that support."""
        others = [label for label in self.aliases | self.overlaid if not same_thing(label, name)]
        seen = {label: self.overlaid.get(label, {}) | self.aliases.get(label, {}) for label in others}
        return max(((_support(views), label) for label, views in seen.items()), default=(0.0, None))

    def rival(self, name: str) -> str | None:
        """Another label, borne over a wider arc, or borne at all where there is no second side."""
        if self.scored:
            support, label = self.dissent(name)
            return label if support > OUTWEIGHS * self.support(name) else None
        others = [alias for alias in self.aliases if not same_thing(alias, name)]
        if not others:
            return None
        other = max(others, key=self.spread)
        wider = self.spread(other) > max(self.spread(name), SIDE_DEGREES)
        return other if wider or (self.circled and not self.confirmed(name)) else None

    def may_be(self, name: str) -> bool:
        return bool(self.viewpoints(name)) and self.rival(name) is None

    def confirmed(self, name: str) -> bool:
        """By a second side, or where none can be reached, by nearly all views."""
        if self.scored:
            clear = self.best_score(name) >= CLEAR_SCORE
            return clear and self.support(name) >= max(SURE, OUTWEIGHS * self.dissent(name)[0])
        agreeing, views = len(self.viewpoints(name)), sum(map(len, self.aliases.values()))
        return self.sides(name) > 1 or (self.circled and agreeing >= NEARLY_ALL * views)

    def faint(self, name: str) -> bool:
        """It was looked at, and its scores have neither confirmed it nor ruled it out."""
        return self.scored and self.circled and self.may_be(name) and not self.confirmed(name)

    def outshines(self, other: "Entity", name: str) -> bool:
        """Whether its best box is far surer than the other's, which is then likely a lookalike."""
        own, others = (min(e.best_score(name), 0.99) for e in (self, other))
        return (
            self.scored
            and self.may_be(name)
            and not self.faint(name)
            and _odds(own) > OUTWEIGHS * _odds(others)
        )

    def confidence(self, name: str) -> float:
        """The best score under this name, times the share of viewpoints that agree."""
        return self.best_score(name) * len(self.viewpoints(name)) / sum(map(len, self.aliases.values()))


def _note(labels: dict[str, dict[Point, float]], detection: Detection, viewpoint: Point) -> None:
    seen = labels.setdefault(detection.label, {})
    seen[viewpoint] = max(detection.score, seen.get(viewpoint, 0.0))


def _support(viewpoints: dict[Point, float]) -> float:
    return sum(_odds(min(score, SUREST_SCORE)) for score in viewpoints.values())


def _odds(score: float) -> float:
    return score / (1 - score)


def thinned(points: np.ndarray) -> np.ndarray:
    cubes = np.floor(points / GRAIN).astype(np.int64) @ (1 << 40, 1 << 20, 1)
    return points[np.unique(cubes, return_index=True)[1]]


def same_object(sighting: Sighting, entities: Collection[Entity]) -> Entity | None:
    best, least, middle = None, math.inf, sighting.middle
    for entity in entities:
        between = apart(entity.position, middle)
        if entity.floor != sighting.floor or between > 3 * MERGE_DISTANCE:
            continue
        gaps = sighting.gaps_to(entity.points)
        typical = float(gaps[len(gaps) // 2])
        if sighting.detection.label in entity.aliases:
            # Nearness alone would join two chairs, or two beds with a wall between them.
            fits = gaps[0] < SAME_SURFACE or (between < MERGE_DISTANCE and gaps[0] < 2 * SAME_SURFACE)
            typical -= MERGE_DISTANCE
        else:
            fits = typical < SAME_SURFACE or (gaps[0] < SAME_SURFACE and between < MERGE_DISTANCE / 2)
        if fits and typical < least:
            best, least = entity, typical
    return best
