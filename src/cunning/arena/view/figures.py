"""The characters, posed and drawn afresh every frame. Each is drawn facing right, and mirrored if need be."""

import math

import pygame

from cunning.arena.geometry import Point, ahead, clamp
from cunning.arena.physics import CORPSE_TIME
from cunning.arena.things import Npc, Player
from cunning.arena.view.colors import CYAN, GOLD, INK, ORANGE, RED, VIOLET, WHITE, Color, dim, mix
from cunning.arena.view.paint import Pen, pixels

SCALES = {"Imp": 1.2, "Soldier": 1.2, "Warden": 2.1}
STEEL = (74, 80, 100)
BONE = (244, 228, 196)


def draw_player(surface: pygame.Surface, player: Player, now: float) -> None:
    """The hero: a white suit, a blue visor and a scarf."""
    pen, running = Pen(1.2), player.health > 0 and math.hypot(*player.velocity) > 1
    stride = math.sin(now * 16) if running else 0
    bob = abs(stride) * 1.5 + math.sin(now * 3) * 0.4
    flutter = math.sin(now * 14) * (2 if running else 0.6)
    tail = (-15, 19 + flutter) if running else (-9, 11 + flutter)
    pen.limb((40, 150, 230), [(-2, 20 + bob), (-8, 18 + bob - flutter / 2), tail], 3.5)
    _legs(pen, (70, 92, 140), stride, 10 + bob)
    pen.oval((214, 224, 240), (0, 14.5 + bob), 6, 6.5)
    pen.limb((40, 150, 230), [(-4, 19.5 + bob), (4, 19.5 + bob)], 3, outline=False)
    recoil = 3 * clamp(1 - (now - player.fired_at) / 0.12)
    _gun(pen, (2, 14 + bob), _elevation(player.facing), recoil, (214, 224, 240), CYAN)
    pen.oval(WHITE, (0.5, 26.5 + bob), 7, 6.5)
    pen.limb((20, 50, 90), [(1, 26 + bob), (5.5, 26 + bob)], 5, outline=False)
    pen.limb(CYAN, [(2, 26.4 + bob), (5.5, 26.4 + bob)], 2.4, outline=False)
    since_hurt = now - player.hurt_at
    pen.stamp(
        surface,
        pixels(player.position),
        mirror=math.cos(player.facing) < 0,
        tilt=88 * clamp(since_hurt / 0.3) if player.health <= 0 else 0,
        flash=1 - since_hurt / 0.15,
        opacity=0.55 if now < player.shielded_until and now % 0.2 < 0.1 else 1,
    )


def draw_npc(surface: pygame.Surface, npc: Npc, now: float) -> None:
    """An enemy in its current pose."""
    pen, since_hurt = Pen(SCALES[npc.kind]), now - npc.hurt_at
    time = npc.number + (now if npc.health > 0 else npc.hurt_at)
    stride = math.sin(time * (8 if npc.kind == "Warden" else 15)) if now - npc.moved_at < 0.06 else 0
    {"Imp": _imp, "Soldier": _soldier, "Warden": _warden}[npc.kind](pen, npc, time, stride)
    fading = (CORPSE_TIME - since_hurt) / 0.8 if npc.health <= 0 else 1
    glances_back = npc.pose == "look" and 0.3 < npc.progress < 0.7
    pen.stamp(
        surface,
        pixels(npc.position),
        mirror=(math.cos(npc.facing) < 0) != glances_back,
        tilt=88 * clamp(since_hurt / 0.3) if npc.health <= 0 else _lean(npc),
        flash=(1 - since_hurt / 0.1) * (0.4 if npc.kind == "Warden" else 1),
        opacity=min(fading, (now - npc.born_at) / 0.4),
    )


def _lean(npc: Npc) -> float:
    """Degrees backward: a figure rears up before a blow, and falls into it."""
    if npc.pose == "hit":
        return 32 * math.sin(math.pi * clamp(npc.progress) ** 0.5)
    if npc.pose == "roar":
        return 10 + 3 * math.sin(npc.progress * 60)
    if npc.pose in {"swipe", "cast", "slam", "charge"}:
        return 14 * npc.progress if npc.progress < 1 else -20 * (2 - npc.progress)
    return -14 if npc.pose in {"feed", "kneel"} else 0


def _arm_angle(npc: Npc, rest: float) -> float:
    """An arm rises through the windup, snaps down, and drifts back."""
    if npc.pose == "roar":
        return 1.1
    if npc.pose not in {"swipe", "cast", "slam"}:
        return rest
    if npc.progress < 1:
        return rest + (1.9 - rest) * clamp(npc.progress * 2)
    return -0.2 + (rest + 0.2) * (npc.progress - 1) ** 2


def _elevation(facing: float) -> float:
    """A direction in the world, as seen by a figure that faces right."""
    return math.atan2(-math.sin(facing), abs(math.cos(facing)))


def _legs(pen: Pen, color: Color, stride: float, hip: float, width: float = 3.6) -> None:
    for side, shade in ((1, 0.72), (-1, 1.0)):
        foot = side * (2.6 + stride * 3.5), 1.5 + max(0, side * stride) * 2.5
        pen.limb(dim(color, shade), [(side * 2, hip), foot, (foot[0] + 1.5, foot[1])], width)


def _gun(pen: Pen, shoulder: Point, angle: float, recoil: float, sleeve: Color, trim: Color) -> None:
    grip = ahead(shoulder, angle, 5 - recoil)
    pen.limb(STEEL, [grip, ahead(grip, angle, 13)], 2.4)
    pen.limb(STEEL, [ahead(grip, angle, -2), ahead(grip, angle, 7)], 4.4)
    pen.limb(trim, [ahead(grip, angle, 3), ahead(grip, angle, 7)], 1.6, outline=False)
    pen.limb(sleeve, [(shoulder[0] - 2, shoulder[1] + 1), (grip[0], grip[1] - 1.5)], 3.2)


def _spell(pen: Pen, npc: Npc, hand: Point, color: Color) -> None:
    if npc.pose == "cast" and npc.progress < 1:
        size = 1.5 + 4 * npc.progress
        pen.oval(color, (hand[0], hand[1] + 4), size, size * 1.1, outline=False)
        pen.oval(mix(color, WHITE, 0.75), (hand[0], hand[1] + 3.5), size * 0.6, size * 0.6, outline=False)


def _imp(pen: Pen, npc: Npc, time: float, stride: float) -> None:
    skin, dark = (226, 74, 58), (138, 36, 52)
    bob = abs(stride) * 2 + math.sin(time * 4) * 0.6
    x, y = 2.0, 21 + bob
    if npc.pose == "feed":
        x, y = 6, 11 + abs(math.sin(time * 7)) * 3
        pen.limb(BONE, [(8, 3), (19, 6)], 2)
        pen.oval((176, 84, 72), (13, 4.5), 3.6, 2.8)
    wag, flap = math.sin(time * 5) * 2.5, math.sin(time * (14 if stride else 4)) * 2.5
    pen.limb(dark, [(-3, 8 + bob), (-10, 5), (-14, 8 + wag)], 1.6)
    pen.shape(dark, [(-12, 9 + wag), (-18, 12 + wag), (-16, 6 + wag)])
    pen.shape(dark, [(-2, 15 + bob), (-9, 27 + flap), (-17, 19 + flap), (-11, 18), (-10, 13)])
    _legs(pen, skin, stride, 8 + bob, 3)
    pen.oval(skin, (0, 11.5 + bob), 5.5, 5.5)
    pen.oval((255, 150, 104), (2, 10.5 + bob), 2.8, 3.6, outline=False)
    pen.shape(BONE, [(x - 5.5, y + 2), (x - 7, y + 11), (x - 1.5, y + 5)])
    pen.shape(BONE, [(x + 1.5, y + 5), (x + 6.5, y + 11), (x + 5.5, y + 2)])
    pen.oval(skin, (x, y), 7, 6)
    eyes = INK if npc.health <= 0 or npc.pose == "hit" else (255, 240, 120)
    pen.shape(eyes, [(x - 2, y + 2.4), (x + 1.8, y + 0.4), (x - 1, y - 1)], outline=False)
    pen.shape(eyes, [(x + 6.4, y + 2.4), (x + 3.2, y + 0.4), (x + 5.8, y - 1)], outline=False)
    pen.limb(INK, [(x, y - 3), (x + 4, y - 3.2)], 1.4, outline=False)
    angle = _arm_angle(npc, -0.9 - stride * 0.5)
    hand = ahead((-1, 14 + bob), angle, 8 + 5 * clamp(angle))
    for spread in (-0.6, 0, 0.6):
        pen.limb(BONE, [hand, ahead(hand, angle + spread, 5 if npc.pose == "swipe" else 3)], 1, outline=False)
    pen.limb(skin, [(-1, 14 + bob), hand], 2.6)
    _spell(pen, npc, hand, ORANGE)


def _soldier(pen: Pen, npc: Npc, time: float, stride: float) -> None:
    cloth, armor = (108, 132, 74), (152, 182, 96)
    bob = abs(stride) * 1.3 + math.sin(time * 2.5) * 0.4 - (4 if npc.pose in {"kneel", "reload"} else 0)
    pen.limb((112, 88, 60), [(-7, 13 + bob), (-7, 18 + bob)], 5.5)
    _legs(pen, cloth, stride, 10 + bob, 4)
    pen.oval(cloth, (0, 15 + bob), 6.5, 7)
    pen.limb((58, 52, 44), [(-5, 11 + bob), (5, 11 + bob)], 2, outline=False)
    pen.oval((58, 62, 66), (1, 25 + bob), 5.6, 5)
    dome = [ahead((0.5, 26.5 + bob), math.pi * step / 8, 7) for step in range(9)]
    pen.shape(armor, [(9, 26.5 + bob), *dome, (-6.5, 23 + bob), (-3, 23 + bob), (-2, 26.5 + bob)])
    pen.limb(mix(armor, WHITE, 0.4), [(-2, 31 + bob), (2, 31.8 + bob)], 1.4, outline=False)
    pen.limb(RED if npc.health > 0 else INK, [(2, 24.2 + bob), (5.5, 24.2 + bob)], 2, outline=False)
    if npc.pose in {"aim", "shoot"}:
        angle = _elevation(npc.facing)
    elif npc.pose == "reload":
        angle = 1.0 + math.sin(npc.progress * 18) * 0.15
    else:
        angle = _arm_angle(npc, -0.4)
    _gun(pen, (0, 14 + bob), angle, 3 * (2 - npc.progress) if npc.pose == "shoot" else 0, cloth, GOLD)
    pen.oval(armor, (-2.5, 18 + bob), 3.2, 2.6)


def _warden(pen: Pen, npc: Npc, time: float, stride: float) -> None:
    armor, trim = (122, 106, 168), (232, 184, 92)
    fire = mix(ORANGE, VIOLET, npc.health / npc.max_health * 2 - 0.5) if npc.health > 0 else INK
    bob, sway = abs(stride) + math.sin(time * 2) * 0.5, math.sin(time * 3) * 1.2
    hem = [(-15 + sway, 3), (-10, 5), (-7 + sway, 2), (-2, 5), (6, 4)]
    pen.shape((112, 30, 64), [(5, 23 + bob), (-7, 24 + bob), *hem])
    pen.oval(dim(armor, 0.7), (8, 21.5 + bob), 4, 3.6)
    _legs(pen, dim(armor, 0.85), stride * 0.7, 10 + bob, 5)
    pen.shape(armor, [(-8, 23 + bob), (8, 23 + bob), (8.5, 17 + bob), (5, 9 + bob), (-5, 9 + bob)])
    pen.limb(trim, [(-4.5, 10 + bob), (4.5, 10 + bob)], 1.6, outline=False)
    pen.shape(fire, [(3, 20.5 + bob), (5.6, 17 + bob), (3, 13.5 + bob), (0.4, 17 + bob)])
    for side in (-1, 1):
        horn = [(3, 27), (9, 29), (9.5, 36), (6.5, 31.5), (2.5, 30.5)]
        pen.shape(BONE, [(1.5 + side * x, y + bob) for x, y in horn])
    pen.oval(mix(armor, WHITE, 0.12), (1.5, 27 + bob), 5, 5)
    pen.limb(INK, [(0, 27.2 + bob), (5.2, 27.2 + bob)], 2.8, outline=False)
    pen.limb(INK, [(3, 27 + bob), (3, 23.5 + bob)], 1.8, outline=False)
    pen.limb(mix(fire, WHITE, 0.4), [(0.4, 27.2 + bob), (5, 27.2 + bob)], 1.2, outline=False)
    angle = _arm_angle(npc, -0.75)
    hand = ahead((-5, 20 + bob), angle, 9)
    lift = angle + 0.55
    head = ahead(hand, lift, 15)
    pen.limb((110, 76, 56), [ahead(hand, lift, -4), head], 1.8)
    corners = [ahead(ahead(head, lift, along), lift + math.pi / 2, across) for along, across in _HAMMER]
    pen.shape((150, 150, 176), corners)
    pen.oval(fire, head, 1.5, 1.5, outline=False)
    pen.limb(armor, [(-5, 20 + bob), hand], 4)
    pen.shape(trim, [(-9.5, 23 + bob), (-11.5, 29 + bob), (-6, 25 + bob)])
    pen.oval(mix(armor, WHITE, 0.2), (-6.5, 21.5 + bob), 4.6, 4)
    _spell(pen, npc, (11, 22 + bob), VIOLET)


_HAMMER = ((-3, -5.5), (3, -5.5), (3, 5.5), (-3, 5.5))
