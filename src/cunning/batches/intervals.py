"""95% confidence intervals of a mean, of a share, and of the difference between paired samples of either."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist, fmean
from typing import NamedTuple

LEVEL = 0.95
_Z = NormalDist().inv_cdf((1 + LEVEL) / 2)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    size: int
    """The number of values. One value tells nothing of the spread, so its interval is infinite."""

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.high - self.low)

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def mean(values: Sequence[float]) -> Estimate:
    """Student's t interval."""
    size, center = len(values), fmean(values)
    if size < 2:
        return Estimate(center, -math.inf, math.inf, size)
    deviation = math.hypot(*(value - center for value in values)) / math.sqrt(size - 1)
    reach = critical_t(size - 1) * deviation / math.sqrt(size)
    return Estimate(center, center - reach, center + reach, size)


def share(values: Sequence[float]) -> Estimate:
    """Wilson's score interval, which is still right when the share is 0 or 1."""
    size, hits = len(values), sum(values)
    center = (hits + _Z**2 / 2) / (size + _Z**2)
    reach = _Z * math.sqrt(hits * (size - hits) / size + _Z**2 / 4) / (size + _Z**2)
    return Estimate(
        hits / size, center - reach if hits else 0.0, center + reach if hits < size else 1.0, size
    )


def mean_difference(pairs: Sequence[tuple[float, float]]) -> Estimate:
    """The second minus the first, by the paired t interval."""
    return mean([second - first for first, second in pairs])


def share_difference(pairs: Sequence[tuple[float, float]]) -> Estimate:
    """The second minus the first, by Bonett and Price's adjusted Wald interval for paired shares."""
    size = len(pairs)
    gained, lost = sum(b > a for a, b in pairs), sum(b < a for a, b in pairs)
    up, down = (gained + 1) / (size + 2), (lost + 1) / (size + 2)
    reach = _Z * math.sqrt((up + down - (up - down) ** 2) / (size + 2))
    return Estimate((gained - lost) / size, max(-1.0, up - down - reach), min(1.0, up - down + reach), size)


@cache
def critical_t(freedom: int) -> float:
    """Bisect the angle atan(t / sqrt(freedom)), in which the distribution is a finite series."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _chance_within(angle, freedom) < LEVEL else (low, angle)
    return math.sqrt(freedom) * math.tan(low)


def _chance_within(angle: float, freedom: int) -> float:
    is_odd, cosine = freedom % 2, math.cos(angle)
    total, term = 0.0, cosine**is_odd
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= cosine**2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * total) * 2 / math.pi if is_odd else math.sin(angle) * total
