"""Finds the values that a user must set in the game's place, and a fitting control for each."""

import dataclasses
import math
from collections.abc import Iterable
from typing import Any

from ....decisions.considerations import range_of
from ....decisions.python_terms import recorded_as
from ....expressions import Apply, Compare, Const, Read, Source, Term, Type, text_of
from ....model import Consideration, Input
from ....model.blueprint import Blueprint
from ....model.calls import Call
from ....model.definition import Checked, Definition, Identified, fields_of, term_of
from ....model.outline import arguments_of
from ....model.shapes import Expression, Shape, Value
from ....recording.values import Copier
from .api import ValueControl
from .requests import is_finite

_LOGIC = ("and", "or", "not")
_ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**", "negate", "number", "abs", "min", "max", "clamp", "sqrt")


@dataclasses.dataclass
class Control:
    """Something that a decision asks the game, with what its uses tell about it."""

    name: str
    term: Term
    type: Type = Type.OBJECT
    thresholds: list[float] = dataclasses.field(default_factory=list)
    """The numbers that it is compared with."""
    bounds: list[float] = dataclasses.field(default_factory=list)
    """The ends of the considerations whose value it is."""
    words: list[Any] = dataclasses.field(default_factory=list)
    is_a_maximum: bool = False

    def as_json(self, blueprint: Blueprint, *, starts_high: bool = False) -> ValueControl:
        """A number starts mid-range and a flag true. With `starts_high`: at its maximum, and false."""
        entry = blueprint.blackboard.get(self.name)
        declared = blueprint.inputs.get(self.name) or entry
        kind = self.type if declared is None or declared._known_type is Type.OBJECT else declared._known_type
        marks = [*self.thresholds, *([entry.default] if entry and is_finite(entry.default) else [])]
        ends = [0, *self.bounds, *(2 * mark for mark in marks if is_finite(2 * mark))]
        values = list(declared.values if declared else ())
        if listed := list(filter(is_finite, values)):
            ends = listed
        low = declared.min if declared and is_finite(declared.min) else None
        high = declared.max if declared and is_finite(declared.max) else None
        if low is None:
            low = min(ends) if high is None or min(ends) < high else high - 1
        if high is None:
            high = max(ends) if max(ends) > low else low + (10 if kind is Type.INT or marks else 1)
        initial = high if starts_high or self.is_a_maximum else low / 2 + high / 2
        value: object = {
            Type.FLOAT: initial,
            Type.INT: math.floor(initial),
            Type.BOOL: not starts_high or declared is None,
            Type.STR: next(iter(self.words), ""),
            Type.LIST: [],
        }.get(kind, self.name)
        return {
            "name": self.name,
            "source": "blackboard" if entry else "input" if declared else "game",
            "type": kind.value,
            "min": low,
            "max": high,
            "values": values,
            "value": Copier().copy(entry.default if entry else values[0] if values else value),
        }


class Controls(dict[str, Control]):
    """By their text. With `deep`, also for the arguments of calls and the owners of members."""

    def __init__(self, *, deep: bool = False) -> None:
        self._deep = deep

    def add_fields(self, definition: Any, words: Iterable[str] | None = None) -> None:
        """Add a definition's own expressions, and not those of the nodes inside it."""
        arguments = arguments_of(definition)
        fields = definition.callee.fields if isinstance(definition, Call) else fields_of(type(definition))
        for word in arguments if words is None else words:
            self._add_value(arguments[word], _type_of(fields[word].shape) if word in fields else Type.OBJECT)
        if isinstance(definition, Consideration):
            if control := self._control_of(term_of(definition.value)):
                ends = range_of(definition, Input())
                control.bounds += filter(is_finite, ends)
            if control := self._control_of(term_of(definition.max)):
                control.is_a_maximum = True

    def _add_value(self, value: Any, wanted: Type) -> None:
        if isinstance(value, Checked):
            self._add(value.term, wanted)
        elif isinstance(value, tuple | dict):
            for item in value.values() if isinstance(value, dict) else value:
                self._add_value(item, Type.OBJECT)
        elif isinstance(value, Definition) and not isinstance(value, Identified):
            self.add_fields(value)

    def _add(self, term: Term, wanted: Type) -> None:
        if isinstance(term, Const):
            return
        if name := _name_of(term):
            control = self.setdefault(name, Control(name, term, term.type))
            control.type = wanted if control.type is Type.OBJECT else control.type
        if isinstance(term, Read) or (name and not self._deep):
            return
        constants = [each.value for each in term.operands if isinstance(each, Const)]
        for operand in term.operands:
            self._add(operand, _type_inside(term, constants))
            if isinstance(term, Compare) and (compared := self._control_of(operand)):
                compared.thresholds += filter(is_finite, constants)
                compared.words += [each for each in constants if isinstance(each, str)]

    def _control_of(self, term: Term) -> Control | None:
        while isinstance(term, Apply) and term.operation == "number":
            term = term.operands[0]
        return self.get(_name_of(term) or "")


def _type_of(shape: Shape) -> Type:
    if isinstance(shape, Expression) and shape.is_guard:
        return Type.BOOL
    return shape.type if isinstance(shape, Expression | Value) else Type.OBJECT


def _name_of(term: Term) -> str | None:
    if isinstance(term, Read):
        return None if term.source is Source.LOCAL else term.name
    if (
        isinstance(term, Compare)
        and _type_inside(term, [getattr(t, "value", None) for t in term.operands]).is_number
    ):
        return None
    return recorded_as(term) and text_of(term)


def _type_inside(term: Term, constants: list[Any]) -> Type:
    if isinstance(term, Compare):
        if any(isinstance(constant, str) for constant in constants):
            return Type.STR
        is_ordered = any(operator[0] in "<>" for operator in term.operators)
        return Type.FLOAT if is_ordered or any(map(is_finite, constants)) else Type.OBJECT
    operation = getattr(term, "operation", None)
    return Type.BOOL if operation in _LOGIC else Type.FLOAT if operation in _ARITHMETIC else Type.OBJECT
