"""Reading and writing the game's positions, whatever type carries them."""

from collections.abc import Callable, Mapping
from math import isclose
from numbers import Real
from typing import Any

import numpy as np

_Point = tuple[float, float]


def is_point(thing: Any) -> bool:
    """Whether something is two numbers, and not a thing that has a position."""
    if type(thing) is tuple and len(thing) == 2 and type(thing[0]) is float:
        return True
    return is_sequence(type(thing)) and len(thing) == 2 and isinstance(thing[0], Real)


def is_sequence(kind: type) -> bool:
    """Whether things of a type could be points."""
    return hasattr(kind, "__len__") and hasattr(kind, "__getitem__") and not issubclass(kind, Mapping)


def read_position(thing: Any) -> Any:
    """A thing's `position`: an attribute, or a dict's key."""
    return thing["position"] if isinstance(thing, dict) else thing.position


def write_position(agent: Any, point: _Point) -> None:
    """Give an agent a new `position` of the type that it has, or write into its row of an array.

    A vector is never changed in place, since the game may also hold it as a spawn point or a target.
    """
    is_dict = isinstance(agent, dict)
    old = agent.get("position") if is_dict else getattr(agent, "position", None)
    new: Any = point
    if type(old) is not tuple and old is not None:
        new = _like(old, point)
    if is_dict:
        agent["position"] = new
        return
    try:
        agent.position = new
    except AttributeError:
        if new is not old:  # a property that gives a row needs no setter
            raise


def _like(old: Any, point: _Point) -> Any:
    if isinstance(old, np.ndarray):
        is_float = old.dtype.kind == "f"
        if old.base is None or not old.flags.writeable:
            return np.array(point, old.dtype if is_float else float)
        old[:] = point if is_float else np.rint(point)
        return old
    if isinstance(old, list):
        return list(point)
    try:
        return type(old)(*point)
    except TypeError:  # not a vector's constructor
        return point


class Remainder:
    """The fractions that a game drops when it keeps whole pixels.

    Without them a slow agent would stall when going right, and race when going left. Such a game is known
    by its values, since a vector of floats may well carry them.
    """

    __slots__ = ("is_needed", "is_prompt", "shown", "written")

    def __init__(self) -> None:
        self.is_needed = True  # until the game is seen to keep a fraction
        self.shown: _Point | None = None  # the whole position that the game had after the last write
        self.written: _Point = (0.0, 0.0)
        self.is_prompt = False  # whether a write is known to take effect at once

    def write(
        self, agent: Any, point: _Point, get: Callable[[Any], Any], put: Callable[[Any, _Point], object]
    ) -> None:
        """Move an agent, and see what the game makes of it."""
        before = None if self.is_prompt else tuple(get(agent))
        x, y = self.written = point
        put(agent, (_snapped(x), _snapped(y)))
        x, y = get(agent)
        x, y = shown = float(x), float(y)
        self.is_prompt = shown != before
        if x.is_integer() and y.is_integer():
            self.shown = shown
        else:
            self.shown = None
            self._look_for_fraction(x, y)

    def added_to(self, x: float, y: float) -> _Point:
        """Where an agent is that the game has at this point."""
        if self.shown is None or not (x.is_integer() and y.is_integer()):
            self._look_for_fraction(x, y)
            return x, y
        # A difference of a pixel or more is the game's doing: it has refused the step.
        (shown_x, shown_y), (exact_x, exact_y) = self.shown if self.is_prompt else (x, y), self.written
        return (
            exact_x + (x - shown_x) if abs(exact_x - shown_x) < 1 else x,
            exact_y + (y - shown_y) if abs(exact_y - shown_y) < 1 else y,
        )

    def _look_for_fraction(self, x: float, y: float) -> None:
        for kept, written in zip((x, y), self.written, strict=True):
            if not kept.is_integer() and isclose(kept, written, rel_tol=1e-6):
                self.is_needed, self.shown = False, None


def _snapped(value: float) -> float:
    """Without its rounding error if it is whole, or a game would cut 47.99999999999999 to 47."""
    return value if 1e-9 <= value % 1 <= 1 - 1e-9 else float(round(value))
