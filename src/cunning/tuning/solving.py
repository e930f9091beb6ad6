"""Finds the position nearest to today's at which the fitted surfaces meet their targets."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize  # type: ignore[import-untyped]

from .ranges import Range
from .regression import Array, Surface

_MARGIN = 2.0
"""How many standard errors inside a target's range to aim, so that the truth is inside too."""
_LEAST_GAIN = 1.5
"""A change that moves no target by this many standard errors is not made."""
_STARTS = 4
_FINEST = 0.002
"""No target is chased more closely than this share of its size."""


class Problem:
    def __init__(self, ranges: Sequence[Range], surfaces: Sequence[Surface], matches: int) -> None:
        """`matches` is how many the whole search plays, which sets what it can tell apart."""
        self.ranges, self.surfaces = ranges, surfaces
        self.start = np.clip([each.position_of(each.today) for each in ranges], 0.0, 1.0)
        self._anchor = self.start
        ends = np.array([(each.target.low, each.target.high) for each in surfaces])
        aims = np.clip(self.predict(self.start), *ends.T)
        self.noises = np.array([each.noise(aim) for each, aim in zip(surfaces, aims, strict=True)])
        self._errors = np.maximum(self.noises / np.sqrt(matches), _FINEST * abs(aims))
        margins = np.minimum(_MARGIN * self._errors, (ends[:, 1] - ends[:, 0]) / 2)
        self._aims = ends[:, 0] + margins, ends[:, 1] - margins

    def predict(self, positions: Array) -> Array:
        return np.stack([each.predict(positions) for each in self.surfaces], axis=-1)

    def reaches(self, position: Array) -> Array:
        """For each target, whether it is met as closely as the search can tell."""
        return np.asarray(abs(self._misses(position)) <= _MARGIN)

    def solve(self, used: Array, guesses: Array, low: Array, high: Array) -> Array:
        """Move the `used` values between `low` and `high`, from the first guess and the best of the rest."""
        free = used.copy()
        guesses = np.where(free, np.clip(guesses, low, high), self.start)
        # A curved surface may meet a target in several places, of which the nearest is wanted.
        starts = sorted({0, *self._cost(guesses).argsort(kind="stable")[:_STARTS].tolist()})
        best = self._cheapest([self._descend(guesses[index], free, low, high) for index in starts])
        while free.any():
            undone = np.where(np.eye(len(best), dtype=bool), self.start, best)
            gains = self._gain(undone, best)
            gains[~free | (self.start < low) | (self.start > high)] = np.inf
            weakest = gains.argmin()
            if gains[weakest] >= _LEAST_GAIN:
                break
            free[weakest] = False
            best = self._descend(undone[weakest], free, low, high)
        return self._rounded(best, free, low, high)

    def adjust(self, position: Array, low: Array, high: Array) -> Array:
        """Meet the targets by the least move from `position`, in the values that it has changed."""
        self._anchor, free = position, position != self.start
        best = self._descend(position, free, low, high)
        is_near = np.all((low <= self.start) & (self.start <= high))
        if is_near and self._gain(self.start, best) < _LEAST_GAIN:
            return self.start
        return self._rounded(best, free, low, high)

    def _gain(self, before: Array, after: Array) -> Array:
        return np.asarray((abs(self.predict(after) - self.predict(before)) / self._errors).max(axis=-1))

    def _rounded(self, best: Array, free: Array, low: Array, high: Array) -> Array:
        """Whole numbers are settled one at a time, and the other values make up for each."""
        for index in [index for index in np.flatnonzero(free).tolist() if self.ranges[index].is_whole]:
            free[index], step = False, self.ranges[index].step
            options = np.array([best, best])
            options[:, index] = np.floor(best[index] / step) * step, np.ceil(best[index] / step) * step
            best = self._cheapest([self._descend(each.clip(0, 1), free, low, high) for each in options])
        return np.array(
            [each.position_of(each.value_at(at)) for each, at in zip(self.ranges, best, strict=True)]
        )

    def _cheapest(self, positions: list[Array]) -> Array:
        return positions[int(self._cost(np.array(positions)).argmin())]

    def _descend(self, position: Array, free: Array, low: Array, high: Array) -> Array:
        def placed(moved: Array) -> Array:
            whole = position.copy()
            whole[free] = moved
            return whole

        if not free.any():
            return position
        bounds = low[free], high[free]
        first = position[free].clip(*bounds)
        return placed(
            optimize.least_squares(
                lambda moved: self._residuals(placed(moved)),
                first,
                bounds=bounds,
                method="dogbox",
                ftol=1e-6,
                max_nfev=50,
            ).x
        )

    def _misses(self, positions: Array) -> Array:
        predicted = self.predict(positions)
        return np.asarray((predicted - predicted.clip(*self._aims)) / self._errors)

    def _residuals(self, positions: Array) -> Array:
        """Targets come first: a miss of one standard error costs as much as a move across a range."""
        return np.concatenate([self._misses(positions), positions - self._anchor], axis=-1)

    def _cost(self, positions: Array) -> Array:
        return np.asarray((self._residuals(positions) ** 2).sum(axis=-1))
