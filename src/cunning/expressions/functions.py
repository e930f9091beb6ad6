"""The functions that every expression may call."""

import copy
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import arithmetic, conversions
from .access import own_position
from .contacts import locatable
from .terms import Type

MOST_OPERANDS = 100


@dataclass(frozen=True)
class BuiltInFunction:
    """How a function is checked and run."""

    run: Callable[..., object]
    fewest: int
    most: int
    takes: Type
    gives: Type | None
    """`None` means the common type of the operands."""
    needs_context: bool = False


def _navigator(ctx: Any) -> Any:
    if ctx.navigator is None:
        raise RuntimeError("this expression needs a navigator: pass navigator=... to the Brain or Director")
    return ctx.navigator


def _distance_between(ctx: Any, first: object, second: object) -> float | None:
    if first is None or second is None:
        return None
    position_of = own_position if ctx.navigator is None else ctx.navigator.position_of
    return math.dist(position_of(locatable(first)), position_of(locatable(second)))


def _distance_to(ctx: Any, thing: object) -> float | None:
    return _distance_between(ctx, ctx.agent, thing)


def _path_length(ctx: Any, thing: object) -> object:
    return None if thing is None else _navigator(ctx).path_length(ctx.agent, locatable(thing))


def _line_of_sight(ctx: Any, *ends: object) -> bool:
    first, second = (ctx.agent, *ends)[-2:]
    first, second = locatable(first), locatable(second)
    return first is not None and second is not None and bool(_navigator(ctx).line_of_sight(first, second))


def _whole(rounding: Callable[[float], int]) -> BuiltInFunction:
    """Infinity and NaN have no whole number near them, and stay as they are."""

    def run(value: float) -> object:
        return arithmetic.number(rounding(value)) if math.isfinite(value) else value

    run.__name__ = rounding.__name__
    return BuiltInFunction(run, 1, 1, Type.FLOAT, Type.FLOAT)


def _nearest(value: float) -> int:
    """Halves go up, where Python's own `round` would make 2.5 into 2."""
    below = math.floor(value)
    return below + 1 if value - below >= 0.5 else below


def _real(function: Callable[..., float], count: int = 1) -> BuiltInFunction:
    """Outside its domain a function gives NaN, as the operators do."""

    def run(*values: float) -> float:
        try:
            return function(*values)
        except ValueError:
            return math.nan

    run.__name__ = function.__name__
    return BuiltInFunction(run, count, count, Type.FLOAT, Type.FLOAT)


def _remainder(left: float, right: float) -> float:
    """Unlike `%`, this has the sign of `left`."""
    if isinstance(left, int) and isinstance(right, int) and right:
        return abs(left) % abs(right) * (-1 if left < 0 else 1)
    return math.fmod(left, right)


def _in_base(logarithm: Callable[[float], float]) -> Callable[[float], float]:
    return functools.wraps(logarithm)(lambda value: logarithm(value) if value else -math.inf)


def _growing(function: Callable[[float], float], *, is_odd: bool = False) -> BuiltInFunction:
    """Past the largest float a function gives infinity, as the operators do."""

    @functools.wraps(function)
    def run(value: float) -> float:
        try:
            return function(value)
        except OverflowError:
            return math.copysign(math.inf, value) if is_odd else math.inf

    return _real(run)


def log1p(value: float) -> float:
    return -math.inf if value == -1 else math.log1p(value)


def atanh(value: float) -> float:
    return math.copysign(math.inf, value) if abs(value) == 1 else math.atanh(value)


def hypot(*sides: float) -> float:
    """`abs` of a complex number calls the C library, as a crowd does; `math.hypot` rounds in its own way."""
    try:
        return functools.reduce(lambda first, second: abs(complex(first, second)), sides)
    except OverflowError:
        return math.hypot(*sides)


def _with_context(run: Callable[..., object], count: int, takes: Type, gives: Type) -> BuiltInFunction:
    return BuiltInFunction(run, count, count, takes, gives, needs_context=True)


BUILT_IN_FUNCTIONS: dict[str, BuiltInFunction] = {
    "abs": BuiltInFunction(abs, 1, 1, Type.FLOAT, None),
    "min": BuiltInFunction(min, 2, MOST_OPERANDS, Type.FLOAT, None),
    "max": BuiltInFunction(max, 2, MOST_OPERANDS, Type.FLOAT, None),
    "clamp": BuiltInFunction(arithmetic.clamp, 3, 3, Type.FLOAT, None),
    "sqrt": BuiltInFunction(arithmetic.sqrt, 1, 1, Type.FLOAT, Type.FLOAT),
    "exp": BuiltInFunction(arithmetic.exp, 1, 1, Type.FLOAT, Type.FLOAT),
    "log": BuiltInFunction(arithmetic.log, 1, 1, Type.FLOAT, Type.FLOAT),
    "log2": _real(_in_base(math.log2)),
    "log10": _real(_in_base(math.log10)),
    "cbrt": _real(math.cbrt),
    "sin": BuiltInFunction(arithmetic.sin, 1, 1, Type.FLOAT, Type.FLOAT),
    "cos": _real(math.cos),
    "tan": _real(math.tan),
    "asin": _real(math.asin),
    "acos": _real(math.acos),
    "atan2": _real(math.atan2, 2),
    "hypot": BuiltInFunction(hypot, 2, MOST_OPERANDS, Type.FLOAT, Type.FLOAT),
    "expm1": _growing(math.expm1),
    "log1p": _real(log1p),
    "sinh": _growing(math.sinh, is_odd=True),
    "cosh": _growing(math.cosh),
    "tanh": _real(math.tanh),
    "asinh": _real(math.asinh),
    "acosh": _real(math.acosh),
    "atanh": _real(atanh),
    "floor": _whole(math.floor),
    "ceil": _whole(math.ceil),
    "trunc": _whole(math.trunc),
    "round": _whole(_nearest),
    "remainder": _real(_remainder, 2),
    "text": BuiltInFunction(conversions.text, 1, MOST_OPERANDS, Type.OBJECT, Type.STR),
    "to_number": BuiltInFunction(conversions.to_number, 1, 1, Type.OBJECT, Type.FLOAT),
    "type_of": BuiltInFunction(conversions.type_of, 1, 1, Type.OBJECT, Type.STR),
    "len": BuiltInFunction(len, 1, 1, Type.OBJECT, Type.INT),
    "copy": BuiltInFunction(copy.copy, 1, 1, Type.OBJECT, None),
    "random": _with_context(lambda ctx, low, high: ctx.random.uniform(low, high), 2, Type.FLOAT, Type.FLOAT),
    "is_in": _with_context(lambda ctx, name: ctx.brain.is_in(name), 1, Type.STR, Type.BOOL),
    "is_free": _with_context(lambda ctx, token: ctx.is_free(token), 1, Type.OBJECT, Type.BOOL),
    "seat": _with_context(lambda ctx, token: ctx.seat(token), 1, Type.OBJECT, Type.INT),
    "nearby": _with_context(lambda ctx, radius: ctx.nearby(radius), 1, Type.FLOAT, Type.LIST),
    "invitations": _with_context(lambda ctx, name: ctx.invitations(name), 1, Type.STR, Type.LIST),
    "distance_to": _with_context(_distance_to, 1, Type.OBJECT, Type.FLOAT),
    "distance_between": _with_context(_distance_between, 2, Type.OBJECT, Type.FLOAT),
    "path_length": _with_context(_path_length, 1, Type.OBJECT, Type.FLOAT),
    "line_of_sight": BuiltInFunction(_line_of_sight, 1, 2, Type.OBJECT, Type.BOOL, needs_context=True),
}
