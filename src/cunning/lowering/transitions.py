"""A machine's transitions, each packed into one number with all that its step needs."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..model.chart import ResolvedTransition, Vertex
from ..rules.steps import step
from ..rules.transitions import Enabled, domain_of, most_firings, rank_of, transitions_of
from .form import BITS, LONG, WORD, Numbering, Value, type_with
from .layers import kept_inside, last_entered


class Row(NamedTuple):
    """The fields of a packed transition, lowest bits first."""

    target: int
    kept: int
    """0 if it has no target."""
    counter: int
    """1 more than the first bit of the count of its firings in this tick, or 0 if they are not counted."""
    number: int
    """From 1, in the order that transitions are tried."""


class TransitionTable:
    """In a crowd one packed number is cheaper to select than four. Lower is tried earlier, and 0 is none."""

    def __init__(self, states: Iterable[Vertex], name: str, *, is_packed: bool) -> None:
        transitions = sorted((each for state in states for each in transitions_of(state)), key=rank_of)
        self.limits = limits = {each.original: limit for each in transitions if (limit := most_firings(each))}
        self.counter_bits = 1 << (max(limits.values(), default=1).bit_length() - 1).bit_length()
        """A power of two, so that no count lies across two words."""
        self.all_counter_bits = len(limits) * self.counter_bits
        counters = {original: index * self.counter_bits + 1 for index, original in enumerate(limits)}
        self.rows = {
            each: Row(*_target_and_kept(each), counters.get(each.original, 0), number)
            for number, each in enumerate(transitions, 1)
        }
        self._fields: dict[str, tuple[int, int]] = {}
        shift = 0
        for part in Row._fields:
            bits = max((getattr(row, part) for row in self.rows.values()), default=0).bit_length()
            self._fields[part] = shift, bits
            shift += bits
        self.is_packed = is_packed
        self.type = type_with(min(shift + 1, BITS[LONG]))
        if not is_packed:
            words = {
                r.number: f"{t.source.definition.path} to {t.targets_in_words}" for t, r in self.rows.items()
            }
            self.type = Numbering(WORD, name, words)

    def selected(self, transition: ResolvedTransition) -> int:
        return self.packed(transition) if self.is_packed else self.rows[transition].number

    def unpacked(self, selected: Value) -> Iterator[Value]:
        """Yield the packed number. Source code has a case for each transition, in which it is a constant."""
        if self.is_packed:
            yield selected
            return
        for transition in selected.code.numbered(selected, ((row.number, t) for t, row in self.rows.items())):
            yield selected.code.constant(LONG, self.packed(transition))

    def packed(self, transition: ResolvedTransition) -> int:
        return sum(getattr(self.rows[transition], name) << shift for name, (shift, _) in self._fields.items())

    def field(self, packed: Value, name: str) -> Value:
        shift, bits = self._fields[name]
        return packed >> shift & (1 << bits) - 1


def _target_and_kept(transition: ResolvedTransition) -> tuple[int, int]:
    if (domain := domain_of(transition)) is None:
        return 0, 0
    # What exits depends on the active leaf, so `Layers.exit` works that out from `kept`.
    _cause, *entries = step((), [Enabled(transition, domain)]).entries
    return last_entered(domain, entries).first, kept_inside(domain)
