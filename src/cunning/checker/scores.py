"""`never-wins` and `saturated-consideration`."""

import functools
import itertools
from typing import Any

from ..decisions.scoring import score_target
from ..expressions import text_of
from ..model import Behavior, Consideration
from ..model.definition import term_of
from .analysis import Analysis
from .clamping import check_clamping
from .conditions import asks_anything
from .examples import Sample, example_of
from .formulas import Real, Truth, both, either
from .logic import UndecidedError
from .report import Finding
from .statements import Evaluator
from .terms import Scope
from .unknowns import Lookup
from .utility import UtilityModel
from .values import ordered

_FLAT = 1e-6
"""Scores that differ by less count as the same."""
_SAMPLES = 8


def check_scores(analysis: Analysis) -> None:
    causes: dict[int, Finding | None] = {}
    for each in analysis.index.definitions:
        if isinstance(each, Consideration):
            owner = next(analysis.index.ancestors(each))
            name = each.name or text_of(term_of(each.value))
            subject = f'the consideration "{name}" of {owner.path or owner.id}'
            found = _check_consideration(analysis, each, owner, subject)
            found = found or check_clamping(analysis, each, owner, subject)
            causes[id(owner)] = found or causes.get(id(owner))
    for selector in analysis.selectors.values():
        for behavior in selector.utility.behaviors:
            try:
                if selector.winning_values(behavior) is None:
                    analysis.never_entered.add(behavior.id)
                    sentence = f"{behavior.path} is never chosen: {_why_not(analysis, selector, behavior)}"
                    analysis.add_finding("never-wins", behavior, sentence, cause=causes.get(id(behavior)))
                    continue
                why = analysis.unknowns.doubt_about(selector.offer(behavior, None).condition)
            except UndecidedError as error:
                why = str(error)
            if why:
                sentence = f"how {behavior.path} fares against its rivals: {why}"
                analysis.add_unchecked("never-wins", behavior, sentence)


def _why_not(analysis: Analysis, selector: UtilityModel, behavior: Behavior) -> str:
    def loses_to(rivals: list[Behavior]) -> bool:
        try:
            return example_of(analysis.terms, lambda lookup: selector.wins(behavior, lookup, rivals)) is None
        except UndecidedError:
            return False

    if not analysis.logic.may_hold(analysis.terms.holds(behavior.when, Scope(target=behavior.id))):
        return f'its filter "{text_of(term_of(behavior.when))}" never holds'
    rivals = selector.rivals_of(behavior)
    if not selector.is_eligible_in_a_sample(behavior) and loses_to([]):
        return "its score is always 0"
    heavier = (rival for rival in rivals if selector.outweighed_by(behavior, [rival]))
    better = (rival for rival in rivals if loses_to([rival]))
    stronger = next((rival.name for rival in itertools.chain(heavier, better)), "another behavior")
    return f"whenever it is eligible, {stronger} is ahead of it"


def _check_consideration(analysis: Analysis, consideration: Any, owner: Any, subject: str) -> Finding | None:
    value = term_of(consideration.value)
    # A constant is a weight, written so on purpose.
    if not asks_anything(value):
        return None
    decision = score_target(owner.id, [consideration], "product", analysis.index.blueprint.inputs)

    @functools.cache
    def scored(lookup: Lookup | None) -> tuple[Truth, Real]:
        evaluator = Evaluator(analysis.terms, Scope(target=owner.id, lookup=lookup))
        evaluator.evaluate(decision.body)
        noted = next((each for each in evaluator.notes if each.note.kind == "consideration"), None)
        return (False, 0) if noted is None else (noted.condition, noted.locals["y"].number)

    def differs(lookup: Lookup | None) -> Truth:
        is_valid, score = scored(lookup)
        return both(is_valid, either(ordered("<", score, usual - _FLAT), ordered(">", score, usual + _FLAT)))

    code = "saturated-consideration"
    try:
        samples = (scored(Sample(seed=seed).lookup) for seed in range(_SAMPLES))
        scores = [score for is_valid, score in samples if is_valid is True]
        if not scores and (values := example_of(analysis.terms, lambda lookup: scored(lookup)[0])) is None:
            sentence = f"{subject} is never valid, so it always rules its choice out"
            return analysis.add_finding(code, consideration, sentence)
        usual = scores[0] if scores else scored(Sample(values).lookup)[1]
        looks_flat = all(abs(score - usual) <= _FLAT for score in scores)
        if looks_flat and example_of(analysis.terms, differs) is None:
            sentence = f"{subject} scores {round(usual, 6):g} over its whole range"
            return analysis.add_finding(code, consideration, f"{sentence}; check its min, max and curve")
        is_valid, score = scored(None)
        why = analysis.unknowns.doubt_about(is_valid) or analysis.unknowns.doubt_about(score)
    except UndecidedError as error:
        why = str(error)
    if why:
        analysis.add_unchecked(code, consideration, f"whether {subject} ever changes: {why}")
    return None
