"""Draws the playing field, from the ground up."""

import pygame

from cunning.arena.geometry import ahead
from cunning.arena.things import KINDS, PLAYER_RADIUS, Npc, Player, Shot
from cunning.arena.view import scenery
from cunning.arena.view.colors import CYAN, INK, ORANGE, SHOT_COLORS, WHITE, dim, mix
from cunning.arena.view.effects import Effects
from cunning.arena.view.figures import draw_npc, draw_player
from cunning.arena.view.paint import FIELD, HAND_HEIGHT, TILE, pixels, shine
from cunning.arena.view.warnings import draw_warnings
from cunning.arena.world import World


class Scene:
    """The world as a picture, with no words on it."""

    def __init__(self) -> None:
        self.ground = scenery.paint_ground()
        self.still_light = scenery.paint_light()
        self.light = pygame.Surface(FIELD.size)

    def draw_floor(self, surface: pygame.Surface, world: World, effects: Effects) -> None:
        """The lit room, and the marks on its floor."""
        self.light.blit(self.still_light, (0, 0))
        shine(self.light, pixels(world.player.position), 150, (90, 110, 124))
        for shot in world.shots:
            shine(self.light, pixels(shot.position), 70, dim(SHOT_COLORS[shot.kind], 0.6))
        effects.light(self.light)
        surface.blit(self.ground, (0, 0))
        surface.blit(self.light, (0, 0), None, pygame.BLEND_RGB_MULT)
        scenery.draw_fixtures(surface, world)
        draw_warnings(surface, world)

    def draw_action(self, surface: pygame.Surface, world: World, effects: Effects) -> None:
        """Characters and shots. They are not dimmed by the lighting, so they always stand out."""
        bodies: list[Player | Npc] = [world.player, *world.npcs]
        bodies.sort(key=lambda body: (body.health > 0, body.position[1]))
        for body in bodies:
            if body.health > 0:
                _draw_shadow(surface, body)
        for body in bodies:
            if isinstance(body, Npc):
                draw_npc(surface, body, world.now)
            else:
                draw_player(surface, body, world.now)
        for shot in world.shots:
            _draw_shot(surface, shot)
        for meteor in world.meteors:
            height = (meteor.lands_at - world.now) * 700
            if height < FIELD.height:
                rock = pixels((meteor.position[0] + height / 100, meteor.position[1]), height)
                shine(surface, rock, 40, ORANGE)
                pygame.draw.aacircle(surface, mix(ORANGE, WHITE, 0.5), rock, 9)
        effects.draw(surface)


def _draw_shadow(surface: pygame.Surface, body: Player | Npc) -> None:
    radius = KINDS[body.kind].radius if isinstance(body, Npc) else PLAYER_RADIUS + 0.1
    shadow = pygame.Surface((radius * TILE * 2, radius * TILE), pygame.SRCALPHA)
    pygame.draw.ellipse(shadow, (*INK, 120), shadow.get_rect())
    if isinstance(body, Player):
        pygame.draw.ellipse(shadow, (*CYAN, 200), shadow.get_rect(), 2)
    surface.blit(shadow, shadow.get_rect(center=pixels(body.position)))


def _draw_shot(surface: pygame.Surface, shot: Shot) -> None:
    color, at = SHOT_COLORS[shot.kind], pixels(shot.position, HAND_HEIGHT)
    core = mix(color, WHITE, 0.75)
    shine(surface, at, 22, dim(color, 0.7))
    if shot.kind in {"bolt", "bullet"}:
        tail = ahead(at, shot.angle, -20)
        pygame.draw.polygon(
            surface, color, [ahead(at, shot.angle + 1.57, 3), ahead(at, shot.angle - 1.57, 3), tail]
        )
        pygame.draw.aacircle(surface, core, at, 3)
    else:
        pygame.draw.aacircle(surface, color, at, 6.5)
        pygame.draw.aacircle(surface, core, at, 3.8)
