"""Compares many random brains with the interpreter."""

import json
import logging

import click

from oracle.comparison import MismatchError, compare
from oracle.random_assets import KINDS, random_case


@click.command()
@click.argument("kinds", type=click.Choice(list(KINDS)))
@click.option("--first", default=0, show_default=True, help="The first seed.")
@click.option("--seeds", default=1000, show_default=True, help="How many brains to try.")
@click.option("--logged", is_flag=True, help="Run the brains as they run when they are logged.")
def main(kinds, first, seeds, logged):
    """Compare random brains with the interpreter, and print the smallest one that differs."""
    logging.basicConfig(level=logging.DEBUG if logged else logging.WARNING, handlers=[logging.NullHandler()])
    compared, mismatches = 0, []
    for seed in range(first, first + seeds):
        asset, offset, ticks = random_case(seed, kinds)
        try:
            compared += compare(asset, offset, ticks)
        except MismatchError as error:
            mismatches.append(f"seed {seed}, offset {offset}: {json.dumps(asset)}\n{error}")
    click.echo(f"{len(mismatches)} of {seeds} brains differ. The others agree on {compared:,} ticks.")
    if mismatches:
        raise click.ClickException(min(mismatches, key=len))


if __name__ == "__main__":
    main(prog_name="python -m oracle")
