"""Ends an echo: messages that cause more of their own kind, until they flood the queues.

A message that is sent while another is being delivered descends from it. When an echo is found, all that
descends from its first message is dropped, in every brain, since one survivor would start it again.
"""

import threading
from typing import TYPE_CHECKING

from .ledger import StepLimitError, name_cycle
from .messages import MOST_QUEUED, Lineage, Message, discard, is_echo

if TYPE_CHECKING:
    from .brain_state import BrainState

FEWEST_RELAYS = 10
"""A brain that passes on fewer messages in a tick is keeping time or talking, however many it reaches."""
LONGEST_CYCLE = 8


class _Delivering(threading.local):
    brain: "BrainState | None" = None


delivering = _Delivering()
"""The brain that is taking its messages on this thread."""


def trace_descent(sender: "BrainState", message: Message, *, is_full: bool) -> None:
    """Note that a message answers the one that `sender` is taking, and end the echo if it is one."""
    heard = sender._hearing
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
    ledger = sender._open_ledger()
    ledger.relays = relays = ledger.relays or {}
    relays[sender._deliveries] = lineage.first
    ledger.relayed += 1
    if len(relays) < FEWEST_RELAYS or not (is_full or ledger.relayed > MOST_QUEUED):
        return
    for first in relays.values():
        first.has_ended = True
    discard(sender, is_echo)
    error = StepLimitError(
        f"the messages {name_cycle((*names, message.name))} are an echo: each causes several more, so they "
        "were dropped. Pass a message on only once, as from a state that does not answer it again"
    )
    sender._report(error, sender._program.root.id, may_recur=True)
