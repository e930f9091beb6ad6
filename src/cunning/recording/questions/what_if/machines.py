"""Follows the recorded steps of an agent's machines, to tell which leaf each guard was tested for."""

from collections.abc import Mapping

from ....model.chart import ResolvedTransition, Vertex
from ....rules.transitions import listens_for
from ...frames import Event
from ..moment import Moment
from .transitions import Delivery, TransitionSearch, shared_key


class Machines:
    def __init__(self) -> None:
        self._outcomes: dict[str, bool | None] = {}
        self._latched: frozenset[tuple[str, str]] = frozenset()

    def see(self, moment: Moment) -> list[TransitionSearch]:
        frame, before, vertices = moment.frame, moment.previous, moment.outline.vertices
        if not vertices:
            return []
        endings = {
            event["node"]: event["status"] == "SUCCEEDED"
            for event in moment.events("stop", "end")
            if event["status"] in ("SUCCEEDED", "FAILED")
        }
        self._moment, self._fired = moment, tuple[tuple[str, str], ...]()
        began = before.running if before else {}
        self._running: Mapping[str, float | None] = {id: began[id] for id in began if id not in vertices} | {
            id: began.get(id) if moment.events("exit", node=id) else frame.running[id]
            for id in moment.active_at_start
        }
        self._known = self._outcomes | dict.fromkeys(endings)
        self._open: dict[Vertex, TransitionSearch] = {}
        self._latest = ""
        self._closed: list[TransitionSearch] = []
        for id in self._running:
            self._begin(id, is_settling=False)
        for event in frame.events:
            self._take(event)
        self._outcomes = self._outcomes | endings
        has_ticked = before.brain_tick != frame.brain_tick if before else frame.events
        return self._closed + [search for search in self._open.values() if search.events or has_ticked]

    def _take(self, event: Event) -> None:
        kind, id, outline = event["kind"], event["node"], self._moment.outline
        if kind == "enter":
            self._running = {**self._running, id: self._moment.running.get(id, self._moment.frame.now)}
            self._begin(id, is_settling=True)
        elif kind == "exit" and id in outline.vertices:
            self._exit(outline.vertices[id])
        elif kind == "control":
            # A control call between ticks goes with the frame before, but has a `refire` count of its own.
            self._fired = ()
        elif kind == "message":
            self._latest = self._latest if event.get("raised") else event["name"]
            for leaf, search in self._open.items():
                if not event.get("raised") or leaf.machine.id == id:
                    search.messages.append(Delivery(event["name"], bool(event.get("raised")), []))
        elif "transition" not in event or not (transition := outline.transition(event)):
            return
        elif kind == "transition":
            self._fire(transition, event)
        elif kind == "latched":
            self._latched |= {(id, transition.key)}
        else:
            # A message that yielded to a polled transition shows in the new state only by its guards.
            is_offered = (id, transition.key) not in self._latched and listens_for(transition, self._latest)
            for search in map(self._open.__getitem__, self._leaves_in(transition.source)):
                search.events.append(event)
                if is_offered and not search.messages:
                    search.messages.append(Delivery(self._latest, False, []))
                if search.messages:
                    search.messages[-1].guards.append(event)

    def _fire(self, transition: ResolvedTransition, event: Event) -> None:
        key, message, domain = (
            (event["node"], transition.key),
            event["message"],
            self._moment.outline.domain(event),
        )
        finders = self._leaves_in(transition.source)
        if finders or domain:
            # Parallel regions all find an outer transition, and it fires once.
            search = self._open[finders[0]] if finders else self._search(event["node"], is_settling=False)
            search.fired = transition
            if (
                message
                and key not in search.latched
                and all(each.name != message for each in search.messages)
            ):
                search.messages.append(Delivery(message, False, search.events))
            self._closed.append(search)
        self._fired += (shared_key(transition),) if message is None else ()
        self._latched -= {key}
        for leaf in self._leaves_in(domain or transition.source):
            del self._open[leaf]
            if domain is None:
                self._begin(leaf.definition.id, is_settling=True)

    def _exit(self, state: Vertex) -> None:
        is_inside, definition = self._moment.outline.is_inside, state.definition
        self._running = {id: began for id, began in self._running.items() if not is_inside(id, definition)}
        self._latched = frozenset(pair for pair in self._latched if pair[0] != definition.id)
        if (search := self._open.pop(state, None)) and search.events:
            self._closed.append(search)

    def _begin(self, id: str, *, is_settling: bool) -> None:
        if (state := self._moment.outline.vertices.get(id)) and not state.children:
            self._open[state] = self._search(id, is_settling=is_settling)

    def _search(self, id: str, *, is_settling: bool) -> TransitionSearch:
        return TransitionSearch(
            id, self._moment, is_settling, self._running, self._known, self._latched, self._fired
        )

    def _leaves_in(self, state: Vertex) -> list[Vertex]:
        leaves = (leaf for leaf in self._open if leaf.machine is state.machine and state.contains(leaf))
        return sorted(leaves, key=lambda leaf: leaf.first)
