"""Finds what a target's name measures, and judges whether it was reached."""

import math
from collections.abc import Sequence

from ..batches.errors import BatchError
from ..batches.intervals import Estimate
from ..batches.measures import Measure, answer_share, number, time_in
from ..batches.overrides import split_off
from ..batches.playing import Result
from ..expressions import did_you_mean
from ..model.outline import endings
from .ranges import Target

REACHED, MISSED, OUT_OF_REACH, UNKNOWN = "reached", "missed", "out of reach", "unknown"
_SLACK = 0.01
"""An exact target is met within this share of itself, or a game with no chance in it could meet none."""


def target_for(name: str, low: float, high: float, results: Sequence[Result]) -> tuple[Target, Measure]:
    """`results` are some matches that did not crash, which show what names there are."""
    measure = _measure(name, results)
    if measure.is_fraction and not all(0 <= end <= 1 for end in (low, high) if math.isfinite(end)):
        raise BatchError(f"--target {name}: this is a share, from 0 to 1; write 0.6 or 60%")
    return Target(name, low, high, measure.is_yes_or_no, measure.is_fraction), measure


def verdict(target: Target, confirmed: Estimate | None, *, seemed_in_reach: bool) -> str:
    if confirmed is None or not confirmed.is_bounded:
        return UNKNOWN
    slack = 0.0
    if target.low == target.high:
        slack = _SLACK * abs(target.low)
    if confirmed.low <= target.high + slack and confirmed.high >= target.low - slack:
        return REACHED
    return MISSED if seemed_in_reach else OUT_OF_REACH


def _measure(name: str, results: Sequence[Result]) -> Measure:
    outcomes: dict[str, list[object]] = {}
    for result in results:
        for key, value in result.outcomes.items():
            outcomes.setdefault(key, []).extend([] if value is None else [value])
    texts = {key for key, values in outcomes.items() if any(isinstance(each, str) for each in values)}
    if name in texts:
        example = f'"{name}.{outcomes[name][0]}=0.5"'
        raise BatchError(f"--target {name}: this is text; ask for the share of one value, as in {example}")
    if name in outcomes:
        return number(name, {type(each) for each in outcomes[name]} == {bool})
    archetypes = {key: usage for result in results for key, usage in result.usage.items()}
    first, rest = split_off(name, [*texts, *archetypes])
    if first in texts:
        return answer_share(first, rest)
    if first not in archetypes:
        known = [*outcomes, *archetypes]
        hint = did_you_mean(first, known, f"it has {', '.join(known) or 'none'}")
        raise BatchError(f'--target {name}: the match has no outcome or archetype "{first}"{hint}')
    paths = list(archetypes[first].seconds)
    found = [rest] if rest in paths else [path for path in paths if rest in endings(path)]
    if found[1:]:
        raise BatchError(f'--target {name}: "{rest}" could be {" or ".join(found)}; give more of its path')
    if not found:
        hint = did_you_mean(rest, endings(*paths), f"it has {', '.join(paths) or 'none'}")
        raise BatchError(f'--target {name}: {first} has no state or behavior "{rest}"{hint}')
    return time_in(first, found[0])
