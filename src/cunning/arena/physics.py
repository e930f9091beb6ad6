"""One fixed step of everything that has no brain: the player, shots, crowding and the door."""

import math

from cunning.arena.geometry import ahead, bearing
from cunning.arena.level import DOOR, HALF_BODY, START
from cunning.arena.things import KINDS, PLAYER_HEALTH, PLAYER_RADIUS, Controls, Event, Shot
from cunning.arena.world import STEP, World

RUN_SPEED = 5.6
DASH_SPEED = 15.0
DASH_TIME = 0.18
DASH_COOLDOWN = 1.1
FIRE_INTERVAL = 0.18
BOLT_SPEED = 22.0
BOLT_DAMAGE = 11.0
RESPAWN_TIME = 3.0
CORPSE_TIME = 2.5
DOOR_REACH = 2.5
DOOR_PERIOD = 8.0
ELBOW_ROOM = 0.75


def advance(world: World, controls: Controls) -> None:
    """Move the world on by one step."""
    world.frame += 1
    if world.player.health > 0:
        _run(world, controls)
        _shoot(world, controls)
        _collect(world)
    elif world.now >= world.player.hurt_at + RESPAWN_TIME:
        _respawn(world)
    world.shots = [shot for shot in world.shots if _fly(world, shot)]
    _drop_meteors(world)
    _spread_out(world)
    _work_door(world, controls)
    world.npcs = [npc for npc in world.npcs if npc.health > 0 or world.now < npc.hurt_at + CORPSE_TIME]


def _run(world: World, controls: Controls) -> None:
    player, moving = world.player, any(controls.move)
    heading = bearing((0, 0), controls.move) if moving else player.facing
    if controls.dash and world.now >= player.dashed_at + DASH_COOLDOWN:
        player.dashed_at = world.now
        player.shielded_until = max(player.shielded_until, world.now + DASH_TIME + 0.1)
        player.velocity = ahead((0, 0), heading, DASH_SPEED)
        world.events.append(Event("dash", player.position, heading))
    if world.now >= player.dashed_at + DASH_TIME:
        (x, y), (wish_x, wish_y) = player.velocity, ahead((0, 0), heading, RUN_SPEED * moving)
        player.velocity = x + (wish_x - x) * 0.22, y + (wish_y - y) * 0.22
    goal = player.position[0] + player.velocity[0] * STEP, player.position[1] + player.velocity[1] * STEP
    player.position = world.level.slide(player.position, goal)


def _shoot(world: World, controls: Controls) -> None:
    player = world.player
    if controls.aim is not None:
        player.facing = bearing(player.position, controls.aim)
    if controls.fire and world.now >= player.fired_at + FIRE_INTERVAL:
        player.fired_at = world.now
        angle = player.facing + world.rng.uniform(-0.03, 0.03)
        world.fire(Shot("bolt", ahead(player.position, angle, HALF_BODY), angle, BOLT_SPEED, BOLT_DAMAGE))


def _collect(world: World) -> None:
    player = world.player
    for medkit in world.ready_medkits():
        if player.health < PLAYER_HEALTH and math.dist(player.position, medkit.position) < 0.8:
            world.take(medkit, player)


def _respawn(world: World) -> None:
    player = world.player
    player.position, player.velocity, player.health = START, (0.0, 0.0), PLAYER_HEALTH
    player.shielded_until = world.now + 2.5
    world.events.append(Event("respawn", START))


def _fly(world: World, shot: Shot) -> bool:
    """Move a shot, and tell whether it is still in the air."""
    before, shot.position = shot.position, ahead(shot.position, shot.angle, shot.speed * STEP)
    if world.level.stops_shot(shot.position) or _hits_someone(world, shot):
        world.events.append(Event(f"{shot.kind} landed", before, shot.angle))
        return False
    return True


def _hits_someone(world: World, shot: Shot) -> bool:
    if shot.kind == "bolt":
        for npc in world.enemies():
            if math.dist(npc.position, shot.position) < KINDS[npc.kind].radius + 0.1:
                world.hurt_npc(npc, shot)
                return True
    elif world.player_is_exposed() and math.dist(world.player.position, shot.position) < PLAYER_RADIUS + 0.1:
        world.hurt_player(shot.damage, ahead(shot.position, shot.angle, -1))
        return True
    return False


def _drop_meteors(world: World) -> None:
    for meteor in world.meteors:
        if meteor.lands_at <= world.now:
            world.explode(meteor.position, meteor.radius, meteor.damage)
    world.meteors = [meteor for meteor in world.meteors if meteor.lands_at > world.now]


def _spread_out(world: World) -> None:
    """Nudge apart enemies who have appeared on one spot: the navigator moves only those who walk."""
    row = sorted(world.enemies(), key=lambda npc: npc.position)
    for index, npc in enumerate(row):
        for other in row[index + 1 : index + 5]:
            if math.dist(npc.position, other.position) < ELBOW_ROOM:
                angle = bearing(npc.position, other.position)
                npc.position = world.level.slide(npc.position, ahead(npc.position, angle, -STEP))
                other.position = world.level.slide(other.position, ahead(other.position, angle, STEP))


def _work_door(world: World, controls: Controls) -> None:
    player = world.player
    asked = controls.use and player.health > 0 and math.dist(player.position, DOOR) < DOOR_REACH
    if not asked and world.now < world.door_moved_at + DOOR_PERIOD:
        return
    bodies = [player.position, *(npc.position for npc in world.enemies())]
    in_doorway = any(abs(x - DOOR[0]) <= 0.5 + HALF_BODY and abs(y - DOOR[1]) <= 1 for x, y in bodies)
    if not (world.level.door_open and in_doorway):
        world.level.set_door(not world.level.door_open)
        world.door_moved_at = world.now
        world.events.append(Event("door", DOOR))
