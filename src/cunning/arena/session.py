"""One sitting at the arena, with or without a window: the game in play, its saves and its assets."""

from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path
from typing import Any

from cunning import Archetype, Recorder, Watcher, watch
from cunning.arena import bot
from cunning.arena.cast import SHIPPED, copy_missing_assets, load_cast
from cunning.arena.game import Game
from cunning.arena.saving import read_save, write_save
from cunning.arena.sketches import sketch_level
from cunning.arena.things import Controls
from cunning.arena.world import STEP
from cunning.debugger import Debugger


class Session:
    """Outlives a game, which loading replaces."""

    def __init__(self, seed: int, assets: Path | None = None) -> None:
        if assets is not None:
            copy_missing_assets(assets)
        self.seed = seed
        self.game = Game(load_cast(assets or SHIPPED), seed)
        self.steps = 0
        self.visits: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.broken_edits: dict[str, str] = {}
        self._reloaded: list[str] = []
        self._tools: list[Recorder | Debugger] = []
        self._watchers = [self._watch(kind) for kind in self.game.archetypes] if assets else []

    def step(self, controls: Controls | None = None) -> None:
        """Play one step. Without controls, the bot plays it."""
        self.game.step(bot.controls(self.game.world) if controls is None else controls)
        self.steps += 1
        for npc, brain in self.game.brains.items():
            paths = {path for leaf in brain.active for path in accumulate(leaf.split("/"), "{}/{}".format)}
            self.visits[npc.kind].update(paths)

    def show_to(self, tool: Recorder | Debugger) -> None:
        """Let a recorder or a debugger follow this game, and any that is loaded later."""
        self._tools.append(tool)
        tool.attach(self.game.director)
        sketch_level(tool)

    def is_held(self) -> bool:
        """Whether a debugger has paused the game."""
        return any(tool.paused for tool in self._tools if isinstance(tool, Debugger))

    def is_over(self, seconds: float | None) -> bool:
        """Whether that much has been played."""
        return seconds is not None and self.steps + 0.5 >= seconds / STEP

    def save(self, path: Path) -> None:
        """Write the game to a file."""
        write_save(self.game, path)

    def load(self, path: Path) -> None:
        """Carry on from a file, or raise `SaveFileError` and carry on as before."""
        old, self.game = self.game, read_save(self.game.archetypes, path)
        for tool in self._tools:
            tool.detach(old.director)
            tool.attach(self.game.director)

    def reload_edits(self) -> list[str]:
        """Take in the assets that have been edited, and return the kinds of enemy that changed."""
        self._reloaded = []
        for watcher in self._watchers:
            watcher.check()
        return self._reloaded

    def faults(self) -> list[str]:
        """What is wrong with the assets now."""
        return [*self.broken_edits.values(), *self.game.faults.values()]

    def report(self) -> dict[str, Any]:
        """What happened. A layer's seconds include those of the states inside it."""
        world = self.game.world
        return {
            "visited": {
                kind: {path: round(steps * STEP, 2) for path, steps in sorted(paths.items())}
                for kind, paths in sorted(self.visits.items())
            },
            "seed": self.seed,
            "seconds": round(self.steps * STEP, 2),
            "wave": world.wave,
            "kills": world.kills,
            "deaths": world.deaths,
            "score": world.score,
        }

    def _watch(self, kind: str) -> Watcher:
        """Watch an archetype and not the director, which loading replaces and pausing stops."""

        def take(archetype: Archetype) -> None:
            self.broken_edits.pop(kind, None)
            self._reloaded.append(kind)
            self.game.reload(kind, archetype)

        def refuse(error: Exception) -> None:
            self.broken_edits[kind] = f"The {kind} runs on as it was, because its edit is broken:\n{error}"

        return watch(self.game.archetypes[kind], on_reload=take, on_error=refuse)
