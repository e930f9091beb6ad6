"""What expressions work out to."""

import collections
import json
import math
import random
from types import SimpleNamespace

import pytest

from cunning import Archetype, Brain, Expr, Set, loads

INPUTS = {"health": float, "ammo": int, "seen": bool, "mood": str, "bag": list, "foe": object, "lair": object}


def agent():
    foe = SimpleNamespace(distance=4.0, gear={"sword": SimpleNamespace(reach=2)})
    return SimpleNamespace(
        health=7.5, ammo=3, seen=True, mood="calm", bag=["key", "gem"], foe=foe, lair={"items": 5}
    )


def value_of(expression, npc=None, **options):
    root = Set(result=Expr(expression))
    archetype = Archetype("Npc", root, inputs=INPUTS, blackboard={"result": None, "rage": 2}, **options)
    brain = Brain(archetype, npc or agent(), seed=1)
    brain.tick(0.25)
    return brain.blackboard["result"]


@pytest.mark.parametrize(
    ("expression", "wanted"),
    [
        ("1 + ammo * rage - 2", 5),
        ("ammo / 2", 1.5),
        ("-ammo // 2", -2),
        ("-ammo % 2", 1),
        ("2 ** ammo", 8.0),
        ("-2 ** 2", -4.0),
        ("1e3 + .5", 1000.5),
        ("seen + seen", 2),
        ("0 < ammo <= 3 < health", True),
        ("ammo == 3.0 and mood != 'angry'", True),
        ("not seen or ammo", 3),
        ("'gem' in bag and 'axe' not in bag", True),
        ("mood in ('calm', 'sleepy')", True),
        ("foe is not none and foe is not None", True),
        ("(true, True, false, False, none, None)", (True, True, False, False, None, None)),
        ("'run' if health < 5 else 'fight'", "fight"),
        ("bag[-1]", "gem"),
        ("(4, 5, 6)[ammo - 1]", 6),
        ("foe.gear.sword.reach + foe.gear['sword'].reach", 4),
        ("lair.items", 5),
        ("abs(-health)", 7.5),
        ("(min(ammo, 9, 5), max(ammo, health))", (3, 7.5)),
        ("(clamp(ammo, 0, 2), clamp(ammo, 4, 9), clamp(ammo, 0, 9))", (2, 4, 3)),
        ("sqrt(foe.distance)", 2.0),
        ("len(bag) + len(mood)", 6),
        ("(exp(0), log(1), sin(0))", (1.0, 0.0, 0.0)),
        ("(log2(8), log10(100), cbrt(-8))", (3.0, 2.0, -2.0)),
        ("(cos(0), tan(0), asin(0), acos(1), atan2(0, -1))", (1.0, 0.0, 0.0, 0.0, math.pi)),
        ("(floor(-health), ceil(-health), trunc(-health))", (-8, -7, -7)),
        ("ammo +\n  1", 4),
    ],
)
def test_an_expression_has_the_value_and_type_that_python_gives_it(expression, wanted):
    assert repr(value_of(expression)) == repr(wanted)


@pytest.mark.parametrize(
    ("expression", "wanted"),
    [
        ("ammo / 0", math.inf),
        ("-health / 0", -math.inf),
        ("ammo / -0.0", -math.inf),
        ("0 / (ammo - 3)", math.nan),
        ("ammo // 0", math.inf),
        ("ammo % 0", math.nan),
        ("9 ** 9 ** 9", math.inf),
        ("0 ** -1", math.inf),
        ("(-8) ** 0.5", math.nan),
        ("sqrt(-ammo)", math.nan),
        ("exp(1000)", math.inf),
        ("log(0)", -math.inf),
        ("asin(2)", math.nan),
        ("floor(1 / 0)", math.inf),
        ("1e308 * 10", math.inf),
    ],
)
def test_arithmetic_gives_infinity_or_nan_where_python_would_raise(expression, wanted):
    assert repr(value_of(expression)) == repr(wanted)


def test_round_takes_a_half_upward_and_remainder_keeps_the_sign_of_the_left():
    assert value_of("(round(2.5), round(-2.5), round(0.49999999999999994))") == (3, -2, 0)
    assert value_of("(remainder(-7, ammo), remainder(health, -2))") == (-1, 1.5)


def test_values_turn_into_text_and_text_into_numbers():
    assert value_of("text('wave ', ammo, ' at ', health, ' ', seen)") == "wave 3 at 7.5 true"
    assert repr(value_of("(to_number(' 1e3 '), to_number(''), to_number(mood))")) == "(1000, 0, nan)"
    kinds = value_of(
        "(type_of(none), type_of(seen), type_of(ammo), type_of(mood), type_of(bag), type_of(foe))"
    )
    assert kinds == ("none", "bool", "number", "text", "list", "object")


def random_expression(rng, depth):
    if not depth:
        return rng.choice(["health", "ammo", "seen", "rage", "foe.distance", "0", "1", "2", "0.5", "-3"])
    a, b, c = (random_expression(rng, rng.randrange(depth)) for _ in range(3))
    operator = rng.choice(["+", "-", "*", "/", "//", "%", "<", ">=", "==", "!=", "and", "or"])
    forms = [f"({a} {operator} {b})"] * 5 + [f"{a} {operator} {b}", f"(not {a})", f"-{a}", f"abs({a})"]
    return rng.choice([*forms, f"({a} if {b} else {c})", f"min({a}, {b})", f"max({a}, {b}, {c})"])


def test_random_expressions_agree_with_python():
    rng, compared = random.Random(3), 0
    for _ in range(500):
        expression = random_expression(rng, 4)
        try:
            wanted = eval(expression, {**vars(agent()), "rage": 2})
        except ZeroDivisionError:
            continue
        assert value_of(expression) == pytest.approx(wanted), expression
        compared += 1
    assert compared > 400


def test_and_or_and_if_read_only_what_they_need():
    npc = agent()
    npc.foe = None
    assert value_of("foe is not none and foe.distance < 3", npc) is False
    assert value_of("foe.distance if foe else 99", npc) == 99


@pytest.mark.parametrize("expression", ["foe * 3", "foe + foe", "foe % 1", "-foe", "abs(foe)"])
@pytest.mark.parametrize("foe", ["%9d", [1]])
def test_arithmetic_on_what_turns_out_not_to_be_a_number_is_an_error(expression, foe):
    npc = agent()
    npc.foe = foe
    with pytest.raises(TypeError, match="needs a number"):
        value_of(expression, npc)


def test_copy_gives_a_list_that_the_games_changes_do_not_reach():
    npc = agent()
    same, copied = value_of("(bag, copy(bag))", npc)
    npc.bag.clear()
    assert (same, copied) == ([], ["key", "gem"])


def test_random_draws_from_the_brains_seed_within_its_range():
    first, second = drawn = value_of("(random(2, 3), random(2, 3))")
    assert 2 <= min(drawn) <= max(drawn) <= 3
    assert first != second
    assert drawn == value_of("(random(2, 3), random(2, 3))")


def test_the_games_functions_take_ctx_first_and_win_over_built_in_ones():
    functions = {"hurt": lambda ctx, by: ctx.agent.health - by, "max": lambda ctx: "ours"}
    assert value_of("(hurt(ammo), max())", functions=functions) == (4.5, "ours")


def run(text, npc=None, ticks=1):
    brain = Brain(loads(text), npc)
    for _ in range(ticks):
        brain.tick(0.25)
    return brain


def test_the_games_names_win_over_built_in_ones():
    text = "inputs: {now: str, target: str}\nblackboard: {out: null}\nroot: {set: {out: '=(now, target)'}}"
    assert run(text, {"now": "noon", "target": "elk"}).blackboard["out"] == ("noon", "elk")


@pytest.mark.parametrize(
    "name", ["ctx", "self", "agent", "brain", "scope", "blackboard", "len", "здоровье", "体力", "µ"]
)
def test_any_public_name_can_be_an_input(name):
    text = f"inputs: {{{name}: int}}\nblackboard: {{out: 0}}\nroot: {{set: {{out: ={name} + 1}}}}"
    assert run(text, {name: 4}).blackboard["out"] == 5
    assert run(text, SimpleNamespace(**{name: 4})).blackboard["out"] == 5


def test_the_clock_the_message_and_the_active_states_have_names():
    brain = run(
        """
        blackboard: {out: null}
        root:
          machine:
            states:
              Asleep: {transitions: [{to: Awake, after: 0.5}]}
              Awake:
                transitions:
                  - on: Hit
                    do:
                      set:
                        out: =(now, elapsed, dt, message.data.damage, is_in("Awake"), is_in("Asleep"))
        """,
        ticks=3,
    )
    brain.send("Hit", {"damage": 9})
    brain.tick(0.5)
    assert brain.blackboard["out"] == (1.25, 0.75, 0.5, 9, True, False)


@pytest.mark.parametrize("text", ["'); import os #", '"""', "{ammo}", "%s\\", "a\nb"])
def test_text_in_an_expression_stays_text(text):
    expression = json.dumps(f"={text!r}")
    assert run(f"blackboard: {{out: null}}\nroot: {{set: {{out: {expression}}}}}").blackboard["out"] == text


def test_reading_a_defaultdict_adds_no_key():
    npc = agent()
    npc.lair = collections.defaultdict(int)
    assert (value_of("lair.gold + lair['gems']", npc), npc.lair) == (0, {})


@pytest.mark.parametrize("expression", ["lair['_secret']", "ammo * 1000", "1000 * ammo", "ammo % 2"])
def test_a_private_key_is_not_read_and_text_is_not_repeated_or_formatted(expression):
    npc = agent()
    npc.lair, npc.ammo = collections.UserDict(_secret=1), "%9d"
    with pytest.raises(TypeError):
        value_of(expression, npc)
