"""What the server tells the page about a recording."""

import math
from urllib.error import HTTPError

import pytest

from cunning import Brain, Recorder, loads
from support.watchman import garrison, play


@pytest.fixture
def night(tmp_path, serve_recording):
    """Ann is hit on ticks 26 and 31, and fights from tick 301 to 600. Bob leaves after tick 100."""
    director, (ann, bob) = garrison("Ann", "Bob")
    with Recorder(tmp_path / "night.db").attach(director):
        play(director, 25)
        ann.send("Hit")
        play(director, 5)
        ann.send("Hit")
        play(director, 70)
        director.remove(bob)
        play(director, 200)
        ann.agent.distance = 2.0
        play(director, 300)
    return serve_recording(tmp_path / "night.db")


@pytest.fixture
def recorded(tmp_path, serve_recording):
    def record(root, ticks, **options):
        brain = Brain(loads(f"cunning: 1\nname: Npc\nroot: {root}", **options))
        with Recorder(tmp_path / "npc.db").attach(brain):
            play(brain, ticks)
        return serve_recording(tmp_path / "npc.db")

    return record


def parts(part):
    return {part["id"]: part} | {
        id: inner for child in part["children"] for id, inner in parts(child).items()
    }


def parts_of(client):
    return parts(client.get("definition", id=1)["root"])


def test_the_agents_are_listed_with_their_paths_at_a_tick_and_can_be_searched(night):
    def found(**query):
        return [(agent["name"], agent["active"]) for agent in night.get("agents", **query)["agents"]]

    assert found(tick=40) == [("Ann", ["Stunned"]), ("Bob", ["Calm/Stand"])]
    assert found() == [("Ann", ["Fight/Strike"]), ("Bob", [])]
    assert (
        found(tick=40, search="GUARD calm") == found(tick=40, offset=1, limit=1) == [("Bob", ["Calm/Stand"])]
    )


def test_a_definition_nests_and_its_transitions_name_their_targets(night):
    guard = parts_of(night)
    assert [(child["kind"], child["label"]) for child in guard["Fight/Strike#do"]["children"]] == [
        ("condition", "condition(health > 0)"),
        ("action", "look"),
    ]
    assert [(t["targets"], t["label"]) for t in guard["#root"]["any"]] == [(["Dead"], "when health <= 0")]
    assert [t["targets"] for t in guard["Calm"]["initial"]] == [["Calm/Stand"]]
    assert [t["returns"] for t in guard["Stunned"]["transitions"]] == [True, False]
    assert (guard["Calm"]["details"], guard["Dead"]["final"]) == (["every: 10 ticks"], True)


def test_what_the_guard_scored_lies_on_the_curve_that_is_drawn(night):
    guard, latest = parts_of(night), night.get("frame", agent=1, tick=301)["scoring_passes"]["Fight#do"]
    readings = [
        (dict(consideration["points"])[round(reading["normalized"], 2)], reading["score"])
        for candidate in latest["candidates"]
        for consideration, reading in zip(
            guard[candidate["behavior"]]["considerations"], candidate["considerations"], strict=True
        )
        if reading
    ]
    assert [drawn for drawn, _ in readings] == [scored for _, scored in readings] == [0.8, 1, 0.25, 0]


def test_a_curve_that_needs_the_game_has_no_points(recorded):
    curves = "[{value: '1', curve: mood}, {value: '1', curve: {linear: {slope: =now}}}]"
    root = "{utility: {behaviors: {Sulk: {considerations: " + curves + ", do: {wait: 1}}}}}"
    sulk = parts_of(recorded(root, 1, functions={"mood": lambda ctx, x: x}))["Sulk"]
    assert [each["points"] for each in sulk["considerations"]] == [None, None]


def test_a_slow_layers_guard_keeps_its_value_until_it_is_polled_again(night):
    (sit,) = parts_of(night)["Calm/Stand"]["transitions"]
    guard = night.get("frame", agent=1, tick=17)["guards"][sit["id"]]
    assert (guard["tick"], guard["value"], guard["reads"]) == (10, False, {"health": 100})
    assert sit["id"] not in night.get("frame", agent=1, tick=40)["guards"]


def test_a_transition_that_a_lock_held_back_names_the_lock(night):
    _, on_hit = parts_of(night)["Stunned"]["transitions"]
    assert night.get("frame", agent=1, tick=31)["guards"][on_hit["id"]]["held_by"] == "Stunned"


def test_the_last_transition_is_known_long_after(night):
    (fired,) = night.get("frame", agent=1, tick=300)["last_transitions"]
    assert (fired["transition"].partition("|")[0], fired["tick"] < 60) == ("Stunned", True)


def test_the_latest_scoring_pass_is_ranked_with_its_vetoes_however_long_ago_it_was(night):
    latest = night.get("frame", agent=1, tick=599)["scoring_passes"]["Fight#do"]
    assert latest["tick"] == 400
    assert [
        (c["behavior"], c["target"], c["total"], c["veto"], c["chosen"]) for c in latest["candidates"]
    ] == [
        ("Fight/Strike", None, 0.8, None, True),
        ("Fight/Heal", 5, 0.25, None, False),
        ("Fight/Heal", 0, 0, "stocked", False),
        ("Fight/Flee", None, 0, "when", False),
    ]


def test_a_frame_tells_how_each_node_stands_and_which_values_changed(night):
    frame = night.get("frame", agent=1, tick=301)
    statuses = {id: each["status"] for id, each in frame["statuses"].items() if "#do" in id}
    assert statuses["Calm/Stand#do"] == "interrupted"
    assert (statuses["Fight/Strike#do.0"], statuses["Fight/Strike#do.1"]) == ("succeeded", "running")
    assert frame["changed"] == ["distance"]


def test_the_timeline_has_a_lane_for_each_layer_and_marks_for_messages(night):
    timeline = night.get("timeline", agent=1, first=20, last=10**9)
    outer, calm, fight = timeline["lanes"]
    assert [span["name"] for span in outer["spans"]] == ["Calm", "Stunned", "Calm", "Fight"]
    assert (calm["path"], calm["spans"][0]["first"], calm["spans"][0]["last"]) == ("Calm", 20, 25)
    assert fight["spans"] == [{"name": "Strike", "path": "Fight/Strike", "first": 301, "last": 600}]
    assert [(mark["tick"], mark["event"]["name"]) for mark in timeline["marks"]] == [(26, "Hit"), (31, "Hit")]


def test_the_regions_of_a_parallel_machine_get_a_lane_each(recorded):
    robot = recorded("{machine: {parallel: true, states: {Legs: {states: {Walk: {}}}, Lamp: {}}}}", 3)
    lanes = robot.get("timeline", agent=1, first=0, last=3)["lanes"]
    assert {lane["path"]: [span["name"] for span in lane["spans"]] for lane in lanes} == {
        "Lamp": ["Lamp"],
        "Legs": ["Walk"],
    }


def test_scores_over_time_have_each_behaviors_best_total(night):
    assert night.get("scores", agent=1, node="Fight#do", first=0, last=599) == {
        "ticks": [301, 400],
        "totals": {"Fight/Strike": [0.8, 0.8], "Fight/Heal": [0.25, 0.25], "Fight/Flee": [0, 0]},
        "chosen": ["Fight/Strike", "Fight/Strike"],
    }


def test_scores_over_time_break_off_while_the_selector_does_not_run(recorded):
    work = "do: {utility: {every: never, behaviors: {Dig: {do: {wait: 99}}}}}"
    states = f"Work: {{{work}, transitions: [{{to: Rest, after: 1}}]}}"
    states += ", Rest: {transitions: [{to: Work, after: 5}]}"
    npc = recorded(f"{{machine: {{states: {{{states}}}}}}}", 400)
    assert npc.get("scores", agent=1, node="Work#do", first=0, last=400) == {
        "ticks": [1, 60, 360],
        "totals": {"Work/Dig": [1, None, 1]},
        "chosen": ["Work/Dig", None, "Work/Dig"],
    }


def test_the_world_has_those_who_are_there_and_what_they_drew(night):
    world = night.get("world", tick=10, agent=2)
    assert [(agent["name"], agent["position"]) for agent in world["agents"]] == [
        ("Ann", [0, 1]),
        ("Bob", [1, 1]),
    ]
    assert [(s["points"], s["radius"], s["color"]) for s in world["shapes"]] == [
        ([[1, 1]], 2, "rgb(255 0 0)")
    ]
    assert [agent["name"] for agent in night.get("world", tick=200)["agents"]] == ["Ann"]


def test_odd_shapes_are_left_out_and_a_color_cannot_fetch_anything(recorded):
    def doodle(ctx):
        ctx.draw("line", (0, 0), None)
        ctx.draw("point", (math.nan, 0))
        ctx.draw("path", [(0, 0), (1, 1), (2, 0)], color="url(/picture)")
        ctx.draw("text", (0, 0), 7, color="gold")

    shapes = recorded("doodle", 1, actions={"doodle": doodle}).get("world", tick=1)["shapes"]
    assert [(len(s["points"]), s["text"], s["color"]) for s in shapes] == [(3, None, None), (1, "7", "gold")]


def test_the_page_can_ask_why_and_why_not(night):
    assert "Strike" in " ".join(night.get("why", agent=1, tick=301)["lines"])
    assert "health < 10" in " ".join(night.get("why_not", agent=1, tick=301, name="Flee")["lines"])


@pytest.mark.parametrize(
    ("question", "query", "cause"),
    [
        ("frame", {"agent": 1}, '"tick"'),
        ("frame", {"agent": 1, "tick": "soon"}, '"soon"'),
        ("frame", {"agent": 1, "tick": "inf"}, '"inf"'),
        ("definition", {"id": 9}, "no definition 9"),
        ("why", {"agent": 9, "tick": 1}, "no agent"),
        ("why_not", {"agent": 1, "tick": 1, "name": "Fleee"}, "Flee"),
    ],
)
def test_a_question_that_cannot_be_answered_gets_a_sentence(night, question, query, cause):
    with pytest.raises(HTTPError) as refusal:
        night.get(question, **query)
    assert refusal.value.code == 400
    assert cause in refusal.value.text


def test_every_enemy_of_the_arena_has_an_answer_to_every_question(arena_recording, serve_recording):
    arena = serve_recording(arena_recording)
    for agent in arena.get("agents")["agents"]:
        tick = (agent["first_tick"] + agent["last_tick"]) // 2
        frame = arena.get("frame", agent=agent["id"], tick=tick)
        known = parts(arena.get("definition", id=frame["definition"])["root"])
        transitions = {t["id"] for part in known.values() for t in part["transitions"] + part["any"]}
        assert {
            *frame["guards"],
            *(fired["transition"] for fired in frame["last_transitions"]),
        } <= transitions
        assert {id for id in frame["running"] if known[id]["kind"] == "utility"} <= frame[
            "scoring_passes"
        ].keys()
        assert arena.get("world", tick=tick)["shapes"]
