"""What an agent knows of a thing that it has sensed. It is here because expressions tell things apart."""

from collections.abc import Container, Hashable
from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class Clock:
    now: float = 0.0


@dataclass(slots=True, weakref_slot=True, eq=False)
class Sighting:
    """Where and when a thing was last seen or heard. A team has one for all its members."""

    thing: Any
    key: Hashable
    position: tuple[float, ...]
    time: float
    clock: Clock
    is_heard: bool = False
    is_forgotten: bool = False
    has_contacts: bool = False
    witnesses: set[int] = field(default_factory=set)
    """The numbers of the members who sensed it for themselves."""

    @property
    def age(self) -> float:
        return self.clock.now - self.time


class Contact:
    """One agent's lasting record of a thing that it has sensed. It compares equal to that thing."""

    __slots__ = ("_observer", "_seen", "_sighting")

    def __init__(self, observer: Any, sighting: Sighting, seen: Container[Hashable]) -> None:
        self._observer = observer
        self._sighting = sighting
        self._seen = seen

    @property
    def thing(self) -> Any:
        """The game's own object."""
        return self._sighting.thing

    @property
    def visible(self) -> bool:
        """Whether this agent saw it at its last look."""
        return self._sighting.key in self._seen

    @property
    def position(self) -> tuple[float, ...]:
        """Where it was last seen or heard."""
        return self._sighting.position

    @property
    def age(self) -> float:
        """Seconds since it was last seen or heard."""
        return self._sighting.age

    # A token such as `("attack", target)` is hashed whole, so a contact must pass for its thing's key.
    def __hash__(self) -> int:
        return hash(self._sighting.key)

    def __eq__(self, other: object) -> bool:
        key, other = self._sighting.key, other._sighting.key if type(other) is Contact else other
        return other is self.thing or (type(other) is type(key) and bool(other == key))

    def __repr__(self) -> str:
        when = "visible" if self.visible else f"{self.age:.3g} s ago"
        return f"<Contact with {type(self.thing).__name__} at {self.position}, {when}>"


def thing_behind(value: Any) -> Any:
    """Return a contact's thing, and anything else as it is."""
    return value.thing if type(value) is Contact else value


def destination(value: Any) -> Any:
    """Return what a move to `value` follows: a contact's thing while it is sensed, and then its position."""
    if type(value) is not Contact:
        return value
    return value.position if value.age or value._sighting.is_forgotten else value.thing


def locatable(value: Any) -> Any:
    """Return a contact's position, since a navigator knows only the game's own things and points."""
    return value.position if type(value) is Contact else value
