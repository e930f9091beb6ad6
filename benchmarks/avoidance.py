"""Avoidance against RVO2, on arrivals, overlaps and cost: `python -m benchmarks.avoidance`.

RVO2 finds no paths, so it is given the velocities of a navigator without radii. Its cost is shown with and
without that navigator and the calls from Python. It needs the `bench` extra; without it, it is left out.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from random import Random
from time import process_time

import click
import numpy as np

from cunning import RUNNING, SUCCEEDED, Brain, loads
from cunning.navigation import Grid, GridNavigator

DT, SPEED, RADIUS = 1 / 60, 3.0, 0.4
WALKER = loads("{inputs: {goal: object}, root: {move_to: {target: =goal, radius: 0.2}}}")

Point = tuple[float, float]


@dataclass(eq=False)
class Walker:
    position: Point
    goal: Point


@dataclass
class Scene:
    size: tuple[int, int]
    walls: list[tuple[int, int, int, int]]  # left, top, right, bottom
    trips: list[tuple[Point, Point]]
    seconds: float
    next_goal: Callable[[Walker], Point] | None = None

    def grid(self) -> Grid:
        walkable = np.ones(self.size[::-1], bool)
        for left, top, right, bottom in self.walls:
            walkable[top:bottom, left:right] = False
        return Grid(walkable)


def gate(width: int, chance: Random) -> Scene:
    """Two streams of 15 that cross a wall by one gap."""
    spots = [(x + 0.5, y + 0.5) for x in range(1, 9) for y in range(1, 14)]
    left, right = chance.sample(spots, 30), [(31 - x, y) for x, y in chance.sample(spots, 30)]
    trips = list(zip(left[:15] + right[:15], right[15:] + left[15:], strict=True))
    return Scene((31, 15), [(15, 0, 16, 7 - width // 2), (15, 7 - width // 2 + width, 16, 15)], trips, 60)


def plaza(chance: Random) -> Scene:
    """100 who walk from one random point to the next, on open ground with six tiles for each."""

    def anywhere(walker: Walker | None = None) -> Point:
        return chance.uniform(1, 24), chance.uniform(1, 24)

    starts = chance.sample([(x + 0.5, y + 0.5) for x in range(1, 24) for y in range(1, 24)], 100)
    return Scene((25, 25), [], [(start, anywhere()) for start in starts], 15, anywhere)


SCENES = {
    "A three-tile gate, 30 walkers": lambda chance: gate(3, chance),
    "A one-tile door, 30 walkers": lambda chance: gate(1, chance),
    "A plaza, 100 walkers": plaza,
}


class Ours:
    core_seconds = None

    def __init__(self, scene: Scene, walkers: list[Walker], radius: float | None = RADIUS) -> None:
        self.navigator = GridNavigator(scene.grid(), speed=SPEED, radius=radius)

    def step(self, brains: list[Brain]) -> None:
        self.navigator.update(DT)


class Rvo:
    def __init__(self, scene: Scene, walkers: list[Walker]) -> None:
        from pyrvo import RVOSimulator

        self.navigator = GridNavigator(
            scene.grid(), speed=SPEED, set_position=None, stuck_after=scene.seconds
        )
        self.core_seconds, self._simulator = 0.0, RVOSimulator()
        self._simulator.set_time_step(DT)
        # Within 3 tiles, up to 10 neighbors; a horizon of 1 second for them, and a quarter for walls.
        self._simulator.set_agent_defaults(3.0, 10, 1.0, 0.25, RADIUS, SPEED)
        for walker in walkers:
            self._simulator.add_agent(walker.position)
        for left, top, right, bottom in scene.walls:
            self._simulator.add_obstacle([(left, top), (right, top), (right, bottom), (left, bottom)])
        self._simulator.process_obstacles()

    def step(self, brains: list[Brain]) -> None:
        simulator = self._simulator
        self.navigator.update(DT)
        for number, brain in enumerate(brains):
            simulator.set_agent_pref_velocity(number, self.navigator.velocity(brain))
        began = process_time()
        simulator.do_step()
        self.core_seconds += process_time() - began
        for number, brain in enumerate(brains):
            brain.agent.position = simulator.get_agent_position(number).to_tuple()


@dataclass
class Totals:
    arrivals: int = 0
    frames: int = 0
    steps: int = 0
    overlaps: int = 0
    seconds: float = 0.0
    core_seconds: float = 0.0


def play(scene: Scene, make: Callable[[Scene, list[Walker]], Ours | Rvo], totals: Totals) -> None:
    walkers = [Walker(*trip) for trip in scene.trips]
    mover = make(scene, walkers)
    brains = [Brain(WALKER, walker, navigator=mover.navigator) for walker in walkers]
    walking = list(brains)
    for _ in range(round(scene.seconds / DT)):
        for brain in list(walking):
            if (status := brain.tick(DT)) is not RUNNING:
                totals.arrivals += status is SUCCEEDED
                if scene.next_goal is None:
                    walking.remove(brain)
                else:
                    brain.agent.goal = scene.next_goal(brain.agent)
        if not walking:
            break
        began = process_time()
        mover.step(brains)
        totals.seconds += process_time() - began
        points = np.array([complex(*walker.position) for walker in walkers])
        totals.overlaps += ((abs(points - points[:, None]) < 0.8 * 2 * RADIUS).sum() - len(points)) // 2
        totals.frames += 1
        totals.steps += len(walking)
    totals.core_seconds += mover.core_seconds or 0.0


@click.command()
@click.option("--seeds", type=click.IntRange(1), default=3, show_default=True, help="Runs of each scene.")
def main(seeds: int) -> None:
    """Print a Markdown table."""
    movers = {"no radii": lambda scene, walkers: Ours(scene, walkers, None), "cunning": Ours}
    if find_spec("pyrvo"):
        movers["RVO2"] = Rvo
    click.echo(
        "| Scene | Avoidance | Arrivals a run | Seconds a run | Pairs that overlap by over a fifth, a frame",
        nl=False,
    )
    click.echo(" | Microseconds a walker and frame |\n|---|---|---:|---:|---:|---:|")
    for title, build in SCENES.items():
        results = {name: Totals() for name in movers}
        for seed in range(seeds):
            for name, make in movers.items():
                play(build(Random(seed)), make, results[name])
        for name, each in results.items():
            cost = f"{each.seconds / each.steps * 1e6:.1f}"
            if each.core_seconds:
                cost += f", of which {each.core_seconds / each.steps * 1e6:.1f} in C++"
            run = f"{each.arrivals / seeds:.1f} | {each.frames * DT / seeds:.1f}"
            click.echo(f"| {title} | {name} | {run} | {each.overlaps / each.frames:.2f} | {cost} |")
    if "RVO2" not in movers:
        click.echo("\nNot installed, so not measured: pyrvo")


if __name__ == "__main__":
    main()
