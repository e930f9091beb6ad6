"""Arithmetic on values that may be unknown. Whatever is known is worked out as the game would."""

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from ..expressions import BUILT_IN_FUNCTIONS, arithmetic
from .estimates import MONOTONIC, Estimates, Monotonic
from .formulas import Real, Truth, alike, at_most, both, either, floor, is_known, negated, real_if, same
from .values import Value, of_number, ordered

_HIGHEST_POWER_MULTIPLIED_OUT = 4
_POWER_POINTS = (0, 0.1, 0.25, 0.5, 0.75, 1, 4, 100)
ARITHMETIC: dict[str, Callable[..., Any]] = {
    **{name: each.run for name, each in BUILT_IN_FUNCTIONS.items() if each.takes.is_number},
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": arithmetic.divide,
    "quotient": arithmetic.divide,
    "//": arithmetic.floor_divide,
    "%": arithmetic.modulo,
    "**": arithmetic.power,
    "negate": operator.neg,
    "number": lambda value: value,
    "bounded_exp": arithmetic.exp,
}


def calculate(operation: str, operands: Sequence[Value], estimates: Estimates) -> Value | None:
    """Return the result, or `None` for a function that has no formula here."""
    raises = either(*(either(each.raises, negated(each.is_numeric)) for each in operands))
    if raises is True:
        return of_number(0, raises=True)
    numbers = [each.number for each in operands]
    if all(is_known(each.number) and is_known(each.is_nan) for each in operands):
        plain = [math.nan if each.is_nan else each.number for each in operands]
        try:
            return of_number(ARITHMETIC[operation](*plain), raises=raises)
        except (ArithmeticError, ValueError):
            return of_number(0, raises=True)
    result = _formula(operation, numbers, estimates)
    if result is None:
        return None
    # `min` and `max` keep their first operand unless a later one compares as better, which NaN never does.
    spreading = operands[:1] if operation in ("min", "max", "clamp") else operands
    is_nan = either(result.is_nan, *(each.is_nan for each in spreading))
    return of_number(result.number, is_nan=is_nan, raises=raises)


def _formula(operation: str, numbers: list[Real], estimates: Estimates) -> Value | None:
    first, last = numbers[0], numbers[-1]
    match operation:
        case "+" | "-" | "*":
            return of_number(ARITHMETIC[operation](*alike(first, last)))
        case "number" | "negate":
            return of_number(ARITHMETIC[operation](first))
        case "quotient":
            return of_number(operator.truediv(*alike(first, last)))
        case "/" | "//" | "%":
            return _division(operation, first, last)
        case "**":
            return _power(first, last, estimates) if is_known(last) else None
        case "sqrt":
            return _power(first, 0.5, estimates)
        case "abs":
            return of_number(real_if(_is_negative(first), -first, first))
        case "min" | "max":
            symbol = "<" if operation == "min" else ">"
            return of_number(functools.reduce(lambda a, b: real_if(ordered(symbol, b, a), b, a), numbers))
        case "clamp":
            capped = real_if(ordered("<", last, first), last, first)
            return of_number(real_if(ordered("<", first, numbers[1]), numbers[1], capped))
        case "floor" | "round":
            return of_number(floor(first + 0.5 if operation == "round" else first))
        case "ceil":
            return of_number(-floor(-first))
        case "trunc":
            return of_number(_truncated(first))
        case "remainder" if is_known(last) and last:
            left, right = alike(first, last)
            return of_number(left - right * _truncated(left / right))
        case "exp" | "bounded_exp":
            return of_number(estimates.monotonic("exp", MONOTONIC["exp"], first, least=0))
        case "log":
            result = real_if(same(first, 0), -math.inf, estimates.monotonic("log", MONOTONIC["log"], first))
            return of_number(result, is_nan=_is_negative(first))
        case "sin" | "cos":
            return of_number(estimates.sine(first if operation == "sin" else first + math.pi / 2))
    return None


def _is_negative(number: Real) -> Truth:
    return ordered("<", number, 0)


def _truncated(number: Real) -> Real:
    return real_if(_is_negative(number), -floor(-number), floor(number))


def _division(symbol: str, first: Real, last: Real) -> Value:
    by_zero, (left, right) = same(last, 0), alike(first, last)
    if is_known(left):
        return of_number(math.nan)
    if symbol == "%":
        return of_number(left - right * floor(left / right), is_nan=by_zero)
    exact = left / right if symbol == "/" else floor(left / right)
    infinite = real_if(_is_negative(first), -math.inf, math.inf)
    return of_number(real_if(by_zero, infinite, exact), is_nan=both(by_zero, same(first, 0)))


def _power(base: Real, exponent: float, estimates: Estimates) -> Value | None:
    if is_known(base) or not 0 < exponent < math.inf:
        return None
    if exponent in range(_HIGHEST_POWER_MULTIPLIED_OUT + 1):
        return of_number(functools.reduce(operator.mul, [base] * int(exponent)))
    monotonic = Monotonic(lambda at: arithmetic.power(max(at, 0), exponent), _POWER_POINTS)
    absolute = real_if(at_most(0, base), base, -base)
    size = estimates.monotonic(f"power {exponent}", monotonic, absolute, least=0)
    if exponent % 1:
        return of_number(size, is_nan=_is_negative(base))
    return of_number(real_if(_is_negative(base), -size, size) if exponent % 2 else size)
