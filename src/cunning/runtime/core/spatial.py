"""The spatial index behind sight, `nearby`, broadcasts and avoidance."""

from bisect import insort
from itertools import count, islice
from math import floor, frexp
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")

# A cell's key is one integer. Distant cells may share one, which only adds candidates.
_ROW = 1_000_003
_LAYER = _ROW * _ROW

MOST_SCANS = 8
"""A frame's first few questions read every position, which costs less than indexing them."""


def cell_size_for(radius: float) -> float:
    """Return a power of two from half the radius up to it, so that similar radii share an index."""
    return 2.0 ** max(-500, min(frexp(radius)[1] - 1, 1000))


def coordinates(position: Any) -> tuple[float, ...]:
    """Return any vector as the two or three floats that an index takes."""
    if len(position) == 2:
        x, y = position
        return float(x), float(y)
    return (*map(float, islice(position, 3)), 0.0)[:3]


class SpatialIndex(Generic[Item]):
    """Hashable items in square cells. It is quickest when `cell_size` is near the usual radius.

    Give `z` in every call or in none. The order of an answer depends on where the items are and on the order
    in which they were first placed, but not on how they have moved, so a restored game gets the same.
    """

    __slots__ = ("_cells", "_counter", "_keys", "_numbers", "_scale")

    def __init__(self, cell_size: float) -> None:
        self._scale = 1 / cell_size
        self._cells: dict[int | None, list[Item]] = {}
        self._keys: dict[Item, int | None] = {}
        self._numbers: dict[Item, int] = {}
        self._counter = count()

    def place(self, item: Item, x: float, y: float, z: float | None = None) -> None:
        """Add an item, or move it. One whose position is not finite is in no cell."""
        scale = self._scale
        key: int | None
        try:
            key = floor(x * scale) + floor(y * scale) * _ROW
            if z is not None:
                key += floor(z * scale) * _LAYER
        except (ValueError, OverflowError):
            key = None
        try:
            if self._keys[item] == key:
                return
            self._leave_cell(item)
        except KeyError:
            self._numbers[item] = next(self._counter)
        self._keys[item] = key
        insort(self._cells.setdefault(key, []), item, key=self._numbers.__getitem__)

    def remove(self, item: Item) -> None:
        """Forget an item, if it is there."""
        if item in self._keys:
            self._leave_cell(item)
            del self._keys[item], self._numbers[item]

    def near(self, radius: float, x: float, y: float, z: float | None = None) -> list[Item]:
        """Return a new list of every item within `radius`, and of some beyond it. The caller measures."""
        scale = self._scale
        radius *= 1.000000001  # so that rounding loses nothing on the very edge
        try:
            left, right = floor((x - radius) * scale), floor((x + radius) * scale) + 1
            top, bottom = floor((y - radius) * scale), floor((y + radius) * scale) + 1
            if (right - left) * (bottom - top) > 9 + len(self._keys):
                return list(self._keys)
            rows: range | list[int] = range(top * _ROW, bottom * _ROW, _ROW)
            if z is not None:
                layers = range(floor((z - radius) * scale), floor((z + radius) * scale) + 1)
                rows = [layer * _LAYER + row for layer in layers for row in rows]
        except (ValueError, OverflowError):
            return list(self._keys)
        cells = self._cells
        found: list[Item] = []
        for row in rows:
            for key in range(row + left, row + right):
                if key in cells:
                    found += cells[key]
        return found

    def cell_of(self, item: Item) -> int:
        """Return a number that sorts items by cell and the cells by row; 0 for one that is in none."""
        return self._keys.get(item) or 0

    def _leave_cell(self, item: Item) -> None:
        key = self._keys[item]
        self._cells[key].remove(item)
        if not self._cells[key]:
            del self._cells[key]
