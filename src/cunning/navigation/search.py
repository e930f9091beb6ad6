"""The one search: A* outward from a goal, which can pause, and can go on to other starts."""

from collections.abc import Set
from heapq import heapify, heappop, heappush
from itertools import pairwise
from math import inf, sqrt

from cunning.navigation.graph import Graph
from cunning.navigation.landmarks import Estimate, Landmarks
from cunning.navigation.terrain import Edit
from cunning.navigation.walls import STEP_BITS

EXPANDED = -1.0
"""In `Search.costs`, marks a node whose shortest way to the goal is known."""


_SIDE_BITS = {
    side: sum(bit for (dx, dy), bit in STEP_BITS.items() if dx * side[0] + dy * side[1] > 0)
    for side in STEP_BITS
}


class Search:
    """The shortest ways to one goal, as far as they have been asked for.

    Work is counted in nodes expanded. All who head for a goal share a search, since what it has found for
    one start holds for the next.
    """

    def __init__(self, graph: Graph, landmarks: Landmarks, goal: int, avoid: Set[int] = frozenset()) -> None:
        self.graph, self._landmarks, self.goal = graph, landmarks, goal
        self._moves = _MovesAround(graph, avoid) if avoid else graph.moves
        self.costs = {goal: 0.0}
        """For each node that has been reached, the least cost so far."""
        self.toward = {goal: goal}
        """For each of them, the next node on the way to the goal."""
        self.work = 0
        self.aim: int | None = None
        """The start that it is heading for."""
        self.is_guided = False
        """Whether it goes there by landmarks."""
        self.is_flood = False
        """Whether it spreads evenly instead, as it does once many starts have made that cheaper."""
        self._heap: list[tuple[float, int]] | None = None
        self._estimate: Estimate = _no_estimate
        # The planner's notes
        self.wanted: list[int] = []
        self.idle = 0.0
        self.edits: list[Edit] | None = []

    def knows(self, start: int) -> bool:
        """Whether the way from a node has been found."""
        return self.costs.get(start) == EXPANDED

    @property
    def is_exhausted(self) -> bool:
        """Whether it has run out of nodes, as it does only if the map has changed or nodes are avoided."""
        return self.aim == -1

    def path_from(self, start: int) -> list[int]:
        """The nodes from a known start to the goal."""
        path, toward, goal = [start], self.toward, self.goal
        while start != goal:
            path.append(start := toward[start])
        return path

    def run(self, start: int, limit: float) -> int:
        """Expand nodes until it knows a start, but no more than `limit`. Return the work done."""
        if self.knows(start) or self.is_exhausted:
            return 0
        extra = self._aim_at(start)
        heap = self._heap
        if heap is None:
            estimate = self._estimate
            heap = self._heap = [(c + estimate(node), node) for node, c in self.costs.items() if c >= 0]
            heapify(heap)
        costs, toward, estimate, cost_of = self.costs, self.toward, self._estimate, self.costs.get
        ground, moves, steps = self.graph.terrain.costs, self._moves, self.graph.steps
        expanded = 0
        while heap:
            node = heappop(heap)[1]
            cost = costs[node]
            if cost < 0:
                continue
            costs[node] = EXPANDED
            here = ground[node]
            for change, half in steps[moves[node]]:
                other = node + change
                known = cost_of(other, inf)
                if known > cost and (found := cost + half * (here + ground[other])) < known:
                    costs[other] = found
                    toward[other] = node
                    heappush(heap, (found + estimate(other), other))
            expanded += 1
            if node == start or expanded >= limit:
                break
        else:
            self.aim = -1
        self.work += expanded + extra
        return expanded + extra

    def finish(self, start: int) -> list[int]:
        """The path from a start that is connected to the goal, at once."""
        self._landmarks.refresh()
        self.run(start, max(1000, len(self.graph.moves) // 16))
        if not self.knows(start):
            if not self._landmarks.are_ready:  # only a long search is worth waiting for them
                self._landmarks.finish()
                self.reconsider()
            self.run(start, inf)
        return self.path_from(start)

    def reconsider(self) -> None:
        """The estimates no longer hold, or better ones are to be had."""
        if not self.is_exhausted:
            self.aim = None

    def _aim_at(self, start: int) -> int:
        """Choose the estimate for a start, and return the work of sorting the open nodes by it."""
        work = 0
        if start != self.aim and not self.is_flood:
            if self.aim is not None and self.knows(self.aim):
                width = self.graph.width
                far = abs(start % width - self.goal % width) + abs(start // width - self.goal // width)
                self.is_flood = self.work > min(len(self.graph.moves), 2 * far * far) / 4
            self.aim, self.is_guided, self._heap = start, self._landmarks.are_ready, None
            work = len(self.costs) // 16
        if self._heap is None:
            self._estimate = (
                _no_estimate
                if self.is_flood
                else self._landmarks.estimate(self.graph, start, self.goal, is_guided=self.is_guided)
            )
        return work


class _MovesAround:
    """A graph's `moves`, as they would be if some nodes were walls."""

    def __init__(self, graph: Graph, avoid: Set[int]) -> None:
        self._graph, self._avoid = graph, avoid

    def __getitem__(self, node: int) -> int:
        bits, width = self._graph.moves[node], self._graph.width
        for (dx, dy), bit in STEP_BITS.items():
            if node + dy * width + dx in self._avoid:
                bits &= ~(bit if dx and dy else _SIDE_BITS[dx, dy])
        return bits


def _no_estimate(node: int) -> float:
    return 0.0


def straight_path(graph: Graph, start: int, goal: int) -> list[int] | None:
    """The nodes along the straight line, if all are as cheap as any: then no path is shorter."""
    width, costs, cheapest = graph.width, graph.terrain.costs, graph.terrain.cheapest
    dx, dy = goal % width - start % width, goal // width - start // width
    steps, path = max(abs(dx), abs(dy)), [start]
    if costs[start] > cheapest:
        return None
    for step in range(1, steps + 1):
        node = start + (dx * step + steps // 2) // steps + (dy * step + steps // 2) // steps * width
        if costs[node] > cheapest or not graph.has_step(path[-1], node):
            return None
        path.append(node)
    return path


def length_of(path: list[int], width: int) -> float:
    """A path's length in tiles."""
    diagonals = sum(a % width != b % width and a // width != b // width for a, b in pairwise(path))
    return len(path) - 1 - diagonals + diagonals * sqrt(2)
