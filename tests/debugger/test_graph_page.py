"""The graph of a brain, in a real browser."""

import itertools
import json

import pytest
from playwright.sync_api import expect

from cunning import Brain, Recorder, loads
from support.debugger_page import loaded

KNIGHT = """
cunning: 1
name: Knight
inputs: {threat: float}
blackboard: {threat_of_the_nearest_foe: null}
root:
  machine:
    every: {ticks: 10}
    any: [{to: "<i>Dead", when: threat > 100}]
    states:
      Watch:
        do: {reactive_selector: [[{condition: threat < 0}, {wait: 1}], {wait: 9}]}
        transitions:
          - {to: Fight, when: threat > 3}
          - to: Watch
            when: threat_of_the_nearest_foe is not none and abs(threat_of_the_nearest_foe) < 1.5 and now > 99
      Fight:
        states:
          Swing:
            do: {wait: 0.5}
            uninterruptible: true
            transitions: [{to: Parry, when: threat > 1}]
          Parry: {transitions: [{to: Watch, on: Truce}]}
      "<i>Dead": {final: true}
"""

GEOMETRY = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const place = (element) => element.getBoundingClientRect().toJSON();
  return {
    states: all('.graph-box[data-open="false"], .graph-header, .graph-body').map(place),
    labels: all(".graph-label").map(place),
    cut: all(".graph-title").filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.textContent),
  };
}"""


def box(page, id):
    return page.locator(f'[data-box="{id}"]')


def label(page, source, target):
    return page.locator(f'.graph-label[data-source="{source}"][data-target="{target}"]')


def overlap(a, b):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return across > 0.01 and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 0.01


def assert_readable(page, *, least_labels):
    expect(page.locator(".graph-label").nth(least_labels - 1)).to_be_attached()
    drawn = page.evaluate(GEOMETRY)
    assert drawn["states"]
    assert [pair for pair in itertools.product(drawn["labels"], drawn["states"]) if overlap(*pair)] == []
    assert [pair for pair in itertools.combinations(drawn["labels"], 2) if overlap(*pair)] == []
    assert drawn["cut"] == []


@pytest.fixture
def knight_at(tmp_path, serve_recording, open_page):
    """The threat rises after tick 15. He sees it on tick 20, and his swing lasts until about tick 50."""
    knight = {"threat": 0.0}
    brain = Brain(loads(KNIGHT), knight)
    with Recorder(tmp_path / "knight.db").attach(brain):
        for tick in range(60):
            knight["threat"] = 0.0 if tick < 15 else 5.0
            brain.tick(1 / 60)
    url = serve_recording(tmp_path / "knight.db").url
    return lambda tick: loaded(open_page(f"{url}#agent=1&tick={tick}"))


def test_scrubbing_a_knight_lights_his_guards_and_moves_nothing(knight_at):
    page = knight_at(10)
    alarm = label(page, "Watch", "Fight")
    places = "nodes => nodes.map((node) => node.style.transform)"
    before = page.locator(".react-flow__node").evaluate_all(places)
    expect(box(page, "Watch")).to_have_attribute("data-active", "true")
    expect(alarm).to_have_attribute("data-state", "false")
    expect(page.locator('[data-part="Watch#do.0.0"]')).to_have_attribute("data-status", "failed")
    expect(page.locator('[data-part="Watch#do.1"]')).to_have_attribute("data-status", "running")
    expect(page.locator(".graph-label", has_text="threat > 100")).to_have_count(1)
    expect(box(page, "<i>Dead")).to_contain_text("<i>Dead")
    long = label(page, "Watch", "Watch").locator(".graph-transition > span")
    assert set(long.evaluate_all("lines => lines.map((e) => e.scrollWidth <= e.clientWidth)")) == {True}

    page.keyboard.press("ArrowRight")
    expect(alarm).to_have_attribute("data-state", "stale")

    for _ in range(11):
        page.keyboard.press("ArrowRight")
    expect(alarm).to_have_attribute("data-state", "taken")
    expect(label(page, "Fight/Swing", "Fight/Parry")).to_have_attribute("data-state", "held")
    expect(page.locator('.graph-box[data-active="true"] .graph-title')).to_have_text(
        ["Knight", "Fight", "Swing"]
    )
    assert page.locator(".react-flow__node").evaluate_all(places) == before


def test_a_folded_fight_keeps_its_transition_and_a_selected_state_shows_what_it_read(knight_at):
    page = knight_at(25)
    box(page, "Fight/Swing").get_by_role("button", name="Swing").click()
    details = page.get_by_role("complementary", name="Selected part")
    expect(details).to_contain_text("held by the lock on Fight/Swing")
    expect(details).to_contain_text("threat = 5")

    page.get_by_role("button", name="Fold Fight").click()
    expect(label(page, "Fight", "Watch")).to_have_text("Parry: on Truce")
    expect(box(page, "Fight")).to_contain_text("Swing")
    expect(box(page, "Fight/Swing")).to_have_count(0)


@pytest.mark.parametrize(("archetype", "labels"), [("Imp", 19), ("Warden", 4)])
def test_no_label_covers_a_state_of_the_arenas_enemies(
    archetype, labels, arena_recording, serve_recording, open_page
):
    client = serve_recording(arena_recording)
    agent = client.get("agents", search=archetype)["agents"][0]
    page = loaded(open_page(f"{client.url}#agent={agent['id']}&tick={agent['first_tick'] + 5}"))
    if archetype == "Imp":
        assert_readable(page, least_labels=12)
        page.get_by_role("button", name="Compact").click()
    assert_readable(loaded(page), least_labels=labels)


def test_a_villager_with_200_states_begins_folded_and_is_followed_when_opened(
    tmp_path, serve_recording, open_page
):
    def ring(prefix, count, seconds, inside):
        return {
            f"{prefix}{place}": {
                **inside,
                "transitions": [
                    {"to": f"{prefix}{(place + 1) % count}", "after": seconds},
                    {"to": f"{prefix}{(place + 3) % count}", "on": "Bell"},
                ],
            }
            for place in range(count)
        }

    root = {"machine": {"states": ring("Job", 20, 1, {"states": ring("Step", 9, 0.1, {})})}}
    brain = Brain(loads(json.dumps({"cunning": 1, "name": "Villager", "root": root})))
    with Recorder(tmp_path / "villager.db").attach(brain):
        for _ in range(650):
            brain.tick(1 / 60)
    page = loaded(open_page(f"{serve_recording(tmp_path / 'villager.db').url}#agent=1&tick=1"))
    states = page.locator('.graph-box[data-kind="state"]')
    expect(states).to_have_count(20 + 9)

    page.get_by_role("button", name="Open all").click()
    expect(states).to_have_count(200)
    assert_readable(page, least_labels=400)
    last = box(page, brain.active[0])
    expect(last).not_to_be_in_viewport()
    page.keyboard.press("End")
    expect(last).to_have_attribute("data-active", "true")
    expect(last).to_be_in_viewport(ratio=0.99)
