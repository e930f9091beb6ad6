"""One agent at one tick, with the latest guards, statuses, scoring passes and transitions up to it."""

from collections.abc import Iterable
from typing import Any

from ...model import Node, Utility
from ...model.blueprint import Blueprint
from ...model.chart import ResolvedTransition, Vertex
from ...recording.frames import Frame
from ...recording.recording import Recording
from ...rules.transitions import transitions_of
from .definition import transition_id, vertices_of
from .scoring_passes import Event, latest_pass

RECENT_TICKS = 120
SLOWEST_PASS = 1_200
"""How many ticks are searched for the latest scoring pass of a selector that seldom reconsiders."""
MOST_CHANGES = 20
_AS_RECORDED = ("tick", "now", "dt", "definition", "active", "running", "inputs", "unread", "blackboard")


def describe_frame(recording: Recording, agent: int, tick: int) -> dict[str, Any] | None:
    frame = recording.frame(agent, tick)
    if frame is None:
        return None
    start = frame.tick - RECENT_TICKS
    recent = [*recording.frames(agent, start, frame.tick - 1), frame]
    latest = _Latest(recording.archetype(frame.definition)._blueprint, frame)
    latest.add_earlier(recent)
    if latest.lacks_a_pass():
        latest.add_earlier(list(recording.frames(agent, start - SLOWEST_PASS, start - 1)))
    if latest.lacks_a_pass() or latest.lacks_a_transition():
        changes = [at for at, kind, _ in recording.marks(agent, 0, start - 1) if kind == "active"]
        for at in reversed(changes[-MOST_CHANGES:]):
            if latest.lacks_a_pass() or latest.lacks_a_transition():
                latest.add_earlier(list(recording.frames(agent, at, at)))
    return {
        **{name: getattr(frame, name) for name in (*_AS_RECORDED, "position", "events")},
        "statuses": _statuses(latest.blueprint, [f for f in recent if f.definition == frame.definition]),
        "guards": latest.guards,
        "last_transitions": latest.fired,
        "scoring_passes": latest.passes,
        "changed": _changed(recent[-2], frame) if recent[1:] else [],
    }


def _changed(before: Frame, frame: Frame) -> list[str]:
    old, new = {**before.inputs, **before.blackboard}, {**frame.inputs, **frame.blackboard}
    return [name for name, value in new.items() if name not in old or old[name] != value]


def _statuses(blueprint: Blueprint, frames: list[Frame]) -> dict[str, dict[str, Any]]:
    statuses: dict[str, dict[str, Any]] = {}
    running: dict[str, float] = {}
    for frame in frames:
        # Whatever is gone without a word of its own was cut off.
        ended = dict.fromkeys(running.keys() - frame.running.keys(), "interrupted")
        ended |= {e["node"]: e["status"].lower() for e in frame.events if e["kind"] in ("stop", "end")}
        for id, status in ended.items():
            if isinstance(blueprint.by_id.get(id), Node):
                statuses[id] = {"status": status, "tick": frame.tick}
        running = frame.running
    return statuses | {id: {"status": "running", "tick": frames[-1].tick} for id in running}


class _Latest:
    """Is given frames from the latest back, so the first thing found of each kind is the one kept."""

    def __init__(self, blueprint: Blueprint, frame: Frame) -> None:
        self.blueprint = blueprint
        self.guards: dict[str, dict[str, Any]] = {}
        self.fired: list[dict[str, Any]] = []
        self.passes: dict[str, dict[str, Any]] = {}
        self._frame = frame
        self._vertices = vertices_of(blueprint)
        self._selectors = {id: part for id, part in blueprint.by_id.items() if isinstance(part, Utility)}

    def lacks_a_pass(self) -> bool:
        return any(id in self._frame.running and id not in self.passes for id in self._selectors)

    def lacks_a_transition(self) -> bool:
        return bool(self._vertices) and not self.fired

    def add_earlier(self, frames: list[Frame]) -> None:
        for frame in reversed(frames):
            if frame.definition != self._frame.definition:
                return
            self.guards = self._guards(frame) | self.guards
            self.fired = self.fired or list(self._fired(frame))
            for id in {e["node"] for e in frame.events if e["kind"] == "scored"} - self.passes.keys():
                if id in self._selectors and (found := latest_pass(self._selectors[id], frame)):
                    self.passes[id] = found

    def _transition(self, event: Event) -> tuple[str, ResolvedTransition] | None:
        """A machine that a generator yields is not in the definition, so its transitions are unknown."""
        source: Vertex | None = self._vertices.get(event["node"])
        for each in transitions_of(source) if source else ():
            if each.key == event["transition"]:
                owner = each.source if each.original in each.source.own else each.source.parent
                assert owner is not None
                return transition_id(owner, each.original), each.original
        return None

    def _fired(self, frame: Frame) -> Iterable[dict[str, Any]]:
        for event in frame.events:
            if event["kind"] == "transition" and (found := self._transition(event)):
                id, transition = found
                targets = [target.definition.id for target in transition.targets]
                if transition.returns:
                    layer = self._vertices[event["node"]].parent
                    siblings = [child.definition.id for child in layer.children] if layer else []
                    targets = [sibling for sibling in siblings if sibling in frame.running]
                ends = {"source": event["node"], "targets": targets}
                yield {"tick": frame.tick, "transition": id, "message": event["message"], **ends}

    def _guards(self, frame: Frame) -> dict[str, dict[str, Any]]:
        guards: dict[str, dict[str, Any]] = {}
        for event in frame.events:
            is_test = event["kind"] == "held" or (event["kind"] == "guard" and event["part"] != "due")
            if not is_test or "transition" not in event:
                continue
            is_current = frame is self._frame or frame.now >= self._frame.running.get(event["node"], _NEVER)
            if not is_current or not (found := self._transition(event)):
                continue
            guard = guards.get(found[0])
            if event["kind"] == "held":
                guards[found[0]] = {**(guard or _untested(frame)), "held_by": event["by"]}
                continue
            if guard is None or event["part"] in guard["parts"] or not guard["value"]:
                guard = guards[found[0]] = _untested(frame)
            guard["value"] = guard["parts"][event["part"]] = event["value"]
            guard["reads"] |= event["reads"]
        return guards


_NEVER = float("inf")


def _untested(frame: Frame) -> dict[str, Any]:
    return {"tick": frame.tick, "value": True, "parts": {}, "reads": {}, "held_by": None}
