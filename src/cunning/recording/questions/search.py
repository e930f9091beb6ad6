"""Finds the values of one read for which a replayed decision comes out otherwise."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ...expressions import Invoke, Read, Source, Term, Type
from ...model.declarations import Variable
from .answers import Change
from .moment import Moment
from .replay import NotRecorded, Override, restored
from .wording import listed, shown

_STEPS = 256
_MOST_CONSTANTS = 50
_ROUNDING = 2e-6
"""A bound this near a round number is that number. Timers and margins have tolerances of their own."""


class _Bound(NamedTuple):
    value: float
    is_included: bool


class Search:
    """`outcome` replays the decision, and tells whether it came out as wanted."""

    def __init__(
        self,
        moment: Moment,
        outcome: Callable[[Override], object],
        hints: Iterable[Any],
        effect: str,
        node: str,
    ) -> None:
        self.moment = moment
        self.outcome = outcome
        self.hints = [mark for mark in hints if isinstance(mark, int | float | str)]
        self.effect, self.node = effect, node
        self.doubtful: dict[str, None] = {}
        """The reads for some values of which the outcome is unknown."""
        self.unknown: dict[str, None] = {}
        """What a replay needed and the recording lacks."""

    def changes(self, reads: Iterable[tuple[str, Term, Any, Any]]) -> list[Change]:
        """Try each read, given by its name, term, value and target, until one of that name works."""
        found: dict[str, Change] = {}
        for name, term, value, target in {(read[0], repr(read[3])): read for read in reads}.values():
            if name not in found and (change := self._change(name, term, value, target)):
                found[name] = change
        return list(found.values())

    def _change(self, name: str, term: Term, recorded: Any, target: Any) -> Change | None:
        def works(value: Any) -> bool:
            try:
                return bool(self.outcome(Override(name, value, target)))
            except NotRecorded as missing:
                self.unknown[str(missing)] = self.doubtful[name] = None
                return False

        declared, value = self._declaration(term), restored(recorded)
        found: tuple[str, Any] | None = None
        if declared.values:
            found = _among(name, declared.values, works)
        elif isinstance(value, bool) or term.type is Type.BOOL:
            found = _among(name, [option for option in (True, False) if option is not value], works)
        elif isinstance(value, int | float) or (value is None and term.type.is_number):
            line = _NumberLine(works, declared, is_whole=term.type is Type.INT)
            found = line.nearest(name, (value or 0) if _is_finite(value) else 0, self.hints)
        elif isinstance(value, str) and not value.startswith("<"):
            found = _among(name, dict.fromkeys(m for m in self.hints if isinstance(m, str)), works)
        return found and Change(name, *found, self.effect, self.moment.tick, target, self.node)

    def _declaration(self, term: Term) -> Variable:
        blueprint = self.moment.outline.blueprint
        if not isinstance(term, Read):
            return Variable()
        if term.source is Source.CONTEXT:
            return Variable(min=0)
        return {**blueprint.inputs, **blueprint.blackboard}.get(term.name, Variable())


def changes_text(
    changes: Sequence[Change],
    reads: Mapping[str, Term],
    subject: str = "it",
    *,
    is_more: bool = False,
    whose: Callable[[Change], str] = lambda _: "",
) -> str:
    """Say `it wins at distance < 1.4, or with sees_player = true`."""
    options = ", or ".join(f"{'with' if ' = ' in c.text else 'at'} {c.text}{whose(c)}" for c in changes)
    changed = {change.name for change in changes if isinstance(reads.get(change.name), Read)}
    functions = [name for name, term in reads.items() if isinstance(term, Invoke)] if changed else []
    caveat = f" (if {listed(functions)} gave the same; a Python function's inside is unknown)"
    effect = changes[0].effect
    if is_more:
        effect = effect.replace("is ", "is also ") if effect.startswith("is ") else f"also {effect}"
    return f"{subject} {effect} {options}{caveat if functions else ''}"


def doubts(search: Search, changes: Iterable[Change]) -> list[str]:
    """Name the reads that might work too."""
    if not (names := [name for name in search.doubtful if all(change.name != name for change in changes)]):
        return []
    cause = listed(list(search.unknown)[:3], "or")
    return [
        f"whether another value of {listed(names, 'or')} would do is unknown, since {cause} was not recorded"
    ]


def nothing_found(search: Search) -> str:
    if search.unknown:
        missing = f"a value of {listed(search.unknown, 'or')} that was not recorded"
        return f"what would change that is unknown, since it depends on {missing}"
    return "no change of one number, flag or text was found that is enough"


def _among(name: str, options: Iterable[Any], works: Callable[[Any], bool]) -> tuple[str, Any] | None:
    return next(((f"{name} = {shown(option)}", option) for option in options if works(option)), None)


def _is_finite(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e300


class _NumberLine:
    def __init__(self, works: Callable[[Any], bool], declared: Variable, *, is_whole: bool) -> None:
        self.works = works
        self.lowest = -math.inf if declared.min is None else declared.min
        self.highest = math.inf if declared.max is None else declared.max
        self.is_whole = is_whole

    def nearest(self, name: str, value: float, hints: Iterable[Any]) -> tuple[str, Any] | None:
        """Describe the interval of values that work which is nearest to the recorded one."""
        points = self._points(value, [mark for mark in hints if _is_finite(mark)])
        good = [self.works(point) for point in points]
        if not any(good):
            return None
        first = last = min(itertools.compress(range(len(good)), good), key=lambda i: abs(points[i] - value))
        while first and good[first - 1]:
            first -= 1
        while last + 1 < len(good) and good[last + 1]:
            last += 1
        inside = points[first : last + 1]
        low = self._boundary(inside[0], points[first - 1]) if first else None
        high = self._boundary(inside[-1], points[last + 1]) if last + 1 < len(good) else None
        width = (inside[-1] if high is None else high) - (inside[0] if low is None else low)
        lower = None if low is None else self._rounded(low, 1, width)
        upper = None if high is None else self._rounded(high, -1, width)
        within = [point for point in inside if _is_between(lower, point, upper)]
        example = within[len(within) // 2] if lower and upper and within else None
        if within and example is None:
            example = min(within, key=lambda point: abs(point - value))
        if example is None:
            example = inside[0] if lower is None or upper is None else (lower.value + upper.value) / 2
        return _interval(name, lower, upper, example), example

    def _points(self, value: float, hints: list[float]) -> list[float]:
        marks = [value, 0, *list(dict.fromkeys(hints))[:_MOST_CONSTANTS]]
        low, high = min(self.lowest, value), max(self.highest, value)
        points = {low, high, *marks, *(round(value) + step for step in range(-12, 13))}
        points.update((a + b) / 2 for a, b in itertools.pairwise(sorted(marks)))
        # Powers of two, so that grids of much the same reach are one.
        sizes = (abs(value) or 1, max(map(abs, marks)) or 1, 1)
        for reach in {2.0 ** math.ceil(math.log2(size)) for size in sizes}:
            start, end = max(low, -2 * reach), min(high, 2 * reach)
            points.update(start + (end - start) * step / _STEPS for step in range(_STEPS + 1))
        points.update(value + sign * 1.5**power for power in range(-20, 50) for sign in (-1, 1))
        finite = filter(_is_finite, points)
        kept = {round(point) if self.is_whole else float(point) for point in finite}
        return sorted(point for point in kept if low <= point <= high)

    def _boundary(self, good: float, bad: float) -> float:
        for _ in range(80):
            middle = (good + bad) // 2 if self.is_whole else (good + bad) / 2
            if middle in (good, bad):
                break
            good, bad = (middle, bad) if self.works(middle) else (good, middle)
        return good

    def _rounded(self, boundary: float, inward: int, width: float) -> _Bound:
        """Round toward the values that work, so that all that are named do."""
        if self.is_whole:
            return _Bound(boundary, is_included=True)
        slack = _ROUNDING if abs(boundary) > 0.01 else 1e-12
        for near in (round(boundary, 3) + 0.0, round(boundary, 8) + 0.0):
            is_short = len(f"{near:.8f}".strip("-0.")) <= 6
            if is_short and abs(near - boundary) <= slack and (width > 10 * slack or self.works(near)):
                return _Bound(near, self.works(near))
        scale = min(abs(boundary), width * 10) or abs(boundary) or 1
        digits = 2 - math.floor(math.log10(scale))
        rounded = round(boundary, digits)
        if (rounded - boundary) * inward < 0:
            rounded = round(rounded + inward * 10.0**-digits, digits)
        return _Bound(rounded, is_included=False) if width else _Bound(boundary, is_included=True)


def _is_between(lower: _Bound | None, point: float, upper: _Bound | None) -> bool:
    is_above = lower is None or point > lower.value + _ROUNDING or lower == (point, True)
    return is_above and (upper is None or point < upper.value - _ROUNDING or upper == (point, True))


def _interval(name: str, lower: _Bound | None, upper: _Bound | None, example: float) -> str:
    def below(bound: _Bound) -> str:
        return "<=" if bound.is_included else "<"

    if lower is None and upper is not None:
        return f"{name} {below(upper)} {upper.value:.15g}"
    if upper is None and lower is not None:
        return f"{name} {'>=' if lower.is_included else '>'} {lower.value:.15g}"
    if lower is None or upper is None or lower.value >= upper.value:
        return f"{name} = {example:.15g}"
    return f"{lower.value:.15g} {below(lower)} {name} {below(upper)} {upper.value:.15g}"
