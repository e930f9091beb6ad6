"""Runs the page's text on a harness, with the user in the game's place."""

import collections
import time
from typing import Any

from ....model import DefinitionError
from ....model.calls import Call
from ....model.leaves import GROUP_PREFIX
from ....recording.values import Copier
from ....runtime import Archetype
from ....runtime.tooling import runs_of
from ....scenarios import Harness, Story
from ....scenarios.harness import objection
from ....scenarios.names import messages_of
from ...source import RefusalError
from ..transcript import Transcript
from .api import SandboxEvent, SandboxState
from .inputs import inputs_of
from .requests import ArchetypeCache, Body, field, number

MOST_SANDBOXES = 8
MOST_TICKS = 600
_LONGEST_RUN = 0.5
"""Seconds of real time for one request."""
_EVENTS_KEPT = 200


class Sandboxes:
    """The latest few, each under the `id` that its page made up."""

    def __init__(self, archetypes: ArchetypeCache) -> None:
        self._archetypes = archetypes
        self._by_id: dict[str, _Sandbox] = {}

    def answer(self, body: Body) -> SandboxState:
        id = field(body, "id", "")
        sandbox = self._by_id.pop(id, None) or _Sandbox(
            self._archetypes.of(body), self._archetypes.stamp(body)
        )
        self._by_id = dict([*self._by_id.items(), (id, sandbox)][-MOST_SANDBOXES:])
        sandbox.follow(self._archetypes, body)
        sandbox.act(body)
        return sandbox.as_json()

    def story(self, body: Body) -> Story:
        """Return a sandbox's run, since its last restart, under the request's `name`."""
        sandbox, name = self._by_id.get(field(body, "id", "")), field(body, "name", "").strip()
        if sandbox is None or not name:
            raise RefusalError("A story needs a name, and a run in the sandbox.")
        return sandbox.transcript.story(name)


class _Sandbox:
    def __init__(self, archetype: Archetype, stamp: str) -> None:
        self.stamp = stamp
        self.is_outdated = False
        self.given: dict[str, Any] = {}
        """What the user has set, apart from the blackboard, which the brain writes too."""
        self.begin(archetype)

    def begin(self, archetype: Archetype) -> None:
        self.harness = Harness(archetype)
        self.events: collections.deque[SandboxEvent] = collections.deque(maxlen=_EVENTS_KEPT)
        self.ticks = 0
        self.transcript = Transcript(self.harness)
        self.set_up_controls(archetype)

    def set_up_controls(self, archetype: Archetype) -> None:
        self.inputs = inputs_of(archetype, self.harness.functions)
        patterns = (p for p in messages_of(archetype) if p != "*" and not p.startswith("done.state."))
        self.messages = sorted({pattern.removesuffix(".*") for pattern in patterns})
        self.given = {name: v for name, v in self.given.items() if not objection(archetype, name, v)}
        initial = {p["name"]: p["value"] for p in self.inputs if p["source"] != "blackboard"}
        allowed = {name: v for name, v in initial.items() if not objection(archetype, name, v)}
        self.values = allowed | self.given
        self.transcript.set(self.values)

    def follow(self, archetypes: ArchetypeCache, body: Body) -> None:
        """Reload an edit, as a running game would. One with faults leaves the brain as it was."""
        if (stamp := archetypes.stamp(body)) == self.stamp:
            return
        self.stamp, self.is_outdated = stamp, True
        try:
            archetype = archetypes.of(body)
        except DefinitionError:
            return
        old, self.is_outdated = self.harness.archetype, False
        # Entries that were left alone follow their defaults, which is how they are tuned.
        blackboard = self.harness.brain.blackboard
        untouched = [name for name, entry in old.blackboard.items() if blackboard.get(name) == entry.default]
        self.harness.reload(archetype)
        self.harness.set({n: archetype.blackboard[n].default for n in untouched if n in archetype.blackboard})
        self.set_up_controls(archetype)

    def act(self, body: Body) -> None:
        ticks, seconds = field(body, "ticks", 0), number(body, "actions_last", 0)
        if not 0 <= ticks <= MOST_TICKS:
            raise RefusalError(f"A sandbox runs up to {MOST_TICKS} ticks at a time.")
        if field(body, "restart", False):
            self.begin(self.harness.archetype)
        harness, values = self.harness, field(body, "set", dict[str, Any]())
        try:
            self.transcript.set(values)
            self.given |= {name: v for name, v in values.items() if name not in harness.archetype.blackboard}
            self.values |= self.given
            self.transcript.start()
            if finish := field(body, "finish", ""):
                self.transcript.finish(finish, failed=field(body, "failed", False))
            if message := field(body, "send", ""):
                self.transcript.send(message, body.get("data"))
        except (ValueError, LookupError) as error:
            raise RefusalError(str(error)) from None
        calls = (node for node in harness.archetype._blueprint.by_id.values() if isinstance(node, Call))
        harness.durations.clear()
        harness.durations.update({call.word: seconds for call in calls if seconds > 0})
        deadline = time.monotonic() + _LONGEST_RUN
        self.keep_events()
        for _ in range(ticks):
            self.transcript.tick()
            self.ticks += 1
            self.keep_events()
            if time.monotonic() > deadline:
                break

    def keep_events(self) -> None:
        now = self.harness.brain.now
        for _, kind, name, _, detail, _ in self.harness.events:
            if kind != "exit":
                number = self.events[-1]["number"] + 1 if self.events else 1
                self.events.append(SandboxEvent(number=number, now=now, kind=kind, name=name, detail=detail))
        self.harness.events.clear()
        self.harness.errors.clear()

    def as_json(self) -> SandboxState:
        brain, copier = self.harness.brain, Copier()
        shared = {GROUP_PREFIX + key: value for key, value in self.harness.group.items()}
        values = {**self.values, **shared, **brain.blackboard}
        return {
            "tick": self.ticks,
            "now": brain.now,
            "is_outdated": self.is_outdated,
            "active": brain.active,
            "running": [run.plan.id for run in runs_of(brain)],
            "actions": [
                {"id": each.id, "name": each.action, "arguments": copier.copy(each.arguments)}
                for each in self.harness.running
            ],
            "messages": self.messages,
            "controls": [{**each, "value": copier.copy(values.get(each["name"]))} for each in self.inputs],
            "events": list(self.events),
        }
