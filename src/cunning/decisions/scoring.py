"""Lowers considerations and behaviors to their scores."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ..expressions import Const, Read, Source, Term
from ..model.declarations import Input
from ..model.definition import term_of
from ..model.utility import Behavior, Consideration, Utility
from .algebra import formula
from .considerations import Shares, lower_consideration
from .form import (
    Answer,
    Attempt,
    Body,
    Decision,
    Fact,
    ForEachTarget,
    Let,
    Note,
    Offer,
    Skip,
    Statement,
    When,
    choose,
    compare,
    fact,
    local,
    negation,
)
from .pruning import Pruning

_TARGET = Read(Source.CONTEXT, "target")
_Y, _TOTAL = local("y"), local("total")
_ZERO, _ONE = Const(0.0), Const(1.0)


def score_behaviors(
    utility: Utility,
    inputs: Mapping[str, Input],
    choices: Iterable[object],
    pruning: Pruning | None = None,
    *,
    reads_once: bool = False,
) -> Decision:
    """Offer every eligible behavior and target, in written order. `choices` stand for the behaviors.

    With `reads_once`, considerations share the inputs that they normalize alike, and cannot be traced.
    """
    shares = Shares(utility.behaviors if reads_once else (), inputs)
    body = [*shares.opening(), *(pruning.opening() if pruning else ())]
    for behavior, choice in zip(utility.behaviors, choices, strict=True):
        body += _behavior(behavior, behavior.combine or utility.combine, shares, choice, pruning)
    return Decision(f"score {utility.id}", tuple(body), offers=True)


def score_target(
    owner: str, considerations: Sequence[Consideration], combine: str, inputs: Mapping[str, Input]
) -> Decision:
    """Answer with the combined score of the current target, or 0 if it is not eligible."""
    combined = _combined(owner, considerations, combine, Shares((), inputs), _TARGET)
    scoring = Attempt(owner, (*combined, Answer(_TOTAL)))
    return Decision(f"score {owner}", (scoring, Answer(_ZERO)))


def _behavior(
    behavior: Behavior, combine: str, shares: Shares, choice: object, pruning: Pruning | None
) -> Body:
    owner = behavior.id
    target = Const(None) if behavior.for_each is None else _TARGET
    body = list(pruning.by_weight(behavior) if pruning else ())
    if behavior.when is not None:
        veto = Note(
            "veto", owner, {"by": Const(f"the filter {_label(behavior.when, 'when')}"), "target": target}
        )
        body.append(When(negation(term_of(behavior.when)), (veto, Skip())))
    if behavior.cooldown or behavior.no_repeat or behavior._backs_off:
        body.append(When(negation(fact(Fact.MAY_CHOOSE, Const(choice), target)), (Skip(),)))
    checkpoint = functools.partial(pruning.by_scores, behavior, combine) if pruning else None
    body += _combined(owner, behavior.considerations, combine, shares, target, checkpoint)
    weighted = formula(term_of(behavior.weight)) * _TOTAL
    if weighted.term != _TOTAL:
        body.append(Let("total", weighted.term))
    body.append(Note("score", owner, {"total": _TOTAL, "target": target}))
    offer = Offer(_TOTAL, choice, target)
    body += pruning.offer(offer) if pruning else (When(compare(_TOTAL, ">", _ZERO), (offer,)),)
    scoring = (Attempt(owner, tuple(body)), *(pruning.closing() if pruning else ()))
    if behavior.for_each is None:
        return scoring
    targets = term_of(behavior.for_each)
    if behavior.keep_target:
        targets = fact(Fact.WITH_KEPT, Const(choice), targets)
    return (Attempt(owner, (ForEachTarget(targets, scoring),)),)


def _combined(
    owner: str,
    considerations: Sequence[Any],
    combine: str,
    shares: Shares,
    target: Term,
    checkpoint: Callable[..., Body] | None = None,
) -> Body:
    """Set the local `total`, or skip. A `checkpoint` gives what comes between two considerations."""
    count = sum(consideration.role != "filter" for consideration in considerations)
    body: list[Statement] = [] if count else [Let("total", _ONE)]
    scored = 0
    for index, consideration in enumerate(considerations):
        label = consideration.name or _label(consideration.value, f"consideration {index + 1}")
        about = {"name": Const(label), "target": target}
        body += lower_consideration(owner, consideration, shares, about)
        if consideration.role != "score":
            veto = Note("veto", owner, {"by": Const(f"the filter {label}"), "target": target})
            body.append(When(compare(_Y, "==", _ZERO), (veto, Skip())))
        if consideration.role != "filter":
            body.append(Let("total", _accumulate(combine, count, is_first=not scored)))
            scored += 1
            if checkpoint is not None and index + 1 < len(considerations):
                body += checkpoint(scored=scored, count=count)
    if combine == "mean" and count > 1:
        body.append(Let("total", (formula(_TOTAL) / count).term))
    return tuple(body)


def _label(value: Any, otherwise: str) -> str:
    return value.source if isinstance(value.source, str) else otherwise


def _accumulate(combine: str, count: int, *, is_first: bool) -> Term:
    score = formula(_Y)
    if combine == "compensated" and count > 1:
        score += (formula(1.0) - score) * (1 - 1 / count) * score
    if is_first:
        return score.term
    if combine == "min":
        return choose(compare(_Y, "<", _TOTAL), _Y, _TOTAL)
    return (formula(_TOTAL) + score if combine == "mean" else formula(_TOTAL) * score).term
