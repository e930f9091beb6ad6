"""Variants follow when a part of their base is deleted, wrapped, unwrapped or given another kind."""

import pytest
from ruamel.yaml import YAML

from cunning.editing import AssetFile, EditError
from cunning.editing.projects import Project, edit_project
from support import castle
from support.castle import FILES, STATES

STRIKE = [*STATES, "Fight", "states", "Strike"]
A = [*STATES, "A"]
BASE = """\
root:
  machine:
    states:
      A:
        do: {timeout: {seconds: 2, do: {swing: {arc: 90, speed: 1}}}}
        transitions: [{name: go, to: B, on: Go}, {to: C, on: Stop}]
      B: {}
      C: {}
"""


@pytest.fixture
def change(tmp_path):
    """Make an edit of the castle or of other `files`, save it, and give the project."""
    folder = castle.write(tmp_path)

    def make(file, do, /, files=None, **edit):
        castle.write(folder, files or {})
        before = Project([AssetFile(folder, folder)])
        texts, _, make.notes = edit_project(before, folder / file, [{"do": do, **edit}], "everyone")
        make.texts = {before.name(path): text for path, text in texts.items()}
        castle.write(folder, make.texts)
        after = Project([AssetFile(folder, folder)])
        assert [fault for path in after.paths() if after.has_root(path) for fault in after.faults(path)] == []
        return lambda name: after.whole(folder / name)["root"]

    return make


def variant(state):
    return {"a.yaml": BASE, "b.yaml": f"extends: a.yaml\nroot:\n  machine:\n    states:\n      {state}\n"}


def state_a(root):
    return root["machine"]["states"]["A"]


def test_an_override_is_wrapped_and_unwrapped_with_its_node(change):
    at = [*STRIKE, "do"]
    root = change("grunt.yaml", "wrap", at=at, kind="cooldown", **{"with": {"seconds": 5}})
    assert change.texts["elite.yaml"] == FILES["elite.yaml"].replace(
        "do: {timeout: {seconds: 1}}", "do: {cooldown: {do: {timeout: {seconds: 1}}}}"
    )
    assert root("boss.yaml")["machine"]["states"]["Fight"]["states"]["Strike"]["do"] == {
        "cooldown": {"seconds": 5, "do": {"timeout": {"seconds": 1, "do": "swing"}}}
    }
    change("grunt.yaml", "unwrap", at=at)
    assert change.texts == {name: FILES[name] for name in ("grunt.yaml", "elite.yaml")}


def test_a_variant_keeps_a_wrapper_that_it_tunes(change):
    change("grunt.yaml", "unwrap", at=[*STRIKE, "do"])
    assert change.texts["elite.yaml"] == FILES["elite.yaml"].replace("seconds: 1}", "seconds: 1, do: swing}")
    assert change.notes == ['elite.yaml now has its own "timeout", which no longer follows its base.']


@pytest.mark.parametrize("kind", ["sequence", "succeed"])
def test_a_wrapped_machine_is_the_same_machine_in_every_variant(change, kind):
    before = change("grunt.yaml", "set", at=["name"], value="Grunt")
    machines = {name: before(name) for name in ("elite.yaml", "boss.yaml")}
    root = change("grunt.yaml", "wrap", at=["root"], kind=kind)
    for name, machine in machines.items():
        inner = root(name)[kind][0 if kind == "sequence" else "do"]
        assert inner == machine
        assert list(inner["machine"]["states"]) == list(machine["machine"]["states"])
        assert change.texts[name].count("# note") == FILES[name].count("# note")


@pytest.mark.parametrize(
    ("override", "edit", "expected"),
    [
        ("hide", {"do": "wrap", "kind": "succeed"}, "hide"),
        ("hide", {"do": "unwrap"}, "hide"),
        ("hide", {"do": "delete"}, "hide"),
        ("{timeout: {seconds: 1}}", {"do": "delete"}, "null"),
        ("{timeout: {do: {swing: {arc: 5}}}}", {"do": "unwrap"}, "{swing: {arc: 5, speed: 1}}"),
        ("{swing: {arc: 5}}", {"do": "unwrap"}, "{swing: {arc: 5}}"),
        (
            "{timeout: {seconds: 1}}",
            {"do": "wrap", "kind": "timeout", "with": {"seconds": 9}},
            "{timeout: {seconds: 9, do: {timeout: {seconds: 1, do: {swing: {arc: 90, speed: 1}}}}}}",
        ),
        (
            "{timeout: {seconds: 1}}",
            {"do": "set", "value": "hide"},
            "{timeout: {seconds: 1, do: {swing: {arc: 90, speed: 1}}}}",
        ),
        (
            "{timeout: {seconds: 1}}",
            {"do": "add", "value": "hide"},
            "[{timeout: {seconds: 1, do: {swing: {arc: 90, speed: 1}}}}, hide]",
        ),
    ],
)
def test_what_a_variants_node_becomes(change, override, edit, expected):
    at, edit = [*A, "do"], dict(edit)
    where = {"delete": {"at": [at]}, "add": {"to": at}}.get(edit["do"], {"at": at})
    root = change("a.yaml", edit.pop("do"), variant(f"A: {{do: {override}}}"), **where, **edit)
    assert state_a(root("b.yaml")).get("do") == YAML(typ="safe").load(expected)


def test_a_definition_is_wrapped_in_its_shared_file_and_in_a_variant(change, tmp_path):
    boss = FILES["boss.yaml"].replace("0.1}}", "0.1}, sequence: [hide]}")
    change("shared/moves.yaml", "wrap", {"boss.yaml": boss}, at=["define", "Flinch"], kind="succeed")
    assert YAML(typ="safe").load(change.texts["boss.yaml"])["define"] == {
        "Flinch": {"parameters": {"seconds": 0.1}, "succeed": {"do": {"sequence": ["hide"]}}}
    }


def test_a_deleted_state_takes_its_overrides_and_the_transitions_into_it(change):
    root = change("grunt.yaml", "delete", at=[STRIKE])
    lunge = ", {name: lunge, to: Fight/Strike, on: Opening}"
    fight = FILES["elite.yaml"].partition("      Fight:\n")[2].partition("      Enraged")[0]
    assert change.texts["elite.yaml"] == FILES["elite.yaml"].replace(lunge, "").replace(
        f"      Fight:\n{fight}", ""
    )
    assert list(root("boss.yaml")["machine"]["states"]["Fight"]["states"]) == ["Chase"]
    assert 'What elite.yaml changed in "Strike" went with it.' in change.notes


def test_a_variant_no_longer_removes_what_is_deleted(change):
    change("grunt.yaml", "delete", at=[[*STATES, "Nap"]])
    assert YAML(typ="safe").load(change.texts["boss.yaml"])["root"] == {
        "machine": {"initial": "Fight", "states": {"Enraged": {"do": "bellow"}}}
    }


@pytest.mark.parametrize(
    ("override", "deleted", "targets"),
    [
        ("[{name: go, on: Run}]", [*A, "transitions", 0], ["C"]),
        ("[{name: go, on: Run}, {to: A, on: Stay}]", [*A, "transitions", 0], ["C", "A"]),
        ("[{name: go, on: Run}]", [*STATES, "B"], ["C"]),
        ("[{name: go, to: A}]", [*STATES, "B"], ["C", "A"]),
        ("[{name: go, to: C}]", [*STATES, "C"], []),
        ("[{name: more, to: C, on: Run}]", [*STATES, "C"], ["B"]),
        ("[{name: more, to: C, on: Run}, {to: A, on: Stay}]", [*STATES, "C"], ["B", "A"]),
        ("[{to: C, on: Run}]", [*STATES, "C"], []),
    ],
)
def test_a_variants_other_transitions_stay(change, override, deleted, targets):
    root = change("a.yaml", "delete", variant(f"A: {{transitions: {override}}}"), at=[deleted])
    assert [each["to"] for each in state_a(root("b.yaml")).get("transitions", [])] == targets


def test_a_variant_deletes_its_only_named_transition_and_keeps_its_bases(change):
    files = variant("A: {transitions: [{name: more, to: C, on: Run}]}")
    root = change("b.yaml", "delete", files, at=[[*A, "transitions", 2]])
    assert root("b.yaml") == root("a.yaml")


def test_a_deletion_that_would_break_a_variant_is_refused(change):
    with pytest.raises(EditError, match=r'elite\.yaml would no longer load.*"Idle"'):
        change("grunt.yaml", "delete", at=[[*STATES, "Idle"]])
