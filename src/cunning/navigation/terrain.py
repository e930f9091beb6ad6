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
        self.opaque = bytearray(opaque.tobytes())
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
            self.note_edit(x, y, is_cheaper=cost < old)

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
        costs = self.costs
        for first, end in spans(self.width, self.height, ax, ay, bx, by, margin):
            for cost in costs[first:end]:
                if cost > limit:
                    return False
        return self.walls is None or self.walls.is_clear(ax, ay, bx, by, margin)

    def is_visible(self, ax: float, ay: float, bx: float, by: float) -> bool:
        """Whether no opaque cell or wall lies on a line, other than those that hold its ends."""
        # This is `spans` with no margin, written out, since sight is asked for so often.
        low_x, low_y, high_x, high_y = (bx, by, ax, ay) if ay > by else (ax, ay, bx, by)
        slope = (high_x - low_x) / (high_y - low_y) if high_y > low_y else 0.0
        find, width, row, last = self.opaque.find, self.width, floor(low_y), floor(high_y)
        column = floor(low_x)
        if row < 0:
            row, column = 0, floor(low_x - low_y * slope)
        if last >= self.height:
            last = self.height - 1
        while row <= last:
            start, row, first = row * width, row + 1, column
            end = column = floor(low_x + (row - low_y) * slope if row < high_y else high_x)
            if first > end:
                first, end = end, first
            if end >= 0:
                end = start + (end + 1 if end < width else width)
                index = find(1, start + first if first > 0 else start, end)
                while index >= 0:
                    cell = index - start, row - 1
                    if cell != (floor(ax), floor(ay)) and cell != (floor(bx), floor(by)):
                        return False
                    index = find(1, index + 1, end)
        return self.walls is None or self.walls.exit_share(ax, ay, bx, by, for_sight=True) is not None
