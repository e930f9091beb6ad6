"""Where transitions may lead, judging each guard alone. It finds too much, but quickly."""

import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

from ..model.chart import ResolvedTransition, Vertex
from ..rules.history import Remembered, has_history
from ..rules.steps import Enter, Entrance, Initial, Operation, Resume, entries, resume, step
from ..rules.transitions import Enabled, domain_of, is_polled, most_firings, transitions_of
from .formulas import both, negated, same
from .guards import Guards, active_with, endings, exits, states_in, transitions_in
from .situation import situations_of

AFTER_SPENDING = "after a polled transition that would go first has already fired in that tick"

_Test = Callable[[ResolvedTransition], bool]


class Paths:
    def __init__(self, guards: Guards) -> None:
        self._guards = guards
        self._may_hold: _Test = functools.cache(self._may_ever_hold)
        self._may_hold_at_once: _Test = functools.cache(self._may_hold_on_entry)
        self._entries = functools.cache(lambda each: step((), [Enabled(each, domain_of(each))]).entries)
        self.spendable = functools.cache(self._spendable)

    def from_the_start(self) -> set[Vertex]:
        root = self._guards.chart.root
        return {root, *self._entered(entries(Entrance(root)), self._may_hold, has_memory=False)}

    def may_be_spent(self, transition: ResolvedTransition, *, waits: bool = False) -> bool:
        """Tell whether it may hold again in a tick in which it has fired, and so run into `refire`.

        Time passes between the start and the first tick, which count as one; `waits` allows for that.
        """
        if not is_polled(transition):
            return False
        copies = self._guards.copies[transition.original]
        if not all(exits(each, each.source) for each in copies):
            return True
        sources = {each.source for each in copies if self._may_hold_at_once(each)}
        # What is around a machine may start it again at any moment.
        if not sources or not self._guards.is_root:
            return bool(sources)
        kept = (state for each in copies for state in active_with(each.source) if not exits(each, state))
        first = [*copies, *filter(self._may_hold, transitions_in(dict.fromkeys(kept)))]
        later = self._may_hold if waits else self._may_hold_at_once
        return not sources.isdisjoint(self._entered(self._entries_of(first), later))

    def spent_since_the_start(
        self, fired: Sequence[ResolvedTransition], active: Collection[Vertex]
    ) -> frozenset[ResolvedTransition]:
        """Return the originals that fired as the machine started, and may hold again in the first tick."""
        counts = Counter(each.original for each in fired if is_polled(each))
        spent = {each for each, count in counts.items() if count == most_firings(each)}
        if spent <= self.spendable():
            return frozenset()
        first = (t for t in transitions_in(active) if t.original not in spent and self._may_hold(t))
        entered = self._entered(
            self._entries_of(first), lambda each: each.original not in spent and self._may_hold_at_once(each)
        )
        return frozenset(spent & {each.original for each in transitions_in((*active, *entered))})

    @functools.cached_property
    def polled_at_once(self) -> set[ResolvedTransition]:
        """The originals that may fire as the machine starts."""
        polled = filter(is_polled, transitions_in(self._guards.states))
        return {each.original for each in polled if self._may_hold_at_once(each)}

    def _spendable(self) -> frozenset[ResolvedTransition]:
        return frozenset(filter(self.may_be_spent, self._guards.copies))

    def _may_ever_hold(self, transition: ResolvedTransition) -> bool:
        return any(each.may_hold(transition) for each in situations_of(self._guards, transition.source))

    def _may_hold_on_entry(self, transition: ResolvedTransition) -> bool:
        """Tell whether it may hold in the tick in which its source was entered."""
        guards, source = self._guards, transition.source
        slow = (each for each in states_in(source) if not endings(each.definition.do, at_once=True))
        is_new = both(same(guards.elapsed(source), 0), *(negated(guards.has_ended(each)) for each in slow))
        return any(
            guards.logic.may_hold(is_new, situation.holds(transition, message))
            for situation in situations_of(guards, source)
            for message in guards.messages_or_poll(transition)
        )

    def _entered(
        self, first: Iterable[Operation], may_fire: _Test, *, has_memory: bool = True
    ) -> set[Vertex]:
        """Return the states that some entries lead to, and then the transitions of those states."""
        found, pending = set[Vertex](), list(first)
        while pending:
            match operation := pending.pop():
                case Initial(choices):
                    pending += (each for choice in choices for each in entries(choice))
                case Resume(entrance) if has_memory:
                    inside = (each for child in entrance.layer.children for each in states_in(child))
                    pending += (Enter(each, is_noted=False, is_done=False) for each in inside)
                case Resume():
                    pending += entries(resume(operation, Remembered()))
                case Enter(state, is_noted) if state not in found:
                    found.add(state)
                    # Resuming leads only to states already found, but may then enter their children anew.
                    if is_noted or (state.parent and has_history(state.parent)):
                        pending += entries(Entrance(state))
                    pending += self._entries_of(filter(may_fire, transitions_of(state)))
        return found

    def _entries_of(self, transitions: Iterable[ResolvedTransition]) -> list[Operation]:
        return [each for transition in transitions for each in self._entries(transition)]
