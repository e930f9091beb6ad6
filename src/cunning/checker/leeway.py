"""Finds what names may hold besides what they are declared to: an asset's own `set` is not clamped."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..expressions import Apply, Compare, Const, Read, Source, Term, Type, walk
from ..model import Accept, Condition, If, Invite, Machine, Raise, Sequence, Set, Transition, WaitFor
from ..model.declarations import Entry, Variable
from ..model.definition import term_of
from ..model.leaves import Outgoing
from .formulas import both, either, floor, negated, same
from .index import AssetIndex, contents, everything_in
from .logic import Logic
from .terms import MEMBERS, Scope, Terms
from .unknowns import Leeway, Unknowns
from .values import NONE, Value, of_truth, raising, value_if

_DATA = Apply(".", (Read(Source.CONTEXT, "message"), Const("data")), Type.OBJECT)


def as_stored(value: Value, entry: Entry | None) -> Value:
    """Return what an entry holds once it is set. A value of another type raises."""
    kind = Type.OBJECT if entry is None else entry._known_type
    if kind is Type.BOOL:
        return raising(value_if(value.is_none, NONE, of_truth(value.is_true)), value.raises)
    if not kind.is_number:
        return value
    fits = value.is_numeric
    if kind is Type.INT:
        is_whole = value.is_infinite is not True and same(floor(value.number), value.number)
        fits = both(value.is_number, negated(value.is_infinite), is_whole)
    return raising(value, negated(either(fits, value.is_none)))


def leeway_of_names(index: AssetIndex) -> dict[str, Leeway]:
    """Assume that all names are as declared, and widen those that a write then leads out, until none does."""
    leeway = defaultdict(lambda: Leeway.NOTHING, dict.fromkeys(_expected_to_be_none(index), Leeway.NONE))
    writes, packed = list(_writes(index)), list(_packed_numbers(index))
    before = None
    while (writes or packed) and leeway != before:
        before = dict(leeway)
        terms = Terms(index, Unknowns(logic := Logic()), before)
        for name, term, guard in writes:
            entry = index.blueprint.blackboard.get(name)
            value = as_stored(terms.value(term, Scope()), entry)
            is_written = both(terms.holds(guard, Scope()), negated(value.raises))
            for how, is_so in terms.unknowns.breaches(value, entry or Variable()).items():
                if logic.may_hold(is_written, is_so):
                    leeway[name] |= how
        if any(logic.may_hold(terms.value(term, Scope()).is_nan) for term in packed):
            leeway[MEMBERS] = Leeway.NAN
    return dict(leeway)


def _expected_to_be_none(index: AssetIndex) -> Iterator[str]:
    """A typed name is taken never to be none, unless the asset itself expects that."""
    yield from (name for name, entry in index.blueprint.blackboard.items() if entry.default is None)
    for part in index.parts:
        inside = list(walk(part)) if isinstance(part, Compare) else []
        if any(isinstance(term, Const) and term.value in (None, "none") for term in inside):
            yield from (term.name for term in inside if isinstance(term, Read))


def _writes(index: AssetIndex) -> Iterator[tuple[str, Term, Any]]:
    """Yield each entry that the asset writes, with the value, and a guard that is known to hold then."""
    for node in index.definitions:
        if isinstance(node, WaitFor | Invite | Accept) and node.into:
            yield node.into, _DATA, None
        elif isinstance(node, Set):
            guard, changed = _guard_before(index, node)
            read = {part.name for part in walk(term_of(guard)) if isinstance(part, Read)}
            for name, value in node.values.items():
                yield name, term_of(value), guard if read.isdisjoint(changed) else None
                changed.add(name)


def _guard_before(index: AssetIndex, node: Set) -> tuple[Any, set[str]]:
    """Return the nearest guard that leads to a `set` at once, and the entries that may be set in between."""
    inner: Any = node
    between = list[Any]()
    for outer in index.ancestors(node):
        if isinstance(outer, If):
            return (outer.when if inner is outer.then else None), _set_in(between)
        if not isinstance(outer, Transition | Sequence):
            break
        steps = list(contents(outer.do))
        for step in reversed(steps[: next(at for at, each in enumerate(steps) if each is inner)]):
            # In a list of steps, a condition that fails skips nothing.
            if isinstance(outer, Sequence) and not isinstance(step, Set):
                return (step.when if isinstance(step, Condition) else None), _set_in(between)
            between.append(step)
        if isinstance(outer, Transition):
            machine = next(each for each in index.ancestors(outer) if isinstance(each, Machine))
            parts = list(everything_in(machine))
            if any(getattr(each, "parallel", False) for each in parts):
                between += [each for each in parts if isinstance(each, Transition) and each is not outer]
                between += [getattr(each, "enter", ()) for each in parts]
            return outer.when, _set_in([*between, *(getattr(each, "exit", ()) for each in parts)])
        inner = outer
    return None, set()


def _set_in(parts: list[Any]) -> set[str]:
    nodes = everything_in(tuple(parts))
    return {name for node in nodes if isinstance(node, Set) for name in node.values}


def _packed_numbers(index: AssetIndex) -> Iterator[Term]:
    """Yield what the asset puts into messages, lists and mappings, which it may read back as members."""
    yield from (
        term_of(node.data) for node in index.definitions if isinstance(node, Outgoing | Raise) and node.data
    )
    for part in index.parts:
        if isinstance(part, Apply) and part.operation in ("list", "tuple", "dict"):
            yield from (each for each in part.operands if not isinstance(each, Const))
