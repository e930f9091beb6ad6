"""A crowd's member decides exactly as its brain would, whether the code has branches or vectors.

Set CROWD_SEEDS to try more random definitions.
"""

import itertools
import math
import os

import numpy as np
import pytest

from cunning import Archetype, Brain, Expr, Set
from cunning.crowd import Crowd, program
from support.random_crowds import SideBySide, archetype_of, random_asset

SEEDS = range(int(os.environ.get("CROWD_SEEDS", "14")))
ODD_NUMBERS = (
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.1,
    -2.5,
    0.5,
    3.0,
    1e-300,
    -1e-20,
    1e300,
    800.0,
    math.inf,
    -math.inf,
    math.nan,
)


@pytest.fixture(params=[1, 16], ids=["branches", "vectors"])
def lanes(request, monkeypatch):
    monkeypatch.setattr(program, "lanes_for", lambda _: request.param)


@pytest.mark.parametrize("seed", SEEDS)
def test_members_and_brains_agree_on_every_tick_of_a_random_definition(seed, monkeypatch):
    monkeypatch.setattr(program, "lanes_for", lambda _: (1, 16, 1, 8, 1, 64)[seed % 6])
    SideBySide(archetype_of(random_asset(seed, depth=2 + (seed % 7 == 6))), seed).play(30)


def work(label):
    return {"work": {"label": f"<{label}>"}}


def agree(root):
    SideBySide(archetype_of(random_asset(0) | {"root": root}), seed=1).play(30)


def test_an_action_that_is_finished_at_once_lets_the_later_branch_of_a_reactive_sequence_go_on(lanes):
    agree({"reactive_sequence": [work("face"), work("aim"), [{"wait": 0.1}, work("chase")]]})


def test_a_machine_that_a_message_ends_lets_the_lists_around_it_go_on(lanes):
    waiting = {"do": work("listen"), "transitions": [{"to": "Heard", "on": "Hit"}]}
    machine = {"machine": {"states": {"Waiting": waiting, "Heard": {"final": True}}}}
    counted = {"set": {"count": "=count + 1"}}
    watch = {"reactive_sequence": [{"condition": "ammo >= 0"}, counted, machine, counted, work("flinch")]}
    agree({"reactive_selector": [[{"condition": "near > 0.9"}, work("flee")], [watch, work("rest")]]})


def test_a_transition_that_a_lock_held_back_is_polled_whatever_its_rate_says(lanes):
    swipe = {"do": work("swipe"), "uninterruptible": True, "transitions": [{"to": "Idle", "when": "alert"}]}
    idle = {"transitions": [{"to": "Swipe", "on": "Hit", "latch": True, "after": "=random(0, 0.3)"}]}
    agree({"machine": {"every": {"ticks": 5}, "states": {"Swipe": swipe, "Idle": idle}}})


@pytest.mark.parametrize("every", [{"ticks": 4}, "never"], ids=str)
def test_under_a_lock_a_forced_behavior_competes_only_when_due_or_told(lanes, every):
    behaviors = {
        "Eat": {"weight": 0.5, "uninterruptible": "near < 0.9", "do": {"wait": 99}},
        "Flee": {"weight": "=hurt", "force": True, "do": {"wait": 0.1}},
    }
    agree({"utility": {"every": every, "reconsider_on": ["Hit"], "behaviors": behaviors}})


def test_history_and_cooldowns_are_as_if_never_cut_off_when_an_earlier_action_is_finished_at_once(lanes):
    behaviors = {
        name: {"do": work(name), "weight": weight, "cooldown": 0.3}
        for name, weight in (("Bite", "=near"), ("Claw", 0.5))
    }
    states = {
        "Stalk": {"do": work("stalk"), "transitions": [{"to": "Fight", "after": 0.1}]},
        "Fight": {"do": {"utility": {"behaviors": behaviors}}, "transitions": [{"to": "Stalk", "on": "Hit"}]},
    }
    ready = {"selector": [{"condition": "ammo > -1"}, work("reload")]}
    agree({"reactive_sequence": [ready, {"machine": {"history": "deep", "states": states}}]})


def test_a_layers_activity_may_set_and_draw_what_the_states_inside_leave_alone(lanes):
    dawdle = {"wait": "=random(0, 0.2)"}
    pace = {"do": [dawdle, work("pace")], "transitions": [{"to": "Pace", "done": True, "when": "count % 2"}]}
    own = [work("growl"), {"set": {"count": "=count + 1"}}, dawdle]
    idle = {"do": own, "states": {"Pace": pace}, "transitions": [{"to": "Idle", "done": True}]}
    agree({"machine": {"states": {"Idle": idle}}})


HIT, COUNT = {"wait_for": "Hit"}, {"set": {"count": "=count + 1"}}


@pytest.mark.parametrize(
    "later",
    [
        {"repeat": {"do": [COUNT, HIT]}},
        {"reactive_sequence": [COUNT, HIT, work("chase")]},
        {"utility": {"behaviors": {"Listen": {"do": [COUNT, HIT]}}}},
        {"cooldown": {"seconds": "=level", "do": [COUNT, HIT]}},
    ],
    ids=lambda node: next(iter(node)),
)
def test_a_node_knows_what_a_message_did_to_it_when_an_earlier_action_is_finished_at_once(later):
    agree({"reactive_sequence": [{"selector": [{"condition": "ammo > 1"}, work("reload")]}, later]})


def test_an_action_in_an_if_takes_over_from_the_running_branch(lanes):
    bark = [{"if": {"when": "alert", "then": work("_bark")}}, {"condition": "near > 0.8"}]
    agree({"reactive_sequence": [{"reactive_selector": [bark, [COUNT, work("graze")]]}]})


def test_an_infinite_score_is_within_an_infinite_reach_of_every_other(lanes):
    behaviors = {name: {"do": work(name), "weight": weight} for name, weight in (("A", 1), ("B", "=1 / 0"))}
    agree({"utility": {"pick": {"within": "=1 / 0"}, "behaviors": behaviors}})


def results_of(expressions, inputs):
    """What `set` makes of each expression, for each member: in a crowd, and in brains."""
    names = [f"r{index}" for index in range(len(expressions))]
    root = Set({name: Expr(expression) for name, expression in zip(names, expressions, strict=True)})
    declared = {name: type(values[0]) for name, values in inputs.items()}
    archetype = Archetype("Sums", root, inputs=declared, blackboard=dict.fromkeys(names, 0.0))
    crowd = Crowd(archetype, len(inputs["a"]))
    for name, values in inputs.items():
        crowd.inputs[name] = values
    crowd.tick(0.1)
    for member in range(len(crowd)):
        brain = Brain(archetype, {name: values[member] for name, values in inputs.items()})
        brain.tick(0.1)
        for name, expression in zip(names, expressions, strict=True):
            ours, expected = float(crowd.blackboard[name][member]), float(brain.blackboard[name])
            yield (expression, brain.agent, repr(ours)), (expression, brain.agent, repr(expected))


def test_arithmetic_on_floats_is_pythons_bit_for_bit(lanes):
    expressions = [
        f"a {symbol} b" for symbol in ("+", "-", "*", "/", "//", "%", "**", "<", ">=", "!=", "or", "and")
    ]
    expressions += [f"{name}(a, b)" for name in ("min", "max", "atan2", "remainder", "hypot")]
    expressions += [
        f"{name}(a)" for name in ("expm1", "log1p", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh")
    ]
    expressions += [
        f"{name}(a)" for name in ("abs", "sqrt", "exp", "log", "log2", "log10", "cbrt", "sin", "cos")
    ]
    expressions += [
        f"{name}(a)" for name in ("tan", "asin", "acos", "floor", "ceil", "trunc", "round", "-", "not ")
    ]
    expressions += [
        "clamp(a, b, 2)",
        "hypot(a, b, 3)",
        "a // 1",
        "a % 1",
        "a ** 2",
        "a ** 0.5",
        "a if b else 7",
        "a in (1, 0.5)",
    ]
    a, b = zip(*itertools.product(ODD_NUMBERS, repeat=2), strict=True)
    assert [ours for ours, expected in results_of(expressions, {"a": a, "b": b}) if ours != expected] == []


def test_arithmetic_on_whole_numbers_is_pythons(lanes):
    expressions = [
        "a // b",
        "a % b",
        "a // 3",
        "a % 3",
        "a % -3",
        "a * b",
        "-a",
        "1 / (a * b)",
        "remainder(a, b)",
    ]
    a, b = zip(*itertools.product((-7, -3, 0, 1, 6, 2**26 + 1), repeat=2), strict=True)
    assert [ours for ours, expected in results_of(expressions, {"a": a, "b": b}) if ours != expected] == []


def test_exp_in_vectors_is_pythons_bit_for_bit():
    archetype = Archetype("Exp", Set(y=Expr("exp(x)")), inputs={"x": float}, blackboard={"y": 0.0})
    crowd, rng = Crowd(archetype, 300_000), np.random.default_rng(0)
    crowd.inputs["x"] = rng.uniform(-1, 0.94, len(crowd)) * rng.choice([1e-9, 0.4, 10, 750], len(crowd))
    crowd.tick(0.1)
    assert crowd.blackboard["y"].tolist() == list(map(math.exp, crowd.inputs["x"].tolist()))
