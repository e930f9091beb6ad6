"""A utility selector: scoring, choosing, and holding on to a choice."""

import functools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

from ...decisions.form import Body, Fact
from ...decisions.scoring import score_behaviors
from ...decisions.timing import is_due
from ...model.definition import Checked, Rate, term_of
from ...model.utility import Within
from ...rules.locks import breaks_locks
from ...rules.picking import can_be_outscored, is_cooling, margin_of, score_to_beat, too_recent
from ..llvm import maths
from ..llvm.storage import Column, Variable
from ..llvm.values import BOOL, FLOAT, Value
from .decisions import write_statements
from .node import Event, Node, Peek, Site, own_lock_of, subroutine
from .picking import Picker
from .terms import Terms
from .unit import FAILED, RUNNING, STATUS


class Utility(Node):
    """Behaviors are numbered from 1 here, so that 0 can mean that none is chosen."""

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.behaviors = dict(enumerate(definition.behaviors, 1))
        self.terms = Terms(self.unit, self.slot("began", FLOAT), {Fact.MAY_CHOOSE: self.may_choose})
        self.chosen_terms = Terms(self.unit, self.slot("chosen at", FLOAT))
        self.children = [
            site.child(each.do, 0, began=self.chosen_terms.began) for each in definition.behaviors
        ]
        self.choice = self.index_slot("choice", len(self.behaviors))
        self.type = self.choice.type
        self.choice.is_read = True
        self.running = self.slot("running choice", self.type)
        """The choice, until its `do` ends."""
        self.rescore_pending = self.slot("owes a look", BOOL)
        """Whether a lock has held back a scoring pass. Saves know its column by that other name."""
        self.has_decided, self.has_concluded, self.is_new = map(self.scratch, ("decided", "concluded", "new"))
        self.unit.cleared_each_message.append(self.is_new)
        longest = max(each.no_repeat for each in definition.behaviors)
        self.recent = [self.code.column(f"{definition.id} recent {n}", self.type) for n in range(longest)]
        self.stops_quietly &= not any(each.cooldown for each in definition.behaviors)
        self.can_resume &= not any(isinstance(each.cooldown, Checked) for each in definition.behaviors)
        self.listens |= bool(definition.reconsider_on)
        self.can_lock |= any(each.uninterruptible for each in definition.behaviors)

    def start(self) -> Value:
        self.began_now(self.terms.began)
        for column in (self.choice, self.running, self.rescore_pending, self.has_concluded):
            column.set(0)
        self.is_new.set(True)
        return self.decide()

    def update(self) -> Value:
        code, every = self.code, self.definition.every
        with code.block(STATUS, RUNNING) as block:
            is_running = self.running.get().differs(0)
            rescores = Variable(code, BOOL, ~self.has_concluded.get())
            with code.when(is_running):
                due = self.terms.truth(is_due(every)) if isinstance(every, Rate) else self.flag(every is None)
                rescores.set(due | self.rescore_pending.get() if self.can_lock else due)
            with code.when(rescores.get() & ~self.has_decided.get()):
                status = self.decide()
                with code.when(status.differs(RUNNING)):
                    block.leave(status)
            block.leave(self.pass_on(lambda child: child.update(), lambda _: True))
        return block.result

    def on_event(self, event: Event) -> Value:
        code, names = self.code, self.definition.reconsider_on
        with code.block(STATUS, RUNNING) as block:
            if event.is_message and names:
                with code.when(self.is_among(event.value, names) & ~self.is_new.get()):
                    has_changed = self.scratch("changed")
                    has_changed.set(False)
                    status = self.decide()
                    with code.when(status.differs(RUNNING) | has_changed.get()):
                        block.leave(status)
                    # Later messages of this tick may change the facts, so the update may still score again.
                    self.has_decided.set(False)
            block.leave(self.pass_on(lambda child: child.on_event(event), lambda child: child.handles(event)))
        return block.result

    def pass_on(self, ask: Callable[[Node], Value], is_wanted: Callable[[Node], bool]) -> Value:
        """Ask the running behavior's `do` for its status, and conclude if it has ended."""
        status = Variable(self.code, STATUS, RUNNING)
        for child in self.running_child(is_wanted):
            if (answer := ask(child)).constant != RUNNING:
                status.set(answer)
        with self.code.when(status.get().differs(RUNNING)):
            self.start_cooldown()
            self.running.set(0)
            self.has_concluded.set(True)
        return status.get() if self.definition.once else self.status(RUNNING)

    def start_cooldown(self) -> None:
        cooling = [(number, number) for number, each in self.behaviors.items() if each.cooldown]
        for number in self.code.numbered(self.running.get(), cooling):
            seconds, is_number = self.seconds(self.behaviors[number], "cooldown", self.chosen_terms)
            with self.code.when(is_number):
                ready_at = self.ready_at(number)
                ready_at.set(maths.most(ready_at.get(), self.unit.now.get() + seconds))

    def ready_at(self, number: int) -> Column:
        return self.code.column(f"{self.behaviors[number].id} ready at", FLOAT)

    def may_choose(self, number: int) -> Value:
        behavior, may = self.behaviors[number], self.flag(True)
        if behavior.cooldown:
            may = ~is_cooling(self.unit.now.get(), self.ready_at(number).get())
        for recent in too_recent(behavior, self.recent[::-1]):
            may &= recent.get().differs(number)
        return may | self.running.get().equals(number)

    @subroutine
    def decide(self) -> Value:
        """Choose, or with a behavior running, reconsider. A score of 0 stands for no candidate."""
        code, running = self.code, self.running.get()
        forcing = {number for number, each in self.behaviors.items() if breaks_locks(each)}
        with code.block(STATUS, RUNNING) as block:
            is_locked = self.is_locked()
            self.rescore_pending.set(is_locked)
            if not forcing:
                with code.when(is_locked):
                    block.leave()
            self.has_decided.set(True)
            scores = self.scores()
            held = code.constant(FLOAT, 0.0)
            for number, score in scores.items():
                held = running.equals(number).select(score, held)
            bar = self.bar(held)
            for number, score in scores.items():
                is_allowed = self.flag(True) if number in forcing or not forcing else ~is_locked
                scores[number] = ((score > bar) & is_allowed).select(score, 0.0)
            has_any = functools.reduce(operator.or_, (score > 0.0 for score in scores.values()))
            with code.when(has_any | ~((held > 0.0) | is_locked)):
                block.leave(self.switch(scores, has_any))
        return block.result

    def scores(self) -> dict[int, Value]:
        scoring = score_behaviors(self.definition, self.unit.blueprint.inputs, self.behaviors)
        scores = {}
        for (number, behavior), attempt in zip(self.behaviors.items(), scoring.body, strict=True):
            score = functools.partial(self.score, (attempt,))
            if behavior.considerations and self.code.lanes > 1:
                # In one function, LLVM would interleave all the behaviors and run out of registers.
                scores[number] = self.code.call((self, number), score)
                self.code.keep_apart((self, number))
            else:
                scores[number] = score()
        return scores

    def score(self, scoring: Body) -> Value:
        offered = Variable(self.code, FLOAT)
        write_statements(scoring, self.terms, lambda _, score: offered.set(score))
        return offered.get()

    def bar(self, held: Value) -> Value:
        """Return the score to beat, given that of the running choice."""
        definition = self.definition
        if not can_be_outscored(definition.pick):
            return (held > 0.0).select(math.inf, 0.0)
        if definition.pick == "best" and not definition.margin:
            return held
        bar = Variable(self.code, FLOAT)
        with self.code.when(held > 0.0):
            margin = self.terms.number(term_of(definition.margin))
            if isinstance(definition.pick, Within):
                margin = margin_of(margin, self.terms.number(term_of(definition.pick.within)), Value.select)
            bar.set(score_to_beat(held, margin, Value.select))
        return bar.get()

    def switch(self, scores: dict[int, Value], has_any: Value) -> Value:
        code = self.code
        self.scratch("changed").derive(lambda: has_any | self.choice.get().differs(0))
        self.stop()
        for column in (self.choice, self.running, self.rescore_pending):
            column.set(0)
        with code.block(STATUS, FAILED if self.definition.once else RUNNING) as block, code.when(has_any):
            choice = Picker(self.terms, scores, self.type).pick(self.definition.pick)
            for older, newer in zip(self.recent[:0:-1], self.recent[-2::-1], strict=True):
                older.set(newer.get())
            for column in (*self.recent[:1], self.choice, self.running):
                column.set(choice)
            self.began_now(self.chosen_terms.began)
            block.leave(self.pass_on(lambda child: child.start(), lambda _: True))
        return block.result

    def stop_in_full(self) -> None:
        super().stop_in_full()
        self.start_cooldown()

    def holds_a_lock(self) -> Value:
        is_locked = Variable(self.code, BOOL, super().holds_a_lock())
        locking = [(number, each) for number, each in self.behaviors.items() if each.uninterruptible]
        for behavior in self.code.numbered(self.running.get(), locking):
            is_locked.set(is_locked.get() | own_lock_of(behavior, self.flag(True), self.chosen_terms))
        return is_locked.get()

    def running_child(self, is_wanted: Callable[[Node], bool]) -> Iterator[Node]:
        wanted = [(number, child) for number, child in enumerate(self.children, 1) if is_wanted(child)]
        return self.code.numbered(self.running.get(), wanted)

    def paths(self, peek: Peek) -> list[str]:
        if not (choice := peek(self.choice)):
            return []
        inside = self.children[choice - 1].paths(peek) if peek(self.running) else []
        return inside or [self.behaviors[choice].path]
