"""Refuses, by node and line, whatever some kind of code could not do exactly as a brain does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterator
from typing import Any

from .. import model
from ..model.calls import Call
from ..model.definition import Definition, Identified, fields_of
from ..model.faults import Faults
from ..model.outline import children_of, kind_of
from .terms import NotCoveredError

MOST_REFIRES = 15
LONGEST_NO_REPEAT = 32


class Coverage(ABC):
    def __init__(self, subject: str, nodes: Container[type], faults: Faults) -> None:
        self.subject, self.nodes, self.faults = subject, nodes, faults
        self.owner: Any = None

    def refuse(self, part: Definition, field: str | None, what: str) -> None:
        self.faults.add(part._place_of(field), f"{self.owner.id}: {self.subject} cannot {what}")

    def check(self, definition: Any) -> None:
        self.owner = definition
        if isinstance(definition, model.History):
            self.refuse(definition, None, 'use named histories; give the layer "history" instead')
        elif isinstance(definition, model.Node) and type(definition) not in self.nodes:
            self.refuse(definition, None, f'run "{kind_of(definition)}"')
        elif isinstance(definition, Call) and any(children_of(definition)):
            self.refuse(definition, None, f'run "{kind_of(definition)}", an action that takes nodes')
        else:
            self.check_expressions(definition)
            for part in parts_of(definition):
                for field, what in self.uncovered_settings(part):
                    self.refuse(part, field, what)

    @abstractmethod
    def check_expressions(self, definition: Any) -> None: ...

    def try_writing(self, part: Definition, field: str, write: Callable[..., object], *what: object) -> None:
        try:
            write(*what)
        except NotCoveredError as error:
            self.refuse(part, field, str(error))

    def uncovered_settings(self, part: Any) -> Iterator[tuple[str, str]]:
        if isinstance(part, model.Machine | model.State) and part.parallel:
            yield "parallel", "run parallel states"
        if isinstance(part, model.Machine) and part.refire > MOST_REFIRES:
            yield "refire", f"refire more than {MOST_REFIRES} times"
        if getattr(part, "no_repeat", 0) > LONGEST_NO_REPEAT:
            yield "no_repeat", f"remember more than {LONGEST_NO_REPEAT} choices"
        if isinstance(part, model.Consideration):
            if part.normalize is not None:
                yield "normalize", "call a Python function to normalize"
            if part.curve is not None and not isinstance(part.curve, Definition):
                yield "curve", "call a Python function as a curve"


def parts_of(definition: Any) -> Iterator[Any]:
    """Yield a definition, and its transitions, considerations and the like, but no node inside it."""
    yield definition
    for _, value in field_values(definition):
        if isinstance(value, Definition) and not isinstance(value, Identified):
            yield from parts_of(value)


def field_values(definition: Any) -> Iterator[tuple[str, Any]]:
    """Yield the name of each field or argument with its value, or with each of its values."""
    if isinstance(definition, Call):
        given = definition.arguments
    else:
        given = {each.name: getattr(definition, each.name) for each in fields_of(type(definition)).values()}
    for name, value in given.items():
        values = value.values() if isinstance(definition, model.Set) and name == "values" else (value,)
        yield from ((name, each) for each in (value if isinstance(value, tuple) else values))
