"""What the brains are up to, drawn on the field: paths overhead, and the selected NPC's sight and route."""

import math
from itertools import pairwise

import pygame

from cunning.arena.game import Game
from cunning.arena.geometry import ahead
from cunning.arena.things import KINDS, Npc
from cunning.arena.view.colors import GOLD, INK, KIND_COLORS, RED, WHITE
from cunning.arena.view.paint import TILE, bar, label, pixels, plate

HEADROOM = {"Imp": 44, "Soldier": 46, "Warden": 80}


def draw_selection(surface: pygame.Surface, game: Game, npc: Npc) -> None:
    """A ring around it, its route, and its cone of sight while it is off guard."""
    if npc.senses.cone < 360:
        half, level = math.radians(npc.senses.cone) / 2, game.world.level
        rays = [npc.facing + half * step / 30 for step in range(-30, 31)]
        edge = [
            ahead(npc.position, ray, level.shot_length(npc.position, ray, npc.senses.sight)) for ray in rays
        ]
        sheet = pygame.Surface(surface.get_size(), pygame.SRCALPHA)
        box = pygame.draw.polygon(sheet, (*GOLD, 24), [pixels(point) for point in [npc.position, *edge]])
        surface.blit(sheet, box, box)
    route = [pixels(point) for point in [npc.position, *game.navigator.route(game.brains[npc])]]
    for start, end in pairwise(route):
        for gap in range(0, int(math.dist(start, end)), 9):
            pygame.draw.aacircle(surface, GOLD, pygame.Vector2(end).move_towards(start, gap), 1.3)
    if len(route) > 1:
        pygame.draw.aacircle(surface, GOLD, route[-1], 5, 1)
    ring = pygame.FRect(0, 0, KINDS[npc.kind].radius * TILE * 2 + 10, KINDS[npc.kind].radius * TILE + 6)
    ring.center = pixels(npc.position)
    pygame.draw.ellipse(surface, GOLD, ring, 2)


def draw_paths(surface: pygame.Surface, game: Game, selected: Npc | None) -> None:
    """Each NPC's active path and health, stacked so that no two overlap."""
    taken: list[pygame.Rect] = []
    for npc, brain in sorted(game.brains.items(), key=lambda pair: -pair[0].position[1]):
        if not brain.active or (npc.health <= 0 and game.world.now > npc.hurt_at + 1):
            continue
        layers, slash, leaf = brain.active[0].rpartition("/")
        outer, inner = label(layers + slash, 17, KIND_COLORS[npc.kind]), label(leaf, 17, WHITE)
        head = pixels(npc.position, HEADROOM[npc.kind])
        place = pygame.Rect(0, 0, outer.get_width() + inner.get_width() + 10, 16)
        place.midbottom = round(head[0]), round(head[1]) - 4
        place.clamp_ip(surface.get_rect())
        rise = -1 if place.top > 40 else 1
        while place.collidelist(taken) >= 0:
            place.y += rise
        taken.append(place)
        plate(surface, place, INK, 190)
        if npc is selected:
            pygame.draw.rect(surface, GOLD, place, 1, border_radius=4)
        surface.blit(outer, (place.x + 5, place.y + 2))
        surface.blit(inner, (place.x + 5 + outer.get_width(), place.y + 2))
        if 0 < npc.health < npc.max_health:
            bar(surface, pygame.Rect(head[0] - 14, head[1] - 1, 28, 3), npc.health / npc.max_health, RED)
