"""The arena's window: selecting, saving and reloading."""

import os
import sys
from pathlib import Path

import pygame

from cunning.arena.geometry import Point
from cunning.arena.saving import SaveFileError
from cunning.arena.view.colors import RED
from cunning.arena.view.effects import Effects
from cunning.arena.view.loop import Loop
from cunning.arena.view.paint import FIELD, HAND_HEIGHT, TILE
from cunning.arena.view.screen import Screen


def has_display() -> bool:
    """Whether a window would be seen. Without a display, SDL falls back to a driver that shows nothing."""
    if sys.platform == "linux" and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))):
        return False  # asking SDL would make Wayland print an error of its own
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in {"dummy", "offscreen"}


class Window(Loop):
    """Lets a person play the arena."""

    def __init__(self, screen: Screen, save_file: Path) -> None:
        super().__init__("cunning arena", screen.session, screen)
        self.screen, self.session, self.save_file = screen, screen.session, save_file

    def frame(self, dt: float) -> None:
        """Take in edited assets, and play a frame."""
        self.screen.notice_left -= dt
        if kinds := self.session.reload_edits():
            self.screen.announce(f"Reloaded: {', '.join(kinds)}")
        super().frame(dt)

    def _pointed_at(self) -> Point:
        return (self.mouse[0] - FIELD.left) / TILE, (self.mouse[1] - FIELD.top + HAND_HEIGHT) / TILE

    def _select(self) -> None:
        self.screen.panel.select_near(self.session.game, self._pointed_at())

    def _command(self, key: int) -> None:
        super()._command(key)
        match key:
            case pygame.K_b:
                self.screen.announce("The bot plays. B takes over." if self.bot_plays else "You play.")
            case pygame.K_TAB:
                self.screen.panel.select_next(self.session.game)
            case pygame.K_F5:
                self._save()
            case pygame.K_F9:
                self._load()

    def _save(self) -> None:
        try:
            self.session.save(self.save_file)
        except SaveFileError as error:
            self.screen.announce(f"Not saved: {error}", RED)
        else:
            self.screen.announce(f"Saved to {self.save_file}")

    def _load(self) -> None:
        try:
            self.session.load(self.save_file)
        except SaveFileError as error:
            self.screen.announce(f"Not loaded: {error}", RED)
        else:
            self.screen.effects = Effects()
            self.screen.follow()
            self.screen.announce("Loaded")
