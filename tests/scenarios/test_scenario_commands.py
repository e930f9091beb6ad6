"""`cunning test`, and the same from pytest."""

import json
import os
import subprocess
import sys

GAME = """
from cunning import RUNNING, action

@action
def patrol(ctx):
    ctx.agent.distance -= 1
    return RUNNING
"""
REAL = "real_actions: true\nstand_ins: [wind_up, punch, fire, reel]\nsteps: [{wait: 1}, {expect: Fight}]"


def test_passing_stories_exit_with_0_and_list_what_they_missed(folder):
    folder.write("- expect: Idle")
    result = folder.run("test")
    assert result.exit_code == 0
    assert "Guard: reached 1 of 4 states, 0 of 7 transitions, 0 of 2 behaviors." in result.output
    assert "guard.yaml:9: transition any -> Down (on Shot)" in result.output
    assert result.output.endswith("1 passed, 0 failed\n")
    assert folder.run("test", "--require-coverage").exit_code == 1


def test_a_failure_exits_with_1(folder):
    folder.write("- ticks\n- expect: Fight")
    result = folder.run("test", folder.file.name)
    assert result.exit_code == 1
    assert "guard.scenario.yaml:7:7: FAILED a story\n  tick 1: expected to be in Fight" in result.output
    assert "`distance < 5` was false (distance = 20)" in result.output


def test_a_file_that_does_not_load_exits_with_2_and_the_others_are_played(folder):
    folder.write("- expect: Idle")
    (folder.path / "bad.scenario.yml").write_text("stories: [")
    result = folder.run("test", "--json")
    data = json.loads(result.output)
    assert (result.exit_code, data["passed"]) == (2, False)
    assert [fault["file"] for fault in data["faults"]] == ["bad.scenario.yml"]
    assert [(story["name"], story["line"], story["passed"]) for story in data["stories"]] == [
        ("a story", 5, True)
    ]
    assert data["coverage"][0]["states"] == {"reached": 1, "total": 4}


def test_a_fault_in_the_asset_is_reported_in_the_asset(folder):
    folder.write("- ticks")
    folder.asset("root: {wait: soon}")
    result = folder.run("test")
    assert (result.exit_code, result.output[:13]) == (2, "guard.yaml:1:")


def test_finding_nothing_to_play_is_no_pass(folder):
    assert folder.run("test").exit_code == 2
    folder.write("- ticks")
    assert folder.run("test", "--only", "other").exit_code == 2
    assert folder.run("test", "--only", "STORY").exit_code == 0


def test_the_files_about_one_asset_share_its_coverage(folder):
    folder.write("- send: Shot\n- ticks", "cunning_scenario: 1\nasset: ..\\guard.yaml\n")
    (folder.path / "more").mkdir()
    folder.file.rename(folder.path / "more" / folder.file.name)
    folder.write("- expect: Idle")
    data = json.loads(folder.run("test", "--json", ".", folder.file).output)
    assert len(data["stories"]) == 2
    assert [each["states"]["reached"] for each in data["coverage"]] == [3]


def test_names_cannot_steer_the_terminal(folder):
    folder.write('- send: "\\e[2J[red]"\n- expect: Down')
    assert "\\x1b[2J[red]" in folder.run("test").output


def test_the_games_code_comes_from_the_command_line(folder):
    folder.write(REAL)
    (folder.path / "game.py").write_text(GAME)
    assert folder.run("test").exit_code == 2
    assert folder.run("test", "--actions", "game.py").exit_code == 0


def run_pytest(*arguments):
    command = [sys.executable, "-X", "utf8", "-m", "pytest", "-p", "pytest_cunning", *arguments]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)


def test_pytest_plays_each_story_as_a_test(folder):
    folder.write(REAL)
    with folder.file.open("a") as file:
        file.write("  wrong: [ticks, {expect: Fight}]\n")
    (folder.path / "bad.scenario.yaml").write_text("asset: gaurd.yaml\nstories: {a: [ticks]}")
    (folder.path / "game.py").write_text(GAME)
    (folder.path / "pytest.ini").write_text("[pytest]\ncunning_actions = game.py\n")
    output = run_pytest("-v", "--continue-on-collection-errors").stdout
    assert "guard.scenario.yaml::a story PASSED" in output
    assert "guard.scenario.yaml::wrong FAILED" in output
    assert "`distance < 5` was false (distance = 20)" in output
    assert 'bad.scenario.yaml:1:8: no file "gaurd.yaml"; did you mean "guard.yaml"?' in output
    assert "Guard: reached 2 of 4 states, 1 of 7 transitions, 1 of 2 behaviors." in output
    assert "Traceback" not in output


def test_a_project_without_scenarios_never_imports_cunning(folder):
    (folder.path / "load.scenario.yaml").write_text("users: 100\n")
    test = "import sys\ndef test(): assert 'pytest_cunning' in sys.modules and 'cunning' not in sys.modules"
    (folder.path / "test_other.py").write_text(test)
    result = run_pytest("-W", "error")
    assert result.returncode == 0, result.stdout
    assert "scenario" not in result.stdout.partition("collected")[2]


def test_installing_cunning_registers_the_plugin(pytestconfig):
    assert pytestconfig.pluginmanager.get_plugin("cunning").__name__ == "pytest_cunning"
