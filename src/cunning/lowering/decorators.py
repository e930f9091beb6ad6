"""Nodes that change how one child runs, or which one does."""

import functools
import operator
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from ..model.definition import Checked, term_of
from ..rules.picking import is_cooling
from .form import BOOL, FLOAT, Value, Variable
from .leaves import Timer
from .node import Event, Node, Peek, Site, subroutine
from .picking import FixedOffers, Picker, push
from .unit import FAILED, PREEMPTED, RUNNING, STATUS, SUCCEEDED


class Decorator(Node):
    """With no child while it runs, it starts one at its next update."""

    can_lack_child: ClassVar[bool] = False
    """Whether it ever does so without a control call to hold it up."""

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        inside = definition.do if isinstance(definition.do, tuple) else (definition.do,)
        self.children = [self.child(each, 0) for each in inside]
        self.has_child = (
            self.slot("has child", BOOL) if self.can_lack_child or self.unit.has_callbacks else None
        )

    def write_start(self) -> Value:
        with self.code.block(STATUS) as block:
            self.note_child(False)
            with self.attempt(block):
                block.leave_if(~self.prepare(), FAILED)
            block.leave(self.proceed(self.flag(False)))
        return block.result

    def prepare(self) -> Value:
        """Evaluate its settings, and tell whether it can start."""
        return self.flag(True)

    def proceed(self, updates: Value) -> Value:
        return self.launch(updates)

    def child_ended(self, status: Value) -> Value:
        return status

    def chosen(self, is_wanted: Callable[[Node], bool]) -> Iterator[Node]:
        return filter(is_wanted, self.children)

    def note_child(self, is_running: bool) -> None:
        if self.has_child is not None:
            self.has_child.set(is_running)

    @subroutine
    def launch(self, updates: Value) -> Value:
        code, status = self.code, Variable(self.code, STATUS, RUNNING)
        with code.when(~self.is_held()):
            self.note_child(True)
            for child in self.chosen(lambda _: True):
                status.set(child.start())
                with code.when(updates & status.get().equals(RUNNING) & ~self.is_stopping()):
                    status.set(child.update())
        return self.conclude(status.get())

    def conclude(self, given: Value) -> Value:
        status = Variable(self.code, STATUS, given)
        with self.code.when(given.differs(RUNNING)):
            self.note_child(False)
            status.set(self.child_ended(given))
        return status.get()

    def write_update(self) -> Value:
        with self.code.block(STATUS) as block:
            if self.has_child is not None:
                with self.code.when(~self.has_child.get()):
                    block.leave(self.proceed(self.flag(True)))
            block.leave(self.pass_on(lambda child: child.update(), lambda: self.chosen(lambda _: True)))
        return block.result

    def write_event(self, event: Event) -> Value:
        return self.pass_on(
            lambda child: child.on_event(event), lambda: self.running_child(lambda c: c.handles(event))
        )

    def pass_on(self, ask: Callable[[Node], Value], children: Callable[[], Iterator[Node]]) -> Value:
        status = Variable(self.code, STATUS, RUNNING)
        for child in children():
            status.set(ask(child))
        return self.conclude(status.get())

    def write_stop(self, reason: Value) -> None:
        super().write_stop(reason)
        if self.unit.has_callbacks:
            self.note_child(False)

    def running_child(self, is_wanted: Callable[[Node], bool]) -> Iterator[Node]:
        if self.has_child is None:
            yield from self.chosen(is_wanted)
        elif any(map(is_wanted, self.children)):
            with self.code.when(self.has_child.get()):
                yield from self.chosen(is_wanted)

    def running_in(self, peek: Peek) -> list[Node]:
        return [self.children[0]] if self.has_child is None or peek(self.has_child) else []

    def paths(self, peek: Peek) -> list[str]:
        return [path for child in self.running_in(peek) for path in child.paths(peek)]


class Invert(Decorator):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.lasts = self.unit.has_callbacks or self.children[0].lasts

    def child_ended(self, status: Value) -> Value:
        return status.equals(SUCCEEDED).select(FAILED, SUCCEEDED, STATUS)


class Timeout(Decorator, Timer):
    def prepare(self) -> Value:
        return self.start_timer()

    def write_update(self) -> Value:
        with self.code.block(STATUS, FAILED) as block:
            with self.code.when(~self.is_due()):
                block.leave(super().write_update())
            self.stop(PREEMPTED)
        return block.result


class Cooldown(Decorator, Timer):
    can_lack_child = True

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.ready_at = self.unit.memory(f"{definition.id} ready at", FLOAT)
        self.stops_quietly = False

    def prepare(self) -> Value:
        return self.start_timer()

    def proceed(self, updates: Value) -> Value:
        with self.code.block(STATUS) as block:
            # A root starts before its tick's time is added, so only an update may find it unfinished.
            is_early = is_cooling(self.unit.now.get(), self.ready_at.get())
            block.leave_if(is_early, updates.select(FAILED, RUNNING, STATUS))
            block.leave(self.launch(updates))
        return block.result

    def child_ended(self, status: Value) -> Value:
        self.ready_at.set(self.unit.now.get() + self.duration())
        return status

    def write_stop(self, reason: Value) -> None:
        for child in self.running_child(lambda _: True):
            child.stop(reason)
            self.child_ended(self.status(FAILED))


class Repeat(Decorator):
    can_lack_child = True
    goes_on: ClassVar[int] = SUCCEEDED

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.rounds = self.slot("rounds", FLOAT)
        self.has_ended_round = self.unit.tick_mark(self, "ended a round", counts_ahead=True)

    def prepare(self) -> Value:
        self.rounds.set(0)
        self.has_ended_round.clear()
        if isinstance(self.definition.times, Checked):
            self.slot("times", FLOAT).set(self.terms.number(self.definition.times.term))
        return self.flag(True)

    def is_spent(self) -> Value:
        times = self.definition.times
        if times is None:
            return self.flag(False)
        return ~(
            self.rounds.get() < (self.slot("times", FLOAT).get() if isinstance(times, Checked) else times)
        )

    def proceed(self, updates: Value) -> Value:
        with self.code.block(STATUS, RUNNING) as block:
            block.leave_if(~updates & self.is_spent(), self.goes_on)
            with self.code.when(~self.has_ended_round.holds()):
                block.leave(self.launch(updates))
        return block.result

    def child_ended(self, status: Value) -> Value:
        self.rounds.derive(lambda: self.rounds.get() + 1)
        self.has_ended_round.set()
        return (status.differs(self.goes_on) | self.is_spent()).select(status, RUNNING)


class Retry(Repeat):
    goes_on = FAILED


class Random(Decorator):
    """Children are numbered from 1 here, so that 0 can mean none."""

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.drawn = self.index_slot("drawn", {len(self.children): ""})
        names = (f"{definition.id} recent {n}" for n in range(definition.no_repeat))
        self.recent = [self.unit.memory(name, self.drawn.type) for name in names]

    def proceed(self, updates: Value) -> Value:
        return self.draw(updates)

    @subroutine
    def draw(self, updates: Value) -> Value:
        def has_any(weights: list[Value]) -> Value:
            return functools.reduce(operator.or_, (weight > 0.0 for weight in weights))

        with self.code.block(STATUS, RUNNING) as block, self.attempt(block):
            block.leave_if(self.is_held())
            written = self.definition.weights or [1] * len(self.children)
            given = [self.terms.number(term_of(each)).named("weight") for each in written]
            weights = allowed = [(weight > 0.0).select(weight, 0.0) for weight in given]
            block.leave_if(~has_any(weights), FAILED)
            for recent in self.recent:
                latest = recent.get()
                allowed = [latest.equals(number).select(0.0, each) for number, each in enumerate(allowed, 1)]
            # With only recent children left to draw, repeating one is better than doing nothing forever.
            is_fresh = has_any(allowed) if self.recent else self.flag(True)
            scores = {
                n: is_fresh.select(*pair) for n, pair in enumerate(zip(allowed, weights, strict=True), 1)
            }
            drawn = Picker(self.unit, FixedOffers(scores, self.drawn.type)).weighted()
            push(self.recent, drawn)
            self.drawn.set(drawn)
            block.leave(self.launch(updates))
        return block.result

    def chosen(self, is_wanted: Callable[[Node], bool]) -> Iterator[Node]:
        wanted = [(number, child) for number, child in enumerate(self.children, 1) if is_wanted(child)]
        return self.code.numbered(self.drawn.get(), wanted)

    def running_in(self, peek: Peek) -> list[Node]:
        return [self.children[peek(self.drawn) - 1]]
