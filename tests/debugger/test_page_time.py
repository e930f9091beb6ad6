"""The page says which time it shows, in its address and in each panel."""

import contextlib
import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import cunning.debugger
from cunning import Brain, Director, Recorder, loads
from support.debugger_page import expect_agent, expect_tick, loaded, panel
from support.watchman import GUARD, body, garrison, play


def expect_place(page, name, tick):
    expect_agent(page, name)
    expect_tick(page, tick)


@pytest.fixture
def siege(tmp_path, serve_recording):
    """Ann fights from tick 21, and Bob is removed after tick 30 of 600."""
    director, (ann, bob) = garrison("Ann", "Bob")
    with Recorder(tmp_path / "run.db").attach(director):
        play(director, 20)
        ann.agent.distance = 1.0
        play(director, 10)
        director.remove(bob)
        play(director, 570)
    return serve_recording(tmp_path / "run.db")


def test_a_link_takes_effect_when_opened_or_pasted_and_the_address_follows_play(siege, open_page):
    page = open_page(f"{siege.url}#agent=2&tick=200")
    expect_place(page, "Bob", 200)
    expect(panel(page, "Why")).to_contain_text("not recorded after tick 30")
    page.keyboard.press("ArrowRight")
    page.wait_for_url(re.compile("agent=2&tick=201$"))

    page.goto(f"{siege.url}#agent=1&tick=25")
    expect_place(page, "Ann", 25)
    page.goto(f"{siege.url}#agent=9&tick=26")
    expect(page.get_by_role("alert")).to_have_text("There is no agent #9.")
    page.wait_for_url(re.compile("agent=1&tick=26$"))

    page.get_by_label("Speed").select_option("0.25")
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_url(re.compile(r"tick=([4-9]\d|[1-5]\d\d)$"))
    expect(page.get_by_role("button", name="Stop here")).to_be_visible()


def test_an_answer_is_marked_as_old_until_the_new_one_comes(siege, open_page):
    page, held = loaded(open_page(f"{siege.url}#agent=1&tick=10")), {"frame": [], "why": []}
    why, values = panel(page, "Why"), panel(page, "Values")
    expect(why).to_contain_text("Stand")

    def hold(route):
        question = route.request.url.partition("/api/")[2].partition("?")[0]
        held[question].append(route) if question in held else route.continue_()

    def release(question):
        for route in held.pop(question):
            route.continue_()

    page.route(re.compile(r"/api/(frame|why)\?"), hold)
    page.keyboard.press("End")
    expect(values.get_by_text("old", exact=True)).to_be_visible()
    expect(panel(page, "Brain").get_by_text("old", exact=True)).to_be_visible()
    expect(why.get_by_text("old: tick 10")).to_be_visible()

    release("frame")
    expect(values).to_contain_text("distance 1health")
    expect(values.get_by_text("old", exact=True)).to_have_count(0)
    expect(why.get_by_text("old: tick 10")).to_be_visible()
    release("why")
    expect(why).to_contain_text("Strike")
    expect(why.get_by_text("old: tick")).to_have_count(0)


def old_tag(where):
    return where.get_by_text("old", exact=True)


@contextlib.contextmanager
def unanswered(page, question):
    """Each request for it fails until the block ends, and the page keeps asking."""
    address = re.compile(rf"/api/{question}\?")
    page.route(address, lambda route: route.abort())
    yield
    page.unroute(address)


def test_a_pasted_link_stays_in_the_address_while_its_agent_is_looked_up(siege, open_page):
    page = loaded(open_page(f"{siege.url}#agent=1&tick=10"))
    with unanswered(page, "agent"):
        page.goto(f"{siege.url}#agent=2&tick=25")
        # The page asks again later than it writes the address.
        for _ in range(2):
            page.wait_for_event("requestfailed")
        assert page.evaluate("location.hash") == "#agent=2&tick=25"
    expect_place(page, "Bob", 25)


def test_the_world_and_the_timeline_are_marked_as_old_while_their_requests_fail(siege, open_page):
    page = loaded(open_page(f"{siege.url}#agent=1&tick=10"))
    for name, question, place in [
        ("World", "world", "agent=1&tick=15"),
        ("Timeline", "frame", "agent=1&tick=25"),
        ("Timeline", "timeline", "agent=2&tick=25"),
    ]:
        with unanswered(page, question):
            page.goto(f"{siege.url}#{place}")
            expect(old_tag(panel(page, name))).to_be_visible()
        expect(old_tag(page)).to_have_count(0)


def test_the_score_plot_is_marked_as_old_until_it_has_the_ticks_in_view(tmp_path, recorded_page):
    brain = Brain(loads("root: {utility: {behaviors: {Nap: {do: {wait: 9}}}}}"), {})
    with Recorder(tmp_path / "run.db").attach(brain):
        for _ in range(100):
            brain.tick(1 / 60)
    page = recorded_page(tmp_path / "run.db")
    plot = page.locator(".utility-plot")
    expect(plot.locator("[data-behavior]")).to_have_count(1)
    with unanswered(page, "scores"):
        page.keyboard.press("+")
        expect(old_tag(plot)).to_be_visible()
    expect(old_tag(plot)).to_have_count(0)


def test_a_running_game_does_not_outdate_the_timeline_of_its_past(live_page):
    director, _ = garrison("Ann")
    page, _ = live_page(director, lambda: play(director, 1))
    expect(panel(page, "Why")).to_contain_text("Stand")
    expect(panel(page, "Timeline")).to_contain_text("Stand")
    page.keyboard.press("Home")
    page.wait_for_url(re.compile("tick="))
    expect(old_tag(panel(page, "Timeline"))).to_have_count(0)
    with unanswered(page, "timeline"):
        page.wait_for_event("requestfailed")
        expect(old_tag(panel(page, "Timeline"))).to_have_count(0)
        page.keyboard.press("End")
        expect(old_tag(panel(page, "Timeline"))).to_be_visible()


def test_the_live_list_follows_the_playhead_where_it_can_and_says_where_not(live_page):
    director, brains = garrison("Ann", "Bob")
    page, game = live_page(director, lambda: play(director, 1))
    expect(panel(page, "Why")).to_contain_text("Stand")
    calm = game.get("session")["last_tick"]
    with game.between_frames:
        for brain in brains:
            brain.agent.distance = 1.0
    rows = panel(page, "Agents").get_by_role("button")
    expect(rows).to_have_text(["Ann Fight \u203a Strike", "Bob Fight \u203a Strike"])
    page.goto(f"{game.url}#agent=1&tick={calm}")
    expect(rows).to_have_text(["Ann Calm \u203a Stand", "Bob now Fight \u203a Strike"])
    expect(panel(page, "Agents")).to_contain_text("shown as they are now")
    page.keyboard.press("End")
    expect(panel(page, "Agents")).not_to_contain_text("now")
    page.wait_for_url(re.compile("#agent=1$"))


def test_the_list_scrolls_to_a_breakpoints_agent_past_any_search(live_page):
    director, brains = garrison(*(f"Guard {number}" for number in range(1, 301)))
    page, game = live_page(director, lambda: play(director, 1))
    page.get_by_label("Search agents").fill("Guard 17")
    expect(panel(page, "Agents")).to_contain_text("of 300")
    game.command("add_breakpoint", kind="state", text="Dead")
    with game.between_frames:
        brains[259].agent.health = 0.0
    expect(page.get_by_role("button", name="Guard 260 Dead")).to_be_in_viewport()
    hit = game.get("session")["live"]["hit"]["tick"]
    page.wait_for_url(re.compile(f"agent=260&tick={hit}$"))
    page.goto(f"{game.url}#agent=1&tick={hit - 1}")
    page.reload()
    expect_place(page, "Guard 1", hit - 1)


def test_the_page_says_when_the_game_has_restarted_in_its_process_or_in_another(live_page, closing):
    level = SimpleNamespace(director=garrison("Ann")[0], next=None)

    def step():
        if level.next is not None:
            game.debugger.detach(level.director)
            level.director, level.next = level.next, None
            game.debugger.attach(level.director)
        play(level.director, 1)

    page, game = live_page(level.director, step)
    expect(panel(page, "Why")).to_contain_text("Stand")
    level.next = garrison("Cy")[0]
    expect(page.get_by_role("alert")).to_contain_text(
        re.compile(r"restarted on tick \d+\. Ann is from before")
    )
    page.get_by_role("button", name="Cy Calm").click()
    expect(page.get_by_role("alert")).to_have_count(0)

    game.close()
    expect(page.get_by_role("alert")).to_contain_text("If the game has restarted")
    closing(cunning.debugger.serve(Director(), port=int(game.origin.rpartition(":")[2])))
    expect(page.get_by_role("alert")).to_contain_text("The game has restarted")


def test_an_agent_that_leaves_after_a_restart_is_not_said_to_be_from_before_it(step_game):
    old, new = garrison("Ann")[0], Director()
    game = step_game(old, lambda: play(old, 1))
    game.watch(1)
    game.frames(3)
    game.debugger.attach(new)
    game.debugger.detach(old)
    bob = new.spawn(GUARD, body(), "Bob")
    game.socket.send('{"watch": [1, 2]}')
    game.until(lambda: game.session()["live"]["watched"] == [2])
    new.remove(bob)
    departed = game.session()["live"]["departed"]
    assert [(each["agent"], each["restarted_at"]) for each in departed] == [(1, 3), (2, None)]
