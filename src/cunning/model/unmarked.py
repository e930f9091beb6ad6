"""Finds text that was surely meant as an expression, and lacks its `=`."""

import re
from collections.abc import Iterator
from typing import Any

from ..expressions import Type
from .blueprint import Blueprint
from .calls import Call
from .definition import Identified, term_of
from .invitations import JointAction
from .leaves import Outgoing, Raise, Set
from .outline import arguments_of
from .shapes import Value
from .tree import Claim
from .writer import UNDESCRIBED

_REFERENCE = re.compile(r"(\w+)(\.\w+|\[\w+\])*")


def unmarked_references(blueprint: Blueprint) -> Iterator[tuple[Identified, str, str]]:
    """Yield each node, key and text where the text names one of the game's objects, as in `token: target`.

    A flag or a number is left alone, since `play: hurt` beside an input `hurt` is surely text.
    """
    variables = {**blueprint.inputs, **blueprint.blackboard}
    objects = {name for name, each in variables.items() if each._known_type in (Type.OBJECT, Type.LIST)}
    objects |= {"target"}
    for node in blueprint.by_id.values():
        for word, text in (*_untyped_values(node, blueprint).items(), *_listed_tokens(node)):
            found = _REFERENCE.fullmatch(text) if isinstance(text, str) else None
            if found and (found[1] in objects or (found[1] in ("message", "group") and found[2])):
                yield node, word, text


def _listed_tokens(node: object) -> list[tuple[str, Any]]:
    if not isinstance(node, Claim) or node.per_agent or getattr(node.tokens, "source", None) != "":
        return []
    return [
        ("tokens", getattr(item, "value", None)) for item in getattr(term_of(node.tokens), "operands", ())
    ]


def _untyped_values(node: object, blueprint: Blueprint) -> dict[str, Any]:
    """Where a type is declared, text is either meant or already a fault."""
    if isinstance(node, Set):
        entries = blueprint.blackboard
        texts = {key for key in node.values if key in entries and entries[key]._known_type is Type.STR}
        return {key: value for key, value in node.values.items() if key not in texts}
    if isinstance(node, Call):
        shapes = {word: f.shape for word, f in node.callee.fields.items() if f.shape is not UNDESCRIBED}
        untyped = [word for word, s in shapes.items() if isinstance(s, Value) and s.type is Type.OBJECT]
        return {word: node.arguments.get(word) for word in untyped}
    if isinstance(node, Claim | JointAction | Outgoing | Raise):
        # A token of one brain's own is only a label.
        words = ("data", "to") if getattr(node, "per_agent", False) else ("data", "to", "token", "sender")
        return {word: value for word, value in arguments_of(node).items() if word in words}
    return {}
