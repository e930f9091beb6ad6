"""Reads the two file formats of the Tiled map editor into one form.

An XML element and a JSON object both answer `get`, under the same names, so most code here takes either.
The parsing libraries are no help: they refuse old maps, need images or tilesets that a grid does not, or
lose what an instance changes of its template.
"""

import json
import zlib
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from cunning.extras import missing_extra

MAX_CELLS = 4096 * 4096

_LAYER_KINDS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}
_MAX_NUMBER = 1e9


@dataclass(frozen=True)
class Chunk:
    """A rectangle of a tile layer: its first column and row, and its global tile ids as `[y, x]`."""

    column: int
    row: int
    gids: NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Layer:
    """A layer with the names and the offset in pixels that its groups give it."""

    raw: Any
    kind: str
    names: tuple[str, ...]
    x: float
    y: float

    def __str__(self) -> str:
        return f'layer "{self.names[-1]}"'

    @cached_property
    def chunks(self) -> list[Chunk]:
        """A tile layer's tiles. On a finite map they are one chunk."""
        raw = self.raw
        if self.kind != "tilelayer":
            return []
        if (data := raw.find("data") if isinstance(raw, Element) else raw) is None:
            raise ValueError("it has no tile data")
        if listed := children(data, "chunk", "chunks"):
            parts = [(int(number(each, "x")), int(number(each, "y")), each, each) for each in listed]
        else:
            parts = [(0, 0, raw, data)]
        sizes = [(int(number(sized, "width")), int(number(sized, "height"))) for _, _, sized, _ in parts]
        check_cells(sum(abs(width * height) for width, height in sizes))
        chunks = []
        for (column, row, _, holder), (width, height) in zip(parts, sizes, strict=True):
            gids = _gids(holder, data.get("encoding"), data.get("compression"), abs(width * height))
            if len(gids):  # an empty layer of an infinite map has none
                if len(gids) != width * height or width < 0:
                    raise ValueError(f"it does not hold {width} by {height} tiles")
                chunks.append(Chunk(column, row, gids.reshape(height, width)))
        return chunks

    def tiles(self) -> Iterator[tuple[int, NDArray[np.int64]]]:
        """Each global id on the layer, with the `(column, row)` of every cell that has it."""
        if not (chunks := self.chunks):
            return
        gids = np.concatenate([chunk.gids[chunk.gids != 0] for chunk in chunks])
        places = np.concatenate([np.argwhere(c.gids)[:, ::-1] + (c.column, c.row) for c in chunks])
        order = gids.argsort(kind="stable")
        ids, firsts = np.unique(gids[order], return_index=True)
        yield from zip(ids.tolist(), np.split(places[order], firsts)[1:], strict=True)


@dataclass(frozen=True)
class TiledFile:
    """A map: its size in cells, a tile's size in pixels, its layers from the bottom up, its raw tilesets."""

    path: Path
    width: int
    height: int
    is_infinite: bool
    tile_width: int
    tile_height: int
    layers: list[Layer]
    tilesets: list[Any]
    _documents: dict[Path, Any] = field(default_factory=dict)

    def in_tiles(self, points: list[tuple[float, float]], layer: Layer) -> list[tuple[float, float]]:
        """A layer's pixels in tiles, rounded so that a quarter turn leaves a shape on the cells' edges."""
        width, height = self.tile_width, self.tile_height
        return [(round((x + layer.x) / width, 11), round((y + layer.y) / height, 11)) for x, y in points]

    def document(self, path: Path) -> Any:
        """A template, a tileset or a project, read once however many objects use it."""
        if path not in self._documents:
            try:
                self._documents[path] = _document(path)
            except OSError as error:
                raise ValueError(f"it uses {path}, which cannot be read: {error.strerror}") from None
            except ValueError as error:
                raise ValueError(f"it uses {path}: {error}") from None
        return self._documents[path]


def read_map(path: Path) -> TiledFile:
    """Read an orthogonal map."""
    document = _document(path)
    header = document.attrib if isinstance(document, Element) else document
    if not isinstance(header, dict) or "orientation" not in header:
        raise ValueError("this is not a Tiled map")
    if header["orientation"] != "orthogonal":
        raise ValueError(f"the map is {header['orientation']}, but a grid needs an orthogonal one")
    is_infinite = is_true(header.get("infinite"))
    sizes = {name: int(number(header, name)) for name in ("width", "height", "tilewidth", "tileheight")}
    for name, size in sizes.items():
        if size <= 0 and (name.startswith("tile") or not is_infinite):
            raise ValueError(f"the map's {name} must be positive, but is {header.get(name, 'missing')}")
    width, height, tile_width, tile_height = sizes.values()
    if not is_infinite:
        check_cells(width * height)
    layers, tilesets = list(_layers(document, (), 0, 0)), children(document, "tileset", "tilesets")
    return TiledFile(path, width, height, is_infinite, tile_width, tile_height, layers, tilesets)


@contextmanager
def errors_in(place: object) -> Iterator[None]:
    """Turn whatever a damaged file causes into a `ValueError` that says where."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from error
    except KeyError as error:
        raise ValueError(f"{place}: it lacks the entry {error}; save it again in Tiled") from error
    except (TypeError, AttributeError, ArithmeticError, IndexError, RecursionError) as error:
        raise ValueError(f"{place}: it is damaged ({error})") from error


def check_cells(count: int) -> None:
    """Refuse a map that would exhaust the memory."""
    if count > MAX_CELLS:
        raise ValueError(f"it has {count:,} cells; the limit is {MAX_CELLS:,}")


def children(parent: Any, tag: str, key: str) -> list[Any]:
    """What XML keeps as elements with a tag, and JSON under a key."""
    if isinstance(parent, Element):
        return parent.findall(tag)
    found = parent.get(key, [])
    return found if isinstance(found, list) else [found]


def number(owner: Any, name: str) -> float:
    """A size or a coordinate; 0 if it is not there."""
    given = owner.get(name, 0)
    try:
        if abs(value := float(given)) <= _MAX_NUMBER:
            return value
    except (TypeError, ValueError):
        pass
    raise ValueError(f"its {name} is damaged: {given!r} is not a number between -1e9 and 1e9")


def is_true(value: object) -> bool:
    """Whether a value is true. Old maps have only text properties."""
    return str(value).lower() in ("true", "1", "1.0")


def flag(owner: Any, name: str) -> bool | None:
    """Whether a property is true, or `None` if it is not there."""
    properties = owner.get("properties")
    if isinstance(properties, dict):  # JSON before Tiled 1.2
        values = [properties[name]] if name in properties else []
    else:
        listed = children(owner, "properties/property", "properties")
        values = [each.get("value") for each in listed if each.get("name") == name]
    return is_true(values[0]) if values else None


def class_of(owner: Any) -> str:
    """The class of an object or a tile. Only Tiled 1.9 saves it under that name."""
    return str(owner.get("type") or owner.get("class") or "")


def _gids(holder: Any, encoding: str | None, compression: str | None, count: int) -> NDArray[np.uint32]:
    data = holder.text or "" if isinstance(holder, Element) else holder.get("data", [])
    if encoding not in (None, "", "csv", "base64"):
        raise ValueError(f'its tiles have the unknown encoding "{encoding}"')
    try:
        if encoding == "base64":
            return np.frombuffer(_unpack(b64decode(data or ""), compression, count * 4 + 4), "<u4")
        if isinstance(holder, Element):
            data = data.replace(",", " ").split() if encoding else [tile.get("gid", 0) for tile in holder]
        return np.fromiter(map(int, data), np.uint32)
    except (ValueError, TypeError, OverflowError, zlib.error) as error:
        raise ValueError(f"its tiles cannot be read: {error}") from None


def _unpack(data: bytes, compression: str | None, most: int) -> bytes:
    """At most so many bytes, since a small file can unpack to gigabytes."""
    if not compression or not data:
        return data
    if compression in ("zlib", "gzip"):
        stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # takes either header
        data = stream.decompress(data, most)
        if not stream.eof and len(data) < most:
            raise ValueError("the data ends too soon")
        return data
    if compression != "zstd":
        raise ValueError(f'the compression "{compression}" is unknown')
    try:
        import zstandard
    except ModuleNotFoundError as error:
        raise missing_extra(error, "a map with Zstandard compression", "navigation") from None
    try:
        return zstandard.ZstdDecompressor().stream_reader(data).read(most)
    except zstandard.ZstdError as error:
        raise ValueError(error) from None


def _document(path: Path) -> Any:
    suffix = path.suffix.lower()
    try:
        if suffix in (".tmx", ".tsx", ".tx", ".xml"):
            return ElementTree.parse(path).getroot()
        if suffix in (".tmj", ".tsj", ".tj", ".json", ".tiled-project"):
            return json.loads(path.read_bytes())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        kind = "XML" if "x" in suffix else "JSON"
        raise ValueError(f"the file is not valid {kind}: {error}") from None
    raise ValueError(f"{path.name} is not one of Tiled's files: .tmx, .tmj, .tsx, .tsj, .tx, .tj or .json")


def _layers(parent: Any, names: tuple[str, ...], x: float, y: float) -> Iterator[Layer]:
    for raw in children(parent, "*", "layers"):
        kind = _LAYER_KINDS.get(raw.tag) if isinstance(raw, Element) else raw["type"]
        if kind in _LAYER_KINDS.values():
            name = str(raw.get("name", ""))
            with errors_in(f'layer "{name}"'):
                left, top = x + number(raw, "offsetx"), y + number(raw, "offsety")
            yield (layer := Layer(raw, str(kind), (*names, name), left, top))
            if kind == "group":
                yield from _layers(raw, layer.names, left, top)
