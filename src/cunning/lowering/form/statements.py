"""The statements of the form, and its functions. A bare `Value` is worked out where it stands."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from .types import Record, Type
from .values import Value

if TYPE_CHECKING:
    from .code import Variable


@dataclass(eq=False)
class Declare:
    variable: "Variable"
    value: Value


@dataclass(eq=False)
class Assign:
    place: Value
    """A field or a variable. It is not worked out as a value."""
    value: Value


@dataclass(eq=False)
class When:
    condition: Value
    body: "Body" = field(default_factory=list)
    otherwise: "Body" = field(default_factory=list)
    usually: bool | None = None
    """What the condition nearly always is, if that is known."""


@dataclass(eq=False)
class Cases:
    value: Value
    cases: "list[tuple[int, int, Body]]" = field(default_factory=list)
    """Each runs if the value is in its range. The ranges are disjoint."""


@dataclass(eq=False)
class Block:
    """Code that can be left early, perhaps with a result. A loop repeats until it is left."""

    variable: "Variable | None"
    default: Value | None
    """The result, unless it is left with another."""
    name: str
    is_loop: bool = False
    body: "Body" = field(default_factory=list)


@dataclass(eq=False)
class Leave:
    block: Block
    value: Value | None = None


@dataclass(eq=False)
class Return:
    value: Value | None = None


@dataclass(eq=False)
class Comment:
    text: str


Statement: TypeAlias = Value | Declare | Assign | When | Cases | Block | Leave | Return | Comment
Body: TypeAlias = list[Statement]


@dataclass(eq=False, repr=False)
class Function:
    name: str
    this: Value | None
    """The record that it is a method of."""
    parameters: list[Value] = field(default_factory=list)
    gives: Type | None = None
    body: Body = field(default_factory=list)
    doc: str = ""
    is_public: bool = False
    is_constructor: bool = False
    optional: int = 0
    """How many of the last parameters may be left out, in a language that allows it. They are then 0."""
    comes_last: bool = False
    is_kept_apart: bool = False
    """Whether it is better not inlined, even into its only caller."""

    @property
    def record(self) -> Record | None:
        return self.this.type if self.this is not None and isinstance(self.this.type, Record) else None


@dataclass(eq=False, repr=False)
class Hook:
    """A function that the game supplies. One that it leaves out, or that throws, gives 0, false or none."""

    name: str
    parameters: dict[str, Type]
    gives: Type | None
    doc: str
    is_required: bool = False
    member: str | None = None
    """The property that a language with dynamic objects reads by default, from its last argument."""


def bodies_of(statement: Statement) -> list[Body]:
    if isinstance(statement, When):
        return [statement.body, statement.otherwise]
    if isinstance(statement, Cases):
        return [body for _, _, body in statement.cases]
    return [statement.body] if isinstance(statement, Block) else []


def operands_of(statement: Statement) -> tuple[Value, ...]:
    """Return the values that a statement uses itself, apart from the statements inside it."""
    match statement:
        case Value():
            return statement.operands
        case Assign(place, value):
            return (*place.operands, value)
        case When(value) | Cases(value) | Declare(_, value):
            return (value,)
        case Leave(_, Value() as value) | Return(Value() as value) | Block(_, Value() as value):
            return (value,)
    return ()


def walk(body: Body) -> Iterator[Statement]:
    """Yield each statement, and then those inside it."""
    pending = body[::-1]
    while pending:
        yield (statement := pending.pop())
        for inside in reversed(bodies_of(statement)):
            pending += inside[::-1]
