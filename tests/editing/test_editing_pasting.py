"""What is pasted keeps its comments, wherever it was written and wherever it goes."""

import json
import re

import pytest

from cunning.editing import AssetFile, EditError
from cunning.editing.data import plain, value_at
from cunning.editing.projects import Project, edit_project
from support import castle
from support.castle import FILES, STATES

SOURCE = """\
root:
  machine:
    states:
      Rest: {do: &nap {wait: 2}}
      # note 1
      Hunt: # note 2
        do:
          # note 3
          - timeout: # note 4
              seconds: 2
              do: {say: "#1"} # note 5
          # note 6
          - repeat: # note 7
              do: *nap # note 8
"""
HUNT = [*STATES, "Hunt"]
TARGETS = {
    "a block": "root:\n  machine:\n    states:\n      A:\n        do:\n          - hide\n",
    "a flow": "root: {machine: {states: {A: {do: [hide]}}}}\n",
    "a lone node": "root: {machine: {states: {A: {do: hide}}}}\n",
    "no node": "root: {machine: {states: {A: {}}}}\n",
    "an empty key": "root:\r\n  machine:\r\n    states:\r\n      A:\r\n        do:\r\n",
}


def notes(text):
    return sorted(map(int, re.findall(r"# note (\d+)", text)))


def pasting(file, at, to):
    value = value_at(plain(file.whole(SOURCE))[0], tuple(at))
    given = {"do": "paste", "named": [[at[-1], value]]} if at == HUNT else {"do": "add", "value": value}
    return value, {**given, "to": to, "copied": [at], "texts": [SOURCE]}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("at", "kept"), [([*HUNT, "do", 0], [3, 4, 5]), ([*HUNT, "do", 1], [6, 7, 8]), (HUNT, [*range(1, 9)])]
)
def test_into_any_layout(file, edit, target, at, kept):
    value, given = pasting(file, at, [*STATES] if at == HUNT else [*STATES, "A", "do"])
    edited = edit(TARGETS[target], **given)
    assert value_at(plain(file.whole(edited.text))[0], edited.selected) == value
    assert (notes(edited.text), edited.text.count("#1")) == (kept, int(5 in kept))


def test_json_gets_the_value_alone(file, tmp_path):
    path = castle.write(tmp_path, {"a.json": '{"root": {"sequence": ["hide"]}}'}) / "a.json"
    value, given = pasting(file, [*HUNT, "do", 0], ["root", "sequence"])
    texts = edit_project(Project([AssetFile(path, path.parent)]), path, [given]).texts
    assert json.loads(texts[path]) == {"root": {"sequence": ["hide", value]}}


def test_what_is_inherited_has_the_comments_of_its_base(tmp_path):
    folder = castle.write(tmp_path)
    project, elite = Project([AssetFile(folder, folder)]), folder / "elite.yaml"
    copied = {"copied": [[*STATES, "Dead"]], "file": elite, "texts": [FILES["elite.yaml"]]}
    given = {"do": "paste", "to": [*STATES], "named": [["Dead", {"do": "fall"}]], **copied}
    texts = edit_project(project, elite, [given]).texts
    assert texts == {elite: FILES["elite.yaml"] + "      Dead2: {do: fall} # note 13\n"}


def test_a_variant_refuses_a_copy_that_would_be_read_as_an_override(tmp_path):
    folder, transitions = castle.write(tmp_path), [*STATES, "Idle", "transitions"]
    notice = {"name": "notice", "to": "Fight", "when": "distance < 10"}
    given = {"do": "add", "to": transitions, "value": notice}
    copied = {"copied": [[*transitions, 0]], "texts": [FILES["grunt.yaml"]]}
    with pytest.raises(EditError, match="make this change there"):
        edit_project(Project([AssetFile(folder, folder)]), folder / "elite.yaml", [given | copied])
