"""The editor's page beside a text editor, and beside a running game."""

from playwright.sync_api import expect

from cunning import Director, load

STATES = ("root", "machine", "states")

DOG = """\
cunning: 1
name: Dog
blackboard: {hunger: 3}
root:
  machine:
    states:
      Doze:
        transitions: [{to: Beg, when: hunger > 5}]
      Beg: {}
"""


def set_guard(editor, guard):
    editor.select(*STATES, "Doze", "transitions", 0)
    editor.inspector.get_by_label("When").click()
    editor.type(guard)


def write(editor, text):
    """Replace the file at one stroke, so that the page never sees half of it."""
    draft = editor.path.with_suffix(".tmp")
    draft.write_bytes(text.encode())
    draft.replace(editor.path)


def choose(editor, answer):
    editor.page.get_by_role("button", name=answer).click()
    editor.settle()


def test_a_change_on_disk_is_taken_over_and_never_lost(open_editor):
    editor = open_editor(DOG)
    write(editor, DOG + "      Bark: {}\n")
    expect(editor.drawn(*STATES, "Bark")).to_be_visible()

    set_guard(editor, "hunger > 6")
    theirs = DOG.replace("name: Dog", "name: Hound") + "      Bark: {}\n"
    write(editor, theirs)
    editor.press("ControlOrMeta+s")
    assert editor.path.read_text(encoding="utf-8") == theirs
    choose(editor, "Keep both")
    assert editor.save() == theirs.replace("> 5", "> 6")

    set_guard(editor, "hunger > 7")
    write(editor, theirs.replace("> 5", "> 8"))
    expect(editor.page.get_by_role("alert")).to_contain_text("in the same lines")
    expect(editor.page.get_by_role("button", name="Keep both")).to_have_count(0)
    choose(editor, "Save mine over it")
    assert editor.path.read_text(encoding="utf-8") == theirs.replace("> 5", "> 7")
    editor.press("ControlOrMeta+z")
    assert editor.save() == theirs.replace("> 5", "> 8")

    set_guard(editor, "hunger > 9")
    write(editor, DOG)
    choose(editor, "Take the disk's")
    expect(editor.drawn(*STATES, "Bark")).to_have_count(0)
    editor.press("ControlOrMeta+z")
    assert editor.save() == theirs.replace("> 5", "> 9")


def test_a_text_that_is_not_yaml_is_shown_once_it_is_fixed(open_editor):
    editor = open_editor("root: [unclosed\n")
    expect(editor.canvas).to_contain_text("This text cannot be read")
    editor.press("s")
    expect(editor.page.get_by_role("dialog")).to_have_count(0)
    write(editor, DOG)
    expect(editor.drawn(*STATES, "Doze")).to_be_visible()


def test_a_dog_is_retrained_from_the_live_debugger(live_page, editor_on, tmp_path):
    path, director = tmp_path / "dog.yaml", Director(seed=0)
    path.write_text(DOG, encoding="utf-8")
    dog, leaving = load(path), []
    rex = director.spawn(dog, None, "Rex")
    director.spawn(dog, None, "Tess")

    def step():
        if leaving:
            director.remove(leaving.pop())
        director.tick(1 / 60)

    page, _ = live_page(director, step)
    page.locator(".graph-title", has_text="Beg").click()
    page.get_by_role("button", name="Edit", exact=True).click()
    editor = editor_on(page, path)
    expect(editor.inspector.get_by_label("Name")).to_have_value("Beg")
    expect(editor.drawn(*STATES, "Doze")).to_have_attribute("data-active", "true")
    set_guard(editor, "hunger > 2")

    choose_debugger = page.get_by_role("button", name="Debugger")
    choose_debugger.click()
    expect(page.locator(".brain-path")).to_have_text("Doze")
    page.go_back()
    editor.settle()
    assert editor.save() == DOG.replace("> 5", "> 2")
    expect(editor.drawn(*STATES, "Beg")).to_have_attribute("data-active", "true")
    choose_debugger.click()
    expect(page.locator(".brain-path")).to_have_text("Beg")

    page.go_back()
    expect(editor.canvas).to_contain_text("Rex")
    leaving.append(rex)
    expect(editor.canvas).to_contain_text("Tess")
