"""Builds what `cunning compile --stubs` wrote, as a game would, with every warning an error."""

import subprocess

from support.plain_game import FLAGS, STRICT

LOADER = """extends SceneTree
func _init():
\tif load("{0}.gd").Director.new(load("{0}_game.gd").new()):
\t\tprint("it loads")
\tquit()
"""


def run(command, folder):
    """Return what a program prints. It must succeed, and complain of nothing."""
    result = subprocess.run(
        list(map(str, command)), cwd=folder, capture_output=True, encoding="utf-8", timeout=60, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert "SCRIPT ERROR" not in result.stderr if "--headless" in command else not result.stderr, (
        result.stderr
    )
    return result.stdout


def godot(program, script, folder):
    (folder / "main.gd").write_text(script, encoding="utf-8")
    return run([program, "--headless", "--no-window", "--path", folder, "-s", "main.gd"], folder)


def build_stubs(target, programs, folder, name="ai"):
    if target == "c":
        for language in (["-std=c99"], ["-x", "c++", "-std=c++11"]):
            run([programs[0], *language, *STRICT, "-fsyntax-only", *folder.glob("*.c")], folder)
    elif target == "csharp":
        run([programs[0], *FLAGS[target], "-target:library", *folder.glob("*.cs")], folder)
    elif target == "js":
        script = f'new (await import("./{name}.mjs")).Director((await import("./{name}_game.mjs")).game)'
        run([*programs, "--input-type=module", "-e", script], folder)
    else:
        assert "it loads" in godot(programs[0], LOADER.format(name), folder)
