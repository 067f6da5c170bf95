import numpy as np
import pytest

from sightcheck.navigation.mapping.marching import WALL, march, march_between


def test_a_window_finds_the_cost_that_the_whole_map_gives():
    rng, smaller, walled_off = np.random.default_rng(0), 0, 0
    for _ in range(40):
        speed = rng.choice([0.6, 1.0], (70, 70))
        for row, column, length in rng.integers(0, 70, (5, 3)):
            speed[row : row + 2, column : column + length] = WALL
            speed[column : column + length, row : row + 2] = WALL
        source, start = map(tuple, rng.choice(np.argwhere(speed > WALL), 2))
        field, whole = march_between(speed, source, start), march(speed, source)[start]
        assert field.at(*np.array(start)) == pytest.approx(whole, rel=0.01)
        way = field.descend(start)
        if np.isfinite(whole):
            assert (tuple(way[0]), tuple(way[-1])) == (start, source)
            assert (speed[tuple(way.T)] > WALL).all()
        smaller += field.costs.size < speed.size
        walled_off += not len(way)
    assert smaller > 10 and walled_off
