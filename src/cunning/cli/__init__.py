"""The command `cunning`. A file here that defines a command of its own name is that command."""

import importlib
import pkgutil

import click

from ..version import VERSION


class _Commands(click.Group):
    """Imports a command only when it is asked for, so that none waits for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [file.name for file in pkgutil.iter_modules(__path__) if self.get_command(ctx, file.name)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (file.name for file in pkgutil.iter_modules(__path__)):
            return None
        return getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name, None)


@click.group(cls=_Commands)
@click.version_option(VERSION)
def main() -> None:
    """Tools for the brains of game characters."""
