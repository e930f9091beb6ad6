"""Draws a game. Nothing here changes one."""

import math
from collections import Counter
from functools import cache
from itertools import pairwise

import pygame
from pygame import Color, Surface, Vector2, draw

from cunning import Brain

from .game import Game
from .things import MAP, Person

TILE, BAR = 24, 50
INK, PAPER, PANEL = Color("#2b2620"), Color("#fff8e8"), Color("#26232b")
CLOTHES = {
    "farmer": "#e0b341",
    "woodcutter": "#2f7d5b",
    "miner": "#6e6a78",
    "baker": "#f5efe0",
    "brewer": "#d07b32",
    "smith": "#4a3f3a",
    "porter": "#9a6fb0",
    "guard": "#2f62c9",
    "raider": "#c22d2d",
}
SKINS = ("#f3cfa8", "#d9a577", "#a8714a", "#7a4e30")
HAIR = ("#3a2a1c", "#7a4a22", "#d8b45a", "#1e1a1a", "#b8b4ac")
GOODS = {
    "wheat": "#f0d264",
    "log": "#8a5a2b",
    "ore": "#9fa6b4",
    "bread": "#dd9447",
    "ale": "#f6b21e",
    "tool": "#bfe0f0",
}
# The hours at which the light has these colors
SKY = [(0, "#4a5590"), (4.5, "#4a5590"), (6.5, "#f0c8b0"), (8, "white"), (17, "white"), (19, "#f5c090")]
SKY += [(21, "#4a5590"), (24, "#4a5590")]
LAMPS = {"campfire": 110, "oven": 55, "table": 70, "keg": 60, "store": 80, "post": 50, "camp": 70}
HELP = "Click: follow someone    Space: pause    F: fast    R: raid    F5: save    F9: load"


@cache
def glow(radius: int) -> Surface:
    image = Surface((2 * radius, 2 * radius))
    for ring in range(radius, 0, -2):
        color = Color("black").lerp("#ffb050", (1 - ring / radius) ** 1.5)
        draw.circle(image, color, (radius, radius), ring)
    return image


@cache
def figure(clothes: str, number: int, looks: tuple[int, int]) -> Surface:
    """A person, drawn large and scaled down for smooth edges."""
    image, (x, y) = Surface((64, 88), pygame.SRCALPHA), looks
    draw.ellipse(image, (0, 0, 0, 60), (6, 70, 52, 18))
    draw.rect(image, INK, (8, 34, 48, 48), border_radius=20)
    draw.rect(image, CLOTHES[clothes], (12, 38, 40, 40), border_radius=16)
    draw.circle(image, INK, (32, 24), 22)
    headgear = {"guard": "#cfd6dd", "raider": "#701818", "baker": "white", "farmer": "#e8cf7a"}
    draw.circle(image, headgear.get(clothes, HAIR[number % len(HAIR)]), (32, 24), 19)
    if y >= 0:
        draw.ellipse(image, SKINS[number % len(SKINS)], (17 + 4 * x, 19, 30, 24))
        for eye in -6, 6:
            draw.circle(image, INK, (32 + 6 * x + eye, 29), 3)
    return pygame.transform.smoothscale(image, (16, 22))


def activity(brain: Brain) -> str:
    """The name of its innermost state or behavior."""
    return "".join(brain.active).rpartition("/")[2]


def daylight(hour: float) -> Color:
    (start, before), (end, after) = next(pair for pair in pairwise(SKY) if hour < pair[1][0])
    return Color(before).lerp(after, (hour - start) / (end - start))


class View:
    def __init__(self, game: Game) -> None:
        self.font, self.large = pygame.Font(size=20), pygame.Font(size=30)
        self.scenery = self._paint_map(game)
        self.size = self.scenery.width, self.scenery.height + BAR

    @staticmethod
    def _paint_map(game: Game) -> Surface:
        tileset = game.map.tilesets[1]
        sheet = pygame.image.load(MAP.parent / tileset.image)
        image = Surface(Vector2(game.map.map_size) * TILE)

        def paint(gid: int, corner: tuple[float, float]) -> None:
            row, column = divmod(gid - 1, tileset.columns)
            image.blit(sheet, corner, (column * TILE, row * TILE, TILE, TILE))

        for layer in game.map.layers:
            for y, row in enumerate(getattr(layer, "data", ())):
                for x, gid in enumerate(row):
                    if gid:
                        paint(gid, (x * TILE, y * TILE))
            for thing in getattr(layer, "tiled_objects", ()):
                paint(thing.gid, (thing.coordinates.x, thing.coordinates.y - TILE))
        return image

    def draw(self, screen: Surface, game: Game, followed: Person | None = None, note: str = "") -> None:
        screen.blit(self.scenery)
        store = Vector2(game.places_of("store")[0].position) * TILE
        for column, (kind, count) in enumerate(game.stock.items()):
            for piece in range(min(12, math.ceil(count / 6))):
                self._goods(
                    screen, kind, store + Vector2(column * 26 - 70 + piece % 2 * 9, -24 - piece // 2 * 5)
                )
        for item in game.loose:
            self._goods(
                screen, item.kind, Vector2(item.position) * TILE + Vector2(item.number % 5 * 3 - 6, 7)
            )
        for number, person in sorted(enumerate(game.people), key=lambda pair: pair[1].position[1]):
            if not person.is_indoors:
                self._person(screen, game, person, number)
        self._light(screen, game)
        self._sleepers(screen, game)
        if followed:
            self._follow(screen, game, followed)
        self._bar(screen, game, note)

    @staticmethod
    def _goods(screen: Surface, kind: str, center: Vector2) -> None:
        box = pygame.Rect(0, 0, *((12, 6) if kind in {"log", "tool"} else (9, 8))).move_to(center=center)
        draw.rect(screen, GOODS[kind], box, border_radius=3)
        draw.rect(screen, INK, box, 1, border_radius=3)

    def _person(self, screen: Surface, game: Game, person: Person, number: int) -> None:
        at, beat = Vector2(person.position) * TILE, game.steps / 5 + number
        facing = Vector2(person.facing).normalize() if any(person.facing) else Vector2(0, 1)
        if any(game.navigator.velocity(game.director.brain_of(person))):
            at.y -= 2 * abs(math.sin(beat))
        body = figure(person.trade or person.role, number, (round(facing.x), -1 if facing.y < -0.6 else 0))
        screen.blit(body, at - Vector2(8, 16))
        hand, above = at - Vector2(0, 4), at - Vector2(0, 24)
        if person.doing in {"work", "fight"}:
            swing = facing.rotate(45 * math.sin(beat * (2 if person.doing == "fight" else 0.8)))
            draw.line(
                screen, "white" if person.doing == "fight" else INK, hand + swing * 5, hand + swing * 16, 3
            )
        elif person.role == "guard":
            draw.line(screen, "#e8ecf0", at + Vector2(8, 3), at + Vector2(8, -20), 2)
        if person.load:
            self._goods(screen, person.load, above + Vector2(0, 5))
        if person.health < 100:
            screen.fill(INK, (at.x - 9, at.y + 7, 18, 4))
            screen.fill("#ff6b5e", (at.x - 8, at.y + 8, person.health * 0.16, 2))
        if person.doing == "talk":
            draw.rect(screen, PAPER, (above.x - 9, above.y - 6, 18, 11), border_radius=5)
            draw.polygon(screen, PAPER, [above + Vector2(corner) for corner in ((-3, 4), (3, 4), (0, 8))])
            for dot in range(1 + int(beat / 4) % 3):
                screen.fill(INK, (above.x - 5 + 4 * dot, above.y - 1, 2, 2))
        elif person.doing == "food":
            self._goods(screen, "bread", hand + facing * (7 + 2 * math.sin(beat / 2)))
        elif person.doing == "fun":
            note = above + Vector2(6, 4 - beat % 8)
            draw.circle(screen, PAPER, note, 3)
            draw.lines(screen, PAPER, False, [note + Vector2(x, y) for x, y in ((2, 0), (2, -8), (5, -6))])
        elif person.doing == "search":
            self._text(screen, "?", "yellow", center=above)
        elif person.role == "villager" and person.senses.awareness:
            self._text(screen, "!", "yellow", center=above)

    def _light(self, screen: Surface, game: Game) -> None:
        sky = daylight(game.hour)
        if sky == Color("white"):
            return
        light = Surface(self.scenery.size)
        light.fill(sky)
        lamps = [(place.position, LAMPS[place.kind]) for place in game.places if place.kind in LAMPS]
        lamps += [(home.position, 45) for home in {p.home for p in game.people if p.is_indoors}]
        lamps += [(p.position, 60) for p in game.people if p.role == "guard"]
        for (x, y), radius in lamps:
            light.blit(
                glow(radius), (x * TILE - radius, y * TILE - radius), special_flags=pygame.BLEND_RGB_ADD
            )
        screen.blit(light, special_flags=pygame.BLEND_RGB_MULT)

    def _sleepers(self, screen: Surface, game: Game) -> None:
        for home, count in Counter(p.home for p in game.people if p.doing == "sleep").items():
            roof = Vector2(home.position) * TILE - Vector2(0, 62 + game.steps / 8 % 10)
            self._text(screen, "z" * math.ceil(count / 3), PAPER, center=roof)

    def _follow(self, screen: Surface, game: Game, person: Person) -> None:
        brain, at = game.director.brain_of(person), Vector2(person.position) * TILE
        if route := game.navigator.route(brain):
            draw.aalines(screen, PAPER, False, [at, *(Vector2(point) * TILE for point in route)])
        draw.circle(screen, PAPER, at - Vector2(0, 5), 16, 2)
        bars = person.needs or {"wounds": 1 - person.health / 100}
        card = pygame.Rect(8, 8, 190, 34 + 18 * len(bars))
        draw.rect(screen, PANEL, card, border_radius=8)
        self._text(screen, f"{person.id}: {activity(brain)}", PAPER, topleft=(16, 16))
        for row, (name, level) in enumerate(bars.items()):
            top = 38 + 18 * row
            self._text(screen, name, "gray70", topleft=(16, top))
            screen.fill("gray30", (88, top + 2, 100, 9))
            screen.fill(Color("#7fc46a").lerp("#ff6b5e", level), (88, top + 2, 100 * level, 9))

    def _bar(self, screen: Surface, game: Game, note: str) -> None:
        top, right = self.scenery.height, self.scenery.width - 14
        screen.fill(PANEL, (0, top, self.scenery.width, BAR))
        clock = f"Day {game.day}, {int(game.hour):02}:{int(game.hour % 1 * 6)}0"
        screen.blit(self.large.render(clock, True, PAPER), (14, top + 15))
        for column, (kind, count) in enumerate(game.stock.items()):
            self._goods(screen, kind, Vector2(190 + column * 92, top + 15))
            self._text(screen, f"{count} {kind}", PAPER, topleft=(201 + column * 92, top + 8))
        self._text(screen, f"{game.stolen} stolen", "#ff8d80", topleft=(750, top + 8))
        doing = Counter(activity(brain) for brain in game.director.brains if brain.agent.role == "villager")
        self._text(
            screen,
            "    ".join(f"{k} {n}" for k, n in sorted(doing.items())),
            "gray70",
            topleft=(184, top + 29),
        )
        self._text(screen, HELP, "gray70", topright=(right, top + 29))
        self._text(screen, note, "yellow", topright=(right, top + 8))

    def _text(self, screen: Surface, text: str, color: Color | str, **where: object) -> None:
        image = self.font.render(text, True, color)
        screen.blit(image, image.get_rect(**where))
