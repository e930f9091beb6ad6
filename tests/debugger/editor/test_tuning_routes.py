"""The server's side of the curve editor, the sweep, the sandbox and what-if."""

import contextlib
import json
import urllib.error
from pathlib import Path

import pytest

import cunning
from cunning import RUNNING, Brain, Director, Recorder
from cunning.arena.cast import SHIPPED
from cunning.cli.shared.recordings import open_recording
from cunning.debugger.editor.answers import Editor
from cunning.debugger.editor.routes import editor_routes
from cunning.debugger.editor.tuning import what_if
from cunning.debugger.server import Server
from cunning.debugger.source import Source
from cunning.editing import AssetFile

SOLDIER = (SHIPPED / "soldier.yaml").read_text(encoding="utf-8")
IMP = (SHIPPED / "imp.yaml").read_text(encoding="utf-8")
FIGHTER = """
cunning: 1
name: Fighter
inputs: {health: {type: float, min: 0, max: 100}}
root:
  utility:
    behaviors:
      Shoot: {weight: 0.25, do: work}
      Heal: {considerations: [{value: health, curve: {linear: {slope: -1, y_shift: 1}}}], do: work}
"""


def work(ctx):
    return RUNNING


@pytest.fixture
def serve(tmp_path, closing, client_of):
    stack = closing(contextlib.ExitStack())

    def start(recording=None):
        asset = AssetFile(tmp_path / "asset.yaml", tmp_path, {}, {})
        source = recording and Source(stack.enter_context(open_recording(recording)), recording.name)
        client = client_of(closing(Server(editor_routes(Editor(lambda: [(asset, None)], source)))).url)
        file = client.editor("session")["files"][0]["id"]
        return lambda route, text="", **body: client.editor(route, file=file, text=text, **body)

    return start


@pytest.fixture
def ask(serve):
    return serve()


def refusal(ask, *arguments, **body):
    with pytest.raises(urllib.error.HTTPError) as raised:
        ask(*arguments, **body)
    assert raised.value.code == 400
    return raised.value.text


def test_a_curve_is_plotted_with_the_slopes_at_its_keys(ask):
    keys = [[0, 0, "cubic"], {"x": 0.5, "y": 0.5, "mode": "cubic", "leave": -2}, [1, 0.8]]
    square, smooth = ask("curves", curves=[{"polynomial": {"exponent": 2}}, {"keys": keys}])
    assert [0.3, 0.09] in square["points"]
    assert smooth["slopes"] == [[0, 0], [0.8, -2], [0, 0]]


@pytest.mark.parametrize(
    ("curve", "problem"),
    [
        ("pain", "only the game"),
        ({"linear": {"slope": "=courage"}}, "depends on an expression"),
        ({"use": "Falloff"}, "in define"),
        ({"keys": [[2, 0]]}, "between 0 and 1"),
        ([1, 2], "curve"),
    ],
)
def test_a_curve_that_cannot_be_plotted_says_why(ask, curve, problem):
    (plot,) = ask("curves", curves=[curve])
    assert plot["points"] is None
    assert problem in plot["problem"]


def test_a_sweep_finds_where_the_winner_changes(ask):
    samples = ask("sweep", FIGHTER, input="health", to=99.7)["samples"]
    assert max(sample["x"] for sample in samples if sample["best"] == 1) == pytest.approx(75, abs=1e-4)
    assert min(sample["x"] for sample in samples if sample["best"] == 0) == pytest.approx(75, abs=1e-4)


def test_a_sweeps_winners_are_what_a_real_soldier_chooses(ask):
    actions = dict.fromkeys(
        ["aim", "shoot", "strike", "reload", "pick_up", "play", "move_to"], lambda ctx, **_: RUNNING
    )
    soldier = cunning.loads(SOLDIER, actions=actions, functions={"distance_to": lambda ctx, thing: 9})
    values = {"health": 50, "ammo": 4, "distance_to(target)": 9}
    swept = ask("sweep", SOLDIER, input="distance", to=25, values=values)
    agent = {control["name"]: control["value"] for control in swept["controls"]}
    agent |= {"player": 1, "medkits": [2], "last_known_position": None}
    chosen = set()
    for sample in swept["samples"][::5]:
        brain = Brain(soldier, {**agent, "distance": sample["x"]}, seed=1, on_error=lambda *_: None)
        brain.start()
        assert brain.active[0] in [swept["behaviors"][index]["name"] for index in sample["drawn"]]
        chosen |= set(brain.active)
    assert chosen == {"Strike", "Shoot", "Heal"}


def test_a_whole_number_is_swept_in_whole_steps_and_the_selection_picks_the_selector(ask):
    assert [sample["x"] for sample in ask("sweep", SOLDIER, input="ammo")["samples"]] == list(range(7))
    warden = (SHIPPED / "warden.yaml").read_text(encoding="utf-8")
    assert ask("sweep", warden, near=["Gone", "Furious/Maul"])["selector"] == "Furious#do"
    assert ask("sweep", IMP) is None


SUPPLIES = """\
inputs: {gold: {type: int, min: 0, max: 10000}, max_gold: float, tier: {values: [1, 2, 5]}, foe: object}
root:
  utility:
    behaviors:
      Save: {do: rest, considerations: [gold, gold], combine: min}
      Fight: {do: rest, weight: 0.12345}
      Flee: {do: rest, weight: 0.01, considerations: [foe.fear * 2, {value: tier, max: 5}]}
"""


@pytest.mark.parametrize(
    ("question", "swept"),
    [
        ({}, "gold"),
        ({"near": ["Flee"]}, "foe.fear"),
        ({"near": ["Flee"], "input": "gold"}, "gold"),
        ({"about": "1 - tier / gold", "input": "gold"}, "tier"),
        ({"about": "max_gold", "input": "tier"}, "tier"),
    ],
)
def test_the_sweep_is_of_what_the_selection_reads(ask, question, swept):
    assert ask("sweep", SUPPLIES, **question)["input"] == swept


def test_a_sweep_tries_only_values_that_its_input_can_have(ask):
    swept = ask("sweep", SUPPLIES, input="gold", values={"gold": 2.4})
    assert all(type(sample["x"]) is int for sample in (*swept["samples"], swept["now"]))
    assert next(sample["x"] for sample in swept["samples"] if sample["best"] == 0) == 1235
    assert [sample["x"] for sample in ask("sweep", SUPPLIES, input="tier")["samples"]] == [1, 2, 5]


def test_value_keys_are_plotted_over_the_range_with_slopes_per_unit(ask):
    (plot,) = ask("curves", curves=[{"value_keys": [[6, 0], [10, 1]]}], min=0, max=24)
    assert [0.25, 0] in plot["points"]
    assert plot["slopes"] == [[0, 0.25], [0.25, 0]]


def test_what_the_game_would_be_asked_gets_a_control_and_its_curves_get_no_score(ask):
    text = FIGHTER.replace("weight: 0.25", "when: threat() > 4 and awake()").replace(
        "{linear: {slope: -1, y_shift: 1}}", "pain"
    )
    swept = ask("sweep", text, input="threat()")
    assert [(control["name"], control["type"], control["max"]) for control in swept["controls"]] == [
        ("health", "float", 100),
        ("threat()", "float", 8),
        ("awake()", "bool", 1),
    ]
    assert [swept["samples"][end]["scores"] for end in (0, -1)] == [[0, None], [1, None]]
    assert "only the game" in swept["behaviors"][1]["problem"]


def test_the_sandbox_plays_an_imp_by_inputs_messages_and_finished_actions(ask):
    def order(**body):
        return ask("sandbox", IMP, id="one", **body)

    state = order(set={"awareness": 0, "idle_style": "feed"})
    assert (state["active"], state["messages"]) == (["Idle/Feed"], ["Alarm", "CriticalHit"])
    state = order(send="CriticalHit", ticks=1)
    assert state["running"] == ["#root", "HitReaction", "HitReaction#do"]
    assert state["actions"] == [{"id": "HitReaction#do", "name": "play", "arguments": {"animation": "hit"}}]
    state = order(set={"awareness": 1, "distance": 1}, finish="HitReaction#do", ticks=2)
    assert state["active"] == ["Combat/Melee/Approach"]
    assert order(actions_last=0.1, ticks=8)["active"] == ["Combat/Melee/Swipe"]
    assert not [event for event in order()["events"] if event["kind"] == "error"]
    state = order(restart=True)
    assert (state["now"], state["active"]) == (0, ["Search"])


def test_the_sandbox_outlives_edits_and_faults_and_each_page_has_its_own(ask):
    ask("sandbox", FIGHTER, id="one", set={"health": 40}, ticks=30)
    faulty = ask("sandbox", FIGHTER.replace("0.25", "[oops"), id="one", ticks=30)
    assert (faulty["active"], faulty["is_outdated"]) == (["Heal"], True)
    edited = ask("sandbox", FIGHTER.replace("0.25", "0.75"), id="one", ticks=1)
    assert (edited["active"], edited["is_outdated"], edited["tick"]) == (["Shoot"], False, 61)
    assert edited["controls"][0]["value"] == 40
    assert ask("sandbox", FIGHTER, id="two")["tick"] == 0


def test_the_sandbox_has_a_control_for_each_entry_of_the_group(ask):
    text = "root: {utility: {behaviors: {Eat: {when: group.food > 2, do: {set: {group.food: 1}}}}}}"
    state = ask("sandbox", text, id="one", set={"group.food": 0}, ticks=1)
    assert (state["active"], state["controls"][0]["name"]) == ([], "group.food")
    state = ask("sandbox", text, id="two", ticks=1)
    assert [event["kind"] for event in state["events"]] == ["enter"]
    assert state["controls"][0]["value"] == 1


def test_the_sandbox_makes_up_objects_and_results_for_what_the_brain_asks(ask):
    text = FIGHTER.replace("{health:", "{foe: object, health:").replace(
        "weight: 0.25", "when: foe.gun.ammo > 2 and threat(foe) < 8"
    )
    state = ask("sandbox", text, id="one", set={"threat": 1}, ticks=1)
    assert state["active"] == ["Shoot"]
    assert {control["name"]: control["value"] for control in state["controls"]}["foe"] == {
        "name": "foe",
        "gun": {"name": "gun", "ammo": 4},
    }


@pytest.mark.parametrize(
    ("route", "body", "words"),
    [
        ("sandbox", {"set": {"health": 400}}, "at most 100"),
        ("sandbox", {"set": {"helth": 4}}, 'did you mean "health"'),
        ("sandbox", {"finish": "dance"}, "not running"),
        ("sandbox", {"ticks": 10**9}, "up to 600"),
        ("sandbox", {"ticks": "many"}, "whole number"),
        ("sweep", {"input": "health", "from": 5, "to": 1}, "goes upward"),
        ("sweep", {"input": "health", "from": "x"}, "must be a number"),
        ("sweep", {"values": []}, "mapping"),
        ("curves", {"curves": ["linear"] * 99}, "At most"),
    ],
)
def test_bad_input_is_refused_with_a_sentence(ask, route, body, words):
    assert words in refusal(ask, route, FIGHTER, **body)


@pytest.fixture
def fight(tmp_path):
    brain = Brain(cunning.loads(FIGHTER, actions=[work]), {"health": 100}, name="npc")
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(brain)
        for health in range(100, 0, -1):
            brain.agent["health"] = health
            brain.tick(0.1)
    return tmp_path / "run.db"


def test_what_if_follows_each_edit_and_needs_a_recording(serve, fight):
    assert serve()("what_if", FIGHTER) is None
    ask = serve(fight)
    assert ask("what_if", FIGHTER)["groups"] == []
    (group,) = ask("what_if", FIGHTER.replace("0.25", "0.195"))["groups"]
    assert (group["text"], group["spans"]) == ("Shoot to Heal", [[1, 21, 26]])
    assert "root" in refusal(ask, "what_if", "cunning: 1")


def test_what_if_tells_of_a_traces_disagreement(serve, fight, tmp_path):
    assert serve(fight)("what_if", FIGHTER)["disagreement"] is None
    fixtures = Path(__file__).parents[2] / "fixtures"
    trace = (fixtures / "compiled_1.trace").read_text("utf-8").replace("h 0 2 2", "h 0 2 5", 1)
    (file := tmp_path / "run.trace").write_text(trace, "utf-8")
    judged = serve(file)("what_if", (fixtures / "compiled_1_asset.yaml").read_text("utf-8"))
    assert judged["disagreement"].startswith("On tick 8, for npc0, the compiled code disagrees")


def test_of_a_long_recording_what_if_judges_the_end_and_says_so(serve, fight, monkeypatch):
    monkeypatch.setattr(what_if, "MOST_FRAMES", 30)
    judged = serve(fight)("what_if", FIGHTER)
    assert (judged["is_partial"], judged["first_tick"], judged["decisions"]) == (True, 70, 31)


def test_in_a_running_game_what_if_judges_the_watched_agents_as_of_each_reading(tmp_path, run_game):
    (tmp_path / "fighter.yaml").write_text(FIGHTER, encoding="utf-8")
    director = Director(seed=1)
    director.spawn(cunning.load(tmp_path / "fighter.yaml", actions=[work]), {"health": 80}, name="npc")
    game = run_game(director, lambda: director.tick(0.1))
    file = game.editor("session")["files"][0]["id"]

    def judged(reading):
        return game.editor("what_if", file=file, text=FIGHTER.replace("0.25", "0.1"), reading=reading)

    assert judged("early")["summary"] == "No decision was recorded."
    with game.connect() as socket:
        socket.send(json.dumps({"watch": [game.get("agents")["agents"][0]["id"]]}))
        first = next(answer for answer in map(judged, map(str, range(100_000))) if answer["decisions"])
    assert (first["is_live"], first["different"]) == (True, first["decisions"])
    assert judged("again")["decisions"] == judged("again")["decisions"]
