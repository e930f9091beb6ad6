"""What the editor's page is told about a text."""

import json
from pathlib import Path

import pytest

import cunning
from cunning.debugger.editor.view import View
from cunning.editing import AssetFile

SHIPPED = sorted((Path(cunning.__file__).parent / "arena" / "assets").glob("*.yaml"))
STATES = ["root", "machine", "states"]
GUARD = """\
inputs: {distance: float}
define:
  Pause: {invert: rest}
root:
  machine:
    states:
      Idle:
        do: {use: Pause}
        transitions: [{to: Chase, when: distance < 5}]
      Chase:
        do: [run, {use: Pause}]
"""


@pytest.fixture
def view(tmp_path):
    def of(text, name="guard.yaml"):
        answer = View(AssetFile(tmp_path / name, tmp_path.resolve()), text).as_json()
        return json.loads(json.dumps(answer, allow_nan=False))

    return of


def test_parts_come_in_written_order_with_the_ids_that_a_brain_gives_them(view):
    assert [(part["kind"], part["name"], part["line"], part["ids"]) for part in view(GUARD)["parts"]] == [
        ("input", "distance", 1, []),
        ("node", "invert", 3, ["Idle#do", "Chase#do.1"]),
        ("node", "rest", 3, ["Idle#do.0", "Chase#do.1.0"]),
        ("node", "machine", 4, ["#root"]),
        ("state", "Idle", 7, ["Idle"]),
        ("node", "use", 8, ["Idle#do"]),
        ("transition", "", 9, ["Idle|own|transitions:>Chase"]),
        ("state", "Chase", 10, ["Chase"]),
        ("node", "sequence", 11, ["Chase#do"]),
        ("node", "run", 11, ["Chase#do.0"]),
        ("node", "use", 11, ["Chase#do.1"]),
    ]


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_everything_that_a_shipped_brain_runs_is_some_part(view, path):
    text = path.read_text(encoding="utf-8")
    ids = {id for part in view(text)["parts"] if part["kind"] != "transition" for id in part["ids"]}
    assert ids == set(AssetFile(path, path.parent).load(text)._blueprint.by_id)


def test_a_fault_has_the_address_of_its_value_and_hides_no_part(view):
    faulty = view(GUARD.replace("distance <", "distanse <").replace("do: [", "od: ["))
    assert [(fault["line"], fault["address"]) for fault in faulty["faults"]] == [
        (9, [*STATES, "Idle", "transitions", 0, "when"]),
        (11, [*STATES, "Chase", "od"]),
    ]
    assert faulty["definition"] is None
    assert [part["targets"] for part in faulty["parts"] if part["kind"] == "transition"] == [
        [[*STATES, "Chase"]]
    ]


@pytest.mark.parametrize("text", ["", "\ufeff", "# Nothing yet\n", "cunning: 1\n"])
def test_a_new_file_lacks_only_its_root(view, text):
    empty = view(text)
    assert (empty["read_only"], empty["parts"], isinstance(empty["data"], dict)) == (None, [], True)
    assert [fault["address"] for fault in empty["faults"]] == [[]]


@pytest.mark.parametrize("text", ["root: [a\n", "- a\n", "root: *gone\n", "a: \0", "root: " + "[" * 500])
def test_what_is_no_asset_is_read_only(view, text):
    broken = view(text)
    assert "in a text editor" in broken["read_only"]
    assert (broken["data"], len(broken["faults"])) == (None, 1)


def test_a_variant_shows_its_base_and_the_faults_in_it(view, tmp_path):
    (tmp_path / "base.yaml").write_text(GUARD.replace("to: Chase", "to: Gone"))
    variant = view("extends: base.yaml\nblackboard: {most: .inf}\n")
    assert variant["data"] == {"extends": "base.yaml", "blackboard": {"most": ".inf"}}
    assert list(variant["whole"]["root"]["machine"]["states"]) == ["Idle", "Chase"]
    assert [part["name"] for part in variant["parts"] if part["line"]] == ["most"]
    (fault,) = variant["faults"]
    assert (fault["file"], fault["address"]) == ("base.yaml", [*STATES, "Idle", "transitions", 0, "to"])


def test_scxml_is_shown_with_the_way_to_edit_it(view):
    chart = view('<scxml xmlns="http://www.w3.org/2005/07/scxml"><state id="A"/></scxml>', "door.scxml")
    assert "cunning convert door.scxml door.yaml" in chart["read_only"]
    assert [part["name"] for part in chart["parts"] if part["kind"] == "state"] == ["A"]
