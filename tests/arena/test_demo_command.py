"""`cunning demo`, as it is typed."""

import json
import os
import signal
import subprocess
import sys

import pygame
import pytest
from click.testing import CliRunner

from cunning.cli import main
from cunning.recording.recording import Recording
from support.patience import PATIENCE

# SDL's dummy driver then passes for a display.
IN_A_WINDOW = "import cunning.arena.view.window as window; window.has_display = lambda: True"
SAY_WHEN_PLAYING = """
import cunning.arena.session, cunning.arena.horde.session
def is_over(self, seconds):
    if not hasattr(self, "said"):
        self.said = print("playing", flush=True)
cunning.arena.session.Session.is_over = cunning.arena.horde.session.HordeSession.is_over = is_over
"""


def command(*arguments, without=(), first=""):
    hide = f"import sys; sys.modules.update(dict.fromkeys({without!r}))"
    return [
        sys.executable,
        "-c",
        f"{hide}\n{first}\nfrom cunning.cli import main; main()",
        "demo",
        *arguments,
    ]


def run(*arguments, without=(), first="", **environment):
    return subprocess.run(
        command(*arguments, without=without, first=first),
        env={**os.environ, "SDL_VIDEODRIVER": "dummy", **environment},
        capture_output=True,
        text=True,
        check=False,
    )


def invoke(*arguments):
    return CliRunner().invoke(main, ["demo", *map(str, arguments)], catch_exceptions=False)


def test_two_minutes_of_seed_one_show_off_every_enemy():
    visited = json.loads(invoke("--headless", "--seconds", 120, "--seed", 1, "--json").output)["visited"]
    assert {"Idle", "Combat/Melee/Swipe", "Combat/Ranged/Fireball", "HitReaction", "Death"} <= set(
        visited["Imp"]
    )
    assert {"Wander", "Shoot", "Reload", "Heal", "TakeCover"} <= set(visited["Soldier"])
    assert {"Proud", "Enrage", "Furious"} <= set(visited["Warden"])


def test_a_seed_gives_the_same_json_under_any_hash_seed_and_whether_or_not_it_is_drawn(tmp_path):
    picture = tmp_path / "last.png"
    plain = run("--json", "--seconds=15", PYTHONHASHSEED="1", without=("pygame",))
    drawn = run("--json", "--seconds=15", f"--screenshot={picture}", PYTHONHASHSEED="2")
    assert (plain.stdout, plain.stderr, drawn.stderr) == (drawn.stdout, "", "")
    assert pygame.image.load(picture).size == (1280, 720)
    other = invoke("--json", "--seconds=15", "--seed=2")
    assert json.loads(other.output)["visited"] != json.loads(plain.stdout)["visited"]


def test_with_no_display_it_says_so_and_the_bot_plays():
    result = run("--seconds=3")
    assert (result.returncode, result.stderr) == (0, "There is no display, so a bot plays headless.\n")
    assert result.stdout.startswith("The bot played 3 s of seed 1")


@pytest.mark.parametrize("package", ["pygame", "numpy"])
def test_a_missing_package_is_one_line_that_names_the_extra(package):
    result = run(without=(package,))
    (line,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert "[demo]" in line


def test_without_llvmlite_only_the_horde_is_left_out(tmp_path):
    options = ("--seconds=0.1", "--debug", "--no-browser", f"--screenshot={tmp_path / 'last.png'}")
    arena = run(*options, without=("llvmlite",), first=IN_A_WINDOW)
    assert arena.returncode == 0, arena.stderr
    assert (tmp_path / "last.png").is_file()
    horde = run("--horde=10", without=("llvmlite",))
    (line,) = horde.stderr.splitlines()
    assert horde.returncode == 2
    assert "--horde needs llvmlite" in line


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signal")
@pytest.mark.parametrize(
    ("options", "first"),
    [
        ("--record=run.db", ""),
        ("--record=run.db", IN_A_WINDOW),
        ("--record=run.db --debug --no-browser", ""),
        ("--record=run.db --headless --screenshot=last.png", ""),
        ("--horde=10", ""),
    ],
    ids=["no display", "window", "debugger", "drawn headless", "horde"],
)
def test_sigterm_ends_the_demo_and_leaves_its_recording_whole(options, first, tmp_path):
    game = subprocess.Popen(
        command(*options.split(), first=first + SAY_WHEN_PLAYING),
        cwd=tmp_path,
        env={**os.environ, "SDL_VIDEODRIVER": "dummy"},
        stdout=subprocess.PIPE,
        text=True,
    )
    with game:
        try:
            assert "playing\n" in game.stdout
            game.terminate()
            assert game.wait(PATIENCE) == 128 + signal.SIGTERM
        finally:
            game.kill()
    if "--record" in options:
        with Recording.open(tmp_path / "run.db") as recording:
            assert recording.scenery()


@pytest.mark.parametrize(
    "mistake",
    [
        "--seconds=-1",
        "--seconds=nan",
        "--seconds=inf",
        "--seed=x",
        "--screenshot=no/such/a.png",
        "--record=no/such/a.db",
        "--port=8000",
    ],
)
def test_a_mistaken_option_is_named(mistake):
    result = invoke("--headless", mistake)
    assert result.exit_code == 2
    assert mistake.partition("=")[0] in result.stderr


def test_an_assets_folder_is_completed_but_never_overwritten(tmp_path):
    mine = "cunning: 1\nname: Imp\nroot: {machine: {states: {Nap: {}}}}\n"
    (tmp_path / "imp.yaml").write_text(mine, encoding="utf-8")
    result = invoke("--json", "--seconds=2", "--assets", tmp_path)
    assert list(json.loads(result.output)["visited"]["Imp"]) == ["Nap"]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["imp.yaml", "soldier.yaml", "warden.yaml"]
    assert (tmp_path / "imp.yaml").read_text(encoding="utf-8") == mine


def test_a_faulty_asset_is_reported_by_its_line(tmp_path):
    (tmp_path / "soldier.yaml").write_text("cunning: 1\nname: Soldier\nroot: shot\n", encoding="utf-8")
    result = invoke("--headless", "--assets", tmp_path)
    assert result.exit_code == 2
    assert "soldier.yaml:3:" in result.stderr


def test_a_recorded_game_is_the_same_game_and_holds_its_level_and_what_its_enemies_drew(tmp_path):
    recorded = invoke("--json", "--seconds=10", "--record", tmp_path / "run.db")
    assert recorded.output == invoke("--json", "--seconds=10").output
    with Recording.open(tmp_path / "run.db") as recording:
        events = [e for agent in recording.agents() for f in recording.frames(agent.id) for e in f.events]
        assert {"path", "line", "circle"} <= {event["shape"] for event in events if event["kind"] == "draw"}
        assert recording.scenery()[0]["where"] == [[0, 0], [32, 1]]


def test_recording_never_overwrites_a_file_that_is_something_else(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Mine.", encoding="utf-8")
    result = invoke("--headless", "--record", notes)
    assert (result.exit_code, notes.read_text(encoding="utf-8")) == (2, "Mine.")
    assert "not a recording" in result.stderr
