"""One agent on one tick, with its definition and the way to the ticks around."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeAlias

from ...model.chart import ResolvedTransition, Vertex
from ...model.outline import children_of
from ...rules.transitions import transitions_of
from ...runtime import Archetype
from ..frames import Agent, Frame
from ..recording import Recording

Event: TypeAlias = dict[str, Any]

FARTHEST_SEARCH = 20_000
"""In ticks. What is older than this is unknown, so that a question has a quick answer."""


class Outline:
    """The relations in one definition."""

    def __init__(self, archetype: Archetype) -> None:
        self.archetype = archetype
        self.blueprint = self.archetype._blueprint
        self.nodes: dict[str, Any] = dict(self.blueprint.by_id)
        self.parents = {child.id: node for node in self.nodes.values() for _, child in children_of(node)}
        charts = self.blueprint.charts.values()
        self.charts = {vertex.definition.id: chart for chart in charts for vertex in chart.vertices}
        self.vertices: dict[str, Vertex] = {v.definition.id: v for chart in charts for v in chart.vertices}

    def lineage(self, id: str) -> list[Any]:
        """Return the definitions from the root down to one. Nodes that a generator yielded have none."""
        line = [self.nodes[id]] if id in self.nodes else []
        while line and line[0].id in self.parents:
            line.insert(0, self.parents[line[0].id])
        return line

    def edge(self, event: Event) -> ResolvedTransition | None:
        vertex = self.vertices.get(event["node"])
        edges = transitions_of(vertex) if vertex else ()
        return next((edge for edge in edges if edge.key == event.get("transition")), None)


class Moment:
    def __init__(self, recording: Recording, agent: Agent, frame: Frame, outline: Outline) -> None:
        self.recording = recording
        self.agent = agent
        self.frame = frame
        self.outline = outline
        self.tick = frame.tick
        self.running = frame.running

    def at(self, frame: Frame) -> "Moment":
        is_same = frame.definition == self.frame.definition
        outline = self.outline if is_same else Outline(self.recording.archetype(frame.definition))
        return Moment(self.recording, self.agent, frame, outline)

    @cached_property
    def previous(self) -> Frame | None:
        return self.recording.frame(self.agent.id, self.tick - 1)

    @cached_property
    def steady_values(self) -> dict[str, Any]:
        """The values that a decision would have read, had it got that far."""
        frame = self.frame
        before = self.previous.blackboard if self.previous else {}
        entries = {name: v for name, v in frame.blackboard.items() if name in before and before[name] == v}
        inputs = {name: value for name, value in frame.inputs.items() if name not in frame.unread}
        return {**entries, **inputs}

    def events(self, *kinds: str, node: str | None = None) -> list[Event]:
        return [e for e in self.frame.events if e["kind"] in kinds and node in (None, e["node"])]

    def events_inside(self, node: Any) -> list[Event]:
        """Return the events of a definition and all that it contains."""
        return [e for e in self.frame.events if e["kind"] != "message" and self.is_inside(e["node"], node)]

    def is_inside(self, id: str, node: Any) -> bool:
        return any(around.id == node.id for around in self.outline.lineage(id))

    def entry(self, id: str) -> "Moment | None":
        """Return the moment when a running node began, which is the first recorded if it began earlier."""
        began, low, high = self.running.get(id), self.agent.first_tick, self.tick
        if began is None:
            return None
        found, stride = self.frame, 1
        while low < high:
            # Gallop back, then halve: most stays are short, and a recording may be long.
            middle = max(high - stride, (low + high) // 2)
            frame = self.recording.frame(self.agent.id, middle)
            if frame is not None and frame.running.get(id) == began:
                found, high, stride = frame, frame.tick, stride * 2
            else:
                low = middle + 1
        entry = self.at(found)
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

    def ran_within(self, node: Any, seconds: float) -> bool:
        """Tell whether a node may have run in the last so many seconds, as far as the recording knows."""
        last, earliest = self.tick, self.frame
        while last >= max(self.agent.first_tick, self.tick - FARTHEST_SEARCH):
            for earliest in reversed(list(self.recording.frames(self.agent.id, last - 127, last))):
                chosen = (event["node"] for event in earliest.events if event["kind"] == "choice")
                if node.id in earliest.running or node.id in chosen:
                    return True
                if earliest.now < self.frame.now - seconds:
                    return any(
                        end >= earliest.tick and start <= self.tick for start, end in self.recording.gaps()
                    )
            last -= 128
        return earliest.brain_tick > 1

    def later(self) -> Iterator[Frame]:
        return self.recording.frames(self.agent.id, self.tick + 1, self.tick + FARTHEST_SEARCH)
