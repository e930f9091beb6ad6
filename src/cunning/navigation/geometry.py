"""Lines and outlines on a grid. Coordinates here are in tiles."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from math import ceil, floor, hypot

Cell = tuple[int, int]
Spot = tuple[float, float]  # a point, in tiles
Edge = tuple[float, float, float, float]

TOLERANCE = 1e-4  # allows for games that keep positions in 32 bits

# Designers snap to edges and centers. Moving every outline a hair to the left and up puts each such point
# on one definite side, so a gap one tile wide always holds exactly one row of centers.
_SHIFT_X, _SHIFT_Y = 1e-6, 1.3e-8
_LINE_WIDTH = 1e-5


class Outline:
    """A polygon or, if it is not closed, a polyline."""

    __slots__ = ("bounds", "edges", "is_closed")

    def __init__(self, points: Sequence[Spot], is_closed: bool) -> None:
        points = [(x - _SHIFT_X, y - _SHIFT_Y) for x, y in points]
        xs, ys = zip(*points, strict=True)
        self.bounds: tuple[float, float, float, float] = min(xs), min(ys), max(xs), max(ys)
        self.edges = [(*a, *b) for a, b in pairwise(points + points[:is_closed]) if a != b]
        self.is_closed = is_closed

    def contains(self, x: float, y: float) -> bool:
        """Whether a point is inside: whether an odd number of edges lie to its left."""
        crossed = (edge for edge in self.edges if (edge[1] <= y) != (edge[3] <= y))
        return self.is_closed and sum(_x_at(edge, y) <= x for edge in crossed) % 2 == 1

    def covered(self, columns: range, rows: range) -> Iterator[tuple[int, range]]:
        """The cells whose centers it covers, as runs of columns in a row."""
        if not self.is_closed:
            for edge in self.edges:
                yield from ((y, range(x, x + 1)) for x, y in _centers_on(edge, columns, rows))
            return
        crossings: defaultdict[int, list[float]] = defaultdict(list)
        for edge in self.edges:
            for row in _centers_between(edge[1], edge[3], rows):
                crossings[row].append(_x_at(edge, row + 0.5))
        for row, xs in crossings.items():
            xs.sort()
            for left, right in zip(xs[::2], xs[1::2], strict=True):
                if run := _centers_between(left, right, columns):
                    yield row, run

    def overlaps(self, other: "Outline") -> bool:
        """Whether their bounding boxes meet."""
        (left, top, right, bottom), (x0, y0, x1, y1) = self.bounds, other.bounds
        return left <= x1 and x0 <= right and top <= y1 and y0 <= bottom


def spans(
    width: int,
    height: int,
    ax: float,
    ay: float,
    bx: float,
    by: float,
    margin: float,
    among: Sequence[int] | None = None,
) -> Iterator[tuple[int, int]]:
    """For each row of a flat table, the slice of cells touched by a square that slides along a line.

    The slices of two rows always share a column, so no line slips between diagonal walls. `among` has a
    bit for each cell that matters, and rows with none near the line are left out.
    """
    if ay > by:  # one direction only, so that A sees B exactly when B sees A
        ax, ay, bx, by = bx, by, ax, ay
    slope = (bx - ax) / (by - ay) if by > ay else 0.0
    first_row, end_row = floor(ay - margin), floor(by + margin) + 1
    low, high = (
        (floor(ax - margin), floor(bx + margin) + 1)
        if ax < bx
        else (floor(bx - margin), floor(ax + margin) + 1)
    )
    if first_row < 0 or end_row > height or low < 0 or high > width:
        first_row, end_row = max(first_row, 0), min(end_row, height)
        low, high = min(max(low, 0), width), min(max(high, 0), width)
    box = (1 << high) - (1 << low)
    for row in range(first_row, end_row):
        if among is None or among[row] & box:
            top, bottom = row - margin, row + 1 + margin
            left = ax + (top - ay) * slope if top > ay else ax
            right = ax + (bottom - ay) * slope if bottom < by else bx
            if left > right:
                left, right = right, left
            first, end = floor(left - margin), floor(right + margin) + 1
            if first < low or end > high:
                first, end = max(first, low), min(end, high)
            if first < end:
                yield row * width + first, row * width + end


def nearest_on(edge: Edge, x: float, y: float) -> Spot:
    """The point of an edge that is nearest to a spot."""
    ax, ay, bx, by = edge
    dx, dy = bx - ax, by - ay
    along, whole = (x - ax) * dx + (y - ay) * dy, dx * dx + dy * dy
    if along <= 0:
        return ax, ay
    return (bx, by) if along >= whole else (ax + dx * along / whole, ay + dy * along / whole)


def touches(edge: Edge, ax: float, ay: float, bx: float, by: float, margin: float) -> bool:
    """Whether a square that slides along a line touches an edge: whether no axis separates the two."""
    px, py, qx, qy = edge
    dx, dy = bx - ax, by - ay
    p, q = dx * (py - ay) - dy * (px - ax), dx * (qy - ay) - dy * (qx - ax)
    reach = margin * (abs(dx) + abs(dy))
    if (p > reach and q > reach) or (p < -reach and q < -reach):
        return False
    dx, dy = qx - px, qy - py
    a, b = dx * (ay - py) - dy * (ax - px), dx * (by - py) - dy * (bx - px)
    reach = margin * (abs(dx) + abs(dy))
    if (a > reach and b > reach) or (a < -reach and b < -reach):
        return False
    return (
        min(px, qx) - margin <= max(ax, bx)
        and min(ax, bx) <= max(px, qx) + margin
        and min(py, qy) - margin <= max(ay, by)
        and min(ay, by) <= max(py, qy) + margin
    )


def share_before(edge: Edge, ax: float, ay: float, bx: float, by: float) -> float:
    """The share of a line that lies before an edge that it touches."""
    px, py, qx, qy = edge
    a, b = (qx - px) * (ay - py) - (qy - py) * (ax - px), (qx - px) * (by - py) - (qy - py) * (bx - px)
    return a / (a - b) if a != b else 0.0


def split(edge: Edge, width: int, height: int, offset: float, at: Sequence[Edge] = ()) -> list[Edge]:
    """An edge in pieces: cut `at` other edges, and at the lines of a grid that is moved by `offset`."""
    ax, ay, bx, by = edge
    dx, dy = bx - ax, by - ay
    xs = (x + offset for x in _centers_between(ax + 0.5 - offset, bx + 0.5 - offset, range(-1, width + 1)))
    ys = (y + offset for y in _centers_between(ay + 0.5 - offset, by + 0.5 - offset, range(-1, height + 1)))
    stops = [((x - ax) / dx, x, ay + (x - ax) / dx * dy) for x in xs]
    stops += [((y - ay) / dy, ax + (y - ay) / dy * dx, y) for y in ys]
    for other in at:
        if touches(other, *edge, 0.0):
            share = share_before(other, *edge)
            stops.append((share, ax + share * dx, ay + share * dy))
    if not stops:
        return [edge]
    points = [(ax, ay), *(stop[1:] for stop in sorted(stops)), (bx, by)]
    return [(*a, *b) for a, b in pairwise(points) if a != b]


def sides_in(edge: Edge, contains: Callable[[float, float], bool]) -> int:
    """How many of the two sides of an edge's middle lie in an area."""
    ax, ay, bx, by = edge
    scale = _LINE_WIDTH / hypot(bx - ax, by - ay)
    x, y, dx, dy = (ax + bx) / 2, (ay + by) / 2, (ay - by) * scale, (bx - ax) * scale
    return contains(x + dx, y + dy) + contains(x - dx, y - dy)


def _x_at(edge: Edge, y: float) -> float:
    ax, ay, bx, by = edge
    return ax + (y - ay) * (bx - ax) / (by - ay)


def _centers_between(a: float, b: float, among: range) -> range:
    if a > b:
        a, b = b, a
    return range(max(ceil(a - 0.5), among.start), min(ceil(b - 0.5), among.stop))


def _centers_on(edge: Edge, columns: range, rows: range) -> Iterator[Cell]:
    ax, ay, bx, by = edge
    if abs(bx - ax) > abs(by - ay):
        yield from ((x, y) for y, x in _centers_on((ay, ax, by, bx), rows, columns))
        return
    for row in _centers_between(ay, by, rows):
        x = _x_at(edge, row + 0.5)
        if abs(x % 1 - 0.5) <= _LINE_WIDTH and floor(x) in columns:
            yield floor(x), row
