"""Copies the game's values into data for JSON, at the moment that they are read."""

import contextlib
import enum
import itertools
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..expressions.arithmetic import is_boolean
from ..expressions.contacts import Contact, locatable
from .labels import Labels

MOST_ITEMS = 32
MOST_POINTS = 256
LONGEST_TEXT = 2_000
DEEPEST = 3
_INFINITIES = {math.inf: "Infinity", -math.inf: "-Infinity"}
NOT_FINITE = ("NaN", *_INFINITIES.values())
"""The texts that stand for such numbers in a recording."""
_MOST_BITS = 1_000
"""A whole number up to this size is kept exactly. A larger one would not fit a float in a question."""
_MOST_KINDS = 1_000


class Copier:
    """Never raises, whatever a value does when it is looked at. A game's object becomes a label."""

    def __init__(self) -> None:
        self.labels = Labels()
        self._labeled_kinds: set[type] = set()

    def copy(self, value: Any, depth: int = DEEPEST) -> Any:
        kind = type(value)
        if kind is float:
            return value if value - value == 0 else finite_or_text(value)
        if kind is bool or value is None:
            return value
        if kind is int:
            return value if value.bit_length() <= _MOST_BITS else "<int>"
        if kind is str:
            text = value[:LONGEST_TEXT]
            return text if text.isascii() else text.encode(errors="replace").decode()
        if kind is tuple and _is_plain_point(value):
            return value
        if (kind is tuple or kind is list) and depth:
            return [self.copy(item, depth - 1) for item in value[:MOST_ITEMS]]
        if kind is Contact:
            return self.copy(value.thing, depth)
        try:
            if label := self.labels.of_agent(value):
                return self.copy(label)
            return self._label(value) if kind in self._labeled_kinds else self._copy_other(value, depth)
        except Exception:
            return f"<{kind.__name__}>"

    def name(self, value: Any) -> str:
        with contextlib.suppress(Exception):
            value = str(value)
        return str(self.copy(value))

    def entries(self, pairs: Iterable[tuple[Any, Any]], depth: int = DEEPEST) -> dict[str, Any]:
        """Keys that read the same, as `1` and `"1"` do, are numbered so that neither value is lost."""
        copied: dict[str, Any] = {}
        # Looking at a value runs the game's code, which may change the mapping.
        for key, value in list(pairs):
            text = key if type(key) is str and key.isascii() else str(self.copy(key, min(depth, 1)))
            text = text[:LONGEST_TEXT]
            if text in copied:
                text = next(t for number in itertools.count(2) if (t := f"{text}~{number}") not in copied)
            copied[text] = self.copy(value, depth)
        return copied

    def _copy_other(self, value: Any, depth: int) -> Any:
        if isinstance(value, list | tuple):
            items = itertools.islice(value, MOST_ITEMS)
            return [self.copy(item, depth - 1) for item in items] if depth else "[...]"
        if isinstance(value, Mapping):
            return self.entries(itertools.islice(value.items(), MOST_ITEMS), depth - 1) if depth else "{...}"
        if isinstance(value, enum.Enum):
            return self.copy(value._name_, 0)
        if isinstance(value, str):
            return self.copy(str.__str__(value) + "")
        if is_boolean(value):
            return bool(value)
        if isinstance(value, numbers.Real):
            return self.copy(int(value) if isinstance(value, numbers.Integral) else float(value))
        if isinstance(value, set | frozenset):
            return sorted((self.copy(item, 0) for item in itertools.islice(value, MOST_ITEMS)), key=str)
        if not hasattr(value, "__getitem__") and value.__class__ is type(value):
            if len(self._labeled_kinds) >= _MOST_KINDS:
                self._labeled_kinds.clear()
            self._labeled_kinds.add(type(value))
        return self.point(value) or self._label(value)

    def _label(self, thing: object) -> Any:
        return self.copy(self.labels.of(thing))

    def point(self, value: Any) -> list[Any] | None:
        """Return the coordinates of a 2D or 3D vector of any library."""
        if not hasattr(value, "__getitem__") or isinstance(value, str | Mapping):
            return None
        if not hasattr(value, "__len__") or len(value) not in (2, 3):
            return None
        coordinates = [value[index] for index in range(len(value))]
        is_point = all(isinstance(coordinate, numbers.Real) for coordinate in coordinates)
        return [self.copy(float(coordinate)) for coordinate in coordinates] if is_point else None

    def places(self, where: Sequence[Any], navigator: Any, *, may_hold_paths: bool = True) -> list[Any]:
        """A shape's points may be given as things in the world, and a path as any number of points."""
        places = []
        for value in where:
            kind = type(value)
            if kind is tuple and _is_plain_point(value):
                places.append(value)
            elif kind is float or kind is int or kind is str or value is None:
                places.append(self.copy(value))
            elif may_hold_paths and (kind is list or kind is tuple) and not _is_point(value):
                places.append(self.places(value[:MOST_POINTS], navigator, may_hold_paths=False))
            else:
                places.append(self.position(value, navigator) or self.copy(value))
        return places

    def position(self, thing: Any, navigator: Any) -> Any:
        try:
            thing = locatable(thing)
            if hasattr(thing, "__getitem__") and (point := self.point(thing)):
                return point
            if navigator is not None:
                found = navigator.position_of(thing)
            else:
                found = thing.get("position") if isinstance(thing, dict) else thing.position
            return found if type(found) is tuple and _is_plain_point(found) else self.point(found)
        except Exception:
            # Many agents have no place in the world.
            return None

    def style(self, style: dict[str, Any]) -> dict[str, Any]:
        for key, value in style.items():
            if type(value) is not str or not value.isascii():
                style[key] = self.copy(value)
        return style


def finite_or_text(number: float) -> float | str:
    return number if math.isfinite(number) else _INFINITIES.get(number, "NaN")


def _is_plain_point(value: tuple[Any, ...]) -> bool:
    """Two finite floats, the commonest value of all, need no copying."""
    return len(value) == 2 and type(value[0]) is type(value[1]) is float and value[0] * value[1] * 0.0 == 0.0


def _is_point(value: Sequence[Any]) -> bool:
    try:
        return (
            len(value) in (2, 3)
            and type(value[0]) is not tuple
            and isinstance(value[0], float | int | numbers.Real)
        )
    except Exception:
        return False
