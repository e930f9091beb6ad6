"""A sequence with `resume`, and the notes of how far each has come with each target."""

from collections.abc import Iterator
from typing import Any

from ...lowering.form import ANY, WORD, Column, Value, Variable, routine
from ...lowering.node import Event, Site
from ...lowering.sequences import Sequence
from ...lowering.unit import RUNNING
from ..cast import Cast
from ..unit import CompiledUnit
from ..values import is_none, is_same
from .base import CompiledNode, list_record, shared_record

_FIELDS = {"sequence": WORD, "target": ANY, "step": WORD}


class ResumableSequence(CompiledNode, Sequence):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.has_target = site.scope.target is not None
        self.memory = _jobs(self.unit) if self.has_target else self.unit.memory(f"{definition.id} step", WORD)
        self.key = _key_of(self.unit, definition)

    def write_start(self) -> Value:
        step = self.memory.get()
        if self.has_target:
            step = _step_of(step, self.key, self.terms.target())
        self.index.set(step.to(self.index.type))
        status = self.proceed(self.flag(True), self.flag(False)).named("status")
        self.note(status)
        return status

    def write_update(self) -> Value:
        before = self.index.get().named("before")
        return self.noted(super().write_update(), before)

    def write_event(self, event: Event) -> Value:
        before = self.index.get().named("before")
        return self.noted(super().write_event(event), before)

    def noted(self, status: Value, before: Value) -> Value:
        with self.code.when(status.named("status").differs(RUNNING) | self.index.get().differs(before)):
            self.note(status)
        return status

    def note(self, status: Value) -> None:
        step, goes_on = self.index.get().to(WORD), status.equals(RUNNING)
        if not self.has_target:
            self.memory.set(goes_on.select(step, 0))
            return
        with self.code.when(goes_on):
            _keep(self.cast, self.brain, self.memory.get(), self.key, self.terms.target(), step)
        with self.code.when(~goes_on):
            _drop(self.memory.get(), self.key, self.terms.target())


def each_unfinished(unit: CompiledUnit, sequence: Any) -> Iterator[Value]:
    """Yield a target once, while writing what is done for each that a sequence has not finished."""
    for job in _each_job(_jobs(unit).get()):
        # A thing that the game no longer had when it restored a save is none.
        with unit.code.when(job["sequence"].equals(_key_of(unit, sequence)) & ~is_none(job["target"])):
            yield job["target"]


def _key_of(unit: CompiledUnit, sequence: Any) -> int:
    return list(unit.blueprint.by_id).index(sequence.id)


def _jobs(unit: CompiledUnit) -> Column:
    """Return a brain's unfinished jobs on targets, oldest first."""
    job = shared_record(unit.cast, "unfinished job", **_FIELDS)
    return unit.memory("jobs", list_record(unit.cast, "unfinished jobs", job, unit.cast.capacities.jobs))


def _each_job(jobs: Value) -> Iterator[Value]:
    for index in jobs.code.counting(jobs["count"]):
        yield jobs["items", index].named("job")


def _is_for(job: Value, sequence: Value, target: Value) -> Value:
    return job["sequence"].equals(sequence) & is_same(job["target"], target)


@routine
def _step_of(jobs: Value, sequence: Value, target: Value) -> Value:
    with jobs.code.block(WORD) as block:
        for job in _each_job(jobs):
            block.leave_if(_is_for(job, sequence, target), job["step"])
    return block.result


@routine
def _keep(cast: Cast, brain: Value, jobs: Value, sequence: Value, target: Value, step: Value) -> None:
    code = cast.code
    with code.block() as block:
        for job in _each_job(jobs):
            with code.when(_is_for(job, sequence, target)):
                job["step"] = step
                block.leave()
        with code.when(jobs["count"] >= cast.capacities.jobs):
            cast.report_overflow(brain, "too many jobs are unfinished, so the oldest was forgotten", "jobs")
            _drop(jobs, jobs["items", 0]["sequence"], jobs["items", 0]["target"])
        job = jobs["items", jobs["count"]].named("job")
        job["sequence"], job["target"], job["step"] = sequence, target, step
        jobs["count"] += 1


@routine
def _drop(jobs: Value, sequence: Value, target: Value) -> None:
    kept = Variable(jobs.code, WORD, name="kept")
    for job in _each_job(jobs):
        with jobs.code.when(~_is_for(job, sequence, target)):
            for name in _FIELDS:
                jobs["items", kept.get()][name] = job[name]
            kept.set(kept.get() + 1)
    jobs["count"] = kept.get()
