"""One agent's run of an archetype: its public face. The order of a tick is in `ticking`."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, NoReturn

from ..expressions.arithmetic import number
from ..model.outline import is_on_path
from . import reloading, saving, trace
from .archetype import Archetype
from .codec import Decode, Encode, Unpacker
from .echoes import delivering, trace_descent
from .ledger import FREE, HOLD_ALL, HOLD_STARTS
from .messages import MOST_QUEUED, Message, is_echo, withdraw
from .references import BrainPacker
from .run import walk
from .status import RUNNING, Status
from .ticking import BUSY, PAUSED, SMALLEST_SUSPICIOUS_DT, STOPPED, Ticking
from .turns import take_turn
from .utility import UtilityRun

_new = object.__new__


class Score(NamedTuple):
    """An eligible candidate of a utility selector."""

    path: str
    target: Any
    score: float


class Brain(Ticking):
    """One agent's run of an archetype.

    `blackboard` overrides the archetype's defaults. `offset` spreads the slow layers of many brains over
    different ticks. `on_change(brain, old, new)` reports a changed `active` once a tick, and
    `on_error(brain, error)` takes the exceptions of game code that a tick would otherwise raise at its end.
    """

    __slots__ = ()

    def start(self) -> None:
        """Start the root now. This is optional: the first tick does it."""
        if self._mode & STOPPED:
            self.restart()
        elif self._status is None:
            if self._mode or self._ledger is not None:
                self._control(self._start_if_new, hold=FREE)
            else:
                self._start_at_once()

    def tick(self, dt: float) -> Status:
        """Advance the clock by `dt` seconds, deliver messages and update the root. Return its status."""
        root = self._root
        if self._mode or root is None or self._watchers:
            return self._tick_in_full(dt)
        # A fixed step is the very object that was checked in the last tick.
        if dt is not self._dt:
            if not (type(dt) is float and dt >= 0.0 and dt < SMALLEST_SUSPICIOUS_DT):
                return self._tick_in_full(dt)
            self._dt = dt
        self._mode = BUSY
        self.now += dt
        self._pass += 1
        try:
            if self._inbox or self._delayed:
                self._deliver()
                root = self._root
                if root is None or self._ledger or self._observer or self._status is not RUNNING:
                    return self._finish_pass()
            status = root.update()
            if self._ledger is None and status is RUNNING:
                return status
            self._note_status(status)
            return self._wrap_up()
        except BaseException as error:
            self._recover_from(error)
            raise
        finally:
            self._mode -= BUSY

    def turn(self) -> Any:
        """Make passes until an action calls `ctx.command(x)`, and return `x`; `None` if none does."""
        return take_turn(self)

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
        if delay != 0.0 and not 0 < number(delay) < math.inf:
            raise ValueError(f"a delay is a finite number of seconds, 0 or more, not {delay!r}")
        # Filling it in here takes half the time of calling the class.
        message = _new(Message)
        message.name = name
        message.data = data
        message.sender = sender
        message.request = request
        message.failed = failed
        message.flags = flags
        message.delay = delay
        message._due = self.now + float(delay) if delay else self.now
        message._sent_in = self._pass
        message._lineage = None
        if self._director is not None:
            self._director._postdate(self, message)
        is_full = (self._inbox or self._delayed) and len(self._inbox) + len(
            self._delayed or ()
        ) >= MOST_QUEUED
        if delivering.brain is not None:
            trace_descent(delivering.brain, message, is_full=bool(is_full))
            if is_echo(message) and not self._awaits(message):
                return message
        if is_full and not self._is_first_answer(message):
            sentence = (
                f'the queue is full at {MOST_QUEUED:,} messages, so new ones such as "{name}" are dropped'
            )
            trace.warn_once(self, "queue", sentence)
        elif not (self._mode and self._mode & STOPPED):
            self._inbox.append(message)
        return message

    def _is_first_answer(self, message: Message) -> bool:
        """A full queue still takes the answer to a request, or the action that asked would wait for good."""
        if not self._awaits(message):
            return False
        past_the_limit = self._inbox[max(0, MOST_QUEUED - len(self._delayed or ())) :]
        return not any((m.name, m.request) == (message.name, message.request) for m in past_the_limit)

    def cancel(self, message: Message | str, *, request: Any = None) -> int:
        """Withdraw a message that `send` returned, or all those of a name and `request`. Return how many."""
        return withdraw(self, lambda m: m is message or (m.name == message and request in (None, m.request)))

    def replan(self) -> None:
        """Stop the running behavior, locked or not, and choose afresh."""
        self._control(self._replan, hold=HOLD_STARTS)

    def stop(self, reason: str = "") -> None:
        """Stop everything that runs, innermost first. The brain then ignores ticks and messages."""
        self._control(lambda: self._stop(reason), hold=HOLD_ALL, is_a_stop=True)

    def restart(self) -> None:
        """Clear the run (history, cooldowns, messages), keep the blackboard, and start the root again."""
        self._inbox.clear()
        self._delayed = None
        self._control(self._restart, hold=HOLD_ALL)

    def pause(self) -> None:
        """Ignore ticks, and keep messages, until `resume`."""
        if not self._mode & STOPPED:
            self._mode |= PAUSED

    def resume(self) -> None:
        """Take ticks again after `pause`."""
        self._mode &= ~PAUSED

    def reload(self, archetype: Archetype) -> None:
        """Change to a new edition of the archetype, keeping whatever it still has by path."""
        if not isinstance(archetype, Archetype):
            raise TypeError(f"reload takes an Archetype, as load() returns, not {archetype!r}")
        self._control(lambda: reloading.reload(self, archetype), hold=HOLD_STARTS)

    def save(self, *, encode: Encode | None = None, exact: bool = True) -> dict[str, Any]:
        """Return the whole run as plain JSON data. `encode(thing)` gives plain data for a game object.

        An action that a load could not continue is a `SaveError`. With `exact=False`, a generator starts
        over and a deferred clean-up is lost.
        """
        saving.check_savable(self, exact=exact)
        return saving.save(self, BrainPacker(encode, [self], {}))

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
        on_change: "Callable[[Brain, tuple[str, ...], tuple[str, ...]], object] | None" = None,
        on_error: "Callable[[Brain, Exception], object] | None" = None,
    ) -> "Brain":
        """Return a brain that continues as the saved one would. `decode(data)` undoes `encode`."""
        brain = cls(
            archetype, agent, world=world, navigator=navigator, on_change=on_change, on_error=on_error
        )
        saving.read_into(brain, saved, Unpacker(decode))
        saving.wake(brain)
        return brain

    @property
    def paused(self) -> bool:
        """Whether `pause` is in force. A navigator holds a paused brain's agent still."""
        return bool(self._mode & PAUSED)

    @property
    def active(self) -> tuple[str, ...]:
        """The paths of the innermost active states and behaviors."""
        return self._active()

    def is_in(self, name: str) -> bool:
        """Tell whether a path, or a name on one, is active at this very moment."""
        return any(is_on_path(name, path) for path in self._active())

    @property
    def scores(self) -> tuple[Score, ...]:
        """The eligible candidates of each running utility selector, best first, as they score now."""
        selectors = (run for run in walk(self._root) if isinstance(run, UtilityRun))
        ranked = (
            c for run in selectors for c in sorted(run.score_aside(), key=lambda candidate: -candidate[0])
        )
        return tuple(
            Score(behavior.definition.path, target, float(score)) for score, behavior, target in ranked
        )

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Brain cannot be copied or pickled; use brain.save() and Brain.restore(...)")

    def __repr__(self) -> str:
        return f"<Brain {self.name}: {', '.join(self.active) or 'no state'}>"
