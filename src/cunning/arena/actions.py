"""What enemies can do. Each public class is an action in the assets, under its snake_case name."""

import dataclasses
import math
from typing import ClassVar

import cunning
from cunning import FAILED, SUCCEEDED, Action, Context, Status, StopReason, field
from cunning.arena.geometry import ahead, bearing, clamp, swing
from cunning.arena.sketches import DANGER, HELP, sketch_senses
from cunning.arena.things import KINDS, MAGAZINE, Event, Medkit, Meteor, Npc, Shot
from cunning.arena.world import World

SWIPE_ARC = 1.1  # to either side
LARGEST_ARGUMENT = 1000
MOST_IN_A_VOLLEY = 48
MOST_SUMMONED = 4
ANIMATIONS = {"idle": None, "feed": None, "look": 1.2, "hit": 0.45, "roar": 1.3, "death": 0.8}


class MoveTo(cunning.MoveTo):
    """Walk to a target. Unlike the library's own, this draws what the enemy senses on its way."""

    def update(self, ctx: Context) -> None:
        sketch_senses(ctx)
        super().update(ctx)


class Play(Action):
    """Play an animation: to its end, or for ever if it loops."""

    animation: str
    time: float = field(default=0.0, init=False)

    def start(self, ctx: Context) -> None:
        if self.animation not in ANIMATIONS:
            raise ValueError(f'no animation "{self.animation}"; there are {", ".join(ANIMATIONS)}')
        ctx.agent.pose, ctx.agent.progress = self.animation, 0.0
        if self.animation == "roar":
            ctx.world.events.append(Event("roar", ctx.agent.position))

    def update(self, ctx: Context) -> Status | None:
        sketch_senses(ctx)
        self.time += ctx.dt
        length = ANIMATIONS[self.animation]
        if length is None:
            return None
        ctx.agent.progress = clamp(self.time / length)
        return SUCCEEDED if self.time >= length else None

    def stop(self, ctx: Context, reason: StopReason) -> None:
        ctx.agent.pose = "idle"


class _Move(Action):
    """A windup that the player can read, a moment when it lands, and a recovery."""

    pose: ClassVar[str]
    tracks_until: ClassVar[float] = 0.6  # its aim is then fixed, so it can be dodged

    windup: float = 0.4
    recovery: float = 0.3
    time: float = field(default=0.0, init=False)
    landed: bool = field(default=False, init=False)

    def start(self, ctx: Context) -> Status | None:
        for argument in dataclasses.fields(self):
            value = getattr(self, argument.name)
            if isinstance(value, int | float) and not 0 <= value <= LARGEST_ARGUMENT:
                raise ValueError(f"{argument.name} is a number from 0 to {LARGEST_ARGUMENT}, not {value}")
        ctx.agent.pose, ctx.agent.progress = self.pose, 0.0
        return None

    def update(self, ctx: Context) -> Status | None:
        npc: Npc = ctx.agent
        if ctx.is_recorded:
            sketch_senses(ctx)
            self.sketch(ctx, npc)
        self.time += ctx.dt
        if self.time < self.windup:
            npc.progress = self.time / self.windup
            if npc.progress <= self.tracks_until:
                npc.facing = bearing(npc.position, ctx.world.player.position)
            return None
        if not self.landed:
            self.landed = True
            self.land(ctx, npc, ctx.world)
        if self.time >= self.windup + self.recovery:
            return SUCCEEDED
        npc.progress = 1 + (self.time - self.windup) / self.recovery
        return None

    def stop(self, ctx: Context, reason: StopReason) -> None:
        ctx.agent.pose = "idle"

    def land(self, ctx: Context, npc: Npc, world: World) -> None:
        """What happens when the windup ends."""

    def sketch(self, ctx: Context, npc: Npc) -> None:
        """Draw for the debugger what the move is aimed at."""
        if self.tracks_until:
            ctx.draw("line", npc.position, ahead(npc.position, npc.facing, npc.distance), color=DANGER)


class _Blow(_Move):
    """A move that hurts within a marked area."""

    reach: float = 1.7
    damage: float = 12.0

    def start(self, ctx: Context) -> Status | None:
        ctx.agent.reach = self.reach
        return super().start(ctx)

    def sketch(self, ctx: Context, npc: Npc) -> None:
        ctx.draw("circle", npc.position, self.reach, color=DANGER)


class Swipe(_Blow):
    """Claw at what is in front."""

    pose = "swipe"

    def land(self, ctx: Context, npc: Npc, world: World) -> None:
        world.events.append(Event("slash", npc.position, npc.facing, self.reach))
        here, there = npc.position, world.player.position
        in_arc = abs(swing(npc.facing, bearing(here, there))) <= SWIPE_ARC
        if in_arc and math.dist(here, there) <= self.reach and world.level.grid.line_of_sight(here, there):
            world.hurt_player(self.damage, here, knockback=9)
            ctx.log(f"hit for {self.damage:g}", category="combat")
        else:
            ctx.log(f"missed from {math.dist(here, there):.1f} tiles", category="combat")


class Strike(Swipe):
    """Club with a rifle butt."""

    windup: float = 0.3


class Slam(_Blow):
    """Pound the ground, hurting all around."""

    pose = "slam"
    windup: float = 0.8
    recovery: float = 0.6
    reach: float = 3.0
    damage: float = 24.0

    def land(self, ctx: Context, npc: Npc, world: World) -> None:
        world.explode(npc.position, self.reach, self.damage)


class Charge(_Blow):
    """Rush along a marked lane. It succeeds if it runs the player over."""

    pose = "charge"
    windup: float = 0.8
    recovery: float = 0.6  # the rush itself
    reach: float = 8.0
    damage: float = 20.0

    def update(self, ctx: Context) -> Status | None:
        npc: Npc = ctx.agent
        world: World = ctx.world
        if super().update(ctx) is SUCCEEDED:
            return FAILED
        if not self.landed:
            return None
        # Under a tile a step, so that no wall is jumped.
        step = ahead(npc.position, npc.facing, clamp(self.reach * ctx.dt / self.recovery, 0, 0.9))
        if not world.level.fits(step):
            world.events.append(Event("crash", step, npc.facing))
            ctx.log("ran into a wall", category="combat")
            return FAILED
        npc.position, npc.moved_at = step, world.now
        if world.player_is_exposed() and math.dist(step, world.player.position) < KINDS[npc.kind].radius:
            world.hurt_player(self.damage, step, knockback=16)
            return SUCCEEDED
        return None

    def sketch(self, ctx: Context, npc: Npc) -> None:
        ctx.draw("line", npc.position, ahead(npc.position, npc.facing, self.reach), color=DANGER)


class ThrowFireball(_Move):
    """Kindle a fireball and throw it."""

    pose = "cast"
    tracks_until = 1.0
    speed: float = 8.5
    damage: float = 12.0

    def land(self, ctx: Context, npc: Npc, world: World) -> None:
        world.fire(Shot("fireball", npc.position, npc.facing, clamp(self.speed, 1, 40), self.damage))


class Volley(_Move):
    """Throw a fan of orbs. A `spread` of 360 degrees makes a ring."""

    pose = "cast"
    tracks_until = 1.0
    count: int = 5
    spread: float = 60.0
    speed: float = 6.5
    damage: float = 9.0

    def land(self, ctx: Context, npc: Npc, world: World) -> None:
        count = min(self.count, MOST_IN_A_VOLLEY)
        for index in range(count):
            angle = npc.facing + math.radians(self.spread) * ((index + 0.5) / count - 0.5)
            world.fire(Shot("orb", npc.position, angle, clamp(self.speed, 1, 40), self.damage))


class CallMeteor(_Move):
    """Mark the ground under the player, to explode after `delay`."""

    pose = "cast"
    delay: float = 1.1
    radius: float = 1.6
    damage: float = 18.0

    def land(self, ctx: Context, npc: Npc, world: World) -> None:
        lands_at = world.now + self.delay
        world.meteors.append(Meteor(world.player.position, self.radius, self.damage, world.now, lands_at))

    def sketch(self, ctx: Context, npc: Npc) -> None:
        ctx.draw("circle", ctx.world.player.position, self.radius, color=DANGER)


class Summon(_Move):
    """Call in an Imp, unless there are plenty."""

    pose = "cast"

    def land(self, ctx: Context, npc: Npc, world: World) -> None:
        if sum(other.kind == "Imp" for other in world.enemies()) < MOST_SUMMONED:
            spot = ahead(npc.position, ctx.random.uniform(0, math.tau), 1.2)
            world.add_npc("Imp", spot if world.level.fits(spot) else npc.position)


class Aim(_Move):
    """Hold a laser sight on the player."""

    pose = "aim"
    tracks_until = 0.8
    windup: float = 0.65
    recovery: float = 0.0


class Shoot(_Move):
    """Fire one round straight ahead. It fails with none left."""

    pose = "shoot"
    windup: float = 0.0
    recovery: float = 0.16
    damage: float = 7.0

    def start(self, ctx: Context) -> Status | None:
        return super().start(ctx) if ctx.agent.ammo > 0 else FAILED

    def land(self, ctx: Context, npc: Npc, world: World) -> None:
        npc.ammo -= 1
        ctx.log(f"fired, {npc.ammo} left", category="combat")
        angle = npc.facing + ctx.random.uniform(-0.05, 0.05)
        world.fire(Shot("bullet", npc.position, angle, 16.0, self.damage))


class Reload(_Move):
    """Fill the magazine."""

    pose = "reload"
    tracks_until = 0.0
    windup: float = 1.3
    recovery: float = 0.0

    def land(self, ctx: Context, npc: Npc, world: World) -> None:
        npc.ammo = MAGAZINE


class PickUp(_Move):
    """Use the medkit that is the behavior's target. It fails if someone else was quicker."""

    pose = "kneel"
    tracks_until = 0.0
    recovery: float = 0.0

    def update(self, ctx: Context) -> Status | None:
        medkit: Medkit = ctx.target
        if medkit not in ctx.world.ready_medkits() or math.dist(medkit.position, ctx.agent.position) > 1:
            return FAILED
        return super().update(ctx)

    def land(self, ctx: Context, npc: Npc, world: World) -> None:
        world.take(ctx.target, npc)
        ctx.log(f"healed to {npc.health:g}", category="items")

    def sketch(self, ctx: Context, npc: Npc) -> None:
        ctx.draw("point", ctx.target.position, color=HELP, label="medkit")
