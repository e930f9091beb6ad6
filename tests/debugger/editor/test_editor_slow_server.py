"""What the user does while an edit is on its way means what it meant when they did it."""

from playwright.sync_api import expect

from support import castle
from support.castle import FILES, STATES

SHARED = "shared/moves.yaml"
IS_BUSY_AFTER_CLICK = """async (button) => {
  button.click();
  for (let turn = 0; turn < 100; turn++) await null; // Promises settle, and no other task runs.
  return document.querySelector(".editor").ariaBusy === "true";
}"""


def click_at_once(editor, *address):
    editor.part(*address).click(position={"x": 30, "y": 9})


def test_an_answer_holds_for_what_was_typed_before_the_selection_moved(castle_editor):
    editor = castle_editor
    question = editor.page.get_by_role("dialog", name="For whom")
    editor.select("define", "Stagger")
    editor.select("define", "Stagger", "transitions", 0)
    editor.inspector.get_by_label("When").click()
    editor.page.keyboard.type("hits ")
    expect(question).to_be_visible()
    with editor.slow_server():
        editor.page.keyboard.type("> 0")
        editor.inspector.get_by_label("After").fill("2")
        # Nothing may seem settled between the answer and the edits that waited for it.
        assert question.get_by_role("button", name="For everyone").evaluate(IS_BUSY_AFTER_CLICK)
        click_at_once(editor, *STATES, "Idle")
    editor.settle()
    assert not question.is_visible()
    editor.save()
    shared = castle.on_disk(editor.path.parent)[SHARED]
    assert "when: hits > 0" in shared
    assert "after: 2" in shared

    editor.select("define", "Stagger")
    editor.select("define", "Stagger", "transitions", 0)
    editor.inspector.get_by_label("After").fill("3")
    expect(question).to_be_visible()


def test_a_command_acts_on_what_was_selected_and_a_later_click_stands(castle_editor):
    editor, keyboard = castle_editor, castle_editor.page.keyboard
    name = editor.inspector.get_by_label("Name").first
    editor.select(*STATES, "Fight", "transitions", 0)
    with editor.slow_server():
        keyboard.press("ControlOrMeta+s")
        keyboard.press("ControlOrMeta+d")
        editor.part(*STATES, "Dead").click(force=True)
    editor.settle()
    expect(editor.drawn(*STATES, "Fight", "transitions", 1)).to_contain_text("distance > 20")

    with editor.slow_server():
        keyboard.press("ControlOrMeta+d")
        click_at_once(editor, *STATES, "Dead")
    editor.settle()
    expect(name).to_have_value("Dead")
    editor.press("ControlOrMeta+z")
    expect(name).to_have_value("tire")

    editor.select("root", "machine", "any", 0)
    with editor.slow_server():
        keyboard.press("Delete")
        click_at_once(editor, "root", "machine", "any", 1)
    editor.settle()
    expect(name).to_have_value("hurt")


def test_keeping_both_keeps_an_edit_that_was_still_on_its_way(castle_editor):
    editor = castle_editor
    editor.select(*STATES, "Fight", "transitions", 0)
    guard = editor.inspector.get_by_label("When")
    guard.fill("distance > 21")
    editor.settle()
    theirs = FILES["grunt.yaml"].replace("default: 3", "default: 4")
    castle.write(editor.path.parent, {"grunt.yaml": theirs})
    keep_both = editor.page.get_by_role("button", name="Keep both")
    expect(keep_both).to_be_visible()
    with editor.slow_server():
        guard.fill("distance > 22")
        keep_both.click()
    assert editor.save() == theirs.replace("> 20", "> 22")
