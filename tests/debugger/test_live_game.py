"""A game that serves its debugger. The test's own thread is the game's, so each frame is accounted for."""

import gc
import json
from urllib.error import HTTPError

import pytest

import cunning.debugger
from cunning import Brain, Recorder, loads
from cunning.arena.session import Session
from support.watchman import GUARD, body, garrison, play


@pytest.fixture
def fort(step_game):
    director, brains = garrison("Ann", "Bob")
    game = step_game(director, lambda: play(director, 1))
    game.director, (game.ann, game.bob) = director, brains
    game.frames(5)
    return game


def test_only_the_watched_are_traced_and_everyone_is_listed(fort):
    fort.watch(2)
    fort.ann.agent.distance = 1.0
    fort.frames(3)
    fort.command("pause")
    assert (fort.frame(1), fort.frame(2)["tick"]) == (None, 8)
    listed = [(a["name"], a["active"], a["first_tick"]) for a in fort.get("agents")["agents"]]
    assert listed == [("Ann", ["Fight/Strike"], None), ("Bob", ["Calm/Stand"], 5)]
    assert {agent["name"] for agent in fort.get("world", tick=8)["agents"]} == {"Ann", "Bob"}


def test_the_timeline_is_blank_where_nobody_watched(fort):
    for watched in ([1], [], [1]):
        fort.watch(*watched)
        fort.frames(10)
    spans = fort.get("timeline", agent=1, first=0, last=99)["lanes"][0]["spans"]
    assert [(span["first"], span["last"]) for span in spans] == [(5, 15), (25, 35)]


def test_a_paused_game_goes_on_looping_and_a_step_plays_one_frame(fort):
    fort.command("pause")
    assert fort.frames(20)["last_tick"] == 5
    fort.command("step")
    assert (fort.frames(20)["last_tick"], round(fort.ann.now * 60)) == (6, 6)
    fort.command("resume")
    assert fort.frames(20)["last_tick"] == 26


def test_a_game_that_never_asks_has_its_brains_held_still_and_its_own_pauses_kept(fort):
    fort.bob.pause()
    fort.command("pause", idle=fort.step)
    before = fort.ann.now
    play(fort.director, 20)
    assert fort.ann.now == before
    fort.command("step", idle=fort.step)
    play(fort.director, 20)
    assert fort.ann.now - before == pytest.approx(1 / 60)
    fort.command("resume", idle=fort.step)
    assert (fort.ann.paused, fort.bob.paused) == (False, True)


def test_brains_with_no_director_share_a_frame_and_vanish_with_their_game_objects(step_game):
    brains = [Brain(GUARD, body(), name) for name in ("Ann", "Bob", "Cy")]
    game = step_game(brains, lambda: [brain.tick(0.1) for brain in brains])
    game.command("pause")
    game.command("step")
    assert (game.frames(5)["last_tick"], [brain.now for brain in brains]) == (1, [0.1] * 3)
    del brains[0]
    gc.collect()
    game.command("step")
    assert game.frames(5)["last_tick"] == 2
    assert [agent["name"] for agent in game.get("agents")["agents"]] == ["Bob", "Cy"]


def test_those_who_spawn_are_listed_and_those_who_leave_are_not(fort):
    fort.director.spawn(GUARD, body(), "Cy")
    fort.director.remove(fort.ann)
    assert [agent["name"] for agent in fort.get("agents")["agents"]] == ["Bob", "Cy"]


@pytest.mark.parametrize("agent", [None, 2])
@pytest.mark.parametrize(
    ("kind", "text"), [("state", "Fight"), ("behavior", "Fight/Strike"), ("expression", "distance < nerve")]
)
def test_a_breakpoint_pauses_on_the_very_tick_and_only_once(fort, kind, text, agent):
    fort.command("add_breakpoint", kind=kind, text=text, agent=agent)
    fort.frames(10)
    fort.bob.agent.distance = 1.0
    session = fort.frames(10)
    assert (session["last_tick"], session["live"]["hit"]["agent"]) == (16, 2)
    assert fort.frame(2)["active"] == ["Fight/Strike"]
    fort.command("resume")
    session = fort.frames(10)
    assert (session["last_tick"], session["live"]["breakpoints"][0]["hits"]) == (26, 1)


def test_a_message_from_the_page_arrives_with_its_data_and_hits_a_breakpoint(fort):
    fort.command("add_breakpoint", kind="message", text="Hit", agent=1)
    fort.command("send", agent=1, name="Hit", data="{damage: 5}")
    assert fort.frames(10)["live"]["hit"]["text"] == "Ann got Hit"
    (message,) = (event for event in fort.frame(1)["events"] if event["kind"] == "message")
    assert (message["data"], fort.ann.active) == ({"damage": 5}, ("Stunned",))


def test_a_removed_breakpoint_pauses_nothing(fort):
    (added,) = fort.command("add_breakpoint", kind="state", text="Fight")["live"]["breakpoints"]
    fort.command("remove_breakpoint", id=added["id"])
    fort.ann.agent.distance = 1.0
    assert fort.frames(10)["last_tick"] == 15


def test_an_expression_that_is_tested_never_fills_an_inputs_cache(step_game):
    asset = "{cunning: 1, name: Owl, inputs: {prey: {type: int, every: {ticks: 99}}}, blackboard: {seen: 0}, "
    owl = Brain(loads(asset + "root: [{wait: 5}, {set: {seen: =prey}}, {wait: 99}]}"), {"prey": 1})
    game = step_game(owl, lambda: owl.tick(1.0))
    game.command("add_breakpoint", kind="expression", text="prey > 9")
    game.frames(3)
    owl.agent["prey"] = 2
    game.frames(5)
    assert owl.blackboard["seen"] == 2


def test_a_blackboard_value_changed_during_a_pause_shows_at_once(fort):
    fort.command("pause")
    fort.watch(1)
    fort.command("set", agent=1, key="nerve", value="7.5")
    fort.command("set", agent=1, key="post", value="north tower")
    assert fort.frame(1)["blackboard"] == fort.ann.blackboard == {"nerve": 7.5, "post": "north tower"}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ({"do": "set", "agent": 1, "key": "nerve", "value": "11"}, "at most 10"),
        ({"do": "set", "agent": 1, "key": "nerve", "value": "lots"}, "must be a number"),
        ({"do": "set", "agent": 1, "key": "nerv", "value": "1"}, 'did you mean "nerve"'),
        ({"do": "set", "agent": 1, "key": "health", "value": "1"}, "is an input"),
        ({"do": "set", "agent": 9, "key": "nerve", "value": "1"}, "no longer in the game"),
        ({"do": "set", "agent": 1, "key": "nerve"}, '"value"'),
        ({"do": "send", "agent": 1, "name": "Hit", "data": "{damage: "}, "the value:1"),
        ({"do": "send", "agent": "Ann", "name": "Hit"}, '"agent"'),
        ({"do": "add_breakpoint", "kind": "state", "text": "Fihgt"}, 'did you mean "Fight"'),
        ({"do": "add_breakpoint", "kind": "expression", "text": "helth < 5"}, 'did you mean "health"'),
        ({"do": "add_breakpoint", "kind": "expression", "text": "kits.__class__"}, "__class__"),
        ({"do": "add_breakpoint", "kind": "expression", "text": "random(0, 1) > 0.5"}, "random"),
        ({"do": "add_breakpoint", "kind": "line", "text": "3"}, "state, behavior"),
        ({"do": "job_for"}, "pause, resume"),
    ],
)
def test_a_mistaken_command_is_refused_with_its_cause_and_changes_nothing(fort, command, cause):
    with pytest.raises(HTTPError) as refusal:
        fort.command(**command)
    assert cause in refusal.value.text
    assert (fort.ann.blackboard["nerve"], fort.frames(1)["live"]["breakpoints"]) == (5, [])


def test_when_the_page_vanishes_the_game_goes_on_and_its_breakpoints_sleep(fort, monkeypatch):
    monkeypatch.setattr("cunning.debugger.live.game.SECONDS_TO_RELOAD_A_PAGE", 0)
    fort.command("add_breakpoint", kind="state", text="Fight", agent=1)
    fort.command("pause")
    fort.socket.close_socket()
    fort.until(lambda: not fort.debugger.paused)
    fort.ann.agent.distance = 1.0
    session = fort.frames(10)
    assert (session["last_tick"], session["live"]["watched"]) == (15, [])


def test_closing_during_a_pause_frees_the_brains_and_the_port(fort):
    fort.watch(1)
    fort.command("pause", idle=fort.step)
    fort.debugger.close()
    before = fort.ann.now
    fort.step()
    assert (fort.debugger.paused, fort.ann.now > before) == (False, True)
    cunning.debugger.serve(port=int(fort.client.origin.rpartition(":")[2])).close()


def test_a_game_can_be_recorded_while_it_is_watched(fort, tmp_path, serve_recording):
    fort.watch(1)
    with Recorder(tmp_path / "run.db").attach(fort.director):
        fort.frames(5)
        fort.watch(2)
        fort.frames(5)
    assert fort.frames(5)["last_tick"] == fort.frame(2)["tick"] == 20
    agents = serve_recording(tmp_path / "run.db").get("agents")["agents"]
    assert [agent["last_tick"] for agent in agents] == [10, 10]


def test_watching_pausing_and_breakpoints_change_nothing_in_the_arena(step_game):
    plain, watched = Session(seed=1), Session(seed=1)
    game = step_game(watched.game.director, watched.step)
    game.frames(100)
    game.command("add_breakpoint", kind="expression", text="sees_player and distance < 5")
    pauses = 0
    for agent in [1, 2, 3, 4] * 5:
        game.socket.send(json.dumps({"watch": [agent]}))
        pauses += game.frames(60)["live"]["paused"]
        game.command("resume")
    for _ in range(watched.steps):
        plain.step()
    assert pauses
    assert watched.report() == plain.report()
    assert [npc.position for npc in watched.game.brains] == [npc.position for npc in plain.game.brains]


def test_serving_something_else_is_a_clear_error():
    with pytest.raises(TypeError, match="directors and brains, not <Archetype Guard>"):
        cunning.debugger.serve(GUARD)


@pytest.mark.parametrize("state", ["Flinch", "Duck"])
def test_a_breakpoint_notices_a_state_that_is_only_passed_through_however_it_is_entered(step_game, state):
    asset = """
    cunning: 1
    root:
      machine:
        states:
          Idle: {transitions: [{to: Flinch/Duck/Low, on: Shot}]}
          Flinch: {states: {Duck: {states: {Low: {}}}}, transitions: [{to: Idle}]}
    """
    brain = Brain(loads(asset), {}, "Ann")
    game = step_game(brain, lambda: brain.tick(0.1))
    game.command("add_breakpoint", kind="state", text=state, agent=1)
    assert game.frames(2)["live"]["hit"] is None
    brain.send("Shot")
    assert game.frames(2)["live"]["hit"]["text"] == f"Ann entered {state}"
    assert brain.active == ("Idle",)


@pytest.mark.parametrize("unwatched", [1, 2, 20])
def test_nothing_is_made_up_about_what_an_agent_did_while_nobody_watched(fort, unwatched):
    fort.watch(1)
    fort.ann.agent.health = 20.0
    fort.frames(15)
    assert fort.frame(1)["active"] == ["Calm/Sit"]
    assert fort.frame(1)["last_transitions"] != []
    fort.watch()
    fort.ann.agent.distance = 1.0
    fort.frames(unwatched)
    fort.watch(1)
    for frames in (0, 3):
        tick = fort.frames(frames)["last_tick"]
        frame, why = fort.frame(1), "\n".join(fort.get("why", agent=1, tick=tick)["lines"])
        assert (frame["active"], frame["last_transitions"]) == (["Fight/Strike"], [])
        assert "initial" not in why
        assert "unknown" in why or "not recorded" in why


def test_a_watched_tree_is_listed_with_the_branch_that_it_ran_on_an_earlier_tick(step_game):
    steps = "{sequence: {name: first, do: [{wait: 0.5}]}}, {sequence: {name: second, do: [{wait: 99}]}}"
    brains = [Brain(loads(f"root: [{steps}]"), {}) for _ in range(2)]
    game = step_game(brains, lambda: [brain.tick(0.1) for brain in brains])
    game.watch(1)
    game.frames(10)
    watched, other = game.get("agents", tick=2)["agents"]
    assert ("first" in watched["active"][0], watched["is_present"], other["is_present"]) == (
        True,
        False,
        True,
    )
