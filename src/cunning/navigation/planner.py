"""Shares searches among a navigator's agents, and spreads them over frames."""

from collections import deque
from itertools import product
from math import ceil, inf

from cunning.navigation.geometry import TOLERANCE, Spot
from cunning.navigation.graph import Graph, span_of
from cunning.navigation.ground import BodyGround, Ground, Obstacles
from cunning.navigation.landmarks import Landmarks
from cunning.navigation.search import Search, length_of, straight_path
from cunning.navigation.terrain import MOST_EDITS, Edit

_USUAL_MOVES = 150  # with more moves under way, the budget grows in proportion
_MOST_BOXES = 16
_LEAST_BUDGET = 100
_FIRST_TURN = 100  # nodes that a new search may expand ahead of the queue
_SET_OFF_WITHIN = 0.85  # seconds
_MOST_HASTE = 5
_TURN = 1500  # nodes that one search expands before the next has its turn
_KEPT_FOR = 0.5  # seconds for which a search waits for another agent with its goal
_REPAIR_RATE = 10  # a landmark's node is this much cheaper than a search's


Box = tuple[int, int, int, int]
"""Some cells: the first and the last column and row."""


def few_boxes(boxes: list[Box]) -> list[Box]:
    """The boxes or, if they are too many to ask about each, one around them all."""
    if len(boxes) <= _MOST_BOXES:
        return boxes
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return [(min(lefts), min(tops), max(rights), max(bottoms))]


class Changes:
    """Some edits of the map, sorted for asking whose way they may change."""

    def __init__(self, edits: list[Edit] | None, width: int) -> None:
        self.is_everything = edits is None
        self.dearer = {cell for cell, is_cheaper in edits or () if not is_cheaper}
        cheaper = sorted({divmod(cell, width) for cell, is_cheaper in edits or () if is_cheaper})
        self.cheaper = few_boxes([(x, y, x, y) for y, x in cheaper])
        """Around the cells that were opened or made cheaper."""
        self._width = width
        self._near: dict[int, set[int]] = {}

    def near_dearer(self, reach: int) -> set[int]:
        """The cells within reach of one that was closed or made dearer, and a few more at the map's sides."""
        if reach not in self._near:
            around = [y * self._width + x for x, y in product(range(-reach, reach + 1), repeat=2)]
            self._near[reach] = {cell + change for cell in self.dearer for change in around}
        return self._near[reach]


class Planner:
    """The searches of one navigator."""

    def __init__(self, graph: Graph, landmarks: Landmarks, rate: float) -> None:
        self.terrain, self.landmarks = graph.terrain, landmarks
        self.points = Ground(graph)
        self._rate = rate
        self._graphs: dict[float, tuple[Graph, dict[int, Obstacles]]] = {0.0: (graph, {})}
        self._approaches: dict[tuple[Spot, float, float, int], tuple[Spot, int] | None] = {}
        self.budget = 0.0
        """The nodes that may still be expanded in this frame."""
        landmarks.finish()
        self.clear()

    def clear(self) -> None:
        """Forget every search."""
        self.version, self._refreshed = self.terrain.version, -1
        self.refresh()
        self.backlog: list[Edit] | None = []
        """Edits from before `version` that the walkers of a restored game have yet to hear of."""
        self.shared: dict[tuple[int, float], Search] = {}
        """By goal and size, the searches that no edit has outdated."""
        self.queue: deque[Search] = deque()
        self.waited, self.spent, self.served = 0.0, 0, 0
        """Since the queue was last empty: the seconds, the work, and the starts that were found."""
        self.measure: Search | None = None
        """The search behind the latest `length`."""
        self.last_ends: tuple[int, ...] = ()

    def graph(self, radius: float) -> tuple[Graph, dict[int, Obstacles]]:
        """The graph for bodies of a radius. Those of about one size share it."""
        if self.terrain.walls is not None:
            radius = ceil(radius * 20 - TOLERANCE) / 20
        else:
            radius = 0.0 if span_of(radius) == 1 else span_of(radius) / 2
        if radius not in self._graphs:
            self._graphs[radius] = Graph(self.terrain, radius), {}
        return self._graphs[radius]

    def ground(self, radius: float) -> Ground:
        """The map as a body of a radius meets it."""
        if not radius:
            return self.points
        graph, obstacles = self.graph(radius)
        return BodyGround(graph, radius, obstacles)

    def refresh(self) -> None:
        """Bring the graphs up to date, to answer a question."""
        if self._refreshed != self.terrain.version:
            self._refreshed, self.measure = self.terrain.version, None
            self._approaches.clear()
            for graph, obstacles in self._graphs.values():
                graph.refresh()
                obstacles.clear()

    def unseen_edits(self) -> list[Edit] | None:
        """The edits that `take_changes` has yet to give."""
        return _joined(self.backlog, self.terrain.edits_since(self.version))

    def take_changes(self) -> Changes:
        """Catch up with the map, and return what the walkers must hear of."""
        edits = self.unseen_edits()
        self.version, self.backlog = self.terrain.version, []
        self.refresh()
        self.landmarks.refresh()
        changes = Changes(edits, self.terrain.width)
        for search in dict.fromkeys((*self.shared.values(), *self.queue)):
            search.reconsider()
            near = changes.near_dearer(search.graph.reach)
            if edits is None or changes.cheaper or not search.costs.keys().isdisjoint(near):
                # It goes on for those who wait for it, or a map that changes often would starve them.
                search.edits = _joined(search.edits, edits)
                if self.shared.get(key := (search.goal, search.graph.radius)) is search:
                    del self.shared[key]
        return changes

    def begin_frame(self, dt: float, moves: int, *, is_busy: bool) -> None:
        """Set the frame's budget, and spend up to half of it on those who are waiting.

        A frame in which many brains have changed their minds `is_busy` enough already.
        """
        rate = self._rate * max(1, moves / _USUAL_MOVES)
        if self.queue:
            # At the pace so far, this rate has the last of them set off in time.
            self.waited += dt
            needed = sum(len(search.wanted) for search in self.queue) * self.spent / (self.served + 1)
            rate = max(rate, min(needed / max(_SET_OFF_WITHIN - self.waited, 0.1), rate * _MOST_HASTE))
        else:
            self.waited, self.spent, self.served = 0.0, 0, 0
        self.budget = max(rate * dt / (4 if is_busy else 1) if dt else 0.0, _LEAST_BUDGET)
        self._approaches.clear()
        if self.landmarks.owed:
            self.landmarks.pay(int(min(self.budget, 1e12) * _REPAIR_RATE))
            if not self.landmarks.owed:
                for search in self.queue:
                    search.reconsider()
        for key, search in list(self.shared.items()):
            search.idle += dt
            if search.idle > _KEPT_FOR and not search.wanted:
                del self.shared[key]
        self.work(self.budget / 2 if self.budget < inf else 0)

    def work(self, down_to: float = 0.0) -> None:
        """Let the waiting searches take turns, until the budget is down to an amount."""
        while self.queue and self.budget > down_to:
            search = self.queue[0]
            rest_of_turn = _TURN - search.work % _TURN
            work = self._take_turn(search, min(rest_of_turn, self.budget - down_to))
            if not search.wanted:
                self.queue.popleft()
            elif work >= rest_of_turn:
                self.queue.rotate(-1)

    def search_for(self, graph: Graph, goal: int) -> Search:
        """The search that all who head for a goal share."""
        if (search := self.shared.get((goal, graph.radius))) is None:
            search = self.shared[goal, graph.radius] = Search(graph, self.landmarks, goal)
        return search

    def ask(self, search: Search, start: int) -> None:
        """Have a search find the way from a start: now if it is short and there is time, or else in turn."""
        search.idle = 0.0
        if search.knows(start):
            return
        is_queued = bool(search.wanted)
        search.wanted.append(start)
        if not is_queued:
            if self.budget > 0:
                self._take_turn(search, _FIRST_TURN if self.budget < inf else inf)
            if search.wanted:
                self.queue.append(search)

    def withdraw(self, search: Search, start: int) -> None:
        """Take back what `ask` asked."""
        if start in search.wanted:
            search.wanted.remove(start)
            if not search.wanted:
                self.queue.remove(search)

    def destination(self, ground: Ground, start: int, target: Spot, radius: float) -> tuple[Spot, int] | None:
        """Where to walk, and by which node: the target or, if it is out of reach, a node close enough."""
        regions = ground.graph.regions
        region = regions.at(start)
        if (place := ground.place_for(target)) is not None and regions.at(place[1]) == region:
            return place
        if (key := (target, radius, ground.radius, region)) not in self._approaches:
            self._approaches[key] = ground.approach(target, radius, region)
        return self._approaches[key]

    def length(self, graph: Graph, start: int, goal: int) -> float:
        """The length of the path between two connected nodes, at once.

        Such questions come in series, from one agent or about one target, so they share a search.
        """
        path = straight_path(graph, start, goal)
        if path is None:
            search = self.measure
            if search is None or search.graph is not graph or search.goal not in (start, goal):
                search = self.measure = Search(
                    graph, self.landmarks, start if start in self.last_ends else goal
                )
            self.last_ends = start, goal
            path = search.finish(goal if search.goal == start else start)
        return length_of(path, graph.width)

    def _take_turn(self, search: Search, limit: float) -> int:
        search.idle, work, waiting = 0.0, 0, len(search.wanted)
        while search.wanted and work < limit:
            work += search.run(search.wanted[0], limit - work)
            if search.is_exhausted:
                search.wanted = []
            elif search.knows(search.wanted[0]):
                search.wanted = [start for start in search.wanted if not search.knows(start)]
        self.budget -= work
        self.spent += work
        self.served += waiting - len(search.wanted)
        return work


def _joined(first: list[Edit] | None, second: list[Edit] | None) -> list[Edit] | None:
    if first is None or second is None or len(first) + len(second) > MOST_EDITS:
        return None
    return first + second
