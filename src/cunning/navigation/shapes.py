"""The candidates of a position query, as offsets on the ground from its center."""

from collections.abc import Callable
from math import cos, hypot, pi, sin, sqrt, tau

Offset = tuple[float, float]

MAX_CANDIDATES = 10_000


def ring(radius: float, count: int, random: Callable[[], float]) -> list[Offset]:
    """Points spaced evenly on a circle, from a random angle."""
    check_count(count)
    turn = random()
    return [_polar(radius, turn + place / count) for place in range(count)]


def disc(inner: float, outer: float, count: int, random: Callable[[], float]) -> list[Offset]:
    """Random points between two circles: one in each band of equal area, so that they do not bunch up."""
    check_count(count)
    band = (outer * outer - inner * inner) / count
    return [_polar(sqrt(inner * inner + band * (place + random())), random()) for place in range(count)]


def lattice(inner: float, outer: float, spacing: float) -> list[Offset]:
    """The points of a square lattice between two circles."""
    across = outer / spacing
    check_count(pi * across * across)
    steps = range(-int(across + 1e-9), int(across + 1e-9) + 1)
    offsets = ((column * spacing, row * spacing) for row in steps for column in steps)
    return [offset for offset in offsets if inner - 1e-9 <= hypot(*offset) <= outer + 1e-9]


def check_count(count: float) -> None:
    """Refuse a query that would stall the game."""
    if count > MAX_CANDIDATES:
        raise ValueError(f"find_position would try {count:,.0f} candidates; the limit is {MAX_CANDIDATES:,}")


def _polar(radius: float, turns: float) -> Offset:
    return radius * cos(turns * tau), radius * sin(turns * tau)
