"""How long a brain that only waits may go without updates.

After a tick in which nothing happened, a brain asks its root `can_rest`. Each run that agrees shortens the
rest to its own next timer. A message ends the rest early, and so does whatever opens a `TickState`. Waking
too early is always harmless, since the tick that follows is an ordinary one.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ...decisions.timing import next_due_time, share_of
from ...model.definition import Rate
from ...rules.timers import TOLERANCE

if TYPE_CHECKING:
    from .state import BrainState

LONGEST_REST = 1_000_000
SHORTEST_USEFUL_REST = 4
"""Both are in passes. CPython compares two whole numbers faster than it would one with infinity."""
MOST_FAILURES = 6
_ROUNDING = 1e-12


class Rest:
    """One rest, or in `AWAKE` the lack of one."""

    __slots__ = ("began_in", "deliveries", "failures", "mask", "polls", "until", "until_pass")

    def __init__(self, failures: int, began_in: int = 0, deliveries: int = 0) -> None:
        self.failures = failures
        """How many tries in a row have come to no useful rest."""
        self.mask = (1 << (MOST_FAILURES if began_in else failures)) - 1
        """The next try is in a pass that has none of these bits, so a busy brain seldom pays for one."""
        self.began_in = began_in
        """The last pass before it; 0 for none."""
        self.deliveries = deliveries
        self.until = math.inf
        self.until_pass = began_in + LONGEST_REST
        """The time on the brain's clock, and the pass, at either of which updates are needed again."""
        self.polls = False
        """Whether the root machine goes on polling its guards, and only its activities rest."""

    def end_at(self, time: float) -> None:
        """End when a timer is due. It rounds down, since the timer adds its numbers up in another order."""
        time = time * (1 - _ROUNDING) - TOLERANCE * 1.001
        if time < self.until:
            self.until = time

    def end_when_due(self, rate: Rate, brain: BrainState) -> bool:
        """End when a rate is next due. False means that it is an expression, which may change at any time."""
        if isinstance(rate.ticks, int):
            due_in = brain.passes + rate.ticks - (brain.passes + brain.phase) % rate.ticks
            if due_in < self.until_pass:
                self.until_pass = due_in
        elif isinstance(rate.seconds, int | float):
            now = brain.now * (1 - _ROUNDING) - _ROUNDING
            self.end_at(next_due_time(rate.seconds, now, share_of(brain.offset)))
        else:
            return False
        return True

    def after_failure(self) -> Rest:
        return AWAKE[self.failures + (self.failures < MOST_FAILURES)]

    def holds(self, brain: BrainState) -> bool:
        """Tell whether it goes on through the brain's present pass."""
        is_undisturbed = brain.deliveries == self.deliveries
        return is_undisturbed and brain.now < self.until and brain.passes < self.until_pass


AWAKE = tuple(map(Rest, range(MOST_FAILURES + 1)))
"""By the number of failures. All brains share these."""
