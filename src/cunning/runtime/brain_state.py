"""What a brain holds, and the services that its runs ask of it."""

import operator
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, cast

from ..decisions.timing import share_of
from . import trace
from .agents import clarified
from .archetype import Archetype
from .blackboard import new_blackboard, settings_at_default
from .chance import Chance, checked_seed
from .ledger import FREE, HOLD_ALL, HOLD_UPDATES, MOVED_ON, Ledger
from .messages import Message
from .run import Run, Scope, innermost_paths, walk
from .status import Status
from .tokens import Tokens, is_free

if TYPE_CHECKING:
    from .brain import Brain
    from .director import Director
    from .reactive import ReactiveRun


class BrainState:
    __slots__ = (
        *("__weakref__", "agent", "archetype", "blackboard", "name", "navigator", "now", "seed", "world"),
        *("_chance", "_commands", "_delayed", "_deliveries", "_director", "_dt", "_hold", "_inbox"),
        *("_is_hearing_aloud", "_ledger", "_memory", "_mode", "_observer", "_offset", "_on_change"),
        *("_on_error", "_own_tokens", "_pass", "_phase", "_program", "_progress", "_reported", "_requests"),
        *("_root", "_status", "_traces", "_watchers", "_yielding", "_hearing", "_settings"),
    )

    _is_hearing_aloud: bool
    """Whether the message being delivered is traced."""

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
        on_change: "Callable[[Brain, tuple[str, ...], tuple[str, ...]], object] | None" = None,
        on_error: "Callable[[Brain, Exception], object] | None" = None,
    ) -> None:
        if not isinstance(archetype, Archetype):
            raise TypeError(f"a Brain takes an Archetype first, as load() returns, not {archetype!r}")
        self.archetype = archetype
        self.agent = agent
        self.name = archetype.name if name is None else name
        self.seed = checked_seed(seed)
        self.blackboard = new_blackboard(archetype._blueprint, blackboard)
        self._settings = settings_at_default(archetype._blueprint, blackboard) if blackboard else ()
        """The entries that the game set to their very defaults, and which must not follow a new default."""
        self.world = world
        self.navigator = navigator
        self.now = 0.0
        self._on_change = on_change
        self._on_error = on_error
        self._program = archetype._program(agent)
        self._root: Run[Any] | None = None
        self._status: Status | None = None
        """The root's latest status; `None` before the first start."""
        self._mode = 0
        self._dt = 0.0
        self._pass = 0
        """Counts ticks, and each further pass of a turn."""
        self._offset = self._phase = operator.index(offset)
        """`_pass + _phase` is the tick number plus the offset."""
        self._inbox: list[Message] = []
        self._delayed: list[Message] | None = None
        self._deliveries = 0
        self._hearing: Message | None = None
        self._requests = 0
        self._hold: int = FREE
        self._ledger: Ledger | None = None
        self._progress = 0
        """Whether a further pass of a turn could do anything new."""
        self._commands: list[Any] | None = None
        self._yielding: ReactiveRun[Any] | None = None
        """The reactive selector whose running branch must stop before a game action starts."""
        self._memory: dict[tuple[str, str], Any] | None = None
        self._chance: Chance | None = None
        self._reported: tuple[str, ...] = ()
        self._own_tokens: Tokens | None = None
        self._director: Director | None = None
        self._observer: trace.Observer | None = None
        self._traces: Callable[[int], bool] = trace.logs_at
        self._watchers: tuple[Callable[[], None], ...] = ()

    @property
    def _brain(self) -> "Brain":
        return cast("Brain", self)

    @property
    def _tick_number(self) -> int:
        return self._pass + self._phase - self._offset

    @property
    def _share(self) -> float:
        return share_of(self._offset)

    @property
    def _random(self) -> Chance:
        if self._chance is None:
            self._chance = Chance(self.seed)
        return self._chance

    @property
    def _remembered(self) -> dict[tuple[str, str], Any]:
        """What outlives a run, such as history and cooldowns, by its kind and its node's id."""
        if self._memory is None:
            self._memory = {}
        return self._memory

    def _recall(self, kind: str, id: str, default: Any) -> Any:
        return default if self._memory is None else self._memory.get((kind, id), default)

    def _active(self) -> tuple[str, ...]:
        return () if self._root is None else tuple(innermost_paths(self._root))

    def _open_ledger(self) -> Ledger:
        if self._ledger is None:
            self._ledger = Ledger()
        return self._ledger

    def _next_pass(self) -> int:
        """Return the pass in which something that has just ended may begin again."""
        self._progress |= MOVED_ON
        return self._pass + (2 if self._ledger is not None and self._ledger.is_ahead else 1)

    def _awaits(self, message: Message) -> bool:
        """Tell whether a running action has asked for this very answer."""
        return message.request is not None and any(run.awaits(message) for run in walk(self._root))

    def _report(self, error: BaseException, owner: str, *, may_recur: bool = False) -> None:
        """Keep an exception of the game's for the end of the tick, which Ctrl-C and the like bring on."""
        if not isinstance(error, Exception):
            self._open_ledger().interrupt, self._hold = error, HOLD_ALL
            return
        error = clarified(self._brain, error)
        note = f"in {self.name} at {owner}"
        if note not in getattr(error, "__notes__", ()):
            error.add_note(note)
        ledger = self._open_ledger()
        # A guard is read any number of times in a tick, but its fault is one fault.
        if not may_recur or not any(_is_same_fault(error, earlier) for earlier in ledger.errors[-20:]):
            ledger.errors += (error,)
            if self._observer is not None:
                self._observer.note(
                    "error", owner, {"type": type(error).__name__, "text": trace.text_of(error)}
                )
        if self._on_error is not None and self.archetype._logs_errors:
            trace.warn_once(
                self._brain,
                (owner, type(error)),
                f"{owner} raised {type(error).__name__}: {trace.text_of(error)}",
            )

    def _command(self, command: object) -> None:
        if not self._open_ledger().takes_commands:
            raise RuntimeError(
                "ctx.command is for turn-based games: call brain.turn() in place of brain.tick()"
            )
        self._commands = [*(self._commands or ()), command]
        self._hold = max(self._hold, HOLD_UPDATES)

    def _need_director(self, what: str) -> "Director":
        if self._director is None:
            raise RuntimeError(f"{what} needs a director: make this brain with Director.spawn")
        return self._director

    def _brain_of(self, thing: Any) -> "Brain | None":
        """Return `None` for an NPC that has been removed."""
        found = thing if isinstance(thing, BrainState) else getattr(thing, "brain", None)
        if not isinstance(found, BrainState) and self._director is not None:
            found = self._director.brain_of(thing)
            if found is None and self._director._may_have_removed(thing):
                return None
        if not isinstance(found, BrainState):
            raise LookupError(
                f"cannot send to {thing!r}: it is no brain, has no .brain, and no director knows it"
            )
        return found._brain

    def _tokens(self, *, per_agent: bool) -> Tokens:
        if self._director is not None and not per_agent:
            return self._director._tokens
        if self._own_tokens is None:
            self._own_tokens = Tokens({})
        return self._own_tokens

    def _is_free(self, token: object, asker: Scope[Any]) -> bool:
        return is_free(
            token, asker, self._own_tokens, None if self._director is None else self._director._tokens
        )


def _is_same_fault(first: Exception, second: Exception) -> bool:
    def signature(error: Exception) -> tuple[object, ...]:
        return type(error), trace.text_of(error), getattr(error, "__notes__", None)

    return signature(first) == signature(second)
