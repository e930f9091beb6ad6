"""One agent's run of an archetype: its public names. The order of a tick is in `core/ticking.py`."""

import math
import operator
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from ...expressions.arithmetic import number
from ...expressions.contacts import thing_behind
from ...model.outline import is_on_path
from ..core.archetype import Archetype
from ..core.blackboard import new_blackboard, settings_at_default
from ..core.messages import Message, is_admitted, this_thread, withdraw
from ..core.reloading import reload
from ..core.rng import checked_seed
from ..core.run import Scope, Score, walk
from ..core.state import HOLD_ALL, HOLD_STARTS
from ..core.status import RUNNING, Status
from ..core.ticking import BUSY, PAUSED, RESTING, SMALLEST_SUSPICIOUS_DT, STOPPED, Runner
from ..saves.brains import check_savable, read_brain, wake, write_brain
from ..saves.references import BrainPacker
from ..saves.values import Decode, Encode, Unpacker
from .context import Context

OnChange: TypeAlias = Callable[["Brain", tuple[str, ...], tuple[str, ...]], object]
OnError: TypeAlias = Callable[["Brain", Exception], object]

_new = object.__new__


def _in_state(name: str, doc: str) -> Any:
    """Return an attribute that is kept in the brain's state."""

    def assign(brain: "Brain", value: object) -> None:
        brain._state.end_rest()
        setattr(brain._state, name, value)

    return property(operator.attrgetter(f"_state.{name}"), assign, doc=doc)


class Brain:
    """One agent's run of an archetype.

    `blackboard` overrides the archetype's defaults. `offset` spreads the slow layers of many brains over
    different ticks. `on_change(brain, old, new)` reports a changed `active` once a tick, and
    `on_error(brain, error)` takes the exceptions of game code that a tick would otherwise raise at its end.
    """

    if not TYPE_CHECKING:
        # A type checker would take the properties below for slots that are missing.
        __slots__ = ("__weakref__", "_state", "agent")

    archetype: Archetype = _in_state("archetype", "The edition that it runs.")
    name: str = _in_state("name", "Its name in logs and errors.")
    seed: int = _in_state("seed", "The seed of its random numbers.")
    blackboard: dict[str, Any] = _in_state("blackboard", "Its own settings and notes.")
    world: Any = _in_state("world", "Whatever the game gave it as `world`.")
    navigator: Any = _in_state("navigator", "What moves its agent, or `None`.")
    now: float = _in_state("now", "Its clock: the sum of its `dt`s.")

    def __init__(
        self,
        archetype: Archetype,
        agent: Any = None,
        name: str | None = None,
        seed: int | None = None,
        blackboard: Mapping[str, Any] | None = None,
        offset: int = 0,
        world: Any = None,
        navigator: Any = None,
        on_change: OnChange | None = None,
        on_error: OnError | None = None,
    ) -> None:
        if not isinstance(archetype, Archetype):
            raise TypeError(f"a Brain takes an Archetype first, as load() returns, not {archetype!r}")
        self.agent = agent
        """The game's own thing that it decides for."""
        state = self._state = Runner(self, archetype, checked_seed(seed), operator.index(offset))
        state.name = archetype.name if name is None else name
        state.blackboard = new_blackboard(archetype._blueprint, blackboard)
        if blackboard:
            state.settings = settings_at_default(archetype._blueprint, blackboard)
        state.world, state.navigator = world, navigator
        state.on_change, state.on_error = on_change, on_error

    def start(self) -> None:
        """Start the root now. This is optional: the first tick does it."""
        state = self._state
        if state.mode & STOPPED:
            self.restart()
        elif state.status is None:
            state.control(state.start_if_new)

    def tick(self, dt: float) -> Status:
        """Advance the clock by `dt` seconds, deliver messages and update the root. Return its status."""
        state = self._state
        if state.mode:
            if state.mode != RESTING:
                return state.tick_in_full(dt)
            rest = state.rest
            if type(dt) is float and 0.0 <= dt < SMALLEST_SUSPICIOUS_DT and not state.inbox:
                now, passes = state.now + dt, state.passes + 1
                if now < rest.until and passes < rest.until_pass:
                    state.now, state.passes, state.dt = now, passes, dt
                    return RUNNING
            state.end_rest()
        # A fixed step is the very object that was checked in the last tick.
        if dt is not state.dt:
            if not (type(dt) is float and dt >= 0.0 and dt < SMALLEST_SUSPICIOUS_DT):
                return state.tick_in_full(dt)
            state.dt = dt
        state.mode = BUSY
        # These take an instruction less than `+=`.
        state.now = state.now + dt
        state.passes = state.passes + 1
        try:
            if (state.inbox or state.delayed) and state.deliver() is not None:
                status = state.finish_pass()
            else:
                status = state.root.update()  # type: ignore[union-attr]
                if state.tick is None and status is RUNNING:
                    state.mode = 0
                    if not state.passes & state.rest.mask:
                        state.try_to_rest()
                    return status
                if status is not state.status:
                    state.note_status(status)
                status = state.wrap_up()
        except BaseException as error:
            try:
                state.recover_from(error)
            finally:
                state.mode &= ~BUSY
            raise
        state.mode &= ~BUSY
        return status

    def turn(self) -> Any:
        """Make passes until an action calls `ctx.command(x)`, and return `x`; `None` if none does."""
        return self._state.take_turn()

    def send(
        self,
        name: str,
        data: Any = None,
        sender: Any = None,
        request: Any = None,
        failed: bool = False,
        flags: int = 0,
        delay: float = 0.0,
    ) -> Message:
        """Queue a message for the next tick, or `delay` seconds of game time on. Any thread may call this."""
        if not isinstance(name, str):
            raise TypeError(f"a message's name is text, not {name!r}")
        state = self._state
        # Filling it in here takes half the time of calling the class.
        message = _new(Message)
        message.name = name
        message.data = data
        message.sender = sender
        message.request = request
        message.failed = failed
        message.flags = flags
        message.delay = delay
        message._due = state.now
        message._sent_in = state.passes
        message._lineage = None
        if delay != 0.0:
            if not 0 < number(delay) < math.inf:
                raise ValueError(f"a delay is a finite number of seconds, 0 or more, not {delay!r}")
            message._due += float(delay)
        if (member := state.member) is not None:
            member.postdate(message)
        if not (state.inbox or state.delayed or state.mode or this_thread.delivery.brain) or is_admitted(
            state, message
        ):
            state.inbox.append(message)
            # Only now, or a tick on another thread could begin a new rest before the message is there.
            if member is not None:
                member.skips_until = 0.0
        return message

    def cancel(self, message: Message | str, *, request: Any = None) -> int:
        """Withdraw a message that `send` returned, or all those of a name and `request`. Return how many."""
        self._state.end_rest()
        return withdraw(
            self._state, lambda m: m is message or (m.name == message and request in (None, m.request))
        )

    def replan(self) -> None:
        """Stop the running behavior, locked or not, and choose afresh."""
        self._state.control(self._state.replan, hold=HOLD_STARTS)

    def stop(self, reason: str = "") -> None:
        """Stop everything that runs, innermost first. The brain then ignores ticks and messages."""
        self._state.control(lambda: self._state.stop(reason), hold=HOLD_ALL, is_a_stop=True)

    def restart(self) -> None:
        """Clear the run (history, cooldowns, messages), keep the blackboard, and start the root again."""
        state = self._state
        state.inbox.clear()
        state.delayed = None
        state.control(state.restart, hold=HOLD_ALL)

    def pause(self) -> None:
        """Ignore ticks, and keep messages, until `resume`."""
        self._state.set_mode(PAUSED, is_on=not self._state.mode & STOPPED)

    def resume(self) -> None:
        """Take ticks again after `pause`."""
        self._state.set_mode(PAUSED, is_on=False)

    def reload(self, archetype: Archetype) -> None:
        """Change to a new edition of the archetype, keeping whatever it still has by path."""
        if not isinstance(archetype, Archetype):
            raise TypeError(f"reload takes an Archetype, as load() returns, not {archetype!r}")
        self._state.control(lambda: reload(self._state, archetype), hold=HOLD_STARTS)

    def save(self, *, encode: Encode | None = None, exact: bool = True) -> dict[str, Any]:
        """Return the whole run as plain JSON data. `encode(thing)` gives plain data for a game object.

        An action that a load could not continue is a `SaveError`. With `exact=False`, a generator starts
        over and a deferred clean-up is lost.
        """
        check_savable(self._state, exact=exact)
        return write_brain(self._state, BrainPacker(encode, [self._state], {}))

    @classmethod
    def restore(
        cls,
        archetype: Archetype,
        agent: Any,
        saved: Mapping[str, Any],
        *,
        decode: Decode | None = None,
        world: Any = None,
        navigator: Any = None,
        on_change: OnChange | None = None,
        on_error: OnError | None = None,
    ) -> "Brain":
        """Return a brain that continues as the saved one would. `decode(data)` undoes `encode`."""
        brain = cls(
            archetype, agent, world=world, navigator=navigator, on_change=on_change, on_error=on_error
        )
        read_brain(brain._state, saved, unpacker := Unpacker(decode))
        unpacker.contacts.settle_before_a_tick([brain._state])
        wake(brain._state)
        return brain

    @property
    def paused(self) -> bool:
        """Whether `pause` is in force. A navigator holds a paused brain's agent still."""
        return bool(self._state.mode & PAUSED)

    @property
    def active(self) -> tuple[str, ...]:
        """The paths of the innermost active states and behaviors."""
        return self._state.active()

    def is_in(self, name: str) -> bool:
        """Tell whether a path, or a name on one, is active at this very moment."""
        return any(is_on_path(name, path) for path in self._state.active())

    @property
    def scores(self) -> tuple[Score, ...]:
        """The eligible candidates of each running utility selector, best first, as they score now."""
        return tuple(score for run in walk(self._state.root) for score in run.scores())

    def _context_of(self, scope: Scope[Any]) -> Context[Any]:
        """Return the `ctx` of the guards and functions of a state, a behavior or the root."""
        context: Context[Any] = Context()
        context._run = context._scope = scope
        context.agent = self.agent
        return context

    def _receivers(self, thing: Any) -> "list[Brain]":
        """Return the brain that `to` names, or none if it has been removed."""
        thing = thing_behind(thing)
        found = thing if isinstance(thing, Brain) else getattr(thing, "brain", None)
        if isinstance(found, Brain):
            return [found]
        receivers = self._state.member.receivers(thing) if self._state.member else None
        if receivers is None:
            raise LookupError(
                f"cannot send to {thing!r}: it is no brain, has no .brain, and no director knows it"
            )
        return receivers

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Brain cannot be copied or pickled; use brain.save() and Brain.restore(...)")

    def __repr__(self) -> str:
        return f"<Brain {self.name}: {', '.join(self.active) or 'no state'}>"
