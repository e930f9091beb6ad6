"""`cunning compile`, as a user runs it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cunning.arena.cast import SHIPPED
from support.game_builds import build_stubs
from support.plain_game import cunning

ARENA = sorted(SHIPPED.glob("*.yaml"))
WITH_CODE = ("--actions", "cunning.arena.actions")
WEB = Path(__file__).resolve().parents[2] / "web"


def compiled(folder, text, *options, target="c"):
    (folder / "orc.yaml").write_text(text)
    return cunning("compile", folder / "orc.yaml", "--to", target, "--out", folder / "out", *options)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_the_arena_and_its_stubs_build(target, needs, tmp_path):
    """The types come before any language, so two targets take them from the actions and two infer them."""
    options = WITH_CODE if target in ("c", "gdscript") else ("--trace",)
    result = cunning("compile", *ARENA, "--to", target, "--out", tmp_path, "--stubs", *options)
    assert result.exit_code == 0, result.output
    build_stubs(target, needs(target), tmp_path)


def test_typescript_takes_the_declarations_and_holds_a_game_to_them(node, lacking, tmp_path):
    if not (tsc := WEB / "node_modules" / "typescript" / "bin" / "tsc").exists():
        lacking("there is no TypeScript: python run.py test gets it")
    cunning("compile", *ARENA, "--to", "js", "--out", tmp_path, "--stubs", *WITH_CODE)
    (tmp_path / "main.mts").write_text(
        'import { Director, Imp } from "./ai.mjs";\n'
        'import { game } from "./ai_game.mjs";\n'
        "const imp = new Imp(new Director(game), {}, 1n);\n"
        'imp.send("Hit").delay = imp.inputs.health = 0.5;\n'
        "// @ts-expect-error\n"
        'imp.inputs.health = "full";\n'
    )
    options = ["--noEmit", "--strict", "--allowJs", "--checkJs", "--module", "nodenext", "--lib", "es2020"]
    assert node(tsc, *options, tmp_path / "main.mts") == ""


def test_the_output_is_the_same_in_any_process_and_folder(tmp_path):
    script = (
        "import sys; from cunning.cli import main\n"
        "for to in ('c', 'csharp', 'js', 'gdscript'):\n"
        "    options = ['--to', to, '--out', 'out', '--stubs', '--trace']\n"
        "    main(['compile', *sys.argv[1:], *options], standalone_mode=False)"
    )
    outputs = []
    for seed, folder in enumerate((tmp_path / "one", tmp_path / "an other" / "é")):
        shutil.copytree(SHIPPED, folder)
        asset = folder / "imp.yaml" if seed else "imp.yaml"
        environment = os.environ | {"PYTHONHASHSEED": str(seed + 1)}
        subprocess.run([sys.executable, "-c", script, asset], cwd=folder, env=environment, check=True)
        outputs.append(contents(folder / "out"))
    assert len(outputs[0]) == 10
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("language", ["c", "csharp", "js", "gdscript"])
def test_a_stub_is_never_overwritten_and_an_unchanged_file_is_left_alone(language, tmp_path):
    compiled(tmp_path, "root: growl", "--stubs", target=language)
    (stub,) = tmp_path.glob("out/*ame.*")
    stub.write_text("mine")
    assert "Wrote" not in compiled(tmp_path, "root: growl", "--stubs", target=language).output
    assert f"Kept {stub}" in compiled(tmp_path, "root: roar", "--stubs", target=language).output
    files = contents(tmp_path / "out")
    assert files.pop(stub.name) == b"mine"
    assert all(b"roar" in each for each in files.values())


@pytest.mark.parametrize(
    ("language", "lines"),
    [
        ("c", ['"für" is spelled fur_2', '"int" is spelled int_', '"Run update" is spelled run_update_2']),
        ("js", ['"für" is spelled fur_2', '"Run update" is spelled runUpdate_2']),
    ],
)
def test_a_respelled_name_is_printed_and_never_takes_a_plain_ones_place(language, lines, tmp_path):
    text = "inputs: {für: float, fur: float, int: float, sees_foe: bool}\nroot: [Run, run, runAway]"
    printed = compiled(tmp_path, text, target=language).stdout.splitlines()
    assert [each for each in printed if not each.startswith("Wrote")] == lines


def test_a_file_of_the_games_is_not_overwritten(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "ai.c").write_text("int mine;")
    assert "ai.c: cunning did not write this file" in compiled(tmp_path, "root: growl").stderr
    assert contents(tmp_path / "out") == {"ai.c": b"int mine;"}


FAULTS = {
    "root:\n- play: {clip: 1}\n- play: {clip: run}": (3, "a number at", "give it one type"),
    "inputs: {foe: object}\nroot:\n- condition: foe.rank > 1\n- condition: foe.rank == 'a'": (
        4,
        "rename one",
    ),
    "root:\n- condition: sees(1)\n- condition: sees(1, 2)": (3, "give it the same arguments everywhere"),
    "root:\n- growl\n- log: =text(1)": (3, "text()"),
    "root:\n- growl\n- log: =group.alarm": (3, "share it through inputs and actions"),
    "inputs: {a: str}\nroot:\n- condition: a < 'b'": (3, "put text in order"),
    "blackboard: {route: [a]}\nroot:\n- set: {route: [b]}": (3, "set it in an action"),
    'root:\n- growl\n- log: "a\\0b"': (3, "U+0000"),
    "root:\n- send: {name: Go, data: {by: [a, b]}}": (2, 'send the list "by"', "make it an input"),
    "root:\n- growl\n- invite: {name: Chat, to: 1}": (3, "invite"),
}


@pytest.mark.parametrize("text", FAULTS)
def test_a_conflict_or_a_refusal_has_its_file_and_line_and_nothing_is_written(text, tmp_path):
    result, (line, *words) = compiled(tmp_path, text), FAULTS[text]
    assert result.exit_code
    assert result.stderr.startswith(f"{tmp_path / 'orc.yaml'}:{line}:")
    assert [word for word in words if word not in result.stderr] == []
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("option", "sentence"),
    [
        ("--capacity=qeue=4", 'did you mean "queue"'),
        ("--capacity=queue=0", "a whole number from 1"),
        ("--name=../ai", "ASCII letters"),
    ],
)
def test_a_bad_option_is_explained(option, sentence, tmp_path):
    assert sentence in compiled(tmp_path, "root: growl", option).stderr
