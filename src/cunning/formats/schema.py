"""The JSON Schema of an asset, made from the model's declared fields and the game's signatures."""

import dataclasses
from collections.abc import Callable, Mapping

from ..model import Behavior, Consideration, Entry, Input, State, Transition
from ..model.declarations import Rule
from ..model.definition import Rate, fields_of
from ..model.shapes import Child, Many, Part
from ..model.utility import Within
from ..runtime import Message
from .documents import ASSET_FORMAT
from .loading import BUILT_IN_NODES
from .schema_forms import Json, control_of, signature_of
from .schema_help import description_of
from .schema_shapes import Shapes
from .schema_values import NAME, NOTHING, TYPE_NAMES, any_of

_TOP_KEYS: dict[str, Json] = {
    "cunning": {"description": "The version of the format.", "const": ASSET_FORMAT},
    "name": {"description": "The archetype's name; by default the file's."} | any_of(NAME, NOTHING),
    "extends": {"description": "The asset that this one is a variant of.", "type": ["string", "null"]},
    "include": {
        "description": "Files whose `define`, `inputs` and `blackboard` this one gets.",
        "type": ["string", "array", "null"],
        "items": {"type": "string"},
    },
    "inputs": {"description": "What a brain reads from its agent, by name."},
    "blackboard": {"description": "Each brain's own settings and notes, by name."},
    "define": {"description": "Nodes, states, behaviors, considerations and curves to `use`, by name."},
    "root": {"description": "The node that the character runs."},
    "rules": {"description": "Promises about the character, for `cunning check`. They change no decision."},
}

_TOP_CONTROLS: dict[str, Json] = {
    "name": {"is": "name", "of": None},
    "extends": {"is": "name", "of": None},
    "include": {"is": "list", "item": {"is": "name", "of": None}},
    "inputs": {"is": "named", "of": Input.__name__},
    "blackboard": {"is": "named", "of": Entry.__name__},
    "root": control_of(Child()),
    "rules": control_of(Many(Part(Rule))),
}


def asset_schema(actions: Mapping[str, object], functions: Mapping[str, Callable[..., object]]) -> Json:
    """Return the schema, in draft 7. With no actions, any unknown word may be one, with any arguments."""
    kinds = BUILT_IN_NODES | dict(actions)
    known_functions = list(functions) if actions or functions else None
    whole, partial = (
        Shapes(kinds, known_functions, is_open=not actions, partial=flag) for flag in (False, True)
    )
    variant, asset = _parts(partial), _parts(whole)
    define = any_of(partial.by_name(_definition(partial)), NOTHING)
    properties = {
        word: schema | ({"x-form": _TOP_CONTROLS[word]} if word in _TOP_CONTROLS else {})
        for word, schema in _TOP_KEYS.items()
    }
    properties["define"] |= define
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "description": "A kind of character, for cunning.",
        "type": "object",
        "properties": properties,
        "additionalProperties": False,
        "if": {"required": ["extends"]},
        "then": {"properties": variant},
        "else": {"properties": asset},
        "definitions": whole.definitions | partial.definitions,
        "x-form": {
            "shown": ["name", "root", "inputs", "blackboard", "rules"],
            "positional": [],
            "required": [],
            "actions": list(actions),
            "message": [field.name for field in dataclasses.fields(Message) if field.name[0] != "_"],
            "functions": {
                name: {"signature": signature_of(name, function), "description": description_of(function)}
                for name, function in functions.items()
            },
        },
    }


def _parts(shapes: Shapes) -> Json:
    parts = {
        "inputs": shapes.by_name(any_of({"enum": list(TYPE_NAMES)}, shapes.mapping(Input), NOTHING)),
        "blackboard": shapes.by_name({"if": _is_declaration(), "then": shapes.mapping(Entry)}),
        "root": shapes.of(Child()),
        "rules": shapes.of(Many(Part(Rule))),
    }
    return {
        word: {"description": _TOP_KEYS[word]["description"]} | shapes.or_partial(any_of(schema, NOTHING))
        for word, schema in parts.items()
    }


def _is_declaration() -> Json:
    """As `is_declaration` does, take the letters of "default" in any order for an attempt at that key."""
    letters = "".join(f"(?=.*[{letter}{letter.upper()}])" for letter in "default")
    has_default = {"not": {"propertyNames": {"not": {"pattern": f"^{letters}.{{7}}$"}}}}
    return {"type": "object", "anyOf": [{"propertyNames": {"enum": list(fields_of(Entry))}}, has_default]}


def _definition(shapes: Shapes) -> Json:
    """Only its `use` says what a definition is, so it may be anything that can be used."""
    considered = fields_of(Consideration)["curve"].shape
    parts = (State, Behavior, Consideration, Transition, Rule, Rate, Within)
    return any_of(*map(shapes.mapping, parts), shapes.of(Child()), shapes.of(considered), NAME, NOTHING)
