"""Plays one match."""

import json
import numbers
import traceback
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum
from typing import Any

from ..model.declarations import own_copy
from ..model.located import LocatedMapping
from ..recording.recorder import Recorder
from ..runtime import Archetype
from .assets import AssetText, build, document_of
from .match import Declared, Match, declared_by
from .overrides import Trail, overridden, trail_to
from .plan import Job, MatchKey
from .seeding import seeded
from .tally import Usage
from .time_limit import time_limit

Value = bool | int | float | str | None
MOST_EDITIONS_KEPT = 256
LARGEST_OUTCOME = 1e100
"""Beyond this a number stands for infinity, and would overflow a sum. Like NaN, it counts as no value."""

_editions: dict[tuple[object, ...], tuple[Declared, Archetype, dict[str, Any]]] = {}


@dataclass
class Result:
    outcomes: dict[str, Value] = field(default_factory=dict)
    usage: dict[str, Usage] = field(default_factory=dict)
    crash: str | None = None
    traceback: str | None = None
    replaced: list[str] = field(default_factory=list, compare=False)
    """The blackboard entries, as `ASSET.ENTRY`, in which an override replaced an NPC's own number."""


def play(job: Job, match: Match, unwatched: Callable[[], AbstractContextManager[None]]) -> Result:
    """A match's exception is its result. The source files that its traceback quotes are read `unwatched`."""
    try:
        return play_unguarded(job, match)
    except BaseException as error:
        notes = getattr(error, "__notes__", ())
        crash = " ".join([f"{type(error).__name__}: {error}".removesuffix(": "), *notes])
        with unwatched():
            return Result(crash=crash, traceback="".join(traceback.format_exception(error)))


def crashes_in(results: Mapping[MatchKey, Result]) -> dict[str, list[MatchKey]]:
    crashes: dict[str, list[MatchKey]] = {}
    for key, result in sorted(results.items()):
        if result.crash is not None:
            crashes.setdefault(result.crash, []).append(key)
    return crashes


def document_with(asset: AssetText, changes: Mapping[str, Any]) -> tuple[LocatedMapping, list[Trail]]:
    """Return an asset's data with overrides, and where they are."""
    document = document_of(asset)
    trails = {trail_to(document, address): value for address, value in changes.items()}
    for trail, value in trails.items():
        document = overridden(document, trail, value)
    return document, list(trails)


def edition_of(
    name: str, asset: AssetText, changes: Mapping[str, Any], declared: Declared
) -> tuple[Archetype, dict[str, Any]]:
    """Return an asset's archetype with overrides, and the blackboard entries that they set."""
    key = name, asset, json.dumps(changes), id(declared)  # Kept in the entry, so that its id stays its own.
    if key not in _editions:
        if len(_editions) >= MOST_EDITIONS_KEPT:
            _editions.popitem()  # Settings come round in turn, so the oldest is the next to be needed.
        document, trails = document_with(asset, changes)
        archetype = build(document, name, declared)
        entries = [trail[1] for trail in trails if trail[0] == "blackboard" and trail[1:]]
        defaults = {key: each.default for key, each in archetype.blackboard.items() if key in entries}
        _editions[key] = declared, archetype, defaults
    return _editions[key][1:]


def prepare(job: Job, seed: int, recorder: Recorder | None = None) -> Match:
    declared = declared_by(job.code.function())
    archetypes, entries = {}, {}
    for name, asset in job.assets.items():
        archetypes[name], entries[name] = edition_of(name, asset, job.overrides.get(name, {}), declared)
    return Match(seed, archetypes, entries, recorder)


def play_unguarded(job: Job, match: Match) -> Result:
    with seeded(match.seed), time_limit(job.timeout):
        returned = job.code.function()(match, **own_copy(job.parameters))
    if is_dataclass(returned):
        returned = {each.name: getattr(returned, each.name) for each in fields(returned)}
    elif isinstance(returned, tuple) and hasattr(returned, "_asdict"):
        returned = returned._asdict()
    elif not isinstance(returned, Mapping):
        returned = {} if returned is None else {"outcome": returned}
    outcomes = {str(name): _plain(name, value) for name, value in returned.items()}
    return Result(outcomes, match._tally.finish(), replaced=sorted(match._replaced))


def _plain(name: object, value: Any) -> Value:
    if getattr(value, "shape", None) == ():  # a NumPy scalar
        value = value.item()
    if isinstance(value, Enum):
        return value.name
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        return str(value)
    if isinstance(value, numbers.Real):
        if value < -LARGEST_OUTCOME or not value < LARGEST_OUTCOME:
            return None
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    raise TypeError(
        f'the outcome "{name}" must be a number, a bool, text or None, not {type(value).__name__}'
    )
