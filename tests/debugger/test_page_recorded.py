"""The page on a recording, in a real browser."""

import contextlib
import re
import sqlite3
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from cunning import RUNNING, Brain, Director, Recorder, load, loads
from support.debugger_page import expect_agent, expect_tick, loaded, panel

MARKUP = "<img src=x onerror=alert(1)>"
SENTRY = """
cunning: 1
name: Sentry
inputs: {distance: {type: float, min: 0, max: 20}}
root:
  machine:
    states:
      Patrol: {transitions: [{to: Chase, when: distance < 5}]}
      Chase: {do: shout, transitions: [{to: Patrol, when: distance >= 5}]}
"""


def shout(ctx):
    ctx.log(f"Halt! {MARKUP}", level="warning")
    while True:
        ctx.draw("circle", ctx.agent.position, 2, color="red")
        yield RUNNING


def record(path, names, ticks, distance_of):
    """Sentries stand in a row, 10 apart. `distance_of(name, tick)` is how near the thief is."""
    sentry, director = loads(SENTRY, actions={"shout": shout}), Director(seed=0)
    with Recorder(path) as recorder:
        recorder.attach(director)
        for index, name in enumerate(names):
            director.spawn(sentry, SimpleNamespace(position=(10.0 * index, 0.0), distance=9.0), name)
        for tick in range(1, ticks + 1):
            for brain in director.brains:
                brain.agent.distance = distance_of(brain.name, tick)
            director.tick(1 / 60)
    return path


@pytest.fixture
def night_watch(tmp_path):
    """Ada gives chase on tick 40, Bo never does, and the third dithers from tick 60."""

    def distance_of(name, tick):
        is_near = {"Ada": tick >= 40, "Bo": False, MARKUP: tick >= 60 and tick % 4 < 2}[name]
        return 3.0 if is_near else 9.0

    return record(tmp_path / "watch.db", ["Ada", "Bo", MARKUP], 100, distance_of)


def test_every_panel_follows_the_playhead_to_the_tick_when_a_sentry_gives_chase(night_watch, recorded_page):
    page = recorded_page(night_watch)
    expect(panel(page, "Timeline")).to_contain_text("Patrol")
    distance = panel(page, "Values").get_by_role("listitem")

    page.keyboard.press("Shift+ArrowRight")
    expect_tick(page, 11)
    page.keyboard.press(".")
    expect_tick(page, 40)
    expect(page.get_by_role("button", name="Ada Chase")).to_be_visible()
    expect(distance).to_have_text("distance 3")
    expect(distance).to_have_attribute("data-changed", "true")
    expect(panel(page, "Why")).to_contain_text("distance < 5")
    expect(page.get_by_role("img", name="3 agents and 1 shape")).to_be_visible()
    page.get_by_role("tab", name="Events").click()
    expect(page.get_by_role("list", name="Events")).to_contain_text("Patrol → Chase")
    expect(page.get_by_role("list", name="Events")).to_contain_text(f"Halt! {MARKUP}")

    page.keyboard.press("ArrowLeft")
    expect(distance).to_have_text("distance 9")
    expect(distance).to_have_attribute("data-changed", "false")
    page.get_by_role("tab", name="Why").click()
    panel(page, "Why not").get_by_role("combobox").select_option("Chase")
    expect(panel(page, "Why not")).to_contain_text("distance < 5")

    page.wait_for_url(re.compile("tick=39$"))
    page.reload()
    expect_tick(page, 39)


def test_the_mouse_scrubs_and_zooms_the_timeline_and_play_runs_to_the_end(night_watch, recorded_page):
    page = recorded_page(night_watch)
    expect(panel(page, "Timeline")).to_contain_text("Patrol")
    track = page.get_by_role("slider", name="Playhead").bounding_box()

    def point_at(share):
        page.mouse.move(track["x"] + track["width"] * share, track["y"] + 10)

    point_at(0.1)
    page.mouse.down()
    point_at(0.745)
    page.mouse.up()
    expect_tick(page, 75)

    page.mouse.wheel(0, -2000)
    expect(panel(page, "Timeline").get_by_text("70", exact=True)).to_be_visible()
    expect(panel(page, "Timeline").get_by_text("72", exact=True)).to_be_visible()
    expect(panel(page, "Timeline").get_by_text("20", exact=True)).to_have_count(0)

    page.keyboard.press("Space")
    expect_tick(page, 100)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()


def test_a_click_in_the_world_or_on_a_finding_selects_that_sentry(night_watch, recorded_page):
    page = recorded_page(night_watch)
    page.get_by_role("img", name="3 agents").click()
    expect_agent(page, "Bo")

    page.get_by_role("tab", name="Findings").click()
    finding = page.get_by_role("list", name="Findings").get_by_role("button").filter(has_text="flip")
    finding.click()
    expect_agent(page, MARKUP)
    expect_tick(page, 60)
    expect(page.locator("img")).to_have_count(0)


def test_one_of_two_thousand_sentries_is_found_by_scrolling_or_by_its_state(tmp_path, recorded_page):
    names = [f"Sentry {number}" for number in range(1, 2001)]
    page = recorded_page(record(tmp_path / "army.db", names, 3, lambda name, _: 3 if "1234" in name else 9))
    rows = panel(page, "Agents").get_by_role("button")
    rows.first.hover()
    page.mouse.wheel(0, 100_000)
    expect(rows.last).to_have_text("Sentry 2000 Patrol")
    assert rows.count() < 40

    page.keyboard.press("End")
    page.keyboard.press("/")
    page.keyboard.type("chase")
    expect(rows).to_have_text(["Sentry 1234 Chase"])
    page.keyboard.press("ArrowDown")
    expect_agent(page, "Sentry 1234")


def test_the_page_says_why_it_has_nothing_to_show(tmp_path, serve_recording, open_page):
    server = serve_recording(record(tmp_path / "empty.db", [], 1, None))
    page = open_page(server.url)
    expect(page.get_by_text("No agents yet")).to_be_visible()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Previous or next change")

    page.goto(server.origin)
    expect(page.get_by_text("This address has no token")).to_be_visible()
    page.goto(f"{server.origin}/?token=stale")
    expect(page.get_by_text("The token is missing or wrong")).to_be_visible()


def test_a_sentry_with_a_gap_in_its_record_shows_it_and_its_shout_is_found(night_watch, recorded_page):
    with contextlib.closing(sqlite3.connect(night_watch)) as file, file:
        file.execute("INSERT INTO gaps VALUES (20, 29)")
    page = recorded_page(night_watch)
    expect(page.get_by_title("dropped ticks 20 to 29")).to_be_visible()
    expect(panel(page, "Timeline")).to_contain_text("Patrol")
    page.get_by_role("tab", name="History").click()
    page.get_by_label("Search the history").fill("warning halt")
    expect(panel(page, "Brain")).to_contain_text("1 line")
    page.get_by_role("button", name=f"Halt! {MARKUP}").click()
    expect_tick(page, 40)


def test_the_events_show_exits_and_entries_and_each_transition_with_its_own_label(tmp_path, recorded_page):
    asset = """
    cunning: 1
    root:
      machine:
        states:
          Patrol: {transitions: [{to: Rest, after: 1}]}
          Chase: {transitions: [{to: Rest, after: 7}]}
          Rest: {}
    """
    brain = Brain(loads(asset), {})
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(brain)
        brain.tick(0.5)
        brain.tick(0.5)
    page = recorded_page(tmp_path / "run.db")
    expect(panel(page, "Timeline")).to_contain_text("Patrol")
    page.keyboard.press("End")
    page.get_by_role("tab", name="Events").click()
    expect(page.get_by_role("list", name="Events").get_by_role("listitem")).to_have_text(
        [re.compile("transition Patrol → Rest after 1"), "exit Patrol", "enter Rest"]
    )


def test_why_not_for_a_whole_run_and_its_one_finding_lead_to_the_ticks_that_show_it(tmp_path, recorded_page):
    asset = """
    name: Imp
    root:
      machine:
        states:
          Reposition:
            do: {wait: 0.3}
            transitions: [{to: Reposition, done: true}, {to: Fireball, done: true}]
          Fireball: {}
    """
    (tmp_path / "imp.yaml").write_text(asset)
    director, imp = Director(), load(tmp_path / "imp.yaml")
    with Recorder(tmp_path / "run.db").attach(director):
        director.spawn(imp, {}, "Ash")
        director.spawn(imp, {}, "Cinder")
        for _ in range(20):
            director.tick(0.1)
    page = recorded_page(tmp_path / "run.db")
    page.get_by_role("button", name="Cinder").click()
    expect_agent(page, "Cinder")
    answer = panel(loaded(page), "Why not")
    answer.get_by_role("combobox").select_option("Fireball")
    answer.get_by_role("button", name="Whole run").click()
    expect(answer).to_contain_text("Reposition finished 5 times")
    answer.get_by_role("button", name="Every Imp").click()
    expect(answer).to_contain_text("Reposition finished 10 times")
    answer.get_by_role("button", name="Ash, tick 4", exact=True).click()
    expect_agent(page, "Ash")
    expect_tick(page, 4)
    expect(answer).to_contain_text("Reposition finished 10 times")

    page.get_by_role("tab", name="Findings").click()
    expect(page.get_by_role("list", name="Findings").get_by_role("listitem")).to_have_text(
        [re.compile(r"outranked.* and 1 other.*Fireball never fired.*imp\.yaml:8$")]
    )


def test_a_node_of_a_tree_is_asked_why_not_by_a_click(tmp_path, recorded_page):
    asset = "{blackboard: {armed: false}, root: {selector: [[{condition: armed}, {wait: 7}], {wait: 99}]}}"
    brain = Brain(loads(asset), {})
    with Recorder(tmp_path / "run.db").attach(brain):
        for _ in range(5):
            brain.tick(0.1)
    page = recorded_page(tmp_path / "run.db")
    page.locator(".react-flow").get_by_text("wait 7").click()
    expect(panel(page, "Why not")).to_contain_text("armed")
    panel(page, "Why not").get_by_role("button", name="Whole run").click()
    expect(panel(page, "Why not")).to_contain_text(re.compile("never.*armed"))
