"""Finds the configurations that a machine is stable in between ticks, and some ticks that lead to each."""

import functools
import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Iterator

from ..model import Node, Raise
from ..model.chart import Vertex
from ..model.leaves import Outgoing
from ..rules.done import DONE_PREFIX
from ..rules.history import has_history, tracks_previous
from ..rules.transitions import most_firings
from .guards import Guards, transitions_in
from .index import everything_in
from .interpreter import Config, SymbolicTick
from .logic import UndecidedError
from .paths import Paths
from .situation import Situation
from .stepping import Option, Stepper

_TICKS_KEPT = 4
_TICKS_PER_TURN = 40
"""So many ticks from a configuration are followed before others get their turn."""


def raised_by_steps(guards: Guards) -> tuple[set[str], bool]:
    """Return the events that only plain steps raise, and whether any is raised in another way."""
    inside = list(everything_in(guards.chart.machine))
    owners = (each for each in inside if not isinstance(each, Node))
    lists = (getattr(each, word, ()) for each in owners for word in ("enter", "exit", "do"))
    plain = {id(each) for steps in lists if type(steps) is tuple for each in steps}
    raises = [node for node in inside if isinstance(node, Raise)]
    others = {node.name for node in raises if id(node) not in plain}
    finals = [s for s in guards.states if s.definition.final and s.definition.do is not None and s.depth > 1]
    done = {DONE_PREFIX + s.definition.name for s in guards.states if not any(map(s.contains, finals))}
    sent = {node.name for node in guards.index.definitions if isinstance(node, Outgoing)}
    return ({node.name for node in raises} | done) - others - sent, bool(others)


class Search:
    """Follows ticks of one message each. That a real brain can do what it finds is for a simulation to show.

    To prove that something cannot happen, it `allows_spent`: the messages of one tick, and the start and the
    first tick, share the count of `refire`. All else about them is as in so many ticks of no length.
    """

    def __init__(
        self,
        guards: Guards,
        paths: Paths | None = None,
        *,
        allows_spent: bool = False,
        is_conservative: bool = False,
    ) -> None:
        self.guards, self.paths = guards, paths or Paths(guards)
        self.stepper = Stepper(guards, is_conservative=is_conservative)
        self._allows_spent = allows_spent
        if allows_spent:
            self.stepper.spendable = self.paths.spendable()
        self.stable: dict[Config, list[SymbolicTick]] = {}
        self.stable_by_state: dict[Vertex, list[Config]] = defaultdict(list)
        self.entries: dict[Vertex, list[SymbolicTick]] = {}
        self.why_incomplete = ""
        self._own_events = set() if is_conservative else raised_by_steps(guards)[0]
        self._new_jobs: deque[Iterator[None]] = deque([self._follow(self.stepper.starts())])
        self._later_jobs: deque[Iterator[None]] = deque()

    def run(self, *, to_the_end: bool) -> "Search":
        """Go on until all is known or, unless `to_the_end`, until no new state can be entered."""
        self._work(lambda: self._take_turns(to_the_end=to_the_end))
        return self

    def _take_turns(self, *, to_the_end: bool) -> None:
        while self._new_jobs or self._later_jobs:
            if self._new_jobs:
                self._finish(self._new_jobs.popleft())
            elif not self.is_complete() and (to_the_end or self._may_enter_more()):
                job = self._later_jobs.popleft()
                if len(list(itertools.islice(job, _TICKS_PER_TURN))) == _TICKS_PER_TURN:
                    self._later_jobs.append(job)
            else:
                break

    def _work(self, work: Callable[[], None]) -> None:
        try:
            work()
        except UndecidedError as error:
            self.why_incomplete = str(error)
            self._new_jobs.clear()
            self._later_jobs.clear()
        if self.stepper.has_cut_a_loop:
            self.why_incomplete = "a loop of transitions can run for too many rounds to follow"

    @functools.cached_property
    def candidates(self) -> set[Vertex]:
        """No state but these can be entered: a transition with a possible guard leads to each."""
        return self.paths.from_the_start()

    @functools.cached_property
    def with_spent(self) -> "Search | None":
        """The search that allows for transitions that have used up their `refire`, if any can have."""
        search = Search(self.guards, self.paths, allows_spent=True)
        search._work(lambda: search._finish(search._new_jobs.popleft()))
        return search if search.stepper.spendable or search.why_incomplete else None

    def _may_enter_more(self) -> bool:
        return len(self.entries) <= len(self.guards.states) and not self.candidates <= self.entries.keys()

    def is_complete(self) -> bool:
        """With no regions and no memory, each leaf is one configuration."""
        states = self.guards.states
        return len(self.stable_by_state) > len(states) and not any(
            layer.definition.parallel or has_history(layer) or tracks_previous(layer)
            for layer in (self.guards.chart.root, *states)
        )

    def _finish(self, job: Iterator[None]) -> None:
        """There are only as many new states as states, so they use none of the budget for combinations."""
        budget = self.stepper.budget
        deque(job, maxlen=0)
        if not self._allows_spent:
            self.stepper.budget = budget

    def _ticks(self, config: Config) -> Iterator[SymbolicTick]:
        yield SymbolicTick(config, config)
        transitions = Situation(self.guards, *config).transitions
        for name in dict.fromkeys(name for each in transitions for name in self.guards.messages_for(each)):
            if name not in self._own_events:
                yield SymbolicTick(config, config, name)

    def _follow(self, beginnings: Iterator[SymbolicTick], focus: Vertex | None = None) -> Iterator[None]:
        """With a `focus`, only what soon finds new states is tried: other regions stay as they are."""

        def is_wanted(option: Option) -> bool:
            assert option.transition is not None
            return focus is None or (option.transition.source.contains(focus) and not option.is_rival)

        pending = deque([beginnings])
        while pending:
            for tick in pending[0]:
                self._note(tick)
                has_fired, stepper = tick.fired or tick.origin is None, self.stepper
                if tick.is_stable and has_fired and not self._must_go_on(tick):
                    # All else is found later from this configuration, with every value free again.
                    break
                # Guards that overlap can keep a tick going through known states for hundreds of transitions.
                is_known = focus is not None and tick.fired and tick.config in self.stable
                if not (tick.is_stable or is_known) and (has_fired or not tick.is_offered):
                    pending.append(stepper.successors(tick, bool if focus and tick.fired else is_wanted))
                yield
            pending.popleft()

    def _must_go_on(self, tick: SymbolicTick) -> bool:
        """Tell whether what else may fire in this tick could lead to something that a later tick cannot."""
        if not self._allows_spent:
            return _has_come_back(tick)
        return tick.origin is None and not self.paths.polled_at_once <= self.stepper.spendable

    def _note(self, tick: SymbolicTick) -> None:
        for vertex in tick.entered:
            ticks = self.entries.setdefault(vertex, [])
            alike = (other.origin == tick.origin and other.fired == tick.fired for other in ticks)
            if len(ticks) < _TICKS_KEPT and not any(alike):
                ticks.append(tick)
        if self._allows_spent and tick.is_stable and tick.origin is None:
            self.stepper.spendable |= self.paths.spent_since_the_start(tick.fired, tick.config.active)
        if not tick.is_stable or tick.origin == tick.config:
            return
        config = tick.config
        if config not in self.stable:
            leaves = Situation(self.guards, config.active).leaves
            new_leaves = [leaf for leaf in leaves if leaf not in self.stable_by_state]
            self._new_jobs += (self._follow(self._ticks(config), leaf) for leaf in new_leaves)
            self._later_jobs.append(self._follow(self._ticks(config)))
            for vertex in config.active:
                self.stable_by_state[vertex].append(config)
        ticks = self.stable.setdefault(config, [])
        if len(ticks) < _TICKS_KEPT:
            ticks.append(tick)


def _has_come_back(tick: SymbolicTick) -> bool:
    """A polled transition that has fired is not tried again in this tick, so a later one may fire."""
    limited = {each.original for each in tick.fired if most_firings(each) is not None}
    return any(each.original in limited for each in transitions_in(tick.config.active))
