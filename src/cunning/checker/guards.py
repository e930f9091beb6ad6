"""The formulas of one machine that are the same at every moment."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any, cast

from ..decisions.transitions import triggers
from ..expressions import Read, walk
from ..model import Machine, Repeat, Sequence, Utility, Wait
from ..model.chart import Chart, ResolvedTransition, Vertex
from ..model.definition import Checked
from ..rules.done import finishers
from ..rules.transitions import rate_of, transitions_of
from .formulas import Real, Truth, at_most, both
from .index import AssetIndex, can_lock
from .terms import SECONDS, Terms


def endings(node: Any) -> set[bool]:
    """Return how a node may end: `True` for success."""
    if isinstance(node, Utility) and not node.once:
        return set()
    if isinstance(node, Machine) and not finishers(cast(Any, node)._chart.root):
        return set()
    if isinstance(node, Repeat) and node.times is None:
        return endings(node.do) - {True}
    if isinstance(node, Wait) and not isinstance(node.seconds, Checked):
        return {True}
    if isinstance(node, Sequence):
        inside = [endings(child) for child in node.do]
        return {end for end, some in ((True, all), (False, any)) if some(end in each for each in inside)}
    return {True, False}


def transitions_in(states: Iterable[Vertex]) -> list[ResolvedTransition]:
    return [transition for state in states for transition in transitions_of(state)]


def interrupting(state: Vertex) -> list[ResolvedTransition]:
    """Return the transitions that may leave a state while its activity runs."""
    return [each for each in transitions_of(state) if each.definition.to and not each.definition.done]


def with_ancestors(vertex: Vertex) -> frozenset[Vertex]:
    return frozenset((vertex, *vertex.ancestors()))


def states_in(vertex: Vertex) -> Iterator[Vertex]:
    yield vertex
    for child in vertex.children:
        yield from states_in(child)


def leaves_in(vertex: Vertex) -> list[Vertex]:
    return [each for each in states_in(vertex) if not each.children]


class Guards:
    def __init__(self, chart: Chart, index: AssetIndex, terms: Terms) -> None:
        self.chart, self.index, self.terms = chart, index, terms
        self.unknowns = terms.unknowns
        self.logic = terms.unknowns.logic
        self.states = list(states_in(chart.root))[1:]
        self.target = index.for_each_owner(chart.machine)
        self._patterns = {on for each in transitions_in(self.states) for on in each.definition.on}
        self.has_locks = can_lock(chart.machine)
        self.triggers = functools.cache(triggers)
        self.inputs_of = functools.cache(self._inputs_of)
        self._can_lock_inside = functools.cache(lambda vertex: can_lock(vertex.definition.do))
        self.holding: dict[tuple[ResolvedTransition, str | None, bool], Truth] = {}
        """By transition, message and whether the source was just entered."""

    def _inputs_of(self, transition: ResolvedTransition) -> frozenset[str] | None:
        """Return the names that its triggers read, or `None` if they also ask about other states."""
        parts = [part for term in self.triggers(transition) for part in walk(term)]
        asks = any(getattr(part, "operation", "") == "is_in" for part in parts)
        names = frozenset(part.name for part in parts if isinstance(part, Read))
        is_open = asks or "group" in names or (transition.definition.done and transition.source.children)
        return None if is_open else names

    def messages_for(self, transition: ResolvedTransition) -> list[str]:
        """Return a name for each of its patterns that as few other patterns as possible match."""
        names = []
        for pattern in transition.definition.on:
            name = "other" if pattern == "*" else pattern.removesuffix(".*")
            while name != pattern and name in self._patterns:
                name += ".other"
            names.append(name)
        return names

    def messages_or_poll(self, *transitions: ResolvedTransition) -> list[str | None]:
        """Return the messages that they are tried on or, if all are polled, just `None`."""
        names: list[str | None] = [name for each in transitions for name in self.messages_for(each)]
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

    def is_latched(self, transition: ResolvedTransition) -> Truth:
        return self.unknowns.flag(f"{transition.source.definition.id} has latched {transition.key}")

    def is_due(self, transition: ResolvedTransition) -> Truth:
        return rate_of(transition) is None or self.unknowns.flag(f"{rate_of(transition)} is due")

    def has_inner_lock(self, vertex: Vertex) -> Truth:
        key = f"{vertex.definition.id} has a lock inside"
        return self._can_lock_inside(vertex) and self.unknowns.flag(key)
