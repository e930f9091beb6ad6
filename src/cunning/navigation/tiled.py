"""Turns the layers of a Tiled map into the tables and the walls of a grid."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil, floor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cunning.navigation.geometry import Cell, Outline, Spot, sides_in, split
from cunning.navigation.tiled_classes import Classes
from cunning.navigation.tiled_files import Layer, TiledFile, check_cells, errors_in
from cunning.navigation.tiled_objects import Shape, Tile, TiledObject, Tilesets, rectangle
from cunning.navigation.tiled_rules import Role, Rules, check_layers, check_things, matches
from cunning.navigation.walls import Wall, Walls

MAX_CORNERS = 1_000_000

_Cells = NDArray[np.bool_]


class Level:
    """The tables of a map, painted layer over layer."""

    def __init__(self, file: TiledFile, rules: Rules, project: Path | None) -> None:
        self._file, self._rules = file, rules
        self._tilesets = Tilesets(file, Classes(file, project), file.tilesets, file.path.parent)
        check_layers(rules, file)
        self.origin, (width, height) = _extent(rules, self._tilesets)
        check_cells(width * height)
        self.walkable = np.ones((height, width), bool)
        self.opaque = np.zeros_like(self.walkable)
        self.costs = np.ones(self.walkable.shape)
        self._reopened = np.zeros_like(self.walkable)
        self._walls: list[Wall] = []
        self._corners = 0
        self._widest: tuple[int, Tile | TiledObject, Layer] | None = None  # what blocks the most cells
        for layer in file.layers:
            with errors_in(layer):
                self._paint(layer)
        check_things(rules, self._tilesets)
        self._check_open()
        self.walls = Walls(width, height, self._walls) if self._walls else None
        if self.walls is not None:
            for y, x in np.argwhere(self._reopened).tolist():
                self.walls.set_cell((x, y), self.walkable.item(y, x), self.opaque.item(y, x))

    def square_tile_size(self) -> float:
        """The side of a tile in pixels."""
        file = self._file
        if file.tile_width != file.tile_height:
            raise ValueError(
                f"{file.path}: its tiles are {file.tile_width} by {file.tile_height} pixels, but a grid's "
                "are square; pass tile_size=1 and give positions in tiles"
            )
        return file.tile_width

    def _paint(self, layer: Layer) -> None:
        role = self._rules.role_of(layer)
        if role == "ground":
            cells, outlines = self._cover(layer, role)
            self._reopened |= cells & ~self.walkable
            self.walkable[cells], self.opaque[cells], self.costs[cells] = True, False, 1
            self._lay_floor(cells, outlines)
        elif role is not None:
            cells, outlines = self._cover(layer, role)
            self.walkable[cells] = False
            self.opaque[cells] |= role != "see_through"
            self._walls += [Wall(outline, outline.edges, role != "see_through") for outline in outlines]
        for pattern, cost in self._rules.costs.items():
            if matches(layer.names, [pattern]):
                self.costs[self._cover(layer, "ground")[0]] = cost

    def _cover(self, layer: Layer, role: Role) -> tuple[_Cells, list[Outline]]:
        """The cells whose centers a layer covers, and those of its outlines that are more than cells."""
        cells, outlines = np.zeros_like(self.walkable), []
        columns, rows = range(cells.shape[1]), range(cells.shape[0])
        counts: dict[Tile | TiledObject, int] = {}
        if layer.kind == "tilelayer":
            shapes = self._tile_shapes(layer, role, cells, counts)
        else:
            shapes = self._object_shapes(layer, role)
        for thing, points, is_closed in shapes:
            if is_closed or role != "ground":
                outline = Outline(points, is_closed)
                for row, run in outline.covered(columns, rows):
                    cells[row, run.start : run.stop] = True
                    counts[thing] = counts.get(thing, 0) + len(run)
                if not (is_closed and _follows_cells(points)):
                    outlines.append(outline)
        for thing, count in counts.items():
            if role != "ground" and (self._widest is None or count > self._widest[0]):
                self._widest = count, thing, layer
        return cells, outlines

    def _object_shapes(self, layer: Layer, role: Role) -> Iterator[tuple[TiledObject, list[Spot], bool]]:
        left, top = self.origin
        for thing in self._tilesets.objects(layer):
            with errors_in(thing):
                picked = self._rules.pick(thing, role)
                shapes = [thing.shape()] if picked is None else list(map(thing.from_tile, picked))
            for shape in filter(None, shapes):
                self._count_corners(len(shape.points))
                points = self._file.in_tiles(shape.points, layer)
                yield thing, [(x - left, y - top) for x, y in points], shape.is_closed

    def _tile_shapes(
        self, layer: Layer, role: Role, cells: _Cells, counts: dict[Tile | TiledObject, int]
    ) -> Iterator[tuple[Tile | TiledObject, list[Spot], bool]]:
        """The shapes of a layer's tiles. Those that just fill a cell, as most do, are marked at once."""
        file, (height, width) = self._file, cells.shape
        square = Shape(rectangle(0, 0, file.tile_width, file.tile_height))
        if not file.is_infinite and [c.gids.shape for c in layer.chunks] != [(height, width)]:
            raise ValueError(f"it does not hold {width} by {height} tiles")
        for gid, places in layer.tiles():
            if role == "ground" and not self._rules.ignore:  # then its tileset is not needed
                tile, shapes = None, [square]
            else:
                picked = self._rules.pick(tile := self._tilesets.tile(gid), role)
                shapes = [square] if picked is None else [tile.on_layer(shape, gid) for shape in picked]
            columns, rows = (places - self.origin).T
            for shape in shapes:
                points = self._file.in_tiles(shape.points, layer)
                xs, ys = zip(*points, strict=True)
                is_cell = shape.is_closed and _follows_cells(points) and np.ptp(xs) == np.ptp(ys) == 1
                if is_cell or role == "ground" or tile is None:
                    x, y = columns + ceil(min(xs) - 0.5), rows + ceil(min(ys) - 0.5)
                    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
                    cells[y[inside], x[inside]] = True
                    if tile is not None:
                        counts[tile] = counts.get(tile, 0) + len(x)
                    continue
                self._count_corners(len(points) * len(rows))
                for column, row in zip(columns.tolist(), rows.tolist(), strict=True):
                    yield tile, [(x + column, y + row) for x, y in points], shape.is_closed

    def _count_corners(self, count: int) -> None:
        self._corners += count
        if self._corners > MAX_CORNERS:
            raise ValueError(f"the map's shapes have over {MAX_CORNERS:,} corners, which is the limit")

    def _lay_floor(self, cells: _Cells, floors: list[Outline]) -> None:
        """Take away what lies under a floor of the walls so far. A line along its border stays."""
        height, width = cells.shape
        near: list[Outline] = []

        def is_floor(x: float, y: float) -> bool:
            is_cell = 0 <= x < width and 0 <= y < height and cells.item(int(y), int(x))
            return is_cell or any(outline.contains(x, y) for outline in near)

        for wall in self._walls:
            near = [outline for outline in floors if outline.overlaps(wall.outline)]
            left, top, right, bottom = (max(floor(side), 0) for side in wall.outline.bounds)
            if near or cells[top : bottom + 2, left : right + 2].any():
                borders = [edge for outline in near for edge in outline.edges]
                pieces = (piece for edge in wall.edges for piece in split(edge, width, height, 0.0, borders))
                most = 0 if wall.outline.is_closed else 1
                wall.edges = [piece for piece in pieces if sides_in(piece, is_floor) <= most]

    def _check_open(self) -> None:
        if self._widest is not None and not self.walkable.any():
            count, thing, layer = self._widest
            name = thing.class_name or thing.name
            advice = (
                f'leave it out with ignore="{name}"' if name else "name it in Tiled and pass that as ignore="
            )
            raise ValueError(
                f"no cell is open: {thing} fills {count:,} of the {self.walkable.size:,} cells on {layer}; "
                f"if it is no wall, {advice}"
            )


def _extent(rules: Rules, tilesets: Tilesets) -> tuple[Cell, Cell]:
    """A map's first cell and its size. An infinite one is the rectangle around what is drawn.

    Where only walls are drawn, nothing shows where the ground ends, so their whole chunks count.
    """
    file = tilesets.file
    if not file.is_infinite:
        return (0, 0), (file.width, file.height)
    drawn: list[Spot] = []
    chunks: list[Cell] = []
    has_ground = False
    for layer in file.layers:
        with errors_in(layer):
            dx, dy = ceil(layer.x / file.tile_width - 0.5), ceil(layer.y / file.tile_height - 0.5)
            for chunk in layer.chunks:
                (rows, columns), (height, width) = chunk.gids.nonzero(), chunk.gids.shape
                x, y = chunk.column + dx, chunk.row + dy
                chunks += [(x, y), (x + width, y + height)]
                if len(rows):
                    drawn.append((x + columns.min(), y + rows.min()))
                    drawn.append((x + columns.max() + 1, y + rows.max() + 1))
                    has_ground = has_ground or not matches(layer.names, rules.walls + rules.see_through)
            if matches(layer.names, rules.layers):
                for shape in filter(None, (thing.shape() for thing in tilesets.objects(layer))):
                    drawn += file.in_tiles(shape.points, layer)
    if not has_ground:
        drawn += chunks or [(0, 0), (max(file.width, 1), max(file.height, 1))]
    xs, ys = zip(*drawn, strict=True)
    left, top = floor(min(xs)), floor(min(ys))
    return (left, top), (ceil(max(xs)) - left, ceil(max(ys)) - top)


def _follows_cells(points: list[Spot]) -> bool:
    """Whether a polygon is a rectangle of whole cells, so that blocking them says it all."""
    if len(points) != 4 or len(set(points)) != 4 or any(x % 1 or y % 1 for x, y in points):
        return False
    is_upright = all(a[0] == b[0] or a[1] == b[1] for a, b in pairwise([*points, points[0]]))
    return is_upright and len({x for x, _ in points}) == 2
