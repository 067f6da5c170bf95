"""Where the painter puts a thing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

from sightcheck.core.regions import Box
from sightcheck.data.scenes.generated import BORDER, GAP, LARGEST, SMALLEST
from sightcheck.data.scenes.places import OPPOSITE, PLACES, clear_of, grown, lies_in
from sightcheck.refine.world.wishes import Wish, lies

FRAME = grown(Box(0, 0, 1, 1), -BORDER)
TRIES = 120


@dataclass(slots=True)
class Room:
    """The part of a picture that may be painted, and the boxes that are taken."""

    rng: Random
    area: Box = FRAME
    shape: tuple[float, float] = (1, 1)  # the width and height of a square of side 1, in fractions
    taken: list[Box] = field(default_factory=list)

    def right_spot(self, wish: Wish, landmark: Box | None, gap: float = GAP) -> Box | None:
        def suits(box: Box) -> bool:
            related = not (wish.relation and landmark) or lies(grown(box, gap), wish.relation, landmark)
            return related and (wish.place is None or lies_in(box, wish.place))

        return self.spot(suits, gap, PLACES[wish.place] if wish.place else None)

    def wrong_spot(self, wish: Wish, landmark: Box | None) -> Box | None:
        def suits(box: Box) -> bool:
            if wish.relation and landmark:
                middles = [Box(*one.centre.coordinates, *one.centre.coordinates) for one in (box, landmark)]
                return lies(middles[0], OPPOSITE[wish.relation], middles[1])
            return wish.place is not None and clear_of(box, wish.place)

        return self.spot(suits)

    def spot(
        self, suits: Callable[[Box], bool] = lambda box: True, gap: float = GAP, around: Box | None = None
    ) -> Box | None:
        """A free box that suits. Later tries are smaller, and a small area makes all of them so."""
        area, (across, down) = self.area, self.shape
        fitting = min((area.x1 - area.x0) / across, (area.y1 - area.y0) / down)
        around = around or area
        for attempt in range(TRIES):
            largest = LARGEST - (LARGEST - SMALLEST) * attempt / TRIES
            side = min(self.rng.uniform(SMALLEST, largest), fitting)
            width, height = side * across, side * down
            x = self._start(width, (area.x0, area.x1), (around.x0, around.x1))
            y = self._start(height, (area.y0, area.y1), (around.y0, around.y1))
            box = Box(x, y, x + width, y + height)
            if not any(map(grown(box, gap).overlap, self.taken)) and suits(box):
                return box
        return None

    def _start(self, length: float, limits: Sequence[float], middles: Sequence[float]) -> float:
        first, last = limits[0], limits[1] - length
        return self.rng.uniform(*(min(max(middle - length / 2, first), last) for middle in middles))
