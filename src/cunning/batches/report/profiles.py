"""How the brains of one archetype spent a batch: time, switches, and what never ran."""

from collections import Counter
from dataclasses import dataclass

from ..measures import Sample, switch_rate, time_in
from ..tally import Usage
from ..wording import amount, figure, interval
from .plots import Plot, levels, style_of

MOST_COLORS = 10
MOST_SWITCHES = 10


@dataclass(frozen=True)
class Stay:
    """One edition's time in a state or behavior."""

    edition: str
    percent: float
    share: str
    visits_a_minute: str
    seconds_a_visit: str


@dataclass(frozen=True)
class Line:
    path: str
    stays: list[Stay]
    difference: tuple[str, str, str] | None
    """Its style, its value and its interval."""


@dataclass(frozen=True)
class Stack:
    setting: str
    edition: str
    parts: list[float]
    """A percentage for each name in the legend."""


@dataclass(frozen=True)
class Unused:
    path: str
    editions: list[str]
    """Those in which it never ran, if it ran in another."""
    settings: list[str]
    """Likewise."""


class Profile:
    def __init__(self, sample: Sample, name: str) -> None:
        self.name = name
        self._sample = sample
        self._totals = {edition: self._total(None, edition) for edition in sample.editions}
        self._arms = {
            (setting, edition): self._total(setting, edition)
            for setting in range(len(sample.settings))
            for edition in sample.editions
        }
        self.brains = sum(total.brains for total in self._totals.values())
        self.paths = _as_tree([path for total in self._totals.values() for path in total.seconds])
        spent = {
            path: sum(total.seconds.get(path, 0) for total in self._totals.values()) for path in self.paths
        }
        layers = {_parent(path) for path in self.paths}
        leaves = [path for path in self.paths if path not in layers and spent[path]]
        longest = sorted(leaves, key=spent.__getitem__, reverse=True)[:MOST_COLORS]
        self._leaves, self.legend = leaves, [path for path in leaves if path in longest]

    def lines(self) -> list[Line]:
        return [Line(path, self._stays(path), self._difference(path)) for path in self.paths]

    def stacks(self) -> list[Stack]:
        stacks = []
        for (setting, edition), total in self._arms.items():
            measures = {path: time_in(self.name, path) for path in self._leaves if total.lived}
            estimates = {
                path: self._sample.estimate(each, setting, edition) for path, each in measures.items()
            }
            shares = {path: estimate.value for path, estimate in estimates.items() if estimate}
            whole = max(1.0, sum(shares.values()))  # Parallel regions add up to more than all the time.
            parts = [round(100 * shares.get(path, 0.0) / whole, 2) for path in self.legend]
            label = self._sample.settings[setting] if edition == self._sample.editions[0] else ""
            stacks.append(Stack(label, edition, parts))
        return stacks

    def switch_plot(self) -> Plot:
        return levels(self._sample, switch_rate(self.name))

    def commonest_switches(self) -> list[tuple[str, str, list[str]]]:
        """From where, to where, and how many a minute in each edition."""
        counts = {edition: Counter[tuple[str, str]]() for edition in self._totals}
        for edition, total in self._totals.items():
            for old, new, count in total.switches:
                counts[edition][old, new] += count
        return [
            (
                old,
                new,
                [_ratio(60 * counts[each][old, new], total.lived) for each, total in self._totals.items()],
            )
            for (old, new), _ in sum(counts.values(), Counter()).most_common(MOST_SWITCHES)
        ]

    def unused(self) -> list[Unused]:
        """What never ran at all, in an edition, or under a setting. A layer stands for its children."""
        found, missed_by = [], {}
        for path in self.paths:
            arms = {arm: total.visits[path] for arm, total in self._arms.items() if path in total.visits}
            editions = {edition for _, edition in arms} - {edition for (_, edition), n in arms.items() if n}
            settings = {setting for setting, _ in arms} - {setting for (setting, _), n in arms.items() if n}
            missed_by[path] = editions, settings
            if not (editions or settings) or missed_by.get(_parent(path)) == missed_by[path]:
                continue
            labels = [self._sample.settings[setting] for setting in sorted(settings)]
            found.append(
                Unused(path, sorted(editions), labels) if any(arms.values()) else Unused(path, [], [])
            )
        return found

    def _total(self, setting: int | None, edition: str) -> Usage:
        total = Usage()
        for result in self._sample.of(setting, edition):
            if usage := result.usage.get(self.name):
                total.brains += usage.brains
                total.lived += usage.lived
                total.switches += usage.switches
                for path, spent in usage.seconds.items():
                    total.seconds[path] = total.seconds.get(path, 0.0) + spent
                    total.visits[path] = total.visits.get(path, 0) + usage.visits.get(path, 0)
        return total

    def _stays(self, path: str) -> list[Stay]:
        measure, stays = time_in(self.name, path), []
        for edition, total in self._totals.items():
            if path in total.seconds and (estimate := self._sample.estimate(measure, None, edition)):
                visits = total.visits[path]
                rates = _ratio(60 * visits, total.lived), _ratio(total.seconds[path], visits)
                share = amount(measure, estimate.value) if visits else "never"
                stays.append(Stay(edition, round(100 * estimate.value, 2), share, *rates))
        return stays

    def _difference(self, path: str) -> tuple[str, str, str] | None:
        measure = time_in(self.name, path)
        if not self._sample.has_two_editions or not (estimate := self._sample.difference(measure, None)):
            return None
        value = amount(measure, estimate.value, is_signed=True)
        return style_of(estimate), value, interval(measure, estimate, is_signed=True)


def _ratio(total: float, over: float) -> str:
    return figure(round(total / over, 3)) if over else ""


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _as_tree(paths: list[str]) -> list[str]:
    """In written order, but with what only one edition has under its parent."""
    order = {path: index for index, path in enumerate(dict.fromkeys(paths))}

    def lineage(path: str) -> list[int]:
        return [*lineage(_parent(path)), order.get(path, -1)] if path else []

    return sorted(order, key=lineage)
