"""A state machine: choosing transitions, firing them, and settling."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

from ...decisions.form import Fact, all_of
from ...decisions.transitions import poll, triggers
from ...model.chart import ResolvedTransition, Vertex
from ...model.definition import term_of
from ...rules.done import outcome_of
from ...rules.locks import held_back_inside
from ...rules.transitions import (
    Enabled,
    domain_of,
    is_tried_in_polls,
    rank_of_state,
    rate_of,
    transitions_of,
)
from ..llvm.storage import Column, Flags, Variable
from ..llvm.values import BOOL, FLOAT, WORD, Value
from .decisions import write_statements
from .layers import NOT_STARTED, Layers, by_default, choose_truth, kept_inside, level_of
from .node import Event, Node, Site, subroutine
from .terms import Terms, draws
from .transitions import TransitionTable
from .unit import RUNNING


class Machine(Layers):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.table = TransitionTable(self.states)
        # In a list it may start when the game finishes an action, and must then know what fired in that tick.
        name, is_scratch = f"{definition.id} fired", not site.is_in_list
        self.fired = Flags(self.code, name, self.table.all_counter_bits, is_scratch=is_scratch)
        self.unit.cleared_each_tick += [] if is_scratch else self.fired.words
        self.is_new = self.scratch("new")
        self.unit.cleared_each_message.append(self.is_new)
        self.has_messages = any(each.definition.on for each in self.table.rows)
        self.listens |= self.has_messages
        self.latches = self.flags_of("latched", lambda each: each.definition.latch)
        self.drawn = self.flags_of("drawn", lambda each: draws(term_of(each.definition.after)))
        self.holdable = self.number_the_holdable() if self.can_lock else {}
        count = max(self.holdable.values(), default=-1) + 1
        self.held = Flags(self.code, f"{site.position} held", count)
        """The transitions that a lock has held back, which are polled whatever their rate says."""
        self.was_held = Flags(self.code, f"{site.position} was held", count, is_scratch=True)

    def flags_of(
        self, name: str, needs_one: Callable[[ResolvedTransition], bool]
    ) -> dict[ResolvedTransition, Column]:
        """Give some transitions a flag that is lowered whenever their source is entered."""
        flags = {}
        for state in self.states:
            cleared = self.cleared_on_entry[level_of(state)]
            for number, transition in enumerate(filter(needs_one, transitions_of(state))):
                flags[transition] = self.slot(f"{name} {level_of(state)} {number}", BOOL)
                cleared += [] if flags[transition] in cleared else [flags[transition]]
        return flags

    def number_the_holdable(self) -> dict[ResolvedTransition, int]:
        """Transitions that are never active together may have the same number."""
        numbers: dict[ResolvedTransition, int] = {}
        used = {self.root: 0}
        for state in self.states:
            assert state.parent is not None
            rated = [each for each in transitions_of(state) if rate_of(each) is not None]
            numbers |= {transition: number for number, transition in enumerate(rated, used[state.parent])}
            used[state] = used[state.parent] + len(rated)
        return numbers

    def start(self) -> Value:
        self.began_now(self.began(self.root))
        self.is_new.set(True)
        self.held.clear()
        self.enter(self.number(0), self.number(by_default(self.root).first))
        self.settle(self.flag(True))
        self.start_activities()
        return self.conclude()

    def update(self) -> Value:
        with self.code.when(self.settle(self.flag(False))):
            self.start_activities()
        self.pass_on(lambda node: node.update(), lambda _: True)
        return self.conclude()

    def on_event(self, event: Event) -> Value:
        if event.is_message and self.has_messages:
            with self.code.when(~self.is_new.get()):
                self.offer(event.value)
        self.pass_on(lambda node: node.on_event(event), lambda node: node.handles(event))
        return self.conclude()

    def pass_on(self, ask: Callable[[Node], Value], is_wanted: Callable[[Node], bool]) -> None:
        for state in self.active(lambda each: each in self.activities and is_wanted(self.activities[each])):
            with self.code.when(self.progress(state).get().equals(RUNNING)):
                if (status := ask(self.activities[state])).constant != RUNNING:
                    self.progress(state).set(status)

    @subroutine
    def start_activities(self) -> None:
        for state in self.active(self.activities.__contains__):
            with self.code.when(self.progress(state).get().equals(NOT_STARTED)):
                self.progress(state).set(self.activities[state].start())

    def conclude(self) -> Value:
        """A root machine stays in its final state. Any other leaves it."""
        if self.definition is self.unit.blueprint.root:
            return self.status(RUNNING)
        status = self.status_of_children(self.root)
        with self.code.when(status.differs(RUNNING)):
            self.stop()
        return status

    @subroutine
    def settle(self, is_urgent: Value) -> Value:
        """Fire polled transitions until none holds, and tell whether any did. After one, no rate counts."""
        has_fired = Variable(self.code, BOOL, is_urgent).vary()
        with self.code.loop() as loop:
            for was, held in zip(self.was_held.words, self.held.words, strict=True):
                was.set(held.get())
            self.held.clear()
            selected = self.poll(has_fired.get())
            with self.code.when(selected.equals(0)):
                loop.leave()
            with self.code.when(self.flag(True)):
                self.fire(selected)
                has_fired.set(True)
        return has_fired.get()

    def tried(
        self, is_wanted: Callable[[ResolvedTransition], object], *, backward: bool = False
    ) -> Iterator[ResolvedTransition]:
        """Yield the wanted transitions in the order they are tried, each while writing its source's code."""
        is_outer_first = (rank_of_state(self.root) < rank_of_state(self.states[0])) != backward

        def of_state(state: Vertex) -> tuple[list[ResolvedTransition], list[ResolvedTransition]]:
            wanted = list(filter(is_wanted, transitions_of(state)))[:: -1 if backward else 1]
            return (wanted, []) if is_outer_first else ([], wanted)

        return self.along(of_state)

    @subroutine
    def poll(self, is_urgent: Value) -> Value:
        # Vectors try every transition anyway, and are faster if an earlier one overwrites a later one.
        backward = self.code.lanes > 1 and not self.drawn
        selected = Variable(self.code, self.table.type)

        def answer(transition: ResolvedTransition, *_: object) -> None:
            selected.set(self.table.packed(transition))
            if not backward:
                block.leave()

        with self.code.block() as block:
            for transition in self.tried(is_tried_in_polls, backward=backward):
                source, emit = transition.source, functools.partial(answer, transition)
                write_statements(poll(source, [transition]).body, self.terms_of(source, is_urgent), emit)
        return selected.get()

    def terms_of(self, state: Vertex, all_urgent: Value) -> Terms:
        def is_urgent(each: ResolvedTransition) -> Value:
            return all_urgent | self.was_held.has(self.holdable[each]) if self.holdable else all_urgent

        facts: dict[Fact, Callable[[Any], Any]] = {
            Fact.OUTCOME: lambda _: self.own_outcome(state),
            Fact.LAYER_OUTCOME: lambda _: outcome_of(state, self.own_outcome, choose_truth),
            Fact.IS_URGENT: is_urgent,
            Fact.DRAWN_DELAY: self.drawn_delay,
            Fact.ADMIT: self.admit,
            Fact.RELEASE: lambda transition: self.try_message(transition, self.latches[transition].get()),
        }
        return Terms(self.unit, self.began(state), facts)

    def drawn_delay(self, transition: ResolvedTransition) -> Value:
        is_drawn = self.drawn[transition]
        delay = self.code.column(f"delay of {is_drawn.name}", FLOAT)
        with self.code.when(~is_drawn.get()):
            delay.set(self.terms_in(transition.source).number(term_of(transition.definition.after)))
            is_drawn.set(True)
        return delay.get()

    def admit(self, transition: ResolvedTransition) -> Value:
        word, shift = divmod(self.table.rows[transition].counter - 1, 64)
        count = self.fired.words[word].get() & ((1 << self.table.counter_bits) - 1 << shift)
        is_allowed: Value = count < (self.table.limits[transition.original] << shift)
        is_locked = self.is_held_back(transition, is_allowed)
        if transition in self.holdable:
            with self.code.when(is_locked):
                self.held.add(self.holdable[transition])
        return is_allowed & ~is_locked

    def is_held_back(self, transition: ResolvedTransition, would_fire: Value) -> Value:
        is_locked = Variable(self.code, BOOL)
        if self.can_lock and (layer := held_back_inside(Enabled(transition, domain_of(transition)))):
            with self.code.when(would_fire):
                is_locked.set(self.is_locked_inside(self.number(kept_inside(layer))))
        return is_locked.get()

    def try_message(self, transition: ResolvedTransition, has_arrived: Value) -> Value:
        holds = Variable(self.code, BOOL)
        with self.code.when(has_arrived):
            holds.set(self.terms_of(transition.source, self.flag(True)).truth(all_of(*triggers(transition))))
        return holds.get() & ~self.is_held_back(transition, holds.get())

    def offer(self, message: Value) -> None:
        """Fire a message's transition, after any polled ones that outrank it and hold now."""
        code = self.code
        has_fired = Variable(code, BOOL).vary()
        with code.loop() as loop:
            missed = {latch: Variable(code, BOOL) for latch in self.latches.values()}
            selected, is_outranked = self.select(message, missed)
            rival = Variable(code, self.table.type)
            with code.when(is_outranked & selected.differs(0)):
                rival.set(self.poll(self.flag(True)))
            yields = rival.get().differs(0) & (rival.get() < selected)
            for latch, is_missed in missed.items():
                with code.when(is_missed.get() & ~yields):
                    latch.set(True)
            with code.when(selected.differs(0)):
                self.fire(yields.select(rival.get(), selected))
                self.settle(self.flag(True))
                has_fired.set(True)
            with code.when(~yields):
                loop.leave()
        with code.when(has_fired.get()):
            self.start_activities()

    def select(self, message: Value, missed: dict[Column, Variable]) -> tuple[Value, Value]:
        """Return the first transition that takes the message, and whether a polled one comes before it."""
        code, is_outranked = self.code, Variable(self.code, BOOL)
        with code.block(self.table.type) as block:
            for transition in self.tried(lambda _: True):
                if names := transition.definition.on:
                    has_arrived = self.is_among(message, names)
                    with code.when(self.try_message(transition, has_arrived)):
                        block.leave(self.table.packed(transition))
                    if transition in self.latches:
                        missed[self.latches[transition]].set(has_arrived)
                if is_tried_in_polls(transition):
                    is_outranked.set(True)
        return block.result, is_outranked.get()

    @subroutine
    def fire(self, selected: Value) -> None:
        code, table = self.code, self.table
        counter = table.field(selected, "counter").to(WORD) - 1
        for index, word in enumerate(self.fired.words):
            one = code.constant(word.type, 1) << (counter & 63).to(word.type)
            word.set(word.get() + (counter >> 6).equals(index).select(one, 0))
        kept = table.field(selected, "kept").to(self.type)
        target = Variable(code, self.type, table.field(selected, "target").to(self.type))
        with code.when(kept.differs(0)):
            self.exit(kept)
        special = [
            (row.number, each)
            for each, row in table.rows.items()
            if each in self.latches or each.returns or each.definition.do
        ]
        for transition in code.numbered(table.field(selected, "number"), special):
            if transition in self.latches:
                self.latches[transition].set(False)
            self.run_steps(transition.definition.do, transition.source)
            if transition.returns:
                assert transition.source.parent is not None
                previous = self.memory(transition.source.parent, "previous").get()
                target.set(previous.equals(0).select(target.get(), previous))
        with code.when(kept.differs(0)):
            self.enter(kept, target.get())
