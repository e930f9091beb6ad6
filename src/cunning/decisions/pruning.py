"""Lowers the skipping of candidates that can no longer win.

No consideration scores above 1, so the scores so far bound a candidate's total. The local `floor` is the
least total that could still matter to the choice, given the best so far, the margin and `within`.
"""

import math
from collections.abc import Iterator, Mapping

from ..expressions import Const, Read, Source, Term, walk
from ..expressions.terms import is_draw
from ..model.curves import Keys
from ..model.declarations import Input
from ..model.definition import Checked, Definition, fields_of, term_of
from ..model.utility import Behavior, Utility, Within
from .algebra import formula
from .form import Body, Fact, Let, Offer, Skip, When, all_of, compare, fact, local, negation

_FLOOR, _TOTAL, _ASIDE = map(local, ("floor", "total", "aside"))
_ROUNDING = 1e-8
"""More than any rounding in a bound, and than the tolerance that scores are compared with."""


def pruning_of(
    utility: Utility, inputs: Mapping[str, Input], *, sets_aside: bool = False
) -> "Pruning | None":
    slack = _slack_of(utility)
    return None if slack is None else Pruning(utility, inputs, slack, sets_aside=sets_aside)


def _slack_of(utility: Utility) -> float | None:
    """Return how far below the best a candidate can still matter, or `None` if any can."""
    within = utility.pick.within if isinstance(utility.pick, Within) else 0.0
    if utility.pick == "weighted" or any(behavior.force for behavior in utility.behaviors):
        return None
    if not (isinstance(utility.margin, int | float) and isinstance(within, int | float)):
        return None
    # The running choice holds out against `margin` or `within`, and the pick then reaches `within` down.
    return (
        max(utility.margin, within) + within + _ROUNDING if utility.margin or utility.pick != "best" else 0.0
    )


class Pruning:
    """The statements that prune one selector's scoring.

    With `sets_aside`, a hopeless candidate is scored all the same, for whoever is watching, and whatever that
    draws or raises is then taken back. So watching changes no decision.
    """

    def __init__(
        self, utility: Utility, inputs: Mapping[str, Input], slack: float, *, sets_aside: bool
    ) -> None:
        self._slack = slack
        self._sets_aside = sets_aside
        self._cached = {name for name, declared in inputs.items() if declared.every is not None}
        self._may_be_outweighed: set[str] = set()
        self._skippable = {behavior.id for behavior in utility.behaviors if self._is_skippable(behavior)}
        heaviest = 0.0
        for behavior in utility.behaviors:
            weight = behavior.weight if isinstance(behavior.weight, int | float) else None
            if weight is None or weight < heaviest:
                self._may_be_outweighed.add(behavior.id)
            heaviest = max(heaviest, math.inf if weight is None else weight)

    def opening(self) -> Body:
        floor = Let("floor", Const(math.ulp(0.0)))
        return (floor, Let("aside", Const(None))) if self._sets_aside else (floor,)

    def by_weight(self, behavior: Behavior) -> Body:
        return self._check(behavior, Const(1.0)) if behavior.id in self._may_be_outweighed else ()

    def by_scores(self, behavior: Behavior, combine: str, *, scored: int, count: int) -> Body:
        if combine == "mean":
            return self._check(behavior, ((formula(_TOTAL) + (count - scored + _ROUNDING)) / count).term)
        return self._check(behavior, _TOTAL)

    def offer(self, offer: Offer) -> Body:
        if self._slack:
            lowered = (formula(_TOTAL) * (1 - _ROUNDING) - self._slack).term
            rise: Body = (When(compare(lowered, ">", _FLOOR), (Let("floor", lowered),)),)
        else:
            rise = (Let("floor", _TOTAL),)
        matters = compare(_TOTAL, ">=", _FLOOR)
        if self._sets_aside:
            return When(compare(_TOTAL, ">", Const(0.0)), (offer,)), When(matters, rise)
        return (When(matters, (offer, *rise)),)

    def closing(self) -> Body:
        """Follows each candidate."""
        return (When(_ASIDE, (Let("aside", fact(Fact.TAKE_BACK, _ASIDE)),)),) if self._sets_aside else ()

    def _check(self, behavior: Behavior, bound: Term) -> Body:
        if behavior.id not in self._skippable:
            return ()
        is_hopeless = compare((formula(term_of(behavior.weight)) * bound).term, "<", _FLOOR)
        if self._sets_aside:
            return (When(all_of(negation(_ASIDE), is_hopeless), (Let("aside", fact(Fact.SET_ASIDE)),)),)
        return (When(is_hopeless, (Skip(),)),)

    def _is_skippable(self, behavior: Behavior) -> bool:
        weight = term_of(behavior.weight)
        is_known = isinstance(weight, Const) or (
            isinstance(weight, Read) and weight.source is Source.BLACKBOARD
        )
        return is_known and not any(map(self._leaves_a_trace, scoring_terms(behavior)))

    def _leaves_a_trace(self, term: Term) -> bool:
        """A draw moves the generator on, and a read of a cached input fixes its value for the period."""
        if isinstance(term, Read):
            return term.source is Source.INPUT and term.name in self._cached
        return is_draw(term)


def scoring_terms(behavior: Behavior) -> Iterator[Term]:
    pending: list[object] = [behavior.when, *behavior.considerations]
    for part in pending:
        if isinstance(part, Checked):
            yield from walk(part.term)
        elif isinstance(part, Definition) and not isinstance(part, Keys):
            pending += [getattr(part, field.name) for field in fields_of(type(part)).values()]
