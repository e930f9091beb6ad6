"""Loads the asset that a command was given."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from ...formats.loading import load_for_a_tool
from ...model import DefinitionError
from ...runtime import Archetype
from .game_code import actions_option, game_code
from .terminal import RefusalError

Command = TypeVar("Command", bound=Callable[..., Any])

root_option = click.option(
    "--root",
    metavar="FOLDER",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that an asset may include files from.  [default: its own]",
)


def loading_options(command: Command) -> Command:
    """Give a command `--actions` and `--root`."""
    return actions_option(root_option(command))


def load_asset(path: Path, modules: Sequence[str], root: Path | None) -> Archetype:
    """Load an asset. An action or function that the modules do not supply gets a stub."""
    return load_assets([path], modules, root)[0]


def load_assets(paths: Sequence[Path], modules: Sequence[str], root: Path | None) -> list[Archetype]:
    """Load several in the same way, and refuse with the faults of all of them."""
    code, loaded, errors = game_code(modules), [], []
    for path in paths:
        try:
            loaded.append(load_for_a_tool(path, *code, root))
        except DefinitionError as error:
            errors.append(str(error))
    if errors:
        raise RefusalError("\n".join(errors))
    return loaded
