"""Asking why something never happened, with no tick."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from cunning import Brain, Condition, Director, History, Recorder, load, loads
from cunning.cli import main
from cunning.recording import findings, why_not
from cunning.recording.recording import Recording
from support.random_brains import Npc, random_archetype, random_frames

THROWER = """inputs: {near: bool}
root:
  machine:
    states:
      Reposition:
        do: {wait: 0.3}
        transitions:
          - {to: Reposition, done: true}
          - {to: Fireball, done: true, when: near}
      Fireball: {do: {wait: 1}}
"""


def ask(told, name):
    return why_not(told.recording, name=name).lines


def machine(states):
    return f"inputs: {{x: float}}\nroot: {{machine: {{states: {{{states}}}}}}}"


@pytest.fixture
def throwers(tmp_path):
    (tmp_path / "imp.yaml").write_text(THROWER)
    director = Director()
    for name in ("ann", "bob"):
        # A file that is loaded once for each agent is still one edition.
        director.spawn(load(tmp_path / "imp.yaml"), {"near": name == "ann"}, name=name)
    director.spawn(loads("root: {wait: 9}"), name="rock")
    with Recorder(tmp_path / "run.db").attach(director):
        for _ in range(20):
            director.tick(0.1)
    return tmp_path / "run.db"


def test_an_outranked_state_is_explained_for_all_agents_with_ticks_to_jump_to(throwers):
    answer = why_not(throwers, name="Fireball")
    assert answer.lines[:2] == [
        "Fireball: never entered by any of the 2 imp agents",
        "  Reposition finished 10 times, and the earlier `done` transition to Reposition won each time"
        " (imp.yaml:8)",
    ]
    assert [(each.line, each.agent) for each in answer.examples[:2]] == [(1, "ann"), (1, "bob")]
    assert answer.lines[2].endswith(why_not(throwers, "ann", answer.examples[0].tick, "Fireball").lines[0])


def test_the_command_asks_about_one_agent_or_all(throwers):
    def run(*more):
        return CliRunner().invoke(main, ["why", str(throwers), "--not", "Fireball", *more]).output

    assert "finished 10 times" in run()
    assert "[see ann at tick 4, bob at tick 4" in run()
    assert run("--agent", "bob").startswith("Fireball: never entered by bob\n  Reposition finished 5 times")
    assert "its own guard was false too" in run("--agent", "bob")
    assert 'has no state, behavior, action or node "Fireball"' in run("--agent", "rock")


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        ("transitions: [{to: B, when: x > 5}]", "`x > 5` was false in all"),
        ("transitions: [{to: B, on: Go}]", "waits for Go, which never arrived"),
        ("transitions: [{to: B, after: 9}]", "its timer had not run out"),
        ("do: rest, transitions: [{to: B, done: true}]", "needs the state to have finished"),
        ("do: rest, uninterruptible: true, transitions: [{to: B, on: Hit}]", "once: A was uninterruptible"),
        (
            "transitions: [{to: C, on: Hit}, {to: B, on: Hit}]",
            "Hit arrived in A once, and the earlier `on Hit`",
        ),
        ("transitions: [{to: C, when: x > 1}, {to: B, when: x > 2}]", "once when `x > 2` held, the earlier"),
        ("do: rest", "no transition leads there"),
    ],
)
def test_what_kept_a_state_from_being_entered(story, state, reason):
    lines = ask(story(machine(f"A: {{{state}}}, B: {{}}, C: {{}}"), {"x": 0}, {"send": "Hit"}, {"x": 3}), "B")
    assert lines[0] == "B: never entered by npc"
    assert any(reason in line for line in lines), lines


def test_states_that_were_never_entered_are_followed_back_to_the_cause(story):
    states = "A: {transitions: [{to: B, when: x > 5}]}, B: {transitions: [C]}, C: {do: swing}"
    lines = ask(story(machine(states.replace("[C]", "[{to: C}]")), {"x": 0}, {}), "swing")
    assert lines[0] == "swing: never run by npc; it is inside C"
    assert "`x > 5` was false" in lines[4]


def test_a_state_that_was_entered_is_not_said_never_to_be(story):
    told = story(machine("A: {transitions: [{to: B, when: x > 5}]}, B: {}"), {"x": 0}, {"x": 6})
    assert ask(told, "B")[0] == "B: entered once by npc"
    assert why_not(told.recording, name="B").examples[0].tick == 2


def test_a_behavior_gets_each_reason_with_its_closest_call(story):
    asset = """
    inputs: {x: float}
    root: {utility: {behaviors: {A: {weight: 0.5, do: rest},
                                 B: {when: x > 0, considerations: [{value: x}], do: flee}}}}"""
    lines = ask(story(asset, {"x": 0}, {"x": 0.1}, {"x": 0.4}, {"x": 0.2}), "B")
    assert lines[:2] == ["B: never chosen by npc", "  in 3 of 4 scoring passes it did not outscore A"]
    assert "at tick 3: B lost 0.4 to 0.5" in lines[2]
    assert lines[3] == "  in 1 of 4 scoring passes it was vetoed by the filter x > 0"


@pytest.mark.parametrize(
    ("tree", "reason"),
    [
        ("{reactive_selector: [{reactive_sequence: [{condition: x > 5}, flee]}, rest]}", "`x > 5` was false"),
        ("{selector: [[{condition: x > 5}, flee], rest]}", "`x > 5` was false"),
        ("{selector: [rest, flee]}", "and never failed"),
        ("[trip, flee]", "and never succeeded"),
        ("[rest, flee]", "it comes after rest"),
    ],
)
def test_what_kept_a_node_of_a_tree_from_running(story, tree, reason):
    lines = ask(story(f"inputs: {{x: float}}\nroot: {tree}", {"x": 0}, {}, {}), "flee")
    assert lines[0] == "flee: never run by npc"
    assert any(reason in line for line in lines), lines


def test_the_ends_of_a_node_that_ran_are_counted(story):
    asset = "root: [{repeat: {times: 3, do: {sequence: {name: step, do: [{wait: 0.1}, hop]}}}}, rest]"
    assert ask(story(asset, *[{}] * 20), "step") == ["step: run by npc; it succeeded 3 times"]


def test_what_was_not_recorded_is_unknown(tmp_path):
    director, recorder = Director(), Recorder(keep=1)
    director.spawn(loads(THROWER), {"near": True})
    recorder.attach(director)
    for _ in range(300):
        director.tick(0.1)
    assert why_not(recorder.dump(tmp_path / "run.db"), name="Fireball").lines[-1].endswith("is unknown")


@pytest.mark.parametrize("seed", range(8))
def test_never_is_said_of_exactly_what_a_random_brain_never_did(seed):
    archetype = random_archetype(seed, depth=2 + seed % 2, faults=0.05)
    brain = Brain(archetype, Npc(), seed=seed, on_error=lambda brain, error: None)
    with Recorder(keep=999).attach(brain) as recorder:
        for frame in random_frames(seed, 40):
            frame.play(brain)
        recorder.flush()
        recording = recorder._recording()
        frames = list(recording.frames(1))
        events = [event for frame in frames for event in frame.events]
        traces = (e for e in events if e["kind"] in ("enter", "start", "end") or e.get("part") == "condition")
        seen = {event["node"] for event in traces}.union(*(frame.running for frame in frames))
        outline = recording.outline(1)
        ran = (id for id in seen if not isinstance(outline.nodes.get(id), Condition))
        seen |= {node.id for id in ran for node in outline.lineage(id)}
        for id, node in list(outline.nodes.items())[:60]:
            if not isinstance(node, History):
                assert (": never " in why_not(recording, name=id).lines[0]) == (id not in seen), id
        assert all(each.first_tick <= each.last_tick for each in findings(recording))


@pytest.mark.parametrize("version", [1, 2])
def test_stored_recordings_can_be_asked_about_the_whole_run(version):
    with Recording.open(Path(__file__).parents[1] / "fixtures" / f"recording_{version}.db") as recording:
        agent = recording.agents()[0]
        name = recording.frame(agent.id, agent.last_tick - 1).active[0]
        assert ": never " not in why_not(recording, agent.id, name=name).lines[0]
        assert all(each.file is None for each in findings(recording))
