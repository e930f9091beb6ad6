"""Where an agent can stand and walk, between the nodes as well as on them. Coordinates here are in tiles."""

from math import dist, floor, hypot, inf

from cunning.navigation.geometry import TOLERANCE, Edge, Spot, nearest_on, spans
from cunning.navigation.graph import Graph
from cunning.navigation.terrain import ANY_GROUND

_CLEARANCE = 0.4
_START_RANGE = 2.0
_SLACK = 2 * TOLERANCE  # how far a body may reach into a wall

Obstacles = tuple[tuple[Edge, ...], tuple[Edge, ...]]
"""Boxes, by their corners, and the edges of thin walls."""


class Ground:
    """The map as an agent without a body meets it."""

    __slots__ = ("graph", "margin", "radius", "terrain")

    def __init__(self, graph: Graph, radius: float = 0.0) -> None:
        self.graph, self.terrain, self.radius = graph, graph.terrain, radius
        self.margin = max(_CLEARANCE, radius - TOLERANCE)
        """What a shortcut keeps clear of walls and dearer ground."""

    def passes(self, a: Spot, b: Spot) -> bool:
        """Whether the agent can walk straight from one spot to another."""
        return self.terrain.is_clear(a[0], a[1], b[0], b[1], 0.0, ANY_GROUND)

    def entry(self, spot: Spot) -> int | None:
        """The node from which a spot is reached, or `None` if it is in a wall.

        That is its own cell, unless a thin wall runs between the spot and the center.
        """
        graph = self.graph
        node = graph.node_at(*spot)
        if node is None or self.terrain.walls is None or self.passes(spot, graph.spot_of(node)):
            return node
        return self._first_in_reach(spot)

    def start(self, spot: Spot) -> int | None:
        """The node that an agent walks from. From inside a wall it takes the nearest way out."""
        if (node := self.entry(spot)) is not None:
            return node
        near = self.nodes_near(spot, _START_RANGE + self.radius)
        if (walls := self.terrain.walls) is None:
            return near[0] if near else None
        depths = {
            node: share * dist(spot, end)
            for node, end in zip(near, map(self.graph.spot_of, near), strict=True)
            if (share := walls.exit_share(*spot, *end, for_sight=False)) is not None
        }
        if self.terrain.cost(floor(spot[0]), floor(spot[1])) < inf:
            # In a thin wall the nearest center may be on the far side. Outside one, there is no way.
            return min(filter(depths.get, depths), key=depths.__getitem__, default=None)
        return next(iter(depths), None)

    def place_for(self, target: Spot) -> tuple[Spot, int] | None:
        """Where an agent stands when it is at a target, and the node from which that is reached."""
        node = self.entry(target)
        return None if node is None else (target, node)

    def approach(self, target: Spot, radius: float, region: int) -> tuple[Spot, int] | None:
        """For a target out of reach: the nearest node of a region that is close enough, and sees it."""
        graph = self.graph
        for node in self.nodes_near(target, max(radius, self.radius)):
            if graph.regions.at(node) == region and self.terrain.is_visible(*graph.spot_of(node), *target):
                return graph.spot_of(node), node
        return None

    def nodes_near(self, spot: Spot, radius: float) -> list[int]:
        """The nodes within a radius on which the agent fits, nearest first."""
        graph = self.graph
        x, y, width, fits = spot[0] - graph.offset, spot[1] - graph.offset, graph.width, graph.fits
        columns = range(floor(max(x - radius, 0)), floor(min(x + radius + 2, width)))
        rows = range(floor(max(y - radius, 0)), floor(min(y + radius + 2, graph.height)))
        nodes = [(hypot(c - x, r - y), r * width + c) for r in rows for c in columns if fits[r * width + c]]
        return [node for gap, node in sorted(nodes) if gap <= radius + TOLERANCE / 2]

    def _first_in_reach(self, spot: Spot) -> int | None:
        near = self.nodes_near(spot, _START_RANGE)
        return next((node for node in near if self.passes(spot, self.graph.spot_of(node))), None)


class BodyGround(Ground):
    """The map as a disc meets it. The map's edge is a wall to it."""

    __slots__ = ("_obstacles",)

    def __init__(self, graph: Graph, radius: float, obstacles: dict[int, Obstacles]) -> None:
        super().__init__(graph, radius)
        self._obstacles = obstacles  # by cell; shared by all on this graph, and emptied at each edit

    def passes(self, a: Spot, b: Spot) -> bool:
        """Given that it fits at both ends, only a corner can stop a disc whose center gets through."""
        terrain, radius, (ax, ay), (bx, by) = self.terrain, self.radius - _SLACK, a, b
        if terrain.is_clear(ax, ay, bx, by, radius, ANY_GROUND):
            return True
        if not terrain.is_clear(ax, ay, bx, by, 0.0, ANY_GROUND):
            return False
        corners: set[Spot] = set()
        for first, end in spans(terrain.width, terrain.height, ax, ay, bx, by, radius):
            for cell in range(first, end):
                if terrain.costs[cell] == inf:
                    y, x = divmod(cell, terrain.width)
                    corners.update(((x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)))
        if terrain.walls is not None:
            for edge in terrain.walls.edges_near(ax, ay, bx, by, radius):
                corners.update((edge[:2], edge[2:]))
        for corner in corners:
            nearest = nearest_on((ax, ay, bx, by), *corner)
            if nearest != a and dist(nearest, corner) < radius:
                return False
        return True

    def entry(self, spot: Spot) -> int | None:
        node = self.graph.node_at(*spot)
        if self.graph.span == 1 and self.terrain.walls is None:
            return node
        if node is not None and self.passes(spot, self.graph.spot_of(node)):
            return node
        if (node := self._first_in_reach(spot)) is not None:
            return node
        # It overlaps a wall, so any node will do to which its center has a way.
        near = self.nodes_near(spot, _START_RANGE + self.radius) if self.overlaps(*spot) else ()
        return next((node for node in near if Ground.passes(self, spot, self.graph.spot_of(node))), None)

    def place_for(self, target: Spot) -> tuple[Spot, int] | None:
        """A target beside a wall is reached from as near as the body gets."""
        spot = self.clear_of_walls(*target)
        if spot is None or (spot != target and not Ground.passes(self, target, spot)):
            return None
        return super().place_for(spot)

    def is_open_around(self, x: float, y: float) -> bool:
        """Whether a body at a spot is surely half a tile clear of every wall."""
        node = self.graph.node_at(x, y)
        is_plain = self.graph.span == 1 and self.terrain.walls is None
        return is_plain and node is not None and self.graph.moves[node] == 255

    def overlaps(self, x: float, y: float) -> bool:
        """Whether the body reaches into a wall at a spot."""
        return self.clear_of_walls(x, y) != (x, y)

    def clear_of_walls(self, x: float, y: float) -> Spot | None:
        """The spot, pushed out of the walls that the body reaches into there; `None` if that fails."""
        graph, radius = self.graph, self.radius
        least = (radius - _SLACK) * (radius - _SLACK)
        for _ in range(4):
            if not (0 <= x < graph.width and 0 <= y < graph.height):
                return None
            cell = int(y) * graph.width + int(x)
            boxes, edges = self._obstacles.get(cell) or self._list_obstacles(cell)
            is_clear = True
            for left, top, right, bottom in boxes:
                dx = x - left if x < left else x - right if x > right else 0.0
                dy = y - top if y < top else y - bottom if y > bottom else 0.0
                if (squared := dx * dx + dy * dy) < least:
                    if not squared:
                        return None
                    share = radius / squared**0.5 - 1
                    x, y, is_clear = x + dx * share, y + dy * share, False
            for edge in edges:
                near_x, near_y = nearest_on(edge, x, y)
                dx, dy = x - near_x, y - near_y
                if (squared := dx * dx + dy * dy) < least:
                    if not squared:
                        return None
                    share = radius / squared**0.5 - 1
                    x, y, is_clear = x + dx * share, y + dy * share, False
            if is_clear:
                return x, y
        return None

    def _list_obstacles(self, cell: int) -> Obstacles:
        """All that a body can touch from a cell. Walls in a row are one box."""
        terrain, reach, (row, column) = (
            self.terrain,
            (self.graph.span + 1) // 2,
            divmod(cell, self.graph.width),
        )
        boxes: list[Edge] = []
        for y in range(row - reach, row + reach + 1):
            for x in range(column - reach, column + reach + 1):
                if terrain.cost(x, y) == inf:
                    left = boxes.pop()[0] if boxes and boxes[-1][1:3] == (y, x) else float(x)
                    boxes.append((left, float(y), x + 1.0, y + 1.0))
        # The nearest first, or a corner would push a body sideways along a flat wall.
        boxes.sort(key=lambda box: not (box[0] <= column < box[2] or box[1] == row))
        middle, half = (column + 0.5, row + 0.5), (self.graph.span + 1) / 2
        edges = () if terrain.walls is None else tuple(terrain.walls.edges_near(*middle, *middle, half))
        obstacles = self._obstacles[cell] = tuple(boxes), edges
        return obstacles
