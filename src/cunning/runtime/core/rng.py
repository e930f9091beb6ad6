"""A brain's own random numbers."""

import os
from collections.abc import MutableSequence, Sequence
from typing import Any, TypeVar

_Item = TypeVar("_Item")


_MASK = (1 << 64) - 1


GOLDEN_GAMMA = 0x9E3779B97F4A7C15


def _mix(state: int) -> int:
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9 & _MASK
    state = (state ^ (state >> 27)) * 0x94D049BB133111EB & _MASK
    return state ^ (state >> 31)


def checked_seed(seed: Any) -> int:
    """Return the seed as given, or a fresh one for `None`."""
    if type(seed) is int:
        return seed
    if seed is None:
        return int.from_bytes(os.urandom(8))
    if not hasattr(seed, "__index__"):
        raise TypeError(f"a seed is a whole number or None, not {seed!r}")
    return int(seed)


def derive_seed(seed: int, index: int) -> int:
    """Return the seed of a director's member: the output number `index` of the director's own generator."""
    return _mix((seed + (index + 1) * GOLDEN_GAMMA) & _MASK)


class Rng:
    """The SplitMix64 generator behind `ctx.random`. Its methods are named like those of `random.Random`."""

    __slots__ = ("_state",)

    def __init__(self, seed: int) -> None:
        self._state = seed & _MASK

    def _next(self) -> int:
        self._state = (self._state + GOLDEN_GAMMA) & _MASK
        return _mix(self._state)

    def random(self) -> float:
        """Return a number from 0 up to, but not including, 1."""
        return (self._next() >> 11) * 2.0**-53

    def uniform(self, low: float, high: float) -> float:
        """Return a number between `low` and `high`."""
        return low + (high - low) * self.random()

    def randrange(self, start: int, stop: int | None = None) -> int:
        """Return a whole number from 0 or `start` up to, but not including, the last argument."""
        start, stop = (0, start) if stop is None else (start, stop)
        if stop <= start:
            raise ValueError("there is nothing to draw from")
        return start + (self._next() * (stop - start) >> 64)

    def randint(self, low: int, high: int) -> int:
        """Return a whole number from `low` to `high`, both included."""
        return self.randrange(low, high + 1)

    def choice(self, items: Sequence[_Item]) -> _Item:
        """Return one of the items."""
        return items[self.randrange(len(items))]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Put the items in a random order, in place."""
        for last in reversed(range(1, len(items))):
            other = self.randrange(last + 1)
            items[last], items[other] = items[other], items[last]
