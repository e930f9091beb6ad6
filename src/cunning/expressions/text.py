"""Writes a term back as the text of an expression."""

import ast
import math
from collections.abc import Callable
from typing import Any

from .parser import ARITHMETIC, COMPARISONS
from .terms import Compare, Const, Invoke, Read, Term, Type

_OPERATORS = {symbol: kind() for kind, symbol in (*ARITHMETIC.items(), *COMPARISONS.items())}


def text_of(term: Term, literal: Callable[[Any], str] | None = None) -> str:
    """Return an expression that means the same. A Python function shows as a call of its name.

    `literal` spells the constants that are not numbers, in place of Python's own spelling.
    """
    return ast.unparse(_syntax(term, literal))


def _syntax(term: Term, literal: Callable[[Any], str] | None) -> ast.expr:
    if isinstance(term, Const):
        is_number = term.type in (Type.INT, Type.FLOAT)
        return _constant(term.value) if is_number or not literal else ast.Name(literal(term.value))
    if isinstance(term, Read):
        return ast.Name(term.name)
    operands = [_syntax(operand, literal) for operand in term.operands]
    if isinstance(term, Invoke):
        return ast.Call(ast.Name(term.name or "function"), operands, [])
    if isinstance(term, Compare):
        return ast.Compare(operands[0], [_OPERATORS[symbol] for symbol in term.operators], operands[1:])  # type: ignore[misc]
    match term.operation:
        case "number" | "watch":
            return operands[0]
        case "and" | "or":
            return ast.BoolOp(ast.And() if term.operation == "and" else ast.Or(), operands)
        case "not" | "negate":
            return ast.UnaryOp(ast.Not() if term.operation == "not" else ast.USub(), operands[0])
        case "if":
            return ast.IfExp(operands[0], operands[1], operands[2])
        case "[]":
            return ast.Subscript(operands[0], operands[1])
        case "." if isinstance(name := term.operands[1], Const):
            return ast.Attribute(operands[0], name.value)
        case "tuple" | "list":
            return ast.Tuple(operands) if term.operation == "tuple" else ast.List(operands)
        case symbol if isinstance(operator := _OPERATORS.get(symbol), ast.operator):
            return ast.BinOp(operands[0], operator, operands[1])
    return ast.Call(ast.Name(term.operation), operands, [])


def _constant(value: object) -> ast.expr:
    if isinstance(value, int | float) and not isinstance(value, bool) and math.copysign(1, value) < 0:
        return ast.UnaryOp(ast.USub(), ast.Constant(-value))
    is_plain = value is None or isinstance(value, int | float | str)
    return ast.Constant(value if is_plain else f"<{type(value).__name__}>")  # type: ignore[arg-type]
