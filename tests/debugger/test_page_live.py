"""The page on a running game, in a real browser."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from cunning import Director, loads

DOG = """
cunning: 1
name: Dog
blackboard: {hunger: 0}
root:
  machine:
    states:
      Doze:
        transitions:
          - {to: Bark, on: Knock}
          - {to: Beg, when: hunger > 5}
          - {to: Beg, on: Treat, when: message.data.size > 1}
      Bark: {}
      Beg: {}
"""


@pytest.fixture
def kennel(live_page):
    """The page shows Rex, who dozes beside Fido."""
    dog, director = loads(DOG), Director(seed=0)
    rex, fido = (director.spawn(dog, SimpleNamespace(), name) for name in ("Rex", "Fido"))
    page, game = live_page(director, lambda: director.tick(1 / 60))
    expect(page.get_by_role("list", name="Blackboard")).to_have_text("hunger 0")
    return SimpleNamespace(page=page, game=game, rex=rex, fido=fido)


def add_breakpoint(page, kind, text):
    page.get_by_role("tab", name="Control").click()
    page.get_by_label("Kind of breakpoint").select_option(kind)
    page.get_by_label("Break on").fill(text)
    page.get_by_role("button", name="Add").click()


def test_a_knock_sent_to_a_paused_dog_wakes_it_on_the_next_step(kennel):
    page, playhead = kennel.page, kennel.page.get_by_role("slider", name="Playhead")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    page.get_by_role("tab", name="Control").click()
    page.get_by_label("Message", exact=True).fill("Knock")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Sent Knock")).to_be_visible()
    assert kennel.rex.is_in("Doze")
    tick = kennel.game.get("session")["last_tick"]
    expect(playhead).to_have_attribute("aria-valuenow", str(tick))

    page.keyboard.press("n")
    expect(page.get_by_role("button", name="Rex Bark")).to_be_visible()
    expect(playhead).to_have_attribute("aria-valuenow", str(tick + 1))
    assert kennel.rex.is_in("Bark")
    assert kennel.fido.is_in("Doze")

    page.keyboard.press("p")
    expect(playhead).not_to_have_attribute("aria-valuenow", str(tick + 1))


def test_making_a_dog_hungry_trips_a_breakpoint_and_a_misspelled_one_is_refused(kennel):
    page = kennel.page
    add_breakpoint(page, "expression", "hungr > 5")
    expect(page.get_by_role("alert")).to_contain_text('did you mean "hunger"')
    add_breakpoint(page, "expression", "hunger > 5")
    breakpoints = page.get_by_role("list", name="Breakpoints")
    expect(breakpoints).to_contain_text("0 hits")

    page.get_by_role("button", name="Change hunger").click()
    page.keyboard.type("8")
    page.keyboard.press("Enter")
    expect(breakpoints).to_contain_text("1 hit")
    expect(page.get_by_role("list", name="Blackboard")).to_have_text("hunger 8")
    assert kennel.game.debugger.paused
    assert kennel.rex.blackboard["hunger"] == 8

    page.get_by_role("button", name="Remove hunger > 5").click()
    expect(breakpoints.get_by_role("listitem")).to_have_count(0)


def test_a_breakpoint_in_any_agent_turns_the_page_to_the_dog_that_hit_it(kennel):
    page = kennel.page
    page.get_by_role("tab", name="Control").click()
    page.get_by_label("In any agent").check()
    add_breakpoint(page, "state", "Beg")
    expect(page.get_by_role("list", name="Breakpoints")).to_contain_text("Beg")

    kennel.fido.blackboard["hunger"] = 9
    expect(page.get_by_role("alert")).to_contain_text("Fido")
    expect(page.get_by_role("heading", name="Fido", exact=True)).to_be_visible()
    expect(page.get_by_role("list", name="Blackboard")).to_have_text("hunger 9")


def test_when_the_game_quits_the_page_says_so_and_keeps_what_it_showed(kennel):
    kennel.game.close()
    expect(kennel.page.get_by_role("alert")).to_contain_text("The connection is lost")
    expect(kennel.page.get_by_role("list", name="Blackboard")).to_have_text("hunger 0")


def test_enter_on_an_unchanged_value_leaves_it_as_it_is(kennel):
    page, board = kennel.page, kennel.rex.blackboard
    kept = {"foe": SimpleNamespace(), "spot": (1.0, 2.0), "trail": list(range(99))}
    with kennel.game.between_frames:
        board.update(kept)
    for name in kept:
        page.get_by_role("button", name=f"Change {name}").click()
        page.keyboard.press("Enter")
        expect(page.get_by_label(f"New value of {name}")).to_have_count(0)
    kennel.game.command("pause")
    assert all(board[name] is value for name, value in kept.items())


def test_the_page_asks_for_a_messages_data_and_shows_the_error_of_one_sent_without(kennel):
    page, form = kennel.page, kennel.page.locator("form").filter(has_text="Send")
    page.get_by_role("tab", name="Control").click()
    page.get_by_label("Message", exact=True).fill("Knok")
    page.keyboard.press("Enter")
    expect(form.get_by_role("alert")).to_contain_text('did you mean "Knock"')

    page.get_by_label("Message", exact=True).fill("Treat")
    expect(page.get_by_label("Data")).to_have_attribute("placeholder", "{size: …}")
    page.keyboard.press("Enter")
    expect(form.get_by_role("alert")).to_contain_text("message.data.size")
    page.get_by_role("button", name="Send anyway").click()
    expect(page.locator(".top-bar").get_by_role("alert")).to_contain_text("Rex raised AttributeError")
    expect(page.get_by_role("list", name="Errors")).to_contain_text("size")

    page.get_by_label("Data").fill("{size: 3}")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Rex Beg")).to_be_visible()
    page.get_by_role("button", name="Clear the errors").click()
    expect(page.get_by_role("alert")).to_have_count(0)
