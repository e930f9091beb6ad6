"""Runs the operations of a step for all values at once. Each branch gives a symbolic tick of its own."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..model import Raise, Set
from ..model.calls import Call
from ..model.chart import ResolvedTransition, Vertex
from ..model.declarations import Variable
from ..model.definition import term_of
from ..rules import steps
from ..rules.done import done_events, is_in_final_state
from ..rules.history import Remembered, previous_after_entering
from ..rules.transitions import Enabled, domain_of, transitions_of, without_conflicts
from .formulas import Truth, both, negated
from .guards import Guards
from .index import everything_in
from .leeway import as_stored
from .logic import UndecidedError
from .situation import Situation
from .terms import TOKENS
from .unknowns import Leeway
from .values import Value, of_number

MOST_QUESTIONS, QUESTIONS_PER_STATE = 12_000, 60


class Config(NamedTuple):
    """A configuration: the active states, and what layers remember."""

    active: frozenset[Vertex]
    memory: Remembered = Remembered()


@dataclass(frozen=True, eq=False)
class SymbolicTick:
    """A tick so far, for the values that meet `condition`. With no `origin`, the machine is starting."""

    origin: Config | None
    config: Config
    message: str | None = None
    condition: Truth = True
    fired: tuple[ResolvedTransition, ...] = ()
    entered: frozenset[Vertex] = frozenset()
    written: Mapping[str, Value] = field(default_factory=dict)
    raised: tuple[str, ...] = ()
    taken: str | None = None
    """The message that the latest transitions fired on."""
    is_offered: bool = False
    is_settling: bool = False
    is_stable: bool = False

    def given(self, condition: Truth) -> "SymbolicTick":
        return self if condition is True else replace(self, condition=both(self.condition, condition))

    def remembering(self, kind: str, layer: Vertex, value: tuple[Any, ...]) -> "SymbolicTick":
        """`kind` is a field of `Remembered`. An empty value forgets."""
        active, memory = self.config
        pairs: Any = frozenset(p for p in (dict(getattr(memory, kind)) | {layer: value}).items() if p[1])
        return replace(self, config=Config(active, memory._replace(**{kind: pairs})))


class Interpreter:
    """One that `is_conservative` also allows for a game whose actions change any value, at any step."""

    def __init__(self, guards: Guards, *, is_conservative: bool = False) -> None:
        self.guards = guards
        self.budget = MOST_QUESTIONS + QUESTIONS_PER_STATE * len(guards.states)
        """How many more questions it may ask."""
        self.is_conservative = is_conservative

    def situation(self, tick: SymbolicTick) -> Situation:
        return Situation(self.guards, *tick.config, tick.entered, tick.written)

    def starts(self) -> Iterator[SymbolicTick]:
        root = self.guards.chart.root
        tick = SymbolicTick(None, Config(frozenset([root])), entered=frozenset([root]), is_settling=True)
        yield from self._run(tick, steps.entries(steps.Entrance(root)))

    def may_hold(self, condition: Truth, cost: int = 1) -> bool:
        self.budget -= cost
        if self.budget < 0:
            raise UndecidedError("the machine has too many combinations of states to try them all")
        return self.guards.logic.may_hold(condition)

    def fire(self, tick: SymbolicTick, transitions: Iterable[ResolvedTransition]) -> Iterator[SymbolicTick]:
        active, memory = tick.config
        enabled = without_conflicts(Enabled(each, domain_of(each, memory)) for each in transitions)
        tick = replace(tick, fired=(*tick.fired, *(each for each, _ in enabled)), is_settling=True)
        return map(_without_dead_history, self._run(tick, steps.step(active, enabled).operations))

    def _run(self, tick: SymbolicTick, operations: Iterable[steps.Operation]) -> list[SymbolicTick]:
        ticks = [tick]
        for operation in operations:
            ticks = [after for before in ticks for after in self._apply(before, operation)]
        return ticks

    def _apply(self, tick: SymbolicTick, operation: steps.Operation) -> Iterator[SymbolicTick]:
        match operation:
            case steps.Cause():
                yield tick
            case steps.Remember(layer, leaves, forgets_when_done):
                for case, ended in self._by_ended_finals(tick, leaves if forgets_when_done else ()):
                    yield case.remembering("leaves", layer, () if is_in_final_state(layer, ended) else leaves)
            case steps.ForgetPrevious(layer):
                yield tick.remembering("children", layer, ())
            case steps.Exit(state):
                tick = self._do(self._stop_activity(tick, state), state.definition.exit, state)
                yield replace(tick, config=tick.config._replace(active=tick.config.active - {state}))
            case steps.Do(owner, scope):
                yield self._do(tick, owner.definition.do, scope)
            case steps.Enter():
                yield from self._enter(tick, operation)
            case steps.Initial(choices):
                for entrance in choices:
                    guard = entrance.choice.definition.when if entrance.choice else None
                    holds = self.situation(tick).truth_of(guard, entrance.layer)
                    if self.may_hold(both(tick.condition, holds)):
                        yield from self._run(tick.given(holds), steps.entries(entrance))
                    tick = tick.given(negated(holds))
            case steps.Resume():
                yield from self._run(tick, steps.entries(steps.resume(operation, tick.config.memory)))

    def _enter(self, tick: SymbolicTick, operation: steps.Enter) -> Iterator[SymbolicTick]:
        state, (active, memory) = operation.state, tick.config
        tick = replace(tick, config=Config(active | {state}, memory), entered=tick.entered | {state})
        if operation.is_noted and state.parent:
            previous = previous_after_entering(state, *dict(memory.children).get(state.parent, (None, None)))
            # What no transition will read would only multiply the configurations.
            is_read = any(each.returns for each in transitions_of(state))
            tick = tick.remembering("children", state.parent, (previous if is_read else None, state))
        tick = self._do(tick, state.definition.enter, state)
        if not operation.is_done or self.is_conservative:
            yield tick
            return
        for case, ended in self._by_ended_finals(tick, self.situation(tick).leaves):
            yield replace(case, raised=(*case.raised, *done_events(state, ended)))

    def _by_ended_finals(
        self, tick: SymbolicTick, leaves: Iterable[Vertex]
    ) -> list[tuple[SymbolicTick, set[Vertex]]]:
        """Split a tick by which final states are done, since one with a `do` may still be running."""
        cases = [(tick, set[Vertex]())]
        for final in (leaf for leaf in leaves if leaf.definition.final):
            is_done = self.situation(tick).own_outcome(final).is_done
            cases = [
                (case.given(holds), ended | more)
                for case, ended in cases
                for holds, more in ((is_done, {final}), (negated(is_done), set[Vertex]()))
                if holds is True or (holds is not False and self.may_hold(both(case.condition, holds)))
            ]
        return cases

    def _stop_activity(self, tick: SymbolicTick, state: Vertex) -> SymbolicTick:
        """Its tokens are given up, and the states inside it run their `exit`."""
        for node in () if state in tick.entered else self.guards.undone_with(state):
            if isinstance(node, Set):
                tick = self._set(tick, node, state, is_sure=False)
            else:
                tick = replace(tick, written={**tick.written, TOKENS: of_number(len(tick.fired))})
        return tick

    def _do(self, tick: SymbolicTick, nodes: Any, vertex: Vertex) -> SymbolicTick:
        for step in nodes:
            inside = list(everything_in(step))
            if self.is_conservative and any(isinstance(node, Call) for node in inside):
                tick = replace(tick, condition=True, written={})
            elif isinstance(step, Raise) and not self.is_conservative:
                tick = replace(tick, raised=(*tick.raised, step.name))
            for node in inside:
                if isinstance(node, Set):
                    tick = self._set(tick, node, vertex, is_sure=node is step)
        return tick

    def _set(self, tick: SymbolicTick, node: Set, vertex: Vertex, *, is_sure: bool) -> SymbolicTick:
        """An entry is unknown once it is not sure that it is written, as after a value that may raise."""
        terms, entries = self.guards.terms, self.guards.index.blueprint.blackboard
        for key, value in node.values.items():
            new = terms.value(term_of(value), self.situation(tick).scope(vertex, tick.taken))
            new = as_stored(new, entries.get(key))
            is_sure = is_sure and not self.guards.logic.may_hold(new.raises)
            if not is_sure:
                name = f"{key} after {node.id} {len(tick.fired)}"
                new = terms.unknowns.get(name, Variable(), leeway=Leeway.NAN).value
            tick = replace(tick, written={**tick.written, key: replace(new, raises=False)})
        return tick


def _without_dead_history(tick: SymbolicTick) -> SymbolicTick:
    """Only a named history reads what an active layer remembers before its exit overwrites that."""
    for layer, _ in tick.config.memory.leaves:
        if layer in tick.config.active and not layer.definition.histories:
            tick = tick.remembering("leaves", layer, ())
    return tick
