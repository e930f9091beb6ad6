"""Members of a crowd in the live debugger. The test's own thread is the game's."""

import gc
import subprocess
import sys
import weakref
from urllib.error import HTTPError

import numpy as np
import pytest
from playwright.sync_api import expect

from cunning import Brain, loads
from cunning.crowd import Crowd, bulk_actions
from cunning.debugger import serve
from cunning.debugger.live.crowds.registry import IDS_FOR_A_CROWD as FIRST
from cunning.debugger.live.crowds.shadow import OUT_OF_SYNC, Shadow
from cunning.debugger.live.game import Game
from support.random_crowds import SideBySide, archetype_of, random_asset

WOLF = loads(
    """
name: Wolf
inputs: {distance: {type: float, min: 0, max: 50}, prey: object}
blackboard:
  sight: 12.0
  bites: {type: int, default: 0}
  mood: {default: calm, values: [calm, angry]}
  den: null
root:
  machine:
    any: [{to: Stunned, on: Hit}]
    states:
      Idle:
        transitions: [{to: Hunt, when: distance < sight}]
      Hunt:
        do:
          utility:
            behaviors:
              Chase:
                considerations: [{name: far, value: distance}]
                do:
                  - chase: {to: =prey.position}
                  - condition: distance < 1
                  - set: {bites: =bites + 1}
                  - wait: 1
              Howl: {weight: 0.01, do: howl}
      Stunned:
        transitions: [{to: Idle, after: 1}]
""",
    actions=bulk_actions("chase", "howl"),
)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("compiled")


@pytest.fixture
def pack(cache):
    crowd = Crowd(WOLF, 50_000, seed=0, cache=cache)
    crowd.inputs["distance"] = 40
    return crowd


@pytest.fixture
def game(step_game, pack):
    game = step_game(pack, lambda: pack.tick(0.25))
    game.frames(2)
    return game


def names(answer):
    return [agent["name"] for agent in answer["agents"]]


def history(game, agent):
    last = game.session()["last_tick"]
    return str([game.get("frame", agent=agent, tick=tick) for tick in range(last + 1)])


def test_members_are_found_by_index_and_by_state_and_never_listed_whole(game, pack):
    pack.inputs["distance"][[7, 41_000]] = 5
    pack.remove(1)
    game.frames(1)
    everyone = game.get("agents")
    assert (everyone["total"], len(everyone["agents"])) == (49_999, 200)
    assert names(game.get("agents", limit=2)) == ["Wolf 0", "Wolf 2"]
    assert names(game.get("agents", offset=49_998, limit=5)) == ["Wolf 49999"]
    assert names(game.get("agents", search="chase")) == ["Wolf 7", "Wolf 41000"]
    (found,) = game.get("agents", search="wolf 41000")["agents"]
    assert (found["id"], found["active"]) == (FIRST + 41_000, ["Hunt/Chase"])
    for nobody in ("1", "50000", "7 idle", "9" * 30, "²"):
        assert game.get("agents", search=nobody)["matching"] == 0


def test_brains_and_two_crowds_share_one_list(game, cache):
    other, brain = Crowd(WOLF, 2, cache=cache), Brain(WOLF, {"distance": 40, "prey": None}, "Alpha")
    game.debugger.attach(other, brain)
    assert names(game.get("agents", limit=2)) == ["Alpha", "Wolf 0"]
    assert [each["id"] for each in game.get("agents", offset=50_000, limit=2)["agents"]] == [
        FIRST + 49_999,
        2 * FIRST,
    ]


def test_a_watched_member_explains_its_guards_scores_and_finishes(game, pack):
    wolf = FIRST + 41_000
    game.watch(wolf)
    game.frames(1)
    last = game.session()["last_tick"]
    assert "distance < sight" in str(game.get("why_not", agent=wolf, tick=last, name="Hunt"))
    pack.inputs["distance"][41_000] = 10
    assert "Chase" in str(game.get("why", agent=wolf, tick=game.frames(1)["last_tick"]))
    assert game.frame(wolf)["active"] == ["Hunt/Chase"]

    # What the game writes between the tick and a finish counts for what follows the action.
    pack.tick(0.25)
    pack.inputs["distance"][41_000], pack.blackboard["bites"][41_000] = 0.9, 4
    pack.finish("chase", 3)
    pack.finish("chase", 41_000)
    assert game.frame(wolf)["blackboard"]["bites"] == pack.blackboard["bites"][41_000] == 5
    assert OUT_OF_SYNC not in history(game, wolf)
    assert "error" not in history(game, wolf)


def test_the_page_steers_the_member_itself(game, pack):
    game.watch(FIRST + 9)
    game.command("set", agent=FIRST + 9, key="mood", value="angry")
    assert np.flatnonzero(pack.blackboard["mood"]).tolist() == [9]
    assert game.frame(FIRST + 9)["blackboard"]["mood"] == "angry"
    game.command("add_breakpoint", kind="state", text="Stunned", agent=FIRST + 9)
    game.command("send", agent=FIRST + 9, name="Hit")
    assert game.frames(9)["live"]["hit"]["text"] == "Wolf 9 entered Stunned"
    assert (pack.active(9), pack.active(8), pack.now) == (("Stunned",), ("Idle",), 0.75)
    for refused, command in (
        ("carry no data", {"do": "send", "name": "Hit", "data": "3"}),
        ('does not keep "den"', {"do": "set", "key": "den", "value": "3"}),
        ("bites", {"do": "set", "key": "bites", "value": "9" * 30}),
    ):
        with pytest.raises(HTTPError) as refusal:
            game.command(agent=FIRST + 9, **command)
        assert refused in refusal.value.text


@pytest.mark.parametrize(
    "command", [{"do": "send", "name": "Hit"}, {"do": "set", "key": "share", "value": "0.25"}], ids=str
)
def test_a_crowds_errors_are_logged_from_the_pages_first_change_until_closing(command, step_game, caplog):
    text = """
    name: Miner
    blackboard: {share: 1.0, gold: {type: int, default: 0}}
    root: {reactive_selector: [[{set: {gold: =share}}, {wait_for: Hit}]]}
    """
    crowd = Crowd(loads(text), 9, cache=False)
    crowd.blackboard["share"][7] = 0.5
    game = step_game(crowd, lambda: crowd.tick(0.25))
    with pytest.raises(TypeError, match="whole number"):
        crowd.tick(0.25)
    game.watch(FIRST + 7)
    game.command(agent=FIRST + 7, **command)
    (error,) = game.frames(3)["live"]["errors"]
    assert (error["agent"], error["count"]) == (FIRST + 7, 3)
    assert error["text"].startswith("Miner 7 raised TypeError at #root.0.0: ")
    assert caplog.text.count("the game goes on") == 1
    game.debugger.close()
    with pytest.raises(TypeError, match="whole number"):
        crowd.tick(0.25)


def test_a_crowd_that_is_ticked_while_paused_stands_still(game, pack):
    pack.inputs["distance"] = 5
    game.frames(1)
    game.command("pause")
    pack.send("Hit")
    pack.tick(0.25)
    assert (pack.now, pack.active(0), pack.started("chase").any()) == (0.75, ("Hunt/Chase",), False)
    game.command("step")
    game.frames(5)
    assert (pack.now, pack.active(0)) == (1.0, ("Stunned",))


def test_watching_stays_with_an_index_as_members_come_and_go(game, pack):
    game.watch(FIRST + 3)
    pack.remove(3)
    game.frames(1)
    assert game.frame(FIRST + 3)["active"] == []
    pack.add(40_000, blackboard={"sight": 45})
    pack.inputs["distance"] = 40
    game.frames(1)
    assert game.frame(FIRST + 3)["active"] == ["Hunt/Chase"]
    assert "a new member took this place" in history(game, FIRST + 3)


def test_a_finish_between_frames_is_shown_and_said_to_be_untraced(game, pack):
    pack.inputs["distance"] = 0.9
    game.watch(FIRST)
    game.frames(1)
    pack.finish("chase")
    assert game.frame(FIRST)["blackboard"]["bites"] == 1
    assert "between frames" in history(game, FIRST)


def test_a_tick_that_cannot_be_repeated_says_so_and_shows_the_member(game, pack, monkeypatch):
    game.watch(FIRST)
    pack.send("Hit")
    monkeypatch.setattr(Shadow, "send", lambda *_: None)
    game.frames(1)
    assert game.frame(FIRST)["active"] == ["Stunned"]
    assert OUT_OF_SYNC in history(game, FIRST)


def test_a_debugger_neither_keeps_a_crowd_alive_nor_outlives_its_closing(pack, cache):
    with serve(pack) as debugger:
        passing = Crowd(WOLF, 1, cache=cache)
        debugger.attach(passing)
        passing = weakref.ref(passing)
        gc.collect()
        assert passing() is None
    assert pack._observers == ()


def test_serving_brains_needs_no_numpy():
    script = "import sys; sys.modules['numpy'] = None; import cunning.debugger as d; d.serve().close()"
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize("seed", range(6))
def test_members_picked_up_at_any_tick_are_traced_exactly_and_decide_as_unwatched_brains(
    seed, closing, monkeypatch
):
    monkeypatch.setattr("support.random_crowds.Crowd", lambda *a, **k: Crowd(*a, **k, cache=False))
    pair, game, steps = SideBySide(archetype_of(random_asset(seed)), seed, size=8), closing(Game(60)), []
    game.attach(pair.crowd)
    game.recorder._listeners.append(lambda _, step: steps.append(step))
    for tick in range(60):
        watched = [member for member in pair.brains if (tick + member) % 8]
        game.pages = {"page": frozenset(FIRST + member for member in watched)}
        game.ask_if_paused()
        pair.prepare()
        pair.tick(pair.dice.choice((0.1, 0.1, 1 / 60, 0.0, 0.7)))
        pair.compare(tick)
    events = [event for step in steps for event in step["events"]]
    assert len(steps) > 400
    assert [event for event in events if event["kind"] in ("log", "control")] == []


def test_a_member_is_picked_by_its_index_in_a_browser(pack, live_page):
    pack.inputs["distance"][31_337] = 20
    page, game = live_page(pack, lambda: pack.tick(1 / 60))
    expect(page.get_by_text("50,000", exact=True)).to_be_visible()
    page.get_by_label("Search agents").fill("31337")
    page.get_by_role("button", name="Wolf 31337").click()
    expect(page.get_by_role("list", name="Inputs")).to_contain_text("distance 20")
    with game.between_frames:
        pack.inputs["distance"][31_337] = 10
    expect(page.get_by_text("(distance = 10, sight = 12)")).to_be_visible()

    page.wait_for_url(f"{game.url}#agent={FIRST + 31_337}")
    page.get_by_label("Search agents").fill("")
    page.goto(f"{game.url}#agent={FIRST + 40_000}")
    expect(page.get_by_role("heading", name="Wolf 40000", exact=True)).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Wolf 40000", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Wolf 40000")).to_be_in_viewport()


def test_watching_a_member_for_which_a_breakpoint_holds_already_pauses_nothing(game, pack):
    pack.inputs["distance"] = 5
    game.watch(FIRST)
    game.command("add_breakpoint", kind="expression", text="distance < 9")
    game.frames(2)
    game.watch(FIRST, FIRST + 1)
    assert game.frames(2)["live"]["hit"] is None


def test_a_member_that_is_watched_again_has_no_arrow_from_before(game, pack):
    game.watch(FIRST)
    pack.inputs["distance"] = 5
    game.frames(2)
    assert game.frame(FIRST)["last_transitions"] != []
    game.watch()
    pack.send("Hit")
    game.frames(2)
    game.watch(FIRST)
    assert (game.frame(FIRST)["active"], game.frame(FIRST)["last_transitions"]) == (["Stunned"], [])
    assert "initial" not in str(game.get("why", agent=FIRST, tick=game.session()["last_tick"]))
