"""The notes in a schema, under `x-form`, that tell the editor which control suits each field.

Validators ignore them. They are for the page that ships with this release, and are no stored format.
"""

import enum
import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from .. import model
from ..expressions import Type
from ..model import Input, State, Transition, shapes
from ..model.declarations import Rule
from ..model.definition import Field
from ..model.ignoring import CODES
from ..model.invitations import JointAction
from ..model.leaves import Outgoing
from ..model.shapes import Child, Many, Shape, Value

Json: TypeAlias = dict[str, Any]

_MOST_SHOWN = 4
"""How many fields a form shows at first, of a definition that is not listed below."""

_SHOWN: dict[Any, tuple[str, ...]] = {
    model.Machine: ("states", "initial", "any", "every"),
    State: ("do", "transitions", "enter", "exit", "uninterruptible", "final"),
    Transition: ("to", "when", "on", "after", "done", "priority"),
    model.Utility: ("behaviors", "combine", "pick", "every", "margin"),
    model.Behavior: ("do", "when", "weight", "considerations", "cooldown"),
    model.Claim: ("token", "capacity", "priority", "wait", "do"),
    model.Consideration: ("value", "min", "max", "role", "name", "curve"),
    Outgoing: ("name", "data", "delay"),
    model.Invite: ("name", "to", "timeout", "into", "do"),
    model.Accept: ("name", "sender", "into", "do"),
    Input: ("type", "min", "max"),
    model.Entry: ("default", "min", "max"),
    Rule: ("name", "from", "on", "when", "reaches", "never"),
}

_REFERENCES: dict[str, dict[type, tuple[str, ...]]] = {
    "state": {Transition: ("to",), model.History: ("to",), Rule: ("from", "reaches", "never")},
    "message": {
        Transition: ("on",),
        Rule: ("on",),
        model.Utility: ("reconsider_on",),
        **dict.fromkeys((Outgoing, JointAction, model.WaitFor, model.Cancel, model.Raise), ("name",)),
    },
}


def layout_of(owner: Any, fields: Mapping[str, Field]) -> Json:
    """Describe the form of a definition or an action. The page's forms/schema.ts explains the keys."""
    positional = [word for word, field in fields.items() if field.positional]
    layout = {
        "shown": _shown_first(owner, fields),
        "positional": positional,
        "required": [word for word, field in fields.items() if field.required],
    }
    if owner is model.Claim:
        return layout | {"required": ["do", "token"], "instead": {"token": "tokens"}}
    if owner is State:
        return layout | {"together": ["states", "initial", "any", "every"]}
    return layout | ({"first": positional[0]} if owner in (Input, model.Entry) else {})


def _shown_first(owner: Any, fields: Mapping[str, Field]) -> list[str]:
    """Return the fields that most authors need, in the order of a form. The rest are tucked away."""
    listed = next((_SHOWN[base] for base in getattr(owner, "__mro__", ()) if base in _SHOWN), None)
    if listed is not None:
        return list(listed)
    words = [
        word
        for word, field in fields.items()
        if (word != "name" or field.positional or field.required) and not is_ignore(field.shape, word)
    ]
    shown = [word for index, word in enumerate(words) if index < _MOST_SHOWN or fields[word].required]
    # Children take many rows, and would push a decorator's own numbers out of sight.
    return sorted(shown, key=lambda word: fields[word].shape in (Child(), Many(Child())))


def is_ignore(shape: Shape, word: str) -> bool:
    """Tell the field that silences the checker's findings from an action's argument of that name."""
    return word == "ignore" and isinstance(shape, shapes.Raw)


def is_three_way(owner: Any, word: str) -> bool:
    """Tell a flag whose `false` says more than leaving it out, so that it has no default and no checkbox."""
    return owner is Transition and word == "latch"


def control_of(shape: Shape, owner: Any = None, word: str = "") -> Json:
    """Describe the control for the field `word` of a definition or an action."""
    match shape:
        case Value():
            choices = [True, False] if is_three_way(owner, word) else choices_of(shape)
            return {"is": "value", "type": shape.type.value, "dynamic": shape.dynamic} | (
                {"choices": choices} if choices else {}
            )
        case shapes.Expression():
            return {"is": "expression", "flag": shape.keeps_booleans}
        case shapes.Name():
            return {"is": "name", "of": _referred_to(owner, word)}
        case shapes.Key():
            return {"is": "name", "of": "entry"}
        case shapes.Assignments():
            return {"is": "assignments"}
        case Child():
            return {"is": "node", "step": shape.is_step}
        case Many():
            return {"is": "list", "item": control_of(shape.item, owner, word)}
        case shapes.Part():
            return {"is": "part", "of": shape.definition.__name__, "words": list(shape.words)}
        case shapes.Named():
            return {"is": "named", "of": shape.definition().__name__}
        case shapes.OneOf():
            return {"is": "curve"} if shape.kinds else {"is": "name", "of": "function"}
    if is_ignore(shape, word):
        return {"is": "reasons", "codes": list(CODES)}
    return {"is": "value", "type": Type.OBJECT.value, "dynamic": False}


def _referred_to(owner: Any, word: str) -> str | None:
    bases = getattr(owner, "__mro__", ())
    return next(
        (noun for noun, words in _REFERENCES.items() if any(word in words.get(base, ()) for base in bases)),
        None,
    )


def choices_of(shape: Value) -> list[Any]:
    """Return the literals that a value may be, as an asset writes them; none if it may be any."""
    if shape.enumeration is not None:
        members: Mapping[str, Any] = shape.enumeration.__members__
        return [name.lower() for name in members]
    return [choice for choice in shape.choices if choice is not None and is_plain(choice)]


def is_plain(value: object) -> bool:
    """Tell whether JSON can hold a value just as it is."""
    if isinstance(value, list | tuple):
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, str) or (type(value) is float and math.isfinite(value))


def default_of(value: object) -> Json:
    """Return the `default` keyword, where there is one worth showing."""
    written = value.name.lower() if isinstance(value, enum.Enum) and value.name else value
    if not is_plain(written) or written in (None, (), []):
        return {}
    return {"default": list(written) if isinstance(written, tuple) else written}


def signature_of(name: str, function: Callable[..., object]) -> str:
    """Return how an expression calls one of the game's functions, which gets `ctx` unasked."""
    try:
        return f"{name}({', '.join(list(inspect.signature(function).parameters)[1:])})"
    except ValueError:
        return f"{name}(...)"
