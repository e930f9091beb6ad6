"""Puts a frame of the horde together."""

import collections
import math
import statistics

import pygame

from cunning.arena.horde.field import COLORS, Field
from cunning.arena.horde.session import HordeSession
from cunning.arena.physics import DASH_COOLDOWN
from cunning.arena.things import PLAYER_HEALTH
from cunning.arena.view.colors import CYAN, GOLD, GRAY, GREEN, INK, RED, RULE, SLATE, WHITE
from cunning.arena.view.hud import draw_death, draw_notices
from cunning.arena.view.paint import FIELD, PANEL, SIZE, bar, open_fonts, write
from cunning.arena.world import STEP

LEFT, RIGHT = PANEL.left + 18, PANEL.right - 18
STEPS_BETWEEN_READINGS = 12
KEYS = {"W A S D": "move", "Mouse": "aim and fire", "Space": "dash", "P": "pause", "B": "let the bot play"}


class HordeScreen:
    """Draws a session onto a surface of its own, so it needs no window."""

    def __init__(self, session: HordeSession) -> None:
        open_fonts()
        self.session = session
        self.surface = pygame.Surface(SIZE)
        self._field = Field(session.game)
        self._ai_seconds: collections.deque[float] = collections.deque(maxlen=RIGHT - LEFT)
        self._read_at = -STEPS_BETWEEN_READINGS

    def follow(self) -> None:
        """Keep up with one step of the session."""
        self._field.stain()
        self._ai_seconds.append(self.session.game.ai_seconds)

    def draw(self, paused: bool = False) -> pygame.Surface:
        """The current frame."""
        world, field = self.session.game.world, self._field.draw()
        if world.player.health <= 0:
            draw_death(field, world.player, world.now)
        draw_notices(field, [("Paused. P goes on.", WHITE)] * paused)
        self.surface.blit(field, FIELD)
        # Numbers that changed on every frame could not be read.
        if world.frame >= self._read_at + (1 if paused else STEPS_BETWEEN_READINGS):
            self._read_at = world.frame
            self._draw_top_bar()
            self.surface.fill(SLATE, PANEL)
            self._draw_cost()
            self._draw_census()
        health = world.player.health / PLAYER_HEALTH
        dash = (world.now - world.player.dashed_at) / DASH_COOLDOWN
        bar(self.surface, pygame.Rect(18, 24, 196, 14), health, GREEN if health > 0.35 else RED)
        bar(self.surface, pygame.Rect(240, 24, 80, 14), dash, CYAN if dash >= 1 else GRAY)
        return self.surface

    def _draw_top_bar(self) -> None:
        surface, world = self.surface, self.session.game.world
        surface.fill(SLATE, (0, 0, FIELD.width, FIELD.top))
        for title, x in (("HEALTH", 18), ("DASH", 240), ("DEATHS", 830), ("KILLS", 910)):
            write(surface, title, 16, GRAY, topleft=(x, 8))
        write(surface, f"A HORDE OF {len(world.places):,}", 32, center=(FIELD.centerx, FIELD.top // 2 + 1))
        write(surface, str(world.deaths), 24, topleft=(830, 24))
        write(surface, f"{world.kills:,}", 24, GOLD, topleft=(910, 24))

    def _draw_cost(self) -> None:
        surface, latest = self.surface, list(self._ai_seconds)[-60:] or [0.0]
        seconds, size = statistics.fmean(latest), len(self.session.game.crowd)
        write(surface, "AI TIME PER FRAME", 17, GRAY, topleft=(LEFT, 16))
        write(surface, f"{seconds * 1e3:.2f} ms", 60, GREEN, topleft=(LEFT, 36))
        shares = f"{seconds / size * 1e9:,.0f} ns an Imp, {seconds / STEP:.0%} of a frame"
        write(surface, shares, 19, topleft=(LEFT, 82))
        plot = pygame.Rect(LEFT, 108, RIGHT - LEFT, 52)
        surface.fill(INK, plot)
        for x, each in enumerate(self._ai_seconds, plot.right - len(self._ai_seconds)):
            height = math.ceil(min(each / STEP, 1) * plot.height)
            surface.fill(GREEN, (x, plot.bottom - height, 1, height))
        write(surface, "a frame at 60 Hz", 16, GRAY, topright=(RIGHT - 4, plot.top + 4))
        surface.fill(GRAY, (*plot.topleft, plot.width, 1))

    def _draw_census(self) -> None:
        surface, size = self.surface, len(self.session.game.crowd)
        write(surface, "WHAT THEY ARE DOING", 17, GRAY, topleft=(LEFT, 186))
        for row, (leaf, count) in enumerate(self.session.census.items()):
            top = 212 + row * 36
            pygame.draw.rect(surface, COLORS[leaf], (LEFT, top + 1, 11, 11), border_radius=3)
            write(surface, leaf.removeprefix("Combat/").replace("/", " / "), 19, topleft=(LEFT + 18, top))
            write(surface, f"{count:,}", 19, GRAY, topright=(RIGHT, top))
            bar(surface, pygame.Rect(LEFT, top + 18, RIGHT - LEFT, 4), count / size, COLORS[leaf])
        surface.fill(RULE, (LEFT, 584, RIGHT - LEFT, 1))
        for row, (key, meaning) in enumerate(KEYS.items()):
            write(surface, key, 18, topleft=(LEFT, 600 + row * 22))
            write(surface, meaning, 18, GRAY, topleft=(LEFT + 76, 600 + row * 22))
