"""Stories about which of several things is chosen."""

import pytest

from cunning import action, loads
from cunning.analysis import run_scenarios
from cunning.scenarios import Harness

UNIT = """
inputs: {foes: list}
root:
  utility:
    behaviors:
      Attack:
        for_each: foes
        considerations: [{value: 1 - target.health}]
        do: {attack: =target}
"""
STORY = """
cunning_scenario: 1
given: {foes: [{name: strong, health: 0.9}, {name: weak, health: 0.2}]}
real_actions: true
stories:
  it picks:
    - turns: 1
    - expect: EXPECTED
"""


@action
def attack(ctx, who):
    ctx.command(("attack", who))


@pytest.mark.parametrize(
    ("expected", "failure"),
    [
        ("{target: weak}", None),
        ("{target: {name: weak}}", None),
        ("{command: [attack, weak]}", None),
        ("{command: [attack, {name: weak, health: 0.2}]}", None),
        ("{target: strong}", "expected the target strong, but it is weak"),
        ("{command: [attack, strong]}", "expected the command [attack, strong]"),
        ("{target: {name: weak, health: 1}}", "expected the target"),
    ],
)
def test_a_thing_is_expected_by_its_name(expected, failure, tmp_path):
    file = tmp_path / "unit.scenario.yaml"
    file.write_text(STORY.replace("EXPECTED", expected))
    report = run_scenarios(file, archetype=loads(UNIT, actions=[attack]))
    assert report.passed == (failure is None), str(report)
    assert (failure or "") in str(report)


def test_a_stage_keeps_its_errors_out_of_the_log(caplog):
    harness = Harness(loads('inputs: {route: list}\nroot: {wait: "=route[0]"}'))
    harness.tick()
    assert isinstance(harness.errors[0], IndexError)
    assert caplog.messages == []


@pytest.mark.parametrize(("held", "chosen"), [("null", "crate"), ("wall", "wall")])
def test_a_stub_for_a_query_chooses_among_the_games_points(held, chosen, tmp_path):
    asset = "inputs: {spots: list}\nblackboard: {spot: null}\n"
    asset += "root: {find_position: {points: =spots, into: spot}}"
    file = tmp_path / "unit.scenario.yaml"
    steps = f"[{{finish: find_position}}, {{expect: {{blackboard: {{spot: {chosen}}}}}}}]"
    given = f"{{spots: [crate, wall], spot: {held}}}"
    file.write_text(f"cunning_scenario: 1\ngiven: {given}\nstories: {{it hides: {steps}}}")
    report = run_scenarios(file, archetype=loads(asset))
    assert report.passed, str(report)
