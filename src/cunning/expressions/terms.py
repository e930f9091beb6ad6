"""The typed tree that a checked expression becomes, and that every back end reads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeAlias


class Type(Enum):
    """What is known about a value before the game runs. `OBJECT` means nothing is."""

    FLOAT = "float"
    INT = "int"
    BOOL = "bool"
    STR = "str"
    LIST = "list"
    OBJECT = "object"
    NONE = "none"

    @property
    def is_number(self) -> bool:
        return self in (Type.FLOAT, Type.INT, Type.BOOL)

    @property
    def noun(self) -> str:
        return _NOUNS[self]

    def accepts(self, other: "Type") -> bool:
        """Tell whether a value of type `other` may be one of this type."""
        return Type.OBJECT in (self, other) or self is other or (self is Type.FLOAT and other is Type.INT)

    @staticmethod
    def of(value: object) -> "Type":
        """Return the type of a literal."""
        if value is None:
            return Type.NONE
        return next((kind for python, kind in _PYTHON_TYPES if isinstance(value, python)), Type.OBJECT)

    @staticmethod
    def named(annotation: object) -> "Type | None":
        """Return the type that a Python class or its name stands for."""
        name = annotation.__name__ if isinstance(annotation, type) else annotation
        return next((kind for kind in Type if kind.value == name and kind is not Type.NONE), None)


_NOUNS = {
    Type.FLOAT: "a number",
    Type.INT: "a whole number",
    Type.BOOL: "true or false",
    Type.STR: "text",
    Type.LIST: "a list",
    Type.OBJECT: "an object",
    Type.NONE: "none",
}
_PYTHON_TYPES = (
    (bool, Type.BOOL),
    (int, Type.INT),
    (float, Type.FLOAT),
    (str, Type.STR),
    (list | tuple, Type.LIST),
)


class Source(Enum):
    """Where a name gets its value."""

    INPUT = "input"
    BLACKBOARD = "blackboard"
    CONTEXT = "context"
    LOCAL = "local"


@dataclass(frozen=True, slots=True)
class Const:
    value: Any

    @property
    def type(self) -> Type:
        return Type.of(self.value)


@dataclass(frozen=True, slots=True)
class Read:
    source: Source
    name: str
    type: Type = Type.OBJECT
    values: tuple[object, ...] = ()


@dataclass(frozen=True, slots=True)
class Apply:
    """An operator (`+`, `and`, `if`, `[]`, `.`, `tuple`...) or a built-in function, by name."""

    operation: str
    operands: "tuple[Term, ...]"
    type: Type


@dataclass(frozen=True, slots=True)
class Compare:
    """A chain such as `0 < x <= 5`, with one operator fewer than operands."""

    operators: tuple[str, ...]
    operands: "tuple[Term, ...]"
    type: Type = Type.BOOL


@dataclass(frozen=True, slots=True)
class Invoke:
    """A call of game code, which gets `ctx` before its operands."""

    function: Callable[..., object]
    operands: "tuple[Term, ...]" = ()
    type: Type = Type.OBJECT
    name: str = ""


Term: TypeAlias = Const | Read | Apply | Compare | Invoke


def is_draw(term: Term) -> bool:
    """Tell whether it is a call of `random`, or of what a story puts in its place."""
    return (term.name if isinstance(term, Invoke) else getattr(term, "operation", "")) == "random"


def walk(term: Term) -> Iterator[Term]:
    """Yield a term and all the terms inside it."""
    pending = [term]
    while pending:
        term = pending.pop()
        yield term
        if not isinstance(term, Const | Read):
            pending.extend(reversed(term.operands))
