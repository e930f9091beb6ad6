"""Numbers as people read them, in the terminal and in the report."""

import math

from .intervals import Estimate
from .measures import Measure


def figure(value: float, *, is_signed: bool = False) -> str:
    """Three significant digits, but every digit before the point."""
    sign = "+" if is_signed and value else ""
    value += 0.0  # no negative zero
    return f"{value:{sign},.0f}" if 100 <= abs(value) < 1e12 else f"{value:{sign}.3g}"


def amount(measure: Measure, value: float, *, is_signed: bool = False) -> str:
    if measure.is_fraction:
        return f"{figure(round(100 * value, 1), is_signed=is_signed)}%"
    return figure(value, is_signed=is_signed)


def interval(measure: Measure, estimate: Estimate, *, is_signed: bool = False) -> str:
    if math.isinf(estimate.high):
        return "one seed only"
    if estimate.low == estimate.high:
        return "every seed alike"
    return " to ".join(amount(measure, end, is_signed=is_signed) for end in (estimate.low, estimate.high))
