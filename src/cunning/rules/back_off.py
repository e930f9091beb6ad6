"""When a target that keeps failing is left alone, so that a worker turns to a job that it can do."""

from typing import NamedTuple

from .timers import TOLERANCE

QUICK_FAILURE = 2.0
FAILURES_BEFORE_REST = 3
RESTS = (1.0, 2.0, 4.0, 8.0)
FORGOTTEN_AFTER = 30.0


class Failures(NamedTuple):
    """One target's failures in a row, under one behavior."""

    in_a_row: int = 0
    last_at: float = 0.0

    def as_of(self, now: float) -> "Failures":
        return self if now < self.last_at + FORGOTTEN_AFTER - TOLERANCE else NO_FAILURES

    def and_another(self, chosen_at: float, now: float) -> "Failures":
        """A slow failure shows that the target was worth trying, so it breaks a row that is still short."""
        before = self.as_of(now)
        if before.backs_off or now - chosen_at <= QUICK_FAILURE + TOLERANCE:
            return Failures(before.in_a_row + 1, now)
        return NO_FAILURES

    @property
    def backs_off(self) -> bool:
        return self.in_a_row >= FAILURES_BEFORE_REST

    @property
    def rests_until(self) -> float:
        return self.last_at + RESTS[min(self.in_a_row - FAILURES_BEFORE_REST, len(RESTS) - 1)]


NO_FAILURES = Failures()
