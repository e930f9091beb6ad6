"""A running utility selector: scoring, choosing, and holding on to a choice."""

import copy
import operator
from collections.abc import Hashable, Sequence
from typing import Any, ClassVar

from ..decisions.timing import TOLERANCE
from ..expressions.arithmetic import number
from ..expressions.identity import is_same, key_of
from . import trace
from .back_off import NO_FAILURES
from .behavior import BehaviorPlan, BehaviorRun
from .chance import Chance
from .function_run import started_plainly
from .ledger import HOLD_ALL, HOLD_UPDATES, MOVED_ON
from .messages import Message, matches
from .picking import SCORE_TOLERANCE, pick_index
from .run import Run, Scope, Targeted, lock_holder
from .status import FAILED, REPLANNING, RUNNING, Status, StopReason
from .trace import DEBUG
from .utility_plan import Candidate, UtilityPlan

_new = object.__new__
_NOTHING: dict[Hashable, Any] = {}
_SCORE = operator.itemgetter(0)


class UtilityRun(Targeted[UtilityPlan]):
    __slots__ = ("choice", "chooses_in", "decided_in", "eligible", "lost_its_choice", "owes_a_look", "since")
    plan_type = UtilityPlan
    saved: ClassVar[dict[str, Any]] = {"chooses_in": int, "owes_a_look": bool}

    def __init__(self, plan: UtilityPlan, scope: Scope[Any]) -> None:
        super().__init__(plan, scope)
        self.choice: BehaviorRun | None = None
        self.eligible = 0
        """How many candidates the latest traced look found."""
        self.decided_in = -1
        self.chooses_in = 0
        """The pass from which a choice that has ended is replaced."""
        self.owes_a_look = False
        """Whether a lock has held back a reconsideration."""
        self.lost_its_choice = False
        self.since = self.brain._deliveries

    def start(self) -> Status:
        return self.choose()

    def update(self) -> Status:
        """Take the usual case here: an untraced, unlocked selector with one clear winner."""
        brain, plan, choice = self.brain, self.plan, self.choice
        current, traces = brain._pass, brain._traces
        if (
            not plan.takes_last_offer
            or choice is None
            or self.decided_in == current
            or self.chooses_in > current
            or brain._hold
            or (plan.program.has_locks and choice.is_locked())
            or traces(DEBUG)
        ):
            return self.update_in_full()
        self.decided_in = current
        self.owes_a_look = False
        score = plan.score
        offers = score(self)
        if not offers or brain._hold:
            return self.weigh(choice, offers)
        best, behavior, target = offers[-1]
        if len(offers) > 1 and offers[-2][0] == best:
            return self.weigh(choice, offers)
        child = choice.child
        if child is not None:
            if behavior is choice.plan:
                if target is not choice.chosen_target:
                    return self.weigh(choice, offers)
                status = child.update()
                return RUNNING if status is RUNNING else self.conclude(choice, status)
            child.stop_untraced(REPLANNING)
            if choice.plan.cools_down:
                choice.end()
            if brain._hold:
                self.choice = choice.child = choice._context = None
                return RUNNING
        if plan.has_targets or brain._on_change is not None:
            choice.child = choice._context = None
            choice = self.new_choice(behavior, target)
        else:
            # Nothing but its plan and its age would tell a new run from the old one.
            choice.plan = behavior
            choice.began = brain.now
            choice.has_ended = choice.was_refused = False
            brain._progress |= MOVED_ON
        first = behavior.do
        function = first.plain_function
        if function is None or brain._yielding is not None:
            if (status := choice.start()) is not RUNNING:
                self.conclude(choice, status)
            return self.update_in_full()
        run = choice.child = started_plainly(first, choice)
        run.updated_in = current
        try:
            if (result := function(run.context)) is RUNNING:
                return RUNNING
        except BaseException as error:
            return self.conclude(choice, run.fail(error))
        status = run.take_result(result)
        return RUNNING if status is RUNNING else self.conclude(choice, status)

    def weigh(self, choice: BehaviorRun, offers: Sequence[Candidate]) -> Status:
        """Go on with an update whose offers have no clear winner."""
        if choice.child is None:
            self.switch(offers)
        else:
            self.challenge(choice, offers)
        return self.update_in_full()

    def update_in_full(self) -> Status:
        brain, choice = self.brain, self.choice
        if self.decided_in != brain._pass:
            if choice is None or choice.child is None:
                status = self.choose() if brain._pass >= self.chooses_in else RUNNING
            else:
                due = self.plan.is_due
                status = (
                    self.reconsider(choice)
                    if due is True or self.owes_a_look or (due and due(self))
                    else RUNNING
                )
            if status is not RUNNING:
                return status
            choice = self.choice
        if choice is None or choice.child is None or brain._hold >= HOLD_UPDATES:
            return RUNNING
        status = choice.child.update()
        return RUNNING if status is RUNNING else self.conclude(choice, status)

    def hear(self, message: Message) -> Status:
        choice, names = self.choice, self.plan.definition.reconsider_on
        if (
            names
            and self.since < self.brain._deliveries
            and any(matches(name, message.name) for name in names)
        ):
            trace.heard(self.brain, self.plan.id, message)
            status = self.choose() if choice is None or choice.child is None else self.reconsider(choice)
            # Later messages of this tick may change the facts, so the update may still look again.
            self.decided_in = self.decided_in if self.choice is not choice else -1
            if status is not RUNNING or self.choice is not choice:
                return status
        if choice is None or choice.child is None or self.brain._hold == HOLD_ALL:
            return RUNNING
        status = choice.child.hear(message)
        return RUNNING if status is RUNNING else self.conclude(choice, status)

    def score(self) -> Sequence[Candidate]:
        self.decided_in = self.brain._pass
        return self.score_aloud() if self.brain._traces(DEBUG) else self.plan.score(self)

    def score_aside(self) -> Sequence[Candidate]:
        """Score every candidate for an onlooker, leaving no trace in the run or in a recording."""
        brain = self.brain
        kept = brain._observer, brain._traces, brain._memory, brain._ledger, self.candidate
        brain._observer, brain._traces = None, operator.not_
        brain._memory, brain._ledger = dict(brain._memory or {}), None
        mark = self.set_aside()
        try:
            return self.plan.unpruned_score(self)
        finally:
            self.take_back(mark)
            brain._observer, brain._traces, brain._memory, brain._ledger, self.candidate = kept

    def set_aside(self) -> "tuple[Chance | None, tuple[Exception, ...]]":
        brain = self.brain
        return copy.copy(brain._chance), brain._ledger.errors if brain._ledger else ()

    def take_back(self, mark: "tuple[Chance | None, tuple[Exception, ...]]") -> None:
        brain, (chance, errors) = self.brain, mark
        if chance is not None and brain._chance is not None:
            brain._chance._state = chance._state
        else:
            brain._chance = None
        if brain._ledger is not None:
            brain._ledger.errors = errors

    def score_aloud(self) -> Sequence[Candidate]:
        candidates = self.plan.traced_score(self)
        self.eligible = len(candidates)
        choice = self.choice if self.choice is not None and self.choice.child is not None else None
        is_locked = choice is not None and self.owes_a_look
        running, target = (choice.plan.id, choice.chosen_target) if choice else (None, None)
        facts: dict[str, Any] = {"running": running, "running_target": target, "locked": is_locked}
        if backing_off := [behavior.id for behavior in self.plan.children if self.is_backing_off(behavior)]:
            facts["backing_off"] = backing_off
        trace.event(self.brain, "scored", self.plan.id, **facts)
        return candidates

    def choose(self) -> Status:
        """Choose with nothing running."""
        return RUNNING if self.brain._hold else self.switch(self.score())

    def reconsider(self, choice: BehaviorRun) -> Status:
        plan = self.plan
        is_locked = self.owes_a_look = bool(self.brain._hold) or (
            plan.program.has_locks and choice.is_locked()
        )
        if is_locked and not self.brain._hold and self.brain._traces(DEBUG):
            trace.event(self.brain, "held", plan.id, by=lock_holder([choice]), message=None)
        if is_locked and (self.brain._hold or not plan.can_force):
            return RUNNING
        return self.challenge(choice, self.score())

    def challenge(self, choice: BehaviorRun, candidates: Sequence[Candidate]) -> Status:
        try:
            held = _offer_of(choice, candidates)
            rivals = candidates if held is None else self.challengers(held[0], candidates)
        except Exception as error:
            self.report(error, self.plan.id)
            return RUNNING
        if self.owes_a_look:
            rivals = [rival for rival in rivals or () if rival[1].definition.force] or None
        if rivals is not None:
            return self.switch(rivals)
        if held is not None:
            # A game may build its targets anew in each tick, and the newest has the news.
            choice.chosen_target = held[2]
        return RUNNING

    def challengers(self, held: float, candidates: Sequence[Candidate]) -> Sequence[Candidate] | None:
        """Return the candidates that may replace a running choice of that score, or `None` if it stays."""
        plan = self.plan
        if not plan.has_margin and not plan.can_force:
            best = max(candidates, key=_SCORE)
            return (best,) if best[0] > held else None
        if plan.definition.pick == "weighted":
            return None
        margin = plan.get("margin", self)
        if plan.within is not None:
            margin = max(margin, plan.within(self))
        if self.brain._traces(DEBUG):
            trace.event(self.brain, "margin", plan.id, margin=margin)
        return _above(candidates, held + margin + SCORE_TOLERANCE if margin > 0 else held) or None

    def pick(self, candidates: Sequence[Candidate]) -> "tuple[Candidate, Sequence[Candidate]]":
        """Return the chosen one, and those that were in range."""
        plan = self.plan
        if plan.picks_best:
            best = candidates[0] if len(candidates) == 1 else max(candidates, key=_SCORE)
            return best, (best,)
        try:
            rule = plan.definition.pick if plan.within is None else max(0.0, number(plan.within(self)))
        except Exception as error:
            self.report(error, plan.id)
            rule = "best"
        index, in_range = pick_index(self.brain, list(map(_SCORE, candidates)), rule)
        return candidates[index or 0], [candidates[at] for at in in_range]

    def switch(self, candidates: Sequence[Candidate]) -> Status:
        brain, plan = self.brain, self.plan
        self.stop(REPLANNING)
        self.owes_a_look = False
        if not candidates:
            return FAILED if plan.definition.once else RUNNING
        if brain._hold:
            return RUNNING
        (total, behavior, target), in_range = self.pick(candidates)
        if is_traced := brain._traces(DEBUG):
            counts = {"in_range": len(in_range), "eligible": self.eligible}
            near = [(each.id, its_target, score) for score, each, its_target in in_range]
            trace.event(brain, "choice", behavior.id, total=total, target=target, candidates=near, **counts)
        if plan.longest_no_repeat:
            recent = [*brain._recall("recent", plan.id, ()), (behavior.definition.name, key_of(target))]
            brain._remembered["recent", plan.id] = recent[-plan.longest_no_repeat :]
        choice = self.new_choice(behavior, target)
        if behavior.do.plain_function and not is_traced and brain._yielding is None:
            choice.child = started_plainly(behavior.do, choice)
            return RUNNING
        status = choice.start()
        return RUNNING if status is RUNNING else self.conclude(choice, status)

    def new_choice(self, behavior: BehaviorPlan, target: object) -> BehaviorRun:
        brain = self.brain
        if brain._on_change is not None:
            brain._open_ledger()
        brain._progress |= MOVED_ON
        choice = _new(BehaviorRun)
        choice.plan = behavior
        choice.scope = self
        choice.brain = brain
        choice.began = brain.now
        choice._context = choice.child = None
        choice.chosen_target = target
        choice.has_ended = choice.was_refused = False
        self.choice = choice
        return choice

    def conclude(self, choice: BehaviorRun, status: Status) -> Status:
        choice.end()
        if choice.plan.backs_off:
            choice.count_failures(status)
        self.chooses_in = self.brain._next_pass()
        if not self.plan.definition.once:
            return RUNNING
        self.stop(REPLANNING)
        return status

    def may_choose(self, behavior: BehaviorPlan, target: object) -> bool:
        choice, brain = self.choice, self.brain
        if not brain._memory:
            return True
        is_running = choice is not None and choice.child is not None and choice.plan is behavior
        key = key_of(target)
        if is_running and choice.is_choice(behavior, target):  # type: ignore[union-attr]
            return True
        until = brain._recall("cooldowns", behavior.id, _NOTHING).get(key, 0.0)
        failures = brain._recall("failures", behavior.id, _NOTHING).get(key, NO_FAILURES)
        is_backing_off = failures.in_a_row and behavior.backs_off and failures.as_of(brain.now).backs_off
        if is_backing_off and max(brain.now + TOLERANCE, until) < failures.rests_until:
            why = {"failures": failures.in_a_row, "until": failures.rests_until}
            return self.veto(behavior, target, by="back_off", **why)
        if brain.now < until - TOLERANCE:
            return self.veto(behavior, target, by="its cooldown", until=until)
        if is_backing_off and is_running:
            return self.veto(behavior, target, by="back_off", failures=failures.in_a_row)
        count, name = behavior.definition.no_repeat, behavior.definition.name
        is_repeat = count and (name, key) in set(brain._recall("recent", self.plan.id, ())[-count:])
        return not is_repeat or self.veto(behavior, target, by="no_repeat")

    def is_backing_off(self, behavior: Any) -> bool:
        by_target = self.brain._recall("failures", behavior.id, _NOTHING) if behavior.backs_off else _NOTHING
        return any(failures.as_of(self.brain.now).backs_off for failures in by_target.values())

    def veto(self, behavior: BehaviorPlan, target: object, **why: object) -> bool:
        if self.brain._traces(DEBUG):
            trace.event(self.brain, "veto", behavior.id, target=target, **why)
        return False

    def replan(self) -> None:
        self.stop(REPLANNING)
        self.chooses_in = 0
        # A `once` selector's status has no way up from here, so it chooses in its next update.
        if self.plan.definition.once:
            self.decided_in = -1
        else:
            self.choose()

    def stop(self, reason: StopReason) -> None:
        if self.choice is not None:
            if self.brain._on_change is not None:
                self.brain._open_ledger()
            self.choice.stop(reason)
            self.choice = None

    def children(self) -> Sequence[Run[Any]]:
        return () if self.choice is None else (self.choice,)

    def is_locked(self) -> bool:
        return self.choice is not None and self.choice.is_locked()

    def revive(self, state: dict[str, Any], children: list[Run[Any]]) -> None:
        super().revive(state, children)
        self.choice = next((run for run in children if isinstance(run, BehaviorRun)), None)
        self.candidate = self.scope.target
        self.lost_its_choice = self.choice is None and state["had_choice"]

    def snapshot(self) -> dict[str, Any]:
        return {**super().snapshot(), "had_choice": self.choice is not None}

    def mend(self) -> None:
        choice = self.choice
        if self.lost_its_choice or (choice is not None and choice.child is None and not choice.has_ended):
            self.replan()


def _offer_of(choice: BehaviorRun, candidates: Sequence[Candidate]) -> "Candidate | None":
    running, chosen = choice.plan, choice.chosen_target
    for candidate in candidates:
        if candidate[1] is running and (candidate[2] is chosen or is_same(candidate[2], chosen)):
            return candidate
    return None


def _above(candidates: Sequence[Candidate], score: float) -> list[Candidate]:
    return [candidate for candidate in candidates if candidate[0] > score]
