"""Writes a checked archetype as an asset's plain data, with the game's code known by name alone.

Reading it back gives the same ids, so a tool can work on an archetype without the game.
"""

import contextlib
import enum
from collections.abc import Iterator, Mapping
from typing import Any

from ..expressions import Apply, Const, Invoke, Term, missing_function, text_of, walk
from .blueprint import Blueprint, Unchecked, check
from .calls import Call, Callee
from .curves import CURVES
from .declarations import Variable
from .definition import Checked, Definition, Field, Node, assign, fields_of, word_of
from .faults import Place
from .machine import Transition
from .outline import arguments_of
from .shapes import Assignments, Child, Expression, Many, Named, OneOf, Part, Shape, Value
from .utility import Consideration, Utility

UNDESCRIBED = Value(optional=True)
"""An argument of a rebuilt action, whose type a description does not keep."""
_ARGUMENT_SHAPES: dict[str, Shape] = {
    "node": Child(),
    "nodes": Many(Child()),
    "consideration": Part(Consideration),
    "considerations": Many(Part(Consideration)),
    "value": UNDESCRIBED,
}

_LARGEST_INT = 2**1000
"""Python refuses to write a number of thousands of digits."""


def describe(blueprint: Blueprint, built_in: Mapping[str, object]) -> dict[str, Any]:
    """Return the `asset`, the `functions` it calls, the arguments of its `actions`, and its `places`."""
    writer = _Writer(built_in)
    asset = {
        "cunning": 1,
        "name": blueprint.name,
        "inputs": {name: writer.variable(declared) for name, declared in blueprint.inputs.items()},
        "blackboard": {name: writer.variable(entry) for name, entry in blueprint.blackboard.items()},
        "root": writer.write(Child(), blueprint.root),
    }
    places: dict[str, dict[str, list[int | None]]] = {}
    for key, part in _parts(blueprint):
        if (place := part._place).line:
            places.setdefault(place.file, {})[key] = [place.line, place.column]
        if isinstance(part, Utility) and (place := part._place_of("margin")).line:
            places.setdefault(place.file, {})[f"{key} margin"] = [place.line, place.column]
    functions = sorted(writer.functions)
    return {"asset": asset, "actions": writer.actions, "functions": functions, "places": places}


def rebuild(description: Mapping[str, Any], built_in: Mapping[str, object]) -> Blueprint:
    """Check a description again, with stubs for the game's code."""
    stubs = {}
    for word, arguments in description["actions"].items():
        callee = stubs[word] = Callee(word, None)
        fields = {name: Field(name, _ARGUMENT_SHAPES[shape], False) for name, shape in arguments.items()}
        vars(callee).update(fields=fields, takes_any=False)
    functions = {name: missing_function(name) for name in description["functions"]}
    asset, name, kinds = description["asset"], description["asset"]["name"], {**built_in, **stubs}
    blueprint = check(Unchecked(name, asset, Place(name), functions, kinds=kinds, stand_ins=True))
    files = description.get("places", {})
    places = {key: Place(file, *spot) for file, spots in files.items() for key, spot in spots.items()}
    for key, part in _parts(blueprint):
        if key in places:
            margin = places.get(f"{key} margin", places[key])
            assign(part, _place=places[key], _field_places={"margin": margin})
    return blueprint


def _parts(blueprint: Blueprint) -> Iterator[tuple[str, Definition]]:
    """Yield all that has an id, with its transitions and considerations, by keys that a copy shares."""
    for id, definition in blueprint.by_id.items():
        yield id, definition
        for word, value in arguments_of(definition).items():
            for index, item in enumerate(value if isinstance(value, tuple) else ()):
                if isinstance(item, Transition | Consideration):
                    yield f"{id} {word}.{index}", item


class _Writer:
    def __init__(self, built_in: Mapping[str, object]) -> None:
        self.reserved = {word for word, kind in built_in.items() if not hasattr(kind, "_described")}
        self.actions: dict[str, dict[str, str]] = {}
        self.functions: set[str] = set()
        self._words: dict[tuple[str, int], str] = {}

    def write(self, shape: Shape, value: Any) -> Any:
        match shape:
            case Many():
                return [self.write(shape.item, item) for item in value]
            case Named():
                return {item.name: self.fields(item, without="name") for item in value}
            case Assignments():
                return {key: self.value(item) for key, item in value.items()}
            case Expression() if isinstance(value, Checked):
                return self.expression(value.term)
            case OneOf() if callable(value):
                name = getattr(value, "__name__", "function")
                return f"{name}()" if name in CURVES else name
            case OneOf():
                return {word_of(type(value)): self.fields(value)}
        if isinstance(value, Call):
            return self.call(value)
        if isinstance(value, Node):
            fields = self.fields(value)
            name = {"name": fields.pop("name")} if "name" in fields else {}
            return {word_of(type(value)): fields.get("values", fields), **name}
        if isinstance(value, Definition):
            return self.fields(value)
        return self.value(value) if isinstance(shape, Value) else _plain(value)

    def fields(self, definition: Definition, without: str = "") -> dict[str, Any]:
        fields, values = fields_of(type(definition)), arguments_of(definition)
        given = (word for word in values if word != without and values[word] is not fields[word].default)
        return {word: self.write(fields[word].shape, values[word]) for word in given}

    def variable(self, variable: Variable) -> dict[str, Any]:
        fields = self.fields(variable, without="type")
        if not all(isinstance(value, int | float | str | None) for value in variable.values):
            del fields["values"]
        return {**fields, "type": variable._known_type.value}

    def call(self, call: Call) -> dict[str, Any]:
        word = self.word_for(call)
        arguments = {}
        for name, value in call.arguments.items():
            shape = call.callee.fields[name].shape if name in call.callee.fields else Value()
            tag = next((tag for tag, known in _ARGUMENT_SHAPES.items() if known == shape), "value")
            self.actions[word][name] = tag
            arguments[name] = self.write(_ARGUMENT_SHAPES[tag], value)
        return {word: arguments or None} | ({"name": call.name} if call.name else {})

    def word_for(self, call: Call) -> str:
        """Python may use two actions of one name, or one that is named like a built-in node."""
        key = (call.word, id(call.callee.code))
        if key not in self._words:
            word = call.word
            while word in self.actions or word in self.reserved or word in ("name", "use"):
                word += "_"
            self._words[key], self.actions[word] = word, {}
        return self._words[key]

    def value(self, value: Any) -> Any:
        if not isinstance(value, Checked):
            plain = _plain(value)
            return f"={plain!r}" if isinstance(plain, str) and plain.startswith("=") else plain
        return self.term(value.term)

    def term(self, term: Term) -> Any:
        if isinstance(term, Const):
            return self.value(term.value)
        if isinstance(term, Apply) and term.operation == "dict":
            halves = [self.term(operand) for operand in term.operands]
            return dict(zip(map(str, halves[::2]), halves[1::2], strict=True))
        if isinstance(term, Apply) and term.operation in ("list", "tuple"):
            return [self.term(operand) for operand in term.operands]
        return f"={self.expression(term)}"

    def expression(self, term: Term) -> str:
        self.functions.update(part.name for part in walk(term) if isinstance(part, Invoke))
        return text_of(term)


def _plain(value: Any, depth: int = 8) -> Any:
    # A default may be any object, and whatever it does when looked at must not stop a recording.
    with contextlib.suppress(Exception):
        if isinstance(value, enum.Enum):
            return value.name
        if value is None or isinstance(value, bool | float | str):
            return value
        if isinstance(value, int):
            return max(-_LARGEST_INT, min(value, _LARGEST_INT))
        if depth and isinstance(value, list | tuple):
            return [_plain(item, depth - 1) for item in value[:100]]
        if depth and isinstance(value, dict):
            return {str(key): _plain(item, depth - 1) for key, item in list(value.items())[:100]}
        if depth and getattr(value, "shape", None) == ():
            return _plain(value.item(), depth - 1)
    return f"<{type(value).__name__}>"
