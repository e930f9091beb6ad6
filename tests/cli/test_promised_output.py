"""What scripts rely on: the keys of each `--json`, and the exit codes. Keys may be added, never removed."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from cunning.cli import main

FIXTURES = Path(__file__).parents[1] / "fixtures"
FILES = {
    "jittery.yaml": """
inputs: {distance: float}
root:
  machine:
    states:
      Watch: {transitions: [{to: Chase, when: distance < 10}]}
      Chase: {transitions: [{to: Watch, when: distance > 8}]}
""",
    "wrong.scenario.yaml": """
cunning_scenario: 1
asset: jittery.yaml
given: {distance: 20}
stories: {it chases: [{expect: Chase}]}
""",
    "broken.yaml": "root: [",
}
FAULT = "file line column message"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    shutil.copyfile(FIXTURES / "recording_1.db", "run.db")
    for name, text in FILES.items():
        Path(name).write_text(text)
    return lambda command: CliRunner().invoke(main, command.split(), catch_exceptions=False)


def keys_in(data, owner=""):
    """Yield (path, key) for every mapping, at any depth."""
    if isinstance(data, list):
        for item in data:
            yield from keys_in(item, owner)
    elif isinstance(data, dict):
        for key, value in data.items():
            yield owner, key
            yield from keys_in(value, f"{owner}.{key}")


@pytest.mark.parametrize(
    ("command", "promised"),
    [
        (
            "check jittery.yaml broken.yaml",
            {
                "": "findings unchecked faults",
                ".findings": f"code {FAULT} node transition given steps inputs",
                ".faults": FAULT,
            },
        ),
        (
            "test wrong.scenario.yaml broken.yaml",
            {
                "": "passed on stories coverage faults",
                ".stories": "name file line passed played failure",
                ".stories.failure": "line tick member message explanation",
                ".coverage": "archetype states transitions behaviors unreached",
                ".coverage.states": "reached total",
                ".coverage.unreached": "kind name file line",
                ".faults": FAULT,
            },
        ),
        (
            "whatif run.db jittery.yaml",
            {
                "": "decisions different chance unknown agents not_judged groups",
                ".agents": "id name",
                ".groups": "kind node text count spans",
            },
        ),
        ("demo --seconds 0.1", {"": "visited seed seconds wave kills deaths score"}),
    ],
    ids=["check", "test", "whatif", "demo"],
)
def test_a_report_keeps_its_keys(run, command, promised):
    wanted = {(owner, key) for owner, keys in promised.items() for key in keys.split()}
    assert wanted - set(keys_in(json.loads(run(f"{command} --json").stdout))) == set()


def test_a_log_has_the_fields_that_the_docs_list_for_each_kind(run):
    page = (Path(__file__).parents[2] / "docs" / "recording.md").read_text(encoding="utf-8")
    rows = [line.split("|")[1:3] for line in page.partition("## Events")[2].splitlines() if line[:3] == "| `"]
    for entry in map(json.loads, run("log run.db --json").stdout.splitlines()):
        fields = next(fields for kinds, fields in rows if f"`{entry['kind']}`" in kinds)
        assert {"tick", "agent", "agent_id"} <= entry.keys()
        own = entry.keys() - {"tick", "agent", "agent_id", "kind", "node", "reads"}
        assert [key for key in own if f"`{key}`" not in fields] == [], entry


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("check jittery.yaml", 1),
        ("test wrong.scenario.yaml", 1),
        ("check broken.yaml", 2),
        ("convert broken.yaml out.yaml", 2),
        ("debug broken.yaml --no-browser", 2),
        ("demo --headless --record broken.yaml", 2),
        ("edit run.db --no-browser", 2),
        ("export broken.yaml out.scenario.yaml --asset jittery.yaml", 2),
        ("log broken.yaml", 2),
        ("schema --actions gone.py", 2),
        ("show broken.yaml", 2),
        ("simulate gone.py", 2),
        ("test broken.yaml", 2),
        ("tune gone.py --vary a=1..2 --target b=1", 2),
        ("whatif run.db broken.yaml", 2),
        ("why run.db --agent Nobody", 2),
    ],
)
def test_a_fault_found_is_1_and_a_job_that_cannot_be_done_is_2(run, command, code):
    assert run(command).exit_code == code
