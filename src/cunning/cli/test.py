"""`cunning test`: play the stories in scenario files."""

import json
from pathlib import Path

import click

from ..scenarios.suite import Assets, Stage, play_paths
from .shared.assets import loading_options
from .shared.game_code import game_code
from .shared.terminal import printing_to_stderr, refusing


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, path_type=Path))
@loading_options
@click.option("--only", metavar="TEXT", default="", help="Only the stories with this in their names.")
@click.option("--require-coverage", is_flag=True, help="Fail if no story reached some part of an asset.")
@click.option(
    "--on",
    "target",
    type=click.Choice(["c", "csharp", "js", "gdscript"], case_sensitive=False),
    help="Also play each story on the compiled code, which must decide as the brain does.",
)
@click.option(
    "--capacity", "capacities", metavar="NAME=SIZE", multiple=True, help="With --on: as for compile."
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def test(
    paths: tuple[Path, ...],
    modules: tuple[str, ...],
    root: Path | None,
    only: str,
    require_coverage: bool,
    target: str | None,
    capacities: tuple[str, ...],
    as_json: bool,
) -> None:
    """Play scenario files, and say what no story reached.

    A folder, by default the current one, is searched for *.scenario.yaml. The exit code is 0 when all
    stories pass, 1 when one fails or cannot be played, and 2 when a file does not load.
    """
    if capacities and target is None:
        raise click.UsageError("--capacity is for compiled code, so it needs --on")
    stage = None if target is None else _compiled_stage(target, capacities)
    assets = Assets(*game_code(modules), root)
    with printing_to_stderr():
        report = play_paths(paths, assets.load, only, stage)
    click.echo((json.dumps(report.as_data(), indent=2) if as_json else str(report)).encode())
    is_uncovered = require_coverage and bool(report.unreached)
    if is_uncovered:
        click.echo(f"--require-coverage: {len(report.unreached)} not reached", err=True)
    raise SystemExit(2 if report.faults else 1 if is_uncovered or not report.passed else 0)


def _compiled_stage(target: str, capacities: tuple[str, ...]) -> Stage:
    # Importing the compiler takes longer than playing most stories.
    from ..compiling.remote import ToolError
    from ..compiling.settings import Settings
    from ..compiling.stories import CompiledStage
    from .compile import read_capacities

    with refusing(ToolError):
        return CompiledStage(target, Settings(capacities=read_capacities(capacities)))
