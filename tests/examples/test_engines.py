"""The arena's Imp in Godot, C++, C# and a web page."""

import functools
import re
import shutil
import subprocess
import sys
import threading
from datetime import datetime
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from cunning.cli import main
from support.patience import PATIENCE

ROOT = Path(__file__).resolve().parents[2]
IMP = ROOT / "src/cunning/arena/assets/imp.yaml"


@pytest.fixture
def example(tmp_path):
    """`example(name, target)` copies an example to `tmp_path`, and compiles the Imp into it."""

    def prepare(name, target, *options):
        source = ROOT / "examples/engines" / name
        shutil.copytree(source, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("ai"))
        result = CliRunner().invoke(
            main, ["compile", str(IMP), "--to", target, "--out", str(tmp_path / "ai"), *options]
        )
        assert result.exit_code == 0, result.output

    return prepare


@pytest.fixture
def run(tmp_path):
    """`run(*command)` gives its output and its errors."""

    def output_of(*command):
        result = subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=PATIENCE, check=False
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout, result.stderr

    return output_of


def assert_is_a_chase(output):
    steps = re.findall(r"(\S+): the Imp is at (\S+), the player at (\S+)", output)
    assert list(dict.fromkeys(state for state, _, _ in steps)) == [
        "Idle/Wander",
        "Combat/Ranged/Reposition",
        "Combat/Ranged/Fireball",
        "Combat/Melee/Approach",
        "Combat/Melee/Swipe",
    ]
    swipes = [(float(imp), float(player)) for state, imp, player in steps if state.endswith("Swipe")]
    assert all(abs(imp - player) < 1.5 for imp, player in swipes)
    assert swipes[0][0] < 0
    assert swipes[-1][0] > 10


def test_the_imp_chases_in_cpp(lacking, example, run, tmp_path):
    compiler = shutil.which("c++") or lacking("there is no c++ on the PATH")
    example("cpp", "c")
    assert run(compiler, "-Wall", "-Wextra", "-x", "c++", "chase.cpp", "ai/ai.c", "-o", "chase") == ("", "")
    output, errors = run(tmp_path / "chase")
    assert_is_a_chase(output)
    assert errors == ""


def test_the_imp_chases_in_csharp(needs, example, run):
    mcs, mono = needs("csharp")
    example("csharp", "csharp")
    run(mcs, "-warnaserror", "Chase.cs", "ai/Ai.cs", "-out:chase.exe")
    output, errors = run(mono, "chase.exe")
    assert_is_a_chase(output)
    assert errors == ""


def test_the_imp_chases_in_godot_and_is_freed(needs, example, run):
    (godot,) = needs("gdscript")
    example("godot", "gdscript")
    output, errors = run(godot, "--headless", "--no-window", "--fixed-fps", "60")
    assert_is_a_chase(output)
    # Godot also complains of such things as the locale. An error of the game's names the GDScript module.
    assert not re.search("script|leaked", errors, re.IGNORECASE), errors


def test_the_godot_scripts_parse_as_godot_4(example, run):
    example("godot", "gdscript")
    assert run(sys.executable, "-m", "gdtoolkit.parser", "chase.gd", "ai/ai.gd") == ("", "")


@pytest.fixture
def served(tmp_path):
    """The address of `tmp_path`. A browser loads no module from a file."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_imp_chases_the_pointer_in_a_browser(example, served, open_page):
    example("web", "js")
    page, errors = open_page(served), []
    # The game begins again on a clock that only this test moves.
    page.goto("about:blank")
    page.clock.pause_at(datetime(2100, 1, 1))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(served)
    page.clock.run_for(100)
    expect(page.locator("output")).to_have_text("Idle/Wander")
    for across, down in ((480, 240), (560, 160)):
        page.locator("svg").hover(position={"x": across, "y": down})
        page.clock.run_for(3000)
        expect(page.locator("output")).to_contain_text("Combat/Melee")
        imp, player = (page.locator(name).bounding_box() for name in ("#imp", "#player"))
        assert (imp["x"], imp["y"]) == pytest.approx((player["x"], player["y"]), abs=36)
    assert errors == []


def test_a_game_function_may_have_the_name_of_a_hook(needs, run, tmp_path):
    (asset := tmp_path / "scout.yaml").write_text(
        "name: Scout\n"
        "root: {machine: {states: {Wait: {transitions: [{to: Go, when: reachable(1)}]}, Go: {}}}}"
    )
    CliRunner().invoke(main, ["compile", str(asset), "--to", "js", "--out", str(tmp_path), "--stubs"])
    script = """
        import { Director, Scout } from "./ai.mjs";
        import { game } from "./ai_game.mjs";
        for (const hooks of [game, { reachable: () => true }]) {
          const scout = new Scout(new Director(hooks), {}, 1);
          scout.tick(1);
          scout.tick(1);
          console.log(scout.active());
        }"""
    assert run(*needs("js"), "--input-type=module", "-e", script) == ("Wait\nGo\n", "")


def test_a_brain_on_the_bare_stubs_finds_somewhere_to_go(needs, example, run):
    example("web", "js", "--stubs")
    script = """
        import { Director, Imp } from "./ai/ai.mjs";
        import { game } from "./ai/ai_game.mjs";
        game.beginMove = () => console.log("it moves");
        const imp = new Imp(new Director(game), { position: [0, 0] }, 1);
        const player = { position: [5, 0] };
        Object.assign(imp.inputs, { health: 1, distance: 5, sees_player: true, player });
        for (let tick = 0; tick < 60; tick++) imp.tick(0.1);
        console.log(imp.active());"""
    output = run(*needs("js"), "--input-type=module", "-e", script)
    assert output == ("it moves\nCombat/Ranged/Reposition\n", "")
