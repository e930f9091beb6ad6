"""Corners of the rules in which a checker with an algorithm of its own would contradict the game."""

import textwrap
from dataclasses import dataclass
from unittest import mock

import pytest

from cunning import Archetype, Brain, Invert, Machine, State, Transition, loads
from cunning.analysis import check
from cunning.runtime import nodes


def verdict(asset):
    report = check(loads(asset, actions={"work": lambda ctx: None}))
    return [f"{f.code} {f.node}" for f in report.findings] + [f"{f.code}? {f.node}" for f in report.unchecked]


def test_a_named_historys_default_steps_run_after_its_layer_is_entered():
    asset = """
    blackboard: {mode: 0}
    root:
      machine:
        states:
          Idle: {transitions: [{to: Work/Resume, on: Go}]}
          Work:
            enter: [{set: {mode: 1}}]
            histories: {Resume: {to: Task, do: [{set: {mode: 2}}]}}
            states:
              Task:
                initial: [{to: Late, when: mode == 2}, Early]
                states: {Early: {final: true}, Late: {final: true}}
    """
    assert verdict(asset) == ["unreachable-state Work/Task/Early"]


def test_history_keeps_a_final_state_whose_activity_is_still_running():
    asset = """
    root:
      machine:
        states:
          Work:
            history: shallow
            transitions: [{to: Rest, on: Break}]
            states:
              Dig: {transitions: [{to: Tidy, on: Found}]}
              Tidy: {final: true, do: {wait: 5}}
          Rest: {transitions: [{to: Work, on: Back}]}
    rules: [{from: Rest, on: Back, reaches: Dig}]
    """
    assert verdict(asset) == ["broken-rule Rest"]


def test_a_parallel_layer_is_not_done_while_a_final_states_activity_runs():
    asset = """
    root:
      machine:
        states:
          Both:
            parallel: true
            transitions: [{to: Over, on: done.state.Both}]
            states:
              Slow: {states: {Tidy: {final: true, do: {wait: 5}}}}
              Quick: {states: {Wait: {transitions: [{to: End, on: Go}]}, End: {final: true}}}
          Over: {final: true}
    rules: [{from: Wait, on: Go, reaches: Over}]
    """
    assert verdict(asset) == ["broken-rule Both/Quick/Wait"]


@pytest.mark.parametrize(("within", "expected"), [(-1, ["never-wins Low"]), (1, [])])
def test_the_best_is_always_within_range_of_itself(within, expected):
    asset = f"""
    root:
      utility:
        pick: {{within: ={within}}}
        behaviors: {{High: {{weight: 0.9, do: work}}, Low: {{weight: 0.5, do: work}}}}
    """
    assert verdict(asset) == expected


RESUMED = """
Work:
  histories: {Back: {}}
  states: {Dig: {transitions: [{to: Back}, {to: Rest}]}, Rest: {final: true}}
"""
NEVER_LEFT = """
Work:
  histories: {Back: {type: deep, to: Dig/Deep}}
  states:
    Dig:
      transitions: [{to: Back, internal: true}, {to: Rest, after: 1}]
      states: {Deep: {}}
    Rest: {final: true}
"""
ENTERED_WITH_ITS_SIBLING = """
Work:
  parallel: true
  states:
    Hands: {states: {Dig: {transitions: [{to: Mouth/Sing}, {to: Rest}]}, Rest: {final: true}}}
    Mouth: {states: {Sing: {}}}
"""


@pytest.mark.parametrize("states", [RESUMED, NEVER_LEFT, ENTERED_WITH_ITS_SIBLING])
def test_a_transition_that_may_lead_back_to_its_source_shadows_no_other(states):
    asset = "root:\n  machine:\n    states:" + textwrap.indent(states, " " * 6)
    brain = Brain(loads(asset))
    for _ in range(3):
        brain.tick(1)
    assert brain.is_in("Rest")
    assert not [each for each in verdict(asset) if each.startswith("shadowed-transition")]


def test_a_transition_to_the_history_of_another_layer_shadows_the_next():
    asset = """
    root:
      machine:
        states:
          Dig: {transitions: [{to: Home/Back}, {to: Home}]}
          Home: {histories: {Back: {}}, states: {Rest: {final: true}}}
    """
    assert verdict(asset) == ["shadowed-transition Dig"]


def test_a_decorator_says_itself_that_it_cuts_its_child_off():
    @dataclass(frozen=True)
    class Deadline(Invert):
        _interrupts = True

    def dead_ends(decorator):
        machine = Machine([State("Dig", transitions=[Transition("Stuck", on="Go")]), State("Stuck")])
        findings = check(Archetype("Miner", decorator(machine))).findings
        return [each.node for each in findings if each.code == "dead-end"]

    with mock.patch.dict(nodes.RUNS, {Deadline: nodes.RUNS[Invert]}):
        assert (dead_ends(Invert), dead_ends(Deadline)) == (["Stuck"], [])
