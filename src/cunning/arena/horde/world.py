"""The horde's world, which knows nothing of brains. A place is a complex number, x + yj, in tiles."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cunning.arena.physics import DASH_COOLDOWN, RESPAWN_TIME
from cunning.arena.things import KINDS, PLAYER_HEALTH, Controls, Player
from cunning.arena.world import STEP

Array = NDArray[Any]

WIDTH, HEIGHT = 128, 84
MIDDLE = complex(WIDTH / 2, HEIGHT / 2)
CLEARING = 15.0
CAMPS = 46
PLAYER_SPEED, DASH_SPEED, DASH_TIME = 9.0, 42.0, 0.25
HEALING = 3.0  # a second
BOLT_DAMAGE = 24.0
FIREBALL_DAMAGE = 1.0
SHOVING = 9.0
STEPS_BETWEEN_COUNTS = 4


class Shots:
    """Shots of one kind, which fly straight for a while."""

    def __init__(self, speed: float, lifetime: float) -> None:
        self.speed, self.lifetime = speed, lifetime
        self.places: Array = np.zeros(0, np.complex64)
        self.headings: Array = np.zeros(0, np.complex64)
        self.ages: Array = np.zeros(0)

    def fire(self, places: Array, headings: Array) -> None:
        """Add a shot for each place."""
        self.places, self.headings = np.append(self.places, places), np.append(self.headings, headings)
        self.ages = np.append(self.ages, np.zeros(len(places)))

    def fly(self) -> None:
        """Move them on by a step."""
        self.places, self.ages = self.places + self.headings * (self.speed * STEP), self.ages + STEP
        self.keep((self.ages < self.lifetime) & (self.places == inside(self.places.copy())))

    def keep(self, kept: Array) -> None:
        """Drop the others."""
        self.places, self.headings, self.ages = self.places[kept], self.headings[kept], self.ages[kept]


class World:
    """The player, the shots, and an element of each array for each Imp."""

    def __init__(self, size: int, seed: int) -> None:
        self.rng = np.random.default_rng(seed % 2**64)
        self.frame = self.kills = self.deaths = 0
        self.player = Player(position=(MIDDLE.real, MIDDLE.imag))
        self.bolts, self.fireballs = Shots(speed=50, lifetime=0.55), Shots(speed=11, lifetime=1.4)
        self.homes = self._pitch_camps(size)
        self.places = self.homes.copy()
        self.health = np.full(size, KINDS["Imp"].health, float)
        self._room = 6 + 4 * size / (WIDTH * HEIGHT)  # how many Imps a tile holds before they push
        self._tiles = _tiles(self.places)
        self._pushes = np.zeros(WIDTH * HEIGHT, np.complex64)

    @property
    def now(self) -> float:
        """Seconds of game time."""
        return self.frame * STEP

    @property
    def player_place(self) -> complex:
        """Where the player stands."""
        return complex(*self.player.position)

    def advance(self, controls: Controls) -> Array:
        """Move the player and the shots, and return the indices of the living Imps that were hit."""
        self.frame += 1
        player = self.player
        if player.health > 0:
            player.health = min(PLAYER_HEALTH, player.health + HEALING * STEP)
            self._obey(controls)
        elif self.now >= player.hurt_at + RESPAWN_TIME:
            player.health, player.shielded_until = PLAYER_HEALTH, self.now + 2
        self.fireballs.fly()
        landed = np.abs(self.fireballs.places - self.player_place) < 0.7
        self.hurt_player(FIREBALL_DAMAGE * np.count_nonzero(landed))
        self.fireballs.keep(~landed)
        self.bolts.fly()
        return self._pierce()

    def hurt_player(self, damage: float) -> None:
        """Nothing hurts the fallen or the shielded."""
        player = self.player
        if damage and player.health > 0 and self.now >= player.shielded_until:
            player.health, player.hurt_at = max(0.0, player.health - float(damage)), self.now
            self.deaths += player.health == 0

    def walk(self, imps: Array, strides: Array) -> None:
        """Move some Imps. Where it is packed, they are also pushed toward the emptier tiles."""
        if self.frame % STEPS_BETWEEN_COUNTS == 0:
            crush = np.bincount(self._tiles, minlength=WIDTH * HEIGHT).reshape(WIDTH, HEIGHT) / self._room
            eastward, southward = np.gradient(np.maximum(crush - 1, 0) * (-SHOVING * STEP))
            self._pushes.real, self._pushes.imag = eastward.ravel(), southward.ravel()
        pushes = self._pushes.take(self._tiles.take(imps))
        pushed = np.flatnonzero(pushes != 0)
        # A push along the grid's lines alone would pack them into squares.
        pushes[pushed] *= 1 + 1.5 * self.scatter(len(pushed))
        self.places[imps] = places = inside(self.places.take(imps) + strides + pushes)
        self._tiles[imps] = _tiles(places)

    def respawn(self, imps: Array) -> None:
        """Put new Imps in the places of dead ones, at home."""
        self.places[imps], self.health[imps] = self.homes[imps], KINDS["Imp"].health
        self._tiles[imps] = _tiles(self.homes[imps])

    def scatter(self, count: int) -> Array:
        """Random offsets, up to 1 each way."""
        return (self.rng.random(count * 2, np.float32) * 2 - 1).view(np.complex64)

    def _pitch_camps(self, size: int) -> Array:
        rng = self.rng
        around = np.exp(2j * math.pi * (np.arange(CAMPS) * 0.618 + rng.random()))
        outward = (
            np.sqrt(np.linspace(0.13, 1, CAMPS)) * around / np.abs([around.real, around.imag]).max(0) ** 0.6
        )
        camps = MIDDLE + outward.real * (WIDTH / 2 - 6) + 1j * outward.imag * (HEIGHT / 2 - 5)
        homes: Array = np.zeros(size, np.complex64)
        homeless = np.arange(size)
        while count := len(homeless):
            camp = homeless % CAMPS
            spread = (2.2 + camp % 5 * 0.6) * (rng.normal(size=count) + 1j * rng.normal(size=count))
            homes[homeless] = camps[camp] + spread
            tried = homes[homeless]
            homeless = homeless[(tried != inside(tried.copy())) | (np.abs(tried - MIDDLE) < CLEARING)]
        return homes

    def _obey(self, controls: Controls) -> None:
        player, push = self.player, complex(*controls.move)
        if controls.dash and self.now >= player.dashed_at + DASH_COOLDOWN:
            player.dashed_at = self.now
            player.shielded_until = max(player.shielded_until, self.now + DASH_TIME)
        speed = DASH_SPEED if self.now < player.dashed_at + DASH_TIME else PLAYER_SPEED
        velocity = push / max(abs(push), 1) * speed
        (place,) = inside(np.array([self.player_place + velocity * STEP])).tolist()
        player.position, player.velocity = (place.real, place.imag), (velocity.real, velocity.imag)
        if controls.aim is not None:
            player.facing = float(np.angle(complex(*controls.aim) - place))
        if controls.fire:
            player.fired_at = self.now
            headings = np.exp(1j * self.rng.normal(player.facing, 0.11, 1))
            self.bolts.fire(place + headings, headings)

    def _pierce(self) -> Array:
        """A bolt goes through everyone on the tiles that it crosses."""
        is_swept = np.zeros(WIDTH * HEIGHT, bool)
        is_swept[_tiles(self.bolts.places)] = True
        hit = np.flatnonzero(is_swept.take(self._tiles))
        hit = hit[self.health[hit] > 0]
        self.health[hit] -= BOLT_DAMAGE * self.rng.uniform(0.5, 1.5, len(hit))
        self.kills += int(np.count_nonzero(self.health[hit] <= 0))
        return hit


def inside(places: Array) -> Array:
    """Move places that are off the field to its edge, in the array itself."""
    for axis, length in ((places.real, WIDTH), (places.imag, HEIGHT)):
        np.minimum(np.maximum(axis, 0.5), length - 0.5, out=axis)
    return places


def toward(offsets: Array) -> Array:
    """The directions of offsets, each of length 1."""
    directions: Array = offsets * (1 / np.maximum(np.abs(offsets), 1e-6))
    return directions


def _tiles(places: Array) -> Array:
    return places.real.astype(np.intp) * HEIGHT + places.imag.astype(np.intp)
