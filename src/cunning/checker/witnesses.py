"""Leads the real brain to where the solver says that it can go."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..decisions.branches import gate
from ..model import Behavior, Machine, ReactiveSelector, Selector, State
from ..model.chart import ResolvedTransition, Vertex
from ..model.tree import ReactiveSequence
from ..model.tree import Sequence as InOrder
from ..rules.transitions import rate_of, transitions_of
from ..runtime import Archetype
from ..scenarios.harness import DEFAULT_DT
from .contest import Contest
from .firing import Chain, Config
from .formulas import Truth, at_most, both, negated, same
from .guards import Guards
from .logic import UndecidedError
from .rehearsal import Rehearsal, Take
from .search import Search
from .situation import Situation
from .survey import Survey
from .terms import SECONDS, Scene, Terms
from .unknowns import Plain, resting

_MOST_TRIES = 4


def have_fired(rehearsal: Rehearsal, mark: int, edges: Sequence[ResolvedTransition]) -> bool:
    fired = {(event.node, event.detail) for event in rehearsal.since(mark, "transition")}
    return all((edge.source.definition.id, edge.key) in fired for edge in edges)


def _rounded_up(seconds: float) -> float:
    """A tick of few digits reads well in a story, but must not fall short of a timer."""
    return math.ceil(round(seconds * 100_000, 3)) / 100_000


class Witnesses:
    def __init__(
        self,
        archetype: Archetype,
        survey: Survey,
        terms: Terms,
        searches: Mapping[str, Search],
        contests: Mapping[str, Contest],
    ) -> None:
        self._archetype, self._survey, self._terms = archetype, survey, terms
        self._unknowns, self._logic = terms.unknowns, terms.unknowns.logic
        self._searches, self._contests = searches, contests
        self._takes: dict[Config, Take | None] = {}
        self._live: Rehearsal | None = None
        self.seen: set[str] = set()
        """The ids of the states and behaviors that the real brain has entered."""
        self.mark = 0
        """Where the events of the last chain that was performed begin."""
        for term in survey.terms:
            terms.value(term, Scene())
        known = [unknown for unknown in self._unknowns.by_key.values() if unknown.address]
        # With these left out, reading a member or calling the game's function would raise.
        self._baseline = {u: resting(u) for u in known if u.doubt or len(u.address or ()) > 1}

    def resume(self, take: Take) -> Rehearsal:
        live = self._live
        if live is None or live.given is not take.given or tuple(live.steps) != take.steps:
            live = self._live = Rehearsal(self._archetype, take)
        live.values = dict(take.values)
        return live

    def at(self, search: Search, config: Config) -> Rehearsal | None:
        """Return a brain at rest in a configuration."""
        trail: list[Config] = []
        origin: Config | None = config
        while origin is not None and origin not in self._takes:
            trail.append(origin)
            origin = search.rests[origin][0].origin
        for each in reversed(trail):
            self._takes[each] = None
            for way in search.rests[each]:
                # An activity that ends on a message is seen at once, so a brain may be there early.
                rehearsal = self.perform(search, way) or self._live
                if rehearsal and all(
                    v.definition.id in rehearsal.runs() for v in each.active if not v.children
                ):
                    self.seen.update(vertex.definition.id for vertex in each.active)
                    self._takes[each] = rehearsal.take
                    break
        return self.resume(take) if (take := self._takes[config]) else None

    def perform(self, search: Search, chain: Chain) -> Rehearsal | None:
        """Return a brain that has just been given a chain's values and message, whatever it made of them."""
        try:
            if chain.origin is None:
                rehearsal = next(self.approaches(search.guards.chart.machine, chain.condition, chain), None)
                self.mark = 0
            elif (rehearsal := self.at(search, chain.origin)) and not self._advance(
                rehearsal, search.guards, chain
            ):
                rehearsal = None
        except (UndecidedError, LookupError, ValueError):
            # The solver gave up, or the harness refuses a value or a step.
            return None
        if rehearsal is not None:
            self.seen.update(event.node for event in rehearsal.since(self.mark, "enter"))
        return rehearsal

    def approaches(
        self, goal: Any, condition: Truth = True, chain: Chain | None = None
    ) -> Iterator[Rehearsal]:
        """Yield brains in which a node, state or behavior has just started, while a condition held."""
        holders = [goal, *self._survey.around(goal)]
        host = next((each for each in holders if isinstance(each, State)), None)
        inside = holders[: next((at for at, each in enumerate(holders) if each is host), None)]
        condition = both(condition, self._way_in(inside))
        for rehearsal in self._in_state(host, condition) if host else self._from_the_start(condition, chain):

            def has_started(rehearsal: Rehearsal = rehearsal) -> bool:
                return goal.id in rehearsal.runs()

            if (
                not inside
                or rehearsal.nudge(inside[-1], has_started, lambda node: self._blocks(node, inside))
                or (
                    isinstance(goal, Machine)
                    and any(e.node == goal.states[0].id for e in rehearsal.since(0, "enter"))
                )
            ):
                yield rehearsal

    def _from_the_start(self, condition: Truth, chain: Chain | None) -> Iterator[Rehearsal]:
        values = self.values_for(None, condition, self._open_gates(chain) if chain else ())
        if values is not None:
            self._live = Rehearsal.beginning_with(self._archetype, self._baseline | dict(values))
            yield self._live

    def _in_state(self, state: State, condition: Truth) -> Iterator[Rehearsal]:
        machine = next(each for each in self._survey.around(state) if isinstance(each, Machine))
        search = self._searches[machine.id].run(to_the_end=False)
        vertex = next(each for each in search.guards.states if each.definition is state)
        ways = (way for config in search.rests_by_state.get(vertex, ()) for way in search.rests[config])
        for way in [way for way in ways if vertex in way.entered][:_MOST_TRIES]:
            if (rehearsal := self.perform(search, way.given(condition))) and state.id in rehearsal.runs():
                yield rehearsal

    def _way_in(self, holders: Sequence[Any]) -> Truth:
        """Return what must hold for the outermost of these nodes to get to the innermost."""
        parts = []
        for inner, outer in itertools.pairwise(holders):
            if isinstance(inner, Behavior):
                values = self._contests[outer.id].winning_values(inner)
                settable = [self._unknowns.is_(u, value) for u, value in (values or {}).items() if u.address]
                parts.append(values is not None and both(*settable))
            elif isinstance(outer, InOrder | ReactiveSequence | Selector | ReactiveSelector):
                earlier = list(outer.do)[: next(at for at, child in enumerate(outer.do) if child is inner)]
                gates = [self._gate(child) for child in earlier if gate(child)]
                parts += map(negated, gates) if isinstance(outer, Selector | ReactiveSelector) else gates
        return both(*parts)

    def _gate(self, node: Any) -> Truth:
        term = gate(node)
        return term is None or self._terms.value(term, Scene(target=self._survey.lister_of(node))).holds

    def _open_gates(self, chain: Chain) -> list[Truth]:
        return [
            self._gate(getattr(v.definition, "do", None))
            for v in sorted(chain.entered, key=lambda v: v.first)
        ]

    def _blocks(self, node: Any, holders: Sequence[Any]) -> bool:
        """Tell whether a node lies in an earlier branch of a selector on the way, and so should fail."""
        original = self._survey.blueprint.by_id.get(node.id)
        shared = next((e for e in self._survey.around(original) if any(e is each for each in holders)), None)
        return isinstance(shared, Selector | ReactiveSelector)

    def values_for(
        self, rehearsal: Rehearsal | None, formula: Truth, wishes: Sequence[Truth] = ()
    ) -> Plain | None:
        """Solve a formula, changing as few values as it allows."""
        about = both(formula, *(wish for wish in wishes if wish is not False))
        current = rehearsal.current if rehearsal else resting
        kept = [self._unknowns.is_(u, current(u)) for u in self._unknowns.among(about)]
        solution = self._logic.solve(formula, [*wishes, *kept])
        return None if solution is None else self._unknowns.read(solution, about)

    def calm_of(self, rehearsal: Rehearsal, but: Guards | None = None) -> list[Truth]:
        """Return wishes that the other machines that are running stay as they are."""
        runs, wishes = rehearsal.runs(), []
        for search in self._searches.values():
            if search.guards is not but and search.guards.chart.machine.id in runs:
                situation = Situation(search.guards, self._active(search, runs))
                polled = (
                    e for state in situation.in_order for e in transitions_of(state) if not e.definition.on
                )
                wishes += [negated(situation.holds(edge)) for edge in polled]
        return wishes

    @staticmethod
    def _active(search: Search, runs: Mapping[str, Any]) -> frozenset[Vertex]:
        return frozenset(v for v in search.guards.chart.vertices if v.definition.id in runs)

    def _advance(self, rehearsal: Rehearsal, guards: Guards, chain: Chain) -> bool:
        assert chain.origin is not None
        situation = Situation(guards, chain.origin.active)
        wishes = [*self.calm_of(rehearsal, guards), *self._open_gates(chain)]
        if not self._prepare(rehearsal, situation, chain.condition):
            return False
        step = self._unknowns.get("the next step", SECONDS)
        seconds, runs, now = step.value.number, rehearsal.runs(), rehearsal.harness.brain.now
        about = self._unknowns.among(chain.condition)
        timed = [
            v
            for v in situation.in_order
            if self._unknowns.by_key.get(f"elapsed of {v.definition.id}") in about
        ]
        clocks = [
            same(guards.elapsed(v), seconds + round(now - runs[v.definition.id].began, 9)) for v in timed
        ]
        facts = both(
            self._outcomes(rehearsal, situation, is_final=True), *clocks, at_most(DEFAULT_DT, seconds)
        )
        values = self.values_for(
            rehearsal, both(chain.condition, facts), [*wishes, same(seconds, DEFAULT_DT)]
        )
        if values is None:
            return False
        rehearsal.set(values)
        if chain.message is not None:
            rehearsal.send(chain.message)
        mark = len(rehearsal.harness.events)
        rehearsal.tick(_rounded_up(values[step]) if values[step] > DEFAULT_DT * 1.01 else DEFAULT_DT)
        rates = (rate_of(edge) for edge in chain.fired[:1] if chain.message is None)
        rehearsal.wait_for_polls(rates, lambda: have_fired(rehearsal, mark, chain.fired[:1]))
        self.mark = mark
        return True

    def _outcomes(self, rehearsal: Rehearsal, situation: Situation, *, is_final: bool) -> Truth:
        """Return which activities have ended, and how. Unless it `is_final`, others may yet."""
        guards, runs, facts = situation.guards, rehearsal.runs(), []
        for vertex in situation.in_order[1:]:
            outcome = runs[vertex.definition.id].outcome
            if vertex.definition.do is not None and outcome is not None:
                facts += [
                    guards.has_ended(vertex),
                    negated(guards.has_failed(vertex)) if outcome else guards.has_failed(vertex),
                ]
            elif vertex.definition.do is not None and is_final:
                facts.append(negated(guards.has_ended(vertex)))
        return both(*facts)

    def _prepare(self, rehearsal: Rehearsal, situation: Situation, condition: Truth) -> bool:
        """End the activities, and send the latched messages, that a condition needs."""
        guards = situation.guards
        formula = both(condition, self._outcomes(rehearsal, situation, is_final=False))
        working = [v for v in situation.in_order[1:] if v.definition.do is not None]
        latching = [e for v in situation.in_order for e in transitions_of(v) if e.definition.latch]
        flags = [
            *map(guards.has_ended, working),
            *map(guards.has_failed, working),
            *map(guards.is_latched, latching),
        ]
        solution = self._logic.solve(formula, map(negated, flags))
        if solution is None:
            return False
        for edge in (edge for edge in latching if solution.of(guards.is_latched(edge))):
            message = guards.messages_for(edge)[0]
            now = self._outcomes(rehearsal, situation, is_final=True)
            rehearsal.set(
                self.values_for(rehearsal, both(now, negated(situation.takes(edge, message)))) or {}
            )
            rehearsal.send(message)
            rehearsal.tick()
        for vertex in (vertex for vertex in working if solution.of(guards.has_ended(vertex))):
            self._end(rehearsal, vertex.definition.do, fails=solution.of(guards.has_failed(vertex)))
        return all(vertex.definition.id in rehearsal.runs() for vertex in situation.leaves)

    def _end(self, rehearsal: Rehearsal, activity: Any, *, fails: bool) -> None:
        if isinstance(activity, Machine) and activity.id in rehearsal.runs():
            self._lead_to_a_final_state(rehearsal, self._searches[activity.id].run(to_the_end=False))
        rehearsal.nudge(activity, lambda: activity.id not in rehearsal.runs(), lambda _: fails)

    def _lead_to_a_final_state(self, rehearsal: Rehearsal, search: Search) -> None:
        finals = (state for state in search.guards.chart.root.children if state.definition.final)
        way = next((way for state in finals for way in search.entries.get(state, ())), None)
        active, trail = self._active(search, rehearsal.runs()), []
        while way is not None and way.origin is not None:
            trail.append(way)
            way = None if way.origin.active == active else search.rests[way.origin][0]
        for chain in reversed(trail):
            is_there = chain.origin and chain.origin.active == self._active(search, rehearsal.runs())
            if not (is_there and self._advance(rehearsal, search.guards, chain)):
                return
