"""What a crowd's code has in place of the game: flags for its actions, and numbers for its messages."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..expressions import Type
from ..lowering.form import BOOL, FLOAT, LONG, Code, Column, Record, Value, type_with
from ..lowering.form import Type as FormType
from ..lowering.node import Node, Scope
from ..lowering.terms import Facts
from ..lowering.unit import Report, Unit
from ..model.blueprint import Blueprint
from ..model.calls import Call
from ..model.declarations import Variable
from ..model.listening import patterns_in
from ..model.outline import descendants
from ..runtime.tooling import GOLDEN_GAMMA
from .nodes import NODES, may_be_parked
from .terms import CrowdTerms


def type_of(variable: Variable) -> str | None:
    """Return the type of the array for an input or a blackboard entry, if a crowd can have one."""
    if getattr(variable, "default", True) is None or None in variable.values:
        return None
    if variable._known_type is Type.STR:
        return type_with(len(variable.values).bit_length()) if variable.values else None
    return {Type.FLOAT: FLOAT, Type.INT: LONG, Type.BOOL: BOOL}.get(variable._known_type)


@dataclass
class ColumnMark:
    column: Column

    def set(self) -> None:
        self.column.set(True)

    def clear(self) -> None:
        self.column.set(False)

    def holds(self) -> Value:
        return self.column.get()


class CrowdUnit(Unit):
    has_callbacks = False
    word_bits = 64
    nodes = NODES

    def __init__(self, blueprint: Blueprint, lanes: int) -> None:
        super().__init__(blueprint, Code(lanes), Record("member"))
        self.variables = {
            name: self.column(f"variable {name}", type)
            for name, variable in self.declared.items()
            if (type := type_of(variable))
        }
        self.now = self.column("now", FLOAT)
        self.phase = self.column("phase", FLOAT)
        """Added to the crowd's tick number, this gives the member's own plus its offset."""
        self.rng = self.column("chance", LONG)
        """The state of each member's generator. Saves know its column by that other name."""
        self.calls = [each for each in blueprint.by_id.values() if isinstance(each, Call)]
        self.action_numbers = {call.id: number for number, call in enumerate(self.calls)}
        self.running, self.started, self.stopped, self.parked = (
            self.flags(name, len(self.calls)) for name in ("running", "started", "stopped", "parked")
        )
        self.patterns = patterns_in(blueprint.by_id.values())
        self.reports: dict[Report, int] = {}
        self.cleared_each_tick += [*self.started.words, *self.stopped.words, *self.parked.words]
        self.cleared_each_message: list[Column] = []
        self.kept_for_finish: list[Column] = []

    def actions_in(self, *definitions: Any) -> list[int]:
        inside = (each for definition in definitions for each in descendants(definition))
        return [self.action_numbers[each.id] for each in inside if isinstance(each, Call)]

    def stop_quietly(self, definitions: Iterable[Any]) -> None:
        self.running.move(self.actions_in(*definitions), self.stopped)

    def terms(self, scope: Scope, facts: Facts | None = None) -> CrowdTerms:
        return CrowdTerms(self, scope, facts or {})

    def report(self, report: Report, about: Any = None) -> None:
        self.code.perform(None, "report", detail=self.reports.setdefault(report, len(self.reports)))

    def tick_column(self, node: Node, name: str, type: FormType) -> Column:
        if not (node.listens and may_be_parked(node.site)):
            return node.scratch(name, type)
        # It may take a message in the tick, and have its update only when the game finishes an action.
        self.kept_for_finish.append(column := self.column(f"{node.definition.id} {name}", type))
        return column

    def tick_mark(self, node: Node, name: str, *, counts_ahead: bool = False) -> ColumnMark:
        return ColumnMark(self.tick_column(node, name, BOOL))

    def delivery_mark(self, node: Node, name: str) -> ColumnMark:
        self.cleared_each_message.append(column := node.scratch(name))
        return ColumnMark(column)

    def _draw(self) -> Value:
        """SplitMix64, as in `runtime/core/rng.py`."""
        state = self.rng.get() + GOLDEN_GAMMA
        self.rng.set(state)
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9
        state = (state ^ state >> 27) * 0x94D049BB133111EB
        return state ^ state >> 31

    def random(self) -> Value:
        return (self._draw() >> 11).to(FLOAT) * 2.0**-53

    def randrange(self, count: Value) -> Value:
        """The top 64 bits of a 128-bit product, worked out in halves, since vectors have no such product."""
        drawn, wide = self._draw(), count.to(LONG)
        return ((drawn >> 32) * wide + ((drawn & 0xFFFFFFFF) * wide >> 32) >> 32).to(count.type)
