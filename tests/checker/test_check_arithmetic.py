"""The solver works an expression out as a brain does, with NaN, infinity and -0.0 on the way."""

import json
import math
import os
from random import Random

import pytest

from cunning import Brain, loads
from cunning.analysis import check

NUMBERS = [0.0, 0.0, 1.0, -1.0, 2.0, -0.5, math.inf, -math.inf]
EXACT = [
    *(f"({{}} {symbol} {{}})" for symbol in ("+", "-", "*", "/", "/", "/", "//", "%")),
    *(
        "min({}, {})",
        "max({}, {})",
        "max({}, {}, {})",
        "clamp({}, {}, {})",
        "(-{})",
        "({} ** 2)",
        "({} ** 3)",
    ),
    *("abs({})", "floor({})", "ceil({})", "round({})", "trunc({})", "remainder({}, 2)"),
]
ESTIMATED = ["sqrt({})", "exp({})", "log({})", "sin({})", "({} ** 0.5)", "({} ** 5)", "acos({})", "log2({})"]
INPUTS = dict.fromkeys("abc", "float")


def expression(random, depth):
    if depth == 0 or (depth == 1 and random.random() < 0.3):
        return random.choice("aabbcc01")
    form = random.choice(EXACT)
    return form.format(*(expression(random, depth - 1) for _ in range(form.count("{}"))))


def written(number):
    return {math.inf: "(1 / 0)", -math.inf: "(-1 / 0)"}.get(number, repr(number))


def kinds_of(text):
    """Guards of which just one holds."""
    finite = [f"-1 / 0 < {text} < -0.001", f"abs({text}) <= 0.001", f"0.001 < {text} < 1 / 0"]
    return [f"{text} != {text}", f"{text} == 1 / 0", f"{text} == -1 / 0", *finite]


@pytest.mark.parametrize("seed", range(int(os.environ.get("CUNNING_RANDOM_EXPRESSIONS", "60"))))
def test_a_guard_is_called_impossible_just_when_it_is(seed):
    random = Random(seed)
    values = {name: random.choice(NUMBERS) for name in INPUTS}
    exact = expression(random, 2)
    text = random.choice(ESTIMATED).format(exact) if seed % 3 == 0 else exact
    pinned = " and ".join(f"{name} == {written(value)}" for name, value in values.items())
    tests = [
        {"sequence": [{"condition": f"{pinned} and {guard}"}, {"set": {"kind": number}}]}
        for number, guard in enumerate(kinds_of(text))
    ]
    archetype = loads(json.dumps({"inputs": INPUTS, "blackboard": {"kind": -1}, "root": {"selector": tests}}))
    brain = Brain(archetype, values)
    brain.tick(0)
    impossible = {f.node for f in check(archetype).findings if f.code == "impossible-guard"}
    possible = [number for number in range(len(tests)) if f"#root.{number}.0" not in impossible]
    assert brain.blackboard["kind"] in possible, (text, values)
    # A divisor may be 0.0 or -0.0, which are equal.
    if text is exact and "/" not in text:
        assert possible == [brain.blackboard["kind"]], (text, values)
