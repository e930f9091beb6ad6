"""Lowers timers and rates."""

from ..expressions import Const, Read, Source, Term, Type
from ..model.definition import Rate, term_of
from ..rules.timers import TOLERANCE
from .algebra import Formula, formula
from .form import Fact, compare, fact

_GOLDEN_RATIO = 0.6180339887498949
_NOW = formula(Read(Source.CONTEXT, "now", Type.FLOAT))
_DT = formula(Read(Source.CONTEXT, "dt", Type.FLOAT))
_TICK = formula(fact(Fact.TICK, type=Type.INT))


def share_of(offset: int) -> float:
    """Return `Fact.SHARE`. Multiples of the golden ratio spread over a period evenly."""
    return offset * _GOLDEN_RATIO % 1.0


def has_elapsed(seconds: Term) -> Term:
    return compare(Read(Source.CONTEXT, "elapsed", Type.FLOAT), ">=", (formula(seconds) - TOLERANCE).term)


def is_due(rate: Rate) -> Term:
    if rate.ticks is not None:
        return compare((_TICK % term_of(rate.ticks)).term, "==", Const(0))
    return compare(_periods(_NOW, rate), ">", _periods(_NOW - _DT, rate))


def next_due_time(period: float, now: float, share: float) -> float:
    """Return when a rate in seconds is next due, as a timer would be set: without the tolerance."""
    return (((now + TOLERANCE) / period + share) // 1.0 + 1.0 - share) * period


def period_number(rate: Rate) -> Term:
    """Return a number that changes exactly when the rate is due."""
    return (_TICK // term_of(rate.ticks)).term if rate.ticks is not None else _periods(_NOW, rate)


def _periods(clock: Formula, rate: Rate) -> Term:
    return (((clock + TOLERANCE) / term_of(rate.seconds) + fact(Fact.SHARE, type=Type.FLOAT)) // 1.0).term
