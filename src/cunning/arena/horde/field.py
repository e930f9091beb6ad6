"""Draws the horde's field. The Imps are written straight into its pixels, all at once."""

import dataclasses

import numpy as np
import pygame

from cunning.arena.horde.game import ALARM_REACH, LEAVES, Game
from cunning.arena.horde.world import HEIGHT, WIDTH, Shots
from cunning.arena.view import paint
from cunning.arena.view.colors import CYAN, GOLD, ORANGE, WHITE, Color, dim, mix
from cunning.arena.view.figures import draw_player
from cunning.arena.view.paint import FIELD, shine

TILE = FIELD.width // WIDTH
GROUND = (17, 15, 27)
BLOOD = (58, 14, 26)
COLORS: dict[str, Color] = {
    "Idle/Wander": (104, 112, 200),
    "Idle/Stand": (70, 72, 128),
    "Idle/Feed": (58, 140, 128),
    "Search": (250, 214, 92),
    "Combat/Ranged/Reposition": (255, 128, 52),
    "Combat/Ranged/Fireball": (255, 244, 200),
    "Combat/Melee/Approach": (255, 56, 72),
    "Combat/Melee/Swipe": (255, 120, 230),
    "HitReaction": (150, 240, 255),
    "Death": (132, 30, 52),
}
# The fewer the Imps, the more pixels each can have: by the largest horde that it is used for.
SHAPES = {
    3_000: ("#...#", "#####", "#.#.#", "#####", ".###.", ".#.#."),
    15_000: ("#.#", "###", ".#."),
    120_000: ("##", "##"),
}
SIGHT_GLOW = (30, 20, 26)


class Field:
    """Keeps the ground, which the dead stain."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.surface = pygame.Surface(FIELD.size, depth=32)
        self._ground = self.surface.copy()
        self._bare = self.surface.copy()
        self._bare.fill(GROUND)
        for line in range(0, max(WIDTH, HEIGHT) * TILE, 8 * TILE):
            self._bare.fill(mix(GROUND, WHITE, 0.035), (line, 0, 1, FIELD.height))
            self._bare.fill(mix(GROUND, WHITE, 0.035), (0, line, FIELD.width, 1))
        self._ground.blit(self._bare, (0, 0))
        self._palette = np.array([self.surface.map_rgb(COLORS[leaf]) for leaf in LEAVES], np.uint32)
        rows = next((rows for most, rows in SHAPES.items() if len(game.leaf_index) <= most), ("#",))
        self._dots = [
            (y - len(rows) // 2) * FIELD.width + x - len(row) // 2
            for y, row in enumerate(rows)
            for x, mark in enumerate(row)
            if mark == "#"
        ]

    def stain(self) -> None:
        """Mark where Imps have just died, and let a few old marks fade."""
        world = self.game.world
        dead = world.places[self.game.crowd.started("Death")] * TILE
        ground = pygame.surfarray.pixels2d(self._ground)
        ground[dead.real.astype(int), dead.imag.astype(int)] = self._ground.map_rgb(BLOOD)
        # Each column is wiped once in 1,024 steps, in an order that shows no pattern.
        column = world.frame * 397 % FIELD.width
        ground[column] = pygame.surfarray.pixels2d(self._bare)[column]

    def draw(self) -> pygame.Surface:
        """The field as it is now."""
        game, world, surface = self.game, self.game.world, self.surface
        surface.blit(self._ground, (0, 0))
        at = world.player_place * TILE
        shine(surface, (at.real, at.imag), 22 * TILE, SIGHT_GLOW)
        self._draw_imps()
        if (share := game.alarm_radius / ALARM_REACH) < 1:
            source = game.alarm_from * TILE
            color = mix(GOLD, GROUND, share**3)
            pygame.draw.aacircle(surface, color, (source.real, source.imag), game.alarm_radius * TILE + 1, 1)
        self._draw_shots(world.fireballs, ORANGE, length=4)
        self._draw_shots(world.bolts, CYAN, length=13)
        # The figure is the arena's, whose tiles are larger. Its hands are put where the shots begin.
        feet = at.real / paint.TILE, (at.imag + paint.HAND_HEIGHT) / paint.TILE
        draw_player(surface, dataclasses.replace(world.player, position=feet), world.now)
        return surface

    def _draw_imps(self) -> None:
        places = self.game.world.places * TILE
        spots = places.imag.astype(np.intp) * FIELD.width + places.real.astype(np.intp)
        colors = self._palette.take(self.game.leaf_index)
        pixels = pygame.surfarray.pixels2d(self.surface).T.reshape(-1)
        for dot in self._dots:
            pixels[spots + dot] = colors

    def _draw_shots(self, shots: Shots, color: Color, length: float) -> None:
        halo, core = dim(color, 0.6), mix(color, WHITE, 0.6)
        for head, heading in zip((shots.places * TILE).tolist(), shots.headings.tolist(), strict=True):
            tail = head - heading * length
            shine(self.surface, (head.real, head.imag), 11, halo)
            pygame.draw.line(self.surface, core, (tail.real, tail.imag), (head.real, head.imag), 2)
