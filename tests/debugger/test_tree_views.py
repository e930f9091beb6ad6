"""A brain that is only a tree: its lanes, its statuses, and asking about its nodes."""

import pytest
from playwright.sync_api import expect

from cunning import Brain, Recorder, loads
from support.debugger_page import loaded

SENTRY = """
reactive_selector:
  - reactive_sequence: {name: flee, do: [{condition: fear > 0}, {wait: 9}]}
  - sequence:
      name: patrol
      do:
        - wait: 1
        - selector: [{condition: fear < -5}, {wait: 0.5}]
        - wait: 0.25
"""


@pytest.fixture
def play(tmp_path, serve_recording):
    """Four ticks make a second. `fears` has the input of each."""

    def play(root, fears):
        text = "cunning: 1\nname: Sentry\ninputs: {fear: float}\nblackboard: {n: 0}\nroot:\n"
        sentry = {"fear": 0}
        brain = Brain(loads(text + "".join(f"  {line}\n" for line in root.splitlines())), sentry)
        with Recorder(tmp_path / "tree.db").attach(brain):
            for sentry["fear"] in fears:
                brain.tick(0.25)
        return serve_recording(tmp_path / "tree.db")

    return play


def lanes(client, first=0, last=10**9):
    return [
        (lane["title"], lane["depth"], [(s["name"], s["first"], s["last"]) for s in lane["spans"]])
        for lane in client.get("timeline", agent=1, first=first, last=last)["branches"]
    ]


def results(client, tick):
    statuses = client.get("frame", agent=1, tick=tick)["statuses"]
    return {id: (s["status"], s["earlier"]) for id, s in statuses.items() if s["status"] != "running"}


def test_each_level_of_a_tree_has_a_lane_of_its_running_branches(play):
    assert lanes(play(SENTRY, [0] * 6 + [1] * 300 + [0] * 2), last=30) == [
        ("Root", 0, [("patrol", 1, 6), ("flee", 7, 30)]),
        ("patrol", 1, [("wait(1)", 1, 4), ("selector", 5, 6)]),
        ("selector", 2, [("wait(0.5)", 5, 6)]),
        ("flee", 1, [("wait(9)", 7, 30)]),
    ]


def test_a_branch_of_instant_actions_is_one_span_however_long(play):
    root = "selector: [[{condition: fear > 0}, {set: {n: 1}}], {set: {n: 0}}]"
    client = play(root, [0] * 200 + [1] * 200)
    assert lanes(client)[0][2] == [("set(n: 0)", 1, 200), ("if fear > 0", 201, 400)]
    assert lanes(client, 150, 160) == [("Root", 0, [("set(n: 0)", 150, 160)])]


def test_the_children_of_a_parallel_node_get_a_lane_each(play):
    client = play("parallel: [{wait: 1}, {wait: 9}]", [0] * 8)
    assert [spans for _, _, spans in lanes(client)] == [[("wait(1)", 1, 3)], [("wait(9)", 1, 8)]]


def test_a_tree_in_a_state_gets_lanes_only_if_it_chooses(play):
    states = "Walk: {do: [{wait: 1}, {wait: 1}], transitions: [{to: Pick, after: 0.5}]}"
    states += ", Pick: {do: {selector: [{condition: fear > 0}, {wait: 9}]}}"
    assert lanes(play(f"machine: {{states: {{{states}}}}}", [0] * 8)) == [
        ("selector", 1, [("wait(9)", 2, 8)])
    ]


def test_results_are_earlier_once_the_tree_begins_again(play):
    client = play(SENTRY, [0] * 12)
    assert results(client, 6) == {
        "#flee.0": ("failed", False),
        "#patrol.0": ("succeeded", False),
        "#patrol.1.0": ("failed", False),
    }
    again = results(client, 10)
    assert again["#flee.0"] == ("failed", False)
    assert again["#patrol.1.0"] == ("failed", True)
    assert again["#patrol.2"] == ("succeeded", True)


def test_results_are_earlier_once_a_reactive_node_has_left_their_branch(play):
    client = play(SENTRY, [0] * 6 + [1] * 3)
    assert results(client, 7)["#patrol"] == ("interrupted", False)
    assert results(client, 8)["#patrol"] == ("interrupted", True)
    assert results(client, 8)["#patrol.0"] == ("succeeded", True)


def test_a_repeat_begins_a_new_pass_each_time_around(play):
    client = play("sequence: [{set: {n: 1}}, {repeat: {do: [{wait: 0.5}, {wait: 0.25}]}}]", [0] * 6)
    assert results(client, 5) == {"#root.0": ("succeeded", False), "#root.1.0.1": ("succeeded", True)}


def test_a_tree_has_a_timeline_a_history_and_an_answer_for_a_clicked_node(play, open_page):
    page = loaded(open_page(f"{play(SENTRY, [0] * 12 + [1] * 4).url}#agent=1&tick=10"))
    expect(page.locator(".track-heads li").first).to_have_text("Rootpatrol")

    def sign(id):
        return page.locator(f'[data-part="{id}"] .graph-status').evaluate("e => getComputedStyle(e).color")

    expect(page.locator('[data-part="#patrol.1.0"]')).to_have_attribute("data-earlier", "true")
    assert sign("#patrol.1.0") != sign("#flee.0")

    row = page.locator(".agent")
    expect(row).to_have_attribute("data-absent", "false")
    expect(row).to_contain_text("patrol")

    page.locator('[data-part="#flee.1"] .graph-row-text').click()
    expect(page.get_by_role("region", name="Why not")).to_contain_text("fear > 0")

    page.get_by_role("tab", name="History").click()
    page.get_by_role("button", name="branch flee").click()
    expect(page.get_by_role("textbox", name="Tick")).to_have_value("13")


def test_a_live_tree_is_listed_watched_or_not_and_has_no_lane_while_nobody_looked(step_game):
    text = "cunning: 1\nname: Sentry\nroot: {sequence: [{wait: 99}, {wait: 1}]}"
    brains = [Brain(loads(text)) for _ in range(2)]
    game = step_game(brains, lambda: [brain.tick(0.25) for brain in brains])
    for watched in ([1, 2], [2], [1, 2]):
        game.watch(*watched)
        game.frames(4)
        listed = [agent["active"] for agent in game.get("agents")["agents"]]
        assert listed == [["wait(99)" if id in watched else "tree"] for id in (1, 2)]
    assert [span[1:] for span in lanes(game)[0][2]] == [(1, 4), (8, 12)]
