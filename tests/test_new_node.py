"""A decorator that is added by one definition, one run and one line works in every tool.

tests/debugger/editor/test_new_node_page.py sees the same one in a browser.
"""

import functools
import json

import jsonschema
import pytest
from ruamel.yaml import YAML

from support import new_node

SAVE_AND_RESTORE = """
import json
from cunning import Brain, load
brain = Brain(load("owl.yaml"), {"patience": 2})
brain.tick(1)
# Only the saved run state tells when it is due: a delay that began again would take 50 seconds.
brain = Brain.restore(load("owl.yaml"), {"patience": 50}, json.loads(json.dumps(brain.save())))
for _ in range(5):
    brain.tick(0.5)
    print(*brain.active)
"""
SANDBOX_CONTROLS = """
from cunning import load
from cunning.debugger.editor.tuning.inputs import inputs_of
print(*(f"{each['name']}:{each['type']}" for each in inputs_of(load("owl.yaml"), ())))
"""
WRAP_AND_ADD = """
from pathlib import Path
from cunning.editing import AssetFile, apply_edits
edits = [
    {"do": "wrap", "at": ["root"], "kind": "fallback"},
    {"do": "add", "to": ["root", "fallback"], "value": "run"},
]
print(apply_edits(AssetFile(Path("new.yaml"), Path.cwd()), "root: walk", edits).text)
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new_node")
    new_node.install(folder)
    return functools.partial(new_node.python, folder)


@pytest.fixture
def command(python):
    return lambda line: python("-m", "cunning", *line.split())


def test_it_is_shown_with_its_field_and_its_child(command):
    assert "do: delay(pause: patience)\n        wait(1)\n" in command("show owl.yaml")


def test_the_schema_knows_its_fields(command):
    validator = jsonschema.Draft7Validator(json.loads(command("schema")))
    assert validator.is_valid(YAML().load(new_node.OWL))
    assert not validator.is_valid(YAML().load(new_node.OWL.replace("pause:", "paws:")))


def test_its_run_state_goes_through_a_save(python):
    assert python("-c", SAVE_AND_RESTORE).split() == [*["Perch"] * 4, "Hunt"]


def test_a_recording_holds_its_end_and_explains_what_came_of_it(command):
    assert "6 Owl end Perch#do status=SUCCEEDED" in " ".join(command("log owl.db").split())
    assert "Perch had not finished" in command("why owl.db --agent Owl --tick 2 --not Hunt")
    assert "Running: the delay" in command("why owl.db --agent Owl --tick 2")
    assert "because Perch was done" in command("why owl.db --agent Owl --tick 7")


def test_the_checker_finds_nothing_wrong_with_it(command):
    assert json.loads(command("check owl.yaml --json"))["findings"] == []


def test_the_sandbox_offers_a_number_for_what_its_field_reads(python):
    assert python("-c", SANDBOX_CONTROLS).split() == ["patience:float"]


def test_the_editor_gives_a_new_composite_a_list_of_children(python):
    assert YAML().load(python("-c", WRAP_AND_ADD)) == {"root": {"fallback": ["walk", "run"]}}
