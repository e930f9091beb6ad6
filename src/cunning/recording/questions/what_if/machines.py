"""Follows an agent's machines through each tick, to tell which leaf every recorded test was made for."""

from collections.abc import Iterator, Sequence

from ....model.chart import ResolvedTransition, Vertex
from ....rules.transitions import domain_of, matches
from ...frames import Frame
from ..moment import Event, Moment
from .polling import Heard, Polling, route_of


class Machines:
    def __init__(self) -> None:
        self._outcomes: dict[str, bool | None] = {}
        self._latched: frozenset[tuple[str, str]] = frozenset()

    def see(self, moment: Moment, before: Frame | None) -> list[Polling]:
        """`before` is the frame that this one carries on from, if that is known."""
        frame, vertices = moment.frame, moment.outline.vertices
        if not vertices:
            return []
        endings = {
            event["node"]: event["status"] == "SUCCEEDED"
            for event in moment.events("stop", "end")
            if event["status"] in ("SUCCEEDED", "FAILED")
        }
        self._moment, self._fired = moment, tuple[tuple[str, str], ...]()
        self._running = before.running if before else {}
        self._known = self._outcomes | dict.fromkeys(endings) if endings else self._outcomes
        self._open: dict[Vertex, Polling] = {}
        self._latest: str | None = None
        self._closed: list[Polling] = []
        for leaf in self._leaves(self._running):
            self._begin(leaf, is_settling=False)
        for index, event in enumerate(frame.events):
            self._take(event, frame.events, index)
        if endings:
            self._outcomes = self._outcomes | endings
        has_ticked = before is None or before.brain_tick != frame.brain_tick
        stayed = [p for p in self._open.values() if p.events or (has_ticked and p.node in frame.running)]
        return self._closed + stayed

    def _take(self, event: Event, events: list[Event], index: int) -> None:
        kind, outline = event["kind"], self._moment.outline
        if kind == "message":
            self._latest = self._latest if event.get("raised") else event["name"]
            for polling in self._open.values():
                if not event.get("raised") or outline.charts[polling.node].machine.id == event["node"]:
                    polling.heard.append(Heard(event["name"], bool(event.get("raised")), []))
            return
        if "transition" not in event or event.get("part") == "initial" or not (edge := outline.edge(event)):
            return
        if not self._under(edge.source):
            self._start(edge.source, events[index:])
        if kind == "transition":
            self._fire(edge, event["message"], events[index + 1 :])
        elif kind == "latched":
            self._latched |= {(event["node"], event["transition"])}
        else:
            for polling in self._under(edge.source):
                polling.events.append(event)
                if not polling.heard and self._is_offered_again(edge):
                    polling.heard.append(Heard(self._latest or "", False, []))
                if polling.heard:
                    polling.heard[-1].guards.append(event)

    def _is_offered_again(self, edge: ResolvedTransition) -> bool:
        """A message that yielded to a polled transition shows in the new state only by its guards."""
        is_latched = (edge.source.definition.id, edge.key) in self._latched
        return not is_latched and any(matches(on, self._latest or "") for on in edge.definition.on)

    def _start(self, source: Vertex, later: Sequence[Event]) -> None:
        """Take up a machine that began in this tick, or before the recording did."""
        frame = self._moment.frame
        began = frame.running.get(self._moment.outline.charts[source.definition.id].machine.id, frame.now)
        is_new = began >= frame.now - frame.dt * (frame.brain_tick == 1)
        entered = list(self._entered([*source.ancestors()][-1], (source,), later))
        ids = [vertex.definition.id for vertex in entered]
        known = {id: frame.now for id in ids if is_new} | {
            i: frame.running[i] for i in ids if i in frame.running
        }
        self._running = {**self._running, **known}
        for vertex in entered:
            if not vertex.children and vertex not in self._open:
                self._begin(vertex, is_settling=is_new)

    def _fire(self, edge: ResolvedTransition, message: str | None, later: Sequence[Event]) -> None:
        outline, layer = self._moment.outline, domain_of(edge)
        key = (edge.source.definition.id, edge.key)
        leaving = self._under(edge.source)
        for polling in leaving:
            del self._open[outline.vertices[polling.node]]
        # Parallel regions all find an outer transition, and it fires once.
        first = leaving[0]
        first.fired = edge
        if message and key not in first.latched and all(each.name != message for each in first.heard):
            first.heard.append(Heard(message, False, first.events))
        self._closed.append(first)
        self._fired += (route_of(edge),) if message is None else ()
        self._latched -= {key}
        entered = [outline.vertices[polling.node] for polling in leaving]
        if layer is not None:
            exited = {child.definition.id for child in layer.children}
            gone = {id for id in self._running if any(each.id in exited for each in outline.lineage(id))}
            self._open = {leaf: polling for leaf, polling in self._open.items() if polling.node not in gone}
            self._latched = frozenset(pair for pair in self._latched if pair[0] not in gone)
            entered = list(self._entered(layer, edge.targets, later))
            self._running = {id: began for id, began in self._running.items() if id not in gone}
            self._running |= {vertex.definition.id: self._moment.frame.now for vertex in entered}
        for vertex in entered:
            if not vertex.children:
                self._begin(vertex, is_settling=True)

    def _entered(self, layer: Vertex, targets: Sequence[Vertex], later: Sequence[Event]) -> Iterator[Vertex]:
        """Entries are not recorded. A layer entered the child that is next heard of."""
        children = layer.children
        if children and not layer.definition.parallel:
            vertices = self._moment.outline.vertices
            heard_of = [*(event["node"] for event in later), *self._moment.frame.running]
            signs = [*targets, *(vertices[id] for id in heard_of if id in vertices)]
            children = [next((c for sign in signs for c in children if c.contains(sign)), children[0])]
        for child in children:
            yield child
            yield from self._entered(child, targets, later)

    def _begin(self, leaf: Vertex, *, is_settling: bool) -> None:
        self._open[leaf] = Polling(
            leaf.definition.id,
            self._moment,
            is_settling,
            self._running,
            self._known,
            self._latched,
            self._fired,
        )

    def _leaves(self, running: dict[str, float]) -> list[Vertex]:
        vertices = self._moment.outline.vertices
        return [vertices[id] for id in running if id in vertices and not vertices[id].children]

    def _under(self, source: Vertex) -> list[Polling]:
        return [p for leaf, p in self._open.items() if leaf is source or source in leaf.ancestors()]
