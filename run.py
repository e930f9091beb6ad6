"""Runs cunning from a checkout, with nothing installed but Python.

  python run.py demo [options]         play the arena
  python run.py test [pytest options]  lint and type-check the Python and the page, and run the tests
  python run.py bench [options]        run the benchmarks

A command's first run installs what it needs into the checkout's .venvs folder.
"""

# This file keeps to syntax that an old Python can parse, so that such a Python reaches the message below.
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"cunning needs Python 3.11 or later, and this is Python {sys.version.split()[0]}. "
        "Get a newer one from https://www.python.org/downloads/ and run this file with it."
    )

import hashlib
import importlib.util
import os
import shutil
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
WINDOWS = os.name == "nt"
PYTHON = "python.exe" if WINDOWS else "python"
BUNDLE = str(ROOT / "web" / "bundle.py")
SYSTEM_BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def say(text: str) -> None:
    """Report progress on standard error, which leaves standard output to the command."""
    print(text, file=sys.stderr, flush=True)


def prepare(extra: str) -> Path:
    """Make sure of an environment that holds the project and `extra`, and return its folder of programs."""
    folder = ROOT / ".venvs" / extra
    programs = folder / ("Scripts" if WINDOWS else "bin")
    stamp = folder / "installed"
    # An environment holds absolute paths, so it survives neither a moved checkout nor another Python.
    origin = (str(ROOT), sys.base_prefix, sys.version, (ROOT / "pyproject.toml").read_bytes())
    wanted = hashlib.sha256(repr(origin).encode()).digest()
    if stamp.is_file() and stamp.read_bytes() == wanted:
        return programs

    if importlib.util.find_spec("ensurepip") is None:
        sys.exit(
            "This Python cannot make virtual environments. On Debian and Ubuntu, add that part of it with: "
            f"sudo apt install python3.{sys.version_info.minor}-venv"
        )
    say(f"Installing into {folder}. This takes a minute or two, once.")
    # The stamp goes first and comes back last, so an install that is cut short starts afresh next time.
    stamp.unlink(missing_ok=True)
    venv.create(folder, clear=True, symlinks=not WINDOWS, with_pip=True)
    pip = [str(programs / PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--prefer-binary", "--editable", f".[{extra}]"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed, for the reason above. It starts afresh when you run the command again.")
    stamp.write_bytes(wanted)
    return programs


def demo(arguments: list[str]) -> int:
    """Play the arena, from the caller's folder so that relative file names mean what they expect."""
    programs = prepare("demo")
    if "--debug" in arguments and subprocess.call([programs / PYTHON, BUNDLE]):
        return 1
    command = [str(programs / PYTHON), "-P", "-m", "cunning", "demo", *arguments]
    if not WINDOWS:
        os.execv(command[0], command)  # so that a signal to this process reaches the game
    return subprocess.call(command)


def test(arguments: list[str]) -> int:
    """Run every check, also after one has failed."""
    python = prepare("dev") / PYTHON
    checks = {
        "lint": ["-m", "ruff", "check"],
        "formatting": ["-m", "ruff", "format", "--check"],
        "types": ["-m", "mypy", "--strict"],
        "the page's lint and types": ["web/bundle.py", "check"],
        "the page's build": ["web/bundle.py"],
        "getting Chromium": ["-m", "playwright", "install", "chromium"],
        "tests": ["-m", "pytest", "--numprocesses=auto", "--maxprocesses=8", "--dist=loadfile", *arguments],
    }
    if any(map(shutil.which, SYSTEM_BROWSERS)):
        del checks["getting Chromium"]
    failed = []
    for name, command in checks.items():
        say(f"\n== python {' '.join(command)}")
        if subprocess.call([python, *command], cwd=ROOT):
            failed.append(name)
    say(f"\nFailed: {', '.join(failed)}." if failed else "\nEvery check passed.")
    return 1 if failed else 0


def bench(arguments: list[str]) -> int:
    """Run the benchmarks."""
    return subprocess.call([prepare("dev") / PYTHON, "-m", "benchmarks", *arguments], cwd=ROOT)


def main(name: str = "--help", *arguments: str) -> int:
    """Run the command of that name and return its exit status."""
    commands = {"demo": demo, "test": test, "bench": bench}
    if name in ("-h", "--help"):
        print(__doc__)
        return 0
    if name not in commands:
        say(f'There is no command "{name}". Choose from: {", ".join(commands)}.')
        return 2
    try:
        return commands[name](list(arguments))
    except KeyboardInterrupt:
        return 130
    except (OSError, subprocess.CalledProcessError) as error:
        say(f"{error}\nCheck that {ROOT} is writable. Deleting its .venvs folder starts the set-up afresh.")
        return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
