"""One moment of a machine, and the formulas for what its transitions do then."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..model.chart import ResolvedTransition, Vertex
from ..model.definition import term_of
from ..rules.transitions import domain_of
from .formulas import Truth, both, either, negated
from .guards import Guards, hears, states_in
from .terms import Scene
from .values import NONE, Value, of_truth, value_if


@dataclass(frozen=True, eq=False)
class Situation:
    """The `active` states, of which the `fresh` were entered this instant. Other regions may be left open."""

    guards: Guards
    active: frozenset[Vertex]
    fresh: frozenset[Vertex] = frozenset()
    written: Mapping[str, Value] = field(default_factory=dict)

    @cached_property
    def in_order(self) -> list[Vertex]:
        return sorted(self.active, key=lambda vertex: vertex.first)

    @cached_property
    def leaves(self) -> list[Vertex]:
        return [vertex for vertex in self.in_order if not vertex.children]

    def scene(self, vertex: Vertex, message: str | None = None) -> Scene:
        guards = self.guards
        elapsed = 0 if vertex in self.fresh else guards.elapsed(vertex)
        owner, outcome = vertex.definition.id, functools.partial(self.outcome, vertex)
        return Scene(owner, elapsed, outcome, message, guards.target, self.is_in, self.written)

    def truth_of(self, guard: Any, vertex: Vertex, message: str | None = None) -> Truth:
        return guard is None or self.guards.terms.value(term_of(guard), self.scene(vertex, message)).holds

    def holds(self, edge: ResolvedTransition, message: str | None = None) -> Truth:
        """Whether its `done`, `after` and `when` hold."""
        guards, message = self.guards, message if edge.definition.on else None
        names, key = guards.inputs_of(edge), (edge, message, edge.source in self.fresh)
        known = guards.holding if names is not None and names.isdisjoint(self.written) else {}
        if key not in known:
            scene = self.scene(edge.source, message)
            known[key] = both(*(guards.terms.value(term, scene).holds for term in guards.triggers(edge)))
        return known[key]

    def takes(self, edge: ResolvedTransition, message: str | None = None, *, is_urgent: bool = True) -> Truth:
        """Whether it fires if none before it does: on a message or, with none, in a poll."""
        transition = edge.definition
        if message is not None:
            is_tried = hears(edge, message)
        elif transition.on:
            is_tried = transition.latch and edge.source not in self.fresh and self.guards.is_latched(edge)
            message = self.guards.messages_for(edge)[0]
        else:
            is_tried = is_urgent or self.guards.is_due(edge)
        return is_tried is not False and both(
            is_tried, self.holds(edge, message), negated(self.is_held(edge))
        )

    def is_held(self, edge: ResolvedTransition) -> Truth:
        is_free = edge.definition.force or not self.guards.has_locks
        return not is_free and either(*map(self.is_locked, self.exits(edge)))

    def exits(self, edge: ResolvedTransition) -> list[Vertex]:
        domain = domain_of(edge)
        return [each for each in self.in_order if domain and each is not domain and domain.contains(each)]

    def is_locked(self, vertex: Vertex) -> Truth:
        lock = vertex.definition.uninterruptible
        if lock is True:
            own = vertex in self.fresh or negated(self.guards.has_ended(vertex))
        else:
            own = lock is not False and self.truth_of(lock, vertex)
        is_partly_known = vertex.definition.parallel and not self.active.issuperset(vertex.children)
        has_locks = is_partly_known and any(each.definition.uninterruptible for each in states_in(vertex))
        unseen = has_locks and self.guards.unknowns.flag(f"{vertex.definition.id} has a locked region")
        return either(own, unseen, vertex not in self.fresh and self.guards.has_inner_lock(vertex))

    def outcome(self, vertex: Vertex) -> Value:
        guards, state = self.guards, vertex.definition
        if vertex not in self.active:
            has_ended, has_failed = (
                guards.unknowns.flag(f"{state.id} is {end}") for end in ("done", "failed")
            )
            return value_if(has_ended, of_truth(negated(has_failed)), NONE)
        if not vertex.children:
            inside = NONE if state.do else of_truth(True)
        elif state.parallel:
            regions = [self.outcome(child) for child in vertex.children]
            is_open = either(*(region.is_none for region in regions))
            inside = value_if(is_open, NONE, of_truth(both(*(region.is_true for region in regions))))
        else:
            finals = [child for child in vertex.children if child in self.active and child.definition.final]
            inside = self.outcome(finals[0]) if finals else NONE
        if state.do is None or vertex in self.fresh:
            return inside
        return value_if(guards.has_ended(vertex), of_truth(negated(guards.has_failed(vertex))), inside)

    def is_in(self, name: str) -> Truth:
        return either(*map(self._is_active, self.guards.survey.named(name)))

    def _is_active(self, place: Any) -> Truth:
        guards, machine = self.guards, self.guards.chart.machine
        if any(each is place for each in guards.survey.around(machine)):
            return True
        holders = {id(each) for each in (place, *guards.survey.around(place))}
        vertex = guards.chart.root
        while child := next((each for each in vertex.children if id(each.definition) in holders), None):
            if child not in self.active:
                if not vertex.definition.parallel:
                    return False
                break
            vertex = child
        return vertex.definition is place or guards.unknowns.flag(f"{place.id} is active")
