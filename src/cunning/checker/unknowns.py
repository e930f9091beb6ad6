"""What the game decides, as variables within their declared ranges, and their plain values in a solution."""

import enum
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from ..expressions import Type
from ..model.declarations import Variable
from ..scenarios.things import resting_value
from .formulas import Real, Truth, at_most, both, either, implies, negated, real_if, same
from .logic import Logic, Solution
from .values import NONE, Texts, Value, are_equal, of_number, of_truth, value_if

_THING, _NUMBER, _TEXT, _NONE, _BOOL = range(5)
_LONGEST_LIST = 50
FLAG = Variable(type="bool")
SECONDS = Variable(type="float", min=0)
"""A time or a distance, which is never infinite."""


class Leeway(enum.Flag):
    """What an unknown may be, besides what its declaration allows."""

    NOTHING = 0
    NONE = enum.auto()
    NAN = enum.auto()
    BELOW_MIN = enum.auto()
    ABOVE_MAX = enum.auto()
    OTHER_VALUES = enum.auto()


@dataclass(frozen=True)
class Holds:
    """Ends the address of an unknown that says whether a list has this item."""

    item: Any


Address: TypeAlias = tuple[Any, ...]
"""A name that a harness can set, and the keys inside its value. `MESSAGE` stands for the arriving message."""
MESSAGE = "<message>"
EACH = "<each>"
"""In an address, every item of a list: the members of a `for_each`'s target lie behind it."""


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
        leeway: Leeway = Leeway.NOTHING,
    ) -> Unknown:
        if key not in self.by_key:
            unknown = self.by_key[key] = Unknown(key, declared, address, doubt)
            value, fact = self._variables(unknown, _widened(declared, leeway))
            for odd, plain in ((Leeway.NAN, math.nan), (Leeway.NONE, None)):
                if odd in leeway:
                    is_odd = self.logic.flag(self._name(unknown, str(plain)))
                    value = value_if(is_odd, self.texts.value_of(plain), value)
            unknown.value = value
            # A story reads best, and can be played, with finite values that the declaration allows.
            breaches = self.breaches(value, declared) if leeway else {}
            unusual = (is_so for how, is_so in breaches.items() if how in leeway & ~Leeway.NONE)
            for name in unknown.names:
                self.logic.declare(name, fact, negated(either(value.is_infinite, *unusual)))
        return self.by_key[key]

    def breaches(self, value: Value, declared: Variable) -> dict[Leeway, Truth]:
        """Return when a value is what a declaration does not allow, in each way."""
        low, high, number = declared.min, declared.max, value.number
        options = [are_equal(value, self.texts.value_of(each)) for each in declared.values]
        return {
            Leeway.NONE: value.is_none,
            Leeway.NAN: value.is_nan,
            Leeway.BELOW_MIN: low is not None and both(value.is_number, negated(at_most(low, number))),
            Leeway.ABOVE_MAX: high is not None and both(value.is_number, negated(at_most(number, high))),
            Leeway.OTHER_VALUES: bool(options) and negated(either(value.is_none, *options)),
        }

    def flag(self, key: str) -> Truth:
        return self.get(key, FLAG).value.truth

    def among(self, formula: Truth) -> list[Unknown]:
        names = sorted(self.logic.variables_in(formula))
        return list(dict.fromkeys(self._by_name[name] for name in names if name in self._by_name))

    def doubt_about(self, formula: Truth) -> str:
        return next((unknown.doubt for unknown in self.among(formula) if unknown.doubt), "")

    def is_(self, unknown: Unknown, plain: Any) -> Truth:
        value, wanted = unknown.value, self.texts.value_of(plain)
        if wanted.is_nan:
            return value.is_nan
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
        if solution.of(value.is_nan):
            return math.nan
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

    def _variables(self, unknown: Unknown, declared: Variable) -> tuple[Value, Truth]:
        kind = declared._known_type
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
            value = of_number(number)
            if not is_whole and declared is not SECONDS:
                is_signed = declared.min is None or declared.min < 0
                value = replace(
                    value, is_infinite=_is_infinite(number, declared), may_be_minus_zero=is_signed
                )
            return value, both(low, declared.max is None or at_most(number, declared.max))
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
            is_infinite=both(same(which, _NUMBER), _is_infinite(number, declared)),
            may_be_minus_zero=True,
        )
        is_a_bit = either(same(number, 0), same(number, 1))
        return value, both(either(same(which, _NUMBER), at_most(0, number)), implies(is_bool, is_a_bit))


def _is_infinite(number: Real, declared: Variable) -> Truth:
    below = declared.min in (None, -math.inf) and at_most(number, -math.inf)
    return either(below, declared.max in (None, math.inf) and at_most(math.inf, number))


def _widened(declared: Variable, leeway: Leeway) -> Variable:
    if not leeway & (Leeway.BELOW_MIN | Leeway.ABOVE_MAX | Leeway.OTHER_VALUES):
        return declared
    return Variable(
        type=declared._known_type.value,
        min=None if Leeway.BELOW_MIN in leeway else declared.min,
        max=None if Leeway.ABOVE_MAX in leeway else declared.max,
        values=() if Leeway.OTHER_VALUES in leeway else declared.values,
    )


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
        if key is EACH:
            return [put(item, rest, value, name) for item in owner] if isinstance(owner, list) else owner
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
    addresses = {unknown.address for unknown in values}
    for address, value in sorted(placed, key=lambda pair: len(pair[0])):
        if EACH not in address or address[: address.index(EACH)] in addresses:
            tree = put(tree, address, value, "")
    return tree
