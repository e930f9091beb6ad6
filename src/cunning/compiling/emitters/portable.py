"""Functions of the C library that some languages lack, made of those that all have. The last bits differ."""

import math
from collections.abc import Callable, Container

from ...lowering.form import FLOAT, Function, Value, routine
from ...lowering.form.statements import walk
from ..values import length_of


def _log(x: Value) -> Value:
    return x.apply("log")


def _exact(estimate: Value, undo: Callable[[Value], Value], x: Value) -> Value:
    """Where the true result is whole, give just that."""
    whole = (estimate + 0.5).apply("floor").named("whole")
    return (undo(whole).equals(x) & x.differs(0.0)).select(whole, estimate)


@routine
def log2(x: Value) -> Value:
    return _exact(_log(x) / math.log(2), lambda whole: x.alike(2.0).apply("pow", whole), x)


@routine
def log10(x: Value) -> Value:
    return _exact(_log(x) / math.log(10), lambda whole: x.alike(10.0).apply("pow", whole), x)


@routine
def cbrt(x: Value) -> Value:
    root = x.apply("fabs").apply("pow", 1 / 3).named("root")
    better = (root > 0.0) & (root < math.inf)
    root = better.select(root - (root - x.apply("fabs") / (root * root)) / 3.0, root).apply("copysign", x)
    return _exact(root, lambda whole: whole * whole * whole, x)


@routine
def log1p(x: Value) -> Value:
    total = (x + 1.0).named("total")
    return (total.equals(1.0) | x.equals(math.inf)).select(x, _log(total) * (x / (total - 1.0)))


@routine
def expm1(x: Value) -> Value:
    power = x.apply("exp").named("power")
    near = power.equals(1.0).select(x, (power - 1.0) * (x / _log(power)))
    return (x.apply("fabs") < 1.0).select(near, power - 1.0)


@routine
def asinh(x: Value) -> Value:
    size = x.apply("fabs").named("size")
    small = log1p(size + size * size / ((size * size + 1.0).apply("sqrt") + 1.0))
    return (size > 1e9).select(_log(size) + math.log(2), small).apply("copysign", x)


@routine
def acosh(x: Value) -> Value:
    above = (x - 1.0).named("above")
    small = log1p(above + (above * (x + 1.0)).apply("sqrt"))
    return (x > 1e9).select(_log(x) + math.log(2), (x < 1.0).select(math.nan, small))


@routine
def atanh(x: Value) -> Value:
    size = x.apply("fabs").named("size")
    return (log1p(size * 2.0 / (x.alike(1.0) - size)) * 0.5).apply("copysign", x)


def hypot(x: Value, y: Value) -> Value:
    return length_of(x, y, x.code.constant(FLOAT, 0.0))


_PORTABLE: dict[str, Callable[..., Value]] = {
    each.__name__: each for each in (log2, log10, cbrt, log1p, expm1, asinh, acosh, atanh, hypot)
}


def supply_what_is_lacking(function: Function, primitives: Container[str]) -> None:
    """Turn each of these that a language does not have into a call of the one here."""
    for value in walk(function.body):
        if isinstance(value, Value) and value.operation in _PORTABLE and value.operation not in primitives:
            call = _PORTABLE[value.operation](*value.operands)
            value.operation, value.operands, value.detail = call.operation, call.operands, call.detail
