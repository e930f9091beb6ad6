"""Names and types are checked at load, and an expression reaches nothing private."""

import json
import math
from types import SimpleNamespace

import pytest

from cunning import Brain, loads
from decisions.stage import faults_of, only_fault

FUNCTIONS = {"sees": lambda ctx, thing: True}


def guard(expression):
    return f"""
    inputs: {{health: float, seen: bool, mood: {{values: [calm, angry]}}, bag: list, foe: object}}
    root:
      condition: {json.dumps(expression)}
    """


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("helth < 5", 'did you mean "health"'),
        ("Health < 5", 'did you mean "health"'),
        ("mood == angry", "quote"),
        ("mood == 'angyr'", 'did you mean "angry"'),
        ("mood in ('calm', 'angyr')", 'did you mean "angry"'),
        ("mood > 3", "text"),
        ("health == '5'", "text"),
        ("mood + 1 > 0", "needs a number"),
        ("bag * 99999999 == bag", "needs a number"),
        ("health.max > 1", "number"),
        ("health[0]", "number"),
        ("3 in health", "list"),
        ("len(health) > 1", "number"),
        ("health is 5", '"=="'),
        ("health = 5", '"=="'),
        ("health => 5", '">="'),
        ("seen && health > 1", '"and"'),
        ("seen || health > 1", '"or"'),
        ("seen AND health > 1", "lowercase"),
        ("seen and !seen", '"not"'),
        ("seen ? 1 : 0", "if"),
        ("health ^ 2 > 1", '"**"'),
        ("health > 1,5", "decimal comma"),
        ("mood == \u201ccalm\u201d", "straight"),
        ("yes", "true"),
        ("", "empty"),
        ("clmap(health, 0, 1)", 'did you mean "clamp"'),
        ("clamp(health)", "3 arguments"),
        ("sees", "sees()"),
        ("sees(foe, foe)", "argument"),
        ("random(0, 1) < 0.5", "guard"),
        ("target.distance < 5", "for_each"),
        ("message.damage > 5", "message.data.damage"),
        ("is_in('Nowhere')", "Nowhere"),
    ],
)
def test_a_typo_in_an_expression_is_one_fault_that_says_what_to_write(expression, advice):
    fault = only_fault(guard(expression), functions=FUNCTIONS)
    assert (fault.line, fault.column) == (4, 14)
    assert advice in fault.message


def test_every_unknown_name_in_one_expression_is_listed():
    assert len(faults_of(guard("helth < 5 and sene"))) == 2


@pytest.mark.parametrize(
    "expression",
    [
        "foe._secret",
        "foe.__class__",
        "foe.friend.__dict__",
        "foe.\uff3fsecret",
        "foe._\uff3fclass__",
        "().__class__",
        "foe.gi_frame",
        "foe.f_globals",
        "message._due",
        "message.data.__class__",
        "__import__('os')",
        "__builtins__",
        "open('notes.txt')",
        "eval('1')",
        "getattr(foe, '_secret')",
        "vars(foe)",
        "ctx.brain",
        "foe.die()",
        "foe()",
        "bag[0]()",
        "'{0._secret}'.format(foe)",
        "f'{foe._secret}'",
        "(lambda: 1)()",
        "[x for x in bag]",
        "(health := 0)",
        "max(*bag)",
        "max(1, 2, key=foe)",
        "(yield)",
        "await foe",
        "1 << 99999999999",
        "import os",
        "1; 2",
    ],
)
def test_an_expression_that_would_run_code_or_read_something_private_does_not_load(expression):
    assert faults_of(guard(expression))[0].line == 4


@pytest.mark.parametrize("name", ["_secret", "__class__", "foe._secret"])
def test_an_input_cannot_name_a_private_attribute(name):
    assert "public" in only_fault(f"inputs: {{{name}: object}}\nroot: {{wait: 1}}").message


def read(expression, foe):
    text = f"inputs: {{foe: object}}\nblackboard: {{out: null}}\nroot:\n  set:\n    out: ={expression}"
    brain = Brain(loads(text), {"foe": foe})
    brain.tick(0.1)
    return brain.blackboard["out"]


def test_indexing_is_no_way_around_a_private_attribute():
    with pytest.raises(TypeError):
        read("foe['_secret']", SimpleNamespace(_secret=1))


@pytest.mark.parametrize("expression", ["text(foe)", "text([foe])"])
def test_turning_an_object_into_text_does_not_show_its_private_attributes(expression):
    assert "swordfish" not in read(expression, SimpleNamespace(_password="swordfish"))


def test_a_module_that_an_object_holds_cannot_be_read():
    with pytest.raises(TypeError, match="module"):
        read("foe.tools.pi", SimpleNamespace(tools=math))


def test_a_method_can_be_named_but_is_never_called():
    calls = []
    read("(foe.die, copy(foe.die))", SimpleNamespace(die=lambda: calls.append("die")))
    assert calls == []


def test_a_module_of_functions_lends_only_its_own_and_nothing_that_it_imported():
    module = type(math)("senses")
    exec("from shutil import which\ndef sees(ctx): return True\ndef _cheat(ctx): return True", vars(module))
    assert Brain(loads("root:\n  condition: sees()", functions=module)).tick(0.1)
    for call in ("which()", "_cheat()"):
        assert "no function" in only_fault(f"root:\n  condition: {call}", functions=module).message
