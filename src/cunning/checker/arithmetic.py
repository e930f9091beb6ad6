"""Arithmetic on values that may be unknown. Whatever is known is worked out as the game would."""

import functools
import math
import operator
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..expressions import BUILT_IN_FUNCTIONS, arithmetic
from .estimates import MONOTONIC, Estimates, Monotonic
from .formulas import (
    Real,
    Truth,
    alike,
    both,
    either,
    floor,
    is_known,
    lifted,
    negated,
    real_if,
    same,
    truth_if,
)
from .values import Value, of_number, ordered, value_if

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
    if all(is_known(each.number) and is_known(each.is_nan) for each in operands):
        plain = [math.nan if each.is_nan else each.number for each in operands]
        try:
            return of_number(ARITHMETIC[operation](*plain), raises=raises)
        except (ArithmeticError, ValueError):
            return of_number(0, raises=True)
    if operation in ("min", "max", "clamp"):
        result = _chosen(operation, operands)
        is_nan = result.is_nan
    else:
        # An operand that is a plain number but for a chance of NaN must not be worked out by Python.
        context = estimates.logic.context
        first = replace(operands[0], number=lifted(operands[0].number, context))
        if (found := _formula(operation, first, operands[-1], estimates)) is None:
            return None
        result, is_nan = found, either(found.is_nan, *(each.is_nan for each in operands))
    keeps_signs = operation in ("+", "-", "number", "min", "max", "clamp")
    is_signed = any(each.may_be_minus_zero for each in operands) if keeps_signs else operation != "abs"
    value = of_number(result.number, is_nan=is_nan, is_infinite=result.is_infinite, raises=raises)
    return replace(value, may_be_minus_zero=is_signed)


def _chosen(operation: str, operands: Sequence[Value]) -> Value:
    """These keep their first operand unless a later one compares as better, and NaN compares with nothing."""

    def is_(symbol: str, left: Value, right: Value) -> Truth:
        return both(negated(either(left.is_nan, right.is_nan)), ordered(symbol, left.number, right.number))

    if operation == "clamp":
        value, low, high = operands
        return value_if(is_("<", value, low), low, _chosen("min", [value, high]))
    symbol = "<" if operation == "min" else ">"
    return functools.reduce(lambda best, each: value_if(is_(symbol, each, best), each, best), operands)


def _formula(operation: str, first: Value, last: Value, estimates: Estimates) -> Value | None:
    """Return the result for operands that are not NaN."""
    number, is_infinite = first.number, first.is_infinite
    match operation:
        case "+" | "-":
            is_below = _is_negative(first), _is_negative(last) if operation == "+" else _is_positive(last)
            return _or_infinite(
                ARITHMETIC[operation](*alike(number, last.number)),
                either(is_infinite, last.is_infinite),
                lambda: truth_if(is_infinite, *is_below),
                is_nan=both(is_infinite, last.is_infinite, _differ(*is_below)),
            )
        case "*":
            pairs = ((first, last), (last, first))
            is_nan = either(*(both(one.is_infinite, _is_zero(other)) for one, other in pairs))
            product, overflows = (
                operator.mul(*alike(number, last.number)),
                either(is_infinite, last.is_infinite),
            )
            return _or_infinite(product, overflows, lambda: _signs_differ(first, last), is_nan=is_nan)
        case "number" | "negate":
            return of_number(ARITHMETIC[operation](number), is_infinite=is_infinite)
        case "/" | "//" | "quotient":
            return _division(operation, first, last, estimates)
        case "%":
            left, right = alike(number, last.number)
            wraps = both(last.is_infinite, negated(_is_zero(first)), _signs_differ(first, last))
            rest = real_if(last.is_infinite, left, left - right * floor(left / right))
            is_nan = either(is_infinite, _is_zero(last))
            return _or_infinite(rest, wraps, lambda: _is_negative(last), is_nan=is_nan)
        case "**" if is_known(last.number) and last.is_nan is False:
            return _power(first, last.number, estimates)
        case "sqrt":
            root = _power(first, 0.5, estimates)
            return root and replace(root, is_nan=_is_negative(first))
        case "abs":
            return of_number(real_if(_is_negative(first), -number, number), is_infinite=is_infinite)
        case "floor" | "round" | "ceil" | "trunc":
            return _or_infinite(_rounded(operation, number), is_infinite, lambda: _is_negative(first))
        case "remainder" if is_known(last.number) and 0 < abs(last.number) < math.inf:
            left, right = alike(number, last.number)
            return of_number(left - right * _rounded("trunc", left / right), is_nan=is_infinite)
        case "exp" | "bounded_exp":
            power = estimates.monotonic("exp", MONOTONIC["exp"], number, least=0)
            overflows = ordered(">", number, math.log(sys.float_info.max))
            return _or_infinite(real_if(both(is_infinite, _is_negative(first)), 0, power), overflows)
        case "log":
            result, is_zero = estimates.monotonic("log", MONOTONIC["log"], number), _is_zero(first)
            return _or_infinite(
                result, either(is_infinite, is_zero), lambda: is_zero, is_nan=_is_negative(first)
            )
        case "sin" | "cos":
            sine = estimates.sine(number if operation == "sin" else number + math.pi / 2)
            return of_number(sine, is_nan=is_infinite)
    return None


def _or_infinite(
    number: Real, is_infinite: Truth, is_below: Callable[[], Truth] = bool, *, is_nan: Truth = False
) -> Value:
    if is_infinite is not False:
        number = real_if(is_infinite, real_if(is_below(), -math.inf, math.inf), number)
    return of_number(number, is_nan=is_nan, is_infinite=is_infinite)


def _is_negative(value: Value) -> Truth:
    return ordered("<", value.number, 0)


def _is_positive(value: Value) -> Truth:
    return ordered(">", value.number, 0)


def _is_zero(value: Value) -> Truth:
    return same(value.number, 0)


def _differ(one: Truth, other: Truth) -> Truth:
    return truth_if(one, negated(other), other)


def _signs_differ(first: Value, last: Value) -> Truth:
    return _differ(_is_negative(first), _is_negative(last))


def _rounded(operation: str, number: Real) -> Real:
    if operation == "trunc":
        return real_if(ordered("<", number, 0), -floor(-number), floor(number))
    return -floor(-number) if operation == "ceil" else floor(number + 0.5 if operation == "round" else number)


def _division(operation: str, first: Value, last: Value, estimates: Estimates) -> Value:
    """A `quotient` is a division by what is known not to be 0."""
    by_zero, (left, right) = operation != "quotient" and _is_zero(last), alike(first.number, last.number)
    is_nan = either(both(by_zero, _is_zero(first)), both(first.is_infinite, last.is_infinite))
    exact, vanished = left / right, 0
    if operation == "//":
        exact = floor(exact)
        vanished = real_if(both(negated(_is_zero(first)), _signs_differ(first, last)), -1, 0)
        is_nan = either(is_nan, both(first.is_infinite, negated(by_zero)))

    def is_below() -> Truth:
        is_minus_zero = last.may_be_minus_zero and estimates.logic.flag(f"{right.get_id()} is -0.0")
        return _differ(_is_negative(first), either(_is_negative(last), both(by_zero, is_minus_zero)))

    number = real_if(last.is_infinite, vanished, exact)
    return _or_infinite(number, either(by_zero, first.is_infinite), is_below, is_nan=is_nan)


def _power(base: Value, exponent: float, estimates: Estimates) -> Value | None:
    if not 0 < exponent < math.inf:
        return None
    is_negative, is_odd = _is_negative(base), exponent % 2 == 1
    if exponent in range(_HIGHEST_POWER_MULTIPLIED_OUT + 1):
        result = functools.reduce(operator.mul, [base.number] * int(exponent))
    else:
        monotonic = Monotonic(lambda at: arithmetic.power(max(at, 0), exponent), _POWER_POINTS)
        absolute = real_if(is_negative, -base.number, base.number)
        size = estimates.monotonic(f"power {exponent}", monotonic, absolute, least=0)
        result = real_if(is_odd and is_negative, -size, size)
    is_nan = exponent % 1 != 0 and both(is_negative, negated(base.is_infinite))
    return _or_infinite(result, base.is_infinite, lambda: is_odd and is_negative, is_nan=is_nan)
