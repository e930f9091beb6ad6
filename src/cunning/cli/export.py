"""`cunning export`: write a stretch of a recording as a scenario test."""

from pathlib import Path

import click

from ..scenarios import export_scenario, run_scenarios
from .shared.assets import loading_options
from .shared.files import EXISTING_FILE, FILE, replace_file, seen_from
from .shared.game_code import game_code
from .shared.recordings import agent_option, named_or_only, opened, recording_argument
from .shared.terminal import RefusalError, say


@click.command()
@recording_argument
@click.argument("out", metavar="OUT.scenario.yaml", type=FILE)
@click.option(
    "--asset", type=EXISTING_FILE, required=True, help="The agent's asset, which the story will test."
)
@agent_option
@click.option("--from", "first", type=int, metavar="TICK", help="The first tick.  [default: the agent's]")
@click.option("--to", "last", type=int, metavar="TICK", help="The last tick.  [default: the agent's]")
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
@loading_options
def export(
    file: Path,
    out: Path,
    asset: Path,
    agent: str | None,
    first: int | None,
    last: int | None,
    force: bool,
    modules: tuple[str, ...],
    root: Path | None,
) -> None:
    """Write a stretch of a recording as a scenario test.

    The story is played at once. The exit code is 1 if the asset no longer does what was recorded.
    """
    if out.exists() and (out.samefile(file) or out.samefile(asset)):
        raise RefusalError(f"{out}: this file is being read; write to another")
    if out.exists() and not force:
        raise RefusalError(f"{out}: this file exists; --force replaces it")
    actions, functions = game_code(modules)
    with opened(file) as recording:
        who = named_or_only(recording, agent)
        try:
            text = export_scenario(recording, who, first, last, asset=seen_from(out.resolve().parent, asset))
        except ValueError as error:
            raise LookupError(f"{file}: {error}") from None
    replace_file(out, text.encode())
    report = run_scenarios(out, actions=actions, functions=functions, root=root)
    if report.passed:
        say(f"Wrote {out}, and its story passes.")
        return
    say(f"Wrote {out}, but {asset} does not do what was recorded. Is it another asset, or edited since?")
    click.echo(str(report).encode())
    raise SystemExit(1)
