"""What an archetype reads of a message, so that the page sends one that it can use."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from ... import model
from ...expressions import Apply, Const, Read, Source, Term
from ...model.blueprint import Blueprint
from ...model.chart import ResolvedTransition
from ...model.definition import Checked, Definition
from ...model.outline import arguments_of
from ...rules import steps
from ...rules.transitions import Enabled, domain_of, listens_for, matches, transitions_of

Field: TypeAlias = tuple[str, ...]
"""The names after `message`, as in `("data", "damage")`."""

_MESSAGE = Read(Source.CONTEXT, "message")


def fields_read(blueprint: Blueprint, name: str) -> list[Field]:
    """Return what may be read of a message's data and sender, in any state."""
    fields: set[Field] = set()
    for transition in _transitions(blueprint):
        if listens_for(transition, name):
            active = {transition.source, *transition.source.ancestors()}
            step = steps.step(active, [Enabled(transition, domain_of(transition))])
            fields.update(_fields_in([arguments_of(transition.definition), *_done_in(step.operations)]))
    waits = (node for node in blueprint.by_id.values() if isinstance(node, model.WaitFor))
    if any(wait.into and matches(wait.name, name) for wait in waits):
        fields.add(("data",))
    outer = {field[:length] for field in fields for length in range(len(field))}
    return sorted(field for field in fields - outer if field and field[0] in ("data", "sender"))


def is_given(field: Field, message: Mapping[str, Any]) -> bool:
    """Only typed mappings are looked into. What a sender holds is the game's business."""
    value: Any = message
    for name in field[: 1 if field[0] == "sender" else None]:
        if not isinstance(value, Mapping) or name not in value:
            return False
        value = value[name]
    return True


def in_words(field: Field) -> str:
    return ".".join(("message", *field))


def _transitions(blueprint: Blueprint) -> Iterator[ResolvedTransition]:
    states = (vertex for chart in blueprint.charts.values() for vertex in chart.vertices)
    return (transition for state in states for transition in transitions_of(state))


def _done_in(operations: Iterable[steps.Operation]) -> Iterator[object]:
    """Yield the parts of a machine for which the message of a step is `message`."""
    for operation in operations:
        match operation:
            case steps.Exit(state):
                yield state.definition.exit
            case steps.Enter(state):
                yield {word: part for word, part in arguments_of(state.definition).items() if word != "exit"}
            case steps.Initial(choices):
                yield from _done_in(each for choice in choices for each in steps.entries(choice))


def _fields_in(value: object) -> Iterator[Field]:
    if isinstance(value, Checked):
        yield from _fields_of(value.term)
    elif isinstance(value, model.State) or (isinstance(value, model.Transition) and value.on):
        # These have messages of their own.
        return
    elif isinstance(value, Definition):
        yield from _fields_in(arguments_of(value))
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _fields_in(item)


def _fields_of(term: Term) -> Iterator[Field]:
    names: Field = ()
    while isinstance(term, Apply) and term.operation in (".", "[]"):
        owner, key = term.operands
        names = (key.value, *names) if isinstance(key, Const) and isinstance(key.value, str) else ()
        yield from _fields_of(key)
        term = owner
    if term == _MESSAGE:
        yield names
    elif not isinstance(term, Const | Read):
        for operand in term.operands:
            yield from _fields_of(operand)
