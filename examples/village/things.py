"""What the village is made of. Positions are in tiles."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import pytiled_parser

from cunning.navigation import Grid, Senses

MAP = Path(__file__).parent / "map" / "village.tmx"
Point = tuple[float, float]


@dataclass(eq=False)
class Place:
    """An object of the map. What it offers or makes comes from its properties in Tiled."""

    id: str
    kind: str
    position: Point
    seats: int = 1
    seconds: float = 1.0
    offers: str = ""  # the need that it meets
    gain: float = 0.0  # how much of that need
    trade: str = ""  # who works here
    uses: str = ""  # goods, one for each visit
    makes: str = ""
    batch: int = 1
    spots: list[Point] = field(default_factory=list)  # where to stand, for each seat

    def arrange_seats(self, grid: Grid) -> None:
        """Spread the seats around it, and drop those that fall in a wall."""
        x, y = self.position
        angles = (math.tau * seat / self.seats for seat in range(self.seats))
        ring = ((x + 1.1 * math.cos(angle), y + 1.1 * math.sin(angle)) for angle in angles)
        self.spots = [spot for spot in ring if grid.is_walkable(grid.cell_at(spot))]
        self.seats = len(self.spots)


@dataclass(frozen=True)
class Item:
    """Goods that lie about until someone hauls them to the store."""

    number: int
    kind: str
    position: Point


@dataclass(eq=False)
class Person:
    id: str
    role: str  # villager, guard or raider
    home: Place
    position: Point
    trade: str = ""
    facing: Point = (0.0, 1.0)
    health: float = 100.0
    needs: dict[str, float] = field(default_factory=dict)  # from 0, content, to 1, desperate
    doing: str = ""
    load: str = ""  # the goods in hand
    job: Item | Place | None = None  # what the load belongs to
    senses: Senses = field(init=False, repr=False)

    @property
    def is_indoors(self) -> bool:
        return self.doing in {"sleep", "shelter"}


def read_places(tiled: pytiled_parser.TiledMap) -> list[Place]:
    """Make a place of each tile object. Its own properties overrule those of its tile."""
    places, side = [], tiled.tile_size.width
    for layer in tiled.layers:
        for thing in getattr(layer, "tiled_objects", ()):
            tile = tiled.tilesets[1].tiles[thing.gid - 1]
            # The middle of the cell that it blocks, even if it was not snapped to the grid
            center = round(thing.coordinates.x / side) + 0.5, round(thing.coordinates.y / side) - 0.5
            properties = {**(tile.properties or {}), **thing.properties}
            places.append(Place(f"{tile.class_} {thing.id}", tile.class_, center, **properties))
    return places
