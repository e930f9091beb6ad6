"""Each target takes any bytes, and raises only if cunning is at fault."""

import collections
import contextlib
import dis
import functools
import io
import json
import random
import re
import tempfile
import zipfile
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from ruamel.yaml import YAML

import cunning
from cunning import Archetype, Brain, DefinitionError, Director, Expr, SaveError
from cunning.expressions import BUILT_IN_FUNCTIONS
from cunning.formats.loading import BUILT_IN_NODES
from cunning.scenarios import run_scenarios
from fixtures import cast
from fuzz.damage import damaged, grown
from support.random_actions import ACTIONS, FUNCTIONS, Npc
from support.random_brains import from_python, random_asset, random_frames

FIXTURES = Path(__file__).parents[1] / "fixtures"
SECRET = "s3cr3t"
SCRATCH = tempfile.TemporaryDirectory()


def written(name, data):
    path = Path(SCRATCH.name, name)
    path.write_bytes(data)
    return path


def judge(_, error):
    """An expression or an action may fail on odd data. The runtime may refuse on purpose, but not trip."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    code = last and last.tb_frame.f_code
    if code and "runtime" in Path(code.co_filename).parts:
        is_deliberate = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
        if not is_deliberate:
            raise error


def run(archetype, seed=0):
    """Whatever loads must tick, save and restore."""
    director = Director(seed=seed, on_error=judge)
    brain = director.spawn(archetype, Npc())
    for frame in random_frames(seed, 6):
        frame.play(brain)
    try:
        saved = cast.through_json(brain.save(encode=repr))
    except SaveError:
        return
    Brain.restore(archetype, Npc(), saved, decode=str, on_error=judge).tick(0.1)
    brain.stop()


def load_and_run(name, data):
    try:
        archetype = cunning.load(written(name, data), ACTIONS, FUNCTIONS)
    except DefinitionError as error:
        str(error).encode()
    else:
        run(archetype)


class Foe:
    """Its secret can be reached only by a way that an asset must not have."""

    def __init__(self):
        self._secret = SECRET
        self.name, self.health, self.bag = "Ann", 3, collections.defaultdict(list, gold=[1, 2.5])
        self.plan = (secret for secret in [SECRET])
        self.kind, self.friend, self.tools = Foe, self, json

    def __repr__(self):
        return f"Foe({self._secret})"

    def greet(self, secret=SECRET):
        raise AssertionError("an asset called a method")


def expression(data):
    text, foe = data.decode(errors="replace"), Foe()
    inputs = {"foe": object, "x": float, "n": int, "ok": bool, "word": str, "things": list}
    agent = SimpleNamespace(foe=foe, x=0.5, n=3, ok=True, word="%r{0._secret}", things=[foe, 1, "a", None])
    for node in (cunning.Set(out=Expr(text)), cunning.Condition(text)):
        with contextlib.suppress(DefinitionError):
            archetype = Archetype("Fuzz", node, inputs=inputs, blackboard={"out": None})
            brain = Brain(archetype, agent, on_error=judge)
            brain.tick(0.1)
            out = brain.blackboard["out"]
            assert SECRET in text or not (isinstance(out, str) and SECRET in out)
            assert list(foe.bag) == ["gold"]


def expression_seeds():
    calls = (f"{name}({', '.join('xnx'[: f.fewest])})" for name, f in BUILT_IN_FUNCTIONS.items())
    others = (
        *(
            "foe.friend.health ** -x // n % 2",
            "foe.bag.gold[n - 2]",
            "foe.bag['gold']",
            "foe.plan.gi_running",
        ),
        *("text(foe, things, 1e3)", "copy(foe).kind.greet", "word if ok and not 0 < x <= n else (1, [none])"),
        *("word in things or foe is not none", "message.data", "foe.tools.codecs"),
    )
    return [text.encode() for text in (*calls, *others)]


def terms(data):
    calls = (f"{name}({', '.join('@' * max(f.fewest, 1))})" for name, f in BUILT_IN_FUNCTIONS.items())
    signs = "+ - * / // % ** < == != is in and or"
    members = "friend bag gold plan kind tools greet gi_frame f_locals real"
    forms = (
        *calls,
        *(f"(@ {sign} @)" for sign in signs.split()),
        *(f"@.{name}" for name in members.split()),
        *("(-@)", "(not @)", "(@ if @ else @)", "(@ < @ <= @)", "@[@]", "(@, @)", "[@]", "text(@, @)"),
    )
    leaves = (
        "foe x n ok word things out now message none true 0 -1 1e308 9007199254740993 '' '_secret' 'gold'"
    )
    expression(grown(forms, leaves.split(), data).encode())


REUSE = {
    "cunning": 1,
    "inputs": {"near": {"type": "float", "min": 0, "max": 1, "every": {"ticks": 2}}, "things": "list"},
    "blackboard": {"count": {"default": 1, "min": 0, "max": 5}, "mood": {"values": ["a", "b"]}, "any": None},
    "define": {
        "A": {"parameters": {"s": 1}, "sequence": [{"wait": "=s"}, {"set": {"any": {"k": ["=s"]}}}]},
        "S": {"do": {"use": {"A": {"s": "=count"}}}, "transitions": [{"to": "=next", "after": 0.1}]},
        "C": {"value": "near", "curve": {"keys": [[0, 0], {"x": 0.5, "y": 1, "mode": "cubic"}, [1, 0]]}},
        "B": {"considerations": [{"use": "C"}], "do": {"broadcast": {"name": "Hit", "group": "g"}}},
    },
    "root": {
        "machine": {
            "states": {
                "One": {"use": {"S": {"next": "Two"}}, "transitions": [{"to": "Two", "on": "Hit"}]},
                "Two": {"do": {"utility": {"behaviors": {"Eat": {"use": "B", "for_each": "things"}}}}},
            }
        }
    },
    "rules": [{"from": "One", "on": "Hit", "reaches": "Two", "ignore": {"broken-rule": "why"}}],
}


@functools.cache
def assets():
    small = (asset for seed in range(300) if len(str(asset := random_asset(seed, depth=1))) < 900)
    return [each for asset in list(small)[:64] for each in (asset, REUSE)[: 1 + (len(str(asset)) % 4 == 0)]]


@functools.cache
def words():
    keys = re.findall(r'"(\w+)": ', json.dumps([REUSE, *(random_asset(seed) for seed in range(20))]))
    return sorted({*keys, *BUILT_IN_NODES, "extends", "include", "per_agent", "into", "request", "radius"})


def as_yaml(data):
    return re.sub(r"(-?)Infinity", r"\1.inf", json.dumps(data).replace("NaN", ".nan")).encode()


def asset(data):
    if data:
        load_and_run("fuzz.yaml", as_yaml(damaged(assets()[data[0] % len(assets())], data[1:], words())))


def variant(data):
    if data:
        written("parent.yaml", as_yaml(base := assets()[data[0] % len(assets())]))
        changes = damaged(base, data[1:], [*words(), "remove"])
        if isinstance(changes, dict):
            load_and_run("fuzz.yaml", as_yaml({"extends": "parent.yaml", **changes}))


def yaml_seeds():
    written("base.yaml", as_yaml(REUSE))
    return [
        b"---\ndefine: {A: &a {wait: 1e3}}\nroot:\n  - *a # why\n  - <<: *a\n  - log: |\n      x\n",
        b"extends: base.yaml\nblackboard: {count: 2}\ndefine: {A: {parameters: {s: !!int 0x10}}}",
        b"include: [base.yaml]\nroot:\n machine:\n  states:\n   ? 01\n   : {use: {S: {next: '01'}}}\n",
        b'inputs: {near: float}\nroot: [{condition: max(near, 1) > 1,5}, {log: "\\u00e9\\U0001F600"}]',
    ]


CHART = b"""<?xml version="1.0" encoding="UTF-8"?>
<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0" datamodel="ecmascript" initial="a">
<datamodel><data id="n" expr="1"/><data id="s" expr="'x'"/><data id="l">2</data></datamodel>
<state id="a"><onentry><assign location="n" expr="%s"/><send event="Hit" id="i" delay="100ms"/></onentry>
<transition event="Hit.* e" cond="%s" target="b h"><cancel sendid="i"/></transition></state>
<parallel id="p">
<state id="b"><onexit><if cond="n"><raise event="e"/><else/><log expr="s"/></if></onexit></state>
<state id="c"><history id="h" type="deep"><transition target="f"/></history><final id="f"/></state></parallel>
</scxml>"""
SCRIPTS = (
    *(b"n + 1 - -n * 2 / 3 % 4 ** 2", b"In('a') && !n || s !== 'x\\n'", b"n > 1 ? s + n : l + s.length"),
    *(b"Math.floor(Math.max(n, 0x1f, 1e3))", b"typeof _event.data == 'undefined'", b"_event.name === null"),
)


def ecmascript(data):
    escaped = data.replace(b"&", b"&amp;").replace(b"<", b"&lt;").replace(b'"', b"&quot;")
    load_and_run("fuzz.scxml", CHART % (escaped, escaped))


def script_terms(data):
    signs, calls = "+ - * / % ** < >= == != === !== && ||", "abs sign floor round sqrt log min max hypot"
    forms = (
        *(f"(@ {sign} @)" for sign in signs.split()),
        *(f"Math.{name}(@)" for name in calls.split()),
        *("(-@)", "(+@)", "(!@)", "(typeof @)", "(@ ? @ : @)", "Math.pow(@, @)", "Math.max(@, @)", "In(@)"),
    )
    leaves = "n s l 0 1.5 1e400 NaN Infinity null undefined true '' '1' 'a' '=' '\\'' Math.random() Math.PI"
    ecmascript(grown(forms, leaves.split(), data).encode())


@functools.cache
def scenario_parts():
    data = YAML(typ="safe").load(FIXTURES / "scenario_1.yaml")
    stories = [{**data, "stories": {name: story}} for name, story in data["stories"].items()]
    keys = sorted(set(re.findall(r'"(\w+)"', json.dumps(data))))
    return cunning.loads((FIXTURES / data["asset"]).read_text("utf-8"), _idle_actions()), stories, keys


def _idle_actions():
    return {name: cunning.action(lambda ctx: cunning.RUNNING) for name in ("rest", "swing", "reel")}


def scenario(data):
    archetype, stories, keys = scenario_parts()
    if data:
        text = as_yaml(damaged(stories[data[0] % len(stories)], data[1:], keys))
        report = run_scenarios(written("fuzz.scenario.yaml", text), archetype=archetype)
        str(report).encode()
        json.dumps(report.as_data())


@functools.cache
def saved_brain(seed):
    archetype = from_python(random_asset(seed, savable=True, depth=2))
    brain = Brain(archetype, Npc(), seed=seed)
    for frame in random_frames(seed, 3 + seed % 9):
        frame.play(brain)
    return archetype, cast.through_json(brain.save())


def brain_save(data):
    if data:
        archetype, saved = saved_brain(data[0] % 128)
        try:
            brain = Brain.restore(archetype, Npc(), damaged(saved, data[1:]), decode=str, on_error=judge)
        except SaveError:
            return
        for frame in random_frames(data[0], 8):
            frame.play(brain)
        with contextlib.suppress(SaveError):
            brain.save()
        brain.stop()


@functools.cache
def raid():
    archetype = cunning.load(FIXTURES / "raider.yaml", actions=[cast.Work, cast.note, cast.count_frames])
    return archetype, json.loads((FIXTURES / "director_1.json").read_bytes())


def director_save(data):
    archetype, saved = raid()
    chests = [cast.Npc("gold", worth=0.9), cast.Npc("wool", worth=0.5)]
    raiders = (cast.Npc(name, chests=chests, nerve=0.8) for name in ("ann", "bob", "cy", "dee", "ed", "hero"))
    encode, decode = cast.hooks(*chests, *raiders)
    try:
        director = Director.restore([archetype], damaged(saved, data), decode=decode, on_error=judge)
    except SaveError:
        return
    cast.run(director, 6, 0.75)
    director.spawn(archetype, decode("hero"))
    with contextlib.suppress(SaveError):
        director.save(encode=encode)
    for brain in director.brains:
        director.remove(brain)


@functools.cache
def swarm():
    from cunning.crowd import Crowd, bulk_actions

    with zipfile.ZipFile(FIXTURES / "crowd_1.zip") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    archetype = cunning.load(FIXTURES / "swarmer.yaml", bulk_actions("sniff", "drift", "bite"))
    return archetype, parts, Crowd(archetype)._program


def crowd_save(data):
    from cunning.crowd import Crowd

    archetype, parts, program = swarm()
    if len(data) < 2:
        return
    name = list(parts)[data[0] % len(parts)] if data[0] < 192 else "crowd.json"
    if name == "crowd.json":
        part = json.dumps(damaged(json.loads(parts[name]), data[1:]))
    else:
        part = (data[1:] + parts[name][len(data) - 1 :])[: len(parts[name])]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for each, content in (parts | {name: part}).items():
            archive.writestr(each, content)
    try:
        # Building the same program again would take most of the time.
        with mock.patch("cunning.crowd.crowd.Program", return_value=program):
            crowd = Crowd.restore(archetype, file.getvalue())
    except SaveError:
        return
    for _ in range(8):
        crowd.tick(0.1)
    crowd.add(2)
    crowd.save()


_BOX = {
    "id": 1,
    "name": "",
    "type": "",
    "x": 0,
    "y": 8,
    "width": 8,
    "height": 8,
    "rotation": 0,
    "visible": True,
}
_LAYER = {"name": "Walls", "opacity": 1, "visible": True, "x": 0, "y": 0}
_TILES = {**_LAYER, "type": "tilelayer", "width": 2, "height": 2}
_SHAPES = [
    {**_BOX, "gid": 1},
    {**_BOX, "gid": 2, "rotation": 30, "type": "Rock"},
    {**_BOX, "name": "door", "polyline": [{"x": 8, "y": 0}, {"x": 0, "y": 3}]},
    {**_BOX, "ellipse": True},
    {**_BOX, "polygon": [{"x": 0, "y": 0}, {"x": 9, "y": 9}]},
]
MAP = {
    "orientation": "orthogonal",
    "width": 2,
    "height": 2,
    "tilewidth": 8,
    "tileheight": 8,
    "infinite": False,
    "tilesets": [
        {
            "firstgid": 1,
            "tiles": [
                {"id": 0, "properties": [{"name": "solid", "type": "bool", "value": True}]},
                {"id": 1, "type": "Rock", "objectgroup": {"objects": [{**_BOX, "width": 2}]}},
            ],
            "tileoffset": {"x": 1, "y": 0},
        }
    ],
    "layers": [
        {**_TILES, "data": [1, 0x20000002, 0, 0]},
        {**_LAYER, "name": "Floor", "type": "objectgroup", "objects": [{**_BOX, "x": 3}]},
        {**_TILES, "data": "eJxjYGBgYGRAAAAAHAAC", "encoding": "base64", "compression": "zlib"},
        {
            **_LAYER,
            "type": "group",
            "offsetx": 1,
            "layers": [{**_LAYER, "type": "objectgroup", "objects": _SHAPES}],
        },
    ],
}
_CHUNKS = [{"x": x, "y": -2, "width": 2, "height": 2, "data": [1, 2, 0, 0]} for x in (-2, 0)]
INFINITE_MAP = {**MAP, "infinite": True, "layers": [*MAP["layers"][::-1], {**_TILES, "chunks": _CHUNKS}]}


TMX = b"""<map orientation="orthogonal" width="2" height="2" tilewidth="8" tileheight="8">
<tileset firstgid="1"><tile id="0"><properties><property name="solid" type="bool" value="true"/></properties>
</tile><tile id="1" type="Rock"><objectgroup><object width="2" height="8"/></objectgroup></tile></tileset>
<layer name="Walls" width="2" height="2"><data encoding="csv">1,2,0,0</data></layer>
<layer name="B" width="2" height="2">
<data encoding="base64" compression="zlib">eJxjYGBgYGRAAAAAHAAC</data></layer>
<group name="Walls" offsetx="1"><objectgroup name="C"><object gid="1" x="0" y="8" width="8" height="8"/>
<object x="1" y="1" rotation="9"><polygon points="0,0 9,0 0,9"/></object></objectgroup></group>
<objectgroup name="Floor"><object name="door" x="3" y="8" width="8" height="8"/></objectgroup></map>"""


def tiled(data):
    read_map("fuzz.tmj", json.dumps(damaged(INFINITE_MAP if len(data) % 2 else MAP, data)).encode())


def read_map(name, data):
    from cunning.navigation import Grid

    path = written(name, data)
    try:
        grid = Grid.from_tiled(path, walls="Walls", wall_property="solid", floors="Floor", ignore="door")
    except ValueError as error:
        if path.name not in str(error):
            raise
    else:
        (x, y), size = grid.origin, grid.tile_size
        grid.set_walkable((x, y), True)
        grid.path((x, y), (x + 1, y + 1))
        grid.line_of_sight((x * size, y * size), (0, size))


def edits():
    return [random.Random(seed).randbytes(6 + 5 * (seed % 2)) for seed in range(40)]


TARGETS = {
    "expression": (expression, expression_seeds),
    "terms": (terms, edits),
    "yaml": (functools.partial(load_and_run, "fuzz.yaml"), yaml_seeds),
    "json": (
        functools.partial(load_and_run, "fuzz.json"),
        lambda: [as_yaml(REUSE), b'{"root": {"log": "\\ud83d"}}'],
    ),
    "asset": (asset, edits),
    "variant": (variant, edits),
    "scxml": (functools.partial(load_and_run, "fuzz.scxml"), lambda: [CHART % (b"n + 1", b"n > 1")]),
    "ecmascript": (ecmascript, lambda: SCRIPTS),
    "script_terms": (script_terms, edits),
    "scenario": (scenario, edits),
    "brain": (brain_save, edits),
    "director": (director_save, edits),
    "crowd": (crowd_save, edits),
    "tiled": (tiled, edits),
    "tmx": (functools.partial(read_map, "fuzz.tmx"), lambda: [TMX]),
}
"""By name: the target, and a function that gives inputs to begin from."""
