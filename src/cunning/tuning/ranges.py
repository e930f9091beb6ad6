"""What a search is given: the values that may change, the targets to reach, and the matches to spend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..batches.errors import BatchError

Bounds = tuple[float | None, float | None]
"""The least and the most. `None` leaves an end open."""
Values = dict[str, float]
"""By name. One that is left out stays as the game has it."""

ROUNDS = 12
FIRST_LOOK = 10
"""The targets' names are checked after this many matches."""
_FEWEST_STEPS = 500
_LARGEST = 1e15


@dataclass(frozen=True)
class Range:
    """A value that may change. The search sees it as a position, from 0 at `low` to 1 at `high`."""

    name: str
    low: float
    high: float
    today: float
    is_whole: bool

    @property
    def step(self) -> float:
        """The distance between the positions of two neighboring values."""
        return 10.0**-self._decimals / (self.high - self.low)

    def position_of(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def value_at(self, position: float) -> float:
        """Rounded to a number that a designer might have typed."""
        if position == self.position_of(self.today):
            return self.today
        value = round(self.low + float(position) * (self.high - self.low), self._decimals)
        value = min(self.high, max(self.low, value))
        return int(value) if self.is_whole else float(value)

    @property
    def _decimals(self) -> int:
        return 0 if self.is_whole else -math.floor(math.log10((self.high - self.low) / _FEWEST_STEPS))


@dataclass(frozen=True)
class Target:
    """The mean or share that is wanted. An exact one has two equal ends, and an open end is infinite."""

    name: str
    low: float
    high: float
    is_yes_or_no: bool = False
    is_fraction: bool = False


@dataclass(frozen=True)
class Budget:
    """How many matches go to today's values, to each round of the search, and to confirming its answer."""

    today: int
    round: int
    confirm: int

    @classmethod
    def of(cls, matches: int) -> "Budget":
        today = max(FIRST_LOOK, matches // 20)
        each = (matches - today - matches // 5) // ROUNDS
        return cls(today, each, matches - today - ROUNDS * each)

    @property
    def total(self) -> int:
        return self.today + ROUNDS * self.round + self.confirm


def parse_bounds(option: str, texts: Sequence[str]) -> dict[str, Bounds]:
    """Read each `NAME=NUMBER` or `NAME=LOW..HIGH`."""
    found: dict[str, Bounds] = {}
    for text in texts:
        name, _, written = (part.strip() for part in text.rpartition("="))
        low, dots, high = written.partition("..")
        try:
            if not name or name.endswith(("<", ">")) or "..." in written:
                raise ValueError
            bounds = _number(low), _number(high if dots else low)
        except ValueError:
            forms = "NAME=LOW..HIGH" if option == "--vary" else "NAME=0.6, NAME=60%, NAME=2..3 or NAME=2.."
            raise BatchError(f"{option} {text}: write {forms}") from None
        if name in found:
            raise BatchError(f"{option} {name} is given twice")
        found[name] = bounds
    return found


def checked(option: str, name: str, bounds: Bounds) -> tuple[float, float]:
    """Return the ends, of which an open one is infinite."""
    given = [end for end in bounds if end is not None]
    if not given or not all(abs(end) <= _LARGEST for end in given):
        raise BatchError(f"{option} {name}: give it a number, of a size up to {_LARGEST:g}")
    low, high = -math.inf if bounds[0] is None else bounds[0], math.inf if bounds[1] is None else bounds[1]
    if low > high:
        raise BatchError(f"{option} {name}: put the lower end first, as in {high}..{low}")
    return low, high


def _number(text: str) -> float | None:
    text = text.strip()
    if text.endswith("%"):
        return float(f"{text[:-1].strip()}e-2")
    if not text:
        return None
    return int(text) if text.lstrip("+-").isdigit() else float(text)
