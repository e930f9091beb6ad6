"""Messages, and their way through a brain's queue."""

import bisect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..decisions.timing import TOLERANCE

if TYPE_CHECKING:
    from .brain_state import BrainState

MOST_QUEUED = 10_000


class Lineage:
    """The names of the latest messages that led to one. All that descend from a message share `first`."""

    __slots__ = ("_first", "has_ended", "names")

    def __init__(self, names: tuple[str, ...], parent: "Lineage | None") -> None:
        self.names = names
        self._first = None if parent is None else parent.first
        self.has_ended = False

    @property
    def first(self) -> "Lineage":
        return self._first or self


@dataclass(slots=True)
class Message:
    """Something that happened, as given to `Brain.send`."""

    name: str
    data: Any = None
    sender: Any = None
    request: Any = None
    failed: bool = False
    flags: int = 0
    delay: float = 0.0
    _due: float = field(default=0.0, init=False, repr=False, compare=False)
    _sent_in: int = field(default=0, init=False, repr=False, compare=False)
    _lineage: Lineage | None = field(default=None, init=False, repr=False, compare=False)


def matches(pattern: str, name: str) -> bool:
    """`*` matches every name, and `door.*` matches `door` and all that begin with `door.`."""
    if pattern == name or pattern == "*":
        return True
    return pattern.endswith(".*") and f"{name}.".startswith(pattern[:-1])


def answers(request: object, message: Message) -> bool:
    """A listener with a request id ignores the messages that carry another."""
    return request is None or message.request is None or bool(message.request == request)


def is_echo(message: Message) -> bool:
    return message._lineage is not None and message._lineage.first.has_ended


def next_message(brain: "BrainState") -> Message | None:
    """Take the earliest message that is due and was sent before this tick.

    Other threads only ever append to the inbox, so taking from its front needs no lock.
    """
    inbox = brain._inbox
    while inbox and inbox[0].delay and inbox[0]._sent_in < brain._pass:
        brain._delayed = brain._delayed or []
        # Rounding in a sum of `dt`s must not put a message ahead of an earlier one that is due with it.
        place = bisect.bisect(brain._delayed, inbox[0]._due + TOLERANCE, key=lambda message: message._due)
        brain._delayed.insert(place, inbox.pop(0))
    has_prompt = inbox and inbox[0]._sent_in < brain._pass
    delayed, now = brain._delayed, min(inbox[0]._due, brain.now) if has_prompt else brain.now
    if delayed and delayed[0]._due <= now + TOLERANCE:
        return delayed.pop(0)
    return inbox.pop(0) if has_prompt else None


def withdraw(brain: "BrainState", is_meant: Callable[[Message], bool]) -> int:
    """Remove some of the queued messages, and return how many."""
    count = 0
    for queue in (brain._inbox, brain._delayed or []):
        for index in reversed(range(len(queue))):
            if is_meant(queue[index]):
                del queue[index]
                count += 1
    return count


def discard(brain: "BrainState", is_flood: Callable[[Message], bool]) -> None:
    withdraw(brain, lambda message: is_flood(message) and not brain._awaits(message))
