"""What a scenario says: stories, and their steps."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from ..model.faults import Place
from ..rules.timers import TOLERANCE
from ..runtime import Archetype

Moment = Literal["update", "start"]

DEFAULT_DT = 1 / 60
MOST_TICKS = 100_000
"""In one story."""
EVENT_KINDS = ("enter", "exit", "start", "stop", "message", "send", "broadcast", "invite", "meet")


@dataclass(frozen=True)
class _Placed:
    place: Place | None = field(default=None, kw_only=True, compare=False, repr=False)


@dataclass(frozen=True)
class Set(_Placed):
    """Set inputs, blackboard entries and what functions give, as `Harness.set` does."""

    values: Mapping[str, Any]


@dataclass(frozen=True)
class Send(_Placed):
    name: str
    data: Any = None
    sender: Any = None
    failed: bool = False
    flags: int = 0
    delay: float = 0.0


@dataclass(frozen=True)
class Broadcast(Send):
    """Send to a cast, as `Director.broadcast` does."""

    group: Any = None
    around: Any = None
    radius: float | None = None


@dataclass(frozen=True)
class Remove(_Placed):
    members: Sequence[str]


@dataclass(frozen=True)
class Finish(_Placed):
    """End a stub, as `Harness.finish` does."""

    action: str | None = None
    failed: bool = False
    on: str | None = None
    ahead: Moment | None = None
    command: Any = None


@dataclass(frozen=True)
class Ticks(_Placed):
    """Run `count` ticks of `dt` seconds each; by default, the story's."""

    count: int = 1
    dt: float | None = None


@dataclass(frozen=True)
class Wait(_Placed):
    """Run as many ticks as make up `seconds`."""

    seconds: float


@dataclass(frozen=True)
class Turns(_Placed):
    count: int = 1


@dataclass(frozen=True)
class Reseed(_Placed):
    seed: int


@dataclass(frozen=True)
class Expect(_Placed):
    """All that it names must hold: now, at some tick `within` so many seconds, or at each one `for_` so many.

    `events` are such as `enter Combat`. They must have happened in this order since the last step that
    asked about events; others may lie between.
    """

    in_: Sequence[str] = ()
    not_in: Sequence[str] = ()
    running: Sequence[str] = ()
    not_running: Sequence[str] = ()
    blackboard: Mapping[str, Any] = field(default_factory=dict)
    events: Sequence[str] = ()
    no_events: Sequence[str] = ()
    command: Any = None
    within: float | None = None
    for_: float | None = None
    target: Any = None
    sent: Sequence[Mapping[str, Any]] = ()
    """Messages, each with its `name` and any other fields. They count from the same point as `events`."""
    holders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The members of a cast that hold each token."""
    members: Mapping[str, "Expect"] = field(default_factory=dict)
    """What must hold of each member of a cast."""

    @property
    def asks_for_events(self) -> bool:
        return bool(self.events or self.no_events or self.sent)


@dataclass(frozen=True)
class ByMember(_Placed):
    """A step for each of some members of a cast."""

    steps: Sequence[tuple[str, "Step"]]


Step: TypeAlias = Set | Send | Finish | Ticks | Wait | Turns | Reseed | Expect | Remove | ByMember
SIMPLE_STEPS: dict[str, type[Step]] = {
    "set": Set,
    "wait": Wait,
    "turns": Turns,
    "seed": Reseed,
    "remove": Remove,
}
"""Those that have one value, by their words in a file."""


@dataclass(frozen=True)
class Story(_Placed):
    """One run of a new brain. It is `given` its first values, starts, and then takes the steps."""

    name: str
    steps: Sequence[Step] = ()
    given: Mapping[str, Any] = field(default_factory=dict)
    start_in: Sequence[str] = ()
    seed: int = 0
    dt: float = DEFAULT_DT
    offset: int = 0
    now: float = 0.0
    tick: int = 0
    real_actions: bool = False
    setup: str | None = None
    """The name of the game's function that makes any of an `agent`, a `world` and a `navigator`."""
    stand_ins: Sequence[str] = ()
    durations: Mapping[str, float] = field(default_factory=dict)
    agent: Mapping[str, Any] = field(default_factory=dict)
    """Attributes that are no inputs, for the game's actions to use."""
    members: Mapping[str, "Story"] = field(default_factory=dict)
    """With a cast: each member's settings, and the steps that are its own."""
    tokens: Mapping[str, int] = field(default_factory=dict)
    """With a cast: the capacity of each token that is not 1."""
    is_early_export: bool = field(default=False, compare=False)
    """Whether it was exported when `is_free` closed only a token that is text, as it may rely on."""

    @property
    def takes_turns(self) -> bool:
        """In a story with a `turns` step, all time passes in turns."""
        return any(isinstance(step, Turns) for step in self.steps)


class Role(NamedTuple):
    archetype: Archetype
    group: str | None = None


Cast: TypeAlias = Mapping[str, Role]
SOLO = ""
"""The name of the only member, in a story about one brain."""


def cast_of(tested: Archetype | Cast) -> Cast:
    return {SOLO: Role(tested)} if isinstance(tested, Archetype) else tested


@dataclass(frozen=True)
class Scenario(_Placed):
    """Stories about one asset, whose path is relative to the scenario's file."""

    asset: str | None
    stories: Sequence[Story]


def ticks_in(seconds: float, dt: float) -> int:
    """Count the ticks after which a timer of so many seconds is due. Past the limit, counting stops."""
    return math.ceil(max(0, min(MOST_TICKS + 1, (seconds - TOLERANCE) / dt)))


def most_ticks(step: Step, dt: float) -> int:
    if isinstance(step, Expect):
        return ticks_in(step.within or 0, dt) + ticks_in(step.for_ or 0, dt)
    if isinstance(step, Wait):
        return ticks_in(step.seconds, dt)
    return step.count if isinstance(step, Ticks | Turns) else 0
