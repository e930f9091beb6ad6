"""Writes the form. Python's `with` and `for` open the statements that others go inside."""

import functools
import inspect
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from .statements import Assign, Block, Body, Cases, Comment, Declare, Function, Leave, Return, When
from .types import BITS, BOOL, FLOAT, TEXT, WORD, Field, Record, Type, type_with
from .values import Operand, Value

_Item = TypeVar("_Item")
_TYPES_OF_LITERALS: dict[type, Type] = {bool: BOOL, int: WORD, float: FLOAT, str: TEXT}


@dataclass
class Writing:
    """A function that is being written."""

    function: Function
    bodies: list[Body]
    """Those that are open, the innermost last."""
    variables: "list[Variable]" = field(default_factory=list)
    escapes: list[Callable[[str], None]] = field(default_factory=list)
    """What an expression that fails does, given what is wrong. The innermost is last."""
    discards: bool = False
    """Whether what is being written could never run."""


class Exit:
    """An open block."""

    def __init__(self, code: "Code", block: Block) -> None:
        self._code, self._block = code, block

    def leave(self, result: Operand = None) -> None:
        default = self._block.default
        given = None if default is None or result is None else default.alike(result)
        self._code.write(Leave(self._block, given))

    def leave_if(self, condition: Value, result: Operand = None, *, usually: bool | None = None) -> None:
        with self._code.when(condition, usually=usually):
            self.leave(result)

    @property
    def result(self) -> Value:
        assert self._block.variable is not None
        return self._block.variable.get()


class Code:
    """All the functions of a crowd's kernel, or of the archetypes that are compiled together."""

    def __init__(self, lanes: int = 1) -> None:
        self.lanes = lanes
        """How many members the code is for at once. It means the same for any number."""
        self.functions: dict[Hashable, Function] = {}
        self.writing = Writing(Function("", None), [[]])
        self.deriving: Field | None = None
        self._unwritten: list[tuple[Function, Callable[..., Value | None]]] = []

    @property
    def this(self) -> Value:
        assert self.writing.function.this is not None
        return self.writing.function.this

    # Values

    def constant(self, type: Type, value: object) -> Value:
        if type in BITS:
            convert: Any = float if type == FLOAT else bool if type == BOOL else int
            return Value(self, type, "constant", constant=convert(value or 0))
        return Value(self, type, "literal" if value else "null", detail=value)

    def compute(self, type: Type, operation: str, *operands: Value, detail: object = None) -> Value:
        return self.add(Value(self, type, operation, operands, detail))

    def perform(self, type: Type | None, operation: str, *operands: Value, detail: object = None) -> Value:
        """Like `compute`, for what changes something, or depends on what may have changed."""
        return self.add(Value(self, type or "", operation, operands, detail, has_effect=True))

    def add(self, value: Value) -> Value:
        self.writing.bodies[-1].append(value)
        return value

    def note_read(self, read: Field) -> None:
        if self.deriving is None or self.deriving.is_read:
            read.keep()
        else:
            self.deriving.sources.add(read)

    # Statements

    def write(self, statement: Assign | Block | Cases | Comment | Declare | Leave | When) -> None:
        self.writing.bodies[-1].append(statement)

    def assign(self, place: Value, given: Operand) -> None:
        self.write(Assign(place, place.alike(given).to(place.type)))

    def comment(self, text: str) -> None:
        self.write(Comment(text))

    @contextmanager
    def _inside(self, body: Body) -> Iterator[None]:
        bodies = self.writing.bodies
        bodies.append(body)
        try:
            yield
        finally:
            bodies.pop()

    @contextmanager
    def when(self, condition: Value, *, usually: bool | None = None) -> Iterator[None]:
        # In vectors, a `when` that always holds still jumps over its body if no lane is left.
        if condition.constant and self.lanes == 1:
            yield
            return
        statement, writing = When(condition, usually=usually), self.writing
        was_discarding, writing.discards = writing.discards, writing.discards or condition.constant is False
        if not writing.discards:
            self.write(statement)
        with self._inside(statement.body):
            yield
        writing.discards = was_discarding

    def cases(self, value: Value, ranges: Iterable[tuple[_Item, int, int]]) -> Iterator[_Item]:
        """Yield each item while writing what happens if the value is in its range. Ranges are disjoint."""
        if value.constant is not None:
            yield from (item for item, low, high in ranges if low <= value.constant <= high)
            return
        self.write(statement := Cases(value))
        for item, low, high in list(ranges):
            statement.cases.append((low, high, []))
            with self._inside(statement.cases[-1][2]):
                yield item

    def numbered(self, value: Value, items: Iterable[tuple[int, _Item]]) -> Iterator[_Item]:
        return self.cases(value, ((item, number, number) for number, item in items))

    @contextmanager
    def block(self, type: Type | None = None, default: Operand = None, name: str = "") -> Iterator[Exit]:
        block = Block(None, None, name)
        if type is not None:
            block.variable = Variable(self, type, name=name, is_declared=False)
            block.default = default if isinstance(default, Value) else self.constant(type, default)
        self.write(block)
        with self._inside(block.body):
            yield Exit(self, block)

    @contextmanager
    def loop(self, name: str = "loop") -> Iterator[Exit]:
        for variable in self.writing.variables:
            variable.assigned = None
        self.write(block := Block(None, None, name, is_loop=True))
        with self._inside(block.body):
            yield Exit(self, block)

    def counting(self, stop: Value, start: Operand = 0, name: str = "index") -> Iterator[Value]:
        """Yield a number once, while writing what is done for each from `start` up to `stop`."""
        index = Variable(self, WORD, start, name)
        with self.loop() as loop:
            loop.leave_if((at := index.get()) >= stop)
            yield at
            index.set(index.get() + 1)

    @contextmanager
    def escaping(self, escape: Callable[[str], None]) -> Iterator[None]:
        """Say what an expression inside does if it fails. `escape` must leave a block."""
        escapes = self.writing.escapes
        escapes.append(escape)
        try:
            yield
        finally:
            escapes.pop()

    def fail_if(self, condition: Value, sentence: str) -> None:
        with self.when(condition):
            self.writing.escapes[-1](sentence)

    # Functions

    def function(
        self, name: str, body: Callable[..., Value | None], this: Type | None, *types: Type
    ) -> Function:
        """Return a new function, with the parameter names of `body`, and write it now or at `finish`."""
        signature = inspect.signature(body)
        names = [each.name for each in signature.parameters.values()][-len(types) :] if types else []
        given = [Value(self, type, "parameter", name=each) for each, type in zip(names, types, strict=True)]
        function = Function(name, None if this is None else Value(self, this, "this"), given)
        if signature.return_annotation in (None, "None"):
            # Calls can go round in circles, but only by way of a function that gives nothing.
            self._unwritten.append((function, body))
        else:
            self._write(function, body)
        return function

    def _write(self, function: Function, body: Callable[..., Value | None]) -> None:
        outer, deriving = self.writing, self.deriving
        self.writing, self.deriving = Writing(function, [function.body]), None
        try:
            result = body(*function.parameters)
        finally:
            self.writing, self.deriving = outer, deriving
        function.gives = None if result is None else result.type
        function.body.append(Return(result))

    def call(
        self, key: Hashable, name: str, body: Callable[..., Value | None], this: Value | None, *given: Value
    ) -> Value:
        """Do what `body` writes by way of a function, which is written once for each key."""
        if key not in self.functions:
            receiver = None if this is None else this.type
            self.functions[key] = self.function(name, body, receiver, *(each.type for each in given))
        function = self.functions[key]
        pairs = zip((this, *given), (function.this, *function.parameters), strict=True)
        operands = [each.to(wanted.type) for each, wanted in pairs if each is not None and wanted is not None]
        return self.perform(function.gives, "call", *operands, detail=function)

    def try_out(self, record: Record) -> None:
        """Let code be written outside any function, only to see whether it can be."""
        self.writing = Writing(Function("", Value(self, record, "this")), [[]], escapes=[lambda _: None])

    def finish(self) -> None:
        """Write the functions that give nothing. Those that `come_last` may rely on all the others."""
        while self._unwritten:
            at = next((at for at, (each, _) in enumerate(self._unwritten) if not each.comes_last), 0)
            self._write(*self._unwritten.pop(at))


def routine(body: Callable[..., Value | None]) -> Callable[..., Value]:
    """Write a Python function's code once, as a function of the form, and call that.

    Values and plain literals are its parameters. If the first is a record, it is a method of that record.
    What comes before them is known as the code is written, such as `self`.
    """

    @functools.wraps(body)
    def call(*arguments: Any) -> Value:
        count = sum(not isinstance(each, (Value, *_TYPES_OF_LITERALS)) for each in arguments)
        known, code = arguments[:count], next(each.code for each in arguments if hasattr(each, "code"))
        given = [
            each if isinstance(each, Value) else code.constant(_TYPES_OF_LITERALS[type(each)], each)
            for each in arguments[count:]
        ]
        given = [
            each.to(list(each.type.lineage())[-1]) if isinstance(each.type, Record) else each
            for each in given
        ]
        bound, name = functools.partial(body, *known), body.__name__.strip("_").replace("_", " ")
        if not (given and isinstance(given[0].type, Record) and not given[0].type.is_native):
            return cast(Value, code.call((body, known), name, bound, None, *given))

        def method(*parameters: Value) -> Any:
            return bound(code.this, *parameters)

        method.__signature__ = inspect.signature(functools.partial(bound, None))  # type: ignore[attr-defined]
        return cast(Value, code.call((body, known), name, method, *given))

    return call


class Variable:
    """A local variable. It lasts as long as the `when`, block or function that it is made in."""

    def __init__(
        self, code: Code, type: Type, initial: Operand = None, name: str = "", *, is_declared: bool = True
    ) -> None:
        self.code, self.type, self.name = code, type, name
        self._body, self._is_discarded = code.writing.bodies[-1], code.writing.discards
        self.assigned: Value | None = None
        """What it holds, for as long as that does not depend on a branch."""
        if is_declared:
            self.assigned = self._place().alike(initial).to(type)
            code.write(Declare(self, self.assigned))
            code.writing.variables.append(self)

    def _place(self) -> Value:
        return Value(self.code, self.type, "variable", detail=self, name=self.name)

    def get(self) -> Value:
        return self.code.add(self._place()) if self.assigned is None else self.assigned.named(self.name)

    def set(self, given: Operand) -> None:
        value = self._place().alike(given).to(self.type)
        self.code.assign(self._place(), value)
        if self.code.writing.bodies[-1] is self._body:
            self.assigned = value
        elif self._is_discarded or not self.code.writing.discards:
            self.assigned = None


@dataclass(frozen=True)
class Column:
    """A field of the record that the code is a method of. In a crowd it is an array of all the members'."""

    code: Code
    field: Field

    @property
    def type(self) -> Type:
        return self.field.type

    def get(self) -> Value:
        return self.code.this[self.field]

    def set(self, given: Operand) -> None:
        self.code.this[self.field] = given

    def derive(self, compute: Callable[[], Operand]) -> None:
        """Set it to a value that is worked out only if the column is ever read."""
        self.code.deriving = self.field
        given = compute()
        self.code.deriving = None
        self.set(given)


class Flags:
    """Numbered flags, packed into as few columns as hold them."""

    def __init__(self, column: Callable[[str, Type], Column], name: str, count: int, bits: int) -> None:
        self.bits = bits
        self.words = [
            column(f"{name} {first // bits}", type_with(min(count - first, bits)))
            for first in range(0, count, bits)
        ]

    def masks(self, numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Yield the index of each word that has some of these flags, and their bits in it."""
        raised = sum(1 << number for number in set(numbers))
        for index in range(len(self.words)):
            if mask := raised >> self.bits * index & (1 << self.bits) - 1:
                yield index, mask

    def has(self, number: int) -> Value:
        return (self.words[number // self.bits].get() & 1 << number % self.bits).differs(0)

    def add(self, number: int) -> None:
        word = self.words[number // self.bits]
        word.derive(lambda: word.get() | 1 << number % self.bits)

    def clear(self) -> None:
        for word in self.words:
            word.set(0)

    def move(self, numbers: Iterable[int], to: "Flags") -> None:
        """Lower those of these flags that are raised here, and raise them in `to`."""
        for index, mask in self.masks(numbers):
            raised, other = self.words[index].get(), to.words[index]
            self.words[index].set(raised & ~mask)
            other.set(other.get() | raised & mask)
