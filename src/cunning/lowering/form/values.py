"""Values in the code being written. Each is worked out once, where it stands in its function."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from ...expressions.arithmetic import divide
from .types import BITS, BOOL, FLOAT, Field, Record, Type

if TYPE_CHECKING:
    from .code import Code

Operand: TypeAlias = "Value | float | str | None"
Key: TypeAlias = "str | Field | tuple[str | Field, Operand]"
"""A field, or an array and an index."""

_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(eq=False, repr=False, slots=True)
class Value:
    """Its operators add to the code. Floats follow IEEE 754 strictly, and `&` and `|` never stop short."""

    code: "Code"
    type: Type
    operation: str
    operands: "tuple[Value, ...]" = ()
    detail: Any = None
    """The field, variable, function or hook that it is about, or the text or list that it stands for."""
    constant: Any = None
    has_effect: bool = False
    name: str = ""
    """What to call it, if source code needs a variable for it."""

    def __bool__(self) -> bool:
        raise TypeError("this value is known only when the code runs; use code.when")

    def named(self, name: str) -> "Value":
        self.name = self.name or name
        return self

    def alike(self, other: Operand) -> "Value":
        return other if isinstance(other, Value) else self.code.constant(self.type, other)

    def _with(self, symbol: str, other: Operand, gives: Type | None = None) -> "Value":
        other = self.alike(other)
        if self.constant is not None and other.constant is not None and symbol in _FOLDS:
            return self.code.constant(gives or self.type, _FOLDS[symbol](self.constant, other.constant))
        return self.code.compute(gives or self.type, symbol, self, other)

    def __add__(self, other: Operand) -> "Value":
        return self._with("+", other)

    def __sub__(self, other: Operand) -> "Value":
        return self._with("-", other)

    def __mul__(self, other: Operand) -> "Value":
        return self._with("*", other)

    def __truediv__(self, other: Operand) -> "Value":
        return self._with("/", other)

    def __neg__(self) -> "Value":
        return self.apply("negate") if self.constant is None else self.alike(-self.constant)

    def __lshift__(self, other: Operand) -> "Value":
        return self._with("<<", other)

    def __rshift__(self, other: Operand) -> "Value":
        return self._with(">>", other)

    def __xor__(self, other: Operand) -> "Value":
        return self._with("^", other)

    def __and__(self, other: Operand) -> "Value":
        return self._logical("&", self.alike(other), decisive=False)

    def __or__(self, other: Operand) -> "Value":
        return self._logical("|", self.alike(other), decisive=True)

    def _logical(self, symbol: str, other: "Value", *, decisive: bool) -> "Value":
        for known, rest in ((self, other), (other, self)):
            if self.type == BOOL and known.constant is not None:
                return known if known.constant == decisive else rest
        return self._with(symbol, other)

    def __invert__(self) -> "Value":
        if self.constant is not None:
            return self.alike(not self.constant)
        return self.operands[0] if self.operation == "not" else self.code.compute(BOOL, "not", self)

    def equals(self, other: Operand) -> "Value":
        return self._with("==", other, BOOL)

    def differs(self, other: Operand) -> "Value":
        return ~self.equals(other)

    def __lt__(self, other: Operand) -> "Value":
        return self._with("<", other, BOOL)

    def __le__(self, other: Operand) -> "Value":
        return self._with("<=", other, BOOL)

    def __gt__(self, other: Operand) -> "Value":
        return self._with(">", other, BOOL)

    def __ge__(self, other: Operand) -> "Value":
        return self._with(">=", other, BOOL)

    def is_between(self, low: int, high: int) -> "Value":
        if low == high:
            return self.equals(low)
        if self.constant is not None or self.code.lanes == 1:
            return (self >= low) & (self <= high)
        # Whole types in vectors have no sign.
        return self - low <= high - low

    def select(self, then: Operand, otherwise: Operand, type: Type = FLOAT) -> "Value":
        """Choose by this truth value. `type` is that of two plain numbers."""
        type = next((each.type for each in (then, otherwise) if isinstance(each, Value)), type)
        first, second = (
            v if isinstance(v, Value) else self.code.constant(type, v) for v in (then, otherwise)
        )
        if self.constant is not None:
            return first if self.constant else second
        return self.code.compute(type, "select", self, first, second)

    def to(self, type: Type) -> "Value":
        """Convert a number that fits the other type, or a reference between a record and its base."""
        if type is self.type or (type == self.type and not (_is_public(type) or _is_public(self.type))):
            return self
        if self.constant is not None and type in BITS:
            return self.code.constant(type, self.constant)
        return self.code.compute(type, "convert", self)

    def apply(self, primitive: str, *others: Operand, gives: Type = FLOAT) -> "Value":
        """Use one of the emitters' primitives that changes nothing, such as a function of the C library."""
        return self.code.compute(gives, primitive, self, *map(self.alike, others))

    def __getitem__(self, key: Key) -> "Value":
        place = self._place(key)
        self.code.note_read(place.detail)
        return self.code.add(place)

    def __setitem__(self, key: Key, given: Operand) -> None:
        self.code.assign(self._place(key), given)

    def _place(self, key: Key) -> "Value":
        assert isinstance(self.type, Record)
        name, *index = key if isinstance(key, tuple) else (key,)
        field = name if isinstance(name, Field) else self.type[name]
        at = (each if isinstance(each, Value) else self.code.constant("i32", each) for each in index)
        return Value(self.code, field.type, "field", (self, *at), field)


def _is_public(type: Type) -> bool:
    return bool(getattr(type, "doc", ""))
