"""What an archetype declares beside its root: inputs, blackboard entries and rules."""

import collections
import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Annotated, Any, TypeAlias, get_origin

from ..expressions import Type, did_you_mean
from ..expressions.arithmetic import is_boolean, number
from .definition import Definition, Every, Guard, Problems, Word, Words
from .ignoring import Ignore
from .shapes import Many, Raw, Value, shape_of

_TYPE_NAMES = ("float", "int", "bool", "str", "object", "list")
_SYNONYMS = {
    "number": "float",
    "double": "float",
    "text": "str",
    "any": "object",
    "array": "list",
    "dict": "object",
}

_Bound: TypeAlias = Annotated[float | None, Value(Type.FLOAT, dynamic=False)]
_Plain: TypeAlias = Annotated[Any, Raw()]


@dataclass(frozen=True, kw_only=True)
class Variable(Definition):
    """What an input and a blackboard entry have in common."""

    type: _Plain = None
    """What kind of value it is."""
    min: _Bound = None
    """The least that it can be."""
    max: _Bound = None
    """The most that it can be."""
    values: Annotated[Sequence[Any], Many(Raw())] = ()
    """The only values that it can have."""
    ignore: Ignore = None

    @cached_property
    def _known_type(self) -> Type:
        if self.type is not None:
            if isinstance(self.type, str):
                return Type.named(self.type) or Type.OBJECT
            shape = shape_of(self.type)
            return shape.type if isinstance(shape, Value) else Type.OBJECT
        # A whole number does not make an entry whole: `speed: 3` may later be set to 3.5.
        found = {Type.of(value) for value in self._examples() if value is not None}
        types = {Type.FLOAT if kind is Type.INT else kind for kind in found}
        return types.pop() if len(types) == 1 else Type.OBJECT

    def _examples(self) -> tuple[object, ...]:
        return (*self.values, self.min, self.max)

    def _objection(self, value: Any) -> str | None:
        """Say why a value is not one that this declaration allows."""
        if value is None:
            return None
        if not is_of_type(value, self._known_type):
            return f"must be {self._known_type.noun}, not {value!r}"
        if self.values and value not in self.values:
            known = [str(option) for option in self.values]
            return f'cannot be "{value}"' + did_you_mean(value, known, f"its values are {', '.join(known)}")
        if self._known_type.is_number:
            if self.min is not None and not value >= self.min:
                return f"must be at least {self.min}, not {value}"
            if self.max is not None and not value <= self.max:
                return f"must be at most {self.max}, not {value}"
        return None

    def _problems(self) -> Problems:
        if not (self.type in (None, *_TYPE_NAMES) or isinstance(self.type, type) or get_origin(self.type)):
            likely = _SYNONYMS.get(str(self.type), self.type)
            hint = did_you_mean(likely, _TYPE_NAMES, f"the types are {', '.join(_TYPE_NAMES)}")
            yield "type", f'no type "{self.type}"{hint}'
        elif (self.min, self.max) != (None, None) and not self._known_type.is_number:
            yield None, "min and max are for numbers"
        elif (self.min or 0) > (self.max or 0) and None not in (self.min, self.max):
            yield "min", f"min ({self.min}) is above max ({self.max})"
        else:
            yield from (("values", f"a value {why}") for why in map(self._objection, self.values) if why)


def is_of_type(value: Any, wanted: Type) -> bool:
    if wanted is Type.OBJECT:
        return True
    if wanted is Type.BOOL or is_boolean(value):
        return wanted is Type.BOOL and is_boolean(value)
    if not wanted.is_number:
        return Type.of(value) is wanted
    try:
        return (math.isfinite(number(value)) and value % 1 == 0) or wanted is Type.FLOAT
    except TypeError:
        return False


@dataclass(frozen=True)
class Input(Variable):
    """Something a brain reads from its agent. `every` caches a costly one."""

    type: _Plain = None
    _: KW_ONLY
    every: Every = None
    """Read it only this often; by default whenever it is needed."""


@dataclass(frozen=True)
class Entry(Variable):
    """A blackboard entry, with the default that each brain gets its own copy of."""

    default: _Plain = None
    """The value that each brain begins with."""

    def _examples(self) -> tuple[object, ...]:
        return (*super()._examples(), self.default)

    def _problems(self) -> Problems:
        problems = list(super()._problems())
        yield from problems
        if not problems and (why := self._objection(self.default)):
            yield "default", f"the default {why}"


@dataclass(frozen=True, kw_only=True)
class Rule(Definition):
    """A promise about a character, which `cunning check` verifies. It changes no decision."""

    name: Word | None = None
    """What it promises, in words."""
    from_: Words = ()
    """The states that it is about; by default all."""
    on: Word | None = None
    """The message that arrives."""
    when: Guard = None
    """An expression that holds meanwhile."""
    reaches: Word | None = None
    """The state that the machine must then be in."""
    never: Words = ()
    """States that must not all be active together."""
    ignore: Ignore = None


def own_copy(default: Any) -> Any:
    """Copy the containers in a default, but never the game's objects inside them."""
    if isinstance(default, dict):
        copied = default.copy()
        copied.update((key, own_copy(value)) for key, value in default.items())
        return copied
    if type(default) in (list, tuple):
        return type(default)(map(own_copy, default))
    if isinstance(default, list | set | bytearray | collections.deque):
        return default.copy()
    return default


def is_declaration(value: object) -> bool:
    """Tell `{default: 3, max: 6}` from a default that happens to be a mapping."""
    if not isinstance(value, Mapping) or not value:
        return False
    others = {str(key).casefold() for key in value} - {"type", "min", "max", "values"}
    return not others or any(sorted(key) == sorted("default") for key in others)
