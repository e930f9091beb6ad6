"""Tells whether a definition is unchanged, across processes and editions of an asset.

Saves hold these digests, so the recipe is part of their format. It uses stored names only, never the code's.
"""

import enum
import hashlib
from typing import Any

from ..expressions import Apply, Compare, Const, Invoke, Read
from .calls import Call
from .definition import Checked, Definition, stored_name
from .outline import given_arguments


def fingerprint(definition: Definition, *, without: str = "") -> str:
    """Return a digest of what a definition says."""
    return hashlib.sha256(ascii(_describe(definition, without)).encode()).hexdigest()[:12]


def _describe(value: Any, without: str = "") -> Any:
    if isinstance(value, Definition):
        # Leaving defaults out keeps the digest stable when a kind of node gains a field.
        given = given_arguments(value)
        if isinstance(value, Call):
            kind: object = value.word, isinstance(value.callee.code, type)
        else:
            kind = stored_name(type(value))
            given.pop("ignore", None)
            if "values" in given:
                given["values"] = tuple(given["values"].items())
        return kind, [(word, _describe(given[word])) for word in sorted(given) if word != without]
    match value:
        case Checked():
            return "=", _describe(value.term)
        case Const():
            return _describe(value.value)
        case Read():
            return "read", value.name
        case Apply(operation="number"):
            return _describe(value.operands[0])
        case Apply():
            return value.operation, _describe(value.operands)
        case Compare():
            return value.operators, _describe(value.operands)
        case Invoke():
            return _describe(value.function), _describe(value.operands)
        case tuple():
            return [_describe(item) for item in value]
        case enum.Enum():
            return value.name
        case None | bool() | str():
            return value
        case int() | float():
            return int(value) if value % 1 == 0 else float(value)
    # The game's own objects and lists change as it runs, so only what they are called counts.
    return getattr(value, "__name__", type(value).__name__)
