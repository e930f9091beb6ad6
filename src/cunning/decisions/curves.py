"""Lowers response curves: each formula is spelled out here, once."""

import bisect
import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ..expressions import Const, Invoke, Term
from ..model.curves import CurveKey, Keys, Linear, Logistic, Logit, Normal, Polynomial, Sine, ValueKeys
from ..model.definition import term_of
from .algebra import Formula, formula
from .form import Body, Let, When, compare, local

_X = local("x")
_LARGEST_SAFE_EXPONENT = 700
_HIGHEST_POWER_MULTIPLIED_OUT = 4
_ROUNDING = 1e-9


class _Shape(NamedTuple):
    slope: Formula
    exponent: Formula
    x_shift: Formula
    y_shift: Formula


def _linear(x: Formula, s: _Shape) -> Formula:
    return s.slope * (x - s.x_shift) + s.y_shift


def _polynomial(x: Formula, s: _Shape) -> Formula:
    base = x - s.x_shift
    if s.exponent.constant not in range(1, _HIGHEST_POWER_MULTIPLIED_OUT + 1):
        return s.slope * base**s.exponent + s.y_shift
    power = base
    for _ in range(int(s.exponent.constant or 1) - 1):
        power *= base
    return s.slope * power + s.y_shift


def _logistic(x: Formula, s: _Shape) -> Formula:
    falling = _exp(lambda at: s.exponent * -10.0 * (at - 0.5 - s.x_shift), x)
    return s.slope.over_nonzero(formula(1.0) + falling) + s.y_shift


def _logit(x: Formula, s: _Shape) -> Formula:
    shifted = x - s.x_shift
    return s.slope * (shifted / (formula(1.0) - shifted)).apply("log") / 5.0 + 0.5 + s.y_shift


def _normal(x: Formula, s: _Shape) -> Formula:
    def exponent(at: Formula) -> Formula:
        centered = at - s.x_shift - 0.5
        return s.exponent * -30.0 * (centered * centered)

    return s.slope * _exp(exponent, x) + s.y_shift


def _sine(x: Formula, s: _Shape) -> Formula:
    return s.slope * 0.5 * ((x - s.x_shift) * math.tau).apply("sin") + 0.5 + s.y_shift


def _exp(exponent: Callable[[Formula], Formula], x: Formula) -> Formula:
    # Both exponents are at their largest at an end of [0, 1], or else are not above 0.
    at_ends = [exponent(formula(end)).constant for end in (0.0, 1.0)]
    is_safe = all(value is not None and value < _LARGEST_SAFE_EXPONENT for value in at_ends)
    return exponent(x).apply("bounded_exp" if is_safe else "exp")


_FORMULAS: dict[type, Callable[[Formula, _Shape], Formula]] = {
    Linear: _linear,
    Polynomial: _polynomial,
    Logistic: _logistic,
    Logit: _logit,
    Normal: _normal,
    Sine: _sine,
}


def lower_curve(curve: Any, x: Term = _X) -> Body:
    """Set the local `y` from `x`, a local that lies between 0 and 1, or anywhere for `ValueKeys`."""
    if isinstance(curve, Keys):
        least = -math.inf if isinstance(curve, ValueKeys) else 0.0
        return _keys(sorted(curve.keys, key=lambda key: key.x), x, least)
    if type(curve) not in _FORMULAS:
        return (Let("y", Invoke(curve, (x,))),)
    return (Let("y", _FORMULAS[type(curve)](formula(x), _shape_of(curve)).term),)


def needs_clamping(curve: Any) -> bool:
    """Tell whether a curve may leave [0, 1]. One that only rises or only falls is judged by its two ends."""
    if isinstance(curve, Keys):
        # A segment stays between its control points, but for rounding.
        keys = sorted(curve.keys, key=lambda key: key.x)
        bends = (at for at, key in enumerate(keys[:-1]) if key.mode == "cubic" and keys[at + 1].x > key.x)
        heights = [*(key.y for key in keys), *(y for at in bends for y in _control_points(keys, at))]
        return not all(_ROUNDING < y < 1 - _ROUNDING for y in heights)
    if type(curve) not in (Linear, Polynomial, Logistic):
        return True
    shape = _shape_of(curve)
    if any(parameter.constant is None for parameter in shape):
        return True
    if isinstance(curve, Logistic):
        ends = [shape.y_shift, shape.slope + shape.y_shift]
    elif isinstance(curve, Linear) or (shape.x_shift.constant == 0 and (shape.exponent.constant or 0) >= 1):
        ends = [_FORMULAS[type(curve)](formula(x), shape) for x in (0.0, 1.0)]
    else:
        return True
    is_finite = all(math.isfinite(10 * (parameter.constant or 0)) for parameter in shape)
    return not (is_finite and all(end.constant is not None and 0 <= end.constant <= 1 for end in ends))


def _shape_of(curve: Any) -> _Shape:
    given = (getattr(curve, name) for name in _Shape._fields)
    return _Shape(*(formula(float(value) if isinstance(value, int) else term_of(value)) for value in given))


def _keys(keys: list[CurveKey], x: Term, least: float) -> Body:
    """Search the pieces by halves: flat before the first key, each segment, and flat after the last."""
    pieces: list[tuple[float, Body]] = [(-math.inf, (Let("y", Const(float(keys[0].y))),))]
    pieces += [
        (left.x, _segment(keys, at, x))
        for at, (left, right) in enumerate(itertools.pairwise(keys))
        if right.x > left.x
    ]
    pieces.append((keys[-1].x, (Let("y", Const(float(keys[-1].y))),)))

    def search(among: list[tuple[float, Body]]) -> Body:
        if len(among) == 1:
            return among[0][1]
        half = len(among) // 2
        return (
            When(
                compare(x, "<", Const(float(among[half][0]))),
                search(among[:half]),
                search(among[half:]),
            ),
        )

    return search(pieces[bisect.bisect_right(pieces, least, key=lambda piece: piece[0]) - 1 :])


def _segment(keys: list[CurveKey], index: int, x: Term) -> Body:
    left, right = keys[index], keys[index + 1]
    if left.mode == "constant":
        return (Let("y", Const(float(left.y))),)
    width = float(right.x - left.x)
    along = (formula(x) - float(left.x)) / width
    if left.mode == "linear":
        return (Let("y", (along * float(right.y - left.y) + float(left.y)).term),)
    p0, p1, p2, p3 = _control_points(keys, index)
    t = formula(local("t"))
    bezier = ((t * (p3 - p0 + 3 * (p1 - p2)) + 3 * (p0 - 2 * p1 + p2)) * t + 3 * (p1 - p0)) * t + p0
    return Let("t", along.term), Let("y", bezier.term)


def _control_points(keys: list[CurveKey], index: int) -> tuple[float, float, float, float]:
    left, right = keys[index], keys[index + 1]
    width, p0, p3 = float(right.x - left.x), float(left.y), float(right.y)
    p1 = p0 + _tangent(keys, index, left.leave) * width / 3
    p2 = p3 - _tangent(keys, index + 1, right.arrive) * width / 3
    return p0, p1, p2, p3


def _tangent(keys: list[CurveKey], index: int, given: float | None) -> float:
    if given is not None:
        return given
    if index in (0, len(keys) - 1):
        return 0.0
    return (keys[index + 1].y - keys[index - 1].y) / (keys[index + 1].x - keys[index - 1].x)
