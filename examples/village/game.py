"""The village's rules, and its saved games."""

from dataclasses import astuple
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import pytiled_parser

from cunning import Archetype, Director, load
from cunning.navigation import Grid, GridNavigator, Perception, Senses

from . import actions
from .things import MAP, Item, Person, Place, Point, read_places

ASSETS = Path(__file__).parent / "assets"
SAVE_VERSION = 1
STEP = 1 / 60
STEPS_AN_HOUR = 600
FIRST_HOUR = 8
RAID_HOURS = (1, 11, 18)
GUARDS, RAIDERS = 8, 6
TRADES = {"farmer": 22, "woodcutter": 10, "miner": 9, "baker": 9, "brewer": 6, "smith": 6, "porter": 38}
HOURS_TO_DESPAIR = {"food": 16, "fun": 22, "company": 9, "sleep": 22}
GOODS = ("wheat", "log", "ore", "bread", "ale", "tool")
SPEEDS = {"villager": 2.6, "guard": 3.6, "raider": 3.2}
SENSES = {
    "villager": {"sight": 5, "hearing": 0, "memory": 4},
    "guard": {"sight": 9, "cone": 200, "hearing": 25, "memory": 10, "team": "watch"},
    "raider": {"sight": 4, "hearing": 0, "memory": 2},
}
FOES = {"villager": "raider", "guard": "raider", "raider": "guard"}

INPUTS = {
    "hour": lambda ctx: ctx.world.hour,
    "loose": lambda ctx: ctx.world.loose,
    "store": lambda ctx: ctx.world.places_of("store")[0],
    "posts": lambda ctx: ctx.world.places_of("post"),
    "trails": lambda ctx: ctx.world.places_of("trail"),
    "amenities": lambda ctx: ctx.world.amenities,
    "workplaces": lambda ctx: ctx.world.workplaces[ctx.agent.trade],
    **Senses.inputs(),
}


@cache
def archetypes() -> dict[str, Archetype]:
    functions = INPUTS | {
        each.__name__: each for each in (actions.in_stock, actions.supply, actions.sideways)
    }
    return {role: load(ASSETS / f"{role}.yaml", actions=actions, functions=functions) for role in SPEEDS}


def notices(person: Person, other: Person) -> bool:
    return (
        other.role == FOES[person.role] and other.health > 0 and not (person.is_indoors or other.is_indoors)
    )


class Game:
    def __init__(self, seed: int = 0, villagers: int = 100) -> None:
        self.seed, self.villagers = seed, villagers
        self.steps = self.items_made = self.stolen = 0
        self.stock = dict.fromkeys(GOODS, 35)
        self.loose: list[Item] = []

        self.map = pytiled_parser.parse_map(MAP)
        self.places = read_places(self.map)
        self.grid = Grid.from_tiled(
            MAP,
            walls=["buildings", "trees"],
            see_through="water",
            floors="bridges",
            costs={"roads": 0.7},
            tile_size=1,
        )
        for place in self.places:
            if place.offers or place.trade:
                self.grid.set_walkable(self.grid.cell_at(place.position), False, opaque=False)
        for place in self.places:
            place.arrange_seats(self.grid)
        usable = [place for place in self.places if place.seats]
        self.amenities = [place for place in usable if place.offers]
        self.workplaces = {trade: [place for place in usable if place.trade == trade] for trade in TRADES}

        self.navigator = GridNavigator(
            self.grid,
            speed=lambda person: SPEEDS[person.role],
            radius=lambda person: 0 if person.is_indoors else 0.26,
            priority=lambda person: int(person.role != "villager"),
        )
        self.perception = Perception(self.navigator, notices=notices, every=10)
        self.director = Director(seed=seed, world=self, navigator=self.navigator)
        self.people = self._populate(Random(seed))
        for person in self.people:
            person.senses = self.perception.add(person, **SENSES[person.role])
            self.director.spawn(archetypes()[person.role], person, person.id, group=person.role)

    def _populate(self, chance: Random) -> list[Person]:
        people, homes = [], self.places_of("home")
        for number, trade in enumerate(chance.choices(list(TRADES), TRADES.values(), k=self.villagers)):
            home = homes[number % len(homes)]
            needs = {need: chance.uniform(0, 0.6) for need in HOURS_TO_DESPAIR} | {"sleep": 0.1}
            people.append(
                Person(f"{trade} {number + 1}", "villager", home, home.position, trade, needs=needs)
            )
        for role, count, kind in ("guard", GUARDS, "barracks"), ("raider", RAIDERS, "camp"):
            home = self.places_of(kind)[0]
            people += [Person(f"{role} {number + 1}", role, home, home.position) for number in range(count)]
        return people

    @property
    def day(self) -> int:
        return (FIRST_HOUR + self.steps // STEPS_AN_HOUR) // 24 + 1

    @property
    def hour(self) -> float:
        return (FIRST_HOUR + self.steps / STEPS_AN_HOUR) % 24

    def places_of(self, kind: str) -> list[Place]:
        return [place for place in self.places if place.kind == kind]

    def add_item(self, kind: str, position: Point) -> None:
        self.items_made += 1
        self.loose.append(Item(self.items_made, kind, position))

    def start_raid(self) -> None:
        self.director.broadcast("Raid", group="raider")

    def step(self) -> None:
        self.apply_rules()
        self.perception.update(STEP)
        self.director.tick(STEP)
        self.navigator.update(STEP)

    def apply_rules(self) -> None:
        """Move the clock on, and with it everyone's needs and wounds."""
        self.steps += 1
        if self.hour in RAID_HOURS:
            self.start_raid()
        for brain in self.director.brains:
            if any(velocity := self.navigator.velocity(brain)):
                brain.agent.facing = velocity
        if self.steps % (STEPS_AN_HOUR // 10) == 0:
            for person in self.people:
                for need, level in person.needs.items():
                    person.needs[need] = min(1.0, level + 0.1 / HOURS_TO_DESPAIR[need])
                if person.is_indoors:
                    person.health = min(100.0, person.health + 8)

    def save(self) -> dict[str, Any]:
        """Give JSON data from which `restore` continues exactly."""
        return {
            "village": SAVE_VERSION,
            "setup": [self.seed, self.villagers],
            "counts": [self.steps, self.items_made, self.stolen],
            "stock": dict(self.stock),
            "loose": [encode(item) for item in self.loose],
            "people": [
                [p.position, p.facing, p.health, dict(p.needs), p.doing, p.load, p.job and encode(p.job)]
                for p in self.people
            ],
            "senses": self.perception.save(encode=encode),
            "brains": self.director.save(encode=encode),
            "moves": self.navigator.save(encode=encode),
        }

    @classmethod
    def restore(cls, saved: dict[str, Any]) -> "Game":
        if saved["village"] != SAVE_VERSION:
            raise ValueError(f"the save has version {saved['village']}, and this game reads {SAVE_VERSION}")
        game = cls(*saved["setup"])
        things = {thing.id: thing for thing in (*game.places, *game.people)}

        def decode(data: Any) -> object:
            return things[data] if isinstance(data, str) else Item(data[0], data[1], tuple(data[2]))

        game.steps, game.items_made, game.stolen = saved["counts"]
        game.stock, game.loose = dict(saved["stock"]), [decode(item) for item in saved["loose"]]
        for p, row in zip(game.people, saved["people"], strict=True):
            position, facing, p.health, needs, p.doing, p.load, job = row
            p.position, p.facing, p.needs, p.job = (
                tuple(position),
                tuple(facing),
                dict(needs),
                job and decode(job),
            )
        game.perception.restore(saved["senses"], decode=decode)
        game.director = Director.restore(
            list(archetypes().values()), saved["brains"], decode=decode, world=game, navigator=game.navigator
        )
        game.navigator.restore(saved["moves"], game.director.brains, decode=decode)
        return game


def encode(thing: Person | Place | Item) -> Any:
    """An item is saved by value, since a brain may remember one that is long gone."""
    return astuple(thing) if isinstance(thing, Item) else thing.id
