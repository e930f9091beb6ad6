"""The one rule for when two of the game's things are the same: as targets, tokens or agents.

1. Hashable things are compared with `==`.
2. Lists, and vectors or small arrays of numbers, are compared by value, as the tuple of their items.
3. Anything else is compared by its type and its `id` key or attribute or, with no `id`, by identity.

A contact is the same as its thing.
"""

import math
import numbers
from collections.abc import Hashable, Mapping
from typing import Any

from .contacts import Contact

LARGEST_VECTOR = 64
DEEPEST_LIST = 3
"""A list nested this deep is compared by identity, so that one which holds itself has a key too."""


class _ObjectKey:
    """Keeps its object alive, so that no other can take its address."""

    __slots__ = ("label", "thing")

    def __init__(self, thing: object, label: object) -> None:
        self.thing = thing
        self.label = label

    def __hash__(self) -> int:
        return hash(self.label)

    def __eq__(self, other: object) -> bool:
        return self.label == other.label if type(other) is _ObjectKey else NotImplemented


def key_of(thing: Any, depth: int = 0) -> Hashable:
    """Return a dict key that two things share exactly when they are the same."""
    kind = type(thing)
    if kind is Contact:
        return thing._sighting.key  # type: ignore[no-any-return]
    if kind.__hash__ is not None:
        try:
            hash(thing)
            return thing  # type: ignore[no-any-return]
        except TypeError:
            pass
    if depth < DEEPEST_LIST:
        if isinstance(thing, list | tuple):
            return tuple([key_of(item, depth + 1) for item in thing])
        if (name := _id_of(thing)) is not None:
            return _ObjectKey(thing, (kind, key_of(name, depth + 1)))
        if (items := _numbers_in(thing)) is not None:
            return key_of(items, depth)
    return _ObjectKey(thing, id(thing))


def thing_of(key: Hashable) -> Any:
    """Return something that has this key. For a list or vector, that is its value when the key was made."""
    if type(key) is _ObjectKey:
        return key.thing
    return tuple(map(thing_of, key)) if type(key) is tuple else key


def is_same(first: object, second: object) -> bool:
    if first is second:
        return True
    one, other = key_of(first), key_of(second)
    # As in a dict, hashes go first, so that a game's `__eq__` is not given an unrelated type.
    return hash(one) == hash(other) and bool(one == other)


def _id_of(thing: Any) -> Any:
    is_mapping = type(thing) is dict or isinstance(thing, Mapping)
    return thing.get("id") if is_mapping else getattr(thing, "id", None)


def _numbers_in(thing: Any) -> Any:
    kind = type(thing)
    if hasattr(kind, "tolist") and hasattr(kind, "shape"):
        return thing.tolist() if math.prod(thing.shape) <= LARGEST_VECTOR else None
    is_sequence = hasattr(kind, "__len__") and hasattr(kind, "__getitem__") and not hasattr(kind, "keys")
    if not is_sequence or not 0 < len(thing) <= LARGEST_VECTOR:
        return None
    try:
        items = [thing[index] for index in range(len(thing))]
    except (LookupError, TypeError):
        return None
    return items if all(isinstance(item, numbers.Number) for item in items) else None
