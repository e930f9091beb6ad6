"""The formulas of one machine that are the same at every moment."""

import functools
from collections.abc import Iterable, Iterator
from typing import Any, cast

from ..decisions.transitions import triggers
from ..expressions import Const, Read, walk
from ..model import Claim, Machine, Raise, Repeat, Sequence, Set, State, Utility, Wait
from ..model.chart import Chart, ResolvedTransition, Vertex
from ..model.definition import Checked
from ..model.invitations import JointAction
from ..rules.done import finishers
from ..rules.timers import TOLERANCE
from ..rules.transitions import domain_of, matches, rate_of, transitions_of
from .formulas import Real, Truth, at_most, both
from .index import AssetIndex, can_lock, everything_in
from .terms import TOKENS, UNDONE, Terms
from .unknowns import SECONDS


def endings(node: Any, *, at_once: bool = False) -> set[bool]:
    """Return how a node may end, at all or in the tick of its start: `True` for success."""
    if isinstance(node, Utility) and not node.once:
        return set()
    if isinstance(node, Machine) and not finishers(cast(Any, node)._chart.root):
        return set()
    if isinstance(node, Repeat) and node.times is None:
        return endings(node.do, at_once=at_once) - {True}
    if isinstance(node, Wait) and not isinstance(node.seconds, Checked):
        return set() if at_once and cast(float, node.seconds) > TOLERANCE else {True}
    if isinstance(node, Sequence):
        found = {True}
        for child in node.do:
            if True in found or (at_once and node.resume):
                found = found - {True} | endings(child, at_once=at_once)
        return found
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


def active_with(vertex: Vertex) -> list[Vertex]:
    """Return the states that can be active at once with one: around it, inside it and in other regions."""
    regions = (each for layer in vertex.ancestors() if layer.definition.parallel for each in layer.children)
    beside = (state for region in regions if not region.contains(vertex) for state in states_in(region))
    return [*vertex.ancestors(), *states_in(vertex), *beside]


def exits(transition: ResolvedTransition, state: Vertex) -> bool:
    domain = domain_of(transition)
    return domain is not None and domain is not state and domain.contains(state)


def leaves_in(vertex: Vertex) -> list[Vertex]:
    return [each for each in states_in(vertex) if not each.children]


def _undone_with(state: Vertex) -> list[Claim | JointAction | Set]:
    """Return the nodes that may change a value when a state's activity is stopped."""
    inside = list(everything_in(state.definition.do))
    steps = everything_in(tuple(each.exit for each in inside if isinstance(each, State)))
    holders = (each for each in inside if isinstance(each, Claim | JointAction))
    return [*holders, *(s for s in steps if isinstance(s, Set))]


class Guards:
    def __init__(self, chart: Chart, index: AssetIndex, terms: Terms) -> None:
        self.chart, self.index, self.terms = chart, index, terms
        self.unknowns = terms.unknowns
        self.logic = terms.unknowns.logic
        self.states = list(states_in(chart.root))[1:]
        self.copies: dict[ResolvedTransition, list[ResolvedTransition]] = {}
        """By their original. A transition under `any` has a copy in each state that it is given to."""
        for transition in transitions_in(self.states):
            self.copies.setdefault(transition.original, []).append(transition)
        self.is_root = chart.machine is index.blueprint.root
        self.target = index.for_each_owner(chart.machine)
        self._patterns = {on for each in transitions_in(self.states) for on in each.definition.on}
        self._patterns |= {each.name for each in index.definitions if isinstance(each, Raise)}
        texts = [part.value for part in index.parts if isinstance(part, Const)]
        words = (word for each in texts for word in (each if isinstance(each, tuple | list) else [each]))
        self._names_tested = [each for each in words if each and isinstance(each, str)] * ("name" in texts)
        self.has_locks = can_lock(chart.machine)
        self.triggers = functools.cache(triggers)
        self.inputs_of = functools.cache(self._inputs_of)
        self.undone_with = functools.cache(_undone_with)
        self._can_lock_inside = functools.cache(lambda vertex: can_lock(vertex.definition.do))
        self.holding: dict[tuple[ResolvedTransition, str | None, bool], Truth] = {}
        """By transition, message and whether the source was just entered."""

    def _inputs_of(self, transition: ResolvedTransition) -> frozenset[str] | None:
        """Return the names that its triggers read, or `None` if they also ask about other states."""
        parts = [part for term in self.triggers(transition) for part in walk(term)]
        asks = any(getattr(part, "operation", "") == "is_in" for part in parts)
        names = frozenset(part.name for part in parts if isinstance(part, Read))
        names |= {TOKENS for part in parts if getattr(part, "operation", "") in UNDONE}
        is_open = asks or "group" in names or (transition.definition.done and transition.source.children)
        return None if is_open else names

    def messages_for(self, transition: ResolvedTransition) -> list[str]:
        """Return a name for each of its patterns that as few other patterns as possible match.

        A guard may tell the messages of one pattern apart by `message.name`, so its texts count too.
        """
        names = []
        for pattern in transition.definition.on:
            name = "other" if pattern == "*" else pattern.removesuffix(".*")
            while name != pattern and name in self._patterns:
                name += ".other"
            names += [name, *(each for each in self._names_tested if matches(pattern, each))]
        return list(dict.fromkeys(names))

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
