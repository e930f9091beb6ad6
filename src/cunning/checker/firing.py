"""Exits, steps and entries, for all values at once. Each way that a tick can go is a chain."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..model import Raise, Set
from ..model.calls import Call
from ..model.chart import ResolvedTransition, Vertex
from ..model.declarations import Variable
from ..model.definition import term_of
from ..rules.history import child_toward
from ..rules.transitions import domain_of, transitions_of
from .formulas import Truth, both, negated
from .guards import Guards
from .logic import UndecidedError
from .situation import Situation
from .survey import everything_in
from .values import Value


class Config(NamedTuple):
    """The active states, and what layers remember: by (layer, is it history) the leaves, or two siblings."""

    active: frozenset[Vertex] = frozenset()
    memory: frozenset[tuple[tuple[Vertex, bool], tuple[Any, ...]]] = frozenset()


@dataclass(frozen=True, eq=False)
class Chain:
    """A tick so far. It begins at rest in `origin` or, with none, as the machine starts."""

    origin: Config | None
    config: Config
    message: str | None = None
    condition: Truth = True
    fired: tuple[ResolvedTransition, ...] = ()
    entered: frozenset[Vertex] = frozenset()
    written: Mapping[str, Value] = field(default_factory=dict)
    raised: tuple[str, ...] = ()
    is_offered: bool = False
    is_settling: bool = False
    is_at_rest: bool = False

    def given(self, condition: Truth) -> "Chain":
        return self if condition is True else replace(self, condition=both(self.condition, condition))

    def remembering(self, key: tuple[Vertex, bool], value: tuple[Any, ...]) -> "Chain":
        memory = frozenset(pair for pair in (dict(self.config.memory) | {key: value}).items() if pair[1])
        return replace(self, config=Config(self.config.active, memory))

    def recall(self, layer: Vertex, *, is_history: bool) -> tuple[Any, ...]:
        return dict(self.config.memory).get((layer, is_history), ())


class Firer:
    """One that `is_wary` also allows for a game whose actions change any value, at any step."""

    def __init__(self, guards: Guards, effort: int, *, is_wary: bool = False) -> None:
        self.guards = guards
        self.effort = effort
        self.is_wary = is_wary

    def situation(self, chain: Chain) -> Situation:
        return Situation(self.guards, chain.config.active, chain.entered, chain.written)

    def starts(self) -> Iterator[Chain]:
        root = self.guards.chart.root
        chain = Chain(None, Config(frozenset([root])), entered=frozenset([root]), is_settling=True)
        return self._enter_children(chain, root, ())

    def may_hold(self, condition: Truth, cost: int = 1) -> bool:
        self.effort -= cost
        if self.effort < 0:
            raise UndecidedError("the machine has too many combinations of states to try them all")
        return self.guards.logic.may_hold(condition)

    def fire(self, chain: Chain, edges: Sequence[ResolvedTransition]) -> Iterator[Chain]:
        moves = _without_conflicts([(edge, self._domain(chain, edge)) for edge in edges])
        chain = replace(chain, fired=(*chain.fired, *(edge for edge, _ in moves)), is_settling=True)
        leaving = sorted(((e, domain) for e, domain in moves if domain), key=lambda move: move[1].first)
        for _, domain in reversed(leaving):
            chain = self._exit_children(chain, domain)
        for edge, _ in moves:
            chain = self._run(chain, edge.definition.do, edge.source)
        chains = [chain]
        for edge, domain in leaving:
            chains = [after for before in chains for after in self._enter_targets(before, edge, domain)]
        return iter(chains)

    def _domain(self, chain: Chain, edge: ResolvedTransition) -> Vertex | None:
        if not any(target.is_history for target in edge.targets):
            return domain_of(edge)
        _, targets = self._resolve(chain, edge.targets)
        return domain_of(replace(edge, targets=tuple(targets)))

    def _exit_children(self, chain: Chain, domain: Vertex) -> Chain:
        situation = self.situation(chain)
        leaving = [each for each in situation.in_order if each is not domain and domain.contains(each)]
        for vertex in reversed(leaving):
            state = vertex.definition
            if state.history or state.histories:
                is_over = not state.histories and _is_in_final_state(vertex, situation.active)
                leaves = () if is_over else tuple(filter(vertex.contains, situation.leaves))
                chain = chain.remembering((vertex, True), leaves)
            elif vertex.children:
                chain = chain.remembering((vertex, False), ())
            chain = self._run(chain, state.exit, vertex)
            chain = replace(chain, config=chain.config._replace(active=chain.config.active - {vertex}))
        return chain

    def _enter_targets(self, chain: Chain, edge: ResolvedTransition, domain: Vertex) -> Iterator[Chain]:
        if edge.returns:
            targets = [each for each in chain.recall(domain, is_history=False)[:1] if each]
        else:
            chain, targets = self._resolve(chain, edge.targets)
        return self._enter_children(chain, domain, targets, resumes=False)

    def _resolve(self, chain: Chain, targets: Iterable[Vertex]) -> tuple[Chain, list[Vertex]]:
        resolved: list[Vertex] = []
        for target in targets:
            if not target.is_history or target.parent is None:
                resolved.append(target)
            elif states := _remembered(chain, target.parent, target.definition.type):
                resolved += states
            else:
                chain = self._run(chain, target.definition.do, target.parent)
                chain, defaults = self._resolve(chain, target.default)
                resolved += defaults or [target]
        return chain, resolved

    def _enter_children(
        self, chain: Chain, layer: Vertex, targets: Sequence[Vertex], *, resumes: bool = True
    ) -> Iterator[Chain]:
        state = layer.definition
        targets = [t for t in targets if t is not layer and not (t.is_history and t.parent is layer)]
        if resumes and state.history:
            targets = targets or _remembered(chain, layer, state.history)
            chain = chain if state.histories else chain.remembering((layer, True), ())
        if targets or state.parallel or not layer.children:
            yield from self._descend(chain, layer, targets)
            return
        for route in layer.initial:
            holds = self.situation(chain).truth_of(route.definition.when, layer)
            if holds is True or self.may_hold(both(chain.condition, holds)):
                chosen, targets = self._resolve(
                    self._run(chain.given(holds), route.definition.do, layer), route.targets
                )
                yield from self._descend(chosen, layer, targets)
            chain = chain.given(negated(holds))
        if not layer.initial or self.may_hold(chain.condition):
            yield from self._descend(chain, layer, layer.children[:1])

    def _descend(self, chain: Chain, layer: Vertex, targets: Sequence[Vertex]) -> Iterator[Chain]:
        children = layer.children
        if children and not layer.definition.parallel:
            child = child_toward(layer, targets[0])
            children = [children[0] if child.is_history else child]
        chains = [chain]
        for child in children:
            inside = list(filter(child.contains, targets))
            chains = [
                end
                for each in chains
                for end in self._enter_children(self._enter(each, child), child, inside)
            ]
        return iter(chains)

    def _enter(self, chain: Chain, vertex: Vertex) -> Chain:
        layer, state = vertex.parent, vertex.definition
        assert layer is not None
        config = chain.config._replace(active=chain.config.active | {vertex})
        chain = replace(chain, config=config, entered=chain.entered | {vertex})
        if layer in self.guards.layers_that_return:
            before, current = chain.recall(layer, is_history=False) or (None, None)
            can_return = any(edge.returns for edge in transitions_of(vertex))
            before = (before if current is vertex else current) if can_return else None
            chain = chain.remembering((layer, False), (before, vertex))
        chain = self._run(chain, state.enter, vertex)
        if state.final and state.do is None and layer.parent is not None and not self.is_wary:
            done = [layer]
            for around in layer.ancestors():
                if not (
                    around.parent and around.definition.parallel and _is_in_final_state(around, config.active)
                ):
                    break
                done.append(around)
            chain = replace(chain, raised=(*chain.raised, *(f"done.state.{v.definition.name}" for v in done)))
        return chain

    def _run(self, chain: Chain, steps: Any, vertex: Vertex) -> Chain:
        terms = self.guards.terms
        for step in steps:
            inside = list(everything_in(step))
            if self.is_wary and any(isinstance(node, Call) for node in inside):
                chain = replace(chain, condition=True, written={})
            elif isinstance(step, Raise) and not self.is_wary:
                chain = replace(chain, raised=(*chain.raised, step.name))
            for node in inside:
                for key, value in node.values.items() if isinstance(node, Set) else ():
                    scene = self.situation(chain).scene(vertex, chain.message)
                    new = terms.value(term_of(value), scene)
                    if node is not step or new.raises is not False:
                        label = f"{key} after {node.id} {len(chain.fired)}"
                        new = terms.unknowns.get(label, Variable()).value
                    chain = replace(chain, written={**chain.written, key: new})
        return chain


def _remembered(chain: Chain, layer: Vertex, kind: str) -> list[Vertex]:
    leaves = chain.recall(layer, is_history=True)
    return list(dict.fromkeys(leaf if kind == "deep" else child_toward(layer, leaf) for leaf in leaves))


def _is_in_final_state(layer: Vertex, active: frozenset[Vertex]) -> bool:
    if layer.definition.parallel:
        return all(_is_in_final_state(region, active) for region in layer.children)
    return any(child in active and child.definition.final for child in layer.children)


def _without_conflicts(
    moves: list[tuple[ResolvedTransition, Vertex | None]],
) -> list[tuple[ResolvedTransition, Vertex | None]]:
    """Of two transitions that would exit the same state, keep the inner one, or else the earlier."""
    kept: list[tuple[ResolvedTransition, Vertex | None]] = []
    for edge, domain in moves:
        if any(other.original is edge.original for other, _ in kept):
            continue
        clashes = [
            e for e, other in kept if domain and other and (domain.contains(other) or other.contains(domain))
        ]
        if all(other.source is not edge.source and other.source.contains(edge.source) for other in clashes):
            kept = [*(move for move in kept if move[0] not in clashes), (edge, domain)]
    return kept
