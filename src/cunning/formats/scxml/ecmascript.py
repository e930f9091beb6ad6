"""Parses a simple ECMAScript expression, and gives the native one that means the same."""

import ast
import math
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...expressions import did_you_mean
from ...expressions.conversions import to_number
from ...expressions.parser import LONGEST_EXPRESSION, ExpressionError, parse
from .numbers import MATH_CONSTANTS, math_call
from .operators import binary, unary
from .values import Kind, Value, as_test, choice, constant

DEEPEST_EXPRESSION = 50

NAME = re.compile(r"(?:[^\W\d]|\$)[\w$]*")
CONSTANTS = {
    "true": constant(True),
    "false": constant(False),
    "null": constant(None),
    "undefined": constant(None, Kind.UNDEFINED),
    "NaN": constant(math.nan),
    "Infinity": constant(math.inf),
}
UNSUPPORTED_NAMES = frozenset(
    {"_event", "_ioprocessors", "_x", "new", "function", "this", "void", "delete", "in", "instanceof", "var"}
)

_TOKEN = re.compile(
    rf"""(?P<space>\s+|//[^\n]*|/\*.*?(?:\*/|\Z))
    |(?P<number>0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<unclosed>["'].*)
    |(?P<name>{NAME.pattern})
    |(?P<sign>[=!]==?|>>>?|<<|&&|\|\||\?\?|\*\*|\+\+|--|=>|[-+*/%<>]=|.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{(10[0-9a-fA-F]{4}|[0-9a-fA-F]{1,5})\}|(.))"
)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}
_LOOSEST_FIRST = ("?? ||", "&&", "== != === !==", "< <= > >=", "+ -", "* / %", "**")
_BINDING = {sign: rank for rank, signs in enumerate(_LOOSEST_FIRST, 1) for sign in signs.split()}
_MEANINGS = {
    "[": 'an array or an index, "[",',
    "{": 'an object, "{",',
    "=": 'assignment, "=",',
    "`": 'a template, "`",',
}


class _Token(NamedTuple):
    kind: str | None
    text: str


_END = _Token("end", "")


def translate(source: str, names: Mapping[str, Value], is_in: Callable[[Value], Value]) -> Value:
    """Return the native form of `source`, or raise `ExpressionError`."""
    if len(source) > LONGEST_EXPRESSION:
        raise ExpressionError(f"it is longer than the limit of {LONGEST_EXPRESSION:,} characters")
    parser = _Parser(source, names, is_in)
    value = parser.expression()
    parser.accept(";")
    parser.expect("")
    if parser.draws and _draws_in(value) > parser.draws:
        raise ExpressionError("Math.random() would be drawn twice here; assign it to a <data> first")
    return value


def names_in(source: str) -> set[str]:
    return {found[0] for found in _TOKEN.finditer(source[:LONGEST_EXPRESSION]) if found.lastgroup == "name"}


def _draws_in(value: Value) -> int:
    calls = (node.func for node in ast.walk(parse(value.source)) if isinstance(node, ast.Call))
    return sum(isinstance(name, ast.Name) and name.id == "random" for name in calls)


class _Parser:
    def __init__(self, source: str, names: Mapping[str, Value], is_in: Callable[[Value], Value]) -> None:
        tokens = [_Token(found.lastgroup, found[0]) for found in _TOKEN.finditer(source)]
        self.ahead = [_END, *(token for token in reversed(tokens) if token.kind != "space")]
        self.names = names
        self.is_in = is_in
        self.depth = 0
        self.draws = 0

    def take(self) -> _Token:
        return self.ahead.pop() if len(self.ahead) > 1 else _END

    def accept(self, text: str) -> bool:
        return self.ahead[-1].text == text and bool(self.take())

    def expect(self, text: str) -> None:
        if not self.accept(text):
            if self.ahead[-1].text == "," and self.ahead[-2].kind == "number":
                raise ExpressionError("this seems to have a decimal comma; write a point")
            raise _unexpected(self.take())

    def nested(self, read: Callable[[], Value]) -> Value:
        self.depth += 1
        if self.depth > DEEPEST_EXPRESSION:
            raise ExpressionError(f"it nests deeper than the limit of {DEEPEST_EXPRESSION}")
        value = read()
        self.depth -= 1
        return value

    def expression(self) -> Value:
        value = self.operation(1)
        if not self.accept("?"):
            return value
        then = self.nested(self.expression)
        self.expect(":")
        return choice(as_test(value), then, self.nested(self.expression))

    def operation(self, loosest: int) -> Value:
        value = self.signed()
        while (rank := _BINDING.get(self.ahead[-1].text, 0)) >= loosest:
            sign = self.take().text
            # Only a power groups to the right.
            right = self.nested(lambda: self.operation(rank if sign == "**" else rank + 1))  # noqa: B023
            value = binary(value, sign, right)
        return value

    def signed(self) -> Value:
        if self.ahead[-1].text in ("!", "-", "+", "typeof"):
            return unary(self.take().text, self.nested(self.signed))
        value = self.operand()
        if self.accept("."):
            raise ExpressionError(f'reading a property, ".{self.take().text}", is not supported')
        return value

    def operand(self) -> Value:
        token = self.take()
        if token.kind == "number":
            is_old_octal = re.fullmatch(r"0[0-7]+", token.text)
            return constant(to_number(f"0o{token.text}" if is_old_octal else token.text))
        if token.kind == "text":
            return constant(_ESCAPE.sub(_unescaped, token.text[1:-1]))
        if token.kind == "name" and token.text not in UNSUPPORTED_NAMES:
            return self.name(token.text)
        if token.text != "(":
            raise _unexpected(token)
        value = self.nested(self.expression)
        self.expect(")")
        return value

    def name(self, name: str) -> Value:
        if name == "Math" and self.accept("."):
            return self.math(self.take().text)
        if self.accept("("):
            if name != "In":
                raise ExpressionError(f"the function {name}() is not supported")
            state = self.nested(self.expression)
            self.expect(")")
            return self.is_in(state)
        value = CONSTANTS.get(name) or self.names.get(name)
        if value is None:
            hint = did_you_mean(name, self.names, "declare it with <data>, or quote it if it is text")
            raise ExpressionError(f'there is no data "{name}"{hint}')
        return value

    def math(self, name: str) -> Value:
        if not self.accept("("):
            if name not in MATH_CONSTANTS:
                raise ExpressionError(f"Math.{name} is not supported{did_you_mean(name, MATH_CONSTANTS)}")
            return constant(MATH_CONSTANTS[name])
        operands: list[Value] = []
        while not self.accept(")"):
            if operands:
                self.expect(",")
            operands.append(self.nested(self.expression))
        self.draws += name == "random"
        return math_call(name, operands)


def _unescaped(escape: re.Match[str]) -> str:
    if escape[4] is None:
        return chr(int(escape[1] or escape[2] or escape[3], 16))
    if escape[4] in "xu123456789":
        raise ExpressionError(f'the escape "{escape[0]}" is not supported like this')
    return _ESCAPED.get(escape[4], escape[4])


def _unexpected(token: _Token) -> ExpressionError:
    if token is _END:
        return ExpressionError("it ends too early")
    if token.kind == "unclosed":
        return ExpressionError("a quote is never closed")
    if token.text not in UNSUPPORTED_NAMES and (token.kind != "sign" or token.text in (*_BINDING, *"():,")):
        return ExpressionError(f'"{token.text}" is out of place')
    what = _MEANINGS.get(token.text, f'"{token.text}"')
    return ExpressionError(f"{what} is not supported")
