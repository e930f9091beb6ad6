"""The scores of one utility selector's behaviors, against each other."""

import copy
from functools import cached_property
from random import Random
from typing import Any

from ..decisions.scoring import score_behaviors
from ..model import Behavior, Utility, Within
from ..model.definition import assign, term_of
from ..rules.picking import SCORE_TOLERANCE
from .examples import Sample, example_of
from .formulas import Real, Truth, alike, both, either, implies, negated, real_if
from .statements import Follower, Offered
from .survey import Survey, everything_in
from .terms import Scene, Terms
from .unknowns import Pick, Plain
from .values import of_number, ordered

_SAMPLES = 12
"""Most behaviors win for some random values, which spares the solver their curves."""
_CLIMBS = 60


def _sum(left: Real, right: Real) -> Real:
    left, right = alike(left, right)
    return left + right


def can_lock(behavior: Behavior) -> bool:
    return any(getattr(each, "uninterruptible", False) for each in everything_in(behavior))


class Contest:
    def __init__(self, utility: Utility, survey: Survey, terms: Terms, target: str = "") -> None:
        self.utility = utility
        self.terms = terms
        self._survey = survey
        self._target = target or survey.lister_of(utility)
        self._decision = score_behaviors(utility, survey.blueprint.inputs, range(len(utility.behaviors)))
        self._offers: dict[Pick | None, dict[int, Offered]] = {}

    @cached_property
    def _samples(self) -> list[Sample]:
        return [Sample(seed=seed) for seed in range(_SAMPLES)]

    def offer(self, behavior: Behavior, pick: Pick | None) -> Offered:
        if pick not in self._offers:
            follower = Follower(self.terms, Scene(target=self._target, pick=pick))
            follower.follow(self._decision.body)
            self._offers[pick] = {offer.choice: offer for offer in follower.offers}
        index = next(at for at, each in enumerate(self.utility.behaviors) if each is behavior)
        return self._offers[pick].get(index, Offered(False, of_number(0), index))

    def rivals_of(self, behavior: Behavior) -> list[Behavior]:
        return [each for each in self.utility.behaviors if each is not behavior]

    def wins(self, behavior: Behavior, pick: Pick | None, among: list[Behavior] | None = None) -> Truth:
        """Whether it can be picked, with nothing running or by breaking a lock."""
        own, rivals = self.offer(behavior, pick), self.rivals_of(behavior) if among is None else among
        if self.utility.pick == "weighted" or own.condition is False:
            return own.condition
        beats = {id(rival): self._keeps_up(behavior, rival, pick) for rival in rivals}
        forced = both(*(beats[id(rival)] for rival in rivals if rival.force))
        breaks_in = behavior.force and both(forced, either(*(beats[id(r)] for r in rivals if can_lock(r))))
        return both(own.condition, either(both(*beats.values()), breaks_in))

    def takes_over(self, behavior: Behavior, pick: Pick | None) -> Truth:
        """Whether it is sure to be picked, whatever is running."""
        own, lead = self.offer(behavior, pick), self._number(self.utility.margin, pick)
        if isinstance(self.utility.pick, Within):
            within = self._number(self.utility.pick.within, pick)
            lead = real_if(ordered(">", within, lead), within, lead)
        offers = [self.offer(rival, pick) for rival in self.rivals_of(behavior)]
        is_ranked = self.utility.pick != "weighted"
        leads = (
            is_ranked and ordered(">", own.score.number, _sum(each.score.number, lead)) for each in offers
        )
        return both(
            own.condition, *(implies(each.condition, led) for each, led in zip(offers, leads, strict=True))
        )

    def winning_values(self, behavior: Behavior) -> Plain | None:
        for sample in self._samples:
            if self.wins(behavior, sample.pick) is True:
                return sample.values
        if self.outweighed_by(behavior, self.rivals_of(behavior)):
            return None
        return self._climb(behavior) or example_of(self.terms, lambda pick: self.wins(behavior, pick))

    def is_eligible_in_a_sample(self, behavior: Behavior) -> bool:
        return any(self.offer(behavior, sample.pick).condition is True for sample in self._samples)

    def outweighed_by(self, behavior: Behavior, rivals: list[Behavior]) -> bool:
        """Tell whether it loses even with perfect scores, to rivals that have only a weight."""
        plain = [rival for rival in rivals if not rival.considerations]
        at = next(at for at, each in enumerate(self.utility.behaviors) if each is behavior)
        best = self._at_their_best
        among = [best.utility.behaviors[self.offer(rival, None).choice] for rival in plain]
        may_break_in = behavior.force and any(map(can_lock, rivals))
        return not may_break_in and not self.terms.unknowns.logic.may_hold(
            best.wins(best.utility.behaviors[at], None, among)
        )

    @cached_property
    def _at_their_best(self) -> "Contest":
        utility, behaviors = copy.copy(self.utility), tuple(map(copy.copy, self.utility.behaviors))
        for behavior in behaviors:
            assign(behavior, considerations=())
        assign(utility, behaviors=behaviors)
        return Contest(utility, self._survey, self.terms, self._target)

    def _climb(self, behavior: Behavior) -> Plain | None:
        """Change a value or two at a time, and keep each change that narrows the gap to the best rival."""

        def lead(sample: Sample) -> float:
            own, *others = (self.offer(each, sample.pick) for each in (behavior, *self.rivals_of(behavior)))
            best = max((each.score.number for each in others if each.condition is True), default=0)
            return own.score.number / best if own.condition is True and best else 0

        sample, random = max(self._samples, key=lead), Random(0)
        for seed in range(_CLIMBS if lead(sample) else 0):
            changed = random.sample(list(sample.values), min(len(sample.values), random.randint(1, 2)))
            trial = Sample({u: v for u, v in sample.values.items() if u not in changed}, _SAMPLES + seed)
            if self.wins(behavior, trial.pick) is True:
                return trial.values
            sample = max(trial, sample, key=lead)
        return None

    def _keeps_up(self, behavior: Behavior, rival: Behavior, pick: Pick | None) -> Truth:
        own, other = self.offer(behavior, pick), self.offer(rival, pick)
        if isinstance(self.utility.pick, Within):
            reach = _sum(self._number(self.utility.pick.within, pick), SCORE_TOLERANCE)
            is_enough = ordered(">=", _sum(own.score.number, reach), other.score.number)
        else:
            is_enough = ordered(
                ">=" if own.choice < other.choice else ">", own.score.number, other.score.number
            )
        return either(negated(other.condition), is_enough)

    def _number(self, amount: Any, pick: Pick | None) -> Real:
        return self.terms.value(
            term_of(amount), Scene(self.utility.id, target=self._target, pick=pick)
        ).number
