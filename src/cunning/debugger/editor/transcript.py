"""Writes down what is done to a sandbox's brain, and what the brain does, as a story."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...model.calls import Call
from ...scenarios import Expect, Finish, Harness, Send, Set, Step, Story, Ticks
from ...scenarios.story import DEFAULT_DT, MOST_TICKS
from ...scenarios.stubs import is_called
from ...scenarios.unread import without_unread
from ..source import RefusalError

MOST_STEPS = 5_000


class Transcript:
    """Each method acts on the harness. Whatever changes what is active or running becomes an expectation."""

    def __init__(self, harness: Harness) -> None:
        self._harness = harness
        self._given: dict[str, Any] = {}
        self._inputs: dict[str, Any] = {}
        self._steps: list[Step] = []
        self._expected: Expect | None = None
        """`None` until the start."""
        self._told: set[str] = set()
        """The ids of the actions that the user has ended since the last tick."""
        self._ticks = 0

    def set(self, values: Mapping[str, Any]) -> None:
        self._harness.set(values)
        blackboard = self._harness.archetype.blackboard
        new = {
            name: v
            for name, v in values.items()
            if name in blackboard or (name, v) not in self._inputs.items()
        }
        self._inputs |= new
        if self._expected is None:
            self._given |= new
        elif new and isinstance(last := self._steps[-1] if self._steps else None, Set):
            self._steps[-1] = Set({**last.values, **new})
        elif new:
            self._add(Set(new))

    def start(self) -> None:
        self._harness.start()
        if self._expected is None:
            self._expect()

    def finish(self, id: str, *, failed: bool) -> None:
        calls = self._harness.calls
        self._harness.finish(id, failed=failed)
        call = next(call for call in calls if is_called(call, id))
        self._told.add(call.id)
        self._add(Finish(_name_of(call, calls), failed))

    def send(self, name: str, data: Any) -> None:
        self._harness.send(name, data)
        self._add(Send(name, data))

    def tick(self) -> None:
        harness = self._harness
        calls, seen = harness.calls, len(harness.events)
        harness.tick(DEFAULT_DT)
        # An action that succeeded by itself is one that the story must finish.
        ended = {
            each.node for each in harness.events[seen:] if (each.kind, each.detail) == ("stop", "succeeded")
        }
        for call in calls:
            if call.id in ended - self._told:
                self._add(Finish(_name_of(call, calls)))
        self._told &= {call.id for call in harness.calls} - ended
        self._ticks += 1
        if self._steps and isinstance(last := self._steps[-1], Ticks):
            self._steps[-1] = replace(last, count=last.count + 1)
        else:
            self._add(Ticks(1))
        self._expect()

    def story(self, name: str) -> Story:
        if self._ticks > MOST_TICKS or len(self._steps) > MOST_STEPS:
            raise RefusalError("This run is too long for a story. Restart, and make a shorter one.")
        steps = list(self._steps)
        # What no tick has followed has shown nothing yet.
        while steps and not isinstance(steps[-1], Ticks | Expect):
            steps.pop()
        if steps and isinstance(steps[-1], Ticks) and self._expected != Expect():
            steps += filter(None, [self._expected])
        if not any(isinstance(step, Expect) for step in steps):
            raise RefusalError("Nothing has been active in this run, so a story could expect nothing.")
        return without_unread(self._harness.archetype, Story(name, steps, dict(self._given)))

    def _expect(self) -> None:
        words = dict.fromkeys(call.word for call in self._harness.calls)
        expected = Expect(in_=self._harness.active, running=tuple(words))
        if expected != self._expected and expected != Expect():
            self._add(expected)
        self._expected = expected

    def _add(self, step: Step) -> None:
        if len(self._steps) <= MOST_STEPS:
            self._steps.append(step)


def _name_of(call: Call, running: list[Call]) -> str:
    """Its word outlasts more edits than its id."""
    return call.word if sum(is_called(other, call.word) for other in running) == 1 else call.id
