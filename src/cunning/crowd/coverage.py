"""Refuses, by node and line, whatever a crowd could not do exactly as a brain does."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .. import model
from ..expressions import Read, walk
from ..lowering.coverage import Coverage, field_values, parts_of
from ..lowering.form import FLOAT
from ..lowering.node import Node, Scope
from ..lowering.terms import draws
from ..model.blueprint import Blueprint
from ..model.calls import Call
from ..model.definition import Checked
from ..model.faults import Faults
from ..model.outline import children_of, descendants, kind_of
from ..rules.done import done_events
from ..rules.transitions import listens_for
from .kernel import Kernel
from .nodes import NODES, ParkingSequence, has_action
from .unit import CrowdUnit


def check_coverage(blueprint: Blueprint) -> None:
    """Raise one `DefinitionError` with everything that is not covered."""
    checker = _Checker(blueprint)
    for definition in blueprint.by_id.values():
        checker.check(definition)
    checker.faults.raise_any()
    checker.check_parking(Kernel(blueprint, 1).root)
    checker.faults.raise_any()


class _Checker(Coverage):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__("a crowd", NODES, Faults())
        unit = CrowdUnit(blueprint, 1)
        unit.code.try_out(unit.record)
        self.terms = unit.terms(Scope(blueprint.root, unit.column("began", FLOAT)))

    def check_expressions(self, definition: Any) -> None:
        for part in _parts_of(definition):
            self.check_fields(part)

    def check_fields(self, part: Any) -> None:
        if isinstance(part, model.Set):
            for key, value in part.values.items():
                self.try_writing(part, "values", self.terms.store, key, value)
            return
        for name, value in _field_values(part):
            if isinstance(value, Checked) and name not in ("for_each", "request"):
                is_guard = name in ("when", "uninterruptible")
                write = self.terms.write if isinstance(part, Call) else self.terms.number
                self.try_writing(part, name, self.terms.truth if is_guard else write, value.term)
            is_step = name in ("enter", "exit") or (name == "do" and isinstance(part, model.Transition))
            if (is_step or isinstance(part, model.If)) and type(value) in NODES:
                self.check_step(value)

    def check_step(self, step: Any) -> None:
        if type(step) is model.Sequence:
            for each in step.do:
                self.check_step(each)
        elif type(step) in NODES and not isinstance(step, Call | model.Set | model.If):
            self.refuse(step, None, f'run "{kind_of(step)}" as a step, but only actions, "set" and "if"')

    def uncovered_settings(self, part: Any) -> Iterator[tuple[str, str]]:
        if isinstance(self.owner, Call):
            return
        yield from super().uncovered_settings(part)
        if isinstance(part, model.State) and part.do and (shared := _shared_by(part)):
            what = f'share {" or ".join(shared)} between what follows an action in a layer\'s "do"'
            yield "do", f'{what} and the "do" of a state inside; move one of them to "enter" or a transition'
        if isinstance(part, model.Machine) and _listens_for_done_events(part):
            yield "states", 'raise "done.state" events; use "done" on the layer\'s transition instead'
        if isinstance(part, model.Sequence) and part.resume:
            yield "resume", 'use "resume"; note the step in the blackboard instead'
        if isinstance(part, model.WaitFor):
            for field in ("request", "into"):
                if getattr(part, field) is not None:
                    yield field, f'use "{field}", since its messages have only a name'
        if isinstance(part, model.Behavior) and part.keep_target:
            yield "keep_target", 'use "keep_target"'
        if isinstance(part, model.Behavior) and part.for_each is not None:
            yield "for_each", 'use "for_each"; put the best target\'s numbers in inputs instead'

    def check_parking(self, node: Node) -> None:
        if isinstance(node, ParkingSequence) and node.parks:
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


def _parts_of(definition: Any) -> Iterable[Any]:
    return [definition] if isinstance(definition, Call) else parts_of(definition)


def _field_values(definition: Any) -> Iterable[tuple[str, Any]]:
    """Of an action's arguments, only those that draw random numbers concern a crowd."""
    pairs = field_values(definition)
    if isinstance(definition, Call):
        return [(name, each) for name, each in pairs if isinstance(each, Checked) and draws(each.term)]
    return pairs


def _shared_by(layer: Any) -> list[str]:
    """Name what the layer's `do` uses after an action and an inner one uses too, if either changes it.

    A brain goes on from a layer's action before it updates the states inside. A crowd learns that the action
    has ended only after the tick, so it gives the same result only if neither side disturbs the other.
    """
    if not has_action(layer.do):
        return []
    used, changed = _effects(_after_start(layer.do, lambda node: not has_action(node)))
    inner = (_after_start(do, _is_over_at_start) for do in _activities_inside(layer))
    inner_used, inner_changed = _effects(each for later in inner for each in later)
    return sorted(changed & (inner_used | inner_changed) | used & inner_changed)


def _is_over_at_start(node: Any) -> bool:
    return isinstance(node, model.Set | model.If)


def _activities_inside(layer: Any) -> Iterator[Any]:
    for state in layer.states:
        if state.do is not None:
            yield state.do
        yield from _activities_inside(state)


def _after_start(node: Any, is_passed: Callable[[Any], bool]) -> Iterator[Any]:
    """Yield what may still take effect once a node has started and gone past the children that are passed."""
    if isinstance(node, model.Timeout | model.Invert | model.Random):
        for _, child in children_of(node):
            yield from _after_start(child, is_passed)
    elif type(node) in (model.Sequence, model.Selector):
        first = next((at for at, child in enumerate(node.do) if not is_passed(child)), len(node.do))
        for at, child in enumerate(node.do[first:]):
            yield from descendants(child) if at else _after_start(child, is_passed)
    elif not (isinstance(node, Call | model.Wait) or _is_over_at_start(node)):
        yield from descendants(node)


def _effects(definitions: Iterable[Any]) -> tuple[set[str], set[str]]:
    """Return what they read and what they change: names in quotes, and random numbers."""
    used, changed = set[str](), set[str]()
    for definition in definitions:
        values = [value for part in _parts_of(definition) for _, value in _field_values(part)]
        terms = [value.term for value in values if isinstance(value, Checked)]
        used.update(f'"{each.name}"' for term in terms for each in walk(term) if isinstance(each, Read))
        if isinstance(definition, model.Set):
            changed.update(f'"{key}"' for key in definition.values)
        picks_at_random = (
            isinstance(definition, model.Random) or getattr(definition, "pick", "best") != "best"
        )
        if picks_at_random or any(map(draws, terms)):
            changed.add("random numbers")
    return used, changed
