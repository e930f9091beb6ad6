"""The values that compiled code's expressions have besides numbers: text, things, points and lists."""

import dataclasses
import functools
import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self, cast

from ..decisions.form import Fact
from ..decisions.timing import period_number
from ..expressions import Apply, Const, Invoke, Read, Source, Term, text_of, walk
from ..lowering.form import ANY, BOOL, FLOAT, LIST, LONG, TEXT, THING, WORD, Type, Value, Variable
from ..lowering.terms import ARITHMETIC, ORDERS, NotCoveredError, Result, Terms, draws, is_written_out
from ..model.definition import term_of
from . import values
from .inference import MESSAGE, MESSAGE_DATA, is_point
from .tokens import is_free, seat_of
from .values import box, fits, is_none, unbox

if TYPE_CHECKING:
    from .unit import CompiledUnit

_NEVER_FAILING = (*ARITHMETIC, "and", "or", "not", "if", "watch", "copy", "tuple", "list", "is_in")
_NOUNS: dict[Any, str] = {BOOL: "true or false", FLOAT: "a number", TEXT: "text", LIST: "a list"}


class CompiledTerms(Terms):
    unit: "CompiledUnit"

    @property
    def brain(self) -> Value:
        return self.code.this

    def type_of(self, term: Term) -> Type:
        return self.unit.cast.types.of(self.unit.blueprint, term)

    def has_effect(self, term: Term) -> bool:
        for each in walk(term):
            if isinstance(each, Read):
                is_local = each.source is Source.LOCAL
                type = self.locals[each.name].type if is_local else self.type_of(each)
                if type == ANY or getattr(self.unit.blueprint.inputs.get(each.name), "every", None):
                    return True
            elif isinstance(each, Invoke) or (
                isinstance(each, Apply) and each.operation not in _NEVER_FAILING and ":" not in each.operation
            ):
                return True
        return draws(term)

    def tick_number(self) -> Value:
        return (self.brain["passes"] + self.brain["offset"]).to(FLOAT)

    def offset(self) -> Value:
        return self.brain["offset"].to(FLOAT)

    # Conversions

    def typed(self, term: Term, type: Type) -> Value:
        """Work a term out as a value of a type. It fails if it turns out to be of another."""
        if type == BOOL:
            return self.truth(term)
        if type == LIST:
            return self.list(term)
        return self.convert(self.write(term), type, term)

    def convert(self, result: Result, type: Type, term: Term | None) -> Value:
        if type == BOOL:
            return self.as_truth(result)
        value: Value = self.code.constant(ANY, None) if result is None else result
        what = (
            "this"
            if term is None or (isinstance(term, Read) and term.source is Source.LOCAL)
            else text_of(term)
        )
        if type == LONG:
            return self.whole(self.convert(value, FLOAT, term), what)
        if value.type == type or (value.type, type) == (BOOL, FLOAT):
            return value.to(type)
        if value.type == self.unit.cast.message:
            raise NotCoveredError("use a whole message; read its data or another field")
        if value.type == ANY and type != LIST:
            self.code.fail_if(~fits(value, type), f"{what} is not {_NOUNS[type]}")
            return unbox(value, type)
        if type == ANY and value.type != LIST:
            return box(value)
        noun = _NOUNS.get(type, "a single value")
        raise NotCoveredError(f"use {what}, which is {_NOUNS.get(value.type, 'no list')}, as {noun}")

    def as_number(self, result: Result, term: Term | None = None) -> Value:
        return self.convert(result, FLOAT, term)

    def number_or_none(self, term: Term) -> Value:
        return self.typed(term, ANY if self.type_of(term) == ANY else FLOAT)

    def as_truth(self, result: Result) -> Value:
        value: Value = self.code.constant(BOOL, False) if result is None else result
        if value.type in (FLOAT, TEXT):
            return value.differs(None)
        if value.type == LIST:
            return value.apply("length", gives=WORD) > 0
        return (
            values.is_true(value) if value.type == ANY else value if value.type == BOOL else value["is_set"]
        )

    def compare(self, left: Result, symbol: str, right: Result) -> Value:
        if symbol in ORDERS:
            raise NotCoveredError("put text in order")
        if left is None or right is None:
            other = right if left is None else left
            if other is not None and other.type == self.unit.cast.message:
                return cast(Value, ~other["is_set"])
            return (
                is_none(other)
                if other is not None and other.type == ANY
                else self.code.constant(BOOL, other is None)
            )
        if left.type == right.type == TEXT:
            return cast(Value, left.equals(right))
        first, second = (self.convert(each, ANY, None) for each in (left, right))
        is_same = values.is_same(first, second)
        return is_same & values.kind(first).equals(values.kind(second)) if symbol == "is" else is_same

    def choose(self, condition: Value, then: Term, otherwise: Term | Result, whole: Term) -> Result:
        type = self.type_of(whole)
        if (
            getattr(otherwise, "type", None) == self.unit.cast.message
            and getattr(whole, "operation", "") == "and"
        ):
            otherwise = None

        def other() -> Value:
            return (
                self.typed(otherwise, type)
                if isinstance(otherwise, Term)
                else self.convert(otherwise, type, None)
            )

        if not self.has_effect(whole):
            return condition.select(self.typed(then, type), other())
        result = Variable(self.code, type, name="chosen")
        with self.code.when(condition):
            result.set(self.typed(then, type))
        with self.code.when(~condition):
            result.set(other())
        return result.get()

    # Names

    def constant(self, value: Any) -> Result:
        return values.literal(self.code, value)

    def variable(self, term: Read) -> Result:
        if term.source is not Source.CONTEXT:
            value = self.brain["inputs" if term.source is Source.INPUT else "blackboard"][term.name]
            if getattr(self.unit.declared[term.name], "every", None):
                value = self._cached(term.name, value)
            return value.to(FLOAT) if value.type == LONG else value
        if term.name == "dt":
            return self.brain["dt"]
        if term.name == "target":
            return self.target()
        if term != MESSAGE:
            raise NotCoveredError("use a group's blackboard; share it through inputs and actions instead")
        message = self.scope.message()
        return self.brain["director"]["no_message"] if message is None else message

    def target(self) -> Value:
        return self.code.constant(ANY, None) if self.scope.target is None else self.scope.target()

    def _cached(self, name: str, fresh: Value) -> Value:
        if fresh.type == LIST:
            raise NotCoveredError(f'cache the list "{name}"; remove its "every", and fill it less often')
        kinds = (("", fresh.type), (" period", FLOAT), (" is kept", BOOL))
        value, period, is_kept = (self.unit.memory(f"cached {name}{part}", type) for part, type in kinds)
        now = self.number(period_number(cast(Any, self.unit.blueprint.inputs[name].every))).named("period")
        with self.code.when(~is_kept.get() | period.get().differs(now)):
            value.set(fresh)
            period.set(now)
            is_kept.set(True)
        return value.get()

    def store(self, key: str, written: object) -> None:
        self.store_result(key, self.write(term_of(written)), term_of(written))

    def store_result(self, key: str, result: Result, term: Term | None = None) -> None:
        if key not in self.unit.types:
            raise NotCoveredError("use a group's blackboard; share it through inputs and actions instead")
        if (type := self.unit.types[key]) == LIST:
            raise NotCoveredError(f'set the list "{key}", whose memory is the game\'s; set it in an action')
        declared, code = self.unit.declared[key]._known_type, self.code
        wanted = {"bool": BOOL, "int": LONG, "float": FLOAT}.get(declared.value, type)
        may_be_none = result is not None and result.type == ANY
        if may_be_none and type != ANY:
            code.fail_if(is_none(result), f'"{key}" cannot be set to none; give it a default of null')
        if result is None or wanted == type or not may_be_none:
            self.brain["blackboard"][key] = self._stored(
                self.convert(result, ANY if result is None else wanted, term), type
            )
            return
        stored = Variable(code, ANY, name=key)
        with code.when(~is_none(result)):
            stored.set(box(self.convert(result, wanted, term)))
        self.brain["blackboard"][key] = stored.get()

    @staticmethod
    def _stored(value: Value, type: Type) -> Value:
        return box(value) if type == ANY else value

    # Lists

    def list(self, term: Term) -> Value:
        if isinstance(term, Apply) and term.operation == "copy":
            return self.list(term.operands[0])
        if isinstance(term, Const) or is_written_out(term):
            return values.literal(self.code, _data_of(term), is_list=True)
        return self.convert(self.write(term), LIST, term)

    def each_item(self, items: Term) -> Iterator[Value]:
        """Yield an item while writing what is done for each."""
        return self.items_of(items)()

    def items_of(self, items: Term) -> Callable[[], Iterator[Value]]:
        """Work a list out once, and return what goes through it."""
        if is_written_out(items) and any(isinstance(each, Read | Invoke) for each in walk(items)):
            return [self.typed(item, ANY) for item in cast(Apply, items).operands].__iter__
        listed = self.list(items).named("items")
        count = listed.apply("length", gives=WORD).named("count")
        return lambda: (listed.apply("item", index, gives=ANY) for index in self.code.counting(count))

    def each_target(self, targets: Term) -> Iterator[Self]:
        if isinstance(targets, Apply) and targets.operation == f"fact:{Fact.WITH_KEPT.value}":
            behavior, listed = targets.operands
            found = self.with_kept(cast(Const, behavior).value, self.items_of(listed))
        else:
            found = self.each_item(targets)
        for target in found:
            yield self.about(target.named("target"))

    def with_kept(self, behavior: object, listed: Callable[[], Iterator[Value]]) -> Iterator[Value]:
        kept = cast(Value, self.facts[Fact.WITH_KEPT](behavior, self))
        for index in self.code.counting(kept["count"]):
            target = kept["items", index].named("kept")
            with self.code.block(name="listed") as block:
                for item in listed():
                    block.leave_if(values.is_same(item, target))
                yield target
        yield from listed()

    def about(self, target: Value) -> Self:
        return dataclasses.replace(self, scope=dataclasses.replace(self.scope, target=lambda: target))

    def contains(self, items: Term, wanted: Result) -> Value:
        found, sought = Variable(self.code, BOOL, name="is found"), self.convert(wanted, ANY, None)
        for item in self.each_item(items):
            found.set(found.get() | values.is_same(item, sought))
        return found.get()

    def _item(self, term: Apply) -> Value:
        owner, index = term.operands
        is_list = self.type_of(owner) == LIST or is_written_out(owner)
        value, at = self.typed(owner, LIST if is_list else ANY), self.number(index)
        if not is_list:
            self.code.fail_if(~values.is_point(value), f"{text_of(owner)} is not a point")
        is_flat = self.code.constant(BOOL, False) if is_list else values.kind(value).equals(values.IS_POINT2)
        count = value.apply("length", gives=WORD).to(FLOAT) if is_list else is_flat.select(2.0, 3.0)
        at = (at < 0.0).select(at + count, at).named("at")
        self.code.fail_if(
            ~((at >= 0.0) & (at < count) & at.equals(at.apply("floor"))), f"there is no {text_of(term)}"
        )
        if is_list:
            return value.apply("item", at.to(WORD), gives=ANY)
        x, y, z = map(value.apply, "xyz")
        return box(at.equals(0.0).select(x, at.equals(1.0).select(y, z)))

    # The game's things

    def other(self, term: Apply | Invoke) -> Result:
        ask, types, operands = self.unit.cast.ask, self.unit.cast.types, term.operands
        if isinstance(term, Invoke):
            given = [self.typed(*pair) for pair in zip(operands, types.parameters[term.name], strict=False)]
            return ask(f"function {term.name}", self.brain, *given)
        match term.operation:
            case ".":
                return self._member(term, cast(Const, operands[1]).value)
            case "[]":
                return self._item(term)
            case "tuple" | "list":
                return values.point(*map(self.number, operands)) if is_point(term) else self.list(term)
            case "len":
                return self.list(operands[0]).apply("length", gives=WORD).to(FLOAT)
            case "is_in":
                return self.is_in(self.typed(operands[0], TEXT))
            case "is_free" | "seat":
                low, high = self.unit.claims_in(self.scope.owner)
                about = is_free if term.operation == "is_free" else seat_of
                return about(self.unit.cast, self.brain, self.typed(operands[0], ANY), low, high)
            case "distance_to" | "distance_between" | "line_of_sight" | "path_length":
                return self._of_the_world(term)
        return super().other(term)

    def is_in(self, name: Value) -> Value:
        if name.operation == "literal":
            named = [id for id in self.unit.places if f"/{self.unit.path_of(id)}".endswith(f"/{name.detail}")]
            return functools.reduce(
                operator.or_, map(self.unit.is_active, named), self.code.constant(BOOL, False)
            )
        return self.unit.cast.invoke(self.unit.cast.brain, "is_in", self.brain, name)

    def _member(self, term: Apply, name: str) -> Value:
        owner, code = term.operands[0], self.code
        if owner not in (MESSAGE, MESSAGE_DATA):
            return self._member_of(self.typed(owner, ANY), term, name)
        message: Value = self.write(MESSAGE).named("message")
        code.fail_if(~message["is_set"], "there is no message here")
        if owner == MESSAGE:
            if name == "data" and self.unit.cast.types.payload:
                code.fail_if(message["is_mapping"], "message.data is a mapping; read its keys one by one")
            return message[name].to(FLOAT) if name == "flags" else message[name]
        result, has_key = Variable(code, self.type_of(term), name=name), message[f"has key {name}"]
        with code.when(has_key):
            result.set(message["payload"][name])
        with code.when(~has_key):
            code.fail_if(~fits(message["data"], THING), f'the data of the message has no "{name}"')
            read = self.unit.cast.ask(f"read {name}", self.brain, unbox(message["data"], THING))
            result.set(self.convert(read, result.type, term))
        return result.get()

    def _member_of(self, owner: Value, term: Apply, name: str) -> Value:
        type = self.type_of(term)
        with self.code.block(type, name=name) as block:
            if name in ("x", "y", "z") and type in (FLOAT, ANY):
                with self.code.when(
                    values.kind(owner) >= (values.IS_POINT3 if name == "z" else values.IS_POINT2)
                ):
                    block.leave(self.convert(owner.apply(name), type, term))
            self.code.fail_if(
                ~fits(owner, THING), f'{text_of(term.operands[0])} is no thing, and has no "{name}"'
            )
            block.leave(self.unit.cast.ask(f"read {name}", self.brain, unbox(owner, THING)))
        return block.result

    def position_of(self, thing: Value) -> Value:
        position = Variable(self.code, ANY, thing, "position")
        with self.code.when(fits(thing, THING)):
            position.set(self.unit.cast.ask("position_of", self.brain, unbox(thing, THING)))
        self.code.fail_if(~values.is_point(position.get()), "something here has no position")
        return position.get()

    def distance(self, first: Value, second: Value) -> Value:
        self.code.fail_if(values.kind(first).differs(values.kind(second)), "a point in 2D meets one in 3D")
        return values.length_of(*(first.apply(axis) - second.apply(axis) for axis in "xyz"))

    def _of_the_world(self, term: Apply) -> Value:
        ends = [self.typed(operand, ANY).named("place") for operand in term.operands]
        first, second = [box(self.brain["agent"]), *ends][-2:]
        result, ask = Variable(self.code, self.type_of(term), name=term.operation), self.unit.cast.ask
        with self.code.when(~is_none(second) & (~is_none(first) | (term.operation == "path_length"))):
            if term.operation == "line_of_sight":
                result.set(ask("line_of_sight", self.brain, first, second))
            elif term.operation == "path_length":
                result.set(ask("path_length", self.brain, second))
            else:
                result.set(box(self.distance(self.position_of(first), self.position_of(second))))
        return result.get()


def _data_of(term: Term) -> Any:
    if isinstance(term, Const):
        return term.value
    if not is_written_out(term):
        raise NotCoveredError(
            'put an expression in a list, except in a point, for "in", "for_each" or "points"'
        )
    return [_data_of(each) for each in cast(Apply, term).operands]
