"""What `rules.picking.draw` does, without branching on any one score."""

import functools
import math
import operator
from dataclasses import dataclass

from ...model.definition import term_of
from ...model.utility import Within
from ...rules.picking import beats_earlier, least_in_range
from ..llvm.storage import Variable
from ..llvm.values import Value
from .terms import Terms


@dataclass
class Picker:
    terms: Terms
    scores: dict[int, Value]
    """By the number of each behavior. At least one is above 0."""
    type: str

    def pick(self, rule: str | Within) -> Value:
        if isinstance(rule, Within):
            return self.within(self.terms.number(term_of(rule.within)))
        return self.best()[0] if rule == "best" else self.weighted()

    def best(self) -> tuple[Value, Value]:
        chosen, best = self.terms.unit.code.constant(self.type, 1), self.scores[1]
        for number, score in list(self.scores.items())[1:]:
            wins = beats_earlier(score, best)
            chosen, best = wins.select(number, chosen), wins.select(score, best)
        return chosen, best

    def within(self, reach: Value) -> Value:
        first, best = self.best()
        chosen = Variable(first.code, self.type, first)
        least = least_in_range(best, reach, Value.select)
        near = [(score > 0.0) & ~(score < least) for score in self.scores.values()]
        with first.code.when(self.count(near) > 1):
            chosen.set(self.draw_among(near))
        return chosen.get()

    def weighted(self) -> Value:
        code, scores = self.terms.unit.code, self.scores
        with code.block(self.type) as block:
            infinite = [score.equals(math.inf) for score in scores.values()]
            with code.when(self.count(infinite) > 0):
                block.leave(self.draw_among(infinite))
            with code.when(self.count([score > 0.0 for score in scores.values()]) < 2):
                block.leave(self.best()[0])
            remaining = self.terms.unit.random() * functools.reduce(operator.add, scores.values())
            chosen = code.constant(self.type, 0)
            for number, score in scores.items():
                chosen = ((score > 0.0) & ~(remaining < 0.0)).select(number, chosen)
                remaining -= score
            block.leave(chosen)
        return block.result

    def count(self, flags: list[Value]) -> Value:
        return functools.reduce(operator.add, (flag.to(self.type) for flag in flags))

    def draw_among(self, flags: list[Value]) -> Value:
        to_skip = self.terms.unit.randrange(self.count(flags))
        chosen = passed = to_skip.alike(0)
        for number, flag in zip(self.scores, flags, strict=True):
            chosen = (flag & passed.equals(to_skip)).select(number, chosen)
            passed += flag.to(self.type)
        return chosen
