"""Plain data in place of the game's objects: the agent, its targets, and the space between them."""

import functools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..expressions import Type
from ..expressions.identity import key_of
from ..model.declarations import Variable

_SAME_AS = {"(": "[", ")": "]", "True": "true", "False": "false", "None": "none", "null": "none"}


class Thing(dict[Any, Any]):
    """A mapping whose keys are attributes too. Two with the same `name`, or else `id`, are the same thing."""

    def __init__(self, values: Any = ()) -> None:
        super().__init__(values)
        self.__dict__ = self

    def __eq__(self, other: object) -> bool:
        if isinstance(other, dict) and (label := _identity(self)) is not None:
            return label == _identity(other)
        return super().__eq__(other)

    def __hash__(self) -> int:  # type: ignore[override]
        """A story writes its things out anew in each `set`, so they cannot be compared by identity."""
        return hash(_identity(self))

    def __ne__(self, other: object) -> bool:
        return not self == other


def _identity(thing: dict[Any, Any]) -> object:
    return next(((word, key_of(thing[word])) for word in ("name", "id") if word in thing), None)


def as_things(value: Any, agents: Mapping[str, Any]) -> Any:
    """Copy a story's data, so that no run changes it for the next. A member of the cast is its live agent."""
    if type(value) is dict:
        if isinstance(name := value.get("name"), str) and name in agents:
            return agents[name]
        return Thing((key, as_things(item, agents)) for key, item in value.items())
    return [as_things(item, agents) for item in value] if type(value) is list else value


def label_of(value: object) -> str:
    """Return what a story calls an argument of a function."""
    if isinstance(value, Mapping) and "name" in value:
        return str(value["name"])
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(label_of, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, bool | None) else str(value)


@functools.lru_cache(maxsize=4096)
def spelling_of(label: str) -> str:
    """Return the one form of a label, however its brackets, quotes, spaces and numbers were written."""
    parts = (part.strip().strip("\"'") for part in re.split(r"([][(),])", label))
    spelled = "".join(_SAME_AS.get(part) or _numeral(part) for part in parts)
    return spelled.replace(",]", "]")


def _numeral(word: str) -> str:
    return label_of(float(word)) if re.fullmatch(r"-?\d+\.\d*", word) else word


def resting_value(declared: Variable) -> Any:
    """Return what an input is until it is set: zero, or the nearest to that which it allows."""
    kind = declared._known_type
    if declared.values:
        return declared.values[0]
    if kind in (Type.FLOAT, Type.INT):
        low = -math.inf if declared.min is None else declared.min
        nearest = min(max(0, low), math.inf if declared.max is None else declared.max)
        if kind is Type.FLOAT or math.isinf(nearest):
            return float(nearest)
        return math.ceil(nearest) if nearest > 0 else math.floor(nearest)
    return {Type.BOOL: False, Type.STR: "", Type.LIST: []}.get(kind)


class OpenGround:
    """Answers an expression's questions about space, in a world with no walls. It moves nothing."""

    def position_of(self, thing: Any) -> tuple[float, ...]:
        place = thing.get("position") if isinstance(thing, Mapping) else getattr(thing, "position", thing)
        if isinstance(place, Sequence) and all(isinstance(part, int | float) for part in place):
            return (*place, 0.0, 0.0, 0.0)[:3]
        return (0.0, 0.0, 0.0)

    def path_length(self, agent: Any, thing: Any) -> float:
        return math.dist(self.position_of(agent), self.position_of(thing))

    def line_of_sight(self, first: Any, second: Any) -> bool:
        return True
