"""Draws interval plots. Places are percentages of a plot's width, which the style sheet draws."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ...recording.questions.wording import counted
from ..intervals import Estimate
from ..measures import Measure, Sample, amount, value_and_interval
from .markup import tag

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


class Row(NamedTuple):
    setting: str
    edition: str
    style: str
    estimate: Estimate | None


def chip(edition: str, is_shown: bool = True) -> Element | None:
    return tag(f"span.chip.{edition}", edition) if edition and is_shown else None


def levels(sample: Sample, measure: Measure) -> Element:
    """A measure under each setting and edition."""
    rows = []
    for setting, label in enumerate(sample.settings):
        for index, edition in enumerate(sample.editions):
            shown = "" if index else label, edition if sample.has_two_editions else ""
            rows.append(Row(*shown, edition, sample.estimate(measure, setting, edition)))
    return plot(Axis.over([1.0] if measure.is_fraction else ends_of(rows)), measure, rows)


def differences(sample: Sample, measure: Measure) -> Element:
    """B minus A under each setting."""
    estimates = {index: sample.difference(measure, index) for index in range(len(sample.settings))}
    rows = [Row(sample.settings[index], "", style_of(each), each) for index, each in estimates.items()]
    return plot(Axis.over(ends_of(rows)), measure, rows, is_signed=True)


def effects(sample: Sample, measure: Measure) -> Element:
    """What each value of a setting changes, in each edition."""
    rows = []
    for contrast in sample.contrasts:
        for index, edition in enumerate(sample.editions):
            effect = sample.effect(measure, contrast, edition)
            shown = "" if index else contrast.label, edition if sample.has_two_editions else ""
            rows.append(Row(*shown, style_of(effect), effect))
    return plot(Axis.over(ends_of(rows)), measure, rows, is_signed=True)


def stretch(selector: str, start: float, end: float) -> Element:
    return tag(selector, style=f"left: {start}%; right: calc(100% - {end}%)")


def style_of(difference: Estimate | None) -> str:
    return "clear" if difference and difference.excludes_zero else "unclear"


def ends_of(rows: Sequence[Row]) -> list[float]:
    return [end for row in rows if row.estimate for end in row.estimate[:3] if math.isfinite(end)]


def plot(
    axis: Axis, measure: Measure, rows: list[Row], *, is_signed: bool = False, target: Sequence[float] = ()
) -> Element:
    """`target` is the two ends of a stretch to mark on every row."""
    ticks = [(axis.place(tick), amount(measure, tick, is_signed=is_signed)) for tick in axis.ticks]
    if sum(len(text) for _, text in ticks) > _MOST_LETTERS_ON_AN_AXIS:
        ticks = [(at, text if at in (0, 100) else "") for at, text in ticks]
    labels = tag(
        "div.axis", (tag("span", text, style=f"left: {at}%") for at, text in ticks), aria_hidden="true"
    )
    drawn = (_row(axis, measure, row, index == 0, is_signed, target) for index, row in enumerate(rows))
    return tag("figure.card", tag("figcaption", measure.title), tag("div.plot", drawn, labels))


def _row(
    axis: Axis, measure: Measure, row: Row, is_first: bool, is_signed: bool, target: Sequence[float]
) -> Element:
    """A dot with whiskers, and its numbers."""
    marks, value, spread = [tag("i.zero", style=f"left: {axis.place(0.0)}%")], None, "no result"
    if target:
        marks.append(stretch("i.target", axis.place(target[0]), axis.place(target[1])))
    if estimate := row.estimate:
        at = axis.place(estimate.value)
        start, end = map(axis.place, (estimate.low, estimate.high)) if estimate.is_bounded else (at, at)
        marks.append(stretch("i.whisker", start, end))
        marks.append(tag("i.dot", style=f"left: {at}%", title=counted(estimate.size, "seed")))
        value, spread = value_and_interval(measure, estimate, is_signed=is_signed)
    return tag(
        f"div.row.{row.style}.{'next' if row.setting and row.edition and not is_first else ''}",
        tag("span.label", row.setting),
        tag("span", chip(row.edition)),
        tag("span.track", marks, style=f"--steps: {len(axis.ticks) - 1}"),
        tag("b.number", value),
        tag("span.dim.small", spread),
    )
