"""Decides how to find each route: by a search of its own, or from a flow field that many share."""

from collections import Counter
from collections.abc import Iterable
from math import dist, floor, hypot

from cunning.navigation.geometry import Cell, Spot
from cunning.navigation.regions import Regions
from cunning.navigation.search import FlowField, length_of, shortest_path, straight_path
from cunning.navigation.terrain import ANY_GROUND, Terrain

TOLERANCE = 1e-4  # in tiles; allows for games that keep positions in 32 bits
_CROWD = 4  # from this many agents on, a flow field is cheaper than their searches
_START_RANGE = 2.0


class _Path:
    """The result of one search, which is walked as a flow field is."""

    def __init__(self, cells: list[Cell]) -> None:
        self.goal = cells[-1]
        self._cells = cells
        self._places = {cell: place for place, cell in enumerate(cells)}

    def walk(self, start: Cell, steps: int) -> list[Cell]:
        place = self._places[start]
        return self._cells[place : place + steps + 1]


Route = _Path | FlowField


def cell_of(spot: Spot) -> Cell:
    """The cell that holds a spot."""
    return floor(spot[0]), floor(spot[1])


def center_of(cell: Cell) -> Spot:
    """The middle of a cell."""
    return cell[0] + 0.5, cell[1] + 0.5


class Planner:
    """Routes for all the agents of one navigator."""

    def __init__(self, terrain: Terrain, regions: Regions) -> None:
        self.terrain = terrain
        self.regions = regions
        self._version = terrain.version
        self._fields: dict[Cell, dict[Cell, FlowField]] = {}  # by the target's cell, then by the goal
        self._approaches: dict[tuple[Spot, float, int], tuple[Spot, Cell] | None] = {}
        self._last_ends: tuple[Cell, ...] = ()
        self._length_field: FlowField | None = None

    def begin_frame(self, targets: Iterable[Spot]) -> None:
        """Keep flow fields for just those cells that a crowd is heading for."""
        chasers: Counter[Cell] = Counter()
        for target, count in Counter(targets).items():
            chasers[cell_of(target)] += count
        self._fields = {cell: self._fields.get(cell, {}) for cell in chasers if chasers[cell] >= _CROWD}
        self._approaches.clear()

    def entry_cell(self, spot: Spot) -> Cell | None:
        """The cell from whose center a spot is reached, or `None` if it is in a wall.

        That is its own cell, unless a thin wall runs between the spot and the center.
        """
        if not self.regions.at(cell := cell_of(spot)):
            return None
        walls = self.terrain.walls
        if walls is None or walls.is_clear(*spot, *center_of(cell), 0.0):
            return cell
        near = self._cells_near(spot, _START_RANGE)
        return next((c for c in near if self.terrain.is_clear(*spot, *center_of(c), 0.0, ANY_GROUND)), None)

    def region_at(self, spot: Spot) -> int:
        """The label of the region that a spot is reached from, or 0."""
        cell = self.entry_cell(spot)
        return 0 if cell is None else self.regions.at(cell)

    def start_cell(self, spot: Spot) -> Cell | None:
        """The cell that an agent walks from. From inside a wall it takes the nearest way out."""
        if (cell := self.entry_cell(spot)) is not None:
            return cell
        near = filter(self.regions.at, self._cells_near(spot, _START_RANGE))
        if (walls := self.terrain.walls) is None:
            return next(near, None)
        depths = {
            cell: share * dist(spot, center_of(cell))
            for cell in near
            if (share := walls.exit_share(*spot, *center_of(cell), for_sight=False)) is not None
        }
        if self.regions.at(cell_of(spot)):
            # In a thin wall the nearest center may be on the far side. Outside one, there is no way.
            return min(filter(depths.get, depths), key=depths.__getitem__, default=None)
        return next(iter(depths), None)

    def destination(self, start: Cell, target: Spot, radius: float) -> tuple[Spot, Cell] | None:
        """Where to walk, and by which cell: the target or, if it is out of reach, a center close enough."""
        region = self.regions.at(start)
        if (goal := self.entry_cell(target)) is not None and self.regions.at(goal) == region:
            return target, goal
        self._drop_outdated()
        if (key := (target, radius, region)) not in self._approaches:
            near = (cell for cell in self._cells_near(target, radius) if self.regions.at(cell) == region)
            self._approaches[key] = next(
                ((center_of(c), c) for c in near if self.terrain.is_visible(*center_of(c), *target)), None
            )
        return self._approaches[key]

    def route(self, start: Cell, goal: Cell, target: Spot) -> Route:
        """The way between two connected cells, for an agent that is after `target`."""
        self._drop_outdated()
        fields = self._fields.get(cell_of(target))
        if fields is None:
            return _Path(shortest_path(self.terrain, start, goal))
        if goal not in fields:
            fields[goal] = FlowField(self.terrain, goal)
        return fields[goal]

    def length(self, start: Cell, goal: Cell) -> float:
        """The length of the path between two connected cells.

        Such questions come in series, from one agent or about one target, so a repeated end gets a field.
        """
        if (path := straight_path(self.terrain, start, goal)) is not None:
            return length_of(path)
        self._drop_outdated()
        if self._length_field is None or self._length_field.goal not in (start, goal):
            repeated = [cell for cell in (goal, start) if cell in self._last_ends]
            self._last_ends = start, goal
            if not repeated:
                return length_of(shortest_path(self.terrain, start, goal))
            self._length_field = FlowField(self.terrain, repeated[0])
        other = goal if self._length_field.goal == start else start
        return length_of(self._length_field.walk(other, len(self.terrain.costs)))

    def _drop_outdated(self) -> None:
        if self._version != self.terrain.version:
            self._version = self.terrain.version
            self._fields = {cell: {} for cell in self._fields}
            self._approaches.clear()
            self._length_field = None

    def _cells_near(self, spot: Spot, radius: float) -> list[Cell]:
        """The map's cells with their centers within a radius, nearest first."""
        x, y = spot
        columns = range(floor(max(x - radius, 0)), floor(min(x + radius + 1, self.terrain.width)))
        rows = range(floor(max(y - radius, 0)), floor(min(y + radius + 1, self.terrain.height)))
        cells = ((hypot(c + 0.5 - x, r + 0.5 - y), (c, r)) for r in rows for c in columns)
        return [cell for gap, cell in sorted(cells) if gap <= radius + TOLERANCE / 2]
