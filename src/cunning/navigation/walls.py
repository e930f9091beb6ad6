"""Walls that do not follow the cells: shapes, and the steps that they cut. Coordinates here are in tiles."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from cunning.navigation.geometry import Cell, Edge, Outline, share_before, spans, split, touches

STEP_BITS = {
    step: 1 << place
    for place, step in enumerate(((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)))
}
"""The bit of `Walls.cuts` for each step."""

# A diagonal step keeps this far from a wall at the corner that it passes. With more, a one-tile door in a
# slanting wall could close.
_CORNER_CLEARANCE = 0.2
_ROUNDING = 1e-9


@dataclass(slots=True, eq=False)
class Wall:
    """A shape in the way. Opening a cell whose center it covers makes a gap in it, up to the next centers."""

    outline: Outline
    edges: list[Edge]  # what floors have left of the outline
    is_opaque: bool
    gaps: frozenset[Cell] = frozenset()
    windows: frozenset[Cell] = frozenset()  # the same, for sight


class Walls:
    """The edges of all walls, filed by the *square* that they lie in, and the steps that they cut.

    Square `(x, y)` lies between the centers of the four cells around that point, so its sides and diagonals
    are steps. Searches need only `cuts`; straight lines are checked against the edges themselves.
    """

    def __init__(self, width: int, height: int, walls: Iterable[Wall]) -> None:
        self._width, self._height = width, height
        self.cuts = bytearray(width * height)
        """For each cell, the bits of the steps from it that are cut. A step is cut both ways."""
        self._pieces: dict[Cell, list[tuple[Edge, Wall]]] = {}
        self._occupied = bytearray((width + 1) * (height + 1))
        for wall in walls:
            for edge in wall.edges:
                for piece in split(edge, width, height, 0.5):
                    x, y = int((piece[0] + piece[2] + 1) // 2), int((piece[1] + piece[3] + 1) // 2)
                    if 0 <= x <= width and 0 <= y <= height:
                        self._pieces.setdefault((x, y), []).append((piece, wall))
                        self._occupied[y * (width + 1) + x] = 1
        self._cut(self._pieces)

    def set_cell(self, cell: Cell, is_walkable: bool, is_opaque: bool) -> bool:
        """Open or close the walls that cover a cell's center, and tell whether that changes the way."""
        x, y = cell
        squares = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)]
        near = {wall for square in squares for _, wall in self._pieces.get(square, ())}
        covering = [wall for wall in near if any(wall.outline.covered(range(x, x + 1), range(y, y + 1)))]
        is_changed = any((cell in wall.gaps) != bool(is_walkable) for wall in covering)
        for wall in covering:
            wall.gaps = wall.gaps | {cell} if is_walkable else wall.gaps - {cell}
            wall.windows = wall.windows - {cell} if is_opaque else wall.windows | {cell}
        if is_changed:
            self._cut(product(range(x, x + 3), range(y, y + 3)))
        return is_changed

    def edges_near(self, ax: float, ay: float, bx: float, by: float, margin: float) -> list[Edge]:
        """The pieces that are within `margin` of a line."""
        return [edge for edge, _ in self._touched(ax, ay, bx, by, margin, for_sight=False)]

    def is_clear(self, ax: float, ay: float, bx: float, by: float, margin: float) -> bool:
        """Whether no wall is within `margin` of a line."""
        return not any(self._touched(ax, ay, bx, by, margin, for_sight=False))

    def exit_share(self, ax: float, ay: float, bx: float, by: float, *, for_sight: bool) -> float | None:
        """The share of a line that lies before the first edge on it, or 0; `None` if it crosses a wall.

        Leaving or entering a shape that holds one of its ends is no crossing, so a chest can be seen.
        """
        shares: defaultdict[Wall, set[float]] = defaultdict(set)
        for edge, wall in self._touched(ax, ay, bx, by, 0.0, for_sight):
            shares[wall].add(round(share_before(edge, ax, ay, bx, by), 7))  # two pieces may meet on the line
            if len(shares[wall]) > wall.outline.contains(ax, ay) + wall.outline.contains(bx, by):
                return None
        return min(map(min, shares.values()), default=0.0)

    def _touched(
        self, ax: float, ay: float, bx: float, by: float, margin: float, for_sight: bool
    ) -> Iterator[tuple[Edge, Wall]]:
        find, across = self._occupied.find, self._width + 1
        line = ax + 0.5, ay + 0.5, bx + 0.5, by + 0.5
        for first, end in spans(across, self._height + 1, *line, margin + _ROUNDING):
            index = find(1, first, end)
            while index >= 0:
                for edge, wall in self._standing(index % across, index // across, for_sight):
                    if touches(edge, ax, ay, bx, by, margin):
                        yield edge, wall
                index = find(1, index + 1, end)

    def _standing(self, x: int, y: int, for_sight: bool) -> Iterator[tuple[Edge, Wall]]:
        """The pieces in a square, but for those in a gap."""
        for piece in self._pieces.get((x, y), ()):
            wall = piece[1]
            gaps = wall.windows if for_sight else wall.gaps
            if (wall.is_opaque or not for_sight) and (
                not gaps or gaps.isdisjoint(((x - 1, y - 1), (x, y - 1), (x - 1, y), (x, y)))
            ):
                yield piece

    def _cut(self, squares: Iterable[Cell]) -> None:
        """Work out the diagonals, the top and the left side of some squares."""
        for x, y in squares:
            edges = self._edges(x, y)
            is_tight = any(touches(edge, x, y, x, y, _CORNER_CLEARANCE) for edge in edges)
            for left, dx in ((x - 1, 1), (x, -1)):
                self._set_step(left, y - 1, dx, 1, is_tight or _is_crossed(edges, left, y - 1, dx, 1))
            # An edge that crosses a side has a piece on either hand, and a gap may take only one of them.
            self._set_step(x - 1, y - 1, 1, 0, _is_crossed(edges + self._edges(x, y - 1), x - 1, y - 1, 1, 0))
            self._set_step(x - 1, y - 1, 0, 1, _is_crossed(edges + self._edges(x - 1, y), x - 1, y - 1, 0, 1))

    def _edges(self, x: int, y: int) -> list[Edge]:
        return [edge for edge, _ in self._standing(x, y, for_sight=False)]

    def _set_step(self, x: int, y: int, dx: int, dy: int, is_cut: bool) -> None:
        width = self._width
        if 0 <= x < width and 0 <= x + dx < width and y >= 0 and y + dy < self._height:
            for index, bit in (
                (y * width + x, STEP_BITS[dx, dy]),
                ((y + dy) * width + x + dx, STEP_BITS[-dx, -dy]),
            ):
                self.cuts[index] = self.cuts[index] | bit if is_cut else self.cuts[index] & ~bit


def _is_crossed(edges: list[Edge], x: int, y: int, dx: int, dy: int) -> bool:
    return any(touches(edge, x + 0.5, y + 0.5, x + 0.5 + dx, y + 0.5 + dy, 0.0) for edge in edges)
