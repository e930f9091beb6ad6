"""One agent's way across a grid, in tiles."""

from itertools import pairwise
from math import dist, floor, hypot

from cunning.navigation.geometry import TOLERANCE, Spot, spans
from cunning.navigation.graph import ROOT_TWO
from cunning.navigation.ground import Ground
from cunning.navigation.planner import Box, Changes, Planner, few_boxes
from cunning.navigation.search import Search

ARRIVED, NO_PATH, STUCK = "arrived", "no path", "stuck"

_FAR = 1e9  # for a distance without limit, since a save holds no infinity
_LOOKAHEAD = 12
_AIM_EVERY = 3.0
_PLAN_WORK = 8  # what planning or taking up a route counts for, in nodes searched
_DETOUR_WORK = 400


class Walker:
    """Keeps a route to a target, and a waypoint on it that can be walked to in a straight line.

    While a new route is searched for, it walks on along the old one, if it has one.
    """

    def __init__(self, planner: Planner, ground: Ground, reach: float, smooth: bool) -> None:
        self._planner, self.ground, self._smooth = planner, ground, smooth
        self.reach = reach
        """How near to the target is near enough."""
        self.target: Spot | None = None
        """Where the target was when it last planned."""
        self.route: list[int] = []
        self.destination: Spot = (0.0, 0.0)
        """Where it goes after the route's last node."""
        self.place = 0
        """The waypoint's place in the route, or the route's length if it is the destination."""
        self.detour_end = 0
        """Up to this place, the route leads around bodies, which a shortcut would run into."""
        self.waypoint: Spot | None = None
        self.until_aim = 0.0
        """How far it goes before it looks for a later waypoint, and at where its target is."""
        self.is_outdated = False
        self.opened: list[Box] = []
        """Where a better way may have opened. Each checks when it next aims, not all in one frame."""
        self.search: Search | None = None
        self.start = 0
        """The node that it has asked the search about."""
        self.is_pushed = False
        """Whether the agent is off its line, so that the way to the waypoint may be blocked."""
        self.cell = -1
        """Where it was when it last knew its line to be clear."""
        self._drawn: tuple[list[int], list[Spot]] | None = None

    @property
    def is_waiting(self) -> bool:
        """Whether it stands until its search is done."""
        return self.waypoint is None and self.search is not None

    def has_arrived(self, spot: Spot, target: Spot) -> bool:
        """Whether a spot is near enough to the target, with nothing opaque between."""
        gap = hypot(target[0] - spot[0], target[1] - spot[1])
        if gap > self.reach + TOLERANCE:
            return False
        return gap <= TOLERANCE or self.ground.terrain.is_visible(*spot, *target)

    def is_at_destination(self, spot: Spot, target: Spot, slack: float) -> bool:
        """Whether a spot is at the end of a route that is still the one to the target."""
        is_current = self.waypoint == self.destination and target == self.target and self.search is None
        return is_current and dist(spot, self.destination) <= slack

    def ahead(self) -> list[Spot]:
        """The waypoint and the nodes after it."""
        if self.waypoint is None:
            return []
        if self._drawn is None or self._drawn[0] is not self.route:  # a debugger asks on every frame
            self._drawn = self.route, list(map(self.ground.graph.spot_of, self.route))
        return [self.waypoint, *self._drawn[1][self.place + 1 :]]

    def stop(self) -> None:
        """Give up the route, and the search for one."""
        self.drop_route()
        if self.search is not None:
            self._planner.withdraw(self.search, self.start)
            self.search = None

    def drop_route(self) -> None:
        """Have it plan afresh from where it then is."""
        self.route, self.place, self.detour_end, self.waypoint = [], 0, 0, None

    def note_changes(self, changes: Changes, spot: Spot) -> None:
        """Give up a route that edits have blocked, and look for a better one if there may be one."""
        if self.waypoint is None:
            return
        if changes.cheaper:
            self.opened = few_boxes(self.opened + changes.cheaper)
        graph, rest = self.ground.graph, self._rest()
        near = changes.near_dearer(graph.reach)
        if not (changes.is_everything or (near and (not near.isdisjoint(rest) or self._crosses(spot, near)))):
            return
        if not (self._is_open(rest) and self.ground.passes(spot, self.waypoint)):
            self.drop_route()
        elif (
            changes.is_everything
            or not changes.dearer.isdisjoint(rest)
            or self._crosses(spot, changes.dearer)
        ):
            self.is_outdated = True
            if self._smooth:
                self.until_aim = 0.0

    def advance(self, spot: Spot, target: Spot, distance: float) -> tuple[Spot, str | None]:
        """Where an agent without a body is after walking up to `distance`, and how its move ends there."""
        terrain = self.ground.terrain
        if self.is_pushed and terrain.walls:  # a thin wall can be crossed without leaving the cell
            self.check_line(spot)
        while not self.has_arrived(spot, target):
            if (self.waypoint in (None, spot) or self.until_aim <= 0) and not self.aim(spot, target):
                return spot, NO_PATH
            if self.waypoint is None or distance <= 0:
                return spot, None
            x, y = spot
            dx, dy = self.waypoint[0] - x, self.waypoint[1] - y
            gap = hypot(dx, dy)
            outside = hypot(target[0] - x, target[1] - y) - self.reach
            # Strides are short enough not to pass through the radius or over a cell.
            stride = min(distance, 1.0, max(outside, 0.01) if outside > 0 else 0.25)
            after = self.waypoint if gap <= stride else (x + dx * stride / gap, y + dy * stride / gap)
            if self.is_pushed and (cell := floor(after[1]) * terrain.width + floor(after[0])) != self.cell:
                self.cell = cell
                if not self.check_line(spot):
                    continue
            spot = after
            distance -= min(stride, gap)
            self.until_aim -= stride
        return spot, ARRIVED

    def check_line(self, spot: Spot) -> bool:
        """After a push, make sure of a waypoint that can be walked to. Tell whether it is still the same."""
        self.is_pushed = False
        if self.waypoint is None or self.ground.passes(spot, self.waypoint):
            return True
        for place in range(self.place - 1, max(self.place - _LOOKAHEAD - 2, -1), -1):
            if not self._is_open(self.route[place : place + 2]):  # it has not followed edits behind it
                break
            if self.ground.passes(spot, self._spot_at(place)):
                self.place, self.waypoint, self.until_aim = place, self._spot_at(place), 0.5
                return False
        self.drop_route()
        return False

    def aim(self, spot: Spot, target: Spot, *, is_jostled: bool = False) -> bool:
        """Choose the waypoint, which is `None` while it waits for a search. Tell whether there is a way."""
        if self.is_pushed:
            self.check_line(spot)
        if self.waypoint == spot:
            if self.place < len(self.route) and (
                self.place + 1 < len(self.route) or self.destination != spot
            ):
                self.place += 1
                self.waypoint = self._spot_at(self.place)
            else:
                self.drop_route()
        if self.opened:
            self.is_outdated = self.is_outdated or (self.waypoint is not None and self._may_gain(spot))
            self.opened = []
        is_due = (
            self.waypoint is None
            or self.is_outdated
            or (target != self.target and self.place >= self.detour_end)
        )
        if (is_due or self.search is not None) and not self._is_off_the_graph(spot):
            if self.search is None and not self._plan(spot, target):
                return False
            if self.search is not None:
                self._await_route(spot)
        if self.waypoint is None:
            return True
        self.cell = floor(spot[1]) * self.ground.terrain.width + floor(spot[0])
        self.until_aim = _FAR
        if self._smooth or is_jostled:
            self._take_shortcut(spot)
            is_near = dist(spot, target) < 2 * _AIM_EVERY
            self.until_aim = 1.0 if is_near or self.search is not None else _AIM_EVERY
            if self.place == len(self.route) - 1 and (gap := dist(spot, self.waypoint)) > 0.5:
                self.until_aim = min(self.until_aim, gap - 0.49)  # to turn off for the destination in time
        return self.waypoint != spot

    def go_around(self, spot: Spot, blocked: set[int]) -> bool:
        """Change the next stretch of the route to one that keeps off some nodes, if one is soon found."""
        graph, start = self.ground.graph, self.ground.start(spot)
        later = range(min(self.place + _LOOKAHEAD // 2, len(self.route) - 1), len(self.route))
        place = next((place for place in later if self.route[place] not in blocked), None)
        if start is None or place is None:
            return False
        # From the agent outward, so that a dead end costs no more than its own size.
        search = Search(graph, self._planner.landmarks, start, blocked - {start})
        self._planner.budget -= search.run(self.route[place], _DETOUR_WORK)
        if not search.knows(self.route[place]):
            return False
        detour = search.path_from(self.route[place])[::-1]
        self._follow(detour + self.route[place + 1 :], spot, self.destination)
        self.detour_end, self.until_aim = len(detour) - 1, 0.0
        return True

    def _rest(self) -> list[int]:
        """The nodes ahead: at least the last."""
        return self.route[min(self.place, len(self.route) - 1) :]

    def _spot_at(self, place: int) -> Spot:
        return self.destination if place == len(self.route) else self.ground.graph.spot_of(self.route[place])

    def _follow(self, route: list[int], spot: Spot, destination: Spot) -> None:
        """Take up a route that begins at the node which the agent walks from."""
        self.route, self.destination, self.is_pushed, self.detour_end = route, destination, False, 0
        first, second = self._spot_at(0), self._spot_at(1)
        self.place = int(spot == first or self.ground.passes(spot, second))
        self.waypoint = second if self.place else first

    def _is_off_the_graph(self, spot: Spot) -> bool:
        """Among thin walls, a line may lead through a cell that belongs to another region, or to none."""
        if self.waypoint is None or self.ground.terrain.walls is None:
            return False
        node, regions = self._rest()[0], self.ground.graph.regions
        return regions.at(self.ground.entry(spot)) != regions.at(node)

    def _plan(self, spot: Spot, target: Spot) -> bool:
        """Go straight, keep the route, or ask for a new one."""
        planner, ground = self._planner, self.ground
        planner.budget -= _PLAN_WORK
        start = ground.start(spot)
        if start is None or (found := planner.destination(ground, start, target, self.reach)) is None:
            return False
        (destination, goal), was_outdated = found, self.is_outdated
        self.target, self.is_outdated = target, False
        if self._smooth and ground.terrain.is_clear(
            *spot, *destination, ground.margin, ground.terrain.cheapest
        ):
            self.route, self.destination, self.place, self.waypoint = [goal], destination, 1, destination
            self.is_pushed, self.detour_end = False, 0
        elif start == goal:
            self._follow([goal], spot, destination)
        elif self.place < len(self.route) and self.route[-1] == goal and not was_outdated:
            self.destination = destination
        else:
            self.search, self.start = planner.search_for(ground.graph, goal), start
            planner.ask(self.search, start)
        return True

    def _await_route(self, spot: Spot) -> None:
        """Take the search's route, if it has found one from where the agent now is."""
        search, planner, ground = self.search, self._planner, self.ground
        assert search is not None
        if search.is_exhausted or search.knows(self.start):
            start = ground.start(spot)
            if start is not None and start != self.start and not search.is_exhausted:
                self.start = start
                planner.ask(search, start)
            if start is None or search.is_exhausted:
                self.search, self.is_outdated = None, True
            elif search.knows(start):
                self.search = None
                planner.budget -= _PLAN_WORK
                place = None if self.target is None else ground.place_for(self.target)
                end = place[0] if place and place[1] == search.goal else ground.graph.spot_of(search.goal)
                self._follow(search.path_from(start), spot, end)
                if search.edits != []:
                    self.note_changes(Changes(search.edits, ground.graph.width), spot)

    def _take_shortcut(self, spot: Spot) -> None:
        """Head for a later node that can be walked to directly, over ground no worse than the route's."""
        route, first, ground = self.route, self.place, self.ground
        if first == len(route):
            return
        terrain, (x, y), (to_x, to_y) = ground.terrain, spot, self._spot_at(first)
        lead = int(max(abs(to_x - x), abs(to_y - y)))
        ahead = min(max(_LOOKAHEAD - lead, 0), len(route) - first) if first >= self.detour_end else 0
        costs = [terrain.costs[node] for node in route[first : first + ahead + 1]]
        while ahead:
            to_x, to_y = end = self._spot_at(first + ahead)
            if terrain.is_clear(x, y, to_x, to_y, ground.margin, min(costs[: ahead + 1])):
                self.place, self.waypoint = first + ahead, end
                return
            ahead //= 2
        # Close to a node, the next one needs no margin.
        if (not lead and ground.radius and first >= self.detour_end) or ground.graph.node_at(x, y) == route[
            first
        ]:
            end = self._spot_at(first + 1)
            if end != spot and ground.passes(spot, end):
                self.place, self.waypoint = first + 1, end

    def _is_open(self, nodes: list[int]) -> bool:
        """Whether a stretch of the route can be walked, and on to the destination if it ends the route."""
        graph, last = self.ground.graph, nodes[-1]
        if not (graph.fits[last] and all(graph.has_step(a, b) for a, b in pairwise(nodes))):
            return False
        return last != self.route[-1] or self.ground.passes(graph.spot_of(last), self.destination)

    def _crosses(self, spot: Spot, cells: set[int]) -> bool:
        """Whether the line to the waypoint touches one of some cells."""
        assert self.waypoint is not None
        terrain = self.ground.terrain
        lines = spans(terrain.width, terrain.height, *spot, *self.waypoint, 0.0)
        return any(not cells.isdisjoint(range(first, end)) for first, end in lines)

    def _may_gain(self, spot: Spot) -> bool:
        """Whether a way past what was `opened` could cost less than the route."""
        graph, costs, rest = self.ground.graph, self.ground.terrain.costs, self._rest()
        cost = dist(spot, graph.spot_of(rest[0])) * costs[rest[0]]
        for a, b in pairwise(rest):
            cost += (costs[a] + costs[b]) / (2 if abs(a - b) in (1, graph.width) else ROOT_TWO)
        here, goal, rim = graph.node_at(*spot), graph.spot_of(rest[-1]), graph.reach
        landmarks = self._planner.landmarks
        for left, top, right, bottom in self.opened:
            box = left - rim, top - rim, right + rim + 1, bottom + rim + 1
            if (_gap_to(box, *spot) + _gap_to(box, *goal)) * graph.terrain.cheapest >= cost:
                continue
            if here is None or (left, top) != (right, bottom):
                return True
            cell, is_guided = top * graph.width + left, landmarks.are_ready
            from_here = landmarks.estimate(graph, here, cell, is_guided=is_guided)
            to_goal = landmarks.estimate(graph, rest[-1], cell, is_guided=is_guided)
            nodes = self.ground.nodes_near(graph.spot_of(cell), rim * 1.5)
            if any(from_here(node) + to_goal(node) < cost for node in nodes):
                return True
        return False


def _gap_to(box: Box, x: float, y: float) -> float:
    left, top, right, bottom = box
    return hypot(max(left - x, x - right, 0), max(top - y, y - bottom, 0))
