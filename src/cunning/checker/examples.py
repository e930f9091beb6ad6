"""Plain values for which a formula holds, checked by working it out with them."""

from collections.abc import Callable, Iterable
from random import Random
from typing import Any

from ..expressions import Type
from .formulas import Truth
from .logic import UndecidedError
from .terms import Terms
from .unknowns import Lookup, Plain, Unknown, default_value

_MOST_TIGHTENINGS = 12
_LAST_SAMPLES = 100


def example_of(
    terms: Terms, claim: Callable[[Lookup | None], Truth], preferences: Iterable[Truth] = ()
) -> Plain | None:
    """Return values that make a claim true, or `None` if there are none."""
    unknowns, formula, preferences = terms.unknowns, claim(None), list(preferences)
    for _ in range(_MOST_TIGHTENINGS):
        solution = unknowns.logic.solve(formula, preferences)
        if solution is None:
            return None
        values = unknowns.read(solution, formula)
        if not terms.estimates.are_in(formula):
            return values
        worked_out = claim(Sample(values).lookup)
        if unknowns.logic.can_hold(worked_out):
            return values
        terms.estimates.tighten(solution)
    for sample in (Sample(seed=seed) for seed in range(_LAST_SAMPLES)):
        if claim(sample.lookup) is True:
            return sample.values
    raise UndecidedError("its curves come too close for the solver to tell")


class Sample:
    """The given values, and for the others their default values or, with a seed, random ones."""

    def __init__(self, values: Plain | None = None, seed: int | None = None) -> None:
        self.values = dict(values or {})
        self._random = None if seed is None else Random(seed)

    def lookup(self, unknown: Unknown) -> Any:
        if unknown not in self.values:
            self.values[unknown] = _drawn(unknown, self._random) if self._random else default_value(unknown)
        return self.values[unknown]


def _drawn(unknown: Unknown, random: Random) -> Any:
    declared, kind = unknown.declared, unknown.declared._known_type
    if declared.values:
        return random.choice(declared.values)
    if kind is Type.BOOL:
        return random.random() < 0.5
    if kind is Type.LIST:
        return random.choice([[], [{"name": "item 1"}]])
    if kind is Type.STR or (kind is Type.OBJECT and unknown.address == (unknown.key,)):
        return default_value(unknown)
    reach = random.choice([1, 10, 100])
    low = declared.min
    if low is None:
        low = 0 if declared.max is None else min(0, declared.max - reach)
    high = low + reach if declared.max is None else declared.max
    between = round(random.uniform(low, min(high, low + 1e9)), 0 if kind is Type.INT else 2)
    number = random.choice([low, high, between])
    return default_value(unknown) if declared._objection(number) else number
