"""The spatial index."""

import math
import random

import pytest

from cunning.runtime.tooling import SpatialIndex


@pytest.mark.parametrize("axes", [2, 3])
def test_it_finds_all_in_range_once_in_an_order_that_past_moves_do_not_change(axes):
    rng = random.Random(axes)
    index, points = SpatialIndex(2.0), {}
    for _ in range(3000):
        item = rng.randrange(300)
        if rng.random() < 0.1:
            index.remove(item)
            points.pop(item, None)
        else:
            points[item] = [rng.randint(-20, 20) / 2 for _ in range(axes)]
            index.place(item, *points[item])
    fresh = SpatialIndex(2.0)
    for item, point in points.items():
        fresh.place(item, *point)
    for radius in (0, 0.5, 1, 3, 50, math.inf):
        for center in list(points.values())[:20]:
            found = index.near(radius, *center)
            assert found == fresh.near(radius, *center)
            assert len(found) == len(set(found))
            assert {i for i, point in points.items() if math.dist(point, center) <= radius} <= set(found)
            assert radius > 1 or len(found) < 30


def test_an_item_that_is_nowhere_is_found_again_when_it_is_somewhere():
    index = SpatialIndex(1.0)
    for x in (math.nan, math.inf):
        index.place("ghost", x, 0.0)
        assert index.near(0.5, 0.0, 0.0) == []
    index.place("ghost", 0.5, 0.0)
    assert index.near(0.5, 0.0, 0.0) == ["ghost"]
