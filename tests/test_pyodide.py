"""The core runs under Pyodide, which has no threads, and no package here but the two that the core needs."""

import json
import subprocess
import sys
from pathlib import Path

import click
import ruamel.yaml

import cunning

TESTS = Path(__file__).resolve().parent
PYODIDE = TESTS.parent / "web" / "node_modules" / "pyodide"
GAME = TESTS / "support" / "web_game.py"
LAUNCHER = """
const [home, game, folders] = process.argv.slice(2);
require(home).loadPyodide().then((pyodide) => {
  for (const [name, folder] of Object.entries(JSON.parse(folders))) {
    pyodide.mountNodeFS(`/packages/${name}`, folder);
  }
  pyodide.runPython("import sys; sys.path.append('/packages'); sys.dont_write_bytecode = True");
  pyodide.runPython(require("node:fs").readFileSync(game, "utf8"));
}).catch((error) => { console.error(error.message); process.exit(1); });
"""


def test_a_game_plays_saves_and_records_under_pyodide_as_it_does_here(node, lacking, tmp_path):
    if not PYODIDE.is_dir():
        lacking("npm's pyodide is not installed: python run.py test gets it")
    folders = {each.__name__.replace(".", "/"): each.__path__[0] for each in (cunning, click, ruamel.yaml)}
    (launcher := tmp_path / "launch.cjs").write_text(LAUNCHER)
    there = json.loads(node(launcher, PYODIDE, GAME, json.dumps(folders)))
    here = json.loads(subprocess.check_output([sys.executable, GAME], cwd=tmp_path))
    assert (there.pop("platform"), here.pop("platform")) == ("emscripten", sys.platform)
    assert there == here
    assert there["restored"] == there["played"]
    assert {path for frame in there["played"] for path in frame} == {"Patrol", "Fight/Strike", "Fight/Taunt"}
    assert any("Strike" in line for line in there["why"])
