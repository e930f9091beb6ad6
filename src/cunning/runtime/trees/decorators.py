"""Nodes that change how one child runs, or which one does."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar

from ...expressions.arithmetic import number
from ...model.definition import Checked
from ...rules.picking import draw, is_cooling
from ...rules.timers import TOLERANCE
from ..core.plan import Plan
from ..core.rest import Rest
from ..core.run import Run, Saved, Scope, run_step
from ..core.status import FAILED, PREEMPTED, RUNNING, SUCCEEDED, Status, StopReason
from .composites import IndexedRun, OneChildRun
from .leaves import ConditionPlan, seconds_of


class InvertRun(OneChildRun[Plan]):
    __slots__ = ()

    def child_ended(self, status: Status) -> Status:
        return FAILED if status is SUCCEEDED else SUCCEEDED


class RepeatRun(OneChildRun[Plan]):
    __slots__ = ("next_round_in", "rounds", "times")
    saved = (
        Saved("times", "times", int | float | None),
        Saved("rounds", "rounds", int),
        Saved("next_round_in", "next_round_in", int),
    )
    goes_on: ClassVar[Status] = SUCCEEDED

    def prepare(self) -> None:
        self.next_round_in = self.rounds = 0
        is_endless = self.plan.definition.times is None
        self.times = None if is_endless else number(self.plan.get("times", self.scope))

    def turn_marks(self) -> object:
        return self.times and self.times - self.rounds

    def is_spent(self) -> bool:
        return self.times is not None and not self.rounds < self.times

    def proceed(self, *, updates: bool) -> Status:
        if not updates and self.is_spent():
            return self.goes_on
        return RUNNING if self.brain.passes < self.next_round_in else super().proceed(updates=updates)

    def child_ended(self, status: Status) -> Status:
        self.rounds += 1
        if status is not self.goes_on or self.is_spent():
            return status
        self.next_round_in = self.brain.next_pass()
        return RUNNING

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().restore(state, children)
        if not isinstance(self.plan.definition.times, Checked):
            self.times = self.plan.definition.times


class RetryRun(RepeatRun):
    __slots__ = ()
    goes_on = FAILED


class TimedRun(OneChildRun[Plan]):
    __slots__ = ("seconds",)
    saved = (Saved("seconds", "seconds", int | float),)

    def prepare(self) -> None:
        self.seconds = seconds_of(self.plan, "seconds", self.scope)

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().restore(state, children)
        if not isinstance(self.plan.definition.seconds, Checked):
            self.seconds = self.plan.definition.seconds


class TimeoutRun(TimedRun):
    __slots__ = ()

    def update(self) -> Status:
        if self.brain.now - self.began < self.seconds - TOLERANCE:
            return super().update()
        self.stop(PREEMPTED)
        return FAILED

    def can_rest(self, rest: Rest) -> bool:
        rest.end_at(self.began + self.seconds)
        return super().can_rest(rest)


class CooldownRun(TimedRun):
    __slots__ = ()

    @property
    def key(self) -> str:
        return self.plan.program.cooldown_key(self.plan)

    def proceed(self, *, updates: bool) -> Status:
        if not is_cooling(self.brain.now, self.brain.recall("ready_at", self.key, 0.0)):
            return super().proceed(updates=updates)
        # A root starts before its tick's time is added, so only an update may find the cooldown unfinished.
        return FAILED if updates else RUNNING

    def child_ended(self, status: Status) -> Status:
        self.brain.remember("ready_at", self.key, self.brain.now + self.seconds)
        return status

    def stop(self, reason: StopReason) -> None:
        if self.child is not None:
            super().stop(reason)
            self.child_ended(FAILED)


class RandomPlan(Plan):
    @cached_property
    def weights(self) -> list[Callable[[Scope[Any]], Any]]:
        return [self.getter(weight) for weight in self.definition.weights or [1] * len(self.children)]


class RandomRun(IndexedRun[RandomPlan]):
    __slots__ = ()
    plan_type = RandomPlan

    def proceed(self, *, updates: bool) -> Status:
        brain, plan = self.brain, self.plan
        self.index = 0
        if not self.may_start():
            return RUNNING
        try:
            weights = [number(weight(self.scope)) for weight in plan.weights]
        except Exception as error:
            self.report(error, plan.id)
            return FAILED
        recent = brain.recall("drawn", plan.id, [])
        allowed = [0 if index in recent else weight for index, weight in enumerate(weights)]
        # With only recent children left to draw, repeating one is better than doing nothing forever.
        drawn = draw(allowed if any(weight > 0 for weight in allowed) else weights, "weighted", brain.random)
        if drawn is None:
            return FAILED
        if plan.definition.no_repeat:
            brain.remember("drawn", plan.id, [*recent, drawn][-plan.definition.no_repeat :])
        self.index = drawn
        return self.launch(plan.children[drawn], updates=updates)


class IfPlan(ConditionPlan):
    @cached_property
    def branches(self) -> list[Plan | None]:
        nodes = (self.definition.then, self.definition.else_)
        return [None if node is None else self.program.plan(node, is_step=True) for node in nodes]


class IfRun(Run[IfPlan]):
    __slots__ = ()
    plan_type = IfPlan

    def start(self) -> Status:
        branch = self.plan.branches[0 if self.plan.holds(self.scope) else 1]
        return FAILED if branch is not None and run_step(branch, self.scope) is FAILED else SUCCEEDED
