"""Joins the horde's world to its crowd. This is the part to read for how a game uses one."""

import contextlib
import math
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cunning import load
from cunning.arena.horde.world import Array, World, inside, toward
from cunning.arena.things import KINDS, Controls
from cunning.arena.world import STEP
from cunning.crowd import Crowd, bulk_actions

ASSET = Path(__file__).with_name("imp.yaml")
IMP = KINDS["Imp"]
HEARING = 14.0
MEMORY = 8.0
ALARM_REACH, ALARM_SPEED, ALARM_EVERY = 27.0, 16.0, 5.0
ATTACKERS = 60
CRITICAL_CHANCE = 0.45
SWIPE_REACH, SWIPE_DAMAGE = 1.8, 1.5

# Every leaf of the machine. An Imp is in the last of these in which it runs an action, or else in the first.
LEAVES = {
    "Idle/Wander": "Wander",
    "Idle/Stand": "Stand",
    "Idle/Feed": "Feed",
    "Search": "Search",
    "Combat/Ranged/Reposition": "Combat",
    "Combat/Ranged/Fireball": "Fireball",
    "Combat/Melee/Approach": "Approach",
    "Combat/Melee/Swipe": "Swipe",
    "HitReaction": "HitReaction",
    "Death": "Death",
}
# The seconds that an action takes, by its name or its id. A move fails when its time is up.
DURATIONS = {
    "move_to": 4.0,
    "Search#do.1": 1.2,
    "swipe": 0.5,
    "throw_fireball": 0.6,
    "HitReaction": 0.6,
    "Death": 1.8,
}


class Game:
    """A world, and one crowd that decides for all of its Imps."""

    def __init__(self, size: int, seed: int) -> None:
        self.world = World(size, seed)
        actions = bulk_actions("play", "shout", "swipe", "throw_fireball")
        self.crowd = Crowd(load(ASSET, actions=actions, root=ASSET.parent.parent), seed=seed)
        self.leaf_index: Array = np.zeros(size, np.uint8)  # an index into LEAVES
        self.due: Array = np.zeros(size, np.float32)  # when each Imp's action ends
        self.alarm_from, self.alarm_at = 0j, -ALARM_EVERY
        self.ai_seconds = 0.0  # spent in the crowd's `tick` and `finish` in the latest step
        self._goals = self.world.places.copy()
        self._clues = self.world.places.copy()
        self._recruit(size)

    @property
    def alarm_radius(self) -> float:
        """How far the latest alarm has spread."""
        return (self.world.now - self.alarm_at) * ALARM_SPEED

    def step(self, controls: Controls) -> None:
        """Play one sixtieth of a second."""
        self.ai_seconds = 0.0
        self._sense(self.world.advance(controls))
        with self._thinking():
            self.crowd.tick(STEP)
        self.leaf_index[:] = 0
        for number, state in enumerate(LEAVES.values()):
            # Arithmetic is many times faster than assigning through a mask.
            np.maximum(self.leaf_index, self.crowd.running(state) * np.uint8(number), out=self.leaf_index)
        self._time_new_actions()
        self._find_positions()
        self._move()
        self._end_timed_actions()
        # Finishing an action starts the one after it.
        self._time_new_actions()

    @contextlib.contextmanager
    def _thinking(self) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.ai_seconds += time.perf_counter() - began

    def _finish(self, action: str, imps: Array, *, failed: bool = False) -> None:
        if len(imps):
            with self._thinking():
                self.crowd.finish(action, imps, failed)

    def _recruit(self, count: int) -> None:
        rng = self.world.rng
        styles = [self.crowd.blackboard.code("idle_style", style) for style in ("wander", "stand", "feed")]
        settings = {
            "idle_style": rng.choice(styles, count, p=(0.5, 0.25, 0.25)),
            "melee_range": rng.uniform(2, 6, count),
        }
        imps = self.crowd.add(count, blackboard=settings)
        self.world.respawn(imps)
        self.crowd.inputs["awareness"][imps] = 0

    def _sense(self, hit: Array) -> None:
        world, inputs, player = self.world, self.crowd.inputs, self.world.player
        distances = np.abs(world.places - world.player_place)
        inputs["distance"][:], inputs["health"][:] = distances, world.health
        np.less(distances, IMP.sight if player.health > 0 else 0, out=inputs["sees_player"])
        is_near = distances < HEARING if player.fired_at == world.now else inputs["sees_player"]
        awareness, aware = inputs["awareness"], np.append(np.flatnonzero(is_near), hit)
        np.maximum(awareness - STEP / MEMORY, 0, out=awareness)
        awareness[aware], self._clues[aware] = 1, world.player_place

        is_critical = world.rng.random(len(hit)) < CRITICAL_CHANCE
        self.crowd.send("CriticalHit", hit[is_critical])
        shouting = np.count_nonzero(self.crowd.running("shout"))
        if shouting and player.health > 0 and world.now >= self.alarm_at + ALARM_EVERY:
            self.alarm_from, self.alarm_at = world.player_place, world.now
        if (radius := self.alarm_radius) < ALARM_REACH:
            is_reached = np.abs(np.abs(world.places - self.alarm_from) - radius) < ALARM_SPEED * STEP / 2
            self._clues[is_reached] = self.alarm_from
            self.crowd.send("Alarm", is_reached)
        if world.frame % 30 == 0:
            inputs["may_attack"][:] = world.rng.random(len(distances)) * shouting < ATTACKERS

    def _time_new_actions(self) -> None:
        for action, seconds in DURATIONS.items():
            self.due[np.flatnonzero(self.crowd.started(action))] = self.world.now + seconds

    def _find_positions(self) -> None:
        """A wanderer drifts toward home, and a fighter circles the player at throwing range."""
        world, imps = self.world, np.flatnonzero(self.crowd.running("find_position"))
        places, scatter = world.places[imps], world.scatter(len(imps))
        homeward = world.homes[imps] - places
        strolls = places + toward(homeward) * np.minimum(np.abs(homeward), 5) + scatter * 2.5
        bearings = toward(places - world.player_place) * np.exp(0.3j + 0.3j * scatter.real)
        posts = world.player_place + bearings * (7 + 3 * scatter.imag)
        self._goals[imps] = inside(np.where(self.crowd.running("Combat")[imps], posts, strolls))
        self._finish("find_position", imps)
        self.due[imps] = world.now + DURATIONS["move_to"]
        searchers = np.flatnonzero(self.crowd.started("Search#do.0"))
        around = toward(world.scatter(len(searchers))) * world.rng.uniform(0, 7, len(searchers))
        self._goals[searchers] = inside(self._clues[searchers] + around)

    def _move(self) -> None:
        world, crowd = self.world, self.crowd
        imps = np.flatnonzero(crowd.running("move_to"))
        self._goals[np.flatnonzero(crowd.running("Approach"))] = world.player_place
        offsets = self._goals.take(imps) - world.places.take(imps)
        distances = np.maximum(np.abs(offsets), 1e-6)
        paces = np.float32(IMP.speed * STEP) * (
            np.float32(0.45) + np.float32(0.85) * (self.leaf_index[imps] > 0)
        )
        world.walk(imps, offsets * (paces / distances))
        self._finish("move_to", imps[distances < 1])

    def _end_timed_actions(self) -> None:
        world, crowd = self.world, self.crowd
        overdue = np.flatnonzero(self.due <= world.now)
        self.due[overdue] = math.inf
        ending = {action: overdue[crowd.running(action)[overdue]] for action in DURATIONS}
        in_reach = crowd.inputs["distance"][ending["swipe"]] < SWIPE_REACH
        world.hurt_player(SWIPE_DAMAGE * np.count_nonzero(in_reach))
        throwers = world.places[ending["throw_fireball"]]
        world.fireballs.fire(throwers, toward(world.player_place - throwers))
        dead = ending.pop("Death")
        for action, imps in ending.items():
            self._finish(action, imps, failed=action == "move_to")
        if len(dead):
            crowd.remove(dead)
            self._recruit(len(dead))
