"""Brains built and reshaped in a real browser, with the mouse and the keyboard."""

from types import SimpleNamespace

from playwright.sync_api import expect
from ruamel.yaml import YAML

from cunning import RUNNING, Brain, action, load

STATES = ("root", "machine", "states")
BEHAVIORS = ("root", "utility", "behaviors")

SENTRY = """\
cunning: 1
inputs: {noise: float}
root:
  machine:
    states:
      Rest:
        transitions:
          - {to: Look, when: noise > 1} # a twig
          - {to: Look, on: Alarm}
      Look:
        do: peer
        transitions: [{to: Rest, after: 2}]
      Hunt: {}
"""


def saved_data(editor):
    return YAML(typ="safe").load(editor.save())


def title(editor, *address):
    return editor.drawn(*address).locator(".graph-title")


def port(editor, *address):
    return editor.drawn(*address).locator(".editor-port")


def test_a_guard_of_two_levels_is_built_from_an_empty_file_and_behaves(open_editor):
    editor = open_editor("")
    editor.canvas.get_by_role("button", name="State machine").click()
    editor.answer("Patrol")
    for name in ("Chase", "Attack"):
        editor.press("s")
        editor.answer(name)
    editor.press("a")
    editor.answer("strike")
    editor.page.get_by_role("button", name="Add an input").click()
    editor.answer("distance")

    editor.drag(port(editor, *STATES, "Chase"), title(editor, *STATES, "Attack"))
    editor.type("distance < 1")
    title(editor, *STATES, "Chase").click()
    title(editor, *STATES, "Attack").click(modifiers=["Shift"])
    editor.press("g")
    editor.answer("Combat")
    editor.press("t")
    editor.answer("Patrol")
    editor.type("distance > 8")
    editor.drag(port(editor, *STATES, "Patrol"), title(editor, *STATES, "Combat"))
    editor.type("distance < 5")
    editor.save()

    @action
    def strike(ctx):
        ctx.agent.blows += 1
        return RUNNING

    guard = SimpleNamespace(distance=0, blows=0)
    brain, seen = Brain(load(editor.path, actions=[strike]), guard), []
    for guard.distance in (10, 4, 0.5, 9):
        brain.tick(0.1)
        seen += brain.active
    assert seen == ["Patrol", "Combat/Chase", "Combat/Attack", "Patrol"]
    assert guard.blows == 1


def test_states_are_renamed_nested_copied_and_deleted_and_undo_restores_every_byte(open_editor):
    editor = open_editor(SENTRY)
    title(editor, *STATES, "Look").dblclick()
    editor.answer("Rest")
    expect(editor.page.get_by_role("alert")).to_have_text('There is already a "Rest" here.')
    editor.press("ControlOrMeta+a")
    editor.answer("Scan")
    assert editor.save() == SENTRY.replace("Look", "Scan")

    editor.drag(title(editor, *STATES, "Scan"), title(editor, *STATES, "Hunt"))
    editor.press("ControlOrMeta+d")
    assert list(saved_data(editor)["root"]["machine"]["states"]["Hunt"]["states"]) == ["Scan", "Scan2"]

    editor.press("l")
    editor.answer("Peering")
    expect(editor.drawn("define", "Peering", "transitions", 0)).to_have_text("after 2")
    title(editor, *STATES, "Hunt", "states", "Scan").click(button="right")
    editor.page.get_by_role("option", name="Delete").click()
    expect(editor.page.get_by_role("log")).to_have_text(
        'Removed 2 transitions into Scan. "Scan2" is first now, so its layer starts there.'
    )
    data = saved_data(editor)
    assert data["define"]["Peering"]["do"] == "peer"
    assert data["root"]["machine"]["states"]["Hunt"] == {"states": {"Scan2": {"use": "Peering"}}}

    editor.press(*["ControlOrMeta+z"] * 5)
    assert editor.save() == SENTRY
    editor.press("ControlOrMeta+Shift+z")
    assert editor.save() == SENTRY.replace("Look", "Scan")


def test_transitions_are_redirected_ranked_and_drawn_to_new_states(open_editor):
    editor = open_editor(SENTRY)
    editor.drag(editor.drawn(*STATES, "Rest", "transitions", 1), title(editor, *STATES, "Hunt"))
    editor.select(*STATES, "Rest", "transitions", 1)
    editor.inspector.get_by_label("Priority").fill("5")
    expect(editor.drawn(*STATES, "Rest", "transitions", 1)).to_contain_text("(priority: 5)")

    editor.drag(port(editor, *STATES, "Hunt"), editor.canvas.locator(".react-flow__pane"), down=0.98)
    editor.answer("Dead")
    editor.type("noise > 9")
    editor.select(*STATES, "Look")
    editor.press("h", "Shift+T")
    editor.type("noise < 0")

    machine = saved_data(editor)["root"]["machine"]
    assert machine["states"]["Rest"]["transitions"][1] == {"to": "Hunt", "on": "Alarm", "priority": 5}
    assert machine["states"]["Hunt"] == {"transitions": [{"to": "Dead", "when": "noise > 9"}]}
    assert (machine["initial"], machine["any"]) == ("Look", [{"to": "Look", "when": "noise < 0"}])


def test_a_frame_selects_the_states_in_it_and_the_outline_reorders_them(open_editor):
    editor = open_editor(SENTRY)
    editor.drag(editor.part(*STATES, "Hunt"), editor.part(*STATES, "Look"), down=0.1)
    assert list(saved_data(editor)["root"]["machine"]["states"]) == ["Rest", "Hunt", "Look"]

    whole, mouse = editor.drawn("root").bounding_box(), editor.page.mouse
    editor.page.keyboard.down("Shift")
    mouse.move(whole["x"] - 9, whole["y"] - 9)
    mouse.down()
    mouse.move(whole["x"] + whole["width"], whole["y"] + whole["height"], steps=3)
    mouse.up()
    editor.page.keyboard.up("Shift")
    editor.press("g")
    editor.answer("Awake")
    assert list(saved_data(editor)["root"]["machine"]["states"]["Awake"]["states"]) == [
        "Rest",
        "Hunt",
        "Look",
    ]


def test_a_tree_grows_by_adding_wrapping_dragging_and_lifting(open_editor):
    editor, children = open_editor(""), ("root", "selector")
    for word in ("selector", "flee", "aim", "shoot", "idle"):
        editor.press("a")
        editor.answer(word)
    editor.press("ArrowUp", "Shift+ArrowUp", "w")
    editor.answer("timeout")
    editor.type("3")
    editor.drag(editor.drawn(*children, 0), editor.drawn(*children, 2), down=0.9)
    editor.press("Alt+ArrowUp", "l")
    editor.answer("Escape")
    editor.drag(editor.part("define", "Escape"), editor.drawn(*children, 0, "timeout", "do"))
    editor.select(*children, 2)
    editor.press("ControlOrMeta+x")
    editor.select(*children, 0, "timeout", "do", "sequence", 0)
    editor.press("ControlOrMeta+v")

    data = saved_data(editor)
    attack = {"sequence": ["aim", "idle", "shoot", {"use": "Escape"}]}
    assert data["root"] == {"selector": [{"timeout": {"seconds": 3, "do": attack}}, {"use": "Escape"}]}
    assert data["define"] == {"Escape": "flee"}


def test_a_utility_selector_is_built_by_keys_alone_and_chooses(open_editor):
    editor = open_editor("")
    editor.press("i")
    editor.answer("hunger")
    editor.press("Escape", "Shift+I")
    editor.answer("boredom")
    editor.type("0.5")
    for name, value in (("Eat", "hunger"), ("Play", "boredom")):
        editor.press("b")
        editor.answer(name)
        editor.press("a")
        editor.answer(name.lower())
        editor.press("c")
        editor.type(value)
    expect(editor.drawn(*BEHAVIORS, "Eat", "considerations", 0)).to_have_text("hunger")
    editor.save()

    busy = {name: action(lambda ctx: RUNNING) for name in ("eat", "play")}
    cat = SimpleNamespace(hunger=0)
    brain, seen = Brain(load(editor.path, actions=busy), cat), []
    for cat.hunger in (0.2, 0.9):
        brain.tick(0.1)
        seen += brain.active
    assert seen == ["Play", "Eat"]


def test_keys_typed_ahead_of_a_slow_server_go_where_they_were_meant(open_editor):
    editor = open_editor(SENTRY)
    editor.select(*STATES, "Hunt")
    with editor.slow_server():
        editor.page.keyboard.type("sHide\ntRest\nnoise  3")
        for key in ("ArrowLeft", "ArrowLeft", "<", "Tab", "Tab", "4", "Tab", "f"):
            editor.page.keyboard.press(key)
        # These open the rarer fields, and go back to a checkbox among them.
        for key in ("Tab", "Tab", "Enter", "Shift+Tab", "Shift+Tab", "Shift+Tab", "Shift+Tab", "Space"):
            editor.page.keyboard.press(key)
    editor.select(*STATES, "Rest")
    transition = {"to": "Rest", "when": "noise < 3", "after": 4, "done": "failed", "internal": True}
    assert saved_data(editor)["root"]["machine"]["states"]["Hide"] == {"transitions": [transition]}


def test_faults_and_findings_are_shown_on_their_parts(open_editor):
    editor, transition = open_editor(SENTRY), (*STATES, "Rest", "transitions", 0)
    expect(editor.drawn(*STATES, "Hunt")).to_have_attribute("data-problem", "warning")
    editor.page.get_by_role("region", name="Tools").get_by_role("button", name="Hunt").first.click()
    expect(editor.inspector.get_by_label("Name")).to_have_value("Hunt")

    editor.select(*transition)
    guard = editor.inspector.get_by_label("When")
    guard.fill("<b>noize</b> > 1")
    expect(editor.drawn(*transition)).to_have_attribute("data-problem", "danger")
    expect(editor.drawn(*transition)).to_contain_text("<b>noize</b>")
    guard.fill("noise > 2")
    expect(editor.drawn(*transition)).not_to_have_attribute("data-problem", "danger")

    editor.inspector.get_by_label("To", exact=True).fill("Nowhere")
    expect(editor.drawn(*transition)).to_contain_text("→ Nowhere")
    expect(editor.drawn(*transition)).to_have_attribute("data-problem", "danger")


def test_the_sandbox_lights_the_graph_and_the_help_lists_the_keys(open_editor):
    editor = open_editor(SENTRY.replace("noise > 1", "noise < -1"))
    editor.show("Sandbox")
    expect(editor.drawn(*STATES, "Rest")).to_have_attribute("data-active", "true")
    editor.page.get_by_role("button", name="Alarm", exact=True).click()
    expect(editor.drawn(*STATES, "Look", "do")).to_have_attribute("data-status", "running")
    expect(editor.drawn(*STATES, "Rest")).to_have_attribute("data-active", "false")
    editor.show("YAML")
    expect(editor.drawn(*STATES, "Look")).to_have_attribute("data-active", "false")

    editor.press("?")
    expect(editor.page.get_by_role("dialog")).to_contain_text("Fold into a sub-machineG")
