"""Finds the configurations that a machine is stable in between ticks, and some ticks that lead to each."""

import functools
import itertools
from collections import defaultdict, deque
from collections.abc import Iterator

from ..model import Node, Raise
from ..model.chart import Vertex
from ..rules.done import DONE_PREFIX
from ..rules.history import Remembered, has_history, tracks_previous
from ..rules.steps import Enter, Entrance, Initial, Resume, entries, resume, step
from ..rules.transitions import Enabled, domain_of, most_firings, transitions_of
from .guards import Guards, transitions_in
from .index import everything_in
from .interpreter import Config, SymbolicTick
from .logic import UndecidedError
from .situation import Situation, situations_of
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
    return ({node.name for node in raises} | done) - others, bool(others)


class Search:
    """Whatever the real brain can do is among what this finds. The reverse is for a simulation to show."""

    def __init__(self, guards: Guards, *, is_conservative: bool = False) -> None:
        self.guards = guards
        self.stepper = Stepper(guards, is_conservative=is_conservative)
        self.stable: dict[Config, list[SymbolicTick]] = {}
        self.stable_by_state: dict[Vertex, list[Config]] = defaultdict(list)
        self.entries: dict[Vertex, list[SymbolicTick]] = {}
        self.why_incomplete = ""
        self._own_events = set() if is_conservative else raised_by_steps(guards)[0]
        self._new_jobs: deque[Iterator[None]] = deque([self._follow(self.stepper.starts())])
        self._later_jobs: deque[Iterator[None]] = deque()

    def run(self, *, to_the_end: bool) -> "Search":
        """Go on until all is known or, unless `to_the_end`, until no new state can be entered."""
        try:
            while self._new_jobs or self._later_jobs:
                if self._new_jobs:
                    self._finish(self._new_jobs.popleft())
                elif not self._is_complete() and (to_the_end or self._may_enter_more()):
                    job = self._later_jobs.popleft()
                    if len(list(itertools.islice(job, _TICKS_PER_TURN))) == _TICKS_PER_TURN:
                        self._later_jobs.append(job)
                else:
                    break
        except UndecidedError as error:
            self.why_incomplete = str(error)
            self._new_jobs.clear()
            self._later_jobs.clear()
        if self.stepper.has_cut_a_loop:
            self.why_incomplete = "a loop of transitions can run for too many rounds to follow"
        return self

    @functools.cached_property
    def candidates(self) -> set[Vertex]:
        """No state but these can be entered: a transition with a possible guard leads to each."""
        root = self.guards.chart.root
        found, pending = {root}, list(entries(Entrance(root)))
        while pending:
            match operation := pending.pop():
                case Initial(choices):
                    pending += (each for choice in choices for each in entries(choice))
                case Resume():
                    pending += entries(resume(operation, Remembered()))
                case Enter(state, is_noted) if state not in found:
                    found.add(state)
                    # Resuming leads only to states already found, but may then enter their children anew.
                    if is_noted or (state.parent and has_history(state.parent)):
                        pending += entries(Entrance(state))
                    situations = situations_of(self.guards, state)
                    for transition in transitions_of(state):
                        if any(each.may_hold(transition) for each in situations):
                            pending += step((), [Enabled(transition, domain_of(transition))]).entries
        return found

    def _may_enter_more(self) -> bool:
        return len(self.entries) <= len(self.guards.states) and not self.candidates <= self.entries.keys()

    def _is_complete(self) -> bool:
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
        if not self.stepper.is_conservative:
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
                if tick.is_stable and has_fired and not (stepper.is_conservative or _has_come_back(tick)):
                    # All else is found later from this configuration, with every value free again.
                    break
                # Guards that overlap can keep a tick going through known states for hundreds of transitions.
                is_known = focus is not None and tick.fired and tick.config in self.stable
                if not (tick.is_stable or is_known) and (has_fired or not tick.is_offered):
                    pending.append(stepper.successors(tick, bool if focus and tick.fired else is_wanted))
                yield
            pending.popleft()

    def _note(self, tick: SymbolicTick) -> None:
        for vertex in tick.entered:
            ticks = self.entries.setdefault(vertex, [])
            alike = (other.origin == tick.origin and other.fired == tick.fired for other in ticks)
            if len(ticks) < _TICKS_KEPT and not any(alike):
                ticks.append(tick)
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
