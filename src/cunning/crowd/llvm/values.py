"""Values in the code being written. Each stands for one number, or for one number in every lane."""

import struct
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from ...lowering.form import BITS, BOOL, FLOAT

if TYPE_CHECKING:
    from .code import Code

Operand: TypeAlias = "Value | float"


def literal(type: str, number: float) -> str:
    if type == FLOAT:
        return f"0x{struct.pack('>d', number).hex()}"
    half = 1 << BITS[type] - 1
    return str(int(number) if type == BOOL else (int(number) + half) % (2 * half) - half)


@dataclass(frozen=True, eq=False, slots=True)
class Value:
    """Its operators write instructions. Whole types have no sign, and floats follow IEEE 754 strictly."""

    code: "Code"
    type: str
    text: str
    constant: float | None = None

    def __str__(self) -> str:
        return f"{self.code.wide(self.type)} {self.text}"

    def __bool__(self) -> bool:
        raise TypeError("this value is known only when the crowd runs; use code.when")

    def alike(self, other: Operand) -> "Value":
        return other if isinstance(other, Value) else self.code.constant(self.type, other)

    def operate(self, operation: str, other: Operand, gives: str | None = None) -> "Value":
        return self.code.compute(gives or self.type, f"{operation} {self}, {self.alike(other).text}")

    def __add__(self, other: Operand) -> "Value":
        return self.operate("fadd" if self.type == FLOAT else "add", other)

    def __sub__(self, other: Operand) -> "Value":
        return self.operate("fsub" if self.type == FLOAT else "sub", other)

    def __mul__(self, other: Operand) -> "Value":
        return self.operate("fmul" if self.type == FLOAT else "mul", other)

    def __truediv__(self, other: Operand) -> "Value":
        return self.operate("fdiv", other)

    def __neg__(self) -> "Value":
        return self.code.compute(FLOAT, f"fneg {self}")

    def __lshift__(self, other: Operand) -> "Value":
        return self.operate("shl", other)

    def __rshift__(self, other: Operand) -> "Value":
        return self.operate("lshr", other)

    def __xor__(self, other: Operand) -> "Value":
        return self.operate("xor", other)

    def __and__(self, other: Operand) -> "Value":
        return self._logical("and", self.alike(other), decisive=False)

    def __or__(self, other: Operand) -> "Value":
        return self._logical("or", self.alike(other), decisive=True)

    def _logical(self, operation: str, other: "Value", *, decisive: bool) -> "Value":
        for known, rest in ((self, other), (other, self)):
            if self.type == BOOL and known.constant is not None:
                return known if known.constant == decisive else rest
        return self.operate(operation, other)

    def __invert__(self) -> "Value":
        return self ^ True if self.constant is None else self.alike(not self.constant)

    def equals(self, other: Operand) -> "Value":
        other = self.alike(other)
        if self.constant is not None and other.constant is not None:
            return self.code.constant(BOOL, self.constant == other.constant)
        return self._compare("eq", other)

    def differs(self, other: Operand) -> "Value":
        return ~self.equals(other)

    def __lt__(self, other: Operand) -> "Value":
        return self._compare("lt", other)

    def __le__(self, other: Operand) -> "Value":
        return self._compare("le", other)

    def __gt__(self, other: Operand) -> "Value":
        return self._compare("gt", other)

    def __ge__(self, other: Operand) -> "Value":
        return self._compare("ge", other)

    def _compare(self, relation: str, other: Operand) -> "Value":
        if self.type == FLOAT:
            return self.operate(f"fcmp o{relation}", other, BOOL)
        return self.operate(f"icmp {'' if relation == 'eq' else 'u'}{relation}", other, BOOL)

    def is_between(self, low: int, high: int) -> "Value":
        return self.equals(low) if low == high else self - low <= high - low

    def select(self, then: Operand, otherwise: Operand, type: str = FLOAT) -> "Value":
        """Choose by this truth value. `type` is that of two plain numbers."""
        model = next((v for v in (then, otherwise) if isinstance(v, Value)), self.code.constant(type, 0))
        then, otherwise = model.alike(then), model.alike(otherwise)
        if self.constant is not None:
            return then if self.constant else otherwise
        return self.code.compute(model.type, f"select {self}, {then}, {otherwise}")

    def to(self, type: str) -> "Value":
        """Widen or narrow a whole number, or make a float of it."""
        if type == self.type:
            return self
        if self.constant is not None:
            return self.code.constant(type, self.constant)
        resize = "zext" if BITS[type] > BITS[self.type] else "trunc"
        return self.convert("uitofp" if type == FLOAT else resize, type)

    def convert(self, operation: str, type: str) -> "Value":
        return self.code.compute(type, f"{operation} {self} to {self.code.wide(type)}")

    def apply(self, intrinsic: str, *others: Operand) -> "Value":
        """Call one of LLVM's own functions of floats."""
        return self.code.intrinsic(FLOAT, intrinsic, self, *map(self.alike, others))
