"""Writes structured code for one member, which becomes LLVM IR of either of two kinds.

With one lane, `when` is a branch. With several, each value is a vector, `when` narrows a mask of the lanes
that take part, and only a costly body is jumped over when none does. No text of an asset enters the IR.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from ...lowering.form import BITS, BOOL, FLOAT
from .storage import Column, Variable
from .values import Operand, Value, literal

Item = TypeVar("Item")

COST_OF_A_JUMP = 120
"""A body of up to so many instructions is cheaper to run for no lane than to risk a mispredicted jump."""
SHARED_PARAMETERS = "ptr %table, ptr %scratch, i64 %first"


@dataclass
class Function:
    """A function that is being written, and the blocks that are open in it."""

    mask: Value
    lines: list[str] = field(default_factory=list)
    allocations: list[str] = field(default_factory=list)
    conditions: list[Value | None] = field(default_factory=list)
    """That of each `when` around this place, and nothing for each block."""
    blocks: "list[Block]" = field(default_factory=list)
    cost: int = 0
    """About how many instructions it runs, so far."""
    computed: dict[str, str] = field(default_factory=dict)
    """The instructions whose results are at hand here. LLVM takes long to find those that are repeated."""
    loaded: dict[Column, Value] = field(default_factory=dict)

    def snapshot(self) -> tuple[int, dict[Column, Value]]:
        return len(self.computed), dict(self.loaded)

    def forget_since(self, snapshot: tuple[int, dict[Column, Value]]) -> None:
        """Keep only what holds whether or not the code since then has run."""
        count, loaded = snapshot
        while len(self.computed) > count:
            self.computed.popitem()
        self.loaded = {column: value for column, value in loaded.items() if self.loaded.get(column) is value}


class Block:
    """Code that can be left early, perhaps with a result."""

    def __init__(self, code: "Code", result: Variable | None) -> None:
        self.code = code
        self.exits = 0
        self.end = code.label()
        self.gone = Variable(code, BOOL) if code.lanes > 1 else None
        self.result = result

    def leave(self, result: "Operand | None" = None) -> None:
        code = self.code
        if self.result is not None and result is not None:
            self.result.set(result)
        self.exits += 1
        if self.gone is None:
            code.write(f"br label %{self.end}\n{code.label()}:")
        else:
            self.gone.set(True)
            code.function.mask = code.constant(BOOL, False)


class Code:
    """One module of IR. Every function in it gets the table of arrays, and the first member of its lanes."""

    FIRST_COLUMN = 8
    """The entries of the table before this one are what all members share."""
    FIRST_TAG = 2

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.columns: list[Column] = []
        self.function = Function(self.constant(BOOL, True))
        self.preamble: dict[str, None] = {}
        """Declarations and ready-written functions, each once."""
        self._finished: list[str] = []
        self._known: dict[Hashable, tuple[str, str | None]] = {}
        self._callers: Counter[str] = Counter()
        self._numbers = itertools.count()

    @property
    def mask(self) -> Value:
        return self.function.mask

    def wide(self, type: str) -> str:
        return type if self.lanes == 1 else f"<{self.lanes} x {type}>"

    def constant(self, type: str, number: float) -> Value:
        text = literal(type, number)
        return Value(self, type, text if self.lanes == 1 else f"splat ({type} {text})", number)

    def label(self) -> str:
        return f"b{next(self._numbers)}"

    def write(self, instruction: str) -> None:
        self.function.lines.append(instruction)
        self.function.cost += 1

    def assign(self, instruction: str, *, is_pure: bool = True) -> str:
        name = self.function.computed.get(instruction)
        if name is None:
            name = f"%v{next(self._numbers)}"
            self.write(f"{name} = {instruction}")
            if is_pure:
                self.function.computed[instruction] = name
        return name

    def compute(self, type: str, instruction: str, *, is_pure: bool = True) -> Value:
        return Value(self, type, self.assign(instruction, is_pure=is_pure))

    def insist_on_a_jump(self) -> None:
        """Keep what is being written from running when no lane takes part."""
        self.function.cost += COST_OF_A_JUMP + 1

    def allocate(self, type: str) -> str:
        name = f"%v{next(self._numbers)}"
        self.function.allocations.append(f"{name} = alloca {self.wide(type)}")
        return name

    def column(self, type: str, number: int, is_scratch: bool) -> Column:
        self.columns.append(Column(self, type, number, len(self.columns) + self.FIRST_TAG, is_scratch))
        return self.columns[-1]

    def from_table(self, type: str, index: int) -> str:
        address = self.assign(f"getelementptr i64, ptr %table, i64 {index}")
        return self.assign(f"load {type}, ptr {address}, !invariant.load !0")

    def spread(self, type: str, scalar: str) -> Value:
        """Give every lane the same value."""
        if self.lanes == 1:
            return Value(self, type, scalar)
        one = self.compute(type, f"insertelement {self.wide(type)} poison, {type} {scalar}, i64 0")
        return self.compute(type, f"shufflevector {one}, {one}, {self.wide('i32')} zeroinitializer")

    def intrinsic(self, gives: str, name: str, *operands: Value) -> Value:
        types = [gives] if gives == operands[0].type else [gives, operands[0].type]
        prefix = "" if self.lanes == 1 else f"v{self.lanes}"
        suffix = ".".join(f"{prefix}{'f' if type == FLOAT else 'i'}{BITS[type]}" for type in types)
        callee = f"{self.wide(gives)} @llvm.{name}.{suffix}"
        self.preamble[f"declare {callee}({', '.join(self.wide(each.type) for each in operands)})"] = None
        return self.compute(gives, f"call {callee}({', '.join(map(str, operands))})")

    def lane_bits(self) -> str:
        """Return an `i64` with a bit for each lane that takes part."""
        if self.lanes == 1:
            return "1"
        bits = self.assign(f"bitcast {self.mask} to i{self.lanes}")
        return bits if self.lanes == 64 else self.assign(f"zext i{self.lanes} {bits} to i64")

    @contextmanager
    def _region(self, condition: Value | None = None) -> Iterator[None]:
        """Afterward, all the lanes go on that came in and have not left a block around it."""
        function = self.function
        mask, exits = function.mask, [block.exits for block in function.blocks]
        function.conditions.append(condition)
        yield
        function.conditions.pop()
        for block, before in zip(function.blocks, exits, strict=True):
            if block.gone is not None and block.exits > before:
                mask &= ~block.gone.get()
        function.mask = mask

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        function = self.function
        if condition.constant is not None and not condition.constant:
            with self._discarded():
                yield
            return
        with self._region(condition):
            if self.lanes > 1:
                function.mask &= condition
            test = condition.text if self.lanes == 1 else self.assign(f"icmp ne i64 {self.lane_bits()}, 0")
            first, cost, snapshot = len(function.lines), function.cost, function.snapshot()
            self.write("")
            yield
            if self.lanes == 1 or function.cost - cost > COST_OF_A_JUMP:
                body, end = self.label(), self.label()
                function.lines[first] = f"br i1 {test}, label %{body}, label %{end}\n{body}:"
                self.write(f"br label %{end}\n{end}:")
                function.forget_since(snapshot)
                function.cost = cost + COST_OF_A_JUMP // 8

    @contextmanager
    def _discarded(self) -> Iterator[None]:
        function = self.function
        first, cost, snapshot = len(function.lines), function.cost, function.snapshot()
        with self._region():
            yield
            function.forget_since(snapshot)
            function.cost, function.lines[first:] = cost, []

    def cases(self, value: Value, ranges: Iterable[tuple[Item, int, int]]) -> Iterator[Item]:
        """Yield each item while writing what happens if the value is in its range. Ranges are disjoint."""
        ranges = list(ranges)
        if self.lanes > 1 or len(ranges) < 2:
            for item, low, high in ranges:
                with self.when(value.is_between(low, high)):
                    yield item
            return
        labels, end = [self.label() for _ in ranges], self.label()
        jumps = [
            f"{value.alike(number)}, label %{label}"
            for label, (_, low, high) in zip(labels, ranges, strict=True)
            for number in range(low, high + 1)
        ]
        self.write(f"switch {value}, label %{end} [{' '.join(jumps)}]")
        for label, (item, _, _) in zip(labels, ranges, strict=True):
            self.write(f"{label}:")
            snapshot = self.function.snapshot()
            with self._region():
                yield item
            self.function.forget_since(snapshot)
            self.write(f"br label %{end}")
        self.write(f"{end}:")

    @contextmanager
    def block(self, type: str | None = None, default: Operand = 0) -> Iterator[Block]:
        block = Block(self, None if type is None else Variable(self, type, default))
        snapshot = self.function.snapshot()
        with self._region():
            self.function.blocks.append(block)
            yield block
            self.function.blocks.pop()
            if self.lanes == 1:
                self.write(f"br label %{block.end}\n{block.end}:")
                self.function.forget_since(snapshot)

    @contextmanager
    def loop(self) -> Iterator[Block]:
        """Repeat until every lane has left."""
        with self.block() as block:
            top, after, going = self.label(), self.label(), Variable(self, BOOL, self.mask).vary()
            if block.gone is not None:
                block.gone.vary()
            self.write(f"br label %{top}\n{top}:")
            self.function.mask = going.get()
            self.function.loaded = {}
            self.insist_on_a_jump()
            yield block
            going.set(self.mask)
            again = self.assign(f"icmp ne i64 {self.lane_bits()}, 0")
            self.write(f"br i1 {again}, label %{top}, label %{after}\n{after}:")

    def define(self, key: Hashable, body: Callable[..., Value | None], *types: str) -> tuple[str, str | None]:
        """Write a function, once for each key, and return its name and type. If it recurs, it has none."""
        if key not in self._known:
            name, outer = f"@f{next(self._numbers)}", self.function
            self._known[key] = name, None
            given = [Value(self, type, f"%p{index}") for index, type in enumerate((BOOL, *types))]
            function = self.function = Function(given[0] if self.lanes > 1 else self.constant(BOOL, True))
            result = body(*given[1:])
            self.function, self._known[key] = outer, (name, None if result is None else result.type)
            gives = "void" if result is None else self.wide(result.type)
            parameters = ", ".join([SHARED_PARAMETERS, *map(str, given)])
            head = f"define internal fastcc {gives} {name}({parameters}) #{name[2:]} {{"
            tail = f"ret {'void' if result is None else result}\n}}"
            self._finished += [head, *function.allocations, *function.lines, tail]
        return self._known[key]

    def call(self, key: Hashable, body: Callable[..., Value | None], *arguments: Value) -> Value:
        """Do what `body` writes by way of a function, so that doing it in many places takes no more code."""
        name, type = self.define(key, body, *(argument.type for argument in arguments))
        self.insist_on_a_jump()
        self.function.loaded = {}
        self._callers[name] += 1
        call = f"{name}({', '.join([SHARED_PARAMETERS, *map(str, (self.mask, *arguments))])})"
        if type is not None:
            return self.compute(type, f"call fastcc {self.wide(type)} {call}", is_pure=False)
        self.write(f"call fastcc void {call}")
        return self.mask

    def keep_apart(self, key: Hashable) -> None:
        """Leave a function as it is even if it has only one caller."""
        self._callers[self._known[key][0]] += 1

    def text(self) -> str:
        tags = ["!0 = !{}", '!1 = !{!"columns"}']
        for column in self.columns:
            kind = f'!{{!"{column.tag}", !1, i64 0}}'
            tags.append(f"!{column.tag} = !{{{kind}, {kind}, i64 0}}")
        attributes = [
            f"attributes #{name[2:]} = {{ nounwind {'alwaysinline' if self._callers[name] < 2 else ''} }}"
            for name, _ in self._known.values()
        ]
        return "\n".join([*self.preamble, *self._finished, *attributes, *tags])
