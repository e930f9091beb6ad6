"""A game's own annotated code passes mypy and pyright, both strict, and its slips do not."""

import json
import re
import subprocess
import sys
from pathlib import Path
from runpy import run_path

import pytest

GAME = Path(__file__).with_name("typed_game.py")
TOOLS = Path(__file__).with_name("typed_tools.py")
SLIPS = {
    GAME: [
        "def misspell(ctx: Context[Npc]) -> None: ctx.agent.helth = 0",
        "heal(amout=3)",
        "Shoot(wind_up=1)",
        'Shoot(windup="long")',
        'State("Idle", transitions=[Transition("Fight", done="won")])',
        "Grid([[True]]).paht((0, 0), (0, 0))",
    ],
    TOOLS: [
        "print(cunning.Brian)",
        "print(cunning.analysis.chekc)",
        "print(cunning.navigation.Gird)",
        "cunning.crowd.Crowd(WOLF)",
        'cunning.recording.why("run.db", "Wolf 1", "now")',
        "cunning.debugger.serve(WOLF)",
        'Patrol(into="spot")',
    ],
}


@pytest.fixture
def slips(tmp_path):
    """Copy the code with slips at its end, and return the file and line of each."""
    places = set()
    for file, lines in SLIPS.items():
        code = file.read_text(encoding="utf-8")
        (tmp_path / file.name).write_text(code + "\n".join(lines), encoding="utf-8")
        places |= {(file.name, code.count("\n") + 1 + index) for index in range(len(lines))}
    return places


def output_of(folder, *arguments):
    command = [sys.executable, "-m", *arguments, *(file.name for file in SLIPS)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False).stdout


def test_the_typed_soldier_roams_then_heals_and_shoots():
    game = run_path(str(GAME))
    npc = game["Npc"]((4, 4), health=20)
    assert list(dict.fromkeys(game["play"](npc, 3))) == ["Roam", "Fight/Heal", "Fight/Shoot"]
    assert npc.health > 50
    assert npc.shots > 0


def test_the_typed_tools_answer(tmp_path):
    tools = run_path(str(TOOLS))
    change, finding, scenario = tools["record_and_ask"](tmp_path)
    # From 8 to 10 the wolf would leave Hunt in the tick in which it entered.
    assert (change, finding, scenario[:12]) == ("distance <= 8", "flip-flop", "passed: True")
    assert tools["hunters"](11) == 2


def test_mypy_finds_the_slips_and_nothing_else(slips, tmp_path):
    report = output_of(tmp_path, "mypy", "--strict", f"--cache-dir={GAME.parents[2] / '.mypy_cache'}")
    assert {(file, int(line)) for file, line in re.findall(r"(\S+):(\d+): error", report)} == slips, report


def test_pyright_finds_the_slips_and_nothing_else(slips, tmp_path):
    (tmp_path / "pyrightconfig.json").write_text('{"typeCheckingMode": "strict"}', encoding="utf-8")
    # With --outputjson it does not look for a newer release, so it needs no network.
    report = output_of(tmp_path, "pyright", "--outputjson", "--pythonpath", sys.executable)
    errors = json.loads(report)["generalDiagnostics"]
    assert {(Path(e["file"]).name, e["range"]["start"]["line"] + 1) for e in errors} == slips, report
