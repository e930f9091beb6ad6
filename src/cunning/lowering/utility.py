"""A utility selector: scoring, choosing, and holding on to a choice."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

from ..decisions.form import Body, Fact
from ..decisions.scoring import score_behaviors
from ..decisions.timing import is_due
from ..model.definition import Checked, Rate, term_of
from ..model.utility import Within
from ..rules.locks import breaks_locks
from ..rules.picking import can_be_outscored, is_cooling, margin_of, score_to_beat, too_recent
from . import maths
from .decisions import write_statements
from .form import BOOL, FLOAT, Column, Value, Variable
from .node import Event, Node, Peek, Scope, Site, own_lock_of
from .picking import FixedOffers, Offers, Picker, push
from .terms import Terms
from .unit import FAILED, REPLANNING, RUNNING, STATUS


class Utility(Node):
    """Behaviors are numbered from 1 here, so that 0 can mean that none is chosen."""

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        unit = self.unit
        self.behaviors = dict(enumerate(definition.behaviors, 1))
        scope = site.scope.inner(definition, self.slot("began", FLOAT))
        self.terms = unit.terms(scope, {Fact.MAY_CHOOSE: self.may_choose})
        self.chosen_at = self.slot("chosen at", FLOAT)
        self.scopes = {number: self.scope_of(number) for number in self.behaviors}
        self.children = [self.child(each.do, 0, scope=self.scopes[n]) for n, each in self.behaviors.items()]
        self.choice = self.index_slot("choice", {n: each.path for n, each in self.behaviors.items()})
        self.type = self.choice.type
        self.choice.field.keep()
        self.running = self.slot("running choice", self.type)
        """The choice, until its `do` ends."""
        self.rescore_pending = self.slot("owes a look", BOOL)
        """Whether a lock has held back a scoring pass. Saves know its column by that other name."""
        self.forcing = [number for number, each in self.behaviors.items() if breaks_locks(each)]
        self.listens |= bool(definition.reconsider_on)
        self.has_decided, self.is_new = unit.tick_mark(self, "decided"), unit.delivery_mark(self, "new")
        self.has_concluded = unit.tick_mark(self, "concluded", counts_ahead=True)
        longest = max(each.no_repeat for each in definition.behaviors)
        self.recent = [unit.memory(f"{definition.id} recent {n}", self.type) for n in range(longest)]
        self.stops_quietly &= not (unit.has_callbacks or any(each.cooldown for each in definition.behaviors))
        self.can_resume &= not any(isinstance(each.cooldown, Checked) for each in definition.behaviors)
        self.can_lock |= any(each.uninterruptible for each in definition.behaviors)
        self.chooses = True
        unit.note_places(self.choice, {each.id: (n, n) for n, each in self.behaviors.items()})

    def scope_of(self, number: int) -> Scope:
        def holds_a_lock() -> Value:
            return own_lock_of(behavior, self.flag(True), self.unit.terms(self.scopes[number]))

        behavior = self.behaviors[number]
        return self.terms.scope.inner(behavior, self.chosen_at, holds_a_lock=holds_a_lock)

    def write_start(self) -> Value:
        self.began_now(self.terms.scope.began)
        for column in (self.choice, self.running, self.rescore_pending):
            column.set(0)
        self.has_concluded.clear()
        self.has_decided.clear()
        self.is_new.set()
        return self.decide()

    def write_update(self) -> Value:
        code, every = self.code, self.definition.every
        with code.block(STATUS, RUNNING) as block:
            is_running = self.running.get().differs(0)
            rescores = Variable(code, BOOL, ~self.has_concluded.holds(), "rescores")
            is_retry = Variable(code, BOOL, name="is retry") if self.tells_retries_apart() else None
            with code.when(is_running):
                is_rated = isinstance(every, Rate)
                due = self.terms.guard(is_due(every) if is_rated else every is None, self.definition)
                rescores.set(
                    due | self.rescore_pending.get() if self.can_lock or self.unit.has_callbacks else due
                )
                if is_retry is not None:
                    is_retry.set(~due)
            with code.when(rescores.get() & ~self.has_decided.holds()):
                status = self.decide(None if is_retry is None else is_retry.get())
                block.leave_if(status.differs(RUNNING) | self.is_stopping(), status)
            block.leave(self.pass_on(lambda child: child.update(), lambda _: True))
        return block.result

    def write_event(self, event: Event) -> Value:
        code, names = self.code, self.definition.reconsider_on
        with code.block(STATUS, RUNNING) as block:
            if event.is_message and names:
                with code.when(self.unit.is_among(event.value, names) & ~self.is_new.holds()):
                    has_changed = self.scratch("changed")
                    has_changed.set(False)
                    status = self.decide()
                    block.leave_if(status.differs(RUNNING) | has_changed.get(), status)
                    # Later messages of this tick may change the facts, so the update may still score again.
                    self.has_decided.clear()
            block.leave(self.pass_on(lambda child: child.on_event(event), lambda child: child.handles(event)))
        return block.result

    def pass_on(self, ask: Callable[[Node], Value], is_wanted: Callable[[Node], bool]) -> Value:
        """Ask the running behavior's `do` for its status, and conclude if it has ended."""
        status = Variable(self.code, STATUS, RUNNING)
        for child in self.running_child(is_wanted):
            if (answer := ask(child)).constant != RUNNING:
                status.set(answer)
        with self.code.when(status.get().differs(RUNNING)):
            self.conclude(status.get())
        return status.get() if self.definition.once else self.status(RUNNING)

    def conclude(self, status: Value) -> None:
        self.start_cooldown()
        self.running.set(0)
        self.has_concluded.set()
        if self.definition.once and self.unit.has_callbacks:
            self.choice.set(0)

    def start_cooldown(self) -> None:
        cooling = [(number, number) for number, each in self.behaviors.items() if each.cooldown]
        for number in self.code.numbered(self.running.get(), cooling):
            behavior = self.behaviors[number]
            with self.code.block() as block, self.attempt(block, None, behavior):
                seconds, is_number = self.seconds(behavior, "cooldown", self.unit.terms(self.scopes[number]))
                with self.code.when(is_number):
                    self.cool_until(number, self.unit.now.get() + seconds)

    def cool_until(self, number: int, until: Value) -> None:
        self.ready_at(number).set(maths.most(self.ready_at(number).get(), until))

    def ready_at(self, number: int) -> Column:
        return self.unit.memory(f"{self.behaviors[number].id} ready at", FLOAT)

    def may_choose(self, number: int, terms: Terms) -> Value:
        behavior, may = self.behaviors[number], self.flag(True)
        if behavior.cooldown:
            may = ~is_cooling(self.unit.now.get(), self.ready_at(number).get())
        for recent in too_recent(behavior, self.recent[::-1]):
            may &= recent.get().differs(number)
        return may | self.running.get().equals(number)

    def tells_retries_apart(self) -> bool:
        """A retry is a pass that is not due, but was held back. Under a lock, even `force` sits it out."""
        return bool(self.forcing) and self.can_lock and self.definition.every is not None

    def decide(self, is_retry: Value | None = None) -> Value:
        if not self.tells_retries_apart():
            return self.call("decide", self.write_decision)
        return self.call("decide", self.write_decision, self.flag(False) if is_retry is None else is_retry)

    def write_decision(self, is_retry: Value | None = None) -> Value:
        """Choose, or with a behavior running, reconsider. A score of 0 stands for no candidate."""
        code, forcing = self.code, self.forcing
        with code.block(STATUS, RUNNING) as block:
            with code.when(self.is_held()):
                self.rescore_pending.set(self.running.get().differs(0))
                block.leave()
            is_locked = self.is_locked().named("is locked")
            self.rescore_pending.set(is_locked)
            if not forcing:
                block.leave_if(is_locked)
            elif is_retry is not None:
                block.leave_if(is_locked & is_retry)
            self.has_decided.set()
            offers = self.offers()
            held = self.score_of_running(offers).named("held")
            with self.attempt(block, RUNNING):
                bar = self.bar(held).named("bar")

            def may_win(offer: Value, score: Value) -> Value:
                is_allowed = ~is_locked | (not forcing)
                for number in forcing:
                    is_allowed |= self.behavior_of(offer).equals(number)
                return (score > bar) & is_allowed

            if self.definition.pick == "best" and not forcing:
                # If any may win, the best may.
                best = Picker(self.unit, offers).best()[1].named("best")
                has_any = ((best > bar) & (best > 0.0)).named("has any")
            else:
                offers.keep(may_win)
                has_any = Picker(self.unit, offers).has_any()
            with code.when(has_any | ~((held > 0.0) | is_locked)):
                block.leave(self.switch(offers, has_any))
        return block.result

    def offers(self) -> Offers:
        scoring = score_behaviors(self.definition, self.unit.blueprint.inputs, self.behaviors)
        scores = {}
        for (number, behavior), attempt in zip(self.behaviors.items(), scoring.body, strict=True):
            score = functools.partial(self.score, (attempt,), self.terms)
            if behavior.considerations and self.code.lanes > 1:
                # In one function, LLVM would interleave all the behaviors and run out of registers.
                scores[number] = self.call(f"score {number}", score)
                scores[number].detail.is_kept_apart = True
            else:
                scores[number] = score()
        return FixedOffers(scores, self.type)

    def score(self, scoring: Body, terms: Terms) -> Value:
        offered = Variable(self.code, FLOAT, name="score")
        write_statements(scoring, terms, lambda _, score, __: offered.set(score))
        return offered.get()

    def behavior_of(self, offer: Value) -> Value:
        return offer

    def score_of_running(self, offers: Offers) -> Value:
        running, held = self.running.get(), self.code.constant(FLOAT, 0.0)
        for number, score in offers.each():
            held = running.equals(number).select(score, held)
        return held

    def bar(self, held: Value) -> Value:
        """Return the score to beat, given that of the running choice."""
        definition = self.definition
        if not can_be_outscored(definition.pick):
            return (held > 0.0).select(math.inf, 0.0)
        if definition.pick == "best" and not definition.margin:
            return held
        bar = Variable(self.code, FLOAT, name="bar")
        with self.code.when(held > 0.0):
            margin = self.terms.number(term_of(definition.margin))
            if isinstance(definition.pick, Within):
                margin = margin_of(margin, self.terms.number(term_of(definition.pick.within)), Value.select)
            bar.set(score_to_beat(held, margin, Value.select))
        return bar.get()

    def switch(self, offers: Offers, has_any: Value) -> Value:
        code = self.code
        self.scratch("changed").derive(lambda: has_any | self.choice.get().differs(0))
        self.stop(REPLANNING)
        for column in (self.choice, self.running, self.rescore_pending):
            column.set(0)
        with code.block(STATUS, FAILED if self.definition.once else RUNNING) as block, code.when(has_any):
            block.leave_if(self.is_held(), RUNNING)
            self.take(pick(self.terms, self.definition, self.definition.pick, offers))
            self.began_now(self.chosen_at)
            block.leave(self.pass_on(lambda child: child.start(), lambda _: True))
        return block.result

    def take(self, offer: Value) -> None:
        choice = self.behavior_of(offer).named("choice")
        push(self.recent, choice)
        self.choice.set(choice)
        self.running.set(choice)

    def write_stop(self, reason: Value) -> None:
        super().write_stop(reason)
        self.start_cooldown()
        if self.unit.has_callbacks:
            self.choice.set(0)
            self.running.set(0)

    def replan(self) -> None:
        self.stop(REPLANNING)
        self.has_concluded.clear()
        # A `once` selector's status has no way up from here, so it chooses in its next update.
        if self.definition.once:
            self.has_decided.clear()
        else:
            self.decide()

    def holds_a_lock(self) -> Value:
        is_locked = Variable(self.code, BOOL, name="is locked")
        locking = [
            (n, self.scopes[n].holds_a_lock) for n, each in self.behaviors.items() if each.uninterruptible
        ]
        for own_lock in self.code.numbered(self.running.get(), locking):
            assert own_lock is not None
            is_locked.set(own_lock())
        if any(child.can_lock for child in self.children):
            with self.code.when(~is_locked.get()):
                is_locked.set(super().holds_a_lock())
        return is_locked.get()

    def running_child(self, is_wanted: Callable[[Node], bool]) -> Iterator[Node]:
        wanted = [(number, child) for number, child in enumerate(self.children, 1) if is_wanted(child)]
        return self.code.numbered(self.running.get(), wanted)

    def paths(self, peek: Peek) -> list[str]:
        if not (choice := peek(self.choice)):
            return []
        inside = self.children[choice - 1].paths(peek) if peek(self.running) else []
        return inside or [self.behaviors[choice].path]


def pick(terms: Terms, owner: Any, rule: str | Within, offers: Offers) -> Value:
    """Return the number of the offer that a rule picks. If its `within` fails, that is the best."""
    code, picker = terms.code, Picker(terms.unit, offers)
    if not isinstance(rule, Within):
        return picker.best()[0] if rule == "best" else picker.weighted()
    if not terms.has_effect(term_of(rule.within)):
        return picker.within(terms.number(term_of(rule.within)))
    with code.block(offers.type, picker.best()[0], "choice") as block, terms.attempt(owner, block.leave):
        block.leave(picker.within(terms.number(term_of(rule.within))))
    return block.result
