"""How far a Tiled map reaches."""

from math import ceil, floor

from cunning.navigation.geometry import Cell
from cunning.navigation.tiled_files import errors_in
from cunning.navigation.tiled_objects import Tilesets
from cunning.navigation.tiled_rules import Rules, matches


def extent(rules: Rules, tilesets: Tilesets) -> tuple[Cell, Cell]:
    """A map's first cell and its size. An infinite one is the rectangle around what is drawn.

    Where only walls are drawn, nothing shows where the ground ends, so their whole chunks count.
    """
    file = tilesets.file
    if not file.is_infinite:
        return (0, 0), (file.width, file.height)
    drawn: list[tuple[float, float]] = []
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
                    drawn += [
                        (x + columns.min(), y + rows.min()),
                        (x + columns.max() + 1, y + rows.max() + 1),
                    ]
                    has_ground = has_ground or not matches(layer.names, rules.walls + rules.see_through)
            if matches(layer.names, rules.layers):
                for shape in filter(None, (thing.shape() for thing in tilesets.objects(layer))):
                    drawn += file.in_tiles(shape.points, layer)
    if not has_ground:
        drawn += chunks or [(0, 0), (max(file.width, 1), max(file.height, 1))]
    xs, ys = zip(*drawn, strict=True)
    left, top = floor(min(xs)), floor(min(ys))
    return (left, top), (ceil(max(xs)) - left, ceil(max(ys)) - top)
