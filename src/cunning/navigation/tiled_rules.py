"""What a game says about its Tiled maps, and which tiles, objects and shapes that picks."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from cunning.navigation.tiled_files import Layer, TiledFile, errors_in
from cunning.navigation.tiled_objects import Shape, Tile, TiledObject, Tilesets

Role = Literal["ground", "see_through", "walls", "other"]
"""What a layer is read as. Floors and costs are ground; on any other layer only marked things block."""


@dataclass(frozen=True)
class Rules:
    """The arguments of `Grid.from_tiled`."""

    walls: tuple[str, ...]
    wall_property: str | None
    wall_shapes: bool
    floors: tuple[str, ...]
    see_through: tuple[str, ...]
    costs: Mapping[str, float]
    only: tuple[str, ...]
    ignore: tuple[str, ...]

    @property
    def layers(self) -> tuple[str, ...]:
        """Every pattern that stands for layers."""
        return *self.walls, *self.see_through, *self.floors, *self.costs

    def role_of(self, layer: Layer) -> Role | None:
        """A layer named twice takes the narrower meaning, so that `walls` can be a wide pattern."""
        if matches(layer.names, self.floors):
            return "ground"
        if matches(layer.names, self.see_through):
            return "see_through"
        if matches(layer.names, self.walls):
            return "walls"
        return "other" if self.wall_property is not None or self.wall_shapes else None

    def pick(self, thing: Tile | TiledObject, role: Role) -> list[Shape] | None:
        """The collision shapes of its tile that count, if any; `None` if the thing counts as a whole."""
        names = names_of(thing)
        if matches(names, self.ignore):
            return []
        if role == "ground":
            return None
        own = None if self.wall_property is None else thing.flag(self.wall_property)
        is_picked = bool(own) or self._takes(names, role)
        tile = thing if isinstance(thing, Tile) else thing.tile
        if tile is None or not tile.colliders:
            return None if is_picked else []
        return [
            shape
            for part, shape in tile.colliders
            if not matches(names_of(part), self.ignore)
            and (is_picked or self._takes(names_of(part), role) or (own is not False and self._marks(part)))
        ]

    def _takes(self, names: list[str], role: Role) -> bool:
        return role == "see_through" or (role == "walls" and (not self.only or matches(names, self.only)))

    def _marks(self, part: TiledObject) -> bool:
        own = None if self.wall_property is None else part.flag(self.wall_property)
        return self.wall_shapes if own is None else own


def check_layers(rules: Rules, file: TiledFile) -> None:
    """Refuse rules that name no wall, or a layer that the map lacks."""
    names = list(dict.fromkeys(name for layer in file.layers for name in layer.names))
    listing = f"its layers are {_listing(names, len(names))}" if names else "it has no layers"
    if rules.only and not rules.walls:
        raise ValueError(f"only= picks from the layers that walls= names, so give that too; {listing}")
    if not rules.layers and rules.wall_property is None and not rules.wall_shapes:
        raise ValueError(f"say what blocks the way, with walls=, wall_property= or wall_shapes=; {listing}")
    for pattern in rules.layers:
        if not matches(names, [pattern]):
            raise ValueError(f'no layer matches "{pattern}"; {listing}')


def check_things(rules: Rules, tilesets: Tilesets) -> None:
    """Refuse a name, a class or a property that nothing has, since it is likely a typing error."""

    def things() -> Iterator[Tile | TiledObject]:
        """Used or not. The likeliest come first, so that no file is read in vain."""
        for layer in sorted(tilesets.file.layers, key=lambda layer: not matches(layer.names, rules.layers)):
            with errors_in(layer):
                yield from _with_colliders(tilesets.tile(gid) for gid, _ in layer.tiles())
                yield from _with_colliders(tilesets.objects(layer))
        yield from _with_colliders(tilesets.described())

    for pattern in rules.only + rules.ignore:
        is_known = any(matches(names_of(thing), [pattern]) for thing in things())
        if not is_known and not matches(tilesets.classes.names(), [pattern]):
            names = dict.fromkeys(name for thing in things() for name in names_of(thing))
            listing = _listing(sorted(names, key=lambda name: ":" in name), 40) or "none"
            raise ValueError(f'no object or tile has the name or class "{pattern}"; there are {listing}')
    if (name := rules.wall_property) is not None and not any(thing.flag(name) for thing in things()):
        advice = "" if tilesets.classes.projects else "; if it comes from a class, pass project="
        raise ValueError(f'no tile has the property "{name}" set to true, and no object has{advice}')
    if rules.wall_shapes and not any(isinstance(thing, Tile) and thing.colliders for thing in things()):
        raise ValueError("wall_shapes is set, but no tile has collision shapes")


def names_of(thing: Tile | TiledObject) -> list[str]:
    """What `only` and `ignore` know a thing by."""
    tile = thing.tile if isinstance(thing, TiledObject) else None
    return [name for name in (thing.name, thing.class_name, tile and tile.name) if name]


def matches(names: Iterable[str], patterns: Iterable[str]) -> bool:
    """Whether any name fits any pattern. A name may itself hold a pattern's brackets."""
    return any(
        name == pattern or fnmatchcase(name, pattern) or fnmatchcase(name, pattern.replace("[", "[[]"))
        for name in names
        for pattern in patterns
    )


def _with_colliders(things: Iterable[Tile | TiledObject]) -> Iterator[Tile | TiledObject]:
    for thing in things:
        yield thing
        if tile := thing if isinstance(thing, Tile) else thing.tile:
            yield from (part for part, _ in tile.colliders)


def _listing(names: list[str], most: int) -> str:
    return ", ".join(f'"{name}"' for name in names[:most]) + (" and more" if len(names) > most else "")
