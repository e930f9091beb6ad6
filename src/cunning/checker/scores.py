"""`never-wins` and `saturated-consideration`."""

import functools
import itertools
from typing import Any

from ..decisions.scoring import score_target
from ..expressions import text_of
from ..model import Behavior, Consideration
from ..model.definition import term_of
from .conditions import asks_anything
from .contest import Contest
from .examples import Sample, example_of
from .formulas import Real, Truth, both, either
from .inquiry import Inquiry
from .logic import UndecidedError
from .report import Finding
from .statements import Follower
from .terms import Scene
from .unknowns import Pick
from .values import ordered

_FLAT = 1e-6
"""Scores that differ by less count as the same."""
_SAMPLES = 8


def check_scores(inquiry: Inquiry) -> None:
    causes: dict[int, Finding | None] = {}
    for each in inquiry.survey.definitions:
        if isinstance(each, Consideration):
            owner = next(inquiry.survey.around(each))
            causes[id(owner)] = _check_consideration(inquiry, each, owner) or causes.get(id(owner))
    for contest in inquiry.contests.values():
        for behavior in contest.utility.behaviors:
            try:
                if contest.winning_values(behavior) is None:
                    inquiry.never_entered.add(behavior.id)
                    sentence = f"{behavior.path} is never chosen: {_why_not(inquiry, contest, behavior)}"
                    inquiry.find("never-wins", behavior, sentence, cause=causes.get(id(behavior)))
                    continue
                why = inquiry.unknowns.doubt_about(contest.offer(behavior, None).condition)
            except UndecidedError as error:
                why = str(error)
            if why:
                inquiry.leave_open(
                    "never-wins", behavior, f"how {behavior.path} fares against its rivals: {why}"
                )


def _why_not(inquiry: Inquiry, contest: Contest, behavior: Behavior) -> str:
    def loses_to(rivals: list[Behavior]) -> bool:
        try:
            return example_of(inquiry.terms, lambda pick: contest.wins(behavior, pick, rivals)) is None
        except UndecidedError:
            return False

    if behavior.when is not None:
        term, scene = term_of(behavior.when), Scene(target=behavior.id)
        if not inquiry.logic.may_hold(inquiry.terms.value(term, scene).holds):
            return f'its filter "{text_of(term)}" never holds'
    rivals = contest.rivals_of(behavior)
    if not contest.is_eligible_in_a_sample(behavior) and loses_to([]):
        return "its score is always 0"
    heavier = (rival for rival in rivals if contest.outweighed_by(behavior, [rival]))
    better = (rival for rival in rivals if loses_to([rival]))
    stronger = next((rival.name for rival in itertools.chain(heavier, better)), "another behavior")
    return f"whenever it is eligible, {stronger} is ahead of it"


def _check_consideration(inquiry: Inquiry, consideration: Any, owner: Any) -> Finding | None:
    value = term_of(consideration.value)
    # A constant is a weight, written so on purpose.
    if not asks_anything(value):
        return None
    decision = score_target(owner.id, [consideration], "product", inquiry.survey.blueprint.inputs)

    @functools.cache
    def scored(pick: Pick | None) -> tuple[Truth, Real]:
        follower = Follower(inquiry.terms, Scene(target=owner.id, pick=pick))
        follower.follow(decision.body)
        noted = next((each for each in follower.notes if each.note.kind == "consideration"), None)
        return (False, 0) if noted is None else (noted.condition, noted.locals["y"].number)

    def differs(pick: Pick | None) -> Truth:
        is_valid, score = scored(pick)
        return both(is_valid, either(ordered("<", score, usual - _FLAT), ordered(">", score, usual + _FLAT)))

    subject = f'the consideration "{consideration.name or text_of(value)}" of {owner.path or owner.id}'
    code = "saturated-consideration"
    try:
        samples = (scored(Sample(seed=seed).pick) for seed in range(_SAMPLES))
        scores = [score for is_valid, score in samples if is_valid is True]
        if not scores and (values := example_of(inquiry.terms, lambda pick: scored(pick)[0])) is None:
            return inquiry.find(
                code, consideration, f"{subject} is never valid, so it always rules its choice out"
            )
        usual = scores[0] if scores else scored(Sample(values).pick)[1]
        if (
            all(abs(score - usual) <= _FLAT for score in scores)
            and example_of(inquiry.terms, differs) is None
        ):
            sentence = (
                f"{subject} scores {round(usual, 6):g} over its whole range; check its min, max and curve"
            )
            return inquiry.find(code, consideration, sentence)
        is_valid, score = scored(None)
        why = inquiry.unknowns.doubt_about(is_valid) or inquiry.unknowns.doubt_about(score)
    except UndecidedError as error:
        why = str(error)
    if why:
        inquiry.leave_open(code, consideration, f"whether {subject} ever changes: {why}")
    return None
