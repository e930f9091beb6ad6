"""Reactive sequences and selectors, which begin at their first child on every tick."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from ...decisions.branches import (
    first_open_branch,
    gate,
    leading_condition_count,
    leading_conditions_hold,
    nested_answer,
    nested_selector,
)
from ..core.messages import Message
from ..core.plan import Plan, Program
from ..core.run import PlanType, Run, Saved, Scope
from ..core.status import FAILED, PREEMPTED, RUNNING, SUCCEEDED, Status, StopReason
from .composites import IndexedRun

_UNKNOWN = -(2**29)
"""No answer of `first_open`. A small whole number compares faster than `None` would."""


class ReactiveRun(IndexedRun[PlanType]):
    """Tries earlier children while a later one is still running."""

    __slots__ = ("trial",)

    def set_up(self) -> None:
        self.child = None
        self.index = 0
        self.trial: Run[Any] | None = None

    def start(self) -> Status:
        """It tries its children only in its updates."""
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
        if self.brain.yielding is self:
            self.brain.yielding = None
        if self.child is not None:
            self.child.stop(PREEMPTED)
            self.child = None

    def try_child(self, index: int, goes_on: Status, is_past_conditions: bool = False) -> Status:
        """Run a child afresh. Unless it ends with `goes_on`, it takes over from the one that is running."""
        brain = self.brain
        progress = brain.progress
        trial = self.trial = self.plan.children[index].new_run(self.scope)
        status: Status = trial.run_last_child() if is_past_conditions else trial.begin()
        if status is not RUNNING:
            self.trial = None
        if status is not goes_on:
            if self.child is not None:
                self.make_way()
            self.child, self.trial, self.index = self.trial, None, index
        elif self.child is not None:
            # Going over the same ground again is no progress, or a turn would never end.
            brain.progress = progress
        return status

    def update_running(self, running: Run[Any]) -> Status:
        status = running.update()
        if status is not RUNNING:
            self.child = None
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
        self.nests = [nested_selector(child) is not None for child in definition.do]
        self.ends_with_gate = [
            is_guarded and gate(child.definition.do[-1]) is None
            for child, is_guarded in zip(self.children, self.is_guarded_node, strict=True)
        ]
        """Whether a branch, even one that is running, fails as soon as `first_open` passes it over."""


class ReactiveSelectorRun(ReactiveRun[ReactiveSelectorPlan]):
    """While the same conditions hold, it updates the node behind them directly, past nested selectors."""

    __slots__ = ("answer", "leaf")
    plan_type = ReactiveSelectorPlan

    def set_up(self) -> None:
        ReactiveRun.set_up(self)
        self.answer = _UNKNOWN
        """What `first_open` says while `leaf` is the node to update."""
        self.leaf: Any = None

    def update(self) -> Status:
        # CPython 3.11 calls a function held in an attribute faster by way of a local.
        first_open = self.plan.first_open
        answer = first_open(self.scope)
        if answer != self.answer:
            return self.select(answer)
        status: Status = self.leaf.update()
        return RUNNING if status is RUNNING else self.leaf_ended(status)

    def leaf_ended(self, status: Status) -> Status:
        self.answer = _UNKNOWN
        if self.plan.nests[self.index]:
            branch: Any = self.child
            status = cast(Status, branch.child.leaf_ended(status))
            if status is RUNNING:
                self.find_leaf()
                return RUNNING
        if self.brain.observer is not None:
            self.note_branch_end(status)
        self.child = None
        return self.child_ended(status)

    def note_branch_end(self, status: Status) -> None:
        """A branch whose last node is updated directly does not learn of its own end."""
        if self.child is not None and self.plan.is_guarded_node[self.index]:
            self.child.tell_observer("end", status=status.name)

    def on_message(self, message: Message) -> Status:
        status = super().on_message(message)
        self.find_leaf()
        return status

    def child_ended(self, status: Status) -> Status:
        return status if status is SUCCEEDED else self.select(self.plan.next_open(self.scope, self.index + 1))

    def select(self, answer: int) -> Status:
        brain, plan, count = self.brain, self.plan, len(self.plan.children)
        self.answer = _UNKNOWN
        answer = answer % (count + 1) if answer > count else answer
        branch: Any = self.child
        # The one node after the running branch's conditions, which `answer` has just judged.
        body = branch.child if branch is not None and plan.is_guarded_node[self.index] else None
        if body is not None and answer == self.index:
            status: Status = body.update()
            if status is not RUNNING:
                if brain.observer is not None:
                    self.note_branch_end(status)
                self.child = None
                return self.child_ended(status)
            self.find_leaf()
            return RUNNING
        is_passed_over = body is not None and answer > self.index and plan.ends_with_gate[self.index]
        if is_passed_over and not brain.hold and not (plan.program.has_locks and self.is_locked()):
            self.make_way()
        while True:
            index, running = answer if answer >= 0 else ~answer, self.child
            if running is None and index >= count:
                return FAILED
            is_seen = 0 <= answer < count and plan.is_guarded_node[index]
            if running is None:
                status = (
                    self.try_child(index, FAILED, is_seen) if not brain.hold or self.may_start() else RUNNING
                )
            elif index >= self.index or brain.hold or (plan.program.has_locks and running.is_locked()):
                index = self.index
                status = self.update_running(running) if self.may_update() else RUNNING
            else:
                outer, brain.yielding = brain.yielding, self
                status = self.try_child(index, FAILED, is_seen)
                brain.yielding = outer
            if status is not FAILED:
                self.find_leaf()
                return status
            answer = plan.next_open(self.scope, index + 1)

    def find_leaf(self) -> None:
        branch: Any = self.child
        index, plan = self.index, self.plan
        leaf = branch.child if branch is not None and plan.is_guarded_node[index] else branch
        self.answer, self.leaf = _UNKNOWN if leaf is None else index, leaf
        if leaf is not None and plan.nests[index]:
            is_known = leaf.answer != _UNKNOWN
            self.answer = nested_answer(plan.definition, index, leaf.answer) if is_known else _UNKNOWN
            self.leaf = leaf.leaf

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().restore(state, children)
        self.answer, self.leaf = _UNKNOWN, None


class ReactiveSequenceRun(ReactiveRun[ReactiveSequencePlan]):
    __slots__ = ("resume_at",)
    plan_type = ReactiveSequencePlan
    saved = (Saved("carries_on", "resume_at", int),)

    def start(self) -> Status:
        self.resume_at = 0
        """Where a message or a turn left off: the next update does not repeat the actions before it."""
        return RUNNING

    def update(self) -> Status:
        index, running = self.plan.conditions_passed(self.scope), self.child
        if self.resume_at:
            index = max(index, self.resume_at) if index == self.plan.condition_count else index
            self.resume_at = 0
        if running is None or (index < self.index and not self.brain.hold and not running.is_locked()):
            return self.run_from(index)
        status = running.update()
        if status is RUNNING:
            return RUNNING
        self.child = None
        return status if status is FAILED else self.run_from(self.index + 1)

    def run_last_child(self) -> Status:
        """Start in a selector that has just seen all the conditions before that child hold."""
        self.resume_at, self.index = 0, self.plan.condition_count
        return self.run_new_child(self.plan.children[-1], updates=True)

    def child_ended(self, status: Status) -> Status:
        if status is FAILED:
            return FAILED
        status = self.run_from(self.index + 1)
        self.resume_at = self.resume_at or self.index
        return status

    def run_from(self, first: int) -> Status:
        for index in range(first, len(self.plan.children)):
            if not self.may_start():
                self.resume_at = index
                return RUNNING
            if self.child is not None and index == self.index:
                status = self.update_running(self.child)
            else:
                status = self.try_child(index, SUCCEEDED)
            if status is not SUCCEEDED:
                return status
        return SUCCEEDED

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().restore(state, children)
        if state["kinds"] != [plan.kind for plan in self.plan.children]:
            self.resume_at = 0
        elif self.child is not None:
            self.resume_at = min(self.resume_at, self.index)
