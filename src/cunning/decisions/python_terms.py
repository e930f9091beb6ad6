"""Translates terms to Python syntax nodes. No text from an asset is ever pasted into source."""

import ast
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeGuard

from ..expressions import (
    BUILT_IN_FUNCTIONS,
    Apply,
    Compare,
    Const,
    Invoke,
    Read,
    Source,
    Term,
    Type,
    access,
    arithmetic,
    text_of,
)
from .form import Fact
from .timing import share_of

_PLAIN_OPERATORS: dict[str, ast.operator] = {
    "+": ast.Add(),
    "-": ast.Sub(),
    "*": ast.Mult(),
    "quotient": ast.Div(),
}
_DIVISIONS: dict[str, tuple[ast.operator, Callable[..., object]]] = {
    "/": (ast.Div(), arithmetic.divide),
    "//": (ast.FloorDiv(), arithmetic.floor_divide),
    "%": (ast.Mod(), arithmetic.modulo),
}
_COMPARISONS: dict[str, ast.cmpop] = {
    "==": ast.Eq(),
    "!=": ast.NotEq(),
    "<": ast.Lt(),
    "<=": ast.LtE(),
    ">": ast.Gt(),
    ">=": ast.GtE(),
    "in": ast.In(),
    "not in": ast.NotIn(),
    "is": ast.Is(),
    "is not": ast.IsNot(),
}


_HELPERS: dict[str, Callable[..., object]] = {
    "**": arithmetic.power,
    ".": access.member,
    "[]": access.item,
    "number": arithmetic.number,
    "bounded_exp": math.exp,
}


@dataclass(frozen=True)
class Inputs:
    """How inputs are read: by a function of the game's, from a cache, or else from the agent."""

    functions: Mapping[str, Callable[..., object]]
    cached: frozenset[str]
    by_key: bool


def load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def attribute(owner: ast.expr, name: str) -> ast.expr:
    return ast.Attribute(owner, name, ast.Load())


def call(function: ast.expr, *arguments: ast.expr) -> ast.expr:
    return ast.Call(function, list(arguments), [])


@dataclass
class TermWriter:
    """Writes the terms of one function, whose first parameter is the `run` that it decides for."""

    inputs: Inputs
    is_probed: bool = False
    outward: int = 0
    has_own_target: bool = False
    shortcuts: set[str] = field(default_factory=set)
    """Which of the locals `brain`, `agent` and `blackboard` the function needs."""
    namespace: dict[str, object] = field(default_factory=lambda: {"__builtins__": {}})
    _names: dict[int, str] = field(default_factory=dict)

    def run(self) -> ast.expr:
        run = load("run")
        for _ in range(self.outward):
            run = attribute(run, "scope")
        return run

    def shortcut(self, name: str) -> ast.expr:
        self.shortcuts.add(name)
        return load(name)

    def constant(self, value: Any) -> ast.expr:
        if value is None or type(value) in (bool, int, float, str):
            return ast.Constant(value)
        if id(value) not in self._names:
            label = getattr(value, "__name__", type(value).__name__)
            label = label if isinstance(label, str) and label.isidentifier() else "function"
            self._names[id(value)] = f"{label}_{len(self.namespace)}"
            self.namespace[self._names[id(value)]] = value
        return load(self._names[id(value)])

    def write(self, term: Term) -> ast.expr:
        if isinstance(term, Apply) and term.operation == "watch":
            guard, about = term.operands
            if not self.is_probed:
                return self.write(guard)
            return call(attribute(load("run"), "saw"), self.write(about), self.write(guard))
        if self.is_probed and (text := recorded_as(term)):
            is_input = isinstance(term, Read) and term.source is Source.INPUT
            return call(
                attribute(load("run"), "read"), ast.Constant(text), self._write(term), ast.Constant(is_input)
            )
        return self._write(term)

    def _write(self, term: Term) -> ast.expr:
        if isinstance(term, Const):
            return self.constant(term.value)
        if isinstance(term, Read):
            return self._read(term)
        given = _alike(term.operands) if isinstance(term, Compare) else term.operands
        operands = [self.write(operand) for operand in given]
        if isinstance(term, Compare):
            return ast.Compare(operands[0], [_COMPARISONS[symbol] for symbol in term.operators], operands[1:])
        if isinstance(term, Invoke):
            return self._with_context(term.function, operands)
        return self._apply(term, operands)

    def _with_context(self, function: Callable[..., object], operands: list[ast.expr]) -> ast.expr:
        return call(self.constant(function), self._context(), *operands)

    def _context(self) -> ast.expr:
        """Go past the property once it has made the `ctx`."""
        return ast.BoolOp(ast.Or(), [attribute(self.run(), name) for name in ("cached_context", "context")])

    def _read(self, term: Read) -> ast.expr:
        name = term.name
        if term.source is Source.LOCAL:
            return load(name)
        if term.source is Source.BLACKBOARD:
            return ast.Subscript(self.shortcut("blackboard"), ast.Constant(name), ast.Load())
        if term.source is Source.CONTEXT:
            return self._read_context(name)
        if name in self.inputs.cached:
            return call(attribute(self.run(), "cached_input"), ast.Constant(name))
        if name in self.inputs.functions:
            return self._with_context(self.inputs.functions[name], [])
        if self.inputs.by_key:
            return ast.Subscript(self.shortcut("agent"), ast.Constant(name), ast.Load())
        return attribute(self.shortcut("agent"), name)

    def _read_context(self, name: str) -> ast.expr:
        if name == "now":
            return attribute(self.shortcut("brain"), "now")
        if name == "dt":
            return attribute(self.shortcut("brain"), "dt")
        if name == "elapsed":
            return ast.BinOp(self._read_context("now"), ast.Sub(), attribute(self.run(), "began"))
        if name == "group":
            return attribute(self._context(), "group")
        return load("target") if name == "target" and self.has_own_target else attribute(self.run(), name)

    def _apply(self, term: Apply, operands: list[ast.expr]) -> ast.expr:
        operation = term.operation
        for index, operand in enumerate(operands):
            if access.may_repeat_or_format(operation, term.operands, index):
                operands[index] = ast.UnaryOp(ast.UAdd(), operand)  # which text and lists refuse
        if operation in _PLAIN_OPERATORS:
            return ast.BinOp(operands[0], _PLAIN_OPERATORS[operation], operands[1])
        if operation in _DIVISIONS:
            operator, guarded = _DIVISIONS[operation]
            if isinstance(term.operands[1], Const) and term.operands[1].value:
                return ast.BinOp(operands[0], operator, operands[1])
            return call(self.constant(guarded), *operands)
        if operation in _HELPERS:
            return call(self.constant(_HELPERS[operation]), *operands)
        if operation.startswith("fact:"):
            return self._fact(Fact(operation.removeprefix("fact:")), operands)
        if function := BUILT_IN_FUNCTIONS.get(operation):
            if function.needs_context:
                return self._with_context(function.run, operands)
            return call(self.constant(function.run), *operands)
        return _SYNTAX[operation](operands)

    def _fact(self, which: Fact, operands: list[ast.expr]) -> ast.expr:
        if which is Fact.TICK:
            brain = self.shortcut("brain")
            return ast.BinOp(attribute(brain, "passes"), ast.Add(), attribute(brain, "phase"))
        if which is Fact.SHARE:
            turns = ast.BinOp(
                attribute(self.shortcut("brain"), "offset"), ast.Mult(), ast.Constant(share_of(1))
            )
            return ast.BinOp(turns, ast.Mod(), ast.Constant(1.0))
        if which is Fact.OUTCOME:
            return attribute(self.run(), "outcome")
        if which is Fact.IS_URGENT:
            is_all = ast.Compare(load("urgent"), [ast.Is()], [ast.Constant(True)])
            is_listed = ast.Compare(operands[0], [ast.In()], [load("urgent")])
            return ast.BoolOp(ast.And(), [load("urgent"), ast.BoolOp(ast.Or(), [is_all, is_listed])])
        return call(attribute(self.run(), which.value), *operands)


def _alike(operands: tuple[Term, ...]) -> tuple[Term, ...]:
    """Write the 5 of `distance < 5` as 5.0: CPython compares two floats faster than a float and an int."""
    if not any(isinstance(term, Read) and term.type is Type.FLOAT for term in operands):
        return operands
    return tuple(Const(float(term.value)) if _is_small_int(term) else term for term in operands)


def _is_small_int(term: Term) -> TypeGuard[Const]:
    return isinstance(term, Const) and term.type is Type.INT and abs(term.value) < 2**53


def recorded_as(term: Term) -> str | None:
    """Return the text under which a recorder keeps a term: any that asks the game, not mere arithmetic."""
    if isinstance(term, Read):
        is_kept = term.source is not Source.LOCAL and term.name not in ("target", "message", "group")
        return term.name if is_kept or term.source in (Source.INPUT, Source.BLACKBOARD) else None
    if isinstance(term, Apply):
        if term.operation == f"fact:{Fact.DRAWN_DELAY.value}":
            return "after"
        function = BUILT_IN_FUNCTIONS.get(term.operation)
        is_kept = term.operation in (".", "[]", "len") or (function is not None and function.needs_context)
    else:
        is_kept = (
            bool(term.name)
            if isinstance(term, Invoke)
            else isinstance(term, Compare) and _is_about_objects(term)
        )
    return text_of(term) if is_kept else None


def _is_about_objects(comparison: Compare) -> bool:
    """A recording has only labels for the game's objects, so it could not compare them again."""
    reads = [
        term for term in comparison.operands if isinstance(term, Read) and term.source is not Source.LOCAL
    ]
    return any(read.type in (Type.OBJECT, Type.LIST) for read in reads)


_SYNTAX: dict[str, Callable[[list[ast.expr]], ast.expr]] = {
    "and": lambda operands: ast.BoolOp(ast.And(), operands),
    "or": lambda operands: ast.BoolOp(ast.Or(), operands),
    "not": lambda operands: ast.UnaryOp(ast.Not(), operands[0]),
    "negate": lambda operands: ast.UnaryOp(ast.USub(), operands[0]),
    "if": lambda operands: ast.IfExp(operands[0], operands[1], operands[2]),
    "tuple": lambda operands: ast.Tuple(operands, ast.Load()),
    "list": lambda operands: ast.List(operands, ast.Load()),
    "dict": lambda operands: ast.Dict(list(operands[::2]), operands[1::2]),
}
