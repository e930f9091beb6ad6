"""Finding things in the debugger's page, and waiting for it."""

from playwright.sync_api import expect

_IS_LOADED = """() => document.querySelector(".brain-agent")
  && !document.querySelector("[aria-busy=true]") && !document.body.textContent.includes("Loading…")"""


def panel(page, name):
    return page.get_by_role("region", name=name, exact=True)


def loaded(page):
    """Wait until every answer about a recording has come. Until then, panels may still change their size."""
    page.wait_for_function(_IS_LOADED)
    return page


def expect_tick(page, tick):
    expect(page.get_by_role("slider", name="Playhead")).to_have_attribute("aria-valuenow", str(tick))


def expect_agent(page, name):
    expect(panel(page, "Brain").get_by_role("heading", name=name, exact=True)).to_be_visible()
