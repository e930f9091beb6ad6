"""One agent at one tick, with the latest guards, statuses, scoring passes and transitions up to it."""

from math import inf

from ...model import Utility
from ...model.blueprint import Blueprint
from ...recording.frames import Frame
from ...recording.recording import Recording
from ...rules.transitions import transitions_of
from . import api
from .definition import transition_id, vertices_of
from .scoring_passes import latest_pass
from .statuses import statuses_after

RECENT_TICKS = 120
SLOWEST_PASS = 1_200
"""How many ticks are searched for the latest scoring pass of a selector that seldom reconsiders."""
MOST_CHANGES = 20


def describe_frame(recording: Recording, agent: int, tick: int) -> api.Frame | None:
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
        "tick": frame.tick,
        "now": frame.now,
        "dt": frame.dt,
        "definition": frame.definition,
        "active": frame.active,
        "running": frame.running,
        "inputs": frame.inputs,
        "unread": frame.unread,
        "blackboard": frame.blackboard,
        "events": frame.events,
        "partners": _partners(frame),
        "statuses": statuses_after(
            recording.outline(frame.definition), [f for f in recent if f.definition == frame.definition]
        ),
        "guards": latest.guards,
        "last_transitions": latest.fired,
        "scoring_passes": latest.passes,
        "position_query": _position_query(recent),
        "changed": _changed(recent[-2], frame) if recent[1:] else [],
    }


def _position_query(frames: list[Frame]) -> api.PositionQuery | None:
    """The latest, unless the state or behavior that asked has since been left."""
    for frame in reversed(frames):
        for event in reversed(frame.events):
            if event["kind"] != "position":
                continue
            path = event["node"].partition("#")[0]
            if path and frame is not frames[-1] and frames[-1].running.get(path, inf) > frame.now:
                return None
            return {"tick": frame.tick, "candidates": event["candidates"], "winner": event["winner"]}
    return None


def _partners(frame: Frame) -> list[api.Partner]:
    return [
        api.Partner(
            node=id, name=w["name"], phase=w["phase"], agent=other["agent"], agent_id=other["agent_id"]
        )
        for id, w in (frame.waits or {}).items()
        if (other := w.get("partner"))
    ]


def _changed(before: Frame, frame: Frame) -> list[str]:
    old, new = {**before.inputs, **before.blackboard}, {**frame.inputs, **frame.blackboard}
    return [name for name, value in new.items() if name not in old or old[name] != value]


class _Latest:
    """The latest guards, transitions and scoring passes. It is given frames newest first."""

    def __init__(self, blueprint: Blueprint, frame: Frame) -> None:
        self.blueprint = blueprint
        self.guards: dict[str, api.Guard] = {}
        self.fired: list[api.Fired] = []
        self.passes: dict[str, api.ScoringPass] = {}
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
            self.fired = self.fired or self._fired(frame)
            for id in {e["node"] for e in frame.events if e["kind"] == "scored"} - self.passes.keys():
                if id in self._selectors and (found := latest_pass(self._selectors[id], frame)):
                    self.passes[id] = found

    def _transition_id(self, event: api.Event) -> str | None:
        """A machine that a generator yields is not in the definition, so its transitions are unknown."""
        source = self._vertices.get(event["node"])
        for each in transitions_of(source) if source else ():
            if each.key == event["transition"]:
                owner = each.source if each.original in each.source.own else each.source.parent
                assert owner is not None
                return transition_id(owner, each.original)
        return None

    def _fired(self, frame: Frame) -> list[api.Fired]:
        ids = (self._transition_id(event) for event in frame.events if event["kind"] == "transition")
        return [{"tick": frame.tick, "transition": id} for id in ids if id]

    def _guards(self, frame: Frame) -> dict[str, api.Guard]:
        guards: dict[str, api.Guard] = {}
        for event in frame.events:
            is_test = event["kind"] == "held" or (event["kind"] == "guard" and event["part"] != "due")
            if not is_test or "transition" not in event:
                continue
            is_current = frame is self._frame or frame.now >= self._frame.running.get(event["node"], inf)
            if not is_current or not (id := self._transition_id(event)):
                continue
            guard = guards.get(id)
            if event["kind"] == "held":
                guards[id] = {**(guard or _untested(frame)), "held_by": event["by"]}
                continue
            if guard is None or event["part"] in guard["parts"] or not guard["value"]:
                guard = guards[id] = _untested(frame)
            guard["value"] = guard["parts"][event["part"]] = event["value"]
            guard["reads"] |= event["reads"]
        return guards


def _untested(frame: Frame) -> api.Guard:
    return {"tick": frame.tick, "value": True, "parts": {}, "reads": {}, "held_by": None}
