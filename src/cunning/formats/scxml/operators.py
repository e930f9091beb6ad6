"""ECMAScript's operators, spelled as native expressions."""

import functools
from dataclasses import replace

from ...expressions.parser import ExpressionError
from .numbers import arithmetic, negative
from .values import (
    Kind,
    Value,
    as_number,
    as_test,
    both,
    call,
    choice,
    compare,
    constant,
    either,
    is_none,
    is_text,
    joined,
    negation,
    type_of,
)

_TYPE_NAMES = (
    (Kind.NUMERIC, "number", "number"),
    (Kind.TEXT, "text", "string"),
    (Kind.BOOLEAN, "bool", "boolean"),
    (Kind.UNDEFINED, "none", "undefined"),
    (Kind.NULL, "none", "object"),
)


def unary(operator: str, value: Value) -> Value:
    if operator == "!":
        return negation(as_test(value))
    if operator == "typeof":
        return _type_name(value)
    return as_number(value) if operator == "+" else negative(as_number(value))


def binary(left: Value, operator: str, right: Value) -> Value:
    match operator:
        case "&&" | "||":
            return _logical(left, operator, right)
        case "??":
            return choice(is_none(left), right, left, left.kinds & ~Kind.NONE | right.kinds)
        case "===" | "!==":
            return _strictly_equal(left, right, is_wanted=operator == "===")
        case "==" | "!=":
            return _loosely_equal(left, right, is_wanted=operator == "==")
        case "<" | "<=" | ">" | ">=":
            return _ordered(left, operator, right)
        case "+":
            return _plus(left, right)
    return arithmetic(as_number(left), operator, as_number(right))


def _plus(left: Value, right: Value) -> Value:
    if left.is_always(Kind.TEXT) or right.is_always(Kind.TEXT):
        return joined(left, right)
    first, second = (side.as_sum[1] if side.as_sum else as_number(side) for side in (left, right))
    total = arithmetic(first, "+", second)
    tests = [is_text(side) for side in (left, right) if side.may_be(Kind.TEXT)]
    if not tests:
        return total
    joins = functools.reduce(either, tests)
    return replace(choice(joins, joined(left, right), total), as_sum=(joins, total))


def _logical(left: Value, operator: str, right: Value) -> Value:
    """The value is one of the operands, as in Python, unless NaN has to count as false."""
    combine = both if operator == "&&" else either
    value = combine(left, right)
    if left.may_be_nan:
        then, otherwise = (right, left) if operator == "&&" else (left, right)
        value = choice(as_test(left), then, otherwise, value.kinds)
    return replace(value, truth=combine(as_test(left), as_test(right)))


def _ordered(left: Value, operator: str, right: Value) -> Value:
    as_numbers = compare(as_number(left), operator, as_number(right))
    if not (left.may_be(Kind.TEXT) and right.may_be(Kind.TEXT)):
        return as_numbers
    as_texts = compare(left, operator, right)
    tests = [is_text(side) for side in (left, right) if not side.is_always(Kind.TEXT)]
    return choice(functools.reduce(both, tests), as_texts, as_numbers) if tests else as_texts


def _equal(left: Value, right: Value, *, is_wanted: bool) -> Value:
    for value, other in ((left, right), (right, left)):
        if other.is_literal and other.literal is None and not value.is_literal:
            return compare(value, "is" if is_wanted else "is not", other)
    return compare(left, "==" if is_wanted else "!=", right)


def _strictly_equal(left: Value, right: Value, *, is_wanted: bool) -> Value:
    if not left.may_be(right.kinds):
        return constant(not is_wanted)
    if left.may_be(Kind.NONE) and right.may_be(Kind.NONE):
        _need_one_none(left, right)
        if not left.may_be(right.kinds & Kind.NONE):
            test = both(negation(is_none(left)), _same_value(left, right, is_wanted=True))
            return test if is_wanted else negation(test)
    return _same_value(left, right, is_wanted=is_wanted)


def _same_value(left: Value, right: Value, *, is_wanted: bool) -> Value:
    """Natively `true == 1`, so where both can meet their types are compared too."""
    equal = _equal(left, right, is_wanted=is_wanted)
    if not any(a.may_be(Kind.BOOLEAN) and b.may_be(Kind.NUMBER) for a, b in ((left, right), (right, left))):
        return equal
    name = constant("bool" if right.is_always(Kind.BOOLEAN) else "number") if right.is_literal else None
    same_type = _equal(type_of(left), name or type_of(right), is_wanted=is_wanted)
    return both(equal, same_type) if is_wanted else either(equal, same_type)


def _loosely_equal(left: Value, right: Value, *, is_wanted: bool) -> Value:
    countable = Kind.NUMERIC | Kind.BOOLEAN
    if not any(a.may_be(Kind.TEXT) and b.may_be(countable) for a, b in ((left, right), (right, left))):
        return _equal(left, right, is_wanted=is_wanted)
    first, second = (
        side if side.is_always(countable) else call("to_number", Kind.NUMERIC, side) for side in (left, right)
    )
    if first is left or second is right:
        return _equal(first, second, is_wanted=is_wanted)
    converted = both(compare(type_of(left), "!=", type_of(right)), compare(first, "==", second))
    test = either(compare(left, "==", right), converted)
    return test if is_wanted else negation(test)


def _type_name(value: Value) -> Value:
    _need_one_none(value)
    names = [(native, name) for kinds, native, name in _TYPE_NAMES if value.may_be(kinds)]
    result = constant(names.pop()[1] if names else "undefined")
    for native, name in reversed(names):
        result = choice(compare(type_of(value), "==", constant(native)), constant(name), result)
    return result


def _need_one_none(*values: Value) -> None:
    if any(Kind.NONE in value.kinds for value in values):
        raise ExpressionError('a value that may be null or undefined cannot tell which; test it by "== null"')
