"""Walks a body along its route and among other bodies. Lengths here are in tiles.

About eight times a second a body *steers*: it looks at its neighbors, and turns aside from those that it
would run into. In between it holds its course, and only slides along the bodies and walls that it touches.
Where two cannot pass, the one of lower rank is pushed back. A body that still gets nowhere looks for a way
around those who stand, and as a last resort squeezes past.
"""

from collections.abc import Hashable
from math import asin, atan2, cos, dist, hypot, sin, sqrt, tau
from operator import itemgetter

from cunning.navigation.bodies import Bodies, Body
from cunning.navigation.gathering import Gathering
from cunning.navigation.geometry import TOLERANCE, Spot
from cunning.navigation.ground import BodyGround
from cunning.navigation.walker import ARRIVED, NO_PATH, STUCK, Walker

# Distances between centers, as shares of the sum of two radii
_LEAST = 0.95  # no step leads closer
_PRESSING = 0.98  # kept by the one who goes first
_TOUCHING = 1.02  # ends a move to a body
_YIELDING = 1.05  # kept by the one who gives way, which is how it gets pushed
_PASSING = 1.04  # aimed for in going around one
_BESIDE = 2.2  # from a gathering, where a latecomer begins to go around it

_PERIOD = 0.13  # seconds between two steerings
LONGEST_PERIOD = 2.5 * _PERIOD
_LONGEST_TRAVEL = 0.5  # between two steerings
_LOOK = 2.5  # how far ahead it looks, in such travels
_WIDEST_TURN = 1.7  # radians
_WIDEST_DODGE = 1.2  # around one who is walking too, for whom it is better to wait
_WIDEST_CIRCLING = 2.2  # around a gathering
_SHARE = 0.6  # of a dodge, since the other dodges too
_KEEP_RIGHT = 0.25  # radians by which a turn to the right may be the wider, so that streams form lanes
_MOST_CLOSE = 14  # bodies that it minds between two steerings
_LONGEST_CHAIN = 6  # bodies through which a push is passed on
_DROP_BACK = 0.5  # the share of its speed at which a body lets one beside it go ahead
_SLOW = 0.3  # the share of its speed under which a body makes no progress

# Seconds without progress
_DETOUR_AFTER = 0.3
_DETOUR_EVERY = 0.8
_JOIN_AFTER = 0.7
_SQUEEZE_AFTER = 1.0
_QUEUE_FOR = 20.0

_MOST_DETOURS = 8
_DETOUR_RANGE = 6.0


class Steering:
    """One move of a body."""

    def __init__(
        self,
        bodies: Bodies,
        body: Body,
        walker: Walker,
        radius: float,
        target_key: Hashable,
        stuck_after: float,
    ) -> None:
        self._bodies, self.body, self.walker, self._stuck_after = bodies, body, walker, stuck_after
        assert isinstance(walker.ground, BodyGround)
        self.ground = walker.ground
        self._radius, self._target_key = radius, target_key
        self._target_body: Body | None = None
        self.ux = self.uy = 0.0
        """Its course."""
        self.travel = self.left = 0.0
        """How far it goes between two steerings, and how much of that is left."""
        self.elapsed = 0.0
        """Seconds since it last did."""
        self.close: list[tuple[Body, float]] = []
        """Those that it may touch until then, and the distance that it keeps from each."""
        self.side = 0
        """The way that it last turned aside: 1, -1, or 0 if it did not."""
        self.is_jostled = False
        """Whether it has left its line since it last steered."""
        self.is_wedged = True
        """Whether it may be reaching into a wall, where the game or an edit has put it."""
        self.is_safe = False
        """Whether its course is sure to touch no wall."""
        self.remaining = -1.0
        """The way to the waypoint when it last steered, or -1."""
        self.gain = self.stalled = 0.0
        """The way made good, and the seconds lost, since it last made real progress."""
        self.held = 0.0
        """The latest of those seconds that came in a row."""
        self.detours = 0
        self.squeeze = 0.0
        """How far it may still go through other agents."""
        self.gathering = Gathering(bodies, body, walker)

    def note_push(self, distance: float) -> None:
        """The game has put the body somewhere else."""
        self.is_jostled = self.is_wedged = True
        self.is_safe = False
        self.left = self.left - distance if distance <= 1 else 0.0

    def halt(self) -> None:
        """Stand until the next `advance`."""
        self.body.stand()
        self.left, self.remaining = 0.0, -1.0

    def advance(self, x: float, y: float, target: Spot, speed: float, dt: float) -> str | None:
        """Move the body for a frame. Return how its move ends, if it does."""
        body, walker, distance = self.body, self.walker, speed * dt
        self.elapsed += dt
        body.x, body.y = x, y
        while True:
            outside = hypot(target[0] - x, target[1] - y) - walker.reach
            if outside <= TOLERANCE and walker.has_arrived((x, y), target):
                return ARRIVED
            if self.left <= 1e-9 or self.elapsed > LONGEST_PERIOD:
                if (outcome := self._steer(target, speed)) is not None or not self.left:
                    return outcome
                outside = hypot(target[0] - x, target[1] - y) - walker.reach
            if distance <= 0:
                return None
            stride = distance if distance < self.left else self.left
            if 0 < outside < stride:
                stride = outside if outside > 0.01 else min(stride, 0.01)
            if stride > body.radius / 2:  # or it could pass through something
                stride = max(body.radius / 2, 0.001)
            distance -= stride
            self.left -= stride
            to_x, to_y = x + self.ux * stride, y + self.uy * stride
            is_touching = False
            for other, keep in self.close:
                dx, dy = to_x - other.x, to_y - other.y
                if dx * dx + dy * dy < keep * keep and other.radius:
                    if not other.speed and self.gathering.joins(
                        other, target, is_held_up=self.held >= _JOIN_AFTER
                    ):
                        return ARRIVED
                    if not (gap := sqrt(dx * dx + dy * dy)):
                        dx, dy, gap = cos(body.number) * TOLERANCE, sin(body.number) * TOLERANCE, TOLERANCE
                    to_x, to_y, is_touching = other.x + dx * keep / gap, other.y + dy * keep / gap, True
            if is_touching or self.is_jostled or self.is_wedged:
                to_x, to_y = self._slide(x, y, to_x, to_y, stride, is_touching)
            body.x, body.y = x, y = to_x, to_y
            if distance <= 0 and outside > stride + TOLERANCE:
                return None

    def _slide(self, x: float, y: float, to_x: float, to_y: float, stride: float, is_touching: bool) -> Spot:
        """Where a step that is off the line ends: within its length, and in no wall or body."""
        ground = self.ground
        if is_touching:
            self.is_jostled, self.is_safe = True, False
            to_x, to_y = _toward(x, y, to_x, to_y, stride)
        free = ground.clear_of_walls(to_x, to_y)
        if self.is_wedged and free != (to_x, to_y) and (out := ground.clear_of_walls(x, y)) != (x, y):
            node = None if out else ground.start((x, y))
            self.is_jostled = True
            return _toward(x, y, *(out or ((x, y) if node is None else ground.graph.spot_of(node))), stride)
        self.is_wedged = False
        if free is None:
            return x, y
        if free != (to_x, to_y):
            if hypot(free[0] - x, free[1] - y) > 1.5 * stride:
                return x, y
        elif not is_touching:
            return free
        (to_x, to_y), radius = free, self.body.radius
        for other, _ in self.close:
            dx, dy, least = to_x - other.x, to_y - other.y, (radius + other.radius) * _LEAST
            if dx * dx + dy * dy < least * least and other.radius:
                # One that overlaps already may slide, or a heap could never come apart.
                before = hypot(x - other.x, y - other.y)
                if before >= least or least * 0.9 < before > hypot(dx, dy):
                    return x, y
        return free

    def _steer(self, target: Spot, speed: float) -> str | None:
        """Follow the route, note the progress, and set a course among the neighbors."""
        body, walker = self.body, self.walker
        spot = x, y = body.x, body.y
        self._bodies.file(body, x, y)
        if self._target_key is not None:
            other = self._target_body = self._bodies.by_key.get(self._target_key)
            touch = (body.radius + other.radius) * _TOUCHING if other and other.radius else 0.0
            walker.reach = touch if touch > self._radius else self._radius
            if walker.has_arrived(spot, target):
                return ARRIVED
        walker.until_aim -= self.travel - self.left
        elapsed, self.elapsed, self.travel, self.left = self.elapsed, 0.0, 0.0, 0.0
        if self.close:
            self.close = [each for each in self.close if each[0].radius]
        progress = 0.0
        if (waypoint := walker.waypoint) is not None:
            gap = hypot(waypoint[0] - x, waypoint[1] - y)
            progress = self.remaining - gap if self.remaining >= 0 else speed * elapsed
            if gap <= 2 * TOLERANCE:
                if walker.is_at_destination(spot, target, 2 * TOLERANCE):
                    return ARRIVED  # as near as it fits
                spot = body.x, body.y = x, y = waypoint
        if self.is_jostled:
            walker.is_pushed = True
        if (
            waypoint is None
            or walker.until_aim <= 0
            or spot == waypoint
            or (self.is_jostled and (gap < 0.7 or self.stalled))
        ):
            route, place = walker.route, walker.place
            if not walker.aim(spot, target, is_jostled=self.is_jostled):
                return ARRIVED if walker.is_at_destination(spot, target, 2 * TOLERANCE) else NO_PATH
            if walker.route is route and walker.place < place:
                progress -= place - walker.place
            if self.is_jostled:
                walker.until_aim = min(walker.until_aim, 1.5)
        if walker.waypoint is None:
            self.halt()
            return None
        if self.side and self.gathering.is_circling:
            self.gathering.circled += elapsed
            self.held = 0.0
        elif progress > _SLOW * speed * elapsed and not self.stalled:
            self.squeeze = max(self.squeeze - progress, 0.0)
        elif self._note_delay(progress, speed, elapsed, spot):
            return STUCK
        self._set_course(target, speed)
        return None

    def _note_delay(self, progress: float, speed: float, elapsed: float, spot: Spot) -> bool:
        """Try ever harder to get on. Tell whether the move must be given up."""
        body = self.body
        self.gain = max(self.gain + progress, -2.0)
        self.squeeze = max(self.squeeze - max(progress, 0), 0.0)
        if self.gain >= min(body.radius, speed * _DETOUR_AFTER) > 0:
            self.gain = self.stalled = self.held = 0.0
            return False
        if progress > _SLOW * speed * elapsed:
            self.held = 0.0
            return False
        before = self.stalled
        self.stalled += elapsed
        self.held += elapsed
        if not (self.close or self.side) or not speed or self.squeeze:
            return self.held >= self._stuck_after and not (
                speed and any(each.speed for each, _ in self.close)
            )
        is_due = (before - _DETOUR_AFTER) // _DETOUR_EVERY != (self.stalled - _DETOUR_AFTER) // _DETOUR_EVERY
        if (
            is_due
            and not self.gathering.circled
            and self.detours < _MOST_DETOURS
            and not (self.close and all(each.speed for each, _ in self.close))
        ):
            standing = [each for each in self._around(spot) if not each.speed]
            if standing and self._go_around(spot, standing):
                self.detours += 1
                self.gain = self.stalled = self.held = 0.0
                return False
        is_first = body.rank[2] == 0 and all(
            not other.speed or other.rank <= body.rank for other, _ in self.close
        )
        if (is_first and max(self.held, self.stalled / 3) >= _SQUEEZE_AFTER) or self.stalled >= _QUEUE_FOR:
            solid = [each for each in self._around(spot) if not self._may_squeeze_past(each)]
            if solid and (self.detours >= 2 * _MOST_DETOURS or not self._go_around(spot, solid)):
                return self.stalled >= self._stuck_after
            self.detours += bool(solid)
            self.squeeze, self.gain, self.stalled, self.held = 4 * body.radius, 0.0, 0.0, 0.0
        return False

    def _may_squeeze_past(self, other: Body) -> bool:
        return other.is_agent and (other.speed > 0 or other.priority <= self.body.priority)

    def _around(self, spot: Spot) -> list[Body]:
        return [
            each
            for each in self._bodies.index.near(_DETOUR_RANGE + 1, *spot)
            if each.radius
            and each not in (self.body, self._target_body)
            and dist(spot, (each.x, each.y)) < _DETOUR_RANGE
        ]

    def _go_around(self, spot: Spot, others: list[Body]) -> bool:
        ground = self.ground
        blocked = {
            n for each in others for n in ground.nodes_near((each.x, each.y), ground.radius + each.radius)
        }
        return self.walker.go_around(spot, blocked)

    def _set_course(self, target: Spot, speed: float) -> None:
        body, walker, bodies = self.body, self.walker, self._bodies
        assert walker.waypoint is not None
        x, y, radius = body.x, body.y, body.radius
        ux, uy = walker.waypoint[0] - x, walker.waypoint[1] - y
        self.remaining = way = hypot(ux, uy) or TOLERANCE
        ux, uy = ux / way, uy / way
        travel = speed * _PERIOD if speed * _PERIOD < _LONGEST_TRAVEL else _LONGEST_TRAVEL
        to_go = hypot(target[0] - x, target[1] - y) - walker.reach
        look = travel * _LOOK + radius
        free = min(look, way + radius, max(to_go, 0.0) + TOLERANCE)  # the stretch that must be free
        rank = (body.priority, walker.place - len(walker.route) - way, 0)
        vx, vy = ux * speed, uy * speed
        close: list[Body] = []
        ahead: list[tuple[float, float, float, Body]] = []  # where each will be, along and across the course
        is_blocked = is_oncoming = False
        pace = 1.0
        # One that is alone looks farther, and so need not look again so soon.
        nearest = sight = look if self.close or self.is_jostled else 2 * look
        for other in bodies.index.near(radius + bodies.largest + sight + _LONGEST_TRAVEL, x, y):
            apart, room = hypot(other.x - x, other.y - y), radius + other.radius
            if apart > room + sight or other is body or room == radius:
                continue
            if apart - room < nearest:
                nearest = apart - room
            if apart > room + look:
                continue
            if (
                self.squeeze
                and self._may_squeeze_past(other)
                and (other.speed or not self.gathering.holds(other, target))
            ):
                continue
            dx, dy, gap = other.x - x, other.y - y, apart - room * _YIELDING
            if other.speed:
                if gap < travel + min(other.speed * _PERIOD, _LONGEST_TRAVEL):
                    close.append(other)
                    if gap < 0.1 * room and other.rank > rank:
                        is_alongside = other.vx * ux + other.vy * uy > 0 and dx * ux + dy * uy > -0.4 * room
                        if is_alongside and (vx - other.vx) * dx + (vy - other.vy) * dy > 0.03 * speed * room:
                            pace = _DROP_BACK  # or it would be carried along for good
                        elif other.vx * dx + other.vy * dy < 0 and other.rank[2] > -_LONGEST_CHAIN:
                            rank = other.rank[0], other.rank[1], other.rank[2] - 1
                closing = (vx - other.vx) * dx + (vy - other.vy) * dy
                if (
                    closing <= 0.25 * speed * apart
                    or other.priority < body.priority
                    or (self.stalled > _DETOUR_AFTER and other.rank < rank)
                ):
                    continue
                if gap > 0:
                    dx, dy = dx + other.vx * gap * apart / closing, dy + other.vy * gap * apart / closing
            elif gap < 2 * travel:
                close.append(other)
            along, across = dx * ux + dy * uy, dy * ux - dx * uy
            if along > -room and other is not self._target_body:
                room *= _PASSING
                ahead.append((along, across, room, other))
                if along > 0 and -room < across < room and along - sqrt(room * room - across * across) < free:
                    is_blocked = True
                    is_oncoming = is_oncoming or other.vx * ux + other.vy * uy < 0
        body.rank = rank
        if len(close) > _MOST_CLOSE:
            close = sorted(close, key=lambda other: hypot(other.x - x, other.y - y) - other.radius)[
                :_MOST_CLOSE
            ]
        self.close = (
            [
                (
                    other,
                    (radius + other.radius) * (_YIELDING if other.speed and other.rank > rank else _PRESSING),
                )
                for other in close
            ]
            if close
            else []
        )
        turn = (
            self._turn(ahead, target, free, ux, uy, is_oncoming)
            if is_blocked and self.held < _JOIN_AFTER
            else 0.0
        )
        self.side = (turn > 0) - (turn < 0)
        # A line that it has left stays unsafe until the walker has checked it.
        self.is_jostled = bool(turn) or walker.is_pushed
        if turn:
            ux, uy = ux * cos(turn) - uy * sin(turn), ux * sin(turn) + uy * cos(turn)
        elif nearest > 2.2 * travel > 0 and not self.is_jostled:
            travel = nearest / 2.2
        self.ux, self.uy = ux * pace, uy * pace
        self.travel = self.left = (travel or TOLERANCE) if travel < way else way
        self.is_safe = not (self.is_jostled or self.is_wedged) or self.ground.is_open_around(x, y)
        body.speed, body.vx, body.vy = speed, ux * speed, uy * speed

    def _turn(
        self,
        ahead: list[tuple[float, float, float, Body]],
        target: Spot,
        free: float,
        ux: float,
        uy: float,
        is_oncoming: bool,
    ) -> float:
        """The least angle by which to turn to pass all who are ahead; 0 if there is no room."""
        body, gathering, sectors = self.body, self.gathering, []
        widest, share, is_circling, is_measured = _WIDEST_TURN, 1.0, gathering.is_circling, False
        for along, across, room, other in ahead:
            apart = hypot(along, across)
            if not other.speed and gathering.holds(other, target):
                if not is_measured:
                    gathering.measure(target, is_beside=apart < _BESIDE * room)
                    is_measured = True
                if gathering.is_worth_touching(other, target):
                    continue
            if apart - room < free and not (other.speed and is_circling):
                middle, half = atan2(across, along), asin(room / apart if room < apart else 1.0)
                sectors.append((middle - half, middle + half))
                if other.speed and -half < middle < half and other.priority <= body.priority:
                    is_head_on = other.vx * ux + other.vy * uy < -0.7 * other.speed
                    widest, share = max(_WIDEST_DODGE, half + 0.01 if is_head_on else 0), _SHARE
        right, left = _nearest_openings(sectors)
        if not right:
            return 0.0
        bias = (tau if is_circling else 0.5) * self.side + _KEEP_RIGHT * is_oncoming
        for turn in (right, left) if right - bias <= -left else (left, right):
            if abs(turn) < (_WIDEST_CIRCLING if is_circling else widest):
                probe = min(free, 2 * body.radius)
                x = body.x + (ux * cos(turn) - uy * sin(turn)) * probe
                y = body.y + (ux * sin(turn) + uy * cos(turn)) * probe
                spot = self.ground.clear_of_walls(x, y)
                if spot is not None and hypot(spot[0] - x, spot[1] - y) < 0.3 * probe:
                    return turn if is_circling else turn * share
        return 0.0


def _nearest_openings(sectors: list[tuple[float, float]]) -> tuple[float, float]:
    """The angles nearest to 0, on the right and on the left, that lie in none of some sectors."""
    right = left = 0.0
    for first, last in sorted(sectors):
        if first < right < last:
            right = last
    for first, last in sorted(sectors, key=itemgetter(1), reverse=True):
        if first < left < last:
            left = first
    return right, left


def _toward(x: float, y: float, to_x: float, to_y: float, most: float) -> Spot:
    gap = hypot(to_x - x, to_y - y)
    return (to_x, to_y) if gap <= most else (x + (to_x - x) * most / gap, y + (to_y - y) * most / gap)
