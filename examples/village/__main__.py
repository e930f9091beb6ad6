"""The window and its keys."""

import json
import math
from pathlib import Path

import pygame

from cunning import SaveError

from .drawing import TILE, View
from .game import Game

SAVE = Path("village.save.json")


class Session:
    def __init__(self) -> None:
        self.game = Game()
        self.followed: int | None = None  # an index, since loading makes new people
        self.is_paused = self.is_fast = False
        self.note = ""

    def click(self, pixel: tuple[int, int]) -> None:
        point = pygame.Vector2(pixel) / TILE
        gaps = [math.inf if p.is_indoors else point.distance_to(p.position) for p in self.game.people]
        self.followed = gaps.index(min(gaps)) if min(gaps) < 1.5 else None

    def press(self, key: int) -> None:
        self.note = ""
        match key:
            case pygame.K_SPACE:
                self.is_paused = not self.is_paused
            case pygame.K_f:
                self.is_fast = not self.is_fast
            case pygame.K_r:
                self.game.start_raid()
            case pygame.K_F5:
                self.save()
            case pygame.K_F9:
                self.load()

    def save(self) -> None:
        # Written beside the last save, so that a full disk cannot destroy that.
        draft = SAVE.with_suffix(".tmp")
        try:
            draft.write_text(json.dumps(self.game.save()), encoding="utf-8")
            draft.replace(SAVE)
            self.note = f"Saved {SAVE}"
        except OSError as error:
            self.note = f"Cannot save {SAVE}: {error.strerror}"

    def load(self) -> None:
        try:
            self.game = Game.restore(json.loads(SAVE.read_bytes()))
            self.note = f"Loaded {SAVE}"
        except OSError as error:
            self.note = f"Cannot load {SAVE}: {error.strerror}"
        except (SaveError, ValueError, LookupError, TypeError) as error:
            self.note = f"Cannot load {SAVE}: {error}"


def main() -> None:
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("Village")
    session, clock = Session(), pygame.Clock()
    view = View(session.game)
    screen = pygame.display.set_mode(view.size, pygame.SCALED | pygame.RESIZABLE)
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                return pygame.quit()
            if event.type == pygame.KEYDOWN:
                session.press(event.key)
            if event.type == pygame.MOUSEBUTTONDOWN:
                session.click(event.pos)
        game = session.game
        for _ in range(0 if session.is_paused else 4 if session.is_fast else 1):
            game.step()
        view.draw(
            screen, game, None if session.followed is None else game.people[session.followed], session.note
        )
        pygame.display.flip()
        clock.tick(60)


if __name__ == "__main__":
    main()
