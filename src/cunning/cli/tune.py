"""`cunning tune`: find the smallest change of a game's values that gives the outcomes asked for."""

from pathlib import Path

import click

from ..batches.plan import Request
from ..batches.planning import parse_grid
from ..batches.seeding import IMPORT_SEED, seeded
from ..batches.workers import workers_for
from .shared.assets import root_option
from .shared.batches import INTERRUPTED, asset_option, batch_options, code_of, refusing_a_batch
from .shared.terminal import refusing, say


@click.command()
@click.argument("match", required=False)
@click.option(
    "--vary",
    metavar="NAME=LOW..HIGH",
    multiple=True,
    required=True,
    help="A value that may change: a parameter of the match, or ASSET.ENTRY. May be repeated.",
)
@click.option(
    "--target",
    "targets",
    metavar="NAME=VALUE",
    multiple=True,
    required=True,
    help="An outcome, or ASSET.BEHAVIOR's share of time: 0.6, 60%, 5%.. or 2..3. May be repeated.",
)
@click.option(
    "--matches", metavar="N", type=int, default=3000, show_default=True, help="How many to play in all."
)
@click.option(
    "--seed", metavar="N", type=int, default=1, show_default=True, help="Another plays other matches."
)
@click.option("--set", "settings", metavar="NAME=VALUE", multiple=True, help="Take this as today's value.")
@asset_option
@root_option
@batch_options(out="tuned")
def tune(
    match: str | None,
    vary: tuple[str, ...],
    targets: tuple[str, ...],
    matches: int,
    seed: int,
    settings: tuple[str, ...],
    assets: tuple[str, ...],
    root: Path | None,
    out: Path,
    fresh: bool,
    workers: int | None,
    timeout: float | None,
    scheduler: str | None,
) -> None:
    """Find the values that give the outcomes you ask for.

    MATCH is a function, as for simulate. The default is the arena.
    The exit code is 1 if a target was not reached or a match crashed.
    """
    with refusing(ModuleNotFoundError):
        from ..tuning.planning import plan_tuning
        from ..tuning.ranges import parse_bounds
        from ..tuning.running import run_tuning
    with refusing_a_batch(out):
        place = workers_for(workers, scheduler)
        request = Request(match, parse_grid(settings), assets, (), root, timeout)
        asked = parse_bounds("--vary", vary), parse_bounds("--target", targets)
        with seeded(IMPORT_SEED):
            plan = plan_tuning(code_of(match), request, *asked, matches, seed)
        try:
            report = run_tuning(plan, out, place, fresh=fresh, say=say)
        except KeyboardInterrupt:
            say("Stopped. What was played is kept; the same command resumes it.")
            raise click.exceptions.Exit(INTERRUPTED) from None
    for line in str(report).split("\n"):
        say(line)
    click.get_current_context().exit(int(not report.reached or report.crashed > 0))
