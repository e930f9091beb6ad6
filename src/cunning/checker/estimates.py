"""Functions that the solver lacks, such as `exp`: each result is a variable, within bounds that tighten."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ..expressions import arithmetic
from .formulas import Real, Truth, at_most, both, implies
from .logic import Logic, Solution

_SLACK = 1e-12


class Monotonic(NamedTuple):
    """A function that never falls, and the points at which it is first bounded."""

    at: Callable[[float], float]
    points: tuple[float, ...]


MONOTONIC = {
    "exp": Monotonic(arithmetic.exp, (-40, -20, -10, -5, -2, -1, 0, 1, 2, 5, 10, 20, 40)),
    "log": Monotonic(arithmetic.log, (1e-9, 1e-3, 0.1, 0.5, 1, 2, 10, 1e3, 1e9)),
}


class _Estimate(NamedTuple):
    operand: Real
    result: Real
    at: Callable[[float], float]
    rises: bool


class Estimates:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self._by_name: dict[str, _Estimate] = {}

    def monotonic(self, label: str, function: Monotonic, operand: Real, least: float | None = None) -> Real:
        name = f"{label}({operand.get_id()})"
        if name not in self._by_name:
            each = self._by_name[name] = _Estimate(operand, self.logic.real(name), function.at, rises=True)
            floor = least is None or at_most(least, each.result)
            self.logic.declare(name, both(floor, *(_bounds_at(each, point) for point in function.points)))
        return self._by_name[name].result

    def sine(self, operand: Real) -> Real:
        name = f"sin({operand.get_id()})"
        if name not in self._by_name:
            each = self._by_name[name] = _Estimate(operand, self.logic.real(name), math.sin, rises=False)
            self.logic.declare(name, both(_is_between(-1, each.result, 1), _bounds_at(each, 0)))
        return self._by_name[name].result

    def are_in(self, formula: Truth) -> bool:
        return not self._by_name.keys().isdisjoint(self.logic.variables_in(formula))

    def tighten(self, solution: Solution) -> None:
        """Rule out a solution that relied on a loose bound, and those near it."""
        for name, each in self._by_name.items():
            if name in solution.names:
                point = solution.of(each.operand)
                step = max(abs(point) * 0.03, 0.03)
                near = (point, *(float(f"{point + step * side:.3g}") for side in (-4, -1, 1, 4)))
                self.logic.know(name, both(*(_bounds_at(each, at) for at in near)))


def _bounds_at(each: _Estimate, point: float) -> Truth:
    value = each.at(point)
    if not math.isfinite(value):
        return True
    slack = 0 if value % 1 == 0 else abs(value) * _SLACK
    low, high = value - slack, value + slack
    if each.rises:
        before, after = at_most(each.result, high), at_most(low, each.result)
    else:
        # A sine is nowhere steeper than 1.
        away = each.operand - point
        before, after = (_is_between(low - gap, each.result, high + gap) for gap in (-away, away))
    return both(implies(at_most(each.operand, point), before), implies(at_most(point, each.operand), after))


def _is_between(low: Real, number: Real, high: Real) -> Truth:
    return both(at_most(low, number), at_most(number, high))
