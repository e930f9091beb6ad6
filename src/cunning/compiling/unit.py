"""One archetype of a cast, as its nodes see it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .. import model
from ..lowering.form import BOOL, FLOAT, LONG, WORD, Column, Field, Value
from ..lowering.node import Node, Scope, Site
from ..lowering.terms import Facts
from ..lowering.unit import KeptMessage, Report, Unit
from ..model.blueprint import Blueprint
from ..model.outline import children_of, descendants
from .cast import FREE, HOLD_ALL, Cast, fill, owned
from .inference import reads_messages
from .messages import RaisedEvents, StoredMessage
from .terms import CompiledTerms


@dataclass
class CountedMark:
    """Holds until one of the brain's counts has moved on."""

    until: Column
    count: str
    counts_ahead: bool = False

    def set(self) -> None:
        brain = self.until.code.this
        until = brain[self.count] + 1
        self.until.set(until + brain["is_ahead"].to(LONG) if self.counts_ahead else until)

    def clear(self) -> None:
        self.until.set(0)

    def holds(self) -> Value:
        return self.until.code.this[self.count] < self.until.get()


class CompiledUnit(Unit):
    has_callbacks = True
    word_bits = 16
    """JavaScript's flags have 32 bits and a sign."""
    root: Node

    def __init__(
        self, blueprint: Blueprint, cast: Cast, nodes: Mapping[type, Callable[[Any, Site], Node]]
    ) -> None:
        name = blueprint.name
        super().__init__(
            blueprint, cast.code, cast.record(name, f"A brain of the archetype {name}.", cast.brain)
        )
        self.cast, self.nodes, self.patterns = cast, nodes, cast.patterns
        self.types = cast.types.variables[blueprint]
        self.now = Column(self.code, cast.brain["now"])
        for part, doc in (
            ("inputs", "Set these before a tick."),
            ("blackboard", "Its own settings and notes."),
        ):
            if names := getattr(blueprint, part):
                inside = cast.record(f"{name} {part}", doc)
                fill(inside, *(Field(each, self.types[each], doc="", is_verbatim=True) for each in names))
                fill(self.record, owned(part, inside, doc=doc))
        self.reads_messages = reads_messages(cast.types.written[blueprint])
        self.places: dict[str, tuple[Column, int, int]] = {}
        """By id: a column, and the range in which it lies while that state or behavior is active."""
        claims = (id for id, each in blueprint.by_id.items() if isinstance(each, model.Claim))
        self.claim_numbers = {id: number for number, id in enumerate(claims)}
        self.claims: dict[int, Any] = {}

    def claims_in(self, *definitions: Any) -> tuple[int, int]:
        """Return the numbers of the first and the last claim inside some definitions."""
        inside = (each.id for definition in definitions for each in descendants(definition))
        numbers = [self.claim_numbers[id] for id in inside if id in self.claim_numbers]
        return min(numbers, default=0), max(numbers, default=-1)

    def method(self, name: str, body: Callable[..., Value | None], brain: Value, *given: Value) -> Value:
        """Do what `body` writes by way of a method of this archetype's."""
        return self.code.call((self, name), name, body, brain, *given)

    def places_inside(self) -> dict[str, list[str]]:
        """Return, for each place in written order, those directly inside it."""
        inside: dict[str, list[str]] = {id: [] for id in self.blueprint.by_id if id in self.places}
        pending: list[tuple[Any, str | None]] = [(self.blueprint.root, None)]
        for definition, outer in pending:
            if definition.id in inside and outer is not None:
                inside[outer].append(definition.id)
            around = definition.id if definition.id in inside else outer
            pending += [(child, around) for _, child in children_of(definition)]
        return inside

    def path_of(self, id: str) -> str:
        return self.blueprint.by_id[id].path

    def is_active(self, id: str) -> Value:
        column, low, high = self.places[id]
        return column.get().is_between(low, high)

    def note_places(self, column: Column, ranges: Mapping[str, tuple[int, int]]) -> None:
        self.places |= {id: (column, low, high) for id, (low, high) in ranges.items()}

    def is_numbered(self, message: Value, number: int) -> Value:
        return message["heard_as"].equals(number + 1)

    def is_held(self) -> Value:
        return self.code.this["hold"].differs(FREE)

    def is_stopping(self) -> Value:
        return self.code.this["hold"].equals(HOLD_ALL)

    def terms(self, scope: Scope, facts: Facts | None = None) -> CompiledTerms:
        return CompiledTerms(self, scope, facts or {})

    def report(self, report: Report, about: Any = None) -> None:
        code, where = self.code, self.where(about or self.blueprint.by_id[report.owner])
        text = f"{where}: {report.owner}: {report.sentence}"
        if report.error is not None:
            self.cast.report(code.this, text)
            return
        has_warned = self.cast.director.add(
            Field(f"has warned {self.cast.warnings.setdefault(text, len(self.cast.warnings))}", BOOL)
        )
        with code.when(~code.this["director"][has_warned]):
            code.this["director"][has_warned] = True
            self.cast.report(code.this, f"warning: {text}")

    def tick_mark(self, node: Node, name: str, *, counts_ahead: bool = False) -> CountedMark:
        return CountedMark(node.slot(f"{name} until", LONG), "passes", counts_ahead)

    def delivery_mark(self, node: Node, name: str) -> CountedMark:
        return CountedMark(node.slot(f"{name} until", LONG), "deliveries")

    def kept_message(self, node: Node, name: str, *, is_scratch: bool = False) -> KeptMessage:
        if not self.reads_messages:
            return KeptMessage()
        return StoredMessage((node.scratch if is_scratch else node.slot)(name, self.cast.message))

    def events_of(self, machine: Node, is_unsettled: Column) -> RaisedEvents | None:
        inside = list(descendants(machine.definition))
        states = [each for each in inside if isinstance(each, model.Machine | model.State)]
        names = (name for s in states for t in (*getattr(s, "transitions", ()), *s.any) for name in t.on)  # type: ignore[union-attr]
        has_finals = any(getattr(state, "final", False) for state in states)
        announces_done = has_finals and any(name == "*" or name.startswith("done.") for name in names)
        if not (announces_done or any(isinstance(each, model.Raise) for each in inside)):
            return None
        queue, taken = machine.slot("events", self.cast.queue), machine.scratch("event", self.cast.message)
        return RaisedEvents(self, queue, taken, is_unsettled)

    def random(self) -> Value:
        return self.code.perform(FLOAT, "random", self.code.this["rng"]).named("drawn")

    def randrange(self, count: Value) -> Value:
        return self.code.perform(WORD, "below", self.code.this["rng"], count.to(WORD)).to(count.type)
