"""What an outline finds in an asset: its parts, its nested states, and the names that refer to things."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias, cast

from ..model.chart import look_up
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
class Instance:
    """A machine, state, history or behavior, once for each time that it is used."""

    kind: str
    name: str
    address: Address
    trail: Trail
    path: str
    parent: "Instance | None"
    """The layer around a state or history."""
    is_running: bool
    """Whether it is part of the root, and not only of `define`."""
    by_name: "dict[str, Instance]" = field(default_factory=dict)

    def outward(self) -> "Iterator[Instance]":
        instance: Instance | None = self
        while instance is not None:
            yield instance
            instance = instance.parent

    def is_inside(self, layer: "Instance | None") -> bool:
        return layer in [*self.outward()][1:]

    def scopes(self, slot: str) -> "list[Instance]":
        """Return where the names in its `transitions`, `any` or `initial` are looked up, in order."""
        itself, *around = self.outward()
        return [*around, itself] if slot in ("transitions", "histories") else [itself, *around]

    def names(self) -> list[str]:
        """Return the paths that might reach it, shortest first."""
        steps = [instance.name for instance in self.outward()][:-1]
        return ["/".join(reversed(steps[:length])) for length in range(1, len(steps) + 1)]


class Link(NamedTuple):
    """A name in `to`. It is at `address`, which is outside its `holder` if a `use` supplied it."""

    address: Address
    trail: Trail
    name: str
    owner: Instance
    slot: str
    holder: Address

    @property
    def target(self) -> Instance | None:
        return cast(Instance | None, look_up(self.name, self.owner.scopes(self.slot)))


class Mention(NamedTuple):
    """A name that is the value at `address` or, if `is_key`, the key."""

    address: Address
    name: str
    is_key: bool = False
