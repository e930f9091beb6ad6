"""The side panel: the mind of the selected NPC, and the keys."""

import math
from collections import deque

import pygame

from cunning import Brain
from cunning.arena.game import Game
from cunning.arena.geometry import Point
from cunning.arena.things import MAGAZINE, Medkit, Npc
from cunning.arena.view.colors import CYAN, GOLD, GRAY, KIND_COLORS, RED, RULE, SLATE, WHITE, Color
from cunning.arena.view.paint import PANEL, bar, write

LEFT, RIGHT = PANEL.left + 16, PANEL.right - 16
STYLES = {"Imp": "state machine", "Soldier": "utility", "Warden": "states, utility, trees"}
SCORE_ROWS = 7
KEYS = (
    ("W A S D", "move"),
    ("Mouse", "aim and fire"),
    ("Space", "dash"),
    ("Tab, right click", "select an enemy"),
    ("P", "pause"),
    ("B", "let the bot play"),
    ("F5, F9", "save, load"),
)


class Panel:
    """Follows one NPC until it is gone, then picks another."""

    def __init__(self) -> None:
        self.selected: Npc | None = None
        self.history: deque[tuple[float, str]] = deque(maxlen=5)

    def follow(self, game: Game) -> None:
        """Keep up with one step of the game."""
        if self.selected not in game.brains:
            # The toughest by bounty come first: those have scores to show.
            self._select(
                min(_living(game), key=lambda npc: (npc.kind == "Imp", npc.kind != "Warden"), default=None)
            )
        if self.selected is not None:
            path = ", ".join(game.brains[self.selected].active)
            if path and not (self.history and self.history[0][1] == path):
                self.history.appendleft((game.world.now, path))

    def select_near(self, game: Game, point: Point) -> None:
        """Select the enemy nearest to a point."""
        self._select(min(_living(game), key=lambda npc: math.dist(npc.position, point), default=None))
        self.follow(game)

    def select_next(self, game: Game) -> None:
        """Go on to the next enemy."""
        last = self.selected.number if self.selected else 0
        self._select(min(_living(game), key=lambda npc: (npc.number <= last, npc.number), default=None))
        self.follow(game)

    def draw(self, screen: pygame.Surface, game: Game) -> None:
        """Draw the whole panel."""
        screen.fill(SLATE, PANEL)
        screen.fill(RULE, (PANEL.left, 0, 1, PANEL.height))
        if self.selected is None:
            write(screen, "No enemies", 26, GRAY, topleft=(LEFT, 16))
        else:
            self._draw_mind(screen, self.selected, game.brains[self.selected], game.world.now)
        y = _heading(screen, "KEYS", 552)
        for row, (key, meaning) in enumerate(KEYS):
            _row(screen, y + row * 19, key, meaning, WHITE, GRAY)

    def _select(self, npc: Npc | None) -> None:
        self.selected = npc
        self.history.clear()

    def _draw_mind(self, screen: pygame.Surface, npc: Npc, brain: Brain, now: float) -> None:
        color = KIND_COLORS[npc.kind]
        write(screen, npc.name, 30, color, topleft=(LEFT, 12))
        write(screen, f"{npc.kind.lower()}.yaml: {STYLES[npc.kind]}", 17, GRAY, topleft=(LEFT, 37))

        y = _heading(screen, "INPUTS", 62)
        _gauge(screen, y, "health", f"{npc.health:.0f}", npc.health / npc.max_health, RED)
        _gauge(screen, y + 20, "awareness", f"{npc.senses.awareness:.2f}", npc.senses.awareness, CYAN)
        _gauge(screen, y + 40, "distance", f"{npc.distance:.1f}", npc.distance / 30, GRAY)
        _row(screen, y + 60, "sees_player", str(npc.senses.sees_target).lower())
        if npc.kind == "Soldier":
            _gauge(screen, y + 80, "ammo", str(npc.ammo), npc.ammo / MAGAZINE, GOLD)

        if npc.kind == "Imp" and not brain.scores:
            y = _heading(screen, "ACTIVE STATES", 196)
            for depth, name in enumerate(brain.active[0].split("/")[:SCORE_ROWS] if brain.active else ()):
                box = pygame.Rect(LEFT + depth * 10, y + depth * 27, RIGHT - LEFT - depth * 10, 23)
                pygame.draw.rect(screen, color, box, 1, border_radius=5)
                write(screen, name, 20, midleft=(box.x + 9, box.centery))
        else:
            _draw_scores(screen, brain, color)

        y = _heading(screen, "LATEST CHANGES", 420)
        for row, (time, path) in enumerate(self.history):
            _row(screen, y + row * 19, path, f"{now - time:.0f} s", GRAY if row else WHITE, GRAY)


def _living(game: Game) -> list[Npc]:
    return [npc for npc in game.brains if npc.health > 0]


def _draw_scores(screen: pygame.Surface, brain: Brain, color: Color) -> None:
    y = _heading(screen, "SCORES", 196)
    if not brain.scores:
        write(screen, "Nothing to weigh just now", 18, GRAY, topleft=(LEFT, y))
    for row, candidate in enumerate(brain.scores[:SCORE_ROWS]):
        running = candidate.path in brain.active
        name = candidate.path.rpartition("/")[2]
        if isinstance(candidate.target, Medkit):
            name += f": medkit {math.dist(candidate.target.position, brain.agent.position):.0f} away"
        shade = WHITE if running else GRAY
        _row(screen, y + row * 27, name, f"{candidate.score:.2f}", shade, shade)
        bar(
            screen,
            pygame.Rect(LEFT, y + row * 27 + 15, RIGHT - LEFT, 5),
            candidate.score,
            color if running else GRAY,
        )


def _heading(screen: pygame.Surface, title: str, y: int) -> int:
    place = write(screen, title, 16, GOLD, topleft=(LEFT, y))
    screen.fill(RULE, (place.right + 8, place.centery, RIGHT - place.right - 8, 1))
    return y + 21


def _row(
    screen: pygame.Surface, y: int, name: str, value: str, left: Color = GRAY, right: Color = WHITE
) -> None:
    write(screen, name, 18, left, topleft=(LEFT, y))
    write(screen, value, 18, right, topright=(RIGHT, y))


def _gauge(screen: pygame.Surface, y: int, name: str, value: str, share: float, color: Color) -> None:
    _row(screen, y, name, value)
    bar(screen, pygame.Rect(LEFT + 82, y + 3, 104, 6), share, color)
