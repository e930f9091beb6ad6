"""Outlines and diagrams show every kind of node, and an author's text stays text in them."""

import ast
import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from cunning import loads
from cunning.cli import main
from cunning.formats.diagrams import VIEWS

OGRE = """
name: Ogre
inputs: {health: float, foes: list}
blackboard: {rage: 0}
define:
  Smash: {smash: {power: =force * 2, at: [=rage + 1, head]}}
root:
  machine:
    any: [{to: Stunned, on: Hit, force: true}]
    states:
      Awake:
        enter: [{set: {rage: 0}}]
        transitions:
          - {to: Dead, when: health <= 0, do: [{if: {when: rage > 1, then: roar, else: sigh}}]}
          - {on: Taunt, do: [{set: {rage: =rage + 1}}]}
          - {to: Awake/Back, on: Reset}
        histories: {Back: {type: deep, to: Fight}}
        states:
          Fight:
            do:
              utility:
                behaviors:
                  Attack:
                    for_each: foes
                    considerations: [{value: target.distance, max: 9, curve: logistic}]
                    do:
                      reactive_selector:
                        - [{condition: rage > 2}, {use: {Smash: {force: 3}}}]
                        - timeout: {seconds: 2, do: {machine: {states: {Stalk: {do: creep}}}}}
      Stunned:
        parallel: true
        transitions: [{to: $previous, after: 1.5}]
        states: {Sway: {}, Blink: {}}
      Dead: {final: true}
"""
OUTLINE = """\
Ogre
  inputs: health (float), foes (list)
  blackboard: rage = 0
  machine
    any -> Stunned on Hit (force)
    Awake
      enter: set(rage: 0)
      -> Dead when health <= 0 / if rage > 1 then roar else sigh
      -> (stay) on Taunt / set(rage: rage + 1)
      -> Awake/Back on Reset
      Back [history] (type: deep; to: Fight)
      Fight
        do: utility
          Attack (for_each: foes)
            consideration(target.distance, max: 9, curve: logistic)
            do: reactive_selector
              sequence
                condition(rage > 2)
                smash(power: 3 * 2, at: [rage + 1, "head"])
              timeout(seconds: 2)
                machine
                  Stalk
                    do: creep
    Stunned (parallel)
      -> $previous after 1.5
      Sway
      Blink
    Dead (final)
"""
AWKWARD = [
    'say "hi"',
    "end",
    "a\\N\\",
    "<b>x&amp;",
    "`**bold**`",
    "%%{init}%%",
    "x]-->y;#35;",
    "a|b",
    "fa:fa-car",
]

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


@pytest.fixture
def show(tmp_path):
    def run(text, view):
        (file := tmp_path / "asset.yaml").write_text(text, "utf-8")
        result = CliRunner().invoke(main, ["show", str(file), "--format", view])
        assert result.exit_code == 0, result.output
        return result.stdout_bytes.decode()

    return run


def named(names):
    states = {name: {"transitions": [{"to": name, "on": name}]} for name in names}
    return json.dumps({"name": "Odd", "root": {"machine": {"states": states}}})


def drawn_by_graphviz(dot):
    drawing = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    assert drawing.stderr == b""
    return [text.text.strip() for text in ElementTree.fromstring(drawing.stdout).iterfind(".//{*}text")]


def test_an_outline_follows_machines_utility_and_trees_into_each_other(show):
    assert show(OGRE, "outline") == OUTLINE


@pytest.mark.parametrize("view", ["mermaid", "dot"])
def test_a_diagram_leaves_out_no_word_of_the_outline(show, view):
    words = set(re.findall(r"[A-Za-z]\w+", show(OGRE, view).replace("\\n", " ")))
    said_by_shapes = {"Ogre", "inputs", "float", "list", "blackboard", "stay", "history", "final", "to"}
    assert set(re.findall(r"[A-Za-z]\w+", OUTLINE)) - words <= said_by_shapes | {"type", "deep"}


def test_mermaid_draws_a_transition_from_its_source_to_its_target(show):
    diagram = show("root: {machine: {states: {Idle: {transitions: [{to: Run, on: Boo}]}, Run: }}}", "mermaid")
    idle, run = (re.search(rf'(\w+)\("{name}"\)', diagram)[1] for name in ("Idle", "Run"))
    assert f'{idle} -->|"on Boo"| {run}' in diagram


@needs_graphviz
def test_graphviz_draws_every_kind_without_a_warning(show):
    assert {"Ogre", "Awake", "H*", "Stunned (parallel)", "$previous"} <= set(
        drawn_by_graphviz(show(OGRE, "dot"))
    )


@needs_graphviz
def test_graphviz_draws_awkward_names_as_they_are_written(show):
    drawn = drawn_by_graphviz(show(named(AWKWARD), "dot"))
    assert sorted(drawn) == sorted(["Odd", "machine", *AWKWARD, *(f"on {name}" for name in AWKWARD)])


def test_mermaid_gets_awkward_names_as_character_codes(show):
    labels = re.findall(r'^ +n\d+\("(.*)"\)$', show(named(AWKWARD), "mermaid"), re.MULTILINE)
    assert [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels] == AWKWARD
    assert re.fullmatch(r"[\w -]*", re.sub(r"#\d+;", "", "".join(labels)))


@pytest.mark.parametrize("view", ["outline", "mermaid", "dot", "python"])
def test_control_characters_never_reach_the_terminal(show, view):
    assert show(named(["red\x1b[31m\nline"]), view).replace("\n", "").isprintable()


def test_the_compiled_decisions_are_python_that_a_person_can_read(show):
    source = show(OGRE, "python")
    assert {type(statement) for statement in ast.parse(source).body} == {ast.FunctionDef}
    for words in ("# 'poll Awake/Fight'", "agent.health <= 0", "# 'score Awake/Fight#do'", "['rage'] > 2"):
        assert words in source


def test_the_compiled_steps_name_what_they_exit_run_and_enter(show):
    states = "{A: {exit: wave, transitions: [{to: B, on: go}]}, B: {enter: bow}}"
    *_, step = show(f"name: Two\nroot: {{machine: {{states: {states}}}}}", "python").split("\n\n\n")
    comments = re.findall("# (.*)", step)
    assert comments == ["'in A: A -> B (on go)'", "'A#exit.0'", "exit 'A', enter 'B'", "'B#enter.0'"]


def test_a_step_that_cannot_be_known_ahead_says_so(show):
    assert "'in Stunned/Sway: Stunned -> $previous (after 1.5)'\n# Its step depends on" in show(
        OGRE, "python"
    )


def test_an_expression_with_the_arguments_of_a_use_keeps_its_meaning():
    define = "define: {Rest: {wait: '=(-n) ** 2 if mood == \"calm\" else 1'}}"
    archetype = loads(f"inputs: {{x: float, mood: str}}\n{define}\nroot: {{use: {{Rest: {{n: =x}}}}}}")
    assert 'wait((-x) ** 2 if mood == "calm" else 1)' in VIEWS["outline"](archetype)
