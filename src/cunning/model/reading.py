"""What is known while one archetype is being read, and the limits on its size."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..expressions import Argument, Names
from .declarations import Entry
from .expansion import expands_past
from .faults import Faults, Place

MOST_DEFINITIONS = 100_000
MOST_VALUES = 300_000
DEEPEST_NESTING = 100
TOO_DEEP = f"this nests deeper than the limit of {DEEPEST_NESTING} levels"


class Invalid:
    """The result of reading something faulty. The fault has been reported."""


INVALID = Invalid()


class Nesting(NamedTuple):
    """What the value being read is nested in."""

    arguments: Mapping[str, "UseArgument"] = {}
    uses: tuple[str, ...] = ()
    depth: int = 0
    in_step: bool = False
    in_machine: bool = False
    has_target: bool = False


@dataclass
class UseArgument(Argument):
    """An argument of a `use`, as it was written, for where it replaces `=name` outright."""

    written: Any = None
    place: Place = field(default=Place(""))
    nesting: Nesting = field(default=Nesting())


@dataclass
class Reading:
    """One archetype's names, and the faults found so far."""

    faults: Faults
    names: Names
    blackboard: Mapping[str, Entry] = field(default_factory=dict)
    kinds: Mapping[str, object] | None = None
    """The nodes that an asset can name; `None` for a definition written in Python."""
    defined: Mapping[str, Any] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    """Which of the `defined` have been inserted."""
    states_asked_for: list[tuple[str, Place]] = field(default_factory=list)
    definitions: int = 0
    values: int = 0

    @property
    def is_asset(self) -> bool:
        return self.kinds is not None

    def fault(self, place: Place, message: str) -> Invalid:
        self.faults.add(place, message)
        return INVALID

    def deeper(self, place: Place, nesting: Nesting) -> Nesting:
        if nesting.depth >= DEEPEST_NESTING:
            raise self.faults.refusal(place, TOO_DEEP)
        return Nesting(nesting[0], nesting[1], nesting.depth + 1, *nesting[3:])

    def count_definition(self, place: Place) -> None:
        self.definitions += 1
        if self.definitions > MOST_DEFINITIONS:
            raise self._too_large(place, f"{MOST_DEFINITIONS:,} nodes, states and transitions")

    def count_values(self, place: Place, count: int = 1) -> None:
        self.values += count
        if self.values > MOST_VALUES:
            raise self._too_large(place, f"{MOST_VALUES:,} values and expression terms")

    def check_expanded_size(self, value: object, place: Place) -> None:
        """Refuse an oversized asset at once. Counting while reading would find it only much later."""
        if expands_past(MOST_VALUES, value, self.defined):
            self.count_values(place, MOST_VALUES + 1)

    def _too_large(self, place: Place, limit: str) -> Exception:
        sentence = f'with every "use" and alias expanded, this is larger than the limit of {limit}'
        return self.faults.refusal(place, sentence)


def brief(value: object) -> str:
    """Describe a value for a fault's sentence, without spelling out a large one."""
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    if isinstance(value, str):
        return f'"{value[:60]}"'
    if value is None:
        return "empty"
    return str(value).lower() if isinstance(value, bool) else repr(value)[:60]
