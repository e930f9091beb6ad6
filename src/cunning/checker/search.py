"""Finds the configurations that a machine can come to rest in, and a way to each."""

import functools
import itertools
from collections import defaultdict, deque
from collections.abc import Iterator

from ..model import Node, Raise
from ..model.chart import Vertex
from ..rules.transitions import transitions_of
from .firing import Chain, Config
from .guards import Guards, states_in, with_ancestors
from .logic import UndecidedError
from .situation import Situation
from .stepping import Option, Stepper
from .survey import everything_in

_WAYS_KEPT = 4
_ONE_TURN = 40
"""So many chains from a configuration are followed before others get their turn."""


def effort_for(guards: Guards) -> int:
    """Return how many questions one search may ask."""
    return 12_000 + 60 * len(guards.states)


def raised_by_steps(guards: Guards) -> tuple[set[str], bool]:
    """Return the events that only plain steps raise, and whether any is raised in another way."""
    machine = guards.chart.machine
    inside = list(everything_in(machine))
    lists = (
        getattr(each, word, ())
        for each in inside
        if not isinstance(each, Node)
        for word in ("enter", "exit", "do")
    )
    plain = {id(step) for steps in lists if type(steps) is tuple for step in steps}
    raises = [node for node in inside if isinstance(node, Raise)]
    others = {node.name for node in raises if id(node) not in plain}
    finals = [s for s in guards.states if s.definition.final and s.definition.do is not None and s.depth > 1]
    done = {f"done.state.{s.definition.name}" for s in guards.states if not any(map(s.contains, finals))}
    return ({node.name for node in raises} | done) - others, bool(others)


class Search:
    """Whatever the real brain can do is among what this finds. The reverse is for a rehearsal to show."""

    def __init__(self, guards: Guards, *, is_wary: bool = False) -> None:
        self.guards = guards
        self.stepper = Stepper(guards, effort_for(guards), is_wary=is_wary)
        self.rests: dict[Config, list[Chain]] = {}
        self.rests_by_state: dict[Vertex, list[Config]] = defaultdict(list)
        self.entries: dict[Vertex, list[Chain]] = {}
        self.why_incomplete = ""
        self._own_events = set() if is_wary else raised_by_steps(guards)[0]
        self._novel: deque[Iterator[None]] = deque([self._follow(self._starts())])
        self._later: deque[Iterator[None]] = deque()

    def run(self, *, to_the_end: bool) -> "Search":
        """Go on until all is known or, unless `to_the_end`, until no new state can be entered."""
        try:
            while self._novel or self._later:
                if self._novel:
                    self._finish(self._novel.popleft())
                elif not self._has_them_all() and (to_the_end or self._may_enter_more()):
                    job = self._later.popleft()
                    if len(list(itertools.islice(job, _ONE_TURN))) == _ONE_TURN:
                        self._later.append(job)
                else:
                    break
        except UndecidedError as error:
            self.why_incomplete = str(error)
            self._novel.clear()
            self._later.clear()
        if self.stepper.has_cut_a_loop:
            self.why_incomplete = "a loop of transitions can run for too many rounds to follow"
        return self

    @functools.cached_property
    def candidates(self) -> set[Vertex]:
        """No state but these can be entered."""
        return _roughly_reachable(self.guards)

    def _may_enter_more(self) -> bool:
        return len(self.entries) <= len(self.guards.states) and not self.candidates <= self.entries.keys()

    def _has_them_all(self) -> bool:
        """With no regions and no memory, each leaf is one configuration."""
        if len(self.rests_by_state) <= len(self.guards.states) or self.guards.layers_that_return:
            return False
        layers = (vertex.definition for vertex in (self.guards.chart.root, *self.guards.states))
        return not any(layer.parallel or layer.history or layer.histories for layer in layers)

    def _finish(self, job: Iterator[None]) -> None:
        """There are only as many new states as states, so they use up none of the effort for combinations."""
        effort = self.stepper.effort
        deque(job, maxlen=0)
        if not self.stepper.is_wary:
            self.stepper.effort = effort

    def _starts(self) -> Iterator[Chain]:
        yield from self.stepper.starts()

    def _ticks(self, config: Config) -> Iterator[Chain]:
        guards = self.guards
        yield Chain(config, config)
        states = Situation(guards, config.active).in_order
        for name in dict.fromkeys(
            n for state in states for e in transitions_of(state) for n in guards.messages_for(e)
        ):
            if name not in self._own_events:
                yield Chain(config, config, name)

    def _follow(self, beginnings: Iterator[Chain], focus: Vertex | None = None) -> Iterator[None]:
        """With a `focus`, only what soon finds new states is tried: other regions stay as they are."""

        def is_wanted(option: Option) -> bool:
            assert option.edge is not None
            return focus is None or (option.edge.source.contains(focus) and not option.is_rival)

        pending = deque([beginnings])
        while pending:
            for chain in pending[0]:
                self._note(chain)
                has_moved = chain.fired or chain.origin is None
                if chain.is_at_rest and has_moved and not (self.stepper.is_wary or _has_come_back(chain)):
                    # From where it can rest, all else is found later, with every value free again.
                    break
                # Guards that overlap can keep a tick going through known states for hundreds of transitions.
                is_known = focus is not None and chain.fired and chain.config in self.rests
                if not (chain.is_at_rest or is_known) and (has_moved or not chain.is_offered):
                    pending.append(
                        self.stepper.successors(chain, is_wanted if not focus or not chain.fired else bool)
                    )
                yield
            pending.popleft()

    def _note(self, chain: Chain) -> None:
        for vertex in chain.entered:
            ways = self.entries.setdefault(vertex, [])
            if len(ways) < _WAYS_KEPT and not any(
                way.origin == chain.origin and way.fired == chain.fired for way in ways
            ):
                ways.append(chain)
        if not chain.is_at_rest or chain.origin == chain.config:
            return
        config = chain.config
        if config not in self.rests:
            leaves = Situation(self.guards, config.active).leaves
            novel = [leaf for leaf in leaves if leaf not in self.rests_by_state]
            self._novel += (self._follow(self._ticks(config), leaf) for leaf in novel)
            self._later.append(self._follow(self._ticks(config)))
            for vertex in config.active:
                self.rests_by_state[vertex].append(config)
        ways = self.rests.setdefault(config, [])
        if len(ways) < _WAYS_KEPT:
            ways.append(chain)


def _has_come_back(chain: Chain) -> bool:
    """A polled transition that has fired is not tried again, which gives those behind it their chance."""
    spent = {edge.original for edge in chain.fired if not edge.definition.on}
    return any(edge.original in spent for state in chain.config.active for edge in transitions_of(state))


def _roughly_reachable(guards: Guards) -> set[Vertex]:
    """Return the states that some transition with a possible guard leads to, whatever the priorities."""
    found: set[Vertex] = set()
    opened: set[Vertex] = set()
    pending: list[tuple[Vertex, bool]] = [(guards.chart.root, True)]

    def aim_at(targets: tuple[Vertex, ...]) -> None:
        for target in targets:
            if target.is_history and target.parent is not None:
                aim_at(target.default)
                pending.append((target.parent, not target.default))
            else:
                pending.append((target, True))

    while pending:
        vertex, by_default = pending.pop()
        layer, parent = vertex.definition, vertex.parent
        if vertex not in found:
            found.add(vertex)
            if parent is not None:
                around = parent.definition
                resumes = around.history or around.histories or parent in guards.layers_that_return
                pending += [(parent, parent in guards.layers_that_return), (vertex, bool(resumes))]
            pending += [(region, True) for region in vertex.children if layer.parallel]
            leaves = [each for each in states_in(vertex) if not each.children]
            for edge in transitions_of(vertex):
                situations = (Situation(guards, with_ancestors(leaf)) for leaf in leaves)
                names = guards.occasions_for(edge)
                if any(
                    guards.logic.may_hold(each.holds(edge, name)) for each in situations for name in names
                ):
                    aim_at(edge.targets)
        if by_default and vertex not in opened:
            opened.add(vertex)
            for route in vertex.initial:
                aim_at(route.targets)
            if not vertex.initial or vertex.initial[-1].definition.when is not None:
                aim_at(tuple(vertex.children[:1]))
    return found
