"""`value_keys`: a curve whose keys are in the value's own units."""

import logging
import math
import random

import pytest

from cunning import Archetype, Behavior, Consideration, CurveKey, Keys, Utility, ValueKeys, loads
from cunning.analysis import check
from cunning.debugger.views.definition import curve_points
from decisions.stage import Act, Npc, only_fault
from decisions.test_curves import in_python, plot, through_keys

SHIFT = "{value_keys: [[7, 0], [8, 1], [17, 1], [17, 0.2]]}"


def asset(consideration, declared="float"):
    return f"""
inputs: {{x: {declared}}}
root:
  utility:
    behaviors:
      A: {{do: {{wait: 1}}, considerations: [{{value: x, {consideration}}}]}}
"""


@pytest.mark.parametrize("declared", ["float", "{type: float, min: 0, max: 24}", "{type: float, max: 10}"])
@pytest.mark.parametrize("bounds", ["", "min: 7.5, max: 9, "])
@pytest.mark.parametrize("level", [logging.WARNING, logging.DEBUG])
def test_the_keys_are_read_in_the_values_units_whatever_the_range(declared, bounds, level, caplog):
    caplog.set_level(level, "cunning")
    hours = [0, 7, 7.25, 8, 16.99, 17, 30, math.inf]
    assert plot(asset(f"{bounds}curve: {SHIFT}", declared), hours) == [0, 0, 0.25, 1, 1, 0.2, 0.2, 0.2]


def test_a_negative_value_is_valid_only_if_min_or_a_key_is_negative():
    assert plot(asset("curve: {value_keys: [[5, 1], [40, 0]]}"), [-1, None, math.nan, 0]) == [0, 0, 0, 1]
    assert plot(asset("min: -1, curve: {value_keys: [[5, 1], [40, 0]]}"), [-9]) == [1]
    assert plot(asset("curve: {value_keys: [[-10, 0.2], [-10, 1], [-5, 0]]}"), [-11, -10, -7.5]) == [
        0.2,
        1,
        0.5,
    ]


def test_considerations_of_one_input_each_read_it_in_their_own_way():
    text = asset(f"curve: {SHIFT}", "{type: float, min: 0, max: 24}")
    text += (
        "      B: {do: {wait: 1}, considerations: [x, {value: 1}, {value: x, curve: %s}], combine: product}\n"
    )
    npc = Npc(text % SHIFT, x=12.0)
    npc.tick()
    assert npc.scores == {"A": 1, "B": 0.5}


@pytest.mark.parametrize("seed", range(10))
def test_random_keys_follow_the_bezier_construction_with_slopes_per_unit(seed):
    chance = random.Random(seed)
    keys = [
        CurveKey(
            x,
            chance.random(),
            chance.choice(["linear", "constant", "cubic"]),
            leave=chance.choice([None, 0.1]),
        )
        for x in sorted([-60, *chance.sample(range(-50, 50), 4)])
    ]
    xs = [*range(-70, 60, 3), *(key.x for key in keys)]
    wanted = [min(1, max(0, through_keys(keys, x))) for x in xs]
    assert plot(in_python(ValueKeys(keys)), xs) == pytest.approx(wanted, abs=1e-9)


@pytest.mark.parametrize(
    ("consideration", "cause"),
    [
        ("curve: {keys: [[0, 0], [8, 1]]}", 'write "value_keys"'),
        (f"max: =x * 2, curve: {SHIFT}", 'this "max" cannot move them'),
        (f"normalize: own, curve: {SHIFT}", 'this "normalize" cannot move them'),
        ("curve: {value_keys: [7, 1]}", "each key is a pair"),
        ("curve: {value_keys: [[1.0e+300, 1]]}", "within 1e+15"),
    ],
)
def test_a_mistake_is_named(consideration, cause):
    assert cause in only_fault(asset(consideration), functions={"own": lambda *_: 0}).message


def test_a_key_out_of_range_is_reported_where_it_is_written():
    fault = only_fault(asset("curve: {keys: [[0, 0],\n          [8, 1]]}"))
    assert fault.line == 7


def test_the_checker_reads_the_keys_in_the_same_units():
    def findings(most):
        text = asset(f"curve: {SHIFT}", f"{{type: float, min: 0, max: {most}}}")
        return [finding.code for finding in check(loads(text)).findings]

    assert findings(24) == []
    assert findings(7) != []


def test_it_is_plotted_over_its_range():
    def points(curve):
        behavior = Behavior("A", Act("a"), considerations=[Consideration("0", curve=curve)])
        return curve_points(Archetype("Npc", Utility([behavior])).find("A").considerations[0].curve, 0, 32)

    assert dict(points(ValueKeys([(8, 0), (16, 1)]))) == pytest.approx(
        dict(points(Keys([(0.25, 0), (0.5, 1)])))
    )
