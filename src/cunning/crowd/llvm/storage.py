"""Where values are kept: in a function's variables, in a member's columns, or for the length of one tick."""

import functools
import operator
from typing import TYPE_CHECKING

from ...lowering.form import BITS, BOOL, BYTE
from .values import Operand, Value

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
    """One value for every member. A scratch column has room only for the members being ticked."""

    def __init__(self, code: "Code", type: str, number: int, tag: int, is_scratch: bool) -> None:
        self.code, self.type, self.number, self.tag, self.is_scratch = code, type, number, tag, is_scratch
        self.stored_type = BYTE if type == BOOL else type

    def get(self) -> Value:
        value = self._load()
        return value.differs(0) if self.type == BOOL else value

    def set(self, given: Value) -> None:
        code, value = self.code, given.to(self.stored_type)
        if code.lanes > 1:
            value = code.mask.select(value, self._load())
        code.write(f"store {value}, ptr {self._address()}, {self.access}")
        code.function.loaded[self] = value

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
            value = code.function.loaded[self] = code.compute(type, instruction, is_pure=False)
        return value

    @property
    def access(self) -> str:
        # Giving each column an alias type of its own tells LLVM that no two of them overlap.
        return f"align {BITS[self.stored_type] // 8}, !tbaa !{self.tag}"
