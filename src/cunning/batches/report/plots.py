"""Lays out interval plots. Places are percentages of a plot's width, which the style sheet draws."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..intervals import Estimate
from ..measures import Measure, Sample
from ..wording import amount, interval

_MOST_STEPS = 4
_MOST_LETTERS_ON_AN_AXIS = 18


@dataclass(frozen=True)
class Axis:
    ticks: list[float]

    @classmethod
    def over(cls, values: Sequence[float]) -> "Axis":
        """Round ticks that take in the values and zero, so that no gap looks larger than it is."""
        low, high = min([0.0, *values]), max([0.0, *values])
        least = (high - low) / _MOST_STEPS
        if least < 1e-300:
            return cls([-1.0, 0.0, 1.0])
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 2.5, 5, 10, 20) if power * factor >= least)
        return cls([step * index for index in range(math.floor(low / step), math.ceil(high / step) + 1)])

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(100 * min(1.0, max(0.0, share)), 2)


@dataclass(frozen=True)
class Mark:
    """A dot with whiskers."""

    at: float
    start: float
    end: float
    value: str
    interval: str
    seeds: int


@dataclass(frozen=True)
class Row:
    setting: str
    edition: str
    style: str
    mark: Mark | None


@dataclass(frozen=True)
class Plot:
    title: str
    ticks: list[tuple[float, str]]
    zero: float
    rows: list[Row]


def levels(sample: Sample, measure: Measure) -> Plot:
    """A measure under each setting and edition."""
    rows = [
        (label if edition == sample.editions[0] else "", edition, sample.estimate(measure, setting, edition))
        for setting, label in enumerate(sample.settings)
        for edition in sample.editions
    ]
    axis = Axis.over([1.0] if measure.is_fraction else _ends([estimate for *_, estimate in rows]))
    laid_out = [
        Row(label, edition if sample.has_two_editions else "", edition, _mark(axis, measure, estimate))
        for label, edition, estimate in rows
    ]
    return _plot(axis, measure, laid_out)


def differences(sample: Sample, measure: Measure) -> Plot:
    """B less A under each setting."""
    estimates = [sample.difference(measure, setting) for setting in range(len(sample.settings))]
    axis = Axis.over(_ends(estimates))
    rows = [
        Row(label, "", style_of(estimate), _mark(axis, measure, estimate, is_signed=True))
        for label, estimate in zip(sample.settings, estimates, strict=True)
    ]
    return _plot(axis, measure, rows, is_signed=True)


def style_of(difference: Estimate | None) -> str:
    return "clear" if difference and difference.excludes_zero else "unclear"


def _ends(estimates: Sequence[Estimate | None]) -> list[float]:
    ends = (end for each in estimates if each for end in (each.low, each.value, each.high))
    return list(filter(math.isfinite, ends))


def _mark(axis: Axis, measure: Measure, estimate: Estimate | None, *, is_signed: bool = False) -> Mark | None:
    if estimate is None:
        return None
    value, low, high, seeds = estimate
    start, end = map(axis.place, (low, high) if estimate.is_bounded else (value, value))
    texts = amount(measure, value, is_signed=is_signed), interval(measure, estimate, is_signed=is_signed)
    return Mark(axis.place(value), start, end, *texts, seeds)


def _plot(axis: Axis, measure: Measure, rows: list[Row], *, is_signed: bool = False) -> Plot:
    ticks = [(axis.place(tick), amount(measure, tick, is_signed=is_signed)) for tick in axis.ticks]
    if sum(len(text) for _, text in ticks) > _MOST_LETTERS_ON_AN_AXIS:
        ticks = [(at, text if at in (0, 100) else "") for at, text in ticks]
    return Plot(measure.title, ticks, axis.place(0.0), rows)
