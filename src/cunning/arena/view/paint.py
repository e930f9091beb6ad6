"""The screen's layout, and the small drawing helpers that the view shares."""

from collections.abc import Sequence
from functools import cache, lru_cache

import pygame

from cunning.arena.geometry import Point, clamp
from cunning.arena.level import HEIGHT, WIDTH
from cunning.arena.view.colors import INK, RULE, WHITE, Color, dim

TILE = 32
FIELD = pygame.Rect(0, 48, WIDTH * TILE, HEIGHT * TILE)
PANEL = pygame.Rect(FIELD.right, 0, 256, FIELD.bottom)
SIZE = PANEL.bottomright
HAND_HEIGHT = 15  # pixels above the ground at which shots fly


def pixels(point: Point, height: float = 0) -> Point:
    """Where on the field a point of the world is drawn, `height` pixels above the ground."""
    return point[0] * TILE, point[1] * TILE - height


@cache
def font(size: int) -> pygame.font.Font:
    """The typeface that comes with pygame, so that every machine draws the same."""
    return pygame.font.Font(None, size)


def open_fonts() -> None:
    """Start pygame's fonts. Any that are cached are dropped, since a `pygame.quit()` leaves them unusable."""
    pygame.font.init()
    font.cache_clear()


@lru_cache(maxsize=512)
def label(words: str, size: int, color: Color = WHITE, width: int = 0) -> pygame.Surface:
    """Text as a picture, wrapped at `width` if one is given."""
    printable = "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in words[:1500])
    # Set large and then shrunk, because this typeface spaces its letters unevenly at small sizes.
    large = font(size * 3).render(printable, True, color, None, width * 3)
    return pygame.transform.smoothscale(large, (large.get_width() // 3, large.get_height() // 3))


def write(
    surface: pygame.Surface, words: str, size: int, color: Color = WHITE, **anchor: Point
) -> pygame.Rect:
    """Draw text with a drop shadow, placed by a rectangle's attribute such as `center=`."""
    picture = label(words, size, color)
    place = picture.get_rect(**anchor)
    surface.blit(label(words, size, INK), place.move(1, 1 + size // 30))
    surface.blit(picture, place)
    return place


def plate(surface: pygame.Surface, place: pygame.Rect, color: Color, alpha: int, radius: int = 4) -> None:
    """A translucent rounded rectangle."""
    sheet = pygame.Surface(place.size, pygame.SRCALPHA)
    pygame.draw.rect(sheet, (*color, alpha), sheet.get_rect(), border_radius=radius)
    surface.blit(sheet, place)


def bar(surface: pygame.Surface, place: pygame.Rect, share: float, color: Color) -> None:
    """A gauge."""
    pygame.draw.rect(surface, INK, place.inflate(2, 2), border_radius=3)
    pygame.draw.rect(surface, RULE, place, border_radius=2)
    if share > 0:
        filled = place.x, place.y, max(1, place.width * clamp(share)), place.height
        pygame.draw.rect(surface, color, filled, border_radius=2)


@lru_cache(maxsize=256)
def glow(radius: int, color: Color) -> pygame.Surface:
    """A soft disc of light on black, to be added to what is under it."""
    disc = pygame.Surface((64, 64))
    for step in range(32, 0, -1):
        pygame.draw.circle(disc, dim(color, (1 - step / 32) ** 1.6), (32, 32), step)
    return pygame.transform.smoothscale(disc, (radius * 2, radius * 2))


def shine(surface: pygame.Surface, center: Point, radius: int, color: Color) -> None:
    """Add a glow."""
    surface.blit(glow(radius, color), (center[0] - radius, center[1] - radius), None, pygame.BLEND_RGB_ADD)


class Pen:
    """Draws one outlined figure, oversized and then shrunk for smooth edges.

    The origin is between its feet, and y points up.
    """

    OVERSIZE = 2
    OUTLINE = 1.1

    def __init__(self, scale: float = 1.0) -> None:
        self.zoom = scale * self.OVERSIZE
        self.side = round(68 * scale)
        self.sheet = pygame.Surface((self.side * self.OVERSIZE,) * 2, pygame.SRCALPHA)
        self.sheet.fill((*INK, 0))

    def _at(self, point: Point) -> Point:
        side = self.sheet.get_width()
        return side / 2 + point[0] * self.zoom, side * 0.8 - point[1] * self.zoom

    def _coats(self, color: Color, outline: bool) -> list[tuple[Color, float]]:
        return [(INK, self.OUTLINE), (color, 0)] if outline else [(color, 0)]

    def oval(
        self, color: Color, center: Point, radius_x: float, radius_y: float, outline: bool = True
    ) -> None:
        """An ellipse."""
        for coat, extra in self._coats(color, outline):
            box = pygame.FRect(0, 0, (radius_x + extra) * 2 * self.zoom, (radius_y + extra) * 2 * self.zoom)
            box.center = self._at(center)
            pygame.draw.ellipse(self.sheet, coat, box)

    def limb(self, color: Color, joints: Sequence[Point], width: float, outline: bool = True) -> None:
        """A thick line with round ends."""
        points = [pygame.Vector2(self._at(joint)) for joint in joints]
        for coat, extra in self._coats(color, outline):
            radius = (width / 2 + extra) * self.zoom
            for start, end in zip(points, points[1:] + points[-1:], strict=True):
                pygame.draw.circle(self.sheet, coat, start, radius)
                if start != end:
                    side = (end - start).normalize().rotate(90) * radius
                    pygame.draw.polygon(
                        self.sheet, coat, [start + side, end + side, end - side, start - side]
                    )

    def shape(self, color: Color, corners: Sequence[Point], outline: bool = True) -> None:
        """A polygon."""
        if outline:
            self.limb(INK, [*corners, corners[0]], self.OUTLINE * 2, outline=False)
        pygame.draw.polygon(self.sheet, color, [self._at(corner) for corner in corners])

    def stamp(
        self, surface: pygame.Surface, feet: Point, *, mirror: bool, tilt: float, flash: float, opacity: float
    ) -> None:
        """Draw the finished figure, tipped back about its feet by `tilt` degrees."""
        figure = pygame.transform.smoothscale(self.sheet, (self.side, self.side))
        if flash > 0:
            figure.fill(dim(WHITE, flash), special_flags=pygame.BLEND_RGB_ADD)
        offset = pygame.Vector2(0, -0.3 * self.side).rotate(-tilt)
        if tilt:
            figure = pygame.transform.rotozoom(figure, tilt, 1)
        if mirror:
            figure, offset.x = pygame.transform.flip(figure, True, False), -offset.x
        figure.set_alpha(round(255 * clamp(opacity)))
        surface.blit(figure, figure.get_rect(center=offset + feet))
