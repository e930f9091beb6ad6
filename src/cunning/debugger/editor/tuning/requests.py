"""Reads what the page sends to the tools for tuning."""

import sys
import threading
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeGuard, TypeVar

from ....recording.questions.what_if import without_the_game
from ....runtime import Archetype
from ...source import RefusalError

Body: TypeAlias = Mapping[str, Any]

_Value = TypeVar("_Value")
_NOUNS = {str: "text", int: "a whole number", bool: "true or false", dict: "a mapping", list: "a list"}


def field(body: Body, name: str, default: _Value) -> _Value:
    """Return a value of the same type as its default."""
    value = default if body.get(name) is None else body[name]
    if type(value) is not type(default):
        raise RefusalError(f'"{name}" must be {_NOUNS[type(default)]}.')
    return value


def number(body: Body, name: str, default: float) -> float:
    value = default if body.get(name) is None else body[name]
    if not is_finite(value):
        raise RefusalError(f'"{name}" must be a number.')
    return float(value)


def is_finite(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= sys.float_info.max


class ArchetypeCache:
    """Loads texts without the game's code, which must not run here. A slider sends one text many times."""

    def __init__(self, load: Callable[[Body], Archetype], stamp: Callable[[Body], str]) -> None:
        self._load = load
        self.stamp = stamp
        """It changes with the text, and with every file that the text reads."""
        self._lock = threading.Lock()
        self._latest: tuple[str, Archetype] | None = None

    def of(self, body: Body) -> Archetype:
        stamp = self.stamp(body)
        with self._lock:
            if self._latest is None or self._latest[0] != stamp:
                self._latest = (stamp, without_the_game(self._load(body)))
            return self._latest[1]
