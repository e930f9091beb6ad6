"""A machine's edges, each packed into one number with all that firing it takes."""

import collections
from collections.abc import Iterable
from dataclasses import dataclass

from ...model.chart import ResolvedTransition, Vertex
from ...rules.transitions import domain_of, rank_of, transitions_of
from ..llvm.values import BITS, LONG, Value, type_with
from .layers import by_default


@dataclass(frozen=True)
class Move:
    number: int
    """From 1, in the order that edges are tried."""
    counter: int
    """1 more than the first bit of the count of its route's firings in this tick, or 0 for a message's."""
    kept: int
    """0 if it has no target."""
    target: int


class Moves:
    """One number, a *firing*, is cheaper to select than four. A lower one is tried earlier, and 0 is none."""

    def __init__(self, states: Iterable[Vertex], refire: int) -> None:
        edges = [edge for state in states for edge in transitions_of(state)]
        edges.sort(key=rank_of)
        self.counter_bits = 1 << (refire.bit_length() - 1).bit_length()
        """A power of two, so that no count lies across two words."""
        counters: dict[ResolvedTransition, int] = collections.defaultdict(
            lambda: len(counters) * self.counter_bits + 1
        )
        self.of = {
            edge: Move(number, 0 if edge.definition.on else counters[edge.original], *_ends_of(edge))
            for number, edge in enumerate(edges, 1)
        }
        self.all_counter_bits = len(counters) * self.counter_bits
        self._fields: dict[str, tuple[int, int]] = {}
        shift = 0
        for name in ("target", "kept", "counter", "number"):
            bits = max((getattr(move, name) for move in self.of.values()), default=0).bit_length()
            self._fields[name] = shift, bits
            shift += bits
        self.type = type_with(min(shift + 1, BITS[LONG]))

    def firing(self, edge: ResolvedTransition) -> int:
        return sum(getattr(self.of[edge], name) << shift for name, (shift, _) in self._fields.items())

    def field(self, firing: Value, name: str) -> Value:
        shift, bits = self._fields[name]
        return firing >> shift & (1 << bits) - 1


def _ends_of(edge: ResolvedTransition) -> tuple[int, int]:
    route, source = edge.original, edge.source
    if route.returns:
        assert source.parent is not None
        return source.depth, source.parent.first
    if not route.targets:
        return 0, 0
    domain = domain_of(edge)
    assert domain is not None
    return domain.depth + 1, by_default(route.targets[0]).first
