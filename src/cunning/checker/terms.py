"""The solver's back end for terms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..decisions.form import Fact
from ..expressions import Apply, Compare, Const, Invoke, Read, Source, Term, Type, text_of, walk
from ..model import Behavior
from ..model.declarations import Variable
from ..model.definition import term_of
from ..model.leaves import GROUP_PREFIX
from ..scenarios.things import label_of
from .arithmetic import ARITHMETIC, calculate
from .estimates import Estimates
from .formulas import Real, Truth, both, either, negated, truth_if
from .index import AssetIndex
from .unknowns import EACH, FLAG, MESSAGE, SECONDS, Address, Holds, Leeway, Lookup, Unknown, Unknowns
from .values import (
    NONE,
    Value,
    are_equal,
    connected,
    of_number,
    of_truth,
    ordered,
    plain_operation,
    raising,
    value_if,
)

MEMBERS = "<members>"
"""Stands for the members of all objects and messages, where a name is expected."""
TOKENS = "<tokens>"
"""Among the written entries once a token or a partner may have been given up."""
LENGTHS = ("distance_to", "distance_between", "path_length")
ABOUT_TOKENS = ("is_free", "seat")
UNDONE = (*ABOUT_TOKENS, "invitations")
"""The functions whose results may change when an activity is stopped."""
_QUESTIONS = (*LENGTHS, *ABOUT_TOKENS, "line_of_sight")
_SEAT = Variable(type="int", min=0)
_MESSAGE_FIELDS = {"name": Type.STR, "failed": Type.BOOL, "flags": Type.INT}


@dataclass(frozen=True)
class Scope:
    """Where and when a term is worked out. What it leaves open is unknown."""

    owner: str = ""
    elapsed: Real = None
    outcome: Callable[[], Value] | None = None
    message: str | None = None
    """The name of the message that is arriving."""
    target: str = ""
    """The id of whatever lists the targets."""
    is_in: Callable[[str], Truth] | None = None
    written: Mapping[str, Value] = field(default_factory=dict)
    """Blackboard entries that steps have just set."""
    locals: Mapping[str, Value] = field(default_factory=dict)
    lookup: Lookup | None = None
    """With this, nothing is unknown."""


class Terms:
    def __init__(self, index: AssetIndex, unknowns: Unknowns, leeway: Mapping[str, Leeway]) -> None:
        self.unknowns = unknowns
        self.estimates = Estimates(unknowns.logic)
        self._declared: dict[str, Variable] = {**index.blueprint.inputs, **index.blueprint.blackboard}
        self._leeway = leeway
        self._lists = {
            each.id: (term_of(each.for_each), index.for_each_owner(each))
            for each in index.places
            if isinstance(each, Behavior) and each.for_each is not None
        }
        """By the id of a behavior: its `for_each`, and whose target that may read."""
        self._fixed: dict[int, tuple[Term, Value | None]] = {}
        self._nearby_by_radius: dict[float, Unknown] = {}

    def named(self, name: str) -> Unknown:
        declared, leeway = self._declared.get(name) or Variable(), self._leeway.get(name, Leeway.NOTHING)
        return self.unknowns.get(name, declared, (name,), leeway=leeway)

    def value(self, term: Term, scope: Scope) -> Value:
        if scope.lookup or scope.written or isinstance(term, Const | Read):
            return self._value(term, scope)
        if id(term) not in self._fixed:
            self._fixed[id(term)] = term, None if _depends_on_scope(term) else self._value(term, scope)
        return self._fixed[id(term)][1] or self._value(term, scope)

    def holds(self, guard: Any, scope: Scope) -> Truth:
        """Whether the guard in a definition's field holds. A missing one does."""
        return guard is None or self.value(term_of(guard), scope).holds

    def _value(self, term: Term, scope: Scope) -> Value:
        if isinstance(term, Const):
            return self.unknowns.texts.value_of(term.value)
        if isinstance(term, Read):
            return self._read(term, scope)
        if isinstance(term, Invoke):
            what = f"the game's function {term.name or getattr(term.function, '__name__', '')}".strip()
            return self._call(term, term.name, scope, _of_type(term.type), f"it depends on {what}")
        if isinstance(term, Compare):
            return self._compare(term, scope)
        return self._apply(term, scope)

    def _of(self, unknown: Unknown, scope: Scope) -> Value:
        return unknown.value if scope.lookup is None else self.unknowns.texts.value_of(scope.lookup(unknown))

    def _free(self, key: str, scope: Scope, declared: Variable) -> Value:
        return self._of(self.unknowns.get(key, declared), scope)

    def _key(self, term: Term, scope: Scope) -> str:
        """Return the same text for two terms only if they are sure to have the same value."""
        key = text_of(term)
        for part in walk(term):
            if isinstance(part, Invoke) and scope.target:
                key += f" for {scope.target}"
            elif isinstance(part, Apply) and part.operation in ("random", "is_in"):
                key += f" {id(part)} in {scope.owner}"
            elif isinstance(part, Apply) and part.operation in UNDONE and TOKENS in scope.written:
                key += f" after {scope.written[TOKENS].number}"
            elif isinstance(part, Read) and part.source is Source.LOCAL:
                key += f" {id(term)}"
            elif part == Read(Source.CONTEXT, "group"):
                key += "".join(f" after {v.number}" for name, v in scope.written.items() if "." in name)
            elif isinstance(part, Read) and part.source is Source.CONTEXT:
                by_name = {"target": scope.target, "message": scope.message}
                key += f" for {by_name.get(part.name) or scope.owner}"
            elif isinstance(part, Read) and part.name in scope.written:
                key += f" after {scope.written[part.name].number}"
        return key

    def _unmodeled(self, term: Term, scope: Scope) -> Value:
        doubt = f"the solver has no formula for {text_of(term)}"
        key = self._key(term, scope)
        leeway = Leeway.NAN if term.type in (Type.FLOAT, Type.OBJECT) else Leeway.NOTHING
        value = self._of(self.unknowns.get(key, _of_type(term.type), doubt=doubt, leeway=leeway), scope)
        return raising(value, self._free(f"{key} raises", scope, FLAG).truth)

    def _read(self, term: Read, scope: Scope) -> Value:
        if term.source is Source.LOCAL:
            return scope.locals[term.name]
        if term.source is not Source.CONTEXT:
            return scope.written.get(term.name) or self._of(self.named(term.name), scope)
        if term.name == "elapsed" and scope.elapsed is not None:
            return of_number(scope.elapsed)
        if term.name in ("elapsed", "now", "dt"):
            return self._free(f"{term.name} of {scope.owner * (term.name == 'elapsed')}", scope, SECONDS)
        if term.name == "group" or (term.name == "message" and scope.message):
            return Value(1)
        address = self._address(term, scope)
        return self._of(self.unknowns.get(self._key(term, scope), Variable(), address), scope)

    def _address(self, term: Term, scope: Scope) -> Address | None:
        if isinstance(term, Read) and term.source is Source.CONTEXT:
            return (MESSAGE + scope.message,) if term.name == "message" and scope.message else None
        if isinstance(term, Read):
            return None if term.source is Source.LOCAL or term.name in scope.written else (term.name,)
        if isinstance(term, Apply) and term.operation in ("nearby", "invitations"):
            label = _label(term.operands[0])
            return (term.operation if label is None else f"{term.operation}({label})",)
        if isinstance(term, Apply) and term.operation in (".", "[]"):
            owner, key = term.operands
            if isinstance(key, Const) and owner == Read(Source.CONTEXT, "group"):
                return (f"{GROUP_PREFIX}{key.value}",)
            if (
                isinstance(key, Const)
                and owner == Read(Source.CONTEXT, "target")
                and scope.target in self._lists
            ):
                listed, outer = self._lists[scope.target]
                address = self._address(listed, Scope(target=outer))
                return address and (*address, EACH, key.value)
            if isinstance(key, Const) and (address := self._address(owner, scope)):
                return (*address, key.value)
        return None

    def _apply(self, term: Apply, scope: Scope) -> Value:
        operation, first = term.operation, term.operands[0] if term.operands else Const(None)
        if operation == "watch":
            return self.value(first, scope)
        if operation == f"fact:{Fact.WITH_KEPT.value}":
            listed = self.value(term.operands[1], scope)
            # A story cannot begin with a target that is kept, so a sample has none.
            is_kept = not scope.lookup and self.unknowns.flag(f"kept by {scope.owner}")
            return of_truth(either(listed.is_true, is_kept), listed.raises)
        if operation.startswith("fact:"):
            return self._fact(Fact(operation.removeprefix("fact:")), first, scope)
        if operation in _QUESTIONS:
            declared = SECONDS if operation in LENGTHS else _SEAT if operation == "seat" else FLAG
            return self._call(term, operation, scope, declared)
        if operation == "invitations":
            return self._call(term, operation, scope, _of_type(term.type))
        if operation == "is_in":
            if scope.is_in and isinstance(first, Const):
                return of_truth(scope.is_in(str(first.value)))
            return self._free(self._key(term, scope), scope, _of_type(term.type))
        if operation == "nearby":
            return self._nearby(term, first, scope)
        if operation == "random":
            low, high = (self.value(operand, scope) for operand in term.operands)
            share = self._free(self._key(term, scope), scope, Variable(type="float", min=0, max=1))
            span = calculate("-", [high, low], self.estimates) or NONE
            drawn = calculate("*", [span, share], self.estimates) or NONE
            return calculate("+", [low, drawn], self.estimates) or NONE
        operands = [self.value(operand, scope) for operand in term.operands]
        if operation in (".", "[]"):
            return self._member(term, operands, scope)
        if operation in ARITHMETIC:
            return calculate(operation, operands, self.estimates) or self._unmodeled(term, scope)
        if operation in ("to_number", "type_of"):
            return self._conversion(term, operands[0], scope)
        return plain_operation(operation, operands) or self._unmodeled(term, scope)

    def _conversion(self, term: Apply, operand: Value, scope: Scope) -> Value:
        key, texts = self._key(term, scope), self.unknowns.texts
        is_odd = self._free(f"{key} is odd", scope, FLAG).truth
        if term.operation == "to_number":
            read = value_if(operand.is_text, self._free(key, scope, Variable(type="float")), operand)
            is_nan = negated(either(operand.is_number, both(operand.is_text, negated(is_odd))))
            number = of_number(
                read.number, is_nan=is_nan, is_infinite=read.is_infinite, raises=operand.raises
            )
            return replace(number, may_be_minus_zero=True)
        value = texts.value_of("object")
        kinds = {
            "list": is_odd,
            "number": operand.is_numeric,
            "bool": operand.is_bool,
            "text": operand.is_text,
            "none": operand.is_none,
        }
        for word, is_it in kinds.items():
            value = value_if(is_it, texts.value_of(word), value)
        return raising(value, operand.raises)

    def _fact(self, which: Fact, operand: Term, scope: Scope) -> Value:
        if which in (Fact.OUTCOME, Fact.LAYER_OUTCOME) and scope.outcome is not None:
            return scope.outcome()
        about = operand.value if isinstance(operand, Const) else None
        if which is Fact.DRAWN_DELAY:
            return self._free(f"delay of {id(about)}", scope, SECONDS)
        assert which is Fact.MAY_CHOOSE
        return self._free(f"may choose {scope.target or scope.owner}", scope, FLAG)

    def _member(self, term: Apply, operands: Sequence[Value], scope: Scope) -> Value:
        (owner, key), written = operands, term.operands[1]
        is_field = term.operands[0] == Read(Source.CONTEXT, "message") and isinstance(written, Const)
        word = getattr(written, "value", None)
        if term.operands[0] == Read(Source.CONTEXT, "group") and isinstance(word, str):
            return self._read(Read(Source.BLACKBOARD, GROUP_PREFIX + word), scope)
        if is_field and scope.message and word == "name":
            return self.unknowns.texts.value_of(scope.message)
        if owner.items and type(word) is int and -len(owner.items) <= word < len(owner.items):
            return raising(owner.items[word], owner.raises)
        declared = Variable(type=_MESSAGE_FIELDS.get(str(word), Type.OBJECT).value if is_field else None)
        leeway = (
            self._leeway.get(MEMBERS, Leeway.NOTHING) if declared.type in (None, "object") else Leeway.NOTHING
        )
        unknown = self.unknowns.get(
            self._key(term, scope), declared, self._address(term, scope), leeway=leeway
        )
        return raising(self._of(unknown, scope), either(owner.raises, key.raises, owner.is_none))

    def _call(
        self, term: Apply | Invoke, name: str, scope: Scope, declared: Variable, doubt: str = ""
    ) -> Value:
        labels = [_label(operand) for operand in term.operands]
        call = f"{name}({', '.join(map(str, labels))})" if labels and None not in labels else name
        leeway = Leeway.NONE if name in ("path_length", "seat") else Leeway.NOTHING
        key, address = self._key(term, scope), (call,) if name else None
        unknown = self.unknowns.get(key, declared, address, doubt=doubt, leeway=leeway)
        operands = [self.value(operand, scope) for operand in term.operands]
        value = self._of(unknown, scope)
        if isinstance(term, Apply) and name not in ABOUT_TOKENS:
            nothing = NONE if name in LENGTHS else of_truth(False)
            value = value_if(either(*(each.is_none for each in operands)), nothing, value)
        return raising(value, either(*(each.raises for each in operands)))

    def _nearby(self, term: Apply, radius: Term, scope: Scope) -> Value:
        """A wider radius never lists fewer agents."""
        agents = self._call(term, "nearby", scope, _of_type(term.type))
        if isinstance(radius, Const) and radius.value not in self._nearby_by_radius:
            own = self._nearby_by_radius[radius.value] = self.unknowns.by_key[self._key(term, scope)]
            for other_radius, other in self._nearby_by_radius.items():
                fewer, more = (other, own) if other_radius < radius.value else (own, other)
                for each in (own, other):
                    self.unknowns.logic.know(
                        each.names[0], ordered("<=", fewer.value.number, more.value.number)
                    )
        return raising(agents, negated(self.value(radius, scope).is_numeric))

    def _compare(self, term: Compare, scope: Scope) -> Value:
        links = [
            self._comparison(Compare((symbol,), term.operands[at : at + 2]), scope)
            for at, symbol in enumerate(term.operators)
        ]
        return connected(links, is_and=True)

    def _comparison(self, term: Compare, scope: Scope) -> Value:
        symbol, (left, right) = term.operators[0], (self.value(each, scope) for each in term.operands)
        raises = either(left.raises, right.raises)

        def open_question(symbol: str, address: Address | None = None) -> Truth:
            key = self._key(Compare((symbol,), term.operands), scope)
            return self._of(self.unknowns.get(key, FLAG, address), scope).is_true

        def equals(other: Value) -> Truth:
            are_things = both(left.is_thing, other.is_thing)
            equal = are_equal(left, other)
            return either(equal, are_things is not False and both(are_things, open_question("==")))

        if symbol in ("==", "!="):
            truth = equals(right)
        elif symbol in ("is", "is not"):
            truth = both(equals(right), truth_if(left.is_bool, right.is_bool, negated(right.is_bool)))
        elif symbol in ("in", "not in") and isinstance(term.operands[1], Apply | Const) and right.items:
            truth = either(*map(equals, right.items))
        elif symbol in ("in", "not in"):
            item, address = term.operands[0], self._address(term.operands[1], scope)
            address = (*address, Holds(item.value)) if address and isinstance(item, Const) else None
            truth = both(either(right.is_true, right.is_text), open_question("in", address))
            raises = either(raises, right.is_numeric, right.is_none)
        else:
            are_texts = both(left.is_text, right.is_text)
            by_number = both(left.is_number, right.is_number, ordered(symbol, left.number, right.number))
            truth = either(by_number, are_texts is not False and both(are_texts, open_question(symbol)))
            raises = either(raises, negated(either(are_texts, both(left.is_numeric, right.is_numeric))))
        return of_truth(negated(truth) if symbol in ("!=", "is not", "not in") else truth, raises)


def _depends_on_scope(term: Term) -> bool:
    return any(
        isinstance(part, Invoke)
        or (isinstance(part, Read) and part.source in (Source.CONTEXT, Source.LOCAL))
        or (isinstance(part, Apply) and part.operation.startswith(("fact:", "is_in", "random")))
        for part in walk(term)
    )


def _of_type(kind: Type) -> Variable:
    return Variable(type="object" if kind is Type.NONE else kind.value)


def _label(operand: Term) -> Any:
    """Return what a story calls an argument, if that is always the same."""
    if isinstance(operand, Const):
        return label_of(operand.value)
    is_thing = isinstance(operand, Read) and operand.source is Source.INPUT and operand.type is Type.OBJECT
    return text_of(operand) if is_thing else None
