"""The scores of one utility selector's behaviors, against each other."""

import copy
from functools import cached_property, partial
from random import Random
from typing import Any

from ..decisions.scoring import score_behaviors
from ..model import Behavior, Utility, Within
from ..model.definition import assign, term_of
from ..rules.locks import breaks_locks
from ..rules.picking import beats_earlier, can_be_outscored, least_in_range, margin_of, score_to_beat
from .examples import Sample, example_of
from .formulas import Real, Truth, alike, both, either, implies, negated, real_if
from .index import AssetIndex, can_lock
from .statements import Evaluator, Offered
from .terms import Scope, Terms
from .unknowns import Lookup, Plain
from .values import of_number, ordered

_SAMPLES = 12
"""Most behaviors win for some random values, which spares the solver their curves."""
_CLIMBS = 60


class UtilityModel:
    def __init__(self, utility: Utility, index: AssetIndex, terms: Terms, target: str = "") -> None:
        self.utility = utility
        self.terms = terms
        self._index = index
        self._target = target or index.for_each_owner(utility)
        self._decision = score_behaviors(utility, index.blueprint.inputs, range(len(utility.behaviors)))
        self._offers: dict[Lookup | None, dict[int, Offered]] = {}

    @cached_property
    def _samples(self) -> list[Sample]:
        return [Sample(seed=seed) for seed in range(_SAMPLES)]

    def offer(self, behavior: Behavior, lookup: Lookup | None) -> Offered:
        if lookup not in self._offers:
            evaluator = Evaluator(self.terms, Scope(target=self._target, lookup=lookup))
            evaluator.evaluate(self._decision.body)
            self._offers[lookup] = {offer.choice: offer for offer in evaluator.offers}
        number = next(at for at, each in enumerate(self.utility.behaviors) if each is behavior)
        return self._offers[lookup].get(number, Offered(False, of_number(0), number))

    def rivals_of(self, behavior: Behavior) -> list[Behavior]:
        return [each for each in self.utility.behaviors if each is not behavior]

    def wins(self, behavior: Behavior, lookup: Lookup | None, among: list[Behavior] | None = None) -> Truth:
        """Whether it can be picked, with nothing running or by breaking a lock."""
        own, rivals = self.offer(behavior, lookup), self.rivals_of(behavior) if among is None else among
        if self.utility.pick == "weighted" or own.condition is False:
            return own.condition
        beats = {id(rival): self._keeps_up(behavior, rival, lookup) for rival in rivals}
        forced = both(*(beats[id(rival)] for rival in rivals if breaks_locks(rival)))
        beats_a_lock = (beats[id(rival)] for rival in rivals if can_lock(rival))
        breaks_in = breaks_locks(behavior) and both(forced, either(*beats_a_lock))
        return both(own.condition, either(both(*beats.values()), breaks_in))

    def takes_over(self, behavior: Behavior, lookup: Lookup | None) -> Truth:
        """Whether it is sure to be picked, whatever is running."""
        own, margin = self.offer(behavior, lookup), self._number(self.utility.margin, lookup)
        if isinstance(pick := self.utility.pick, Within):
            margin = margin_of(*alike(margin, self._number(pick.within, lookup)), real_if)

        def replaces(held: Offered) -> Truth:
            bar = score_to_beat(*alike(held.score.number, margin), real_if)
            return implies(held.condition, can_be_outscored(pick) and ordered(">", own.score.number, bar))

        return both(own.condition, *(replaces(self.offer(each, lookup)) for each in self.rivals_of(behavior)))

    def winning_values(self, behavior: Behavior) -> Plain | None:
        for sample in self._samples:
            if self.wins(behavior, sample.lookup) is True:
                return sample.values
        if self.outweighed_by(behavior, self.rivals_of(behavior)):
            return None
        return self._hill_climb(behavior) or example_of(self.terms, partial(self.wins, behavior))

    def is_eligible_in_a_sample(self, behavior: Behavior) -> bool:
        return any(self.offer(behavior, sample.lookup).condition is True for sample in self._samples)

    def outweighed_by(self, behavior: Behavior, rivals: list[Behavior]) -> bool:
        """Tell whether it loses even with perfect scores, to rivals that have only a weight."""
        plain = [rival for rival in rivals if not rival.considerations]
        best = self._with_perfect_scores
        among = [best.utility.behaviors[self.offer(rival, None).choice] for rival in plain]
        may_break_in = breaks_locks(behavior) and any(map(can_lock, rivals))
        own = best.utility.behaviors[self.offer(behavior, None).choice]
        return not may_break_in and not self.terms.unknowns.logic.may_hold(best.wins(own, None, among))

    @cached_property
    def _with_perfect_scores(self) -> "UtilityModel":
        utility, behaviors = copy.copy(self.utility), tuple(map(copy.copy, self.utility.behaviors))
        for behavior in behaviors:
            assign(behavior, considerations=())
        assign(utility, behaviors=behaviors)
        return UtilityModel(utility, self._index, self.terms, self._target)

    def _hill_climb(self, behavior: Behavior) -> Plain | None:
        """Change a value or two at a time, and keep each change that narrows the gap to the best rival."""

        def lead(sample: Sample) -> float:
            own, *others = (self.offer(each, sample.lookup) for each in (behavior, *self.rivals_of(behavior)))
            best = max((each.score.number for each in others if each.condition is True), default=0)
            return own.score.number / best if own.condition is True and best else 0

        sample, random = max(self._samples, key=lead), Random(0)
        for seed in range(_CLIMBS if lead(sample) else 0):
            changed = random.sample(list(sample.values), min(len(sample.values), random.randint(1, 2)))
            trial = Sample({u: v for u, v in sample.values.items() if u not in changed}, _SAMPLES + seed)
            if self.wins(behavior, trial.lookup) is True:
                return trial.values
            sample = max(trial, sample, key=lead)
        return None

    def _keeps_up(self, behavior: Behavior, rival: Behavior, lookup: Lookup | None) -> Truth:
        own, other = self.offer(behavior, lookup), self.offer(rival, lookup)
        if isinstance(self.utility.pick, Within):
            within = self._number(self.utility.pick.within, lookup)
            least = least_in_range(*alike(other.score.number, within), real_if)
            is_enough = negated(ordered("<", own.score.number, least))
        elif own.choice < other.choice:
            is_enough = negated(beats_earlier(*alike(other.score.number, own.score.number)))
        else:
            is_enough = beats_earlier(*alike(own.score.number, other.score.number))
        return either(negated(other.condition), is_enough)

    def _number(self, amount: Any, lookup: Lookup | None) -> Real:
        scope = Scope(self.utility.id, target=self._target, lookup=lookup)
        return self.terms.value(term_of(amount), scope).number
