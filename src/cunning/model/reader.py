"""Reads definitions, from an asset's data or from Python objects, into checked copies."""

from collections.abc import Mapping
from typing import Any

from ..expressions import Expr, did_you_mean, missing_function
from . import advice
from .calls import Call, Callee, call_of, callee_of
from .definition import BuiltIn, Definition, Field, assign, fields_of, word_of
from .faults import Place
from .field_reader import FieldReader, Given, Incomplete, fields_given, spread
from .leaves import Raise, Set
from .located import entries, items
from .machine import Machine
from .reading import INVALID, Nesting, brief
from .shapes import Assignments, Child, Expression, Key, Many, Name, Named, OneOf, Part, Shape, Value
from .tree import Decorator, Sequence
from .uses import expand_use, is_use
from .value_reader import substitute


class Reader(FieldReader):
    """Works from declared fields alone, so a new kind of node needs no code here."""

    def read(self, shape: Shape, word: str, value: Any, place: Place, nesting: Nesting) -> Any:
        """Return the checked form of the value of the key `word`, or `INVALID`."""
        if nesting.arguments:
            value, place, nesting = substitute(value, place, nesting, bare=isinstance(shape, Expression))
        match shape:
            case Value():
                return self.values.value(shape, word, value, place, nesting)
            case Expression():
                return self.values.expression(shape, word, value, place, nesting)
            case Name():
                return self.values.name(word, value, place)
            case Key():
                return self.values.key(word, value, place)
            case Assignments():
                return self.values.assignments(value, place, nesting)
            case Child():
                return self.node(value, place, nesting._replace(in_step=True) if shape.is_step else nesting)
            case Many() if word in ("on", "reconsider_on") and isinstance(value, str) and ", " in value:
                return self.fault(place, f"for several messages, write a list: [{value}]")
            case Many():
                listed = items(value, place)
                return Incomplete.of([self.read(shape.item, word, item, at, nesting) for item, at in listed])
            case Part():
                return self.part(shape, word, value, place, nesting)
            case Named():
                return self.named(shape.definition(), word, value, place, nesting)
            case OneOf():
                return self.one_of(shape, value, place, nesting)
        return self.values.plain(value, place, nesting)

    def node(self, value: Any, place: Place, nesting: Nesting) -> Any:
        if isinstance(value, list | tuple):
            return self.built_in(Sequence, [("do", value, place, place)], place, nesting)
        if self.reading.kinds is not None:
            return self.node_from_asset(self.reading.kinds, value, place, nesting)
        if isinstance(value, BuiltIn):
            return self.built_in(type(value), fields_given(value, place), place, nesting)
        if call := call_of(value):
            return self.call(call.callee, entries(call.arguments, place), place, nesting)
        return self.fault(place, f"{brief(value)} is not a node; give an action, a list or a built-in")

    def node_from_asset(self, kinds: Mapping[str, object], value: Any, place: Place, nesting: Nesting) -> Any:
        if is_use(value) and "use" not in kinds:
            if extra := [key for key in value if key not in ("use", "name")]:
                name = value["use"] if isinstance(value["use"], str) else "Name"
                form = f"{{use: {{{name}: {{{extra[0]}: ...}}}}}}"
                return self.fault(
                    place, f'"{extra[0]}" cannot stand beside this use; for an argument, write {form}'
                )
            return expand_use(self.values, value, nesting, lambda *body: self.read(Child(), "use", *body))
        written = list(entries(value, place)) if isinstance(value, Mapping) else [(value, None, place, place)]
        naming = [entry for entry in written if entry[0] == "name" and len(written) > 1]
        written = [entry for entry in written if entry[0] != "name" or not naming]
        if len(written) != 1 or not isinstance(written[0][0], str):
            return self.fault(place, advice.not_one_node(value, [entry[0] for entry in written]))
        word, arguments, place, arguments_place = written[0]
        arguments, arguments_place, inner = substitute(arguments, arguments_place, nesting)
        if not isinstance(arguments, Mapping | list):
            arguments, arguments_place, inner = written[0][1], written[0][3], nesting
        kind = kinds.get(word)
        if isinstance(kind, type) and issubclass(kind, BuiltIn):
            if issubclass(kind, Decorator) and isinstance(arguments, int | float):
                measure = next((key for key in ("seconds", "times") if key in fields_of(kind)), None)
                form = f"{{{measure}: {arguments}, do: ...}}" if measure else "{do: ...}"
                return self.fault(place, f"{word} needs a node to run; write {{{word}: {form}}}")
            given = spread(fields_of(kind), arguments, arguments_place, whole=kind is Set)
            return self.built_in(kind, [*given, *naming], place, inner)
        callee = callee_of(kind) or (Callee(word, None) if self.is_stubbed(word, kinds, place) else None)
        if callee is None:
            return self.fault(place, advice.unknown_node(word, kinds, self.reading.defined))
        given = spread(callee.fields, arguments, arguments_place)
        return self.call(callee, [*given, *naming], place, inner, word)

    def is_stubbed(self, word: str, kinds: Mapping[str, object], place: Place) -> bool:
        """Tell whether to stub an unknown word. With no line it is from a recording, and so no typo."""
        return self.reading.names.stand_ins and not (place.line and advice.is_a_typo(word, kinds))

    def built_in(self, kind: type[BuiltIn], given: Given, place: Place, nesting: Nesting) -> Any:
        self.check_is_step(word_of(kind), kind._waits, place, nesting)
        if kind is Raise and not nesting.in_machine:
            self.fault(place, "raise is for the machine around it, and there is none; use send")
        inner = nesting._replace(in_machine=True) if kind is Machine else nesting
        return self.definition(kind, given, place, inner)

    def check_is_step(self, word: str, waits: bool, place: Place, nesting: Nesting) -> None:
        if waits and nesting.in_step:
            self.fault(place, f'"{word}" takes time, but a step finishes at once; move it to a state\'s do')

    def call(self, callee: Callee, given: Given, place: Place, nesting: Nesting, word: str = "") -> Call:
        self.check_is_step(word or callee.name, callee.waits, place, nesting)
        self.reading.count_definition(place)
        for problem in callee.problems:
            self.fault(place, problem)
        fields = {"name": Field("name", Name(), False), **callee.fields}
        given = list(given)
        if callee.takes_any:
            anything = Value(optional=True, calls_functions=False)
            fields = {str(key): Field(str(key), anything, False) for key, *_ in given} | callee.fields
        arguments, places = self.arguments(word or callee.name, fields, given, place, nesting)
        name = None if "name" in callee.fields or callee.takes_any else arguments.pop("name", None)
        call = Call(callee, arguments, name if isinstance(name, str) else None, word or callee.name)
        assign(call, _place=place, _field_places=places)
        return call

    def part(self, shape: Part, word: str, value: Any, place: Place, nesting: Nesting) -> Any:
        kind, fields = shape.definition, fields_of(shape.definition)
        positional = [declared.word for declared in fields.values() if declared.positional]
        if is_use(value):
            return expand_use(self.values, value, nesting, lambda *body: self.read(shape, word, *body))
        if isinstance(value, kind):
            return self.definition(kind, fields_given(value, place), place, nesting)
        if isinstance(value, Mapping):
            return self.definition(kind, entries(value, place), place, nesting)
        if isinstance(value, str) and value in shape.words:
            return value
        if isinstance(value, list | tuple) and 1 < len(value) <= len(positional):
            pairs = zip(positional, items(value, place), strict=False)
            given = [(key, item, at, at) for key, (item, at) in pairs]
            return self.definition(kind, given, place, nesting)
        if positional and (isinstance(value, str | int | float | Expr) or callable(value)):
            return self.definition(kind, [(positional[0], value, place, place)], place, nesting)
        forms = " or ".join([*shape.words, *(f"{{{key}: ...}}" for key in list(fields)[:2])])
        hint = did_you_mean(value, shape.words, f"write {forms}")
        return self.fault(place, f'"{word}" cannot be {brief(value)}{hint}')

    def named(self, kind: type[Definition], word: str, value: Any, place: Place, nesting: Nesting) -> Any:
        noun = word_of(kind)
        if isinstance(value, Mapping):
            bodies = [(name, body, at) for name, body, at, _ in entries(value, place)]
        elif isinstance(value, list | tuple) and all(isinstance(item, kind) for item in value):
            bodies = [(item.name, item, place) for item in value]
        else:
            form = (
                f"map each name to its {noun}" if self.reading.is_asset else f"be a list of {kind.__name__}"
            )
            return self.fault(place, f'"{word}" must {form}')
        found: dict[str, Any] = {}
        for written, body, at in bodies:
            name = self.values.name(noun, written, at)
            if name is INVALID:
                continue
            if "/" in name:
                self.fault(at, f'"{name}": a name cannot hold "/", which joins names into a path')
            elif name in found:
                self.fault(at, f'there is already a {noun} "{name}" here')
            else:
                found[name] = self.named_body(kind, name, body, at.inside(name), nesting)
        return Incomplete.of(list(found.values()), is_whole=len(found) == len(bodies))

    def named_body(self, kind: type[Definition], name: str, body: Any, place: Place, nesting: Nesting) -> Any:
        body, _, nesting = substitute(body, place, nesting)
        if is_use(body):
            result = expand_use(
                self.values,
                body,
                nesting,
                lambda used, _, inner: self.named_body(kind, name, used, place, inner),
            )
            return _only_a_name(kind, name) if result is INVALID else result
        if not isinstance(body, (kind, Mapping, type(None))):
            hint = 'to run a node, write it under "do"'
            self.fault(place, f'the {word_of(kind)} "{name}" must be a mapping; {hint}')
            return _only_a_name(kind, name)
        given = fields_given(body, place) if isinstance(body, Definition) else entries(body or {}, place)
        unnamed = [entry for entry in given if entry[0] != "name"]
        return self.definition(kind, [("name", name, place, place), *unnamed], place, nesting)

    def one_of(self, shape: OneOf, value: Any, place: Place, nesting: Nesting) -> Any:
        if is_use(value):
            return expand_use(self.values, value, nesting, lambda *body: self.read(shape, "use", *body))
        if type(value) in shape.kinds.values():
            return self.definition(type(value), fields_given(value, place), place, nesting)
        if callable(value) and not isinstance(value, type):
            return value
        arguments, at = None, place
        if isinstance(value, Mapping) and len(value) == 1:
            ((value, arguments, place, at),) = entries(value, place)
        if isinstance(value, type) and value in shape.kinds.values():
            value = word_of(value)
        if not isinstance(value, str):
            return self.fault(place, advice.not_a_curve(shape.noun, value))
        functions = self.reading.names.functions
        if value in functions:
            return functions[value] if arguments is None else self.fault(at, f"{value} takes no arguments")
        if value in ("keys", "value_keys") and (typo := advice.typo_in_keys(arguments)):
            return self.fault(at, typo)
        if kind := shape.kinds.get(value):
            return self.definition(kind, spread(fields_of(kind), arguments, at), place, nesting)
        if self.is_stubbed(value, shape.kinds, place):
            return missing_function(value)
        known = f"write one of {', '.join(shape.kinds)}" if shape.kinds else "pass it in functions="
        hint = did_you_mean(value, [*shape.kinds, *functions], known)
        return self.fault(place, f'no {shape.noun} "{value}"{hint}')


def _only_a_name(kind: type[Definition], name: str) -> Definition:
    """Keep a faulty state's name known, so that transitions to it are not reported as well."""
    definition = object.__new__(kind)
    assign(definition, name=name)
    return definition
