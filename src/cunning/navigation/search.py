"""Shortest paths and flow fields, by tcod, over no more of the map than they need.

Setting up a search takes time in proportion to its area. A path that costs at most some *bound* cannot
leave a certain window, so a path found there within the bound is the shortest on the whole map. If
none is found, the bound grows. Bounds are in steps over the cheapest ground.
"""

from itertools import pairwise
from math import inf, sqrt

import numpy as np
from numpy.typing import NDArray
from tcod.path import CustomGraph, Pathfinder

from cunning.navigation.geometry import Cell
from cunning.navigation.terrain import Terrain
from cunning.navigation.walls import STEP_BITS

# tcod adds a distance, a step and an estimate in 32 bits, so each stays well below that.
_MAX_DISTANCE = 2**29
_WHOLE_MAP_BOUND = 4096


def shortest_path(terrain: Terrain, start: Cell, goal: Cell) -> list[Cell]:
    """The cells from start to goal, which must be connected."""
    if (path := straight_path(terrain, start, goal)) is not None:
        return path
    (left, right), (top, bottom) = sorted((start[0], goal[0])), sorted((start[1], goal[1]))
    bound = _octile(start, goal) * 1.25 + 16
    while True:
        # Each cell beyond the two ends is walked twice: out and back.
        across, down = int(bound - (right - left)) // 2, int(bound - (bottom - top)) // 2
        search = _Search(terrain, goal, bound, (left - across, top - down), (right + across, bottom + down))
        search.resolve(start)
        if search.covers(start):
            return search.walk(start, len(terrain.costs))
        bound = search.bound * 2


def straight_path(terrain: Terrain, start: Cell, goal: Cell) -> list[Cell] | None:
    """The cells along the straight line, if all are as cheap as any: then no path is shorter."""
    (x, y), dx, dy = start, goal[0] - start[0], goal[1] - start[1]
    steps, cheapest = max(abs(dx), abs(dy)), terrain.cheapest
    if terrain.cost(x, y) > cheapest:
        return None
    path = [start]
    for step in range(1, steps + 1):
        cell = x + (dx * step + steps // 2) // steps, y + (dy * step + steps // 2) // steps
        if not terrain.can_step(path[-1], cell, cheapest):
            return None
        path.append(cell)
    return path


def length_of(path: list[Cell]) -> float:
    """A path's length in tiles."""
    diagonals = sum(a[0] != b[0] and a[1] != b[1] for a, b in pairwise(path))
    return len(path) - 1 - diagonals + diagonals * sqrt(2)


class FlowField:
    """The shortest way to one goal from everywhere, worked out as far as it is asked for."""

    def __init__(self, terrain: Terrain, goal: Cell) -> None:
        self.goal = goal
        self._terrain = terrain
        self._search: _Search | None = None

    def walk(self, start: Cell, steps: int) -> list[Cell]:
        """The start, which must be connected to the goal, and up to `steps` cells after it."""
        while self._search is None or not self._search.covers(start):
            bound = max(_octile(start, self.goal) * 1.5 + 16, self._search.bound * 2 if self._search else 0)
            (x, y), reach = self.goal, int(bound)
            corners = (x - reach, y - reach), (x + reach, y + reach)
            self._search = _Search(self._terrain, self.goal, bound, *corners)
            self._search.resolve(None)
        return self._search.walk(start, steps)


class _Search:
    """One search outward from a goal, within a bound and between two corners."""

    def __init__(self, terrain: Terrain, goal: Cell, bound: float, first: Cell, last: Cell) -> None:
        self._left, self._top = max(first[0], 0), max(first[1], 0)
        window = slice(self._top, last[1] + 1), slice(self._left, last[0] + 1)
        costs, cuts = terrain.table()[window] / terrain.cheapest, terrain.cut_table()
        self._height, self._width = costs.shape
        self.bound = max(bound, _WHOLE_MAP_BOUND) if costs.size == len(terrain.costs) else bound
        straight, diagonal = _step_weights(self.bound)
        self._limit = int(self.bound * straight)
        self._finder = Pathfinder(_graph(costs, None if cuts is None else cuts[window], straight, diagonal))
        self._finder.distance[...] = self._limit  # tcod only ever lowers a distance, so it stops here
        self._finder.add_root((goal[1] - self._top, goal[0] - self._left))

    def resolve(self, cell: Cell | None) -> None:
        """Search until the way from `cell` is known or, given none, from every cell."""
        index = None if cell is None else (cell[1] - self._top, cell[0] - self._left)
        if index is not None:
            # At any lower value, tcod may take the cell for resolved and not search at all.
            self._finder.distance[index] = np.iinfo(self._finder.distance.dtype).max
        self._finder.resolve(index)

    def covers(self, cell: Cell) -> bool:
        x, y = cell[0] - self._left, cell[1] - self._top
        inside = 0 <= x < self._width and 0 <= y < self._height
        return bool(inside and self._finder.distance.item(y, x) < self._limit)

    def walk(self, start: Cell, steps: int) -> list[Cell]:
        left, top, toward_goal = self._left, self._top, self._finder.traversal.item
        x, y = start[0] - left, start[1] - top
        path = [start]
        for _ in range(steps):
            x, y = toward_goal(y, x, 1), toward_goal(y, x, 0)
            if (cell := (x + left, y + top)) == path[-1]:
                break
            path.append(cell)
        return path


def _graph(
    costs: NDArray[np.float64], cuts: NDArray[np.uint8] | None, straight: float, diagonal: float
) -> CustomGraph:
    """Eight steps from each cell. tcod reads a step's weight at the cell it enters; 0 forbids it."""
    height, width = costs.shape
    walled = np.full((height + 2, width + 2), inf)
    walled[1:-1, 1:-1] = costs
    falling, rising = walled[:-1, :-1] + walled[1:, 1:], walled[1:, :-1] + walled[:-1, 1:]
    corners = falling + rising == inf  # a diagonal needs all four cells of its square
    falling[corners] = rising[corners] = inf
    graph = CustomGraph((height, width))
    for (dy, dx), sums, weight in (
        ((0, 1), walled[1:-1, :-1] + walled[1:-1, 1:], straight),
        ((1, 0), walled[:-1, 1:-1] + walled[1:, 1:-1], straight),
        ((1, 1), falling, diagonal),
        ((1, -1), rising, diagonal),
    ):
        weights = _whole_weights(sums, weight / 2)
        for y, x in ((dy, dx), (-dy, -dx)):
            top, left = int(y < 0), int(x < 0)
            entering = weights[top : top + height, left : left + width]
            if cuts is not None:
                entering[cuts & STEP_BITS[-x, -y] != 0] = 0
            graph.add_edge((y, x), 1, cost=entering)
    graph.set_heuristic(cardinal=int(straight), diagonal=int(diagonal))
    return graph


def _whole_weights(sums: NDArray[np.float64], factor: float) -> NDArray[np.int32]:
    sums *= factor
    np.maximum(sums, 1, out=sums)
    sums[sums > _MAX_DISTANCE] = 0
    np.rint(sums, out=sums)
    return sums.astype(np.int32)


def _step_weights(bound: float) -> tuple[float, float]:
    """The weights of a straight and a diagonal step, as fine as 32 bits allow within a bound.

    Their ratio is a best approximation of the square root of 2, so whole numbers rank paths as real
    ones do. They are even, so that the mean of two whole costs is whole too.
    """
    most = _MAX_DISTANCE / bound
    straight, diagonal = 10, 14
    if straight > most:
        return most, most * sqrt(2)
    while straight + diagonal <= most:
        straight, diagonal = straight + diagonal, 2 * straight + diagonal
    return straight, diagonal


def _octile(a: Cell, b: Cell) -> float:
    dx, dy = abs(a[0] - b[0]), abs(a[1] - b[1])
    return max(dx, dy) + (sqrt(2) - 1) * min(dx, dy)
