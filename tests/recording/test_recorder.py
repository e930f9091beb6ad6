"""What a recorder keeps of a brain, and of a director's brains."""

import enum
import math
from dataclasses import dataclass, field

import pytest

import cunning
from cunning import RUNNING, Archetype, Brain, Director, Recorder, Wait
from cunning.recording.recording import Recording

SENTRY = """
name: Sentry
inputs: {distance: float, foe: object}
blackboard: {alarms: 0}
root:
  machine:
    states:
      Watch:
        do: {claim: {token: tower, do: rest}}
        transitions:
          - {to: Fight, when: distance < 5 and foe.health > 0, do: [{set: {alarms: =alarms + 1}}]}
          - {to: Fight, on: Alarm}
      Fight:
        do:
          utility:
            pick: {within: 0.5}
            behaviors:
              Stab: {considerations: [{name: near, value: distance, max: 8, curve: polynomial}], do: attack}
              Shout: {weight: 0.4, do: attack}
              Flee: {when: distance < 1, do: flee}
              Odd: {considerations: [{name: odd, value: 0 - distance}], do: flee}
"""
FAR = {"distance": 9.0, "foe": {"health": 5}}
NEAR = {"distance": 4.0}


def only(events, **wanted):
    (found,) = [event for event in events if wanted.items() <= event.items()]
    return found


def test_each_tick_has_the_inputs_the_blackboard_and_the_active_path(story):
    frames = list(story(SENTRY, FAR, {}, NEAR).recording.frames(1, 1))
    assert [(f.tick, f.inputs["distance"], f.blackboard["alarms"]) for f in frames] == [
        (1, 9.0, 0),
        (2, 9.0, 0),
        (3, 4.0, 1),
    ]
    assert [frame.active[0].partition("/")[0] for frame in frames] == ["Watch", "Watch", "Fight"]


def test_a_transition_has_its_guard_and_every_attribute_chain_that_it_read(story):
    sentry = story(SENTRY, FAR, NEAR)
    guard = only(sentry.events("guard"), value=True)
    assert (guard["reads"]["distance"], guard["reads"]["foe.health"]) == (4.0, 5)
    assert only(sentry.events("transition"), transition=guard["transition"])["targets"] == ["Fight"]


def test_a_choice_has_its_considerations_vetoes_totals_and_candidates(story):
    sentry = story(SENTRY, FAR, NEAR)
    near = only(sentry.events("consideration"), name="near")
    assert (near["raw"], near["normalized"]) == (4.0, 0.5)
    assert only(sentry.events("score"), node="Fight/Stab")["total"] == near["score"]
    assert only(sentry.events("veto"), node="Fight/Flee")["reads"] == {"distance": 4.0}
    assert only(sentry.events("invalid"), node="Fight/Odd")["raw"] == -4.0
    assert [row[0] for row in only(sentry.events("choice"))["candidates"]] == ["Fight/Stab", "Fight/Shout"]


def test_actions_tokens_and_messages_are_kept_with_their_reasons_and_hearers(story):
    sentry = story(SENTRY, FAR, {"send": "Gossip"}, {"send": "Alarm", "data": {"from": "gate"}})
    assert [event["action"] for event in sentry.events("start")] == ["rest", "attack"]
    assert only(sentry.events("stop"), action="rest")["reason"] == "TRANSITION"
    assert [(event["change"], event["token"]) for event in sentry.events("token")] == [
        ("took", "tower"),
        ("released", "tower"),
    ]
    assert [(event["name"], event["data"], event["heard_by"]) for event in sentry.events("message")] == [
        ("Gossip", None, []),
        ("Alarm", {"from": "gate"}, ["Watch"]),
    ]


def test_log_lines_shapes_and_errors_are_kept(story):
    shapes = {
        "point": [[1, 2]],
        "line": [[0, 0], [1, 2]],
        "path": [[[0, 0], [1, 2], [3, 4]]],
        "circle": [[1, 2], 3],
        "box": [[0, 0], [1, 2]],
        "text": [[1, 2], "here"],
    }

    def doodle(ctx):
        ctx.log("aiming", level="debug", category="combat")
        for shape, where in shapes.items():
            ctx.draw(shape, *where, color="red")
        raise ValueError("jammed")

    artist = story(Archetype("Artist", doodle), {})
    assert only(artist.events("log"), level="debug", category="combat")["text"] == "aiming"
    assert {event["shape"]: event["where"] for event in artist.events("draw")} == shapes
    assert only(artist.events("error"), type="ValueError")["text"] == "jammed"


def test_a_value_is_kept_as_it_was_when_it_was_read(story):
    def hoard(ctx):
        ctx.blackboard["bag"].append(len(ctx.blackboard["bag"]))
        return RUNNING

    frames = story(Archetype("Magpie", hoard, blackboard={"bag": []}), {}, {}).recording.frames(1, 1)
    assert [frame.blackboard["bag"] for frame in frames] == [[0], [0, 1]]


class Mood(enum.Enum):
    CALM = 1


class Touchy:
    def __getattr__(self, name):
        raise RuntimeError("do not look")

    def __repr__(self):
        raise RuntimeError("do not look")


def test_odd_values_are_kept_as_plain_data(story):
    ring = []
    ring.append(ring)
    odd = [math.nan, -math.inf, Mood.CALM, Touchy(), ring, 10**400, "\ud800", b"raw", {(1, 2): 3}]
    npc = story(Archetype("Odd", Wait(9), inputs={"thing": object}), *({"thing": thing} for thing in odd))
    kept = [frame.inputs["thing"] for frame in npc.recording.frames(1, 1)]
    assert kept[:4] == ["NaN", "-Infinity", "CALM", "<Touchy>"]
    assert len(kept) == len(odd)


def test_no_text_is_mistaken_for_a_removed_entry(story):
    def label(ctx):
        ctx.blackboard["flag"] = ctx.agent["flag"]
        return RUNNING

    npc = story(Archetype("Odd", label, blackboard={"flag": None}), {"flag": 1}, {"flag": "<removed>"})
    assert [frame.blackboard["flag"] for frame in npc.recording.frames(1, 1)] == [1, "<removed>"]


@dataclass(eq=False)
class Body:
    position: tuple = field(default=(1.0, 2.0))


IDLER = Archetype("Idler", Wait(1000))


def spans(path):
    with Recording.open(path) as recording:
        return {agent.name: (agent.first_tick, agent.last_tick) for agent in recording.agents()}


def run(ticker, frames):
    for _ in range(frames):
        ticker.tick(0.1)


@pytest.mark.parametrize("only", [["ann", "cy"], lambda brain: brain.name != "bob"])
def test_chosen_agents_are_recorded_from_their_spawn_to_their_removal(tmp_path, only):
    director = Director()
    ann = director.spawn(IDLER, Body(), name="ann")
    director.spawn(IDLER, Body(), name="bob")
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(director, only=only)
        run(director, 3)
        director.remove(ann)
        director.spawn(IDLER, Body(), name="cy")
        run(director, 2)
    assert spans(tmp_path / "run.db") == {"ann": (0, 3), "cy": (3, 5)}


def test_the_tick_is_the_recorders_own_and_only_grows(tmp_path):
    ann, bob = (Brain(IDLER, Body(), name=name) for name in ("ann", "bob"))
    run(ann, 50)
    ticks = []
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(ann)
        recorder.attach(bob)
        for frame in range(4):
            if frame == 2:
                ann.restart()
            ann.tick(0.1)
            bob.tick(0.1)
            ticks.append(recorder.tick)
    assert ticks == [1, 2, 3, 4]


def test_a_detached_brain_is_no_longer_recorded_and_runs_the_code_it_ran_before(tmp_path):
    brain = Brain(IDLER, Body(), name="ann")
    program = brain._state.program
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(brain)
        run(brain, 2)
        recorder.detach(brain)
        run(brain, 5)
        assert (brain._state.program, brain._state.hooks) == (program, ())
    assert spans(tmp_path / "run.db") == {"ann": (0, 2)}


def test_every_edition_of_a_definition_is_inside_the_file(tmp_path):
    first, second = (
        cunning.loads(f"root: {{machine: {{states: {{{name}: {{}}}}}}}}") for name in ("Old", "New")
    )
    brain = Brain(first, Body())
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(brain)
        run(brain, 2)
        brain.reload(second)
        run(brain, 2)
    with Recording.open(tmp_path / "run.db") as recording:
        for tick, state in ((1, "Old"), (4, "New")):
            frame = recording.frame(1, tick)
            assert frame.active == [state]
            assert recording.archetype(frame.definition).find(state).name == state


def test_seeking_gives_the_same_frames_as_reading_through(story):
    recording = story(SENTRY, FAR, *({"distance": 9.0 - step / 50} for step in range(300))).recording
    assert [recording.frame(1, tick) for tick in range(1, 302)] == list(recording.frames(1, 1))


def test_two_recorders_watch_one_brain_each_by_its_own_ticks(tmp_path):
    brain = Brain(IDLER, Body(), name="ann")
    with Recorder(tmp_path / "all.db") as first:
        first.attach(brain)
        run(brain, 2)
        with Recorder(tmp_path / "part.db") as second:
            second.attach(brain)
            run(brain, 3)
        run(brain, 2)
    assert (spans(tmp_path / "all.db"), spans(tmp_path / "part.db")) == ({"ann": (0, 7)}, {"ann": (0, 3)})
