"""The built-in nodes that have no children."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any, Literal

from ..expressions import Expr, Type
from .definition import Amount, BlackboardKey, BuiltIn, Data, Function, Guard, Word, assign
from .ignoring import Ignore
from .shapes import Assignments, Value

GROUP_PREFIX = "group."
"""Begins a key of `set` that is on the group's blackboard, not the brain's own."""


@dataclass(frozen=True)
class Condition(BuiltIn):
    """Succeeds if an expression holds, and fails if not."""

    when: Guard
    """The expression to test."""
    _: KW_ONLY
    ignore: Ignore = None


@dataclass(frozen=True)
class Wait(BuiltIn):
    """Succeeds after some seconds of game time."""

    _waits = True
    seconds: Amount
    """How long to wait."""


@dataclass(frozen=True)
class WaitFor(BuiltIn):
    """Ends when the message `name` arrives: it fails if the message says `failed`.

    `into` names a blackboard entry for the message's data.
    """

    _waits = True
    name: Word = field()
    """The message to wait for."""
    _: KW_ONLY
    request: Data = None
    """Ignore messages that carry another request id."""
    into: BlackboardKey | None = None
    """The blackboard entry that gets the message's data."""
    ignore: Ignore = None


@dataclass(frozen=True, init=False)
class Set(BuiltIn):
    """Writes blackboard entries, in order. In Python: `Set(count=Expr("count + 1"))`."""

    values: Annotated[Mapping[str, Any], Assignments()]
    """Blackboard entries, with their new values."""

    def __init__(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        assign(self, values={**(values or {}), **more})


@dataclass(frozen=True)
class Outgoing(BuiltIn):
    """The fields of a message that an asset sends. Its sender is the agent."""

    name: Word = field()
    """The message's name."""
    _: KW_ONLY
    data: Data = None
    """What it carries, read as `message.data`."""
    request: Data = None
    """The id of the request that it answers."""
    failed: Annotated[bool | Expr | Function, Value(Type.BOOL)] = False
    """Whether it reports a failure."""
    flags: Annotated[int | Expr | Function, Value(Type.INT)] = 0
    """A number for the game's own use."""
    delay: Amount = 0.0
    """Seconds before it arrives."""


@dataclass(frozen=True)
class Send(Outgoing):
    """Queues a message for this brain, or for the brain of the agent `to`."""

    _: KW_ONLY
    to: Data = None
    """The agent whose brain gets it; by default this one."""


@dataclass(frozen=True)
class Broadcast(Outgoing):
    """Queues a message for the director's other brains: all, a `group`, or those within `radius`."""

    _: KW_ONLY
    group: Data = None
    """Only the brains of this group get it."""
    radius: Amount | None = None
    """Only the brains this near get it."""


@dataclass(frozen=True)
class Cancel(BuiltIn):
    """Withdraws this brain's queued and delayed messages of that `name`, or only those of one `request`."""

    name: Word = field()
    """The name of the messages to withdraw."""
    _: KW_ONLY
    request: Data = None
    """Withdraw only those with this request id."""


@dataclass(frozen=True)
class Raise(BuiltIn):
    """Queues an event for the nearest machine alone, which handles it before it has settled."""

    name: Word = field()
    """The event's name."""
    _: KW_ONLY
    data: Data = None
    """What it carries, read as `message.data`."""


@dataclass(frozen=True)
class Log(BuiltIn):
    """Writes a line to the logger `cunning`, as `ctx.log` does."""

    text: Data
    """What to write."""
    _: KW_ONLY
    level: Literal["debug", "info", "warning", "error"] = "info"
    """How much it matters."""
    category: Word | None = None
    """A word to filter the log by."""
