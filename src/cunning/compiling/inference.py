"""Gives a type to whatever an asset leaves open, by how the whole cast uses it."""

import collections
import dataclasses
import enum
import inspect
import typing
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .. import model
from ..expressions import BUILT_IN_FUNCTIONS, Apply, Compare, Const, Invoke, Read, Source, Term, Type, walk
from ..lowering import form
from ..lowering.coverage import field_values, parts_of
from ..lowering.form import ANY, BOOL, FLOAT, LIST, LONG, TEXT
from ..lowering.terms import ARITHMETIC, ORDERS, is_written_out
from ..model import shapes
from ..model.blueprint import Blueprint
from ..model.calls import Call, Callee
from ..model.definition import Checked, Definition, fields_of, term_of
from ..model.faults import Faults, Place
from ..navigation.find_position import FindPosition
from ..navigation.move_to import MoveTo
from .values import is_literal_point


class Use(enum.Enum):
    NUMBER = "a number"
    TEXT = "text"
    LIST = "a list"
    THING = "a thing or a point"
    TRUTH = "true or false"
    NONE = "what may be none"
    VALUE = "any value"


_TYPES: dict[Type, form.Type] = {
    Type.FLOAT: FLOAT,
    Type.INT: LONG,
    Type.BOOL: BOOL,
    Type.STR: TEXT,
    Type.LIST: LIST,
}
_USES: dict[form.Type, Use] = {
    FLOAT: Use.NUMBER,
    LONG: Use.NUMBER,
    BOOL: Use.TRUTH,
    TEXT: Use.TEXT,
    LIST: Use.LIST,
}
_DECISIVE = {Use.NUMBER: FLOAT, Use.TEXT: TEXT, Use.LIST: LIST, Use.THING: ANY}
_PLACES = ("target", "around", "to")
_OF_A_MESSAGE = {"name": TEXT, "failed": BOOL, "flags": FLOAT, "delay": FLOAT}
MESSAGE = Read(Source.CONTEXT, "message")
MESSAGE_DATA = Apply(".", (MESSAGE, Const("data")), Type.OBJECT)
ABSENT: Any = dataclasses.MISSING


class Written(NamedTuple):
    """An expression or a literal, where it stands, and what is wanted of it."""

    owner: Any
    part: Any
    field: str
    term: Term
    use: Use

    @property
    def place(self) -> Place:
        return typing.cast(
            Place, self.part._place_of("values" if isinstance(self.part, model.Set) else self.field)
        )


@dataclass
class Signature:
    """Of one of the game's actions."""

    arguments: dict[str, form.Type] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    optional: set[str] = field(default_factory=set)
    """The arguments that some use of it leaves out, and that have no default."""
    state: dict[str, tuple[form.Type, Any]] = field(default_factory=dict)


def built_in_action(call: Call) -> type | None:
    code = call.callee.code
    return next(
        (kind for kind in (MoveTo, FindPosition) if isinstance(code, type) and issubclass(code, kind)), None
    )


def mapping_in(term: Term) -> dict[str, Term] | None:
    if not (isinstance(term, Apply) and term.operation == "dict"):
        return None
    pairs = zip(term.operands[::2], term.operands[1::2], strict=True)
    return {str(getattr(key, "value", "")): value for key, value in pairs}


def is_point(term: Term) -> bool:
    items = term.operands if isinstance(term, Apply) and is_written_out(term) else ()
    return (
        len(items) in (2, 3)
        and all(each.type in (Type.FLOAT, Type.INT, Type.OBJECT) for each in items)
        and not any(
            is_written_out(each) or (isinstance(each, Read) and each.type is Type.OBJECT) for each in items
        )
    )


def written_in(owner: Any) -> Iterator[Written]:
    """Yield the expressions of a definition, and the literals that the game gets to see."""
    for part in parts_of(owner):
        if isinstance(part, model.Set):
            yield from (Written(owner, part, key, term_of(v), Use.VALUE) for key, v in part.values.items())
            continue
        declared = (
            part.callee.fields
            if isinstance(part, Call)
            else {f.name: f for f in fields_of(type(part)).values()}
        )
        for name, value in field_values(part):
            if isinstance(value, Checked) or (isinstance(part, Call) and not isinstance(value, Definition)):
                use = _use_of(declared[name].shape) if name in declared else Use.VALUE
                if isinstance(part, model.Send) or (isinstance(part, Call) and built_in_action(part)):
                    use = Use.THING if name in _PLACES else Use.LIST if name == "points" else use
                yield Written(
                    owner,
                    part,
                    name,
                    term_of(value.name.lower() if isinstance(value, enum.Enum) else value),
                    use,
                )


def _use_of(shape: shapes.Shape) -> Use:
    if isinstance(shape, shapes.Many):
        return _use_of(shape.item)
    if isinstance(shape, shapes.Expression) and shape.is_guard:
        return Use.TRUTH
    return Use.VALUE if getattr(shape, "optional", False) else _USES.get(_type_of(shape), Use.VALUE)


def _type_of(shape: shapes.Shape) -> form.Type:
    if isinstance(shape, shapes.Key | shapes.Name) or getattr(shape, "enumeration", None):
        return TEXT
    if choices := getattr(shape, "choices", ()):
        return TEXT if all(isinstance(choice, str) for choice in choices) else ANY
    return _TYPES.get(getattr(shape, "type", Type.OBJECT), ANY)


def join(types: Iterable[form.Type]) -> form.Type:
    found = {FLOAT if each == LONG else each for each in types}
    return found.pop() if len(found) == 1 else FLOAT if found == {BOOL, FLOAT} else ANY


class Types:
    def __init__(self, blueprints: Iterable[Blueprint], faults: Faults) -> None:
        self.faults = faults
        self.written = {b: [w for each in b.by_id.values() for w in written_in(each)] for b in blueprints}
        self._uses: dict[tuple[object, str], dict[Use, Place]] = collections.defaultdict(dict)
        self._calls: dict[str, list[tuple[Blueprint, Invoke, Place]]] = collections.defaultdict(list)
        self._sent: dict[str, list[tuple[Blueprint, Term]]] = {}
        self.read_of_things: set[str] = set()
        """The members that are read of anything but a message's data."""
        for blueprint, written in self.written.items():
            for each in written:
                self._note(blueprint, each)
        self.members, self.results = (
            {name: self._decide(name, noun, uses) for (of, name), uses in self._uses.items() if of == noun}
            for noun in ("member", "function")
        )
        self.variables = {
            blueprint: {
                name: self._variable(blueprint, name) for name in (*blueprint.inputs, *blueprint.blackboard)
            }
            for blueprint in self.written
        }
        self.payload: dict[str, form.Type] = dict.fromkeys(sorted(self._sent), ANY)
        """The keys of the mappings that messages carry."""
        for name, sent in self._sent.items():
            read = [self.members[name]] if name in self.members else []
            self.payload[name] = join([*read, *(self.of(*each) for each in sent)])
        self.parameters = {name: self._parameters(name, calls) for name, calls in self._calls.items()}
        self.actions: dict[str, Signature] = {}
        self._sign_actions()

    def of(self, blueprint: Blueprint, term: Term) -> form.Type:
        """Return a type that holds whatever a term can come to."""
        if isinstance(term, Const):
            return ANY if is_literal_point(term.value) else join([_TYPES.get(term.type, ANY)])
        if isinstance(term, Read):
            is_variable = term.source in (Source.INPUT, Source.BLACKBOARD)
            return join([self.variables[blueprint][term.name] if is_variable else _TYPES.get(term.type, ANY)])
        if isinstance(term, Compare):
            return BOOL
        if isinstance(term, Invoke):
            return self.results[term.name]
        operation, operands = term.operation, term.operands
        if operation in ("if", "and", "or", "watch", "copy"):
            chosen = operands[1:] if operation == "if" else operands[: 1 if operation == "watch" else None]
            return join(self.of(blueprint, each) for each in chosen)
        if operation == ".":
            name = typing.cast(Const, operands[1]).value
            if operands[0] == MESSAGE:
                return _OF_A_MESSAGE.get(name, ANY)
            return (self.payload if operands[0] == MESSAGE_DATA else self.members)[name]
        if is_written_out(term):
            return ANY if is_point(term) else LIST
        if operation in ("not", "is_in", "is_free", "line_of_sight"):
            return BOOL
        return FLOAT if operation in (*ARITHMETIC, "len") else ANY

    def _note(self, blueprint: Blueprint, written: Written) -> None:
        term, use = written.term, written.use
        if isinstance(written.part, model.Set) and (entry := blueprint.blackboard.get(written.field)):
            use = (
                Use.VALUE
                if entry._known_type is Type.LIST
                else _USES.get(_TYPES.get(entry._known_type, ANY), use)
            )
            if _may_give_none(term):
                self._uses[blueprint, written.field].setdefault(Use.NONE, written.place)
        mapping = (
            mapping_in(term)
            if written.field == "data" and not isinstance(written.part, Call | model.Set)
            else None
        )
        for key, value in (mapping or {}).items():
            self._sent.setdefault(key, []).append((blueprint, value))
        self._visit(blueprint, term, use, written.place)

    def _visit(self, blueprint: Blueprint, term: Term, use: Use, place: Place) -> None:
        uses: list[Use] = []
        if isinstance(term, Const):
            return
        if isinstance(term, Read):
            self._uses[blueprint, term.name].setdefault(use, place)
            return
        if isinstance(term, Invoke):
            self._uses["function", term.name].setdefault(_USES.get(_TYPES.get(term.type, ANY), use), place)
            self._calls[term.name].append((blueprint, term, place))
        elif isinstance(term, Compare):
            for symbol, left, right in zip(term.operators, term.operands, term.operands[1:], strict=False):
                for side, wanted in zip((left, right), _compared(symbol, left, right), strict=True):
                    self._visit(blueprint, side, wanted, place)
            return
        elif term.operation == "." and term.operands[0] != MESSAGE:
            name = typing.cast(Const, term.operands[1]).value
            self._uses["member", name].setdefault(use, place)
            uses = [Use.THING]
            if term.operands[0] == MESSAGE_DATA:
                self._sent.setdefault(name, [])
            else:
                self.read_of_things.add(name)
        else:
            uses = _uses_of_operands(term, use)
        for index, operand in enumerate(term.operands):
            self._visit(blueprint, operand, uses[index] if index < len(uses) else Use.VALUE, place)

    def _conflict(self, what: str, first: tuple[str, Place], second: tuple[str, Place], fix: str) -> None:
        where = f"{first[1].file}:{first[1].line}" if first[1].line else first[1].file
        self.faults.add(second[1], f"{what} is {second[0]} here, but {first[0]} at {where}; {fix}")

    def _decide(self, name: str, noun: str, uses: dict[Use, Place]) -> form.Type:
        decisive = [(use, place) for use, place in uses.items() if use in _DECISIVE]
        if decisive[1:]:
            first, second = ((use.value, place) for use, place in decisive[:2])
            self._conflict(
                f'the {noun} "{name}"', first, second, "compiled code needs one type, so rename one"
            )
        if decisive and (decisive[0][0] is Use.LIST or Use.NONE not in uses):
            return _DECISIVE[decisive[0][0]]
        return BOOL if set(uses) == {Use.TRUTH} else ANY

    def _variable(self, blueprint: Blueprint, name: str) -> form.Type:
        declared = blueprint.inputs.get(name) or blueprint.blackboard[name]
        uses, type = self._uses[blueprint, name], _TYPES.get(declared._known_type, ANY)
        default = getattr(declared, "default", ABSENT)
        if Use.LIST in uses and type != TEXT:
            return self._decide(name, "value", uses)
        if type == LIST:
            return ANY if Use.THING in uses or is_literal_point(default) else LIST
        return ANY if default is None or None in declared.values or Use.NONE in uses else type

    def _joined(self, what: str, given: list[tuple[form.Type, Place]], fix: str) -> form.Type:
        known = {_USES[type].value: place for type, place in reversed(given) if type in (FLOAT, TEXT, LIST)}
        if LIST in (type for type, _ in given):
            known.update((Use.VALUE.value, place) for type, place in given if type in (ANY, BOOL))
        elif ANY in (type for type, _ in given):
            return ANY
        if len(known) > 1:
            first, second = sorted(known.items(), key=lambda pair: (pair[1].file, pair[1].line or 0))[:2]
            self._conflict(what, first, second, fix)
        return join(type for type, _ in given)

    def _parameters(self, name: str, calls: list[tuple[Blueprint, Invoke, Place]]) -> list[form.Type]:
        counts = {f"called with {len(call.operands)} arguments": place for _, call, place in calls}
        if len(counts) > 1:
            first, second, *_ = counts.items()
            self._conflict(f"{name}()", first, second, "give it the same arguments everywhere")
        return [
            self._joined(
                f"argument {at + 1} of {name}()",
                [(self.of(blueprint, call.operands[at]), place) for blueprint, call, place in calls],
                "pass one type, or use two functions",
            )
            for at in range(min(len(call.operands) for _, call, _ in calls))
        ]

    def _sign_actions(self) -> None:
        calls = collections.defaultdict(list)
        given = collections.defaultdict(list)
        for blueprint, written in self.written.items():
            for call in blueprint.by_id.values():
                if isinstance(call, Call) and not built_in_action(call):
                    calls[call.word].append(call)
            for each in written:
                if isinstance(each.part, Call):
                    given[each.part.word, each.field].append((self.of(blueprint, each.term), each.place))
        for word, uses in sorted(calls.items()):
            self.actions[word] = signature = _declared(uses[0].callee)
            for name in dict.fromkeys(name for call in uses for name in call.arguments):
                if name not in signature.arguments:
                    fix = "give it one type, or annotate it as an object and pass --actions"
                    signature.arguments[name] = self._joined(f'"{name}" of {word}', given[word, name], fix)
                elif signature.arguments[name] == ANY and join(type for type, _ in given[word, name]) == LIST:
                    signature.arguments[name] = LIST
            left_out = {name for call in uses for name in signature.arguments if name not in call.arguments}
            signature.optional = left_out - signature.defaults.keys()


def _declared(callee: Callee) -> Signature:
    """Return what an action's Python code says, if that was supplied."""

    def typed(shape: shapes.Shape) -> form.Type:
        return ANY if getattr(shape, "optional", False) and _type_of(shape) != LIST else _type_of(shape)

    signature = Signature({name: typed(each.shape) for name, each in callee.fields.items()})
    for parameter in callee._parameters:
        default = (
            parameter.default.name.lower() if isinstance(parameter.default, enum.Enum) else parameter.default
        )
        if default is None or isinstance(default, int | float | str | tuple):
            signature.defaults[parameter.name] = default
    for each in dataclasses.fields(callee.code) if dataclasses.is_dataclass(callee.code) else ():
        type = typed(
            shapes.shape_of(callee._hint(inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY)))
        )
        if not each.init and (each.default is None or isinstance(each.default, int | float | str)):
            signature.state[each.name] = ANY if each.default is None else type, each.default
    return signature


def _may_give_none(term: Term) -> bool:
    if isinstance(term, Apply) and term.operation in ("if", "and", "or"):
        return any(map(_may_give_none, term.operands))
    return term.type is Type.NONE


def _compared(symbol: str, left: Term, right: Term) -> tuple[Use, Use]:
    def beside(other: Term) -> Use:
        known = {Type.NONE: Use.NONE, Type.STR: Use.TEXT, Type.FLOAT: Use.NUMBER, Type.INT: Use.NUMBER}
        return known.get(other.type, Use.VALUE)

    if symbol in ORDERS:
        return Use.NUMBER, Use.NUMBER
    if symbol not in ("in", "not in"):
        return beside(right), beside(left)
    items = (
        {beside(each) for each in right.operands}
        if isinstance(right, Apply) and is_written_out(right)
        else set()
    )
    return Use.NONE if Use.NONE in items else items.pop() if len(items) == 1 else Use.VALUE, Use.LIST


def _uses_of_operands(term: Apply, use: Use) -> list[Use]:
    operation, count = term.operation, len(term.operands)
    if operation in ARITHMETIC or (is_point(term) and use is not Use.LIST):
        return [Use.NUMBER] * count
    if operation in ("and", "or"):
        # In `target.score or 0`, the first may well be none.
        return [use if use is Use.TRUTH else Use.NONE] * (count - 1) + [use]
    if operation == "[]":
        index = term.operands[1]
        return [Use.VALUE if isinstance(index, Const) and index.value in (0, 1, 2) else Use.LIST, Use.NUMBER]
    if operation in BUILT_IN_FUNCTIONS and operation.startswith(("distance", "path", "line")):
        return [Use.THING] * count
    return {"not": [Use.TRUTH], "if": [Use.TRUTH, use, use], "copy": [use], "len": [Use.LIST]}.get(
        operation, []
    )


def reads_messages(written: Iterable[Written]) -> bool:
    return any(term == MESSAGE for each in written for term in walk(each.term))
