"""The parts of a definition that concern a crowd."""

from collections.abc import Iterator
from typing import Any

from .. import model
from ..model.calls import Call
from ..model.definition import Checked, Definition, Identified, fields_of
from .lowering.terms import draws


def parts_of(definition: Any) -> Iterator[Any]:
    """Yield a definition, and its transitions, considerations and the like, but no node inside it."""
    yield definition
    for _, value in field_values(definition):
        if isinstance(value, Definition) and not isinstance(value, Identified):
            yield from parts_of(value)


def field_values(definition: Any) -> Iterator[tuple[str, Any]]:
    """Yield the name of each field with its value, or with each of its values."""
    if isinstance(definition, Call):
        # Of an action's arguments, only those that draw random numbers concern a crowd.
        yield from (
            (k, v) for k, v in definition.arguments.items() if isinstance(v, Checked) and draws(v.term)
        )
        return
    for field in fields_of(type(definition)).values():
        value = getattr(definition, field.name)
        values = value.values() if isinstance(definition, model.Set) and field.name == "values" else (value,)
        yield from ((field.name, each) for each in (value if isinstance(value, tuple) else values))
