"""Imports the game's own modules, as `--actions` and `cunning simulate` name them."""

import importlib
import importlib.util
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import click

from ...runtime.tooling import action_table, function_table
from .terminal import RefusalError, printing_to_stderr

actions_option = click.option(
    "--actions",
    "modules",
    metavar="MODULE",
    multiple=True,
    help="The game's actions and functions: a dotted name or a .py file. It is run. May be repeated.",
)


def game_code(modules: Sequence[str]) -> tuple[dict[str, object], dict[str, Any]]:
    """Run the modules of `--actions`, and return their actions and functions."""
    actions: dict[str, object] = {}
    functions: dict[str, Any] = {}
    for name in modules:
        try:
            with printing_to_stderr():
                module = _imported(name)
            actions |= action_table(module)
            functions |= function_table(module)
        except (Exception, SystemExit) as error:
            raise RefusalError(f"--actions {name}: {_why(error)}") from None
    return actions, functions


def game_module(name: str) -> ModuleType:
    """Import a dotted name or a .py file that the user gave."""
    try:
        return _imported(name)
    except (Exception, SystemExit) as error:
        raise RefusalError(f"{name}: {_why(error)}") from None


def _imported(name: str) -> ModuleType:
    _look_in(Path.cwd())
    if not name.endswith(".py"):
        return importlib.import_module(name)
    file = Path(name).resolve()
    if not file.is_file():
        raise FileNotFoundError("there is no such file")
    # A file in a package is imported as part of it, so that its relative imports work.
    top = file.with_suffix("")
    while (top.parent / "__init__.py").is_file() and top.parent != top:
        top = top.parent
    _look_in(top.parent)
    if top != file.with_suffix(""):
        parts = file.with_suffix("").relative_to(top.parent).parts
        return importlib.import_module(".".join(parts).removesuffix(".__init__"))
    spec = importlib.util.spec_from_file_location(f"_actions_{file.stem}", file)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _look_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _why(error: BaseException) -> str:
    """Name the error, and the last line of a module that was running."""
    running = [frame for frame in traceback.extract_tb(error.__traceback__)[1:] if frame.name == "<module>"]
    where = f" ({running[-1].filename}, line {running[-1].lineno})" if running else ""
    return f"{type(error).__name__}: {error}{where}"
