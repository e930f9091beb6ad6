"""Answers name what is waited for and held, and stay true at the edges of a stay or a recording."""

import gc
import json
from types import SimpleNamespace

import pytest

from cunning import RUNNING, Brain, Director, Recorder, loads
from cunning.cli.log import _entries
from cunning.navigation import Grid, GridNavigator
from cunning.recording import why, why_not

SMITH = """
blackboard: {first: null, second: null}
root:
  claim:
    token: =first
    wait: true
    do: [{wait: 0.5}, {claim: {token: =second, wait: true, do: {wait: 1}}}]
"""


def smiths(*orders, ticks=20, tokens=None):
    director, recorder = Director(tokens=tokens or {}), Recorder(keep=99)
    for name, (first, second) in zip(("ann", "bob", "cid"), orders, strict=False):
        director.spawn(loads(SMITH), name=name, blackboard={"first": first, "second": second})
    recorder.attach(director)
    for _ in range(ticks):
        director.tick(0.1)
    return recorder._recording()


def test_a_wait_says_for_what_how_long_and_what_it_holds(story):
    npc = story("root: {claim: {token: attack, do: {wait_for: Landed}}}", *[{}] * 47)
    assert npc.why().lines == ["Waiting 4.7 s for Landed, holding `attack`"]


def test_a_timed_wait_gives_the_value_of_its_expression(story):
    assert story("{inputs: {pause: float}, root: {wait: =pause}}", {"pause": 3.0}, {}).why().lines == [
        "Waiting 0.2 s of 3 s"
    ]


def test_an_action_that_begins_to_listen_later_says_for_what(story):
    def dive(ctx):
        if ctx.elapsed > 0.25:
            ctx.listen("Splash")
        return RUNNING

    npc = story(loads("root: dive", actions=[dive]), *[{}] * 4)
    assert npc.why(2).lines == ["Running: dive"]
    assert npc.why(4).lines == ["Running dive for 0.4 s, listening for Splash"]


def test_a_deadlock_is_named_with_its_tokens_and_their_holders():
    assert why(smiths(("anvil", "hammer"), ("hammer", "anvil")), "ann", 20).lines == [
        "Waiting 1.5 s for the token `hammer` (held by bob), holding `anvil`",
        "  It is a deadlock: ann waits for `hammer`, held by bob; bob waits for `anvil`, held by ann",
    ]


def test_waiting_for_a_holder_that_is_at_work_is_no_deadlock():
    recording = smiths(("anvil", "hammer"), ("hammer", "tongs"), ticks=10)
    assert why(recording, "ann", 10).lines == [
        "Waiting 0.5 s for the token `hammer` (held by bob), holding `anvil`"
    ]


def test_one_holder_at_work_among_several_rules_out_a_deadlock():
    recording = smiths(
        ("anvil", "hammer"), ("hammer", "anvil"), ("hammer", "tongs"), ticks=10, tokens={"hammer": 2}
    )
    assert "held by bob and cid" in str(why(recording, "ann", 10))
    assert "deadlock" not in str(why(recording, "ann", 10))


def test_the_log_has_each_new_wait_and_the_holders_of_a_refused_token():
    recording = smiths(("anvil", "hammer"), ("hammer", "anvil"))
    entries = [e for e in _entries(recording, recording.agent("ann")) if e["kind"] in ("wait", "refused")]
    assert [(e["kind"], e.get("seconds") or e["token"]) for e in entries] == [
        ("wait", 0.5),
        ("refused", "hammer"),
        ("wait", "hammer"),
    ]
    assert entries[-1]["holders"] == [{"agent": "bob", "agent_id": 2, "node": "#root"}]


def test_a_score_shows_its_expression_range_and_clamping(story):
    asset = """
    inputs: {far: float, reach: float}
    root:
      utility:
        behaviors:
          Charge:
            considerations: [{name: room, value: far * 2, max: =reach}, {value: far, max: 20}]
            do: rest
    """
    assert story(asset, {"far": 5.0, "reach": 4.0}).why().lines[1:3] == [
        "  room: `far * 2` = 10 (far = 5), clamped to its range of 0 to 4, scores 1",
        "  `far` = 5, in a range of 0 to 20, scores 0.25",
    ]


def scout(least, per_tick=32):
    considerations = [
        {"name": "east", "value": f"target[0] > {least}", "role": "filter"},
        {"value": "target[0]", "max": 10},
    ]
    spots = [[1.5, 0.5], [2.5, 0.5], [3.5, 0.5], [4.5, 0.5], [6.5, 0.5]]
    find = {"into": "spot", "points": "=spots", "considerations": considerations, "per_tick": per_tick}
    asset = {
        "inputs": {"spots": "list"},
        "blackboard": {"spot": None},
        "root": [{"find_position": find}, {"wait": 9}],
    }
    navigator = GridNavigator(Grid([[cell == "." for cell in ".....#."]]), speed=1)
    agent = SimpleNamespace(position=(0.5, 0.5), spots=list(map(tuple, spots)))
    brain, recorder = Brain(loads(json.dumps(asset)), agent, "scout", navigator=navigator), Recorder(keep=99)
    recorder.attach(brain)
    for _ in range(12):
        brain.tick(0.1)
        navigator.update(0.1)
    recording = recorder._recording()
    return recording, next(
        (f.tick, e) for f in recording.frames(1) for e in f.events if e["kind"] == "position"
    )


@pytest.mark.parametrize("per_tick", [32, 2])
def test_find_position_tells_which_spot_won_and_what_vetoed_the_others(per_tick):
    recording, (tick, query) = scout(3, per_tick)
    assert [(each["point"][0], each["score"], each["veto"]) for each in query["candidates"]] == [
        (3.5, 0.35, None),
        (4.5, 0.45, None),
        (1.5, 0, "the filter east"),
        (2.5, 0, "the filter east"),
        (6.5, 0, "unreachable"),
    ]
    assert why(recording, "scout", 12).lines[0] == (
        f"At tick {tick}, find_position chose [4.5, 0.5] with 0.45, among 5 candidates:"
        " 1 more eligible (the best with 0.35), 2 vetoed by the filter east and 1 unreachable"
    )


def test_a_query_that_finds_nothing_says_why():
    recording, (tick, _) = scout(9)
    assert why_not(recording, "scout", tick, "#root.1").lines == [
        "the wait: find_position found no spot among 5 candidates:"
        " 4 vetoed by the filter east and 1 unreachable"
    ]


class Person:
    friends = ()


@pytest.mark.parametrize(("make", "kind"), [(Person, "Person"), (lambda: {"friends": ()}, "agent")])
def test_a_thing_that_is_an_agent_goes_by_its_brains_name(make, kind):
    asset = loads("{inputs: {friends: list}, root: {wait: 9}}")
    people, director, recorder = [make() for _ in range(4)], Director(), Recorder(keep=9)
    getattr(people[0], "__dict__", people[0])["friends"] = people[1:]
    for person, name in zip(people, ("ann", "bob", "bob", "cid"), strict=True):
        director.spawn(asset, person, name)
    recorder.attach(director, only=["ann", "bob"])
    director.tick(0.1)
    gc.collect()
    assert recorder._recording().frame(1, 1).inputs["friends"] == [
        f"<{kind} bob>",
        f"<{kind} bob #3>",
        f"<{kind} cid>",
    ]


def test_a_behavior_that_was_just_replaced_is_told_what_would_have_kept_it(story):
    asset = """
    inputs: {health: {type: float, min: 0, max: 100}, danger: {type: float, min: 0, max: 1}}
    root:
      utility:
        margin: 0.1
        behaviors:
          Heal: {considerations: [{value: health, curve: {linear: {slope: -1, y_shift: 1}}}], do: rest}
          Fight: {considerations: [{value: danger}], do: attack}
    """
    answer = story(asset, {"health": 50.0, "danger": 0.0}, {"danger": 0.8}).why_not("Heal")
    assert [change.text for change in answer.changes] == ["health <= 30", "danger <= 0.6"]
    assert answer.lines[-1] == "  it also wins at danger <= 0.6"


AGAIN = """
inputs: {angry: bool}
root:
  machine:
    states:
      Reposition:
        do: {wait: 0.2}
        transitions: [{to: Reposition, done: true, when: not angry}, {to: Fireball, done: true}]
      Fireball: {do: attack}
"""


def test_a_state_that_finished_and_entered_itself_again_is_not_called_unfinished(story):
    imp = story(AGAIN, {"angry": False}, {}, {})
    assert imp.why_not("Fireball", 1).lines == ["Fireball: Reposition had not finished"]
    assert "Reposition finished only after the machine had decided" in str(imp.why_not("Fireball", 2))
    assert imp.why_not("Fireball", 3).lines == [
        "Fireball: from Reposition, it was outranked by Reposition -> Reposition, which fired because"
        " Reposition was done and `not angry` was true (angry = false)",
        "  it is entered with angry = true",
    ]


def test_a_change_that_leads_there_by_way_of_another_state_is_found(story):
    asset = """
    inputs: {noise: float}
    root:
      machine:
        states:
          Idle: {transitions: [{to: Alert, when: noise > 2}]}
          Alert: {transitions: [{to: Flee, when: noise > 7}]}
          Flee: {}
    """
    npc = story(asset, {"noise": 0.0}, {})
    assert npc.why_not("Flee").lines[1] == "  it is entered at noise > 7"
    assert str(npc.why_not("Alert")).endswith("it holds at 2 < noise <= 7")


def test_a_guard_that_would_meet_a_lock_promises_nothing(story):
    asset = """
    inputs: {hurt: bool}
    root:
      machine:
        states: {Swipe: {do: swing, uninterruptible: true, transitions: [{to: Flee, when: hurt}]}, Flee: {}}
    """
    answer = story(asset, {"hurt": False}, {}).why_not("Flee")
    assert str(answer).endswith("it holds with hurt = true, but that alone is not enough")
    assert answer.changes == []


@pytest.mark.parametrize("has_company", [False, True])
def test_nothing_from_before_a_gap_explains_what_came_after_it(has_company):
    asset = loads("""
    inputs: {loud: bool}
    root:
      machine:
        states:
          Idle: {transitions: [{to: Alert, when: loud}]}
          Alert: {transitions: [{to: Idle, when: not loud}]}
    """)
    dog, other, recorder = (
        Brain(asset, {"loud": False}, "dog"),
        Brain(asset, {"loud": False}),
        Recorder(keep=99),
    )
    recorder.attach(dog)
    if has_company:
        recorder.attach(other)
    for tick, dog.agent["loud"] in enumerate([False, False, True, False, False, False], 1):
        if tick in (3, 5):
            (recorder.detach if tick == 3 else recorder.attach)(dog)
        other.tick(0.1)
        dog.tick(0.1)
    recording = recorder._recording()
    assert why(recording, "dog", 2).lines == ["Idle: entered at tick 1, as the initial state"]
    assert str(why(recording, "dog", recorder.tick)).startswith(
        "Idle: already active when its recording resumes"
    )
    assert [mark[2]["last_seen"] for mark in recording.marks(1) if mark[1] == "resumed"] == [2]
