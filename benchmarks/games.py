"""The games of `benchmarks.frames`, which runs this file once for each library: `games.py SOURCE ARENA`.

It answers each line of JSON on its input with one on its output. Apart from radii, the games use only what
the release has, and the arena is the release's own on both libraries.
"""

import dataclasses
import functools
import gc
import importlib.util
import json
import math
import sys
from pathlib import Path
from random import Random
from time import process_time

STEP = 1 / 60
TILES_PER_VILLAGER = 70
BLOCK = 12  # tiles from one road to the next


class Thing:
    def __init__(self, position, **more):
        self.position = position
        vars(self).update(more)


class Village:
    """Blocks of houses between roads that cost half, with as much ground for each NPC at every size."""

    def __init__(self, npcs, has_radii, seed=1):
        import numpy as np

        from cunning import Director, load
        from cunning.navigation import Grid, GridNavigator

        chance, blocks = Random(seed), max(2, round(math.sqrt(npcs * TILES_PER_VILLAGER) / BLOCK))
        size = blocks * BLOCK + 2
        walkable, costs = np.ones((size, size), bool), np.ones((size, size))
        for first in range(0, size, BLOCK):
            costs[first : first + 2] = costs[:, first : first + 2] = 0.5
        houses, sites, stores = [], [], []
        for left in range(2, size, BLOCK):
            for top in range(2, size, BLOCK):
                x, y = left + chance.randint(1, 2), top + chance.randint(1, 2)
                walkable[y : y + 5, x : x + 6] = False
                walkable[y + 1 : y + 4, x + 1 : x + 5] = True
                walkable[y + chance.choice((0, 4)), x + 2 : x + 4] = True
                houses.append([(x + 1.5 + dx, y + 1.5 + dy) for dx in (0, 3) for dy in (0, 2)])
                sites += [Thing((left + chance.uniform(1, 9), top + 8.5)), Thing((left + 9.0, top + 3.0))]
                if (left // BLOCK) % 2 == (top // BLOCK) % 2 == 0:
                    stores.append(Thing((left + 9.0, top + 6.5)))
        beds = chance.sample([bed for house in houses for bed in house], npcs)
        options = {"radius": 0.35} if has_radii else {}
        self.navigator = GridNavigator(Grid(walkable, costs=costs), speed=lambda npc: npc.speed, **options)
        self.director = Director(seed=seed, navigator=self.navigator)

        def deliver(ctx):
            ctx.agent.energy = max(0.0, ctx.agent.energy - 0.3)

        def wake(ctx):
            ctx.agent.energy = 1.0

        villager = load(Path(__file__).with_name("assets") / "villager.yaml", actions=[deliver, wake])
        self.npcs = []
        for x, y in beds:
            # Each works up to 30 tiles from home.
            there = tuple(min(max(value + chance.uniform(-30, 30), 1), size - 1) for value in (x, y))

            def nearness(thing, there=there):
                return math.dist(thing.position, there)

            start = there[0] // BLOCK * BLOCK + chance.uniform(0.5, 1.5), there[1]
            npc = Thing(start, home=(x, y), speed=chance.uniform(2.5, 3.5), energy=chance.uniform(0.3, 1))
            npc.sites, npc.store = sorted(sites, key=nearness)[:6], min(stores, key=nearness)
            self.npcs.append(npc)
            self.director.spawn(villager, npc)
            if has_radii:
                self.navigator.add_body(npc)

    def world(self):
        pass

    def sense(self):
        pass

    def alarm(self):
        """Send everyone home, each to a bed anywhere in the village."""
        homes = [npc.home for npc in self.npcs]
        Random(0).shuffle(homes)
        for npc, home in zip(self.npcs, homes, strict=True):
            npc.home = home
        for brain in self.director.brains:
            brain.send("Alarm")


class Arena:
    """Two Imps to each Soldier, against a bot that cannot be hurt and holds its fire."""

    def __init__(self, npcs, has_radii, seed=1):
        from cunning import navigation
        from cunning.arena import bot, cast, game, level

        options = {"radius": 0.35} if has_radii else {}
        game.GridNavigator = functools.partial(navigation.GridNavigator, **options)
        self.game, self._bot = game.Game(cast.load_cast(), seed, attack_tokens=max(2, npcs // 10)), bot
        self.navigator, self.director, self.sense = self.game.navigator, self.game.director, self.game.sense
        world, chance, floor = self.game.world, Random(seed), level.centers(".")
        world.next_wave_at, world.player.shielded_until = None, math.inf
        world.player.position = level.centers("W")[0]
        for index in range(npcs):
            world.add_npc("Soldier" if index % 3 == 2 else "Imp", chance.choice(floor))
        if has_radii:
            self.navigator.add_body(world.player)

    def world(self):
        self.game.move(dataclasses.replace(self._bot.controls(self.game.world), fire=False))
        if self.game.faults:
            raise RuntimeError(f"the brains met errors, so their times mean nothing: {self.game.faults}")


class Table:
    """One game at a time, and what is counted in it."""

    def begin(self, name, npcs, has_radii):
        self.game = None
        gc.collect()
        self.game = {"village": Village, "arena": Arena}[name](npcs, has_radii)

    def play(self, frames):
        """For each frame, the CPU milliseconds of the senses, the brains and the navigator."""
        game, times = self.game, []
        for _ in range(frames):
            game.world()
            began = process_time()
            game.sense()
            sensed = process_time()
            game.director.tick(STEP)
            decided = process_time()
            game.navigator.update(STEP)
            times.append(
                [1000 * each for each in (sensed - began, decided - sensed, process_time() - decided)]
            )
        return times

    def begin_waiting(self, root, npcs):
        """A game that is only a director, whose moves never end."""
        from cunning import Director, loads

        archetype = loads(f"inputs: {{energy: float}}\nroot: {root}")
        self.game = Director(seed=1, navigator=Thing(None, begin_move=lambda *_: None))
        for _ in range(npcs):
            self.game.spawn(archetype, Thing(None, energy=0.5))

    def wait(self, frames):
        """The CPU nanoseconds of one of its frames."""
        began = process_time()
        for _ in range(frames):
            self.game.tick(STEP)
        return (process_time() - began) * 1e9 / frames

    def arrivals(self, frames):
        """How many moves succeed in some frames, which are not timed."""
        from cunning import Brain

        names, send = [], Brain.send

        def counting(brain, name, *arguments, **options):
            names.append(name)
            return send(brain, name, *arguments, **options)

        Brain.send = counting
        try:
            self.play(frames)
        finally:
            Brain.send = send
        return names.count("MoveFinished")

    def alarm(self, frames):
        """The times of the frames after an alarm, and how many frames it takes until all have set off."""
        self.game.alarm()
        waiting, times, delay = {npc: npc.position for npc in self.game.npcs}, [], 0
        for _ in range(frames):
            times += self.play(1)
            delay += bool(waiting)
            waiting = {n: at for n, at in waiting.items() if n.position == at and math.dist(at, n.home) > 0.5}
        return times, delay


def serve(source, arena):
    sys.path[0] = source
    import cunning

    spec = importlib.util.spec_from_file_location("cunning.arena", Path(arena) / "__init__.py")
    cunning.arena = sys.modules["cunning.arena"] = importlib.util.module_from_spec(spec)
    table = Table()
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        print(json.dumps(getattr(table, name)(*arguments)), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
