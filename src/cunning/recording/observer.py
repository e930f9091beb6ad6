"""Watches one brain, on the game's thread, and turns each of its steps into plain data."""

import types
import weakref
from collections.abc import Callable, Mapping
from typing import Any

from ..runtime import Archetype, Brain
from ..runtime.tooling import Program, Run, state_of
from .chunks import Track
from .frames import Step
from .values import Copier

_HEARD_BY = ("heard", "transition", "latched")
_WITH_READS = ("consideration", "invalid", "veto", "score", "scored", "error")
_ABSENT = object()


class BrainObserver:
    def __init__(
        self,
        brain: Brain,
        track: Track,
        copier: Copier,
        deliver: "Callable[[BrainObserver, Step], None]",
        definition_of: Callable[[Archetype], int],
    ) -> None:
        self._brain = weakref.ref(brain)
        self.track = track
        self.needs_whole = True
        """Whether the next step must stand by itself, as the first does, or one after a gap."""
        self._copier = copier
        self._copy = copier.copy
        self._deliver = deliver
        self._definition_of = definition_of
        self._events: list[dict[str, Any]] = []
        self._reads: dict[str, Any] = {}
        self._inputs: dict[str, Any] = {}
        self._program: Program | None = None
        self._plain: list[str] = []
        self._computed: set[str] = set()
        self._unread: set[str] = set()
        self._messages: list[dict[str, Any]] = []
        self._archetype: Archetype | None = None
        self._last: Step = {}
        self._pass = -1
        self._may_have_moved = True
        """Whether anything but guards and drawing has happened, so that other nodes may be running."""

    @property
    def brain(self) -> Brain:
        """It is held weakly, so that being recorded keeps no brain alive."""
        brain = self._brain()
        assert brain is not None
        return brain

    @property
    def is_in_a_step(self) -> bool:
        return bool(self._events)

    def step_begins(self) -> None:
        """Copy the inputs that run none of the game's code. Others are kept when a decision reads them."""
        brain = state_of(self.brain)
        program, agent = brain.program, brain.agent
        if program is not self._program:
            self._program, self._plain = program, _plain_inputs(program, agent)
            self._computed = program.blueprint.inputs.keys() - self._plain
        self._unread = self._computed.copy()
        for name in self._plain:
            try:
                # `get` leaves a defaultdict as it was.
                value = agent.get(name, _ABSENT) if program.inputs.by_key else getattr(agent, name, _ABSENT)
            except Exception:
                self._unread.add(name)
                continue
            if value is not _ABSENT:
                self._inputs[name] = self._copy(value)

    def read(self, text: str, value: object, is_input: bool) -> None:
        self._reads[text] = copied = self._copy(value)
        if is_input:
            self._inputs[text] = copied
            self._unread.discard(text)

    def saw(self, about: Mapping[str, str], holds: bool) -> None:
        if about["part"] == "due":
            self._events.append({"kind": "guard", **about, "value": holds})
        else:
            self._events.append({"kind": "guard", **about, "value": holds, "reads": self._reads})
        self._reads = {}

    def note(self, kind: str, owner: str, values: Mapping[str, Any]) -> None:
        if kind == "draw":
            where = self._copier.places(values["where"], self.brain.navigator)
            style = self._copier.style(values["style"])
            self._events.append(
                {"kind": kind, "node": owner, "shape": values["shape"], "where": where, "style": style}
            )
            return
        self._may_have_moved = True
        if kind == "began":
            return
        if kind in _HEARD_BY:
            heard = next((m for m in reversed(self._messages) if m["name"] == values["message"]), None)
            if heard is not None:
                heard["heard_by"].append(owner)
            if kind == "heard":
                return
        copy = self._copy
        event: dict[str, Any] = {"kind": kind, "node": owner}
        for key, value in values.items():
            if key == "edge":
                event["transition"] = value.key
                if kind == "transition":
                    event["targets"] = list(value.as_written.targets) or [value.targets_in_words]
            else:
                event[key] = copy(value)
        if kind in _WITH_READS:
            event["reads"], self._reads = self._reads, {}
        elif kind == "message":
            event["heard_by"] = []
            # An event may be raised while a message is still on its way to other listeners.
            self._messages = [*self._messages[:1], event] if values.get("raised") else [event]
        self._events.append(event)

    def step_ended(self) -> None:
        brain, last = state_of(self.brain), self._last
        is_reloaded = brain.archetype is not self._archetype and not self.needs_whole
        if is_reloaded and brain.passes == self._pass and brain.root is not None:
            # A reload between ticks goes with the next, or the last would be explained by the wrong edition.
            return
        self._pass = brain.passes
        step: Step = {"now": brain.now, "brain_tick": brain.tick_number, "events": self._events}
        blackboard = self._copier.entries(brain.blackboard.items())
        has_lost_a_name = (
            brain.archetype is not self._archetype or not last["blackboard"].keys() <= blackboard.keys()
        )
        if self.needs_whole or has_lost_a_name:
            last.clear()
            step["whole"] = self._may_have_moved = True
        fields = {
            "dt": brain.dt,
            "offset": brain.offset,
            "unread": sorted(self._unread),
            "position": self._copier.position(brain.agent, brain.navigator),
        }
        if self._may_have_moved:
            fields["definition"] = self._definition()
            fields["running"] = _running(brain.root)
            if fields["running"] != last.get("running"):
                fields["active"] = list(brain.active())
        for key, value in fields.items():
            if last.get(key, _ABSENT) != value:
                step[key] = last[key] = value
        for key, values in (("inputs", self._inputs), ("blackboard", blackboard)):
            if values != last.get(key):
                step[key], last[key] = _changes(last.get(key, {}), values), values.copy()
        self._events, self._messages = [], []
        self.needs_whole = self._may_have_moved = False
        self._deliver(self, step)

    def _definition(self) -> int:
        if self._archetype is not self.brain.archetype:
            self._archetype = self.brain.archetype
            self._inputs = {name: v for name, v in self._inputs.items() if name in self._archetype.inputs}
        return self._definition_of(self._archetype)


def _plain_inputs(program: Program, agent: object) -> list[str]:
    def is_plain(name: str) -> bool:
        if name in program.inputs.functions or name in program.inputs.cached:
            return False
        if program.inputs.by_key:
            return isinstance(agent, dict)
        on_the_class = getattr(type(agent), name, None)
        is_computed = hasattr(on_the_class, "__get__") and not isinstance(
            on_the_class, types.MemberDescriptorType
        )
        return not is_computed and not hasattr(type(agent), "__getattr__")

    return list(filter(is_plain, program.blueprint.inputs))


def _running(root: Run[Any] | None) -> dict[str, float]:
    running, runs = {}, [] if root is None else [root]
    for run in runs:
        running[run.plan.id] = run.began
        runs += run.children()
    return running


def _changes(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in new.items() if old.get(name, _ABSENT) != value}
