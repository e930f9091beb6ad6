"""The order of a tick and of a turn, and the control calls that may interrupt them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ...expressions.arithmetic import number
from . import trace
from .archetype import Archetype
from .inputs import warn_of_odd_inputs, warn_of_unmarked_references
from .messages import FLOOD, Message, discard, is_echo, next_message, this_thread
from .reloading import reload
from .rest import AWAKE, SHORTEST_USEFUL_REST, Rest
from .run import Finished, RootScope, Run, walk
from .state import (
    FREE,
    HAD_EFFECT,
    HOLD_ALL,
    HOLD_UPDATES,
    MOVED_ON,
    STEPS_PER_MESSAGE,
    BrainState,
    Control,
    StepLimitError,
    TickState,
    name_cycle,
)
from .status import RUNNING, SUCCEEDED, Status, StopReason
from .trace import DEBUG, Observer, logs_at

BUSY, PAUSED, STOPPED, HOOKED, RESTING, ROOTLESS = 1, 2, 4, 8, 16, 32
"""The bits of `mode`. With none set, a tick takes the short way in `Brain.tick`.

`ROOTLESS` is set from whenever the brain has no root until its next pass."""

SMALLEST_SUSPICIOUS_DT = 4.0
LARGEST_SUSPICIOUS_DT = 100.0
"""A frame at 10 to 250 Hz, in milliseconds."""
MOST_CONTROLS = 100
MOST_REPAIRS = 5
MOST_PASSES = 1_000
MOST_IDLE_PASSES = 100
"""Choices drawn at random may differ from pass to pass, and so get this many tries to come to something."""


def checked_dt(dt: Any) -> float:
    if type(dt) is float and 0.0 <= dt < math.inf:
        return dt
    try:
        seconds = float(number(dt))
    except TypeError:
        raise TypeError(f"dt is a number of seconds, not {dt!r}") from None
    if not 0 <= seconds < math.inf:
        raise ValueError(f"dt is a finite number of seconds, 0 or more, not {dt!r}")
    return seconds


def milliseconds_warning(dt: float) -> str | None:
    if SMALLEST_SUSPICIOUS_DT <= dt < LARGEST_SUSPICIOUS_DT:
        return f"dt is {dt:g}, which looks like milliseconds; tick takes seconds, as in clock.tick(60) / 1000"
    return None


def raise_together(errors: "list[Exception] | tuple[Exception, ...]", whose: str) -> None:
    if len(errors) > 1:
        raise ExceptionGroup(f"{len(errors)} errors in one tick of {whose}", list(errors))
    if errors:
        raise errors[0]


class Runner(BrainState):
    """A brain's state with what only its ticks need: the root, the queue and the callbacks."""

    __slots__ = ("delayed", "hooks", "inbox", "mode", "reported", "root", "settings", "status")

    def __init__(self, owner: Any, archetype: Archetype, seed: int, offset: int) -> None:
        self.owner, self.archetype, self.seed = owner, archetype, seed
        self.program = archetype._program(owner.agent)
        self.now = self.dt = 0.0
        self.offset = self.phase = offset
        self.passes = self.deliveries = self.requests = self.hold = self.progress = 0
        self.mode = ROOTLESS
        self.untraced_in = -1
        self.rest = AWAKE[0]
        self.member = self.observer = self.tick = self.commands = self.yielding = None
        self.memory = self.rng = self.own_tokens = None
        self.invitations = ()
        self.root: Run[Any] | None = None
        self.status: Status | None = None
        """The root's latest status; `None` before the first start."""
        self.inbox: list[Message] = []
        self.delayed: list[Message] | None = None
        self.settings: tuple[str, ...] = ()
        """The entries that the game set to their very defaults, and which must not follow a new default."""
        self.reported: tuple[str, ...] = ()
        self.hooks: tuple[Callable[[], None], ...] = ()
        """Tools' functions that are called before each tick."""

    @property
    def is_stopped(self) -> bool:
        return bool(self.mode & STOPPED)

    @property
    def hearing(self) -> Message | None:
        """The message that it is taking."""
        delivery = this_thread.delivery
        return delivery.message if delivery.brain is self else None

    def drop_root(self) -> None:
        self.mode |= ROOTLESS
        self.root = None

    def active(self) -> tuple[str, ...]:
        return () if self.root is None else tuple(self.root.paths())

    def awaits(self, message: Message) -> bool:
        """Tell whether a running action has asked for this very answer."""
        return message.request is not None and any(run.awaits(message) for run in walk(self.root))

    def set_mode(self, bit: int, *, is_on: bool) -> None:
        self.end_rest()
        if self.mode & BUSY:
            # A tick in which nothing happens ends by clearing every bit.
            self.open_tick()
        self.mode = self.mode | bit if is_on else self.mode & ~bit

    def try_to_rest(self) -> None:
        """After a tick in which nothing happened, find out how long the updates may be left out."""
        root = self.root
        if self.inbox or root is None or self.observer is not None:
            return
        rest = Rest(self.rest.failures, self.passes, self.deliveries)
        if self.delayed:
            rest.end_at(self.delayed[0]._due)
        if not (root.can_rest(rest) and self.now < rest.until):
            self.rest = rest.after_failure()
            return
        self.rest = rest
        if not rest.polls:
            self.mode = RESTING
            if self.member is not None:
                self.member.begin_skipping()

    def end_rest(self) -> None:
        rest = self.rest
        if rest.began_in:
            if self.member is not None:
                self.member.end_skipping()
            self.mode &= ~RESTING
            was_useful = self.passes - rest.began_in >= SHORTEST_USEFUL_REST
            self.rest = AWAKE[0] if was_useful else rest.after_failure()

    def tick_in_full(self, dt: Any) -> Status:
        dt = checked_dt(dt)
        if self.mode & ~ROOTLESS and not self.is_ready("tick"):
            return self.latest_status()
        if dt >= SMALLEST_SUSPICIOUS_DT and self.member is None and (warning := milliseconds_warning(dt)):
            trace.warn_once(self, "milliseconds", warning)
        return self.make_pass(dt)

    def is_ready(self, method: str) -> bool:
        if self.mode & BUSY:
            raise RuntimeError(f"{self.name} is in the middle of a step, and cannot {method} inside it")
        self.end_rest()
        for hook in self.hooks:
            hook()
        return not self.mode & (PAUSED | STOPPED)

    def make_pass(self, dt: float, *, in_turn: bool = False) -> Status:
        self.mode |= BUSY
        try:
            if in_turn:
                self.open_tick().takes_commands = True
            self.passes += 1
            self.dt = dt
            if self.root is None:
                self.start_root()
                self.run_controls()
            if self.root is not None:
                self.mode &= ~ROOTLESS
            self.now += dt
            if (self.inbox or self.delayed) and self.hold < HOLD_UPDATES:
                self.deliver()
            return self.finish_pass()
        except BaseException as error:
            self.recover_from(error)
            raise
        finally:
            self.mode &= ~BUSY

    def finish_pass(self) -> Status:
        if self.root is not None and self.hold < HOLD_UPDATES:
            thread = this_thread.delivery
            if self.tick is not None and self.tick.flooded_by is not None:
                thread.brain, thread.message = self, self.tick.flooded_by
            try:
                self.note_status(self.root.update())
            finally:
                thread.brain = thread.message = None
        return self.wrap_up()

    def deliver(self) -> TickState | None:
        """Give the root each message that is due. Whatever needs more than its update opens the tick."""
        inbox, thread = self.inbox, this_thread.delivery
        message: Any
        try:
            while True:
                if not self.delayed and not (message := inbox[0]).delay and message._sent_in < self.passes:
                    del inbox[0]
                elif (message := next_message(self)) is None:
                    return self.tick
                if message._lineage is None or not is_echo(message) or self.awaits(message):
                    thread.brain = self
                    thread.message = message
                    self.deliveries += 1
                    self.progress = HAD_EFFECT
                    if self.observer is not None or logs_at(DEBUG):
                        trace.message(self, self.program.root.id, message)
                    else:
                        self.untraced_in = self.passes
                    root = self.root
                    if root is not None and (status := root.on_message(message)) is not RUNNING:
                        self.note_status(status)
                        self.open_tick()
                    if self.tick is not None and not self.after_delivery(self.tick):
                        return self.tick
                if not inbox and not self.delayed:
                    return self.tick
                if len(inbox) >= FLOOD and not is_echo(message):
                    self.open_tick().flooded_by = message
        finally:
            thread.brain = thread.message = None

    def after_delivery(self, tick: TickState) -> bool:
        """Run the control calls that a message caused, and tell whether more messages may follow."""
        if tick.is_exhausted:
            # Messages that breed messages would otherwise make every later tick as long as this.
            discard(self, lambda queued: not queued.delay or queued._sent_in >= self.passes)
        tick.steps = max(0, tick.steps - STEPS_PER_MESSAGE)
        if tick.controls:
            tick.controls_run = 0
            self.run_controls()
        return self.hold < HOLD_UPDATES

    def start_root(self) -> None:
        agent_type = type(self.owner.agent)
        if agent_type not in self.archetype._checked_agents:
            self.archetype._checked_agents.add(agent_type)
            warn_of_odd_inputs(self)
            warn_of_unmarked_references(self)
        plan, scope = self.program.root, RootScope(self)
        self.status = RUNNING
        self.root = root = plan.new_run(scope)
        status = root.start()
        if status is not RUNNING and not self.program.root_stays:
            self.root = Finished.of(plan, scope, succeeded=status is SUCCEEDED)

    def note_status(self, status: Status) -> None:
        self.status = status
        if status is not RUNNING and not self.program.root_stays:
            self.drop_root()

    def wrap_up(self) -> Status:
        """Carry out deferred control calls, report a changed `active`, and then raise what went wrong."""
        tick = self.tick
        if tick is not None:
            if tick.controls or tick.errors or tick.interrupt or self.on_change:
                self.settle(tick)
            self.tick, self.hold, self.yielding = None, FREE, None
        if self.observer is not None:
            self.observer.step_ended()
        if tick is not None and tick.errors:
            raise_together(tick.errors, self.name)
        return RUNNING if self.status is RUNNING and not self.mode & STOPPED else self.latest_status()

    def settle(self, tick: TickState) -> None:
        """Callbacks may ask for more control calls. Leave in `tick` the errors that are to be raised."""
        unhandled: list[Exception] = []
        while True:
            self.run_controls()
            if self.on_change is not None and (active := self.active()) != self.reported:
                old, self.reported = self.reported, active
                try:
                    self.on_change(self.owner, old, active)
                except Exception as error:
                    self.report(error, "on_change")
            while self.on_error is not None and tick.errors:
                first, tick.errors = tick.errors[0], tick.errors[1:]
                try:
                    self.on_error(self.owner, first)
                except Exception as error:
                    unhandled.append(error)
            if not tick.controls or tick.controls_run > MOST_CONTROLS:
                break
        self.run_controls()
        tick.errors = (*unhandled, *tick.errors)

    def latest_status(self) -> Status:
        if self.mode & STOPPED:
            return Status.INTERRUPTED
        return RUNNING if self.status is None else self.status

    def recover_from(self, error: BaseException) -> None:
        """Leave the brain whole after Ctrl-C or the like, which may come between any two lines.

        A reload stops the runs that were cut in two, and they begin again in the next tick. Control calls
        that were waiting are carried out, but start nothing.
        """
        if isinstance(error, Exception):
            self.tick, self.hold, self.yielding = None, FREE, None
            return
        tick = self.open_tick()
        tick.is_ahead = False
        for attempt in range(MOST_CONTROLS):
            try:
                self.hold, self.yielding, tick.interrupt = HOLD_ALL, None, None
                if attempt < MOST_REPAIRS:
                    reload(self, self.archetype)
                elif self.root is not None:
                    # A guard that exits the program would interrupt every repair.
                    self.root.stop(StopReason.ERROR)
                    self.drop_root()
                while tick.controls:
                    self.run_next_control(tick, HOLD_ALL)
                break
            except (KeyboardInterrupt, SystemExit):
                continue
        self.hold, self.tick = FREE, TickState()
        self.tick.errors = tick.errors

    def control(self, job: Callable[[], None], *, hold: int = FREE, is_a_stop: bool = False) -> None:
        """Do a job at once or, if this brain is on the call stack, as soon as its current step is whole."""
        tick = self.open_tick()
        if self.mode & BUSY:
            tick.controls += (Control(job, hold, is_a_stop),)
            self.hold = max(self.hold, hold)
            return
        self.mode |= BUSY
        self.untraced_in = -1
        tick.takes_commands = tick.is_between_ticks = True
        try:
            self.run_job(tick, job, is_a_stop=is_a_stop)
            self.wrap_up()
        except BaseException as error:
            self.recover_from(error)
            raise
        finally:
            self.mode &= ~BUSY

    def run_controls(self) -> None:
        tick = self.tick
        while tick is not None:
            if tick.interrupt is not None:
                raise tick.interrupt
            if not tick.controls:
                return
            hold = HOLD_UPDATES if self.commands and not tick.is_between_ticks else FREE
            # If a stop is next, this job starts nothing that it would only cut off.
            is_cut_off = any(control.hold == HOLD_ALL for control in tick.controls[1:])
            self.run_next_control(tick, HOLD_ALL if is_cut_off else hold)

    def run_next_control(self, tick: TickState, hold: int) -> None:
        self.hold = hold
        self.run_job(tick, tick.controls[0].job, is_a_stop=tick.controls[0].is_a_stop)

    def run_job(self, tick: TickState, job: Callable[[], None], *, is_a_stop: bool) -> None:
        """Run the first control call in line, or else one that did not have to wait."""
        tick.controls_run += 1
        if tick.controls_run == MOST_CONTROLS + 1:
            tick.errors += (StepLimitError(f"{self.name} keeps being restarted or replanned in one tick"),)
        try:
            tick.controls = tick.controls[1:]
            if is_a_stop or tick.controls_run <= MOST_CONTROLS:
                job()
        except BaseException as error:
            if is_a_stop and not isinstance(error, Exception):
                tick.controls = (Control(job, HOLD_ALL, is_a_stop), *tick.controls)
            raise

    def stop_for(self, other: BrainState, job: Callable[[], None]) -> None:
        try:
            self.control(job, is_a_stop=True)
        except Exception as error:
            # This brain may not be ticking, so the one that is raises what it could not handle.
            other.open_tick().errors += (error,)

    def observe(self, observer: Observer, *, is_added: bool) -> None:
        """Change to the probed program, or back, with every run kept as it is."""

        def change_program() -> None:
            if self.program.is_probed != (self.observer is not None):
                reload(self, self.archetype)

        self.observer = trace.changed(self.observer, observer, is_added=is_added)
        self.untraced_in = -1
        self.control(change_program)

    def start_if_new(self) -> None:
        if self.status is None:
            self.start_afresh()

    def start_afresh(self) -> None:
        tick = self.open_tick()
        tick.is_ahead = tick.is_between_ticks
        if self.hold < HOLD_ALL:
            self.start_root()
        tick.is_ahead = False

    def stop(self, reason: str, keeping: Sequence[Message] = ()) -> None:
        if self.mode & STOPPED:
            return
        self.note("control", self.program.root.id, text=f"stopped: {reason}" if reason else "stopped")
        if self.root is not None:
            self.root.stop(StopReason.STOP_AI)
        for invitation in self.invitations:
            self.after_frame(0, invitation.refuse)
        self.mode = self.mode & ~PAUSED | STOPPED
        self.drop_root()
        self.memory = self.delayed = None
        # Steps that ran in the stop may have cancelled some of them, or restarted the brain again.
        kept = set(map(id, keeping))
        self.inbox[:] = [message for message in self.inbox if id(message) in kept]

    def restart(self) -> None:
        paused, sent_since_the_call = self.mode & PAUSED, list(self.inbox)
        self.stop("restart", sent_since_the_call)
        self.mode = self.mode & ~STOPPED | paused
        if self.open_tick().is_between_ticks:
            self.commands = None
        self.start_afresh()

    def replan(self) -> None:
        if self.root is not None:
            self.root.replan()

    def take_turn(self) -> Any:
        """Make passes until an action gives a command, or nothing more can happen."""
        if not self.is_ready("turn"):
            return None
        if self.commands:
            # A second command of the last turn is this turn's, and time passes all the same.
            self.passes, self.dt, self.now = self.passes + 1, 1.0, self.now + 1.0
        else:
            self.make_passes()
        return self.commands.pop(0) if self.commands else None

    def make_passes(self) -> None:
        places: list[str] = []
        idle_marks: list[object] = []
        while len(places) < MOST_PASSES:
            progress = self.make_turn_pass(is_first=not places)
            if self.commands or self.mode & (PAUSED | STOPPED) or not progress:
                return
            places.append(", ".join(self.active()) or self.program.root.id)
            marks = None if progress & HAD_EFFECT else self.turn_marks()
            if marks in idle_marks or len(idle_marks) >= MOST_IDLE_PASSES:
                return
            idle_marks = [] if marks is None else [*idle_marks, marks]
        cycle = name_cycle(tuple(places))
        error = StepLimitError(
            f"no action gave a command in {MOST_PASSES:,} passes of a turn, in the cycle {cycle}; "
            "to let a turn pass, use wait: 1 or give a command"
        )
        self.control(lambda: self.report(error, self.program.root.id))

    def make_turn_pass(self, *, is_first: bool) -> int:
        """Make one pass, and return its progress. Only the first advances the clock and the tick number."""
        self.phase -= not is_first
        self.progress, was_running = 0, self.root is not None
        status = self.make_pass(1.0 if is_first else 0.0, in_turn=True)
        if any(not message.delay for message in self.inbox):
            return HAD_EFFECT
        if self.root is not None:
            return self.progress
        # A root that fails as soon as it starts would only do the same again.
        return self.progress | MOVED_ON if was_running or status is SUCCEEDED else 0

    def turn_marks(self) -> object:
        runs = [(run.plan.id, run.turn_marks(), bool(run.children())) for run in walk(self.root)]
        return runs, self.rng and self.rng._state
