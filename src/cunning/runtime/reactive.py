"""Reactive sequences and selectors, which begin at their first child on every tick."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from ..decisions.branches import first_open_branch, gate, leading_condition_count, leading_conditions_hold
from .ledger import HOLD_UPDATES
from .one_child import IndexedRun
from .plan import Plan
from .run import PlanType, Run, Scope
from .status import FAILED, PREEMPTED, RUNNING, SUCCEEDED, Status, StopReason

if TYPE_CHECKING:
    from .program import Program


class ReactiveRun(IndexedRun[PlanType]):
    """Tries earlier children while a later one is still running."""

    __slots__ = ("body", "trial")

    def __init__(self, plan: PlanType, scope: Scope[Any]) -> None:
        self.plan = plan
        self.scope = scope
        self.brain = brain = scope.brain
        self.began = brain.now
        self.child = None
        self.index = 0
        self.trial: Run[Any] | None = None
        self.body: Run[Any] | None = None
        """In a selector: the one node after the running branch's conditions, which it updates directly."""

    def start(self) -> Status:
        return RUNNING

    def children(self) -> Sequence[Run[Any]]:
        return [run for run in (self.trial, self.child) if run is not None]

    def is_whole(self) -> bool:
        return super().is_whole() and self.trial is None

    def stop(self, reason: StopReason) -> None:
        if self.trial is not None:
            self.trial.stop(reason)
            self.trial = None
        if self.child is not None:
            self.child.stop(reason)
            self.child = None

    def make_way(self) -> None:
        if self.brain._yielding is self:
            self.brain._yielding = None
        if self.child is not None:
            self.child.stop(PREEMPTED)
            self.child = self.body = None

    def try_child(self, index: int, goes_on: Status, is_past_conditions: bool = False) -> Status:
        """Run a child afresh. Unless it ends with `goes_on`, it takes over from the one that is running."""
        brain, plan = self.brain, self.plan.children[index]
        progress = brain._progress
        trial = self.trial = plan.run_type(plan, self.scope)
        if is_past_conditions:
            status: Status = trial.run_last_child()  # type: ignore[attr-defined]
        elif (status := trial.start()) is RUNNING and (brain._hold < HOLD_UPDATES or plan.is_step):
            status = trial.update()
        if status is not RUNNING:
            self.trial = None
        if status is not goes_on:
            if self.child is not None:
                self.make_way()
            self.child, self.trial, self.index = self.trial, None, index
        elif self.child is not None:
            # Going over the same ground again is no progress, or a turn would never end.
            brain._progress = progress
        return status

    def update_running(self, running: Run[Any]) -> Status:
        status = running.update()
        if status is not RUNNING:
            self.child = self.body = None
        return status


class ReactiveSequencePlan(Plan):
    def __init__(self, definition: Any, program: "Program", run_type: Any, *, is_step: bool) -> None:
        super().__init__(definition, program, run_type, is_step=is_step)
        self.condition_count = leading_condition_count(definition)
        self.conditions_passed: Callable[[Scope[Any]], int] = self.compile_later(
            "conditions_passed", lambda: leading_conditions_hold(definition)
        )


class ReactiveSelectorPlan(Plan):
    def __init__(self, definition: Any, program: "Program", run_type: Any, *, is_step: bool) -> None:
        super().__init__(definition, program, run_type, is_step=is_step)
        self.first_open: Callable[[Scope[Any]], int] = self.compile_later(
            "first_open", lambda: first_open_branch(definition)
        )
        self.next_open: Callable[[Scope[Any], int], int] = self.compile_later(
            "next_open", lambda: first_open_branch(definition, from_the_top=False)
        )
        self.is_guarded_node = [
            isinstance(child, ReactiveSequencePlan) and child.condition_count == len(child.children) - 1
            for child in self.children
        ]
        self.ends_with_gate = [
            is_guarded and gate(child.definition.do[-1]) is None
            for child, is_guarded in zip(self.children, self.is_guarded_node, strict=True)
        ]
        """Whether a branch, even one that is running, fails as soon as `first_open` passes it over."""


class ReactiveSelectorRun(ReactiveRun[ReactiveSelectorPlan]):
    __slots__ = ()
    plan_type = ReactiveSelectorPlan

    def update(self) -> Status:
        # CPython 3.11 calls a function held in an attribute faster by way of a local.
        first_open = self.plan.first_open
        index = first_open(self.scope)
        body = self.body
        if index != self.index or body is None:
            return self.select(index)
        # The branch's conditions have just been seen to hold, and there is nothing else for it to do.
        status = body.update()
        if status is RUNNING:
            return RUNNING
        self.child = None
        return self.child_ended(status)

    def child_ended(self, status: Status) -> Status:
        self.body = None
        return status if status is SUCCEEDED else self.select(self.plan.next_open(self.scope, self.index + 1))

    def select(self, answer: int) -> Status:
        brain, plan = self.brain, self.plan
        is_passed_over = answer > self.index and self.body is not None and plan.ends_with_gate[self.index]
        if is_passed_over and not brain._hold and not (plan.program.has_locks and self.is_locked()):
            self.make_way()
        while True:
            index, running = answer if answer >= 0 else ~answer, self.child
            if running is None and index >= len(plan.children):
                return FAILED
            is_seen = 0 <= answer < len(plan.children) and plan.is_guarded_node[index]
            if running is None:
                status = (
                    RUNNING if brain._hold and not plan.is_step else self.try_child(index, FAILED, is_seen)
                )
            elif index >= self.index or brain._hold or (plan.program.has_locks and running.is_locked()):
                index = self.index
                status = RUNNING if brain._hold >= HOLD_UPDATES else self.update_running(running)
            else:
                outer, brain._yielding = brain._yielding, self
                status = self.try_child(index, FAILED, is_seen)
                brain._yielding = outer
            if status is not FAILED:
                if self.child is not None and plan.is_guarded_node[self.index]:
                    self.body = self.child.child  # type: ignore[attr-defined]
                return status
            answer = plan.next_open(self.scope, index + 1)

    def revive(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().revive(state, children)
        self.body = None


class ReactiveSequenceRun(ReactiveRun[ReactiveSequencePlan]):
    __slots__ = ("carries_on",)
    plan_type = ReactiveSequencePlan
    saved: ClassVar[dict[str, Any]] = {"carries_on": int}

    def start(self) -> Status:
        self.carries_on = 0
        """Where a message or a turn left off: the next update does not repeat the actions before it."""
        return RUNNING

    def update(self) -> Status:
        index, running = self.plan.conditions_passed(self.scope), self.child
        if self.carries_on:
            index = max(index, self.carries_on) if index == self.plan.condition_count else index
            self.carries_on = 0
        if running is None or (index < self.index and not self.brain._hold and not running.is_locked()):
            return self.run_from(index)
        status = running.update()
        if status is RUNNING:
            return RUNNING
        self.child = None
        return status if status is FAILED else self.run_from(self.index + 1)

    def run_last_child(self) -> Status:
        """Start in a selector that has just seen all the conditions before that child hold."""
        self.carries_on, self.index = 0, self.plan.condition_count
        return self.run_new_child(self.plan.children[-1], updates=True)

    def child_ended(self, status: Status) -> Status:
        if status is FAILED:
            return FAILED
        status = self.run_from(self.index + 1)
        self.carries_on = self.carries_on or self.index
        return status

    def run_from(self, first: int) -> Status:
        for index in range(first, len(self.plan.children)):
            if self.brain._hold and not self.plan.is_step:
                self.carries_on = index
                return RUNNING
            if self.child is not None and index == self.index:
                status = self.update_running(self.child)
            else:
                status = self.try_child(index, SUCCEEDED)
            if status is not SUCCEEDED:
                return status
        return SUCCEEDED

    def revive(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().revive(state, children)
        if state["kinds"] != [plan.kind for plan in self.plan.children]:
            self.carries_on = 0
        elif self.child is not None:
            self.carries_on = min(self.carries_on, self.index)
