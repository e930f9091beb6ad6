"""Actions, conditions, `set` and the timers."""

from typing import Any

from ...model.definition import Checked, term_of
from ...rules.timers import TOLERANCE
from ..llvm.values import BOOL, FLOAT, LONG, Value
from .node import Event, Node, Peek, Site
from .terms import NotCoveredError, Terms, Text, draws
from .unit import FAILED, RUNNING, STATUS, SUCCEEDED, Report


class Action(Node):
    """One of the game's actions: it runs until it is stopped, or the game finishes it."""

    def start(self) -> Value:
        self.begin()
        self.unit.running.add(self.actions[0])
        return self.status(RUNNING)

    def step(self) -> None:
        self.begin()
        self.unit.stopped.add(self.actions[0])

    def begin(self) -> None:
        for make_way in self.site.before_action:
            make_way()
        for argument in self.definition.arguments.values():
            # The value is of no use here, but a brain would have drawn random numbers for it.
            if isinstance(argument, Checked) and draws(argument.term):
                self.terms.write(argument.term)
        self.unit.started.add(self.actions[0])

    def on_event(self, event: Event) -> Value:
        ends = self.unit.is_finishing(self.actions[0])
        with self.code.when(ends):
            self.stop()
        return ends.select(event.value, RUNNING)


class Condition(Node):
    is_instant = True

    def update(self) -> Value:
        return self.terms.truth(term_of(self.definition.when)).select(SUCCEEDED, FAILED, STATUS)


class Set(Node):
    is_instant = True

    def start(self) -> Value:
        with self.code.block(STATUS, SUCCEEDED) as block:
            for key, written in self.definition.values.items():
                value, column = assigned(self.terms, key, written), self.terms.column_of(key)
                if column.type == LONG:
                    with self.code.when((value - value.apply("floor")).differs(0.0)):
                        sentence = f'"{key}" is a whole number, and cannot be set to any other'
                        self.unit.report(Report(self.definition.id, sentence, TypeError))
                        block.leave(FAILED)
                    value = self.code.intrinsic(LONG, "fptosi.sat", value)
                column.set(value)
        return block.result

    def step(self) -> None:
        self.start()


def assigned(terms: Terms, key: str, written: object) -> Value:
    """Return what `set` gives a blackboard entry: a truth value, a float, or the index of a text."""
    type, value = terms.column_of(key).type, terms.write(term_of(written))
    if terms.unit.declared[key]._known_type.is_number:
        if not isinstance(value, Value):
            raise NotCoveredError(f'set "{key}" to {"none" if value is None else "text"}')
        return value.to(FLOAT) if type != BOOL else value if value.type == BOOL else value.differs(0.0)
    options = tuple(terms.unit.declared[key].values)
    if not isinstance(value, Text) or not set(value.options) <= set(options):
        raise NotCoveredError(f'set "{key}" to what may not be one of its values')
    return value.among(options)


class Timer(Node):
    def start_timer(self) -> Value:
        """Tell whether it could be started."""
        seconds, is_number = self.seconds(self.definition, "seconds", self.terms)
        self.began_now(self.slot("began", FLOAT))
        if isinstance(self.definition.seconds, Checked):
            self.slot("seconds", FLOAT).set(seconds)
        return is_number

    def is_due(self) -> Value:
        written = self.definition.seconds
        is_kept = isinstance(written, Checked)
        seconds = self.slot("seconds", FLOAT).get() if is_kept else self.code.constant(FLOAT, written)
        return self.unit.now.get() - self.slot("began", FLOAT).get() >= seconds - TOLERANCE


class Wait(Timer):
    def start(self) -> Value:
        return self.start_timer().select(RUNNING, FAILED, STATUS)

    def update(self) -> Value:
        return self.is_due().select(SUCCEEDED, RUNNING, STATUS)


class Timeout(Timer):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.child = site.child(definition.do, 0)
        self.children = [self.child]

    def start(self) -> Value:
        with self.code.block(STATUS, FAILED) as block, self.code.when(self.start_timer()):
            block.leave(self.child.start())
        return block.result

    def update(self) -> Value:
        with self.code.block(STATUS, FAILED) as block:
            with self.code.when(~self.is_due()):
                block.leave(self.child.update())
            self.child.stop()
        return block.result

    def on_event(self, event: Event) -> Value:
        return self.child.on_event(event)

    def paths(self, peek: Peek) -> list[str]:
        return self.child.paths(peek)
