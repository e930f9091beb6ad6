"""What an outline finds in an asset: its parts, its nested states, and the names that refer to things."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from .data import Address

Trail: TypeAlias = tuple[Address, ...]
"""The `use`s that lead to something, outermost first. It tells apart the copies of one definition."""


class Appearance(NamedTuple):
    """One time that something is part of the root. The reader places it at the key or value at `address`."""

    path: str
    address: Address
    is_key: bool


@dataclass
class WrittenPart:
    address: Address
    kind: str
    name: str
    parent: Address | None
    slot: str
    use: str | None = None
    parameters: tuple[str, ...] = ()
    """The names that a `use` supplies where this is written."""
    appearances: list[Appearance] = field(default_factory=list)
    targets: list[Address] = field(default_factory=list)


@dataclass(eq=False)
class Spot:
    """A machine, state, history or behavior, once for each time that it is used."""

    kind: str
    name: str
    address: Address
    trail: Trail
    path: str
    parent: "Spot | None"
    """The layer around a state or history."""
    is_running: bool
    """Whether it is part of the root, and not only of `define`."""
    inside: "dict[str, Spot]" = field(default_factory=dict)

    def outward(self) -> "Iterator[Spot]":
        spot: Spot | None = self
        while spot is not None:
            yield spot
            spot = spot.parent

    def scopes(self, slot: str) -> "list[Spot]":
        """Return where the names in its `transitions`, `any` or `initial` are looked up, in order."""
        itself, *around = self.outward()
        return [*around, itself] if slot in ("transitions", "histories") else [itself, *around]

    def names(self) -> list[str]:
        """Return the paths that might reach it, shortest first."""
        steps = [spot.name for spot in self.outward()][:-1]
        return ["/".join(reversed(steps[:length])) for length in range(1, len(steps) + 1)]


def look_up(name: str, scopes: list[Spot]) -> Spot | None:
    for scope in scopes:
        spot: Spot | None = scope
        for step in name.split("/"):
            spot = spot.inside.get(step) if spot else None
        if spot is not None:
            return spot
    return None


class Link(NamedTuple):
    """A name in `to`. It is at `address`, which is outside its `holder` if a `use` supplied it."""

    address: Address
    trail: Trail
    name: str
    owner: Spot
    slot: str
    holder: Address

    @property
    def target(self) -> Spot | None:
        return look_up(self.name, self.owner.scopes(self.slot))


class Mention(NamedTuple):
    """A name that is the value at `address` or, if `is_key`, the key."""

    address: Address
    name: str
    is_key: bool = False
