"""Plain data that remembers where in a file each of its values was written."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .faults import Place

Placed = tuple[Any, Place]


class LocatedMapping(dict[Any, Any]):
    def __init__(self) -> None:
        super().__init__()
        self.key_places: dict[Any, Place] = {}
        self.value_places: dict[Any, Place] = {}

    def put(self, key: Any, value: Any, key_place: Place, value_place: Place) -> None:
        self[key] = value
        self.key_places[key] = key_place
        self.value_places[key] = value_place

    def take(self, key: Any, other: "LocatedMapping") -> None:
        """Copy one entry from another mapping, with its places."""
        self.put(key, other[key], other.key_places[key], other.value_places[key])

    def without(self, *keys: Any) -> "LocatedMapping":
        """Return a copy, with its places, of all the entries but these."""
        copy = LocatedMapping()
        for key in self:
            if key not in keys:
                copy.take(key, self)
        return copy


class LocatedList(list[Any]):
    def __init__(self, placed: Iterable[Placed] = ()) -> None:
        super().__init__()
        self.places: list[Place] = []
        for value, place in placed:
            self.put(value, place)

    def put(self, value: Any, place: Place) -> None:
        self.append(value)
        self.places.append(place)


def mapping(place: Place, values: Mapping[Any, Any]) -> LocatedMapping:
    """Return a mapping whose keys and values are all at one place."""
    located = LocatedMapping()
    for key, value in values.items():
        located.put(key, value, place, place)
    return located


def entries(values: Mapping[Any, Any], place: Place) -> Iterator[tuple[Any, Any, Place, Place]]:
    """Yield each key and value with their places; data from Python has only that of its owner."""
    for key, value in values.items():
        if isinstance(values, LocatedMapping):
            yield key, value, values.key_places[key], values.value_places[key]
        else:
            yield key, value, place, place


def items(values: Any, place: Place) -> list[Placed]:
    """Return each item with its place. A value that is no list counts as a list of one."""
    if isinstance(values, LocatedList):
        return list(zip(values, values.places, strict=True))
    return [(value, place) for value in (values if isinstance(values, list | tuple) else [values])]


class Numeral:
    """A number not written the way it prints, such as `007` or `1.10`, which may be meant as a name."""

    text: str
    plain: int | float


class _WholeNumeral(Numeral, int):
    pass


class _FractionNumeral(Numeral, float):
    pass


def numeral(value: int | float, text: str) -> int | float:
    if str(value) == text:
        return value
    written = _WholeNumeral(value) if isinstance(value, int) else _FractionNumeral(value)
    written.text, written.plain = text, value
    return written
