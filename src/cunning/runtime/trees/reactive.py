"""Reactive sequences and selectors, which begin at their first child on every tick."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from ...decisions.branches import (
    first_open_branch,
    gate,
    is_guarded_node,
    leading_condition_count,
    leading_conditions_hold,
    nested_answer,
    nested_selector,
)
from ...decisions.ordered_branches import (
    conditions_hold_in_order,
    first_branch_in_order,
    order_matters,
    tested_count,
)
from ..core.messages import Message
from ..core.plan import Plan, Program, probed
from ..core.run import PlanType, Run, Saved, Scope
from ..core.status import FAILED, PREEMPTED, RUNNING, SUCCEEDED, Status, StopReason
from .composites import IndexedRun

_UNKNOWN = -(2**29)
"""No answer of `first_open`. A small whole number compares faster than `None` would."""
_KEPT = _UNKNOWN + 1
"""An answer for when a lock or a control call keeps the running branch, and no condition was evaluated."""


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

    def try_child(
        self, index: int, goes_on: Status, is_past_conditions: bool = False, first: int = 0
    ) -> Status:
        """Run a child afresh. Unless it ends with `goes_on`, it takes over from the one that is running."""
        brain = self.brain
        progress = brain.progress
        trial = self.trial = self.plan.children[index].new_run(self.scope)
        status: Status = (
            trial.run_last_child()
            if is_past_conditions
            else trial.begin_at(first)
            if first
            else trial.begin()
        )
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
        decide = leading_conditions_hold
        if order_matters(definition, program.inputs.cached):
            run_type = probed(OrderedSequenceRun) if program.is_probed else OrderedSequenceRun
            decide = conditions_hold_in_order
        super().__init__(definition, program, run_type, is_step=is_step)
        self.condition_count = leading_condition_count(definition)
        self.conditions_passed: Callable[[Scope[Any]], int] = self.compile_later(
            "conditions_passed", lambda: decide(definition)
        )


class ReactiveSelectorPlan(Plan):
    def __init__(self, definition: Any, program: "Program", run_type: Any, *, is_step: bool) -> None:
        cached = program.inputs.cached
        if is_ordered := order_matters(definition, cached):
            run_type = probed(OrderedSelectorRun) if program.is_probed else OrderedSelectorRun
        super().__init__(definition, program, run_type, is_step=is_step)
        self.first_in_order: Callable[[Scope[Any], int], int] = self.compile_later(
            "first_in_order", lambda: first_branch_in_order(definition, cached)
        )
        self.next_in_order: Callable[[Scope[Any], int, int], int] = self.compile_later(
            "next_in_order", lambda: first_branch_in_order(definition, cached, from_the_top=False)
        )
        self.tested_counts = [tested_count(child) for child in definition.do]
        self.first_open: Callable[[Scope[Any]], int] = self.compile_later(
            "first_open", lambda: first_open_branch(definition)
        )
        self.next_open: Callable[[Scope[Any], int], int] = self.compile_later(
            "next_open", lambda: first_open_branch(definition, from_the_top=False)
        )
        self.is_guarded_node = [is_guarded_node(child) for child in definition.do]
        self.nests = [not is_ordered and nested_selector(child) is not None for child in definition.do]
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
            # Its stop may have changed what the conditions of the lower branches read.
            answer = plan.next_open(self.scope, self.index + 1)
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


class OrderedSelectorRun(ReactiveSelectorRun):
    """Evaluates each condition once, and only when its turn comes. See `order_matters`."""

    __slots__ = ()

    def update(self) -> Status:
        plan = self.plan
        if self.answer == _UNKNOWN or self.brain.hold:
            return self.select(self.ask(0))
        if plan.program.has_locks and self.keeps_branch(0):
            return self.select(_KEPT)
        first_in_order = plan.first_in_order
        answer = first_in_order(self.scope, self.index)
        if answer != self.answer:
            return self.select(answer)
        status: Status = self.leaf.update()
        return RUNNING if status is RUNNING else self.leaf_ended(status)

    def child_ended(self, status: Status) -> Status:
        return status if status is SUCCEEDED else self.select(self.ask(self.index + 1))

    def keeps_branch(self, begin: int) -> bool:
        """Tell whether a lock spares the conditions from that branch down to the running one."""
        return (begin < self.index or self.plan.is_guarded_node[self.index]) and self.is_locked()

    def ask(self, begin: int) -> int:
        plan = self.plan
        if self.child is not None:
            is_kept = self.brain.hold or (plan.program.has_locks and self.keeps_branch(begin))
            return _KEPT if is_kept else plan.next_in_order(self.scope, self.index, begin)
        if self.may_start():
            return plan.next_in_order(self.scope, -1, begin)
        # Nothing can start, so all that counts is whether anything would.
        answer = plan.next_open(self.scope, begin)
        return answer if answer >= 0 else ~answer

    def select(self, answer: int) -> Status:
        brain, plan = self.brain, self.plan
        self.answer = _UNKNOWN
        while answer != len(plan.children):
            index, running = self.index if answer < 0 else answer, self.child
            if running is None:
                status = self.try_branch(index) if self.may_start() else RUNNING
            elif answer == _KEPT or (brain.hold and 0 <= answer < self.index):
                index = self.index
                status = self.update_running(running) if self.may_update() else RUNNING
            elif answer < 0:
                self.make_way()
                status = FAILED
            elif index == self.index:
                is_tested = plan.is_guarded_node[index]
                status = self.update_past_conditions(running) if is_tested else self.update_running(running)
            else:
                outer, brain.yielding = brain.yielding, self
                status = self.try_branch(index)
                brain.yielding = outer
            if status is not FAILED:
                self.find_leaf()
                return status
            answer = self.ask(index + 1)
        return FAILED

    def try_branch(self, index: int) -> Status:
        return self.try_child(index, FAILED, self.plan.is_guarded_node[index], self.plan.tested_counts[index])

    def update_past_conditions(self, branch: Any) -> Status:
        status: Status = branch.run_from(branch.plan.condition_count)
        if status is not RUNNING:
            self.note_branch_end(status)
            self.child = None
        return status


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

    def begin_at(self, index: int) -> Status:
        """Like `run_last_child`, for any child."""
        self.resume_at = 0
        return self.run_from(index)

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


class OrderedSequenceRun(ReactiveSequenceRun):
    """Evaluates each leading condition once, and none under a lock. See `order_matters`."""

    __slots__ = ()

    def update(self) -> Status:
        plan, running, resume_at = self.plan, self.child, self.resume_at
        self.resume_at = 0
        is_kept = (
            running is not None
            and self.index
            and (self.brain.hold or (plan.program.has_locks and running.is_locked()))
        )
        if not is_kept:
            if not plan.conditions_passed(self.scope):
                if running is None and not self.may_start():
                    return RUNNING
                self.make_way()
                return FAILED
            index = resume_at if resume_at > plan.condition_count else plan.condition_count
            if running is None or (index < self.index and not self.brain.hold):
                return self.run_from(index)
        status: Status = running.update()  # type: ignore[union-attr]
        if status is RUNNING:
            return RUNNING
        self.child = None
        return status if status is FAILED else self.run_from(self.index + 1)
