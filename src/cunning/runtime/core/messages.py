"""Messages, their way through a brain's queue, and the ending of echoes.

An echo is messages that cause more of their own kind, until they flood the queues. A message that is sent
while another is being delivered descends from it. When an echo is found, all that descends from its first
message is dropped, in every brain, since one survivor would start it again.
"""

from __future__ import annotations

import bisect
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...rules.timers import TOLERANCE
from . import trace
from .state import StepLimitError, name_cycle

if TYPE_CHECKING:
    from .ticking import Runner


MOST_QUEUED = 10_000
FLOOD = 1_000
FEWEST_RELAYS = 10
"""A brain that passes on fewer messages in a tick is keeping time or talking, however many it reaches."""
LONGEST_CYCLE = 8


class Lineage:
    """The names of the latest messages that led to one. All that descend from a message share `first`."""

    __slots__ = ("_first", "has_ended", "names")

    def __init__(self, names: tuple[str, ...], parent: Lineage | None) -> None:
        self.names = names
        self._first = None if parent is None else parent.first
        self.has_ended = False

    @property
    def first(self) -> Lineage:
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


def answers(request: object, message: Message) -> bool:
    """A listener with a request id ignores the messages that carry another."""
    return request is None or message.request is None or bool(message.request == request)


def is_echo(message: Message) -> bool:
    return message._lineage is not None and message._lineage.first.has_ended


def next_message(brain: Runner) -> Message | None:
    """Take the earliest message that is due and was sent before this tick.

    Other threads only ever append to the inbox, so taking from its front needs no lock.
    """
    inbox = brain.inbox
    while inbox and inbox[0].delay and inbox[0]._sent_in < brain.passes:
        brain.delayed = brain.delayed or []
        # Rounding in a sum of `dt`s must not put a message ahead of an earlier one that is due with it.
        place = bisect.bisect(brain.delayed, inbox[0]._due + TOLERANCE, key=lambda message: message._due)
        brain.delayed.insert(place, inbox.pop(0))
    has_prompt = inbox and inbox[0]._sent_in < brain.passes
    delayed, now = brain.delayed, min(inbox[0]._due, brain.now) if has_prompt else brain.now
    if delayed and delayed[0]._due <= now + TOLERANCE:
        return delayed.pop(0)
    return inbox.pop(0) if has_prompt else None


def withdraw(brain: Runner, is_meant: Callable[[Message], bool]) -> int:
    """Remove some of the queued messages, and return how many."""
    count = 0
    for queue in (brain.inbox, brain.delayed or []):
        for index in reversed(range(len(queue))):
            if is_meant(queue[index]):
                del queue[index]
                count += 1
    return count


def discard(brain: Runner, is_flood: Callable[[Message], bool]) -> None:
    withdraw(brain, lambda message: is_flood(message) and not brain.awaits(message))


def is_admitted(brain: Runner, message: Message) -> bool:
    """Tell whether a message is to be queued. The answer that an action waits for always is, once."""
    if brain.is_stopped:
        return False
    room = MOST_QUEUED - len(brain.delayed or ())
    is_full = len(brain.inbox) >= room
    if (sender := this_thread.delivery.brain) is not None:
        _trace_descent(sender, message, is_full=is_full)
    if not (is_full or is_echo(message)):
        return True
    if brain.awaits(message):
        return not any(
            (m.name, m.request) == (message.name, message.request) for m in brain.inbox[max(0, room) :]
        )
    if not is_echo(message):
        dropped = f'new ones such as "{message.name}" are dropped'
        sentence = f"the queue is full at {MOST_QUEUED:,} messages, so {dropped}"
        trace.warn_once(brain, "queue", sentence)
    return False


class _Delivery:
    __slots__ = ("brain", "message")

    def __init__(self) -> None:
        self.brain: Runner | None = None
        """The brain that is taking its messages."""
        self.message: Message | None = None


class _Thread(threading.local):
    def __init__(self) -> None:
        # An ordinary object is quicker to write to than a thread's own.
        self.delivery = _Delivery()


this_thread = _Thread()


def _trace_descent(sender: Runner, message: Message, *, is_full: bool) -> None:
    """Note that a message answers the one that `sender` is taking, and end the echo if it is one."""
    heard = sender.hearing
    if heard is None:
        return
    before = heard._lineage
    names = (heard.name,) if before is None else (*before.names[1 - LONGEST_CYCLE :], heard.name)
    if before is None:
        before = heard._lineage = Lineage((), None)
    lineage = message._lineage = Lineage(names, before)
    is_repeat = len(names) == LONGEST_CYCLE or (len(names) > 1 and message.name in names)
    if not is_repeat or lineage.first.has_ended:
        return
    tick = sender.open_tick()
    tick.relays = relays = tick.relays or {}
    relays[sender.deliveries] = lineage.first
    tick.relayed += 1
    signs = is_full, tick.relayed > MOST_QUEUED
    if not (any(signs) if len(relays) >= FEWEST_RELAYS else heard is tick.flooded_by and all(signs)):
        return
    for first in relays.values():
        first.has_ended = True
    discard(sender, is_echo)
    error = StepLimitError(
        f"the messages {name_cycle((*names, message.name))} are an echo: each causes several more, so they "
        "were dropped. Pass a message on only once, as from a state that does not answer it again"
    )
    sender.report(error, sender.program.root.id, may_recur=True)
