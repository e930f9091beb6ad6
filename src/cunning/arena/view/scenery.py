"""The floor, walls and lights, painted once, and the few things among them that move."""

import math
import random

import pygame

from cunning.arena.geometry import Point, ahead, clamp
from cunning.arena.level import DOOR, MAP, WIDTH, Level, cells, centers
from cunning.arena.physics import DOOR_PERIOD
from cunning.arena.view.colors import CYAN, GOLD, GREEN, INK, ORANGE, RED, VIOLET, WHITE, Color, dim, mix
from cunning.arena.view.paint import FIELD, TILE, glow, pixels, shine
from cunning.arena.world import MEDKIT_REGROWS, World

AMBIENT = (134, 138, 170)
STONE = (106, 108, 126)
BRICK = (104, 96, 112)
HEXAGON = ((0, -12), (12, -6), (12, 6), (0, 12), (-12, 6), (-12, -6))
WALL_FACE = 18  # pixels of a wall's tile that show its front


def paint_ground() -> pygame.Surface:
    """Everything that never moves."""
    ground, rng = pygame.Surface(FIELD.size), random.Random(7)
    _paint_flagstones(ground, rng)
    _paint_sigils(ground)
    _paint_lava(ground, rng)
    shadows = pygame.Surface(FIELD.size, pygame.SRCALPHA)
    for x, y in cells("#TPc"):
        pygame.draw.rect(shadows, (0, 0, 8, 150), _box(x, y).move(3, 7).inflate(2, 2))
    ground.blit(pygame.transform.box_blur(shadows, 5), (0, 0))
    for x, y in cells("#T"):
        _paint_wall(ground, x, y, rng)
    for x, y in cells("P"):
        _paint_pillar(ground, _box(x, y))
    for x, y in cells("c"):
        _paint_crate(ground, _box(x, y), rng)
    return ground


def paint_light() -> pygame.Surface:
    """The light of torches and lava, with the shadows that walls cast in it."""
    light, level = pygame.Surface(FIELD.size), Level()
    light.fill(AMBIENT)
    for x, y in centers("T"):
        _cast_light(light, level, (x, y + 0.7), 9, (235, 156, 70))
        shine(light, pixels((x, y)), 56, (150, 100, 40))
    _cast_light(light, level, centers("W")[0], 11, (84, 84, 100))
    for point in centers("~"):
        shine(light, pixels(point), 96, (84, 34, 6))
    return pygame.transform.box_blur(light, 4)


def draw_fixtures(surface: pygame.Surface, world: World) -> None:
    """Flames, the lava's bubbles, the door and the medkits."""
    now = world.now
    for index, point in enumerate(centers("T")):
        x, y = pixels(point, -2)
        flicker = math.sin(now * 11 + index * 2) + math.sin(now * 17 + index)
        pygame.draw.polygon(surface, (52, 40, 40), [(x - 5, y + 2), (x + 5, y + 2), (x, y + 12)])
        for color, size in ((ORANGE, 4.5), ((255, 236, 160), 2.4)):
            pygame.draw.aacircle(surface, color, (x, y - 1), size)
            tip = x + flicker, y - size * 2.8 - flicker
            pygame.draw.polygon(surface, color, [(x - size, y - 2), (x + size - 1, y - 2), tip])
        shine(surface, (x, y - 3), 28 + round(flicker * 1.5), (130, 70, 20))
    for index, point in enumerate(centers("~")):
        cycle, age = divmod(now * 0.6 + index * 0.37, 1)
        bubble = pixels(ahead(point, cycle * 2.4 + index, 0.22))
        shine(surface, pixels(point), 30, dim((76, 24, 0), round(0.7 + 0.3 * math.sin(now * 2 + index), 1)))
        pygame.draw.aacircle(surface, mix((255, 236, 150), ORANGE, age), bubble, 1 + age * 4, 1)
    _draw_door(surface, world)
    for medkit in world.medkits:
        _draw_medkit(surface, pixels(medkit.position), (medkit.back_at - now) / MEDKIT_REGROWS, now)


def _box(x: int, y: int) -> pygame.Rect:
    return pygame.Rect(x * TILE, y * TILE, TILE, TILE)


def _is_wall(x: int, y: int) -> bool:
    return not (0 <= x < WIDTH and 0 <= y < len(MAP)) or MAP[y][x] in "#T"


def _paint_flagstones(ground: pygame.Surface, rng: random.Random) -> None:
    ground.fill(dim(STONE, 0.72))
    for y in range(len(MAP)):
        x = -rng.randrange(TILE)
        while x < FIELD.width:
            slab = pygame.Rect(x, y * TILE, rng.choice((32, 46, 46, 62)), TILE - 1)
            color = dim(mix(STONE, (112, 106, 108), rng.random()), rng.uniform(0.88, 1))
            pygame.draw.rect(ground, mix(color, WHITE, 0.07), slab, border_radius=3)
            pygame.draw.rect(
                ground, color, (slab.x, slab.y + 2, slab.width, slab.height - 2), border_radius=3
            )
            if rng.random() < 0.12:
                crack = [(slab.centerx + rng.uniform(-7, 7), slab.y + step * 6) for step in range(4)]
                pygame.draw.aalines(ground, dim(color, 0.72), False, crack)
            x = slab.right + 1
    for _ in range(60):
        patch = rng.uniform(0, FIELD.width), rng.uniform(0, FIELD.height)
        color = rng.choice(((84, 112, 88), (84, 86, 102), (126, 126, 140)))
        for _ in range(9):
            speck = ahead(patch, rng.uniform(0, math.tau), rng.uniform(0, 14))
            pygame.draw.aacircle(ground, color, speck, rng.uniform(0.8, 2))


def _paint_sigils(ground: pygame.Surface) -> None:
    for tile, radius, color in (("W", 78, VIOLET), ("s", 20, RED), ("@", 22, CYAN)):
        paint = mix(STONE, color, 0.26)
        for center in map(pixels, centers(tile)):
            pygame.draw.aacircle(ground, paint, center, radius, 2)
            pygame.draw.aacircle(ground, paint, center, radius * 0.82, 1)
            for start in (0, math.pi / 4):
                square = [ahead(center, start + math.pi / 2 * turn, radius * 0.8) for turn in range(4)]
                pygame.draw.aalines(ground, paint, True, square)


def _paint_lava(ground: pygame.Surface, rng: random.Random) -> None:
    """Blurring the tiles and cutting at a few levels gives a pool with rounded banks."""
    pool = pygame.Surface(FIELD.size, pygame.SRCALPHA)
    for x, y in cells("~"):
        pool.fill(WHITE, _box(x, y))
    pool = pygame.transform.box_blur(pygame.transform.box_blur(pool, 10), 10)
    for level, color in ((40, (70, 58, 66)), (66, (30, 22, 30)), (104, (214, 76, 26))):
        pygame.mask.from_surface(pool, level).to_surface(ground, setcolor=color, unsetcolor=None)
    crust = pygame.Surface(FIELD.size)
    crust.fill((255, 128, 30))

    def corner(x: float, y: float) -> Point:  # a wobble that neighboring plates agree on
        return x + 5 * math.sin(y * 0.21 + x * 0.13), y + 4 * math.sin(x * 0.17 - y * 0.07)

    for row, y in enumerate(range(0, FIELD.height, 18)):
        for x in range(row % 2 * 12, FIELD.width, 24):
            plate = [corner(x + dx, y + dy) for dx, dy in HEXAGON]
            pygame.draw.polygon(crust, mix((44, 20, 26), (150, 44, 24), rng.random() ** 2), plate)
            pygame.draw.polygon(crust, (200, 62, 22), plate, 4)
            pygame.draw.aalines(crust, (255, 176, 60), True, plate)
    pygame.mask.from_surface(pool, 122).to_surface(ground, setsurface=crust, unsetcolor=None)


def _paint_wall(ground: pygame.Surface, x: int, y: int, rng: random.Random) -> None:
    top = _box(x, y)
    if not _is_wall(x, y + 1):
        top.height -= WALL_FACE
        pygame.draw.rect(ground, dim(BRICK, 0.4), (top.x, top.bottom, TILE, WALL_FACE))
        for row in range(3):
            for left in range(-8 * (row % 2), TILE, 16):
                brick = pygame.Rect(top.x + left, top.bottom + row * 6, 15, 5).clip(_box(x, y))
                pygame.draw.rect(ground, dim(BRICK, rng.uniform(0.85, 1) - row * 0.12), brick)
    pygame.draw.rect(ground, (50, 48, 66), top)
    rim = (148, 144, 166)
    for is_open, edge in (
        (not _is_wall(x, y - 1), (top.x, top.y, TILE, 2)),
        (not _is_wall(x, y + 1), (top.x, top.bottom - 2, TILE, 2)),
        (not _is_wall(x - 1, y), (top.x, top.y, 2, top.height)),
        (not _is_wall(x + 1, y), (top.right - 2, top.y, 2, top.height)),
        (not _is_wall(x - 1, y + 1), (top.x, top.y + TILE - WALL_FACE - 2, 2, WALL_FACE + 2)),
        (not _is_wall(x + 1, y + 1), (top.right - 2, top.y + TILE - WALL_FACE - 2, 2, WALL_FACE + 2)),
    ):
        if is_open:
            pygame.draw.rect(ground, rim, pygame.Rect(edge).clip(top))


def _paint_pillar(ground: pygame.Surface, box: pygame.Rect) -> None:
    marble = (190, 186, 204)
    pygame.draw.rect(ground, INK, (box.x - 1, box.y + 11, 34, 22), border_radius=4)
    pygame.draw.rect(ground, dim(marble, 0.55), (box.x, box.y + 12, 32, 20), border_radius=3)
    pygame.draw.rect(ground, dim(marble, 0.8), (box.x, box.y + 12, 32, 14), border_radius=3)
    pygame.draw.rect(ground, INK, (box.x + 3, box.y, 26, 24), border_radius=5)
    for flute, shade in enumerate((0.7, 0.92, 0.8, 0.84, 0.62, 0.5)):
        pygame.draw.rect(ground, dim(marble, shade), (box.x + 4 + flute * 4, box.y, 4, 22 + (0 < flute < 5)))
    pygame.draw.ellipse(ground, INK, (box.x + 1, box.y - 9, 30, 18))
    pygame.draw.ellipse(ground, marble, (box.x + 2, box.y - 8, 28, 16))
    pygame.draw.ellipse(ground, dim(marble, 0.8), (box.x + 8, box.y - 5, 16, 9), 1)


def _paint_crate(ground: pygame.Surface, box: pygame.Rect, rng: random.Random) -> None:
    wood = dim((214, 156, 88), rng.uniform(0.85, 1))
    pygame.draw.rect(ground, INK, (box.x, box.y - 5, 32, 37), border_radius=2)
    lid, front = pygame.Rect(box.x + 1, box.y - 4, 30, 20), pygame.Rect(box.x + 1, box.y + 16, 30, 15)
    pygame.draw.rect(ground, dim(wood, 0.86), lid)
    for plank in range(1, 4):
        x = lid.x + plank * 7.5
        pygame.draw.line(ground, dim(wood, 0.62), (x, lid.y), (x, lid.bottom))
    pygame.draw.rect(ground, wood, lid, 3)
    pygame.draw.rect(ground, dim(wood, 0.48), front)
    pygame.draw.line(
        ground, dim(wood, 0.66), (front.x + 2, front.bottom - 3), (front.right - 3, front.y + 2), 3
    )
    pygame.draw.rect(ground, dim(wood, 0.66), front, 3)


def _cast_light(light: pygame.Surface, level: Level, source: Point, reach: int, color: Color) -> None:
    radius = reach * TILE
    angles = [math.tau * ray / 240 for ray in range(240)]
    lit = [ahead((radius, radius), a, (level.shot_length(source, a, reach) + 0.35) * TILE) for a in angles]
    beam = pygame.Surface((radius * 2, radius * 2))
    pygame.draw.polygon(beam, (255, 255, 255), lit)
    beam.blit(glow(radius, color), (0, 0), None, pygame.BLEND_RGB_MULT)
    light.blit(beam, beam.get_rect(center=pixels(source)), None, pygame.BLEND_RGB_ADD)


def _draw_door(surface: pygame.Surface, world: World) -> None:
    x, y = pixels(DOOR)
    since = world.now - world.door_moved_at
    shut = clamp(1 - since / 0.2) if world.level.door_open else clamp(since / 0.12)
    length = 5 + (TILE - 5) * shut
    pygame.draw.rect(surface, (30, 30, 42), (x - 3, y - TILE, 6, TILE * 2))
    for top in (y - TILE, y + TILE - length):
        leaf = pygame.FRect(x - 10, top, 20, length)
        pygame.draw.rect(surface, (112, 124, 146), leaf)
        for stripe in range(4, int(length) - 4, 8):
            pygame.draw.line(surface, dim(GOLD, 0.85), (x - 8, top + stripe), (x + 7, top + stripe + 3), 3)
        pygame.draw.rect(surface, INK, leaf, 1)
    about_to_move = since > DOOR_PERIOD - 1.5 and since % 0.3 < 0.15
    lamp = GOLD if about_to_move else GREEN if world.level.door_open else RED
    for lamp_y in (y - TILE - 8, y + TILE + 8):
        pygame.draw.aacircle(surface, lamp, (x, lamp_y), 3)
        shine(surface, (x, lamp_y), 18, dim(lamp, 0.6))


def _draw_medkit(surface: pygame.Surface, at: Point, wait: float, now: float) -> None:
    x, y = at
    pad = pygame.FRect(x - 14, y - 8, 28, 18)
    pygame.draw.ellipse(surface, (34, 50, 52), pad)
    pygame.draw.arc(surface, dim(GREEN, 0.65), pad, 0, math.tau * clamp(1 - wait), 2)
    if wait > 0:
        return
    y -= 9 + math.sin(now * 3 + x) * 2
    shine(surface, (x, y), 30, dim(GREEN, 0.4))
    pygame.draw.rect(surface, INK, (x - 10, y - 8, 20, 17), border_radius=4)
    pygame.draw.rect(surface, WHITE, (x - 9, y - 7, 18, 15), border_radius=3)
    pygame.draw.rect(surface, (30, 170, 90), (x - 2, y - 5, 4, 11))
    pygame.draw.rect(surface, (30, 170, 90), (x - 6, y - 1, 12, 4))
