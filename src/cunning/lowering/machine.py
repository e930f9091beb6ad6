"""A state machine: choosing transitions, firing them, and settling."""

import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any

from ..decisions.form import Fact, all_of
from ..decisions.transitions import poll, triggers
from ..model.chart import ResolvedTransition, Vertex
from ..model.definition import term_of
from ..rules.done import outcome_of
from ..rules.locks import held_back_inside
from ..rules.transitions import Enabled, domain_of, is_tried_in_polls, rank_of_state, rate_of, transitions_of
from .decisions import write_statements
from .form import BOOL, FLOAT, WORD, Column, Value, Variable
from .layers import Layers, by_default, choose_truth, kept_inside, level_of
from .node import Event, Node, Site, subroutine
from .terms import Terms, draws
from .transitions import TransitionTable
from .unit import FINISHED, IDLE, REASON, RUNNING, TRANSITION


class Machine(Layers):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        unit = self.unit
        self.table = TransitionTable(self.states, unit.blueprint.name, is_packed=not unit.has_callbacks)
        # In a list it may start when the game finishes an action, and must then know what fired in that tick.
        is_scratch = not (site.is_in_list or unit.has_callbacks)
        self.fired = unit.flags(f"{definition.id} fired", self.table.all_counter_bits, is_scratch=is_scratch)
        unit.cleared_each_tick += [] if is_scratch else self.fired.words
        self.is_new = unit.delivery_mark(self, "new")
        self.takes_messages = unit.has_callbacks or any(each.definition.on for each in self.table.rows)
        self.listens |= self.takes_messages
        self.latches = self.flags_of("latched", lambda each: each.definition.latch)
        self.latched = {}
        for transition, latch in self.latches.items():
            self.latched[transition] = kept = unit.kept_message(self, f"message of {latch.field.name}")
            self.cleared_on_entry[level_of(transition.source)].append(functools.partial(kept.keep, None))
        self.drawn = self.flags_of("drawn", lambda each: draws(term_of(each.definition.after)))
        self.holdable = self.number_the_holdable() if self.can_lock else {}
        count = max(self.holdable.values(), default=-1) + 1
        self.held = unit.flags(f"{site.position} held", count)
        """The transitions that a lock has held back, which are polled whatever their rate says."""
        self.slots |= dict.fromkeys(word.field for word in self.held.words)
        self.was_held = unit.flags(f"{site.position} was held", count, is_scratch=True)
        self.special = [
            (row.number, each)
            for each, row in self.table.rows.items()
            if each in self.latches or each.returns or each.definition.do
        ]

    def flags_of(
        self, name: str, needs_one: Callable[[ResolvedTransition], bool]
    ) -> dict[ResolvedTransition, Column]:
        """Give some transitions a flag that is lowered whenever their source is entered."""
        flags: dict[ResolvedTransition, Column] = {}
        for state in self.states:
            for number, transition in enumerate(filter(needs_one, transitions_of(state))):
                flag = self.slot(f"{name} {level_of(state)} {number}", BOOL)
                if flag not in flags.values():
                    self.cleared_on_entry[level_of(state)].append(functools.partial(flag.set, False))
                flags[transition] = flag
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

    def unsettled(self) -> Value:
        return self.flag(False) if self.is_unsettled is None else self.is_unsettled.get()

    def unsettle(self, is_unsettled: bool = True) -> None:
        if self.is_unsettled is not None:
            self.is_unsettled.set(is_unsettled)

    def write_start(self) -> Value:
        self.began_now(self.began(self.root))
        self.is_new.set()
        self.held.clear()
        if self.events is not None:
            self.events.clear()
        self.cause.keep(self.site.scope.message())
        self.enter(self.levels(0), self.number(by_default(self.root).first))
        self.settle(self.flag(True))
        self.come_to_rest()
        return self.conclude()

    def write_update(self) -> Value:
        with self.code.when(self.settle(self.unsettled()), usually=False):
            self.come_to_rest()
        self.pass_on(lambda node: node.update(), lambda _: True)
        return self.conclude()

    def write_event(self, event: Event) -> Value:
        if event.is_message and self.takes_messages:
            with self.code.when(~self.is_new.holds()):
                self.offer(event.value)
        self.pass_on(lambda node: node.on_event(event), lambda node: node.handles(event))
        return self.conclude()

    def pass_on(self, ask: Callable[[Node], Value], is_wanted: Callable[[Node], bool]) -> None:
        for state in self.working(is_wanted):
            with self.code.when(~self.is_stopping(), usually=True):
                if (status := ask(self.activities[state])).constant != RUNNING:
                    # It is running so far. A crowd does better to store than to test.
                    has_ended = status.differs(RUNNING) | (not self.unit.has_callbacks)
                    with self.code.when(has_ended, usually=False):
                        self.note_progress(state, status)

    def note_progress(self, state: Vertex, status: Value) -> None:
        self.progress(state).set(status)
        with self.code.when(status.differs(RUNNING)):
            self.announce_done(state)

    @subroutine
    def come_to_rest(self) -> None:
        """After settling, start activities. If one of them raises an event, settle again."""
        if self.events is None:
            with self.code.block() as block, self.code.when(~self.unsettled()):
                self.start_activities(block.leave)
            return
        with self.code.loop() as loop:
            loop.leave_if(self.unsettled())
            self.start_activities(loop.leave)
            loop.leave_if(~self.unsettled())
            self.settle(self.flag(True))

    def start_activities(self, give_up: Callable[[], None]) -> None:
        for state in self.active(self.activities.__contains__):
            with self.code.when(self.progress(state).get().equals(IDLE)):
                with self.code.when(self.is_held()):
                    self.unsettle()
                    give_up()
                self.note_progress(state, self.activities[state].start())

    def outcome(self) -> Value:
        return self.unsettled().select(RUNNING, self.status_of_children(self.root))

    def conclude(self) -> Value:
        """A root machine stays in its final state. Any other leaves it."""
        if self.definition is self.unit.blueprint.root:
            return self.outcome() if self.unit.has_callbacks else self.status(RUNNING)
        status = self.outcome()
        with self.code.when(status.differs(RUNNING)):
            self.stop(FINISHED)
        return status

    @subroutine
    def settle(self, is_urgent: Value) -> Value:
        """Fire polled transitions until none holds, and tell whether any did. After one, no rate counts."""
        code, has_fired = self.code, Variable(self.code, BOOL, is_urgent, "has fired")
        with code.loop("settling") as loop:
            with code.when(self.is_stopping(), usually=False):
                self.unsettle()
                loop.leave()
            for was, held in zip(self.was_held.words, self.held.words, strict=True):
                was.set(held.get())
            self.held.clear()
            selected = Variable(code, self.table.type, self.poll(has_fired.get()), "selected")
            with code.when(selected.get().equals(0), usually=True):
                with code.when(self.flag(True) if self.events is None else ~self.events.has_any()):
                    self.unsettle(False)
                    loop.leave()
                if self.events is not None:
                    selected.set(self.take(self.events.take(), self.flag(False))[0])
            with code.when(self.flag(True)):
                self.fire(selected.get())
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

    def name_in_a_comment(self, transition: ResolvedTransition) -> None:
        words = f"to {transition.targets_in_words}, {transition.triggers_in_words}"
        self.code.comment(f"{self.unit.where(transition.definition)}: {words}")

    @subroutine
    def poll(self, is_urgent: Value) -> Value:
        # Vectors try every transition anyway, and are faster if an earlier one overwrites a later one.
        backward = self.code.lanes > 1 and not self.drawn
        selected = Variable(self.code, self.table.type)

        def answer(transition: ResolvedTransition, *_: object) -> None:
            self.cause.keep(self.latched[transition].get() if transition in self.latched else None)
            (selected.set if backward else block.leave)(self.table.selected(transition))

        with self.code.block(self.table.type) as block:
            for transition in self.tried(is_tried_in_polls, backward=backward):
                source, emit = transition.source, functools.partial(answer, transition)
                self.name_in_a_comment(transition)
                terms = self.terms_of(source, is_urgent)
                write_statements(poll(source, [transition]).body, terms, emit, transition.definition)
        return selected.get() if backward else block.result

    def terms_of(self, state: Vertex, all_urgent: Value) -> Terms:
        def is_urgent(each: ResolvedTransition, _: Terms) -> Value:
            return all_urgent | self.was_held.has(self.holdable[each]) if self.holdable else all_urgent

        def release(each: ResolvedTransition, _: Terms) -> Value:
            return self.try_message(each, self.latches[each].get(), self.latched[each].get)

        facts: dict[Fact, Callable[..., Any]] = {
            Fact.OUTCOME: lambda *_: self.own_outcome(state),
            Fact.LAYER_OUTCOME: lambda *_: outcome_of(state, self.own_outcome, choose_truth),
            Fact.IS_URGENT: is_urgent,
            Fact.DRAWN_DELAY: self.drawn_delay,
            Fact.ADMIT: self.admit,
            Fact.RELEASE: release,
        }
        return self.unit.terms(self.scopes[state], facts)

    def delay_of(self, transition: ResolvedTransition) -> Column:
        column = self.unit.column(f"delay of {self.drawn[transition].field.name}: {BOOL}", FLOAT)
        self.slots.setdefault(column.field)
        return column

    def drawn_delay(self, transition: ResolvedTransition, terms: Terms) -> Value:
        is_drawn, delay = self.drawn[transition], self.delay_of(transition)
        with self.code.when(~is_drawn.get()):
            delay.set(terms.number(term_of(transition.definition.after)))
            is_drawn.set(True)
        return delay.get()

    def admit(self, transition: ResolvedTransition, _: Terms) -> Value:
        word, shift = divmod(self.table.rows[transition].counter - 1, self.fired.bits)
        count = self.fired.words[word].get() & ((1 << self.table.counter_bits) - 1 << shift)
        is_allowed: Value = count < (self.table.limits[transition.original] << shift)
        is_locked = self.is_held_back(transition, is_allowed.named("may fire"))
        if transition in self.holdable:
            with self.code.when(is_locked):
                self.held.add(self.holdable[transition])
        return is_allowed & ~is_locked

    def is_held_back(self, transition: ResolvedTransition, would_fire: Value) -> Value:
        is_locked = Variable(self.code, BOOL, name="is locked")
        if self.can_lock and (layer := held_back_inside(Enabled(transition, domain_of(transition)))):
            with self.code.when(would_fire):
                is_locked.set(self.is_locked_inside(self.levels(kept_inside(layer))))
        return is_locked.get()

    def try_message(
        self, transition: ResolvedTransition, has_arrived: Value, message: Callable[[], Value | None]
    ) -> Value:
        holds, source = Variable(self.code, BOOL, has_arrived, "holds"), transition.source
        if conditions := triggers(transition):
            terms = self.terms_of(source, self.flag(True))
            terms.scope = dataclasses.replace(terms.scope, message=message)
            with self.code.when(has_arrived):
                holds.set(terms.guard(all_of(*conditions), source.definition, transition.definition))
        return holds.get() & ~self.is_held_back(transition, holds.get())

    def offer(self, message: Value) -> None:
        """Fire a message's transition, after any polled ones that outrank it and hold now."""
        code = self.code
        has_fired = Variable(code, BOOL, self.unsettled(), "has fired")
        with code.when(has_fired.get()):
            self.settle(self.flag(True))
        with code.loop("offering") as loop:
            selected, yields = self.take(message, ~self.is_stopping())
            with code.when(selected.differs(0)):
                self.fire(selected)
                self.settle(self.flag(True))
                has_fired.set(True)
            loop.leave_if(~yields)
        with code.when(has_fired.get()):
            self.come_to_rest()

    def take(self, message: Value, may_yield: Value) -> tuple[Value, Value]:
        """Return the transition to fire for a message, and whether that is a polled one that goes first."""
        code = self.code
        missed = {latch: Variable(code, BOOL, name="is missed") for latch in self.latches.values()}
        selected, is_outranked = self.select(message, missed)
        rival = Variable(code, self.table.type, name="rival")
        with code.when(may_yield & is_outranked & selected.differs(0)):
            rival.set(self.poll(self.flag(True)))
        yields = (may_yield & rival.get().differs(0) & (rival.get() < selected)).named("yields")
        with code.when(~yields):
            self.cause.keep(message)
        for latch, kept in {self.latches[each]: self.latched[each] for each in self.latches}.items():
            with code.when(missed[latch].get() & ~yields):
                latch.set(True)
                kept.keep(message)
        return yields.select(rival.get(), selected).named("selected"), yields

    def select(self, message: Value, missed: dict[Column, Variable]) -> tuple[Value, Value]:
        """Return the first transition that takes the message, and whether a polled one comes before it."""
        code, is_outranked = self.code, Variable(self.code, BOOL, name="is outranked")
        with code.block(self.table.type, name="taker") as block:
            for transition in self.tried(lambda _: True):
                if names := transition.definition.on:
                    self.name_in_a_comment(transition)
                    has_arrived = self.unit.is_among(message, names).named("has arrived")
                    is_taken = self.try_message(transition, has_arrived, lambda: message)
                    block.leave_if(is_taken, self.table.selected(transition))
                    if transition in self.latches:
                        missed[self.latches[transition]].set(has_arrived)
                if is_tried_in_polls(transition):
                    is_outranked.set(True)
        return block.result, is_outranked.get()

    @subroutine
    def fire(self, selected: Value) -> None:
        for packed in self.table.unpacked(selected):
            self.count_firing(self.table.field(packed, "counter").to(WORD) - 1)
            self.write_step(packed)

    def count_firing(self, counter: Value) -> None:
        bits = self.fired.bits
        for index, word in enumerate(self.fired.words):
            one = self.code.constant(word.type, 1) << (counter & bits - 1).to(word.type)
            added = (counter >> bits.bit_length() - 1).equals(index).select(one, 0)
            if added.constant != 0:
                word.set(word.get() + added)

    def write_step(self, packed: Value) -> None:
        code, table = self.code, self.table
        kept = table.field(packed, "kept").to(self.levels(0).type)
        target = Variable(code, self.type, table.field(packed, "target").to(self.type), "target")
        with code.when(kept.differs(0)):
            self.exit(kept, code.constant(REASON, TRANSITION))
        for transition in code.numbered(table.field(packed, "number"), self.special):
            if transition in self.latches:
                self.latches[transition].set(False)
            if (domain := domain_of(transition)) is not None:
                self.show_active(domain)
            self.run_steps(transition.definition.do, transition.source)
            if transition.returns:
                assert transition.source.parent is not None
                previous = self.memory(transition.source.parent, "previous").get()
                target.set(previous.equals(0).select(target.get(), previous))
        with code.when(kept.differs(0)):
            self.enter(kept, target.get())
