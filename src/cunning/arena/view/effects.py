"""Sparks, rings, flashes, numbers and screen shake: how the world's events look."""

import math
import random
from dataclasses import dataclass

import pygame

from cunning.arena.geometry import Point, ahead, clamp
from cunning.arena.things import Event
from cunning.arena.view.colors import (
    CYAN,
    GOLD,
    GRAY,
    GREEN,
    KIND_COLORS,
    ORANGE,
    RED,
    SHOT_COLORS,
    VIOLET,
    WHITE,
    Color,
    dim,
    mix,
)
from cunning.arena.view.paint import HAND_HEIGHT, TILE, pixels, shine, write
from cunning.arena.world import STEP, World

MOST_PARTICLES = 600


@dataclass
class Particle:
    """A `spark`, `ring`, `arc`, `flash` or `text`, in pixels."""

    shape: str
    at: Point
    color: Color
    size: float
    life: float
    angle: float = 0.0
    speed: float = 0.0
    words: str = ""
    age: float = 0.0


class Effects:
    """Has its own random numbers, so that watching a game never changes it."""

    def __init__(self) -> None:
        self.particles: list[Particle] = []
        self.shake = 0.0
        self.rng = random.Random(0)

    def advance(self, world: World) -> None:
        """Follow one step of the world."""
        self.shake *= 0.86
        for particle in self.particles:
            particle.age += STEP
            particle.at = ahead(particle.at, particle.angle, particle.speed * STEP)
            particle.speed *= 0.93
        self.particles = [each for each in self.particles[-MOST_PARTICLES:] if each.age < each.life]
        for event in world.events:
            self._show(event)
        for shot in world.shots:
            if shot.kind == "fireball":
                self._sparks(pixels(shot.position, HAND_HEIGHT), ORANGE, 1, 40, size=4.5)

    def offset(self) -> Point:
        """How far the screen is shaken."""
        return ahead((0, 0), self.rng.uniform(0, math.tau), self.shake) if self.shake > 0.6 else (0, 0)

    def light(self, light: pygame.Surface) -> None:
        """Let flashes light the room."""
        for each in self.particles:
            if each.shape == "flash":
                shine(
                    light, each.at, round(each.size * 3), dim(each.color, round(1 - each.age / each.life, 1))
                )

    def draw(self, surface: pygame.Surface) -> None:
        """Draw every particle."""
        for each in self.particles:
            left = 1 - each.age / each.life
            hot = mix(each.color, WHITE, left * 2 - 1.2)
            if each.shape == "spark":
                pygame.draw.aacircle(surface, hot, each.at, max(0.6, each.size * left))
            elif each.shape == "ring":
                pygame.draw.aacircle(surface, hot, each.at, each.size * (1 - left**3), math.ceil(5 * left))
            elif each.shape == "arc":
                turns = [step / 6 for step in range(-6, 7)]
                outer = [ahead(each.at, each.angle + turn, each.size) for turn in turns]
                inner = [ahead(each.at, each.angle + t, each.size - 14 * left * (1 - t * t)) for t in turns]
                pygame.draw.polygon(surface, hot, outer + inner[::-1])
            elif each.shape == "flash":
                shine(surface, each.at, round(each.size), dim(each.color, round(left, 1)))
            else:
                write(surface, each.words, round(each.size), each.color, center=each.at)

    def _show(self, event: Event) -> None:
        ground, chest = pixels(event.position), pixels(event.position, HAND_HEIGHT)
        color = KIND_COLORS[event.npc.kind] if event.npc else WHITE
        match event.kind.split():
            case [shot, "fired"] if shot != "orb":
                muzzle = ahead(chest, event.angle, 14)
                self._add("flash", muzzle, SHOT_COLORS[shot], 22, 0.09)
                self._sparks(muzzle, SHOT_COLORS[shot], 3, 220, event.angle, 0.4)
            case [shot, "landed"]:
                self._add("flash", chest, SHOT_COLORS[shot], 40 if shot == "fireball" else 16, 0.16)
                self._sparks(chest, SHOT_COLORS[shot], 14 if shot == "fireball" else 4, 170)
            case ["hit"]:
                self._sparks(chest, color, 5, 190, event.angle, 0.7)
                self._text(chest, f"{event.amount:.0f}", WHITE, 18, event.angle)
            case ["critical"]:
                self._sparks(chest, GOLD, 12, 260, event.angle, 0.9)
                self._text(chest, f"{event.amount:.0f}!", GOLD, 28, event.angle)
                self.shake = max(self.shake, 2)
            case ["kill"]:
                self._burst(chest, color, 44)
                self._text(chest, f"+{event.amount:.0f}", GOLD, 22)
                self.shake = max(self.shake, 3 + event.amount / 100)
            case ["player", "hurt"]:
                self._sparks(chest, RED, 12, 200, event.angle, 1)
                self._text(chest, f"-{event.amount:.0f}", RED, 24, event.angle)
                self.shake = max(self.shake, 5)
            case ["player", "down"] | ["respawn"]:
                self._burst(chest, CYAN, 60)
            case ["spawn"]:
                self._burst(ground, color, 36)
            case ["heal"]:
                self._burst(chest, GREEN, 30)
                self._text(chest, f"+{event.amount:.0f}", GREEN, 22)
            case ["dash"]:
                for step in range(5):
                    self._sparks(ahead(chest, event.angle, step * 12), CYAN, 3, 50, size=3.5)
            case ["slash"]:
                self._add(
                    "arc", ground, (255, 190, 170), clamp(event.amount, 0, 40) * TILE, 0.18, event.angle
                )
            case ["blast"]:
                self._burst(ground, ORANGE, clamp(event.amount, 0.1, 6) * TILE)
                self.shake = max(self.shake, 7)
            case ["roar"]:
                self._burst(chest, VIOLET, 130)
                self.shake = max(self.shake, 8)
            case ["crash"] | ["door"]:
                self._sparks(ground, GRAY, 14, 130)

    def _add(self, shape: str, at: Point, color: Color, size: float, life: float, angle: float = 0) -> None:
        self.particles.append(Particle(shape, at, color, size, life, angle))

    def _text(self, at: Point, words: str, color: Color, size: int, angle: float = -math.pi / 2) -> None:
        angle += self.rng.uniform(-0.7, 0.7)
        self.particles.append(Particle("text", ahead(at, angle, 14), color, size, 0.55, angle, 110, words))

    def _burst(self, at: Point, color: Color, radius: float) -> None:
        self._add("ring", at, color, radius, 0.4)
        self._add("flash", at, color, radius, 0.3)
        self._sparks(at, color, 22, radius * 5, size=3.5)

    def _sparks(
        self,
        at: Point,
        color: Color,
        count: int,
        speed: float,
        angle: float = 0,
        spread: float = math.pi,
        size: float = 2.4,
    ) -> None:
        between = self.rng.uniform
        for _ in range(count):
            heading, pace = angle + between(-spread, spread), speed * between(0.3, 1)
            self.particles.append(Particle("spark", at, color, size, between(0.2, 0.5), heading, pace))
