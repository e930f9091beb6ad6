"""Makes the plan of a tuning run from what the user asked for, and refuses a mistake before any match."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..batches.assets import document_of
from ..batches.errors import BatchError
from ..batches.match import declared_by
from ..batches.match_code import MatchCode
from ..batches.overrides import split_off, trail_to, value_at
from ..batches.plan import EDITIONS, Job, Plan, Request
from ..batches.planning import MOST_MATCHES, job_with, make_plan, parameters_of
from ..batches.playing import document_with, edition_of
from ..model.calls import Call
from ..model.declarations import Entry
from ..model.definition import Definition
from ..model.outline import arguments_of
from .ranges import Bounds, Budget, Range, checked

MOST_VALUES = 50
LAST_SEED = 1_000_000_000
_FEWEST_MATCHES, _FEWEST_FOR_A_VALUE = 100, 25


@dataclass(frozen=True)
class TuningPlan:
    batch: Plan
    """Today's game, as a batch of one setting."""
    request: Request
    ranges: list[Range]
    targets: dict[str, tuple[float, float]]
    budget: Budget
    seed: int

    @property
    def today(self) -> Job:
        return self.batch.jobs[0, EDITIONS[0]]


def plan_tuning(
    code: MatchCode,
    request: Request,
    vary: Mapping[str, Bounds],
    targets: Mapping[str, Bounds],
    matches: int,
    seed: int,
) -> TuningPlan:
    if not (vary and targets):
        raise BatchError("give at least one value to vary, and one target")
    if len(vary) > MOST_VALUES:
        raise BatchError(f"--vary names {len(vary)} values, more than the limit of {MOST_VALUES}")
    fewest = max(_FEWEST_MATCHES, _FEWEST_FOR_A_VALUE * len(vary))
    if not fewest <= matches <= MOST_MATCHES:
        raise BatchError(f"--matches must be from {fewest:,} to {MOST_MATCHES:,} here; 3,000 is a good start")
    if not 0 <= seed <= LAST_SEED:
        raise BatchError(f"--seed must be from 0 to {LAST_SEED:,}")
    if several := [name for name, values in request.grid.items() if values[1:]]:
        raise BatchError(f"--set {several[0]} takes one value here; to search for it, use --vary")
    wanted = {name: checked("--target", name, bounds) for name, bounds in targets.items()}
    batch = make_plan(code, request)
    ranges = [_range(batch, request, name, *checked("--vary", name, ends)) for name, ends in vary.items()]
    _check(code, request, {each.name: [each.today] for each in ranges})  # Two names may be one value.
    return TuningPlan(batch, request, ranges, wanted, Budget.of(matches), seed)


def _range(batch: Plan, request: Request, name: str, low: float, high: float) -> Range:
    if low == high or math.isinf(high - low):
        raise BatchError(f"--vary {name}: give it two different ends, as in {name}=2..6")
    _check(batch.code, request, {name: [low, high]})
    today, may_count = _today(batch.jobs[0, EDITIONS[0]], name, low, high)
    if isinstance(today, bool) or not isinstance(today, int | float) or not math.isfinite(today):
        raise BatchError(
            f"--vary {name}: it is not a number today; give one to start from, with --set {name}=NUMBER"
        )
    is_whole = may_count and all(isinstance(each, int) for each in (today, low, high))
    if not is_whole:
        try:
            _check(batch.code, request, {name: [low + min(1, high - low) / 2]})
        except BatchError:  # Its field takes no fraction.
            is_whole = True
    return Range(name, low, high, int(today) if isinstance(today, int) else float(today), is_whole)


def _check(code: MatchCode, request: Request, grid: Mapping[str, list[float]]) -> None:
    try:
        make_plan(code, replace(request, grid={**request.grid, **grid}))
    except BatchError as error:
        message = str(error)
        for name in grid:
            message = message.replace(f"--set {name}", f"--vary {name}")
        raise BatchError(message) from None


def _today(job: Job, name: str, low: float, high: float) -> tuple[object, bool]:
    """Return a value as the game has it, and whether it could be a count, for all that its type says."""
    function = job.code.function()
    if parameter := parameters_of(function, job.code.name).get(name):
        return job.parameters.get(name, parameter.default), parameter.annotation not in (float, "float")
    asset, address = split_off(name, job.assets)
    # A value that is left at its default is not in the text. It is where two checked editions differ.
    editions = [
        edition_of(asset, job.assets[asset], each.overrides.get(asset, {}), declared_by(function))[0]
        for each in (job, job_with(job, {name: low}), job_with(job, {name: high}))
    ]
    now, first, last = ((each.root, each.blackboard) for each in editions)
    for holder, value in _differing(None, now, first, last, (low, high)):
        is_float = isinstance(holder, Entry) and holder.type in (float, "float")
        return value, isinstance(holder, Call | Entry) and not is_float
    document, _ = document_with(job.assets[asset], job.overrides.get(asset, {}))
    return value_at(document, trail_to(document_of(job.assets[asset]), address)), True


def _differing(holder: object, now: Any, first: Any, last: Any, ends: Bounds) -> Iterator[tuple[object, Any]]:
    """Yield the parts of `now` at which `first` and `last` have the two ends, each with its definition."""
    if (first, last) == ends:
        yield holder, now
    parts, others = _parts(now), _parts(last)
    for key, part in _parts(first).items():
        inner = first if isinstance(first, Definition) else holder
        yield from _differing(inner, parts.get(key), part, others.get(key), ends)


def _parts(value: object) -> Mapping[Any, Any]:
    if isinstance(value, Call):
        return {each.name: each.default for each in value.callee._parameters} | arguments_of(value)
    if isinstance(value, Definition):
        return arguments_of(value)
    if isinstance(value, tuple | list):
        return dict(enumerate(value))
    return value if isinstance(value, Mapping) else {}
