"""The base of every run that has at most one child running."""

from collections.abc import Sequence
from typing import Any

from .ledger import HOLD_UPDATES
from .messages import Message
from .plan import Plan
from .run import PlanType, Run, Scope
from .status import RUNNING, Status, StopReason


class OneChildRun(Run[PlanType]):
    """With no child while it runs, it starts one at its next update."""

    __slots__ = ("child",)

    def __init__(self, plan: PlanType, scope: Scope[Any]) -> None:
        self.plan = plan
        self.scope = scope
        self.brain = scope.brain
        self.began = self.brain.now
        self.child: Run[Any] | None = None

    def proceed(self, *, updates: bool) -> Status:
        """Start whichever child is next."""
        return self.launch(self.plan.children[0], updates=updates)

    def child_ended(self, status: Status) -> Status:
        return status

    def start(self) -> Status:
        return self.proceed(updates=False)

    def update(self) -> Status:
        if self.child is None:
            return self.proceed(updates=True)
        status = self.child.update()
        if status is RUNNING:
            return RUNNING
        self.child = None
        return self.child_ended(status)

    def hear(self, message: Message) -> Status:
        status = RUNNING if self.child is None else self.child.hear(message)
        if status is RUNNING:
            return RUNNING
        self.child = None
        return self.child_ended(status)

    def launch(self, plan: Plan, *, updates: bool) -> Status:
        status = self.run_new_child(plan, updates=updates)
        return RUNNING if status is RUNNING else self.child_ended(status)

    def run_new_child(self, plan: Plan, *, updates: bool) -> Status:
        brain = self.brain
        if brain._hold and not plan.is_step:
            return RUNNING
        child = self.child = plan.run_type(plan, self.scope)
        status = child.start()
        if status is RUNNING and updates and (brain._hold < HOLD_UPDATES or plan.is_step):
            status = child.update()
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

    def revive(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().revive(state, children)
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
        return {
            **super().snapshot(),
            "index": self.index,
            "kinds": [plan.kind for plan in self.plan.children],
        }

    def revive(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        """An edited step begins again. If steps were added or removed around it, so does the whole list."""
        super().revive(state, children)
        kinds = [plan.kind for plan in self.plan.children]
        if self.child is not None:
            self.index = self.child.plan.index
        else:
            self.index = range(len(kinds))[state["index"]] if state["kinds"] == kinds else 0
