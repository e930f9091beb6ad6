"""Loads the enemies' assets, giving them the game's actions and inputs."""

import shutil
from collections.abc import Callable
from pathlib import Path

from cunning import Archetype, load
from cunning.arena import actions
from cunning.arena.things import KINDS
from cunning.navigation import Senses

SHIPPED = Path(__file__).with_name("assets")

# Any other input is the attribute of that name on the NPC.
FUNCTIONS: dict[str, Callable[..., object]] = {
    **Senses.inputs(lambda npc: npc.senses),
    "sees_player": lambda ctx: ctx.agent.senses.sees_target,
    "player": lambda ctx: ctx.world.player,
    "player_alive": lambda ctx: ctx.world.player.health > 0,
    "medkits": lambda ctx: ctx.world.ready_medkits(),
}


def copy_missing_assets(folder: Path) -> None:
    """Make the folder complete. What is there already is the user's, and stays as it is."""
    folder.mkdir(parents=True, exist_ok=True)
    for source in SHIPPED.glob("*.yaml"):
        if not (folder / source.name).exists():
            shutil.copyfile(source, folder / source.name)


def load_cast(folder: Path = SHIPPED) -> dict[str, Archetype]:
    """The archetype of each kind of enemy."""
    return {
        kind: load(folder / f"{kind.lower()}.yaml", actions=actions, functions=FUNCTIONS) for kind in KINDS
    }
