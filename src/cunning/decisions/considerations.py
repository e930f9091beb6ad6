"""Lowers one consideration: its value, that value's share of the range, and the curve."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ..expressions import Apply, Compare, Const, Invoke, Read, Source, Term, Type
from ..model.curves import ValueKeys
from ..model.declarations import Input
from ..model.definition import Checked, term_of
from ..model.utility import Behavior
from .algebra import formula
from .curves import lower_curve, needs_clamping
from .form import Body, Let, Note, Skip, When, all_of, any_of, choose, compare, local, negation

_RAW, _X, _Y = map(local, ("raw", "x", "y"))
_ZERO, _ONE = Const(0.0), Const(1.0)


class Shares:
    """The locals that keep a normalized input, for the considerations of `behaviors` that repeat it.

    Each is filled when first needed, so an input behind a filter that fails is still never read.
    """

    def __init__(self, behaviors: Iterable[Behavior], inputs: Mapping[str, Input]) -> None:
        self.inputs = inputs
        # Under `for_each`, an input that is a function may depend on the target.
        keys = {
            (behavior.id, id(each)): self._key(each)
            for behavior in behaviors
            if behavior.for_each is None
            for each in behavior.considerations
        }
        repeated = (key for key, count in Counter(keys.values()).items() if key and count > 1)
        names = {key: f"share_{number}" for number, key in enumerate(repeated)}
        self._names = {place: names[key] for place, key in keys.items() if key in names}

    def opening(self) -> Body:
        return tuple(Let(name, Const(None)) for name in dict.fromkeys(self._names.values()))

    def local_for(self, owner: str, consideration: Any) -> str | None:
        return self._names.get((owner, id(consideration)))

    def range_of(self, consideration: Any) -> list[Any]:
        name = _input_of(consideration)
        declared = Input() if name is None else self.inputs[name]
        return range_of(consideration, declared)

    def _key(self, consideration: Any) -> tuple[object, ...]:
        name, bounds = _input_of(consideration), self.range_of(consideration)
        is_fixed = consideration.normalize is None and not any(isinstance(b, Checked) for b in bounds)
        reads_a_share = not isinstance(consideration.curve, ValueKeys)
        return (name, *bounds) if name is not None and is_fixed and reads_a_share else ()


def range_of(consideration: Any, declared: Input) -> list[Any]:
    """Return the values that count as 0 and as 1. `declared` is the input, if the value is just one."""
    low, high = (
        getattr(declared if getattr(consideration, end) is None else consideration, end)
        for end in ("min", "max")
    )
    if isinstance(consideration.curve, ValueKeys):
        return consideration.curve._range(low, high)
    return [0.0 if low is None else low, 1.0 if high is None else high]


def _input_of(consideration: Any) -> str | None:
    """Return the input's name, if the value is just an input."""
    value = term_of(consideration.value)
    return value.name if isinstance(value, Read) and value.source is Source.INPUT else None


def lower_consideration(owner: str, consideration: Any, shares: Shares, about: dict[str, Term]) -> Body:
    """Set the local `y` to the score, or skip if the consideration is invalid."""
    bounds = dict(zip(("min", "max"), shares.range_of(consideration), strict=True))
    body, x = _normalized(owner, consideration, bounds, about), _X
    if name := shares.local_for(owner, consideration):
        x = local(name)
        body = (When(compare(x, "is", Const(None)), (*body, Let(name, _X))),)
    if isinstance(consideration.curve, ValueKeys):
        body += (Let("value", _as_float(_RAW)), *lower_curve(consideration.curve, local("value")))
    else:
        body += (Let("y", x),) if consideration.curve is None else lower_curve(consideration.curve, x)
    if consideration.curve is not None and needs_clamping(consideration.curve):
        is_above = Compare(("<", "<"), (_ONE, _Y, Const(math.inf)))
        body += (When(negation(_is_a_share(_Y)), (Let("y", choose(is_above, _ONE, _ZERO)),)),)
    values = {**about, "raw": _RAW, **_as_terms(bounds), "normalized": _as_float(x), "score": _as_float(_Y)}
    return (*body, Note("consideration", owner, values))


def _as_terms(bounds: dict[str, Any]) -> dict[str, Term]:
    return {name: local(name) if isinstance(b, Checked) else Const(float(b)) for name, b in bounds.items()}


def _normalized(owner: str, consideration: Any, bounds: dict[str, Any], about: dict[str, Term]) -> Body:
    """Set the local `x`, or skip."""
    reads = (
        Let("raw", term_of(consideration.value)),
        *(Let(name, bound.term) for name, bound in bounds.items() if isinstance(bound, Checked)),
    )
    low, high = _as_terms(bounds).values()
    invalid = Note("invalid", owner, {**about, "raw": _RAW, "min": low, "max": high}, is_warning=True)
    check = When(_is_invalid(low, high), (invalid, Skip()))
    clamp = Let("x", choose(compare(_X, ">", _ONE), _ONE, _ZERO))
    share = (formula(_RAW) - low).over_nonzero(formula(high) - low).term
    if consideration.normalize is not None:
        share = Invoke(consideration.normalize, (_RAW, low, high))
    is_fixed = isinstance(low, Const) and isinstance(high, Const) and low.value < high.value
    if is_fixed and consideration.normalize is None:
        # A number inside a fixed range is valid, so the usual value needs only one test.
        is_missing = When(compare(_RAW, "is", Const(None)), (invalid, Skip()))
        return (*reads, is_missing, Let("x", share), When(negation(_is_a_share(_X)), (check, clamp)))
    return (*reads, check, Let("x", share), When(negation(_is_a_share(_X)), (clamp,)))


def _is_invalid(low: Term, high: Term) -> Term:
    if isinstance(low, Const) and low == high:
        return Const(True)
    unknown = [bound for bound in (low, high) if not isinstance(bound, Const)]
    reasons = [compare(term, "is", Const(None)) for term in (_RAW, *unknown)]
    if isinstance(low, Const) and low.value >= 0:
        reasons.append(negation(compare(_RAW, ">=", _ZERO)))
    else:
        reasons.append(compare(_RAW, "!=", _RAW))
        if not isinstance(low, Const):
            reasons.append(all_of(compare(_RAW, "<", _ZERO), compare(low, ">=", _ZERO)))
    if unknown:
        reasons.append(negation(any_of(compare(low, "<", high), compare(low, ">", high))))
    return any_of(*reasons)


def _as_float(term: Term) -> Term:
    return Apply("+", (term, _ZERO), Type.FLOAT)


def _is_a_share(term: Term) -> Term:
    return all_of(compare(term, ">=", _ZERO), compare(term, "<=", _ONE))
