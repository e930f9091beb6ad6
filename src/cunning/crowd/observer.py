"""What a crowd tells a live debugger."""

from collections.abc import Sequence
from typing import Protocol

from .program import Array


class Observer(Protocol):
    """It is called on the thread that ticks the crowd."""

    def tick_begins(self) -> bool:
        """Return whether the tick is to take place. The crowd's lock is free."""

    def finish_begins(self, actions: Sequence[int], endings: Sequence[tuple[int, Array]]) -> None:
        """Take the numbers of the actions, and each status with the sorted members that it is for."""

    def has_run(self) -> None:
        """A tick or a finish is over, and its errors are yet to be raised."""
