"""Searches are spread over frames, and edits to the map disturb only those whose way they may change."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest

from cunning import RUNNING, SUCCEEDED, MoveTo
from cunning.navigation import Grid, GridNavigator
from cunning.navigation.search import Search
from navigation.navigation_scenes import DT, Npc, brain_doing, play
from navigation.towns import random_grid


@pytest.fixture
def work(monkeypatch):
    """The work of each run of a search."""
    done, run = [], Search.run
    monkeypatch.setattr(Search, "run", lambda *arguments: done.append(run(*arguments)) or done[-1])
    return done


def walker(navigator, start, goal):
    brain = brain_doing(MoveTo(target=lambda ctx: goal), Npc(start), navigator)
    brain.tick(0)
    return brain


def split_field(size=40):
    """A wall across the map, with a gap at the far end."""
    walkable = np.ones((size, size), bool)
    walkable[size // 2, :-2] = False
    return Grid(walkable)


def cost_of(grid, cells):
    return sum(math.dist(a, b) * (grid.cost(a) + grid.cost(b)) / 2 for a, b in pairwise(cells))


@pytest.mark.parametrize("seed", range(4))
def test_a_frame_keeps_to_its_budget_and_the_routes_are_shortest(work, seed):
    rng = random.Random(seed)
    grid = random_grid(rng, 48)
    navigator = GridNavigator(grid, speed=1e-6, smooth=False, search_rate=40 / DT)
    cells = [(x, y) for x in range(48) for y in range(48) if grid.is_walkable((x, y))]
    goals = rng.sample(cells, 20 if seed % 2 else 2)
    trips = [(rng.choice(cells), rng.choice(goals)) for _ in range(30)]
    trips = {walker(navigator, *map(grid.center_of, trip)): trip for trip in trips if grid.reachable(*trip)}
    frames = 0
    while not all(map(navigator.route, trips)):
        work.clear()
        navigator.update(DT)
        frames += 1
        assert sum(work) < 200 + 48 * 48 / 16
    assert frames > 3
    for brain, (start, goal) in trips.items():
        route = [start, *map(grid.cell_at, navigator.route(brain))]
        assert (route[-1], cost_of(grid, route)) == (
            goal,
            pytest.approx(cost_of(grid, grid.path(start, goal))),
        )


@pytest.mark.parametrize("radius", [None, 0.4])
def test_waiting_for_a_path_is_not_being_stuck_and_questions_are_answered_at_once(radius):
    grid = Grid(np.ones((30, 30)), costs=[[0.01] + [1] * 29] + [[1] * 30] * 29)
    navigator = GridNavigator(grid, speed=9, radius=radius, search_rate=1, stuck_after=0.05)
    brain = walker(navigator, (0.5, 29.5), (29.5, 9.5))
    navigator.update(DT)
    assert navigator.path_length(brain.agent, (29.5, 9.5)) == pytest.approx(9 + 20 * math.sqrt(2))
    status, trail = play(brain)
    assert (status, trail[5]) == (SUCCEEDED, (0.5, 29.5))


def test_a_long_search_does_not_hold_up_a_short_one():
    grid = Grid(np.ones((30, 30)), costs=[[0.01] + [1] * 29] + [[1] * 30] * 29)
    navigator = GridNavigator(grid, speed=1, search_rate=200 / DT)
    far, near = walker(navigator, (0.5, 29.5), (29.5, 0.5)), walker(navigator, (9.5, 9.5), (11.5, 9.5))
    navigator.update(DT)
    assert navigator.route(near)
    assert not navigator.route(far)


@pytest.mark.parametrize("radius", [None, 0.4])
def test_far_edits_cost_no_search_and_change_no_step(work, radius):
    def walk(is_edited):
        grid = split_field()
        grid.set_walkable((1, 1), False)
        brain = walker(GridNavigator(grid, speed=3, radius=radius), (30.5, 15.5), (30.5, 25.5))
        play(brain, 0.5)
        work.clear()
        if is_edited:
            grid.set_cost((39, 0), 2)
            grid.set_walkable((1, 1), True)
            for x in range(20):
                grid.set_walkable((x, 35), False)
        return play(brain)

    assert walk(is_edited=True) == walk(is_edited=False)
    walk(is_edited=True)
    assert sum(work) == 0


def test_a_walker_takes_a_shortcut_that_opens_and_does_not_stop_to_look_for_it():
    grid = split_field()
    brain = walker(GridNavigator(grid, speed=3, search_rate=1), (5.5, 10.5), (5.5, 30.5))
    play(brain, 1)
    grid.set_walkable((9, 20), True)
    status, trail = play(brain)
    assert status is SUCCEEDED
    assert max(x for x, _ in trail) < 15
    assert all(a != b for a, b in pairwise(trail))


def test_a_walker_avoids_a_swamp_that_appears_on_its_way():
    grid = Grid(np.ones((5, 20)))
    brain = walker(GridNavigator(grid, speed=3), (0.5, 2.5), (19.5, 2.5))
    play(brain, 0.5)
    grid.set_cost((10, 2), 50)
    assert (10, 2) not in map(grid.cell_at, play(brain)[1])


def test_a_map_that_changes_on_every_frame_starves_no_search():
    grid = split_field()
    brain = walker(GridNavigator(grid, speed=30, search_rate=1), (0.5, 0.5), (0.5, 39.5))
    for frame in range(300):
        if (status := brain.tick(DT)) is not RUNNING:
            break
        grid.set_cost((2, 37), 1 / (frame + 2))
        grid.set_walkable((3, 38), frame % 2)
        brain.navigator.update(DT)
    assert status is SUCCEEDED


def test_thousands_of_edits_at_once_are_all_noticed():
    grid = Grid(np.ones((80, 80)))
    brain = walker(GridNavigator(grid, speed=30), (0.5, 0.5), (0.5, 79.5))
    play(brain, DT)
    for y in range(10, 70):
        for x in range(79):
            grid.set_walkable((x, y), False)
    status, trail = play(brain)
    assert status is SUCCEEDED
    assert all(map(grid.is_walkable, map(grid.cell_at, trail)))


@pytest.mark.parametrize("seed", range(3))
def test_landmarks_never_mislead_while_the_map_changes(seed):
    rng = random.Random(seed)
    grid = random_grid(rng, 40)
    navigator, cells = GridNavigator(grid, speed=1), [(x, y) for x in range(40) for y in range(40)]
    for _ in range(25):
        for cell in rng.sample(cells, rng.choice((1, 1, 30))):
            grid.set_walkable(cell, rng.random() < 0.8)
            grid.set_cost(cell, rng.choice((0.1, 1, 5)))
        navigator.update(rng.choice((0, DT, 1)))
        costs = np.array([[grid.cost((x, y)) for x in range(40)] for y in range(40)])
        fresh, ends = Grid(costs < math.inf, costs=costs), rng.sample(cells, 2)
        assert cost_of(grid, grid.path(*ends) or []) == pytest.approx(cost_of(grid, fresh.path(*ends) or []))
