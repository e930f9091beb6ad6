"""The curve editor, the sweep, the sandbox and what-if, in a real browser."""

import re

import pytest
from playwright.sync_api import expect
from ruamel.yaml import YAML

from cunning import Recorder
from cunning.arena.cast import SHIPPED
from cunning.arena.session import Session
from cunning.arena.things import PLAYER_HEALTH, Controls
from cunning.formats.atomic import write_atomically
from support.patience import PATIENCE

SOLDIER = (SHIPPED / "soldier.yaml").read_text(encoding="utf-8")
GOOD_RANGE = ("root", "utility", "behaviors", "Shoot", "considerations", 0)
FIGHTER = """\
cunning: 1
inputs: {health: {type: float, min: 0, max: 100}}
root:
  utility:
    reconsider_on: [Hit]
    every: never
    behaviors:
      Shoot: {weight: 0.25, do: [aim, fire]}
      Heal:
        considerations: [health]
        do: bandage
"""
HEALTH = ("root", "utility", "behaviors", "Heal", "considerations", 0)


def drag(editor, handle, dx, dy):
    box, mouse = handle.bounding_box(), editor.page.mouse
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + dx, y + dy, steps=3)
    mouse.up()
    editor.settle()


def key(editor, number):
    return editor.inspector.get_by_role("slider", name=f"Key {number}")


def saved_curve(editor):
    heal = YAML(typ="safe").load(editor.save())["root"]["utility"]["behaviors"]["Heal"]
    return heal["considerations"][0]["curve"]


class Duel:
    """The arena with one Soldier, who is kept on its last bullet at its favorite range from the player."""

    def __init__(self, assets=None):
        self.session = Session(seed=1, assets=assets)
        self.world = self.session.game.world
        self.world.next_wave_at = 1e9
        self.soldier = self.world.add_npc("Soldier", (16.5, 13.5))

    def step(self):
        self.soldier.position, self.soldier.ammo, self.soldier.facing = (16.5, 13.5), 1, 1.57
        self.world.player.position, self.world.player.health = (16.5, 19.5), PLAYER_HEALTH
        self.session.step(Controls())

    def seconds_in(self, behavior):
        return self.session.visits["Soldier"][behavior] / 60


def test_dragging_a_key_while_the_arena_runs_changes_what_a_soldier_chooses(
    tmp_path, run_game, open_page, editor_on
):
    duel = Duel(tmp_path)
    duel.step()  # The Soldier gets its brain, and so the editor its file.
    game = run_game(duel.session.game.director, duel.step)
    file = next(each["id"] for each in game.editor("session")["files"] if each["name"] == "soldier.yaml")
    page = open_page(f"{game.url}&edit={file}")
    editor = editor_on(page, tmp_path / "soldier.yaml")

    def wait_for(behavior):
        for _ in range(PATIENCE * 10):
            if duel.seconds_in(behavior) > 0.5:
                return
            editor.page.wait_for_timeout(100)
        pytest.fail(f"the Soldier did not {behavior}: {duel.session.visits}")

    editor.select(*GOOD_RANGE)
    wait_for("Shoot")
    drag(editor, key(editor, 2), 0, 200)
    assert duel.seconds_in("TakeCover") == 0
    assert editor.save() == SOLDIER.replace("[0.3, 1]", "[0.3, 0]")
    wait_for("TakeCover")


def test_what_if_reports_no_difference_until_an_edit_and_again_after_its_undo(tmp_path, open_editor):
    duel = Duel()
    with Recorder(tmp_path / "duel.db") as recorder:
        recorder.attach(duel.session.game.director)
        for _ in range(240):
            duel.step()
    editor = open_editor(SOLDIER, "--recording", "duel.db")
    page = editor.page
    editor.show("What if")
    nothing = page.get_by_text("None of").filter(has_text="would have differed")
    marks = page.get_by_role("region", name="Timeline of differences").locator("path")
    expect(nothing).to_be_visible()
    expect(nothing).not_to_contain_text("unknown")
    expect(page.get_by_text("Each decision is judged alone")).to_be_visible()
    expect(marks).to_have_count(0)

    editor.select(*GOOD_RANGE)
    drag(editor, key(editor, 2), 0, 200)
    expect(page.get_by_role("list", name="Differences")).to_contain_text("Shoot to TakeCover")
    expect(marks).to_have_count(1)
    editor.press("ControlOrMeta+z")
    expect(nothing).to_be_visible()

    editor.press("ControlOrMeta+Shift+z")
    marks.click(position={"x": 1, "y": 8})
    expect(page.locator(".editor")).to_be_hidden()
    assert "agent=1" in page.url
    page.go_back()
    expect(page.get_by_role("list", name="Differences")).to_be_visible()


def test_presets_sliders_keys_and_tangents_write_the_curve_and_the_sweep_follows(open_editor):
    editor = open_editor(FIGHTER)
    page, inspector = editor.page, editor.inspector
    editor.show("Sweep")
    winners = page.get_by_role("list", name="Winners").get_by_role("listitem")
    expect(winners).to_have_text(["Shoot", "Heal"])
    editor.select(*HEALTH)
    inspector.get_by_role("button", name="Falling", exact=True).click()
    expect(winners.first).to_have_attribute("title", "Heal: 0 to 75")
    with editor.slow_server():
        inspector.get_by_role("slider", name="y_shift").fill("0.75")
        # It would trace the curve as it was before.
        expect(inspector.get_by_role("option", name="keys", exact=True)).to_be_disabled()
    expect(winners.first).to_have_attribute("title", "Heal: 0 to 50")
    assert saved_curve(editor) == {"linear": {"slope": -1, "y_shift": 0.75}}

    inspector.get_by_role("combobox", name="Shape").select_option("keys")
    assert saved_curve(editor) == {"keys": [[0, 0.75], [0.75, 0], [1, 0]]}
    key(editor, 3).click()
    editor.press("Delete")
    key(editor, 2).click()
    editor.press("Shift+ArrowUp", "ArrowRight")
    inspector.get_by_role("application", name="Plot of the curve").dblclick(position={"x": 120, "y": 40})
    inspector.get_by_role("button", name="Smooth all").click()
    editor.settle()
    drag(editor, inspector.locator("[data-side=leave]"), 0, -60)
    first, added, last = saved_curve(editor)["keys"]
    assert (first, last) == ({"x": 0, "y": 0.75, "mode": "cubic"}, [0.76, 0.1])
    assert added["arrive"] == added["leave"] > 0


def test_the_sandbox_runs_by_sliders_and_buttons_and_outlives_an_edit(open_editor):
    editor = open_editor(FIGHTER)
    tools = editor.page.get_by_role("region", name="Tools")
    editor.show("Sandbox")
    active = tools.get_by_role("status", name="Active")
    expect(active).to_have_text("Heal")
    tools.get_by_role("slider", name="health").fill("10")
    expect(tools.get_by_role("note")).to_contain_text("Paused")
    tools.get_by_role("button", name="Hit").click()
    expect(active).to_have_text("Shoot")
    expect(tools.get_by_role("note")).to_have_count(0)
    tools.get_by_role("button", name="Succeed aim").click()
    expect(tools.get_by_role("button", name="Fail fire")).to_be_visible()

    editor.show("Sweep")
    editor.select(*HEALTH)
    editor.inspector.get_by_role("button", name="Falling", exact=True).click()
    editor.settle()
    editor.show("Sandbox")
    tools.get_by_role("button", name="Step one tick").click()
    expect(tools.get_by_role("button", name="Fail fire")).to_be_visible()
    tools.get_by_role("checkbox", name="Succeed by themselves").check()
    tools.get_by_role("button", name="Play").click()
    expect(active).to_have_text("Heal")
    expect(tools.get_by_role("region", name="Events")).to_contain_text("fire succeeded")


def test_a_curve_from_define_is_edited_there(open_editor):
    shared = (
        FIGHTER.replace("[health]", "[{value: health, curve: {use: Ramp}}]") + "define:\n  Ramp: linear\n"
    )
    editor = open_editor(shared)
    editor.select(*HEALTH)
    editor.inspector.get_by_role("button", name="Bell").click()
    assert editor.save() == shared.replace("Ramp: linear", "Ramp: normal")

    near = "  Near: {value: health * 2, curve: {value_keys: [[0, 1], [200, 0]]}}\n"
    shared = f"{FIGHTER.replace('[health]', '[{use: Near}]')}define:\n{near}"
    write_atomically(editor.path, shared.encode())
    expect(key(editor, 2)).to_be_visible()
    editor.inspector.get_by_role("button", name="Bell").click()
    # All who use it need the range that its keys had.
    assert editor.save() == shared.replace(near, "  Near: {value: health * 2, curve: normal, max: 200}\n")


def test_a_consideration_from_define_shows_and_changes_its_real_curve(open_editor):
    text = FIGHTER.replace("[health]", "[{use: {Hurt: {k: 3}}}]") + (
        "define:\n  Hurt:\n    parameters: {k: 1}\n    value: health\n    role: both\n"
        "    curve: {polynomial: {slope: -1, exponent: =k, y_shift: 1}}\n"
    )
    editor = open_editor(text)
    editor.select(*HEALTH)
    plot = editor.inspector.get_by_role("application", name="Plot of the curve")
    expect(editor.inspector.get_by_role("combobox", name="Role")).to_contain_text("both (default)")
    plot.hover(position={"x": plot.bounding_box()["width"] / 2 + 5, "y": 50})
    expect(plot).to_contain_text("50 scores 0.88")
    editor.inspector.get_by_role("slider", name="y_shift").fill("0.9")
    assert editor.save() == text.replace("y_shift: 1", "y_shift: 0.9")
    editor.inspector.get_by_role("button", name="Change it here alone").click()
    assert saved_curve(editor) == {"polynomial": {"slope": -1, "exponent": 3, "y_shift": 0.9}}


def test_keys_are_shown_and_typed_in_the_axiss_units_and_delete_removes_only_keys(open_editor):
    curve = "{value: health, max: 24, curve: {keys: [[0.25, 0], [0.5, 1], [1, 1]]}}"
    editor = open_editor(FIGHTER.replace("[health]", f"[{curve}]"))
    inspector = editor.inspector
    x = inspector.get_by_role("spinbutton", name="x")
    editor.select(*HEALTH)
    expect(x).to_have_value("6")
    x.fill("7")
    x.press("Enter")
    assert saved_curve(editor)["keys"][0] == [7 / 24, 0]
    inspector.get_by_role("combobox", name="Shape").select_option("value_keys")
    key(editor, 2).click()
    editor.press("Shift+ArrowRight")
    assert saved_curve(editor) == {"value_keys": [[7, 0], [13, 1], [24, 1]]}

    inspector.get_by_role("application", name="Plot of the curve").dblclick(position={"x": 40, "y": 40})
    expect(key(editor, 4)).to_be_visible()
    editor.press("Delete")
    inspector.get_by_role("button", name="Add a key").click()
    editor.press("Delete")
    assert saved_curve(editor) == {"value_keys": [[7, 0], [13, 1], [24, 1]]}
    key(editor, 3).click()
    editor.press("Delete", "Delete", "Delete", "Backspace")
    assert saved_curve(editor) == {"value_keys": [[7, 0]]}


def test_the_early_presets_keep_their_direction_at_any_exponent(open_editor):
    editor = open_editor(FIGHTER)
    editor.show("Sweep")
    editor.select(*HEALTH)
    winners = editor.page.get_by_role("list", name="Winners").get_by_role("listitem")
    for preset, order in (("Rising early", ["Shoot", "Heal"]), ("Falling early", ["Heal", "Shoot"])):
        editor.inspector.get_by_role("button", name=preset).click()
        for exponent in (2, 0.5):
            editor.inspector.get_by_role("slider", name="exponent").fill(str(exponent))
            crossing = 100 * (0.25 if order[0] == "Shoot" else 0.75) ** (1 / exponent)
            title = re.compile(rf"{order[0]}: 0 to {int(crossing)}(\.|$)")
            expect(winners.first).to_have_attribute("title", title)
            expect(winners).to_have_text(order)


def test_the_sweep_opens_on_what_is_selected_and_keeps_to_whole_numbers(open_editor):
    text = FIGHTER.replace("inputs: {", "inputs: {ammo: {type: int, min: 0, max: 6}, ")
    editor = open_editor(text + "      Reload: {do: reload, weight: 2, considerations: [1 - ammo / 6]}\n")
    editor.select("root", "utility", "behaviors", "Reload", "considerations", 0)
    editor.show("Sweep")
    swept = editor.page.get_by_role("combobox", name="Swept input")
    expect(swept).to_have_value("ammo")
    winners = editor.page.get_by_role("list", name="Winners").get_by_role("listitem")
    expect(winners.first).to_have_attribute("title", "Reload: 0 to 4")
    expect(winners.last).to_have_attribute("title", "Heal: 5 to 6")
    editor.select(*HEALTH)
    expect(swept).to_have_value("health")
