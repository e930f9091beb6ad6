"""What the game decides, as variables within their declared ranges, and their plain values in a solution."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ..expressions import Type
from ..model.declarations import Variable
from ..scenarios.things import resting_value
from .formulas import Truth, at_most, both, either, implies, negated, real_if, same
from .logic import Logic, Solution
from .values import NONE, Texts, Value, are_equal, of_number, of_truth, value_if

_THING, _NUMBER, _TEXT, _NONE, _BOOL = range(5)
_LONGEST_LIST = 50
FLAG = Variable(type="bool")


@dataclass(frozen=True)
class Holds:
    """Ends the address of an unknown that says whether a list has this item."""

    item: Any


Address: TypeAlias = tuple[Any, ...]
"""A name that a harness can set, and the keys inside its value. `MESSAGE` stands for the arriving message."""
MESSAGE = "<message>"


@dataclass(eq=False)
class Unknown:
    key: str
    declared: Variable
    address: Address | None
    doubt: str
    """Why no one can say which values it takes, if that is so."""
    value: Value = NONE
    names: list[str] = field(default_factory=list)


Plain: TypeAlias = Mapping[Unknown, Any]
Lookup: TypeAlias = Callable[[Unknown], Any]
"""Gives each unknown a plain value."""


class Unknowns:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self.texts = Texts()
        self.by_key: dict[str, Unknown] = {}
        self._by_name: dict[str, Unknown] = {}

    def get(
        self,
        key: str,
        declared: Variable,
        address: Address | None = None,
        *,
        doubt: str = "",
        may_be_none: bool = False,
    ) -> Unknown:
        if key not in self.by_key:
            unknown = self.by_key[key] = Unknown(key, declared, address, doubt)
            value, fact = self._variables(unknown)
            if may_be_none:
                value = value_if(self.logic.flag(self._name(unknown, "none")), NONE, value)
            unknown.value = value
            for name in unknown.names:
                self.logic.declare(name, fact)
        return self.by_key[key]

    def flag(self, key: str) -> Truth:
        return self.get(key, FLAG).value.truth

    def among(self, formula: Truth) -> list[Unknown]:
        names = sorted(self.logic.variables_in(formula))
        return list(dict.fromkeys(self._by_name[name] for name in names if name in self._by_name))

    def doubt_about(self, formula: Truth) -> str:
        return next((unknown.doubt for unknown in self.among(formula) if unknown.doubt), "")

    def is_(self, unknown: Unknown, plain: Any) -> Truth:
        value, wanted = unknown.value, self.texts.value_of(plain)
        if wanted.is_thing:
            return both(value.is_thing, same(value.number, wanted.number))
        if isinstance(plain, bool):
            return both(value.is_bool, value.is_true if plain else negated(value.is_true))
        return both(are_equal(value, wanted), negated(value.is_bool))

    def read(self, solution: Solution, formula: Truth) -> dict[Unknown, Any]:
        return {unknown: self._plain(unknown, solution) for unknown in self.among(formula)}

    def _plain(self, unknown: Unknown, solution: Solution) -> Any:
        value, kind = unknown.value, unknown.declared._known_type
        if solution.of(value.is_none):
            return None
        number = solution.of(value.number)
        if solution.of(value.is_text):
            return self.texts.text_of(number)
        if solution.of(value.is_number):
            return bool(number) if solution.of(value.is_bool) else number
        if kind is Type.OBJECT and number == 1:
            return {"name": unknown.key}
        return [{"name": f"item {at + 1}"} for at in range(min(math.ceil(number), _LONGEST_LIST))]

    def _name(self, unknown: Unknown, part: str) -> str:
        name = f"{len(self._by_name):06} {part}"
        self._by_name[name] = unknown
        unknown.names.append(name)
        return name

    def _variables(self, unknown: Unknown) -> tuple[Value, Truth]:
        declared, kind = unknown.declared, unknown.declared._known_type
        name = self._name(unknown, "value")
        if kind is Type.BOOL and not declared.values:
            return of_truth(self.logic.flag(name)), True
        is_whole = kind in (Type.INT, Type.LIST) and not declared.values
        number = self.logic.real(name, is_whole=is_whole)
        if declared.values and all(isinstance(each, str | int | float | None) for each in declared.values):
            options = [self.texts.value_of(option) for option in declared.values]
            value = options[0]
            for index, option in enumerate(options[1:], 1):
                value = value_if(same(number, index), option, value)
            return value, True
        if kind.is_number:
            low = declared.min is None or at_most(declared.min, number)
            return of_number(number), both(low, declared.max is None or at_most(number, declared.max))
        if kind is not Type.OBJECT:
            return Value(number, is_text=kind is Type.STR), at_most(0, number)
        which = self.logic.real(self._name(unknown, "kind"))
        is_bool, is_none = same(which, _BOOL), same(which, _NONE)
        value = Value(
            real_if(is_none, 0, number),
            is_number=either(same(which, _NUMBER), is_bool),
            is_text=same(which, _TEXT),
            is_none=is_none,
            is_bool=is_bool,
        )
        is_a_bit = either(same(number, 0), same(number, 1))
        return value, both(either(same(which, _NUMBER), at_most(0, number)), implies(is_bool, is_a_bit))


def default_value(unknown: Unknown) -> Any:
    """Return the value that an unknown has in a story until something else is needed."""
    declared, kind = unknown.declared, unknown.declared._known_type
    if hasattr(declared, "default"):
        return declared.default
    if kind is Type.OBJECT and not declared.values:
        is_input = unknown.address == (unknown.key,) and not unknown.doubt
        return {"name": unknown.key} if is_input else 0
    return resting_value(declared)


def assembled(values: Plain) -> dict[str, Any]:
    """Put values together by their addresses: `player.health` goes inside `player`."""
    tree: dict[Any, Any] = {}

    def put(owner: Any, address: Address, value: Any, name: str) -> Any:
        if not address:
            return value
        key, rest = address[0], address[1:]
        if owner is None:
            return None
        if isinstance(key, Holds):
            items = list(owner) if isinstance(owner, list) else []
            ends_in_filler = items and isinstance(items[-1], dict)
            return [key.item, *(items[:-1] if ends_in_filler else items)] if value else items
        if isinstance(key, int) and isinstance(owner, list) and -len(owner) <= key < len(owner):
            items = list(owner)
            items[key] = put(items[key], rest, value, name)
            return items
        inside = owner if isinstance(owner, dict) else {"name": name}
        return {**inside, key: put(inside.get(key, {}), rest, value, str(key))}

    placed = [(unknown.address, value) for unknown, value in values.items() if unknown.address]
    for address, value in sorted(placed, key=lambda pair: len(pair[0])):
        tree = put(tree, address, value, "")
    return tree
