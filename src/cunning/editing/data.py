"""An asset's plain data, and the addresses of the values in it."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from ..formats.yaml_text import not_finite_text
from ..model.faults import DefinitionError, Place
from ..model.located import Numeral, entries, items
from ..model.reading import MOST_VALUES

Step: TypeAlias = str | int
Address: TypeAlias = tuple[Step, ...]
Places: TypeAlias = dict[Address, tuple[Place, Place]]
"""In written order, where each value's key is and where the value is. An item of a list is its own key."""

MISSING: Any = object()


class EditError(Exception):
    """An edit cannot be made, and nothing was changed. The text is for its user."""

    @classmethod
    def of(cls, error: DefinitionError) -> "EditError":
        """Return the refusal to edit a text that cannot be parsed."""
        fault = error.faults[-1]
        return cls(f"Fix line {fault.line} in a text editor first: {fault.message}.")


def plain(located: Any) -> tuple[Any, Places]:
    """Return parsed data with its aliases expanded and every key as text."""
    places: Places = {}

    def copy(value: Any, at: Address) -> Any:
        if len(places) > MOST_VALUES:
            raise EditError(f"With its aliases expanded, this has more than {MOST_VALUES:,} values.")
        if isinstance(value, dict):
            found = entries(value, Place(""))
            return {str(key): placed(item, (*at, str(key)), *both) for key, item, *both in found}
        if isinstance(value, list):
            listed = enumerate(items(value, Place("")))
            return [placed(item, (*at, index), place, place) for index, (item, place) in listed]
        return value

    def placed(value: Any, at: Address, key_place: Place, value_place: Place) -> Any:
        places[at] = key_place, value_place
        return copy(value, at)

    return copy(located, ()), places


def with_scalars(data: Any, convert: Callable[[Any], Any]) -> Any:
    """Return a copy of plain data in which each scalar is converted."""
    if isinstance(data, dict):
        return {key: with_scalars(item, convert) for key, item in data.items()}
    return [with_scalars(item, convert) for item in data] if isinstance(data, list) else convert(data)


def finite_or_text(value: object) -> object:
    """JSON has no infinity and no NaN, so they become the text that YAML has for them."""
    return not_finite_text(value) if isinstance(value, float) and not math.isfinite(value) else value


def value_at(data: Any, at: Address) -> Any:
    """Return `MISSING` if nothing is there."""
    for step in at:
        is_index = isinstance(data, list) and isinstance(step, int) and 0 <= step < len(data)
        if not is_index and not (isinstance(data, dict) and step in data):
            return MISSING
        data = data[step]
    return data


def same(a: Any, b: Any, *, in_order: bool = False) -> bool:
    """Compare as YAML means it: `true` is not 1, and `.nan` is itself."""
    if isinstance(a, dict) and isinstance(b, dict):
        has_same_keys = list(a) == list(b) if in_order else a.keys() == b.keys()
        return has_same_keys and all(same(a[key], b[key], in_order=in_order) for key in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(same(x, y, in_order=in_order) for x, y in zip(a, b, strict=True))
    return isinstance(a, bool) == isinstance(b, bool) and bool(a == b or (a != a and b != b))


def is_within(address: Address, prefix: Address) -> bool:
    return address[: len(prefix)] == prefix


def outermost_of(addresses: list[Address]) -> list[Address]:
    """Leave out repeats, and those inside another."""
    given = dict.fromkeys(addresses)
    return [at for at in given if not any(at[:length] in given for length in range(len(at)))]


def name_in(value: object) -> str | None:
    """Return the name that a value stands for, as the reader takes it."""
    if isinstance(value, Numeral):
        return value.text
    return str(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else None


def spelled(at: Address) -> str:
    return ".".join(map(str, at)) or "the top of the asset"
