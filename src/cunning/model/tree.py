"""The composites and decorators of behavior trees."""

import collections.abc
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from ..expressions import Expr, Type
from .definition import (
    Amount,
    BuiltIn,
    Count,
    Data,
    Flag,
    Function,
    Guard,
    NodeLike,
    Nodes,
    Number,
    OneNode,
    Problems,
)
from .ignoring import Ignore
from .shapes import Child, Many, Value

NoRepeat = Annotated[int, Value(Type.INT, dynamic=False, least=0, counts_true=True)]


@dataclass(frozen=True)
class Composite(BuiltIn):
    do: Nodes
    """Its children, in order."""

    def _problems(self) -> Problems:
        if not self.do:
            yield "do", "this list has nothing to do; give it at least one node"


@dataclass(frozen=True)
class Sequence(Composite):
    """Runs its children in order until one fails. A list of nodes means the same."""

    _: KW_ONLY
    resume: Flag = False
    """After it was cut off, begin again at the child that was running, from that child's start."""


@dataclass(frozen=True)
class Selector(Composite):
    """Runs its children in order until one succeeds."""


@dataclass(frozen=True)
class ReactiveSequence(Composite):
    """A sequence that begins at its first child every tick, so earlier conditions are tested again."""

    _interrupts = True


@dataclass(frozen=True)
class ReactiveSelector(Composite):
    """A selector that begins at its first child every tick, so a higher branch can take over."""

    _interrupts = True


@dataclass(frozen=True)
class Parallel(Composite):
    """Runs all its children at once. All of them, or `count`, must succeed."""

    _interrupts = True
    _: KW_ONLY
    count: Annotated[int | Expr | Function | None, Value(Type.INT, least=1)] = None
    """How many children must succeed; by default all."""

    def _problems(self) -> Problems:
        yield from super()._problems()
        if isinstance(self.count, int) and self.count > len(self.do):
            yield "count", f"count is {self.count}, more than the number of children, {len(self.do)}"


@dataclass(frozen=True)
class Race(Composite):
    """Runs all its children at once. The first to finish decides."""

    _interrupts = True


@dataclass(frozen=True)
class Random(Composite):
    """Runs one child, drawn by `weights`, that is not among the last `no_repeat` it drew."""

    _: KW_ONLY
    weights: Annotated[collections.abc.Sequence[Any], Many(Value(Type.FLOAT, least=0))] = ()
    """One for each child; by default all are as likely."""
    no_repeat: NoRepeat = 0
    """Leave out the children of the last so many draws."""

    def _problems(self) -> Problems:
        yield from super()._problems()
        if self.weights and len(self.weights) != len(self.do):
            yield "weights", f"each child needs one weight: that is {len(self.do)}, not {len(self.weights)}"
        elif self.weights and not any(self.weights):
            yield "weights", "every weight is 0, so no child can be drawn"
        if self.do and self.no_repeat >= len(self.do):
            yield "no_repeat", f"no_repeat must be less than the number of children, {len(self.do)}"


@dataclass(frozen=True)
class Decorator(BuiltIn):
    do: OneNode
    """Its child."""


@dataclass(frozen=True)
class Invert(Decorator):
    """Turns its child's success into failure, and its failure into success."""


@dataclass(frozen=True)
class Repeat(Decorator):
    """Runs its child until it has succeeded `times` times, or forever. A failure ends it."""

    _waits = True
    _: KW_ONLY
    times: Count | None = None
    """How many successes end it; by default it goes on forever."""


@dataclass(frozen=True)
class Retry(Decorator):
    """Runs its child until it succeeds, making at most `times` attempts in all."""

    _waits = True
    _: KW_ONLY
    times: Count | None = None
    """The most attempts to make; by default there is no limit."""


@dataclass(frozen=True)
class Timeout(Decorator):
    """Cuts its child off and fails after `seconds`."""

    _waits = _interrupts = True
    _: KW_ONLY
    seconds: Amount
    """How long the child may run."""


@dataclass(frozen=True)
class Cooldown(Decorator):
    """Fails for `seconds` after its child has ended, however it ended."""

    _: KW_ONLY
    seconds: Amount
    """How long it fails after the child has ended."""


@dataclass(frozen=True)
class Claim(Decorator):
    """Holds a token while its child runs. With none free it fails, or with `wait` waits.

    A higher `priority` takes the token from a lower one. A `per_agent` token is this brain's alone.
    """

    _interrupts = True
    _: KW_ONLY
    token: Data = None
    """The token to hold."""
    tokens: Annotated[
        collections.abc.Sequence[object] | Expr | Function | None, Value(Type.LIST, fresh=True)
    ] = None
    """Several tokens, in place of `token`. It takes them all at once, or none."""
    capacity: Count = 1
    """How many may hold each token at once. The first holder's rules, unless the director names one."""
    priority: Number = 0
    """A higher one takes the token from a lower one."""
    wait: Flag = False
    """With no token free, wait for one and do not fail."""
    per_agent: Flag = False
    """The token is this brain's alone."""

    def _problems(self) -> Problems:
        if self.token is None and self.tokens is None:
            yield None, 'a claim needs "token", or a list of "tokens"'
        elif self.token is not None and self.tokens is not None:
            yield "tokens", 'a claim takes "token" or "tokens", not both; put them all in "tokens"'


@dataclass(frozen=True)
class If(BuiltIn):
    """Runs the steps of `then` or of `else`, at once."""

    when: Guard
    """The expression to test."""
    then: Annotated[NodeLike | None, Child(is_step=True)] = None
    """Steps to run if it holds."""
    else_: Annotated[NodeLike | None, Child(is_step=True)] = None
    """Steps to run if it does not."""
    _: KW_ONLY
    ignore: Ignore = None

    def _problems(self) -> Problems:
        if self.then is None and self.else_ is None:
            yield None, 'this "if" has nothing to do; give it "then" or "else", or write a condition'
