"""In a real browser: no gesture loses work, and a designer can find each command with the mouse."""

from playwright.sync_api import expect
from ruamel.yaml import YAML

GUARD = """\
cunning: 1
inputs: {health: {type: float, min: 0, max: 100}, sees_player: bool}
root:
  machine:
    states:
      Idle:
        transitions: [{to: Chase, when: sees_player}, {to: Dead, when: health <= 0}]
      Chase: # after the player
        do:
          - timeout: # give up
              seconds: 2
              do: run # fast
          - aim
          - shout
          - fire
        transitions: [{to: Strike, on: Near}]
      Strike:
        transitions: [{to: Chase, on: Far}]
      Combat:
        states: {Block: {}}
      Dead: {}
"""
STATES = ("root", "machine", "states")
STEPS = (*STATES, "Chase", "do")


def states_in(text):
    return YAML(typ="safe").load(text)["root"]["machine"]["states"]


def button(editor, name):
    return editor.canvas.get_by_role("button", name=name, exact=True)


def field(editor, name):
    return editor.inspector.get_by_role("combobox", name=name, exact=True).first


def also_select(editor, *address):
    editor.part(*address).click(position={"x": 30, "y": 9}, modifiers=["Shift"])


def test_a_nodes_comments_outlast_another_kind_and_unwrapping_and_a_selection_is_dragged_whole(open_editor):
    editor = open_editor(GUARD)
    editor.drawn(*STEPS, 0).get_by_text("timeout").click()
    field(editor, "Kind of node").fill("cooldown")
    editor.press("Enter")
    assert editor.save() == GUARD.replace("timeout", "cooldown")
    button(editor, "Unwrap").click()
    assert "          # give up\n          - run # fast\n" in editor.save()

    editor.select(*STEPS, 0)
    also_select(editor, *STEPS, 2)
    editor.drag(editor.drawn(*STEPS, 2), editor.drawn(*STEPS, 3), down=0.9)
    assert states_in(editor.save())["Chase"]["do"] == ["aim", "fire", "run", "shout"]
    editor.press("Alt+ArrowUp")
    assert states_in(editor.save())["Chase"]["do"] == ["aim", "run", "shout", "fire"]

    editor.select(*STEPS, 1)
    editor.press("ControlOrMeta+x")
    editor.select(*STATES, "Dead")
    editor.press("ControlOrMeta+v")
    assert editor.save().endswith("      Dead:\n        # give up\n        do: run # fast\n")


def test_cutting_duplicating_and_reordering_states_keep_their_transitions(open_editor):
    editor = open_editor(GUARD)
    said = editor.page.get_by_role("log")
    editor.select(*STATES, "Chase")
    also_select(editor, *STATES, "Strike")
    editor.press("ControlOrMeta+d")
    states = states_in(editor.save())
    assert [states[name]["transitions"][0]["to"] for name in ("Chase2", "Strike2")] == ["Strike2", "Chase2"]
    editor.press("ControlOrMeta+z")

    editor.select(*STATES, "Chase")
    editor.press("ControlOrMeta+x")
    expect(editor.drawn(*STATES, "Chase")).to_have_attribute("data-cut", "true")
    editor.select(*STATES, "Combat", "states", "Block")
    editor.press("ControlOrMeta+v")
    text = editor.save()
    assert states_in(text)["Idle"]["transitions"][0]["to"] == "Combat/Chase"
    assert "Chase: # after the player" in text

    editor.select(*STATES, "Strike")
    also_select(editor, *STATES, "Dead")
    editor.drag(editor.part(*STATES, "Dead"), editor.part(*STATES, "Idle"), down=0.1)
    expect(said).to_have_text('"Strike" is first now, so its layer starts there.')
    assert list(states_in(editor.save())) == ["Strike", "Dead", "Idle", "Combat"]


def test_a_typed_name_is_an_unsaved_change_and_a_taken_one_is_said(open_editor):
    editor = open_editor(GUARD)
    page = editor.page
    is_guarded = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    editor.select(*STATES, "Strike")
    assert not page.evaluate(is_guarded)
    field(editor, "Name").fill("Hit")
    expect(page.locator(".top-status")).to_have_text("Changed")
    assert page.evaluate(is_guarded)
    page.get_by_role("button", name="Save", exact=True).click()
    editor.settle()
    expect(page.locator(".top-status")).to_have_text("Saved")
    assert editor.path.read_text(encoding="utf-8") == GUARD.replace("Strike", "Hit")

    field(editor, "Name").fill("Idle")
    editor.select(*STATES, "Dead")
    expect(page.get_by_role("log")).to_have_text('There is already a "Idle" here.')


def test_a_playing_sandbox_gets_typed_text_only_once_it_is_entered(open_editor):
    editor = open_editor(GUARD)
    tools = editor.page.get_by_role("region", name="Tools")
    active = tools.get_by_role("status", name="Active")

    def play_on():
        """Wait for ticks that began after now."""
        editor.settle()
        for _ in range(3):
            clock = tools.locator(".sandbox-clock")
            expect(clock).not_to_have_text(clock.inner_text())

    editor.show("Sandbox")
    tools.get_by_role("button", name="Play").click()
    health = tools.get_by_role("spinbutton", name="health")
    health.fill("0")
    play_on()
    health.fill("0.5")
    health.press("Enter")
    editor.select(*STATES, "Idle", "transitions", 1)
    field(editor, "When").fill("health")
    play_on()
    expect(active).to_have_text("Idle")

    # A new transition has no guard yet.
    field(editor, "When").fill("health < 0.2")
    editor.select(*STATES, "Dead")
    button(editor, "+ Any state").click()
    play_on()
    expect(active).to_have_text("Idle")
    editor.page.keyboard.type("health < 20")
    editor.press("Enter")
    expect(active).to_have_text("Dead")


def test_every_button_of_the_toolbar_is_in_view_at_1024_pixels_and_the_graph_stays_put(open_editor):
    editor = open_editor(GUARD)
    editor.page.set_viewport_size({"width": 1024, "height": 700})
    hidden = """() => [...document.querySelectorAll(".graph-toolbar button, .top-bar button")]
      .filter((button) => {
        const { left, right, top } = button.getBoundingClientRect();
        return [left + 3, right - 3].some((x) => !button.contains(document.elementFromPoint(x, top + 9)));
      })
      .map((button) => button.textContent)"""
    heights = set()
    for address in ((*STATES, "Combat"), (*STEPS, 0, "timeout", "do"), (*STATES, "Idle", "transitions", 0)):
        editor.select(*address)
        assert editor.page.evaluate(hidden) == []
        heights.add(editor.canvas.locator(".graph-toolbar").bounding_box()["height"])
    assert len(heights) == 1


def test_a_variants_short_override_is_edited(open_editor, tmp_path):
    (tmp_path / "base.yaml").write_text(f"{GUARD}blackboard: {{reach: {{default: 2, max: 9}}}}\n")
    variant = "cunning: 1\nextends: base.yaml\nblackboard: {reach: 6}\n"
    editor = open_editor(variant)
    editor.select("blackboard", "reach")
    field(editor, "Default").fill("7")
    assert editor.save() == variant.replace("6", "7")
