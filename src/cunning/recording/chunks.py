"""Packs an agent's steps into chunks, each of which can be read, or forgotten, without the others."""

from typing import NamedTuple, TypeAlias

from . import schema
from .frames import Step, add_step

STEPS_IN_A_CHUNK = 64
_MARKED = ("message", "log", "error")

Mark: TypeAlias = tuple[int, str, str]
"""A tick, a kind, and a value as JSON."""


class EncodedStep(NamedTuple):
    """A step that waits to be packed. As text, its events cost the garbage collector nothing."""

    fields: Step
    events: str
    marks: list[Mark]


class Chunk(NamedTuple):
    track: "Track"
    first_tick: int
    last_tick: int
    steps: bytes
    marks: list[Mark]
    active_before: Mark | None
    """The latest change of `active` before it, which may be in a chunk that has been forgotten."""


def encode(step: Step) -> EncodedStep:
    fields = step.copy()
    tick, events = step["tick"], fields.pop("events")
    marks = [(tick, e["kind"], schema.to_json(e)) for e in events if e["kind"] in _MARKED]
    if "active" in step:
        marks.append((tick, "active", schema.to_json(step["active"])))
    return EncodedStep(fields, schema.to_json(events), marks)


class Track:
    """One agent's steps, from when it is attached until it is detached."""

    def __init__(self, id: int, name: str, archetype: str) -> None:
        self.id, self.name, self.archetype = id, name, archetype
        self._state: Step = {}
        self._active: Mark | None = None

    def pack(self, steps: list[EncodedStep]) -> list[Chunk]:
        starts = range(0, len(steps), STEPS_IN_A_CHUNK)
        return [self._chunk(steps[start : start + STEPS_IN_A_CHUNK]) for start in starts]

    def _chunk(self, steps: list[EncodedStep]) -> Chunk:
        """A chunk begins with a whole state, so that any tick is found by reading one chunk."""
        state, active_before = self._state.copy(), self._active
        add_step(state, steps[0].fields)
        parts = [({**state, "whole": True}, steps[0].events)]
        for fields, events, _ in steps[1:]:
            add_step(state, fields)
            parts.append((fields, events))
        marks = [mark for step in steps for mark in step.marks]
        packed = schema.pack(parts)
        self._state = state
        self._active = next((mark for mark in reversed(marks) if mark[1] == "active"), active_before)
        return Chunk(self, steps[0].fields["tick"], state["tick"], packed, marks, active_before)
