"""The arena's AI cost per frame as the crowd grows, and under a budget: `python -m benchmarks.arena`.

AI is the senses, the director's tick and the navigator. Physics is run but not timed, and nothing is drawn.
The crowds take turns every few frames, and a comparison is the median ratio of the rounds.
"""

import dataclasses
import math
import random
from statistics import median, quantiles
from time import perf_counter

import click

from cunning.arena import bot
from cunning.arena.cast import load_cast
from cunning.arena.game import Game
from cunning.arena.level import centers
from cunning.arena.world import STEP

FRAMES_PER_TURN = 10
PARTS = ("senses", "brains", "navigator")


class Crowd:
    """Two Imps to each Soldier, all over the level, against a bot that cannot be hurt and holds its fire."""

    def __init__(self, size: int, seed: int, budget: float | None = None) -> None:
        self.size = size
        # With tokens in proportion, an Imp leads the same life in a crowd of any size.
        # Radii are off, since the largest crowd has four NPCs to a cell.
        self.game = Game(load_cast(), seed, attack_tokens=max(2, size // 10), budget=budget, has_radii=False)
        world, chance, floor = self.game.world, random.Random(seed), centers(".")
        world.next_wave_at = None
        world.player.position = centers("W")[0]
        world.player.shielded_until = math.inf
        for index in range(size):
            world.add_npc("Soldier" if index % 3 == 2 else "Imp", chance.choice(floor))
        self.times: dict[str, list[float]] = {part: [] for part in PARTS}

    def frame(self) -> None:
        """Play a frame, as `Game.step` does, and note the milliseconds of each part."""
        game = self.game
        game.move(dataclasses.replace(bot.controls(game.world), fire=False))
        parts = game.sense, lambda: game.director.tick(STEP), lambda: game.navigator.update(STEP)
        for name, part in zip(PARTS, parts, strict=True):
            began = perf_counter()
            part()
            self.times[name].append((perf_counter() - began) * 1000)
        if game.faults:
            raise RuntimeError(f"the brains met errors, so their times mean nothing: {game.faults}")

    def totals(self) -> list[float]:
        """Milliseconds of AI in each frame."""
        return [sum(frame) for frame in zip(*self.times.values(), strict=True)]

    def rounds(self) -> list[float]:
        """Milliseconds per NPC and frame, in each round."""
        totals = self.totals()
        turns = (totals[first : first + FRAMES_PER_TURN] for first in range(0, len(totals), FRAMES_PER_TURN))
        return [sum(turn) / len(turn) / self.size for turn in turns]


def play(crowds: list[Crowd], warm_up: int, frames: int) -> None:
    """Let the fight begin untimed, then take turns."""
    for crowd in crowds:
        for _ in range(warm_up):
            crowd.frame()
        crowd.times = {part: [] for part in PARTS}
    order, shuffler = list(crowds), random.Random(0)
    for _ in range(math.ceil(frames / FRAMES_PER_TURN)):
        shuffler.shuffle(order)
        for crowd in order:
            for _ in range(FRAMES_PER_TURN):
                crowd.frame()


def spread(times: list[float]) -> str:
    return f"{median(times):.2f} | {quantiles(times, n=100, method='inclusive')[98]:.2f}"


@click.command()
@click.option("--npcs", "sizes", type=click.IntRange(1), multiple=True, default=(20, 200, 2000))
@click.option("--frames", type=click.IntRange(1), default=600, show_default=True)
@click.option("--warm-up", type=click.IntRange(0), default=120, show_default=True)
@click.option("--budget", type=click.FloatRange(0, min_open=True), default=2.0, help="In ms.  [default: 2]")
@click.option("--seed", default=1, show_default=True)
def main(sizes: tuple[int, ...], frames: int, warm_up: int, budget: float, seed: int) -> None:
    """Print two Markdown tables."""
    free = [Crowd(size, seed) for size in sizes]
    limited = [Crowd(size, seed, budget) for size in sizes]
    play(free + limited, warm_up, frames)

    click.echo(
        f"| NPCs | AI, mean ms a frame | {' | '.join(PARTS)} | Cost per NPC, against {sizes[0]} NPCs |"
    )
    click.echo("|---:" * 6 + "|")
    for crowd in free:
        means = [f"{sum(times) / len(times):.2f}" for times in (crowd.totals(), *crowd.times.values())]
        ratio = median(mine / base for mine, base in zip(crowd.rounds(), free[0].rounds(), strict=True))
        click.echo(f"| {crowd.size:,} | {' | '.join(means)} | {ratio:.2f}x |")

    click.echo(
        "\n| NPCs | Budget, ms | Brains, median ms | 99th percentile | All AI, median ms | 99th percentile |"
    )
    click.echo("|---:" * 6 + "|")
    for pair in zip(free, limited, strict=True):
        for crowd, limit in zip(pair, ("none", f"{budget:g}"), strict=True):
            click.echo(
                f"| {crowd.size:,} | {limit} | {spread(crowd.times['brains'])} | {spread(crowd.totals())} |"
            )


if __name__ == "__main__":
    main()
