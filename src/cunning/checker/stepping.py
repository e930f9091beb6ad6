"""Which transitions a machine may choose next, for all values at once."""

import heapq
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..model.chart import ResolvedTransition, Vertex
from ..rules.transitions import ranked
from .firing import Chain, Firer
from .formulas import Truth, both, negated
from .situation import Situation

_MOST_ROUNDS = 8
"""Of one transition in a tick, however many `refire` allows."""


class Option(NamedTuple):
    condition: Truth
    edge: ResolvedTransition | None = None
    is_rival: bool = False
    """Whether it is a polled edge that goes before a message."""


class Stepper(Firer):
    has_cut_a_loop = False

    def successors(self, chain: Chain, is_wanted: Callable[[Option], bool] = bool) -> Iterator[Chain]:
        """Yield what may come next, the least eventful first."""
        is_offering = chain.message is not None and not chain.is_offered
        if is_offering and not chain.is_settling:
            for chosen, options in self._selections(chain, chain.message, is_wanted, yields=True):
                rivals = [option for option in options if option.is_rival]
                yield from self._fire(replace(chosen, is_offered=not rivals), rivals or options)
            return
        for chosen, options in self._selections(chain, None, is_wanted):
            if options:
                yield from self._fire(chosen, options)
            elif chain.raised:
                rest = replace(chosen, raised=chain.raised[1:])
                for taken, takers in self._selections(rest, chain.raised[0], is_wanted):
                    yield from self._fire(taken, takers)
            else:
                yield replace(chosen, is_settling=False, is_at_rest=not is_offering)

    def _selections(
        self, chain: Chain, message: str | None, is_wanted: Callable[[Option], bool], *, yields: bool = False
    ) -> Iterator[tuple[Chain, list[Option]]]:
        situation = self.situation(chain)
        by_leaf = (self._options(chain, situation, leaf, message, yields) for leaf in situation.leaves)
        choices = [[each for each in options if each.edge is None or is_wanted(each)] for options in by_leaf]
        order = itertools.count()
        pending: list[tuple[int, int, int, Truth, list[Option]]] = [(0, 0, 0, chain.condition, [])]
        while pending:
            count, depth, _, condition, chosen = heapq.heappop(pending)
            is_whole = -depth == len(choices)
            if condition is False or ((chosen or is_whole) and not self.may_hold(condition, len(choices))):
                continue
            if is_whole:
                yield replace(chain, condition=condition), chosen
                continue
            for option in choices[-depth]:
                more = [option] if option.edge else []
                following = both(condition, option.condition)
                heapq.heappush(pending, (count + len(more), depth - 1, next(order), following, chosen + more))

    def _options(
        self, chain: Chain, situation: Situation, leaf: Vertex, message: str | None, yields: bool
    ) -> list[Option]:
        options, rivals = [], list[Option]()
        none_took: Truth = True
        none_polled: Truth = True
        for edge in ranked(leaf):
            if message is not None and (takes := situation.takes(edge, message)) is not False:
                options.append(Option(both(none_took, takes, none_polled), edge))
                options += [
                    each._replace(condition=both(each.condition, none_took, takes)) for each in rivals
                ]
                none_took = both(none_took, negated(takes))
            if (message is None or yields) and not self._is_spent(chain, edge):
                takes = situation.takes(edge, is_urgent=chain.is_settling or yields)
                if takes is not False:
                    rivals.append(Option(both(none_polled, takes), edge, is_rival=yields))
                    none_polled = both(none_polled, negated(takes))
        return [Option(none_polled), *rivals] if message is None else [Option(none_took), *options]

    def _is_spent(self, chain: Chain, edge: ResolvedTransition) -> bool:
        count = sum(fired.original is edge.original for fired in chain.fired)
        if edge.definition.on:
            return bool(count)
        refire = self.guards.chart.machine.refire
        self.has_cut_a_loop |= _MOST_ROUNDS <= count < refire
        return count >= min(refire, _MOST_ROUNDS)

    def _fire(self, chain: Chain, options: Sequence[Option]) -> Iterator[Chain]:
        edges = [option.edge for option in options if option.edge]
        if len(chain.fired) > _MOST_ROUNDS * len(self.guards.states) + _MOST_ROUNDS:
            self.has_cut_a_loop = True
            return iter(())
        return self.fire(chain, edges) if edges else iter([chain])
