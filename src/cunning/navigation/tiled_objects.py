"""The tiles and objects of a Tiled map: their names, their properties and the shapes that they cover."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from math import cos, radians, sin, tau
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from cunning.navigation.tiled_classes import Classes
from cunning.navigation.tiled_files import Layer, TiledFile, children, class_of, errors_in, flag, number

Points = list[tuple[float, float]]

_TILE_ID = 0x0FFFFFFF  # the bits above say how a tile is flipped
_FLIP_X, _FLIP_Y, _FLIP_DIAGONAL = 0x80000000, 0x40000000, 0x20000000
_SHAPES = ("ellipse", "capsule", "polygon", "polyline", "point", "text")
_ROUND_SIDES = 32


class Shape(NamedTuple):
    """A polygon or a polyline, in pixels."""

    points: Points
    is_closed: bool = True

    def mapped(self, move: Callable[[float, float], tuple[float, float]]) -> "Shape":
        return Shape([move(x, y) for x, y in self.points], self.is_closed)


class Tilesets:
    """The tilesets of a map or a template. The file of each is read when one of its tiles is needed."""

    def __init__(self, file: TiledFile, classes: Classes, entries: list[Any], folder: Path) -> None:
        self.file, self.classes, self.folder = file, classes, folder
        self._entries = {int(number(entry, "firstgid")): entry for entry in entries}
        self._firsts = sorted(self._entries)
        self._tilesets: dict[int, _Tileset] = {}
        self._tiles: dict[int, Tile] = {}
        self._templates: dict[Path, Tilesets] = {}

    def tile(self, gid: int) -> "Tile":
        """The tile with a global id."""
        if (gid := gid & _TILE_ID) not in self._tiles:
            place = bisect_right(self._firsts, gid)
            first = self._firsts[place - 1] if place else 1
            self._tiles[gid] = Tile(self._tileset(first), gid - first)
        return self._tiles[gid]

    def objects(self, layer: Layer) -> "Iterator[TiledObject]":
        """The objects of one of the map's layers."""
        for raw in children(layer.raw, "object", "objects"):
            with errors_in(f"object {raw.get('id', '')}".strip()):
                thing = TiledObject(raw, self)
            yield thing

    def described(self) -> "Iterator[Tile]":
        """Every tile that a tileset says anything about, used or not."""
        for tileset in map(self._tileset, self._firsts):
            yield from (Tile(tileset, index) for index in tileset.tiles)

    def within(self, path: Path, entries: list[Any]) -> "Tilesets":
        """The tilesets as another file numbers them."""
        if path not in self._templates:
            self._templates[path] = Tilesets(self.file, self.classes, entries, path.parent)
        return self._templates[path]

    def _tileset(self, first: int) -> "_Tileset":
        if first not in self._tilesets:
            raw, owner = self._entries.get(first, {}), self
            name = raw.get("name", "")
            if source := raw.get("source"):
                raw, owner = self.file.document(path := self.folder / source), self.within(path, [])
                with errors_in(path):
                    if (raw.tag if isinstance(raw, Element) else raw.get("type", "tileset")) != "tileset":
                        raise ValueError("this is not a tileset")
                name = raw.get("name") or path.stem
            with errors_in(f'tileset "{name}"'):
                self._tilesets[first] = _Tileset(raw, name, _listed_tiles(raw), owner)
        return self._tilesets[first]


class _Tileset(NamedTuple):
    raw: Any
    name: str
    tiles: dict[int, Any]
    owner: Tilesets


class Tile:
    """A tile of a tileset. Tiled gives it no name, so it goes by `tileset:id`."""

    def __init__(self, tileset: _Tileset, index: int) -> None:
        self.tileset, self._owner = tileset.raw, tileset.owner
        self.raw = tileset.tiles.get(index, {})
        self.name, self.class_name = f"{tileset.name}:{index}", class_of(self.raw)

    def __str__(self) -> str:
        return f'tile "{self.name}"' + (f' of class "{self.class_name}"' if self.class_name else "")

    def flag(self, name: str) -> bool | None:
        """Whether a property is true on it, or else in its class; `None` if neither has it."""
        own = flag(self.raw, name)
        return self._owner.classes.flag(self.class_name, "tile", name) if own is None else own

    @cached_property
    def size(self) -> tuple[float, float]:
        """Its own size in a collection of images, and otherwise its tileset's."""
        image = self.raw.find("image") if isinstance(self.raw, Element) else None

        def side(name: str) -> float:
            own = number(self.raw, name)
            own = own or (number(self.raw, f"image{name}") if image is None else number(image, name))
            return own or number(self.tileset, f"tile{name}")

        return side("width") or self._owner.file.tile_width, side("height") or self._owner.file.tile_height

    @cached_property
    def colliders(self) -> "list[tuple[TiledObject, Shape]]":
        """Its collision shapes, from the top left of its image."""
        with errors_in(self):
            groups = children(self.raw, "objectgroup", "objectgroup")
            things = (
                TiledObject(raw, self._owner) for g in groups for raw in children(g, "object", "objects")
            )
            return [(thing, shape) for thing in things if (shape := thing.shape()) is not None]

    def drawn(self, shape: Shape, gid: int, left: float, bottom: float, size: tuple[float, float]) -> Shape:
        """Where a shape on its image lands when that is flipped, and drawn in a size from a corner."""
        (own_width, own_height), (width, height) = self.size, size
        scale_x, scale_y = width / own_width, height / own_height
        if self.tileset.get("fillmode") == "preserve-aspect-fit":
            scale_x = scale_y = min(scale_x, scale_y)
        if gid & _FLIP_DIAGONAL:
            width, height = height, width
        middle_x, middle_y = left + width / 2, bottom - height / 2
        for offset in children(self.tileset, "tileoffset", "tileoffset"):
            middle_x += number(offset, "x") * scale_x
            middle_y += number(offset, "y") * scale_y

        def move(x: float, y: float) -> tuple[float, float]:
            x, y = (x - own_width / 2) * scale_x, (y - own_height / 2) * scale_y
            if gid & _FLIP_DIAGONAL:
                x, y = y, x
            return middle_x + (-x if gid & _FLIP_X else x), middle_y + (-y if gid & _FLIP_Y else y)

        return shape.mapped(move)

    def on_layer(self, shape: Shape, gid: int) -> Shape:
        """Where a shape on its image lands on a tile layer, from the top left of its cell."""
        cell = self._owner.file.tile_width, self._owner.file.tile_height
        return self.drawn(
            shape, gid, 0, cell[1], cell if self.tileset.get("tilerendersize") == "grid" else self.size
        )


class TiledObject:
    """What an object does not say itself comes from its template, which may be in the other format."""

    def __init__(self, raw: Any, tilesets: Tilesets) -> None:
        self._sources, self._tilesets = [raw], tilesets
        if name := raw.get("template"):
            template = tilesets.file.document(path := tilesets.folder / name)
            with errors_in(path):
                if not (given := children(template, "object", "object")):
                    raise ValueError("this is not a template")
            self._sources += given
            if raw.get("gid") is None:  # then the template's own tileset numbers its tile
                self._tilesets = tilesets.within(path, children(template, "tileset", "tileset"))
        self._gid = next((int(each.get("gid")) for each in self._sources if each.get("gid") is not None), 0)
        self.name = next(
            (str(each.get("name")) for each in self._sources if each.get("name") is not None), ""
        )

    def __str__(self) -> str:
        label = f'object "{self.name}"' if self.name else f"object {self._sources[0].get('id', '')}".strip()
        own = next(filter(None, map(class_of, self._sources)), "")
        return label + (f' of class "{own}"' if own else "")

    @property
    def tile(self) -> Tile | None:
        """The tile that it shows."""
        return self._tilesets.tile(self._gid) if self._gid else None

    @property
    def class_name(self) -> str:
        """Its own class, its template's or its tile's."""
        return next(filter(None, map(class_of, self._sources)), self.tile.class_name if self.tile else "")

    def flag(self, name: str) -> bool | None:
        """Whether a property is true: its own or else, as in Tiled, its template's, tile's or class's."""
        tile, classes = self.tile, self._tilesets.classes
        for source in [*self._sources, tile.raw] if tile else self._sources:
            if (value := flag(source, name)) is not None:
                return value
        value = classes.flag(self.class_name, "object", name)
        if value is None and tile and self.class_name == tile.class_name:
            return classes.flag(self.class_name, "tile", name)
        return value

    def shape(self) -> Shape | None:
        """In its layer's pixels. Points and text cover nothing."""
        if self.tile:
            return self.from_tile(Shape(rectangle(0, 0, *self.tile.size)))
        shape = self._outline()
        return self._placed(shape) if len(set(shape.points)) > 1 else None

    def from_tile(self, shape: Shape) -> Shape:
        """Where a shape on its tile lands. A tile hangs from the point that its tileset names."""
        tile = self._tilesets.tile(self._gid)
        width, height = self._number("width") or tile.size[0], self._number("height") or tile.size[1]
        anchor = tile.tileset.get("objectalignment", "unspecified").replace("unspecified", "bottomleft")
        across = 0 if "left" in anchor else 1 if "right" in anchor else 0.5
        down = 0 if "top" in anchor else 1 if "bottom" in anchor else 0.5
        return self._placed(
            tile.drawn(shape, self._gid, -across * width, (1 - down) * height, (width, height))
        )

    def _placed(self, shape: Shape) -> Shape:
        left, top, angle = self._number("x"), self._number("y"), radians(self._number("rotation"))
        c, s = cos(angle), sin(angle)
        return shape.mapped(lambda x, y: (left + x * c - y * s, top + x * s + y * c))

    def _outline(self) -> Shape:
        width, height = self._number("width"), self._number("height")
        shapes = ((kind, given) for each in self._sources for kind in _SHAPES for given in _parts(each, kind))
        match next(shapes, None):
            case None:
                return Shape(rectangle(0, 0, width, height))
            case "ellipse", _:
                return Shape(_rounded(width, height, width / 2, height / 2))
            case "capsule", _:
                return Shape(_rounded(width, height, min(width, height) / 2, min(width, height) / 2))
            case "polygon" | "polyline" as kind, points:
                if isinstance(points, Element):
                    pairs = (pair.partition(",") for pair in points.attrib["points"].split())
                    points = [{"x": x, "y": y} for x, _, y in pairs]
                return Shape([(number(each, "x"), number(each, "y")) for each in points], kind == "polygon")
        return Shape([])

    def _number(self, name: str) -> float:
        return next((number(each, name) for each in self._sources if each.get(name) is not None), 0.0)


def rectangle(left: float, top: float, width: float, height: float) -> Points:
    """Its four corners."""
    return [(left, top), (left + width, top), (left + width, top + height), (left, top + height)]


def _listed_tiles(tileset: Any) -> dict[int, Any]:
    if isinstance(tileset, Element) or isinstance(tileset.get("tiles"), list):
        return {int(number(tile, "id")): tile for tile in children(tileset, "tile", "tiles")}
    tiles, properties = tileset.get("tiles", {}), tileset.get("tileproperties", {})  # JSON before Tiled 1.2
    return {
        int(key): {**tiles.get(key, {}), "properties": properties.get(key, {})} for key in tiles | properties
    }


def _parts(raw: Any, name: str) -> list[Any]:
    if isinstance(raw, Element):
        return raw.findall(name)
    return [raw[name]] if raw.get(name) else []


def _rounded(width: float, height: float, across: float, down: float) -> Points:
    """A rectangle whose corners are quarters of an ellipse with these two radii."""
    sides = _ROUND_SIDES // 4
    centers = rectangle(across, down, width - 2 * across, height - 2 * down)
    return [
        (x - across * cos(angle), y - down * sin(angle))
        for quarter, (x, y) in enumerate(centers)
        for angle in (tau * (quarter + side / sides) / 4 for side in range(sides + 1))
    ]
