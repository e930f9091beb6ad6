"""A random game of walkers, for the properties that must hold in any."""

import json
import math
import random
from dataclasses import dataclass

import numpy as np

from cunning import Director, loads
from cunning.navigation import Grid, GridNavigator

WALKER = loads("""
name: Walker
inputs: {goal: object, slack: float}
blackboard: {spot: null, arrived: 0, failed: 0, far: 0}
root:
  repeat:
    do:
      - selector:
          - [{move_to: {target: =goal, radius: =slack}}, {set: {arrived: =arrived + 1}}]
          - set: {failed: =failed + 1}
      - set: {far: =path_length(goal)}
      - selector:
          - - find_position:
                into: spot
                count: 6
                radius: 9
                considerations: [{value: "line_of_sight(target, goal)", curve: {keys: [[0, 0.5], [1, 1]]}}]
            - timeout: {seconds: 2, do: {move_to: {target: =spot}}}
          - wait: 0.3
""")


@dataclass(eq=False)
class Person:
    number: int
    position: tuple
    speed: float = 3.0
    radius: float = 0.0
    priority: int = 0
    goal: object = None
    slack: float = 0.0


def random_grid(rng, size):
    walkable, costs = np.ones((size, size), bool), np.ones((size, size))
    for _ in range(size * size // 50):
        x, y, (width, height) = (
            rng.randrange(size),
            rng.randrange(size),
            rng.sample((1, rng.randint(1, 7)), 2),
        )
        if rng.random() < 0.7:
            walkable[y : y + height, x : x + width] = False
        else:
            costs[y : y + height, x : x + width] = rng.choice((0.5, 3))
    return Grid(walkable, costs=costs)


def wall_gap(grid, point):
    """From a point to the nearest closed cell, or the map's edge."""
    (x, y), (column, row) = point, grid.cell_at(point)
    cells = [(column + dx, row + dy) for dx in range(-2, 3) for dy in range(-2, 3)]
    walls = [cell for cell in cells if not grid.is_walkable(cell)]
    return min((math.hypot(max(c - x, x - c - 1, 0), max(r - y, y - r - 1, 0)) for c, r in walls), default=2)


class Town:
    """People of several sizes who follow points, each other and a player, while the map changes."""

    def __init__(self, seed, size=34, people=14):
        self.seed, self.size, self.frame = seed, size, 0
        rng = random.Random(seed)
        self.grid = random_grid(rng, size)
        self.edits = []
        self.options = {
            "radius": (lambda person: person.radius) if seed % 3 else None,
            "priority": lambda person: person.priority,
            "smooth": seed % 5 > 0,
            "search_rate": rng.choice((3000, 50_000)),
            "set_position": self.place_on_pixels if seed % 7 == 6 else self.place,
        }
        self.people = []
        for number in range(people):
            radius = rng.choice((0.2, 0.35, 0.35, 0.5, 0.8))
            self.people.append(Person(number, self.free_point(rng, radius), rng.uniform(2, 7), radius))
        self.player = self.people[0]
        goals = [self.player, self.people[1], *(self.free_point(rng, 0.1) for _ in range(4))]
        self.navigator = GridNavigator(self.grid, speed=lambda person: person.speed, **self.options)
        self.navigator.add_body(self.player)
        self.director = Director(seed=seed, navigator=self.navigator)
        for person in self.people[1:]:
            person.goal, person.slack = rng.choice(goals), rng.choice((0, 0, 1.5))
            person.priority = rng.choice((0, 0, 1))
            self.director.spawn(WALKER, person)

    @staticmethod
    def place(person, point):
        person.position = point

    @staticmethod
    def place_on_pixels(person, point):
        person.position = tuple(map(round, point))

    def free_point(self, rng, radius):
        while wall_gap(self.grid, point := (rng.uniform(0, self.size), rng.uniform(0, self.size))) < radius:
            pass
        return point

    def disturb(self):
        """What the game does in a frame, which depends only on its number."""
        rng = random.Random(self.seed * 100_000 + self.frame)
        for person in (self.player, rng.choice(self.people)):
            pushed = tuple(value + rng.uniform(-0.15, 0.15) for value in person.position)
            if wall_gap(self.grid, pushed) >= person.radius:
                person.position = pushed
        if rng.random() < 0.15:
            cell = rng.randrange(self.size), rng.randrange(self.size)
            if all(math.dist(self.grid.center_of(cell), each.position) > 2 for each in self.people):
                self.edits.append((cell, rng.random() < 0.5, rng.choice((0.25, 1, 1, 4))))
                self.edit(*self.edits[-1])
        if rng.random() < 0.2:
            rng.choice((self.navigator.add_body, self.navigator.remove_body))(self.player)
        if rng.random() < 0.02:
            brain = rng.choice(self.director.brains)
            brain.resume() if brain.paused else brain.pause()

    def edit(self, cell, is_walkable, cost):
        self.grid.set_walkable(cell, is_walkable)
        self.grid.set_cost(cell, cost)

    def play(self, frames, dt=1 / 20):
        """Each frame's positions and counts."""
        story = []
        for _ in range(frames):
            self.frame += 1
            for part in range(3):
                # The order varies, so that a save may come after any of them.
                match (part + self.seed) % 3:
                    case 0:
                        self.disturb()
                    case 1:
                        self.director.tick(dt)
                    case 2:
                        self.navigator.update(dt)
            brains = self.director.brains
            story.append([(b.agent.position, self.navigator.velocity(b), dict(b.blackboard)) for b in brains])
        return story

    def save(self):
        def encode(person):
            return person.number

        return json.dumps(
            [self.director.save(encode=encode), self.navigator.save(encode=encode)], allow_nan=False
        )

    def twin(self):
        """A new game, with this one's map and people but not yet its brains and moves."""
        twin = Town(self.seed, self.size, len(self.people))
        twin.frame, twin.edits = self.frame, list(self.edits)
        for edit in self.edits:
            twin.edit(*edit)
        for copy, person in zip(twin.people, self.people, strict=True):
            copy.position = person.position
        twin.navigator = GridNavigator(twin.grid, speed=lambda person: person.speed, **twin.options)
        return twin

    def load(self, text):
        director, navigator = json.loads(text)
        decode = self.people.__getitem__
        self.director = Director.restore([WALKER], director, decode=decode, navigator=self.navigator)
        self.navigator.restore(navigator, self.director.brains, decode=decode)
