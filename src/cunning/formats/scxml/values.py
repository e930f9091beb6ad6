"""Native expressions that stand for ECMAScript values, and ECMAScript's conversions between them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Flag, IntEnum, auto

from ...expressions.conversions import text
from ...expressions.functions import MOST_OPERANDS
from ...expressions.parser import LONGEST_EXPRESSION, ExpressionError
from ..yaml_text import whole_characters


class Kind(Flag):
    """What a value may be. Knowing it keeps a translation plain wherever the two languages agree."""

    NOTHING = 0
    NUMBER = auto()
    NAN = auto()
    TEXT = auto()
    BOOLEAN = auto()
    NULL = auto()
    UNDEFINED = auto()
    NUMERIC = NUMBER | NAN
    NONE = NULL | UNDEFINED
    ANY_GIVEN = NUMERIC | TEXT | BOOLEAN


class Level(IntEnum):
    """How tightly a native expression binds."""

    CHOICE = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    POWER = auto()
    ATOM = auto()


Scalar = bool | int | float | str | None


@dataclass(frozen=True)
class Value:
    source: str
    kinds: Kind
    level: Level = Level.ATOM
    is_literal: bool = False
    literal: Scalar = None
    truth: "Value | None" = None
    """A plainer form for where only its truth matters."""
    parts: "tuple[Value, ...]" = ()
    """What it joins, if it is a call of `text`."""
    as_sum: "tuple[Value, Value] | None" = None
    """For a `+` that may join or add: the test that it joins, and the sum if it does not."""
    signed: "Callable[[], Value] | None" = None
    """Makes a longer form in which a zero has its sign. Python's whole numbers have no -0."""

    def __post_init__(self) -> None:
        if len(self.source) > LONGEST_EXPRESSION:
            raise ExpressionError(f"it grows past the limit of {LONGEST_EXPRESSION:,} characters; split it")

    def at(self, level: int) -> str:
        """Return its source, in parentheses unless it binds at least this tightly."""
        return self.source if self.level >= level else f"({self.source})"

    def may_be(self, kinds: Kind) -> bool:
        return bool(self.kinds & kinds)

    @property
    def draws(self) -> bool:
        """Whether it draws a random number, so that a longer form must not name it twice."""
        return "random(" in self.source

    @property
    def may_be_nan(self) -> bool:
        """Whatever its kinds, a number may also be NaN from the game, or from an overflow."""
        return self.may_be(Kind.NAN) or (self.may_be(Kind.NUMBER) and not self.is_literal and not self.draws)

    def is_always(self, kinds: Kind) -> bool:
        return self.kinds in kinds


def constant(value: Scalar, none: Kind = Kind.NULL) -> Value:
    if value is None or isinstance(value, bool):
        source, kinds, level = str(value).lower(), none if value is None else Kind.BOOLEAN, Level.ATOM
    elif isinstance(value, str):
        value = whole_characters(value)
        source, kinds, level = repr(value), Kind.TEXT, Level.ATOM
    elif math.isfinite(value):
        source, kinds, level = repr(value), Kind.NUMBER, Level.SIGN
    else:
        numerator = 0 if math.isnan(value) else 1 if value > 0 else -1
        source, kinds, level = f"{numerator} / 0", Kind.NUMERIC, Level.PRODUCT
    return Value(source, kinds, level, is_literal=True, literal=value)


def call(function: str, kinds: Kind, *operands: Value) -> Value:
    return Value(f"{function}({', '.join(operand.source for operand in operands)})", kinds)


def as_signed(value: Value) -> Value:
    """Return the form for where -0 and 0 give different results, as they do in a divisor."""
    return value.signed() if value.signed else value


def worked_out(
    build: Callable[..., Value], *operands: Value, signed: Callable[..., Value] | None = None
) -> Value:
    """Return `build(*operands)`. If that can lose the sign of a zero, `signed` builds the form with it."""
    has_form = signed or any(operand.signed for operand in operands)
    form = (lambda: (signed or build)(*map(as_signed, operands))) if has_form else None
    return replace(build(*operands), signed=form)


def infix(left: Value, operator: str, right: Value, level: Level, kinds: Kind) -> Value:
    return Value(f"{left.at(level)} {operator} {right.at(level + 1)}", kinds, level)


def compare(left: Value, operator: str, right: Value) -> Value:
    return Value(f"{left.at(Level.SUM)} {operator} {right.at(Level.SUM)}", Kind.BOOLEAN, Level.COMPARISON)


def both(left: Value, right: Value) -> Value:
    return infix(left, "and", right, Level.AND, left.kinds | right.kinds)


def either(left: Value, right: Value) -> Value:
    return infix(left, "or", right, Level.OR, left.kinds & ~Kind.NONE | right.kinds)


def negation(test: Value) -> Value:
    return Value(f"not {test.at(Level.NOT)}", Kind.BOOLEAN, Level.NOT)


def choice(test: Value, then: Value, otherwise: Value, kinds: Kind | None = None) -> Value:
    def build(then: Value, otherwise: Value) -> Value:
        source = f"{then.at(Level.OR)} if {test.at(Level.OR)} else {otherwise.source}"
        return Value(source, then.kinds | otherwise.kinds if kinds is None else kinds, Level.CHOICE)

    return worked_out(build, then, otherwise)


def is_none(value: Value) -> Value:
    return constant(value.literal is None) if value.is_literal else compare(value, "is", constant(None))


def type_of(value: Value) -> Value:
    return call("type_of", Kind.TEXT, value)


def is_text(value: Value) -> Value:
    return value.as_sum[0] if value.as_sum else compare(type_of(value), "==", constant("text"))


def as_test(value: Value) -> Value:
    """Return an expression that is true where ECMAScript's is. The languages differ on NaN alone."""
    if value.truth is not None:
        return value.truth
    if value.is_literal:
        return constant(bool(value.literal) and value.literal == value.literal)
    if not value.may_be_nan:
        return value
    if value.is_always(Kind.NUMERIC):
        return compare(call("abs", value.kinds, value), ">", constant(0))
    return both(value, compare(value, "==", value))


def as_number(value: Value) -> Value:
    if value.is_always(Kind.NUMERIC):
        return value
    if value.is_always(Kind.NULL):
        return constant(0)
    kinds = Kind.NUMERIC if value.may_be(Kind.NAN | Kind.TEXT | Kind.UNDEFINED) else Kind.NUMBER
    converted = call("to_number", kinds, value)
    return choice(is_none(value), constant(0), converted) if _none_is_null(value) else converted


def joined(*values: Value) -> Value:
    """Return the values as one text."""
    parts = tuple(part for value in values for part in value.parts or (_spelling_none(value),))
    if all(part.is_literal for part in parts):
        try:
            return constant(text(*(part.literal for part in parts)))
        except ValueError as error:
            raise ExpressionError(str(error)) from None
    if len(parts) > MOST_OPERANDS:
        raise ExpressionError(f"it joins more than the limit of {MOST_OPERANDS} values")
    if len(parts) == 1 and parts[0].is_always(Kind.TEXT):
        return parts[0]
    return Value(call("text", Kind.TEXT, *parts).source, Kind.TEXT, parts=parts)


def _spelling_none(value: Value) -> Value:
    if not value.may_be(Kind.NONE):
        return value
    word = constant("null" if _none_is_null(value) else "undefined")
    if value.is_always(Kind.NONE):
        return word
    return choice(is_none(value), word, value, value.kinds & ~Kind.NONE | Kind.TEXT)


def _none_is_null(value: Value) -> bool:
    """Both `null` and `undefined` are `none` at run time, and what may be either counts as `undefined`."""
    return value.kinds & Kind.NONE == Kind.NULL
