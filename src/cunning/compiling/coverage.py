"""Refuses, by node and line, whatever compiled code could not do exactly as a brain does."""

import functools
from collections.abc import Iterator
from typing import Any

from .. import model
from ..expressions import Apply, Const, Term
from ..lowering.coverage import Coverage, field_values, parts_of
from ..lowering.form import ANY, BOOL, FLOAT, LIST, TEXT
from ..lowering.node import Scope
from ..lowering.terms import NotCoveredError
from ..model.calls import Call
from ..model.definition import Checked, Definition, term_of
from ..model.faults import Faults
from ..model.leaves import Outgoing
from ..model.outline import descendants
from ..rules.transitions import matches
from .inference import MESSAGE_DATA, Use, Written, built_in_action, mapping_in, written_in
from .unit import CompiledUnit

_WANTED = {Use.NUMBER: FLOAT, Use.TEXT: TEXT, Use.LIST: LIST, Use.TRUTH: BOOL}


class CompiledCoverage(Coverage):
    """It writes each expression once, into a unit that is then thrown away."""

    def __init__(self, unit: CompiledUnit, faults: Faults) -> None:
        super().__init__("compiled code", unit.nodes, faults)
        self.unit = unit
        unit.code.try_out(unit.record)
        self.terms = unit.terms(Scope(unit.blueprint.root, unit.column("began", FLOAT)))
        self.mappings = {
            each.name: each
            for blueprint in unit.cast.types.written
            for each in blueprint.by_id.values()
            if isinstance(each, Outgoing | model.Raise) and mapping_in(term_of(each.data)) is not None
        }
        """The nodes that send a mapping, by the name of the message."""

    def check_all(self) -> None:
        blueprint = self.unit.blueprint
        for definition in blueprint.by_id.values():
            self.check(definition)
        self.owner = blueprint.root
        for name, entry in blueprint.blackboard.items():
            self.try_writing(entry, "default", self.terms.typed, Const(entry.default), self.unit.types[name])
        for chart in blueprint.charts.values():
            for transition in (each for vertex in chart.vertices for each in (*vertex.own, *vertex.given)):
                self.check_whole_data(transition)

    def check_expressions(self, definition: Any) -> None:
        for each in written_in(definition):
            field = "values" if isinstance(each.part, model.Set) else each.field
            self.try_writing(each.part, field, functools.partial(self.write, each))
        for part in (each for each in parts_of(definition) if not isinstance(each, Call | model.Set)):
            for field, value in field_values(part):
                if isinstance(value, str):
                    self.try_writing(part, field, self.terms.constant, value)

    def write(self, written: Written) -> None:
        part, term, terms, types = written.part, written.term, self.terms, self.unit.cast.types
        if isinstance(part, model.Set):
            terms.store(written.field, part.values[written.field])
        elif isinstance(part, Call) and not built_in_action(part):
            terms.typed(term, types.actions[part.word].arguments[written.field])
        elif written.field == "data" and (mapping := mapping_in(term)) is not None:
            for key, value in mapping.items():
                if types.of(self.unit.blueprint, value) == LIST:
                    raise NotCoveredError(
                        f'send the list "{key}", whose memory is the game\'s; make it an input'
                    )
                terms.typed(value, types.payload[key])
        elif written.use is Use.LIST:
            list(terms.each_item(term))
        else:
            terms.typed(term, _WANTED.get(written.use, ANY))

    def uncovered_settings(self, part: Any) -> Iterator[tuple[str, str]]:
        yield from super().uncovered_settings(part)
        into = (
            part.arguments.get("into")
            if isinstance(part, Call) and built_in_action(part)
            else getattr(part, "into", None)
        )
        if self.unit.types.get(str(into)) == LIST:
            yield "into", f'set the list "{into}", whose memory is the game\'s'
        if isinstance(part, model.WaitFor) and into and (sender := self.sender_of([part.name])):
            yield (
                "into",
                f"keep the mapping that {sender} sends; take it by a transition, and set its keys one by one",
            )
        if isinstance(part, Call) and built_in_action(part):
            if isinstance(part.arguments.get("shape"), Checked):
                yield "shape", "choose a shape by an expression"
        elif isinstance(part, Call):
            for name, value in part.arguments.items():
                if any(
                    isinstance(each, Definition) for each in (value if isinstance(value, tuple) else [value])
                ):
                    yield name, f'give the game\'s action the definitions in "{name}"'

    def sender_of(self, patterns: Any) -> str | None:
        senders = (each for name, each in self.mappings.items() if any(matches(p, name) for p in patterns))
        return next((f"{each._place.file}:{each._place.line}" for each in senders), None)

    def check_whole_data(self, transition: Any) -> None:
        if (sender := self.sender_of(transition.definition.on)) is None:
            return
        self.owner = transition.source.definition
        nodes = (each for step in transition.definition.do for each in descendants(step))
        for written in (*written_in(transition.definition), *(w for each in nodes for w in written_in(each))):
            if _reads_whole_data(written.term):
                what = f"use the whole of the mapping that {sender} sends; read its keys one by one"
                self.refuse(
                    written.part, "values" if isinstance(written.part, model.Set) else written.field, what
                )


def _reads_whole_data(term: Term) -> bool:
    if isinstance(term, Apply) and term.operation == "." and term.operands[0] == MESSAGE_DATA:
        return False
    return term == MESSAGE_DATA or any(map(_reads_whole_data, getattr(term, "operands", ())))
