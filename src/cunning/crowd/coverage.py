"""Refuses, by node and line, whatever a crowd could not do exactly as a brain does."""

from collections.abc import Callable, Iterator
from typing import Any

from .. import model
from ..model.blueprint import Blueprint
from ..model.calls import Call
from ..model.definition import Checked, Definition
from ..model.faults import Faults
from ..model.outline import children_of, kind_of
from ..rules.done import done_events
from ..rules.transitions import listens_for
from .interference import shared_by
from .llvm.values import FLOAT
from .lowering.kernel import NODES, Kernel
from .lowering.leaves import assigned
from .lowering.node import Node
from .lowering.reactive import ReactiveSequence
from .lowering.results import NotCoveredError
from .lowering.terms import Terms
from .lowering.unit import Unit
from .parts import field_values, parts_of

MOST_REFIRES = 15
LONGEST_NO_REPEAT = 32


def check_coverage(blueprint: Blueprint) -> None:
    """Raise one `DefinitionError` with everything that is not covered."""
    checker = _Checker(blueprint)
    for definition in blueprint.by_id.values():
        checker.check(definition)
    checker.faults.raise_any()
    checker.check_parking(Kernel(blueprint, 1).root)
    checker.faults.raise_any()


class _Checker:
    def __init__(self, blueprint: Blueprint) -> None:
        self.faults = Faults()
        unit = Unit(blueprint, 1)
        self.terms = Terms(unit, unit.code.column("began", FLOAT))
        self.owner: Any = blueprint.root

    def refuse(self, part: Definition, field: str | None, what: str) -> None:
        self.faults.add(part._place_of(field), f"{self.owner.id}: a crowd cannot {what}")

    def check(self, definition: Any) -> None:
        self.owner = definition
        if isinstance(definition, model.History):
            self.refuse(definition, None, 'use named histories; give the layer "history" instead')
        elif isinstance(definition, model.Node) and type(definition) not in NODES:
            self.refuse(definition, None, f'run "{kind_of(definition)}"')
        elif isinstance(definition, Call) and any(children_of(definition)):
            self.refuse(definition, None, f'run "{kind_of(definition)}", an action that takes nodes')
        else:
            for part in parts_of(definition):
                self.check_fields(part)
                for field, what in self.uncovered_settings(part):
                    self.refuse(part, field, what)

    def check_fields(self, part: Any) -> None:
        if isinstance(part, model.Set):
            for key, value in part.values.items():
                self.try_writing(part, "values", assigned, self.terms, key, value)
            return
        for name, value in field_values(part):
            if isinstance(value, Checked) and name != "for_each":
                is_guard = name in ("when", "uninterruptible")
                write = self.terms.write if isinstance(part, Call) else self.terms.number
                self.try_writing(part, name, self.terms.truth if is_guard else write, value.term)
            is_step = name in ("enter", "exit") or (name == "do" and isinstance(part, model.Transition))
            if is_step and type(value) in NODES and not isinstance(value, Call | model.Set):
                self.refuse(value, None, f'run "{kind_of(value)}" as a step, but only actions and "set"')

    def try_writing(self, part: Definition, field: str, write: Callable[..., object], *what: object) -> None:
        try:
            write(*what)
        except NotCoveredError as error:
            self.refuse(part, field, str(error))

    def uncovered_settings(self, part: Any) -> Iterator[tuple[str, str]]:
        if isinstance(part, model.Machine | model.State) and part.parallel:
            yield "parallel", "run parallel states"
        if isinstance(part, model.State) and part.do and (shared := shared_by(part)):
            what = f'share {" or ".join(shared)} between what follows an action in a layer\'s "do"'
            yield "do", f'{what} and the "do" of a state inside; move one of them to "enter" or a transition'
        if isinstance(part, model.Machine):
            if part.refire > MOST_REFIRES:
                yield "refire", f"refire more than {MOST_REFIRES} times"
            if _listens_for_done_events(part):
                yield "states", 'raise "done.state" events; use "done" on the layer\'s transition instead'
        if isinstance(part, model.Behavior):
            if part.for_each is not None:
                yield "for_each", 'use "for_each"; put the best target\'s numbers in inputs instead'
            if part.no_repeat > LONGEST_NO_REPEAT:
                yield "no_repeat", f"remember more than {LONGEST_NO_REPEAT} choices"
        if isinstance(part, model.Consideration):
            if part.normalize is not None:
                yield "normalize", "call a Python function to normalize"
            if part.curve is not None and not isinstance(part.curve, Definition):
                yield "curve", "call a Python function as a curve"

    def check_parking(self, node: Node) -> None:
        if isinstance(node, ReactiveSequence) and node.parks:
            self.owner = node.definition
            for later in node.children[node.parks[0] :]:
                if not later.can_resume:
                    what = 'put "exit", "$previous" or a cooldown that is an expression after an action'
                    self.refuse(later.definition, None, f"{what} in a reactive_sequence")
        for child in node.children:
            self.check_parking(child)


def _listens_for_done_events(machine: Any) -> bool:
    states = [each for each in machine._chart.vertices[1:] if not each.is_history]
    events = [name for state in states if state.definition.final for name in done_events(state, ())]
    transitions = [each for layer in machine._chart.vertices for each in (*layer.own, *layer.given)]
    return any(listens_for(transition, name) for transition in transitions for name in events)
