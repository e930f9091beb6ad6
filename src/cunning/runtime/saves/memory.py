"""Writes what outlives a brain's runs, such as history and cooldowns, and reads it back."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ...expressions.identity import key_of, thing_of
from ...rules.back_off import Failures
from ..core.jobs import Job, keep_job
from ..core.ticking import Runner
from .values import Packer, SaveError, expect, formed

_NUMBER = int | float
_FORMS: dict[str, Any] = {
    "history": [str],
    "previous": (str, str),
    "ready_at": _NUMBER,
    "cooldowns": [(object, _NUMBER)],
    "recent": [(str, object)],
    "drawn": [int],
    "input": (_NUMBER, object),
}


def remembered_targets(brain: Runner) -> Iterator[object]:
    for (kind, _), value in (brain.memory or {}).items():
        if kind in ("cooldowns", "failures"):
            yield from map(thing_of, value)
        elif kind == "recent":
            yield from (thing_of(key) for _, key in value)
        elif kind == "jobs":
            yield from (job.target for job in value.values())


def write_memory(brain: Runner, packer: Packer) -> dict[str, Any]:
    """What has expired is left out, since it may name a target that the game no longer has."""
    memory = []
    by_target: dict[str, list[Any]] = {}
    for (kind, id), value in (brain.memory or {}).items():
        place = f"{brain.name}'s {kind} of {id}"
        if kind in ("failures", "jobs"):
            rows = value.values() if kind == "jobs" else _failures(value, brain.now)
            for row in _with_targets_packed(rows, packer, place):
                by_target.setdefault(kind, []).append([id, *row])
        else:
            memory.append([kind, id, packer.pack(_as_lists(kind, value, brain.now), place)])
    return {"memory": memory, **by_target}


def _as_lists(kind: str, value: Any, now: float) -> Any:
    if kind == "cooldowns":
        return [[thing_of(key), until] for key, until in value.items() if until > now]
    return [[name, thing_of(key)] for name, key in value] if kind == "recent" else value


def _failures(by_target: dict[Any, Failures], now: float) -> list[tuple[Any, ...]]:
    return [(thing_of(key), *each) for key, each in by_target.items() if each.as_of(now).in_a_row]


def _with_targets_packed(rows: Iterable[tuple[Any, ...]], packer: Packer, place: str) -> Iterator[list[Any]]:
    for target, *rest in rows:
        try:
            yield [packer.pack(target, place), *rest]
        except SaveError:
            # Work often fails or is cut off because its target has left the game, and then no longer matters.
            if packer.encode is None:
                raise


def read_memory(brain: Runner, saved: Mapping[str, Any], unpack: Callable[[Any], Any]) -> None:
    for kind, id, packed in expect(saved["memory"], list, "the memory"):
        value = formed(unpack(packed), _FORMS[kind], kind)
        if kind == "cooldowns":
            value = {key_of(target): until for target, until in value}
        elif kind == "recent":
            value = [(name, key_of(target)) for name, target in value]
        brain.remember(kind, expect(id, str, "an id"), value)
    form = [(str, object, int, _NUMBER)]
    for id, target, *failures in formed(saved.get("failures", []), form, "a failure"):
        with contextlib.suppress(SaveError):
            by_target = brain.recall("failures", id, None) or brain.remember("failures", id, {})
            by_target[key_of(unpack(target))] = Failures(*failures)
    for name, packed, *step in formed(saved.get("jobs", []), [(str, object, int, str, str)], "a job"):
        with contextlib.suppress(SaveError):
            job = Job(unpack(packed), *step)
            keep_job(brain, name, key_of(job.target), job)
