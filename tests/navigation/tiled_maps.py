"""Small Tiled maps for the tests: 4 by 3 tiles of 10 pixels, unless they say otherwise."""

from itertools import pairwise

from cunning.navigation import Grid


def picture(grid):
    left, top = grid.origin
    cells = [[(left + x, top + y) for x in range(grid.width)] for y in range(grid.height)]
    return ["".join(".#"[not grid.is_walkable(cell)] for cell in row) for row in cells]


def tmx(folder, body, **changes):
    header = {"orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 10, "tileheight": 10}
    attributes = " ".join(f'{name}="{value}"' for name, value in (header | changes).items())
    (folder / "level.tmx").write_text(f"<map {attributes}>{body}</map>", encoding="utf-8-sig")
    return folder / "level.tmx"


def layer(name, tiles, extra=""):
    data = ",".join(map(str, tiles))
    return f'<layer name="{name}" width="4" height="3" {extra}><data encoding="csv">{data}</data></layer>'


def objects(name, *things, extra=""):
    return f'<objectgroup name="{name}" {extra}>{"".join(things)}</objectgroup>'


def box(x, y, width, height, extra="", inner=""):
    return f'<object x="{x}" y="{y}" width="{width}" height="{height}" {extra}>{inner}</object>'


def line(*points, kind="polyline", extra=""):
    return f'<object {extra}><{kind} points="{" ".join(f"{x},{y}" for x, y in points)}"/></object>'


def solid(value="true"):
    return f'<properties><property name="solid" type="bool" value="{value}"/></properties>'


def grid_with(folder, *shapes, **header):
    return Grid.from_tiled(tmx(folder, objects("w", *shapes), **header), walls="w")


def scribbled(folder, rng, size=10):
    """A map of random lines and slivers, some snapped to the cells, and their edges."""
    shapes, edges = [], []
    for _ in range(rng.randint(3, 9)):
        snap, kind = rng.choice([0.001, 0.001, 5, 10]), rng.choice(["polyline", "polygon"])
        points = [(rng.uniform(0, size * 10), rng.uniform(0, size * 10))]
        for reach in (40, 40 if kind == "polyline" else 6):
            points.append(tuple(value + rng.uniform(-reach, reach) for value in points[-1]))
        points = [tuple(round(value / snap) * snap for value in point) for point in points]
        shapes.append(line(*points, kind=kind))
        edges += pairwise(points + points[: kind == "polygon"])
    return grid_with(folder, *shapes, width=size, height=size), edges
