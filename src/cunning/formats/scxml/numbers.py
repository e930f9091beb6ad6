"""ECMAScript's arithmetic and `Math`, spelled as native expressions."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

from ...expressions import did_you_mean
from ...expressions.parser import ExpressionError
from .values import (
    Kind,
    Level,
    Value,
    as_number,
    as_signed,
    both,
    call,
    choice,
    compare,
    constant,
    either,
    infix,
    negation,
    worked_out,
)

MATH_CONSTANTS = {
    "PI": math.pi,
    "E": math.e,
    "LN2": math.log(2),
    "LN10": math.log(10),
    "LOG2E": math.log2(math.e),
    "LOG10E": math.log10(math.e),
    "SQRT2": math.sqrt(2),
    "SQRT1_2": math.sqrt(0.5),
}
_ROUNDINGS = ("floor", "ceil", "trunc", "round")
_NEVER_MAKE_NAN = ("abs", "cbrt")
_MAY_MAKE_NAN = (
    *("sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "asin", "acos"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)
_OTHER_MATH = ("atan", "atan2", "sign", "pow", "min", "max", "hypot", "random")
_ZERO, _ONE, _NAN = constant(0), constant(1), constant(math.nan)


def negative(value: Value) -> Value:
    if isinstance(value.literal, int | float):
        return constant(-value.literal if value.literal else -float(value.literal))
    return worked_out(
        lambda x: Value(f"-{x.at(Level.POWER)}", x.kinds, Level.SIGN), value, signed=lambda x: _times(-1.0, x)
    )


def arithmetic(left: Value, operator: str, right: Value) -> Value:
    def build(left: Value, right: Value) -> Value:
        may_divide_by_zero = operator in "/%" and not right.literal
        kinds = Kind.NUMERIC if may_divide_by_zero else left.kinds | right.kinds
        if operator == "%":
            return call("remainder", kinds, left, right)
        return infix(left, operator, right, Level.SUM if operator in "+-" else Level.PRODUCT, kinds)

    match operator:
        case "**":
            return _power(left, right)
        case "*" | "%":
            return worked_out(build, left, right, signed=lambda x, y: build(_times(1.0, x), y))
    return worked_out(build, left, as_signed(right) if operator == "/" else right)


def _times(factor: float, value: Value) -> Value:
    return infix(constant(factor), "*", value, Level.PRODUCT, value.kinds)


def _power(base: Value, exponent: Value) -> Value:
    """Natively, 1 to the power of NaN or infinity is 1, where ECMAScript has NaN."""
    is_finite = exponent.is_literal and not exponent.may_be(Kind.NAN)
    is_even = is_finite and isinstance(exponent.literal, int) and exponent.literal % 2 == 0
    signed_base = base if is_even else as_signed(base)
    power = Value(f"{signed_base.at(Level.ATOM)} ** {exponent.at(Level.SIGN)}", Kind.NUMERIC, Level.POWER)
    if is_finite or (base.is_literal and base.literal not in (1, -1)) or base.draws or exponent.draws:
        return power
    is_unit = compare(call("abs", base.kinds, base), "==", _ONE)
    is_bounded = compare(call("abs", exponent.kinds, exponent), "<", constant(math.inf))
    return choice(both(is_unit, negation(is_bounded)), _NAN, power)


def math_call(name: str, given: Sequence[Value]) -> Value:
    operands = [as_number(value) for value in given]
    x, y = [*operands, _NAN, _NAN][:2]
    if name in _ROUNDINGS:
        return _rounded(name, x)
    if name in _NEVER_MAKE_NAN + _MAY_MAKE_NAN:
        return worked_out(
            functools.partial(call, name, x.kinds if name in _NEVER_MAKE_NAN else Kind.NUMERIC), x
        )
    match name:
        case "atan":
            return worked_out(lambda x: call("atan2", Kind.NUMERIC, x, _ONE), x)
        case "atan2":
            return call(name, x.kinds | y.kinds, as_signed(x), as_signed(y))
        case "sign":
            unless_positive = choice(compare(x, "<", _ZERO), constant(-1), x)
            return choice(compare(x, ">", _ZERO), _ONE, unless_positive)
        case "pow":
            return _power(x, y)
        case "min" | "max":
            return _extreme(name, operands)
        case "hypot":
            return call(name, Kind.NUMERIC, *operands, *[_ZERO] * (2 - len(operands)))
        case "random":
            return call("random", Kind.NUMBER, _ZERO, _ONE)
    known = (*_ROUNDINGS, *_NEVER_MAKE_NAN, *_MAY_MAKE_NAN, *_OTHER_MATH)
    raise ExpressionError(f"Math.{name}() is not supported{did_you_mean(name, known)}")


def _rounded(name: str, value: Value) -> Value:
    def signed(x: Value) -> Value:
        return either(call(name, x.kinds, x), _times(0.0, x))

    return worked_out(
        functools.partial(call, name, value.kinds), value, signed=None if value.draws else signed
    )


def _extreme(name: str, operands: list[Value]) -> Value:
    if len(operands) < 2:
        return operands[0] if operands else constant(math.inf if name == "min" else -math.inf)
    build = functools.partial(call, name, Kind.NUMBER)

    def signed(*values: Value) -> Value:
        """The native function takes 0 and -0 as equal. Their reciprocals tell them apart."""
        reciprocal = build(*(arithmetic(_ONE, "/", value) for value in values))
        beyond, zero = (">", 0.0) if name == "max" else ("<", -0.0)
        return either(
            build(*values), choice(compare(reciprocal, beyond, _ZERO), constant(zero), constant(-zero))
        )

    may_tie = sum(not value.literal for value in operands) > 1 and not any(value.draws for value in operands)
    # The native function gives NaN if it comes first, and passes over it anywhere else.
    operands = sorted(operands, key=lambda value: value.is_literal)
    extreme = worked_out(build, *operands, signed=signed if may_tie else None)
    tests = [compare(value, "==", value) for value in operands[1:] if value.may_be_nan]
    if not tests:
        return replace(extreme, kinds=operands[0].kinds)
    return choice(functools.reduce(both, tests), extreme, _NAN)
