"""Where the line lies between a fault and an ordinary asset."""

import ast
import json
from random import Random

import pytest

from benchmarks.checking import large_machine
from cunning import Archetype, Brain, DefinitionError, Machine, State, Transition, load, loads
from cunning.analysis import check
from cunning.checker.interpreter import Interpreter
from cunning.formats.loading import load_file
from test_docs import ROOT

HEAD = """\
inputs:
  x: {type: float, min: 0, max: 10}
  n: {type: int, min: 0, max: 3}
  foe: object
  bag: list
  word: str
blackboard: {count: 0, busy: false}
"""


@pytest.fixture
def verdict(tmp_path):
    """The codes and nodes of an asset's findings. What is unchecked has a question mark."""

    def verdict(body, head=HEAD):
        (file := tmp_path / "npc.yaml").write_text(head + body, encoding="utf-8")
        report = check(load_file(file, {}, {}, None, stand_ins=True))
        said = [f"{f.code} {f.node}" for f in report.findings if f.code != "unused-name" or head != HEAD]
        return said + [f"{question.code}? {question.node}" for question in report.unchecked]

    return verdict


def machine(states, more="", rules=""):
    return f"root: {{machine: {{{more}states: {{{states}}}}}}}\nrules: [{rules}]"


def guarded(guard):
    return machine(
        f"A: {{transitions: [{{to: B, when: {json.dumps(guard)}}}, {{to: B, on: Go}}]}}, B: {{final: true}}"
    )


@pytest.mark.parametrize(
    "guard",
    [
        *(
            "x == 10",
            "x / n > 100",
            "foe is none",
            "x is none",
            "foe.health < 0 and foe.is_angry",
            "len(bag) > 2",
        ),
        *(
            "'key' in bag",
            "word == 'a' or word == 'b'",
            "sqrt(x) > 3.16",
            "x % 3 == 2.5",
            "count < -1",
            "n in (2, 7)",
        ),
        *(
            "distance_to(foe) is none",
            "sin(x) > 0.99",
            "elapsed > 5",
            "group.alarm",
            "not x / n <= 0 and x == 0",
        ),
    ],
)
def test_a_guard_that_can_hold_is_fine(guard, verdict):
    assert verdict(guarded(guard)) == []


@pytest.mark.parametrize(
    "guard",
    [
        *(
            "x > 10",
            "1 < n < 2",
            "foe is none and foe.health > 0",
            "len(bag) < 0",
            "not bag and 'key' in bag",
        ),
        *(
            "word == 'a' and word == 'b'",
            "sqrt(x) > 3.17",
            "x * x > 100",
            "abs(x - 5) > 5",
            "n in (4, 7)",
            "exp(x) < 1",
        ),
        *("distance_to(foe) < 0", "is_in('B')", "busy and not busy", "foe.health > 2 and foe.health < 1"),
    ],
)
def test_a_guard_that_cannot_hold_is_found(guard, verdict):
    assert verdict(guarded(guard)) == ["impossible-guard A"]


BACK = "transitions: [{to: A, after: 1}]"
REGIONS = """
  L: {states: {Stand: {transitions: [{to: Run, on: Go%s}]}, Run: {transitions: [{to: Stand, after: 1}]}}},
  R: {states: {Rest: {transitions: [{to: Aim, on: See, when: not is_in('Run')}]},
    Aim: {transitions: [{to: Rest, after: 1}]}}}
"""
CASES = {
    "a state only passed through hides what lies behind it": (
        machine(
            f"A: {{transitions: [{{to: B, when: x > 5}}]}}, B: {{transitions: [{{to: D, when: x > 3}}, "
            f"{{to: C, when: x < 2}}]}}, C: {{{BACK}}}, D: {{{BACK}}}"
        ),
        ["unreachable-state C"],
    ),
    "a timer behind a shorter one": (
        machine(f"A: {{transitions: [{{to: B, after: 1}}, {{to: B, after: 2}}]}}, B: {{{BACK}}}"),
        ["shadowed-transition A"],
    ),
    "a forced twin gets past a lock": (
        machine(
            f"A: {{do: work, uninterruptible: true, transitions: [{{to: B, when: x > 1}}, {{to: C, "
            f"when: x > 5, force: true}}]}}, B: {{{BACK}}}, C: {{{BACK}}}"
        ),
        [],
    ),
    "a transition that stays shadows nothing": (
        machine(
            f"A: {{transitions: [{{when: x > 1, do: [{{log: hi}}]}}, {{to: B, when: x > 5}}]}}, B: {{{BACK}}}"
        ),
        [],
    ),
    "equal priorities that exclude each other": (
        machine(
            f"A: {{transitions: [{{to: B, when: x > 5, priority: 1}}, {{to: C, when: x <= 5, "
            f"priority: 1}}]}}, B: {{{BACK}}}, C: {{{BACK}}}"
        ),
        [],
    ),
    "equal priorities that meet at one value": (
        machine(
            f"A: {{transitions: [{{to: B, when: x >= 5, priority: 1}}, {{to: C, when: x <= 5, "
            f"priority: 1}}]}}, B: {{{BACK}}}, C: {{{BACK}}}"
        ),
        ["ambiguous-priority A"],
    ),
    "a cycle of three": (
        machine(
            "A: {transitions: [{to: B, when: x > 1}]}, B: {transitions: [{to: C, when: n > 1}]}, "
            "C: {transitions: [{to: A, when: x < n}]}"
        ),
        ["flip-flop C"],
    ),
    "a cycle that a step breaks": (
        machine(
            "A: {transitions: [{to: B, when: busy, do: [{set: {busy: false}}]}]}, "
            "B: {transitions: [{to: A, when: x > 1}]}"
        ),
        [],
    ),
    "a cycle that only counts its rounds": (
        machine(
            "A: {transitions: [{to: B, when: x > 1, do: [{set: {count: =count + 1}}]}]}, "
            "B: {transitions: [{to: A, when: x < 3}]}"
        ),
        ["flip-flop B"],
    ),
    "a cycle through $previous": (
        machine(
            "A: {}, Stun: {transitions: [{to: $previous, when: n > 0}]}", "any: [{to: Stun, when: x > 5}], "
        ),
        ["flip-flop Stun"],
    ),
    "a message's data": (
        machine(
            f"A: {{transitions: [{{to: B, on: Hit, when: message.data.damage > 10}}]}}, B: {{{BACK}}}",
            rules="{on: Hit, when: message.data.damage > 5, reaches: B}",
        ),
        ["broken-rule A"],
    ),
    "a rule kept by way of a raised event": (
        machine(
            f"A: {{transitions: [{{on: Hit, do: [{{raise: Ouch}}]}}, {{to: B, on: Ouch}}]}}, B: {{{BACK}}}",
            rules="{from: A, on: Hit, reaches: B}",
        ),
        [],
    ),
    "a latched message and a lock": (
        machine(
            f"A: {{do: work, uninterruptible: true, transitions: [{{to: B, on: Go, latch: true}}]}}, "
            f"B: {{{BACK}}}"
        ),
        [],
    ),
    "regions that keep out of each other's way": (
        machine(REGIONS % ", when: not is_in('Aim')", "parallel: true, ", "{never: [Run, Aim]}"),
        [],
    ),
    "regions of which only one checks the other": (
        machine(REGIONS % "", "parallel: true, ", "{never: [Run, Aim]}"),
        ["broken-rule L/Run"],
    ),
    "a rule that promises nothing": (machine("A: {}", rules="{on: Hit}"), ["broken-rule? "]),
    "an inner machine that ends": (
        machine(
            f"A: {{do: {{machine: {{states: {{P: {{transitions: [{{to: Q, on: Go}}]}}, "
            f"Q: {{final: true}}}}}}}}, transitions: [{{to: B, done: true}}]}}, B: {{{BACK}}}"
        ),
        [],
    ),
    "a machine in a behavior in a tree": (
        "root: {selector: [[{condition: n == 0}, rest], {utility: {behaviors: {Idle: {weight: 0.5, "
        "do: rest}, Fight: {considerations: [x], do: "
        "{machine: {states: {P: {transitions: [{to: Q, when: n > 1}]}, Q: {transitions: [{to: P, "
        "when: n < 3}]}}}}}}}}]}",
        ["flip-flop Fight/Q"],
    ),
    "a rival with a cooldown leaves room": (
        "root: {utility: {behaviors: {Big: {cooldown: 2, do: a}, Small: {weight: 0.1, do: b}}}}",
        [],
    ),
    "a tie goes to the first": (
        "root: {utility: {behaviors: {One: {considerations: [x], do: a}, Two: {considerations: [x], "
        "do: b}}}}",
        ["never-wins Two"],
    ),
    "a weighted pick gives all a chance": (
        "root: {utility: {pick: weighted, behaviors: {Big: {do: a}, Small: {weight: 0.1, do: b}}}}",
        [],
    ),
    "a behavior that wins at one point only": (
        "root: {utility: {behaviors: {Big: {when: x != 3.3, do: a}, Small: {weight: 0.1, "
        "considerations: [{value: x, curve: logistic}], do: b}}}}",
        [],
    ),
    "a curve that stays below a rival's": (
        "root: {utility: {behaviors: {Big: {considerations: [{value: x, curve: logistic}], do: a}, "
        "Small: {weight: 0.5, considerations: [{value: x, curve: logistic}], do: b}}}}",
        ["never-wins Small"],
    ),
    "a rule that a selector keeps": (
        "root: {utility: {behaviors: {Flee: {when: x < 2, weight: 2, do: a}, "
        "Fight: {considerations: [x], do: b}}}}\n"
        "rules: [{when: x < 1, reaches: Flee}, {when: x > 5, never: Flee}, {never: [Flee, Fight]}]",
        [],
    ),
    "a reason silences a finding": (
        machine("A: {transitions: [{to: B, on: Go}]}, B: {ignore: {dead-end: it is over}}, C: {final: true}"),
        ["unreachable-state C"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_verdict(case, verdict):
    body, expected = CASES[case]
    assert verdict(body) == expected


def test_a_name_is_silenced_where_it_is_declared(verdict):
    head = (
        "inputs: {x: {type: float, ignore: {unused-name: for mods}}}\n"
        "blackboard: {y: {default: 1, ignore: {unused-name: for saves}}, z: 2}\n"
    )
    assert verdict("root: rest", head) == ["unused-name "]


@pytest.mark.parametrize(
    ("ignore", "fault"),
    [
        ("dead-end", "gives each code a reason"),
        ("{dead-end: }", "say in words why"),
        ("{deadend: x}", 'mean "dead-end"'),
    ],
)
def test_silencing_needs_a_known_code_and_a_reason(ignore, fault):
    with pytest.raises(DefinitionError, match=fault):
        loads(machine(f"A: {{ignore: {ignore}}}"))


def test_silencing_a_finding_restarts_nothing_on_a_reload():
    text = "root: {machine: {states: {A: {do: {wait: 2}, transitions: [{to: B, done: true}]%s}, B: {}}}}"
    brain = Brain(loads(text % ""))
    brain.tick(1.5)
    brain.reload(loads(text % ", ignore: {flip-flop: no matter}"))
    brain.tick(0.6)
    brain.tick(0)
    assert brain.is_in("B")


def test_a_function_in_python_is_unchecked_and_is_not_called():
    def is_hurt(ctx):
        raise AssertionError(ctx.blackboard["mood"])

    states = [State("A", transitions=[Transition("B", when=is_hurt)]), State("B")]
    report = check(Archetype("Npc", Machine(states), blackboard={"mood": 0}))
    assert [(each.code, each.file, each.line) for each in report.findings] == [("dead-end", "Npc/B", None)]
    assert [each.code for each in report.unchecked] == ["impossible-guard"]


def test_a_chart_in_scxml_is_checked_on_its_own_lines(tmp_path):
    (file := tmp_path / "door.scxml").write_text(
        """<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0" datamodel="ecmascript">
        <datamodel><data id="knocks" expr="0"/></datamodel>
        <state id="shut">
          <transition event="knock" cond="knocks &lt; 3"><assign location="knocks" expr="3"/></transition>
          <transition event="knock" target="open"/>
          <transition event="knock.loud" target="open"/>
        </state>
        <state id="open"><transition event="close" target="shut"/></state>
        </scxml>"""
    )
    report = check(load(file))
    assert ([(each.code, each.line) for each in report.findings], report.unchecked) == (
        [("shadowed-transition", 6)],
        (),
    )


def test_no_state_that_a_conformance_chart_visits_is_called_unreachable(shared):
    for chart in sorted((shared / "conformance" / "scxml").glob("*/*.scxml"))[::2]:
        script = json.loads(chart.with_suffix(".json").read_bytes())
        script = script.get("legacySemantics", script) if chart.stem.startswith("test10") else script
        visited = {
            *script["initialConfiguration"],
            *(s for e in script["events"] for s in e["nextConfiguration"]),
        }
        findings = check(load(chart)).findings
        assert not visited & {f.node.rpartition("/")[2] for f in findings if f.code == "unreachable-state"}, (
            chart
        )


@pytest.mark.parametrize(
    "example", ["esper_colony", "panda3d_drones", "pettingzoo_opponents", "pygame_stealth", "tcod_roguelike"]
)
def test_the_asset_in_an_example_is_clean(example, verdict):
    nodes = ast.walk(ast.parse((ROOT / "examples" / f"{example}.py").read_bytes()))
    (text,) = (n.value for n in nodes if isinstance(n, ast.Constant) and "\nroot:" in str(n.value))
    assert [each for each in verdict(text, head="") if "?" not in each] == []


@pytest.mark.parametrize("parallel", [False, True])
def test_the_benchmarks_machine_is_clean(parallel, verdict):
    assert verdict(json.dumps(large_machine(2, 6, parallel=parallel)), head="") == []


def test_a_tangle_of_overlapping_guards_takes_few_questions(verdict, monkeypatch):
    dice, questions, may_hold = Random(0), [], Interpreter.may_hold
    monkeypatch.setattr(Interpreter, "may_hold", lambda *asked: questions.append(asked) or may_hold(*asked))

    def state(at):
        transitions = (
            f"{{to: S{dice.randrange(20)}, when: x > {dice.uniform(0, 10):.1f}}}" for _ in range(3)
        )
        return f"S{at}: {{transitions: [{{to: S{(at + 1) % 20}, after: 1}}, {', '.join(transitions)}]}}"

    assert "unreachable-state Lost" in verdict(machine(", ".join([*map(state, range(20)), "Lost: {}"])))
    assert len(questions) < 20 * 20


def test_the_steps_to_a_state_wait_out_the_whole_of_a_timer(verdict):
    states = "A: {do: work, transitions: [{to: B, done: true, after: 1}]}, B: {final: true}"
    assert verdict(machine(states)) == []
