"""One agent on one tick, with its definition and access to the ticks around it."""

import itertools
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from ...model import Behavior, State
from ...model.chart import Vertex
from ..frames import Agent, Event, Frame
from ..recording import Recording

FARTHEST_SEARCH = 20_000
"""In ticks. What is older than this is unknown, so that a question has a quick answer."""


class Moment:
    def __init__(self, recording: Recording, agent: Agent, frame: Frame) -> None:
        self.recording = recording
        self.agent = agent
        self.frame = frame
        self.outline = recording.outline(frame.definition)
        self.tick = frame.tick
        self.running = frame.running

    def at(self, frame: Frame) -> "Moment":
        return Moment(self.recording, self.agent, frame)

    @cached_property
    def previous(self) -> Frame | None:
        """The frame before this one, unless steps are missing between the two."""
        frame = self.recording.frame(self.agent.id, self.tick - 1)
        return frame if frame and frame.tick >= self.unbroken_since else None

    @cached_property
    def unbroken_since(self) -> int:
        return self.recording.unbroken_since(self.agent.id, self.tick)

    @cached_property
    def steady_values(self) -> dict[str, Any]:
        """The values that a decision would have read, had it got that far."""
        frame = self.frame
        before = self.previous.blackboard if self.previous else {}
        entries = {name: v for name, v in frame.blackboard.items() if name in before and before[name] == v}
        inputs = {name: value for name, value in frame.inputs.items() if name not in frame.unread}
        return {**entries, **inputs}

    def when(self, other: "Moment") -> str:
        return "on this tick" if other.tick == self.tick else f"at tick {other.tick}"

    def events(self, *kinds: str, node: str | None = None) -> list[Event]:
        return [e for e in self.frame.events if e["kind"] in kinds and node in (None, e["node"])]

    def ending(self, node: Any) -> str | None:
        """Return the status with which a node last ended on this tick."""
        endings = self.events("end", "stop", node=node.id)
        return endings[-1]["status"] if endings else None

    def events_inside(self, node: Any) -> list[Event]:
        """Return the events of a definition and all that it contains."""
        events = (event for event in self.frame.events if event["kind"] not in ("message", "exit"))
        return [event for event in events if self.outline.is_inside(event["node"], node)]

    @cached_property
    def active_at_start(self) -> list[str]:
        """The states and behaviors that were active as the tick began."""
        first = {event["node"]: event["kind"] for event in reversed(self.events("enter", "exit"))}
        places = (id for id in self.running if isinstance(self.outline.nodes.get(id), State | Behavior))
        return [id for id in dict.fromkeys([*places, *first]) if first.get(id) != "enter"]

    def was_active(self, place: str, position: int) -> bool:
        """Tell whether a state or a behavior was active just before the event at a position."""
        change = self.last_change(place, position)
        return change == "enter" if change else place in self.active_at_start

    def last_change(self, place: str, position: int) -> str | None:
        own = (e["kind"] for e in reversed(self.frame.events[:position]) if e["node"] == place)
        return next((kind for kind in own if kind in ("enter", "exit")), None)

    def cause(self, kind: str, state: Vertex) -> Event | None:
        """Return the `transition`, if any, that made a state's last `enter` or `exit` of this tick."""
        layers, found, step, has_entered = list(state.ancestors()), None, None, False
        own = {each.definition.id for each in (state, *layers)}
        for event in self.events("transition", "exit", "enter", "control"):
            is_own = event["node"] in own
            if self.outline.domain(event) in layers:
                step, has_entered = event, False
            elif event["kind"] == "control" or (has_entered and is_own and event["kind"] == "exit"):
                # A step has no exit after an entry.
                step = None
            elif event["kind"] == "enter" and is_own:
                has_entered = True
            if (event["kind"], event["node"]) == (kind, state.definition.id):
                found = step
        return found

    def initial_guards(self) -> Iterator[list[Event]]:
        """Yield the guards that were tested for each choice among a layer's `initial` states."""
        events = self.events("guard", "transition", "enter")
        groups = itertools.groupby(events, lambda event: event.get("part") == "initial" and event["node"])
        return (list(group) for layer, group in groups if layer in self.outline.vertices)

    def entry(self, id: str) -> "Moment | None":
        """Return the moment when a running node began, which is the first recorded if it began earlier."""
        began, low, high = self.running.get(id), max(self.agent.first_tick, self.unbroken_since), self.tick
        if began is None or self.events("enter", node=id):
            return None if began is None else self
        found, stride = self.frame, 1
        while low < high:
            # Gallop back, then halve: most stays are short, and a recording may be long.
            middle = max(high - stride, (low + high) // 2)
            frame = self.recording.frame(self.agent.id, middle)
            if frame is not None and frame.tick >= low and frame.running.get(id) == began:
                found, high, stride = frame, frame.tick, stride * 2
            else:
                low = middle + 1
        # While the clock stands still, it may have been entered again with the same start.
        entry = self.at(found)
        for later in itertools.takewhile(lambda frame: frame.now == found.now, entry.later()):
            if later.tick < self.tick and self.at(later).events("enter", node=id):
                entry = self.at(later)
        # A reload may have given the id to another kind of thing.
        return entry if type(entry.outline.nodes.get(id)) is type(self.outline.nodes.get(id)) else self

    def last_with(self, test: Callable[["Moment"], object], within: str) -> "Moment | None":
        """Return the latest earlier moment that passes a test, since the node `within` began."""
        entry = self.entry(within)
        first = max(entry.tick if entry else self.tick, self.tick - FARTHEST_SEARCH)
        last, stride = self.tick - 1, 32
        while last >= first:
            frames = list(self.recording.frames(self.agent.id, max(first, last - stride), last))
            for frame in reversed(frames):
                if frame.definition == self.frame.definition and test(moment := self.at(frame)):
                    return moment
            last, stride = last - stride - 1, min(stride * 2, 1024)
        return None

    def later(self) -> Iterator[Frame]:
        return self.recording.frames(self.agent.id, self.tick + 1, self.tick + FARTHEST_SEARCH)
