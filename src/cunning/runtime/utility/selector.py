"""A utility selector: its compiled scoring, and the run that holds on to a choice or replaces it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from ...decisions.form import Decision, watched
from ...decisions.pruning import pruning_of
from ...decisions.scoring import score_behaviors
from ...decisions.timing import is_due
from ...decisions.transitions import holds
from ...expressions.arithmetic import number
from ...expressions.identity import key_of
from ...model.definition import Rate
from ...model.invitations import reconsiders_on
from ...model.utility import Utility, Within
from ...rules.back_off import NO_FAILURES, Failures
from ...rules.locks import breaks_locks
from ...rules.picking import can_be_outscored, challengers, draw, in_range, is_repeat, margin_of, veto
from ...rules.transitions import matches
from ..core.jobs import jobs_of
from ..core.messages import Message
from ..core.plan import Plan, Program
from ..core.rest import Rest
from ..core.run import Run, Saved, Scope, Score, TargetScope, lock_holder
from ..core.state import MOVED_ON
from ..core.status import FAILED, REPLANNING, RUNNING, Status, StopReason
from ..core.trace import DEBUG, logs_at
from .behavior import BehaviorPlan, BehaviorRun

Offer: TypeAlias = tuple[float, BehaviorPlan, Any]
"""An eligible candidate: its score, its behavior and its target."""
Scoring: TypeAlias = "Callable[[UtilityRun], list[Offer]]"

_NOTHING: dict[Hashable, Any] = {}
_LONGEST_LOCKED_REST = 2.0
"""In seconds. A debug log that is turned on meanwhile then soon tells of the lock."""


class UtilityPlan(Plan):
    children: Sequence[BehaviorPlan]

    def __init__(self, definition: Utility, program: Program, run_type: Any, *, is_step: bool) -> None:
        super().__init__(definition, program, run_type, is_step=is_step)
        every, pick = definition.every, definition.pick
        self.score: Scoring = self.compile_later("score", self.scoring)
        self.is_due: bool | Callable[[Scope[Any]], bool] = every is None
        if isinstance(every, Rate):
            self.is_due = self.compile_later(
                "is_due", lambda: holds(self.id, watched(is_due(every), self.id, "due"))
            )
        self.within = self.getter(pick.within) if isinstance(pick, Within) else None
        self.can_force = any(map(breaks_locks, definition.behaviors))
        self.has_margin = bool(definition.margin) or pick != "best" or self.can_force
        """Without one, pruning leaves only offers that never fall, so the last is the best."""
        self.longest_no_repeat = max(behavior.no_repeat for behavior in definition.behaviors)
        self.reconsider_on = reconsiders_on(definition)
        self.counts_choices = bool(self.longest_no_repeat or self.reconsider_on)

    def plan_children(self) -> Sequence[BehaviorPlan]:
        return [BehaviorPlan(behavior, self.program) for behavior in self.definition.behaviors]

    def scoring(self, *, sets_aside: bool = False) -> Decision:
        inputs = self.program.blueprint.inputs
        pruning = pruning_of(self.definition, inputs, sets_aside=sets_aside)
        return score_behaviors(self.definition, inputs, self.children, pruning, reads_once=not sets_aside)

    @cached_property
    def traced_score(self) -> Scoring:
        return self.program.compile(self.scoring(sets_aside=True), traced=True)

    @cached_property
    def unpruned_score(self) -> Scoring:
        inputs = self.program.blueprint.inputs
        return self.program.compile(score_behaviors(self.definition, inputs, self.children))


class UtilityRun(TargetScope[UtilityPlan]):
    __slots__ = (
        *("choice", "choices", "chooses_in", "decided_in", "is_overdue", "lost_choice", "rescore_pending"),
        "since",
    )
    plan_type = UtilityPlan
    saved = (Saved("chooses_in", "chooses_in", int), Saved("owes_a_look", "rescore_pending", bool))

    def set_up(self) -> None:
        super().set_up()
        self.choice: BehaviorRun | None = None
        self.choices = 0
        """Counts them, since one run serves each in turn."""
        self.decided_in = -1
        self.chooses_in = 0
        """The pass from which a choice that has ended is replaced."""
        self.rescore_pending = False
        """Whether a lock has held back a scoring pass."""
        self.is_overdue = False
        """Whether a control call or a command held that pass back, so that even `force` has had no turn."""
        self.lost_choice = False
        self.since = self.brain.deliveries

    def start(self) -> Status:
        return self.decide()

    def on_message(self, message: Message) -> Status:
        choice, names = self.choice, self.plan.reconsider_on
        if names and self.since < self.brain.deliveries and any(matches(n, message.name) for n in names):
            self.brain.note("heard", self.plan.id, message=message.name)
            choices = self.choices
            status = self.decide()
            if status is not RUNNING or self.choice is not choice or self.choices != choices:
                return status
            # Later messages of this tick may change the facts, so the update may still score again.
            self.decided_in = -1
        if choice is None or choice.child is None or not self.may_deliver():
            return RUNNING
        status = choice.child.on_message(message)
        return RUNNING if status is RUNNING else self.conclude(choice, status)

    def decide(self) -> Status:
        """Score now, and start the choice without updating it."""
        # Past any probe, since this is no update for a recording to note.
        return UtilityRun.update(self, only_decides=True)

    def update(self, only_decides: bool = False) -> Status:
        """Score the behaviors if that is due, keep the running choice or replace it, and update it."""
        brain, plan, choice = self.brain, self.plan, self.choice
        passes = brain.passes
        running = None if choice is None or choice.child is None else choice
        if running is None:
            if brain.hold or (not only_decides and (passes < self.chooses_in or passes == self.decided_in)):
                return RUNNING
            self.rescore_pending = False
        elif not only_decides and (
            passes == self.decided_in
            or ((due := plan.is_due) is not True and not self.rescore_pending and not (due and due(self)))
        ):
            # As `keep` would, to save a call in the ticks between two scoring passes.
            status = RUNNING if brain.hold and not self.may_update() else running.child.update()  # type: ignore[union-attr]
            return RUNNING if status is RUNNING else self.conclude(running, status)
        elif (brain.hold or plan.program.has_locks or self.rescore_pending) and self.is_held_back(
            running, only_decides
        ):
            return self.keep(running, only_decides)
        self.decided_in = passes
        is_clear = False
        if brain.observer is not None or logs_at(DEBUG):
            offers = self.score_traced(running)
        else:
            brain.untraced_in = passes
            score = plan.score
            offers = score(self)
            if offers and not plan.has_margin:
                total, behavior, target = offers[-1]
                is_clear = len(offers) == 1 or offers[-2][0] != total
        if not is_clear:
            if (rivals := self.challengers(running, offers)) is None:
                return self.keep(running, only_decides)
            self.stop(REPLANNING)
            if brain.hold or not rivals:
                return FAILED if plan.definition.once and not offers else RUNNING
            choice, (_, behavior, target) = None, self.pick(rivals, len(offers))
        elif running is not None and behavior is running.plan and running.stays_for(target):
            return self.keep(running, only_decides)
        elif choice is not None:
            choice.stop(REPLANNING)
        if brain.hold:
            self.choice = None
            return RUNNING
        if plan.counts_choices:
            self.count_choice(behavior, target)
        # The run of the last choice is used again, which takes half the time of making one.
        if choice is None:
            self.choice = choice = behavior.new_run(self)
        choice.plan = behavior
        choice.began = brain.now
        choice.chosen_target = target
        choice.has_ended = choice.was_refused = False
        brain.progress |= MOVED_ON
        if not is_clear or brain.on_change is not None:
            choice.note_change("enter")
        action = behavior.do
        child = choice.child = action.new_run(choice)
        function = action.plain_function
        if only_decides or not is_clear or function is None or brain.yielding is not None:
            status = child.begin(updates=not only_decides)
        else:
            # As `FunctionRun.begin` would when nobody watches, to save three calls at each switch.
            child.updated_in = passes
            try:
                if (result := function(child.context)) is RUNNING:
                    return RUNNING
            except BaseException as error:
                status = child.fail(error)
            else:
                status = child.take_result(result)
        return RUNNING if status is RUNNING else self.conclude(choice, status)

    def keep(self, running: Any, only_decides: bool) -> Status:
        if only_decides or running is None or (self.brain.hold and not self.may_update()):
            return RUNNING
        status = running.child.update()
        return RUNNING if status is RUNNING else self.conclude(running, status)

    def can_rest(self, rest: Rest) -> bool:
        choice, plan = self.choice, self.plan
        if choice is None or choice.child is None:
            return False
        if self.rescore_pending:
            if choice.plan.definition.uninterruptible is not True or self.is_overdue or self.brain.traces():
                return False
            rest.end_at(self.brain.now + _LONGEST_LOCKED_REST)
        if (plan.can_force or not self.rescore_pending) and (
            plan.is_due is True or (plan.is_due and not rest.end_when_due(plan.definition.every, self.brain))
        ):
            return False
        return choice.child.can_rest(rest)

    def is_held_back(self, running: BehaviorRun, is_asked: bool) -> bool:
        """Under a lock, a selector scores only for behaviors that have `force`, and no more often."""
        brain = self.brain
        if not brain.hold and not running.is_locked():
            self.rescore_pending = False
            return False
        is_retry, self.rescore_pending = self.rescore_pending and not is_asked, True
        if not brain.hold and brain.traces():
            brain.note("held", self.plan.id, by=lock_holder([running]), message=None)
        due = self.plan.is_due
        competes = self.plan.can_force and (
            not is_retry or self.is_overdue or due is True or bool(due and due(self))
        )
        self.is_overdue = competes and bool(brain.hold)
        return not competes or self.is_overdue

    def count_choice(self, behavior: BehaviorPlan, target: object) -> None:
        self.choices += 1
        if longest := self.plan.longest_no_repeat:
            latest = behavior.definition.name, key_of(target)
            recent = [*self.brain.recall("recent", self.plan.id, ()), latest]
            self.brain.remember("recent", self.plan.id, recent[-longest:])

    def score_traced(self, running: BehaviorRun | None) -> list[Offer]:
        offers = self.plan.traced_score(self)
        id, target = (running.plan.id, running.chosen_target) if running else (None, None)
        facts: dict[str, Any] = {"running": id, "running_target": target, "locked": self.rescore_pending}
        if backing_off := [behavior.id for behavior in self.plan.children if self.is_backing_off(behavior)]:
            facts["backing_off"] = backing_off
        self.brain.note("scored", self.plan.id, **facts)
        return offers

    def challengers(self, running: BehaviorRun | None, offers: list[Offer]) -> list[Offer] | None:
        """Return the offers to pick a new choice among, or `None` if the running one stays."""
        plan, pick, is_locked = self.plan, self.plan.definition.pick, self.rescore_pending
        try:
            held = running and next((offer for offer in offers if running.is_choice(*offer[1:])), None)
            margin = self.margin() if held and plan.has_margin and can_be_outscored(pick) else 0
            rivals = challengers(offers, held[0] if held else None, pick, margin)
        except Exception as error:
            self.report(error, plan.id)
            return None
        if is_locked:
            rivals = [rival for rival in rivals or () if breaks_locks(rival[1].definition)] or None
        if rivals is None and running and held:
            running.stays_for(held[2])
        self.rescore_pending = is_locked and rivals is None
        return rivals

    def margin(self) -> float:
        plan = self.plan
        margin: float = plan.get("margin", self)
        if plan.within is not None:
            margin = margin_of(margin, plan.within(self))
        self.brain.note("margin", plan.id, margin=margin)
        return margin

    def pick(self, offers: list[Offer], eligible: int) -> Offer:
        brain, plan = self.brain, self.plan
        try:
            rule = plan.definition.pick if plan.within is None else number(plan.within(self))
        except Exception as error:
            self.report(error, plan.id)
            rule = "best"
        scores = [offer[0] for offer in offers]
        total, behavior, target = offer = offers[draw(scores, rule, brain.random) or 0]
        if brain.untraced_in != brain.passes:
            near = [(offers[at][1].id, offers[at][2], scores[at]) for at in in_range(scores, rule)]
            counts = {"in_range": len(near), "eligible": eligible}
            brain.note("choice", behavior.id, total=total, target=target, candidates=near, **counts)
        return offer

    def conclude(self, choice: BehaviorRun, status: Status) -> Status:
        choice.end()
        if choice.plan.backs_off:
            choice.count_failures(status)
        self.chooses_in = self.brain.next_pass()
        if not self.plan.definition.once:
            return RUNNING
        self.stop(REPLANNING)
        return status

    # Compiled scoring calls the next four.

    def with_kept(self, behavior: BehaviorPlan, targets: Iterable[Any] | None) -> Iterable[Any] | None:
        """Kept targets come first, so that unfinished work wins a tie."""
        choice, kept = self.choice, {}
        if choice is not None and choice.child is not None and choice.plan is behavior:
            kept[key_of(choice.chosen_target)] = choice.chosen_target
        for name in behavior.jobs:
            for job in jobs_of(self.brain, name).values():
                if job.target is not None:
                    kept.setdefault(key_of(job.target), job.target)
        if not kept:
            return targets
        listed = [] if targets is None else list(targets)
        for target in listed:
            kept.pop(key_of(target), None)
        for target in kept.values() if self.brain.untraced_in != self.brain.passes else ():
            self.brain.note("kept", behavior.id, target=target)
        return [*kept.values(), *listed]

    def may_choose(self, behavior: BehaviorPlan, target: object) -> bool:
        choice, brain = self.choice, self.brain
        if not brain.memory:
            return True
        is_at_work = choice is not None and choice.child is not None and choice.plan is behavior
        if is_at_work and choice.is_choice(behavior, target):  # type: ignore[union-attr]
            return True
        key, definition = key_of(target), behavior.definition
        ready_at = brain.recall("cooldowns", behavior.id, _NOTHING).get(key, 0.0)
        failures = self.failures_of(behavior).get(key, NO_FAILURES)
        recent = brain.recall("recent", self.plan.id, ()) if definition.no_repeat else ()
        repeats = bool(recent) and is_repeat(definition, (definition.name, key), recent)
        why = veto(brain.now, ready_at, failures, is_at_work=is_at_work, repeats=repeats)
        if why is not None and brain.untraced_in != brain.passes:
            facts = {name: value for name, value in why._asdict().items() if value is not None}
            brain.note("veto", behavior.id, target=target, **facts)
        return why is None

    def set_aside(self) -> tuple[int | None, tuple[Exception, ...]]:
        brain = self.brain
        return brain.rng._state if brain.rng else None, brain.tick.errors if brain.tick else ()

    def take_back(self, mark: tuple[int | None, tuple[Exception, ...]]) -> None:
        brain, (draws, errors) = self.brain, mark
        if draws is None:
            brain.rng = None
        else:
            brain.random()._state = draws
        if brain.tick is not None:
            brain.tick.errors = errors

    def failures_of(self, behavior: BehaviorPlan) -> dict[Hashable, Failures]:
        return self.brain.recall("failures", behavior.id, _NOTHING) if behavior.backs_off else _NOTHING

    def is_backing_off(self, behavior: BehaviorPlan) -> bool:
        return any(each.as_of(self.brain.now).backs_off for each in self.failures_of(behavior).values())

    def scores(self) -> Sequence[Score]:
        """Score every candidate, leaving no trace in the run or in a recording."""
        brain = self.brain
        kept = brain.observer, brain.untraced_in, brain.memory, brain.tick, self.candidate
        brain.observer, brain.untraced_in = None, brain.passes
        brain.memory, brain.tick = dict(brain.memory or {}), None
        mark = self.set_aside()
        try:
            offers = sorted(self.plan.unpruned_score(self), key=lambda offer: -offer[0])
        finally:
            self.take_back(mark)
            brain.observer, brain.untraced_in, brain.memory, brain.tick, self.candidate = kept
        return [Score(behavior.definition.path, target, float(score)) for score, behavior, target in offers]

    def replan(self) -> None:
        self.stop(REPLANNING)
        self.chooses_in = 0
        # A `once` selector's status has no way up from here, so it chooses in its next update.
        if self.plan.definition.once:
            self.decided_in = -1
        else:
            self.decide()

    def stop(self, reason: StopReason) -> None:
        if self.choice is not None:
            self.choice.stop(reason)
            self.choice = None

    def children(self) -> Sequence[Run[Any]]:
        return () if self.choice is None else (self.choice,)

    def is_locked(self) -> bool:
        return self.choice is not None and self.choice.is_locked()

    def restore(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().restore(state, children)
        self.choice = next((run for run in children if isinstance(run, BehaviorRun)), None)
        self.candidate = self.scope.target
        self.lost_choice = self.choice is None and state["had_choice"]
        self.is_overdue = bool(state.get("is_overdue"))

    def snapshot(self) -> dict[str, Any]:
        overdue = {"is_overdue": True} if self.is_overdue and self.rescore_pending else {}
        return {**super().snapshot(), "had_choice": self.choice is not None, **overdue}

    def repair(self) -> None:
        choice = self.choice
        if self.lost_choice or (choice is not None and choice.child is None and not choice.has_ended):
            self.replan()
