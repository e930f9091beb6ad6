"""The numbers that can be taken from a match, their estimates over a batch, and how people read them."""

import json
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple, cast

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


class Contrast(NamedTuple):
    """A setting, and the one that differs from it only in having the first value of one name."""

    setting: int
    base: int
    name: str
    old: str
    new: str
    others: str

    @property
    def label(self) -> str:
        return f"{self.name} from {self.old} to {self.new}" + (self.others and f", with {self.others}")


class Sample:
    """The matches of a batch that did not crash, by setting and edition."""

    def __init__(self, description: Mapping[str, Any], results: Mapping[MatchKey, Result]) -> None:
        self.editions: list[str] = list(description["editions"])
        varied = {name: values for name, values in description["grid"].items() if values[1:]}
        self.settings = [_label_of(setting) for setting in settings_of(varied)]
        self.contrasts = list(_contrasts(varied))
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
        return estimate_of(measure, list(self._by_seed(measure, setting, edition).values()))

    def difference(self, measure: Measure, setting: int | None) -> Estimate | None:
        """B minus A."""
        return self._paired(measure, *(self._by_seed(measure, setting, edition) for edition in EDITIONS))

    def effect(self, measure: Measure, contrast: Contrast, edition: str) -> Estimate | None:
        """A setting minus its base."""
        settings = contrast.base, contrast.setting
        return self._paired(measure, *(self._by_seed(measure, setting, edition) for setting in settings))

    def _paired(self, measure: Measure, first: dict[int, float], second: dict[int, float]) -> Estimate | None:
        """Over the seeds that both have."""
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


def estimate_of(measure: Measure, values: Sequence[float]) -> Estimate | None:
    if not values:
        return None
    return intervals.share(values) if measure.is_yes_or_no else intervals.mean(values)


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
            measures += [answer_share(name, answer) for answer, _ in commonest]
        else:
            measures.append(number(name, all(isinstance(value, bool) for value in each)))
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


def _contrasts(varied: Mapping[str, list[Any]]) -> Iterator[Contrast]:
    settings = settings_of(varied)
    stride = len(settings)
    for name, values in varied.items():
        stride //= len(values)
        for index, setting in enumerate(settings):
            if place := index // stride % len(values):
                others = _label_of({key: value for key, value in setting.items() if key != name})
                old, new = text_of(values[0]), text_of(values[place])
                yield Contrast(index, index - place * stride, name, old, new, others)


def _label_of(setting: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {text_of(value)}" for name, value in setting.items())


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def number(name: str, is_yes_or_no: bool) -> Measure:
    return Measure(name, lambda result: cast(Any, result.outcomes.get(name)), is_yes_or_no, is_yes_or_no)


def answer_share(name: str, answer: str) -> Measure:
    def is_given(result: Result) -> bool | None:
        value = result.outcomes.get(name)
        return None if value is None else str(value) == answer

    return Measure(f"{name}: {answer}", is_given, is_yes_or_no=True, is_fraction=True)


def figure(value: float, *, is_signed: bool = False, step: float = math.inf) -> str:
    """Three significant digits, every digit before the point, and those down to the power of ten `step`."""
    sign = "+" if is_signed and value else ""
    value += 0.0  # no negative zero
    if 100 <= abs(value) < 1e12 and step >= 1:
        return f"{value:{sign},.0f}"
    needed = math.floor(math.log10(abs(value) / step)) + 1 if abs(value) > step else 0
    return f"{value:{sign},.{max(3, needed)}g}"


def amount(measure: Measure, value: float, *, is_signed: bool = False, step: float = math.inf) -> str:
    if measure.is_fraction:
        step = min(0.1, 100 * step)
        percent = round(100 * value, -round(math.log10(step)))
        return f"{figure(percent, is_signed=is_signed, step=step)}%"
    return figure(value, is_signed=is_signed, step=step)


def value_and_interval(measure: Measure, estimate: Estimate, *, is_signed: bool = False) -> tuple[str, str]:
    """With enough digits to tell the interval's ends from each other and from the value."""
    if not estimate.is_bounded:
        return amount(measure, estimate.value, is_signed=is_signed), "one seed only"
    if math.isclose(estimate.low, estimate.high, rel_tol=1e-12, abs_tol=1e-300):
        return amount(measure, estimate.value, is_signed=is_signed), "every seed alike"
    step = 10.0 ** math.floor(math.log10((estimate.high - estimate.low) / 4))
    value, low, high = (amount(measure, each, is_signed=is_signed, step=step) for each in estimate[:3])
    return value, f"{low} to {high}"


def described(measure: Measure, estimate: Estimate | None, *, is_signed: bool = False) -> str:
    if estimate is None:
        return "no result"
    return "{} ({})".format(*value_and_interval(measure, estimate, is_signed=is_signed))
