"""The order of a tick, and the two functions that a crowd calls: `tick` and `finish`."""

from ..lowering.form import BYTE, FLOAT, WORD, Value
from ..lowering.node import Event, Peek, Scope, Site
from ..lowering.unit import RUNNING, STATUS
from ..model.blueprint import Blueprint
from .llvm.emitter import EntryPoints
from .unit import CrowdUnit

ABSENT, IDLE, LIVE = range(3)
"""A member is idle until its root starts, and again when that has ended."""


class Kernel:
    """The code for one archetype, and what it needs to know to read the columns."""

    def __init__(self, blueprint: Blueprint, lanes: int) -> None:
        self.unit = unit = CrowdUnit(blueprint, lanes)
        self.code = unit.code
        self.life = unit.column("life", BYTE)
        self.root = Site(unit, Scope(blueprint.root, unit.column("began", FLOAT))).build(blueprint.root)

    def write(self) -> EntryPoints:
        """Only afterward is it known which columns are needed."""
        code, unit = self.code, self.unit
        flags = (*unit.running.words, *unit.started.words, *unit.stopped.words)
        for column in (*unit.variables.values(), *flags):
            column.field.keep()
        entry_points = EntryPoints(
            code.function("begin", self.begin, unit.record),
            code.function("deliver", self.deliver, unit.record, WORD),
            code.function("update", self.update, unit.record),
            code.function("finish", self.finish, unit.record, WORD),
        )
        code.finish()
        return entry_points

    def paths(self, peek: Peek) -> tuple[str, ...]:
        return tuple(self.root.paths(peek)) if peek(self.life) == LIVE else ()

    def begin(self) -> None:
        code, unit = self.code, self.unit
        life = self.life.get()
        for column in (*unit.cleared_each_tick, *unit.kept_for_finish):
            column.set(0)
        with code.when(life.equals(IDLE)):
            code.call("start", "start", self.start, code.this)
        unit.now.derive(lambda: unit.now.get() + code.compute(FLOAT, "dt"))

    def start(self) -> None:
        self.root.began_now(self.root.site.scope.began)
        self.life.set(LIVE)
        self.note(self.root.start())

    def note(self, status: Value) -> None:
        with self.code.when(status.differs(RUNNING)):
            self.life.set(IDLE)

    def deliver(self, message: Value) -> None:
        for column in self.unit.cleared_each_message:
            column.set(0)
        self.on_event(Event(True, message))

    def update(self) -> None:
        with self.code.when(self.life.get().equals(LIVE)):
            self.note(self.root.update())

    def finish(self, status: Value) -> None:
        self.on_event(Event(False, status.to(STATUS)))

    def on_event(self, event: Event) -> None:
        if self.root.handles(event):
            with self.code.when(self.life.get().equals(LIVE)):
                self.note(self.root.on_event(event))
