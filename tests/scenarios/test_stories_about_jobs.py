"""Stories, written and exported, with seats, several tokens and jobs that resume."""

import pytest

from cunning import RUNNING, Director, Recorder, load
from cunning.analysis import export_scenario, run_scenarios

HAULER = """
cunning: 1
inputs: {loose: list, tools: list, alarm: bool}
blackboard: {side: null}
root:
  utility:
    behaviors:
      Hide: {when: alarm, weight: 2, do: hide}
      Haul:
        for_each: loose
        keep_target: true
        do:
          claim:
            tokens: [=target, cart]
            capacity: 2
            wait: true
            do: {sequence: {resume: true, do: [{wait: 0.25}, [{set: {side: =seat(target)}}, carry]]}}
      Forge: {weight: 0.1, do: {claim: {tokens: =tools, do: forge}}}
"""
STORIES = """
cunning_scenario: 1
asset: hauler.yaml
stories:
  the haul is taken up again:
    - set: {loose: [log], seat(log): 1}
    - expect: {running: carry, blackboard: {side: 1}, within: 1}
    - set: {loose: [], alarm: true}
    - expect: Hide
    - set: {alarm: false}
    - expect: {running: carry}
  one tool is not enough:
    - set: {alarm: true}
    - expect: Hide
    - set: {alarm: false, tools: [anvil, hammer], is_free(hammer): false}
    - expect: {not_running: forge}
    - set: {is_free(hammer): true}
    - expect: {running: forge}
"""


def test_stories_can_take_a_token_or_a_seat_and_interrupt_a_job(tmp_path):
    (tmp_path / "hauler.yaml").write_text(HAULER)
    (tmp_path / "hauler.scenario.yaml").write_text(STORIES)
    report = run_scenarios(tmp_path)
    assert report.passed, str(report)


@pytest.mark.parametrize("agent", ["ann", "cy"])
def test_an_export_may_begin_in_the_middle_of_a_job_or_of_a_wait(tmp_path, agent):
    (asset := tmp_path / "hauler.yaml").write_text(HAULER)
    actions = {"hide": lambda ctx: RUNNING, "forge": lambda ctx: RUNNING, "carry": lambda ctx: RUNNING}
    hauler, director = load(asset, actions=actions), Director(0)
    ann, *_ = (
        director.spawn(hauler, {"loose": ["log"], "tools": [], "alarm": False}, name)
        for name in ("ann", "bob", "cy")
    )
    with Recorder(tmp_path / "run.db").attach(director):
        for tick in range(20):
            ann.agent.update(loose=["log"] * (tick < 5), alarm=tick in (8, 9))
            director.tick(0.1)
            if tick == 14:
                director.remove(director.brains[1])
    (tmp_path / "run.scenario.yaml").write_text(
        export_scenario(tmp_path / "run.db", agent, 7, 20, asset=asset)
    )
    report = run_scenarios(tmp_path)
    assert report.passed, str(report)
