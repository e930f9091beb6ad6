"""A value of the expression language, known or not, and the operators that are exact on it."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from .formulas import Real, Truth, alike, both, either, is_known, negated, real_if, same, truth_if


@dataclass(frozen=True, slots=True, eq=False)
class Value:
    """At most one of the four `is_` kinds holds. With none of them it is a list or another object.

    `number` is a number itself, the code of a text, or the length of a list; 0 is false for all three.
    """

    number: Real = 0
    is_number: Truth = False
    is_text: Truth = False
    is_none: Truth = False
    is_nan: Truth = False
    is_bool: Truth = False
    """Whether a number is `true` or `false`."""
    truth: Truth = None
    """Its truth, where that is a simpler formula than the fields would give."""
    raises: Truth = False
    """Whether working it out raises an exception."""
    is_infinite: Truth = False
    may_be_minus_zero: bool = False
    """Dividing by -0.0 gives the other infinity."""
    items: "tuple[Value, ...] | None" = None
    """The items of a list that was written out."""

    @property
    def is_true(self) -> Truth:
        if self.truth is not None:
            return self.truth
        return either(self.is_nan, both(negated(self.is_none), negated(same(self.number, 0))))

    @property
    def holds(self) -> Truth:
        """Its value as a guard, which is false if it raises."""
        return both(negated(self.raises), self.is_true)

    @property
    def is_numeric(self) -> Truth:
        return either(self.is_number, self.is_nan)

    @property
    def is_thing(self) -> Truth:
        return negated(either(self.is_number, self.is_text, self.is_none, self.is_nan))


NONE = Value(is_none=True)
KINDS = ("is_number", "is_text", "is_none", "is_nan", "is_bool", "is_infinite")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def of_number(
    number: Real, *, is_nan: Truth = False, is_infinite: Truth = False, raises: Truth = False
) -> Value:
    if isinstance(number, float) and math.isnan(number):
        return Value(is_nan=True, raises=raises)
    value = Value(number, is_number=negated(is_nan), is_nan=is_nan, is_infinite=is_infinite, raises=raises)
    if isinstance(number, float) and not 0 < abs(number) < math.inf:
        return replace(value, is_infinite=number != 0, may_be_minus_zero=math.copysign(1, number) < 0)
    return value


def of_truth(truth: Truth, raises: Truth = False) -> Value:
    return Value(real_if(truth, 1, 0), is_number=True, is_bool=True, truth=truth, raises=raises)


def value_if(condition: Truth, then: Value, otherwise: Value) -> Value:
    if is_known(condition):
        return then if condition else otherwise
    if then is otherwise:
        return then
    fields = {
        name: truth_if(condition, getattr(then, name), getattr(otherwise, name))
        for name in (*KINDS, "raises")
    }
    has_truth = then.truth is not None or otherwise.truth is not None
    truth = truth_if(condition, then.is_true, otherwise.is_true) if has_truth else None
    fields["may_be_minus_zero"] = then.may_be_minus_zero or otherwise.may_be_minus_zero
    return Value(real_if(condition, then.number, otherwise.number), truth=truth, **fields)


def are_equal(left: Value, right: Value) -> Truth:
    """Compare anything but two objects."""
    comparable = either(both(left.is_number, right.is_number), both(left.is_text, right.is_text))
    equal = comparable is not False and both(comparable, same(left.number, right.number))
    return either(both(left.is_none, right.is_none), equal)


def ordered(symbol: str, left: Real, right: Real) -> Truth:
    return _ORDERS[symbol](*alike(left, right))


def plain_operation(operation: str, operands: Sequence[Value]) -> Value | None:
    raises = either(*(each.raises for each in operands))
    if operation in ("tuple", "list"):
        return Value(len(operands), items=tuple(operands), raises=raises)
    if operation == "dict":
        return Value(len(operands) // 2, raises=raises)
    first = operands[0]
    match operation:
        case "and" | "or":
            return connected(operands, is_and=operation == "and")
        case "not":
            return of_truth(negated(first.is_true), raises)
        case "if":
            return raising(value_if(first.is_true, operands[1], operands[2]), first.raises)
        case "copy":
            return first
        case "len":
            # A text's code is not its length, but each can be anything and is 0 only if it is empty.
            is_sized = negated(either(first.is_numeric, first.is_none))
            length = of_number(first.number, raises=either(raises, negated(is_sized)))
            return None if first.is_text is True else length
    return None


def connected(operands: Sequence[Value], *, is_and: bool) -> Value:
    """`and` and `or` give one of their operands, and stop at the first that decides."""
    result = operands[-1]
    for operand in reversed(operands[:-1]):
        goes_on = operand.is_true if is_and else negated(operand.is_true)
        truth = (both if is_and else either)(operand.is_true, result.is_true)
        raises = either(operand.raises, both(goes_on, result.raises))
        if operand.is_bool is True and result.is_bool is True:
            result = of_truth(truth, raises)
        else:
            result = replace(value_if(goes_on, result, operand), truth=truth, raises=raises)
    return result


def raising(value: Value, raises: Truth) -> Value:
    return value if raises is False else replace(value, raises=either(value.raises, raises))


class Texts:
    """Numbers the texts, since all that guards mostly ask is whether two are the same."""

    def __init__(self) -> None:
        self._codes = {"": 0}

    def value_of(self, plain: Any) -> Value:
        if plain is None:
            return NONE
        if isinstance(plain, bool):
            return of_truth(plain)
        if isinstance(plain, int | float):
            return of_number(plain)
        if isinstance(plain, str):
            return Value(self._codes.setdefault(plain, len(self._codes)), is_text=True)
        if isinstance(plain, list | tuple):
            return Value(len(plain), items=tuple(map(self.value_of, plain)))
        return Value(len(plain) if isinstance(plain, dict) else 1)

    def text_of(self, code: float) -> str:
        return next((text for text, known in self._codes.items() if known == code), f"text {code}")
