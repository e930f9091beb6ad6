"""Puts a frame together."""

from pathlib import Path

import pygame

from cunning.arena.session import Session
from cunning.arena.view import hud, overlay
from cunning.arena.view.colors import GREEN, INK, RED, WHITE, Color
from cunning.arena.view.effects import Effects
from cunning.arena.view.paint import FIELD, SIZE, open_fonts
from cunning.arena.view.panel import Panel
from cunning.arena.view.scene import Scene

NOTICE_SECONDS = 4.0


class Screen:
    """Draws a session onto a surface of its own, so it needs no window."""

    def __init__(self, session: Session) -> None:
        open_fonts()
        self.session = session
        self.surface = pygame.Surface(SIZE)
        self.field = pygame.Surface(FIELD.size)
        self.scene = Scene()
        self.effects = Effects()
        self.panel = Panel()
        self.notice: tuple[str, Color] = ("", WHITE)
        self.notice_left = 0.0

    def follow(self) -> None:
        """Keep up with one step of the session."""
        self.effects.advance(self.session.game.world)
        self.panel.follow(self.session.game)

    def announce(self, words: str, color: Color = GREEN) -> None:
        """Show a message for a few seconds."""
        self.notice, self.notice_left = (words, color), NOTICE_SECONDS

    def notices(self) -> list[tuple[str, Color]]:
        """The messages on show. A fault stays until its asset is fixed."""
        faults = [(fault, RED) for fault in self.session.faults()]
        return [*faults, self.notice] if self.notice_left > 0 else faults

    def draw(self, paused: bool = False) -> pygame.Surface:
        """The current frame."""
        game, field, selected = self.session.game, self.field, self.panel.selected
        self.scene.draw_floor(field, game.world, self.effects)
        if selected is not None and selected.health > 0:
            overlay.draw_selection(field, game, selected)
        self.scene.draw_action(field, game.world, self.effects)
        overlay.draw_paths(field, game, selected)
        hud.draw_situation(field, game.world)
        hud.draw_notices(field, [("Paused. P goes on.", WHITE)] * paused + self.notices())
        self.surface.fill(INK)
        self.surface.blit(field, FIELD.move((0, 0) if paused else self.effects.offset()))
        hud.draw_top_bar(self.surface, game)
        self.panel.draw(self.surface, game)
        return self.surface


def save_frame(frame: pygame.Surface, path: Path) -> None:
    """Write a picture in the format that the suffix names, or else as PNG."""
    with path.open("wb") as file:
        pygame.image.save(
            frame, file, path.name if path.suffix.lower() in {".jpg", ".jpeg", ".bmp"} else "png"
        )
