"""Nodes that run their children in turn or all at once, and the base of every run with one child running."""

from collections.abc import Hashable, Sequence
from typing import Any, ClassVar

from ...expressions.arithmetic import number
from ...expressions.identity import key_of
from ..core.jobs import Job, drop_job, jobs_of, keep_job
from ..core.messages import Message
from ..core.plan import Plan, Program, probed
from ..core.rest import Rest
from ..core.run import PlanType, Run, Saved, first_in_turn, turn_ends_at
from ..core.status import FAILED, PREEMPTED, RUNNING, SUCCEEDED, Status, StopReason


class OneChildRun(Run[PlanType]):
    """With no child while it runs, it starts one at its next update."""

    __slots__ = ("child",)

    def set_up(self) -> None:
        self.child: Run[Any] | None = None

    def proceed(self, *, updates: bool) -> Status:
        return self.launch(self.plan.children[0], updates=updates)

    def child_ended(self, status: Status) -> Status:
        return status

    def update(self) -> Status:
        if self.child is None:
            return self.proceed(updates=True)
        status = self.child.update()
        if status is RUNNING:
            return RUNNING
        self.child = None
        return self.child_ended(status)

    def on_message(self, message: Message) -> Status:
        status = RUNNING if self.child is None else self.child.on_message(message)
        if status is RUNNING:
            return RUNNING
        self.child = None
        return self.child_ended(status)

    def can_rest(self, rest: Rest) -> bool:
        return self.child is not None and self.child.can_rest(rest)

    def launch(self, plan: Plan, *, updates: bool) -> Status:
        status = self.run_new_child(plan, updates=updates)
        return RUNNING if status is RUNNING else self.child_ended(status)

    def run_new_child(self, plan: Plan, *, updates: bool) -> Status:
        child = self.child = plan.new_child(self.scope)
        status = RUNNING if child is None else child.begin(updates=updates)
        if status is not RUNNING:
            self.child = None
        return status

    def stop(self, reason: StopReason) -> None:
        if self.child is not None:
            self.child.stop(reason)
            self.child = None

    def children(self) -> Sequence[Run[Any]]:
        return () if self.child is None else (self.child,)

    def is_locked(self) -> bool:
        return self.child is not None and self.child.is_locked()

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().restore(state, children)
        if len(children) > 1:
            raise ValueError(f"{self.plan.id} cannot have several children running")
        self.child = children[0] if children else None


class IndexedRun(OneChildRun[PlanType]):
    """One whose child is one of several."""

    __slots__ = ("index",)
    index: int

    def is_whole(self) -> bool:
        return super().is_whole() and getattr(self, "index", -1) in range(len(self.plan.children))

    def snapshot(self) -> dict[str, Any]:
        return super().snapshot() | {"index": self.index, "kinds": [plan.kind for plan in self.plan.children]}

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        """An edited step begins again. If steps were added or removed around it, so does the whole list."""
        super().restore(state, children)
        kinds = [plan.kind for plan in self.plan.children]
        if self.child is not None:
            self.index = self.child.plan.index
        else:
            self.index = range(len(kinds))[state["index"]] if state["kinds"] == kinds else 0


class SequencePlan(Plan):
    def __init__(self, definition: Any, program: Program, run_type: Any, *, is_step: bool) -> None:
        if getattr(definition, "resume", False):
            run_type = probed(ResumableRun) if program.is_probed else ResumableRun
        super().__init__(definition, program, run_type, is_step=is_step)


class SequenceRun(IndexedRun[Plan]):
    # The slot is for `ResumableRun`, which a reload may turn this very object into.
    __slots__ = ("target_key",)
    plan_type = SequencePlan
    goes_on: ClassVar[Status] = SUCCEEDED

    def prepare(self) -> None:
        self.index = 0

    def begin_at(self, index: int) -> Status:
        """Begin in a selector that has just seen all the conditions before that child hold."""
        self.index = index
        return self.proceed(updates=True)

    def proceed(self, *, updates: bool) -> Status:
        plans = self.plan.children
        while self.index < len(plans):
            status = self.run_new_child(plans[self.index], updates=updates)
            if status is not self.goes_on:
                return status
            self.index += 1
        return self.goes_on

    def child_ended(self, status: Status) -> Status:
        if status is not self.goes_on:
            return status
        self.index += 1
        return self.proceed(updates=True)


class ResumableRun(SequenceRun):
    """Notes each step in the brain's memory as it gets there, so being cut off needs nothing more."""

    __slots__ = ()
    target_key: Hashable

    @property
    def name(self) -> str:
        return self.plan.program.job_keys.get(self.plan.id, self.plan.id)

    def prepare(self) -> None:
        self.target_key = key_of(self.scope.target)
        job = jobs_of(self.brain, self.name).get(self.target_key)
        self.index = 0 if job is None else job.step_among(self.plan.children)
        if job is not None:
            self.brain.note("continued", self.plan.id, step=self.plan.children[self.index].id)

    def proceed(self, *, updates: bool) -> Status:
        return self.noted(super().proceed(updates=updates))

    def child_ended(self, status: Status) -> Status:
        return super().child_ended(status) if status is SUCCEEDED else self.noted(status)

    def noted(self, status: Status) -> Status:
        if status is RUNNING:
            job = Job.at(self.scope.target, self.index, self.plan.children)
            keep_job(self.brain, self.name, self.target_key, job)
        else:
            drop_job(self.brain, self.name, self.target_key)
        return status

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().restore(state, children)
        if not hasattr(self, "target_key"):
            self.target_key = key_of(self.scope.target)
        self.noted(RUNNING)


class SelectorRun(SequenceRun):
    __slots__ = ()
    goes_on = FAILED


class ParallelRun(Run[Plan]):
    __slots__ = ("lanes", "needed", "resume_at")
    saved = (Saved("carries_on", "resume_at", int), Saved("needed", "needed", int | float | None))

    lanes: list[Run[Any] | bool | None]
    """For each child: its run, or whether it succeeded, or `None` if it has yet to start."""
    resume_at: int
    """The child after the one whose command ended the last turn."""
    needed: float | None

    def set_up(self) -> None:
        self.lanes = [None] * len(self.plan.children)

    def prepare(self) -> None:
        self.resume_at = 0
        has_count = getattr(self.plan.definition, "count", None) is not None
        self.needed = number(self.plan.get("count", self.scope)) if has_count else None

    def proceed(self, *, updates: bool) -> Status:
        for index in range(len(self.lanes)):
            if (status := self.start_lane(index)) is not RUNNING:
                return status
        return RUNNING

    def update(self) -> Status:
        for index in range(first_in_turn(self), len(self.lanes)):
            if self.lanes[index] is None and (status := self.start_lane(index)) is not RUNNING:
                return status
            if turn_ends_at(self, index):
                break
            lane = self.lanes[index]
            if isinstance(lane, Run) and (status := self.record(index, lane.update())) is not RUNNING:
                return status
        return RUNNING

    def on_message(self, message: Message) -> Status:
        for index, lane in enumerate(self.lanes):
            if not self.may_deliver():
                break
            status = self.record(index, lane.on_message(message)) if isinstance(lane, Run) else RUNNING
            if status is not RUNNING:
                return status
        return RUNNING

    def can_rest(self, rest: Rest) -> bool:
        is_under_way = not self.resume_at and None not in self.lanes
        return is_under_way and all(lane.can_rest(rest) for lane in self.children())

    def start_lane(self, index: int) -> Status:
        run = self.lanes[index] = self.plan.children[index].new_child(self.scope)
        return RUNNING if run is None else self.record(index, run.start())

    def record(self, index: int, status: Status) -> Status:
        if status is RUNNING:
            return RUNNING
        self.lanes[index] = status is SUCCEEDED
        verdict = self.verdict(status)
        if verdict is not RUNNING:
            self.stop(PREEMPTED)
        return verdict

    def verdict(self, latest: Status) -> Status:
        needed = len(self.lanes) if self.needed is None else self.needed
        if self.lanes.count(True) >= needed:
            return SUCCEEDED
        return RUNNING if len(self.lanes) - self.lanes.count(False) >= needed else FAILED

    def stop(self, reason: StopReason) -> None:
        for index, lane in reversed(list(enumerate(self.lanes))):
            if isinstance(lane, Run):
                lane.stop(reason)
                self.lanes[index] = False

    def children(self) -> Sequence[Run[Any]]:
        return [lane for lane in self.lanes if isinstance(lane, Run)]

    def snapshot(self) -> dict[str, Any]:
        pairs = zip(self.plan.children, self.lanes, strict=True)
        ended = [[plan.id, plan.fingerprint, lane] for plan, lane in pairs if isinstance(lane, bool)]
        return {**super().snapshot(), "ended": ended}

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().restore(state, children)
        ended = {(id, digest): bool(succeeded) for id, digest, succeeded in state["ended"]}
        self.lanes = [ended.get((plan.id, plan.fingerprint)) for plan in self.plan.children]
        for child in children:
            self.lanes[child.plan.index] = child
        if self.resume_at not in range(len(self.lanes)):
            self.resume_at = 0
        if all(isinstance(lane, bool) for lane in self.lanes):
            # An edit removed what was still running, and nothing would ever report an end.
            self.lanes = [None] * len(self.lanes)


class RaceRun(ParallelRun):
    __slots__ = ()

    def verdict(self, latest: Status) -> Status:
        return latest
