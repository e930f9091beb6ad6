"""The part of a brain that its nodes work with, and the state of one eventful tick."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final, NamedTuple, Protocol

from . import trace
from .inputs import clarified
from .rest import Rest
from .rng import Rng
from .tokens import Tokens
from .trace import DEBUG, Observer, logs_at

if TYPE_CHECKING:
    from .archetype import Archetype
    from .messages import Lineage, Message
    from .plan import Program


STEP_LIMIT = 10_000
STEPS_UNWATCHED = 9_000
"""Only the steps after these are remembered, to name the cycle."""
STEPS_PER_MESSAGE = 20
"""Each message delivered raises the tick's limit by this much, so a full queue is no runaway."""
_STEPS_REMEMBERED = 40

# How much of the tick waits, once game code has asked the brain for something. Each includes the one before.
FREE: Final = 0
HOLD_STARTS: Final = 1
"""For `replan` and `reload`: nothing new starts."""
HOLD_UPDATES: Final = 2
"""For a command: the turn is over."""
HOLD_ALL: Final = 3
"""For `stop` and `restart`: messages wait too."""

# What a pass of a turn has come to, which tells whether another is worth making.
MOVED_ON: Final = 1
"""Something ended or was chosen, so the next pass may start something else."""
HAD_EFFECT: Final = 2
"""An action succeeded, a message arrived or a guard held, so anything may be different."""


class StepLimitError(RuntimeError):
    """A tick or a turn went round in circles. The message names the cycle."""


class Control(NamedTuple):
    """A control call that waits until the current step is whole."""

    job: Callable[[], None]
    hold: int
    is_a_stop: bool
    """Such a job only ends things, and may be repeated. It is never dropped, or a token would be lost."""


class TickState:
    """What must be settled at the end of a tick. A tick in which nothing happens has none."""

    # Class-level defaults keep a new one cheap.
    errors: tuple[Exception, ...] = ()
    interrupt: BaseException | None = None
    """A Ctrl-C or the like that came in a transition or a stop, and is raised once that is whole."""
    controls: tuple[Control, ...] = ()
    controls_run = 0
    takes_commands = False
    is_between_ticks = False
    is_ahead = False
    """Whether this is a `start` outside any tick, which counts as the beginning of the next one."""
    steps = 0
    last_steps: tuple[str, ...] = ()
    is_exhausted = False
    fired: dict[object, int] | None = None
    """How often each polled transition has fired."""
    relays: dict[int, Lineage] | None = None
    """The deliveries that were answered with a message which repeats an earlier one of its lineage."""
    relayed = 0
    flooded_by: Message | None = None
    """One of a flood of messages. What the update then sends counts as its answer."""

    def take_step(self, where: str) -> bool:
        """Count a step, and tell whether the tick may go on. The first refusal is reported as an error."""
        self.steps += 1
        if self.steps > STEPS_UNWATCHED and not self.is_exhausted:
            self.last_steps = (*self.last_steps[-_STEPS_REMEMBERED:], where)
            if self.steps > STEP_LIMIT:
                self.is_exhausted = True
                cycle = name_cycle(self.last_steps)
                sentence = f"this tick passed the limit of {STEP_LIMIT:,} steps, in the cycle {cycle}"
                self.errors += (StepLimitError(sentence),)
        return not self.is_exhausted


def name_cycle(places: tuple[str, ...]) -> str:
    """Join the latest places, back to where the last one came up before."""
    earlier = [index for index, place in enumerate(places[:-1]) if place == places[-1]]
    return " -> ".join(places[earlier[-1] if earlier else 0 :])


class Membership(Protocol):
    """What a brain asks of its director."""

    director: Any
    skips_until: float

    def begin_skipping(self) -> None:
        """The brain has begun to rest, so the director may move its clock in place of ticking it."""

    def end_skipping(self) -> None: ...

    @property
    def tokens(self) -> Tokens: ...

    def group_blackboard(self) -> dict[str, Any]: ...

    def broadcast(self, name: str, fields: dict[str, Any], group: Any, radius: float | None) -> None: ...

    def nearby(self, radius: float) -> list[Any]: ...

    def receivers(self, agent: object) -> list[Any] | None:
        """Return an agent's brain in a list, which is empty if it was removed. `None` is for a stranger."""

    def postdate(self, message: Message) -> None: ...

    def frame_jobs(self) -> list[tuple[int, Callable[[], None]]] | None:
        """Return the jobs for the end of this frame, with their ranks. `None` is for between frames."""

    def lag(self) -> float:
        """Return the seconds that have passed since the brain's last tick."""

    def tick_soon(self) -> None:
        """Tick the brain in the next frame, whatever its rate."""


class BrainState:
    """All that a node knows of its brain. `Runner` adds the order of a tick, and `Brain` the public names."""

    __slots__ = (
        *("archetype", "blackboard", "commands", "deliveries", "dt", "hold", "member", "memory"),
        *("name", "navigator", "now", "observer", "offset", "on_change", "on_error", "own_tokens", "owner"),
        *("passes", "phase", "program", "progress", "requests", "rest", "rng", "seed", "tick"),
        *("untraced_in", "world", "yielding", "invitations"),
    )

    owner: Any
    """The `Brain` that the game holds."""
    archetype: Archetype
    program: Program
    name: str
    seed: int
    blackboard: dict[str, Any]
    world: Any
    navigator: Any
    on_change: Callable[..., object] | None
    on_error: Callable[..., object] | None
    member: Membership | None
    observer: Observer | None

    now: float
    dt: float
    passes: int
    """Counts ticks, and each further pass of a turn."""
    offset: int
    phase: int
    """`passes + phase` is the tick number plus the offset."""
    deliveries: int
    """Counts messages, so that a node does not hear the one that started it."""
    requests: int

    tick: TickState | None
    rest: Rest
    hold: int
    progress: int
    commands: list[Any] | None
    yielding: Any
    """The reactive selector whose running branch must `make_way` before a game action starts."""
    untraced_in: int
    """The latest pass in which `traces` was false. Hot code tests this first, to save the call."""

    memory: dict[tuple[str, str], Any] | None
    """What outlives a run, such as history and cooldowns, by its kind and its node's id."""
    rng: Rng | None
    own_tokens: Tokens | None
    invitations: tuple[Any, ...]
    """The runs that stand for those who ask it, earliest first."""

    @property
    def agent(self) -> Any:
        """The `Brain` holds it, since games read it there so often. Hot code goes to `owner.agent`."""
        return self.owner.agent

    @property
    def tick_number(self) -> int:
        return self.passes + self.phase - self.offset

    def random(self) -> Rng:
        if self.rng is None:
            self.rng = Rng(self.seed)
        return self.rng

    def recall(self, kind: str, id: str, default: Any) -> Any:
        return default if self.memory is None else self.memory.get((kind, id), default)

    def remember(self, kind: str, id: str, value: Any) -> Any:
        if self.memory is None:
            self.memory = {}
        self.memory[kind, id] = value
        return value

    def forget(self, kind: str, id: str) -> None:
        if self.memory is not None:
            self.memory.pop((kind, id), None)

    def traces(self) -> bool:
        """Tell whether a recorder or the debug log wants events."""
        if self.observer is not None or logs_at(DEBUG):
            return True
        self.untraced_in = self.passes
        return False

    def note(self, kind: str, owner: str, /, **values: Any) -> None:
        """Tell of an event, if anyone wants it."""
        if self.untraced_in != self.passes and self.traces():
            trace.event(self, kind, owner, values)

    def open_tick(self) -> TickState:
        if self.tick is None:
            self.tick = TickState()
            if self.rest.began_in:
                self.end_rest()
        return self.tick

    def end_rest(self) -> None:
        """Update every run again, from the next update on."""
        raise NotImplementedError

    def next_pass(self) -> int:
        """Return the pass in which something that has just ended may begin again."""
        self.progress |= MOVED_ON
        return self.passes + (2 if self.tick is not None and self.tick.is_ahead else 1)

    def report(self, error: BaseException, owner: str, *, may_recur: bool = False) -> None:
        """Keep an exception of the game's for the end of the tick. Ctrl-C and the like end it early."""
        tick = self.open_tick()
        if not isinstance(error, Exception):
            tick.interrupt, self.hold = error, HOLD_ALL
            return
        error = clarified(self, error)
        note, kind, text = f"in {self.name} at {owner}", type(error).__name__, trace.text_of(error)
        if note not in getattr(error, "__notes__", ()):
            error.add_note(note)
        # A guard is read any number of times in a tick, but its fault is one fault.
        if not may_recur or _signature(error) not in map(_signature, tick.errors[-20:]):
            tick.errors += (error,)
            if self.observer is not None:
                self.observer.note("error", owner, {"type": kind, "text": text})
        if self.on_error is not None and self.archetype._logs_errors:
            trace.warn_once(self, (owner, type(error)), f"{owner} raised {kind}: {text}")

    def command(self, command: object) -> None:
        if not self.open_tick().takes_commands:
            raise RuntimeError(
                "ctx.command is for turn-based games: call brain.turn() in place of brain.tick()"
            )
        self.commands = [*(self.commands or ()), command]
        self.hold = max(self.hold, HOLD_UPDATES)

    def membership(self, what: str) -> Membership:
        if self.member is None:
            raise RuntimeError(f"{what} needs a director: make this brain with Director.spawn")
        return self.member

    def tokens(self, *, per_agent: bool) -> Tokens:
        if self.member is not None and not per_agent:
            return self.member.tokens
        if self.own_tokens is None:
            self.own_tokens = Tokens({})
        return self.own_tokens

    def is_in_frame(self) -> bool:
        return self.member is not None and self.member.frame_jobs() is not None

    def after_frame(self, rank: int, job: Callable[[], None]) -> None:
        """Act on another brain once all have ticked, lowest rank first. Between frames, do it now."""
        if self.member is not None and (jobs := self.member.frame_jobs()) is not None:
            jobs.append((rank, job))
            return
        try:
            job()
        except Exception as error:
            self.open_tick().errors += (error,)

    def stop_for(self, other: BrainState, job: Callable[[], None]) -> None:
        """Stop something for another brain, as soon as this one's current step is whole."""
        raise NotImplementedError


def _signature(error: Exception) -> tuple[object, ...]:
    return type(error), trace.text_of(error), getattr(error, "__notes__", None)
