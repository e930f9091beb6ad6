"""Control calls, which wait until the current step is whole if game code makes them, as in `runtime/`."""

import functools
from typing import TYPE_CHECKING

from ..lowering import maths
from ..lowering.form import BOOL, WORD, Numbering, Record, Value, Variable, routine
from ..lowering.machine import Machine
from ..lowering.unit import RUNNING, STOP_AI
from ..runtime.tooling import MOST_CONTROLS
from .cast import (
    ENDED,
    FINISHED_AT_ONCE,
    FREE,
    HOLD,
    HOLD_ALL,
    HOLD_STARTS,
    LIVE,
    MOST_CONTROLS_WAITING,
    NEW,
    Cast,
)

if TYPE_CHECKING:
    from .unit import CompiledUnit

STOP, REMOVE, RESTART, REPLAN, START, EVICT = range(6)
JOB = Numbering(WORD, "job", dict(enumerate(("stop", "remove", "restart", "replan", "start", "evict"))))
"""A number from `EVICT` on stops one claim, which has lost its token."""


def control(cast: Cast, brain: Value, job: Value | int) -> None:
    _control(cast, brain, cast.code.constant(JOB, job) if isinstance(job, int) else job)


@routine
def _control(cast: Cast, brain: Value, job: Value) -> None:
    code, job = cast.code, job.to(JOB)
    with code.when(brain["control_count"] >= MOST_CONTROLS_WAITING):
        cast.report(brain, "too many control calls are waiting, so one was dropped")
        brain["control_count"] -= 1
    brain["controls", brain["control_count"]] = job
    brain["control_count"] += 1
    with code.block() as block:
        with code.when(brain["is_busy"]):
            hold = (job <= RESTART).select(HOLD_ALL, job.equals(REPLAN).select(HOLD_STARTS, FREE, HOLD))
            brain["hold"] = maths.most(brain["hold"], hold)
            block.leave()
        brain["is_busy"] = brain["is_between_ticks"] = True
        for unit, own in cast.each_unit(brain):
            unit.method("open tick", functools.partial(open_tick, unit), own)
        run_controls(cast, brain)
        brain["is_busy"] = brain["is_between_ticks"] = False


@routine
def run_controls(cast: Cast, brain: Value) -> None:
    code, count = cast.code, Variable(cast.code, WORD, name="count")
    with code.loop() as loop:
        loop.leave_if(brain["control_count"].equals(0))
        job, is_cut_off = brain["controls", 0].named("job"), Variable(code, BOOL, name="is cut off")
        brain["control_count"] -= 1
        for index in code.counting(brain["control_count"]):
            brain["controls", index] = later = brain["controls", index + 1].named("later")
            is_cut_off.set(is_cut_off.get() | (later <= RESTART))
        # If a stop is next, this job starts nothing that it would only cut off.
        brain["hold"] = is_cut_off.get().select(HOLD_ALL, FREE, HOLD)
        count.set(count.get() + 1)
        with code.when(count.get().equals(MOST_CONTROLS + 1)):
            cast.report(brain, "this brain keeps being restarted or replanned in one tick")
        with code.when(
            (job <= REMOVE) | (job >= EVICT) | ((count.get() <= MOST_CONTROLS) & ~brain["is_removed"])
        ):
            for unit, own in cast.each_unit(brain):
                unit.method("do job", functools.partial(_do_job, unit), own, job)


def open_tick(unit: "CompiledUnit") -> None:
    unit.code.this["events_taken"] = 0
    for column in unit.cleared_each_tick:
        column.set(0)


def _do_job(unit: "CompiledUnit", job: Value) -> None:
    code, brain, job = unit.code, unit.code.this, job.to(JOB)
    with code.when((job <= RESTART) & ~brain["is_stopped"]):
        # A restart keeps what was sent since it was called, but not what the stop itself sends.
        queue, kept = brain["queue"], Variable(code, WORD, name="kept")
        for index in code.counting(queue["count"]):
            queue["items", index]["outlasts_stop"] = job.equals(RESTART)
        _stop(unit)
        for index in code.counting(queue["count"]):
            kept.set(kept.get() + queue["items", index]["outlasts_stop"].to(WORD))
        queue["count"] = kept.get()
    with code.when(job.equals(REMOVE)):
        _unlink(brain)
        for claim in unit.claims.values():
            claim.unlink()
    with code.when(
        job.equals(RESTART) | (job.equals(START) & brain["life"].equals(NEW) & ~brain["is_stopped"])
    ):
        brain["is_stopped"] = False
        with code.when(~unit.is_stopping()):
            brain["is_ahead"] = brain["is_between_ticks"]
            start_root(unit)
            brain["is_ahead"] = False
    with code.when(job.equals(REPLAN) & brain["life"].equals(LIVE)):
        unit.root.replan()
    for claim in code.numbered(job - EVICT, unit.claims.items()):
        claim.evict()


def _stop(unit: "CompiledUnit") -> None:
    brain = unit.code.this
    with unit.code.when(brain["life"].equals(LIVE)):
        unit.root.stop(STOP_AI)
    brain["is_stopped"], brain["life"] = True, ENDED
    # A node asks for its memory only as its code is written.
    unit.method("forget", functools.partial(_forget, unit), brain).detail.comes_last = True


def _forget(unit: "CompiledUnit") -> None:
    brain = unit.code.this
    for field in unit.memories:
        if isinstance(field.type, Record):
            brain[field]["count"] = 0
        else:
            brain[field] = None


@routine
def _unlink(brain: Value) -> None:
    code, director = brain.code, brain["director"]
    previous, following = brain["previous"].named("previous"), brain["next"].named("following")
    for name, instead in (("first", following), ("last", previous), ("next", following)):
        with code.when(director[name].equals(brain)):
            director[name] = instead
    for neighbor, name, instead in ((previous, "next", following), (following, "previous", previous)):
        with code.when(neighbor.differs(None)):
            neighbor[name] = instead
    brain["previous"] = brain["next"] = None


def start_root(unit: "CompiledUnit") -> None:
    def write() -> None:
        brain = unit.code.this
        unit.root.began_now(unit.root.site.scope.began)
        brain["life"], brain["status"] = LIVE, RUNNING
        note_status(unit, unit.root.start(), FINISHED_AT_ONCE)

    unit.method("start root", write, unit.code.this)


def note_status(unit: "CompiledUnit", status: Value, life: int = ENDED) -> None:
    """A root machine stays in its final state. Any other root begins again in the next tick."""
    unit.code.this["status"] = status.named("status")
    with unit.code.when(status.differs(RUNNING) & (not isinstance(unit.root, Machine)), usually=False):
        unit.code.this["life"] = life
