"""The bar along the top, and the words that appear over the field."""

import math

import pygame

from cunning.arena.game import ATTACK_TOKENS, Game
from cunning.arena.level import DOOR
from cunning.arena.physics import DASH_COOLDOWN, DOOR_REACH, RESPAWN_TIME
from cunning.arena.things import PLAYER_HEALTH, Player
from cunning.arena.view.colors import (
    CYAN,
    GOLD,
    GRAY,
    GREEN,
    INK,
    ORANGE,
    RED,
    RULE,
    SLATE,
    VIOLET,
    WHITE,
    Color,
)
from cunning.arena.view.paint import FIELD, bar, label, pixels, plate, write
from cunning.arena.world import World


def draw_top_bar(screen: pygame.Surface, game: Game) -> None:
    """Health, dash, wave, tokens and score."""
    world, player = game.world, game.world.player
    screen.fill(SLATE, (0, 0, FIELD.width, FIELD.top))
    for title, x in (
        ("HEALTH", 18),
        ("DASH", 270),
        ("IMP ATTACK TOKENS", 668),
        ("DEATHS", 850),
        ("SCORE", 920),
    ):
        write(screen, title, 16, GRAY, topleft=(x, 8))
    health = player.health / PLAYER_HEALTH
    bar(screen, pygame.Rect(18, 24, 196, 14), health, GREEN if health > 0.35 else RED)
    write(screen, str(math.ceil(player.health)), 22, midleft=(222, 32))
    dash = (world.now - player.dashed_at) / DASH_COOLDOWN
    bar(screen, pygame.Rect(270, 24, 80, 14), dash, CYAN if dash >= 1 else GRAY)
    write(screen, f"WAVE {max(world.wave, 1)}", 30, midtop=(FIELD.centerx, 7))
    write(screen, f"{len(world.enemies())} left", 17, GRAY, midtop=(FIELD.centerx, 30))
    holders = [brain.name for brain in game.director.holders("attack")]
    for index in range(ATTACK_TOKENS):
        held = index < len(holders)
        slot = pygame.Rect(668 + index * 64, 23, 60, 17)
        pygame.draw.rect(screen, ORANGE if held else RULE, slot, border_radius=8)
        words = label(holders[index], 16, INK) if held else label("free", 16, GRAY)
        screen.blit(words, words.get_rect(center=slot.center))
    write(screen, str(world.deaths), 24, topleft=(850, 24))
    write(screen, f"{world.score:,}", 24, GOLD, topleft=(920, 24))


def draw_situation(field: pygame.Surface, world: World) -> None:
    """The boss's health, the door's prompt, and the news of waves and falls."""
    player, middle = world.player, FIELD.width // 2
    for boss in (npc for npc in world.enemies() if npc.kind == "Warden"):
        place = write(field, "THE WARDEN", 19, VIOLET, midleft=(middle - 250, FIELD.height - 15))
        bar(field, pygame.Rect(place.right + 10, place.y + 1, 400, 10), boss.health / boss.max_health, VIOLET)
    if math.dist(player.position, DOOR) < DOOR_REACH:
        write(field, "E: close" if world.level.door_open else "E: open", 19, GOLD, center=pixels(DOOR, 56))
    wound = 1 - (world.now - player.hurt_at) / 0.35
    if wound > 0:
        for inset in range(0, 24, 4):
            frame = field.get_rect().inflate(-inset * 2, -inset * 2)
            strips = (*frame.topleft, frame.width, 4), (frame.x, frame.bottom - 4, frame.width, 4)
            sides = (*frame.topleft, 4, frame.height), (frame.right - 4, frame.y, 4, frame.height)
            for strip in (*strips, *sides):
                field.fill((round(wound * (24 - inset) * 5), 0, 0), strip, pygame.BLEND_RGB_ADD)
    if player.health <= 0:
        draw_death(field, player, world.now)
    elif world.next_wave_at is not None:
        _draw_banner(field, f"WAVE {world.wave + 1}", "Get ready" if world.wave else "Clear the room", GOLD)


def draw_death(field: pygame.Surface, player: Player, now: float) -> None:
    """The countdown to the player's return."""
    _draw_banner(field, "YOU DIED", f"Back in {max(math.ceil(player.hurt_at + RESPAWN_TIME - now), 1)}", RED)


def _draw_banner(field: pygame.Surface, title: str, subtitle: str, color: Color) -> None:
    """Big words across the field."""
    plate(field, pygame.Rect(FIELD.width // 2 - 170, 96, 340, 92), INK, 200, radius=10)
    write(field, title, 60, color, center=(FIELD.width // 2, 132))
    write(field, subtitle, 22, center=(FIELD.width // 2, 168))


def draw_notices(field: pygame.Surface, notices: list[tuple[str, Color]]) -> None:
    """Messages in boxes, from the top left corner down."""
    top = 10
    for words, color in notices:
        lines = words.splitlines()
        shown = lines if len(lines) <= 6 else [*lines[:5], f"and {len(lines) - 5} more lines"]
        picture = label("\n".join(shown), 21, WHITE, FIELD.width - 60)
        box = pygame.Rect(10, top, picture.get_bounding_rect().right + 28, picture.get_height() + 16)
        plate(field, box, INK, 232, radius=6)
        pygame.draw.rect(field, color, box, 2, border_radius=6)
        field.blit(picture, box.move(14, 8))
        top = box.bottom + 6


def draw_crosshair(screen: pygame.Surface, at: tuple[int, int]) -> None:
    """Stands in for the mouse pointer."""
    pygame.draw.aacircle(screen, INK, at, 9, 4)
    pygame.draw.aacircle(screen, CYAN, at, 8, 2)
    pygame.draw.aacircle(screen, WHITE, at, 1.5)
