"""Translates the terms of expressions."""

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, cast

from ...decisions.form import Fact
from ...decisions.timing import share_of
from ...expressions import Apply, Compare, Const, Invoke, Read, Source, Term, Type, walk
from ...rules.done import Outcome
from ..llvm import maths
from ..llvm.exponential import exp
from ..llvm.storage import Column, Variable
from ..llvm.values import BOOL, FLOAT, LONG, WORD, Value
from .unit import Shared, Unit

_FROM_C = (
    *("log", "log2", "log10", "log1p", "expm1", "cbrt", "sin", "cos", "tan", "asin", "acos", "atan2"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)
_PLAIN: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "quotient": operator.truediv,
    "negate": operator.neg,
    "number": lambda value: value,
    "abs": lambda value: value.apply("fabs"),
    "min": lambda *values: functools.reduce(maths.least, values),
    "max": lambda *values: functools.reduce(maths.most, values),
    "clamp": maths.clamp,
    "sqrt": lambda value: value.apply("sqrt"),
    "floor": lambda value: value.apply("floor"),
    "ceil": lambda value: value.apply("ceil"),
    "trunc": lambda value: value.apply("trunc"),
    "round": maths.nearest,
    "exp": exp,
    "bounded_exp": exp,
    "**": functools.partial(maths.from_c, "pow"),
    "remainder": functools.partial(maths.from_c, "fmod"),
    "hypot": lambda *values: functools.reduce(functools.partial(maths.from_c, "hypot"), values),
    **{name: functools.partial(maths.from_c, name) for name in _FROM_C},
}
_DIVISIONS = {"//": maths.floor_divide, "%": maths.modulo}
_ROUNDINGS = ("floor", "ceil", "trunc", "round")
_MAY_GIVE_NEGATIVE_ZERO = ("*", "//", "%", "negate", "remainder")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NEGATED = {"!=": "==", "not in": "in", "is not": "is"}
_IN_WORDS = {".": "an attribute", "[]": "indexing", "tuple": "a list", "list": "a list", "dict": "a mapping"}


class NotCoveredError(Exception):
    """An expression asks for something that a crowd does not have. The message says what."""


@dataclass(frozen=True)
class Text:
    index: Value
    options: tuple[str, ...]

    def among(self, options: tuple[str, ...]) -> Value:
        """Return its index in a list that has all of its own options."""
        if options[: len(self.options)] == self.options:
            return self.index.to(WORD)
        found = self.index.code.constant(WORD, options.index(self.options[0]))
        for index, option in enumerate(self.options[1:], 1):
            found = self.index.equals(index).select(options.index(option), found)
        return found

    def equals(self, option: str) -> Value:
        if option in self.options:
            return self.index.equals(self.options.index(option))
        return self.index.code.constant(BOOL, False)


Result: TypeAlias = Value | Text | Outcome | None
"""What an expression can come to: a truth value, a float, text from a known list, or none."""
Facts: TypeAlias = Mapping[Fact, Callable[[Any], Result]]
"""How to answer each fact, given its constant operand."""


def _as_value(result: Result) -> Value:
    if not isinstance(result, Value):
        raise NotCoveredError(f"use {'none' if result is None else 'text'} where there may be a number")
    return result


def _choose(condition: Value, then: Result, otherwise: Result) -> Result:
    if isinstance(then, Text) and isinstance(otherwise, Text):
        options = tuple(dict.fromkeys((*then.options, *otherwise.options)))
        return Text(condition.select(then.among(options), otherwise.among(options)), options)
    first, second = _as_value(then), _as_value(otherwise)
    type = first.type if first.type == second.type else FLOAT
    return condition.select(first.to(type), second.to(type))


def draws(term: Term) -> bool:
    """Tell whether working a term out may draw a random number."""
    drawing = ("random", f"fact:{Fact.DRAWN_DELAY.value}")
    return any(isinstance(each, Apply) and each.operation in drawing for each in walk(term))


def _is_whole(term: Term) -> bool:
    return term.type in (Type.INT, Type.BOOL) or (isinstance(term, Apply) and term.operation in _ROUNDINGS)


@dataclass
class Terms:
    """Writes the terms of one scope: the root, a machine, a state, a utility selector or a behavior."""

    unit: Unit
    began: Column
    facts: Facts = field(default_factory=dict)
    locals: dict[str, Variable] = field(default_factory=dict)

    def number(self, term: Term) -> Value:
        return _as_value(self.write(term)).to(FLOAT)

    def truth(self, term: Term) -> Value:
        if isinstance(term, Apply) and term.operation == "watch":
            return self.truth(term.operands[0])
        if isinstance(term, Apply) and term.operation in ("and", "or"):
            result = self.truth(term.operands[0])
            for operand in term.operands[1:]:
                if term.operation == "and":
                    result &= self._truth_if(result, operand, self.truth)
                else:
                    result |= self._truth_if(~result, operand, self.truth)
            return result
        return self._as_truth(self.write(term))

    def _truth_if(self, is_needed: Value, term: Term, write: Callable[[Term], Value]) -> Value:
        """Only a draw makes it matter that Python stops short."""
        if not draws(term):
            return write(term)
        result = Variable(self.unit.code, BOOL)
        with self.unit.code.when(is_needed):
            result.set(write(term))
        return result.get()

    def _as_truth(self, result: Result) -> Value:
        if isinstance(result, Value):
            return result if result.type == BOOL else result.differs(0)
        return ~result.equals("") if isinstance(result, Text) else self.unit.code.constant(BOOL, False)

    def write(self, term: Term) -> Result:
        if isinstance(term, Const):
            return self._constant(term.value)
        if isinstance(term, Read):
            return self._read(term)
        if isinstance(term, Compare):
            return self._chain(term.operators, self.write(term.operands[0]), term.operands[1:])
        if isinstance(term, Invoke):
            raise NotCoveredError("call a Python function; write an expression over inputs instead")
        return self._apply(term)

    def _constant(self, value: Any) -> Result:
        code = self.unit.code
        if isinstance(value, str):
            return Text(code.constant(WORD, 0), (value,))
        if isinstance(value, int | float):
            return code.constant(BOOL if isinstance(value, bool) else FLOAT, value)
        if value is not None:
            raise NotCoveredError(f"work with {Type.of(value).noun}")
        return None

    def _read(self, term: Read) -> Result:
        unit, name = self.unit, term.name
        if term.source is Source.LOCAL:
            return self.locals[name].get()
        if term.source is Source.CONTEXT:
            if name not in ("now", "dt", "elapsed"):
                raise NotCoveredError(f'read "{name}"')
            if name == "dt":
                return unit.shared(Shared.DT)
            return unit.now.get() if name == "now" else unit.now.get() - self.began.get()
        value = self.column_of(name).get()
        if getattr(unit.declared[name], "every", None):
            raise NotCoveredError(
                f'cache the input "{name}"; remove its "every", and fill its array less often'
            )
        if term.type is Type.STR:
            return Text(value, tuple(unit.declared[name].values))
        return value.convert("sitofp", FLOAT) if value.type == LONG else value

    def column_of(self, name: str) -> Column:
        if name in self.unit.variables:
            return self.unit.variables[name]
        kind = self.unit.declared[name]._known_type if name in self.unit.declared else Type.OBJECT
        if kind is Type.STR and not self.unit.declared[name].values:
            raise NotCoveredError(f'use the text "{name}" unless its "values" are declared')
        why = "may be none" if kind.is_number or kind is Type.STR else f"is {kind.noun}"
        raise NotCoveredError(f'use "{name}", which {why}, except as an argument of an action')

    def _apply(self, term: Apply) -> Result:
        operation, operands = term.operation, term.operands
        if operation.startswith("fact:"):
            return self._fact(Fact(operation.removeprefix("fact:")), operands)
        if operation in ("watch", "copy"):
            return self.write(operands[0])
        if operation == "not":
            return ~self.truth(operands[0])
        if operation == "if":
            condition = self.truth(operands[0])
            return _choose(condition, self._if(condition, operands[1]), self._if(~condition, operands[2]))
        if operation in ("and", "or"):
            result = self.write(operands[0])
            for operand in operands[1:]:
                goes_on = self._as_truth(result) if operation == "and" else ~self._as_truth(result)
                result = _choose(goes_on, self._if(goes_on, operand), result)
            return result
        if operation not in (*_PLAIN, *_DIVISIONS, "random"):
            raise NotCoveredError(f"use {_IN_WORDS.get(operation, f'{operation}()')} in an expression")
        values, are_whole = [self.number(operand) for operand in operands], all(map(_is_whole, operands))
        if operation == "random":
            return values[0] + (values[1] - values[0]) * self.unit.random()
        if operation in _DIVISIONS:
            value = _DIVISIONS[operation](*values, are_whole=are_whole)
        else:
            value = _PLAIN[operation](*values)
        # Python's whole numbers have no -0, and adding 0 turns that into 0.
        is_whole = operation in _ROUNDINGS or (are_whole and operation in _MAY_GIVE_NEGATIVE_ZERO)
        return value + 0.0 if is_whole else value

    def _if(self, is_needed: Value, term: Term) -> Result:
        if not draws(term):
            return self.write(term)
        code = self.unit.code
        kept = {type: Variable(code, type) for type in (BOOL, FLOAT, WORD)}
        with code.when(is_needed):
            result = self.write(term)
            value = result.index.to(WORD) if isinstance(result, Text) else _as_value(result)
            kept[value.type].set(value)
        value = kept[value.type].get()
        return Text(value, result.options) if isinstance(result, Text) else value

    def _fact(self, which: Fact, operands: Sequence[Term]) -> Result:
        unit = self.unit
        if which is Fact.TICK:
            return unit.shared(Shared.TICK) + unit.phase.get()
        if which is Fact.SHARE:
            turns = unit.index().convert("sitofp", FLOAT) * share_of(1)
            return turns - turns.apply("floor")
        return self.facts[which](next((each.value for each in operands if isinstance(each, Const)), None))

    def _chain(self, operators: Sequence[str], left: Result, rest: Sequence[Term]) -> Value:
        symbol = _NEGATED.get(operators[0], operators[0])
        right: Result = None
        if symbol == "in":
            listed = rest[0]
            if not (isinstance(listed, Apply) and listed.operation in ("tuple", "list")) or rest[1:]:
                raise NotCoveredError('use "in" on anything but a list that is written out')
            equal = [self._compare(left, "==", self.write(item)) for item in listed.operands]
            holds = functools.reduce(operator.or_, equal, self.unit.code.constant(BOOL, False))
        else:
            right = self.write(rest[0])
            holds = self._compare(left, symbol, right)
        holds = ~holds if operators[0] in _NEGATED else holds
        if not rest[1:]:
            return holds
        others = Apply("tuple", tuple(rest[1:]), Type.LIST)
        return holds & self._truth_if(holds, others, lambda _: self._chain(operators[1:], right, rest[1:]))

    def _compare(self, left: Result, symbol: str, right: Result) -> Value:
        code = self.unit.code
        if isinstance(left, Outcome):
            is_done, has_succeeded = cast(tuple[Value, Value], left)
            if not isinstance(right, Value):
                return ~is_done
            return is_done & (has_succeeded if right.constant else ~has_succeeded)
        if symbol not in _ORDERS and type(left) is not type(right):
            return code.constant(BOOL, False)
        if symbol not in _ORDERS and left is None:
            return code.constant(BOOL, True)
        if isinstance(left, Text) and isinstance(right, Text) and symbol != "is":
            if symbol == "==" and len(right.options) == 1:
                return left.equals(right.options[0])
            options = tuple(sorted({*left.options, *right.options}))
            first, second = left.among(options), right.among(options)
        else:
            first, second = _as_value(left), _as_value(right)
            if symbol == "is" and BOOL not in (first.type, second.type):
                raise NotCoveredError('compare numbers with "is"; write "=="')
            if symbol == "is" and first.type != second.type:
                return code.constant(BOOL, False)
            first, second = first.to(FLOAT), second.to(FLOAT)
        return _ORDERS[symbol](first, second) if symbol in _ORDERS else first.equals(second)
