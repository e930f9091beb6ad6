"""The ready navigator: moves the game's agents over a grid."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import dist, inf
from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary

from cunning.navigation.geometry import Spot
from cunning.navigation.grid import Grid
from cunning.navigation.navigator import MOVE_FINISHED, QUERY_FINISHED, REPATH_FAILED, Point
from cunning.navigation.planner import TOLERANCE, Planner
from cunning.navigation.positions import Remainder, read_position, write_position
from cunning.navigation.walker import Walker
from cunning.runtime import Brain

_LEAST_PROGRESS = 0.1  # an agent that moves less than this share of its speed counts as stuck


@dataclass(slots=True)
class _Move:
    request: int
    target: Any
    walker: Walker
    remainder: Remainder
    is_over: bool = False
    written: tuple[float, float] | None = None  # the point last given to the game
    spot: Spot = (0.0, 0.0)  # the same, in tiles
    stride: Spot = (0.0, 0.0)  # the step that led there
    # Since the agent last made progress: the time, and the squared steps asked for and really moved.
    waited: float = 0.0
    asked: float = 0.0
    gained: float = 0.0
    marked: tuple[float, float] | None = None  # where the game had it then


class GridNavigator:
    """A `Navigator` over a `Grid`. Call `update(dt)` once a frame.

    `get_position(thing)` and `set_position(agent, point)` read and write the game's objects. `speed` is
    in units a second: a number, or a function of the agent. With `smooth`, agents walk straight where the
    ground allows. A move fails after `stuck_after` seconds without progress.
    """

    def __init__(
        self,
        grid: Grid,
        *,
        get_position: Callable[[Any], Any] = read_position,
        set_position: Callable[[Any, tuple[float, float]], object] = write_position,
        speed: float | Callable[[Any], float],
        smooth: bool = True,
        stuck_after: float = 1.0,
    ) -> None:
        if not callable(speed):
            _check_amount("speed", speed)
        if not stuck_after > 0:
            raise ValueError(f"stuck_after must be a positive number of seconds, not {stuck_after!r}")
        self._grid = grid
        self._size = grid.tile_size
        self._get_position = get_position
        self._set_position = set_position
        self._speed = speed
        self._smooth = smooth
        self._stuck_after = stuck_after
        self._planner = Planner(grid._terrain, grid._regions)
        self._updates = 0
        """How many times `update` has been called."""
        self._moves: WeakKeyDictionary[Brain, _Move] = WeakKeyDictionary()
        # These outlast a move, or a slow agent that often changes its mind would drift to one side.
        self._remainders: WeakKeyDictionary[Brain, Remainder] = WeakKeyDictionary()

    @property
    def grid(self) -> Grid:
        """The map."""
        return self._grid

    def position_of(self, thing: Any) -> tuple[float, float]:
        """Where an agent, a target or a point is."""
        try:
            x, y = thing if _is_point(thing) else self._get_position(thing)
        except Exception as error:
            hint = f'; in an asset, an expression starts with "=": ={thing}' if isinstance(thing, str) else ""
            error.add_note(f"{thing!r} is neither a point (x, y) nor a thing that get_position locates{hint}")
            raise
        return float(x), float(y)

    def line_of_sight(self, a: Any, b: Any) -> bool:
        """Whether nothing opaque lies between two things or points."""
        return self._grid.line_of_sight(self.position_of(a), self.position_of(b))

    def path_length(self, agent: Any, thing: Any) -> float | None:
        """The length of the path from the agent's cell to the thing's, or `None` if there is none."""
        start = self._planner.start_cell(self._spot_of(agent))
        goal = self._planner.entry_cell(self._spot_of(thing))
        region_at = self._planner.regions.at
        if start is None or goal is None or region_at(start) != region_at(goal):
            return None
        return self._planner.length(start, goal) * self._size

    def begin_move(self, brain: Brain, request: int, target: Any, radius: float) -> None:
        """Send the brain's agent on its way. A move that it was making fails."""
        self._spot_of(target)  # a target with no position is the fault of the action that names it
        if (earlier := self._moves.get(brain)) is not None and earlier.request != request:
            self._finish(brain, earlier, "replaced")
        walker = Walker(self._planner, radius / self._size, self._smooth)
        self._moves[brain] = _Move(request, target, walker, self._remainders.setdefault(brain, Remainder()))

    def begin_query(self, brain: Brain, request: int, points: Sequence[Point]) -> None:
        """Tell the brain which points its agent can reach."""
        planner, spot = self._planner, self._grid._spot
        start = planner.start_cell(self._spot_of(brain.agent))
        region = None if start is None else planner.regions.at(start)
        answer = [point if planner.region_at(spot(*point)) == region else None for point in points]
        brain.send(QUERY_FINISHED, data=answer, request=request)

    def cancel(self, brain: Brain, request: int) -> None:
        """Stop a move where it is."""
        if (move := self._moves.get(brain)) is not None and move.request == request:
            move.is_over = True
            del self._moves[brain]

    def clear(self) -> None:
        """Forget every move, without telling the brains."""
        for brain, move in list(self._moves.items()):
            self.cancel(brain, move.request)
        self._remainders.clear()

    def route(self, brain: Brain) -> list[tuple[float, float]]:
        """The points still ahead of a brain's agent, for drawing."""
        move = self._moves.get(brain)
        return [] if move is None else list(map(self._grid._point, move.walker.ahead()))

    def update(self, dt: float) -> None:
        """Move every agent that is on its way.

        An exception in the game's functions fails that agent's move and is raised after the others move.
        """
        _check_amount("dt", dt)
        self._updates += 1
        errors: list[Exception] = []
        moving: list[tuple[Brain, _Move, Spot]] = []
        located: dict[int, Spot] = {}  # a crowd's target is asked for its position once
        for brain, move in list(self._moves.items()):
            try:
                if not brain.paused:
                    if (target := located.get(id(move.target))) is None:
                        target = located[id(move.target)] = self._spot_of(move.target)
                    moving.append((brain, move, target))
            except Exception as error:
                errors.append(error)
                self._finish(brain, move, "error")
        self._planner.begin_frame(target for _, _, target in moving)
        for brain, move, target in moving:
            try:
                if not move.is_over:  # an earlier agent's step may have stopped this brain
                    self._advance(brain, move, target, dt)
            except Exception as error:
                errors.append(error)
                self._finish(brain, move, "error")
        if errors:
            raise errors[0] if len(errors) == 1 else ExceptionGroup("several agents could not move", errors)

    def _advance(self, brain: Brain, move: _Move, target: Spot, dt: float) -> None:
        agent, walker, size = brain.agent, move.walker, self._size
        speed = self._speed(agent) if callable(self._speed) else self._speed
        _check_amount("speed", speed)
        before = self._locate(agent, move)
        distance = speed * dt / size
        cruised = walker.cruise(before, target, distance)
        after = cruised or walker.advance(before, target, distance)
        if after is None:
            self._finish(brain, move, "no path")
            return
        is_stuck = self._is_stuck(move, before, dt)
        move.spot, move.stride = after, (after[0] - before[0], after[1] - before[1])
        if after != before:
            left, top = self._grid._origin  # `_point`, without the call on every frame
            move.written = (after[0] + left) * size, (after[1] + top) * size
            if move.remainder.is_needed:
                move.remainder.write(agent, move.written, self._get_position, self._set_position)
            else:
                self._set_position(agent, move.written)
        is_there = cruised is None and walker.has_arrived(after, target)
        if is_there and walker.has_arrived(self._locate(agent, move), target):  # the game may have refused
            self._finish(brain, move, None)
        elif is_stuck:
            self._finish(brain, move, "stuck")

    def _locate(self, agent: Any, move: _Move) -> Spot:
        x, y = self._get_position(agent)
        if move.remainder.is_needed:
            x, y = move.remainder.added_to(float(x), float(y))
        if (written := move.written) is not None and (
            (x == written[0] and y == written[1]) or dist((x, y), written) <= TOLERANCE * self._size
        ):
            return move.spot
        move.walker.note_push()
        return self._grid._spot(float(x), float(y))

    def _is_stuck(self, move: _Move, spot: Spot, dt: float) -> bool:
        """Compare how far the game really moved the agent with how far it was asked to."""
        dx, dy = move.stride
        move.asked += dx * dx + dy * dy
        move.gained += (spot[0] - move.spot[0] + dx) * dx + (spot[1] - move.spot[1] + dy) * dy
        if move.gained > move.asked * _LEAST_PROGRESS and move.waited >= self._stuck_after / 4:
            shown = move.remainder.shown
            if shown is None or shown != move.marked:  # a remainder that grows is no progress yet
                move.waited = move.asked = move.gained = 0.0
                move.marked = shown
        is_stuck = move.waited >= self._stuck_after and move.gained <= move.asked * _LEAST_PROGRESS
        move.waited += dt
        return is_stuck

    def _finish(self, brain: Brain, move: _Move, failure: str | None) -> None:
        self.cancel(brain, move.request)
        name = MOVE_FINISHED if failure is None else REPATH_FAILED
        brain.send(name, data=failure, request=move.request, failed=failure is not None)

    def _spot_of(self, thing: Any) -> Spot:
        x, y = self.position_of(thing)
        if not (-inf < x < inf and -inf < y < inf):
            raise ValueError(f"the position of {thing!r} is {(x, y)}, which is not a point on any map")
        return self._grid._spot(x, y)


def _is_point(thing: Any) -> bool:
    if type(thing) is tuple and len(thing) == 2 and type(thing[0]) is float:
        return True
    is_sequence = (
        hasattr(thing, "__len__") and hasattr(thing, "__getitem__") and not isinstance(thing, Mapping)
    )
    return is_sequence and len(thing) == 2 and isinstance(thing[0], Real)


def _check_amount(name: str, value: float) -> None:
    if not 0 <= value < inf:
        raise ValueError(f"{name} must be a finite number that is not negative, not {value!r}")
