"""Reads literals, names and expressions."""

import functools
import math
import re
import types
from collections.abc import Mapping
from typing import Any

from ..expressions import Apply, Const, Expr, Read, Source, Term, Type, check_expression, did_you_mean, walk
from ..expressions.arithmetic import number
from .advice import typo_in_name
from .declarations import Entry, is_of_type
from .definition import Checked, term_of
from .expansion import CHARACTERS_PER_VALUE
from .faults import Place
from .leaves import GROUP_PREFIX
from .located import Numeral, entries, items
from .reading import INVALID, Nesting, Reading, brief
from .shapes import Expression, Value

_FUNCTIONS = (types.FunctionType, types.MethodType, functools.partial)


class ValueReader:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.fault = reading.fault

    def plain(self, value: Any, place: Place, nesting: Nesting, *, marks: bool = False) -> Any:
        """Return an asset's data as ordinary lists and dicts; with `marks`, `=text` becomes an `Expr`."""
        if not self.reading.is_asset:
            return value
        self.reading.count_values(place)
        if isinstance(value, dict):
            inner = self.reading.deeper(place, nesting)
            return {
                key: self.plain(item, at, inner, marks=marks) for key, item, _, at in entries(value, place)
            }
        if isinstance(value, list):
            inner = self.reading.deeper(place, nesting)
            return [self.plain(item, at, inner, marks=marks) for item, at in items(value, place)]
        if marks and isinstance(value, str) and value.startswith("="):
            return Expr(value[1:])._within(nesting.arguments)
        return value.plain if isinstance(value, Numeral) else value

    def name(self, word: str, value: object, place: Place) -> Any:
        if isinstance(value, str) and value.strip():
            if self.reading.is_asset and value.startswith("=") and place.line:
                return self.fault(place, f'"{word}" must be a name written out, not an expression')
            if self.reading.is_asset and (typo := typo_in_name(word, value)):
                return self.fault(place, typo)
            return value
        if isinstance(value, int | float) and not isinstance(value, bool):
            return value.text if isinstance(value, Numeral) else str(value)
        hint = "; put it in quotes" if isinstance(value, bool) else ""
        return self.fault(place, f'"{word}" must be a name, not {brief(value)}{hint}')

    def key(self, word: str, value: object, place: Place) -> Any:
        key = self.name(word, value, place)
        if key is INVALID or key in self.reading.blackboard:
            return key
        if self.reading.names.is_incomplete:
            return INVALID
        if key in self.reading.names.variables:
            return self.fault(place, f'"{key}" is an input, which only the game can change')
        hint = did_you_mean(key, self.reading.blackboard, "declare it under blackboard")
        return self.fault(place, f'no blackboard entry "{key}"{hint}')

    def assignments(self, value: object, place: Place, nesting: Nesting) -> Any:
        if not isinstance(value, Mapping) or not value:
            return self.fault(place, "set takes blackboard entries and values, as in {count: =count + 1}")
        assignments = {}
        for written, given, key_place, at in entries(value, place):
            is_shared = isinstance(written, str) and written.startswith(GROUP_PREFIX)
            key = written if is_shared else self.key("set", written, key_place)
            new = self.value(Value(optional=True, fresh=True), str(written), *substitute(given, at, nesting))
            if key is INVALID or new is INVALID:
                continue
            entry, term = self.reading.blackboard.get(key, Entry()), term_of(new)
            if isinstance(term, Const) and (why := entry._objection(term.value)):
                self.fault(at, f'"{key}" {why}{self._hint_for_text(term.value, entry._known_type)}')
            elif term.type is not Type.NONE and not _may_be(entry._known_type, term.type):
                self.fault(at, f'"{key}" is {entry._known_type.noun}, but this value is {term.type.noun}')
            assignments[key] = new
        return assignments

    def expression(self, shape: Expression, word: str, value: Any, place: Place, nesting: Nesting) -> Any:
        if shape.keeps_booleans and isinstance(value, bool):
            return value
        if isinstance(value, str):
            value = Expr(value.removeprefix("="))._within(nesting.arguments)
        elif isinstance(value, bool | int | float):
            value = Checked(repr(value), term=Const(number(self.plain(value, place, nesting))))
        elif isinstance(value, list | tuple) and shape.type is Type.LIST:
            return self.value(Value(Type.LIST, fresh=True), word, value, place, nesting)
        elif callable(value):
            value = Expr(value)
        elif not isinstance(value, Expr):
            return self.fault(place, f'"{word}" must be an expression, not {brief(value)}')
        checked = self._check(value, place, nesting, is_guard=shape.is_guard)
        term = checked.term
        if shape.is_guard:
            self._check_truth(term, place)
            is_fixed_text = isinstance(term, Const) and term.type is Type.STR
            if is_fixed_text or (isinstance(term, Apply) and term.operation in ("tuple", "list")):
                return self.fault(place, f'"{word}" is {term.type.noun}, which tests nothing')
        return self._typed(checked, shape.type, word, place)

    def _check_truth(self, term: Term, place: Place) -> None:
        """In YAML 1.2 `alert: no` is text, and all text but the empty one is true."""
        if isinstance(term, Apply) and term.operation in ("not", "and", "or"):
            for operand in term.operands:
                self._check_truth(operand, place)
        elif isinstance(term, Read) and term.source is Source.BLACKBOARD:
            default = self.reading.blackboard[term.name].default
            if isinstance(default, str) and default.casefold() in ("yes", "no", "on", "off", "none"):
                advice = "make its default true, false or null, or compare it with =="
                self.fault(place, f'"{term.name}" is the text "{default}", which is always true; {advice}')

    def value(self, shape: Value, word: str, value: Any, place: Place, nesting: Nesting) -> Any:
        if shape.type is Type.STR and isinstance(value, Numeral):
            return value.text
        value = self.plain(value, place, nesting, marks=True)
        if isinstance(value, _FUNCTIONS) and shape.calls_functions:
            value = Expr(value)
        if isinstance(value, Expr):
            if not shape.dynamic:
                return self.fault(place, f'"{word}" must be written out; it cannot be an expression')
            return self._typed(self._check(value, place, nesting), shape.type, word, place)
        literal = self._literal(shape, word, value, place)
        is_built_anew = shape.fresh or self.reading.is_asset
        if type(literal) in (list, tuple, dict) and (is_built_anew or _holds_expression(literal)):
            return Checked("", term=self._build(literal, place, nesting))
        return literal

    def _literal(self, shape: Value, word: str, value: Any, place: Place) -> Any:
        if value is None and shape.optional:
            return None
        choices = shape.choices
        if shape.enumeration is not None:
            members: Mapping[str, Any] = shape.enumeration.__members__
            for name, member in members.items():
                if value is member or value == member.value or str(value).casefold() == name.casefold():
                    return member
            choices = tuple(name.lower() for name in members)
        if choices and not any(value == choice and type(value) is type(choice) for choice in choices):
            known = [brief(choice).strip('"') for choice in choices]
            hint = did_you_mean(value, known, f"write one of {', '.join(known)}")
            return self.fault(place, f'"{word}" cannot be {brief(value)}{hint}')
        if shape.type is Type.STR and self.reading.is_asset and Type.of(value) in (Type.INT, Type.FLOAT):
            return str(value)
        if shape.counts_true and isinstance(value, bool):
            return int(value)
        if not is_of_type(value, shape.type) or (shape.type is Type.FLOAT and math.isnan(number(value))):
            hint = self._hint_for_text(value, shape.type) if shape.dynamic else ""
            return self.fault(place, f'"{word}" must be {shape.type.noun}, not {brief(value)}{hint}')
        if shape.least is not None and value < shape.least:
            return self.fault(place, f'"{word}" must be at least {shape.least:g}, not {value}')
        return int(value) if shape.type is Type.INT else number(value) if shape.type is Type.FLOAT else value

    def _hint_for_text(self, value: object, wanted: Type) -> str:
        if not isinstance(value, str) or wanted in (Type.STR, Type.OBJECT):
            return ""
        if re.fullmatch(r"-?\d+,\d+", value):
            return f"; write a decimal point: {value.replace(',', '.')}"
        if re.fullmatch(r"-?[\d.]+\s*[a-z]*", value):
            return "; write the bare number, with no quotes or unit"
        if wanted is Type.BOOL and value.casefold() in ("yes", "no", "on", "off"):
            return "; write true or false"
        typos: list[str] = []
        expr = Expr(value.removeprefix("="))
        check_expression(expr, self.reading.names, typos.append, is_guard=False, has_target=True)
        if typos:
            return ""
        if self.reading.is_asset:
            return f'; for an expression, write "={value[:60]}"'
        return f"; for an expression, write Expr({value.removeprefix('=')[:60]!r})"

    def _typed(self, checked: Checked, wanted: Type, word: str, place: Place) -> Any:
        if checked.term.type is Type.NONE or _may_be(wanted, checked.term.type):
            return checked
        return self.fault(place, f'"{word}" must be {wanted.noun}, but this is {checked.term.type.noun}')

    def _check(self, expr: Expr, place: Place, nesting: Nesting, *, is_guard: bool = False) -> Checked:
        if isinstance(expr, Checked) and not isinstance(expr.term, Const) and not expr.source:
            return expr

        def report(sentence: str) -> None:
            if nesting.uses and sentence.startswith("no input"):
                sentence += f' (in "{nesting.uses[-1]}", where it may also be an argument of the use)'
            self.fault(place, sentence)

        term = check_expression(
            expr, self.reading.names, report, is_guard=is_guard, has_target=nesting.has_target
        )
        parts = list(walk(term))
        length = len(expr.source) if isinstance(expr.source, str) else 0
        self.reading.count_values(place, len(parts) + length // CHARACTERS_PER_VALUE)
        for part in parts:
            if isinstance(part, Apply) and part.operation == "is_in" and isinstance(part.operands[0], Const):
                self.reading.states_asked_for.append((part.operands[0].value, place))
        return Checked(expr.source, term=term)._within(expr._arguments)

    def _build(self, value: Any, place: Place, nesting: Nesting) -> Term:
        if isinstance(value, Expr):
            return self._check(value, place, nesting).term
        if type(value) not in (list, tuple, dict):
            return Const(value)
        inner = self.reading.deeper(place, nesting)
        parts = [half for pair in value.items() for half in pair] if isinstance(value, dict) else value
        operands = tuple(self._build(part, place, inner) for part in parts)
        return Apply(type(value).__name__, operands, Type.of(value))


def substitute(
    value: Any, place: Place, nesting: Nesting, *, bare: bool = False
) -> tuple[Any, Place, Nesting]:
    """Replace `=name` with the argument that a `use` gave, whatever it is: a number, a name or a node."""
    while nesting.arguments and isinstance(value, str) and (bare or value.startswith("=")):
        argument = nesting.arguments.get(value.removeprefix("=").strip())
        if argument is None:
            break
        argument.used = True
        value, place = argument.written, argument.place
        nesting = nesting._replace(arguments=argument.nesting.arguments, uses=argument.nesting.uses)
    return value, place, nesting


def _may_be(wanted: Type, given: Type) -> bool:
    return wanted.accepts(given) or (wanted in (Type.FLOAT, Type.INT) and given.is_number)


def _holds_expression(value: Any, depth: int = 4) -> bool:
    if type(value) not in (list, tuple, dict) or not depth:
        return isinstance(value, Expr)
    inside = value.values() if type(value) is dict else value
    return any(_holds_expression(item, depth - 1) for item in inside)
