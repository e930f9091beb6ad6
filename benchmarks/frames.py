"""A whole frame's AI on this library and on the last release: `python -m benchmarks.frames`.

The games of `games.py` run in three processes: on the release, which is taken from git, on this library,
and on this library with radii. They take turns every few frames. Times are CPU time, and a ratio is the
median over the rounds.
"""

import json
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random
from statistics import mean, median
from typing import Any

import click

ROOT = Path(__file__).parent.parent
RELEASE = "20ee9c0"
FRAMES_PER_TURN = 20
ARENA_HOLDS = 200  # more NPCs than this have no room to avoid each other


Times = list[list[float]]
"""For each frame, the milliseconds of the senses, the brains and the navigator."""


class Library:
    """A process that plays the games on one library."""

    def __init__(self, process: subprocess.Popen[str], has_radii: bool) -> None:
        self._process, self.has_radii = process, has_radii

    def ask(self, *request: object) -> Any:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (line := self._process.stdout.readline()):
            raise click.ClickException("a game has crashed")
        return json.loads(line)


@contextmanager
def libraries(release: str) -> Iterator[list[Library]]:
    """The release, this library, and this library with radii."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        archive = Path(folder) / "release.zip"
        if subprocess.call(["git", "archive", "--output", archive, release, "src/cunning"], cwd=ROOT):
            raise click.ClickException(f"this needs a clone that holds the commit {release}")
        with zipfile.ZipFile(archive) as files:
            files.extractall(folder)
        old, started = Path(folder) / "src", []
        for source, has_radii in ((old, False), (ROOT / "src", False), (ROOT / "src", True)):
            command = [
                sys.executable,
                Path(__file__).with_name("games.py"),
                source,
                old / "cunning" / "arena",
            ]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            started.append(Library(stack.enter_context(process), has_radii))
        yield started


def race(players: list[Library], game: str, npcs: int, frames: int) -> list[Times]:
    """Let a game get under way, and return each library's milliseconds in the next frames."""
    for player in players:
        player.ask("begin", game, npcs, player.has_radii)
        player.ask("play", 120)
    times: list[Times] = [[] for _ in players]
    order, shuffler = list(range(len(players))), Random(0)
    for _ in range(max(frames // FRAMES_PER_TURN, 1)):
        shuffler.shuffle(order)
        for place in order:
            times[place] += players[place].ask("play", FRAMES_PER_TURN)
    return times


def ratio(mine: Times, theirs: Times, parts: slice = slice(None)) -> str:
    def turns(times: Times) -> list[float]:
        frames = [sum(frame[parts]) for frame in times]
        return [sum(frames[at : at + FRAMES_PER_TURN]) for at in range(0, len(frames), FRAMES_PER_TURN)]

    return f"{median(a / b for a, b in zip(turns(mine), turns(theirs), strict=True)):.2f}"


def worst(times: Times, usual: Times) -> str:
    return f"{max(map(sum, times)):.1f} ms, {max(map(sum, times)) / median(map(sum, usual)):.1f}x"


def row(*cells: object) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")


def compare(players: list[Library], game: str, npcs: int, frames: int) -> list[Times]:
    """Print one row of the first table."""
    players = players[:2] if game == "arena" and npcs > ARENA_HOLDS else players
    old, new, *bodies = times = race(players, game, npcs, frames)
    parts = ratio(new, old, slice(2)), ratio(new, old, slice(2, 3))
    cells = [game, f"{npcs:,}", f"{mean(map(sum, old)):.2f}", ratio(new, old), *parts, "", ""]
    if bodies:
        before, after = (player.ask("arrivals", frames) for player in players[::2])
        cells[-2:] = ratio(bodies[0], old), f"{after / max(before, 1):.0%} of {before:,}"
    row(*cells)
    return times


@click.command()
@click.option("--npcs", "sizes", type=click.IntRange(1), multiple=True, default=(20, 200, 2000))
@click.option(
    "--game", "games", type=click.Choice(["arena", "village"]), multiple=True, default=("arena", "village")
)
@click.option(
    "--frames", type=click.IntRange(1), default=600, help="At 200 NPCs; more for fewer.  [default: 600]"
)
@click.option("--release", default=RELEASE, show_default=True, help="The commit to compare with.")
def main(sizes: tuple[int, ...], games: tuple[str, ...], frames: int, release: str) -> None:
    """Print two Markdown tables."""
    with libraries(release) as players:
        row(
            "Game",
            "NPCs",
            "Release, ms a frame",
            "Now, against it",
            "Senses and brains",
            "Navigator",
            "With radii",
            "Their moves completed",
        )
        click.echo("|---" + "|---:" * 7 + "|")
        spikes = []
        for game in games:
            for npcs in sizes:
                times = compare(players, game, npcs, round(frames * (200 / npcs) ** 0.5))
                if (game, npcs) == ("arena", 200):
                    spikes.append(["The arena at 200", *(worst(each, each) for each in times)])
        if "village" in games:
            usual = race(players, "village", 120, frames // 2)
            alarms = [player.ask("alarm", 120) for player in players]
            spikes.append(["120 sent home", *(worst(a[0], u) for a, u in zip(alarms, usual, strict=True))])
            spikes.append(["Frames until all have set off", *(delay for _, delay in alarms)])
        click.echo()
        row("The worst frame, against the median", "Release", "Now", "With radii")
        click.echo("|---" + "|---:" * 3 + "|")
        for cells in spikes:
            row(*cells)


if __name__ == "__main__":
    main()
