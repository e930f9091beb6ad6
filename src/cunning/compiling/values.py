"""Values whose kind shows only at run time."""

import math
from typing import Any

from ..lowering import maths
from ..lowering.form import (
    ANY,
    BOOL,
    BYTE,
    FLOAT,
    LIST,
    LONG,
    TEXT,
    THING,
    Code,
    Numbering,
    Record,
    Type,
    Value,
    routine,
)
from ..lowering.terms import NotCoveredError

NONE, IS_BOOL, IS_NUMBER, IS_TEXT, IS_THING, IS_POINT2, IS_POINT3 = range(7)
KIND = Numbering(
    BYTE,
    "kind",
    dict(enumerate(("none", "bool", "number", "text", "thing", "point2", "point3"))),
    "What a value holds.",
)
KINDS: dict[Type, int] = {BOOL: IS_BOOL, FLOAT: IS_NUMBER, TEXT: IS_TEXT, THING: IS_THING}

RNG = Record("rng", is_native=True)
BUFFER = Record("buffer", is_native=True)
"""Text that is being put together."""
GAME = Record("game", is_native=True)


def kind(value: Value) -> Value:
    return value.apply("kind", gives=KIND)


def is_none(value: Value) -> Value:
    return kind(value).equals(NONE)


def is_number(value: Value) -> Value:
    return kind(value).is_between(IS_BOOL, IS_NUMBER)


def is_point(value: Value) -> Value:
    return kind(value) >= IS_POINT2


def fits(value: Value, type: Type) -> Value:
    """Tell whether `unbox` can give this type."""
    if type == ANY:
        return value.code.constant(BOOL, True)
    return kind(value).equals(KINDS[type]) if type in (TEXT, THING) else is_number(value)


def box(value: Value) -> Value:
    if value.type == ANY:
        return value
    return (value if value.type in KINDS else value.to(FLOAT)).apply("box", gives=ANY)


def unbox(value: Value, type: Type) -> Value:
    if type == ANY:
        return value
    if type in (FLOAT, TEXT, THING):
        return value.apply("unbox", gives=type)
    number = unbox(value, FLOAT)
    if type == BOOL:
        return number.differs(0.0)
    return (
        (number if type == LONG else maths.clamp(number, *map(number.alike, (0, 2**30))))
        .apply("saturate", gives=LONG)
        .to(type)
    )


def point(*coordinates: Value) -> Value:
    return coordinates[0].apply(f"point{len(coordinates)}", *coordinates[1:], gives=ANY)


def is_literal_point(data: object) -> bool:
    is_short = isinstance(data, list | tuple) and len(data) in (2, 3)
    return is_short and all(type(each) in (int, float) for each in data)  # type: ignore[attr-defined]


def literal(code: Code, data: Any, *, is_list: bool = False) -> Value:
    """Return plain data as a value. Two or three numbers are a point, unless a list is wanted."""
    if data is None:
        return code.constant(LIST if is_list else ANY, None)
    if isinstance(data, bool | str):
        if "\0" in str(data):
            raise NotCoveredError("hold text with the character U+0000")
        return code.constant(BOOL if isinstance(data, bool) else TEXT, data)
    if isinstance(data, int | float):
        return code.constant(FLOAT, data)
    if is_literal_point(data) and not is_list:
        return point(*(code.constant(FLOAT, each) for each in data))
    if not isinstance(data, list | tuple):
        raise NotCoveredError("hold a mapping, except as the data of a message that it sends")
    if any(literal(code, each).type == LIST for each in data):
        raise NotCoveredError("hold a list of lists, unless each is a point of two or three numbers")
    return code.constant(LIST, tuple(tuple(each) if isinstance(each, list) else each for each in data))


@routine
def is_true(value: Value) -> Value:
    code = value.code
    with code.block(BOOL) as block:
        with code.when(is_number(value)):
            block.leave(unbox(value, BOOL))
        with code.when(fits(value, TEXT)):
            block.leave(unbox(value, TEXT).differs(""))
        block.leave(~is_none(value))
    return block.result


@routine
def is_same(first: Value, second: Value) -> Value:
    code = first.code
    with code.block(BOOL) as block:
        with code.when(is_number(first) & is_number(second)):
            block.leave(unbox(first, FLOAT).equals(unbox(second, FLOAT)))
        block.leave_if(kind(first).differs(kind(second)), False)
        for type in (TEXT, THING):
            with code.when(fits(first, type)):
                block.leave(unbox(first, type).equals(unbox(second, type)))
        block.leave_if(is_none(first), True)
        x, y, z = (first.apply(axis).equals(second.apply(axis)) for axis in "xyz")
        block.leave(x & y & z)
    return block.result


@routine
def length_of(x: Value, y: Value, z: Value) -> Value:
    """Rounded correctly, as `math.dist` all but always is. A plain square root would break ties otherwise."""
    code = x.code
    with code.block(FLOAT) as block:
        sizes = [each.apply("fabs") for each in (x, y, z)]
        block.leave_if(
            sizes[0].equals(math.inf) | sizes[1].equals(math.inf) | sizes[2].equals(math.inf), math.inf
        )
        largest = maths.most(maths.most(sizes[0], sizes[1]), sizes[2]).named("largest")
        scale = (largest > 1e100).select(2.0**-600, (largest < 1e-100).select(2.0**600, 1.0)).named("scale")
        total, lost = x.alike(0.0), x.alike(0.0)
        for each in sizes:
            square, square_lost = _exact_square(each * scale)
            before, total = total, (total + square).named("total")
            taken = (total - before).named("taken")
            lost = (lost + (before - (total - taken) + (square - taken) + square_lost)).named("lost")
        root = total.apply("sqrt").named("root")
        block.leave_if(~(root > 0.0), root)
        square, square_lost = _exact_square(root)
        block.leave((root + (total - square - square_lost + lost) / (root * 2.0)) / scale)
    return block.result


def _exact_square(value: Value) -> tuple[Value, Value]:
    """Return the square and what rounding it lost, by Dekker's splitting."""
    spread = (value * (2.0**27 + 1)).named("spread")
    high = (spread - (spread - value)).named("high")
    low, square = (value - high).named("low"), (value * value).named("square")
    return square, high * high - square + high * low * 2.0 + low * low
