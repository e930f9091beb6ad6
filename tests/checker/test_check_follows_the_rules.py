"""Corners of the rules in which a checker with an algorithm of its own would contradict the game."""

import pytest

from cunning import loads
from cunning.analysis import check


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
