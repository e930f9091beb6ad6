"""Lower bounds on the cost of a path, which guide the search.

No path between two nodes costs less than the difference of their distances from a third, a *landmark*.
The distances are measured on the *basis*: the map with every cell as open and as cheap as it has ever been.
So a door that closes and opens again leaves them alone.
"""

from collections.abc import Callable, Sequence
from math import inf

import numpy as np
from numpy.typing import NDArray

from cunning.navigation.graph import ROOT_TWO, Graph

Estimate = Callable[[int], float]

# A little over 1, so that of many equal paths a search follows one to its end.
_TIE_BREAK = 1 + 1e-10
_FEWEST_CELLS = 1_000  # a search of a smaller map is short anyway
_MOST_ENTRIES = 2**22  # 32 MB
_PLACES = ((0, 0), (1, 1), (1, 0), (0, 1), (0.5, 0), (0.5, 1), (0, 0.5), (1, 0.5))
_ROUND_COST = 150  # NumPy's overhead for a round, in nodes
_DEAREST = 10  # times the usual cost; counting dearer ground in full would make measuring slow
_PROMPT_WORK = 2_000
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little").astype(bool)


class Landmarks:
    """The distances from a few nodes around the map's rim to every node.

    After an edit that changes many of them, they are out of use until some work is paid. The amount depends
    only on the map's size, not on how the repair really goes, so a save needs only what is `owed`.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.nodes: list[int] | None = None
        """`None` until they are built."""
        self.usual_cost = 1.0
        """The map's median when they were built."""
        self.owed = 0
        self._version = -1
        self._costs: NDArray[np.float64] = np.empty(0)  # of the basis
        self._moves: NDArray[np.uint8] = np.empty(0, np.uint8)
        self._distances = np.empty(0)  # one landmark's table after another
        self._frontier: NDArray[np.int64] = np.empty(0, np.int64)

    @property
    def are_ready(self) -> bool:
        """Whether they can guide a search."""
        return bool(self.nodes) and not self.owed

    def finish(self) -> None:
        """Build them, or complete a repair, at once."""
        if self.nodes is None:
            nodes, costs = self._choose(), self._graph.terrain.table()
            self.build(nodes, float(np.median(costs[costs < inf])) if nodes else 1.0, ())
        self.pay(self.owed)

    def build(self, nodes: list[int], usual_cost: float, basis: Sequence[Sequence[float]]) -> None:
        """Measure from some nodes, on the map with the differences that `basis` gave."""
        self._graph.refresh()
        self.usual_cost = usual_cost
        if not nodes:
            self.nodes, self.owed = [], 0
            return
        costs, moves = self._present()
        moves = moves.copy()
        for node, cost, bits in basis:
            costs[int(node)], moves[int(node)] = cost, bits
        self._version, self.owed = -1, 0
        if (nodes, costs.tobytes(), moves.tobytes()) != (
            self.nodes,
            self._costs.tobytes(),
            self._moves.tobytes(),
        ):
            self.nodes, self._costs, self._moves = nodes, costs, moves
            self._distances = np.full(len(nodes) * len(costs), inf)
            self._frontier = np.array(nodes, np.int64) + np.arange(len(nodes)) * len(costs)
            self._distances[self._frontier] = 0
        self._relax(inf)

    def basis(self) -> list[list[float]]:
        """Each node where the basis is not the present map, with its cost and its steps."""
        if not self.nodes:
            return []
        self._graph.refresh()
        costs, moves = self._present()
        nodes = np.flatnonzero((costs != self._costs) | (moves != self._moves)).tolist()
        return [[n, self._costs.item(n), self._moves.item(n)] for n in nodes]

    def refresh(self) -> None:
        """Take in the cells that are more open or cheaper than ever before."""
        if not self.nodes or self._version == self._graph.terrain.version:
            return
        self._graph.refresh()
        self._version = self._graph.version
        costs, moves = self._present()
        changed = np.flatnonzero((costs < self._costs) | (moves & ~self._moves != 0))
        if not len(changed):
            return
        self._costs[changed] = np.minimum(self._costs[changed], costs[changed])
        self._moves[changed] |= moves[changed]
        rows, steps = _BITS[self._moves[changed]].nonzero()
        around = np.concatenate((changed, changed[rows] + self._steps()[0][steps]))
        entries = (np.unique(around) + np.arange(len(self.nodes))[:, None] * len(costs)).ravel()
        self._frontier = np.concatenate((self._frontier, entries[self._distances[entries] < inf]))
        if not self.owed and not self._relax(_PROMPT_WORK):
            self.owed = len(self._distances)

    def pay(self, work: int) -> None:
        """Go on with a repair, by about this many nodes."""
        self.refresh()
        if self.owed:
            self.owed = max(self.owed - work // 2, 0) if work < self.owed else 0
            self._relax(work if self.owed else inf)

    def estimate(self, graph: Graph, aim: int, far_end: int, *, is_guided: bool) -> Estimate:
        """A function that gives, for a node, a cost that no path from there to `aim` is under.

        If `is_guided`, it also asks the three landmarks that give the most for the node `far_end`.
        """
        width, straight = graph.width, graph.terrain.cheapest * _TIE_BREAK
        slant, (aim_y, aim_x) = (ROOT_TWO - 1) * straight, divmod(aim, width)

        def over_open_ground(node: int) -> float:
            dx, dy = abs(node % width - aim_x), abs(node // width - aim_y)
            return dx * straight + dy * slant if dx > dy else dy * straight + dx * slant

        # Beside a thin wall, a body between four centers may have a step that a point at a center lacks.
        if not is_guided or (graph.terrain.walls and not graph.offset):
            return over_open_ground
        size, distances = len(self._costs), self._distances.data
        tables = [distances[first : first + size] for first in range(0, len(distances), size)]
        tables = [table for table in tables if table[aim] + table[far_end] < inf]
        if len(tables) < 3:
            return over_open_ground
        tables.sort(key=lambda table: -abs(table[aim] - table[far_end]))
        first, second, third = tables[:3]
        at_first, at_second, at_third = first[aim], second[aim], third[aim]
        least, least_slant = graph.terrain.cheapest, (ROOT_TWO - 1) * graph.terrain.cheapest

        def by_landmarks(node: int) -> float:
            dx, dy = abs(node % width - aim_x), abs(node // width - aim_y)
            most = dx * least + dy * least_slant if dx > dy else dy * least + dx * least_slant
            if (bound := abs(first[node] - at_first)) > most:
                most = bound
            if (bound := abs(second[node] - at_second)) > most:
                most = bound
            if (bound := abs(third[node] - at_third)) > most:
                most = bound
            return most * _TIE_BREAK

        return by_landmarks

    def _present(self) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
        costs = np.minimum(self._graph.terrain.table().ravel(), _DEAREST * self.usual_cost)
        return costs, np.frombuffer(self._graph.moves, np.uint8)

    def _steps(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        changes, halves = zip(*self._graph.steps[255], strict=True)
        return np.array(changes), np.array(halves)

    def _choose(self) -> list[int]:
        """The nodes of the largest region that are nearest to its corners and the middles of its sides."""
        self._graph.refresh()
        size = len(self._graph.moves)
        count = min(len(_PLACES), _MOST_ENTRIES // size)
        if size < _FEWEST_CELLS or count < 3 or not (labels := self._graph.regions.table()).any():
            return []
        nodes = np.flatnonzero(labels == np.bincount(labels.astype(np.intp))[1:].argmax() + 1)
        ys, xs = np.divmod(nodes, self._graph.width)
        places = [(xs.min() + np.ptp(xs) * x, ys.min() + np.ptp(ys) * y) for x, y in _PLACES[:count]]
        return [nodes.item(((xs - x) ** 2 + (ys - y) ** 2).argmin()) for x, y in places]

    def _relax(self, work: float) -> bool:
        """Lower distances outward from the frontier, a ring at a time. Tell whether all are right."""
        distances, costs, frontier = self._distances, self._costs, self._frontier
        changes, halves = self._steps()
        while len(frontier) and work > 0:
            nodes, known = frontier % len(costs), distances[frontier]
            is_due = known <= known.min() + 2 * self.usual_cost
            entries, nodes, known = frontier[is_due], nodes[is_due], known[is_due]
            rows, steps = _BITS[self._moves[nodes]].nonzero()
            nodes, change = nodes[rows], changes[steps]
            ends = entries[rows] + change
            found = known[rows] + halves[steps] * (costs[nodes] + costs[nodes + change])
            is_better = found < distances[ends]
            ends = ends[is_better]
            np.minimum.at(distances, ends, found[is_better])
            frontier = np.sort(np.concatenate((frontier[~is_due], ends)))
            frontier = frontier[np.diff(frontier, prepend=-1) != 0]
            work -= len(entries) + _ROUND_COST
        self._frontier = frontier
        return not len(frontier)
