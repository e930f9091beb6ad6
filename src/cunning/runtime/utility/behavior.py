"""A behavior that a utility selector has chosen."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from ...expressions.identity import is_same, key_of
from ...model import Behavior
from ...model.outline import jobs_on_target
from ...rules.back_off import NO_FAILURES, Failures
from ..core.plan import Plan, Program
from ..core.run import Run, Saved, Scope
from ..core.status import FAILED, Status, StopReason
from ..trees.leaves import seconds_of


class BehaviorPlan(Plan):
    is_place = True

    def __init__(self, definition: Behavior, program: "Program") -> None:
        super().__init__(definition, program, BehaviorRun, is_step=False)
        self.do = self.children[0]
        self.cools_down = bool(definition.cooldown)
        self.backs_off = definition._backs_off
        kept = jobs_on_target(definition) if definition.keep_target else ()
        self.jobs = [program.job_keys.get(each.id, each.id) for each in kept]
        """The names of the sequences whose unfinished jobs keep a target."""


class BehaviorRun(Scope[BehaviorPlan]):
    """A choice. It stays active after its `do` has ended, until the next tick chooses again."""

    __slots__ = ("child", "chosen_target", "has_ended", "was_refused")
    saved = (Saved("chosen_target", "chosen_target", object), Saved("has_ended", "has_ended", bool))

    scope: Any

    def set_up(self) -> None:
        super().set_up()
        self.child: Run[Any] | None = None
        self.chosen_target: Any = None
        self.has_ended = False
        self.was_refused = False
        """Whether the latest thing to fail in it was a claim, which says nothing against its target."""

    @property
    def target(self) -> Any:
        return self.scope.scope.target if self.plan.definition.for_each is None else self.chosen_target

    def note_change(self, kind: str) -> None:
        if self.brain.on_change is not None:
            self.brain.open_tick()
        self.brain.note(kind, self.plan.id)

    def stays_for(self, target: object) -> bool:
        """Tell whether a target is its own. It keeps the newest, as a game may build targets anew."""
        if is_own := target is self.chosen_target or is_same(target, self.chosen_target):
            self.chosen_target = target
        return is_own

    def end(self) -> None:
        self.child, self.has_ended = None, True
        if self.plan.cools_down:
            brain = self.brain
            try:
                until = brain.now + seconds_of(self.plan, "cooldown", self)
            except Exception as error:
                self.report(error, self.plan.id)
                return
            self.remember("cooldowns", until, lambda until: until > brain.now)

    def note_failure(self, *, is_refusal: bool) -> None:
        self.was_refused = is_refusal
        super().note_failure(is_refusal=is_refusal)

    @property
    def failures(self) -> Failures:
        by_target: dict[Hashable, Failures] = self.brain.recall("failures", self.plan.id, {})
        return by_target.get(key_of(self.chosen_target), NO_FAILURES) if by_target else NO_FAILURES

    def count_failures(self, status: Status) -> None:
        before, now = self.failures, self.brain.now
        if status is FAILED and self.was_refused:
            return
        after = before.and_another(self.began, now) if status is FAILED else NO_FAILURES
        if after is not before:
            self.remember("failures", after, lambda failures: failures.as_of(now).in_a_row > 0)

    def remember(self, kind: str, value: Any, still_matters: Callable[[Any], bool]) -> None:
        """Note something about its target. The oldest notes go as they expire, so none is looked at twice."""
        by_target = self.brain.recall(kind, self.plan.id, None) or self.brain.remember(kind, self.plan.id, {})
        key = key_of(self.chosen_target)
        by_target.pop(key, None)
        while by_target and not still_matters(by_target[oldest := next(iter(by_target))]):
            del by_target[oldest]
        if still_matters(value):
            by_target[key] = value

    def stop(self, reason: StopReason) -> None:
        if self.child is not None:
            self.child.stop(reason)
            self.child = None
            if self.plan.cools_down:
                self.end()
        self.cached_context = None
        brain = self.brain
        if brain.untraced_in != brain.passes or brain.on_change is not None:
            self.note_change("exit")

    def children(self) -> Sequence[Run[Any]]:
        return () if self.child is None else (self.child,)

    def holds_a_lock(self) -> bool:
        return self.plan.holds_lock(self, is_unfinished=True)

    def is_locked(self) -> bool:
        return self.child is not None and (self.holds_a_lock() or self.child.is_locked())

    def is_choice(self, plan: BehaviorPlan, target: object) -> bool:
        return plan is self.plan and is_same(target, self.chosen_target)

    def snapshot(self) -> dict[str, Any]:
        return super().snapshot() | ({"was_refused": True} if self.was_refused else {})

    def chosen_targets(self) -> Sequence[object]:
        return () if self.plan.definition.for_each is None else (self.chosen_target,)

    def turn_marks(self) -> object:
        return {key_of(self.chosen_target)}, self.failures

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().restore(state, children)
        self.was_refused = bool(state.get("was_refused"))
        self.child = children[0] if children else None
