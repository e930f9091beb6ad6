"""A story's values as compiled code holds them."""

import enum
import math
import numbers
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from ...expressions.arithmetic import is_boolean
from ...expressions.identity import key_of
from ...lowering.form import ANY, BOOL, LIST, TEXT, Type
from ...runtime import Message
from ...scenarios.things import label_of
from ..driver import MOST_THINGS
from ..notation import CompiledMessage

MESSAGE_FIELDS = [each.name for each in fields(Message) if each.init]


class UnplayableError(Exception):
    """The story needs something that compiled code does not have."""


@dataclass(frozen=True)
class Handle:
    """Compiled code's reference to a thing."""

    number: int


class Handles:
    def name_of(self, thing: Handle) -> str:
        return str(thing.number)

    def named(self, name: str) -> Handle:
        return Handle(int(name))


class Converter:
    def __init__(self) -> None:
        self._handles: dict[Hashable, Handle] = {}
        self._things: dict[Handle, Any] = {}
        """A story writes a thing anew in each `set`. This has the copy that was last used."""

    def compiled(self, value: Any, type: Type = ANY, subject: str = "a value") -> Any:
        """Return a value as `Remote` takes it, or raise `UnplayableError`."""
        if type == BOOL:
            return bool(value)
        if type == LIST and isinstance(value, list | tuple | None):
            return [self.compiled(item, ANY, f"an item of {subject}") for item in value or ()]
        value = value.name.lower() if isinstance(value, enum.Enum) else value
        if isinstance(value, str):
            if type in (ANY, TEXT) and "\0" not in value:
                return value
        elif is_boolean(value) or isinstance(value, numbers.Real):
            if type not in (TEXT, LIST):
                return bool(value) if is_boolean(value) else float(value)
        elif type == ANY:
            if not isinstance(key := key_of(value), tuple):
                return None if value is None else self._handle(key, value)
            if len(key) in (2, 3) and all(isinstance(each, numbers.Real) for each in key):
                return tuple(map(float, key))
        raise UnplayableError(f"compiled code cannot hold {label_of(value)[:80]} as {subject}")

    def _handle(self, key: Hashable, thing: Any) -> Handle:
        handle = self._handles.setdefault(key, Handle(len(self._handles)))
        if len(self._handles) > MOST_THINGS:
            raise UnplayableError(f"this story has more than the limit of {MOST_THINGS:,} things")
        self._things[handle] = thing
        return handle

    def original(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self.original, value))
        return self._things[value] if isinstance(value, Handle) else value

    def message(self, message: Message, *, with_data: bool) -> CompiledMessage:
        names = (name for name in MESSAGE_FIELDS if with_data or name != "data")
        subject = f"the {{}} of {message.name}".format
        return CompiledMessage(**{n: self.compiled(getattr(message, n), ANY, subject(n)) for n in names})

    def is_same(self, value: Any, compiled: Any) -> bool:
        """Numbers may differ a little, since a platform's `exp` or `pow` may in the last bit."""
        if isinstance(compiled, Handle):
            return self._handles.get(key_of(value)) == compiled
        if isinstance(compiled, list | tuple):
            items = () if value is None and isinstance(compiled, list) else key_of(value)
            is_alike = isinstance(items, tuple) and len(items) == len(compiled)
            return is_alike and all(map(self.is_same, () if value is None else value, compiled))
        if isinstance(compiled, dict):
            is_alike = isinstance(value, Mapping) and value.keys() == compiled.keys()
            return is_alike and all(self.is_same(value[key], compiled[key]) for key in compiled)
        if isinstance(compiled, bool):
            return bool(value) is compiled
        if isinstance(compiled, int | float) and isinstance(value, numbers.Real):
            is_nan = value != value and compiled != compiled
            return is_nan or math.isclose(value, compiled, rel_tol=1e-12, abs_tol=1e-12)
        return bool((value.name.lower() if isinstance(value, enum.Enum) else value) == compiled)

    def shown(self, value: Any) -> str:
        """Describe a value of either side."""
        if isinstance(value, Mapping) and "name" not in value:
            return f"{{{', '.join(f'{key}: {self.shown(each)}' for key, each in value.items())}}}"
        if isinstance(value, list | tuple):
            return f"[{', '.join(map(self.shown, value))}]"
        return f'"{value}"' if isinstance(value, str) else label_of(self.original(value))[:200]


def fields_of(message: Message) -> dict[str, Any]:
    found = {name: getattr(message, name) for name in MESSAGE_FIELDS}
    if isinstance(message, CompiledMessage) and message.is_mapping:
        found["data"] = dict(message.keys)
    return found
