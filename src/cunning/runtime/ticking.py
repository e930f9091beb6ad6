"""The order of a tick, and the control calls that may interrupt them."""

import math
from collections.abc import Callable
from typing import Any

from ..expressions.arithmetic import number
from . import trace
from .agents import warn_of_odd_inputs, warn_of_unmarked_references
from .brain_state import BrainState
from .echoes import delivering
from .leaves import Finished
from .ledger import (
    FREE,
    HAD_EFFECT,
    HOLD_ALL,
    HOLD_UPDATES,
    STEPS_PER_MESSAGE,
    Control,
    Ledger,
    StepLimitError,
)
from .messages import discard, is_echo, next_message
from .reloading import reload
from .run import Origin, Run
from .status import RUNNING, SUCCEEDED, Status, StopReason
from .trace import DEBUG
from .utility import UtilityRun

BUSY, PAUSED, STOPPED = 1, 2, 4

SMALLEST_SUSPICIOUS_DT = 4.0
LARGEST_SUSPICIOUS_DT = 100.0
"""A frame at 10 to 250 Hz, in milliseconds."""
MOST_CONTROLS = 100
MOST_REPAIRS = 5


def checked_dt(dt: Any) -> float:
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


class Ticking(BrainState):
    __slots__ = ()

    def _tick_in_full(self, dt: Any) -> Status:
        if type(dt) is not float or not 0.0 <= dt < math.inf:
            dt = checked_dt(dt)
        if (self._mode or self._watchers) and not self._is_ready("tick"):
            return self._latest_status()
        if dt >= SMALLEST_SUSPICIOUS_DT and self._director is None and (warning := milliseconds_warning(dt)):
            trace.warn_once(self._brain, "milliseconds", warning)
        return self._make_pass(dt)

    def _is_ready(self, method: str) -> bool:
        if self._mode & BUSY:
            raise RuntimeError(f"{self.name} is in the middle of a step, and cannot {method} inside it")
        for poll in self._watchers:
            poll()
        return not self._mode

    def _make_pass(self, dt: float, *, in_turn: bool = False) -> Status:
        self._mode |= BUSY
        try:
            if in_turn:
                self._open_ledger().takes_commands = True
            self._pass += 1
            self._dt = dt
            if self._root is None:
                self._start_root()
                self._run_controls()
            self.now += dt
            if self._inbox or self._delayed:
                self._deliver()
            return self._finish_pass()
        except BaseException as error:
            self._recover_from(error)
            raise
        finally:
            self._mode &= ~BUSY

    def _finish_pass(self) -> Status:
        if self._root is not None and self._hold < HOLD_UPDATES:
            self._note_status(self._root.update())
        return self._wrap_up()

    def _recover_from(self, error: BaseException) -> None:
        """Leave the brain whole after Ctrl-C or the like, which may come between any two lines.

        A reload stops the runs that were cut in two, and they begin again in the next tick. Control calls
        that were waiting are carried out, but start nothing.
        """
        if isinstance(error, Exception):
            self._ledger, self._hold, self._yielding = None, FREE, None
            return
        ledger = self._open_ledger()
        ledger.is_ahead = False
        for attempt in range(MOST_CONTROLS):
            try:
                self._hold, self._yielding, ledger.interrupt = HOLD_ALL, None, None
                if attempt < MOST_REPAIRS:
                    reload(self._brain, self.archetype)
                elif self._root is not None:
                    # A guard that exits the program would interrupt every repair.
                    self._root.stop(StopReason.ERROR)
                    self._root = None
                while ledger.controls:
                    self._run_next_control(ledger, HOLD_ALL)
                break
            except (KeyboardInterrupt, SystemExit):
                continue
        self._hold, self._ledger = FREE, Ledger()
        self._ledger.errors = ledger.errors

    def _deliver(self) -> None:
        inbox, outer = self._inbox, delivering.brain
        try:
            delivering.brain = self
            while self._hold < HOLD_UPDATES:
                message = inbox[0] if inbox and not self._delayed else None
                if message is not None and message._sent_in < self._pass and not message.delay:
                    del inbox[0]
                elif (message := next_message(self)) is None:
                    return
                if message._lineage is not None and is_echo(message) and not self._awaits(message):
                    continue
                self._hearing = message
                self._deliveries += 1
                self._progress = HAD_EFFECT
                traces = self._traces
                self._is_hearing_aloud = traces(DEBUG)
                if self._is_hearing_aloud:
                    trace.message(self._brain, self._program.root.id, message)
                if self._root is not None:
                    self._status = status = self._root.hear(message)
                    if status is not RUNNING:
                        self._note_status(status)
                if (ledger := self._ledger) is not None:
                    if ledger.is_exhausted:
                        # Messages that breed messages would otherwise make every later tick as long as this.
                        discard(self, lambda queued: not queued.delay or queued._sent_in >= self._pass)
                    ledger.steps = max(0, ledger.steps - STEPS_PER_MESSAGE)
                    if ledger.controls:
                        ledger.controls_run = 0
                        self._run_controls()
                if not inbox and not self._delayed:
                    return
        finally:
            delivering.brain, self._hearing = outer, None

    def _start_root(self) -> None:
        agent_type = type(self.agent)
        if agent_type not in self.archetype._checked_agents:
            self.archetype._checked_agents.add(agent_type)
            warn_of_odd_inputs(self._brain)
            warn_of_unmarked_references(self._brain)
        plan = self._program.root
        origin = Origin(plan, self._brain)
        self._status = RUNNING
        self._root = plan.run_type(plan, origin)
        status = self._root.start()
        if status is not RUNNING and not self._program.root_stays:
            self._root = Finished(plan, origin)
            self._root.succeeded = status is SUCCEEDED

    def _note_status(self, status: Status) -> None:
        self._status = status
        if status is not RUNNING and not self._program.root_stays:
            self._root = None

    def _wrap_up(self) -> Status:
        """Carry out deferred control calls, report a changed `active`, and then raise what went wrong."""
        ledger = self._ledger
        if ledger is not None:
            if ledger.controls or ledger.errors or ledger.interrupt or self._on_change:
                self._settle(ledger)
            self._ledger, self._hold, self._yielding = None, FREE, None
        if self._observer is not None:
            self._observer.step_ended()
        if ledger is not None and ledger.errors:
            raise_together(ledger.errors, self.name)
        return self._latest_status()

    def _settle(self, ledger: Ledger) -> None:
        """Callbacks may ask for more control calls. Leave in the ledger the errors that are to be raised."""
        unhandled: list[Exception] = []
        while True:
            self._run_controls()
            self._report_change()
            while self._on_error is not None and ledger.errors:
                error, ledger.errors = ledger.errors[0], ledger.errors[1:]
                try:
                    self._on_error(self._brain, error)
                except Exception as raised:
                    unhandled.append(raised)
            if not ledger.controls:
                break
            if ledger.controls_run > MOST_CONTROLS:
                self._run_controls()
                break
        ledger.errors = (*unhandled, *ledger.errors)

    def _latest_status(self) -> Status:
        if self._mode & STOPPED:
            return Status.INTERRUPTED
        return RUNNING if self._status is None else self._status

    def _report_change(self) -> None:
        if self._on_change is not None and (active := self._active()) != self._reported:
            old, self._reported = self._reported, active
            try:
                self._on_change(self._brain, old, active)
            except Exception as error:
                self._report(error, "on_change")

    def _control(self, job: Callable[[], None], *, hold: int, is_a_stop: bool = False) -> None:
        """Do a job at once or, if this brain is on the call stack, as soon as its current step is whole."""
        ledger = self._open_ledger()
        ledger.controls += (Control(job, hold, is_a_stop),)
        if self._mode & BUSY:
            self._hold = max(self._hold, hold)
            return
        self._mode |= BUSY
        ledger.takes_commands = ledger.is_between_ticks = True
        try:
            self._wrap_up()
        except BaseException as error:
            self._recover_from(error)
            raise
        finally:
            self._mode &= ~BUSY

    def _run_controls(self) -> None:
        ledger = self._ledger
        while ledger is not None:
            if ledger.interrupt is not None:
                raise ledger.interrupt
            if not ledger.controls:
                return
            hold = HOLD_UPDATES if self._commands and not ledger.is_between_ticks else FREE
            # If a stop is next, this job starts nothing that it would only cut off.
            is_cut_off = any(control.hold == HOLD_ALL for control in ledger.controls[1:])
            self._run_next_control(ledger, HOLD_ALL if is_cut_off else hold)

    def _run_next_control(self, ledger: Ledger, hold: int) -> None:
        control = ledger.controls[0]
        ledger.controls_run += 1
        if ledger.controls_run == MOST_CONTROLS + 1:
            ledger.errors += (StepLimitError(f"{self.name} keeps being restarted or replanned in one tick"),)
        self._hold = hold
        is_due = control.is_a_stop or ledger.controls_run <= MOST_CONTROLS
        try:
            ledger.controls = ledger.controls[1:]
            if is_due:
                control.job()
        except BaseException as error:
            if control.is_a_stop and not isinstance(error, Exception):
                ledger.controls = (control, *ledger.controls)
            raise

    def _interrupt(self, job: Callable[[], None], *, on_behalf_of: BrainState) -> None:
        """Stop something for another brain. Errors that this one cannot report go to that one."""
        try:
            self._control(job, hold=FREE, is_a_stop=True)
        except Exception as error:
            on_behalf_of._open_ledger().errors += (error,)

    def _observe(self, observer: trace.Observer, *, is_added: bool) -> None:
        """Change to the probed program, or back, with every run kept as it is."""

        def change_program() -> None:
            if self._program.is_probed != (self._observer is not None):
                reload(self._brain, self.archetype)

        self._observer = trace.changed(self._observer, observer, is_added=is_added)
        # `bool(DEBUG)` is true, and as quick to ask as anything.
        self._traces = trace.logs_at if self._observer is None else bool
        self._control(change_program, hold=FREE)

    def _start_if_new(self) -> None:
        if self._status is None:
            self._start_afresh()

    def _start_at_once(self) -> None:
        """Do as `_control(self._start_afresh)` would with nothing else to do."""
        ledger = self._ledger = Ledger()
        ledger.takes_commands = ledger.is_between_ticks = ledger.is_ahead = True
        self._mode = BUSY
        try:
            self._start_root()
            ledger.is_ahead = False
            self._wrap_up()
        except BaseException as error:
            self._recover_from(error)
            raise
        finally:
            self._mode &= ~BUSY

    def _start_afresh(self) -> None:
        ledger = self._open_ledger()
        ledger.is_ahead = ledger.is_between_ticks
        if self._hold < HOLD_ALL:
            self._start_root()
        ledger.is_ahead = False

    def _stop(self, reason: str) -> None:
        if self._mode & STOPPED:
            return
        if self._traces(DEBUG):
            text = f"stopped: {reason}" if reason else "stopped"
            trace.event(self._brain, "control", self._program.root.id, text=text)
        if self._root is not None:
            self._root.stop(StopReason.STOP_AI)
        self._mode = self._mode & ~PAUSED | STOPPED
        self._root = self._memory = self._delayed = None
        self._inbox.clear()

    def _restart(self) -> None:
        paused, sent_since_the_call = self._mode & PAUSED, list(self._inbox)
        self._stop("restart")
        self._inbox += sent_since_the_call
        self._mode = self._mode & ~STOPPED | paused
        if self._open_ledger().is_between_ticks:
            self._commands = None
        self._start_afresh()

    def _replan(self) -> None:
        def outermost(run: Run[Any]) -> list[UtilityRun]:
            return (
                [run]
                if isinstance(run, UtilityRun)
                else [u for child in run.children() for u in outermost(child)]
            )

        for selector in outermost(self._root) if self._root is not None else ():
            selector.replan()
