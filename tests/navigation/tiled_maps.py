"""Small Tiled maps for the tests: 4 by 3 tiles of 10 pixels, unless they say otherwise."""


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
