"""The state of the arena, and the methods that change it. It knows nothing of brains or screens."""

import math
import random
from dataclasses import dataclass, field

from cunning.arena.geometry import Point, bearing
from cunning.arena.level import Level, centers
from cunning.arena.things import KINDS, PLAYER_HEALTH, Event, Medkit, Meteor, Npc, Player, Shot

STEP = 1 / 60
CRITICAL_CHANCE = 0.15
MEDKIT_HEALS = 45.0
MEDKIT_REGROWS = 14.0


@dataclass(eq=False)
class World:
    """Everything in play. Actions reach it as `ctx.world`."""

    rng: random.Random
    level: Level = field(default_factory=Level)
    player: Player = field(default_factory=Player)
    npcs: list[Npc] = field(default_factory=list)
    medkits: list[Medkit] = field(default_factory=lambda: [Medkit(point) for point in centers("+")])
    shots: list[Shot] = field(default_factory=list)
    meteors: list[Meteor] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    frame: int = 0
    wave: int = 0
    next_wave_at: float | None = 1.0
    door_moved_at: float = 0.0
    spawned: int = 0
    kills: int = 0
    deaths: int = 0
    score: int = 0
    sketched_in: int = -1  # the frame in which the player was last drawn for the debugger

    @property
    def now(self) -> float:
        return self.frame * STEP

    def enemies(self) -> list[Npc]:
        """The living ones."""
        return [npc for npc in self.npcs if npc.health > 0]

    def ready_medkits(self) -> list[Medkit]:
        """Those that can be taken now."""
        return [medkit for medkit in self.medkits if medkit.back_at <= self.now]

    def add_npc(self, kind: str, position: Point) -> Npc:
        """Bring in a body, which gets its brain at the next step."""
        self.spawned += 1
        facing = self.rng.uniform(-math.pi, math.pi)
        npc = Npc(self.spawned, kind, position, facing, KINDS[kind].health, born_at=self.now)
        self.npcs.append(npc)
        self.events.append(Event("spawn", position, npc=npc))
        return npc

    def fire(self, shot: Shot) -> None:
        """Let a shot fly."""
        self.shots.append(shot)
        self.events.append(Event(f"{shot.kind} fired", shot.position, shot.angle))

    def hurt_npc(self, npc: Npc, shot: Shot) -> None:
        """Land one of the player's shots."""
        critical = self.rng.random() < CRITICAL_CHANCE
        damage = round(shot.damage * (2 if critical else 1) * (1 - KINDS[npc.kind].armor))
        npc.health = max(0.0, npc.health - damage)
        npc.hurt_at = self.now
        self.events.append(Event("critical" if critical else "hit", npc.position, shot.angle, damage, npc))
        if npc.health == 0:
            self.kills += 1
            self.score += KINDS[npc.kind].bounty
            self.events.append(Event("kill", npc.position, shot.angle, KINDS[npc.kind].bounty, npc))

    def player_is_exposed(self) -> bool:
        """Whether the player is alive, and neither dashing nor newly back."""
        return self.player.health > 0 and self.now >= self.player.shielded_until

    def hurt_player(self, damage: float, source: Point, knockback: float = 3.0) -> None:
        """Land an enemy's attack."""
        if not self.player_is_exposed():
            return
        player, angle = self.player, bearing(source, self.player.position)
        player.health = min(PLAYER_HEALTH, max(0.0, player.health - damage))
        player.hurt_at = self.now
        player.velocity = math.cos(angle) * knockback, math.sin(angle) * knockback
        self.events.append(Event("player hurt", player.position, angle, damage))
        if player.health == 0:
            self.deaths += 1
            self.events.append(Event("player down", player.position, angle))

    def explode(self, center: Point, radius: float, damage: float) -> None:
        """Hurt the player within a circle."""
        self.events.append(Event("blast", center, amount=radius))
        if math.dist(center, self.player.position) <= radius:
            self.hurt_player(damage, center, knockback=14)

    def take(self, medkit: Medkit, taker: Player | Npc) -> None:
        """Use up a medkit."""
        limit = taker.max_health if isinstance(taker, Npc) else PLAYER_HEALTH
        healed = min(MEDKIT_HEALS, limit - taker.health)
        taker.health += healed
        medkit.back_at = self.now + MEDKIT_REGROWS
        self.events.append(Event("heal", taker.position, amount=healed))
