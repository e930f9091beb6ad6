"""Capacities, the functions of numbers, and a game's callbacks that go wrong."""

import itertools
import json
import math

import pytest

from cunning import Brain, load
from cunning.compiling.notation import CompiledMessage
from cunning.lowering.terms import PRIMITIVES
from support.game_builds import godot, run
from support.plain_game import cunning, playing

CROWDED = """
inputs: {foes: list}
root:
  machine:
    any: [{on: Raise, to: Raise}, {on: Choose, to: Choose}, {on: Find, to: Find}, {on: Rest, to: Rest}]
    states:
      Rest: {}
      Raise: {enter: [{raise: A}, {raise: B}, {raise: C}]}
      Choose: {do: {utility: {behaviors: {Poke: {for_each: foes, cooldown: 99, do: {wait: 0.1}}}}}}
      Find: {do: {find_position: {points: =foes, into: spot}}}
blackboard: {spot: null}
"""


def test_passing_each_capacity_is_reported_with_its_setting(target, tmp_path):
    (asset := tmp_path / "crowded.yaml").write_text(CROWDED)
    sizes = {"queue": 2, "candidates": 4, "targets": 2, "text": 400}
    with playing([asset], target, tmp_path, is_sanitized=True, **sizes) as (game, remote):

        def passed(*messages, ticks=1):
            for name in messages:
                remote.command(0, "send", CompiledMessage(name))
            for _ in range(ticks):
                remote.command(0, "tick", 0.25)
            return {each.rpartition("--capacity ")[2] for each in game.take("report_error")}

        assert passed("Rest", "Rest") == set()
        assert passed("Rest", "Rest", "Rest") == {"queue=2"}
        assert passed("Raise") == {"queue=2"}
        points = [(each, 0) for each in range(5)]
        remote.command(0, "set", "foes", points)
        game.answers |= {"position_of": (0, 0), "reachable": (1, 1)}
        assert passed("Find") == {"candidates=4"}
        assert passed("Choose") == {"candidates=4"}
        remote.command(0, "set", "foes", points[:4])
        assert passed(ticks=12) == {"targets=2"}
        if target == "c":
            remote.command(0, "set", "spot", "x" * 300)
            assert (remote.command(0, "save"), passed(ticks=0)) == ("", {"text=400"})
            remote.command(0, "set", "spot", "y" * 300)
            assert passed(ticks=0) == {"text=400"}


def test_a_director_removes_all_its_brains_even_from_a_hook(target, tmp_path):
    (asset := tmp_path / "orc.yaml").write_text("root: chop")
    with playing([asset], target, tmp_path, traces=True) as (_, remote):
        for _ in range(2):
            remote.spawn(0, None, 1, 0)
        remote.command(0, "frame", 0.25)
        calls = []

        def answer(hook, brain, *_):
            if hook.startswith("chop"):
                calls.append(f"{hook} {brain}")
            if (hook, brain) == ("chop update", 1):
                remote.command(1, "remove_all")

        remote.answer = answer
        for _ in range(2):
            remote.command(0, "frame", 0.25)
    assert calls == ["chop update 0", "chop update 1", "chop stop 0", "chop stop 2", "chop stop 1"]


def test_too_many_tokens_with_a_capacity_are_reported(needs, tmp_path):
    (asset := tmp_path / "orc.yaml").write_text("root: {claim: {token: axe, do: {wait: 1}}}")
    cunning("compile", asset, "--to", "js", "--out", tmp_path, "--capacity", "tokens=1")
    script = """
        const { Director } = await import("./ai.mjs");
        const director = new Director({ reportError(brain, text) { console.log(text); } });
        for (const token of ["axe", "axe", "bow"]) director.setCapacity(token, 2);
    """
    said = run([*needs("js"), "--input-type=module", "-e", script], tmp_path)
    assert said == "too many tokens have a capacity; compile with a higher --capacity tokens=1\n"


NUMBERS = (
    0.0,
    -0.0,
    1e-300,
    1e-10,
    0.3,
    -0.5,
    1.0,
    -1.0,
    2.5,
    8.0,
    -27.0,
    1000.0,
    1e15,
    1e300,
    math.inf,
    -math.inf,
    math.nan,
)
EXACT = (
    *(f"{name}(a)" for name in ("abs", "sqrt", "floor", "ceil", "trunc", "round")),
    *("a / b", "a // b", "a % b", "remainder(a, b)", "min(a, b)", "max(a, b)", "clamp(a, b, 2)"),
)
CLOSE = (
    *(f"{name}(a)" for name in PRIMITIVES if name != "atan2" and f"{name}(a)" not in EXACT),
    *("atan2(a, b)", "a ** b", "hypot(a, b)"),
)


def test_the_functions_of_numbers_give_what_they_give_in_python(target, tmp_path):
    names = {f"r{at}": each for at, each in enumerate((*EXACT, *CLOSE))}
    asset = {
        "inputs": {"a": "float", "b": "float"},
        "blackboard": dict.fromkeys(names, 0.5),
        "root": {"set": {name: f"={each}" for name, each in names.items()}},
    }
    (file := tmp_path / "sums.json").write_text(json.dumps(asset))
    brain, wrong = Brain(load(file), inputs := {"a": 0.0, "b": 0.0}), []
    with playing([file], target, tmp_path) as (_, remote):
        for a, b in itertools.product(NUMBERS, repeat=2):
            inputs |= {"a": a, "b": b}
            brain.tick(0.1)
            remote.command(0, "set", "a", a, "b", b)
            remote.command(0, "tick", 0.1)
            for name, value in remote.show(0)[0].items():
                # Mono's sine and cosine lose digits on a huge angle.
                if target == "csharp" and names[name] in ("sin(a)", "cos(a)") and 1e6 < a < math.inf:
                    continue
                error = 0 if names[name] in EXACT else 1e-15
                if value != pytest.approx(brain.blackboard[name], rel=error, abs=0, nan_ok=True):
                    wrong.append((names[name], a, b, value, brain.blackboard[name]))
    assert wrong == []


FRAGILE = """
root:
  machine:
    states:
      Work:
        do: {selector: [dig, {condition: is_safe()}, {wait: 0.5}]}
        transitions: [{to: Rest, done: true}]
      Rest: {}
"""
GAMES = {
    "js": """
import { Director, Fragile } from "./ai.mjs";
const brain = new Fragile(new Director({
  digUpdate() { throw new Error("a rock"); },
  digStop() { console.log("stopped"); throw "a spade"; },
  isSafe() { throw new Error("a cave-in"); },
  reportError(brain, text) { console.log(text); },
}), null, 1);
for (let tick = 0; tick < 5; tick++) brain.tick(0.25);
console.log(brain.active());
""",
    "csharp": """
using System;
using Ai;
class Mine : Game {
    public override Status DigUpdate(Brain brain, DigAction action) { throw new Exception("a rock"); }
    public override void DigStop(Brain brain, DigAction action, StopReason reason) {
        Console.WriteLine("stopped");
        throw new Exception("a spade");
    }
    public override bool IsSafe(Brain brain) { throw new Exception("a cave-in"); }
    public override void ReportError(Brain brain, string text) { Console.WriteLine(text); }
    static void Main() {
        var brain = new Fragile(new Director(new Mine()), null, 1);
        for (int tick = 0; tick < 5; tick++) brain.Tick(0.25);
        Console.WriteLine(brain.Active());
    }
}
""",
}


@pytest.mark.parametrize("language", GAMES)
def test_a_callback_that_throws_is_reported_and_fails_its_node(language, needs, tmp_path):
    programs = needs(language)
    (asset := tmp_path / "fragile.yaml").write_text(FRAGILE)
    cunning("compile", asset, "--to", language, "--out", tmp_path)
    (tmp_path / (main := "main.mjs" if language == "js" else "Main.cs")).write_text(GAMES[language])
    if language == "csharp":
        run([programs[0], main, "Ai.cs"], tmp_path)
    said = run([programs[-1], main.replace(".cs", ".exe")], tmp_path)
    story = [
        "a rock",
        "stopped",
        "a spade",
        "a cave-in",
        "fragile.yaml:6: Work#do.1: the game's is_safe failed",
    ]
    assert sorted(story, key=said.index) == story
    assert (said.count("stopped"), said.split()[-1]) == (1, "Rest")


def test_a_gdscript_callback_that_gives_nonsense_is_reported_and_fails_its_node(needs, tmp_path):
    (asset := tmp_path / "fragile.yaml").write_text(FRAGILE)
    cunning("compile", asset, "--to", "gdscript", "--out", tmp_path)
    script = """extends SceneTree
const Ai = preload("ai.gd")
func dig_update(_brain, _action): return "done"
func is_safe(_brain): return null
func report_error(_brain, text): print(text)
func _init():
    var brain = Ai.FragileBrain.new(Ai.Director.new(self), null, 1)
    for _tick in range(5): brain.tick(0.25)
    print("in ", brain.active())
    quit()
"""
    said = godot(*needs("gdscript"), script, tmp_path)
    assert said.count("an action gives RUNNING, SUCCEEDED, FAILED, true, false or nothing") == 1
    assert "in Rest" in said
