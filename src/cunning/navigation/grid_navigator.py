"""The ready navigator: moves the game's agents over a grid."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from cunning.navigation.bodies import Amount, Bodies, amount_of
from cunning.navigation.geometry import Spot
from cunning.navigation.grid import Grid
from cunning.navigation.moves import Moves
from cunning.navigation.navigator import QUERY_FINISHED, Point
from cunning.navigation.planner import Planner
from cunning.navigation.positions import is_point, is_sequence, read_position, write_position
from cunning.navigation.saving import read_moves, write_moves
from cunning.runtime import Brain


class GridNavigator:
    """A `Navigator` over a `Grid`. Call `update(dt)` once a frame.

    `get_position(thing)` and `set_position(agent, point)` read and write the game's objects; with
    `set_position=None` the game moves them itself, by `velocity`. `speed`, `radius` and `priority` are each
    a number or a function of the agent. Agents with a radius keep out of walls and avoid each other. With
    `smooth`, agents walk straight where the ground allows. A move fails after `stuck_after` seconds without
    progress. Searches expand `search_rate` cells in a second of game time, and more if many are waiting.
    """

    def __init__(
        self,
        grid: Grid,
        *,
        get_position: Callable[[Any], Any] = read_position,
        set_position: Callable[[Any, tuple[float, float]], object] | None = write_position,
        speed: Amount,
        radius: Amount | None = None,
        priority: Amount = 0.0,
        smooth: bool = True,
        stuck_after: float = 1.0,
        search_rate: float = 24_000.0,
    ) -> None:
        speed, radius, priority = (
            amount if callable(amount) else amount_of(name, amount)
            for name, amount in (("speed", speed), ("radius", radius or 0.0), ("priority", priority))
        )
        if not stuck_after > 0:
            raise ValueError(f"stuck_after must be a positive number of seconds, not {stuck_after!r}")
        if not search_rate > 0:
            raise ValueError(f"search_rate must be a positive number of cells a second, not {search_rate!r}")
        self._grid = grid
        self._get_position = get_position
        self._kinds_of_things: set[type] = set()  # types that are known never to be points
        self._planner = Planner(grid._graph, grid._landmarks, search_rate)
        self._bodies = Bodies(grid, get_position, radius, priority)
        self._moves = Moves(
            grid, self._planner, self._bodies, get_position, set_position, speed, smooth, stuck_after
        )
        self._updates = 0
        """How many times `update` has been called."""

    @property
    def grid(self) -> Grid:
        """The map."""
        return self._grid

    def position_of(self, thing: Any) -> tuple[float, float]:
        """Where an agent, a target or a point is."""
        try:
            if type(thing) in self._kinds_of_things:
                x, y = self._get_position(thing)
            elif is_point(thing):
                x, y = thing
            else:
                x, y = self._get_position(thing)
                if not is_sequence(type(thing)):
                    self._kinds_of_things.add(type(thing))
        except Exception as error:
            hint = f'; in an asset, an expression starts with "=": ={thing}' if isinstance(thing, str) else ""
            error.add_note(f"{thing!r} is neither a point (x, y) nor a thing that get_position locates{hint}")
            raise
        return float(x), float(y)

    def line_of_sight(self, a: Any, b: Any) -> bool:
        """Whether nothing opaque lies between two things or points."""
        return self._grid.line_of_sight(self.position_of(a), self.position_of(b))

    def path_length(self, agent: Any, thing: Any) -> float | None:
        """The length of the path that the agent fits, from its cell to the thing's, if there is one."""
        self._planner.refresh()
        ground = self._planner.ground(self._bodies.radius_of(agent))
        start, place = ground.start(self._spot_of(agent)), ground.place_for(self._spot_of(thing))
        region_at = ground.graph.regions.at
        if start is None or place is None or region_at(start) != region_at(place[1]):
            return None
        return self._planner.length(ground.graph, start, place[1]) * self._grid.tile_size

    def begin_move(self, brain: Brain, request: int, target: Any, radius: float) -> None:
        """Send the brain's agent on its way. A move that it was making fails."""
        self._spot_of(target)  # a target with no position is the fault of the action that names it
        self._moves.begin(brain, request, target, radius)

    def begin_query(self, brain: Brain, request: int, points: Sequence[Point]) -> None:
        """Tell the brain which points its agent can reach, moving each to where its body fits."""
        self._planner.refresh()
        ground, spot = self._planner.ground(self._bodies.radius_of(brain.agent)), self._grid._spot
        region_at, place_for = ground.graph.regions.at, ground.place_for
        region = region_at(ground.start(self._spot_of(brain.agent)))
        answer: list[Point | None] = []
        for point in points:
            place = place_for(wish := spot(*point))
            if place is None or region_at(place[1]) != region:
                answer.append(None)
            else:
                answer.append(point if place[0] == wish else self._grid._point(place[0]))
        brain.send(QUERY_FINISHED, data=answer, request=request)

    def cancel(self, brain: Brain, request: int) -> None:
        """Stop a move where it is."""
        if (move := self._moves.of(brain)) is not None and move.request == request:
            self._moves.end(id(brain), move)

    def clear(self) -> None:
        """Forget every move and every body, without telling the brains."""
        self._moves.clear()

    def add_body(self, thing: Any, *, radius: float | None = None, priority: float | None = None) -> None:
        """Have agents avoid a thing until `remove_body`. By default it is measured as an agent is."""
        self._bodies.add_thing(thing, radius, priority)

    def remove_body(self, thing: Any) -> None:
        """Stop avoiding a thing, if it has a body. An agent gets a new one with its next move."""
        if (body := self._bodies.of(thing)) is not None:
            self._bodies.remove(body)

    def route(self, brain: Brain) -> list[tuple[float, float]]:
        """The points still ahead of a brain's agent, for drawing."""
        move = self._moves.of(brain)
        return [] if move is None else list(map(self._grid._point, move.walker.ahead()))

    def velocity(self, brain: Brain) -> tuple[float, float]:
        """The velocity that the last `update` chose for a brain's agent, in units a second."""
        move = self._moves.of(brain)
        if move is None or brain.paused or not self._moves.dt:
            return (0.0, 0.0)
        return move.stride[0] * self._grid.tile_size / self._moves.dt, move.stride[
            1
        ] * self._grid.tile_size / self._moves.dt

    def save(self, *, encode: Callable[[Any], Any] | None = None) -> dict[str, Any]:
        """Return its moves, searches and bodies as plain JSON data. `encode(thing)` is as for a brain."""
        return write_moves(self._moves, encode)

    def restore(
        self, saved: Mapping[str, Any], brains: Iterable[Brain], *, decode: Callable[[Any], Any] | None = None
    ) -> None:
        """Continue as the saved navigator would, once the grid and these brains have been restored.

        Damaged data is a `SaveError` and changes nothing.
        """
        read_moves(self._moves, saved, brains, decode)

    def update(self, dt: float) -> None:
        """Move every agent that is on its way.

        An exception in the game's functions fails that agent's move and is raised after the others move.
        """
        dt = amount_of("dt", dt)
        self._updates += 1
        if errors := self._moves.update(dt):
            raise errors[0] if len(errors) == 1 else ExceptionGroup("several agents could not move", errors)

    def _spot_of(self, thing: Any) -> Spot:
        return self._grid._spot_of(self.position_of(thing), thing)
