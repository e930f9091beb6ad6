"""One agent's way across a grid, in tiles."""

from dataclasses import dataclass
from math import floor, hypot

from cunning.navigation.geometry import Cell, Spot
from cunning.navigation.planner import TOLERANCE, Planner, Route, cell_of, center_of
from cunning.navigation.terrain import ANY_GROUND

_CLEARANCE = 0.4
_LOOKAHEAD = 12


@dataclass(slots=True, eq=False)
class Walker:
    """Walks toward a waypoint, and chooses the next one on reaching it or on entering a cell.

    Agents enter cells on different frames, which spreads the work of following a moving target.
    """

    _planner: Planner
    _radius: float
    _smooth: bool
    _waypoint: Spot | None = None
    _route: Route | None = None  # none while it walks straight at its destination
    _anchor: Cell = (0, 0)  # the cell of the route that holds the waypoint
    _cell: Cell | None = None
    _drawn: tuple[Route, Cell, list[Spot]] | None = None
    _version: int = -1
    _pushed: bool = False
    _region: int = 0
    _is_tight: bool = False  # whether the line to the waypoint passes close by a wall
    _heading: Spot = (0.0, 0.0)
    _straight_on: float = 0.0  # how far it can go before it reaches the waypoint or another cell

    def has_arrived(self, spot: Spot, target: Spot) -> bool:
        """Whether a spot is near enough to the target, with nothing opaque between."""
        gap = hypot(target[0] - spot[0], target[1] - spot[1])
        if gap > self._radius + TOLERANCE:
            return False
        return gap <= TOLERANCE or self._planner.terrain.is_visible(*spot, *target)

    def note_push(self) -> None:
        """The game has put the agent somewhere else, so the line to the waypoint may be blocked."""
        self._pushed, self._straight_on = True, 0.0

    def cruise(self, spot: Spot, target: Spot, distance: float) -> Spot | None:
        """Where the agent is after `distance`, if nothing happens on the way, as on most frames."""
        x, y = spot
        if (
            distance >= self._straight_on
            or self._version != self._planner.terrain.version
            or hypot(target[0] - x, target[1] - y) <= self._radius + distance + TOLERANCE
        ):
            return None
        self._straight_on -= distance
        dx, dy = self._heading
        return x + dx * distance, y + dy * distance

    def advance(self, spot: Spot, target: Spot, distance: float) -> Spot | None:
        """Where the agent is after walking up to `distance`, or `None` if there is no way."""
        self._straight_on = 0.0
        terrain = self._planner.terrain
        if self._version != terrain.version:
            self._version, self._waypoint, self._route = terrain.version, None, None
        if self._pushed and terrain.walls:  # a thin wall can be crossed without leaving the cell
            self._check_line(spot)
        while not self.has_arrived(spot, target):
            x, y = spot
            cell, waypoint = (floor(x), floor(y)), self._waypoint
            is_fresh = waypoint is None or waypoint == spot or cell != self._cell
            if is_fresh:
                self._cell = cell
                self._waypoint = waypoint = self._aim(spot, target)
            if waypoint is None or waypoint == spot:
                return None
            if distance <= 0:
                self._head_for(spot, waypoint)
                break
            # Strides are short enough not to pass through the radius or over a cell.
            outside = hypot(target[0] - x, target[1] - y) - self._radius
            stride = min(distance, 1.0, max(outside, 0.01) if outside > 0 else 0.25)
            dx, dy = waypoint[0] - x, waypoint[1] - y
            gap = hypot(dx, dy)
            after = waypoint if gap <= stride else (x + dx * stride / gap, y + dy * stride / gap)
            if (entered := (floor(after[0]), floor(after[1]))) != cell:
                if self._pushed and not is_fresh and not terrain.can_step(cell, entered, ANY_GROUND):
                    self._waypoint = self._route = None
                    continue
                if not self._smooth:  # it turns only at centers
                    self._cell = entered
            spot = after
            distance -= min(stride, gap)
        return spot

    def ahead(self) -> list[Spot]:
        """The waypoint and the centers after it."""
        if self._waypoint is None or self._version != self._planner.terrain.version:
            return []
        if self._route is None:
            return [self._waypoint]
        # A debugger asks on every frame, and the answer changes only from cell to cell.
        if self._drawn is None or self._drawn[0] is not self._route or self._drawn[1] != self._anchor:
            cells = self._route.walk(self._anchor, len(self._planner.terrain.costs))
            self._drawn = self._route, self._anchor, list(map(center_of, cells[1:]))
        return [self._waypoint, *self._drawn[2]]

    def _head_for(self, spot: Spot, waypoint: Spot) -> None:
        dx, dy = waypoint[0] - spot[0], waypoint[1] - spot[1]
        gap = hypot(dx, dy)
        share = min(1.0, _share_within_cell(spot[0], dx), _share_within_cell(spot[1], dy))
        self._heading, self._straight_on = (dx / gap, dy / gap), gap * share - TOLERANCE

    def _check_line(self, spot: Spot) -> None:
        """After a push, give up a waypoint that can no longer be walked to."""
        if self._waypoint and not self._planner.terrain.is_clear(*spot, *self._waypoint, 0.0, ANY_GROUND):
            self._waypoint = self._route = None
        self._pushed = False

    def _aim(self, spot: Spot, target: Spot) -> Spot | None:
        planner, terrain = self._planner, self._planner.terrain
        if self._pushed:
            self._check_line(spot)
        is_on_its_way = terrain.walls is not None and self._waypoint not in (None, spot)
        # Among thin walls, the agent's cell may belong to another region, or to none.
        if is_on_its_way and (self._is_tight or planner.region_at(spot) != self._region):
            return self._waypoint
        start = planner.start_cell(spot)
        if start is None or (found := planner.destination(start, target, self._radius)) is None:
            return None
        if terrain.walls is None:
            return self._next_waypoint(spot, start, target, *found)
        self._region = planner.regions.at(start)
        waypoint = self._next_waypoint(spot, start, target, *found)
        self._is_tight = not terrain.walls.is_clear(*spot, *waypoint, _CLEARANCE)
        if terrain.is_clear(*spot, *waypoint, 0.0, ANY_GROUND):
            return waypoint
        self._route, self._is_tight = None, True
        return center_of(start)

    def _next_waypoint(self, spot: Spot, start: Cell, target: Spot, destination: Spot, goal: Cell) -> Spot:
        planner = self._planner
        if start != cell_of(spot) and not planner.regions.at(cell_of(spot)):
            self._route = None
            return center_of(start)
        if start == goal or self._is_shortcut(spot, destination, planner.terrain.cheapest):
            self._route = None
            return destination
        if self._route is None or self._route.goal != goal:
            self._route = planner.route(start, goal, target)
            self._anchor = self._route.walk(start, 1)[1]
        elif spot == self._waypoint:
            self._anchor = self._route.walk(self._anchor, 1)[-1]
        if self._smooth:
            self._anchor = self._farthest_shortcut(spot, self._route)
        return center_of(self._anchor)

    def _farthest_shortcut(self, spot: Spot, route: Route) -> Cell:
        """A later cell of the route that can be walked to directly, over ground no worse than the route's."""
        terrain, anchor = self._planner.terrain, self._anchor
        lead = max(abs(anchor[0] - floor(spot[0])), abs(anchor[1] - floor(spot[1])))
        cells = route.walk(anchor, max(_LOOKAHEAD - lead, 0))
        costs = [terrain.cost(*cell) for cell in cells]
        place = len(cells) - 1
        while place and not self._is_shortcut(spot, center_of(cells[place]), min(costs[: place + 1])):
            place //= 2
        return cells[place]

    def _is_shortcut(self, spot: Spot, end: Spot, limit: float) -> bool:
        return self._smooth and self._planner.terrain.is_clear(*spot, *end, _CLEARANCE, limit)


def _share_within_cell(start: float, change: float) -> float:
    return (floor(start) + (change > 0) - start) / change if change else 1.0
