"""`cunning test`: play the stories in scenario files."""

import json
from pathlib import Path

import click

from ..scenarios import run_scenarios
from .shared.assets import loading_options
from .shared.game_code import game_code
from .shared.terminal import printing_to_stderr


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
@loading_options
@click.option("--only", metavar="TEXT", default="", help="Only the stories with this in their names.")
@click.option("--require-coverage", is_flag=True, help="Fail if no story reached some part of an asset.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def test(
    paths: tuple[Path, ...],
    modules: tuple[str, ...],
    root: Path | None,
    only: str,
    require_coverage: bool,
    as_json: bool,
) -> None:
    """Play scenario files, and say what no story reached.

    A folder, by default the current one, is searched for *.scenario.yaml. The exit code is 0 when all
    stories pass, 1 when one fails, and 2 when a file does not load.
    """
    actions, functions = game_code(modules)
    with printing_to_stderr():
        report = run_scenarios(*paths, actions=actions, functions=functions, root=root, only=only)
    click.echo((json.dumps(report.as_data(), indent=2) if as_json else str(report)).encode())
    is_uncovered = require_coverage and bool(report.unreached)
    if is_uncovered:
        click.echo(f"--require-coverage: {len(report.unreached)} not reached", err=True)
    raise SystemExit(2 if report.faults else 1 if is_uncovered or not report.passed else 0)
