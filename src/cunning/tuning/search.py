"""Chooses the values to play, round by round. It plays no match itself.

The first rounds *explore*: they sample the whole of every range, to learn which values matter and fit a
surface to them. The rest *refine*: they sample ever closer to the best answer so far, and correct the
surface there, since a real game has kinks that no one formula follows.
"""

from collections.abc import Sequence

import numpy as np
from scipy import stats  # type: ignore[import-untyped]

from .ranges import ROUNDS, Budget, Range, Target, Values
from .regression import Array, Surface, fit_surface, p_values
from .solving import Problem

_FEWEST_EXPLORING, _MOST_EXPLORING = 3, 6
"""It goes on exploring while the targets seem out of reach, since a weak value may yet show its effect."""
_FEWEST_REFINING = 3
_ANY_EFFECT = 0.01
"""The chance of finding an effect in a game that has none."""
_FALSE_DISCOVERIES = 0.05
_WIDEST, _NARROWEST = 0.16, 0.05
"""How far from the answer the first and the last refining round sample, as shares of a range."""
_SETTLED = 0.45
"""Past this much of the refining, it seeks no smaller change, so that matches gather in one place."""
_NEAR_AN_END = 0.42
"""From the middle of a range."""
_KERNEL = 2.5
"""A match that lies this many times as far away counts half."""
_REACH = 2.0
"""Times that share, how many standard deviations of one match the samples may move a target by."""

Outcomes = Sequence[float | None]
"""What one match gave for each target. One that crashed gave nothing."""


class TooFewError(Exception):
    """Too few matches gave a result for the search to go on."""


class Search:
    def __init__(self, ranges: Sequence[Range], targets: Sequence[Target], budget: Budget, seed: int) -> None:
        self.ranges, self.targets, self._budget = ranges, targets, budget
        self._rng = np.random.default_rng(seed)
        self._center = np.clip(self.position_of({}), 0.0, 1.0)
        self._widths = np.ones(len(ranges))
        self._explored, self._near = _Matches(self), _Matches(self)
        self._rounds = self._exploring_rounds = self._refining_from = 0
        self._must_explore = _FEWEST_EXPLORING
        self.is_exploring = True
        self.matters = np.zeros((len(targets), len(ranges)), dtype=bool)
        """For each target, the values that have a measurable effect on it."""
        self._weak = self.matters.copy()
        """Those that seem to have one together, and are used only if the others are not enough."""
        self.overall: list[Surface] = []
        self.predicted = np.full(len(targets), np.nan)
        self.reaches = np.zeros(len(targets), dtype=bool)

    @property
    def answer(self) -> Values:
        """The best change so far."""
        pairs = zip(self.ranges, self._center, strict=True)
        return {each.name: value for each, at in pairs if (value := each.value_at(at)) != each.today}

    def position_of(self, values: Values) -> Array:
        return np.array([each.position_of(values.get(each.name, each.today)) for each in self.ranges])

    def curve(self, target: int, value: int, points: int) -> Array:
        """A target's estimated course across one value's range, with the others at the answer."""
        positions = np.tile(self._center, (points, 1))
        positions[:, value] = np.linspace(0, 1, points)
        return self.overall[target].predict(positions)

    def observe_today(self, outcomes: Sequence[Outcomes]) -> None:
        self._near.add([{}] * len(outcomes), outcomes)

    def propose(self) -> list[Values]:
        """The values for each match of the next round."""
        answer, varied = self.answer, self._used | self.is_exploring
        if self._is_settled:
            varied &= [each.name in answer for each in self.ranges]
        # Half a step past each end, so that an end is as likely as any other whole number.
        spare = np.array([each.step / 2 for each in self.ranges])
        reach = np.inf if self.is_exploring else self._widths
        low, high = np.maximum(-spare, self._center - reach), np.minimum(1 + spare, self._center + reach)
        samples = low + (high - low) * stats.qmc.LatinHypercube(len(low), rng=self._rng).random(
            self._budget.round
        )
        chosen = [(index, self.ranges[index]) for index in np.flatnonzero(varied).tolist()]
        return [answer | {each.name: each.value_at(row[index]) for index, each in chosen} for row in samples]

    def observe(self, played: Sequence[Values], outcomes: Sequence[Outcomes]) -> None:
        """Take in a round, and move the answer."""
        self._rounds += 1
        if self.is_exploring:
            self._exploring_rounds += 1
            self._explored.add(played, outcomes)
            if self._exploring_rounds >= self._must_explore:
                self._explore()
        else:
            self._near.add(played, outcomes)
            self._refine()

    @property
    def _used(self) -> Array:
        return np.asarray(self.matters.any(axis=0))

    @property
    def _progress(self) -> float:
        """From 0 before the first refining round, to 1 before the last."""
        if self.is_exploring:
            return 0.0
        return min(1.0, (self._rounds - self._refining_from) / (ROUNDS - self._refining_from - 1))

    @property
    def _is_settled(self) -> bool:
        """Whether it keeps to the values that it has changed, which it does only while they are enough."""
        return self._progress > _SETTLED and bool(self.reaches.all())

    def _explore(self) -> None:
        data = [self._explored.of(index) for index in range(len(self.targets))]
        for target, (_, outcomes) in zip(self.targets, data, strict=True):
            if len(outcomes) < len(self.ranges) + 2:
                if self._exploring_rounds < _MOST_EXPLORING:
                    return
                raise TooFewError(f'too few matches in these ranges gave a value for "{target.name}"')
        chances = np.array([p_values(each, *found) for each, found in zip(self.targets, data, strict=True)])
        adjusted = stats.false_discovery_control(chances.ravel()).reshape(chances.shape)
        self.matters = (adjusted < _FALSE_DISCOVERIES) & (adjusted.min(axis=1, keepdims=True) < _ANY_EFFECT)
        is_last = self._exploring_rounds == _MOST_EXPLORING
        # Values that are each too weak to show may be clear together.
        rests = [each[~matters] for each, matters in zip(chances, self.matters, strict=True)]
        together = np.array([stats.combine_pvalues(each).pvalue if len(each) else 1.0 for each in rests])
        problem = self._solve_overall()
        if is_last:
            clear = (together < _ANY_EFFECT)[:, None] & (chances < 0.5)
            self._weak = (together < _FALSE_DISCOVERIES)[:, None] & (chances < 0.5) & self.matters.any()
            self.matters |= clear if self._has_room(problem) else clear | self._weak
            problem = self._solve_overall()
        if is_last or (self._has_room(problem) and together.min() > _FALSE_DISCOVERIES):
            self.is_exploring, self._refining_from = False, self._rounds
            self._narrow(problem, self._center)

    def _has_room(self, problem: Problem) -> bool:
        return bool(self.reaches.all()) and not (self.answer and self._is_cramped(problem))

    def _is_cramped(self, problem: Problem) -> bool:
        """Whether the changed values, if any, are about at the ends of their ranges."""
        moved = self._center[self._center != problem.start]
        return not len(moved) or bool(np.mean(abs(moved - 0.5)) > _NEAR_AN_END)

    def _solve_overall(self) -> Problem:
        self.overall = [
            fit_surface(target, *self._explored.of(index), self.matters[index])
            for index, target in enumerate(self.targets)
        ]
        problem = Problem(self.ranges, self.overall, ROUNDS * self._budget.round)
        self._move(problem, np.vstack([problem.start, self._explored.positions]), 1.0)
        return problem

    def _refine(self) -> None:
        before, surfaces = self._center, []
        for index, surface in enumerate(self.overall):
            positions, outcomes = self._near.of(index)
            used = self.matters[index]
            distances = (((positions - before) / self._widths)[:, used] ** 2).sum(axis=1) / max(1, used.sum())
            weights = 1 / (1 + (distances / _KERNEL**2) ** 2)
            surfaces.append(
                surface.corrected(before, positions, outcomes, weights) if len(outcomes) else surface
            )
        problem = Problem(self.ranges, surfaces, ROUNDS * self._budget.round)
        self._move(problem, before[None], 3 * self._widths)
        self._narrow(problem, before)
        moved = self._center[self._center != problem.start]
        if self.reaches.all() or (len(moved) and (abs(moved - 0.5) <= _NEAR_AN_END).all()):
            return
        # The values that were found to matter are not enough after all.
        unexplored, spare = _MOST_EXPLORING - self._exploring_rounds, ROUNDS - self._rounds - _FEWEST_REFINING
        if 0 < unexplored <= spare:
            self.is_exploring, self._must_explore = True, _MOST_EXPLORING
        elif spare >= 0 and (self._weak & ~self.matters).any():
            self.matters |= self._weak
            self._refining_from = self._rounds
            self._narrow(self._solve_overall(), self._center)

    def _move(self, problem: Problem, guesses: Array, farthest: Array | float) -> None:
        low, high = (self._center - farthest).clip(0, 1), (self._center + farthest).clip(0, 1)
        if self._is_settled and (self._center != problem.start).any():
            self._center = problem.adjust(self._center, low, high)
        else:
            self._center = problem.solve(self._used, guesses, low, high).clip(0, 1)
        self.predicted, self.reaches = problem.predict(self._center), problem.reaches(self._center)

    def _narrow(self, problem: Problem, before: Array) -> None:
        """Sample closely where a target is steep, but never much closer than the answer still moves."""
        width = _WIDEST * (_NARROWEST / _WIDEST) ** self._progress
        nudged = problem.predict(self._center + 1e-4 * np.eye(len(self.ranges)))
        slopes = (abs(nudged - self.predicted) / 1e-4 / problem.noises).max(axis=1)
        steepness = slopes * np.sqrt(self._used.sum()) / _REACH
        floors = [
            np.minimum(abs(self._center - before) / 2, 1.5 * width),
            [0.7 * each.step for each in self.ranges],
        ]
        self._widths = np.max([width / np.maximum(1.0, steepness), *floors], axis=0)


class _Matches:
    def __init__(self, search: Search) -> None:
        self._search = search
        self.positions = np.empty((0, len(search.ranges)))
        self._outcomes = np.empty((0, len(search.targets)))

    def add(self, played: Sequence[Values], outcomes: Sequence[Outcomes]) -> None:
        self.positions = np.vstack([self.positions, *map(self._search.position_of, played)])
        self._outcomes = np.vstack([self._outcomes, np.array(outcomes, dtype=float)])

    def of(self, target: int) -> tuple[Array, Array]:
        """The positions and outcomes of those that gave a value for a target."""
        has_value = ~np.isnan(self._outcomes[:, target])
        return self.positions[has_value], self._outcomes[has_value, target]
