"""The page needs no code for a new kind of node."""

from playwright.sync_api import expect
from ruamel.yaml import YAML

from support import new_node

STATES = ("root", "machine", "states")


def test_a_new_decorator_is_added_wrapped_edited_and_lit(open_editor, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", new_node.install(tmp_path))
    editor = open_editor(new_node.OWL, "--recording", tmp_path / "owl.db")
    page = editor.page

    editor.select(*STATES, "Hunt", "do")
    editor.press("w")
    expect(page.get_by_role("dialog")).to_contain_text("Starts its child only after pause seconds.")
    editor.answer("delay")
    editor.type("3")
    editor.select(*STATES, "Hunt", "do")
    editor.press("Shift+a")
    page.keyboard.type("dela")
    expect(page.get_by_role("option").first).to_contain_text("Starts its child")
    editor.press("Enter")
    editor.type("4")
    editor.select(*STATES, "Hunt", "do", 1)
    editor.press("a")
    editor.answer("hoot")
    assert YAML().load(editor.save())["root"]["machine"]["states"]["Hunt"]["do"] == [
        {"delay": {"pause": 3, "do": {"wait": 9}}},
        {"delay": {"pause": 4, "do": "hoot"}},
    ]

    page.get_by_role("button", name="Debugger").click()
    row = page.locator('.graph-row[data-part="Perch#do"]')
    expect(row).to_contain_text("delay pause: patience")
    expect(row).to_have_attribute("data-status", "running")
    page.keyboard.press("End")
    expect(row).to_have_attribute("data-status", "succeeded")
