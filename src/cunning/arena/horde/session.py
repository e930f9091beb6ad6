"""One fight with the horde, with or without a window."""

import cmath
from collections import Counter
from itertools import accumulate
from typing import Any

import numpy as np

from cunning.arena.horde.game import LEAVES, Game
from cunning.arena.horde.world import MIDDLE, World
from cunning.arena.things import Controls
from cunning.arena.world import STEP
from cunning.debugger import Debugger


class HordeSession:
    """Plays the game, and keeps count."""

    def __init__(self, size: int, seed: int) -> None:
        self.seed = seed
        self.game = Game(size, seed)
        self.census = dict.fromkeys(LEAVES, 0)  # how many Imps are in each leaf
        self._visits: Counter[str] = Counter()
        self._ai_seconds = 0.0
        self._debugger: Debugger | None = None

    def step(self, controls: Controls | None = None) -> None:
        """Play one step. Without controls, the bot plays it."""
        self.game.step(_bot_controls(self.game.world) if controls is None else controls)
        self._ai_seconds += self.game.ai_seconds
        for number, leaf in enumerate(LEAVES):
            self.census[leaf] = count = int(np.count_nonzero(self.game.leaf_index == number))
            self._visits.update(dict.fromkeys(accumulate(leaf.split("/"), "{}/{}".format), count))

    def show_to(self, debugger: Debugger) -> None:
        """Let a debugger watch any Imp."""
        self._debugger = debugger
        debugger.attach(self.game.crowd)

    def is_held(self) -> bool:
        """Whether a debugger has paused the game."""
        return self._debugger is not None and self._debugger.paused

    def is_over(self, seconds: float | None) -> bool:
        """Whether that much has been played."""
        return seconds is not None and self.game.world.frame + 0.5 >= seconds / STEP

    def report(self) -> dict[str, Any]:
        """What happened. A layer's seconds include those of the states inside it."""
        world = self.game.world
        visited = {path: round(steps * STEP, 2) for path, steps in sorted(self._visits.items()) if steps}
        return {
            "visited": {"Imp": visited},
            "seed": self.seed,
            "seconds": round(world.now, 2),
            "horde": len(self.game.crowd),
            "kills": world.kills,
            "deaths": world.deaths,
            "ai_milliseconds": round(1000 * self._ai_seconds / max(world.frame, 1), 3),
        }


def _bot_controls(world: World) -> Controls:
    """The bot tours the camps, and fires in bursts at whatever is nearest."""
    here, lap = world.player_place, cmath.exp(0.16j * world.now)
    push = (MIDDLE + complex(34 * lap.real, 22 * lap.imag) - here) * 0.3
    some = world.places[:2000]
    aim = complex(some[np.argmin(np.abs(some - here) + 1e3 * (world.health[:2000] <= 0))])
    return Controls(move=(push.real, push.imag), aim=(aim.real, aim.imag), fire=world.now % 3 > 0.8)
