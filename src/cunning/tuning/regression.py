"""Predicts a target from the values played: by logistic regression for a share, and linear for the rest."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special  # type: ignore[import-untyped]

from .ranges import Target

Array = NDArray[Any]

# Priors, as standard deviations, in log odds or in the outcome's own standard deviations.
_LEVEL_PRIOR, _SLOPE_PRIOR, _CURVE_PRIOR = 20.0, 4.0, 2.0
_LOCAL_SLOPE_PRIOR, _LOCAL_CURVE_PRIOR = 0.7, 4.0
"""How far a value's local terms may be from its overall ones, as multiples of those."""
_LEAST_DISPERSION = 1e-8
_CLEAR_CURVE = 2.5
"""A squared term is kept if it is this many standard errors from zero."""


@dataclass(frozen=True)
class Surface:
    """A level, and a linear and a squared term for each value. Positions are rows, with a column a value."""

    target: Target
    level: float
    slopes: Array
    curves: Array
    dispersion: float
    unit: float
    """What one unit of the terms is in the outcome, unless that is a share."""

    def predict(self, positions: Array) -> Array:
        terms = self._terms(positions)
        return np.asarray(special.expit(terms) if self.target.is_fraction else terms * self.unit)

    def noise(self, mean: float) -> float:
        """The standard deviation of one match, where the mean is this."""
        share = min(0.98, max(0.02, mean))
        variance = share * (1 - share) if self.target.is_fraction else self.unit**2
        return float(np.sqrt(self.dispersion * variance))

    def corrected(self, center: Array, positions: Array, outcomes: Array, weights: Array) -> "Surface":
        """Fit the surface again, to weighted matches near `center`. What they do not show stays as it is."""
        bends = _LOCAL_CURVE_PRIOR * abs(self.curves)
        priors = np.concatenate([_LOCAL_SLOPE_PRIOR * abs(self.slopes) + bends, bends])
        away, used = 2 * (positions - center), priors > 0
        columns = np.hstack([away, away**2])[:, used]
        fit = _fit(self.target, columns, outcomes / self.unit, priors[used], weights, self._terms(positions))
        terms = np.zeros(len(used))
        terms[used] = fit.terms
        # Those terms are about `center`, and the surface's are about the middle of the ranges.
        (slopes, curves), at = np.split(terms, 2), 2 * center - 1
        return replace(
            self,
            level=self.level + fit.level - slopes @ at + curves @ (at**2 + 1 / 3),
            slopes=self.slopes + slopes - 2 * curves * at,
            curves=self.curves + curves,
            dispersion=fit.dispersion,
        )

    def _terms(self, positions: Array) -> Array:
        return np.asarray(self.level + _columns(positions) @ np.concatenate([self.slopes, self.curves]))


def fit_surface(target: Target, positions: Array, outcomes: Array, used: Array) -> Surface:
    """Fit matches from all over the ranges. A value that is not `used` gets no effect."""
    unit, columns, priors = _unit(target, outcomes), _columns(positions), _priors(positions)
    kept = np.tile(used, 2)
    fit = _fit(target, columns[:, kept], outcomes / unit, priors[kept])
    is_clear = abs(fit.terms) > _CLEAR_CURVE * np.sqrt(np.diag(fit.covariance))
    kept[kept] = is_clear | (np.flatnonzero(kept) < len(used))
    fit = _fit(target, columns[:, kept], outcomes / unit, priors[kept])
    terms = np.zeros(len(kept))
    terms[kept] = fit.terms
    return Surface(target, fit.level, terms[: len(used)], terms[len(used) :], fit.dispersion, unit)


def p_values(target: Target, positions: Array, outcomes: Array) -> Array:
    """For each value, Wald's test that it has no effect on the target."""
    count = positions.shape[1]
    fit = _fit(target, _columns(positions), outcomes / _unit(target, outcomes), _priors(positions))
    pairs = [[index, count + index] for index in range(count)]
    sizes = [
        fit.terms[each] @ np.linalg.solve(fit.covariance[np.ix_(each, each)], fit.terms[each])
        for each in pairs
    ]
    return np.asarray(special.fdtrc(2, max(1, len(outcomes) - 2 * count - 1), np.array(sizes) / 2))


@dataclass(frozen=True)
class _Fit:
    level: float
    terms: Array
    covariance: Array
    dispersion: float


def _fit(
    target: Target,
    columns: Array,
    outcomes: Array,
    priors: Array,
    weights: Array | None = None,
    offsets: Array | float = 0.0,
) -> _Fit:
    """A generalized linear model with normal priors, which keep it finite where every match ends alike."""
    design = np.column_stack([np.ones(len(outcomes)), columns])
    weight = np.ones(len(outcomes)) if weights is None else weights
    precision = np.concatenate([[_LEVEL_PRIOR if target.is_fraction else np.inf], priors]) ** -2.0
    dispersion = 1.0

    def moments(terms: Array) -> tuple[Array, Array, Array]:
        """Each match's loss, mean and variance."""
        linear = offsets + design @ terms
        if not target.is_fraction:
            return (linear - outcomes) ** 2 / 2, linear, np.ones_like(linear)
        mean = special.expit(linear)
        return np.logaddexp(0, linear) - outcomes * linear, mean, mean * (1 - mean) + 1e-12

    def loss(terms: Array) -> tuple[float, Array]:
        losses, mean, _ = moments(terms)
        pull = dispersion * precision * terms
        return weight @ losses + pull @ terms / 2, design.T @ (weight * (mean - outcomes)) + pull

    def hessian(terms: Array) -> Array:
        return np.asarray(design.T * (weight * moments(terms)[2]) @ design + np.diag(dispersion * precision))

    terms = np.zeros(len(precision))
    terms[0] = 0.0 if target.is_fraction else np.average(outcomes - offsets, weights=weight)
    # Only a yes or no has a known noise. For the rest, the first pass measures it.
    for _ in range(1 if target.is_yes_or_no else 2):
        terms = optimize.minimize(loss, terms, jac=True, hess=hessian, method="trust-exact").x
        if not target.is_yes_or_no:
            _, mean, variance = moments(terms)
            freedom = max(0.1, 1 - len(terms) / len(outcomes))
            dispersion = max(
                _LEAST_DISPERSION, weight @ (outcomes - mean) ** 2 / (weight @ variance) / freedom
            )
    covariance = dispersion * np.linalg.inv(hessian(terms))
    return _Fit(terms[0], terms[1:], covariance[1:, 1:], dispersion)


def _columns(positions: Array) -> Array:
    centered = 2 * positions - 1
    return np.concatenate([centered, centered**2 - 1 / 3], axis=-1)


def _priors(positions: Array) -> Array:
    return np.repeat([_SLOPE_PRIOR, _CURVE_PRIOR], positions.shape[1])


def _unit(target: Target, outcomes: Array) -> float:
    if target.is_fraction:
        return 1.0
    return max(float(outcomes.std()), 1e-9 * float(abs(outcomes).max())) or 1.0
