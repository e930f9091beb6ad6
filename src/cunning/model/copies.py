"""Tells whether a value is an unchanged copy of a default, or of a whole definition."""

import dataclasses
import enum
import types
from typing import Any

from ..expressions import Term
from .blueprint import Blueprint
from .calls import Call
from .definition import Checked, Definition
from .outline import arguments_of

_SIMPLE = int | float | str | bytes | enum.Enum | types.MethodType | types.GenericAlias


def is_copy(value: Any, original: Any) -> bool:
    """Unlike `==`, this tells 1 from 1.0 and true, and compares the game's objects by identity."""
    if value is original or type(value) is not type(original):
        return value is original
    if isinstance(value, list | tuple):
        return len(value) == len(original) and all(map(is_copy, value, original))
    if isinstance(value, dict | Checked | Definition | Term):
        return is_copy(_parts(value), _parts(original))
    return isinstance(value, _SIMPLE) and value == original


def says_the_same(first: Blueprint, second: Blueprint) -> bool:
    """A fingerprint would not do, since it leaves out defaults, the game's code and the game's objects."""
    return is_copy(*((b.inputs, b.blackboard, b.root, b.names.functions) for b in (first, second)))


def _parts(value: Any) -> list[object]:
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, Checked):
        return [value.term]
    if isinstance(value, Definition):
        return [arguments_of(value), value.callee.code if isinstance(value, Call) else None]
    return [getattr(value, field.name) for field in dataclasses.fields(value)]
