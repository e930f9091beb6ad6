"""What each declared field may hold. The reader, and any tool, works from these."""

import collections.abc
import enum
import types
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Union

from ..expressions import Type


class Shape:
    """The form of one field."""


@dataclass(frozen=True)
class Value(Shape):
    """A literal, or with `dynamic` also an expression marked by `=`."""

    type: Type = Type.OBJECT
    dynamic: bool = True
    optional: bool = False
    choices: tuple[object, ...] = ()
    least: float | None = None
    enumeration: "enum.EnumType | None" = None
    calls_functions: bool = True
    """Whether a Python function is called with `ctx`, and not handed over as it is."""
    counts_true: bool = False
    """Whether `true` is a natural way to write 1."""
    fresh: bool = False
    """Whether lists and mappings written in Python are built anew each time, as an asset's are."""


@dataclass(frozen=True)
class Expression(Shape):
    """Always an expression, with or without `=`."""

    type: Type = Type.OBJECT
    is_guard: bool = False
    keeps_booleans: bool = False


@dataclass(frozen=True)
class Name(Shape):
    """The name of a state, message or the like. A number counts as its text."""


@dataclass(frozen=True)
class Key(Shape):
    """The name of a declared blackboard entry."""


@dataclass(frozen=True)
class Assignments(Shape):
    """Blackboard entries with their new values."""


@dataclass(frozen=True)
class Child(Shape):
    """A node. A step must finish at once."""

    is_step: bool = False


@dataclass(frozen=True)
class Many(Shape):
    """A list; a single item stands for a list of one."""

    item: Shape


@dataclass(frozen=True)
class Part(Shape):
    """A definition that is no node, such as a transition."""

    definition: type
    words: tuple[str, ...] = ()
    """Words that may stand in its place."""


@dataclass(frozen=True)
class Named(Shape):
    """Definitions by name, in order."""

    definition: Callable[[], type]
    """A function, because a state holds states and so is named before it exists."""


@dataclass(frozen=True, eq=False)
class OneOf(Shape):
    """One of several definitions, written as `kind` or `{kind: arguments}`, or a function of the game's."""

    noun: str
    kinds: Mapping[str, type]


@dataclass(frozen=True)
class Raw(Shape):
    """Plain data that its definition checks for itself."""


FIXED = object()
"""Annotates a `Literal` whose value must be written out, and cannot be an expression."""


def shape_of(annotation: Any) -> Shape:
    """Return the shape that a field's or a parameter's annotation stands for."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        if arguments[1] is FIXED:
            return Value(dynamic=False, choices=tuple(filter(None, typing.get_args(arguments[0]))))
        return next((mark for mark in arguments if isinstance(mark, Shape)), None) or shape_of(arguments[0])
    if origin in (Union, types.UnionType):
        return _shape_of_union(arguments)
    if origin is Literal:
        return Value(choices=arguments)
    if origin in (list, tuple, collections.abc.Sequence):
        item = shape_of(arguments[0]) if arguments else None
        return Many(item) if isinstance(item, Child | Part) else Value(Type.LIST)
    if origin is None and isinstance(annotation, type) and annotation is not Any:
        if issubclass(annotation, enum.Enum):
            return Value(enumeration=annotation)
        if hasattr(annotation, "_shape"):
            return typing.cast(Shape, annotation._shape())
        if kind := Type.named(list if annotation is tuple else annotation):
            return Value(kind, optional=kind is Type.OBJECT)
    return Value(optional=True, calls_functions=False)


def _shape_of_union(members: tuple[Any, ...]) -> Shape:
    shapes = [shape_of(member) for member in members if member is not type(None)]
    if len(shapes) == 1:
        return replace(shapes[0], optional=True) if isinstance(shapes[0], Value) else shapes[0]
    calls = all(isinstance(shape, Value) and shape.calls_functions for shape in shapes)
    return Value(optional=True, calls_functions=calls)
