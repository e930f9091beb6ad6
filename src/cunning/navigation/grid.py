"""A tile map that agents walk on."""

from collections.abc import Iterable, Mapping, Sequence
from math import floor, inf
from operator import index
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cunning.navigation.geometry import Cell, Spot
from cunning.navigation.graph import Graph
from cunning.navigation.landmarks import Landmarks
from cunning.navigation.search import Search, straight_path
from cunning.navigation.terrain import Terrain
from cunning.navigation.tiled import Level
from cunning.navigation.tiled_files import errors_in, read_map
from cunning.navigation.tiled_rules import Rules

_MIN_COST, _MAX_COST = 0.001, 1_000_000


class Grid:
    """Shortest paths over eight neighbors, without cutting corners.

    The tables are indexed `[y][x]` and copied. A cell is `(column, row)`; a point is `(x, y)` in the
    game's units, `tile_size` to a cell. Sight is blocked where it is `opaque`, by default at every wall.
    """

    def __init__(
        self,
        walkable: ArrayLike,
        *,
        costs: ArrayLike | None = None,
        opaque: ArrayLike | None = None,
        tile_size: float = 1.0,
    ) -> None:
        if not 0 < tile_size < inf:
            raise ValueError(f"tile_size must be a positive number, not {tile_size!r}")
        is_open = _table("walkable", walkable).astype(bool)
        shape = is_open.shape
        ground = np.ones(shape) if costs is None else _table("costs", costs, shape).astype(np.float64)
        is_valid = (ground >= _MIN_COST) & (ground <= _MAX_COST)
        for y, x in np.argwhere(is_open & ~is_valid)[:1].tolist():
            _check_cost((x, y), ground.item(y, x))
        self._ground = np.where(is_valid, ground, 1.0)  # what a wall costs once it is opened
        self._tile_size = tile_size
        self._origin = 0, 0
        self._terrain = Terrain(
            np.where(is_open, ground, inf),
            ~is_open if opaque is None else _table("opaque", opaque, shape).astype(bool),
        )
        self._graph = Graph(self._terrain)
        self._landmarks = Landmarks(self._graph)

    @classmethod
    def from_tiled(
        cls,
        path: str | PathLike[str],
        *,
        walls: str | Iterable[str] = (),
        wall_property: str | None = None,
        wall_shapes: bool = False,
        floors: str | Iterable[str] = (),
        see_through: str | Iterable[str] = (),
        costs: Mapping[str, float] | None = None,
        only: str | Iterable[str] = (),
        ignore: str | Iterable[str] = (),
        project: str | PathLike[str] | None = None,
        tile_size: float | None = None,
    ) -> Self:
        """Read a Tiled map. Layers, objects and tiles are given by name or by a pattern with `*`.

        `walls` layers block the way and sight. So, on any layer, does whatever has `wall_property` set to
        true and, with `wall_shapes`, every tile's collision shapes. `see_through` layers block only the
        way; `floors` open it over lower layers. `only` picks objects and tiles of the `walls` layers by
        name or class, and `ignore` leaves them out of any layer. Classes come from the `project`, by
        default the nearest `.tiled-project`. Points are pixels unless `tile_size` is given.
        """
        rules = Rules(
            walls=_names("walls", walls),
            wall_property=wall_property,
            wall_shapes=wall_shapes,
            floors=_names("floors", floors),
            see_through=_names("see_through", see_through),
            costs=costs or {},
            only=_names("only", only),
            ignore=_names("ignore", ignore),
        )
        with errors_in(Path(path)):
            level = Level(read_map(Path(path)), rules, None if project is None else Path(project))
        size = level.square_tile_size() if tile_size is None else tile_size
        grid = cls(level.walkable, costs=level.costs, opaque=level.opaque, tile_size=size)
        grid._origin = level.origin
        if level.walls is not None:
            grid._terrain.walls = level.walls
            grid._graph = Graph(grid._terrain)
            grid._landmarks = Landmarks(grid._graph)
        return grid

    @property
    def origin(self) -> Cell:
        """The first column and row: `(0, 0)`, except on an infinite Tiled map."""
        return self._origin

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._terrain.width

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._terrain.height

    @property
    def tile_size(self) -> float:
        """A cell's side in the game's units."""
        return self._tile_size

    def path(self, start: Cell, goal: Cell) -> list[Cell] | None:
        """The cells of a shortest path from start to goal inclusive, or `None` if there is none."""
        if not self.reachable(start, goal):
            return None
        graph, width, (left, top) = self._graph, self.width, self._origin
        first, last = (y * width + x for x, y in map(self._local, (start, goal)))
        path = straight_path(graph, first, last) or Search(graph, self._landmarks, last).finish(first)
        return [(node % width + left, node // width + top) for node in path]

    def reachable(self, start: Cell, goal: Cell) -> bool:
        """Whether a path joins two cells."""
        graph = self._graph
        graph.refresh()
        first, last = (graph.regions.at(graph.node_at(*self._local(cell))) for cell in (start, goal))
        return first == last != 0

    def line_of_sight(self, a: Sequence[float], b: Sequence[float]) -> bool:
        """Whether nothing opaque lies between two points. A cell or shape that holds one does not count."""
        (ax, ay), (bx, by), size, (left, top) = a, b, self._tile_size, self._origin
        return self._terrain.is_visible(ax / size - left, ay / size - top, bx / size - left, by / size - top)

    def is_walkable(self, cell: Cell) -> bool:
        """Whether an agent can stand in a cell. Outside the map it cannot."""
        return self._terrain.cost(*self._local(cell)) < inf

    def cost(self, cell: Cell) -> float:
        """What it costs to cross a cell: infinity where it is not walkable."""
        return self._terrain.cost(*self._local(cell))

    def set_walkable(self, cell: Cell, walkable: bool, *, opaque: bool | None = None) -> None:
        """Open or close a cell. A closed one blocks sight too, unless `opaque` says otherwise.

        A shape that covers the cell's center opens with it. A thin wall that only passes by stays.
        """
        x, y = self._on_map(cell)
        opaque = not walkable if opaque is None else bool(opaque)
        self._terrain.set_opaque(x, y, opaque)
        if self._terrain.walls and self._terrain.walls.set_cell((x, y), walkable, opaque):
            self._terrain.note_edit(x, y, is_cheaper=bool(walkable))
        self._terrain.set_cost(x, y, self._ground.item(y, x) if walkable else inf)

    def set_cost(self, cell: Cell, cost: float) -> None:
        """Change what it costs to cross a cell. A wall stays a wall."""
        x, y = self._on_map(cell)
        _check_cost(cell, cost)
        self._ground[y, x] = cost
        if self.is_walkable(cell):
            self._terrain.set_cost(x, y, cost)

    def cell_at(self, point: Sequence[float]) -> Cell:
        """The cell that holds a point."""
        x, y = point
        return floor(x / self._tile_size), floor(y / self._tile_size)

    def center_of(self, cell: Cell) -> tuple[float, float]:
        """The point in the middle of a cell."""
        x, y = cell
        return (x + 0.5) * self._tile_size, (y + 0.5) * self._tile_size

    def _spot(self, x: float, y: float) -> Spot:
        """A point in tiles from the origin, as the terrain counts."""
        return x / self._tile_size - self._origin[0], y / self._tile_size - self._origin[1]

    def _spot_of(self, point: Sequence[float], thing: Any) -> Spot:
        """The same for the position of a thing, which must be finite."""
        x, y = point
        if not (-inf < x < inf and -inf < y < inf):
            raise ValueError(f"the position of {thing!r} is {(x, y)}, which is not a point on any map")
        return float(x) / self._tile_size - self._origin[0], float(y) / self._tile_size - self._origin[1]

    def _point(self, spot: Spot) -> tuple[float, float]:
        return (spot[0] + self._origin[0]) * self._tile_size, (spot[1] + self._origin[1]) * self._tile_size

    def _local(self, cell: Cell) -> Cell:
        try:
            x, y = cell
            return index(x) - self._origin[0], index(y) - self._origin[1]
        except (TypeError, ValueError):
            raise TypeError(f"a cell is two whole numbers, not {cell!r}; for a point, use cell_at") from None

    def _on_map(self, cell: Cell) -> Cell:
        x, y = self._local(cell)
        if not (0 <= x < self.width and 0 <= y < self.height):
            start = f" that starts at {self._origin}" if any(self._origin) else ""
            raise IndexError(f"cell {tuple(cell)} is outside the {self.width} by {self.height} grid{start}")
        return x, y


def _table(name: str, rows: ArrayLike, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    try:
        table = np.asarray(rows)
    except ValueError:
        raise ValueError(f"the rows of {name} differ in length") from None
    if table.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be rows of booleans or numbers, such as [[True, False], [True, True]]")
    if table.ndim != 2 or table.size == 0:
        raise ValueError(f"{name} must be a table with at least one row and one column, indexed [y][x]")
    if shape is not None and table.shape != shape:
        raise ValueError(f"{name} has {table.shape} rows and columns, but walkable has {shape}")
    return table


def _check_cost(cell: Cell, cost: float) -> None:
    if not _MIN_COST <= cost <= _MAX_COST:
        raise ValueError(
            f"the cost of cell {cell} is {cost}, but must be from {_MIN_COST} to {_MAX_COST:,}; "
            "to block a cell, make it not walkable"
        )


def _names(argument: str, names: str | Iterable[str]) -> tuple[str, ...]:
    listed = tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else (names,)
    if not all(isinstance(name, str) for name in listed):
        raise TypeError(f"{argument} must be a name, a pattern or a list of them, not {names!r}")
    return listed
