"""Which transitions a machine may choose next, for all values at once."""

import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..model.chart import ResolvedTransition, Vertex
from ..rules.transitions import is_tried_in_polls, listeners, most_firings, ranked
from .formulas import Truth, both, negated
from .interpreter import Interpreter, SymbolicTick
from .situation import Situation

_MOST_ROUNDS = 8
"""Of one transition in a tick, however many `refire` allows."""


class Option(NamedTuple):
    """When a leaf selects a transition, or none."""

    condition: Truth
    transition: ResolvedTransition | None = None
    is_rival: bool = False
    """Whether it is a polled transition that goes before a message."""


class Stepper(Interpreter):
    has_cut_a_loop = False
    spendable: frozenset[ResolvedTransition] = frozenset()
    """The originals that may have used up their `refire` before a tick begins, and so be passed over."""

    def successors(
        self, tick: SymbolicTick, is_wanted: Callable[[Option], bool] = bool
    ) -> Iterator[SymbolicTick]:
        """Yield what may come next, with the fewest transitions first."""
        is_offering = tick.message is not None and not tick.is_offered
        if is_offering and not tick.is_settling:
            for chosen, options in self._selections(tick, tick.message, is_wanted, yields=True):
                rivals = [option for option in options if option.is_rival]
                offered = replace(chosen, is_offered=not rivals, taken=None if rivals else tick.message)
                yield from self._fire(offered, rivals or options)
            return
        for chosen, options in self._selections(tick, None, is_wanted):
            if options:
                yield from self._fire(replace(chosen, taken=None), options)
            elif tick.raised:
                rest = replace(chosen, raised=tick.raised[1:], taken=None)
                for taken, takers in self._selections(rest, tick.raised[0], is_wanted):
                    yield from self._fire(taken, takers)
            else:
                yield replace(chosen, is_settling=False, is_stable=not is_offering)

    def _selections(
        self,
        tick: SymbolicTick,
        message: str | None,
        is_wanted: Callable[[Option], bool],
        *,
        yields: bool = False,
    ) -> Iterator[tuple[SymbolicTick, list[Option]]]:
        situation = self.situation(tick)
        by_leaf = (
            self._poll(tick, situation, filter(is_tried_in_polls, ranked(leaf)))
            if message is None
            else self._offer(tick, situation, leaf, message, yields)
            for leaf in situation.leaves
        )
        choices = [
            [each for each in options if not each.transition or is_wanted(each)] for options in by_leaf
        ]
        order = itertools.count()
        pending: list[tuple[int, int, int, Truth, list[Option]]] = [(0, 0, 0, tick.condition, [])]
        while pending:
            count, depth, _, condition, chosen = heapq.heappop(pending)
            is_whole = -depth == len(choices)
            if condition is False or ((chosen or is_whole) and not self.may_hold(condition, len(choices))):
                continue
            if is_whole:
                yield replace(tick, condition=condition), chosen
                continue
            for option in choices[-depth]:
                more = [option] if option.transition else []
                following = both(condition, option.condition)
                heapq.heappush(pending, (count + len(more), depth - 1, next(order), following, chosen + more))

    def _poll(
        self,
        tick: SymbolicTick,
        situation: Situation,
        tried: Iterable[ResolvedTransition],
        *,
        are_rivals: bool = False,
    ) -> list[Option]:
        """Return when none of these is selected, and then when each is."""
        options = []
        none_yet: Truth = True
        for transition in tried:
            is_urgent, is_spent = tick.is_settling or are_rivals, self._is_spent(tick, transition)
            takes = is_spent is not True and both(
                negated(is_spent), situation.takes(transition, is_urgent=is_urgent)
            )
            if takes is not False:
                options.append(Option(both(none_yet, takes), transition, are_rivals))
                none_yet = both(none_yet, negated(takes))
        return [Option(none_yet), *options]

    def _offer(
        self, tick: SymbolicTick, situation: Situation, leaf: Vertex, message: str, yields: bool
    ) -> list[Option]:
        """Return when no transition takes a message, and then when each listener or rival is selected."""
        options = []
        none_yet: Truth = True
        for transition, rivals in listeners(leaf, message):
            if (takes := situation.takes(transition, message)) is not False:
                no_rival, *polled = self._poll(tick, situation, rivals if yields else (), are_rivals=True)
                options.append(Option(both(none_yet, takes, no_rival.condition), transition))
                options += [each._replace(condition=both(each.condition, none_yet, takes)) for each in polled]
                none_yet = both(none_yet, negated(takes))
        return [Option(none_yet), *options]

    def _is_spent(self, tick: SymbolicTick, transition: ResolvedTransition) -> Truth:
        """A latched transition has only its one message."""
        count = sum(each.original is transition.original for each in tick.fired)
        limit = most_firings(transition) or 1
        self.has_cut_a_loop |= _MOST_ROUNDS <= count < limit
        original, is_at_limit = transition.original, count >= min(limit, _MOST_ROUNDS)
        # Nothing has fired before a brain starts.
        if is_at_limit or original not in self.spendable or (tick.origin is None and self.guards.is_root):
            return is_at_limit
        return self.guards.unknowns.flag(
            f"{original.source.definition.id} has spent {original.key} at {count}"
        )

    def _fire(self, tick: SymbolicTick, options: Sequence[Option]) -> Iterator[SymbolicTick]:
        transitions = [option.transition for option in options if option.transition]
        if len(tick.fired) > _MOST_ROUNDS * len(self.guards.states) + _MOST_ROUNDS:
            self.has_cut_a_loop = True
            return iter(())
        return self.fire(tick, transitions) if transitions else iter([tick])
