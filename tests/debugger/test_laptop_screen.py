"""The arena's enemies on a screen of 1366 by 768: what is drawn can be read."""

import functools
import itertools
import math
import time

import pytest
from playwright.sync_api import expect

from cunning.recording.recording import Recording
from support.debugger_page import expect_agent, expect_tick, loaded
from support.patience import PATIENCE

LOOK = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const panel = document.querySelector(".graph-panel").getBoundingClientRect();
  const zoom = new DOMMatrix(document.querySelector(".react-flow__viewport").style.transform).a;
  const isInView = (element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return left >= panel.left && top >= panel.top && right <= panel.right && bottom <= panel.bottom;
  };
  return {
    guards: all(".graph-transition > span, .graph-row[data-guard] > span").map((text) => ({
      text: text.textContent,
      size: zoom * parseFloat(getComputedStyle(text).fontSize),
      isWhole: isInView(text) && text.scrollWidth <= text.clientWidth,
      isTaken: text.parentElement.dataset.guard === "taken",
    })),
    active: all('.graph-box[data-active="true"][data-open="false"]').map(isInView),
    heads: all(".graph-head").map((head) => head.transform.baseVal[0].matrix).map(({ e, f }) => [e, f]),
    caption: document.querySelector(".graph-last-taken")?.textContent,
  };
}"""

# A canvas keeps no text, so this notes where the world's was painted. Each painting begins with `scale`.
NOTE_LABELS = """
const { fillText, scale } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.scale = function (x, y) {
  this.canvas.labels = [];
  scale.call(this, x, y);
};
CanvasRenderingContext2D.prototype.fillText = function (text, x, y, ...rest) {
  this.canvas.labels?.push([text, x, y - 6, x + this.measureText(text).width, y + 6]);
  fillText.call(this, text, x, y, ...rest);
};
"""


@pytest.fixture(scope="module")
def arena(arena_recording):
    with Recording.open(arena_recording) as recording:
        yield recording


@pytest.fixture
def laptop(arena_recording, serve_recording, open_page):
    url = serve_recording(arena_recording).url

    def look_at(agent, tick):
        # Without its token, the page starts nothing.
        page = open_page(f"{url.partition('/?')[0]}/?")
        page.set_viewport_size({"width": 1366, "height": 768})
        page.emulate_media(reduced_motion="reduce")
        page.add_init_script(NOTE_LABELS)
        page.goto(f"{url}#agent={agent}&tick={tick}")
        return loaded(page)

    return look_at


def moments(arena, archetype, is_wanted):
    """Yield the agent, tick and event of each that is wanted."""
    for agent in arena.agents():
        for frame in arena.frames(agent.id) if agent.archetype == archetype else ():
            yield from ((agent.id, frame.tick, event) for event in frame.events if is_wanted(event))


def eventually(page, script, check):
    """The camera and the canvas follow a frame or two after the page's elements."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return check(page.evaluate(script))
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            page.wait_for_timeout(30)


def assert_heads_apart(drawn):
    assert drawn["heads"]
    assert min(itertools.starmap(math.dist, itertools.combinations(drawn["heads"], 2))) >= 12


def test_the_imp_can_be_read_whole_and_is_followed_in_full(arena, laptop):
    taken = list(moments(arena, "Imp", lambda event: event["kind"] == "transition"))
    kinds = {(event["node"], *event["targets"]): (agent, tick) for agent, tick, event in taken}
    page = laptop(*taken[0][:2])

    def reads_whole(drawn):
        assert len(drawn["guards"]) == 23
        assert min(guard["size"] for guard in drawn["guards"]) >= 10
        assert [guard["text"] for guard in drawn["guards"] if not guard["isWhole"]] == []
        assert_heads_apart(drawn)

    eventually(page, LOOK, reads_whole)
    page.get_by_role("button", name="Compact").click()
    expect(page.locator('[data-part="Search#do.0"]')).to_be_attached()

    def shows_the_transition(drawn):
        labels = [guard for guard in drawn["guards"] if guard["isTaken"]]
        assert drawn["active"] == [True]
        assert labels
        assert drawn["caption"] or all(label["isWhole"] for label in labels)
        assert_heads_apart(drawn)

    assert len(kinds) > 10
    for agent, tick in kinds.values():
        page.evaluate(f"location.hash = 'agent={agent}&tick={tick}'")
        expect(page.locator(f'[data-guard="taken"][title*="taken on tick {tick}"]').first).to_be_attached()
        eventually(page, LOOK, shows_the_transition)

    page.get_by_role("button", name="Fit", exact=True).click()
    eventually(page, LOOK, reads_whole)


def test_the_warden_can_be_read_at_fit(arena, laptop):
    warden = next(agent for agent in arena.agents() if agent.archetype == "Warden")
    page = laptop(warden.id, warden.last_tick)
    page.get_by_role("button", name="Fit", exact=True).click()

    def reads_whole(drawn):
        assert [(guard["isWhole"], guard["size"] >= 10) for guard in drawn["guards"]] == [(True, True)] * 4

    eventually(page, LOOK, reads_whole)


def test_a_score_shows_its_target_total_range_and_clamping(arena, laptop):
    agent, tick, event = next(
        moments(arena, "Soldier", lambda e: e["kind"] == "choice" and e["node"] == "Heal")
    )
    page = laptop(agent, tick)
    details = page.get_by_role("region", name="Considerations")
    header = details.locator("header").first
    expect(header).to_have_text(f"Heal {event['target']}{event['total']:.2f}")
    cut = "e => [e, ...e.querySelectorAll('*')].filter((e) => e.scrollWidth > e.clientWidth + 1).length"
    assert header.evaluate(cut) == 0
    expect(details.get_by_role("article", name="hurt")).to_contain_text("of the range 0 to max_health (100)")
    expect(details).not_to_contain_text("clamped")

    agent, tick, _ = next(moments(arena, "Soldier", lambda e: e.get("name") == "close" and e["raw"] > 4))
    page.evaluate(f"location.hash = 'agent={agent}&tick={tick}'")
    expect_agent(page, f"Soldier {agent}")
    expect_tick(page, tick)
    loaded(page).get_by_role("list", name="Candidates").get_by_role("button", name="Strike").click()
    close = details.get_by_role("article", name="close")
    expect(close).to_contain_text("clamped")
    expect(close).to_contain_text("outside the range 0 to 4, so it counts as 4")


def test_the_world_names_the_winning_spot_and_no_label_covers_another(arena, laptop):
    def has_vetoes(event):
        spots = event.get("candidates") if event["kind"] == "position" else ()
        return {None, "the filter hidden"} <= {spot["veto"] for spot in spots}

    agent, tick, query = next(moments(arena, "Soldier", has_vetoes))
    scores = [spot["score"] for spot in query["candidates"] if spot["veto"] is None]
    page = laptop(agent, tick + 1)
    key = page.locator(".world-key")
    expect(key).to_contain_text(f"{len(scores)} scored")
    expect(key).to_contain_text("vetoed by the filter hidden")

    def are_apart(least_scores, labels):
        texts = [text for text, *_ in labels or ()]
        assert {f"won {max(scores):.2f}", f"Soldier {agent}"} <= set(texts)
        assert len([text for text in texts if text in map("{:.2f}".format, scores)]) >= least_scores
        for a, b in itertools.combinations(labels, 2):
            assert a[3] <= b[1] or b[3] <= a[1] or a[4] <= b[2] or b[4] <= a[2]

    labels = "document.querySelector('.world canvas').labels"
    eventually(page, labels, functools.partial(are_apart, 0))
    key.click()
    eventually(page, labels, functools.partial(are_apart, 3))
