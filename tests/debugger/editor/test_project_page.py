"""The editor's page, on a project with a shared file, variants and stories."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from cunning.analysis import run_scenarios
from support import castle
from support.castle import FILES, STATES

SHARED = "shared/moves.yaml"


@pytest.fixture
def folder(tmp_path):
    return castle.write(tmp_path / "castle")


@pytest.fixture
def start(folder, open_page, editor_on):
    """`start(name)` runs `cunning edit` on a file or the folder, once it has killed the one before."""
    processes = []

    def stop():
        for process in processes:
            process.kill()
            process.communicate()
        processes.clear()

    def run(name="."):
        stop()
        command = [sys.executable, "-m", "cunning", "edit", name, "--no-browser"]
        processes.append(subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8"))
        return editor_on(open_page(processes[0].stdout.readline().split()[-1]), folder / "grunt.yaml")

    yield run
    stop()


@pytest.fixture
def editor(folder, castle_editor):
    return castle_editor


def files(editor):
    return editor.page.get_by_role("region", name="Files")


def click(editor, name, role="button"):
    editor.page.get_by_role(role, name=name).first.click()
    editor.settle()


def expect_shown(editor, name):
    expect(files(editor).locator("[aria-current=true]")).to_contain_text(name)
    editor.settle()


def visit(editor, name):
    files(editor).get_by_role("button", name=name).click()
    expect_shown(editor, name)


def set_field(editor, address, label, text):
    editor.select(*address)
    editor.inspector.get_by_label(label).first.click()
    editor.type(text)


def test_files_are_listed_made_and_opened_with_changes_kept(editor, folder):
    for name in FILES:
        expect(files(editor).get_by_role("button", name=name)).to_have_count(1)
    set_field(editor, (*STATES, "Fight", "transitions", 0), "When", "distance > 22")

    click(editor, "New file")
    click(editor, "New variant of grunt.yaml", "option")
    editor.answer("veteran")
    expect_shown(editor, "veteran.yaml")
    expect(editor.drawn(*STATES, "Fight", "transitions", 0)).to_contain_text("distance > 22")
    editor.part(*STATES, "Idle").dblclick()
    expect_shown(editor, "grunt.yaml")
    expect(editor.inspector.get_by_label("Name").first).to_have_value("Idle")

    editor.part(*STATES, "Hurt").dblclick()
    expect_shown(editor, SHARED)
    expect(editor.canvas).to_contain_text("Used by archer.yaml")
    expect(editor.page.locator("[data-problem=danger]")).to_have_count(0)
    set_field(editor, ("define", "Stagger", "transitions", 0), "When", "helth > 0")
    expect(editor.page.get_by_role("region", name="Tools")).to_contain_text('did you mean "health"?')
    click(editor, "Undo")

    assert castle.on_disk(folder).items() >= FILES.items()
    editor.save()
    assert castle.on_disk(folder) == FILES | {
        "grunt.yaml": FILES["grunt.yaml"].replace("> 20", "> 22"),
        "veteran.yaml": "cunning: 1\nextends: grunt.yaml\n",
    }


def test_a_rename_is_one_undo_and_one_save_and_a_shared_edit_asks(editor, folder):
    editor.select(*STATES, "Idle")
    editor.press("F2")
    editor.answer("Calm")
    touched = "Also changed elite.yaml, boss.yaml, and stories/grunt.scenario.yaml."
    expect(editor.page.get_by_role("log")).to_have_text(touched)
    changed = files(editor).locator(".tag")
    expect(changed).to_have_count(4)
    visit(editor, "elite.yaml")
    click(editor, "Undo")
    expect_shown(editor, "grunt.yaml")
    expect(changed).to_have_count(0)
    click(editor, "Redo")

    theirs = {"boss.yaml": FILES["boss.yaml"].replace("0.1", "0.2")}
    editor.settle()
    castle.write(folder, theirs)
    editor.press("ControlOrMeta+s")
    assert castle.on_disk(folder).items() >= (FILES | theirs).items()
    click(editor, "Keep both")
    editor.save()
    renamed = {name: text.replace("Idle", "Calm") for name, text in (FILES | theirs).items()}
    assert castle.on_disk(folder) == renamed

    editor.select("define", "Rest", "states", "Sit")
    for answer in ("Cancel", "For everyone"):
        editor.press("F2")
        editor.answer("Kneel")
        expect(editor.page.get_by_role("dialog", name="For whom")).to_contain_text("also used by archer.yaml")
        click(editor, answer)
        expect(changed).to_have_count(0 if answer == "Cancel" else 1)
    editor.save()
    assert castle.on_disk(folder) == renamed | {SHARED: FILES[SHARED].replace("Sit", "Kneel")}


def test_typing_goes_on_through_the_question_and_variants_follow_only_the_finished_name(editor, folder):
    editor.select("define", "Stagger")
    editor.select("define", "Stagger", "transitions", 0)
    editor.inspector.get_by_label("When").click()
    editor.page.keyboard.type("hits ")
    expect(editor.page.get_by_role("dialog", name="For whom")).to_be_visible()
    editor.page.keyboard.type("> 0")
    click(editor, "For everyone")

    editor.select(*STATES, "Idle")
    editor.select(*STATES, "Idle", "transitions", 0)
    # On its way, the name is empty, and then that of the next transition.
    for name in ("", "doze", "dozer"):
        editor.inspector.get_by_label("Name").fill(name)
        editor.settle()
    editor.save()
    renamed = {name: text.replace("notice", "dozer") for name, text in FILES.items()}
    guarded = FILES[SHARED].replace("true}", "true, when: hits > 0}")
    assert castle.on_disk(folder) == renamed | {SHARED: guarded}


def test_stories_are_played_marked_and_kept_from_the_sandbox(editor, folder):
    tools = editor.page.get_by_role("region", name="Tools")
    editor.show("Stories")
    expect(tools).to_contain_text("5 passed, 0 failed")
    expect(editor.drawn(*STATES, "Dead")).to_have_attribute("data-problem", "plain")
    set_field(editor, (*STATES, "Idle", "transitions", 1), "On", "Night")
    expect(tools.locator("summary").first).to_contain_text(
        "it naps tick 67: within 1.1 s, expected to be in Nap"
    )
    expect(editor.drawn(*STATES, "Idle")).to_have_attribute("data-problem", "danger")
    click(editor, "Undo")

    editor.show("Sandbox")
    expect(tools.get_by_label("Active")).to_have_text("Idle")
    castle.write(folder, {SHARED: FILES[SHARED].replace("to: Fight, done: true", "to: Fight, on: Recover")})
    expect(tools.get_by_role("button", name="Recover")).to_be_visible()
    castle.write(folder)
    expect(tools.get_by_role("button", name="Recover")).to_have_count(0)
    tools.get_by_role("slider", name="health").fill("0")
    click(editor, "Step one tick")
    expect(tools.get_by_label("Active")).to_have_text("Dead")
    click(editor, "Keep as story")
    editor.answer("it dies")
    expect(tools).to_contain_text("6 passed, 0 failed")
    expect(editor.drawn(*STATES, "Dead")).not_to_have_attribute("data-problem", "plain")
    editor.save()
    assert run_scenarios(folder, root=folder, only="it dies").passed


def test_unsaved_work_outlasts_the_tab_and_the_server(start, folder):
    editor = start()
    visit(editor, "grunt.yaml")
    editor.select(*STATES, "Idle")
    editor.press("F2")
    editor.answer("Calm")
    editor.page.close()
    theirs = {"elite.yaml": FILES["elite.yaml"].replace("reach: 6", "reach: 7")}
    castle.write(folder, theirs)

    editor = start("grunt.yaml")
    expect(editor.page.get_by_role("alert")).to_contain_text("were left unsaved")
    click(editor, "Restore")
    expect(editor.drawn(*STATES, "Calm")).to_be_visible()
    click(editor, "Keep both")
    editor.save()
    assert castle.on_disk(folder) == {
        name: text.replace("Idle", "Calm") for name, text in (FILES | theirs).items()
    }
