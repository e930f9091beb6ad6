"""The numbers that can be taken from a match, their estimates over a batch, and how people read them."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any, cast

from . import intervals
from .intervals import Estimate
from .plan import EDITIONS, MatchKey, settings_of
from .playing import Result

MOST_ANSWERS = 8
"""An outcome that is text is measured by the shares of this many of its commonest values."""


@dataclass(frozen=True)
class Measure:
    title: str
    of: Callable[[Result], float | None]
    is_yes_or_no: bool = False
    is_fraction: bool = False


class Sample:
    """The matches of a batch that did not crash, by setting and edition."""

    def __init__(self, description: Mapping[str, Any], results: Mapping[MatchKey, Result]) -> None:
        self.editions: list[str] = list(description["editions"])
        varied = {name: values for name, values in description["grid"].items() if values[1:]}
        self.settings = [_label_of(setting) for setting in settings_of(varied)]
        self._arms: dict[tuple[int | None, str], list[tuple[int, Result]]] = {}
        self.results = []
        for key, result in sorted(results.items()):  # Sums must not depend on the order of arrival.
            if result.crash is None:
                self.results.append(result)
                for setting in (key.setting, None):
                    self._arms.setdefault((setting, key.edition), []).append((key.seed, result))

    @property
    def has_two_editions(self) -> bool:
        return len(self.editions) > 1

    def of(self, setting: int | None, edition: str) -> list[Result]:
        """Here and below, a setting of `None` is all of them."""
        return [result for _, result in self._arms.get((setting, edition), ())]

    def estimate(self, measure: Measure, setting: int | None, edition: str) -> Estimate | None:
        values = list(self._by_seed(measure, setting, edition).values())
        if not values:
            return None
        return intervals.share(values) if measure.is_yes_or_no else intervals.mean(values)

    def difference(self, measure: Measure, setting: int | None) -> Estimate | None:
        """B minus A, over the seeds that both have."""
        first, second = (self._by_seed(measure, setting, edition) for edition in EDITIONS)
        pairs = [(value, second[seed]) for seed, value in first.items() if seed in second]
        if not pairs:
            return None
        return intervals.share_difference(pairs) if measure.is_yes_or_no else intervals.mean_difference(pairs)

    def _by_seed(self, measure: Measure, setting: int | None, edition: str) -> dict[int, float]:
        # One seed's matches under several settings are not independent, so they count as one.
        values: dict[int, list[float]] = {}
        for seed, result in self._arms.get((setting, edition), ()):
            if (value := measure.of(result)) is not None:
                values.setdefault(seed, []).append(value)
        return {seed: fmean(each) for seed, each in values.items()}


def outcomes(results: Iterable[Result]) -> list[Measure]:
    values: dict[str, list[Any]] = {}
    for result in results:
        for name, value in result.outcomes.items():
            if value is not None:
                values.setdefault(name, []).append(value)
    measures = []
    for name, each in values.items():
        if any(isinstance(value, str) for value in each):
            commonest = Counter(map(str, each)).most_common(MOST_ANSWERS)
            measures += [_answer(name, answer) for answer, _ in commonest]
        else:
            measures.append(_number(name, all(isinstance(value, bool) for value in each)))
    return measures


def switch_rate(archetype: str) -> Measure:
    def rate(result: Result) -> float | None:
        return result.usage[archetype].switches_per_minute if archetype in result.usage else None

    return Measure(f"{archetype}: switches a minute", rate)


def time_in(archetype: str, path: str) -> Measure:
    def share(result: Result) -> float | None:
        usage = result.usage.get(archetype)
        return usage.seconds.get(path, 0.0) / usage.lived if usage and usage.lived else None

    return Measure(path, share, is_fraction=True)


def _label_of(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {text_of(value)}" for name, value in setting.items())


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _number(name: str, is_yes_or_no: bool) -> Measure:
    return Measure(name, lambda result: cast(Any, result.outcomes.get(name)), is_yes_or_no, is_yes_or_no)


def _answer(name: str, answer: str) -> Measure:
    def is_given(result: Result) -> bool | None:
        value = result.outcomes.get(name)
        return None if value is None else str(value) == answer

    return Measure(f"{name}: {answer}", is_given, is_yes_or_no=True, is_fraction=True)


def figure(value: float, *, is_signed: bool = False) -> str:
    """Three significant digits, but every digit before the point."""
    sign = "+" if is_signed and value else ""
    value += 0.0  # no negative zero
    return f"{value:{sign},.0f}" if 100 <= abs(value) < 1e12 else f"{value:{sign}.3g}"


def amount(measure: Measure, value: float, *, is_signed: bool = False) -> str:
    if measure.is_fraction:
        return f"{figure(round(100 * value, 1), is_signed=is_signed)}%"
    return figure(value, is_signed=is_signed)


def interval(measure: Measure, estimate: Estimate, *, is_signed: bool = False) -> str:
    if math.isinf(estimate.high):
        return "one seed only"
    if estimate.low == estimate.high:
        return "every seed alike"
    return " to ".join(amount(measure, end, is_signed=is_signed) for end in (estimate.low, estimate.high))
