"""Names in any script reach the commands whole, also where the locale knows only ASCII."""

import os
import subprocess
import sys

FILES = {
    "основа.yaml": "root:\r\n  machine:\r\n    states: {待機: {}, Бой: {}}\r\n",
    "чёрт.yaml": "extends: основа.yaml",
    "чёрт.scenario.yaml": "cunning_scenario: 1\nasset: чёрт.yaml\nstories: {покой: [expect: 待機]}",
}
COMMANDS = """
import sys
from cunning.cli import main
for command in sys.argv[1:]:
    try:
        main(command.split("|"))
    except SystemExit:
        pass
"""


def run(folder, commands, **environment):
    (folder / "мои моды").mkdir()
    for name, text in FILES.items():
        (folder / "мои моды" / name).write_bytes(text.encode("utf-16"))
    command, environment = [sys.executable, "-c", COMMANDS, *commands], {**os.environ, **environment}
    return subprocess.check_output(command, env=environment, cwd=folder, encoding="utf-8")


def test_the_commands_read_and_print_names_as_utf_8(tmp_path):
    commands = ("test|--only|покой", "check|.", "convert|мои моды/чёрт.yaml|один.yaml")
    printed = run(tmp_path, commands, LC_ALL="C")
    assert "чёрт: reached 1 of 2 states" in printed
    assert f"мои моды{os.sep}основа.yaml:3: unreachable-state" in printed
    assert "name: чёрт" in (tmp_path / "один.yaml").read_text("utf-8")


def test_assets_load_the_same_with_pythons_utf_8_mode_turned_off(tmp_path):
    commands = ("test", "check|.", "convert|мои моды/чёрт.yaml|один.yaml")
    printed = run(tmp_path, commands, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert "чёрт: reached 1 of 2 states" in printed
    assert ".yaml:3: unreachable-state" in printed
    assert "name: чёрт" in (tmp_path / "один.yaml").read_text("utf-8")
