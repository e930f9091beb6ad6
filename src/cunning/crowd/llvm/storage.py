"""Where values are kept: in a function's variables, in a member's columns, or for the length of one tick."""

import functools
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from .values import BITS, BOOL, BYTE, LONG, Operand, Value, type_with

if TYPE_CHECKING:
    from .code import Code


class Variable:
    """A local variable. It lasts as long as the `when`, block or function that it is made in."""

    def __init__(self, code: "Code", type: str, initial: Operand = 0) -> None:
        self.code = code
        self.type = type
        self.address = code.allocate(type)
        self.depth = len(code.function.conditions)
        self.assigned: Value | None = None
        """What it holds, for as long as that does not depend on a branch."""
        self.set(initial)

    def get(self) -> Value:
        return self.assigned if self.assigned is not None else self._load()

    def _load(self) -> Value:
        instruction = f"load {self.code.wide(self.type)}, ptr {self.address}"
        return self.code.compute(self.type, instruction, is_pure=False)

    def set(self, given: Operand) -> None:
        code = self.code
        value = given if isinstance(given, Value) else code.constant(self.type, given)
        conditions = code.function.conditions[self.depth :]
        self.assigned = None if conditions else value
        if code.lanes > 1 and conditions:
            # A lane that has left a block around the variable never reads it, so the conditions are enough.
            tests = [condition for condition in conditions if condition is not None]
            is_set = functools.reduce(operator.and_, tests) if len(tests) == len(conditions) else code.mask
            value = is_set.select(value, self._load())
        code.write(f"store {value}, ptr {self.address}")

    def vary(self) -> "Variable":
        """Say that a loop will change it after reading it."""
        self.assigned = None
        return self


class Column:
    """One value for every member. A column that nothing reads is neither written nor allocated."""

    def __init__(self, code: "Code", name: str, type: str, *, is_scratch: bool) -> None:
        self.code = code
        self.name = name
        self.type = type
        self.stored_type = BYTE if type == BOOL else type
        self.is_scratch = is_scratch
        """A scratch column has room only for the members being ticked, and begins each tick at 0."""
        self.number = sum(column.is_scratch == is_scratch for column in code.columns.values())
        self.tag = len(code.columns) + code.FIRST_TAG
        self.is_read = False
        self.most: int | None = None
        """For one that `Crowd.active` uses as an index: the most that it can hold."""
        self.sources: set[Column] = set()
        """The columns that are read only to write this one."""

    def get(self) -> Value:
        if self.code.owner is None:
            self.is_read = True
        else:
            self.code.owner.sources.add(self)
        value = self._load()
        return value.differs(0) if self.type == BOOL else value

    def set(self, given: Operand) -> None:
        self.derive(lambda: given)

    def derive(self, compute: Callable[[], Operand]) -> None:
        """Set it to a value that is worked out only if the column is ever read."""
        code, type = self.code, self.stored_type
        code.owner = None if self.is_read else self
        given = compute()
        value = given.to(type) if isinstance(given, Value) else code.constant(type, given)
        if code.lanes > 1:
            value = code.mask.select(value, self._load())
        code.write(f"store {value}, ptr {self._address()}, {self.access}")
        code.function.loaded[self] = value
        code.owner = None

    def _address(self) -> str:
        if self.is_scratch:
            return self.code.assign(f"getelementptr i64, ptr %scratch, i64 {self.number * self.code.lanes}")
        start = self.code.from_table("ptr", self.code.FIRST_COLUMN + self.number)
        return self.code.assign(f"getelementptr inbounds {self.stored_type}, ptr {start}, i64 %first")

    def _load(self) -> Value:
        code, type = self.code, self.stored_type
        value = code.function.loaded.get(self)
        if value is None:
            instruction = f"load {code.wide(type)}, ptr {self._address()}, {self.access}"
            value = code.compute(type, instruction, is_pure=False)
            if code.owner is None:
                code.function.loaded[self] = value
        return value

    @property
    def access(self) -> str:
        # Giving each column an alias type of its own tells LLVM that no two of them overlap.
        return f"align {BITS[self.stored_type] // 8}, !tbaa !{self.tag}"


class Flags:
    """Numbered flags, packed into as few columns as hold them."""

    def __init__(self, code: "Code", name: str, count: int, *, is_scratch: bool = False) -> None:
        self.words = [
            code.column(f"{name} {first // 64}", type_with(min(count - first, 64)), is_scratch=is_scratch)
            for first in range(0, count, BITS[LONG])
        ]

    def masks(self, numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Yield the index of each word that has some of these flags, and their bits in it."""
        bits = sum(1 << number for number in set(numbers))
        for index in range(len(self.words)):
            if mask := bits >> 64 * index & (1 << 64) - 1:
                yield index, mask

    def has(self, number: int) -> Value:
        return (self.words[number // 64].get() & 1 << number % 64).differs(0)

    def add(self, number: int) -> None:
        word = self.words[number // 64]
        word.derive(lambda: word.get() | 1 << number % 64)

    def clear(self) -> None:
        for word in self.words:
            word.set(0)

    def move(self, numbers: Iterable[int], to: "Flags") -> None:
        """Lower those of these flags that are raised here, and raise them in `to`."""
        for index, mask in self.masks(numbers):
            raised, other = self.words[index].get(), to.words[index]
            self.words[index].set(raised & ~mask)
            other.set(other.get() | raised & mask)
