"""The steps that are open to a body of some size."""

from collections.abc import Iterator
from math import ceil, floor, inf

import numpy as np
from numpy.typing import NDArray

from cunning.navigation.geometry import TOLERANCE, Edge, Spot
from cunning.navigation.regions import Regions
from cunning.navigation.terrain import Terrain
from cunning.navigation.walls import STEP_BITS

ROOT_TWO = round(2**0.5 * 2**28) / 2**28
"""Short of its last bits, so that sums of the usual costs are exact, and equal paths tie."""

_Window = tuple[int, int, int, int]  # left, top, right, bottom; the last two are outside it
_MOST_WINDOWS = 16  # after more edits, one window around them all is quicker


def span_of(radius: float) -> int:
    """How many cells a body needs side by side."""
    return max(1, ceil(2 * radius - TOLERANCE))


class Graph:
    """Nodes and the steps between them, for bodies of up to `radius` tiles.

    A *node* has the index and the cost of a cell. A body on it stands in the middle of a square of `span`
    cells: at the cell's center or, if `span` is even, at its top left corner.
    """

    def __init__(self, terrain: Terrain, radius: float = 0.0) -> None:
        self.terrain, self.radius = terrain, radius
        self.width, self.height = terrain.width, terrain.height
        self.span = span_of(radius)
        self.offset = self.span % 2 / 2
        self.fits = bytearray(len(terrain.costs))
        """For each node, whether the body can stand there."""
        self.moves = bytearray(len(terrain.costs))
        """For each node, the bits of the steps from it."""
        steps = [(b, y * self.width + x, ROOT_TWO / 2 if x and y else 0.5) for (x, y), b in STEP_BITS.items()]
        self.steps = [tuple(step[1:] for step in steps if bits & step[0]) for bits in range(256)]
        """For each value of `moves`, what each step adds to the index, and half of its length."""
        self.version = terrain.version
        self._survey((0, 0, self.width, self.height))
        self.regions = Regions(self.width, self.fits, self.moves, self.steps)

    def node_at(self, x: float, y: float) -> int | None:
        """The nearest node to a spot, if the body fits there."""
        column, row = floor(x + 0.5 - self.offset), floor(y + 0.5 - self.offset)
        if 0 <= column < self.width and 0 <= row < self.height and self.fits[row * self.width + column]:
            return row * self.width + column
        return None

    def spot_of(self, node: int) -> Spot:
        """Where a body stands on a node."""
        return node % self.width + self.offset, node // self.width + self.offset

    def has_step(self, start: int, end: int) -> bool:
        """Whether one step joins two nodes."""
        return any(start + change == end for change, _ in self.steps[self.moves[start]])

    @property
    def reach(self) -> int:
        """How many cells away an edit can change a node's steps."""
        return self.span // 2 + (1 if self.terrain.walls is None else 3)

    def refresh(self) -> None:
        """Catch up with the terrain's edits."""
        if self.version == self.terrain.version:
            return
        edits, self.version = self.terrain.edits_since(self.version), self.terrain.version
        if edits is None:
            self._survey((0, 0, self.width, self.height))
            self.regions.forget()
            return
        places = [(cell % self.width, cell // self.width) for cell in {cell for cell, _ in edits}]
        changes: dict[int, int] = {}
        for group in [[place] for place in places] if len(places) <= _MOST_WINDOWS else [places]:
            (xs, ys), reach = zip(*group, strict=True), self.reach
            left, top = max(min(xs) - reach, 0), max(min(ys) - reach, 0)
            right, bottom = min(max(xs) + reach + 1, self.width), min(max(ys) + reach + 1, self.height)
            fits, moves = (self._table(each)[top:bottom, left:right] for each in (self.fits, self.moves))
            old_fits, old_moves = fits.copy(), moves.copy()
            self._survey((left, top, right, bottom))
            for y, x in np.argwhere((fits != old_fits) | (moves != old_moves)).tolist():
                changes[(top + y) * self.width + left + x] = old_moves.item(y, x)
        self.regions.update(changes)

    def _table(self, flat: bytearray) -> NDArray[np.uint8]:
        return np.frombuffer(flat, np.uint8).reshape(self.height, self.width)

    def _survey(self, window: _Window) -> None:
        """Work out the nodes of a window. `fits` has a rim of one node around it."""
        left, top, right, bottom = window
        width, height, span, walls = right - left, bottom - top, self.span, self.terrain.walls
        x, y = left - 1 - span // 2, top - 1 - span // 2
        is_open = np.zeros((height + span + 1, width + span + 1), bool)
        part = self.terrain.table()[max(y, 0) : y + height + span + 1, max(x, 0) : x + width + span + 1] < inf
        is_open[max(-y, 0) :, max(-x, 0) :][: part.shape[0], : part.shape[1]] = part
        rows = np.logical_and.reduce([is_open[:, each : each + width + 2] for each in range(span)])
        fits = np.logical_and.reduce([rows[each : each + height + 2] for each in range(span)])
        cuts = np.zeros(fits.shape, np.uint8)
        if walls is not None and self.offset:
            cuts[1:-1, 1:-1] = self._table(walls.cuts)[top:bottom, left:right]
        if walls is not None and self.radius:
            x, y = (left + right) // 2, (top + bottom) // 2
            edges = walls.edges_near(x, y, x, y, max(width, height) / 2 + span + 3)
            for bit, xs, ys in self._grazing(edges):
                columns, rows = xs - left + 1, ys - top + 1
                inside = (columns >= 0) & (columns < width + 2) & (rows >= 0) & (rows < height + 2)
                if bit:
                    cuts[rows[inside], columns[inside]] |= bit
                else:
                    fits[rows[inside], columns[inside]] = False

        def beside(dx: int, dy: int) -> NDArray[np.bool_]:
            return fits[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]  # type: ignore[no-any-return]

        moves = np.zeros((height, width), np.uint8)
        for (dx, dy), bit in STEP_BITS.items():
            moves |= (beside(0, 0) & beside(dx, dy) & beside(dx, 0) & beside(0, dy)) * np.uint8(bit)
        self._table(self.fits)[top:bottom, left:right] = beside(0, 0)
        self._table(self.moves)[top:bottom, left:right] = moves & ~cuts[1:-1, 1:-1]

    def _grazing(self, edges: list[Edge]) -> Iterator[tuple[int, NDArray[np.int64], NDArray[np.int64]]]:
        """The nodes whose step of some bit brings the body against an edge; with bit 0, standing does."""
        if not edges:
            return
        ax, ay, bx, by = np.array(edges).T[:, :, None] - self.offset
        around = np.arange(-self.span // 2 - 2, self.span // 2 + 4)
        xs = np.floor(ax).astype(np.int64) + around.repeat(len(around))
        ys = np.floor(ay).astype(np.int64) + np.tile(around, len(around))
        limit = (self.radius - TOLERANCE) ** 2
        is_near = _squared_gaps(xs - ax, ys - ay, bx - ax, by - ay) < limit
        yield 0, xs[is_near], ys[is_near]
        for dx, dy in ((1, 0), (0, 1), (1, 1), (-1, 1)):
            gaps = np.minimum(
                _squared_gaps(ax - xs, ay - ys, dx, dy), _squared_gaps(bx - xs, by - ys, dx, dy)
            )
            is_near = gaps < limit
            yield STEP_BITS[dx, dy], xs[is_near], ys[is_near]
            yield STEP_BITS[-dx, -dy], xs[is_near] + dx, ys[is_near] + dy


def _squared_gaps(
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    dx: NDArray[np.float64] | int,
    dy: NDArray[np.float64] | int,
) -> NDArray[np.float64]:
    """From points to the lines that lead from the origin to `(dx, dy)`."""
    share = np.clip((x * dx + y * dy) / (dx * dx + dy * dy + 1e-30), 0, 1)
    gaps: NDArray[np.float64] = (x - share * dx) ** 2 + (y - share * dy) ** 2
    return gaps
