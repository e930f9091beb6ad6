"""What sight, noise, broadcasts and `nearby` cost, with ten times the NPCs at equal density."""

import cProfile
import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from statistics import median
from time import process_time

import click
from rich import box
from rich.console import Console
from rich.table import Table

from cunning import Director, loads
from cunning.navigation import Grid, GridNavigator, Perception

SIZES = (200, 2000)
TILES_EACH, RADIUS, DT = 16, 6, 1 / 60
SHOUTER = f"root: {{repeat: [{{broadcast: {{name: Hey, radius: {RADIUS}}}}}]}}"
COUNTER = f"{{blackboard: {{near: 0}}, root: {{repeat: [{{set: {{near: =len(nearby({RADIUS}))}}}}]}}}}"


@dataclass(eq=False)
class Npc:
    position: tuple[float, float]
    facing: tuple[float, float]
    faction: int


Frame = Callable[[], object]


def perceiving(navigator: GridNavigator, npcs: list[Npc], *, teams: bool, every: int = 1) -> Perception:
    perception = Perception(navigator, notices=lambda npc, other: npc.faction != other.faction, every=every)
    for npc in npcs:
        perception.add(npc, sight=RADIUS, cone=120, hearing=RADIUS, team=npc.faction if teams else None)
    return perception


def sight(*, teams: bool = False, every: int = 1) -> Callable[[GridNavigator, list[Npc]], Frame]:
    def build(navigator: GridNavigator, npcs: list[Npc]) -> Frame:
        perception = perceiving(navigator, npcs, teams=teams, every=every)
        return lambda: perception.update(DT)

    return build


def footsteps(navigator: GridNavigator, npcs: list[Npc]) -> Frame:
    perception = perceiving(navigator, npcs, teams=False)
    return lambda: (perception.update(DT), [perception.noise(npc) for npc in npcs])


def brains(text: str) -> Callable[[GridNavigator, list[Npc]], Frame]:
    def build(navigator: GridNavigator, npcs: list[Npc]) -> Frame:
        director, archetype = Director(seed=0, navigator=navigator), loads(text)
        for npc in npcs:
            director.spawn(archetype, npc)
        return lambda: director.tick(DT)

    return build


WORKLOADS = {
    "Sight": sight(),
    "Sight, in two teams": sight(teams=True),
    "Sight, every=4": sight(every=4),
    "Sight, and a noise from each": footsteps,
    "A broadcast from each": brains(SHOUTER),
    "nearby for each": brains(COUNTER),
}


class Field:
    """NPCs who walk straight on, and wrap around, among scattered pillars."""

    def __init__(self, size: int, build: Callable[[GridNavigator, list[Npc]], Frame]) -> None:
        rng, self.side = Random(0), round(math.sqrt(size * TILES_EACH))
        grid = Grid([[rng.random() > 0.05 for _ in range(self.side)] for _ in range(self.side)])
        self.npcs = []
        for number in range(size):
            x, y, angle = (rng.uniform(0, most) for most in (self.side, self.side, math.tau))
            self.npcs.append(Npc((x, y), (math.cos(angle), math.sin(angle)), number % 2))
        self.frame = build(GridNavigator(grid, speed=3), self.npcs)

    def time(self, frames: int) -> float:
        spent = 0.0
        for _ in range(frames):
            for npc in self.npcs:
                (x, y), (dx, dy) = npc.position, npc.facing
                npc.position = (x + 3 * DT * dx) % self.side, (y + 3 * DT * dy) % self.side
            began = process_time()
            self.frame()
            spent += process_time() - began
        return spent / frames

    def calls(self) -> int:
        with cProfile.Profile() as profile:
            self.frame()
        return sum(entry.callcount for entry in profile.getstats())


@click.command()
@click.option("--rounds", type=click.IntRange(1), default=9, show_default=True)
def main(rounds: int) -> None:
    """Print the CPU time of a frame at both sizes, which take turns.

    Function calls are counted too, since they grow with the work alone, and time also with cache misses.
    """
    columns = (*(f"{size:,} NPCs, ms" for size in SIZES), "Ratio", "Ratio of calls")
    table = Table("A frame of", *columns, box=box.MARKDOWN)
    for name, build in WORKLOADS.items():
        small, large = (Field(size, build) for size in SIZES)
        times = [(small.time(8), large.time(2)) for _ in range(rounds + 1)][1:]
        medians = (f"{median(each) * 1e3:.1f}" for each in zip(*times, strict=True))
        ratios = median(slow / quick for quick, slow in times), large.calls() / small.calls()
        table.add_row(name, *medians, *(f"{ratio:.1f}" for ratio in ratios))
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
