"""Adds up where brains spend their time. It works only when `active` changes, so a quiet tick is free."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Any

from ..model import Behavior, State
from ..model.outline import descendants
from ..runtime import Archetype, Brain
from ..runtime.tooling import state_of

Active = tuple[str, ...]
DIGITS = 6


@dataclass
class Usage:
    """What all the brains of one archetype did in one match."""

    brains: int = 0
    lived: float = 0.0
    seconds: dict[str, float] = field(default_factory=dict)
    """For every state and behavior, also one that never ran. A layer's include its children's."""
    visits: dict[str, int] = field(default_factory=dict)
    switches: list[tuple[str, str, int]] = field(default_factory=list)
    """From where, to where, and how often."""

    @property
    def switches_per_minute(self) -> float | None:
        return 60 * sum(count for *_, count in self.switches) / self.lived if self.lived else None


class Tally:
    def __init__(self, archetypes: Iterable[Archetype]) -> None:
        self._totals = {archetype.name: _Totals(archetype) for archetype in archetypes}
        self.clocks: dict[Brain, _Clock] = {}

    def follow(self, brain: Brain) -> None:
        name = brain.archetype.name
        if name not in self._totals:
            self._totals[name] = _Totals(brain.archetype)
        self.clocks[brain] = _Clock(brain, self._totals[name])

    def release(self, brain: Brain) -> None:
        if clock := self.clocks.pop(brain, None):
            clock.add_time(brain)

    def finish(self) -> dict[str, Usage]:
        for brain in list(self.clocks):
            self.release(brain)
        return {name: totals.usage() for name, totals in self._totals.items()}


class _Totals:
    def __init__(self, archetype: Archetype) -> None:
        self.paths = _paths_of(archetype)
        self.brains = 0
        self.seconds: dict[Active, float] = {}
        self.changes: Counter[tuple[Active, Active]] = Counter()
        self.switches: Counter[tuple[Active, Active]] = Counter()

    def usage(self) -> Usage:
        seconds, visits = dict.fromkeys(self.paths, 0.0), dict.fromkeys(self.paths, 0)
        for active, spent in self.seconds.items():
            for path in _with_ancestors(active):
                seconds[path] = seconds.get(path, 0.0) + spent
        for (old, new), count in self.changes.items():
            for path in _with_ancestors(new):
                visits[path] = visits.get(path, 0) + (0 if path in _with_ancestors(old) else count)
        switches: Counter[tuple[str, str]] = Counter()
        for (old, new), count in self.switches.items():
            switches[_only_in(old, new), _only_in(new, old)] += count
        return Usage(
            self.brains,
            round(sum(self.seconds.values()), DIGITS),
            {path: round(spent, DIGITS) for path, spent in seconds.items()},
            visits,
            [(*pair, count) for pair, count in switches.items()],
        )


class _Clock:
    """Takes the place of a brain's `on_change`, and passes each change on to the game's."""

    def __init__(self, brain: Brain, totals: _Totals) -> None:
        self.totals = totals
        self.since = brain.now
        self.active = self.latest = brain.active
        """`latest` skips the moments when a tree runs no state or behavior."""
        state = state_of(brain)
        self.first_pass = state.passes + 1
        self.games_own = state.on_change
        if self.games_own is None:
            state.reported = self.active
        state.on_change = self
        totals.brains += 1
        totals.changes[(), self.active] += 1

    def __call__(self, brain: Brain, old: Active, new: Active) -> Any:
        totals = self.totals
        # The first state is reported only at the end of the tick that it began.
        if self.latest or state_of(brain).passes != self.first_pass:
            self.add_time(brain)
        totals.changes[self.active, new] += 1
        if new and self.latest and new != self.latest:
            totals.switches[self.latest, new] += 1
        self.active, self.latest = new, new or self.latest
        return self.games_own and self.games_own(brain, old, new)

    def add_time(self, brain: Brain) -> None:
        seconds = self.totals.seconds
        seconds[self.active] = seconds.get(self.active, 0.0) + brain.now - self.since
        self.since = brain.now


@lru_cache(maxsize=64)
def _paths_of(archetype: Archetype) -> list[str]:
    return [each.path for each in descendants(archetype.root) if isinstance(each, State | Behavior)]


@lru_cache(maxsize=4096)
def _with_ancestors(active: Active) -> dict[str, None]:
    return dict.fromkeys(path for leaf in active for path in accumulate(leaf.split("/"), "{}/{}".format))


def _only_in(active: Active, other: Active) -> str:
    """Leave out the parallel regions that did not change."""
    return " + ".join([path for path in active if path not in other] or active)
