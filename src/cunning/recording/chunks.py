"""Packs an agent's steps into chunks, each of which can be read, or forgotten, without the others."""

import collections
import itertools
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from .frames import Event, Step
from .rows import Header, events_in, header
from .schema import to_json

STEPS_IN_A_CHUNK = 64
LARGEST_CHUNK = 200_000_000
"""In bytes once unpacked: far above any real chunk, and below what would exhaust memory."""

Mark: TypeAlias = tuple[int, str, str]
"""A tick, a kind, and a value as JSON."""


@dataclass(eq=False)
class Track:
    """One agent, from when it is attached until it is detached."""

    id: int
    name: str
    archetype: str
    active: Mark | None = None
    """Its latest change of `active`."""


class PackedChunk(NamedTuple):
    track: Track
    first_tick: int
    last_tick: int
    steps: bytes
    marks: list[Mark]
    active_before: Mark | None
    """The latest change of `active` before it, which may be in a chunk that has been forgotten."""


class Chunk:
    """Steps are flattened as they come, which leaves the garbage collector little to look at."""

    def __init__(self, track: Track, tick: int) -> None:
        self.track, self.first_tick = track, tick
        self.steps: list[list[Any]] = []
        self._marks: list[Mark] = []
        self._active_before = track.active
        self._last: Step = {}

    def add(self, step: Step, events: list[Any], marked: list[Event]) -> None:
        """The first step is stored whole, so that any tick is found by reading one chunk."""
        changes, tick, track = _changes(self._last, step), step["tick"], self.track
        for event in marked:
            self._marks.append((tick, event["kind"], to_json(event)))
        if "active" in changes and (paths := to_json(step["active"])) != (track.active and track.active[2]):
            track.active = (tick, "active", paths)
            self._marks.append(track.active)
        self.steps.append([header("step", None, *changes), *changes.values(), *events])
        self._last = step

    def pack(self) -> PackedChunk:
        numbers: dict[Header, int] = collections.defaultdict(itertools.count().__next__)
        steps = json.dumps(
            self.steps, separators=(",", ":"), check_circular=False, default=numbers.__getitem__
        )
        data = zlib.compress(f"[{to_json([each.words for each in numbers])},{steps}]".encode(), 1)
        ticks = self.first_tick, self._last["tick"]
        return PackedChunk(self.track, *ticks, data, self._marks, self._active_before)


def _changes(before: Step, step: Step) -> Step:
    if not before:
        return {**step, "whole": True}
    changes = {key: value for key, value in step.items() if value is not before[key] and value != before[key]}
    for key in ("inputs", "blackboard"):
        if key in changes:
            old, new = before[key], step[key]
            if not old.keys() <= new.keys():
                return _changes({}, step)
            changes[key] = {name: new[name] for name in new if name not in old or old[name] != new[name]}
    return changes


def decompress(chunk: bytes) -> Any:
    return json.loads(zlib.decompressobj().decompress(chunk, LARGEST_CHUNK))


def unpack(chunk: bytes) -> Iterator[Step]:
    """The events of a step are made only if they are iterated, which they can be once."""
    headers, rows = decompress(chunk)
    step: Step = {}
    for row in rows:
        events = events_in(row, headers.__getitem__)
        step = {"tick": step.get("tick"), **next(events), "events": events}
        del step["kind"], step["node"]
        yield step
