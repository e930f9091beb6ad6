"""One moment of a machine, and the formulas for what its transitions do then."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..model.chart import ResolvedTransition, Vertex
from ..rules.done import Outcome, is_done_at_once, outcome_of
from ..rules.history import Memory
from ..rules.locks import held_back_inside, own_lock
from ..rules.transitions import Enabled, domain_of, is_polled, is_tried_in_polls, listens_for
from .formulas import Truth, both, either, negated, truth_if
from .guards import Guards, leaves_in, transitions_in, with_ancestors
from .index import can_lock
from .terms import Scope
from .values import NONE, Value, of_truth, value_if


@dataclass(frozen=True, eq=False)
class Situation:
    """A region that is missing from `active`, with its layer there, may be in any state."""

    guards: Guards
    active: frozenset[Vertex]
    memory: Memory | None = None
    just_entered: frozenset[Vertex] = frozenset()
    written: Mapping[str, Value] = field(default_factory=dict)

    @cached_property
    def in_order(self) -> list[Vertex]:
        return sorted(self.active, key=lambda vertex: vertex.first)

    @cached_property
    def leaves(self) -> list[Vertex]:
        return [vertex for vertex in self.in_order if not vertex.children]

    @cached_property
    def transitions(self) -> list[ResolvedTransition]:
        return transitions_in(self.in_order)

    def scope(self, vertex: Vertex, message: str | None = None) -> Scope:
        guards = self.guards
        elapsed = 0 if vertex in self.just_entered else guards.elapsed(vertex)
        owner, outcome = vertex.definition.id, functools.partial(self._outcome_as_value, vertex)
        return Scope(owner, elapsed, outcome, message, guards.target, self.is_in, self.written)

    def truth_of(self, guard: Any, vertex: Vertex, message: str | None = None) -> Truth:
        return self.guards.terms.holds(guard, self.scope(vertex, message))

    def holds(self, transition: ResolvedTransition, message: str | None = None) -> Truth:
        """Whether its `done`, `after` and `when` hold."""
        guards, message = self.guards, None if is_polled(transition) else message
        names = guards.inputs_of(transition)
        known = guards.holding if names is not None and names.isdisjoint(self.written) else {}
        if (key := (transition, message, transition.source in self.just_entered)) not in known:
            scope, terms = self.scope(transition.source, message), guards.triggers(transition)
            known[key] = both(*(guards.terms.value(term, scope).holds for term in terms))
        return known[key]

    def may_hold(self, transition: ResolvedTransition) -> bool:
        messages = self.guards.messages_or_poll(transition)
        return any(self.guards.logic.may_hold(self.holds(transition, each)) for each in messages)

    def takes(
        self, transition: ResolvedTransition, message: str | None = None, *, is_urgent: bool = True
    ) -> Truth:
        """Whether it fires if none before it does: on a message or, with none, in a poll."""
        if message is not None:
            is_tried = listens_for(transition, message)
        elif is_polled(transition):
            is_tried = is_urgent or self.guards.is_due(transition)
        else:
            may_be_latched = is_tried_in_polls(transition) and transition.source not in self.just_entered
            is_tried = may_be_latched and self.guards.is_latched(transition)
        if is_tried is False:
            return False
        messages = self.guards.messages_or_poll(transition) if message is None else [message]
        holds = either(*(self.holds(transition, each) for each in messages))
        return both(is_tried, holds, negated(either(*map(self.is_locked, self.protected_from(transition)))))

    def protected_from(self, transition: ResolvedTransition) -> list[Vertex]:
        """Return the active states whose lock would hold it back."""
        if not self.guards.has_locks:
            return []
        layer = held_back_inside(Enabled(transition, domain_of(transition, self.memory)))
        if layer is None:
            return []
        inside = [each for each in self.in_order if each is not layer and layer.contains(each)]
        return inside + self.unseen_children(layer)

    def is_locked(self, vertex: Vertex) -> Truth:
        own = own_lock(
            vertex.definition,
            lambda: negated(self.own_outcome(vertex).is_done),
            lambda lock: self.truth_of(lock, vertex),
        )
        has_locks = any(can_lock(each.definition) for each in self.unseen_children(vertex))
        unseen = has_locks and self.guards.unknowns.flag(f"{vertex.definition.id} has a locked region")
        return either(own, unseen, vertex not in self.just_entered and self.guards.has_inner_lock(vertex))

    def unseen_children(self, vertex: Vertex) -> list[Vertex]:
        """Return the children of a state of which it is not known whether they are active."""
        is_open = vertex.definition.parallel or vertex not in self.active
        return [each for each in vertex.children if is_open and each not in self.active]

    def own_outcome(self, vertex: Vertex) -> Outcome:
        guards, state = self.guards, vertex.definition
        if vertex not in self.active:
            is_unknown = vertex.parent is not None and vertex.parent.definition.parallel
            flags = (is_unknown and guards.unknowns.flag(f"{state.id} {end}") for end in Outcome._fields)
            return Outcome(*flags)
        if state.do is None or vertex in self.just_entered:
            return Outcome(is_done_at_once(vertex), True)
        return Outcome(guards.has_ended(vertex), negated(guards.has_failed(vertex)))

    def _outcome_as_value(self, vertex: Vertex) -> Value:
        is_done, has_succeeded = outcome_of(vertex, self.own_outcome, truth_if)
        return value_if(is_done, of_truth(has_succeeded), NONE)

    def is_in(self, name: str) -> Truth:
        return either(*map(self._is_active, self.guards.index.named(name)))

    def _is_active(self, place: Any) -> Truth:
        guards = self.guards
        if guards.index.contains(place, guards.chart.machine):
            return True
        holders = {id(each) for each in (place, *guards.index.ancestors(place))}
        vertex = guards.chart.root
        while child := next((each for each in vertex.children if id(each.definition) in holders), None):
            if child not in self.active:
                if not vertex.definition.parallel:
                    return False
                break
            vertex = child
        if vertex in self.just_entered and not vertex.children and vertex.definition is not place:
            return False  # Its activity has not started yet.
        return vertex.definition is place or guards.unknowns.flag(f"{place.id} is active")


def situations_of(guards: Guards, vertex: Vertex) -> list[Situation]:
    """Return one for each leaf that can be active with a state."""
    return [Situation(guards, with_ancestors(leaf)) for leaf in leaves_in(vertex)]
