"""Marks on the ground that show where an attack is about to land."""

import math

import pygame

from cunning.arena.actions import SWIPE_ARC
from cunning.arena.geometry import Point, ahead, clamp
from cunning.arena.things import KINDS, Npc
from cunning.arena.view.colors import RED, WHITE, mix
from cunning.arena.view.paint import HAND_HEIGHT, pixels
from cunning.arena.world import World

LONGEST = 40.0  # tiles; an edited asset may ask for any reach


def draw_warnings(surface: pygame.Surface, world: World) -> None:
    """Each mark fills up, and the attack lands when it is full."""
    for meteor in world.meteors:
        share = (world.now - meteor.cast_at) / max(meteor.lands_at - meteor.cast_at, 0.01)
        radius = clamp(meteor.radius, 0, LONGEST)
        _mark(surface, _circle(meteor.position, radius), _circle(meteor.position, radius * clamp(share)))
    for npc in world.enemies():
        if npc.progress > 1:
            continue
        if npc.pose == "aim":
            _laser(surface, world, npc)
        elif npc.pose in {"swipe", "slam", "charge"}:
            reach = clamp(npc.reach, 0, LONGEST)
            if npc.pose == "charge":
                reach = world.level.shot_length(npc.position, npc.facing, reach)
            _mark(surface, _area(npc, reach), _area(npc, reach * clamp(npc.progress)))


def _circle(center: Point, radius: float) -> list[Point]:
    return [ahead(center, math.tau * step / 48, radius) for step in range(48)]


def _area(npc: Npc, reach: float) -> list[Point]:
    here = npc.position
    if npc.pose == "slam":
        return _circle(here, reach)
    if npc.pose == "swipe":
        return [here, *(ahead(here, npc.facing + SWIPE_ARC * step / 8, reach) for step in range(-8, 9))]
    left, right = (ahead(here, npc.facing + turn, KINDS[npc.kind].radius) for turn in (-1.57, 1.57))
    tip = ahead(here, npc.facing, reach + 0.6)
    return [left, ahead(left, npc.facing, reach), tip, ahead(right, npc.facing, reach), right]


def _mark(surface: pygame.Surface, outline: list[Point], filled: list[Point]) -> None:
    corners = [pixels(point) for point in outline]
    box = pygame.Rect(corners[0], (1, 1)).unionall([(corner, (2, 2)) for corner in corners])
    box = box.clip(surface.get_rect())
    sheet = pygame.Surface(box.size, pygame.SRCALPHA)
    for points, alpha in ((outline, 44), (filled, 104)):
        pygame.draw.polygon(sheet, (*RED, alpha), [(x - box.x, y - box.y) for x, y in map(pixels, points)])
    surface.blit(sheet, box)
    pygame.draw.aalines(surface, mix(RED, WHITE, 0.2), True, corners)


def _laser(surface: pygame.Surface, world: World, npc: Npc) -> None:
    length = world.level.shot_length(npc.position, npc.facing, 16)
    start = pixels(ahead(npc.position, npc.facing, 0.6), HAND_HEIGHT)
    end = pixels(ahead(npc.position, npc.facing, max(length, 0.6)), HAND_HEIGHT)
    color = mix(RED, WHITE, 0.6) if npc.progress > 0.8 else mix((120, 40, 56), RED, npc.progress)
    pygame.draw.aaline(surface, color, start, end)
    pygame.draw.aacircle(surface, color, end, 2)
