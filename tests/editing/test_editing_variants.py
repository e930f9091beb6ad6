"""Editing what an asset includes or extends writes an override, and never touches the other file."""

import pytest

from cunning.editing import EditError

BASE = """\
include: moves.yaml
inputs: {distance: {type: float, max: 9}}
root:
  machine:
    states:
      Idle:
        do: {use: Walk}
        transitions: [{to: Chase, when: distance < 5, name: notice}, {to: Idle, after: 3}]
      Chase:
        do: [run, shout]
"""
VARIANT = "extends: base.yaml\n"
STATES = ["root", "machine", "states"]
IDLE, CHASE = [*STATES, "Idle"], [*STATES, "Chase"]


@pytest.fixture(autouse=True)
def _other_files(tmp_path):
    (tmp_path / "base.yaml").write_text(BASE)
    (tmp_path / "moves.yaml").write_text("define:\n  Walk: [{wait: 1}]\n")


def test_an_override_says_only_what_differs(edit):
    edited = edit(VARIANT, "set", at=["inputs", "distance", "max"], value=3)
    assert edited.text == f"{VARIANT}\ninputs:\n  distance: {{max: 3}}\n"
    edited = edit(VARIANT, "set", at=[*IDLE, "transitions", 0, "when"], value="distance < 2")
    assert edited.text.endswith("      Idle:\n        transitions: [{name: notice, when: distance < 2}]\n")


def test_a_new_transition_joins_those_of_the_base(file, edit):
    text = edit(VARIANT, "connect", to=CHASE, **{"from": IDLE, "with": {"on": "Noise"}}).text
    transitions = file.whole(text)["root"]["machine"]["states"]["Idle"]["transitions"]
    assert [each["to"] for each in transitions] == ["Chase", "Idle", "Chase"]


def test_inherited_nodes_are_reordered_and_wrapped(edit):
    assert edit(VARIANT, "move", at=[*CHASE, "do", 0]).text.endswith("do: [shout, run]\n")
    assert edit(VARIANT, "wrap", at=[*IDLE, "do"], kind="repeat").text.endswith(
        "{repeat: {do: {use: Walk}}}\n"
    )


def test_an_inherited_state_is_deleted_with_the_transitions_into_it(file, edit):
    text = edit(VARIANT, "delete", at=[CHASE]).text
    assert [state.name for state in file.load(text).root.states] == ["Idle"]


def test_an_included_definition_is_copied_before_it_is_changed(edit):
    edited = edit(BASE, "set", at=["define", "Walk", 0, "wait"], value=2)
    assert "define:\n  Walk: [{wait: 2}]\n" in edited.text
    assert edited.notes == ['"Walk" comes from moves.yaml; this asset now has its own copy.']


def test_lifting_works_where_every_definition_is_included(edit):
    assert "define:\n  Hunt:\n    do: [run, shout]\n" in edit(BASE, "lift", at=CHASE, name="Hunt").text


def test_what_only_the_other_file_can_change_is_refused_with_its_name(edit):
    with pytest.raises(EditError, match=r"comes from base\.yaml; make this change there"):
        edit(VARIANT, "rename", at=CHASE, name="Hunt")
    with pytest.raises(EditError, match=r"comes from moves\.yaml"):
        edit(BASE, "delete", at=[["define", "Walk"]])


def test_a_declaration_that_is_overridden_by_its_value_alone_is_edited(edit, tmp_path):
    (tmp_path / "base.yaml").write_text(f"blackboard: {{reach: {{default: 2, max: 9}}}}\n{BASE}")
    text = f"{VARIANT}inputs: {{distance: int}}\nblackboard: {{reach: 6}} # longer arms\n"
    reach, distance = ["blackboard", "reach"], ["inputs", "distance"]
    assert edit(text, "set", at=[*reach, "default"], value=7).text == text.replace("6", "7")
    assert edit(text, "set", at=[*distance, "type"], value="float").text == text.replace("int}", "float}")
    assert edit(text, "set", at=[*reach, "max"], value=8).text == text.replace("6", "{default: 6, max: 8}")
    assert edit(text, "set", at=[*distance, "min"], value=1).text == text.replace(
        "int}", "{type: int, min: 1}}"
    )
    assert "{reach: {default: 6, max: {remove: true}}}" in edit(text, "remove", at=[*reach, "max"]).text
    emptied = edit(text, "set", at=[*reach, "default"], value=None).text
    assert edit(emptied, "set", at=[*reach, "default"], value=5).text == text.replace("6", "5")
