"""What `rules.picking.draw` does, without branching on any one score."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..rules.picking import beats_earlier, least_in_range
from .form import BOOL, FLOAT, Column, Type, Value, Variable
from .unit import Unit


class Offers(Protocol):
    """Candidates, numbered from 1. A score of 0 stands for none."""

    @property
    def type(self) -> Type: ...

    def each(self) -> Iterator[tuple[Value, Value]]:
        """Yield a number and a score, while writing what is done for each candidate in turn."""

    def keep(self, is_kept: Callable[[Value, Value], Value]) -> None: ...


@dataclass
class FixedOffers:
    """As many as are known when the code is written."""

    scores: dict[int, Value]
    type: Type

    def each(self) -> Iterator[tuple[Value, Value]]:
        return ((score.code.constant(self.type, number), score) for number, score in self.scores.items())

    def keep(self, is_kept: Callable[[Value, Value], Value]) -> None:
        kept = {n.constant: is_kept(n, score).select(score, 0.0).named("score") for n, score in self.each()}
        self.scores = kept


@dataclass
class Picker:
    """At least one score is above 0."""

    unit: Unit
    offers: Offers

    def best(self) -> tuple[Value, Value]:
        code = self.unit.code
        chosen, best = Variable(code, self.offers.type, name="choice"), Variable(code, FLOAT, name="best")
        for number, score in self.offers.each():
            wins = beats_earlier(score, best.get()).named("wins")
            chosen.set(wins.select(number, chosen.get()))
            best.set(wins.select(score, best.get()))
        return chosen.get(), best.get()

    def within(self, reach: Value) -> Value:
        first, best = self.best()
        chosen = Variable(first.code, first.type, first, "choice")
        least: Value = least_in_range(best, reach, Value.select).named("least")

        def is_near(score: Value) -> Value:
            return (score > 0.0) & ~(score < least)

        with first.code.when((count := self.count(is_near)) > 1):
            chosen.set(self.draw_among(is_near, count))
        return chosen.get()

    def weighted(self) -> Value:
        def is_infinite(score: Value) -> Value:
            return score.equals(math.inf)

        code = self.unit.code
        with code.block(self.offers.type, name="choice") as block:
            with code.when((count := self.count(is_infinite)) > 0):
                block.leave(self.draw_among(is_infinite, count))
            with code.when(self.count(lambda score: score > 0.0) < 2):
                block.leave(self.best()[0])
            remaining, chosen = (
                Variable(code, FLOAT, name="remaining"),
                Variable(code, count.type, name="drawn"),
            )
            for _, score in self.offers.each():
                remaining.set(remaining.get() + score)
            remaining.set(self.unit.random() * remaining.get())
            for number, score in self.offers.each():
                chosen.set(((score > 0.0) & ~(remaining.get() < 0.0)).select(number, chosen.get()))
                remaining.set(remaining.get() - score)
            block.leave(chosen.get())
        return block.result

    def has_any(self) -> Value:
        found = Variable(self.unit.code, BOOL, name="has any")
        for _, score in self.offers.each():
            found.set(found.get() | (score > 0.0))
        return found.get()

    def count(self, counts: Callable[[Value], Value]) -> Value:
        # A plain type, since a count is not the number of any one candidate.
        count = Variable(self.unit.code, str(self.offers.type), name="count")
        for _, score in self.offers.each():
            count.set(count.get() + counts(score).to(count.type))
        return count.get()

    def draw_among(self, counts: Callable[[Value], Value], count: Value) -> Value:
        code, to_skip = count.code, self.unit.randrange(count).named("to skip")
        chosen, passed = (
            Variable(code, self.offers.type, name="drawn"),
            Variable(code, count.type, name="passed"),
        )
        for number, score in self.offers.each():
            is_among = counts(score).named("is among")
            chosen.set((is_among & passed.get().equals(to_skip)).select(number, chosen.get()))
            passed.set(passed.get() + is_among.to(count.type))
        return chosen.get()


def push(recent: Sequence[Column], latest: Value) -> None:
    """Note a choice in columns that begin with the latest."""
    for newer, older in reversed(list(itertools.pairwise(recent))):
        older.set(newer.get())
    for column in recent[:1]:
        column.set(latest)
