"""What the commands that play matches share."""

import contextlib
import importlib
from collections.abc import Callable, Iterator
from pathlib import Path

import click

from ...batches.errors import BatchError
from ...batches.match_code import MatchCode
from ...extras import missing_extra
from ...formats.documents import PARSERS
from ...model import DefinitionError
from .assets import Command
from .files import FOLDER
from .game_code import game_module
from .terminal import RefusalError, refusing

INTERRUPTED = 130

asset_option = click.option(
    "--asset", "assets", metavar="FILE", multiple=True, help="Play with this edition of an asset."
)


def batch_options(out: str) -> Callable[[Command], Command]:
    """Give a command the options that say where matches are played and kept. `out` is the default folder."""
    options = [
        click.option(
            "--out",
            metavar="FOLDER",
            type=FOLDER,
            default=out,
            show_default=True,
            help="The folder for the results. A run that is there already is resumed.",
        ),
        click.option("--fresh", is_flag=True, help="Discard the results in that folder first."),
        click.option(
            "--workers",
            metavar="N",
            type=click.IntRange(1),
            help="Local processes.  [default: one for each core]",
        ),
        click.option(
            "--timeout", type=float, metavar="SECONDS", help="A match that takes longer counts as crashed."
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Play on the workers of this Dask scheduler."),
    ]

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


@contextlib.contextmanager
def refusing_a_batch(out: Path) -> Iterator[None]:
    try:
        with refusing(BatchError, DefinitionError):
            yield
    except OSError as error:
        raise RefusalError(f"{error.filename or out}: {error.strerror or error}") from None


def code_of(match: str | None) -> MatchCode:
    if match is None:
        try:
            return MatchCode.of(importlib.import_module("cunning.arena.match"), "arena")
        except ModuleNotFoundError as error:
            raise RefusalError(str(missing_extra(error, "the arena", "demo"))) from None
    where, _, name = match.rpartition(":")
    if not (where and name.isidentifier()):  # A Windows path has a colon of its own.
        where, name = match, ""
    if Path(where).suffix.lower() in PARSERS:
        raise RefusalError(f"{match}: a match is a Python function; give an asset with --asset or --against")
    return MatchCode.of(game_module(where), name)
