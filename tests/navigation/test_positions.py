"""The navigator moves whatever carries a position, and keeps it what it was."""

from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest
from pygame import Vector2

from cunning import FAILED, SUCCEEDED, MoveTo
from cunning.navigation import Grid, GridNavigator
from navigation.navigation_scenes import Npc, brain_doing, play

Pair = namedtuple("Pair", "x y")
WAYS = [(1, 0), (-1, 0), (0, 1), (0, -1)]


def walker(agent, goal, size=1, **options):
    navigator = GridNavigator(Grid([[True] * 9] * 9, tile_size=size), **{"speed": 2} | options)
    return brain_doing(MoveTo(target=lambda ctx: goal), agent, navigator)


@pytest.mark.parametrize("start", [Vector2(1, 1), Pair(1, 1), [1, 1], np.array([1, 1]), np.ones(2, "f4")])
def test_a_position_is_replaced_by_a_new_one_of_its_type(start):
    agent, entry = Npc(start), {"position": start}
    assert play(walker(agent, (3.5, 1.5)))[0] is SUCCEEDED
    brain = walker(entry, (3.5, 1.5))
    brain.tick(0)
    brain.navigator.update(9)
    for position in (agent.position, entry["position"]):
        assert (type(position), tuple(position)) == (type(start), (3.5, 1.5))
    assert tuple(start) == (1, 1), "the game may hold it as a spawn point"


@pytest.mark.parametrize("dtype", ["f8", "f4", "i4"])
def test_a_row_of_the_games_array_is_written_into(dtype):
    world = np.full((2, 2), 16, dtype)

    class Entity:
        position = property(lambda self: world[1])

    for agent in (SimpleNamespace(position=world[0]), Entity()):
        assert play(walker(agent, (40, 8), size=16, speed=10))[0] is SUCCEEDED
    assert world.tolist() == [[40, 8], [40, 8]]


def in_pixels(carrier, rounding):
    return lambda agent, point: setattr(agent, "position", carrier(tuple(map(rounding, point))))


@pytest.mark.parametrize("carrier", [tuple, Vector2, np.array, lambda pair: np.array(pair, "f4")])
@pytest.mark.parametrize("rounding", [int, round])
def test_whole_pixels_take_as_long_in_every_direction(carrier, rounding):
    for dx, dy in WAYS:
        goal = 110 + 23 * dx, 110 + 23 * dy
        brain = walker(
            Npc(carrier((110, 110))), goal, 24, speed=11, set_position=in_pixels(carrier, rounding)
        )
        status, trail = play(brain)
        assert (status, len(trail), tuple(trail[-1])) == (SUCCEEDED, 64, goal)


@pytest.mark.parametrize(("dx", "dy"), WAYS)
@pytest.mark.parametrize("drift", [0, 1, -1])
def test_no_fraction_is_lost_to_a_new_move_or_a_push(dx, dy, drift):
    agent = Npc(Vector2(450, 450))
    navigator = GridNavigator(
        Grid([[True] * 9] * 9, tile_size=100), speed=9, set_position=in_pixels(Vector2, int)
    )
    brain = brain_doing(MoveTo(target=(450 + 400 * dx, 450 + 400 * dy)), agent, navigator)
    for frame in range(100):
        navigator.begin_move(brain, frame, (450 + 400 * dx, 450 + 400 * dy), 0)
        navigator.update(1 / 30)
        agent.position += Vector2(dx, dy) * drift * (frame >= 10)
    assert (agent.position - (450, 450)).dot((dx, dy)) == pytest.approx(30 + 90 * drift, abs=1)


def test_a_game_may_apply_whole_pixels_later():
    agent, asked = Npc((110, 110)), []
    brain = walker(agent, (80, 110), 24, speed=10, set_position=lambda _, point: asked.append(point))
    brain.tick(0)
    for _ in range(60):
        brain.navigator.update(1 / 30)
        agent.position = tuple(map(int, asked.pop()))
    assert agent.position[0] == pytest.approx(90, abs=1)


@pytest.mark.parametrize(("size", "speed"), [(1, 3), (1, 0.5), (16, 2), (16, 90)])
def test_an_agent_held_at_a_whole_position_is_stuck(size, speed):
    brain = walker(Npc((2.0, 2.0)), (8 * size, 2), size, speed=speed, set_position=lambda agent, point: None)
    assert play(brain, 5)[0] is FAILED
