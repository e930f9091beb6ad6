"""A level drawn in Tiled becomes a grid."""

import base64
import gzip
import json
import struct
import zlib

import pytest
import zstandard

from cunning import SUCCEEDED, MoveTo
from cunning.navigation import Grid, GridNavigator
from navigation.navigation_scenes import Npc, brain_doing, play
from navigation.tiled_maps import box, layer, line, objects, picture, solid, tmx

FLIPPED = 0x80000000
WALL = 'type="wall"'
WALLS = [0, 1, 0, 0, 0, 2 | FLIPPED, 0, 0, 0, 0, 0, 0]


def packed(compress):
    return base64.b64encode(compress(struct.pack("<12I", *WALLS))).decode()


@pytest.mark.parametrize(
    "data",
    [
        f'<data encoding="base64">{packed(bytes)}</data>',
        f'<data encoding="base64" compression="zlib">{packed(zlib.compress)}</data>',
        f'<data encoding="base64" compression="gzip">{packed(gzip.compress)}</data>',
        f'<data encoding="base64" compression="zstd">{packed(zstandard.compress)}</data>',
        "<data>" + "".join(f'<tile gid="{tile}"/>' if tile else "<tile/>" for tile in WALLS) + "</data>",
    ],
    ids=["base64", "zlib", "gzip", "zstd", "xml"],
)
def test_every_tile_layer_format_gives_the_same_walls(tmp_path, data):
    grid = Grid.from_tiled(tmx(tmp_path, f'<layer name="w" width="4" height="3">{data}</layer>'), walls="w")
    assert picture(grid) == [".#..", ".#..", "...."]
    assert grid.center_of((1, 0)) == (15, 5)


@pytest.mark.parametrize(
    "data",
    [{"data": WALLS}, {"data": WALLS, "encoding": "csv"}, {"data": packed(bytes), "encoding": "base64"}],
)
def test_a_json_map_finds_wall_tiles_in_a_tileset_file(tmp_path, data):
    marks = [{"name": "solid", "type": "bool", "value": True}]
    (tmp_path / "tiles.tsj").write_text(json.dumps({"tiles": [{"id": 0}, {"id": 1, "properties": marks}]}))
    size = {"width": 4, "height": 3}
    level = size | {"orientation": "orthogonal", "tilewidth": 10, "tileheight": 10}
    level["tilesets"] = [{"firstgid": 1, "source": "tiles.tsj"}]
    level["layers"] = [size | data | {"type": "tilelayer", "name": "all", "opacity": 1, "visible": True}]
    (tmp_path / "level.tmj").write_text(json.dumps(level))
    assert picture(Grid.from_tiled(tmp_path / "level.tmj", wall_property="solid")) == ["....", ".#..", "...."]


def test_a_crate_placed_from_a_template_has_the_properties_of_its_own_tileset(tmp_path):
    (tmp_path / "props.tsx").write_text(f'<tileset><tile id="0">{solid()}</tile></tileset>')
    crate = '<tileset firstgid="1" source="props.tsx"/><object gid="1" width="10" height="10"/>'
    (tmp_path / "crate.tx").write_text(f"<template>{crate}</template>")
    body = (
        '<tileset firstgid="1"/><tileset firstgid="9" source="props.tsx"/>'
        '<objectgroup><object id="1" template="crate.tx" x="20" y="10"/></objectgroup>'
    )
    assert picture(Grid.from_tiled(tmx(tmp_path, body), wall_property="solid")) == ["..#.", "....", "...."]


TEMPLATES = {
    "wall.tx": '<template><object width="10" height="10"/></template>',
    "wall.tj": '{"type": "template", "object": {"width": 10, "height": 10, "rotation": 0}}',
}


@pytest.mark.parametrize("template", TEMPLATES)
def test_an_object_overrides_its_template_in_either_format(tmp_path, template):
    (tmp_path / template).write_text(TEMPLATES[template])
    longer = {"template": template, "x": 10, "y": 0, "width": 20, "height": 10, "rotation": 90}
    placed = [longer, {"template": template, "x": 30, "y": 20}]
    level = {"orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 10, "tileheight": 10}
    level["layers"] = [{"type": "objectgroup", "name": "w", "objects": placed}]
    (tmp_path / "level.tmj").write_text(json.dumps(level))
    elements = (" ".join(f'{key}="{value}"' for key, value in each.items()) for each in placed)
    body = f'<objectgroup name="w">{"".join(f"<object {each}/>" for each in elements)}</objectgroup>'
    for path in (tmp_path / "level.tmj", tmx(tmp_path, body)):
        assert picture(Grid.from_tiled(path, walls="w")) == ["#...", "#...", "...#"]


def test_an_object_overrides_the_polygon_the_tile_and_the_property_that_it_inherits(tmp_path):
    (tmp_path / "props.tsx").write_text(f'<tileset><tile id="0">{solid("true")}</tile></tileset>')
    bush = '<tileset firstgid="1" source="props.tsx"/><object gid="2" width="10" height="10"/>'
    (tmp_path / "bush.tx").write_text(f"<template>{bush}</template>")
    (tmp_path / "rock.tx").write_text('<template><object><polygon points="0,0 1,0 0,1"/></object></template>')
    body = f"""<tileset firstgid="9" source="props.tsx"/>
        <objectgroup name="w">
            <object template="rock.tx"><polygon points="0,0 12,0 0,12"/></object>
        </objectgroup>
        <objectgroup>
            <object template="bush.tx" x="0" y="30"/>
            <object template="bush.tx" x="10" y="30" gid="9"/>
            <object template="bush.tx" x="20" y="30" gid="9">{solid("false")}</object>
            <object template="bush.tx" x="30" y="30">{solid("true")}</object>
        </objectgroup>"""
    grid = Grid.from_tiled(tmx(tmp_path, body), walls="w", wall_property="solid")
    assert picture(grid) == ["#...", "....", ".#.#"]


@pytest.mark.parametrize(
    ("alignment", "expected"),
    [
        ("unspecified", ["..##", "....", "...."]),
        ("topleft", ["....", "..##", "..##"]),
        ("center", [".##.", ".##.", "...."]),
        ("bottom", [".##.", "....", "...."]),
        ("right", ["##..", "##..", "...."]),
    ],
)
def test_a_tile_object_hangs_from_the_point_that_its_tileset_names(tmp_path, alignment, expected):
    body = (
        f'<tileset firstgid="1" tilewidth="20" tileheight="20" objectalignment="{alignment}"/>'
        '<objectgroup name="w"><object gid="1" x="20" y="10"/></objectgroup>'
    )
    assert picture(Grid.from_tiled(tmx(tmp_path, body), walls="w")) == expected


def test_what_a_grid_has_no_use_for_is_not_read(tmp_path):
    unset = '<properties><property name="tint" type="color" value=""/></properties>'
    body = layer("w", WALLS).replace("<data", f"{unset}<data")
    body += '<objectgroup name="spawns"><object template="left_behind.tx"/></objectgroup>'
    assert picture(Grid.from_tiled(tmx(tmp_path, body), walls="w")) == [".#..", ".#..", "...."]


def test_a_bridge_crosses_a_river_that_can_be_seen_across(tmp_path):
    body = (
        layer("river", [0, 1, 0, 0] * 3) + layer("bridge", [0] * 9 + [1, 0, 0]) + layer("mud", [1] + [0] * 11)
    )
    grid = Grid.from_tiled(tmx(tmp_path, body), see_through="river", floors="bridge", costs={"mud": 3})
    assert picture(grid) == [".#..", ".#..", "...."]
    assert grid.line_of_sight((5, 5), (35, 5))
    assert (grid.cost((0, 0)), grid.cost((0, 1))) == (3, 1)


def test_a_group_lends_its_name_and_its_offset_to_its_layers(tmp_path):
    inner = layer("stones", WALLS, 'offsetx="10" offsety="0"')
    body = f'<group name="solid [old]" offsety="10"><imagelayer name="sky"/>{inner}</group>'
    assert picture(Grid.from_tiled(tmx(tmp_path, body), walls="solid [old]")) == ["....", "..#.", "..#."]


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ('x="10" y="0" width="20" height="10">', [".##.", "....", "...."]),
        ('x="10" y="0" width="20" height="10" rotation="90">', ["#...", "#...", "...."]),
        ('x="10" y="20" width="10" height="10" gid="1">', ["....", ".#..", "...."]),
        ('x="0" y="0" width="40" height="30"><ellipse/>', [".##.", "####", ".##."]),
        ('x="3" y="3" width="60" height="24"><capsule/>', [".###", "####", ".###"]),
        ('x="0" y="0"><polygon points="0,0 32,0 0,32"/>', ["###.", "##..", "#..."]),
        ('x="5" y="5"><point/>', ["....", "....", "...."]),
    ],
)
def test_a_shape_blocks_the_cells_whose_centers_it_covers(tmp_path, shape, expected):
    body = f'<objectgroup name="collision"><object id="1" {shape}</object></objectgroup>'
    assert picture(Grid.from_tiled(tmx(tmp_path, body), walls="collision")) == expected


def encoded(compression, data):
    data = f'<data encoding="base64" compression="{compression}">{data}</data>'
    return f'<layer name="w" width="4" height="3">{data}</layer>'


def json_map(folder, **entries):
    header = {"orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 10, "tileheight": 10}
    (folder / "level.tmj").write_text(json.dumps(header | entries))
    return folder / "level.tmj"


def tileset(*tiles, extra='tilewidth="10" tileheight="10"', inner=""):
    return f'<tileset firstgid="1" name="things" {extra}>{inner}{"".join(tiles)}</tileset>'


def collider(index, *shapes, inner=""):
    return f'<tile id="{index}">{inner}<objectgroup>{"".join(shapes)}</objectgroup></tile>'


def cut_sides(grid, x, y):
    """Which of the four steps from a cell are not taken."""
    around = {"left": (x - 1, y), "right": (x + 1, y), "top": (x, y - 1), "bottom": (x, y + 1)}
    return {side for side, cell in around.items() if grid.path((x, y), cell) != [(x, y), cell]}


@pytest.mark.parametrize(
    ("flips", "side"),
    [(0, "left"), (4, "right"), (2, "left"), (1, "top"), (5, "top"), (3, "bottom"), (7, "bottom")],
)
def test_a_tiles_collision_shape_turns_with_it_in_either_format(tmp_path, flips, side):
    (old := tmp_path / "before_1.2").mkdir()
    tiles = [0] * 5 + [1 | flips << 29] + [0] * 6
    fence = {"id": 0, "objectgroup": {"objects": [{"x": 1, "y": 1, "width": 2, "height": 8}]}}
    layers = [{"type": "tilelayer", "name": "w", "width": 4, "height": 3, "data": tiles}]
    for path in (
        tmx(tmp_path, tileset(collider(0, box(1, 1, 2, 8))) + layer("w", tiles)),
        json_map(tmp_path, layers=layers, tilesets=[{"firstgid": 1, "tiles": [fence]}]),
        json_map(old, layers=layers, tilesets=[{"firstgid": 1, "tiles": {"0": fence}}]),
    ):
        grid = Grid.from_tiled(path, walls="w")
        assert (picture(grid), cut_sides(grid, 1, 1)) == (["...."] * 3, {side})


TREE = collider(0, box(2, 22, 6, 6), inner='<image width="20" height="30"/>')


@pytest.mark.parametrize(
    ("extra", "inner", "placed", "cell"),
    [
        ("", "", objects("w", '<object gid="1" x="10" y="30"/>'), (1, 2)),
        ("", "", objects("w", f'<object gid="{1 | FLIPPED}" x="10" y="30"/>'), (2, 2)),
        ("", "", objects("w", '<object gid="1" x="10" y="10" rotation="90"/>'), (1, 1)),
        ("", "", objects("w", box(2, 28, 10, 15, 'gid="1"'), extra='offsetx="20"'), (2, 2)),
        ('objectalignment="bottom"', "", objects("w", '<object gid="1" x="10" y="20"/>'), (0, 1)),
        ('fillmode="preserve-aspect-fit"', "", objects("w", box(0, 30, 80, 30, 'gid="1"')), (3, 2)),
        ("", "", layer("w", [0] * 9 + [1, 0, 0]), (1, 2)),
        ("", "", layer("w", [0] * 9 + [1 | 1 << 30, 0, 0]), (1, 0)),
        ("", "", layer("w", [0] * 9 + [1 | 1 << 29, 0, 0]), (3, 1)),
        ("", '<tileoffset x="10" y="-10"/>', layer("w", [0] * 9 + [1, 0, 0]), (2, 1)),
        ('tilerendersize="grid"', "", layer("w", [0] * 9 + [1, 0, 0], 'offsetx="2" offsety="-3"'), (1, 2)),
    ],
)
def test_only_the_trunk_of_a_tree_blocks(tmp_path, extra, inner, placed, cell):
    grid = Grid.from_tiled(tmx(tmp_path, tileset(TREE, extra=extra, inner=inner) + placed), walls="w")
    assert [(x, y) for x in range(4) for y in range(3) if not grid.is_walkable((x, y))] == [cell]


def test_collision_shapes_block_on_any_layer_if_asked_and_a_point_is_none(tmp_path):
    tiles = tileset(collider(0, box(0, 0, 10, 10)), collider(1, "<object><point/></object>"))
    path = tmx(tmp_path, tiles + layer("all", [1, 2, 3] + [0] * 9))
    assert picture(Grid.from_tiled(path, wall_shapes=True))[0] == "#..."
    assert picture(Grid.from_tiled(path, walls="all"))[0] == "###."


@pytest.mark.parametrize(
    ("options", "row"),
    [
        ({}, "####"),
        ({"only": "wall"}, "##.."),
        ({"only": ["gate_*", "Bush"]}, "..##"),
        ({"ignore": "door"}, "##.#"),
        ({"only": "wall", "ignore": "secret"}, "#..."),
        ({"ignore": "things:*"}, "###."),
        ({"ignore": "leaves"}, "###."),
    ],
)
def test_objects_are_picked_or_left_out_by_name_or_class(tmp_path, options, row):
    (tmp_path / "wall.tx").write_text(f"<template>{box(0, 0, 10, 10, WALL)}</template>")
    bush = collider(0, box(1, 1, 8, 8, 'name="leaves"')).replace("<tile ", '<tile type="Bush" ')
    placed = (
        box(0, 0, 10, 10, 'class="wall"'),
        '<object template="wall.tx" name="secret" x="10"/>',
        box(20, 0, 10, 10, 'name="gate_1" type="door"'),
        '<object gid="1" x="30" y="10"/>',
    )
    path = tmx(tmp_path, tileset(bush) + objects("w", *placed))
    assert picture(Grid.from_tiled(path, walls="w", **options))[0] == row


@pytest.mark.parametrize(("tile", "name"), [('<tile id="0" type="empty"/>', "empty"), ("", "things:0")])
def test_a_filler_tile_is_named_in_the_way_that_leaves_it_out(tmp_path, tile, name):
    path = tmx(tmp_path, tileset(tile) + layer("w", [2, 1, 1, 1 | FLIPPED] * 3))
    with pytest.raises(ValueError, match=f'no cell is open: tile "things:0".* 9 of the 12 .*ignore="{name}"'):
        Grid.from_tiled(path, walls="w")
    assert picture(Grid.from_tiled(path, walls="w", ignore=name)) == ["#..."] * 3


def project(path, value=True, uses=("object", "tile")):
    rock = {"type": "class", "name": "Rock", "useAs": uses, "members": [{"name": "solid", "value": value}]}
    path.write_text(json.dumps({"propertyTypes": [{"type": "enum", "name": "Rock"}, rock]}))
    return path


ROCKS = (
    tileset('<tile id="0" type="Rock"/>', f'<tile id="1" class="Rock">{solid("false")}</tile>')
    + layer("ground", [1, 2] + [0] * 10)
    + objects(
        "things",
        box(0, 10, 10, 10, 'type="Rock"'),
        box(10, 10, 10, 10, 'type="Rock"', solid("false")),
        box(20, 10, 10, 10, inner=solid()),
        box(30, 10, 10, 10),
        '<object gid="1" x="0" y="30"/><object gid="2" x="10" y="30"/>',
        '<object gid="1" type="Ghost" x="20" y="30"/>',
    )
)


def test_a_property_comes_from_the_thing_itself_or_else_from_its_class(tmp_path):
    (maps := tmp_path / "maps").mkdir()
    path = tmx(maps, ROCKS)
    project(tmp_path / "game.tiled-project")
    assert picture(Grid.from_tiled(path, wall_property="solid")) == ["#...", "#.#.", "#..."]
    project(maps / "nearer.tiled-project", uses=["tile"])
    assert picture(Grid.from_tiled(path, wall_property="solid")) == ["#...", "..#.", "#..."]
    other = project(maps / "other.tiled-project", value=False)
    with pytest.raises(ValueError, match=r"nearer\.tiled-project and other\.tiled-project disagree"):
        Grid.from_tiled(path, wall_property="solid")
    assert picture(Grid.from_tiled(path, wall_property="solid", project=other)) == ["....", "..#.", "...."]


def test_an_older_project_keeps_its_classes_in_another_file(tmp_path):
    (tmp_path / "game.tiled-project").write_text('{"objectTypesFile": "types.xml"}')
    rock = '<objecttype name="Rock"><property name="solid" type="bool" default="true"/></objecttype>'
    (tmp_path / "types.xml").write_text(f"<objecttypes>{rock}</objecttypes>")
    assert picture(Grid.from_tiled(tmx(tmp_path, ROCKS), wall_property="solid")) == ["#...", "#.#.", "#..."]


@pytest.mark.parametrize("kind", ["tmx", "json"])
def test_an_infinite_map_keeps_tileds_coordinates(tmp_path, kind):
    layers = {
        "ground": {(-4, -3): [0, 1, 1, 1] * 3, (0, -3): [1, 0, 0, 0] * 3},
        "w": {(-4, -3): WALLS},
        "none": {},
    }
    fence = (-10, -20), (-10, 0)
    if kind == "tmx":
        chunk = '<chunk x="{}" y="{}" width="4" height="3">{}</chunk>'.format
        body = objects("w", line(*fence))
        for name, chunks in layers.items():
            data = "".join(chunk(*at, ",".join(map(str, tiles))) for at, tiles in chunks.items())
            body += f'<layer name="{name}" width="4" height="3"><data encoding="csv">{data}</data></layer>'
        path = tmx(tmp_path, body, infinite=1)
    else:
        listed = [
            {
                "type": "objectgroup",
                "name": "w",
                "objects": [{"polyline": [{"x": x, "y": y} for x, y in fence]}],
            }
        ]
        for name, chunks in layers.items():
            data = [
                {"x": x, "y": y, "width": 4, "height": 3, "data": tiles} for (x, y), tiles in chunks.items()
            ]
            listed.append({"type": "tilelayer", "name": name, "width": 4, "height": 3, "chunks": data})
        path = json_map(tmp_path, infinite=True, layers=listed)
    grid = Grid.from_tiled(path, walls=["w", "none"])
    assert (grid.origin, picture(grid)) == ((-3, -3), ["#...", "#...", "...."])
    assert grid.path((-2, -2), (-1, -2)) == [(-2, -2), (-2, -3), (-1, -3), (-1, -2)]
    assert not grid.line_of_sight((-15, -5), (-5, -5))
    navigator = GridNavigator(grid, speed=30)
    status, trail = play(brain_doing(MoveTo(target=(5, -5)), Npc((-25, -5)), navigator))
    assert (status, trail[-1]) == (SUCCEEDED, (5, -5))
    assert min(y for _, y in trail) == pytest.approx(-25)
    grid.set_walkable((-1, -3), False)
    assert navigator.path_length((-25, -5), (5, -5)) is None


VAST = '<object id="1" x="0" y="0"><polygon points="0,0 1e308,0 0,30"/></object>'


@pytest.mark.parametrize(
    ("body", "header", "options", "message"),
    [
        (layer("walls", WALLS), {}, {"walls": "wall"}, 'no layer matches "wall"; its layers are "walls"'),
        (layer("walls", WALLS), {}, {}, "say what blocks the way"),
        (layer("walls", WALLS), {}, {"wall_property": "solid"}, 'no tile has the property "solid"'),
        (layer("walls", WALLS[:-1]), {}, {"walls": "*"}, "does not hold 4 by 3 tiles"),
        (layer("walls", WALLS), {"tileheight": 5}, {"walls": "*"}, "pass tile_size=1"),
        ("", {"orientation": "isometric"}, {"walls": "*"}, "needs an orthogonal one"),
        ("", {"tilewidth": "wide"}, {"walls": "*"}, "tilewidth is damaged: 'wide'"),
        ("", {"width": 0}, {"walls": "*"}, "width must be positive"),
        (layer("w", ["x"] * 12), {}, {"walls": "*"}, "layer \"w\": its tiles cannot be read: .*'x'"),
        (layer("w", [-1] * 12), {}, {"walls": "*"}, 'layer "w": its tiles cannot be read'),
        ('<layer name="w"/>', {}, {"walls": "*"}, 'layer "w": it has no tile data'),
        (encoded("zstd", packed(bytes)), {}, {"walls": "*"}, "its tiles cannot be read"),
        (encoded("zlib", packed(zlib.compress)[:-4]), {}, {"walls": "*"}, "ends too soon"),
        (encoded("lzma", packed(bytes)), {}, {"walls": "*"}, '"lzma" is unknown'),
        (
            encoded("zlib", packed(lambda data: zlib.compress(data * 99))),
            {},
            {"walls": "*"},
            "not hold 4 by 3",
        ),
        (objects("w", box("nan", 0, 1, 1, 'id="7"')), {}, {"walls": "*"}, "object 7: its x is damaged"),
        (objects("w", '<object template="gone.tx"/>'), {}, {"walls": "*"}, "gone.tx, which cannot be read"),
        (objects("w", '<object template="level.tmx"/>'), {}, {"walls": "*"}, "not a template"),
        ('<tileset firstgid="1" source="gone.tsx"/>' + layer("w", WALLS), {}, {"walls": "*"}, "gone.tsx"),
        (
            objects("w", box(0, 0, 1, 1, 'type="door"')),
            {},
            {"walls": "*", "ignore": "dor"},
            '"dor"; there are "door"',
        ),
        (layer("w", WALLS), {}, {"only": "wall"}, "give that too"),
        (layer("w", WALLS), {}, {"wall_shapes": True}, "no tile has collision shapes"),
        (layer("w", WALLS), {}, {"walls": "*", "project": "gone.tiled-project"}, "gone.tiled-project"),
        (
            objects("w", box(0, 0, 40, 30, 'name="room"')),
            {},
            {"walls": "*"},
            'no cell is open: object "room"',
        ),
        (objects("w", box(0, 0, 1e6, 1e6)), {"infinite": 1}, {"walls": "*"}, "the limit is"),
        ("", {"width": 10**9}, {"walls": "*"}, "the limit is"),
        ('<tileset firstgid="1" source="gone.tsx"/>', {}, {"wall_property": "solid"}, "gone.tsx"),
        (f'<objectgroup name="walls">{VAST}</objectgroup>', {}, {"walls": "*"}, "damaged"),
        ("<layer", {}, {"walls": "*"}, "line 1"),
    ],
)
def test_a_fault_is_named_with_its_file(tmp_path, body, header, options, message):
    with pytest.raises(ValueError, match=rf"level\.tmx: .*{message}"):
        Grid.from_tiled(tmx(tmp_path, body, **header), **options)


def test_an_old_map_reads_the_same_from_tmx_and_json_by_layer_and_by_property(shared):
    folder = shared / "levels" / "tiled-navmesh"
    layers = json.loads((folder / "demo_map.json").read_text())["layers"]
    expected = "".join(".#"[tile != 0] for tile in layers[1]["data"])
    for name in ("demo_map.tmx", "demo_map.json"):
        assert "".join(picture(Grid.from_tiled(folder / name, walls="walls"))) == expected
    by_property = [
        Grid.from_tiled(path, wall_property="collides") for path in sorted(folder.glob("demo_map.*"))
    ]
    assert ["".join(picture(grid)) for grid in by_property] == [expected, expected]


def test_the_blocking_layers_of_a_role_playing_game_are_its_walls(shared):
    paths = sorted((shared / "levels" / "tiled-community-rpg" / "maps").glob("*.json"))
    assert paths
    for path in paths:
        layers = [raw for raw in json.loads(path.read_text())["layers"] if raw["name"].endswith("_blocking")]
        tiles = [struct.iter_unpack("<I", zlib.decompress(base64.b64decode(raw["data"]))) for raw in layers]
        expected = "".join(".#"[any(tile for (tile,) in stack)] for stack in zip(*tiles, strict=True))
        assert "".join(picture(Grid.from_tiled(path, walls="*_blocking"))) == expected
