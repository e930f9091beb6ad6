"""Entries and exits are recorded, the answers go by them, and format 1 is given those that it can tell."""

import collections
import contextlib
import json
import shutil
import sqlite3
import zlib

import pytest

from cunning import Brain, Recorder, loads
from cunning.recording import chunks, why, why_not
from cunning.recording.questions.what_if import decisions_of, judge, without_the_game
from cunning.recording.recording import Recording
from support.random_brains import Npc, random_archetype, random_frames

CHANGES = ("enter", "exit")
DOOR = """
inputs: {heat: float}
root:
  machine:
    states:
      Shut:
        history: shallow
        states:
          Latched: {transitions: [{to: Bolted, on: Bolt}]}
          Bolted: {}
        transitions: [{to: Open, on: Push}, {to: Shut, on: Rattle}, {to: Burnt, when: heat > 5}]
      Open: {transitions: [{to: Shut, on: Push}]}
      Burnt: {}
"""
COLD = {"heat": 0.0}


def in_format_1(path):
    """Copy a recording, without what format 1 lacks."""
    old = shutil.copyfile(path, path.with_suffix(".old"))
    with contextlib.closing(sqlite3.connect(old)) as connection, connection:
        for rowid, chunk in connection.execute("SELECT rowid, steps FROM chunks").fetchall():
            steps = [
                {**step, "events": [event for event in step["events"] if event["kind"] not in CHANGES]}
                for step in chunks.unpack(chunk)
            ]
            now = {}
            steps = [{"brain_tick": (now := now | step)["brain_tick"], **step} for step in steps]
            packed = zlib.compress(json.dumps(steps).encode())
            connection.execute("UPDATE chunks SET steps = ? WHERE rowid = ?", (packed, rowid))
        connection.execute("PRAGMA user_version = 1")
    return old


def changes_in(frame, outline):
    """A definition does not have what a generator yields."""
    return [
        (e["kind"], e["node"]) for e in frame.events if e["kind"] in CHANGES and e["node"] in outline.nodes
    ]


@pytest.fixture(scope="module")
def random_runs(tmp_path_factory):
    paths = [tmp_path_factory.mktemp("run") / "run.db" for _ in range(30)]
    for seed, path in enumerate(paths):
        brain = Brain(random_archetype(seed, depth=2 + seed % 2), Npc(), seed=seed)
        with Recorder(path).attach(brain) as recorder:
            for index, frame in enumerate(random_frames(seed, 20, controls=seed % 3 == 0)):
                frame.play(brain)
                if index % 7 == 0:
                    recorder.flush()
    return paths


def test_the_entries_and_exits_of_random_brains_add_up_to_what_is_running(random_runs):
    for path in random_runs:
        with Recording.open(path) as recording:
            outline, active = recording.outline(1), set()
            for frame in recording.frames(1):
                for kind, id in changes_in(frame, outline):
                    assert (id in active) == (kind == "exit")
                    active ^= {id}
                assert active == {id for id in frame.running if id in outline.nodes and "#" not in id}


def test_format_1_gets_no_entry_or_exit_that_did_not_happen_and_nearly_all_that_did(random_runs):
    real, inferred = collections.Counter(), collections.Counter()
    for path in random_runs:
        for counter, file in ((real, path), (inferred, in_format_1(path))):
            before = file.read_bytes()
            with Recording.open(file) as recording:
                for frame in recording.frames(1):
                    assert recording.frame(1, frame.tick) == frame
                    counter.update(
                        (path, frame.tick, *each) for each in changes_in(frame, recording.outline(1))
                    )
            assert file.read_bytes() == before
    assert not inferred - real
    assert inferred.total() > 0.95 * real.total() > 500


def test_where_a_history_led_for_an_instant_is_unknown_in_format_1_and_known_in_format_2(story):
    door = story(DOOR, COLD, {"send": "Bolt"}, {"send": "Push"}, {"send": "Push", "heat": 9.0})
    edit = "Bolted: {transitions: [{to: Open, when: heat > 1}]}"
    edited = loads(
        DOOR.replace("Bolted: {}", edit).replace("  machine:", "  machine:\n    order: inner_first")
    )

    def outcomes(path):
        with Recording.open(path) as recording:
            report = judge(decisions_of(recording, recording.agents(), 0, 4), without_the_game(edited))
        return [(group.kind, group.text) for group in report.groups]

    assert outcomes(door.path) == [("different", "Burnt to Open")]
    assert outcomes(in_format_1(door.path)) == [("unknown", "the active state inside Shut was not recorded")]


@pytest.mark.parametrize("convert", [str, in_format_1])
@pytest.mark.parametrize("dt", [0.1, 0.0])
def test_a_state_that_entered_itself_again_says_by_which_transition(story, dt, convert):
    door = story(DOOR, COLD, {}, {"send": "Rattle"}, {}, dt=dt)
    lines = why(convert(door.path), "npc", 4).lines
    assert lines[0] == "Shut: entered at tick 3 from Shut, because Rattle arrived"


def test_a_state_that_a_restart_entered_is_not_put_down_to_the_transition_before_it(tmp_path):
    brain = Brain(loads(DOOR), dict(COLD), name="door")
    with Recorder(tmp_path / "run.db").attach(brain):
        for _ in range(2):
            brain.send("Push")
            brain.tick(0.1)
        brain.restart()
    assert why(tmp_path / "run.db", "door", 2).lines[0] == "Shut: entered on this tick, as the initial state"


def test_a_state_that_a_transition_in_another_region_left_says_so(story):
    asset = """
    root:
      machine:
        states:
          Alive:
            parallel: true
            states:
              Legs: {states: {Walk: {transitions: [{to: Dead, on: Trap}]}}}
              Voice: {states: {Sing: {}}}
          Dead: {}
    """
    answer = story(asset, {}, {"send": "Trap"}).why_not("Alive")
    assert answer.lines == ["Alive: left on this tick for Dead, because Trap arrived"]


@pytest.mark.parametrize("convert", [str, in_format_1])
def test_why_a_state_was_entered_while_nobody_recorded_is_unknown(tmp_path, convert):
    brain, clock = Brain(loads(DOOR), dict(COLD), name="door"), Brain(loads("root: {wait: 99}"))
    with Recorder(tmp_path / "run.db").attach(clock).attach(brain) as recorder:
        for tick in range(1, 7):
            if tick == 2:
                recorder.detach(brain)
                brain.send("Push")
            clock.tick(0.1)
            brain.tick(0.1)
            if tick == 4:
                recorder.attach(brain)
    lines = why(convert(tmp_path / "run.db"), "door", 6).lines
    assert lines[0] == "Open: already active when its recording resumes, at tick 4; why is unknown"


@pytest.mark.parametrize(("ticks_since", "changes"), [(1, []), (8, ["alert"])])
def test_a_vetoed_behavior_would_have_won_only_once_its_cooldown_had_run_out(story, ticks_since, changes):
    asset = """
    inputs: {alert: bool}
    root:
      utility:
        behaviors:
          Rest: {weight: 0.5, do: rest}
          Shout: {when: alert, cooldown: 0.5, no_repeat: 1, do: attack}
    """
    npc = story(asset, {"alert": True}, {"alert": False}, *[{}] * ticks_since)
    answer = why_not(npc.path, "npc", len(npc.script), "Shout")
    assert [change.name for change in answer.changes if change.effect == "wins"] == changes
    assert npc.replayed(len(npc.script), alert=True).active == (("Shout",) if changes else ("Rest",))


def test_a_number_in_a_drawing_is_never_taken_for_a_thing_with_a_position(tmp_path):
    class ById:
        def position_of(self, entity):
            return (7.0, 7.0)

    def sketch(ctx):
        ctx.draw("circle", (1.0, 2.0), 3)
        ctx.draw("point", [1, 2])
        ctx.draw("line", ctx.agent, (1.0, 2.0, 3.0))

    brain = Brain(loads("root: sketch", actions=[sketch]), Npc(), navigator=ById())
    with Recorder(tmp_path / "run.db").attach(brain):
        brain.tick(0.1)
    with Recording.open(tmp_path / "run.db") as recording:
        drawn = [event["where"] for event in recording.frame(1, 1).events if event["kind"] == "draw"]
    assert drawn == [[[1, 2], 3], [[1, 2]], [[7, 7], [1, 2, 3]]]
