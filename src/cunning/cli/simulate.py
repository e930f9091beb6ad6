"""`cunning simulate`: play a match over many seeds and settings, and report on how it went."""

import itertools
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

import click

from ..batches.errors import BatchError, ChangeError
from ..batches.measures import Sample
from ..batches.plan import MatchKey, Plan, Request, settings_of
from ..batches.planning import MOST_MATCHES, make_plan, parse_grid
from ..batches.playing import play_unguarded, prepare
from ..batches.processes import Batch
from ..batches.progress import ProgressBar
from ..batches.report import write_report
from ..batches.running import Runner
from ..batches.seeding import IMPORT_SEED, seeded
from ..batches.spreadsheet import write_csv
from ..batches.store import Store
from ..batches.summary import crash_lines, outcome_lines
from ..batches.workers import Workers, workers_for
from ..recording import RecordingError
from ..recording.recorder import Recorder
from .shared.assets import root_option
from .shared.batches import INTERRUPTED, asset_option, batch_options, code_of, refusing_a_batch
from .shared.files import FILE
from .shared.terminal import RefusalError, refusing, say

_SEED = click.IntRange(0, 2**63 - 1)


@click.command()
@click.argument("match", required=False)
@click.option(
    "--seeds", metavar="N", type=click.IntRange(1), default=20, show_default=True, help="How many to play."
)
@click.option("--first-seed", type=_SEED, metavar="SEED", default=1, help="The rest follow it.  [default: 1]")
@click.option(
    "--set",
    "settings",
    metavar="NAME=VALUE,...",
    multiple=True,
    help="Values to try for a parameter of the match, or for ASSET.ENTRY. Every combination is played.",
)
@asset_option
@click.option("--against", metavar="FILE", multiple=True, help="Play this edition too, as B, and compare.")
@root_option
@batch_options(out="batch")
@click.option(
    "--repeat", type=_SEED, metavar="SEED", help="Play one match in this process, and store nothing."
)
@click.option("--record", type=FILE, help="With --repeat, record the attached brains for the debugger.")
def simulate(
    match: str | None,
    seeds: int,
    first_seed: int,
    settings: tuple[str, ...],
    assets: tuple[str, ...],
    against: tuple[str, ...],
    root: Path | None,
    out: Path,
    fresh: bool,
    workers: int | None,
    timeout: float | None,
    scheduler: str | None,
    repeat: int | None,
    record: Path | None,
) -> None:
    """Play many matches, and write a CSV and an HTML report.

    MATCH is a function: game.py, game.py:duel or game.matches:duel. The default is the arena.
    The exit code is 1 if a match crashed.
    """
    if record is not None and repeat is None:
        raise click.UsageError("--record is for one match; choose it with --repeat SEED")
    with refusing_a_batch(out):
        place = workers_for(workers, scheduler)
        request = Request(match, parse_grid(settings), assets, against, root, timeout)
        with seeded(IMPORT_SEED):
            plan = make_plan(code_of(match), request)
    if repeat is not None:
        _repeat(plan, repeat, record)
        return
    if (count := seeds * len(plan.jobs)) > MOST_MATCHES:
        raise RefusalError(f"that makes {count:,} matches, more than the limit of {MOST_MATCHES:,}")
    if scheduler:
        click.echo(f"Connecting to {scheduler}", err=True)
    with refusing_a_batch(out):
        code = _batch(plan, request, range(first_seed, first_seed + seeds), out, fresh, place)
    click.get_current_context().exit(code)


def _repeat(plan: Plan, seed: int, record: Path | None) -> None:
    """The game's exception is left to come out, for its traceback and for a debugger."""
    if several := [name for name, values in plan.grid.items() if values[1:]]:
        raise RefusalError(f"--repeat plays one match, so give --set {several[0]} one value")
    with ExitStack() as stack:
        with refusing(RecordingError, OSError):
            recorder = None if record is None else stack.enter_context(Recorder(record))
        job = plan.jobs[0, list(plan.editions)[-1]]
        result = play_unguarded(job, prepare(job, seed, recorder))
    for name, value in result.outcomes.items():
        say(f"{name}: {value}")


def _batch(
    plan: Plan, request: Request, seeds: range, out: Path, fresh: bool, place: AbstractContextManager[Workers]
) -> int:
    keys, bar = list(plan.keys(seeds)), ProgressBar()
    lines, sheet, page = out / "results.jsonl", out / "results.csv", out / "report.html"
    batch = Batch(tuple(str(file.resolve()) for file in (lines, sheet, page)))
    # Workers come first, so that --fresh discards nothing for a scheduler that does not answer.
    with place as workers:
        try:
            store = Store.open(lines, plan.description(), fresh=fresh)
            code = _play(Runner(plan.jobs, batch, workers, bar.show_workers), store, keys, bar)
        finally:
            workers.end_batch(batch)
    results = {key: store.results[key] for key in keys if key in store.results}
    write_report(page, store.description, results, len(keys), request.command_for)
    settings = settings_of(plan.grid)
    write_csv(sheet, results, lambda key: settings[key.setting])
    crashes = list(crash_lines(results, request.command_for))
    for line in (*outcome_lines(Sample(store.description, results)), *crashes, f"Wrote {page} and {sheet}."):
        say(line)
    if code == INTERRUPTED:
        say(f"Stopped after {len(results):,} of {len(keys):,} matches; the same command resumes it.")
    return code or int(bool(crashes))


def _play(runner: Runner, store: Store, keys: list[MatchKey], bar: ProgressBar) -> int:
    """Play the matches that the store lacks, and return the exit code so far."""
    waiting = store.unplayed(keys)
    unverified = [key for key in keys if key in store.unverified]
    try:
        runner.check_files(store)
        if len(waiting) < len(keys):
            say(f"Resuming: {len(keys) - len(waiting):,} of {len(keys):,} matches are in {store.path}.")
        # Old results need a replay only if new ones are going to join them.
        replayed = unverified if len(unverified) < len(keys) else []
        if unverified:
            then = "they are played once more and compared" if replayed else "an edit since may go unnoticed"
            say(f"An earlier release stored {len(unverified):,} without the files that they read, so {then}.")
        with bar.showing(len(replayed) + len(waiting)):
            for result in itertools.chain(runner.play(replayed, store), runner.play(waiting, store)):
                bar.count(result)
    except KeyboardInterrupt:
        return INTERRUPTED
    except ChangeError:
        raise
    except BatchError as error:
        raise BatchError(f"{error}\nWhat was played is kept; the same command resumes it.") from None
    return 0
