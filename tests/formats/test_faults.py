"""A designer's likely slips: each gives one fault, at the right place, with the cause and the fix."""

import random
import re
from importlib import resources

import pytest

from cunning import DefinitionError, load, loads
from decisions.stage import Act, faults_of, only_fault

HERE = "▸"
"""Marks the place where a fault must be reported."""

DECLARED = "inputs: {health: float, seen: bool, mood: str}\nblackboard: {count: 0}\n"
ROOT = DECLARED + "root:\n  %s\n"
TRANSITION = ROOT % "machine:\n    states:\n      Combat:\n      Idle:\n        transitions:\n        - %s"
UTILITY = ROOT % "utility:\n    behaviors: {Flee: {do: {act: flee}}}\n    %s"
BEHAVIOR = ROOT % "utility:\n    behaviors:\n      Flee:\n        do: {act: flee}\n        %s"
CONSIDERATION = BEHAVIOR % "considerations:\n        - %s"
CURVE = CONSIDERATION % "value: health\n          curve: %s"
TOP = "%s\nroot: {wait: 1}\n"

TYPOS = [
    (TRANSITION, "{to: ▸Combta, when: seen}", 'no state "Combta"; did you mean "Combat"?'),
    (TRANSITION, "{▸To: Combat}", 'did you mean "to"'),
    (TRANSITION, "{▸to:Combat}", "space"),
    (TRANSITION, "{to: Combat, ▸if: seen}", "when"),
    (TRANSITION, "to: Combat\n          when: ▸!seen", '"not seen"'),
    (TRANSITION, "to: Combat\n          when: ▸!seen and health > 3", '"not seen and health > 3"'),
    (TRANSITION, "{to: Combat, when: !seen}", '"not"'),
    (TRANSITION, "{to: Combat, when: max(health, 1) > 1}", "commas"),
    (TRANSITION, "{to: Combat, when: mood in [calm, angry]}", "quotes"),
    (TRANSITION, "{to: Combat, after: 1,5}", "decimal"),
    (TRANSITION, "{to: Combat, after: ▸2s}", "unit"),
    (TRANSITION, "{to: Combat, after: ▸count}", '"=count"'),
    (TRANSITION, "{to: Combat, when: seen, force: ▸yes}", "true or false"),
    (ROOT, "▸akt: a", 'did you mean "act"'),
    (ROOT, "▸Wait: 1", 'did you mean "wait"'),
    (ROOT, "▸teleport", "actions="),
    (ROOT, "▸act", 'needs "label"'),
    (ROOT, "act: {▸lable: a}", 'did you mean "label"'),
    (ROOT, "act: {label: a, ticks: ▸1.5}", "whole number"),
    (ROOT, "- ▸act:\n    label: a", "indent"),
    (ROOT, "▸act: a\n  wait: 1", "list"),
    (ROOT, "- ▸wait 1", "{wait: 1}"),
    (ROOT, "- ▸wait:1", "{wait: 1}"),
    (ROOT, "▸-act\n  -act", '"- '),
    (ROOT, "▸states: {Idle: {}}", "machine"),
    (ROOT, "▸behaviors: {Flee: {do: {act: flee}}}", "utility"),
    (ROOT, "▸[]", "nothing to do"),
    (ROOT, "wait: ▸-1", "at least 0"),
    (ROOT, "wait: ▸.nan", "number"),
    (ROOT, "wait: ▸1,5", "1.5"),
    (ROOT, "{wait: 1,5}", "decimal"),
    (ROOT, "wait: ▸=mood", "text"),
    (ROOT, "{condition: min(health, 1) > 0}", "commas"),
    (ROOT, "condition: 'calm' == mood", "quotes"),
    (ROOT, "wait_for: *", "quotes"),
    (ROOT, "set: {▸cuont: 1}", 'did you mean "count"'),
    (ROOT, "set: {▸health: 1}", "input"),
    (ROOT, "set: {count: ▸count + 1}", '"=count + 1"'),
    (ROOT, "▸timeout: {do: {act: a}}", 'needs "seconds"'),
    (ROOT, "timeout: 3", "seconds"),
    (ROOT, "repeat: 3", "times"),
    (ROOT, "repeat: {▸count: 2, do: {act: a}}", "times"),
    (ROOT, "random: {do: [act: a, act: b], weights: ▸[1]}", "one weight"),
    (ROOT, "parallel: {do: [act: a], count: ▸2}", "count is 2"),
    (ROOT, "if: {when: seen, then: {▸wait: 1}}", "takes time"),
    (ROOT, "▸raise: Alarm", "send"),
    (ROOT, "machine: {initial: [{to: null}], states: {Idle: {}}}", "a state"),
    (ROOT, "machine: {initial: [{when: seen}, Idle], states: {Idle: {}}}", "a state"),
    (ROOT, "utility: {▸behaviours: {Flee: {do: {act: flee}}}}", 'did you mean "behaviors"'),
    (ROOT, "utility: {behaviors: {▸Flee: {weight: 1}}}", "nothing to do"),
    (ROOT, "utility: {behaviors: {Flee: {▸Do: {act: flee}}}}", 'did you mean "do"'),
    (ROOT, "utility: {behaviors: {▸Flee/Hide: {do: {act: flee}}}}", '"/"'),
    (UTILITY, "combine: ▸average", "mean"),
    (UTILITY, "pick: ▸random", "weighted"),
    (UTILITY, "every: ▸0.25", "{seconds:"),
    (UTILITY, "every: {ticks: ▸0}", "at least 1"),
    (UTILITY, "margin: ▸-1", "at least 0"),
    (BEHAVIOR, "▸do: {act: hide}", "duplicate"),
    (BEHAVIOR, "weight: ▸health / 100", '"=health / 100"'),
    (BEHAVIOR, "for_each: ▸health", "list"),
    (BEHAVIOR, "▸consideration: [health]", 'did you mean "considerations"'),
    (CONSIDERATION, "value: ▸mood", "number"),
    (CONSIDERATION, "▸max: 3", 'needs "value"'),
    (CONSIDERATION, "{value: health, role: ▸veto}", "filter"),
    (CURVE, "▸logistik", 'did you mean "logistic"'),
    (CURVE, "▸sigmoid", "logistic"),
    (CURVE, "{linear: {▸m: 1}}", "slope"),
    (CURVE, "▸{type: linear, slope: -1}", "{linear: {slope"),
    (CURVE, "▸[[0, 0], [1, 1]]", "keys"),
    (CURVE, "{keys: [0, 0, 1, 1]}", "[[0, 0]"),
    (CURVE, "{keys: [[0, 0], [▸50, 1]]}", "min and max"),
    (TOP, "cunning: ▸one", "cunning: 1"),
    (TOP, "inputs: {health: ▸flaot}", 'did you mean "float"'),
    (TOP, "inputs: {health: {type: float, min: ▸9, max: 1}}", "max"),
    (TOP, "inputs: {a: float}\nblackboard: {▸a: 1}", "both"),
    (TOP, "blackboard: {speed: {default: ▸9, max: 3}}", "at most 3"),
    (TOP, "blackboard: {speed: {▸defualt: 1, max: 3}}", 'did you mean "default"'),
    (TOP, "blackboard:\n  speed: ▸1,5", "1.5"),
    (TOP, "blackboard: {speed: 1, dash: ▸=speed * 2}", "default"),
    (TOP, "name: ▸*imp", "anchor"),
    (TOP, "name: Imp\n---\n▸name: Orc", "one YAML document"),
    (TOP, "name: ▸!!python/name:math.pi", "plain data"),
    ("%s", "▸Root: {wait: 1}", 'did you mean "root"'),
    ("%s", "▸name: Imp", '"root"'),
    ("%s", "▸input: {a: float}\nroot: {condition: a > 1}", 'did you mean "inputs"'),
    ("%s", "inputs: ▸[a, b]\nroot: {condition: a > b}", "mapping"),
    ("%s", "blackboard: {alert: no}\nroot: {condition: ▸alert}", "false"),
    ("%s", "root:\n▸\twait: 1", "tabs"),
    ("%s", "root:\n\u00a0\u00a0- wait: 1\n", "no-break"),
]


@pytest.mark.parametrize(("frame", "slip", "advice"), TYPOS, ids=[ascii(slip) for _, slip, _ in TYPOS])
def test_a_typo_gives_one_fault_at_its_place_with_its_fix(frame, slip, advice):
    text = frame % slip
    fault = only_fault(text.replace(HERE, ""))
    assert advice in fault.message
    assert fault.file not in fault.message
    if HERE in slip:
        before = text[: text.index(HERE)].split("\n")
        assert (fault.line, fault.column) == (len(before), len(before[-1]) + 1)
    else:
        assert fault.line == len(text.splitlines())


@pytest.mark.parametrize("slip", ["weight: high", "cooldown: 10%"])
def test_an_equals_sign_is_not_advised_where_it_would_not_help(slip):
    assert '"=' not in only_fault(BEHAVIOR % slip).message


def test_one_error_lists_every_fault_in_the_order_of_the_file(tmp_path):
    path = tmp_path / "imp.yaml"
    path.write_text(
        "root:\n"
        "  - wiat: 1\n"
        "  - condition: !seen\n"
        "  - act: {label: a, label: b}\n"
        "  - use: Nothing\n"
        "  - machine: {states: {Idle: {transitions: [{to: Idel, when: helth < 1}]}}}\n"
        "inputs: {health: flaot}\n"
    )
    with pytest.raises(DefinitionError) as caught:
        load(path, actions=[Act])
    places = [line.removeprefix(str(path)).split(" ")[0] for line in str(caught.value).splitlines()]
    assert places == [":2:5:", ":3:16:", ":4:21:", ":5:10:", ":6:50:", ":6:62:", ":7:18:"]


@pytest.mark.parametrize("text", ["", "# Nothing yet", "- wait: 1", "42"])
def test_a_file_that_is_no_asset_is_told_what_one_looks_like(text):
    assert '"root"' in faults_of(text)[0].message


JUNK = [
    "",
    "null",
    "[]",
    "{}",
    "[[]]",
    "-1",
    "1e999",
    "9" * 400,
    "=",
    "=1/0",
    "*a",
    "&a",
    "!x",
    "{use: []}",
    "\0",
    ":",
]


@pytest.mark.parametrize("name", ["imp", "soldier"])
def test_a_randomly_damaged_asset_loads_or_gives_faults_with_places_and_nothing_else(name):
    text = resources.files("cunning").joinpath(f"arena/assets/{name}.yaml").read_text(encoding="utf-8")
    tokens = re.findall(r"[\w.]+|\s+|.", re.sub(r"#.*", "", text))
    words = [index for index, token in enumerate(tokens) if not token.isspace()]
    actions = dict.fromkeys(re.findall(r'built-in node "(\w+)"', str(faults_of(text))), lambda ctx, **_: None)
    rng, places = random.Random(name), []
    for _ in range(60):
        damaged = list(tokens)
        damaged[rng.choice(words)] = rng.choice([rng.choice(JUNK), tokens[rng.choice(words)]])
        try:
            loads("".join(damaged), actions=actions)
        except DefinitionError as error:
            places += [(fault.line, fault.column) for fault in error.faults]
    assert min(map(min, places)) >= 1
