"""Which cells are connected, kept up to date as doors open and close."""

from collections import deque
from math import inf

import numpy as np
from numpy.typing import NDArray

from cunning.navigation.geometry import Cell
from cunning.navigation.terrain import ANY_GROUND, Terrain
from cunning.navigation.walls import STEP_BITS

# Past this many cells, labeling the whole map with NumPy beats exploring it cell by cell.
_EXPLORE_LIMIT = 1000


class Regions:
    """A label for each cell, equal where a path joins two cells, and 0 in a wall.

    Since no path cuts a corner, four neighbors connect the same cells as eight, except where steps are cut.
    """

    def __init__(self, terrain: Terrain) -> None:
        self._terrain = terrain
        self._labels: NDArray[np.int64] | None = _label(terrain)
        self._last_label = terrain.width * terrain.height

    def at(self, cell: Cell) -> int:
        """The label of a cell, on or off the map."""
        x, y = cell
        if self._terrain.cost(x, y) == inf:
            return 0
        if self._labels is None:
            self._labels = _label(self._terrain)
        return self._labels.item(y, x)

    def opened(self, cell: Cell) -> None:
        """Join the regions around a cell that has become walkable."""
        if (labels := self._labels) is None:
            return
        labels[cell[1], cell[0]] = self._new_label()
        for x, y in (cell, *self._around(cell)) if self._terrain.walls else (cell,):
            for column, row in self._neighbors((x, y)):
                own, other = labels.item(y, x), labels.item(row, column)
                if (x, y) == cell and own == self._last_label:  # it is still alone
                    labels[y, x] = other
                elif own != other:
                    labels[labels == max(own, other)] = min(own, other)

    def closed(self, cell: Cell) -> None:
        """Split off whatever a new wall has cut from its region."""
        if (labels := self._labels) is None:
            return
        labels[cell[1], cell[0]] = 0
        by_label: dict[int, list[Cell]] = {}
        for x, y in self._around(cell):
            by_label.setdefault(labels.item(y, x), []).append((x, y))
        for sides in by_label.values():
            self._split(labels, sides)

    def _split(self, labels: NDArray[np.int64], sides: list[Cell]) -> None:
        """Give new labels to those cells of one region that are no longer connected."""
        large_sides = 0
        while len(sides) + large_sides > 1 and sides:
            found, is_whole = self._explore(sides)
            sides = [side for side in sides if side not in found]
            if is_whole:
                columns, rows = zip(*found, strict=True)
                labels[rows, columns] = self._new_label()
            else:
                large_sides += 1
        if large_sides > 1:
            self._labels = None

    def _explore(self, sides: list[Cell]) -> tuple[set[Cell], bool]:
        """The cells around the first side, and whether they are its whole region."""
        found, frontier = {sides[0]}, deque(sides[:1])
        while frontier and len(found) < _EXPLORE_LIMIT:
            for neighbor in self._neighbors(frontier.popleft()):
                if neighbor not in found:
                    found.add(neighbor)
                    frontier.append(neighbor)
            if len(sides) > 1 and found.issuperset(sides):
                break
        return found, not frontier

    def _around(self, cell: Cell) -> list[Cell]:
        """The open cells whose steps can change with this one."""
        x, y = cell
        around = [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]
        if self._terrain.walls:
            around += [(x + 1, y + 1), (x - 1, y + 1), (x - 1, y - 1), (x + 1, y - 1)]
        return [neighbor for neighbor in around if self._terrain.cost(*neighbor) < inf]

    def _neighbors(self, cell: Cell) -> list[Cell]:
        if self._terrain.walls is None:
            return self._around(cell)
        return [other for other in self._around(cell) if self._terrain.can_step(cell, other, ANY_GROUND)]

    def _new_label(self) -> int:
        self._last_label += 1
        return self._last_label


def _label(terrain: Terrain) -> NDArray[np.int64]:
    """Number the runs of open cells in each row, then merge the runs that a step joins."""
    walkable, cuts = terrain.table() < inf, terrain.cut_table()
    rightward, downward = walkable[:, :-1] & walkable[:, 1:], walkable[:-1] & walkable[1:]
    if cuts is not None:
        rightward &= cuts[:, :-1] & STEP_BITS[1, 0] == 0
        downward &= cuts[:-1] & STEP_BITS[0, 1] == 0
    starts = walkable.copy()
    starts[:, 1:] &= ~rightward
    runs = starts.cumsum().reshape(walkable.shape) * walkable
    touching = downward.copy()
    touching[:, 1:] &= ~(downward[:, :-1] & rightward[:-1] & rightward[1:])  # once for each pair of runs
    upper, lower = runs[:-1][touching], runs[1:][touching]
    if cuts is not None:
        squares = walkable[:-1, :-1] & walkable[:-1, 1:] & walkable[1:, :-1] & walkable[1:, 1:]
        for dx, above, below in ((1, np.s_[:-1, :-1], np.s_[1:, 1:]), (-1, np.s_[:-1, 1:], np.s_[1:, :-1])):
            joined = squares & (cuts[above] | cuts[below] != 0) & (cuts[above] & STEP_BITS[dx, 1] == 0)
            upper, lower = np.append(upper, runs[above][joined]), np.append(lower, runs[below][joined])
    roots = np.arange(runs.max() + 1, dtype=np.int64)
    while (apart := roots[upper] != roots[lower]).any():
        upper, lower = upper[apart], lower[apart]
        a, b = roots[upper], roots[lower]
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    labels: NDArray[np.int64] = roots[runs]
    return labels
