"""The base of every definition, and the field types that definitions share."""

import collections.abc
import dataclasses
import functools
import re
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import KW_ONLY, MISSING, dataclass, field
from typing import Annotated, Any, ClassVar, NamedTuple, TypeAlias

from ..expressions import Const, Expr, Term, Type
from .faults import Place
from .shapes import Child, Expression, Key, Many, Name, Part, Shape, Value, shape_of

Problems: TypeAlias = Iterator[tuple[str | Place | None, str]]
"""Faults that a definition finds in itself: the field or place at fault, if any, and the sentence."""


class Field(NamedTuple):
    """An argument of a definition or of a game's action."""

    name: str
    shape: Shape
    required: bool
    default: Any = None
    positional: bool = False
    stored_name: str = ""

    @property
    def word(self) -> str:
        """Its key in an asset, where `else_` is `else`. Node ids and digests in saves use it too."""
        return self.stored_name or self.name.removesuffix("_")


class Definition:
    """Anything an archetype is made of. An archetype keeps its own checked copy of each."""

    _place: Place = Place("")
    _field_places: Mapping[str, Place] = {}

    @classmethod
    def _shape(cls) -> Shape:
        return Part(cls)

    def _problems(self) -> Problems:
        return iter(())

    def _place_of(self, name: str | Place | None) -> Place:
        return name if isinstance(name, Place) else self._field_places.get(name or "", self._place)


class Identified(Definition):
    """A node, state or behavior. Those of an archetype know their `id` and `path`."""

    id: str = ""
    path: str = ""


class Node(Identified):
    """Anything that starts, updates and stops: an action, a machine, a utility selector, a tree node."""

    _waits: ClassVar[bool] = False
    """Whether it is meant to take time, which makes it a fault in `enter` or `exit`."""
    _interrupts: ClassVar[bool] = False
    """Whether it may stop a child that is still running, so that a state inside is no dead end."""

    @classmethod
    def _shape(cls) -> Shape:
        return Child()

    def __iter__(self) -> Generator["Node", Any, Any]:
        """Let `yield from some_action()` mean the same as `yield some_action()`."""
        return (yield self)


@dataclass(frozen=True, repr=False)
class Checked(Expr):
    """An expression that has been checked, or a list or mapping that is built anew each time."""

    term: Term = field(default=Const(None), compare=False)


def term_of(value: object) -> Term:
    """Return the term for the value of a field, literal or not."""
    return value.term if isinstance(value, Checked) else Const(value)


Function: TypeAlias = Callable[[Any], object]
NodeLike: TypeAlias = Node | Callable[..., object] | collections.abc.Sequence["NodeLike"]
Guard: TypeAlias = Annotated[str | bool | Expr | Function | None, Expression(is_guard=True)]
Lock: TypeAlias = Annotated[str | bool | Expr | Function, Expression(is_guard=True, keeps_booleans=True)]
Number: TypeAlias = Annotated[float | Expr | Function, Value(Type.FLOAT)]
Amount: TypeAlias = Annotated[float | Expr | Function, Value(Type.FLOAT, least=0)]
Count: TypeAlias = Annotated[int | Expr | Function, Value(Type.INT, least=0)]
Data: TypeAlias = Annotated[object, Value(optional=True, fresh=True)]
Flag: TypeAlias = Annotated[bool, Value(Type.BOOL, dynamic=False)]
Word: TypeAlias = Annotated[str, Name()]
Words: TypeAlias = Annotated[str | collections.abc.Sequence[str], Many(Name())]
BlackboardKey: TypeAlias = Annotated[str, Key()]
"""Annotates an argument of an action that names a blackboard entry, so that the name is checked at load."""
OneNode: TypeAlias = Annotated[NodeLike, Child()]
Nodes: TypeAlias = Annotated[collections.abc.Sequence[NodeLike], Many(Child())]
Steps: TypeAlias = Annotated[NodeLike, Many(Child(is_step=True))]


@dataclass(frozen=True)
class BuiltIn(Node):
    """A node of the library's own. Its `name`, if given, takes the place of child indices in its `id`."""

    _: KW_ONLY
    name: Word | None = None
    """A name for this node, which takes the place of its position in logs, errors and saves."""


@dataclass(frozen=True)
class Rate(Definition):
    """How often something is due: every so many `ticks`, or `seconds` of game time."""

    _: KW_ONLY
    ticks: Annotated[int | Expr | Function | None, Value(Type.INT, least=1)] = None
    """Due once in so many ticks."""
    seconds: Annotated[float | Expr | Function | None, Value(Type.FLOAT, least=1e-6)] = None
    """Due once in so many seconds of game time."""

    def _problems(self) -> Problems:
        if (self.ticks is None) == (self.seconds is None):
            yield None, "write either {ticks: 10} or {seconds: 0.2}"


Every: TypeAlias = Annotated[Rate | Mapping[str, Any] | None, Part(Rate)]


def fields_of(definition: type) -> dict[str, Field]:
    """Return a definition's declared fields, by their keys in an asset."""
    return _declared_fields(definition)


@functools.cache
def _declared_fields(definition: type) -> dict[str, Field]:
    fields = []
    for f in dataclasses.fields(definition):
        stored = f.metadata.get("stored_name", "")
        fields.append(Field(f.name, shape_of(f.type), f.default is MISSING, f.default, not f.kw_only, stored))
    return {declared.word: declared for declared in sorted(fields, key=lambda f: not f.positional)}


def stored_name(kind: type) -> str:
    """Return the name by which assets, saves and recordings know a class.

    A class that is renamed keeps its old name in `_stored_name`, and a field in
    `field(metadata={"stored_name": ...})`.
    """
    return str(vars(kind).get("_stored_name", kind.__name__))


def word_of(kind: type) -> str:
    """Return the word that an asset uses for a class: `MoveTo` is `move_to`."""
    return snake_case(stored_name(kind))


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def assign(definition: Definition, **values: object) -> None:
    """Fill in a frozen definition while its archetype is still being built."""
    vars(definition).update(values)
