"""Nodes that run all their children at once."""

from collections.abc import Sequence
from typing import Any, ClassVar

from ..expressions.arithmetic import number
from .ledger import HOLD_ALL, HOLD_UPDATES, MOVED_ON
from .messages import Message
from .plan import Plan
from .run import Run, Scope
from .status import FAILED, PREEMPTED, RUNNING, SUCCEEDED, Status, StopReason


class ParallelRun(Run[Plan]):
    __slots__ = ("carries_on", "lanes", "needed")
    saved: ClassVar[dict[str, Any]] = {"carries_on": int, "needed": int | float | None}

    lanes: list[Run[Any] | bool | None]
    """For each child: its run, or whether it succeeded, or `None` if it has yet to start."""
    carries_on: int
    """The child after the one whose command ended the last turn."""
    needed: float | None

    def __init__(self, plan: Plan, scope: Scope[Any]) -> None:
        super().__init__(plan, scope)
        self.lanes = [None] * len(self.plan.children)

    def start(self) -> Status:
        self.carries_on = 0
        try:
            self.needed = (
                None
                if getattr(self.plan.definition, "count", None) is None
                else number(self.plan.get("count", self.scope))
            )
        except Exception as error:
            self.report(error, self.plan.id)
            return FAILED
        for index in range(len(self.lanes)):
            if (status := self.start_lane(index)) is not RUNNING:
                return status
        return RUNNING

    def update(self) -> Status:
        brain, first = self.brain, self.carries_on
        if first:
            self.carries_on = 0
            brain._progress |= MOVED_ON
        for index in range(first, len(self.lanes)):
            if self.lanes[index] is None and (status := self.start_lane(index)) is not RUNNING:
                return status
            if brain._hold >= HOLD_UPDATES and not self.plan.is_step:
                self.carries_on = index
                break
            lane = self.lanes[index]
            if isinstance(lane, Run) and (status := self.record(index, lane.update())) is not RUNNING:
                return status
        return RUNNING

    def hear(self, message: Message) -> Status:
        for index, lane in enumerate(self.lanes):
            if self.brain._hold == HOLD_ALL:
                break
            if isinstance(lane, Run) and (status := self.record(index, lane.hear(message))) is not RUNNING:
                return status
        return RUNNING

    def start_lane(self, index: int) -> Status:
        plan = self.plan.children[index]
        if self.brain._hold and not plan.is_step:
            return RUNNING
        run = self.lanes[index] = plan.run_type(plan, self.scope)
        return self.record(index, run.start())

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

    def revive(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().revive(state, children)
        ended = {(id, digest): bool(succeeded) for id, digest, succeeded in state["ended"]}
        self.lanes = [ended.get((plan.id, plan.fingerprint)) for plan in self.plan.children]
        for child in children:
            self.lanes[child.plan.index] = child
        if self.carries_on not in range(len(self.lanes)):
            self.carries_on = 0
        if all(isinstance(lane, bool) for lane in self.lanes):
            # An edit removed what was still running, and nothing would ever report an end.
            self.lanes = [None] * len(self.lanes)


class RaceRun(ParallelRun):
    __slots__ = ()

    def verdict(self, latest: Status) -> Status:
        return latest
