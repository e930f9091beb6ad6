"""The inspector's forms, in a browser."""

import re
from pathlib import Path

from playwright.sync_api import expect
from ruamel.yaml import YAML

import cunning.arena
from cunning import Brain, loads

STATES = ("root", "machine", "states")
GUARD = """\
cunning: 1
inputs:
  distance: float
blackboard:
  mood: {default: calm, values: [calm, angry]}
root:
  machine:
    states:
      Idle:
        do: {wait: 2} # a breather
        transitions:
          - {to: Chase, when: distance < 5} # close enough
          - {to: Flee, on: Hit}
      Chase:
        do: [aim, shoot]
      Flee: {}
"""
GAME = '''\
from typing import Literal

from cunning import action


@action
def bow(ctx, depth: float, style: Literal["curt", "low"] = "curt", smiles: bool = False, times: int = 1):
    """Bends at the <b>waist</b>.

    Args:
        depth: How far down.
    """


def threat(ctx, foe):
    """How dangerous a foe is."""
    return 1.0
'''


def field(editor, name):
    return editor.inspector.get_by_role("combobox", name=name, exact=True)


def button(editor, name):
    return editor.inspector.get_by_role("button", name=name)


def faults(editor):
    return editor.inspector.locator(".form-fault > [role=alert]")


def options(editor):
    return editor.page.locator(".form-options code")


def enter(editor, text, *keys):
    """Type without waiting for the server, as a fast typist does."""
    editor.page.keyboard.type(text)
    for key in keys:
        editor.page.keyboard.press(key)


def saved(editor):
    return YAML(typ="safe", pure=True).load(editor.save())


def saved_state(editor, name):
    return saved(editor)["root"]["machine"]["states"][name]


def test_an_action_of_the_games_gets_a_form_from_its_signature(open_editor, tmp_path):
    (tmp_path / "game.py").write_text(GAME, encoding="utf-8")
    editor = open_editor("root: {machine: {states: {Idle: {}}}}\n", "--actions", "game.py")
    editor.select(*STATES, "Idle")
    field(editor, "Add node").click()
    expect(editor.page.get_by_role("option").filter(has_text="bow")).to_contain_text("at the <b>waist</b>.")
    enter(editor, "bo", "Enter")
    expect(field(editor, "Depth")).to_be_focused()
    expect(faults(editor)).to_have_text(['bow needs "depth"'])
    expect(editor.inspector).to_contain_text("How far down.")
    enter(editor, "=thr")
    expect(editor.page.get_by_role("option", name="threat")).to_contain_text("threat(foe) How dangerous")
    enter(editor, "", "Enter")
    with editor.slow_server():
        enter(editor, "now", "Escape", "Tab")
        enter(editor, "l", "Tab", "Space", "Tab", "ArrowUp")
        expect(field(editor, "Times")).to_have_value("2")
    arguments = {"depth": "=threat(now)", "style": "low", "smiles": True, "times": 2}
    assert saved_state(editor, "Idle") == {"do": {"bow": arguments}}


def test_a_utility_brain_is_made_from_an_empty_file_with_the_keyboard(open_editor):
    editor = open_editor("")
    field(editor, "Add input").focus()
    enter(editor, "hunger", "Enter", "Tab")
    enter(editor, "0", "Tab")
    enter(editor, "10")
    field(editor, "Add entry").focus()
    enter(editor, "appetite", "Enter")
    enter(editor, "2")
    field(editor, "Add node").focus()
    enter(editor, "util", "Enter")
    button(editor, "Go to utility").press("Enter")
    field(editor, "Add behavior").focus()
    enter(editor, "Rest", "Enter")
    enter(editor, "Eat", "Enter")
    button(editor, "Go to Rest").press("Enter")
    expect(field(editor, "Weight")).to_be_visible()
    field(editor, "Add node").focus()
    enter(editor, "wait", "Enter")
    enter(editor, "5")
    editor.select("root", "utility", "behaviors", "Eat")
    field(editor, "Add node").focus()
    enter(editor, "wait", "Enter")
    enter(editor, "1")
    field(editor, "Weight").focus()
    enter(editor, "=app", "Enter")
    button(editor, "Add consideration").press("Enter")
    enter(editor, "hun", "Enter")
    archetype = loads(editor.save())
    choices = []
    for hunger in (4, 6):
        brain = Brain(archetype, {"hunger": hunger})
        brain.tick(0.1)
        choices += brain.active
    assert choices == ["Rest", "Eat"]


def test_a_number_changes_its_own_line_and_is_one_step_of_undo(open_editor):
    editor = open_editor(GUARD)
    editor.select(*STATES, "Idle")
    field(editor, "Seconds").press("ControlOrMeta+a")
    enter(editor, "1,5")
    expect(faults(editor)).to_contain_text(["write a decimal point"])
    enter(editor, "", "Backspace", "Backspace")
    enter(editor, ".25", "ArrowUp")
    assert editor.save() == GUARD.replace("wait: 2", "wait: 1.26")
    expect(faults(editor)).to_have_count(0)
    editor.press("ControlOrMeta+z")
    expect(field(editor, "Seconds")).to_have_value("2")
    assert editor.save() == GUARD


def test_an_expression_completes_names_and_declares_a_new_one(open_editor):
    editor = open_editor(GUARD)
    editor.select(*STATES, "Idle", "transitions", 1)
    field(editor, "When").click()
    enter(editor, "mo", "Tab")
    enter(editor, ' == "')
    expect(options(editor)).to_have_text(["calm", "angry"])
    enter(editor, "", "ArrowDown", "Enter")
    enter(editor, " and is_i", "Enter")
    expect(options(editor)).to_have_text(["Idle", "Chase", "Flee"])
    enter(editor, "", "Enter")
    enter(editor, " and message.fa", "Enter")
    enter(editor, " and слышит")
    editor.settle()
    expect(faults(editor)).to_contain_text(['no input or blackboard entry "слышит"'])
    expect(field(editor, "When")).to_have_attribute("aria-invalid", "true")
    enter(editor, "", "Tab", "Tab", "Enter")
    expect(field(editor, "When")).to_be_focused()
    asset = saved(editor)
    assert asset["inputs"] == {"distance": "float", "слышит": "bool"}
    when = asset["root"]["machine"]["states"]["Idle"]["transitions"][1]["when"]
    assert when == 'mood == "angry" and is_in("Idle") and message.failed and слышит'
    expect(faults(editor)).to_have_count(0)


def test_typing_goes_on_in_an_item_that_has_moved(open_editor):
    editor = open_editor(GUARD)
    editor.select(*STATES, "Idle")
    button(editor, "Add transition").click()
    enter(editor, "Fl", "Enter", "Tab")
    enter(editor, "distance < 1", "Alt+ArrowUp", "Alt+ArrowUp")
    enter(editor, "0")
    text = editor.save()
    assert "{to: Chase, when: distance < 5} # close enough" in text
    assert saved_state(editor, "Idle")["transitions"] == [
        {"to": "Flee", "when": "distance < 10"},
        {"to": "Chase", "when": "distance < 5"},
        {"to": "Flee", "on": "Hit"},
    ]


def test_nodes_are_dragged_removed_and_changed_to_another_kind(open_editor):
    drawn = "{random: {do: [aim, {repeat: {times: 3, do: shoot}}, hide], weights: [1, 2, 3]}}"
    editor = open_editor(GUARD.replace("[aim, shoot]", drawn))
    editor.select(*STATES, "Chase")
    with editor.slow_server():
        button(editor, "Details of hide").drag_to(button(editor, "Details of aim"))
        button(editor, "Remove aim").press("Enter")
        expect(field(editor, "Add node").first).to_be_focused()
    field(editor, "Kind of node").last.click()
    enter(editor, "retry", "Enter")
    children = ["hide", {"retry": {"times": 3, "do": "shoot"}}]
    assert saved_state(editor, "Chase")["do"] == {"random": {"do": children, "weights": [3, 2]}}


def test_a_new_name_is_followed_and_a_taken_one_refused(open_editor):
    editor = open_editor(GUARD)
    editor.select(*STATES, "Chase")
    field(editor, "Name").fill("Flee")
    expect(faults(editor)).to_have_text(['There is already a "Flee" here.'])
    field(editor, "Name").fill("Hunt")
    assert editor.save() == GUARD.replace("Chase", "Hunt")
    expect(field(editor, "Name")).to_be_focused()


def test_an_emptied_field_leaves_no_key_and_a_lock_takes_an_expression(open_editor):
    editor = open_editor(GUARD)
    editor.select(*STATES, "Idle")
    button(editor, "→ Chase").first.click()
    field(editor, "To").press("Tab")
    enter(editor, "", "Backspace", "Tab", "Tab")
    enter(editor, "3")
    editor.inspector.get_by_role("checkbox", name="Uninterruptible").press("=")
    enter(editor, "elapsed < 1")
    idle = saved_state(editor, "Idle")
    assert (idle["transitions"][0], idle["uninterruptible"]) == ({"to": "Chase", "after": 3}, "elapsed < 1")


def test_a_rule_is_added_with_the_assets_own_states_and_messages(open_editor):
    editor = open_editor(GUARD)
    button(editor, "Add rule").click()
    enter(editor, "a hit scares")
    field(editor, "From").click()
    enter(editor, "Id", "Enter")
    enter(editor, ", Ch", "Enter")
    field(editor, "On").click()
    expect(options(editor)).to_have_text(["Hit"])
    enter(editor, "", "ArrowDown", "Enter")
    field(editor, "Reaches").focus()
    enter(editor, "Fl", "Enter")
    rule = {"name": "a hit scares", "from": ["Idle", "Chase"], "on": "Hit", "reaches": "Flee"}
    assert saved(editor)["rules"] == [rule]


def test_a_finding_is_ignored_with_a_reason(open_editor):
    editor = open_editor(GUARD)
    editor.select(*STATES, "Flee")
    button(editor, "More fields").click()
    field(editor, "Add finding").click()
    enter(editor, "dead", "Enter")
    expect(faults(editor)).to_have_text(["say in words why dead-end is ignored here"])
    enter(editor, "the game removes it")
    assert saved_state(editor, "Flee") == {"ignore": {"dead-end": "the game removes it"}}


def test_latch_can_be_false_or_true_or_left_out(open_editor):
    editor = open_editor(GUARD.replace("# a breather", "\n        uninterruptible: true"))
    editor.select(*STATES, "Idle", "transitions", 1)
    editor.show("Problems")
    tools = editor.page.get_by_role("region", name="Tools")
    expect(tools).to_contain_text("latch: false")
    button(editor, "More fields").click()
    for choice, written in [("false", {"latch": False}), ("true", {"latch": True}), ("\u2014", {})]:
        field(editor, "Latch").select_option(label=choice)
        assert saved_state(editor, "Idle")["transitions"][1] == {"to": "Flee", "on": "Hit", **written}
        expect(tools.get_by_text("latch: false")).to_have_count(0 if written else 1)


def test_passing_through_every_field_changes_no_byte(open_editor):
    text = (Path(cunning.arena.__file__).parent / "assets/imp.yaml").read_text(encoding="utf-8")
    editor = open_editor(text)
    closed = editor.inspector.locator(":is(.form-opener, .form-more)[aria-expanded=false]:visible")
    visited = set()
    for state in (None, "Search"):
        if state:
            editor.select(*STATES, state)
        while closed.count():
            closed.evaluate_all("buttons => buttons.forEach((button) => button.click())")
        visited.update(
            editor.inspector.locator(".form :is(input, select, textarea)").evaluate_all(
                "fields => fields.map((field) => (field.focus(), field.blur(), field.ariaLabel))"
            )
        )
    assert {"Type", "Default", "Reaches", "Target", "Latch"} <= visited
    editor.settle()
    expect(editor.page.get_by_role("button", name=re.compile("^Undo"))).to_be_disabled()
    assert editor.save() == text
