"""How often something happened in a run, to whom and when."""

import math

from ...frames import Agent
from ..moment import Moment
from ..wording import counted

_MOST_EXAMPLES = 3


class Tally:
    def __init__(self) -> None:
        self.count = 0
        self.spans: dict[Agent, list[int]] = {}
        """The first and last tick for each agent."""
        self.size = -math.inf
        self._largest: tuple[Agent, int] | None = None

    def __bool__(self) -> bool:
        return self.count > 0

    def add(self, moment: Moment, size: float = 0.0) -> None:
        """Count one occasion. The first of the largest `size` is the best example."""
        self.count += 1
        if (span := self.spans.get(moment.agent)) is None:
            self.spans[moment.agent] = [moment.tick, moment.tick]
        else:
            span[1] = moment.tick
        if size > self.size or self._largest is None:
            self.size, self._largest = size, (moment.agent, moment.tick)

    def __add__(self, other: "Tally") -> "Tally":
        both, larger = Tally(), other if other.size > self.size or not self else self
        both.count, both.size, both._largest = self.count + other.count, larger.size, larger._largest
        for agent, (first, last) in (*self.spans.items(), *other.spans.items()):
            span = both.spans.get(agent, [first, last])
            both.spans[agent] = [min(first, span[0]), max(last, span[1])]
        return both

    @classmethod
    def between(cls, first: Moment, last: Moment, size: float) -> "Tally":
        """Return the tally of one occasion that lasted."""
        tally = cls()
        tally.add(first, size)
        tally.spans[first.agent][1] = last.tick
        return tally

    @property
    def example(self) -> tuple[Agent, int]:
        assert self._largest is not None
        return self._largest

    def examples(self) -> list[tuple[Agent, int]]:
        """Return the best example, and then a few others, of different agents if possible."""
        ends = [(agent, span[end]) for end in (0, 1) for agent, span in self.spans.items()]
        return list(dict.fromkeys([self.example, *ends]))[:_MOST_EXAMPLES] if self else []


def times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def share(count: int, total: int, one: str, many: str | None = None) -> str:
    """Say `3 of 12 tests`, or `all 12 tests`."""
    if count < total:
        return f"{count:,} of {counted(total, one, many)}"
    return f"all {counted(total, one, many)}" if total > 1 else f"the only {one}"
