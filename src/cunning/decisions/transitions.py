"""Lowers a machine's transitions: which one holds, in the order that they are tried."""

from collections.abc import Iterable

from ..expressions import Const, Term, walk
from ..expressions.terms import is_draw
from ..model.chart import ResolvedTransition, Vertex
from ..model.definition import term_of
from ..rules.transitions import is_tried_in_polls, rate_of
from .form import (
    Answer,
    Attempt,
    Body,
    Decision,
    Fact,
    Let,
    When,
    all_of,
    any_of,
    compare,
    fact,
    local,
    watched,
)
from .timing import has_elapsed, is_due


def poll(leaf: Vertex, transitions: Iterable[ResolvedTransition]) -> Decision:
    """Answer with the first polled or latched transition that holds while `leaf` is active."""
    body = [
        Attempt(
            transition.source.definition.id,
            _try_transition(transition),
            outward=leaf.depth - transition.source.depth,
        )
        for transition in transitions
        if is_tried_in_polls(transition)
    ]
    return Decision(f"poll {leaf.definition.id}", tuple(body), parameters=("urgent",))


def triggers_hold(transition: ResolvedTransition) -> Decision:
    """Answer whether a transition's `done`, `after` and `when` hold."""
    return holds(transition.source.definition.id, all_of(*triggers(transition)))


def holds(owner: str, guard: Term) -> Decision:
    """Answer with a guard's value. One that raises is reported, and is false."""
    return Decision(f"guard of {owner}", (Attempt(owner, (Answer(guard),)),))


def triggers(transition: ResolvedTransition) -> list[Term]:
    written = transition.definition
    terms = {}
    if written.done:
        outcome = fact(Fact.LAYER_OUTCOME if transition.source.children else Fact.OUTCOME)
        if written.done is True:
            terms["done"] = compare(outcome, "is not", Const(None))
        else:
            terms["done"] = compare(outcome, "is", Const(written.done == "succeeded"))
    if written.after is not None:
        after = term_of(written.after)
        terms["after"] = has_elapsed(fact(Fact.DRAWN_DELAY, Const(transition)) if is_drawn(after) else after)
    if written.when is not None:
        terms["when"] = term_of(written.when)
    return [_watched(term, transition, part) for part, term in terms.items()]


def is_drawn(after: Term) -> bool:
    """Tell whether a delay is random, and so is worked out once for each stay in its state."""
    return any(map(is_draw, walk(after)))


def _watched(term: Term, transition: ResolvedTransition, part: str) -> Term:
    return watched(term, transition.source.definition.id, part, transition=transition.key)


def _try_transition(transition: ResolvedTransition) -> Body:
    answer_if_any = When(local("enabled"), (Answer(local("enabled")),))
    if transition.definition.latch:
        return Let("enabled", fact(Fact.RELEASE, Const(transition))), answer_if_any
    conditions = triggers(transition)
    if (rate := rate_of(transition)) is not None:
        conditions.insert(
            0, _watched(any_of(is_due(rate), fact(Fact.IS_URGENT, Const(transition))), transition, "due")
        )
    return (When(all_of(*conditions), (Let("enabled", fact(Fact.ADMIT, Const(transition))), answer_if_any)),)
