"""A grid's cells in flat arrays, and the straight lines across them."""

from array import array
from collections import deque
from itertools import islice
from math import floor, inf
from sys import float_info

import numpy as np
from numpy.typing import NDArray

from cunning.navigation.geometry import spans
from cunning.navigation.walls import Walls

ANY_GROUND = float_info.max
"""The limit on cost that only a wall is over."""
_USUAL_COST = 1.0
MOST_EDITS = 4096
"""Whoever falls further behind than this takes the whole map for changed."""

Edit = tuple[int, bool]
"""A cell's index, and whether the cell was opened or made cheaper."""


class Terrain:
    """Costs and opacity, row after row. Coordinates here are in tiles.

    Standard arrays are several times faster than NumPy's for one cell at a time.
    """

    def __init__(self, costs: NDArray[np.float64], opaque: NDArray[np.bool_]) -> None:
        self.height: int = costs.shape[0]
        self.width: int = costs.shape[1]
        self.costs = array("d", costs.tobytes())  # infinite in a wall
        # With a bit for each cell, one operation tells that a row has nothing in a line's way.
        self._opaque, self._dear = _bits(opaque), _bits(costs > _USUAL_COST)
        self.walls: Walls | None = None  # only a map with shapes pays for them
        self.version = 0  # the number of edits that may have changed a path
        self._edits: deque[Edit] = deque(maxlen=MOST_EDITS)
        self._cheapest: float | None = None

    def table(self) -> NDArray[np.float64]:
        """The costs as a `[y, x]` view."""
        return np.frombuffer(self.costs, np.float64).reshape(self.height, self.width)

    @property
    def cheapest(self) -> float:
        """The lowest cost on the map."""
        if self._cheapest is None:
            self._cheapest = float(self.table().min())
        return self._cheapest

    def cost(self, x: int, y: int) -> float:
        """A cell's cost: infinite in a wall and outside the map."""
        return self.costs[y * self.width + x] if 0 <= x < self.width and 0 <= y < self.height else inf

    def set_cost(self, x: int, y: int, cost: float) -> None:
        """Change a cell of the map."""
        if cost != (old := self.cost(x, y)):
            self.costs[y * self.width + x] = cost
            self._cheapest = None
            _set_bit(self._dear, x, y, cost > _USUAL_COST)
            self.note_edit(x, y, is_cheaper=cost < old)

    def set_opaque(self, x: int, y: int, is_opaque: bool) -> None:
        """Change whether a cell of the map blocks sight."""
        _set_bit(self._opaque, x, y, is_opaque)

    def note_edit(self, x: int, y: int, *, is_cheaper: bool) -> None:
        """Note that the steps around a cell have changed."""
        self.version += 1
        self._edits.append((y * self.width + x, is_cheaper))

    def edits_since(self, version: int) -> list[Edit] | None:
        """The edits after a version, or `None` if they are too many to list."""
        count = self.version - version
        return list(islice(reversed(self._edits), count)) if count <= MOST_EDITS else None

    def is_clear(self, ax: float, ay: float, bx: float, by: float, margin: float, limit: float) -> bool:
        """Whether no wall, and no cell costlier than `limit`, is within `margin` of a line.

        The map's edge is no obstacle.
        """
        costs, among = self.costs, self._dear if limit >= _USUAL_COST else None
        for first, end in spans(self.width, self.height, ax, ay, bx, by, margin, among):
            for cost in costs[first:end]:
                if cost > limit:
                    return False
        return self.walls is None or self.walls.is_clear(ax, ay, bx, by, margin)

    def is_visible(self, ax: float, ay: float, bx: float, by: float) -> bool:
        """Whether no opaque cell or wall lies on a line, other than those that hold its ends."""
        # This is `spans` with no margin, written out, since sight is asked for so often.
        low_x, low_y, high_x, high_y = (bx, by, ax, ay) if ay > by else (ax, ay, bx, by)
        top, bottom = floor(low_y), floor(high_y)
        left, right = (floor(ax), floor(bx) + 1) if ax < bx else (floor(bx), floor(ax) + 1)
        if left < 0 or right > self.width:
            left, right = min(max(left, 0), self.width), min(max(right, 0), self.width)
        box, rows = (1 << right) - (1 << left), self._opaque
        for row in range(top if top > 0 else 0, bottom + 1 if bottom < self.height else self.height):
            if cells := rows[row] & box:
                slope = (high_x - low_x) / (high_y - low_y) if high_y > low_y else 0.0
                first = floor(
                    low_x if row == top else low_x + (row - low_y) * slope if row < high_y else high_x
                )
                last = floor(low_x + (row + 1 - low_y) * slope if row + 1 < high_y else high_x)
                if first > last:
                    first, last = last, first
                if first > left:
                    cells &= -1 << first if first < right else 0
                while cells and (column := (cells & -cells).bit_length() - 1) <= last:
                    if (column, row) not in ((floor(ax), floor(ay)), (floor(bx), floor(by))):
                        return False
                    cells &= cells - 1
        return self.walls is None or self.walls.exit_share(ax, ay, bx, by, for_sight=True) is not None


def _bits(table: NDArray[np.bool_]) -> list[int]:
    """A number for each row, whose lowest bit is the first column."""
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(table, 1, "little")]


def _set_bit(rows: list[int], x: int, y: int, is_set: bool) -> None:
    rows[y] = rows[y] | 1 << x if is_set else rows[y] & ~(1 << x)
