"""The JSON Schema accepts what loads, and refuses misspelt keys and wrong types."""

import ast
import contextlib
import enum
import json
import random
from dataclasses import field
from pathlib import Path
from typing import Literal

import pytest
from jsonschema import Draft7Validator
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

import cunning.arena.actions
from cunning import Action, DefinitionError, Node, action, loads
from cunning.formats.documents import Gatherer
from cunning.formats.loading import BUILT_IN_NODES, load_file
from cunning.formats.schema import asset_schema
from cunning.formats.yaml_writing import write_yaml
from cunning.model.faults import Faults
from cunning.runtime.tooling import action_table

ROOT = Path(__file__).resolve().parents[2]
ARENA_ASSETS = sorted((ROOT / "src/cunning/arena/assets").glob("*.yaml"))


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2


@action
def shout(ctx, words: str, volume: float = 0.5, mood: Mood = Mood.CALM, at=None):
    """Says something aloud.

    Args:
        words: What to say,
            in any language.
        volume (float): How loud.
    """


@action
def emote(ctx, **anything):
    pass


@action
def rest(ctx):
    pass


class Flank(Action):
    """Goes around the foe."""

    side: Literal["left", "right"] = "left"
    """Which way around."""
    steps: int = 3
    taken: int = field(default=0, init=False)


class Guarded(Action):
    """Runs a child.

    :param do: The child.
    """

    do: Node


def ease(ctx, x):
    """Starts slowly."""
    return x * x


ACTIONS = action_table([shout, emote, rest, Flank, Guarded])
SCHEMA = asset_schema(ACTIONS, {"ease": ease})
GAME = Draft7Validator(SCHEMA)
OPEN = Draft7Validator(asset_schema({}, {}))
ARENA = Draft7Validator(asset_schema(action_table(cunning.arena.actions), {}))


def parse(text):
    return YAML(typ="safe", pure=True).load(text)


def complaints(validator, text):
    return [f"{error.json_path}: {error.message[:200]}" for error in validator.iter_errors(parse(text))]


def is_asset(text):
    return "cunning_scenario" not in parse(text)


def in_a_state(body):
    return f"root: {{machine: {{states: {{Idle: {body}}}}}}}"


def considering(consideration):
    return f"root: {{utility: {{behaviors: {{Rest: {{do: rest, considerations: [{consideration}]}}}}}}}}"


def test_the_schema_is_plain_json_of_draft_7():
    Draft7Validator.check_schema(json.loads(json.dumps(SCHEMA, allow_nan=False)))


def test_the_shipped_assets_are_valid_with_and_without_their_actions():
    others = [*ROOT.glob("benchmarks/assets/*.yaml"), *ROOT.glob("tests/fixtures/*.yaml")]
    for path in ARENA_ASSETS + [path for path in others if is_asset(path.read_text(encoding="utf-8"))]:
        assert complaints(OPEN, path.read_text(encoding="utf-8")) == [], path
    for path in ARENA_ASSETS:
        assert complaints(ARENA, path.read_text(encoding="utf-8")) == [], path


@pytest.mark.parametrize("name", ["imp", "soldier"])
def test_the_examples_are_valid_with_and_without_their_actions(shared, name):
    text = (shared / "examples" / f"{name}.yaml").read_text(encoding="utf-8")
    assert complaints(OPEN, text) == complaints(ARENA, text) == []


def test_converted_charts_are_valid(shared):
    converted = 0
    for path in sorted((shared / "conformance/scxml").rglob("*.scxml")):
        with contextlib.suppress(DefinitionError):
            load_file(path, {}, {}, None, stand_ins=True)
            assert complaints(OPEN, write_yaml(Gatherer(path.parent, Faults()).from_file(path))) == [], path
            converted += 1
    assert converted > 10


def test_the_assets_in_the_docs_are_valid(tmp_path):
    files, texts = [], []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for block in MarkdownIt().parse(page.read_text(encoding="utf-8")):
            if block.info == "yaml" and block.content.partition("\n")[0].endswith(".yaml"):
                files += [block.content] if is_asset(block.content) else []
            elif block.info == "python":
                constants = (
                    n.value for n in ast.walk(ast.parse(block.content)) if isinstance(n, ast.Constant)
                )
                texts += [text for text in constants if isinstance(text, str) and "root:" in text]
    for text in texts:
        (tmp_path / "asset.yaml").write_text(text, encoding="utf-8")
        with contextlib.suppress(DefinitionError):
            load_file(tmp_path / "asset.yaml", {}, {}, None, stand_ins=True)
            files.append(text)
    assert len(files) > 10
    for text in files:
        assert complaints(OPEN, text) == [], text


@pytest.mark.parametrize(
    "text",
    [
        "root: rest",
        "root: {rest: }",
        "root: [rest, [flank, {shout: hello}], {shout: 3}]",
        "root: {shout: {words: =text(now), volume: =dt, mood: ANGRY, at: {x: [1]}, name: cry}}",
        "root: [{shout: {words: a, mood: calm}}, {shout: {words: a, mood: 2}}]",
        "root: [{emote: wave}, {emote: {a: 1}}, emote]",
        "root: {wait: 1, name: pause}",
        "root: {send: , name: Hello}",
        "root: [{invert: rest}, {invert: {wait: 1}}, {invert: [rest]}, {repeat: {do: rest, times: 2}}]",
        "root: [{guarded: {wait: 1}}, {guarded: {do: rest}}, {sequence: rest}, {selector: {do: {wait: 1}}}]",
        "root: {random: {do: [rest, rest], weights: [1, =now], no_repeat: true}}",
        "root: {if: {when: true, else: rest, then: }}",
        "blackboard: {a: 1, b: {default: 2, max: 3}, c: {x: 1}, d: , e: {}}\nroot: {set: {a: =a + 1}}",
        "inputs: {a: float, b: {type: int, every: {ticks: 3}}, c: {values: [x, y]}, d: }\nroot: rest",
        "cunning: 1\nname: 7\ninputs:\ndefine:\nrules:\nroot: rest",
        "root: {machine: {initial: 1, states: {1: {transitions: 2}, 2: }}}",
        in_a_state("{transitions: [Idle, {to: [Idle], on: [A, B], after: =now, done: failed}, {on: C}]}"),
        in_a_state("{transitions: {to: $previous, when: 1}, enter: rest, exit: , uninterruptible: now > 1}"),
        in_a_state("{ignore: {dead-end: it sleeps}, do: {condition: {when: now, ignore: }}}"),
        considering("now, 0.5, {value: dt, curve: ease}, {value: dt, curve: {logistic: 2}, normalize: ease}"),
        considering("{value: now, curve: {keys: [[0, 0, cubic], {x: 1, y: 1, arrive: 2}]}}"),
        "define: {Near: {max: 3}, S: logistic}\n" + considering("{use: Near, value: now, curve: {use: S}}"),
        "define: {Post: {do: =work, final: =end, transitions: [{to: =next}]}}\n"
        + in_a_state("{use: {Post: {work: {wait: 1}, next: Idle, end: false}}, enter: [rest]}"),
        "define: {Nap: {parameters: {s: 1}, wait: =s, name: nap}}\nroot: [{use: Nap}, {use: Nap, name: b}]",
        "root: {claim: {tokens: [anvil, =now], capacity: 2, do: {sequence: {resume: true, do: [rest]}}}}",
    ],
)
def test_every_way_to_write_a_value_is_accepted(text):
    loads(text, actions=ACTIONS, functions=[ease])
    assert complaints(GAME, text) == complaints(OPEN, text) == []


def test_a_variant_may_leave_keys_to_its_base_and_remove_them():
    text = """
    extends: base.yaml
    inputs: {health: {remove: true}}
    blackboard: {reach: {remove: true}}
    root:
      machine:
        every: {remove: true}
        states:
          Idle: {remove: true}
          Fight: {do: {timeout: {seconds: 1}}, transitions: [{name: tire, remove: true}]}
    """
    assert complaints(GAME, text) == []
    assert complaints(GAME, text.replace("extends: base.yaml", "")) != []
    assert complaints(GAME, text.replace("seconds", "secnds")) != []


@pytest.mark.parametrize(
    "text",
    [
        "rot: rest",
        "cunning: 2\nroot: rest",
        "inputs: {a: flot}\nroot: rest",
        "inputs: {a: {type: float, mx: 3}}\nroot: rest",
        "blackboard: {a: {defualt: 3}}\nroot: rest",
        "blackboard: {a: {default: 3, max: high}}\nroot: rest",
        "root: wait",
        "root: 3",
        "root: {}",
        "root: {wait: soon}",
        "root: {wait: -1}",
        "root: {wait: 1, log: a}",
        "root: {timeout: {do: rest}}",
        "root: {repeat: {times: 3}}",
        "root: {repeat: {do: rest, times: 1.5}}",
        "root: {move_to: {target: 1, raduis: 2}}",
        "root: {machine: {states: [Idle]}}",
        "root: {utility: {pick: bset, behaviors: {A: {do: rest}}}}",
        "define: {Post: {transitons: [], do: rest}}\n" + in_a_state("{use: Post}"),
        in_a_state("{transitons: []}"),
        in_a_state("{final: yes}"),
        in_a_state("{ignore: {deadend: it sleeps}}"),
        in_a_state("{ignore: [dead-end]}"),
        in_a_state("{transitions: [{to: Idle, wen: now}]}"),
        in_a_state("{transitions: [{to: =now}]}"),
        in_a_state("{transitions: [{to: Idle, priority: =now}]}"),
        in_a_state("{transitions: [{to: Idle, done: false}]}"),
        in_a_state("{transitions: [{to: Idle, when: }]}"),
        "root: {claim: {capacity: 2, do: rest}}",
        considering("{max: 3}"),
        considering("{value: now, curve: {linear: {slop: 1}}}"),
        considering("{value: now, curve: {keys: [0, 1]}}"),
    ],
)
def test_a_typo_is_refused_even_without_the_actions(text):
    with pytest.raises(DefinitionError):
        loads(text, actions=ACTIONS)
    assert complaints(GAME, text) != []
    assert complaints(OPEN, text) != []


@pytest.mark.parametrize(
    "text",
    [
        "root: rset",
        "root: {shuot: hello}",
        "root: shout",
        "root: {rest: 3}",
        "root: {shout: {volume: 1}}",
        "root: {shout: {words: a, volume: loud}}",
        "root: {shout: {words: a, mood: sad}}",
        "root: {flank: up}",
        "root: {flank: {taken: 1}}",
        considering("{value: now, curve: logistc}"),
    ],
)
def test_a_typo_in_a_name_of_the_games_is_refused_only_with_its_actions(text):
    with pytest.raises(DefinitionError):
        loads(text, actions=ACTIONS)
    assert complaints(GAME, text) != []
    assert complaints(OPEN, text) == []


def test_a_randomly_damaged_asset_is_refused_only_if_it_does_not_load():
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    rng, refused = random.Random(1), 0
    assets = [json.dumps(parse(path.read_text(encoding="utf-8"))) for path in ARENA_ASSETS]
    for _ in range(60):
        data = json.loads(rng.choice(assets))
        holder, key = rng.choice(list(places(data)))
        holder[key] = rng.choice([None, True, 2, "aim", "=now", [], {}, [holder[key]]])
        if not ARENA.is_valid(data):
            refused += 1
            with pytest.raises(DefinitionError):
                loads(json.dumps(data), actions=cunning.arena.actions)
    assert refused > 15


def test_an_action_is_described_by_its_signature_and_docstrings():
    nodes = SCHEMA["definitions"]["Node"]["anyOf"][0]["properties"]
    told = {
        f"{word}.{name}": (argument.get("description"), argument.get("default"))
        for word in ("shout", "flank", "guarded")
        for name, argument in nodes[word]["properties"].items()
        if name != "name"
    }
    assert nodes["shout"]["description"] == "Says something aloud."
    assert told == {
        "shout.words": ("What to say, in any language.", None),
        "shout.volume": ("How loud.", 0.5),
        "shout.mood": (None, "calm"),
        "shout.at": (None, None),
        "flank.side": ("Which way around.", "left"),
        "flank.steps": (None, 3),
        "guarded.do": ("The child.", None),
    }


def test_every_built_in_node_and_every_field_has_help():
    def fields(value):
        if isinstance(value, dict) and value.get("additionalProperties") is False:
            yield from value["properties"].items()
        for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            yield from fields(inner)

    nodes = OPEN.schema["definitions"]["Node"]["anyOf"][0]["properties"]
    assert [word for word in BUILT_IN_NODES if not nodes[word]["description"]] == []
    assert {word for word, schema in fields(OPEN.schema) if not schema.get("description")} == set()


def test_the_arenas_module_offers_its_actions_and_not_their_bases():
    words = "move_to play swipe strike slam charge throw_fireball volley call_meteor summon aim shoot reload"
    assert sorted(action_table(cunning.arena.actions)) == sorted([*words.split(), "pick_up"])
