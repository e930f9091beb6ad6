"""Finds witnesses: steps that take the real brain to where the solver says that it can go."""

import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..decisions.branches import gate
from ..model import Behavior, Claim, Machine, ReactiveSelector, Selector, State
from ..model.chart import ResolvedTransition, Vertex
from ..model.definition import term_of
from ..model.tree import ReactiveSequence
from ..model.tree import Sequence as InOrder
from ..rules.transitions import is_polled, rate_of
from ..runtime import Archetype
from ..scenarios.story import DEFAULT_DT
from .formulas import Real, Truth, at_most, both, negated, replaced, same
from .guards import Guards
from .index import AssetIndex
from .interpreter import Config, SymbolicTick
from .logic import UndecidedError
from .search import Search
from .simulation import Checkpoint, Simulation
from .situation import Situation
from .terms import Scope, Terms
from .unknowns import EACH, SECONDS, Plain, default_value
from .utility import UtilityModel

_MOST_TRIES = 4
_NOW = "now of "
"""The key of the brain's clock among the unknowns."""
_LATER = 1000


def have_fired(simulation: Simulation, mark: int, transitions: Sequence[ResolvedTransition]) -> bool:
    fired = {(event.node, event.detail) for event in simulation.since(mark, "transition")}
    return all((transition.source.definition.id, transition.key) in fired for transition in transitions)


def _rounded_up(seconds: float) -> float:
    """A tick of few digits reads well in a story, but must not fall short of a timer."""
    return math.ceil(round(seconds * 100_000, 3)) / 100_000


class Witnesses:
    def __init__(
        self,
        archetype: Archetype,
        index: AssetIndex,
        terms: Terms,
        searches: Mapping[str, Search],
        selectors: Mapping[str, UtilityModel],
    ) -> None:
        self._archetype, self._index, self._terms = archetype, index, terms
        self._unknowns, self._logic = terms.unknowns, terms.unknowns.logic
        self._searches, self._selectors = searches, selectors
        self._checkpoints: dict[Config, Checkpoint | None] = {}
        self._live: Simulation | None = None
        self.seen: set[str] = set()
        """The ids of the states and behaviors that the real brain has entered."""
        self.mark = 0
        """Where the events of the last tick that was replayed begin."""
        for term in index.terms:
            terms.value(term, Scope())
        known = [unknown for unknown in self._unknowns.by_key.values() if unknown.address]
        # With these left out, reading a member or calling the game's function would raise.
        self._baseline = {u: default_value(u) for u in known if u.doubt or len(u.address or ()) > 1}

    def at(self, search: Search, config: Config) -> Simulation | None:
        """Return a brain that is stable in a configuration."""
        path: list[Config] = []
        origin: Config | None = config
        while origin is not None and origin not in self._checkpoints:
            path.append(origin)
            origin = search.stable[origin][0].origin
        for each in reversed(path):
            self._checkpoints[each] = None
            for tick in search.stable[each]:
                # An activity that ends on a message is seen at once, so a brain may be there early.
                simulation = self.replay(search, tick) or self._live
                leaves = (vertex.definition for vertex in each.active if not vertex.children)
                if simulation and all(map(simulation.is_running, leaves)):
                    self.seen.update(vertex.definition.id for vertex in each.active)
                    self._checkpoints[each] = simulation.checkpoint
                    break
        if (checkpoint := self._checkpoints[config]) is None:
            return None
        live = self._live
        if live is None or live.given is not checkpoint.given or tuple(live.steps) != checkpoint.steps:
            live = self._live = Simulation(self._archetype, checkpoint)
        live.values = dict(checkpoint.values)
        return live

    def replay(self, search: Search, tick: SymbolicTick) -> Simulation | None:
        """Return a brain that has just been given a tick's values and message, whatever it did then."""
        try:
            if tick.origin is None:
                simulation = next(self.reach(search.guards.chart.machine, tick.condition, tick), None)
                self.mark = 0
            elif simulation := self.at(search, tick.origin):
                simulation = simulation if self._advance(simulation, search.guards, tick) else None
        except (UndecidedError, LookupError, ValueError):
            # The solver gave up, or the harness refuses a value or a step.
            return None
        if simulation is not None:
            self.seen.update(simulation.entered_since(self.mark))
        return simulation

    def reach(
        self, goal: Any, condition: Truth = True, tick: SymbolicTick | None = None
    ) -> Iterator[Simulation]:
        """Yield brains in which a node, state or behavior has just started, while a condition held."""
        holders = [goal, *self._index.ancestors(goal)]
        host = next((each for each in holders if isinstance(each, State)), None)
        inside = holders[: next((at for at, each in enumerate(holders) if each is host), None)]
        condition = both(condition, self._condition_to_reach(inside))
        for simulation in self._in_state(host, condition) if host else self._from_the_start(condition, tick):
            has_started = functools.partial(simulation.is_running, goal)
            if (
                not inside
                or simulation.finish_inside(inside[-1], has_started, lambda node: self._blocks(node, inside))
                or (isinstance(goal, Machine) and goal.states[0].id in simulation.entered_since(0))
            ):
                yield simulation

    def _from_the_start(self, condition: Truth, tick: SymbolicTick | None) -> Iterator[Simulation]:
        preferences = [*self._at_time(condition, 0), *(self._open_gates(tick) if tick else ())]
        values = self.values_for(None, condition, preferences)
        if values is not None:
            self._live = Simulation.beginning_with(self._archetype, self._baseline | dict(values))
            yield self._live

    def _at_time(self, condition: Truth, now: Real) -> list[Truth]:
        """No step sets the clock. Prefer values that also do later, which leaves activities time to end."""
        clocks = [each.value.number for each in self._unknowns.among(condition) if each.key == _NOW]
        return [p for c in clocks for p in (same(c, now), replaced(condition, c, c + _LATER))]

    def _in_state(self, state: State, condition: Truth) -> Iterator[Simulation]:
        machine = next(each for each in self._index.ancestors(state) if isinstance(each, Machine))
        search = self._searches[machine.id].run(to_the_end=False)
        vertex = next(each for each in search.guards.states if each.definition is state)
        ticks = (tick for config in search.stable_by_state.get(vertex, ()) for tick in search.stable[config])
        for tick in [tick for tick in ticks if vertex in tick.entered][:_MOST_TRIES]:
            if (simulation := self.replay(search, tick.given(condition))) and simulation.is_running(state):
                yield simulation

    def _condition_to_reach(self, holders: Sequence[Any]) -> Truth:
        """Return what must hold for the outermost of these nodes to get to the innermost."""
        parts = []
        for inner, outer in itertools.pairwise(holders):
            if isinstance(inner, Behavior):
                values = self._selectors[outer.id].winning_values(inner)
                parts.append(values is not None and self._pinned(values, inner))
            elif isinstance(outer, Claim):
                scope = Scope(target=self._index.for_each_owner(outer))
                capacity = self._terms.value(term_of(outer.capacity), scope)
                parts += [capacity.is_number, at_most(1, capacity.number)]
            elif isinstance(outer, InOrder | ReactiveSequence | Selector | ReactiveSelector):
                earlier = list(outer.do)[: next(at for at, child in enumerate(outer.do) if child is inner)]
                gates = [self._gate(child) for child in earlier if gate(child)]
                parts += map(negated, gates) if isinstance(outer, Selector | ReactiveSelector) else gates
        return both(*parts)

    def _pinned(self, values: Plain, behavior: Behavior) -> Truth:
        """A rival over the same list has the same targets, whose members must suit this behavior."""
        own = {u.address: u for u in values if u.key.endswith(f" for {behavior.id}")}
        settable = (u for u in values if u.address and (EACH not in u.address or own.get(u.address, u) is u))
        return both(*(self._unknowns.is_(u, values[u]) for u in settable))

    def _gate(self, node: Any) -> Truth:
        term = gate(node)
        return term is None or self._terms.value(term, Scope(target=self._index.for_each_owner(node))).holds

    def _open_gates(self, tick: SymbolicTick) -> list[Truth]:
        entered = sorted(tick.entered, key=lambda vertex: vertex.first)
        return [self._gate(getattr(vertex.definition, "do", None)) for vertex in entered]

    def _blocks(self, node: Any, holders: Sequence[Any]) -> bool:
        """Tell whether a node lies in an earlier branch of a selector around the goal, and so should fail."""
        original = self._index.blueprint.by_id.get(node.id)
        shared = next((e for e in self._index.ancestors(original) if any(e is h for h in holders)), None)
        return isinstance(shared, Selector | ReactiveSelector)

    def values_for(
        self, simulation: Simulation | None, formula: Truth, preferences: Sequence[Truth] = ()
    ) -> Plain | None:
        """Solve a formula, changing as few values as it allows."""
        about = both(formula, *(each for each in preferences if each is not False))
        current = simulation.current if simulation else default_value
        kept = [self._unknowns.is_(u, current(u)) for u in self._unknowns.among(about)]
        solution = self._logic.solve(formula, [*preferences, *kept])
        if solution is None:
            return None
        values = self._unknowns.read(solution, about)
        # Only the asset's own `set` can take an entry out of its range.
        is_refused = any(
            u.address and u.declared._objection(v) and v != current(u) for u, v in values.items()
        )
        return None if is_refused else values

    def others_unchanged(self, simulation: Simulation, but: Guards | None = None) -> list[Truth]:
        """Return preferences that the other machines that are running stay as they are."""
        runs, preferences = simulation.runs(), []
        for search in self._searches.values():
            if search.guards is not but and search.guards.chart.machine.id in runs:
                situation = Situation(search.guards, self._active(search, runs))
                preferences += [negated(situation.holds(t)) for t in situation.transitions if is_polled(t)]
        return preferences

    @staticmethod
    def _active(search: Search, runs: Mapping[str, Any]) -> frozenset[Vertex]:
        return frozenset(v for v in search.guards.chart.vertices if v.definition.id in runs)

    def _advance(self, simulation: Simulation, guards: Guards, tick: SymbolicTick) -> bool:
        assert tick.origin is not None
        situation = Situation(guards, *tick.origin)
        preferences = [*self.others_unchanged(simulation, guards), *self._open_gates(tick)]
        if not self._prepare(simulation, situation, tick.condition):
            return False
        step = self._unknowns.get("the next step", SECONDS)
        seconds, runs, now = step.value.number, simulation.runs(), simulation.harness.brain.now
        about = {unknown.key for unknown in self._unknowns.among(tick.condition)}
        timed = [v for v in situation.in_order if f"elapsed of {v.definition.id}" in about]
        clocks = [
            same(guards.elapsed(v), seconds + round(now - runs[v.definition.id].began, 9)) for v in timed
        ]
        outcomes = self._outcomes(simulation, situation, is_final=True)
        formula = both(tick.condition, both(outcomes, *clocks, at_most(DEFAULT_DT, seconds)))
        preferences[:0] = self._at_time(tick.condition, seconds + round(now, 9))
        values = self.values_for(simulation, formula, [*preferences, same(seconds, DEFAULT_DT)])
        if values is None:
            return False
        simulation.set(values)
        if tick.message is not None:
            simulation.send(tick.message)
        mark = len(simulation.harness.events)
        simulation.tick(_rounded_up(values[step]) if values[step] > DEFAULT_DT * 1.01 else DEFAULT_DT)
        rates = (rate_of(transition) for transition in tick.fired[:1] if tick.message is None)
        simulation.wait_for_polls(rates, lambda: have_fired(simulation, mark, tick.fired[:1]))
        self.mark = mark
        return True

    def _outcomes(self, simulation: Simulation, situation: Situation, *, is_final: bool) -> Truth:
        """Return which activities have ended, and how. Unless it `is_final`, others may yet."""
        runs, facts = simulation.runs(), []
        for vertex in situation.in_order[1:]:
            outcome = runs[vertex.definition.id].outcome
            is_done, has_succeeded = situation.own_outcome(vertex)
            if outcome is not None:
                facts += [is_done, has_succeeded if outcome else negated(has_succeeded)]
            elif is_final:
                facts.append(negated(is_done))
        return both(*facts)

    def _prepare(self, simulation: Simulation, situation: Situation, condition: Truth) -> bool:
        """End the activities, and send the latched messages, that a condition needs."""
        guards = situation.guards
        formula = both(condition, self._outcomes(simulation, situation, is_final=False))
        working = [v for v in situation.in_order[1:] if v.definition.do is not None]
        latching = [each for each in situation.transitions if each.definition.latch]
        endings = [*map(guards.has_ended, working), *map(guards.has_failed, working)]
        solution = self._logic.solve(formula, map(negated, [*endings, *map(guards.is_latched, latching)]))
        if solution is None:
            return False
        for transition in (each for each in latching if solution.of(guards.is_latched(each))):
            message = guards.messages_for(transition)[0]
            now = self._outcomes(simulation, situation, is_final=True)
            is_not_taken = both(now, negated(situation.takes(transition, message)))
            simulation.set(self.values_for(simulation, is_not_taken) or {})
            simulation.send(message)
            simulation.tick()
        for vertex in (vertex for vertex in working if solution.of(guards.has_ended(vertex))):
            self._end(simulation, vertex.definition.do, fails=solution.of(guards.has_failed(vertex)))
        return all(simulation.is_running(vertex.definition) for vertex in situation.leaves)

    def _end(self, simulation: Simulation, activity: Any, *, fails: bool) -> None:
        if isinstance(activity, Machine) and simulation.is_running(activity):
            self._lead_to_a_final_state(simulation, self._searches[activity.id].run(to_the_end=False))
        simulation.finish_inside(activity, lambda: not simulation.is_running(activity), lambda _: fails)

    def _lead_to_a_final_state(self, simulation: Simulation, search: Search) -> None:
        finals = (state for state in search.guards.chart.root.children if state.definition.final)
        tick = next((tick for state in finals for tick in search.entries.get(state, ())), None)
        active, path = self._active(search, simulation.runs()), []
        while tick is not None and tick.origin is not None:
            path.append(tick)
            tick = None if tick.origin.active == active else search.stable[tick.origin][0]
        for tick in reversed(path):
            is_there = tick.origin and tick.origin.active == self._active(search, simulation.runs())
            if not (is_there and self._advance(simulation, search.guards, tick)):
                return
