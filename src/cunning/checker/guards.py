"""The formulas of one machine that are the same at every moment."""

from collections.abc import Iterator
from typing import Any

from ..decisions.transitions import triggers
from ..expressions import Read, Term, walk
from ..model import Behavior, Machine, Repeat, Sequence, State, Utility, Wait
from ..model.chart import Chart, ResolvedTransition, Vertex
from ..model.definition import Checked
from ..rules.transitions import matches, rate_of, transitions_of
from .formulas import Real, Truth, at_most, both
from .survey import Survey, everything_in
from .terms import SECONDS, Terms


def endings(node: Any) -> set[bool]:
    """Return how a node may end: `True` for success."""
    if isinstance(node, Utility) and not node.once:
        return set()
    if isinstance(node, Machine) and not node.parallel and not any(state.final for state in node.states):
        return set()
    if isinstance(node, Repeat) and node.times is None:
        return endings(node.do) - {True}
    if isinstance(node, Wait) and not isinstance(node.seconds, Checked):
        return {True}
    if isinstance(node, Sequence):
        inside = [endings(child) for child in node.do]
        return {end for end, some in ((True, all), (False, any)) if some(end in each for each in inside)}
    return {True, False}


def hears(edge: ResolvedTransition, message: str) -> bool:
    return any(matches(pattern, message) for pattern in edge.definition.on)


def with_ancestors(vertex: Vertex) -> frozenset[Vertex]:
    return frozenset((vertex, *vertex.ancestors()))


def states_in(vertex: Vertex) -> Iterator[Vertex]:
    yield vertex
    for child in vertex.children:
        yield from states_in(child)


def leaves_in(vertex: Vertex) -> list[Vertex]:
    return [each for each in states_in(vertex) if not each.children]


class Guards:
    """The formulas of one machine that are the same at every moment."""

    def __init__(self, chart: Chart, survey: Survey, terms: Terms) -> None:
        self.chart, self.survey, self.terms = chart, survey, terms
        self.unknowns = terms.unknowns
        self.logic = terms.unknowns.logic
        self.states = list(states_in(chart.root))[1:]
        self.target = survey.lister_of(chart.machine)
        self._patterns = {
            on for state in self.states for e in transitions_of(state) for on in e.definition.on
        }
        self.layers_that_return = {s.parent for s in self.states if any(e.returns for e in transitions_of(s))}
        self.has_locks = any(getattr(each, "uninterruptible", False) for each in everything_in(chart.machine))
        self._triggers: dict[ResolvedTransition, list[Term]] = {}
        self._inner_locks: dict[Vertex, bool] = {}
        self._inputs: dict[ResolvedTransition, frozenset[str] | None] = {}
        self.holding: dict[tuple[ResolvedTransition, str | None, bool], Truth] = {}
        """By edge, message and whether the source is fresh."""

    def inputs_of(self, edge: ResolvedTransition) -> frozenset[str] | None:
        """Return the names that its triggers read, or `None` if they also ask about other states."""
        if edge not in self._inputs:
            parts = [part for term in self.triggers(edge) for part in walk(term)]
            asks = any(getattr(part, "operation", "") == "is_in" for part in parts)
            names = frozenset(part.name for part in parts if isinstance(part, Read))
            is_open = asks or "group" in names or (edge.definition.done and edge.source.children)
            self._inputs[edge] = None if is_open else names
        return self._inputs[edge]

    def triggers(self, edge: ResolvedTransition) -> list[Term]:
        if edge not in self._triggers:
            self._triggers[edge] = triggers(edge)
        return self._triggers[edge]

    def messages_for(self, edge: ResolvedTransition) -> list[str]:
        """Return a name for each of an edge's patterns that as few other patterns as possible match."""
        names = []
        for pattern in edge.definition.on:
            name = "other" if pattern == "*" else pattern.removesuffix(".*")
            while name != pattern and name in self._patterns:
                name += ".other"
            names.append(name)
        return names

    def occasions_for(self, *edges: ResolvedTransition) -> list[str | None]:
        """Return the messages that the edges are tried on or, if all are polled, just `None`."""
        names: list[str | None] = [name for edge in edges for name in self.messages_for(edge)]
        return names or [None]

    def elapsed(self, vertex: Vertex) -> Real:
        key = f"elapsed of {vertex.definition.id}"
        is_new = key not in self.unknowns.by_key
        unknown = self.unknowns.get(key, SECONDS)
        if is_new and vertex.parent is not None:
            seconds = unknown.value.number
            fact = both(at_most(0, seconds), at_most(seconds, self.elapsed(vertex.parent)))
            self.logic.declare(unknown.names[0], fact)
        return unknown.value.number

    def has_ended(self, vertex: Vertex) -> Truth:
        state = vertex.definition
        return bool(endings(state.do)) and self.unknowns.flag(f"{state.id} has ended")

    def has_failed(self, vertex: Vertex) -> Truth:
        ends = endings(vertex.definition.do)
        return self.unknowns.flag(f"{vertex.definition.id} has failed") if len(ends) > 1 else False in ends

    def is_latched(self, edge: ResolvedTransition) -> Truth:
        return self.unknowns.flag(f"{edge.source.definition.id} has latched {edge.key}")

    def is_due(self, edge: ResolvedTransition) -> Truth:
        return rate_of(edge) is None or self.unknowns.flag(f"{rate_of(edge)} is due")

    def has_inner_lock(self, vertex: Vertex) -> Truth:
        if vertex not in self._inner_locks:
            inside = everything_in(vertex.definition.do)
            self._inner_locks[vertex] = any(
                isinstance(e, State | Behavior) and e.uninterruptible for e in inside
            )
        return self._inner_locks[vertex] and self.unknowns.flag(f"{vertex.definition.id} has a lock inside")
