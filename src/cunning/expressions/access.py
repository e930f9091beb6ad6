"""Reads parts of the game's values, without changing them and without reaching what is private."""

import collections
import types
from collections.abc import Mapping
from typing import Any

from .terms import Apply, Const, Read, Source, Term, Type

_GIVE_AN_OPERAND = frozenset({"+", "and", "or", "if", "min", "max", "clamp", "copy", "watch"})


def member(owner: Any, name: str) -> Any:
    """Read `owner.name`: a key of a mapping, or else an attribute."""
    if type(owner) is dict:
        return owner[name]
    if hasattr(owner, "keys") and isinstance(owner, Mapping):
        return item(owner, name)
    if isinstance(owner, types.ModuleType):
        raise TypeError("an expression cannot read a module")
    return getattr(owner, name)


def item(owner: Any, key: Any) -> Any:
    """Read `owner[key]`."""
    # A game's own `__getitem__` may well hand its key to `getattr`.
    if isinstance(key, str) and key.startswith("__" if type(owner) is dict else "_"):
        raise TypeError(f'"{key[:60]}" is private, and an expression reads only public keys')
    if isinstance(owner, collections.defaultdict) and owner.default_factory and key not in owner:
        return owner.default_factory()
    return owner[key]


def own_position(thing: Any) -> Any:
    """Return a thing's `position`, an attribute or a key. A point is its own position."""
    position = thing.get("position") if isinstance(thing, Mapping) else getattr(thing, "position", thing)
    if isinstance(position, str) or not hasattr(position, "__len__"):
        what = f'the text "{thing[:60]}"' if isinstance(thing, str) else f"this {type(thing).__name__}"
        raise TypeError(f"{what} has no position: give it one, or give the brain or director a navigator")
    return position


def may_repeat_or_format(operation: str, operands: tuple[Term, ...], index: int) -> bool:
    """Tell whether Python's `*` or `%` could meet text or a list as this operand.

    Only the asset says that an input is a number. If it is text, `name * 10**9` would eat the game's memory.
    """
    if operation == "*":
        other = operands[1 - index]
        return not (isinstance(other, Const) and other.type is Type.FLOAT) and _is_an_input(operands[index])
    return operation == "%" and index == 0 and _is_an_input(operands[0])


def _is_an_input(term: Term) -> bool:
    if isinstance(term, Apply) and term.operation in _GIVE_AN_OPERAND:
        return any(map(_is_an_input, term.operands))
    return isinstance(term, Read) and term.source is Source.INPUT
