"""Which nodes are connected, kept up to date as doors open and close."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cunning.navigation.walls import STEP_BITS

# Past these numbers of nodes, labeling the whole map with NumPy beats going node by node.
_EXPLORE_LIMIT = 500
_CHANGE_LIMIT = 100


class Regions:
    """A label for each node of a graph, equal where a path joins two nodes, and 0 where nothing fits."""

    def __init__(
        self, width: int, fits: bytearray, moves: bytearray, steps: Sequence[Sequence[tuple[int, float]]]
    ) -> None:
        self._width, self._fits, self._moves, self._steps = width, fits, moves, steps
        self._labels: NDArray[np.int64] | None = None
        self._last_label = len(fits)

    def table(self) -> NDArray[np.int64]:
        """Every node's label."""
        if self._labels is None:
            fits = np.frombuffer(self._fits, np.bool_).reshape(-1, self._width)
            self._labels = _label(fits, np.frombuffer(self._moves, np.uint8).reshape(fits.shape)).ravel()
        return self._labels

    def at(self, node: int | None) -> int:
        """The label of a node."""
        if node is None:
            return 0
        return (self.table() if self._labels is None else self._labels).item(node)

    def forget(self) -> None:
        """Label the map afresh when next asked."""
        self._labels = None

    def update(self, changes: dict[int, int]) -> None:
        """Follow some nodes that have changed, given with the bits of the steps that they had."""
        if (labels := self._labels) is None or len(changes) > _CHANGE_LIMIT:
            self.forget()
            return
        first_new = self._last_label + 1
        for node in changes:
            if not (self._fits[node] and labels[node]):
                labels[node] = self._new_label() if self._fits[node] else 0
        for node, old in changes.items():
            for change, _ in self._steps[self._moves[node] & ~old]:
                low, high = sorted((labels.item(node), labels.item(node + change)))
                if low != high:
                    among = list(changes) if high >= first_new else np.s_[:]
                    labels[among] = np.where(labels[among] == high, low, labels[among])
        by_label: dict[int, list[int]] = {}
        for node, old in changes.items():
            if self._fits[node] and old & ~self._moves[node]:
                by_label.setdefault(labels.item(node), []).append(node)
        for sides in by_label.values():
            self._split(labels, sides)

    def _split(self, labels: NDArray[np.int64], sides: list[int]) -> None:
        """Give new labels to those nodes of one region that are no longer connected."""
        large_sides = 0
        while len(sides) + large_sides > 1 and sides:
            found, is_whole = self._explore(sides)
            sides = [side for side in sides if side not in found]
            if is_whole:
                labels[list(found)] = self._new_label()
            else:
                large_sides += 1
        if large_sides > 1:
            self.forget()

    def _explore(self, sides: list[int]) -> tuple[set[int], bool]:
        """The nodes around the first side, and whether they are its whole region."""
        found, frontier = {sides[0]}, deque(sides[:1])
        while frontier and len(found) < _EXPLORE_LIMIT:
            node = frontier.popleft()
            for change, _ in self._steps[self._moves[node]]:
                if node + change not in found:
                    found.add(node + change)
                    frontier.append(node + change)
            if len(sides) > 1 and found.issuperset(sides):
                break
        return found, not frontier

    def _new_label(self) -> int:
        self._last_label += 1
        return self._last_label


def _label(fits: NDArray[np.bool_], moves: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Number the runs of joined nodes in each row, then merge the runs that a step joins."""
    rightward, downward = moves[:, :-1] & STEP_BITS[1, 0] != 0, moves[:-1] & STEP_BITS[0, 1] != 0
    starts = fits.copy()
    starts[:, 1:] &= ~rightward
    runs = starts.cumsum().reshape(fits.shape) * fits
    # A square with all four sides adds nothing by its right side, or by its diagonals.
    is_whole = downward[:, :-1] & rightward[:-1] & rightward[1:]
    touching = downward.copy()
    touching[:, 1:] &= ~is_whole
    upper, lower = runs[:-1][touching], runs[1:][touching]
    for dx, above, below in ((1, np.s_[:-1, :-1], np.s_[1:, 1:]), (-1, np.s_[:-1, 1:], np.s_[1:, :-1])):
        joined = ~is_whole & (moves[above] & STEP_BITS[dx, 1] != 0)
        upper, lower = np.append(upper, runs[above][joined]), np.append(lower, runs[below][joined])
    roots = np.arange(runs.max() + 1, dtype=np.int64)
    while (apart := roots[upper] != roots[lower]).any():
        upper, lower = upper[apart], lower[apart]
        a, b = roots[upper], roots[lower]
        np.minimum.at(roots, np.maximum(a, b), np.minimum(a, b))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    labels: NDArray[np.int64] = roots[runs]
    return labels
