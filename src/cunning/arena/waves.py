"""Which enemies come when."""

import math

from cunning.arena.geometry import ahead
from cunning.arena.level import centers
from cunning.arena.things import Event, Npc
from cunning.arena.world import World

BREATHER = 3.0
WAVES = (
    ("Imp", "Imp", "Imp", "Soldier", "Imp"),
    ("Soldier", "Imp", "Imp", "Soldier", "Imp", "Soldier", "Imp"),
    ("Warden", "Imp", "Soldier", "Imp"),
)


def settings(npc: Npc) -> dict[str, object]:
    """What sets this NPC apart from others of its kind: overrides for its blackboard."""
    if npc.kind != "Imp":
        return {}
    return {
        "idle_style": ("wander", "stand", "feed")[npc.number % 3],
        "melee_range": (6.0, 3.0)[npc.number % 2],
    }


def advance(world: World) -> None:
    """Call the next wave a little while after the last one has fallen."""
    if world.next_wave_at is None:
        if not world.enemies():
            world.next_wave_at = world.now + BREATHER
    elif world.now >= world.next_wave_at:
        _begin_wave(world)


def _begin_wave(world: World) -> None:
    lap, index = divmod(world.wave, len(WAVES))
    world.wave += 1
    world.next_wave_at = None
    world.events.append(Event("wave", world.player.position, amount=world.wave))
    gates = [gate for gate in centers("s") if math.dist(gate, world.player.position) > 7]
    world.rng.shuffle(gates)
    for place, kind in enumerate(WAVES[index] + ("Imp", "Soldier") * min(lap, 4)):
        gate = centers("W")[0] if kind == "Warden" else gates[place % len(gates)]
        world.add_npc(kind, world.level.slide(gate, ahead(gate, place, 0.4)))
