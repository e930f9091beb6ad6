"""A state machine: choosing transitions, firing them, and settling."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

from ...decisions.form import Fact, all_of
from ...decisions.transitions import poll, triggers
from ...model.chart import ResolvedTransition, Vertex
from ...model.definition import term_of
from ...rules.transitions import rate_of, transitions_of
from ..llvm.storage import Column, Flags, Variable
from ..llvm.values import BOOL, FLOAT, WORD, Value
from .decisions import write_decision
from .layers import NOT_STARTED, Layers, by_default, level_of
from .moves import Moves
from .node import Event, Node, Site, subroutine
from .results import Outcome
from .terms import Terms, draws
from .unit import FAILED, RUNNING, SUCCEEDED


def _is_polled(edge: ResolvedTransition) -> bool:
    return edge.definition.latch or not edge.definition.on


class Machine(Layers):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.moves = Moves(self.states, definition.refire)
        # In a list it may start when the game finishes an action, and must then know what fired in that tick.
        name, is_scratch = f"{definition.id} fired", not site.is_in_list
        self.fired = Flags(self.code, name, self.moves.all_counter_bits, is_scratch=is_scratch)
        self.unit.cleared_each_tick += [] if is_scratch else self.fired.words
        self.is_new = self.scratch("new")
        self.unit.cleared_each_message.append(self.is_new)
        self.has_messages = any(edge.definition.on for edge in self.moves.of)
        self.listens |= self.has_messages
        self.latches = self.flags_of("latched", lambda edge: edge.definition.latch)
        self.drawn = self.flags_of("drawn", lambda edge: draws(term_of(edge.definition.after)))
        self.holdable = self.number_the_holdable() if self.can_lock else {}
        count = max(self.holdable.values(), default=-1) + 1
        self.held = Flags(self.code, f"{site.position} held", count)
        """The edges that a lock has held back, which are polled whatever their rate says."""
        self.was_held = Flags(self.code, f"{site.position} was held", count, is_scratch=True)

    def flags_of(
        self, name: str, needs_one: Callable[[ResolvedTransition], bool]
    ) -> dict[ResolvedTransition, Column]:
        """Give some edges a flag that is lowered whenever their source is entered."""
        flags = {}
        for state in self.states:
            cleared = self.cleared_on_entry[level_of(state)]
            for number, edge in enumerate(filter(needs_one, transitions_of(state))):
                flags[edge] = self.slot(f"{name} {level_of(state)} {number}", BOOL)
                cleared += [] if flags[edge] in cleared else [flags[edge]]
        return flags

    def number_the_holdable(self) -> dict[ResolvedTransition, int]:
        """Edges that are never active together may have the same number."""
        numbers: dict[ResolvedTransition, int] = {}
        used = {self.root: 0}
        for state in self.states:
            assert state.parent is not None
            rated = [edge for edge in transitions_of(state) if rate_of(edge) is not None]
            numbers |= {edge: number for number, edge in enumerate(rated, used[state.parent])}
            used[state] = used[state.parent] + len(rated)
        return numbers

    def start(self) -> Value:
        self.began_now(self.began(self.root))
        self.is_new.set(True)
        self.held.clear()
        self.enter(
            self.code.constant(self.type, 0), self.code.constant(self.type, by_default(self.root).first)
        )
        self.settle(self.flag(True))
        self.start_activities()
        return self.conclude()

    def update(self) -> Value:
        with self.code.when(self.settle(self.flag(False))):
            self.start_activities()
        self.pass_on(lambda node: node.update(), lambda _: True)
        return self.conclude()

    def take(self, event: Event) -> Value:
        if event.is_message and self.has_messages:
            with self.code.when(~self.is_new.get()):
                self.offer(event.value)
        self.pass_on(lambda node: node.take(event), lambda node: node.heeds(event))
        return self.conclude()

    def pass_on(self, ask: Callable[[Node], Value], is_wanted: Callable[[Node], bool]) -> None:
        for state in self.active(
            lambda state: state in self.activities and is_wanted(self.activities[state])
        ):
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
        status = self.outcome_of_children(self.root)
        with self.code.when(status.differs(RUNNING)):
            self.stop()
        return status

    @subroutine
    def settle(self, has_moved: Value) -> Value:
        """Fire polled transitions until none holds, and tell whether any did. After one, no rate counts."""
        moved = Variable(self.code, BOOL, has_moved).vary()
        with self.code.loop() as loop:
            for was, held in zip(self.was_held.words, self.held.words, strict=True):
                was.set(held.get())
            self.held.clear()
            firing = self.poll(moved.get())
            with self.code.when(firing.equals(0)):
                loop.leave()
            with self.code.when(self.flag(True)):
                self.fire(firing)
                moved.set(True)
        return moved.get()

    def edges(
        self, is_wanted: Callable[[ResolvedTransition], object], *, backward: bool = False
    ) -> Iterator[ResolvedTransition]:
        """Yield the wanted edges in the order they are tried, each while writing code for its source."""
        inner_first = (self.definition.order == "inner_first") != backward
        for state in self.active(
            lambda state: any(map(is_wanted, transitions_of(state))), inner_first=inner_first
        ):
            yield from filter(is_wanted, transitions_of(state)[::-1] if backward else transitions_of(state))

    @subroutine
    def poll(self, is_urgent: Value) -> Value:
        # Vectors try every edge anyway, and are faster if an earlier one overwrites a later one's answer.
        backward = self.code.lanes > 1 and not self.drawn
        firing = Variable(self.code, self.moves.type)

        def answer(edge: ResolvedTransition, *_: object) -> None:
            firing.set(self.moves.firing(edge))
            if not backward:
                block.leave()

        with self.code.block() as block:
            for edge in self.edges(_is_polled, backward=backward):
                terms = self.terms_of(edge.source, is_urgent)
                write_decision(poll(edge.source, [edge]), terms, functools.partial(answer, edge))
        return firing.get()

    def terms_of(self, state: Vertex, all_are_urgent: Value) -> Terms:
        def layer_outcome(_: None) -> Outcome:
            own = self.outcome(state)
            return Outcome(own.is_between(SUCCEEDED, FAILED).select(own, self.outcome_of_children(state)))

        def is_urgent(edge: ResolvedTransition) -> Value:
            return (
                all_are_urgent | self.was_held.has(self.holdable[edge]) if self.holdable else all_are_urgent
            )

        facts: dict[Fact, Callable[[Any], Any]] = {
            Fact.OUTCOME: lambda _: Outcome(self.outcome(state)),
            Fact.LAYER_OUTCOME: layer_outcome,
            Fact.IS_URGENT: is_urgent,
            Fact.DRAWN_DELAY: self.drawn_delay,
            Fact.ADMIT: self.admit,
            Fact.RELEASE: lambda edge: self.try_message(edge, self.latches[edge].get()),
        }
        return Terms(self.unit, self.began(state), facts)

    def drawn_delay(self, edge: ResolvedTransition) -> Value:
        is_drawn = self.drawn[edge]
        delay = self.code.column(f"delay of {is_drawn.name}", FLOAT)
        with self.code.when(~is_drawn.get()):
            delay.set(Terms(self.unit, self.began(edge.source)).number(term_of(edge.definition.after)))
            is_drawn.set(True)
        return delay.get()

    def admit(self, edge: ResolvedTransition) -> Value:
        word, shift = divmod(self.moves.of[edge].counter - 1, 64)
        count = self.fired.words[word].get() & ((1 << self.moves.counter_bits) - 1 << shift)
        is_fresh: Value = count < (self.definition.refire << shift)
        is_locked = self.is_held_back(edge, is_fresh)
        if edge in self.holdable:
            with self.code.when(is_locked):
                self.held.add(self.holdable[edge])
        return is_fresh & ~is_locked

    def is_held_back(self, edge: ResolvedTransition, would_fire: Value) -> Value:
        is_locked, kept = Variable(self.code, BOOL), self.moves.of[edge].kept
        if self.can_lock and kept and not edge.definition.force:
            with self.code.when(would_fire):
                is_locked.set(self.is_locked_inside(self.code.constant(self.type, kept)))
        return is_locked.get()

    def try_message(self, edge: ResolvedTransition, has_come: Value) -> Value:
        holds = Variable(self.code, BOOL)
        with self.code.when(has_come):
            holds.set(self.terms_of(edge.source, self.flag(True)).truth(all_of(*triggers(edge))))
        return holds.get() & ~self.is_held_back(edge, holds.get())

    def offer(self, message: Value) -> None:
        """Fire a message's transition, after any polled ones that outrank it and hold now."""
        code = self.code
        moved = Variable(code, BOOL).vary()
        with code.loop() as loop:
            missed = {latch: Variable(code, BOOL) for latch in self.latches.values()}
            firing, is_outranked = self.select(message, missed)
            rival = Variable(code, self.moves.type)
            with code.when(is_outranked & firing.differs(0)):
                rival.set(self.poll(self.flag(True)))
            yields = rival.get().differs(0) & (rival.get() < firing)
            for latch, is_missed in missed.items():
                with code.when(is_missed.get() & ~yields):
                    latch.set(True)
            with code.when(firing.differs(0)):
                self.fire(yields.select(rival.get(), firing))
                self.settle(self.flag(True))
                moved.set(True)
            with code.when(~yields):
                loop.leave()
        with code.when(moved.get()):
            self.start_activities()

    def select(self, message: Value, missed: dict[Column, Variable]) -> tuple[Value, Value]:
        """Return the first firing that takes the message, and whether a polled edge comes before it."""
        code, is_outranked = self.code, Variable(self.code, BOOL)
        with code.block(self.moves.type) as block:
            for edge in self.edges(lambda _: True):
                if names := edge.definition.on:
                    has_come = self.is_among(message, names)
                    with code.when(self.try_message(edge, has_come)):
                        block.leave(self.moves.firing(edge))
                    if edge in self.latches:
                        missed[self.latches[edge]].set(has_come)
                if _is_polled(edge):
                    is_outranked.set(True)
        return block.result, is_outranked.get()

    @subroutine
    def fire(self, firing: Value) -> None:
        code, moves = self.code, self.moves
        counter = moves.field(firing, "counter").to(WORD) - 1
        for index, word in enumerate(self.fired.words):
            one = code.constant(word.type, 1) << (counter & 63).to(word.type)
            word.set(word.get() + (counter >> 6).equals(index).select(one, 0))
        kept = moves.field(firing, "kept").to(self.type)
        target = Variable(code, self.type, moves.field(firing, "target").to(self.type))
        with code.when(kept.differs(0)):
            self.exit(kept)
        special = [
            (move.number, edge)
            for edge, move in moves.of.items()
            if edge in self.latches or edge.returns or edge.definition.do
        ]
        for edge in code.numbered(moves.field(firing, "number"), special):
            if edge in self.latches:
                self.latches[edge].set(False)
            self.run_steps(edge.definition.do, edge.source)
            if edge.returns:
                assert edge.source.parent is not None
                previous = self.memory(edge.source.parent, "previous").get()
                target.set(previous.equals(0).select(target.get(), previous))
        with code.when(kept.differs(0)):
            self.enter(kept, target.get())
