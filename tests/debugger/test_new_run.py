"""The debugger stays on its recording when the game is run again, and offers the new run."""

import contextlib
import gc
import weakref

from playwright.sync_api import expect

from cunning import Brain, Recorder, loads


@contextlib.contextmanager
def playing(path, name, state):
    brain = Brain(loads(f"root: {{machine: {{states: {{{state}: {{}}}}}}}}"), name=name)
    with Recorder(path).attach(brain) as recorder:
        for _ in range(30):
            brain.tick(0.1)
        recorder.flush()
        yield


def test_the_page_offers_the_new_run_and_shows_nothing_of_the_old_one_in_it(tmp_path, recorded_page):
    with playing(tmp_path / "run.db", "Ann", "Patrol"):
        page = recorded_page(tmp_path / "run.db")
        brain, offer = (
            page.get_by_role("region", name="Brain"),
            page.get_by_role("button", name="Open the new run"),
        )
        expect(brain).to_contain_text("Patrol")
        expect(offer).to_have_count(0)
    with playing(tmp_path / "run.db", "Bob", "Fish"):
        expect(page.get_by_role("alert")).to_have_text("There is a new run in run.db.")
        expect(page.locator(".top-bar")).to_contain_text("run.1.db")
        expect(brain).to_contain_text("Ann")
        offer.click()
        expect(brain).to_contain_text("Bob")
        expect(brain.locator(".react-flow")).to_contain_text("Fish")
        expect(page.locator("body")).not_to_contain_text("Patrol")
        expect(offer).to_have_count(0)


def test_once_its_run_has_been_pushed_out_the_debugger_shows_the_newest(tmp_path, serve_recording):
    def shown():
        session = client.get("session")
        return session["title"], session["new_run"], client.get("agents")["agents"][0]["name"]

    def play(name):
        with playing(tmp_path / "run.db", name, "Idle"):
            pass

    play("A")
    client = serve_recording(tmp_path / "run.db")
    assert shown() == ("run.db", None, "A")
    for number, name in enumerate("BCD", 1):
        play(name)
        assert shown() == (f"run.{number}.db", "run.db", "A")
    play("E")
    assert shown() == ("run.db", None, "E")


def test_a_live_debugger_keeps_no_stopped_agent_alive_though_it_is_watched(step_game):
    brains = [Brain(loads("root: {wait: 99}"), {}) for _ in range(2)]
    game = step_game(brains, lambda: [brain.tick(0.1) for brain in brains])
    game.watch(2)
    game.frames(3)
    brains[1].stop()
    gone = weakref.ref(brains.pop())
    gc.collect()
    assert gone() is None
    assert game.frames(3)["live"]["watched"] == []
