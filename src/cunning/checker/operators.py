"""The operators that need nothing but their operands."""

import dataclasses
from collections.abc import Sequence

from .formulas import Truth, both, either, negated
from .values import Value, of_number, of_truth, value_if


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
            return (
                None
                if first.is_text is True
                else of_number(first.number, raises=either(raises, negated(is_sized)))
            )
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
            result = dataclasses.replace(value_if(goes_on, result, operand), truth=truth, raises=raises)
    return result


def raising(value: Value, raises: Truth) -> Value:
    return value if raises is False else dataclasses.replace(value, raises=either(value.raises, raises))
