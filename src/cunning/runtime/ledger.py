"""What happens in one eventful tick and must be settled at its end. A quiet tick has no ledger."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Final, NamedTuple

if TYPE_CHECKING:
    from .messages import Lineage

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
    """A call that waits until the current step is whole."""

    job: Callable[[], None]
    hold: int
    """How much of the tick waits for it."""
    is_a_stop: bool
    """Such a job only ends things, and may be repeated. It is never dropped, or a token would be lost."""


class Ledger:
    # Class-level defaults keep a new ledger cheap.
    errors: tuple[Exception, ...] = ()
    interrupt: BaseException | None = None
    """A Ctrl-C or the like that came in a transition or a stop, and is raised once that is whole."""
    controls: tuple[Control, ...] = ()
    controls_run = 0
    takes_commands = False
    is_between_ticks = False
    steps = 0
    last_steps: tuple[str, ...] = ()
    is_exhausted = False
    fired: dict[object, int] | None = None
    is_ahead = False
    """Whether this is a `start` outside any tick, which counts as the beginning of the next one."""
    relays: "dict[int, Lineage] | None" = None
    """The deliveries that were answered with a message which repeats an earlier one of its lineage."""
    relayed = 0

    def keep_only_stops(self) -> None:
        self.controls = tuple(control for control in self.controls if control.is_a_stop)

    def take_steps(self, where: str) -> bool:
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
