"""The moves under way: takes their steps, gives them to the game, and sees what it made of them."""

from collections.abc import Callable
from math import floor, hypot, inf
from typing import Any
from weakref import WeakKeyDictionary, ref

from cunning.navigation.bodies import Amount, Bodies, Body, amount_of, key_for
from cunning.navigation.geometry import TOLERANCE, Spot
from cunning.navigation.grid import Grid
from cunning.navigation.navigator import MOVE_FINISHED, REPATH_FAILED
from cunning.navigation.planner import Planner
from cunning.navigation.positions import Remainder, is_point, read_position, write_position
from cunning.navigation.steering import LONGEST_PERIOD, Steering
from cunning.navigation.walker import ARRIVED, STUCK, Walker
from cunning.runtime import Brain
from cunning.runtime.tooling import PAUSED

_PHYSICS_SLACK = 0.05  # in tiles: a game's physics never hits a point exactly
_BURST = 16  # moves begun in one frame, after which the rest set off over the next tenth of a second
_LEAST_PROGRESS = 0.1  # an agent that moves less than this share of its speed counts as stuck


class Traveler:
    """What outlasts a brain's moves."""

    __slots__ = ("answered", "began_at", "remainder")

    def __init__(self) -> None:
        self.remainder = Remainder()  # or a slow agent that often changes its mind would drift to one side
        self.began_at = -1.0
        """When its latest move did."""
        self.answered: int | None = None
        """A request whose answer the brain has yet to hear. A restored `move_to` would ask for it again."""


class Move:
    """One request to go somewhere."""

    def __init__(
        self, brain: Brain, traveler: Traveler, request: int, target: Any, radius: float, walker: Walker
    ) -> None:
        self.brain, self.traveler, self.remainder = ref(brain), traveler, traveler.remainder
        self.request, self.target, self.radius, self.walker = request, target, radius, walker
        self.fixed_target: Spot | None = None
        """The target in tiles, if it is a point that cannot change."""
        self.follows_thing, self.target_id = not is_point(target), id(target)
        self.target_seen: object = None
        self.target_spot: Spot = (0.0, 0.0)
        """In tiles, the game's point that is `target_seen`."""
        self.has_attribute = False
        """Whether the agent's position is its attribute, so that no function need be called for it."""
        self.body: Body | None = None
        self.steering: Steering | None = None
        """Only for a body with a radius."""
        self.is_over = False
        self.delay = 0.0
        """Seconds until it sets off."""
        self.written: tuple[float, float] | None = None
        """The point last given to the game."""
        self.spot: Spot = (0.0, 0.0)
        """The same, in tiles."""
        self.before: Spot = (0.0, 0.0)
        """Where the step began that led there."""
        self.is_doubted = False
        """Whether the agent may be stuck: the game has lately held it back, or its speed is 0."""
        # Since the agent last made progress: the time, and the squared steps asked for and really moved.
        self.waited = self.asked = self.gained = 0.0
        self.marked: tuple[float, float] | None = None  # where the game had it then

    @property
    def stride(self) -> Spot:
        """Its latest step."""
        return self.spot[0] - self.before[0], self.spot[1] - self.before[1]

    def is_stuck(self, spot: Spot, dt: float, stuck_after: float) -> bool:
        """Compare how far the game really moved the agent with how far it was asked to."""
        dx, dy = self.stride
        self.asked += dx * dx + dy * dy
        self.gained += (spot[0] - self.spot[0] + dx) * dx + (spot[1] - self.spot[1] + dy) * dy
        if self.gained > self.asked * _LEAST_PROGRESS and self.waited >= stuck_after / 4:
            shown = self.remainder.shown
            if shown is None or shown != self.marked:  # a remainder that grows is no progress yet
                self.waited = self.asked = self.gained = 0.0
                self.marked, self.is_doubted = shown, False
        is_stuck = self.waited >= stuck_after and self.gained <= self.asked * _LEAST_PROGRESS
        self.waited += dt
        return is_stuck


class Moves:
    """All the moves of one navigator. A brain has one at a time."""

    def __init__(
        self,
        grid: Grid,
        planner: Planner,
        bodies: Bodies,
        get_position: Callable[[Any], Any],
        set_position: Callable[[Any, tuple[float, float]], object] | None,
        speed: Amount,
        smooth: bool,
        stuck_after: float,
    ) -> None:
        self.grid, self.planner, self.bodies = grid, planner, bodies
        self._get_position, self._set_position, self._speed = get_position, set_position, speed
        self._has_defaults = get_position is read_position and set_position is write_position
        self._smooth, self._stuck_after = smooth, stuck_after
        self._size, (self._left, self._top) = grid.tile_size, grid.origin
        self.by_brain: dict[int, Move] = {}
        """By the `id` of their brains, in the order in which they are walked."""
        self.travelers: WeakKeyDictionary[Brain, Traveler] = WeakKeyDictionary()
        self.dt = 0.0
        """That of the last update."""
        self.now = 0.0
        self.begun = 0
        """How many brains have set off since then, but for those that do so all the time."""
        self.is_updating = False

    def of(self, brain: Brain) -> Move | None:
        """A brain's move, if it is making one."""
        move = self.by_brain.get(id(brain))
        return move if move is not None and move.brain() is brain else None

    def new_move(self, brain: Brain, traveler: Traveler, request: int, target: Any, radius: float) -> Move:
        """A move that is not yet under way. Its radius is in tiles."""
        walker = Walker(self.planner, self.planner.points, radius, self._smooth)
        move = Move(brain, traveler, request, target, radius, walker)
        move.has_attribute = self._has_defaults and not isinstance(brain.agent, dict)
        if type(target) is tuple and not move.follows_thing:
            move.fixed_target = self.grid._spot_of(target, target)
        return move

    def new_steering(self, move: Move, body: Body) -> Steering:
        target_key = None if move.fixed_target else key_for(move.target)
        return Steering(self.bodies, body, move.walker, move.radius, target_key, self._stuck_after)

    def begin(self, brain: Brain, request: int, target: Any, radius: float) -> None:
        """Start a move, and fail the brain's earlier one."""
        if (earlier := self.by_brain.get(id(brain))) is not None:
            if earlier.brain() is brain and earlier.request != request:
                self._finish(brain, earlier, "replaced")
            else:
                self.end(id(brain), earlier)
        if (traveler := self.travelers.get(brain)) is None:
            traveler = self.travelers[brain] = Traveler()
        move = self.new_move(brain, traveler, request, target, radius / self._size)
        move.body = self.bodies.add_agent(brain)
        if move.body is not None:
            self.fit(move, move.body.radius)
        if self.now - traveler.began_at > 0.25:  # or a move that is renewed on every tick would never start
            self.begun += 1
            if self.begun > _BURST * max(1, len(self.by_brain) // 300):
                move.delay = (1.5 + self.begun % 5) / 60
        traveler.began_at = self.now
        self.by_brain[id(brain)] = move

    def fit(self, move: Move, radius: float) -> None:
        """Start a move afresh, for a body of a radius."""
        body, walker = move.body, move.walker
        assert body is not None
        self.planner.refresh()
        walker.stop()
        body.stand()
        walker.ground, walker.reach, move.steering = self.planner.ground(radius), move.radius, None
        if radius:
            move.steering = self.new_steering(move, body)

    def end(self, key: int, move: Move) -> None:
        """Drop a move, without telling its brain."""
        if not move.is_over:
            move.is_over = True
            del self.by_brain[key]
            move.walker.stop()
            if move.body is not None:
                move.body.stand()

    def clear(self) -> None:
        """Drop every move, search and body."""
        for key, move in list(self.by_brain.items()):
            self.end(key, move)
        self.travelers.clear()
        self.bodies.clear()
        self.planner.clear()

    def update(self, dt: float) -> list[Exception]:
        """Play a frame, and return what the game's functions raised."""
        planner = self.planner
        self.dt, self.is_updating = dt, True
        try:
            if planner.version != planner.terrain.version or planner.backlog != []:
                self._note_edits()
            planner.begin_frame(dt, len(self.by_brain), is_busy=self.begun > 4 * _BURST)
            self.now, self.begun = self.now + dt, 0
            errors = self.bodies.watch() if self.bodies.by_key else []
            errors += self._walk_all(dt)
            if planner.queue and planner.version == planner.terrain.version:
                planner.work()
        finally:
            self.is_updating = False
        return errors

    def _walk_all(self, dt: float) -> list[Exception]:
        errors: list[Exception] = []
        located: dict[int, Spot] = {}  # a crowd's target is asked for its position once
        planner, terrain = self.planner, self.planner.terrain
        size, left, top, width = self._size, self._left, self._top, terrain.width
        get_position, set_position, speed_of = self._get_position, self._set_position, self._speed
        for key, move in list(self.by_brain.items()):
            if move.is_over:  # an earlier agent's step may have stopped this brain
                continue
            if (brain := move.brain()) is None:
                self.end(key, move)
                continue
            try:
                if brain._state.mode & PAUSED:
                    if move.steering is not None:
                        move.steering.halt()
                    continue
                if move.delay:
                    move.delay = max(move.delay - dt, 0.0)
                    if move.delay:
                        continue
                target = move.fixed_target or located.get(move.target_id)
                if target is None:
                    point = get_position(move.target) if move.follows_thing else move.target
                    if point is not move.target_seen:
                        move.target_spot = self.grid._spot_of(point, move.target)
                        move.target_seen = point if type(point) is tuple else None  # any other may change
                    target = located[move.target_id] = move.target_spot
                if planner.version != terrain.version:
                    self._note_edits()
                agent, walker, body = brain.agent, move.walker, move.body
                speed = speed_of(agent) if callable(speed_of) else speed_of
                if type(speed) is not float or not 0 <= speed < inf:
                    speed = amount_of("speed", speed)
                position = agent.position if move.has_attribute else get_position(agent)
                x, y = before = move.spot if position is move.written else self._locate(agent, position, move)
                if body is not None and body.radius != walker.ground.radius:
                    self.fit(move, body.radius)

                distance, outcome, after = speed * dt / size, None, before
                # The two fast paths are for the frames in which nothing happens on the way.
                is_far = 0 < distance < hypot(target[0] - x, target[1] - y) - walker.reach - TOLERANCE
                if (steering := move.steering) is not None:
                    body = steering.body
                    if (
                        is_far
                        and distance < steering.left
                        and steering.is_safe
                        and steering.elapsed < LONGEST_PERIOD
                    ):
                        to_x, to_y = x + steering.ux * distance, y + steering.uy * distance
                        for other, keep in steering.close:
                            if hypot(to_x - other.x, to_y - other.y) < keep + distance and other.radius:
                                break
                        else:
                            body.x, body.y = after = to_x, to_y
                            steering.left -= distance
                            steering.elapsed += dt
                    if after is before:
                        outcome = steering.advance(x, y, target, speed / size, dt)
                        after = body.x, body.y
                else:
                    if is_far and distance < walker.until_aim and (waypoint := walker.waypoint) is not None:
                        dx, dy = waypoint[0] - x, waypoint[1] - y
                        if distance < (gap := hypot(dx, dy)):
                            after = x + dx * distance / gap, y + dy * distance / gap
                            if walker.is_pushed and (
                                terrain.walls or floor(after[1]) * width + floor(after[0]) != walker.cell
                            ):
                                after = before
                            else:
                                walker.until_aim -= distance
                    if after is before:
                        after, outcome = walker.advance(before, target, distance)
                        if walker.is_waiting:
                            move.waited = move.asked = move.gained = 0.0
                        elif not speed:
                            move.is_doubted = True
                    if move.is_doubted and move.is_stuck(before, dt, self._stuck_after) and not outcome:
                        outcome = STUCK

                move.before, move.spot = before, after
                move.written = point = (after[0] + left) * size, (after[1] + top) * size
                if set_position is None:
                    if walker.is_at_destination(before, target, _PHYSICS_SLACK):
                        outcome = ARRIVED
                    elif outcome is ARRIVED and after != before:
                        outcome = None
                elif after != before:
                    if move.remainder.is_needed:
                        move.remainder.write(agent, point, get_position, set_position)
                    elif move.has_attribute and type(position) is tuple:
                        agent.position = point
                    else:
                        set_position(agent, point)
                if outcome is not None:
                    self._conclude(brain, move, target, outcome)
            except Exception as error:
                errors.append(error)
                self._finish(brain, move, "error")
        return errors

    def _conclude(self, brain: Brain, move: Move, target: Spot, outcome: str) -> None:
        if outcome is ARRIVED and self._set_position is not None:
            now = self._locate(brain.agent, self._get_position(brain.agent), move)
            if now is not move.spot and not move.walker.has_arrived(now, target):  # the game has refused
                if move.waited <= self._stuck_after:
                    return
                outcome = STUCK
        if outcome is ARRIVED and move.body is not None:
            move.body.arrived_at = (*target, move.walker.reach, *move.spot)
        self._finish(brain, move, None if outcome is ARRIVED else outcome)

    def _locate(self, agent: Any, position: Any, move: Move) -> Spot:
        """Where the game has a walking agent, which may not be where it was put."""
        x, y = position
        if move.remainder.is_needed and self._set_position is not None:
            x, y = move.remainder.added_to(float(x), float(y))
            move.is_doubted = move.is_doubted or move.remainder.shown is not None
        if (written := move.written) is None:
            return self.grid._spot_of((x, y), agent)
        dx, dy = float(x - written[0]) / self._size, float(y - written[1]) / self._size
        if (gap := hypot(dx, dy)) <= TOLERANCE:
            return move.spot
        move.walker.is_pushed = True
        if move.steering is not None:
            move.steering.note_push(gap)
        if not gap <= 1:  # its route may now be far from the best
            move.walker.drop_route()
            return self.grid._spot_of((x, y), agent)
        (x, y), (from_x, from_y) = move.spot, move.before
        if (2 * dx + x - from_x) * (x - from_x) + (2 * dy + y - from_y) * (y - from_y) <= 0:
            move.is_doubted = True
        return x + dx, y + dy

    def _note_edits(self) -> None:
        changes = self.planner.take_changes()
        for move in self.by_brain.values():
            waypoint = move.walker.waypoint
            move.walker.note_changes(changes, move.spot)
            if (steering := move.steering) is not None:
                graph, (x, y) = steering.ground.graph, move.spot
                near = changes.near_dearer(graph.reach + 1)
                if changes.is_everything or floor(y) * graph.width + floor(x) in near:
                    steering.is_wedged, steering.is_safe = True, False
                if move.walker.waypoint != waypoint:
                    steering.left = 0.0

    def _finish(self, brain: Brain, move: Move, failure: str | None) -> None:
        self.end(id(brain), move)
        move.traveler.answered = move.request
        name = MOVE_FINISHED if failure is None else REPATH_FAILED
        brain.send(name, data=failure, request=move.request, failed=failure is not None)
