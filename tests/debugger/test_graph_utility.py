"""The utility view, in a real browser."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from cunning import Brain, Recorder, loads

GOAT = """
cunning: 1
name: Goat
inputs: {hunger: {type: float, min: 0, max: 10}, mood: float, bushes: list, posts: list}
root:
  utility:
    pick: {within: 0.1}
    behaviors:
      Nap: {weight: 0.6, do: {wait: 9}}
      Stare: {weight: 0.55, do: {wait: 9}}
      Graze:
        considerations: [{name: hungry, value: hunger, curve: {polynomial: {exponent: 2}}}]
        do: {wait: 9}
      Nibble: {for_each: bushes, considerations: [{value: target, max: 10}], do: {wait: 9}}
      Rub: {for_each: posts, weight: 0.01, do: {wait: 9}}
      Butt: {when: hunger > 50, do: {wait: 9}}
      Sulk: {considerations: [{value: mood}], do: {wait: 9}}
"""


def test_a_goats_ranking_opens_into_its_curves_and_follows_the_plot(tmp_path, recorded_page):
    goat = {"hunger": 5.0, "mood": -1.0, "bushes": [1, 3], "posts": [SimpleNamespace(id="post 67")]}
    brain = Brain(loads(GOAT), goat, seed=1)
    with Recorder(tmp_path / "goat.db").attach(brain):
        brain.tick(1 / 60)
        (first_choice,) = brain.active
        for tick in range(100):
            goat["hunger"] = 5.0 if tick < 50 else 10.0
            brain.tick(1 / 60)
    page = recorded_page(tmp_path / "goat.db", "#agent=1&tick=1")
    bars = page.get_by_role("list", name="Candidates").get_by_role("button")

    def bar(name):
        return bars.filter(has_text=name)

    expect(bars.locator(".utility-name")).to_contain_text(["Nap", "Stare", "Nibble 3", "Graze", "Nibble 1"])
    expect(bar(first_choice)).to_contain_text("running")
    expect(bar({"Nap": "Stare", "Stare": "Nap"}[first_choice])).to_contain_text("in range")
    expect(bar("Rub").locator("small")).to_have_text("post 67")
    expect(bar("Butt")).to_contain_text("vetoed")
    expect(bar("Sulk")).to_contain_text("invalid")

    bar("Graze").click()
    card = page.get_by_role("article", name="hungry")
    expect(card).to_contain_text("hunger = 5")
    chart, dot = card.locator("rect").bounding_box(), card.locator("circle").bounding_box()
    assert (dot["x"] + dot["width"] / 2 - chart["x"]) / chart["width"] == pytest.approx(0.5, abs=0.02)
    assert 1 - (dot["y"] + dot["height"] / 2 - chart["y"]) / chart["height"] == pytest.approx(0.25, abs=0.02)

    plot = page.get_by_role("img", name="Scores over time")
    expect(plot.locator("[data-behavior]")).to_have_count(7)
    plot.click(position={"x": plot.bounding_box()["width"] * 0.85, "y": 20})
    expect(bars.first).to_have_text("Graze 1.00running")
    expect(card).to_contain_text("hunger = 10")
