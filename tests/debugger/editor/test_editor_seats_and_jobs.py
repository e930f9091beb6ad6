"""Seats, tools and jobs are set up in the inspector, in a browser."""

from playwright.sync_api import expect
from ruamel.yaml import YAML

HAUL = ("root", "utility", "behaviors", "Haul")
HAULER = """\
inputs: {loose: list}
root:
  utility:
    behaviors:
      Haul:
        for_each: loose
        do: [fetch, carry]
"""


def test_a_haul_gains_every_word(open_editor):
    editor = open_editor(HAULER)
    inspector = editor.inspector

    def field(name):
        if not (found := inspector.get_by_label(name, exact=True).first).is_visible():
            inspector.get_by_role("button", name="More fields").last.click()
        return found

    editor.select(*HAUL)
    field("Keep target").click()
    editor.select(*HAUL, "do")
    field("Resume").click()
    editor.select(*HAUL, "do")
    editor.press("w")
    editor.answer("claim")
    expect(field("Token")).to_be_focused()
    field("Capacity").focus()
    editor.type("=target.seats")
    field("Tokens").focus()
    editor.type("[cart, rope]")
    expect(inspector.locator(".form-fault > [role=alert]")).to_have_count(0)
    job = {"sequence": {"do": ["fetch", "carry"], "resume": True}}
    assert YAML(typ="safe", pure=True).load(editor.save())["root"]["utility"]["behaviors"]["Haul"] == {
        "for_each": "loose",
        "keep_target": True,
        "do": {"claim": {"do": job, "capacity": "=target.seats", "tokens": ["cart", "rope"]}},
    }
