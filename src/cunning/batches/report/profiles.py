"""How the brains of one archetype spent a batch: time, switches, and what never ran."""

from dataclasses import dataclass

from ..measures import Sample, time_in
from ..tally import Usage

MOST_COLORS = 10


@dataclass(frozen=True)
class Unused:
    path: str
    editions: list[str]
    """Those in which it never ran, if it ran in another."""
    settings: list[str]
    """Those under which it never ran, if it ran under another."""


class Profile:
    def __init__(self, sample: Sample, name: str) -> None:
        self.name = name
        self.sample = sample
        self.totals = {edition: self._total(None, edition) for edition in sample.editions}
        self.arms = {
            (setting, edition): self._total(setting, edition)
            for setting in range(len(sample.settings))
            for edition in sample.editions
        }
        self.brains = sum(total.brains for total in self.totals.values())
        self.paths = _as_tree([path for total in self.totals.values() for path in total.seconds])
        spent = {
            path: sum(total.seconds.get(path, 0) for total in self.totals.values()) for path in self.paths
        }
        layers = {_parent(path) for path in self.paths}
        leaves = [path for path in self.paths if path not in layers and spent[path]]
        longest = sorted(leaves, key=spent.__getitem__, reverse=True)[:MOST_COLORS]
        self._leaves, self.legend = leaves, [path for path in leaves if path in longest]

    def percents(self, setting: int, edition: str) -> dict[str, float]:
        """The share of the time that was spent in each path of the legend."""
        leaves = self._leaves if self.arms[setting, edition].lived else []
        estimates = {
            path: self.sample.estimate(time_in(self.name, path), setting, edition) for path in leaves
        }
        shares = {path: estimate.value for path, estimate in estimates.items() if estimate}
        whole = max(1.0, sum(shares.values()))  # Parallel regions add up to more than all the time.
        return {path: round(100 * shares.get(path, 0.0) / whole, 2) for path in self.legend}

    def unused(self) -> list[Unused]:
        """What never ran at all, in an edition, or under a setting. A layer stands for its children."""
        found, missed_by = [], {}
        for path in self.paths:
            arms = {arm: total.visits[path] for arm, total in self.arms.items() if path in total.visits}
            editions = {edition for _, edition in arms} - {edition for (_, edition), n in arms.items() if n}
            settings = {setting for setting, _ in arms} - {setting for (setting, _), n in arms.items() if n}
            missed_by[path] = editions, settings
            if not (editions or settings) or missed_by.get(_parent(path)) == missed_by[path]:
                continue
            labels = [self.sample.settings[setting] for setting in sorted(settings)]
            found.append(
                Unused(path, sorted(editions), labels) if any(arms.values()) else Unused(path, [], [])
            )
        return found

    def _total(self, setting: int | None, edition: str) -> Usage:
        total = Usage()
        for result in self.sample.of(setting, edition):
            if usage := result.usage.get(self.name):
                total.brains += usage.brains
                total.lived += usage.lived
                total.switches += usage.switches
                for path, spent in usage.seconds.items():
                    total.seconds[path] = total.seconds.get(path, 0.0) + spent
                    total.visits[path] = total.visits.get(path, 0) + usage.visits.get(path, 0)
        return total


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _as_tree(paths: list[str]) -> list[str]:
    """In written order, but with what only one edition has under its parent."""
    order = {path: index for index, path in enumerate(dict.fromkeys(paths))}

    def lineage(path: str) -> list[int]:
        return [*lineage(_parent(path)), order.get(path, -1)] if path else []

    return sorted(order, key=lineage)
