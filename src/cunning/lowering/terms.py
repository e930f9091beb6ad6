"""Lowers the terms of expressions: numbers, logic and facts. A subclass adds the values that it has."""

from __future__ import annotations

import functools
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeAlias, cast

from ..decisions.form import Fact
from ..decisions.timing import share_of
from ..expressions import Apply, Compare, Const, Invoke, Read, Source, Term, Type, walk
from ..model.definition import term_of
from ..rules.done import Outcome
from . import maths
from .form import BOOL, FLOAT, LONG, Code, Value, Variable
from .unit import Report, Unit

if TYPE_CHECKING:
    from .node import Scope

PRIMITIVES = (
    *("sqrt", "floor", "ceil", "trunc", "exp", "log", "log2", "log10", "log1p", "expm1", "cbrt"),
    *("sin", "cos", "tan", "asin", "acos", "atan2", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
)
"""The functions of expressions that every emitter has, as the C library has them."""


def _primitive(name: str) -> Callable[..., Value]:
    return lambda first, *others: first.apply(name, *others)


_PLAIN: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "quotient": operator.truediv,
    "negate": operator.neg,
    "number": lambda value: value,
    "abs": _primitive("fabs"),
    "min": lambda *values: functools.reduce(maths.least, values),
    "max": lambda *values: functools.reduce(maths.most, values),
    "clamp": maths.clamp,
    "round": maths.nearest,
    "bounded_exp": _primitive("exp"),
    "**": _primitive("pow"),
    "remainder": _primitive("fmod"),
    "hypot": lambda *values: functools.reduce(_primitive("hypot"), values),
    **{name: _primitive(name) for name in PRIMITIVES},
}
_DIVISIONS = {"//": maths.floor_divide, "%": maths.modulo}
ARITHMETIC = (*_PLAIN, *_DIVISIONS, "random")
"""The operations that take numbers and give one."""
_ROUNDINGS = ("floor", "ceil", "trunc", "round")
_MAY_GIVE_NEGATIVE_ZERO = ("*", "//", "%", "negate", "remainder")
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NEGATED = {"!=": "==", "not in": "in", "is not": "is"}
_IN_WORDS = {".": "an attribute", "[]": "indexing", "tuple": "a list", "list": "a list", "dict": "a mapping"}

Result: TypeAlias = Any
"""What an expression can come to: a `Value`, an `Outcome`, `None`, or something of the subclass's."""
Facts: TypeAlias = Mapping[Fact, Callable[..., Result]]
"""How to answer each fact, given its constant operand and the terms that ask."""


class NotCoveredError(Exception):
    """An expression asks for something that this kind of code does not have. The message says what."""


def draws(term: Term) -> bool:
    """Tell whether working a term out may draw a random number."""
    drawing = ("random", f"fact:{Fact.DRAWN_DELAY.value}")
    return any(isinstance(each, Apply) and each.operation in drawing for each in walk(term))


def is_written_out(term: Term) -> bool:
    return isinstance(term, Apply) and term.operation in ("tuple", "list")


def _is_whole(term: Term) -> bool:
    return term.type in (Type.INT, Type.BOOL) or (isinstance(term, Apply) and term.operation in _ROUNDINGS)


@dataclass
class Terms(ABC):
    """Writes the terms of one scope."""

    unit: Unit
    scope: Scope
    facts: Facts = field(default_factory=dict)
    locals: dict[str, Variable | Value] = field(default_factory=dict)

    @property
    def code(self) -> Code:
        return self.unit.code

    # What a subclass supplies

    @abstractmethod
    def constant(self, value: Any) -> Result: ...

    @abstractmethod
    def variable(self, term: Read) -> Result:
        """Read an input, a blackboard entry, or a name of the context other than `now` and `elapsed`."""

    @abstractmethod
    def store(self, key: str, written: object) -> None: ...

    @abstractmethod
    def as_number(self, result: Result, term: Term | None = None) -> Value: ...

    @abstractmethod
    def as_truth(self, result: Result) -> Value: ...

    @abstractmethod
    def compare(self, left: Result, symbol: str, right: Result) -> Value:
        """Compare what are not two plain numbers, by `==`, `is` or an order."""

    @abstractmethod
    def choose(self, condition: Value, then: Term, otherwise: Term | Result, whole: Term) -> Result:
        """Work out only the term that is chosen, wherever that could be told."""

    @abstractmethod
    def tick_number(self) -> Value:
        """Return the brain's tick number plus its offset."""

    @abstractmethod
    def offset(self) -> Value: ...

    def has_effect(self, term: Term) -> bool:
        """Tell whether it matters that Python stops short of a term."""
        return draws(term)

    def other(self, term: Apply | Invoke) -> Result:
        if isinstance(term, Invoke):
            raise NotCoveredError("call a Python function; write an expression over inputs instead")
        raise NotCoveredError(f"use {_IN_WORDS.get(term.operation, f'{term.operation}()')} in an expression")

    def contains(self, items: Term, wanted: Result) -> Value:
        raise NotCoveredError('use "in" on anything but a list that is written out')

    def each_target(self, targets: Term) -> Iterator[Self]:
        """Yield the terms for a target, while writing what is done for each."""
        raise NotCoveredError('use "for_each"')

    def number_or_none(self, term: Term) -> Value:
        return self.number(term)

    # What the nodes use

    def attempt(
        self, owner: Any, leave: Callable[[], None], about: Any = None
    ) -> AbstractContextManager[None]:
        """An expression inside that fails is reported as a fault of `owner`, if there is one, and leaves."""

        def escape(sentence: str) -> None:
            if owner is not None:
                self.unit.report(Report(owner.id, sentence, TypeError), about)
            leave()

        return self.code.escaping(escape)

    def guard(self, written: object, owner: Any, about: Any = None) -> Value:
        """A guard that fails is false."""
        term = written if isinstance(written, Term) else term_of(written)
        if not self.has_effect(term):
            return self.truth(term)
        with self.code.block(BOOL, name="holds") as block, self.attempt(owner, block.leave, about):
            block.leave(self.truth(term))
        return block.result

    def number(self, term: Term) -> Value:
        return self.as_number(self.write(term), term)

    def whole(self, value: Value, key: str) -> Value:
        if value.constant is not None and value.constant % 1 == 0 and abs(value.constant) < 2**31:
            return value.to(LONG)
        sentence = f'"{key}" is a whole number, and cannot be set to any other'
        self.code.fail_if((value - value.apply("floor")).differs(0.0), sentence)
        return value.apply("saturate", gives=LONG)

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
        return self.as_truth(self.write(term))

    def _truth_if(self, is_needed: Value, term: Term, write: Callable[[Term], Value]) -> Value:
        if not self.has_effect(term):
            return write(term)
        result = Variable(self.code, BOOL, name="holds")
        with self.code.when(is_needed):
            result.set(write(term))
        return result.get()

    def write(self, term: Term) -> Result:
        if isinstance(term, Const):
            if isinstance(term.value, int | float):
                return self.code.constant(BOOL if isinstance(term.value, bool) else FLOAT, term.value)
            return None if term.value is None else self.constant(term.value)
        if isinstance(term, Read):
            return self._read(term)
        if isinstance(term, Compare):
            return self._chain(term.operators, self.write(term.operands[0]), term.operands)
        return self.other(term) if isinstance(term, Invoke) else self._apply(term)

    def _read(self, term: Read) -> Result:
        if term.source is Source.LOCAL:
            local = self.locals[term.name]
            return local.get() if isinstance(local, Variable) else local
        if term.source is Source.CONTEXT and term.name in ("now", "elapsed"):
            now = self.unit.now.get()
            return now if term.name == "now" else now - self.scope.began.get()
        return self.variable(term)

    def _apply(self, term: Apply) -> Result:
        operation, operands = term.operation, term.operands
        if operation.startswith("fact:"):
            return self._fact(Fact(operation.removeprefix("fact:")), operands)
        if operation in ("watch", "copy"):
            return self.write(operands[0])
        if operation == "not":
            return ~self.truth(operands[0])
        if operation == "if":
            return self.choose(self.truth(operands[0]), operands[1], operands[2], term)
        if operation in ("and", "or"):
            result = self.write(operands[0])
            for operand in operands[1:]:
                goes_on = self.as_truth(result) if operation == "and" else ~self.as_truth(result)
                result = self.choose(goes_on, operand, result, term)
            return result
        if operation not in ARITHMETIC:
            return self.other(term)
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

    def _fact(self, which: Fact, operands: Sequence[Term]) -> Result:
        if which is Fact.TICK:
            return self.tick_number()
        if which is Fact.SHARE:
            turns = (self.offset() * share_of(1)).named("turns")
            return turns - turns.apply("floor")
        return self.facts[which](
            next((each.value for each in operands if isinstance(each, Const)), None), self
        )

    def _chain(self, operators: Sequence[str], left: Result, operands: Sequence[Term]) -> Value:
        symbol, rest = _NEGATED.get(operators[0], operators[0]), operands[1:]
        right: Result = None
        if symbol != "in":
            right = self.write(rest[0])
            holds = self._compare(left, symbol, right, operands)
        elif rest[1:]:
            raise NotCoveredError('go on comparing after "in"')
        elif is_written_out(rest[0]):
            items = cast(Apply, rest[0]).operands
            equal = [self._compare(left, "==", self.write(item), (operands[0], item)) for item in items]
            holds = functools.reduce(operator.or_, equal, self.code.constant(BOOL, False))
        else:
            holds = self.contains(rest[0], left)
        holds = ~holds if operators[0] in _NEGATED else holds
        if not rest[1:]:
            return holds
        others = Apply("tuple", tuple(rest), Type.LIST)
        return holds & self._truth_if(holds, others, lambda _: self._chain(operators[1:], right, rest))

    def _compare(self, left: Result, symbol: str, right: Result, terms: Sequence[Term]) -> Value:
        if isinstance(left, Outcome):
            is_done, has_succeeded = cast(tuple[Value, Value], left)
            if not isinstance(right, Value):
                return ~is_done
            return is_done & (has_succeeded if right.constant else ~has_succeeded)
        types = [getattr(each, "type", None) for each in (left, right)]
        if not all(type in (BOOL, FLOAT) for type in types):
            if symbol in ORDERS and not any(term.type is Type.STR for term in terms[:2]):
                return cast(
                    Value, ORDERS[symbol](self.as_number(left, terms[0]), self.as_number(right, terms[1]))
                )
            return self.compare(left, symbol, right)
        if symbol == "is" and BOOL not in types:
            raise NotCoveredError('compare numbers with "is"; write "=="')
        if symbol == "is" and types[0] != types[1]:
            return self.code.constant(BOOL, False)
        first, second = left.to(FLOAT), right.to(FLOAT)
        return cast(Value, ORDERS[symbol](first, second) if symbol in ORDERS else first.equals(second))
